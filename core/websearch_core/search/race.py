"""One pass over the engines: who is asked, when the next one starts, and who wins."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence

from ..net.tape import Tape
from ..runtime.loop import spawn
from .errand import Errand
from .fit import Fit
from .health import Standing
from .journal import Journal
from .request import SearchRequest
from .results import Attempt
from .state import State

_GRACE_SECONDS = 1.0  # with engine="all", the least time that the others get after the first answer
_PROBE_SECONDS = 20.0
_RECHECK_SECONDS = 0.25


class Race:
    def __init__(self, request: SearchRequest, state: State, journal: Journal, deadline: float, hedge: bool) -> None:
        self._request, self._state, self._journal = request, state, journal
        self._deadline, self._hedge = deadline, hedge
        self._clock = asyncio.get_running_loop().time
        self._queue: deque[tuple[Fit, Standing]] = deque()
        self._reserves: list[tuple[Fit, Standing]] = []  # paused, but worth a try if all else fails
        self._running: dict[asyncio.Task[Attempt], Errand] = {}

    async def run(self, fits: Sequence[Fit], standings: Sequence[Standing], together: bool) -> list[Errand]:
        """The errands that found results, in the chain's order: the first one, or with `together` all that keep up."""
        self._queue.extend(zip(fits, standings, strict=True))
        self._any_ready = any(standing.pause is None for standing in standings)
        try:
            return await (self._gather() if together else self._first())
        finally:
            for task in self._running:
                task.cancel()

    async def _first(self) -> list[Errand]:
        latest = await self._start_next()
        while self._running:
            for errand in await self._wait(self._when_slow(latest) if latest else math.inf):
                if errand.results:
                    await self._end_losers(errand)
                    return [errand]
            if latest is None or latest not in self._running.values() or self._should_move_on(latest):
                latest = await self._start_next()
        return []

    async def _gather(self) -> list[Errand]:
        began, started = self._clock(), []
        while errand := await self._start_next(together=True):
            started.append(errand)
        while self._running:
            if any(errand.results for errand in await self._wait(math.inf)):
                for errand in self._running.values():
                    errand.hurry(self._clock() + max(self._clock() - began, _GRACE_SECONDS))
                while self._running:
                    await self._wait(math.inf)
        return [errand for errand in started if errand.results] or await self._first()

    async def _wait(self, until: float) -> list[Errand]:
        timeout = None if until == math.inf else max(until - self._clock(), 0)
        done, _ = await asyncio.wait(self._running, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        ended = []
        for task in [task for task in self._running if task in done]:
            ended.append(self._running.pop(task))
            task.result()  # an error in our own code, or a request missing from a cassette, ends the search
        return ended

    def _ready_waiting(self) -> bool:
        return any(standing.pause is None for _, standing in self._queue)

    def _halfway(self, errand: Errand) -> float:
        """The next engine starts by then at the latest, so that it has time too."""
        return (errand.started + self._deadline) / 2

    def _hedge_time(self, errand: Errand) -> float:
        if not (self._hedge and self._ready_waiting()):
            return math.inf
        return errand.waiting_since + self._state.hedger.delay(errand.engine)

    def _when_slow(self, errand: Errand) -> float:
        if not (self._queue or self._reserves) or Tape.current:
            return math.inf
        hedge_time = self._hedge_time(errand)
        return min(
            self._halfway(errand), hedge_time if hedge_time > self._clock() else self._clock() + _RECHECK_SECONDS
        )

    def _should_move_on(self, errand: Errand) -> bool:
        if self._clock() >= self._halfway(errand):
            return True
        # Leaving an engine that other calls have since found to be failing is a fallback, and costs no hedge.
        slow = self._clock() >= self._hedge_time(errand)
        return slow and (self._state.health.in_doubt(errand.engine) or self._state.hedger.spend())

    async def _start_next(self, together: bool = False) -> Errand | None:
        while self._queue:
            fit, standing = self._queue.popleft()
            if standing.pause is None:
                return self._start(fit, standing, together)
            self._journal.paused(fit, standing.pause, standing.left)
            if not (standing.left and standing.pause.binding):
                self._reserves.append((fit, standing))
            if not standing.left and self._any_ready and await self._state.health.may_probe(fit.engine, standing.pause):
                spawn(
                    Errand(fit, standing, self._request, self._state).run(self._clock() + _PROBE_SECONDS, hurried=True)
                )
        if self._reserves and not together and not self._journal.empty_answer:
            self._reserves.sort(key=lambda reserve: reserve[1].left)
            return self._start(*self._reserves.pop(0), together)
        return None

    def _start(self, fit: Fit, standing: Standing, together: bool) -> Errand:
        errand = Errand(fit, standing, self._request, self._state)
        hurried = together or self._ready_waiting()
        # Past its share an engine may still win, except under a cassette, which needs one request at a time.
        until = self._halfway(errand) if Tape.current and hurried and not together else self._deadline
        self._journal.started(errand, together)
        self._running[asyncio.create_task(errand.run(until, hurried))] = errand
        return errand

    async def _end_losers(self, winner: Errand) -> None:
        for task, errand in self._running.items():
            if errand.attempt or not task.cancel():
                continue
            if errand.started <= winner.started:
                await errand.overtaken(winner.engine.name, had_its_share=winner.started >= self._halfway(errand))
            else:
                errand.end("cancelled", f"{winner.engine.name} answered first")
