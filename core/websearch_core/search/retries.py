"""More passes over the engines, while nothing has answered and a failure is transient."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

import tenacity

from ..runtime.context import CallContext
from .attempt import AttemptResult
from .plan import PreparedQuery
from .scheduler import Scheduler

_MOST_TRIES = 3  # of one engine
_RETRIED = ("rate_limited", "unavailable", "unreachable", "skipped")
_BACKOFF = tenacity.wait_exponential(multiplier=0.2)
_JITTER = tenacity.wait_random(0, 0.15)
_STOP = tenacity.stop_after_attempt(4)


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


async def run_with_retries(
    scheduler: Scheduler, make_plan: Callable[[], Awaitable[list[PreparedQuery]]], context: CallContext
) -> None:
    clock = context.clock
    last_start = context.deadline - min(0.5, context.time_left / 4)  # leave time for the request itself

    def retryable() -> dict[str, float]:
        return {name: at for name, at in _ready_at(scheduler.log).items() if at < last_start}

    async def one_pass() -> None:
        plan = await make_plan()
        if scheduler.log:  # only those whose wait is over, whatever other calls have met since
            due = [name for name, at in retryable().items() if at <= clock.now() + 0.001]
            plan = [replace(each, status=replace(each.status, pause=None)) for each in plan if each.engine.name in due]
        await scheduler.run(plan, retryable)

    def wait(state: tenacity.RetryCallState) -> float:
        # Jitter keeps callers apart. A call without memory has none to keep apart from, and must be repeatable.
        jitter = _JITTER(state) if context.settings.memory else 0
        return max(min(retryable().values()) - clock.now(), _BACKOFF(state)) + jitter

    await tenacity.AsyncRetrying(
        retry=tenacity.retry_if_result(lambda _: bool(retryable())),
        wait=wait,
        stop=lambda state: _STOP(state) or clock.now() + state.upcoming_sleep > last_start,
        sleep=scheduler.sleep,
        retry_error_callback=lambda _: None,
    )(one_pass)
    await scheduler.run([])  # a slow attempt may still win
