"""Chooses the passages that are worth their characters: few when one clearly wins, and more when none does."""

import math
import re
from bisect import bisect_left, insort
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .excerpt import Source, lay_out
from .rank import rank
from .split import LONGEST, Passage, split
from .words import fold

#: A passage is worth showing if each of its characters adds this much to the chance of holding the answer.
WORTH = 1.6e-5
#: Up to this many characters, less likely passages are added too, until the answer is this sure to be there.
_MODEST_CHARS, _SURE = 4000, 0.9
#: Past this many, a passage has to be worth ever more.
_AMPLE_CHARS = 11_000
#: Two rankings share the chance between them, so with a reranker this share of `WORTH` is enough.
_RERANKED_WORTH = 0.75
_LABEL_CHARS = 40
_ROOM_FOR_A_SOURCE = 750
_MOST_MISFITS = 50
_SENTENCE_END = re.compile(r"\n(?![a-z])|(?<=[.!?])\s|(?<=[。！？])")
_STYLE = re.compile(r"\*\*|[\s`\"'“”‘’]")


class Budget(NamedTuple):
    most: int
    #: Passages that are less likely than this, for each character, are left out even if there is room.
    worth: float = WORTH
    #: Texts that have at most this many characters together come whole.
    whole: int = 0
    #: Whether to show a passage again where its own page repeats it under the same titles.
    repeats: bool = True


@dataclass(frozen=True)
class Candidates:
    """The passages of some sources, with a score for each: the logarithm of its odds for each character."""

    sources: Sequence[Source]
    passages: list[Passage]
    scores: list[float]
    matched: bool
    #: The index of the passage that a reranker likes best. It is chosen first.
    favourite: int | None = None

    def fit(self, chars: int) -> bool:
        return sum(len(self.sources[passage.source].text_of(passage)) for passage in self.passages) <= chars


def find_candidates(sources: Sequence[Source], query: str, most: int) -> Candidates:
    longest = min(max(most // 9, 100), LONGEST)  # a small budget is better spent on more, shorter passages
    passages = [
        passage
        for number, source in enumerate(sources)
        for passage in split(source.structure, source.start, longest, number)
    ]
    languages = [source.language for source in sources if source.language]
    language = max(languages, key=languages.count, default="")
    scores, matched = rank(passages, query, language)
    if not matched and any(source.link_targets and "](" in source.structure.text for source in sources):
        # The query may be part of an address.
        written = [passage._replace(words=sources[passage.source].text_of(passage)) for passage in passages]
        scores, matched = rank(written, query, language)
    return Candidates(sources, passages, scores, matched)


def select(candidates: Candidates, budget: Budget) -> list[str]:
    """The excerpt of each source. Together they have at most `budget.most` characters."""
    if candidates.fit(budget.whole):
        everything = _Choice(candidates.sources, math.inf)
        for passage in candidates.passages:
            everything.add(passage)
        if sum(map(len, excerpts := everything.lay_out())) <= budget.most:
            return excerpts
    return _select_best(candidates, budget)


def _select_best(candidates: Candidates, budget: Budget) -> list[str]:
    passages, top = candidates.passages, max(candidates.scores, default=0)
    odds = [math.exp(score - top) * len(p.words) for score, p in zip(candidates.scores, passages, strict=True)]
    total = sum(odds) or 1
    costs = [len(candidates.sources[passage.source].text_of(passage)) + _LABEL_CHARS for passage in passages]
    worth = [each / total / cost for each, cost in zip(odds, costs, strict=True)]
    order = sorted(range(len(passages)), key=lambda at: -worth[at])
    # Where there is room, each source shows at least its best passage.
    roomy = budget.most >= _ROOM_FOR_A_SOURCE * len(candidates.sources)
    firsts = set({passages[at].source: at for at in reversed(order)}.values()) if roomy else set()
    order.sort(key=lambda at: (at != candidates.favourite, at not in firsts))
    choice = _Choice(candidates.sources, budget.most)
    least_worth = budget.worth * (1 if candidates.favourite is None else _RERANKED_WORTH)
    covered, misfits = 0.0, 0
    seen: dict[tuple[object, ...], int] = {}
    for at in order:
        modest = choice.used < _MODEST_CHARS and covered < _SURE
        bar = least_worth * max(choice.used / _AMPLE_CHARS, 1) ** 2
        if misfits > _MOST_MISFITS or not (worth[at] >= bar or modest or at in firsts):
            break
        passage = passages[at]
        repeated = seen.setdefault((passage.source, passage.titles, passage.words.strip()), at) != at
        if (repeated and not budget.repeats) or choice.add(passage):
            covered += odds[at] / total
        elif choice.used:
            misfits += 1
        else:
            return _cut_to_fit(candidates.sources, passage, budget.most)
    return choice.lay_out()


def _cut_to_fit(sources: Sequence[Source], best: Passage, most: int) -> list[str]:
    """For a budget so small that the best passage and its titles are over it."""
    source = sources[best.source]
    text = lay_out(source, [best._replace(titles=())])
    text = text if len(text) <= most else f"{source.label(best)}\n{source.text_of(best).rstrip()}"
    text = text if len(text) <= most else f"{text[: most - 1].rstrip()}…"[:most]
    return [text if number == best.source else "" for number in range(len(sources))]


class _Choice:
    """The passages chosen so far, and how many characters they take when laid out."""

    def __init__(self, sources: Sequence[Source], most: float) -> None:
        self._sources, self._most = sources, most
        self._said: dict[str, int] = {}  # each sentence shown, and the source that shows it
        self._chosen: list[list[Passage]] = [[] for _ in sources]
        self.used = 0

    def add(self, passage: Passage) -> bool:
        """False if it does not fit. One that only repeats other sources is passed over."""
        sentences = _sentences(passage) if len(self._sources) > 1 else []
        if sentences and all(self._said.get(each, passage.source) != passage.source for each in sentences):
            return True
        source, chosen = self._sources[passage.source], self._chosen[passage.source]
        at = bisect_left(chosen, passage)
        before, after = chosen[at - 1] if at else None, chosen[at] if at < len(chosen) else None
        cost = len(source.text_of(passage)) + _joint(source, before, passage) + _joint(source, passage, after)
        cost -= _joint(source, before, after)
        if self.used + cost > self._most:
            return False
        self.used += cost
        insort(chosen, passage)
        for each in sentences:
            self._said.setdefault(each, passage.source)
        return True

    def lay_out(self) -> list[str]:
        return [lay_out(source, chosen) for source, chosen in zip(self._sources, self._chosen, strict=True)]


def _sentences(passage: Passage) -> list[str]:
    """Its sentences, without what a copy tends to change: headings, case, Chinese script, spaces and quotes."""
    sentences = [plain for each in _SENTENCE_END.split(passage.words) if (plain := _STYLE.sub("", fold(each)))]
    return [each for each in sentences if not each.startswith("#")] or sentences


def _joint(source: Source, before: Passage | None, after: Passage | None) -> int:
    """The characters that stand between two chosen passages, at most."""
    if before and after and before.end == after.start:
        return 0
    closing = len(source.structure.lead_out(before.end)) + 3 if before else 0
    return closing + (len(source.opening(after, before.end if before else 0)) if after else 0)
