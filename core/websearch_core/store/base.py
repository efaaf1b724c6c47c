"""The `Store` protocol, the store in memory, and the shared store that stands before a file or Redis."""

import asyncio
import hashlib
import json
import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Protocol, Self, TypeVar, runtime_checkable

from cachetools import LRUCache, TLRUCache

from ..runtime.loop import spawn

log = logging.getLogger("websearch_core")
T = TypeVar("T")
_RECHECK_SECONDS = 1.0
_WARNING_INTERVAL_SECONDS = 3600
_MAX_BYTES = 32 * 1024 * 1024
_ENTRY_BYTES = 400  # for its name and the cache's own records
_MAX_KEYS = 100_000
# The whole process shares these, so that an engine's limits hold however many clients are made. They are kept apart
# from the values, so that a full cache cannot push them out.
_next_turns: LRUCache[str, float] = LRUCache(_MAX_KEYS)
_counts: TLRUCache[str, tuple[int, float]] = TLRUCache(_MAX_KEYS, lambda _, kept, now: now + kept[1])


@runtime_checkable
class Store(Protocol):
    """What `store=` takes, to keep answers, pages, pauses and limits elsewhere.

    Every method is called on the library's own event loop, and none may raise.
    """

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        """Return each name's value, or None.

        Args:
            names: The entries to read.
        """

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        """Keep a value.

        Args:
            name: The entry.
            value: JSON, with no key in it.
            seconds: When it expires.
        """

    async def delete(self, name: str) -> None:
        """Forget a value.

        Args:
            name: The entry.
        """

    async def reserve(self, name: str, interval: float, max_wait: float) -> float:
        """Return the seconds until a rate limit's next turn, and take it if that is soon enough.

        Args:
            name: The limit.
            interval: Seconds between turns.
            max_wait: The longest wait at which the turn is taken.
        """


@runtime_checkable
class CountingStore(Store, Protocol):
    """A `Store` that can also keep an engine's `daily_limit`."""

    async def count(self, name: str, seconds: float) -> int:
        """Add one to a counter, and return its new value.

        Args:
            name: The counter.
            seconds: When it expires.
        """


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


def entry(kind: str, *parts: str) -> str:
    """An entry's name in a store."""
    return ":".join(("websearch", "v1", kind, *parts))


class MemoryStore:
    """The default store, of 32 MB. Give one to several clients, and they share it.

    Args:
        clock: Gives the time in seconds, for tests.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._values: TLRUCache[str, tuple[bytes, float]] = TLRUCache(
            _MAX_BYTES, lambda _, kept, now: now + kept[1], clock, lambda kept: len(kept[0]) + _ENTRY_BYTES
        )
        # Times on another clock cannot be compared with the shared ones.
        self._next_turn = _next_turns if clock is time.monotonic else LRUCache[str, float](_MAX_KEYS)

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        return [kept[0] if (kept := self._values.get(name)) else None for name in names]

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        if len(value) < _MAX_BYTES // 2:
            self._values[name] = value, seconds

    async def delete(self, name: str) -> None:
        self._values.pop(name, None)

    async def reserve(self, name: str, interval: float, max_wait: float) -> float:
        now = self._clock()
        wait = max(self._next_turn.get(name, now) - now, 0)
        if wait <= max_wait:
            self._next_turn[name] = now + wait + interval
        return wait

    async def count(self, name: str, seconds: float, at_least: int = 0) -> int:
        total = max(_counts.get(name, (0, 0))[0] + 1, at_least)
        _counts[name] = total, seconds
        return total


class StoreBackend(CountingStore, ABC):
    """A file or a server, behind a circuit breaker. It has a store's methods, but they may raise one of `errors`."""

    errors: ClassVar[tuple[type[Exception], ...]]
    #: The most seconds for one command, and the most commands at once.
    timeout: ClassVar[float]
    concurrency: ClassVar[int]
    #: Whether it drops old entries when it is full, so that expired pages can be kept for revalidation.
    evicts: ClassVar[bool] = False

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(self.concurrency)
        self._failed_at: float | None = None
        self._warned_at = -float("inf")

    @abstractmethod
    def describe(self, error: Exception) -> str:
        """Which store fails and why, in words that hold no password."""

    async def attempt(self, command: Callable[..., Awaitable[T]], *args: Any, timeout: float) -> T | None:
        """None if the command failed. Later ones are then skipped, until a check in the background passes."""
        if self._failed_at is not None:
            if time.monotonic() - self._failed_at > _RECHECK_SECONDS:
                self._failed_at = time.monotonic()
                spawn(self._recheck())
            return None
        try:
            async with asyncio.timeout(timeout):
                await self._slots.acquire()
        except TimeoutError:  # our own queue is long, which is no fault of the backend
            return None
        try:
            async with asyncio.timeout(timeout):
                return None if self._failed_at is not None else await command(*args)
        except self.errors as error:
            self._failed_at = time.monotonic()
            if self._failed_at - self._warned_at > _WARNING_INTERVAL_SECONDS:
                self._warned_at = self._failed_at
                log.warning("%s; going on from memory", self.describe(error))
            return None
        finally:
            self._slots.release()

    async def problem(self) -> str:
        """Run each of the store's commands, on names that a cluster spreads over its nodes. Empty if all work."""
        names = [entry("check", str(number)) for number in range(8)]
        checks: dict[str, Callable[[], Awaitable[object]]] = {
            "write": lambda: self.set(names[0], b"1", 1),
            "read": lambda: self.get(names),
            "delete": lambda: self.delete(names[0]),
            "keep a rate limit": lambda: self.reserve(names[1], 0, 0),
            "keep a daily limit": lambda: self.count(names[2], 1),
        }
        for task, check in checks.items():
            try:
                async with asyncio.timeout(2):
                    await check()
            except self.errors as error:
                return f"{self.describe(error)} when asked to {task}"
        return ""

    async def _recheck(self) -> None:
        if not await self.problem():
            self._failed_at = None
            log.info("The store works again")


@dataclass(frozen=True)
class SharedStore:
    """One client's use of a backend. Each write also goes to memory, which serves while the backend fails."""

    backend: StoreBackend
    timeout: float
    local: MemoryStore = field(default_factory=MemoryStore)

    @property
    def evicts(self) -> bool:
        return self.backend.evicts

    def with_timeout(self, seconds: float) -> Self:
        return replace(self, timeout=seconds) if seconds < self.timeout else self

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        return await self._attempt(self.backend.get, names) or await self.local.get(names)

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        await self.local.set(name, value, seconds)
        await self._attempt(self.backend.set, name, value, seconds)

    async def delete(self, name: str) -> None:
        await self.local.delete(name)
        await self._attempt(self.backend.delete, name)

    async def reserve(self, name: str, interval: float, max_wait: float) -> float:
        wait = await self._attempt(self.backend.reserve, name, interval, max_wait)
        return await self.local.reserve(name, interval, max_wait) if wait is None else wait

    async def count(self, name: str, seconds: float) -> int:
        total = await self._attempt(self.backend.count, name, seconds)
        local = await self.local.count(name, seconds, at_least=total or 0)
        return total or local

    async def _attempt(self, command: Callable[..., Awaitable[T]], *args: Any) -> T | None:
        return await self.backend.attempt(command, *args, timeout=self.timeout)
