"""A whole search: the order of engines, a pass over them, and more passes while a failure can still pass."""

import asyncio
from dataclasses import replace

from ..net.tape import Tape
from ..providers import Failure
from ..runtime.loop import Emit
from .errand import Errand
from .fit import Fit, fit
from .fusion import fuse
from .journal import Journal
from .race import Race
from .registry import Registry, is_chinese
from .request import SearchRequest
from .results import SearchError, SearchResponse
from .state import State

_MOST_PASSES = 4
_JITTER_SECONDS = 0.15
NO_ENGINE = (
    "No search engine is available, so trying again will not help. "
    "The developer can set a key such as TAVILY_API_KEY, set SEARXNG_URL, or allow the keyless engines."
)


class Chain:
    def __init__(self, request: SearchRequest, state: State, deadline: float, hedge: bool, emit: Emit) -> None:
        self._request, self._state, self._deadline = request, state, deadline
        self._hedge = hedge and request.engine == "auto"
        self._clock = asyncio.get_running_loop().time
        self._journal = Journal(request.query, emit)
        self._fits: list[Fit] = []
        self._due: dict[str, float] | None = None
        #: Whether the answer is complete, and so fit for the cache.
        self.whole = False

    async def run(self, roster: Registry, tool_call_id: str | None) -> SearchResponse:
        self._line_up(roster, tool_call_id)
        if not (self._fits or self._journal.attempts):
            raise SearchError(NO_ENGINE, self._request.query)
        self._state.hedger.earn()
        winners = await self._pass() or await self._retry()
        if winners:
            return self._response(winners)
        if not (empty := self._journal.empty_answer):
            raise self._journal.error()
        failed = [a.provider for a in self._journal.attempts if a.outcome != "empty"]
        empty.notes += [f"{', '.join(failed)} did not answer, so results may exist."] if failed else []
        return self._response([empty])

    def _line_up(self, roster: Registry, tool_call_id: str | None) -> None:
        request = self._request
        tiers = roster.tiers(is_chinese(request.query, request.language))
        if request.engine not in ("auto", "all"):
            named = roster.get(request.engine)
            rest = [[engine for engine in tier if engine is not named] for tier in tiers]
            tiers = [[named], *(rest if request.fallback else [])]
        for tier in tiers:
            fits = []
            for engine in tier:
                if problem := roster.problem(engine):
                    self._journal.skipped(engine.name, f"not usable: {problem}", Failure("misconfigured"))
                elif (fitted := fit(engine, request, tool_call_id)).refusal:
                    self._journal.skipped(engine.name, fitted.refusal, Failure("rejected"))
                else:
                    fits.append(fitted)
            self._fits += sorted(fits, key=lambda fitted: len(fitted.notes))

    async def _pass(self) -> list[Errand]:
        fits = self._fits
        if self._due is not None:
            soonest = min(self._due.values())
            fits = [fitted for fitted in fits if self._due.get(fitted.engine.name) == soonest]
        standings = await self._state.health.standings([fitted.engine for fitted in fits])
        if self._due is not None:  # the wait is over, whatever other calls have met since
            standings = [replace(standing, pause=None) for standing in standings]
        race = Race(self._request, self._state, self._journal, self._deadline, self._hedge)
        return await race.run(fits, standings, together=self._request.engine == "all")

    async def _retry(self) -> list[Errand]:
        """tenacity joins only after the first pass: it would add a tenth to the import and to each healthy search."""
        import tenacity

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda winners: not winners and self._plan_retry()),
            wait=lambda state: self._until_due() + tenacity.wait_random(0, _JITTER_SECONDS)(state),
            stop=tenacity.stop_after_attempt(_MOST_PASSES),
            sleep=self._sleep,
            retry_error_callback=lambda _: [],
        )

        async def next_pass() -> list[Errand]:
            return await self._pass() if self._due else []  # its first call stands for the pass that has failed

        return await retrying(next_pass)

    def _plan_retry(self) -> bool:
        """Under a cassette the plan must not depend on how long anything took."""
        waits = {} if self._journal.empty_answer else self._journal.worth_retrying()
        if Tape.current:
            now = self._clock()
            self._due = {name: now + wait for name, (_, wait) in waits.items() if wait < self._request.timeout / 2}
        else:
            last = self._deadline - min(0.5, self._request.timeout / 4)  # leave time for the request itself
            self._due = {name: at + wait for name, (at, wait) in waits.items() if max(at + wait, self._clock()) < last}
        return bool(self._due)

    def _until_due(self) -> float:
        return max(min((self._due or {}).values()) - self._clock(), 0)

    async def _sleep(self, seconds: float) -> None:
        await asyncio.sleep(0 if Tape.replaying() else min(seconds, self._deadline - self._clock()))

    def _response(self, answers: list[Errand]) -> SearchResponse:
        request, first = self._request, answers[0]
        self.whole = all(errand.whole and errand.results for errand in answers)
        fused = request.engine == "all" and bool(first.results)
        return SearchResponse(
            request.query,
            "all" if fused else first.engine.name,
            " + ".join(errand.engine.label for errand in answers),
            fuse(errand.results for errand in answers)[: request.max_results] if fused else first.results,
            self._journal.attempts,
            request.notes + [note for errand in answers for note in errand.notes],
        )
