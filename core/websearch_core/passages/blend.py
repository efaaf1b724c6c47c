"""Joins a reranker's scores with the word scores, so that a passage is shown if either is sure of it."""

import math
from itertools import pairwise

from .rank import standardised

_WORDS_IN_RERANKED = 0.5  # what the word score adds to the reranker's, which is in standard deviations
_CLEAR_GAP = 0.5  # of the range of the reranker's scores
_LEAST_CHANCE = 1e-300


def blend(judged: list[float], by_words: list[float], lengths: list[int], matched: bool) -> list[float]:
    """Scores like those of `rank`. `judged` are the reranker's, on any scale, and are not all equal.

    The two rankings' chances are added. To multiply them would let either veto a passage, and would count the
    query's words twice, since a model sees them too: the choice would seem surer than it is, and stop too early.
    """
    largest = max(map(abs, judged))
    judged = standardised([score / largest for score in judged])
    reranked = [score + _WORDS_IN_RERANKED * words for score, words in zip(judged, by_words, strict=True)]
    chances = _chances(reranked, lengths)
    if matched:
        chances = [sum(pair) for pair in zip(chances, _chances(by_words, lengths), strict=True)]
    # Passages that the reranker clearly sets apart rise above all others.
    bar = _clear_bar(judged)
    best_other = max(chance for chance, score in zip(chances, judged, strict=True) if score < bar)
    chances = [chance + best_other * (score >= bar) for chance, score in zip(chances, judged, strict=True)]
    return [math.log(max(chance, _LEAST_CHANCE)) for chance in chances]


def _chances(scores: list[float], lengths: list[int]) -> list[float]:
    """The chance that each character of a passage is the answer."""
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    total = sum(each * length for each, length in zip(odds, lengths, strict=True)) or 1
    return [each / total for each in odds]


def _clear_bar(scores: list[float]) -> float:
    """The lowest of the scores that a wide gap sets apart from the rest. Infinite if there is no such gap."""
    ordered = sorted(scores)
    wide = _CLEAR_GAP * (ordered[-1] - ordered[0])
    return next((high for low, high in pairwise(ordered) if high - low > wide), math.inf)
