"""The store interface, and the default store."""

import math
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Protocol, runtime_checkable

from cachetools import LRUCache, TLRUCache

_MOST_BYTES = 32 * 1024 * 1024
#: The seconds that the current search can spare for one call to a store.
time_allowed: ContextVar[float] = ContextVar("time_allowed", default=math.inf)


@runtime_checkable
class Store(Protocol):
    """Bytes that expire. Every method is called on the library's own event loop, and none may raise."""

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]: ...

    async def set(self, name: str, value: bytes, seconds: float) -> None: ...

    async def delete(self, name: str) -> None: ...

    async def reserve(self, name: str, interval: float, patience: float) -> float:
        """The wait for the next of a row of slots `interval` apart, which is taken if that is within `patience`."""
        ...


class MemoryStore:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._values: TLRUCache[str, tuple[bytes, float]] = TLRUCache(
            _MOST_BYTES, lambda _, entry, now: now + entry[1], clock, lambda entry: len(entry[0]) + 400
        )
        self._next_slot: LRUCache[str, float] = LRUCache(4096)

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        return [entry[0] if (entry := self._values.get(name)) else None for name in names]

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        self._values[name] = value, seconds

    async def delete(self, name: str) -> None:
        self._values.pop(name, None)

    async def reserve(self, name: str, interval: float, patience: float) -> float:
        now = self._clock()
        wait = max(self._next_slot.get(name, now) - now, 0)
        if wait <= patience:
            self._next_slot[name] = now + wait + interval
        return wait
