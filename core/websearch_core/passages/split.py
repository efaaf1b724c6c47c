"""Cuts a text into passages, each with the lines that it stands under."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from ..text.markdown import link_around, plain_words, targets, without_targets
from ..text.scripts import ends_sentence
from .structure import Structure, Title, past_blank_lines

PASSAGE_CHARS = 350  # two or three sentences: enough to hold an answer, and cheap if it does not
_MIN_SHARE = 0.3  # of the longest; a block that is shorter joins the next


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
    #: Set if it is one of the matches that `find` counts: the offset to keep in view if it must be cut.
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
    table = structure.table_names.get(structure.text.rfind("\n", start, last) + 1 or start)
    return passage._replace(table=table.start) if table else passage


def split(
    structure: Structure, start: int = 0, longest: int = PASSAGE_CHARS, source: int = 0, given: Sequence[Passage] = ()
) -> list[Passage]:
    """Cut the text from `start` on into passages that join exactly. Those that are `given` stay as they are.

    No other passage crosses a heading, a page mark, a defined name, a caption, or a table's end.
    """
    text, fixed = structure.text, {each.start: each for each in given}
    marks = {each.start for each in structure.headings} | {each.start for each in structure.page_marks}
    below_marks = set(map(structure.next_line, marks))  # a heading stays with what is below it
    sections = sorted({0, *marks - below_marks})
    edges = {title.start for start in structure.title_starts for title in structure.titles_at(start)}
    edges |= {caption.start for caption in structure.captions.values()}
    edges |= {past_blank_lines(text, table.end) for table in structure.tables}
    stops = sorted({len(text), *sections, *fixed, *edges - below_marks})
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


def _passage_end(structure: Structure, start: int, stop: int, longest: int) -> int:
    text = structure.text
    # Link targets do not count toward the length, though they may at most double it.
    high = min(start + longest + min(2 * sum(map(len, targets(text[start : start + longest]))), longest), stop)
    end = start
    for end in structure.block_ends(start + 1, high):
        if end - start >= longest * _MIN_SHARE:
            return end
    if high == stop or end > start:
        return stop if high == stop else end
    end = structure.last_break(start, high)
    if text[end - 1] != "\n" and not ends_sentence(text[max(end - 4, 0) : end]):  # a sentence may run on
        further = min(high + longest, stop)
        end = next(
            structure.block_ends(high, further), stop if further == stop else structure.last_break(start, further)
        )
    return min(link[1] if (link := link_around(text, end)) else past_blank_lines(text, end), stop)
