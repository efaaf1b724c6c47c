"""The citations in an answer, in the many ways that models write them, and the words that each one is given for."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ...text.scripts import SENTENCE_END
from .evidence import Evidence, Source

CODE = "\ufffc"  # stands for each character of code, so that offsets hold
_INSIDE = r"[^\[\]【】［］〔〕\n]{1,200}?"
_BRACKETS = re.compile(
    rf"(?:\[\[(?P<double>{_INSIDE})\]\]|\\?[\[【［〔](?P<single>{_INSIDE})\\?[\]】］〕])"
    r"(?P<target>\((?:https?://|#)(?:[^\s()]|\([^\s()]*+\))*+\))?"
    r"|[(（](?P<round>[^()（）\[\]【】\n]{1,100})[)）]"
)
# What models write beside an id and a reader has no use for: a label, an offset, or OpenAI's `†source`.
_LABEL = r"(?:\b(?:sources?|ids?|refs?|cite|citations?|see(?: also)?|and)\b|来源|[和与及&]|(?<!\w)\^)[:：=]? *"
_NOISE = re.compile(
    rf"(?i)\bstart=\d+|†[^\s,;]*|/(?=[a-z]\d\w{{4}}\b)|{_LABEL}(?=[a-z]\d\w{{4}}\b|\w*\d\w* *(?:[,;]|$))"
)
_SEPARATORS = " ,;:#|/，；：、—–"
_PAGE = re.compile(r"(?i:\b(?:pp?\.?|pages?)\s*(?=\d+\b)|第\s*(?=\d+\s*页))(\d{1,9})")
_PLACE = re.compile(rf"{_PAGE.pattern}|(?i:sec(?:tion|\.)|ch(?:apter|\.)|table|fig(?:ure|\.)|lines?|[§表图第])\s*\d")
_PLACE_FIRST = re.compile(rf"^(?P<place>(?:{_PLACE.pattern})[\d.–-]*页?)[,，] *(?P<rest>.+)")
_NAME = re.compile(r"(?<![\w/=.-])[A-Za-z0-9]{5,8}(?![\w=-]|\.\w)", re.ASCII)
ID = re.compile(r"(?i)[a-hjkmnp-z][2-9][a-z0-9]{4}")
# An id that a model made up, but not a name such as sha256.
_FAKE_ID = re.compile(
    r"(?=\w*\d)(?=\w*[a-z])(?!(?:sha|base|u?int|utf|float|ipv|win|arm|amd|rfc)\d+\b)[a-z0-9]++ *+(?:[,;，；]|$)"
)
_NUMBERS = re.compile(r" *[1-9]\d?(?:[ ,;，；、]+[1-9]\d?)*(?!\d)")


class Marker(NamedTuple):
    """One pair of brackets that cites something, or a link to a source."""

    start: int
    end: int
    names: Mapping[str, Source | None]  # each id as written, and its source if a tool returned it
    places: Mapping[str, str] = {}  # what follows an id, such as "p. 12"
    is_link: bool = False

    @property
    def sources(self) -> list[Source]:
        return [source for source in self.names.values() if source]

    @property
    def is_own_number(self) -> bool:
        """Whether it is a number that names no source, such as a footnote's."""
        return not self.sources and next(iter(self.names)).isdigit()

    @property
    def cites_a_picture(self) -> bool:
        """We cannot read a picture, so no words or numbers can be said to be absent from one."""
        return any(source and source.was_pictured(self.page_of(name)) for name, source in self.names.items())

    def page_of(self, name: str) -> int | None:
        return int(page[1]) if (page := _PAGE.search(self.places.get(name, ""))) else None


def find_markers(prose: str, evidence: Evidence) -> Iterator[Marker]:
    for match in _BRACKETS.finditer(prose):
        if places := _names_in(match, evidence):
            names = {name: evidence.named(name) for name in places}
            if match["target"] and not any(names.values()) and "".join(names).isdigit():  # the model's own `[1](url)`
                source = evidence.at(match["target"][1:-1])
                names = dict.fromkeys(names, source) if source else {}
            if names:
                yield Marker(*match.span(), names, places)
        elif not match["target"]:  # a remark such as "[as k3abcd says]" still cites the ids in it
            for word in _NAME.finditer(prose, *match.span()):
                if source := evidence.named(word[0]):
                    yield Marker(*word.span(), {word[0]: source})


def _names_in(match: re.Match[str], evidence: Evidence) -> dict[str, str]:
    """The ids or numbers that brackets cite, each with the words after it. Empty for an index or for other words."""
    inside = _NOISE.sub(" ", match["double"] or match["single"] or match["round"])
    inside = _PLACE_FIRST.sub(r"\g<rest>, \g<place>", inside)
    words = [each for each in _NAME.finditer(inside) if ID.fullmatch(each[0]) or _FAKE_ID.match(inside, each.start())]
    is_known = any(word[0].lower() in evidence.by_name for word in words)
    if not words and (numbers := _NUMBERS.match(inside)):
        words = list(re.finditer(r"\d+", numbers[0]))
    if not words or inside[: words[0].start()].strip(_SEPARATORS) or CODE in inside:
        return {}
    places = {}
    for word, end in zip(words, [*(word.start() for word in words[1:]), len(inside)], strict=True):
        rest = inside[word.end() : end].replace("=", " ").lstrip()
        place = places[word[0]] = rest.strip(_SEPARATORS)
        # A known id may be followed by any words that are set apart from it, and anything else only by a place.
        if place and not _PLACE.match(place) and not (is_known and rest[0] in _SEPARATORS):
            return {}
    is_index = re.match(r"\w", match.string[max(match.start() - 1, 0) : match.start()], re.ASCII)
    is_sure = all(ID.fullmatch(name) or evidence.named(name) for name in places)
    may_be_other = is_index or (match["target"] and not words[0][0].isdigit())  # `rows[index2]`, or a link's text
    return places if is_known or (not match["round"] and (is_sure or not may_be_other)) else {}


# The two limits keep the work on an answer linear.
_MAX_QUOTE_CHARS = 2000
_MAX_CITATIONS_IN_A_ROW = 50
_PAIRS = [("“", "”"), ("「", "」"), ("『", "』"), ("«", "»"), ("„", "“")]
_QUOTATION = re.compile(
    "|".join(
        [
            # A block that opens with a label, such as **Note:**, holds the model's own words.
            r"(?P<block>(?:^ {0,3}>(?! *(?:\[!|.{0,4}\*\*\w+(?:[:：]\*\*|\*\*[:：]))).*\n?)+)",
            *(rf"{left}(?:[^{left}{right}\n]|\n(?!\s*\n)){{1,{_MAX_QUOTE_CHARS}}}{right}" for left, right in _PAIRS),
            # Straight and single marks are also inches and apostrophes, so what stands around them counts.
            rf'(?<![A-Za-z0-9=])"(?!\s)(?:[^"\n]|\n(?!\s*\n)){{1,{_MAX_QUOTE_CHARS}}}["”](?![A-Za-z0-9])',
            rf"(?<![A-Za-z0-9])['‘](?![\s\d])(?:[^'‘’\n]|(?<=\w)['’](?=[a-z])){{1,{_MAX_QUOTE_CHARS}}}['’](?![A-Za-z0-9])",
        ]
    ),
    re.MULTILINE,
)
_SENTENCE_END = re.compile(rf"{SENTENCE_END}|\n")
_SENTENCE_AND_SPACES = re.compile(rf"(?:{SENTENCE_END}) *|\n")
_BETWEEN_CITATIONS = re.compile(r"[ ,，、;]*+(?:and[ ,，、;]*+)?")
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


def blanked(text: str, markers: Iterable[Marker]) -> str:
    """With spaces in the place of citations, so that offsets hold."""
    characters = list(text)
    for marker in markers:
        characters[marker.start : marker.end] = " " * len(text[marker.start : marker.end])
    return "".join(characters)


class Attribution:
    """Tells which citations are given for each quotation and each sentence of an answer. `markers` are in order."""

    def __init__(self, prose: str, markers: Sequence[Marker]) -> None:
        self._prose, self._markers = prose, markers
        self._starts = [marker.start for marker in markers]
        self._sentence_ends = [0, *(end.start() for end in _SENTENCE_END.finditer(prose))]
        self._taken = 0  # the citations before this offset belong to earlier quotations

    def sentences(self) -> Iterator[tuple[str, set[Source]]]:
        """Each sentence or table row without its citations, and their sources. One after a full stop still counts."""
        text = blanked(self._prose, self._markers)
        ends = [end.end() for end in _SENTENCE_AND_SPACES.finditer(text)]
        for start, end in pairwise([0, *ends, len(text)]):
            markers = self._between(start, end)
            if not any(marker.cites_a_picture for marker in markers):
                yield text[start:end], {source for marker in markers for source in marker.sources}

    def quotations(self) -> Iterator[Quotation]:
        for match in _QUOTATION.finditer(self._prose):
            yield self._block(match) if match["block"] else self._inline(match)

    def _inline(self, match: re.Match[str]) -> Quotation:
        """It belongs to the citations right after it, or else to those in its sentence."""
        start, end = match.start() + 1, match.end() - 1
        following, gap = self._after(match.end())
        ids = [marker for marker in self._inside(match) if not marker.is_link]  # a link is part of the quoted words
        if direct := ids or (following if _NO_WORDS.fullmatch(gap) else ()):
            self._taken = direct[-1].end
            return Quotation(start, end, direct, True)
        sentence_start = self._sentence_ends[bisect_left(self._sentence_ends, start) - 1]
        before = self._between(max(self._taken, sentence_start, start - _MAX_QUOTE_CHARS), start)
        sentence_ends = _SENTENCE_END.search(self._prose[end - 1] + gap.rstrip(" .!?。！？"))
        return Quotation(start, end, [*before, *(() if sentence_ends else following)], False)

    def _block(self, match: re.Match[str]) -> Quotation:
        """It belongs to the citations in it, or else in a line of credit under it, or else in the line above it."""
        following, gap = self._after(match.end())
        reach = max(self._taken, match.start() - _MAX_QUOTE_CHARS)
        line_above = reach + self._prose[reach : match.start()].rstrip().rfind("\n") + 1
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
        return [each for each in markers if not each.is_own_number]

    def _after(self, offset: int) -> tuple[Sequence[Marker], str]:
        """The next citations that stand together, as in `[a][b]` or `[a], [b]`, and the text that leads to them."""
        run: list[Marker] = []
        first = bisect_left(self._starts, offset)
        for marker in self._markers[first : first + _MAX_CITATIONS_IN_A_ROW]:
            if run and not _BETWEEN_CITATIONS.fullmatch(self._prose, run[-1].end, max(marker.start, run[-1].end)):
                break
            run.append(marker)
        if not run or run[0].start - offset > _MAX_QUOTE_CHARS:
            return [], ""
        return run, self._prose[offset : run[0].start]


def _quoted_part(block: re.Match[str]) -> tuple[int, int]:
    """A block quotation without the line that names its author, or the words in quotation marks if it has such."""
    attribution = _ATTRIBUTION.search(block.string, block.start(), block.end())
    start, end = block.start() + block[0].index(">") + 1, attribution.start() if attribution else block.end()
    inner = _IN_MARKS.match(block.string, start, end)
    return inner.span(1) if inner else (start, end)
