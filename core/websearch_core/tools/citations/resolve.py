"""`cite`: number an answer's citations, check them, and list the sources."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from operator import itemgetter
from typing import Any, Literal, NamedTuple

from pydantic_core import to_jsonable_python

from ...display import render_card
from ...text.clean import one_line, shorten
from ...text.urls import URL_IN_PROSE, clean_link, trimmed
from ...version import ARTIFACT_VERSION
from ..sources import Record
from .evidence import Evidence, Location, Source, pieces_of, record_of
from .markers import ID, Attribution, Marker, Quotation, blanked
from .numbers import unmatched
from .rewriting import LINE_END, AnswerLine, code_lines, safe_target

# Fewer words in quotation marks are often a term or a title, so they count only if a citation follows at once.
_QUOTATION_WORDS, _QUOTATION_CHARACTERS = 4, 8
_MAX_DIRECTIVES = 5  # of quotations in one link, which keeps it short
_LABEL_BEFORE = re.compile(r"\[[^\[\]]*+\]\($")
_MAY_BE_GONE = " (it may have been summarised away, or shown only to a sub-agent)"


@dataclass(frozen=True)
class CitedSource:
    """A page that the answer cites.

    Attributes:
        number: Its number in the answer, from 1.
        id: The id that the model saw.
        url: Its address, after redirects.
        title: Its title, or else its address.
        date: YYYY-MM-DD, or empty.
        link: The address, opened at the quoted words or the PDF's page if they are known.
        pages: The pages of a PDF that were quoted or named.
    """

    number: int
    id: str
    url: str
    title: str
    date: str
    link: str
    pages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Problem:
    """Something in the answer that the tools' results do not back.

    Attributes:
        kind: `unknown_source`, `ambiguous_source`, `summarized_source`, `unseen_page`, `unseen_url` or
            `quote_not_found`.
        text: The id, page, URL or quotation, as the answer has it.
        message: A sentence to show to a person.
    """

    kind: Literal[
        "unknown_source", "ambiguous_source", "summarized_source", "unseen_page", "unseen_url", "quote_not_found"
    ]
    text: str
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Cited:
    """An answer with numbered citations.

    Attributes:
        text: Markdown that is safe to show: `answer`, then the list of sources.
        answer: The answer, with `[1]`, `[2]` in order of first use.
        sources: A `CitedSource` for each number.
        problems: A `Problem` for each thing that the tools' results do not back.
        unmatched_numbers: The numbers in cited sentences that their sources do not show, such as a sum or a slip.
    """

    text: str
    answer: str
    sources: list[CitedSource]
    problems: list[Problem]
    unmatched_numbers: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self.text

    def to_artifact(self) -> dict[str, Any]:
        """Plain JSON, which `render_card` can show."""
        sources = [asdict(source) | {"pages": list(source.pages)} for source in self.sources]
        return {"kind": "answer", "version": ARTIFACT_VERSION, **asdict(self), "sources": sources}

    def _repr_html_(self) -> str:
        return render_card(self.to_artifact())


def cite(answer: str, artifacts: Iterable[Any]) -> Cited:
    """Turn the ids in an answer into numbers with a list of sources, and report what the tools' results do not back.

    Args:
        answer: The model's text.
        artifacts: What the tools returned in this conversation: artifacts, `SearchResponse`s or `Page`s. A string is
            taken as another tool's result, whose URLs count as shown. Anything else is passed over.
    """
    if not isinstance(answer, str):
        raise TypeError(f"cite takes the answer as text, not {type(answer).__name__}; see each wrapper's own cite")
    return Answer(answer, record_of(artifacts)).cited()


class Remarks(NamedTuple):
    """The messages that a stream showed before they ended in tool calls, and so the opening of its answer."""

    written: str = ""
    shown: str = ""


class Answer(NamedTuple):
    """A model's text, and all that it is checked against."""

    text: str
    record: Record
    remarks: Remarks = Remarks()
    has_gaps: bool = False  # whether the model saw results that the record lacks

    def cited(self) -> Cited:
        evidence, whole = Evidence(self.record), self.remarks.written + self.text
        code = code_lines(whole)
        lines = [AnswerLine(text, number in code, evidence) for number, text in enumerate(LINE_END.split(whole))]
        markers, offset = [], 0
        for line in lines:
            markers += [each._replace(start=each.start + offset, end=each.end + offset) for each in line.markers]
            offset += len(line.text)
        numbers: dict[Source, int] = {}
        unseen: list[str] = []
        has_list = any(marker.sources for marker in markers)
        rewritten = [line.rewritten(numbers, has_list, unseen) for line in lines]
        answer = self.remarks.shown + "".join(rewritten[len(LINE_END.findall(self.remarks.written)) :])

        prose = "".join(line.prose for line in lines)
        # A link to a source says whose words a quotation is, just as an id does.
        links = list(_links_to_sources(prose, evidence))
        attribution = Attribution(prose, sorted([*markers, *links], key=itemgetter(0)))
        words = blanked("".join(line.text for line in lines), (each for each in markers if not each.is_own_number))
        checks = _Checks(evidence, [words, blanked(words, links)], _MAY_BE_GONE if self.has_gaps else "")
        problems = list(dict.fromkeys(checks.problems(markers, unseen, attribution.quotations())))
        not_shown = [
            number
            for sentence, cited in attribution.sentences()
            for number in (unmatched(sentence, (source.numbers for source in cited)) if cited else ())
        ]
        sources = [_listed(number, source, checks.locations.get(source, [])) for source, number in numbers.items()]
        text = "\n\n".join([answer.rstrip(), "---", "\n".join(map(_as_markdown, sources))]) if sources else answer
        return Cited(text, answer, sources, problems, list(dict.fromkeys(not_shown)))


def as_prose(structured: object) -> str:
    """A structured answer as Markdown. In JSON, every string would pass for a quotation."""
    value = to_jsonable_python(structured, fallback=str)
    if isinstance(value, dict):
        fields = {name: text for name, each in value.items() if (text := as_prose(each))}
        if len(value) == 1:
            return "".join(fields.values())
        return "\n\n".join(f"**{name}**:" + ("\n\n" if "\n" in text else " ") + text for name, text in fields.items())
    if isinstance(value, list):
        texts = list(map(as_prose, value))
        if all(ID.fullmatch(text.strip("[]")) for text in texts):
            return "".join(texts)
        return "".join("- " + text.replace("\n", "\n  ") + "\n" for text in texts)
    return "" if value is None else f"[{value}]" if ID.fullmatch(str(value)) else str(value)


def _links_to_sources(prose: str, evidence: Evidence) -> Iterator[Marker]:
    """Each spans the Markdown link around its URL, or the URL alone."""
    for url in URL_IN_PROSE.finditer(prose):
        if source := evidence.at(link := trimmed(url[0])):
            label = _LABEL_BEFORE.search(prose, max(url.start() - 300, 0), url.start())
            start, end = (label.start(), url.end() + 1) if label else (url.start(), url.start() + len(link))
            yield Marker(start, end, {url[0]: source}, is_link=True)


class _Checks:
    """Finds an answer's problems, and on the way the `locations` in each source that it quotes or names."""

    def __init__(self, evidence: Evidence, answers: list[str], caveat: str) -> None:
        """A link in a quotation may be its credit or part of its words, so `answers` has the text with and without."""
        self._evidence, self._answers, self._caveat = evidence, answers, caveat
        self.locations: dict[Source, list[Location]] = {}

    def problems(self, markers: list[Marker], unseen: list[str], quotations: Iterable[Quotation]) -> Iterator[Problem]:
        not_found = list(filter(None, map(self._not_found, quotations)))  # first, so that a link opens at quoted words
        for marker in markers:
            for name, source in marker.names.items():
                if not source:
                    yield self._unknown(name)
                elif (page := marker.page_of(name)) in source.pages:
                    self.locations.setdefault(source, []).append(Location(page, ""))
                elif page and (source.pages or source.best("url").lower().endswith(".pdf")):
                    message = f"No tool showed page {page} of {source.best('url')}{self._caveat}"
                    yield Problem("unseen_page", f"{name}, {marker.places[name]}", message)
        yield from (Problem("unseen_url", url, f"No tool showed {shorten(url, 200)}{self._caveat}") for url in unseen)
        yield from not_found

    def _unknown(self, name: str) -> Problem:
        if name.isdigit():
            return Problem("unknown_source", name, f"[{name}] names no single source.")
        if sources := self._evidence.by_name.get(name.lower()):
            urls = " and ".join(sorted(source.best("url") for source in sources))
            return Problem("ambiguous_source", name, f"[{name}] is the id of more than one source: {urls}")
        if self._caveat or name.lower() in self._evidence.labels:
            return Problem("summarized_source", name, f"[{name}] is in no result that was kept{self._caveat}.")
        return Problem("unknown_source", name, f"[{name}] is not a source that a tool returned.")

    def _not_found(self, quotation: Quotation) -> Problem | None:
        sources = dict.fromkeys(source for marker in quotation.markers for source in marker.sources)
        texts = [answer[quotation.start : quotation.end] for answer in self._answers]
        readings = [pieces for text in dict.fromkeys(texts) if sources and (pieces := pieces_of(text))]
        is_found = False
        for source in sources:
            found = (shown.find(pieces) for pieces in readings for shown in source.texts)
            if location := next(filter(None, found), None):
                self.locations.setdefault(source, []).append(location)
                is_found = True
        if is_found or not sources or any(marker.cites_a_picture for marker in quotation.markers):
            return None
        words = [word for piece in pieces_of(texts[-1]) for word in piece]
        least = _QUOTATION_CHARACTERS if sum(map(len, words)) < 2 * len(words) else _QUOTATION_WORDS
        if len(words) < (1 if quotation.direct else least):
            return None
        text, names = one_line(texts[0].replace("\n>", " ")), " or ".join(source.best("url") for source in sources)
        message = f"“{shorten(text, 200)}” is not in what the tools returned of {names}{self._caveat}"
        return Problem("quote_not_found", text, message)


def _listed(number: int, source: Source, places: list[Location]) -> CitedSource:
    url, known = source.best("url"), [place.page for place in places if place.page]
    pages = tuple(dict.fromkeys(known or (source.pages if len(source.pages) == 1 else ())))
    directives = list(dict.fromkeys(place.directive for place in places if place.directive))[:_MAX_DIRECTIVES]
    if pages:
        link = _at_page(url, pages[0])
    elif directives:
        link = f"{url.partition(':~:')[0]}{'#' * ('#' not in url)}:~:{'&'.join(directives)}"
    else:
        link = url
    title = one_line(source.best("title")) or url
    return CitedSource(number, source.best("id"), url, title, source.best("date"), link, pages)


def _at_page(url: str, page: int) -> str:
    return f"{url.partition('#')[0]}#page={page}"


def _as_markdown(source: CitedSource) -> str:
    pages = [_link(f"p. {page}", _at_page(source.url, page)) for page in source.pages]
    parts = [_link(source.title, source.link), _escaped(source.date), *pages]
    return f"{source.number}. " + ", ".join(filter(None, parts))


def _link(label: str, url: str) -> str:
    """An artifact may come from a file, so its URL is checked again."""
    return f"[{_escaped(label)}]({safe_target(url)})" if clean_link(url.partition("#")[0]) else _escaped(label)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$~]", r"\\\g<0>", one_line(text))
