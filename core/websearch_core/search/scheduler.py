"""When each engine of a plan is asked, and which attempt wins.

A pass asks the engines in order. The next one starts when the latest has failed (a fallback) or is slow (a hedge), and
the first attempt with results wins. If none does and some failure is transient, another pass follows (a retry).
"""

import asyncio
import contextlib
import math
from collections import Counter, deque
from dataclasses import replace

from ..runtime.context import CallContext
from ..runtime.loop import spawn
from ..services import Failure
from .attempt import EngineAttempt
from .circuit_breaker import SILENT, SLOW, EngineStatus
from .plan import PreparedQuery
from .rate_limits import Keys
from .request import SearchRequest
from .state import Role, SearchState

_MAX_PASSES, _MAX_TRIES = 4, 3  # of the whole plan, and of one engine; a pass may skip an engine
_RETRIED = ("rate_limited", "unavailable", "unreachable", "skipped")
_BACKOFF_SECONDS, _JITTER_SECONDS = 0.2, 0.15  # short, since an agent is waiting
_GRACE_SECONDS = 1.0  # with engine="all", the least time that the others get after the first answer
_PROBE_SECONDS = 20.0  # nobody waits for a probe, so it has a deadline of its own
_RECHECK_SECONDS = 0.25  # how often to look again for a hedge that could not be afforded


class Scheduler:
    """Runs the attempts of one search."""

    def __init__(
        self, request: SearchRequest, keys: Keys, context: CallContext, state: SearchState, hedge: bool
    ) -> None:
        self._request, self._keys, self._context, self._clock = request, keys, context, context.clock
        self._state, self._breaker, self._hedge = state, state.breaker, hedge and request.engine == "auto"
        self._last_start = context.deadline - min(0.5, context.time_left / 4)  # a retry needs time for its request
        self._log: list[EngineAttempt] = []
        self._running: dict[asyncio.Task[None], EngineAttempt] = {}
        self._latest: EngineAttempt | None = None
        self._statuses: dict[str, EngineStatus] = {}
        self._pending: deque[PreparedQuery] = deque()
        self._last_resorts: list[PreparedQuery] = []  # paused, but worth a try if all else fails
        self._may_probe = False

    async def run(self, plan: list[PreparedQuery]) -> list[EngineAttempt]:
        """All the attempts, in the order in which they began."""
        self._state.hedges.earn()
        try:
            self._statuses = await self._breaker.statuses(self._keys.slots)
            await self._pass(plan)
            if self._retry_times():
                await self._retry(plan)
            if self._running:  # a slow attempt may still win
                await self._pass([])
        finally:
            self._cancel_all()
        return self._log

    # Retries

    async def _retry(self, plan: list[PreparedQuery]) -> None:
        """Make more passes, with exponential backoff, for as long as one could help and there is time."""
        import tenacity  # most searches need no retry

        backoff = tenacity.wait_exponential(multiplier=_BACKOFF_SECONDS)

        def wait(state: tenacity.RetryCallState) -> float:
            advice = min(self._retry_times().values()) - self._clock.now()
            return max(advice, backoff(state)) + self._context.environment.jitter(_JITTER_SECONDS)

        def stop(state: tenacity.RetryCallState) -> bool:
            return state.attempt_number >= _MAX_PASSES or self._clock.now() + state.upcoming_sleep > self._last_start

        retrying = tenacity.AsyncRetrying(sleep=self._sleep, stop=stop, wait=wait, retry=tenacity.retry_if_result(bool))
        with contextlib.suppress(tenacity.RetryError):
            async for each in retrying:
                if each.retry_state.attempt_number > 1:  # the first pass has been made
                    await self._retry_pass(plan)
                each.retry_state.set_result(self._retry_times())

    async def _retry_pass(self, plan: list[PreparedQuery]) -> None:
        """Ask the engines that are due. They have waited already, so they ignore a pause that has begun meanwhile."""
        due = [name for name, at in self._retry_times().items() if at <= self._clock.now() + 0.001]
        statuses = await self._breaker.statuses(self._keys.slots)
        self._statuses = {name: status._replace(pause=None) for name, status in statuses.items()}
        await self._pass([each for each in plan if each.engine.name in due])

    def _retry_times(self) -> dict[str, float]:
        """The earliest retry time of each engine that is worth another try, honouring its Retry-After."""
        ended = [attempt for attempt in self._log if attempt.outcome]
        if any(attempt.outcome in ("ok", "empty") for attempt in ended):
            return {}
        tries = Counter(attempt.engine.name for attempt in ended if attempt.outcome != "skipped")
        times = {}
        for name, attempt in {attempt.engine.name: attempt for attempt in ended}.items():
            if (failure := attempt.failure) and failure.outcome in _RETRIED and not failure.permanent:
                usual = 1 if failure.outcome == "rate_limited" else 0
                times[name] = attempt.ended + (usual if failure.retry_after is None else failure.retry_after)
        return {name: at for name, at in times.items() if at < self._last_start and tries[name] < _MAX_TRIES}

    async def _sleep(self, seconds: float) -> None:
        """Wait between passes, unless a slow attempt wins meanwhile."""
        until = self._clock.now() + seconds
        while self._running and self._clock.now() < until and not self._winner():
            await self._wait(until)
        if not self._winner():
            await self._clock.sleep(max(until - self._clock.now(), 0))

    # One pass

    async def _pass(self, plan: list[PreparedQuery]) -> None:
        """When the plan is used up and a retry could help, the pass ends without waiting for slow attempts."""
        for prepared in plan:
            if prepared.refusal:
                self._add(prepared).end("skipped", prepared.refusal)
        self._pending, self._last_resorts = deque(each for each in plan if not each.refusal), []
        self._may_probe = self._any_ready()  # with none ready, a paused engine gets the search itself, not a probe
        if plan and self._request.engine == "all" and not self._winner():
            await self._ask_together()
        while not (winner := self._winner()):
            latest = self._latest if self._latest and not self._latest.outcome else None
            if latest is None or self._should_hedge(latest):
                if following := await self._next_ready() or self._next_last_resort():
                    latest = self._start(following, "hedge" if latest else "search", self._any_ready())
                elif not self._running or (plan and self._retry_times()):
                    return
            await self._wait(self._next_check(latest) if latest else math.inf)
        await self._end_losers(winner)

    async def _ask_together(self) -> None:
        """Start every ready engine. The others get as much extra time as the first answer took."""
        began, cutoff = self._clock.now(), math.inf
        while prepared := await self._next_ready():
            self._latest = None  # so that it is not announced as a fallback
            self._start(prepared, "search", has_fallback=True)
        while self._running and (now := self._clock.now()) < cutoff:
            if cutoff == math.inf and self._winner():
                cutoff = now + max(now - began, _GRACE_SECONDS)
            await self._wait(cutoff)
        for attempt in self._cancel_all():
            attempt.end("timeout", Failure("timeout", "it was too far behind the other engines"))
            if attempt.waited >= self._breaker.slow_after(attempt.engine):
                await self._breaker.timed_out(attempt.engine, attempt.waited, SLOW)

    def _status(self, prepared: PreparedQuery) -> EngineStatus:
        return self._statuses.get(prepared.engine.name) or EngineStatus()

    def _any_ready(self) -> bool:
        return any(self._status(prepared).pause is None for prepared in self._pending)

    async def _next_ready(self) -> PreparedQuery | None:
        """The next engine that is not paused. One whose pause has run out is probed in the background."""
        while self._pending:
            prepared = self._pending.popleft()
            status = self._status(prepared)
            if status.pause is None:
                return prepared
            self._add(prepared).end("skipped", status.as_failure())
            if not (status.left and status.pause.binding):
                self._last_resorts.append(prepared)
            if self._may_probe and not status.left and await self._breaker.may_probe(prepared.engine, status.pause):
                context = replace(self._context, deadline=self._clock.now() + _PROBE_SECONDS)
                spawn(EngineAttempt(prepared, status, context, self._state).run("probe", has_fallback=True))
        return None

    def _next_last_resort(self) -> PreparedQuery | None:
        if any(attempt.outcome == "empty" for attempt in self._log):
            self._last_resorts.clear()  # an empty answer is still an answer, so paused engines are left alone
        self._last_resorts.sort(key=lambda prepared: self._status(prepared).left)
        return self._last_resorts.pop(0) if self._last_resorts else None

    # Hedging

    def _should_hedge(self, attempt: EngineAttempt) -> bool:
        if self._clock.now() >= self._halfway(attempt):
            return True
        # Leaving an engine that other calls have since found to be failing is a fallback, and costs no token.
        is_free = self._breaker.health(attempt.engine).is_failing
        return self._until_slow(attempt) <= 0 and (is_free or self._state.hedges.spend())

    def _halfway(self, attempt: EngineAttempt) -> float:
        """When an attempt has used half of the time that was left. The next engine starts then at the latest."""
        return (attempt.started + self._context.deadline) / 2

    def _until_slow(self, attempt: EngineAttempt) -> float:
        if not (self._hedge and self._any_ready()):
            return math.inf
        return round(self._breaker.slow_after(attempt.engine) - attempt.waited, 3)

    def _next_check(self, attempt: EngineAttempt) -> float:
        """When to ask `_should_hedge` again."""
        if not (self._pending or self._last_resorts):
            return math.inf
        seconds = self._until_slow(attempt)
        return min(self._halfway(attempt), self._clock.now() + (seconds if seconds > 0 else _RECHECK_SECONDS))

    # Starting and ending attempts

    def _add(self, prepared: PreparedQuery) -> EngineAttempt:
        self._log.append(EngineAttempt(prepared, self._status(prepared), self._context, self._state))
        return self._log[-1]

    def _start(self, prepared: PreparedQuery, role: Role, has_fallback: bool) -> EngineAttempt:
        engine, query = prepared.engine, self._request.query
        event = {"type": "searching", "query": query, "provider": engine.name, "message": f"Searching {engine.label}"}
        if self._latest:
            after, outcome = self._latest.engine.name, self._latest.outcome or "slow"
            kind = "retry" if after == engine.name else "fallback"
            event.update(type=kind, after=after, outcome=outcome, message=f"{after}: {outcome}; trying {engine.label}")
        self._context.emit(event)
        self._latest = attempt = self._add(prepared)
        self._running[spawn(attempt.run(role, has_fallback))] = attempt
        return attempt

    async def _wait(self, until: float) -> None:
        """Wait for an attempt to end. An error in our own code ends the search."""
        with contextlib.suppress(TimeoutError):
            async with self._clock.timeout_at(until):
                await asyncio.wait(self._running, return_when=asyncio.FIRST_COMPLETED)
        for task in [task for task in self._running if task.done()]:
            del self._running[task]
            task.result()

    def _winner(self) -> EngineAttempt | None:
        return next((attempt for attempt in self._log if attempt.results), None)

    def _cancel_all(self) -> list[EngineAttempt]:
        running, self._running = self._running, {}
        return [attempt for task, attempt in running.items() if task.cancel()]

    async def _end_losers(self, winner: EngineAttempt) -> None:
        """An attempt that began before the winner was too slow. One that began after it is not to blame."""
        why = f"{winner.engine.name} answered first"
        for attempt in self._cancel_all():
            if self._log.index(attempt) > self._log.index(winner):
                attempt.end("cancelled", Failure("cancelled", why))
                continue
            attempt.end("timeout", Failure("timeout", f"much slower than usual; {why}"))
            used_half_the_time = winner.started >= self._halfway(attempt) - 0.001
            await self._breaker.timed_out(attempt.engine, attempt.waited, SILENT if used_half_the_time else SLOW)
