"""One attempt on one engine: its keys in turn, and as many pages as are needed."""

import asyncio
import logging
import math
from dataclasses import replace
from urllib.parse import urlsplit

from ..net import tape
from ..net.secrets import redact
from ..providers import Failure, Query, Reply, Wire
from ..services.service import KEY_FAILURES
from ..services.types import Outcome
from ..text.clean import one_line
from ..text.links import canonical, host_of, within
from .cleaning import results_in
from .fit import Fit
from .health import SILENT, SLOW, Slot, Standing
from .request import SearchRequest
from .results import Attempt, Result
from .state import State

log = logging.getLogger("websearch_core")
_MOST_PAGES = 4
_BRIEF = ("rate_limited", "skipped")
_HEAVY_BYTES = 100_000  # a longer reply is parsed off the loop
_HURRIED_PATIENCE = 0.25  # how long to wait for a rate limit while another engine could answer
_TOO_BRIEF = 0.25  # running out of so little time says nothing about the engine


class Errand:
    def __init__(self, fit: Fit, standing: Standing, request: SearchRequest, state: State) -> None:
        self.fit, self.engine, self.standing = fit, fit.engine, standing
        self._request, self._state = request, state
        self._clock = asyncio.get_running_loop().time
        self.started = self.waiting_since = self._clock()
        #: Seconds from the start of the search to the start of this attempt.
        self.offset = 0.0
        self._timeout: asyncio.Timeout | None = None
        self._straggling = False
        self._found: dict[str, Result] = {}
        self.notes = list(fit.notes)
        self.failure: Failure | None = None
        self.attempt: Attempt | None = None
        #: False when a later page failed.
        self.whole = True

    @property
    def results(self) -> list[Result]:
        return list(self._found.values())

    async def run(self, until: float, hurried: bool) -> Attempt:
        """`hurried` means that another engine is waiting."""
        self._until = min(until, self.started + (self.engine.timeout or math.inf))
        query = self.fit.query
        tape.volatile.set(
            {name: f"<{query.time_range or 'id'}>" for name in self.engine.volatile if name not in query.extra}
        )
        try:
            async with asyncio.timeout_at(self._until) as self._timeout:
                await self._try_keys(hurried)
        except TimeoutError:
            self.failure = self._explained(Failure("timeout"))
            await self._blame_for_slowness(SILENT)
        finally:
            self._timeout = None
        if self.failure and self._found:
            self.notes.append(
                f"A later page of results failed ({self.failure.outcome}), so there are fewer than asked for."
            )
            self.failure, self.whole = None, False
        if self.failure:
            return self.end(self.failure.outcome, self.failure.detail)
        return self.end("ok" if self._found else "empty")

    def hurry(self, until: float) -> None:
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(min(until, self._until))
            self._straggling = True

    async def overtaken(self, winner: str, had_its_share: bool) -> None:
        self.end("timeout", f"much slower than usual; {winner} answered first")
        await self._blame_for_slowness(SILENT if had_its_share else SLOW)

    async def _blame_for_slowness(self, weight: int) -> None:
        """Our own impatience is not the engine's fault, unless it has never been seen to answer."""
        hedger, waited = self._state.hedger, self._clock() - self.waiting_since
        if waited < hedger.delay(self.engine) - 0.01:
            if self._straggling or waited < _TOO_BRIEF or hedger.knows(self.engine):
                return
            weight = SLOW
        await self._state.health.failed(self.engine, None, self._explained(Failure("timeout")), weight)

    def end(self, outcome: Outcome, detail: str = "") -> Attempt:
        self.attempt = Attempt(
            self.engine.name, outcome, round(self._clock() - self.started, 3), detail, round(self.offset, 3)
        )
        log.info("%s, in %.2f s", self.attempt, self.attempt.seconds)
        return self.attempt

    def _explained(self, failure: Failure) -> Failure:
        detail = redact(one_line(failure.detail or self.engine.explain(failure.outcome)), *self.engine.keys_as_text)
        return Failure(failure.outcome, detail, failure.retry_after, failure.lasting)

    async def _try_keys(self, hurried: bool) -> None:
        health = self._state.health
        for slot in health.rotate(self.engine, self.standing.slots):
            try:
                await self._read_pages(slot, hurried)
            except Failure as failure:
                latest = self._explained(failure)
                if not (self.failure and self.failure.outcome in _BRIEF and failure.outcome in ("auth", "quota")):
                    self.failure = latest  # a dead key must not hide that another is only busy
                self._state.pacer.refused(slot, failure)
                await health.failed(self.engine, slot, latest)
                if self._found or failure.outcome not in {*KEY_FAILURES, *_BRIEF}:
                    return
            else:
                self.failure = None
                await health.answered(self.engine, slot, self.standing)
                return

    async def _read_pages(self, slot: Slot, hurried: bool) -> None:
        query, seen = self.fit.query, set[str]()
        for page in range(_MOST_PAGES):
            reply = await self._ask(query, slot, hurried and not page)
            before = len(seen)
            if len(reply.body) > _HEAVY_BYTES:
                # The thread may outlive a timeout, so it must not write to anything that is still in use.
                self._found = await asyncio.to_thread(self._take, reply, seen)
            else:
                self._found = self._take(reply, seen)
            enough = len(self._found) >= self._request.max_results
            if enough or len(seen) == before or not (cursor := self.engine.next_page(reply)):
                break
            query = replace(query, page=page + 1, cursor=cursor)
        if seen and not self._found:
            self.notes.append(f"{self.engine.label} found pages, but none that the domain filters allow.")

    async def _ask(self, query: Query, slot: Slot, hurried: bool) -> Reply:
        left = max(self._until - self._clock(), 0)
        patience = min(_HURRIED_PATIENCE if hurried else math.inf, max(left - 1, left / 2))
        self.waiting_since = self._clock() + patience  # waiting for a turn is not the engine's slowness
        await self._state.pacer.wait_for_turn(self.engine, slot, patience)
        sent = self.waiting_since = self._clock()
        reply = await self.engine.exchange(query, Wire(self.engine, slot.key, query.extra))
        self._state.hedger.learn(self.engine, self._clock() - sent)
        await self._state.pacer.accepted(self.engine, slot, reply, sent)
        return reply

    def _take(self, reply: Reply, seen: set[str]) -> dict[str, Result]:
        request, found = self._request, dict(self._found)
        for result in results_in(reply, self.engine, request):
            seen.add(page := canonical(result.url))
            if page not in found and self._allowed(result.url):
                found[page] = result
                if len(found) >= request.max_results:
                    break
        return found

    def _allowed(self, url: str) -> bool:
        sites, barred = self._request.sites, self._request.barred
        if not (sites or barred):
            return True
        place = host_of(url) + urlsplit(url).path
        return (not sites or within(place, sites)) and not within(place, barred)
