"""The quotations in an answer, and the citations that each one belongs to."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .markers import Marker

_LONGEST = 2000
_PAIRS = [("“", "”"), ("「", "」"), ("『", "』"), ("«", "»"), ("„", "“")]
_QUOTATION = re.compile(
    "|".join(
        [
            # A block that opens with a label, such as **Note:**, holds the model's own words.
            r"(?P<block>(?:^ {0,3}>(?! *(?:\[!|.{0,4}\*\*\w+(?:[:：]\*\*|\*\*[:：]))).*\n?)+)",
            *(rf"{left}(?:[^{left}{right}\n]|\n(?!\s*\n)){{1,{_LONGEST}}}{right}" for left, right in _PAIRS),
            # Straight and single marks are also inches and apostrophes, so what stands around them counts.
            rf'(?<![A-Za-z0-9=])"(?!\s)(?:[^"\n]|\n(?!\s*\n)){{1,{_LONGEST}}}["”](?![A-Za-z0-9])',
            rf"(?<![A-Za-z0-9])['‘](?![\s\d])(?:[^'‘’\n]|(?<=\w)['’](?=[a-z])){{1,{_LONGEST}}}['’](?![A-Za-z0-9])",
        ]
    ),
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<!\bp)(?<!\bpp)(?<!\be\.g)(?<!\bal)[.!?](?=\s+[^a-z\s])|[。！？\n]")
_NO_WORDS = re.compile(r"[^\w\n]*")
_CREDIT = re.compile(r"\s*(?:[—(-].*|\W*|Source.*)")
_IN_MARKS = re.compile(r'[ *_]*["“「](.+)["”」]', re.DOTALL)
_ATTRIBUTION = re.compile(r"^[> ]*(?:—|--|―).*", re.MULTILINE)


class Quotation(NamedTuple):
    """Quoted words in the answer."""

    start: int
    end: int
    markers: Sequence[Marker]  # the citations given for them
    direct: bool  # whether those follow at once, as they do not for a term in quotation marks


def find_quotations(prose: str, markers: Sequence[Marker]) -> Iterator[Quotation]:
    """Each quotation that has a citation. `markers` are in order."""
    answer = _Answer(prose, markers)
    for match in _QUOTATION.finditer(prose):
        quotation = answer.block(match) if match["block"] else answer.inline(match)
        if quotation.markers:
            yield quotation


class _Answer:
    """Gives quotations their citations, from the start of an answer to its end."""

    def __init__(self, prose: str, markers: Sequence[Marker]) -> None:
        self._prose, self._markers = prose, markers
        self._starts = [marker.start for marker in markers]
        self._taken = 0  # the citations before this offset belong to earlier quotations

    def inline(self, match: re.Match[str]) -> Quotation:
        """It belongs to the citations right after it, or else to those in its sentence."""
        start, end = match.start() + 1, match.end() - 1
        following, gap = self._after(match.end())
        ids = [marker for marker in self._inside(match) if not marker.is_link]  # a link is part of the quoted words
        if direct := ids or (following if _NO_WORDS.fullmatch(gap) else ()):
            self._taken = direct[-1].end
            return Quotation(start, end, direct, True)
        ends = _SENTENCE_END.finditer(self._prose, max(self._taken, start - _LONGEST), start)
        before = self._between(max([self._taken, *(each.start() for each in ends)]), start)
        sentence_ends = _SENTENCE_END.search(self._prose[end - 1] + gap.rstrip(" .!?。！？"))
        return Quotation(start, end, [*before, *(() if sentence_ends else following)], False)

    def block(self, match: re.Match[str]) -> Quotation:
        """It belongs to the citations in it, or else in a line of credit under it, or else in the line above it."""
        following, gap = self._after(match.end())
        line_above = self._taken + self._prose[self._taken : match.start()].rstrip().rfind("\n") + 1
        markers = self._inside(match)
        if all(marker.is_link for marker in markers):  # a link may be the credit, or part of the quoted words
            credit = following if _CREDIT.fullmatch(gap) else ()
            markers = [*markers, *credit] if credit else [*self._between(line_above, match.start()), *markers]
        return Quotation(*_quoted_part(match), markers, True)

    def _between(self, start: int, end: int) -> Sequence[Marker]:
        return self._markers[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _inside(self, match: re.Match[str]) -> Sequence[Marker]:
        """The citations inside a quotation, but for unknown numbers, which are likely the source's own footnotes."""
        markers = self._between(*match.span())
        return [each for each in markers if any(source or not name.isdigit() for name, source in each.names)]

    def _after(self, offset: int) -> tuple[Sequence[Marker], str]:
        """The next citations that stand together, as in `[a][b]` or `[a], [b]`, and the text that leads to them."""
        run: list[Marker] = []
        for marker in self._markers[bisect_left(self._starts, offset) :]:
            if run and self._prose[run[-1].end : marker.start].strip(" ,，、;") not in ("", "and"):
                break
            run.append(marker)
        return run, self._prose[offset : run[0].start] if run else ""


def _quoted_part(block: re.Match[str]) -> tuple[int, int]:
    """A block quotation without the line that names its author, or the words in quotation marks if it has such."""
    attribution = _ATTRIBUTION.search(block.string, block.start(), block.end())
    start, end = block.start() + block[0].index(">") + 1, attribution.start() if attribution else block.end()
    inner = _IN_MARKS.match(block.string, start, end)
    return inner.span(1) if inner else (start, end)
