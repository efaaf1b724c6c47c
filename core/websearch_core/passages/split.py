"""Cuts a text into passages, each with the lines that it stands under."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..text.markdown import link_around, plain_words, targets, without_targets
from ..text.scripts import ends_sentence
from .structure import Structure, Title, past_blank_lines

PASSAGE_CHARS = 350
_MIN_SHARE = 0.3  # of the longest; a block that is shorter joins the next
_BARE_HEADING_CHARS = 120


class Passage(NamedTuple):
    start: int
    end: int
    #: Its text without link targets.
    words: str
    titles: tuple[Title, ...]
    #: The index of its text, where several are ranked together.
    source: int = 0
    #: Where its section starts.
    section: int = 0
    #: Where the table starts that it is part of, or that it names.
    table: int | None = None
    #: The header of its table.
    header: str = ""
    #: Where the query's first word stands, if the passage is one of the matches that `find` counts.
    hit: int | None = None
    #: Whether it is one row of a table or one line of JSON Lines.
    is_row: bool = False

    @property
    def nearest_titles(self) -> str:
        return "\n".join([title.text for title in self.titles[-2:]] + [self.header])

    @property
    def with_titles(self) -> str:
        """The passage as a reranker reads it."""
        above = [title.text for title in self.titles[-2:] if not self.start <= title.start < self.end]
        return "\n".join([*above, plain_words(self.words).strip()])


def passage_at(structure: Structure, start: int, end: int, source: int = 0, section: int = 0) -> Passage:
    words, region = structure.text[start:end], structure.region_at(start)
    if structure.syntax == "markdown" and not (region and region.closing):
        words = without_targets(words)
    last = start + max(len(structure.text[start:end].rstrip()) - 1, 0)
    passage = Passage(start, end, words, structure.titles_at(last), source, section)
    if (table := structure.region_at(last)) and not table.closing:
        return passage._replace(table=table.start, header=table.opening)
    return passage._replace(table=table.start) if (table := structure.table_named_in(start, end)) else passage


def split(
    structure: Structure, start: int = 0, longest: int = PASSAGE_CHARS, source: int = 0, given: Sequence[Passage] = ()
) -> list[Passage]:
    """Cut the text from `start` on into passages that join exactly. Those that are `given` stay as they are.

    No other passage crosses a heading, a page mark, a defined name, or the edge of a table with a caption.
    """
    text, sections, fixed = structure.text, _section_starts(structure), {each.start: each for each in given}
    edges = {len(text), *sections, *fixed, *(path[-1].start for path in structure.title_paths[1] if path)}
    for table in structure.tables:
        if caption := structure.captions.get(table.start):
            ends = (table.end, caption.start + len(caption.text))
            edges |= {table.start, caption.start, *(past_blank_lines(text, end) for end in ends)}
    # A heading stays with the name or the caption below it.
    stops = sorted(
        edges - {past_blank_lines(text, text.find("\n", each.start)) for each in structure.headings}
        | {len(text), *sections, *fixed}
    )
    passages = []
    while start < len(text):
        section = sections[bisect_right(sections, start) - 1]
        if start in fixed:
            passages.append(fixed[start]._replace(section=section))
        else:
            end = _passage_end(structure, start, stops[bisect_right(stops, start)], longest)
            passages.append(passage_at(structure, start, end, source, section))
        start = passages[-1].end
    return passages


def _section_starts(structure: Structure) -> list[int]:
    """Where each stretch between headings and page marks starts. One with no text of its own joins the next."""
    text, headings = structure.text, {heading.start for heading in structure.headings}
    starts = [0]
    for low, high in pairwise(sorted({0, *headings, *(mark.start for mark in structure.page_marks)})):
        is_bare = low and high - starts[-1] < _BARE_HEADING_CHARS and "\n" not in text[low:high].strip()
        if not (is_bare and high in headings):
            starts.append(high)
    return starts


def _passage_end(structure: Structure, start: int, stop: int, longest: int) -> int:
    text, region = structure.text, structure.region_at(start)
    high = min(start + longest, stop)
    # Link targets do not count toward the length, though they may at most double it.
    if structure.syntax == "markdown":
        high = min(high + min(sum(map(len, targets(text[start:high]))) * 2, longest), stop)
    if region and region.end < high:  # the rest of a long region stands alone
        return min(past_blank_lines(text, region.end), stop)
    end = start
    for end in structure.block_ends(start + 1, high):
        if end - start >= longest * _MIN_SHARE:
            return end
    if high == stop or end > start:
        return stop if high == stop else end
    if not region and (ahead := structure.region_at(high)) and ahead.end <= min(start + 3 * longest, stop):
        return min(past_blank_lines(text, ahead.end), stop)  # a short region stays whole
    end = structure.last_break(start, high)
    if not region and text[end - 1] != "\n" and not ends_sentence(text[max(end - 4, 0) : end]):  # a sentence may run on
        further = min(high + longest, stop)
        end = next(
            structure.block_ends(high, further), stop if further == stop else structure.last_break(start, further)
        )
    return min(link[1], stop) if (link := link_around(text, end)) else min(past_blank_lines(text, end), stop)
