"""Spacing out requests, once the user or the engine has shown that there is a limit."""

import asyncio
import random
from collections import defaultdict, deque
from dataclasses import dataclass, field

from ..net.tape import Tape
from ..providers import Failure, Provider, Reply
from ..store import Store
from ..store.names import entry
from .health import Slot

_MARGIN = 1.1  # requests do not arrive as evenly as they leave
_BOOKING_SECONDS = 1.5  # a turn is booked only this far ahead, since a cancelled search cannot give it back
_SHORT_WINDOW = 5.0  # a longer Retry-After is a pause, and says little about a rate


@dataclass
class _Pace:
    revealed: float | None = None
    accepted: deque[float] = field(default_factory=lambda: deque(maxlen=512))  # when good requests were sent
    refused_at: float | None = None
    window: float = 1.0

    def guess(self, now: float) -> float | None:
        """For a while after a 429: as many requests in each window as went through in the one before it."""
        if self.refused_at is None or now - self.refused_at > 5 * self.window:
            return None
        return max(sum(0 <= self.refused_at - sent < self.window for sent in self.accepted), 1) / self.window


class Pacer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._paces: defaultdict[str, _Pace] = defaultdict(_Pace)

    async def wait_for_turn(self, engine: Provider, slot: Slot, patience: float) -> None:
        """Raises a `skipped` failure if the turn would not come within `patience` seconds."""
        pace, clock = self._paces[slot.id], asyncio.get_running_loop().time
        rate, give_up = engine.rate_limit or pace.revealed or pace.guess(clock()), clock() + patience
        while rate and not Tape.replaying():
            left = max(give_up - clock(), 0)
            ahead = left if Tape.current else min(left, _BOOKING_SECONDS)
            wait = await self._store.reserve(entry("pace", slot.id), _MARGIN / rate, ahead)
            if wait <= ahead or Tape.current:  # a cassette must get the same requests however fast it is recorded
                return await asyncio.sleep(min(wait, ahead))
            if wait > left:
                raise Failure("skipped", "it is at its rate limit", retry_after=wait)
            await asyncio.sleep(wait - ahead * random.random())
        return None

    async def accepted(self, engine: Provider, slot: Slot, reply: Reply, sent: float) -> None:
        pace = self._paces[slot.id]
        pace.accepted.append(sent)
        known, pace.revealed = engine.rate_limit or pace.revealed, engine.requests_per_second(reply) or pace.revealed
        if pace.revealed and not known:  # the request that revealed the limit counts toward it
            await self._store.reserve(entry("pace", slot.id), _MARGIN / pace.revealed, 0)

    def refused(self, slot: Slot, failure: Failure) -> None:
        if (
            failure.outcome == "rate_limited"
            and (window := 1 if failure.retry_after is None else failure.retry_after) <= _SHORT_WINDOW
        ):
            pace = self._paces[slot.id]
            pace.refused_at, pace.window = asyncio.get_running_loop().time(), max(window, 0.05)
