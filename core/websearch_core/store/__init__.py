"""Where caches, pauses and limits are kept: in memory, in a file for one machine, or in Redis for a fleet."""

import os
import re
import urllib.parse
from pathlib import Path

from ..runtime.loop import LoopLocal
from ..text.typed import is_unset, unquote, variable
from .base import CountingStore, MemoryStore, SharedStore, Store, StoreBackend

__all__ = ["CountingStore", "MemoryStore", "Store"]

FILE_BYTES, _MIN_FILE_BYTES = 512_000_000, 1_000_000
_FILE = "sqlite:///"
_REDIS_SCHEMES = {"redis": "redis", "rediss": "rediss", "valkey": "redis", "valkeys": "rediss", "unix": "unix"}
# Text with no scheme is a path only if it cannot be a mistyped address, such as `localhost:6379/0`.
_PATH = re.compile(r"(?i)(?:[a-z]:[/\\]|[/\\~]|\.\.?[/\\]).*|[^:@]+\.(?:db|sqlite3?)|[^:@]+[/\\][^:@]*")
#: One for each address, so that all of a process's clients share its connections and its health.
_backends = LoopLocal(dict[str, StoreBackend])


def check_store(store: str | os.PathLike[str] | Store | None) -> str | Store | None:
    """Read the setting, or WEBSEARCH_STORE for None, and refuse a bad one. None stands for the process's memory."""
    store = variable("WEBSEARCH_STORE") if store is None else store
    if isinstance(store, os.PathLike):
        return _file_address(store)
    if not isinstance(store, str):
        if not isinstance(store, Store):
            raise TypeError("store takes a path, a sqlite:///, Redis or Valkey address, or a Store")
        return store
    if is_unset(text := unquote(store)) or text.lower() in ("memory", "memory://", f"{_FILE}:memory:"):
        return None
    scheme, slashes, rest = text.partition("://")
    if not slashes and _PATH.fullmatch(text):
        return _file_address(text)
    if text.lower().startswith(_FILE):
        return _file_address(*_read_file_address(text))
    if not slashes or scheme.lower() not in _REDIS_SCHEMES:
        raise ValueError(
            "store must be a file, such as sqlite:///web.db, "
            "or a redis://, rediss://, valkey://, valkeys:// or unix:// address"
        )
    address = f"{_REDIS_SCHEMES[scheme.lower()]}://{rest}"
    backend_at(address)  # connects to nothing, but refuses a bad address or a missing extra now
    return address


def _file_address(path: str | os.PathLike[str], max_bytes: int = FILE_BYTES) -> str:
    """The path is made absolute, so that a later change of directory cannot move the store."""
    whole = os.path.abspath(os.path.expanduser(path))
    return f"{_FILE}{urllib.parse.quote(whole, errors='surrogateescape')}?max_bytes={max_bytes}"


def _read_file_address(address: str) -> tuple[Path, int]:
    path, _, option = address[len(_FILE) :].partition("?")
    cap = re.fullmatch(r"max_bytes=(\d[\d_]{0,20}(?<!_))", option or f"max_bytes={FILE_BYTES}")
    if not (path and cap and (max_bytes := int(cap[1].replace("_", ""))) >= _MIN_FILE_BYTES):
        raise ValueError(f"A sqlite:/// address takes a path, and then only ?max_bytes= of {_MIN_FILE_BYTES} or more")
    return Path(urllib.parse.unquote(path, errors="surrogateescape")), max_bytes


def backend_at(address: str) -> StoreBackend:
    """A new backend for a checked address."""
    if address.startswith(_FILE):
        from .sqlite import SqliteBackend

        return SqliteBackend(*_read_file_address(address))
    from .redis import RedisBackend

    return RedisBackend(address)


def shared_backend(address: str) -> StoreBackend:
    """The process's own backend for the address. Call it on the loop."""
    if address not in (backends := _backends.get()):
        backends[address] = backend_at(address)
    return backends[address]


def open_store(store: str | Store | None) -> Store:
    """The store for a checked setting. Call it on the loop."""
    if not isinstance(store, str):
        return MemoryStore() if store is None else store
    return SharedStore(backend := shared_backend(store), backend.timeout)


def within(store: Store, timeout: float) -> Store:
    """The store as a call with this timeout uses it: each command may take a fifth of that time."""
    return store.with_timeout(timeout / 5) if isinstance(store, SharedStore) else store
