"""The circuit breaker: which engines and keys are paused, for how long, and when an engine counts as slow.

A pause is an open circuit. When it runs out the circuit is half open: one caller probes, and a good answer closes it.
"""

import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import BaseModel, FiniteFloat

from ..services import Failure, Provider
from ..services.messages import Outcome
from ..services.service import KEY_FAILURES
from ..store import Store
from ..store.base import entry
from .rate_limits import KeySlot, PendingKey, Slots
from .results import spell_seconds

# The first pause and the longest, in seconds. A pause doubles each time that the engine fails again after one.
_PAUSES: dict[Outcome, tuple[float, float]] = {
    "rate_limited": (1, 60),
    "auth": (60, 3600),
    "quota": (600, 3600),
    "blocked": (300, 3600),
    "misconfigured": (60, 600),
    "retired": (86400, 86400),
}
_OUTAGE = (10, 300)  # for any other failures, once they reach the threshold
_MAX_RETRY_AFTER = 86400  # the server's advice replaces those times, up to a day
_PROBE_INTERVAL = 30  # a probe that has not reported by then is taken to be lost
# Consecutive failures add up by weight. The threshold is two errors, three slow answers, or one long silence.
_FAILURE_THRESHOLD, ERROR, SLOW, SILENT = 6, 3, 2, 6
_MIN_TIMEOUT_SECONDS = 0.25  # a shorter timeout is never counted against an engine
_MIN_SLOW_SECONDS = 0.4  # below this, a hedge would gain too little to be worth its price
_RECONNECT_SECONDS = 0.2  # allowed after a timeout, since the abandoned request took its connection with it
_SECONDS_PER_REQUEST = 0.003  # allowed for each other request in flight, since they all share one event loop


class Pause(BaseModel, defer_build=True):
    """A time for which an engine or a key is not asked, as it is stored."""

    until: FiniteFloat
    outcome: Outcome
    detail: str
    #: How many times the pause has been doubled.
    strikes: int
    #: Whether it rules out even a last-resort try, as after a Retry-After, a rate limit or a block.
    binding: bool


class EngineStatus(NamedTuple):
    """Whether an engine can be asked now, and with which keys."""

    slots: Slots = ()
    pause: Pause | None = None  # None when the engine is ready
    left: float = 0  # seconds of the pause; when none are left, it is time for a probe
    stored: Sequence[str] = ()  # the entries that a good answer clears

    def as_failure(self) -> Failure:
        """Why a paused engine is skipped."""
        assert self.pause
        wait = f" for another {spell_seconds(self.left)}" if self.left else ""
        detail = f"paused{wait} after {self.pause.outcome}: {self.pause.detail}"
        return Failure(self.pause.outcome, detail, self.left if self.pause.binding else None)


@dataclass
class Health:
    """What this process has seen of one engine."""

    #: Of its response time: a moving mean and deviation, as TCP keeps for round trips.
    mean: float
    deviation: float
    samples: int = 0
    #: How often in a row it was too slow to be waited for, and the weight of its failures in a row.
    timeouts: int = 0
    failures: int = 0
    in_flight: int = 0
    next_key: int = 0

    @property
    def is_failing(self) -> bool:
        return self.failures >= _FAILURE_THRESHOLD

    def learn(self, seconds: float) -> None:
        self.samples, self.timeouts = self.samples + 1, 0
        # Early samples weigh more. The first includes the time to connect, so the second replaces it.
        weight = 1 / min(max(self.samples - 1, 1), 20)
        gap = abs(seconds - self.mean) if self.samples > 1 else seconds / 2
        self.deviation += (gap - self.deviation) * weight
        self.mean += (seconds - self.mean) * weight


@dataclass(frozen=True)
class CircuitBreaker:
    """Keeps pauses in the store, and counts in this process the faults that lead to one."""

    store: Store
    namespace: str
    now: Callable[[], float] = time.time
    _health: dict[str, Health] = field(default_factory=dict)

    def health(self, engine: Provider) -> Health:
        if engine.name not in self._health:
            self._health[engine.name] = Health(engine.usual_seconds, engine.usual_seconds / 4)
        return self._health[engine.name]

    def slow_after(self, engine: Provider) -> float:
        """How long one request may take before it is well past the engine's usual time."""
        health, in_flight = self.health(engine), sum(each.in_flight for each in self._health.values())
        # The margin is wide, since real times have a long tail and each hedge is billed.
        usual = max(1.5 * health.mean, health.mean + 5 * health.deviation)
        if not health.samples:  # the usual time is still a guess, so each timeout halves the wait
            usual /= 1 << min(health.timeouts, 2)
        reconnect = _RECONNECT_SECONDS if health.samples and health.timeouts else 0
        return max(usual, _MIN_SLOW_SECONDS) + reconnect + _SECONDS_PER_REQUEST * max(in_flight - 1, 0)

    def _name(self, engine: str, slot: KeySlot | PendingKey | None = None) -> str:
        return entry("pause", self.namespace, slot.id if slot else engine)

    async def _load(self, names: list[str]) -> dict[str, Pause]:
        pauses = {}
        for name, stored in zip(names, await self.store.get(names) if names else [], strict=True):
            if stored:
                with contextlib.suppress(ValueError):
                    pauses[name] = Pause.model_validate_json(stored)
        return pauses

    async def statuses(self, keys: Mapping[str, Slots]) -> dict[str, EngineStatus]:
        pauses = await self._load([self._name(name, slot) for name, slots in keys.items() for slot in (None, *slots)])
        return {name: self._status(name, slots, pauses) for name, slots in keys.items()}

    def _status(self, engine: str, slots: Slots, pauses: dict[str, Pause]) -> EngineStatus:
        if not pauses:
            return EngineStatus(slots)
        now = self.now()
        own = {slot: pause for slot in slots if (pause := pauses.get(self._name(engine, slot)))}
        free = [slot for slot in slots if slot not in own or own[slot].until <= now]
        pause = pauses.get(self._name(engine))
        # An engine whose keys are all paused stays paused until a probe is answered. The exception is a key whose
        # short pause for a rate limit is over: it is used again with no probe.
        if all(slot in own for slot in slots) and not any(
            own[slot].outcome == "rate_limited" and own[slot].strikes < 4 for slot in free
        ):
            soonest = min(slots, key=lambda slot: own[slot].until)
            free = free or [soonest]
            pause = max(filter(None, [pause, own[soonest]]), key=lambda pause: pause.until)
        stored = [name for slot in (None, *own) if (name := self._name(engine, slot)) in pauses]
        return EngineStatus(free, pause, max(pause.until - now, 0) if pause else 0, stored)

    def rotate(self, engine: Provider, slots: Slots) -> Slots:
        """The keys, starting one further on each time."""
        health = self.health(engine)
        turn, health.next_key = health.next_key % len(slots), health.next_key + 1
        return [*slots[turn:], *slots[:turn]]

    async def may_probe(self, engine: Provider, pause: Pause) -> bool:
        """True for one caller among all that share the store, each time that a pause ends."""
        name = entry("probe", self.namespace, engine.name, str(pause.until))
        return await self.store.reserve(name, _PROBE_INTERVAL, 0) == 0

    async def answered(self, engine: Provider, slot: KeySlot, status: EngineStatus) -> None:
        self.health(engine).failures = 0
        for name in status.stored:
            if name in (self._name(engine.name), self._name(engine.name, slot)):
                await self.store.delete(name)

    async def failed(
        self, engine: Provider, slot: KeySlot | None, failure: Failure, took: float, weight: int = ERROR
    ) -> None:
        """Pause the key or the engine, if this failure calls for it. Its request was sent `took` seconds ago."""
        outcome, advice = failure.outcome, failure.retry_after
        if outcome in ("rejected", "skipped"):  # these are about the query, or about us
            return
        name, now = self._name(engine.name, slot if outcome in KEY_FAILURES else None), self.now()
        last = (await self._load([name])).get(name)
        if outcome not in _PAUSES and advice is None:
            self.health(engine).failures += weight
            if not (self.health(engine).is_failing or last):
                return
        strikes = 0
        # The pause goes on doubling if this is the same failure, or if both are kinds of outage.
        if last and (last.outcome == outcome or not _PAUSES.keys() & {last.outcome, outcome}):
            # Only a request sent after the pause had ended shows that the fault goes on.
            renewed = now - took >= last.until
            if not renewed and advice is None:
                return
            strikes = last.strikes + renewed
        first, longest = _PAUSES.get(outcome, _OUTAGE)
        seconds = min(first * 2 ** min(strikes, 12), longest) if advice is None else min(advice, _MAX_RETRY_AFTER)
        binding = advice is not None or outcome in ("blocked", "rate_limited")
        pause = Pause(until=now + seconds, outcome=outcome, detail=failure.detail, strikes=strikes, binding=binding)
        await self.store.set(name, pause.model_dump_json().encode(), seconds + 600)

    async def timed_out(self, engine: Provider, waited: float, weight: int) -> None:
        """Count a timeout toward a pause. A wait shorter than usual counts only if the engine has never answered."""
        if waited < self.slow_after(engine) - 0.01:
            if waited < _MIN_TIMEOUT_SECONDS or self.health(engine).samples:
                return
            weight = SLOW
        self.health(engine).timeouts += 1
        await self.failed(engine, None, Failure("timeout", engine.explain("timeout")), waited, weight)
