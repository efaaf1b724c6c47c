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
            r"(?P<block>(?:^ {0,3}>.*\n?)+)",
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
_ATTRIBUTION = re.compile(r"^[> ]*(?:—|--|―).*", re.MULTILINE)


class Quotation(NamedTuple):
    """Quoted words in the answer."""

    start: int
    end: int
    markers: Sequence[Marker]  # the citations given for them
    direct: bool  # whether those follow at once, as they do not for a term in quotation marks


def find_quotations(prose: str, markers: Sequence[Marker]) -> Iterator[Quotation]:
    """Each quotation that has a citation. `markers` are in order."""
    starts = [marker.start for marker in markers]
    reached = 0  # the citations before this offset belong to earlier quotations
    for match in _QUOTATION.finditer(prose):
        first, after = bisect_left(starts, match.start()), bisect_left(starts, match.end())
        inside = [marker for marker in markers[first:after] if not marker.names[0][0].isdigit() or marker.names[0][1]]
        following = _run(prose, markers, after)
        gap = prose[match.end() : following[0].start] if following else "\n\n"
        if match["block"]:
            lead_in = _last_paragraph(prose, reached, match.start())
            before = markers[bisect_left(starts, lead_in) : first]
            cited = inside or (following if re.fullmatch(r"\s*(?:[—(-].*|\W*|Source.*)", gap) else ()) or before
            start, end = _quoted_part(prose, match)
            quotation = Quotation(start, end, cited, True)
        elif inside or (following and _NO_WORDS.fullmatch(gap)):
            quotation = Quotation(match.start() + 1, match.end() - 1, inside or following, True)
            reached = quotation.markers[-1].end
        else:
            ends = _SENTENCE_END.finditer(prose, max(reached, match.start() - _LONGEST), match.start() + 1)
            before = markers[bisect_left(starts, max([reached, *(end.start() for end in ends)])) : first]
            goes_on = following and not _SENTENCE_END.search(match[0][-2] + gap.rstrip(" .!?。！？"))
            quotation = Quotation(match.start() + 1, match.end() - 1, [*before, *(following if goes_on else ())], False)
        if quotation.markers:
            yield quotation


def _run(prose: str, markers: Sequence[Marker], first: int) -> Sequence[Marker]:
    """The marker at an index and those that touch it, as in `[a][b]` or `[a], [b]`."""
    end = first + 1
    while end < len(markers) and prose[markers[end - 1].end : markers[end].start].strip(" ,，、;") in ("", "and"):
        end += 1
    return markers[first:end]


def _last_paragraph(prose: str, start: int, end: int) -> int:
    """Where the line that introduces a block quotation starts."""
    return start + prose[start:end].rstrip().rfind("\n") + 1


def _quoted_part(prose: str, block: re.Match[str]) -> tuple[int, int]:
    """A block quotation without the line that names its author, or the words in quotation marks if it has such."""
    attribution = _ATTRIBUTION.search(prose, block.start(), block.end())
    start, end = block.start() + block[0].index(">") + 1, attribution.start() if attribution else block.end()
    inner = re.compile(r'[ *_]*["“「](.+)["”」]', re.DOTALL).match(prose, start, end)
    return inner.span(1) if inner else (start, end)
