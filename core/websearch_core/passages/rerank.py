"""Asking the user's own scorer about passages."""

import asyncio
import logging
import math
import operator
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence, Set
from typing import Any, SupportsFloat, TypeVar, cast

from ..runtime import loop
from ..runtime.context import CallContext, is_fatal
from ..runtime.workers import in_worker

log = logging.getLogger("websearch_core")

Result = TypeVar("Result")
Scores = Iterable[SupportsFloat]
#: Takes a query and passages, and gives each passage a score, higher for better. It may be sync or async.
Reranker = Callable[[str, list[str]], Scores | Awaitable[Scores]]


async def run_reranked(
    job: Callable[..., Result | list[str]],
    *args: Any,
    size: int,
    reranker: Reranker | None,
    query: str,
    context: CallContext,
) -> tuple[Result, tuple[str, ...]]:
    """Run a job that ranks passages in a worker. Return its result, and a note if the reranker failed.

    The reranker lives in this process. So the job first returns a list of texts to score, and is then run again.
    """
    result = await in_worker(job, *args, None if reranker is None else "ask", size=size)
    notes: tuple[str, ...] = ()
    if isinstance(result, list) and reranker is not None:
        scores = await _ask(reranker, query, result, context)
        if isinstance(scores, str):
            scores, notes = [], (f"The reranker failed ({scores}), so passages were ranked by their words.",)
        result = await in_worker(job, *args, scores, size=size)
    return cast(Result, result), notes


async def _ask(reranker: Reranker, query: str, passages: list[str], context: CallContext) -> list[float] | str:
    """One finite score for each passage, in time for the rest of the call. Or else why not, in words safe to show."""
    try:
        async with context.clock.timeout_at(context.deadline - min(context.time_left / 4, 1)):
            answer = await loop.call(reranker, query, list(passages))
            scores = await asyncio.to_thread(_numbers, answer)  # a generator does its work only now
    except TimeoutError:
        return "no answer in time"
    except (Exception, asyncio.CancelledError) as error:
        if is_fatal(error) or ((task := asyncio.current_task()) and task.cancelling()):
            raise
        # Its message may hold a key, so the developer is told only where it came from.
        place = traceback.extract_tb(error.__traceback__)[-1]
        log.warning("The reranker raised %s at %s, line %s", type(error).__name__, place.filename, place.lineno)
        return type(error).__name__
    if len(scores) != len(passages):
        return f"{len(scores)} scores for {len(passages)} passages"
    return scores if all(map(math.isfinite, scores)) else "a score is not a finite number"


def _numbers(answer: Scores) -> list[float]:
    if isinstance(answer, str | bytes | Mapping | Set):
        raise TypeError("scores come in the order of the passages")
    return [float(score) for score in answer]


def by_similarity(query: Sequence[float], passages: Iterable[Sequence[float]]) -> list[float]:
    """Scores from embeddings: the cosine of each passage's with the query's."""
    length = math.hypot(*query)
    return [sum(map(operator.mul, query, each)) / (length * math.hypot(*each) or 1) for each in passages]


def by_order(best_first: Iterable[int], count: int) -> list[float]:
    """Scores from a reranker that returns the indexes of some passages in order. Those it drops come last."""
    scores = [0.0] * count
    for place, index in enumerate(dict.fromkeys(best_first), 1):
        scores[index] = math.log((count + 1) / place)
    return scores
