"""Estimates how likely each passage is to hold the answer, from its words, its place and a reranker.

The weights were tuned on the tuning half of the questions in tests/benchmarks/passages.py.
"""

import math
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from .split import Passage
from .words import Term, count_terms, fold

# What each sign adds to the logarithm of a passage's odds.
WEIGHTS = {
    "words": 1.0,  # its BM25 score
    "nearby": 0.7,  # the BM25 score of the passages around it, in standard deviations
    "table": 0.35,  # the rarity of the query's words in its whole table
    "any": 0.4,  # that it holds a word of the query at all
    "all": 4.0,  # that it holds every word of the query, divided by their number
    "row": 0.5,  # that the query has the label of one of its rows, for each word of the label
    "figures": 1.0,  # that it is part of a table, where the query has a number such as a year
    "number": 1.0,  # that it holds a number, where the query asks for one
    "contents": -2.0,  # that it is part of a table of contents
    "opens": 0.4,  # that it opens its section
    "depth": -0.35,  # how far down its page it is
    "late": -0.3,  # the same, as a share of its page
    "section": -0.45,  # how long its section is
    "order": -1.2,  # how far down the results its page is
}
_K1, _B = 0.9, 0.8
_NEARBY = (1, 0.6, 0.4, 0.3, 0.2)  # what a word counts for in a passage that is so many steps away
_TITLE_SHARE, _CAPTION_SHARE = 0.6, 0.9
#: An article tends to answer near its start. A longer text is a report or a manual, which may answer anywhere.
_MAX_ARTICLE_CHARS = 150_000
_WORDS_IN_RERANKED = 0.5  # what the word score adds to a reranker's, which is in standard deviations
_CLEAR_GAP = 0.5  # of the range of a reranker's scores
_MAX_QUERY_CHARS = 1000
_ASKS_FOR_NUMBER = re.compile(r"\b(?:how (?:many|much|big|large|long|old|far)|when|year|size)\b|多少|多久|哪一?年|何时")
_PAGE_NUMBER = re.compile(r"(?m)[….](?:(?<=…)| ?\. ?\.) ?\d+$")
_ROW_LABEL = re.compile(r"(?m)^\| ([^\W\d][^|\n]{3,80}) \|")
_NUMBER = re.compile(r"(?<![a-z\d])\d|[一二两三四五六七八九十百千万][个年月日天元岁]")


def rank(passages: Sequence[Passage], query: str, language: str) -> tuple[list[float], bool]:
    """The logarithm of each passage's odds for each of its characters, and whether any word of the query is there."""
    query, texts = fold(query[:_MAX_QUERY_CHARS]), [fold(passage.words) for passage in passages]
    under: dict[str, list[int]] = defaultdict(list)
    sections: Counter[tuple[int, int]] = Counter()
    for at, passage in enumerate(passages):
        under[passage.nearest_titles].append(at)
        sections[passage.source, passage.section] += len(passage.words)
    terms = count_terms([*texts, *map(fold, under)], query, language)
    for term in terms:  # a word in a title counts, for less, in each passage under it
        for title, below in enumerate(under.values(), len(passages)):
            if count := term.counts.pop(title, 0):
                term.counts.update({at: term.counts.get(at, 0) + _TITLE_SHARE * min(count, 1) for at in below})
    own, nearby, tables = _bm25(passages, terms)
    scale, ends = math.sqrt(max(own, default=0)) or 1, {passage.source: passage.end for passage in passages}
    has_number, wants_number = any(map(str.isdigit, query)), _ASKS_FOR_NUMBER.search(query)
    scores = []
    for passage, text, score, around in zip(passages, texts, own, _standardised(nearby), strict=True):
        labels = [label for label in _ROW_LABEL.findall(text) if label in query] if passage.header else []
        is_article = ends[passage.source] <= _MAX_ARTICLE_CHARS
        signs = {
            "words": score / scale,
            "nearby": around,
            "table": tables[passage.source, passage.table] / scale if passage.header else 0,
            "any": score > 0,
            "all": (passage.hit is not None) / max(len(query.split()), 1),
            "row": min(max((len(label.split()) for label in labels), default=0), 3),
            "figures": has_number and bool(passage.header),
            "number": bool(wants_number and _NUMBER.search(text)),
            "contents": len(_PAGE_NUMBER.findall(passage.words)) > 1,
            "opens": passage.start == passage.section,
            "depth": is_article * math.log1p(max(passage.start - passages[0].start, 0) / 1000),
            "late": passage.start / ends[passage.source],
            "section": math.log(min(max(sections[passage.source, passage.section], 300), 10_000)),
            "order": math.log1p(passage.source),
        }
        scores.append(sum(WEIGHTS[name] * value for name, value in signs.items()))
    return _with_tables_lifted(passages, scores, own), any(term.found for term in terms)


def _with_tables_lifted(passages: Sequence[Passage], scores: list[float], own: list[float]) -> list[float]:
    """Rows seldom repeat the words that name their table, so they score almost as well as a name that matches."""
    names: dict[tuple[int, int | None], float] = defaultdict(lambda: -math.inf)
    for passage, score, matches in zip(passages, scores, own, strict=True):
        if matches and passage.table is not None and not passage.header:
            names[passage.source, passage.table] = max(score, names[passage.source, passage.table])
    leads = (names[each.source, each.table] - score for each, score in zip(passages, scores, strict=True))
    return [score + _CAPTION_SHARE * max(lead, 0) for score, lead in zip(scores, leads, strict=True)]


def _standardised(values: Sequence[float]) -> list[float]:
    """In standard deviations from the mean, so that a value counts for more the more it stands out."""
    mean = sum(values) / max(len(values), 1)
    deviation = math.sqrt(sum((value - mean) ** 2 for value in values) / max(len(values), 1))
    return [(value - mean) / deviation for value in values] if deviation > 1e-9 else [0.0] * len(values)


def _bm25(passages: Sequence[Passage], terms: list[Term]) -> tuple[list[float], list[float], dict[object, float]]:
    """Score each passage alone, each together with its neighbours on the same page, and each table."""
    size, sources = len(passages), [passage.source for passage in passages]
    average = sum(len(passage.words) for passage in passages) / max(size, 1) or 1
    damping = [_K1 * (1 - _B + _B * len(passage.words) / average) for passage in passages]
    own, nearby, tables = [0.0] * size, [0.0] * size, defaultdict[object, float](float)
    for counts, weight, _ in terms:
        holders = sum(min(count, 1) for count in counts.values())
        rarity = weight * math.log(1 + (size - holders + 0.5) / (holders + 0.5))
        around: dict[int, float] = defaultdict(float)
        for at, count in counts.items():
            own[at] += rarity * count / (count + damping[at])
            for other in range(max(at + 1 - len(_NEARBY), 0), min(at + len(_NEARBY), size)):
                around[other] += _NEARBY[abs(other - at)] * count * (sources[other] == sources[at])
        for at, count in around.items():
            nearby[at] += rarity * count / (count + 2.2 * damping[at])
        for table in {(sources[at], passages[at].table) for at in counts}:
            tables[table] += rarity
    return own, nearby, tables


def densities(scores: list[float], lengths: list[int]) -> list[float]:
    """From the scores of passages, the chance that each character of each is the answer."""
    top = max(scores, default=0)
    odds = [math.exp(score - top) for score in scores]
    total = sum(each * length for each, length in zip(odds, lengths, strict=True)) or 1
    return [each / total for each in odds]


def blend(judged: Sequence[float], by_words: list[float], lengths: list[int], matched: bool) -> list[float]:
    """Like `densities`, with a reranker's scores too. Those are on any scale, and are not all equal.

    The two rankings' chances are averaged. To multiply them would let either veto a passage, and would count the
    query's words twice, since a model sees them too: the choice would seem surer than it is, and stop too early.
    """
    largest = max(map(abs, judged))
    judged = _standardised([score / largest for score in judged])
    chances = densities(
        [one + _WORDS_IN_RERANKED * other for one, other in zip(judged, by_words, strict=True)], lengths
    )
    if matched:
        chances = [sum(pair) for pair in zip(chances, densities(by_words, lengths), strict=True)]
    # Passages that a wide gap in the reranker's scores sets apart rise above all others.
    wide = _CLEAR_GAP * (max(judged) - min(judged))
    bar = next((high for low, high in pairwise(sorted(judged)) if high - low > wide), math.inf)
    best_other = max(chance for chance, score in zip(chances, judged, strict=True) if score < bar)
    lifted = (chance + best_other * (score >= bar) for chance, score in zip(chances, judged, strict=True))
    return densities([math.log(max(chance, sys.float_info.min)) for chance in lifted], lengths)
