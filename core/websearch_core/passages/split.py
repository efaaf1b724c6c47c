"""Cuts a text into passages, each with the lines that it stands under."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from .breaks import block_ends, ends_sentence, is_label, last_break
from .labels import plain_words
from .links import link_around, targets, without_targets
from .outline import Heading
from .structure import Line, Structure

LONGEST = 350
_SHORTEST_SHARE = 0.3  # of the longest; a block that is shorter joins the next
_BARE_HEADING_CHARS = 120
_TERM_CHARS = 200
_TERM_REACH = 2000  # how far a definition is taken to run after its term


class Passage(NamedTuple):
    start: int
    end: int
    #: Its text without link targets.
    words: str
    #: The headings above it, outermost first, then the term that it defines or its table's caption.
    titles: tuple[Line, ...]
    #: Where its section starts.
    section: int
    #: The index of its text, where several are ranked together.
    source: int

    @property
    def nearest_titles(self) -> str:
        return "\n".join([title.text for title in self.titles[-2:]])

    @property
    def with_titles(self) -> str:
        """The passage as a reranker reads it."""
        above = [title.text for title in self.titles[-2:] if not self.start <= title.start < self.end]
        return "\n".join([*above, plain_words(self.words).strip()])


def split(structure: Structure, start: int = 0, longest: int = LONGEST, source: int = 0) -> list[Passage]:
    """Cut the text from `start` on into passages that join exactly. None crosses a heading or a page mark."""
    passages = []
    for low, high, headings in _sections(structure):
        term: Line | None = None
        end = max(low, start)
        while end < high:
            at, end = end, _passage_end(structure, end, high, longest)
            text, block = structure.text[at:end], structure.block_at(at)
            if structure.syntax == "markdown" and not (block and block.closing):
                term = _term(at, text) or term
                text = without_targets(text)
            title = block.caption if block and block.caption else term
            near = title and (title is not term or at - title.start < _TERM_REACH)
            titles = (*headings, title) if title and near else headings
            passages.append(Passage(at, end, text, titles, low, source))
    return passages


def _sections(structure: Structure) -> Iterator[tuple[int, int, tuple[Line, ...]]]:
    """Each stretch between headings and page marks, with the headings above it. An empty one joins the next."""
    text = structure.text
    headings = {heading.start: heading for heading in structure.headings}
    edges = sorted({0, len(text), *headings, *(mark.start for mark in structure.page_marks)})
    above: list[tuple[Heading, Line]] = []
    start = 0
    for low, high in pairwise(edges):
        if heading := headings.get(low):
            line = Line(low, f"{'#' * heading.level} {heading.title}")
            above = [*(each for each in above if each[0].level < heading.level), (heading, line)]
        empty = low and high - start < _BARE_HEADING_CHARS and "\n" not in text[low:high].strip()
        if not (empty and high in headings):
            yield start, high, tuple(line for _, line in above)
            start = high


def _passage_end(structure: Structure, start: int, stop: int, longest: int) -> int:
    text, block = structure.text, structure.block_at(start)
    high = min(start + longest, stop)
    # Link targets do not count toward the length, though they may at most double it.
    if structure.syntax == "markdown":
        high = min(high + min(sum(map(len, targets(text[start:high]))) * 2, longest), stop)
    if block and block.end < high:  # the rest of a long block stands alone
        return _past_blank_lines(text, block.end, stop)
    end = start
    for end in block_ends(structure, start + 1, high):
        if end - start >= longest * _SHORTEST_SHARE or _term(end, text[end : end + 2 * _TERM_CHARS]):
            return end
    if high == stop or end > start:
        return stop if high == stop else end
    if not block and (ahead := structure.block_at(high)) and ahead.end <= min(start + 3 * longest, stop):
        return _past_blank_lines(text, ahead.end, stop)  # a short block stays whole
    end = last_break(structure, start, high)
    if not block and not ends_sentence(text, end):  # a long sentence may run on
        further = min(high + longest, stop)
        end = next(
            block_ends(structure, high, further), stop if further == stop else last_break(structure, start, further)
        )
    return min(link[1], stop) if (link := link_around(text, end)) else end


def _past_blank_lines(text: str, offset: int, stop: int) -> int:
    following = text[offset : min(offset + 10, stop)]
    return offset + len(following) - len(following.lstrip("\r\n"))


def _term(start: int, text: str) -> Line | None:
    """The short line that a passage opens with, after any heading, if it names what follows."""
    for paragraph in text.split("\n\n", 2)[:-1]:
        if not paragraph.startswith(("#", "<!--")):
            words = without_targets(paragraph).strip()
            named = 0 < len(words) <= _TERM_CHARS and "\n" not in words and is_label(words) and words[-1] not in ":："
            return Line(start, words) if named else None
        start += len(paragraph) + 2
    return None
