"""Asking the user's own scorer about passages."""

import math
from collections.abc import Awaitable, Callable, Iterable
from typing import SupportsFloat

from ..errors import is_fatal
from ..runtime import loop
from ..runtime.context import CallContext

Scores = Iterable[SupportsFloat]
#: Takes a query and passages, and gives each passage a score, higher for better. It may be sync or async.
Reranker = Callable[[str, list[str]], Scores | Awaitable[Scores]]


class RerankerFailed(Exception):
    """The reranker gave no usable scores. The message says why, and is safe to show."""


async def ask(reranker: Reranker, query: str, passages: list[str], context: CallContext) -> list[float]:
    """One finite score for each passage, early enough to leave time for the rest of the call."""
    try:
        async with context.clock.timeout_at(context.deadline - min(context.time_left / 4, 1)):
            answer = await loop.call(reranker, query, list(passages))
        scores = [float(score) for score in answer]
    except TimeoutError:
        raise RerankerFailed("no answer in time") from None
    except Exception as error:
        if is_fatal(error):
            raise
        raise RerankerFailed(type(error).__name__) from error  # its message may hold a key
    if len(scores) != len(passages):
        raise RerankerFailed(f"{len(scores)} scores for {len(passages)} passages")
    if not all(map(math.isfinite, scores)):
        raise RerankerFailed("a score is not a finite number")
    return scores
