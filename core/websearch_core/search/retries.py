"""More passes over the engines, while nothing has answered and a failure is transient."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import tenacity

from ..runtime.context import CallContext
from .attempt import AttemptResult
from .plan import PreparedQuery
from .scheduler import Scheduler

_MOST_TRIES = 3  # of one engine
_RETRIED = ("rate_limited", "unavailable", "unreachable", "skipped")
_BACKOFF = tenacity.wait_exponential(multiplier=0.2)
_JITTER = tenacity.wait_random(0, 0.15)


class _Setback(NamedTuple):
    """The result of a pass after which some engine can be retried."""

    advice: float  # seconds until the first engine may be asked again
    time_left: float  # seconds in which another pass can still start
    jitter: bool


def _setback(state: tenacity.RetryCallState) -> _Setback:
    assert state.outcome
    setback: _Setback = state.outcome.result()
    return setback


def _wait(state: tenacity.RetryCallState) -> float:
    return max(_setback(state).advice, _BACKOFF(state)) + _JITTER(state) * _setback(state).jitter


_PASSES = tenacity.Retrying(
    retry=tenacity.retry_if_result(bool),
    wait=_wait,
    stop=lambda state: tenacity.stop_after_attempt(4)(state) or state.upcoming_sleep > _setback(state).time_left,
    sleep=lambda _: None,  # the scheduler does the waiting, since a slow attempt may win meanwhile
    retry_error_callback=lambda _: None,
)


async def run_with_retries(
    scheduler: Scheduler, make_plan: Callable[[], Awaitable[list[PreparedQuery]]], context: CallContext
) -> None:
    now = context.clock.now
    last_start = context.deadline - min(0.5, context.time_left / 4)  # leave time for the request itself

    def retryable() -> dict[str, float]:
        return {name: at for name, at in _ready_at(scheduler.log).items() if at < last_start}

    for state in (one_pass.retry_state for one_pass in _PASSES):
        if state.attempt_number == 1:
            plan = await make_plan()
        else:
            await scheduler.sleep(state.upcoming_sleep)
            due = [name for name, at in retryable().items() if at <= now() + 0.001]
            plan = [_unpaused(prepared) for prepared in await make_plan() if prepared.engine.name in due]
        await scheduler.run(plan, retryable)
        # A call under a cassette must take the same turns each time, so it gets no jitter.
        times, jitter = retryable().values(), context.settings.memory
        state.set_result(_Setback(min(times) - now(), last_start - now(), jitter) if times else None)
    if scheduler.is_busy:  # a slow attempt may still win
        await scheduler.run([])


def _ready_at(log: Sequence[AttemptResult]) -> dict[str, float]:
    """When each engine that is worth another try may be asked again, by its own advice."""
    if any(result.attempt.outcome in ("ok", "empty") for result in log):
        return {}
    tries = Counter(result.attempt.provider for result in log if result.attempt.outcome != "skipped")
    times = {}
    for name, result in {result.attempt.provider: result for result in log}.items():
        failure = result.failure
        if failure and failure.outcome in _RETRIED and not failure.permanent and tries[name] < _MOST_TRIES:
            usual = 1 if failure.outcome == "rate_limited" else 0
            times[name] = result.ended + (usual if failure.retry_after is None else failure.retry_after)
    return times


def _unpaused(prepared: PreparedQuery) -> PreparedQuery:
    """A retry has already waited, so it ignores a pause that this call or another has caused meanwhile."""
    return replace(prepared, status=replace(prepared.status, pause=None))
