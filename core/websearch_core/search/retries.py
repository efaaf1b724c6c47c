"""More passes over the engines, while nothing has answered and a failure is transient."""

from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence

import tenacity

from ..runtime.context import CallContext
from .attempt import AttemptResult

Log = Sequence[AttemptResult]
_MOST_TRIES = 3  # of one engine
_RETRIED = ("rate_limited", "unavailable", "unreachable", "skipped")
_BACKOFF = tenacity.wait_exponential(multiplier=0.2)
_JITTER = tenacity.wait_random(0, 0.15)
_STOP = tenacity.stop_after_attempt(4)


def _ready_at(log: Log) -> dict[str, float]:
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


async def with_retries(one_pass: Callable[[Collection[str] | None], Awaitable[Log]], context: CallContext) -> Log:
    """`one_pass` takes the engines to ask again, or None the first time, and returns the whole log."""
    clock, log = context.clock, list[AttemptResult]()
    last_start = context.deadline - min(0.5, context.time_left / 4)  # leave time for the request itself

    async def next_pass() -> dict[str, float]:
        ready = [name for name, at in _ready_at(log).items() if at <= clock.now() + 0.001]
        log[:] = await one_pass(ready if log else None)
        return _ready_at(log)

    def as_advised(state: tenacity.RetryCallState) -> float:
        return max(min(_ready_at(log).values()) - clock.now(), _BACKOFF(state)) + _JITTER(state)

    await tenacity.AsyncRetrying(
        retry=tenacity.retry_if_result(bool),
        wait=as_advised,
        stop=lambda state: _STOP(state) or clock.now() + state.upcoming_sleep > last_start,
        sleep=clock.sleep,
        retry_error_callback=lambda _: None,
    )(next_pass)
    return log
