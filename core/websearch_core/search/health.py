"""Which engines and keys are paused, and for how long."""

import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel, FiniteFloat

from ..providers import Failure, Provider
from ..services.service import KEY_FAILURES, Key
from ..services.types import Outcome
from ..store import Store
from ..store.names import digest, entry

# The first pause and the longest, in seconds. A pause doubles each time that the engine fails again after one.
_PAUSES: dict[Outcome, tuple[float, float]] = {
    "rate_limited": (1, 60),
    "auth": (60, 3600),
    "quota": (600, 3600),
    "blocked": (300, 3600),
    "misconfigured": (60, 600),
    "retired": (86400, 86400),
}
_OUTAGE = (10, 300)
_LONGEST_ADVICE = 86400
_PROBE_INTERVAL = 30
# One fault can be chance, so faults add up to a pause: two errors, three slow answers, or one long silence.
_ENOUGH, ERROR, SLOW, SILENT = 6, 3, 2, 6


class Pause(BaseModel):
    until: FiniteFloat
    outcome: Outcome
    detail: str
    strikes: int
    #: Asking before the pause is over cannot work, or would make things worse.
    binding: bool


class Slot(NamedTuple):
    """One key of one engine."""

    key: Key
    id: str  # the same in every process, and reveals nothing


@dataclass
class Standing:
    slots: list[Slot]  # in the order to try them
    pause: Pause | None = None  # None when the engine is ready
    left: float = 0  # seconds of the pause; when none are left, it is time for a probe
    on_record: Sequence[str] = ()  # the entries that a good answer clears


class Health:
    def __init__(self, store: Store, namespace: str, clock: Callable[[], float] = time.time) -> None:
        self._store, self._namespace, self._clock = store, namespace, clock
        self._doubt: Counter[str] = Counter()
        self._turns: Counter[str] = Counter()
        self._slots: defaultdict[str, list[Slot]] = defaultdict(list)

    def _slots_of(self, engine: Provider) -> list[Slot]:
        if not (slots := self._slots[engine.name]):
            slots += [
                Slot(key, digest(engine.name, engine.address.netloc, key if isinstance(key, str) else None))
                for key in engine.keys
            ]
        return slots

    def _name(self, engine: Provider, slot: Slot | None = None) -> str:
        return entry("pause", self._namespace, slot.id if slot else engine.name)

    async def _load(self, names: list[str]) -> dict[str, Pause]:
        pauses = {}
        for name, stored in zip(names, await self._store.get(names) if names else [], strict=True):
            if stored:
                with contextlib.suppress(ValueError):
                    pauses[name] = Pause.model_validate_json(stored)
        return pauses

    async def standings(self, engines: Sequence[Provider]) -> list[Standing]:
        names = [self._name(engine, slot) for engine in engines for slot in (None, *self._slots_of(engine))]
        pauses = await self._load(names)
        return [self._standing(engine, pauses) for engine in engines]

    def _standing(self, engine: Provider, pauses: dict[str, Pause]) -> Standing:
        slots, now = self._slots_of(engine), self._clock()
        if not pauses:
            return Standing(slots)
        own = {slot: pause for slot in slots if (pause := pauses.get(self._name(engine, slot)))}
        free = [slot for slot in slots if slot not in own or own[slot].until <= now]
        pause = pauses.get(self._name(engine))
        # A short rate limit simply ends. After any other pause of all its keys, the engine waits for a probe.
        if len(own) == len(slots) and not any(
            own[slot].outcome == "rate_limited" and own[slot].strikes < 4 for slot in free
        ):
            soonest = min(slots, key=lambda slot: own[slot].until)
            free = free or [soonest]
            pause = max(filter(None, [pause, own[soonest]]), key=lambda pause: pause.until)
        on_record = [name for slot in (None, *own) if (name := self._name(engine, slot)) in pauses]
        return Standing(free, pause, max(pause.until - now, 0) if pause else 0, on_record)

    def rotate(self, engine: Provider, slots: list[Slot]) -> list[Slot]:
        turn = self._turns[engine.name] % len(slots)
        self._turns[engine.name] += 1
        return slots[turn:] + slots[:turn]

    async def may_probe(self, engine: Provider, pause: Pause) -> bool:
        """True for one caller in the whole fleet, each time that a pause ends."""
        name = entry("probe", self._namespace, engine.name, str(pause.until))
        return await self._store.reserve(name, _PROBE_INTERVAL, 0) == 0

    def in_doubt(self, engine: Provider) -> bool:
        return self._doubt[engine.name] >= _ENOUGH

    async def answered(self, engine: Provider, slot: Slot, standing: Standing) -> None:
        self._doubt[engine.name] = 0
        for name in {self._name(engine), self._name(engine, slot)}.intersection(standing.on_record):
            await self._store.delete(name)

    async def failed(self, engine: Provider, slot: Slot | None, failure: Failure, weight: int = ERROR) -> None:
        outcome, advice = failure.outcome, failure.retry_after
        if outcome in ("rejected", "skipped"):  # these are about the query, or about us
            return
        name, now = self._name(engine, slot if outcome in KEY_FAILURES else None), self._clock()
        last = (await self._load([name])).get(name)
        if outcome not in _PAUSES and advice is None:
            self._doubt[engine.name] += weight
            if not (self.in_doubt(engine) or last):
                return
        # Calls that were already under way when the pause began do not lengthen it.
        strikes = last.strikes + (last.until <= now) if last and last.outcome == outcome else 0
        first, longest = _PAUSES.get(outcome, _OUTAGE)
        seconds = min(first * 2 ** min(strikes, 12), longest) if advice is None else min(advice, _LONGEST_ADVICE)
        binding = advice is not None or outcome in ("blocked", "rate_limited")
        pause = Pause(until=now + seconds, outcome=outcome, detail=failure.detail, strikes=strikes, binding=binding)
        await self._store.set(name, pause.model_dump_json().encode(), seconds + 600)
