"""The keys that a search sends, and keeping each within its rate limit and its daily limit."""

import asyncio
import contextlib
import functools
import math
import random
import time
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import LRUCache

from ..runtime.clock import Clock
from ..runtime.context import CallContext
from ..services import Failure, Provider, Reply
from ..services.service import resolve
from ..store import CountingStore, Store
from ..store.base import digest, entry

_KEY_WAIT_SECONDS = 1.0  # after that, a slow key function holds up only its own engine
_MARGIN = 1.1  # a tenth more time between requests, since the network can bunch them up
_BRIEF_WAIT_SECONDS = 0.25  # how long to wait for a turn while another engine could answer
_BOOKING_SECONDS = 1.5  # a turn is booked only this far ahead, since a cancelled search cannot give it back
_SHORT_WINDOW = 5.0  # a longer Retry-After is a pause, and says little about a rate
_DAY = 86400


class KeySlot(NamedTuple):
    """One key of one engine. Pauses and limits are kept under its id, which is the same in every process."""

    key: str
    id: str


class PendingKey(NamedTuple):
    """A key function that has failed, or has not answered yet. The attempt on its engine waits for it."""

    task: "asyncio.Task[str]"
    id: str = "pending"


Slots = Sequence[KeySlot | PendingKey]
_digest = functools.lru_cache(1024)(digest)


def key_slot(engine: Provider, key: str) -> KeySlot:
    """Two engines of one kind that send the same key to the same host share its slot."""
    return KeySlot(key, _digest(engine.original_name if key else engine.name, engine.address.netloc, key))


class Keys(NamedTuple):
    """Each engine's keys, by its name."""

    slots: dict[str, Slots]
    #: The ids of the keys that key functions gave. None if one is late: the search then shares nothing with others.
    tenant: tuple[str, ...] | None


@contextlib.asynccontextmanager
async def keys_for(engines: Sequence[Provider], context: CallContext) -> AsyncIterator[Keys]:
    """Call the key functions. Their keys identify the tenant, so they must be known before the cache is read."""
    slots: dict[str, Slots] = {
        engine.name: [key_slot(engine, key) for key in engine.keys if isinstance(key, str)] for engine in engines
    }
    tasks = {engine: asyncio.create_task(resolve(engine.keys[0])) for engine in engines if not slots[engine.name]}
    try:
        if tasks:
            await asyncio.wait(tasks.values(), timeout=min(_KEY_WAIT_SECONDS, context.time_left / 5))
        for engine, task in tasks.items():
            has_key = task.done() and not isinstance(task.exception(), Failure)
            slots[engine.name] = [key_slot(engine, task.result()) if has_key else PendingKey(task)]
        is_known = all(task.done() for task in tasks.values())
        yield Keys(slots, tuple(slots[engine.name][0].id for engine in tasks) if is_known else None)
    finally:
        for task in tasks.values():
            task.cancel()


class OverLimit(Failure):
    """We held a request back ourselves, so this says nothing about the engine's health."""


@dataclass
class _Rate:
    """What an engine's replies have shown about one key's rate limit."""

    revealed: float | None = None
    accepted: deque[float] = field(default_factory=lambda: deque(maxlen=512))  # when good requests were sent
    refused_at: float | None = None
    window: float = 1.0

    def guess(self, now: float) -> float | None:
        """For a while after a 429: as many requests in each window as went through in the one before it."""
        if self.refused_at is None or now - self.refused_at > 5 * self.window:
            return None
        return max(sum(0 <= self.refused_at - sent < self.window for sent in self.accepted), 1) / self.window


@dataclass(frozen=True)
class RateLimiter:
    """Spaces out a key's requests once the user or the engine has shown a limit, and stops them at the daily one."""

    store: Store
    _rates: LRUCache[str, _Rate] = field(default_factory=lambda: LRUCache(4096))

    def _rate(self, slot: KeySlot) -> _Rate:
        return self._rates.get(slot.id) or self._rates.setdefault(slot.id, _Rate())

    async def admit(self, engine: Provider, slot: KeySlot, clock: Clock, until: float, has_fallback: bool) -> None:
        """Return when a request may be sent, or raise `OverLimit`. With a fallback ready, it waits only briefly."""
        known, now = self._rate(slot), clock.now()
        if rate := engine.rate_limit or known.revealed or known.guess(now):
            left = max(until - now, 0)
            max_wait = _BRIEF_WAIT_SECONDS if has_fallback else math.inf
            await self._wait_for_turn(slot, rate, now + min(max_wait, max(left - 1, left / 2)), clock)
        if engine.daily_limit and isinstance(self.store, CountingStore):
            day, elapsed = divmod(time.time(), _DAY)
            if await self.store.count(entry("daily", slot.id, f"{day:.0f}"), 2 * _DAY - elapsed) > engine.daily_limit:
                detail = f"its daily_limit of {engine.daily_limit} is reached; the count starts again at 00:00 UTC"
                raise OverLimit("quota", detail, retry_after=_DAY - elapsed)

    async def _wait_for_turn(self, slot: KeySlot, rate: float, give_up: float, clock: Clock) -> None:
        while True:
            left = max(give_up - clock.now(), 0)
            ahead = min(left, _BOOKING_SECONDS)
            wait = await self.store.reserve(entry("pace", slot.id), _MARGIN / rate, ahead)
            if wait <= ahead:
                return await clock.sleep(wait)
            if wait > left:
                raise OverLimit("skipped", "it is at its rate limit", retry_after=wait)
            await clock.sleep(wait - ahead * random.random())

    async def accepted(self, engine: Provider, slot: KeySlot, reply: Reply, sent: float) -> None:
        rate = self._rate(slot)
        rate.accepted.append(sent)
        known, rate.revealed = engine.rate_limit or rate.revealed, engine.requests_per_second(reply) or rate.revealed
        if rate.revealed and not known:  # the request that revealed the limit counts toward it
            await self.store.reserve(entry("pace", slot.id), _MARGIN / rate.revealed, 0)

    def refused(self, slot: KeySlot, failure: Failure, now: float) -> None:
        window = 1 if failure.retry_after is None else failure.retry_after
        if failure.outcome == "rate_limited" and window <= _SHORT_WINDOW:
            rate = self._rate(slot)
            rate.refused_at, rate.window = now, max(window, 0.05)
