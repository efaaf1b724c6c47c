"""One SQLite file, which the processes of a machine share. Each command runs on a thread."""

import asyncio
import contextlib
import os
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .base import StoreBackend, T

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


class NotOurs(Exception):
    """The file is another program's, or a later release's."""


class _Connection:
    """The process's one connection, and its lock. Closing any descriptor of a file drops the process's locks on it.

    Opening costs more than most commands, so it stays open until someone else changes, replaces or deletes the file.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._last_seen: object = None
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

    def close_and_lock(self) -> None:
        self.lock.acquire()
        self._close()

    def _close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


_connection = _Connection()


def _file_state(path: Path) -> object:
    with contextlib.suppress(FileNotFoundError):
        status = path.stat()
        return path, status.st_ino, status.st_size, status.st_mtime_ns
    return None


class SqliteBackend(StoreBackend):
    errors = (sqlite3.Error, OSError, NotOurs)
    timeout, concurrency, evicts = 2.0, 1, True

    def __init__(self, path: Path, max_bytes: int) -> None:
        super().__init__()
        self.path, self.max_bytes = path, max_bytes
        self._thread = ThreadPoolExecutor(1, "websearch-store")  # starting one for each command costs more than most do

    def describe(self, error: Exception) -> str:
        reason = getattr(error, "strerror", None) or str(error) or "it takes too long"
        return f"The store {self.path} cannot be used ({reason})"

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        return await self._on_thread(_get, names)

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        await self._on_thread(_set, name, value, seconds, self.max_bytes)

    async def delete(self, name: str) -> None:
        await self._on_thread(_delete, name)

    async def reserve(self, name: str, interval: float, max_wait: float) -> float:
        return await self._on_thread(_reserve, name, interval, max_wait)

    async def count(self, name: str, seconds: float) -> int:
        return await self._on_thread(_count, name, seconds)

    def _on_thread(self, command: Callable[..., T], *args: Any) -> Awaitable[T]:
        try:
            return asyncio.wrap_future(self._thread.submit(self.run, command, *args))
        except RuntimeError:  # pools refuse work once the main thread has ended, but other threads may still search
            return asyncio.to_thread(self.run, command, *args)

    def run(self, command: Callable[..., T], *args: Any) -> T:
        """Call `command` with a connection, and commit what it has begun. This blocks."""
        with _connection.to(self.path) as db:
            return command(db, *args)


def _open(path: Path) -> sqlite3.Connection:
    """Make the file, for its owner alone, or check that it is ours."""
    if not path.exists():
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
    if not path.is_file():
        raise NotOurs("it is not a file")
    with path.open("rb") as file:
        header = file.read(100)
    if not header:
        path.chmod(0o600)
    elif header[68:72] != _APPLICATION_ID:
        raise NotOurs("it is not a file of this library")
    elif int.from_bytes(header[60:64]) > FORMAT_VERSION:
        raise NotOurs("a later release wrote it")
    return sqlite3.connect(path, SqliteBackend.timeout, isolation_level=None, check_same_thread=False)


def _get(db: sqlite3.Connection, names: Sequence[str]) -> list[bytes | None]:
    now, values = time.time(), []
    for name in names:
        rows = db.execute("SELECT value, used FROM entries WHERE name = ? AND expires > ?", (name, now)).fetchall()
        if rows and rows[0][1] < now - _USE_SECONDS:
            with contextlib.suppress(sqlite3.OperationalError):  # a read-only file still gives its hits
                db.execute("UPDATE entries SET used = ? WHERE name = ?", (now, name))
        values.append(rows[0][0] if rows else None)
    return values


def _set(db: sqlite3.Connection, name: str, value: bytes, seconds: float, max_bytes: int) -> None:
    """Make room first: what has expired goes, and then what was used longest ago."""
    db.execute("BEGIN IMMEDIATE")
    db.execute("DELETE FROM entries WHERE name = ? OR expires < ?", (name, now := time.time()))
    if len(value) > max_bytes // 2:
        return
    oldest = "DELETE FROM entries WHERE rowid = (SELECT rowid FROM entries ORDER BY used LIMIT 1)"
    while _bytes_in_use(db) + 1.01 * len(value) + _SPARE_BYTES > max_bytes and db.execute(oldest).rowcount:
        pass
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (name, now + seconds, now, value))


def _bytes_in_use(db: sqlite3.Connection) -> int:
    pages, free, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size"))
    return int((pages - free) * size)


def _delete(db: sqlite3.Connection, name: str) -> None:
    db.execute("DELETE FROM entries WHERE name = ?", (name,))


def _reserve(db: sqlite3.Connection, name: str, interval: float, max_wait: float) -> float:
    """A row expires when the next turn is free."""
    now, (next_turn, _) = _limit(db, name)
    if (wait := max(next_turn - now, 0)) <= max_wait:
        db.execute("REPLACE INTO limits VALUES (?, ?, 0)", (name, now + wait + interval))
    return wait


def _count(db: sqlite3.Connection, name: str, seconds: float) -> int:
    now, (_, total) = _limit(db, name)
    db.execute("REPLACE INTO limits VALUES (?, ?, ?)", (name, now + seconds, total + 1))
    return total + 1


def _limit(db: sqlite3.Connection, name: str) -> tuple[float, tuple[float, int]]:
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
