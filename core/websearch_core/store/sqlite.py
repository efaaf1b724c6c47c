"""One SQLite file, which the processes of a machine share. Each command runs on a thread."""

import asyncio
import atexit
import contextlib
import functools
import os
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from .base import StoreBackend, T

P = ParamSpec("P")
FORMAT_VERSION = 1
_APPLICATION_ID = b"webs"  # in the file's header, at byte 68; the version is at byte 60
#: A hit updates its entry's time of use only this often, since a write makes the other processes wait.
_USE_SECONDS = 3600
_SPARE_BYTES = 32_768  # for the pages that an insert may add to the table and its indexes
# Turns and counters are kept apart, so that a full cache cannot push them out.
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {int.from_bytes(_APPLICATION_ID)};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS entries (name TEXT PRIMARY KEY, expires REAL, used REAL, value BLOB);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
CREATE TABLE IF NOT EXISTS limits (name TEXT PRIMARY KEY, expires REAL, total INTEGER);
COMMIT;
"""


class ForeignFile(Exception):
    """The file is another program's, or a later release's."""


class _Connection:
    """The process's one connection. With two, closing one descriptor of the file would drop the other's locks on it.

    Opening costs more than most commands, so it stays open until someone else changes, replaces or deletes the file.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._last_seen: object = None
        atexit.register(self.close)  # Python 3.13 warns of a connection that is left open
        if hasattr(os, "register_at_fork"):  # SQLite forbids a connection to cross a fork
            os.register_at_fork(
                before=self.close_and_lock, after_in_parent=self.lock.release, after_in_child=self.lock.release
            )

    @contextlib.contextmanager
    def to(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Commit at the end of the block."""
        with self.lock:
            try:
                if self._db is None or self._last_seen != _file_state(path):
                    self._close()
                    self._db = _open(path)
                    # The journal makes a killed process harmless. Only a power cut can damage the file.
                    self._db.execute("PRAGMA synchronous = OFF")
                    if not self._db.execute("PRAGMA user_version").fetchone()[0]:
                        self._db.executescript(_SCHEMA)
                with self._db:
                    yield self._db
                self._last_seen = _file_state(path)
            except Exception as error:
                self._close()
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    path.unlink(missing_ok=True)  # it is ours, and only a cache, so the next command starts anew
                raise

    def close(self) -> None:
        with self.lock:
            self._close()

    def close_and_lock(self) -> None:
        self.lock.acquire()
        self._close()

    def _close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


_connection = _Connection()


def _file_state(path: Path) -> object:
    """A value that changes when the file does. That of a missing file equals no other."""
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        return path, status.st_ino, status.st_size, status.st_mtime_ns
    return object()


def _open(path: Path) -> sqlite3.Connection:
    """Make the file, for its owner alone, or check that it is ours."""
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    if not path.is_file():
        raise ForeignFile("it is not a file")
    with path.open("rb") as file:
        header = file.read(100)
    if not header:
        path.chmod(0o600)
    elif header[68:72] != _APPLICATION_ID:
        raise ForeignFile("it is not a file of this library")
    elif int.from_bytes(header[60:64]) > FORMAT_VERSION:
        raise ForeignFile("a later release wrote it")
    return sqlite3.connect(path, timeout=SqliteBackend.timeout, isolation_level=None, check_same_thread=False)


def _on_thread(
    command: Callable[Concatenate["SqliteBackend", sqlite3.Connection, P], T],
) -> Callable[Concatenate["SqliteBackend", P], Coroutine[Any, Any, T]]:
    """Make a store's method of one that blocks and takes a connection."""

    async def method(self: "SqliteBackend", /, *args: P.args, **kwargs: P.kwargs) -> T:
        call = functools.partial(self.run, lambda db: command(self, db, *args, **kwargs))
        try:
            future = self._thread.submit(call)
        except RuntimeError:  # pools refuse work once the main thread has ended, but other threads may still search
            return await asyncio.to_thread(call)
        return await asyncio.wrap_future(future)

    return method


class SqliteBackend(StoreBackend):
    errors = (sqlite3.Error, OSError, ForeignFile)
    timeout, concurrency, evicts = 2.0, 1, True

    def __init__(self, path: Path, max_bytes: int) -> None:
        super().__init__()
        self.path, self.max_bytes = path, max_bytes
        self._thread = ThreadPoolExecutor(1, "websearch-store")  # starting one for each command costs more than most do

    def describe(self, error: Exception) -> str:
        reason = getattr(error, "strerror", None) or str(error) or "it takes too long"
        return f"The store {self.path} cannot be used ({reason})"

    def run(self, command: Callable[[sqlite3.Connection], T]) -> T:
        """Call `command` with a connection, and commit what it has begun. This blocks."""
        with _connection.to(self.path) as db:
            return command(db)

    @_on_thread
    def get(self, db: sqlite3.Connection, names: Sequence[str]) -> Sequence[bytes | None]:
        now, values = time.time(), []
        for name in names:
            rows = db.execute("SELECT value, used FROM entries WHERE name = ? AND expires > ?", (name, now)).fetchall()
            value, used = rows[0] if rows else (None, now)
            if used < now - _USE_SECONDS:
                with contextlib.suppress(sqlite3.OperationalError):  # a read-only file still gives its hits
                    db.execute("UPDATE entries SET used = ? WHERE name = ?", (now, name))
            values.append(value)
        return values

    @_on_thread
    def set(self, db: sqlite3.Connection, name: str, value: bytes, seconds: float) -> None:
        """Make room first: what has expired goes, and then what was used longest ago."""
        db.execute("BEGIN IMMEDIATE")
        db.execute("DELETE FROM entries WHERE name = ? OR expires < ?", (name, now := time.time()))
        if len(value) > self.max_bytes // 2:
            return
        oldest = "DELETE FROM entries WHERE rowid = (SELECT rowid FROM entries ORDER BY used LIMIT 1)"
        while _bytes_in_use(db) + 1.01 * len(value) + _SPARE_BYTES > self.max_bytes and db.execute(oldest).rowcount:
            pass
        db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (name, now + seconds, now, value))

    @_on_thread
    def delete(self, db: sqlite3.Connection, name: str) -> None:
        db.execute("DELETE FROM entries WHERE name = ?", (name,))

    @_on_thread
    def reserve(self, db: sqlite3.Connection, name: str, interval: float, max_wait: float) -> float:
        """A row expires when the next turn is free."""
        now, (next_turn, _) = _locked_limit(db, name)
        if (wait := max(next_turn - now, 0)) <= max_wait:
            db.execute("REPLACE INTO limits VALUES (?, ?, 0)", (name, now + wait + interval))
        return wait

    @_on_thread
    def count(self, db: sqlite3.Connection, name: str, seconds: float) -> int:
        now, (_, total) = _locked_limit(db, name)
        db.execute("REPLACE INTO limits VALUES (?, ?, ?)", (name, now + seconds, total + 1))
        return total + 1


def _bytes_in_use(db: sqlite3.Connection) -> int:
    pages, free, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size"))
    return int((pages - free) * size)


def _locked_limit(db: sqlite3.Connection, name: str) -> tuple[float, tuple[float, int]]:
    """Lock the file for writing, and return the time and the named row."""
    db.execute("BEGIN IMMEDIATE")
    db.execute("DELETE FROM limits WHERE expires < ?", (now := time.time(),))
    return now, db.execute("SELECT expires, total FROM limits WHERE name = ?", (name,)).fetchone() or (0, 0)


def summary(db: sqlite3.Connection) -> Counter[str]:
    """How many entries there are of each kind, such as `page` or `search`."""
    names = db.execute("SELECT name FROM entries WHERE expires > ?", (time.time(),))
    return Counter(name.split(":")[2] for (name,) in names)


def clear(db: sqlite3.Connection) -> None:
    """Daily counts stay, so that clearing the cache lifts no limit."""
    db.execute("DELETE FROM entries")
    db.execute("VACUUM")
