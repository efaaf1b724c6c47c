"""The record of one search: its attempts, its progress events, and what may be worth another try."""

import asyncio
import logging
import math
from collections import Counter

from ..providers import Failure
from ..runtime.loop import Emit
from ..services.types import Outcome
from . import events
from .errand import Errand
from .fit import Fit
from .health import Pause
from .results import Attempt, SearchError, spell_seconds

log = logging.getLogger("websearch_core")
_MOST_TRIES = 3
_RETRIED: frozenset[Outcome] = frozenset({"rate_limited", "unavailable", "unreachable", "skipped"})


class Journal:
    def __init__(self, query: str, emit: Emit) -> None:
        self._query, self._emit = query, emit
        self._clock = asyncio.get_running_loop().time
        self._began = self._clock()
        self._entries: list[Attempt | Errand] = []
        self._skips: dict[str, tuple[Attempt, Failure, float]] = {}
        self._last: Errand | None = None
        self._tries: Counter[str] = Counter()

    @property
    def attempts(self) -> list[Attempt]:
        found = (entry.attempt if isinstance(entry, Errand) else entry for entry in self._entries)
        return [attempt for attempt in found if attempt]

    @property
    def empty_answer(self) -> Errand | None:
        errands = (entry for entry in self._entries if isinstance(entry, Errand))
        return next((errand for errand in errands if errand.attempt and errand.attempt.outcome == "empty"), None)

    def skipped(self, name: str, detail: str, cause: Failure) -> None:
        attempt = Attempt(name, "skipped", 0.0, detail, round(self._clock() - self._began, 3))
        self._entries.append(attempt)
        self._skips[name] = attempt, cause, self._clock()
        log.info("%s", attempt)

    def paused(self, fit: Fit, pause: Pause, left: float) -> None:
        wait = f" for another {spell_seconds(left)}" if left else ""
        cause = Failure(pause.outcome, retry_after=left if pause.binding else None)
        self.skipped(fit.engine.name, f"paused{wait} after {pause.outcome}: {pause.detail}", cause)

    def started(self, errand: Errand, together: bool) -> None:
        name = errand.engine.name
        if skip := self._skips.pop(name, None):  # it is asked after all
            self._entries.remove(skip[0])
        if self._last and not together:
            outcome = self._last.attempt.outcome if self._last.attempt else "slow"
            self._emit(events.moving_on(self._query, errand.engine, self._last.engine.name, outcome))
        else:
            self._emit(events.searching(self._query, errand.engine))
        self._tries[name] += 1
        self._last, errand.offset = errand, errand.started - self._began
        self._entries.append(errand)

    def _last_failures(self) -> dict[str, tuple[Failure, float]]:
        """Each engine's latest failure, and when it came."""
        last = {name: (cause, at) for name, (_, cause, at) in self._skips.items()}
        for entry in self._entries:
            if isinstance(entry, Errand) and entry.failure and entry.attempt:
                last[entry.engine.name] = entry.failure, entry.started + entry.attempt.seconds
        return last

    def worth_retrying(self) -> dict[str, tuple[float, float]]:
        """For each engine whose failure can pass: when it came, and how long to wait from then."""
        waits = {}
        for name, (failure, at) in self._last_failures().items():
            if failure.outcome in _RETRIED and not failure.lasting and self._tries[name] < _MOST_TRIES:
                backoff = (1 if failure.outcome == "rate_limited" else 0.2) * 2 ** max(self._tries[name] - 1, 0)
                wait = backoff if failure.retry_after is None else failure.retry_after
                waits[name] = at, wait
        return waits

    def error(self) -> SearchError:
        causes: dict[Outcome, float | None] = {}
        for failure, _ in self._last_failures().values():
            outcome = "rate_limited" if failure.outcome == "skipped" else failure.outcome
            known = [causes.get(outcome, math.inf), failure.retry_after]
            causes[outcome] = None if None in known else min(wait for wait in known if wait is not None)
        return SearchError.after(self._query, self.attempts, causes)
