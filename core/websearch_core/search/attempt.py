"""One attempt on one engine: its keys in turn, and as many pages of results as are needed."""

import logging
import math
from dataclasses import replace

from ..net.secrets import redact, using
from ..runtime.clock import Stopwatch
from ..runtime.context import CallContext
from ..runtime.telemetry import span
from ..services import Failure, Query, Reply, Wire
from ..services.messages import Outcome
from ..services.sending import Meter
from ..services.service import try_keys
from ..text.clean import one_line
from .circuit_breaker import SILENT, EngineStatus
from .cleaning import Found, read_page
from .plan import PreparedQuery
from .rate_limits import KeySlot, OverLimit, PendingKey, key_slot
from .results import Attempt, Result
from .state import Role, SearchState

log = logging.getLogger("websearch_core")
_MAX_PAGES = 4  # each is billed, and filters may leave out nearly all of its results


class EngineAttempt:
    """One try of one engine. It ends by itself, or when the scheduler gives up on it."""

    #: What the caller is told, once it has ended.
    summary: Attempt

    def __init__(self, prepared: PreparedQuery, status: EngineStatus, context: CallContext, state: SearchState) -> None:
        self._prepared, self._status, self._context, self._state = prepared, status, context, state
        self.engine, self.notes = prepared.engine, list(prepared.notes)
        self.started, self.ended = context.clock.now(), math.inf
        self.outcome: Outcome | None = None
        #: Why there are no results, or why a later page of them is missing.
        self.failure: Failure | None = None
        self.results: list[Result] = []
        self._deadline = min(context.deadline, self.started + (self.engine.timeout or math.inf))
        self._meter, self._stopwatch = Meter(self.engine.usage), Stopwatch(context.clock)
        self._asked_at: float | None = None
        self._found: Found = {}
        self._exchanges, self._has_fallback = 0, False

    @property
    def waited(self) -> float:
        """How long the engine has kept us waiting for its current reply. Time in our own queues is left out."""
        return 0 if self._asked_at is None else self._stopwatch.now() - self._asked_at

    @property
    def _requests(self) -> int:
        """An exchange counts as at least one, since an engine may send by its own means. One still queued does not."""
        return max(max(self._meter.requests, self._exchanges) - self._stopwatch.unserved, 0)

    async def run(self, role: Role, has_fallback: bool) -> None:
        """With another engine ready as a fallback, this one waits only briefly for its rate limit."""
        self._has_fallback, meter = has_fallback, self._meter
        with span("attempt", engine=self.engine.name, role=role) as traced:
            try:
                self._conclude(await self._search())
                traced["outcome"] = self.outcome
            finally:  # an attempt that is cancelled is billed too
                traced.update(requests=self._requests, credits=meter.credits, request_id=meter.request_id)
                if self._requests:
                    self._state.bill(self.engine.name, role, self._requests, meter.credits)

    def end(self, outcome: Outcome, failure: Failure | None) -> None:
        self.outcome, self.failure, self.ended = outcome, failure, self._context.clock.now()
        search_began = self._context.deadline - self._prepared.request.timeout
        seconds, started = round(self.ended - self.started, 3), round(max(self.started - search_began, 0), 3)
        detail = failure.detail if failure and not self.results else ""
        cost = self._requests, self._meter.credits, self._meter.request_id
        self.summary = Attempt(self.engine.name, outcome, seconds, detail, started, *cost)
        log.info("%s, in %.2f s", self.summary, seconds)

    def _conclude(self, failure: Failure | None) -> None:
        self.results, request = list(filter(None, self._found.values())), self._prepared.request
        if failure and self.results:
            self.notes.append(f"A later page of results failed ({failure.outcome}), so there are fewer than asked for.")
        elif self._found and not self.results:
            filters = "filters on domains and dates" if request.since or request.until else "domain filters"
            self.notes.append(f"{self.engine.label} found pages, but none that the {filters} allow.")
        self.end("ok" if self.results else failure.outcome if failure else "empty", failure)

    async def _search(self) -> Failure | None:
        breaker = self._state.breaker
        try:
            async with self._context.clock.timeout_at(self._deadline):
                return await try_keys(breaker.rotate(self.engine, self._status.slots), self._use_key)
        except Failure as failure:
            return failure.with_traceback(None)  # its frames would keep the reply alive
        except TimeoutError:
            await breaker.timed_out(self.engine, self.waited, SILENT)
            return self._explained(Failure("timeout"))

    async def _use_key(self, key: KeySlot | PendingKey) -> Failure | None:
        """A failure is raised, so that the next key can be tried. That of a later page is only returned."""
        slot = await self._await_key(key) if isinstance(key, PendingKey) else key
        engine, query, state = self.engine, self._prepared.query, self._state
        wire = Wire(engine, slot.key, query.extra, self._context, self._meter, engine.steady_values(query))
        with using(*wire.secrets):
            try:
                await self._read_pages(query, slot, wire)
            except OverLimit as refusal:
                failure: Failure = refusal
            except Failure as raised:
                failure = self._explained(raised)
                state.limiter.refused(slot, failure, self._context.clock.now())
                await state.breaker.failed(engine, slot, failure, self.waited)
            else:
                await state.breaker.answered(engine, slot, self._status)
                return None
        if not any(self._found.values()):
            raise failure
        return failure

    async def _await_key(self, pending: PendingKey) -> KeySlot:
        """The engine's status was read without this key, so look up now whether it has a binding pause."""
        slot = key_slot(self.engine, await pending.task)
        [status] = (await self._state.breaker.statuses({self.engine.name: [slot]})).values()
        if status.left and status.pause and status.pause.binding:
            raise status.as_failure()
        return slot

    def _explained(self, failure: Failure) -> Failure:
        return failure.with_detail(redact(one_line(failure.detail or self.engine.explain(failure.outcome))))

    async def _read_pages(self, query: Query, slot: KeySlot, wire: Wire) -> None:
        for page in range(1, _MAX_PAGES + 1):
            reply = await self._ask(query, slot, wire)
            self._found, cursor = await reply.read_with(read_page, self.engine, self._prepared.request, self._found)
            if not cursor:
                return
            query = replace(query, page=page, cursor=cursor)

    async def _ask(self, query: Query, slot: KeySlot, wire: Wire) -> Reply:
        engine, clock, limiter = self.engine, self._context.clock, self._state.limiter
        health, has_fallback = self._state.breaker.health(engine), self._has_fallback and not query.page
        self._asked_at = None
        await self._context.transport.hold(
            f"{engine.name} {query.text}", lambda: limiter.admit(engine, slot, clock, self._deadline, has_fallback)
        )
        sent, self._asked_at = clock.now(), self._stopwatch.now()
        self._exchanges += 1
        health.in_flight += 1
        try:
            with self._stopwatch.timing():
                reply = await engine.exchange(query, wire)
        finally:
            health.in_flight -= 1
        health.learn(self.waited)
        await limiter.accepted(engine, slot, reply, sent)
        return reply
