"""Chooses the passages that are worth their characters, and lays them out under what they need to be understood.

Few are chosen when one clearly wins, and more when none does.
"""

import heapq
import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice, pairwise
from operator import truediv
from typing import Literal, NamedTuple

from ..text.markdown import GAP, clipped
from ..text.scripts import SENTENCE_END
from .rank import blend, densities, rank
from .split import PASSAGE_CHARS, Passage, split
from .structure import DocumentText, Structure
from .words import fold

#: A passage is worth showing if each of its characters adds this much to the chance of holding the answer.
WORTH = 1.6e-5
#: Up to this many characters, less likely passages are added too, until the chance of holding the answer is this.
_MODEST_CHARS, _TARGET_CHANCE = 4000, 0.9
#: Past this many characters, the worth that a passage needs grows quadratically.
_SOFT_MAX_CHARS = 11_000
#: Two rankings share the chance between them, so with a reranker this share of `WORTH` is enough.
_RERANKED_WORTH = 0.75
MAX_RERANKED = 400  # a model's time and cost grow with each passage
_LABEL_CHARS = 40  # what a passage usually takes besides its text
_CHARS_PER_SOURCE = 750  # with this much room for each, every source has its best passage shown
_MAX_MISFITS = 50  # after so many passages that do not fit, the budget is as good as full
_SENTENCE_END = re.compile(rf"\n(?![a-z])|{SENTENCE_END}")
_STYLE = re.compile(r"\*\*|[\s`\"'“”‘’]|[.!?。]\s*$")

#: A reranker's scores. With "ask", a job returns the texts to score, and is run again with their scores.
Judged = Sequence[float] | Literal["ask"] | None


class Budget(NamedTuple):
    max_chars: int
    #: Passages that are less likely than this, for each character, are left out even if there is room.
    worth: float = WORTH
    #: Whether to show a passage again where its own page repeats it under the same titles.
    repeats: bool = True

    @property
    def passage_chars(self) -> int:
        """A small budget is better spent on more, shorter passages."""
        return min(max(self.max_chars // 11, 100), PASSAGE_CHARS)


def excerpts_of(
    pages: Sequence[DocumentText], query: str, budget: Budget, judged: Judged
) -> tuple[str, ...] | list[str]:
    """The best passages of several texts under one budget, or the whole texts if they fit. This is a worker's job."""
    sources = [Structure(page) for page in pages]
    passages = [each for at, source in enumerate(sources) for each in split(source, 0, budget.passage_chars, at)]
    if sum(len(passage.words) for passage in passages) <= budget.max_chars:
        everything = Excerpts(sources, budget.max_chars)
        if all(map(everything.add, passages)):
            return everything.texts()
    ranking = ranked(sources, passages, query, judged if query else None)
    return ranking if isinstance(ranking, list) else select(sources, ranking, budget).texts()


class Candidate(NamedTuple):
    passage: Passage
    #: How likely it is to hold the answer, in all and for each character that it takes.
    chance: float
    worth: float


class Ranking(NamedTuple):
    best_first: list[Candidate]
    #: Whether any word of the query is there, and whether a reranker had a say.
    matched: bool
    reranked: bool


def ranked(sources: Sequence[Structure], passages: list[Passage], query: str, judged: Judged) -> Ranking | list[str]:
    languages = [source.page.language for source in sources if source.page.language]
    scores, matched = rank(passages, query, max(languages, key=languages.count, default=""))
    # Only the passages that rank best by their words go to a reranker. Embedding services refuse blank text.
    best = heapq.nlargest(MAX_RERANKED, range(len(scores)), key=scores.__getitem__) if judged else []
    sent, favourite = sorted(at for at in best if passages[at].with_titles.strip()), None
    if judged == "ask" and sent:
        return [passages[at].with_titles for at in sent]
    lengths = [len(passage.words) for passage in passages]
    odds = densities(scores, lengths)
    if judged and not isinstance(judged, str) and min(judged) < max(judged):
        blended = blend(judged, [scores[at] for at in sent], [lengths[at] for at in sent], matched)
        favourite = max(zip(judged, blended, sent, strict=True))[2]
        by_index = dict(zip(sent, blended, strict=True))
        odds = [by_index.get(at, 0) for at in range(len(passages))]
    chances = [each * length for each, length in zip(odds, lengths, strict=True)]
    costs = [len(_text_of(sources[passage.source], passage)) + _LABEL_CHARS for passage in passages]
    candidates = list(map(Candidate, passages, chances, map(truediv, chances, costs)))
    order = sorted(range(len(passages)), key=lambda at: (at != favourite, -candidates[at].worth))
    return Ranking([candidates[at] for at in order], matched or favourite is not None, favourite is not None)


def select(sources: Sequence[Structure], ranking: Ranking, budget: Budget) -> "Excerpts":
    """The matches that are chosen are always the first in `best_first`, so that paging can go on from them."""
    order, excerpts = ranking.best_first, Excerpts(sources, budget.max_chars)
    # First comes a reranker's favourite, or else the best match. Where there is room, so does each source's best.
    firsts = set(islice((each for each in order if ranking.reranked or each.passage.hit is not None), 1))
    if budget.max_chars >= _CHARS_PER_SOURCE * len(sources):
        firsts.update({each.passage.source: each for each in reversed(order)}.values())
    least_worth = budget.worth * (_RERANKED_WORTH if ranking.reranked else 1)
    # No passage of a long report is very likely, and yet the answer is in one of them.
    modest_chars = min(max(sum(len(each.passage.words) for each in order) // 12, _MODEST_CHARS), _SOFT_MAX_CHARS)
    covered, misfits, matches_fit = 0.0, 0, True
    seen: dict[tuple[object, ...], Passage] = {}
    for candidate in sorted(order, key=lambda each: each not in firsts):
        passage, chance, worth = candidate
        wanted = worth >= least_worth * max(excerpts.used / _SOFT_MAX_CHARS, 1) ** 2 or candidate in firsts
        wanted |= excerpts.used < modest_chars and covered < _TARGET_CHANCE
        if passage.hit is not None:
            wanted = matches_fit = matches_fit and (wanted or excerpts.used < _SOFT_MAX_CHARS)
        if not wanted or misfits > _MAX_MISFITS:
            continue
        original = seen.setdefault((passage.source, passage.titles, passage.words.strip()), passage)
        if (original is not passage and not budget.repeats) or excerpts.add(passage, cut_to_fit=True):
            covered += chance
        else:
            misfits, matches_fit = misfits + 1, matches_fit and passage.hit is None
    return excerpts


class Excerpts:
    """The passages chosen so far. Each text's are laid out in page order, each run of them under its offset."""

    def __init__(self, sources: Sequence[Structure], max_chars: int) -> None:
        self._sources, self._max_chars = sources, max_chars
        self._said: dict[str, int] = {}  # each sentence shown, and the source that shows it
        self.chosen: list[list[Passage]] = [[] for _ in sources]
        #: How many characters they take when laid out, at most.
        self.used = 0
        #: Whether the only passage is too long to fit.
        self.is_cut = False

    def add(self, passage: Passage, cut_to_fit: bool = False) -> bool:
        """False if it does not fit; only the first may be cut. One that only repeats other sources is passed over."""
        sentences = _sentences(passage) if len(self._sources) > 1 else []
        if sentences and all(self._said.get(each, passage.source) != passage.source for each in sentences):
            return True
        source, chosen = self._sources[passage.source], self.chosen[passage.source]
        at = bisect_left(chosen, passage)
        before, after = chosen[at - 1] if at else None, chosen[at] if at < len(chosen) else None
        added = _joint(source, before, passage) + _text_of(source, passage) + _joint(source, passage, after)
        cost = len(added) - len(_joint(source, before, after))
        if self.is_cut or self.used + cost > self._max_chars:
            if self.used or not cut_to_fit:
                return False
            self.is_cut = True
        self.used += cost
        chosen.insert(at, passage)
        for each in sentences:
            self._said.setdefault(each, passage.source)
        return True

    def texts(self, after: Passage | None = None) -> tuple[str, ...]:
        """`after` is a row of the same table that is shown just above."""
        return tuple(
            _cut(source, chosen[0], self._max_chars) if self.is_cut and chosen else _lay_out(source, chosen, after)
            for source, chosen in zip(self._sources, self.chosen, strict=True)
        )


def _lay_out(source: Structure, passages: list[Passage], above: Passage | None) -> str:
    is_whole = sum(passage.end - passage.start for passage in passages) == len(source.text)
    parts = [""]
    for before, after in pairwise([above, *passages, None]):
        if not is_whole and (joint := _joint(source, before, after)):
            parts[-1] = parts[-1].rstrip(" \r\n") + joint
        parts += [_text_of(source, after)] if after else []
    return "".join(parts).lstrip("\n" if above else "").rstrip()


def _cut(source: Structure, passage: Passage, room: int) -> str:
    """What fits of a passage, around its hit. The lines above it may have to go."""
    if len(_joint(source, None, passage)) > room // 2:
        passage = passage._replace(titles=())
    lead = max(room - len(_joint(source, None, passage)), room // 2) // 2
    if passage.hit and passage.hit - passage.start > lead:
        low = passage.hit - lead
        passage = passage._replace(start=source.text.find(" ", low, low + lead // 4) + 1 or low)
    opening = _joint(source, None, passage)
    opening = opening if len(opening) <= room // 2 else f"{_label(source, passage)}\n"
    return clipped(opening + _text_of(source, passage).rstrip(), room)


def _joint(source: Structure, before: Passage | None, after: Passage | None) -> str:
    """What stands between two passages: the end of any code or a cut sentence, and the lines above the second."""
    if before and after and before.end == after.start:
        return ""
    closing = f"\n{fence}" if before and (fence := source.closing(before.end)) else ""
    if before and not closing and source.runs_on(before.end):
        closing = f"\n{GAP}"
    if not after:
        return closing
    start, reached = after.start, before.end if before else 0
    # A caption that stands below its table is shown above the rows too.
    titles = [title.text for title in after.titles if reached <= title.start < start or title.start >= after.end]
    page, header, group = source.page_mark(start + bool(titles)), source.opening(start), source.group_row(start)
    lines, gap = [page, *titles, header, group, _label(source, after)], "\n\n" if before else ""
    if before and before.is_row and after.is_row and before.header == after.header:
        # The matching rows of a table stand together under one header, even where it goes on over several pages.
        turns_page = page != source.page_mark(before.start)
        if before.table == after.table or (turns_page and not set(titles) - {each.text for each in before.titles}):
            lines, gap = [page * turns_page, group * (group != source.group_row(before.end))], "\n"
    return closing + gap + "".join(f"{line}\n" for line in lines if line)


def _text_of(source: Structure, passage: Passage) -> str:
    return source.text[passage.start : passage.end] if source.page.link_targets else passage.words


def _label(source: Structure, passage: Passage) -> str:
    return f"[start={passage.start}]" if source.page.offsets else GAP


def _sentences(passage: Passage) -> list[str]:
    """Its sentences, without what a copy tends to change: headings, case, Chinese script, spaces and quotes."""
    sentences = [plain for each in _SENTENCE_END.split(passage.words) if (plain := _STYLE.sub("", fold(each)))]
    return [each for each in sentences if not each.startswith("#")] or sentences
