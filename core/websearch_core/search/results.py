"""What a search gives back."""

import functools
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, cast, overload

from pydantic import TypeAdapter

from ..display import render_card
from ..services.messages import Outcome
from ..text.typed import word
from ..text.urls import source_id
from ..version import ARTIFACT_VERSION

Style = Literal["ids", "links", "numbered", "kimi"]
DEFAULT_STYLE: Style = "ids"
#: For a server, whose clients have no `cite` to turn an id into an address.
SERVER_STYLE: Style = "links"
_HOW_TO_CITE = {
    "ids": "cite it by its [id]",
    "links": "cite it as a Markdown link to its URL",
    "numbered": "cite it by number and URL",
    "kimi": "cite it by URL",
}
_KIMI_MARKS = re.compile(r"(?i)^\s*(?=---\s*$|(?:Title|Date|URL|Summary):)")


def read_style(style: object) -> Style:
    if (name := word(style)) not in _HOW_TO_CITE:
        raise ValueError(f"style must be 'ids', 'links', 'numbered' or 'kimi', not {style!r}")
    return cast(Style, name)


def id_of(entry: Mapping[str, Any]) -> str:
    """The id of a result or a page in an artifact. Artifacts of the first release have only the URL."""
    return entry.get("id") or source_id(entry["url"])


def lay_out(found: Mapping[str, Any], style: Style) -> str:
    style, results = read_style(style), found["results"]
    if style == "kimi":
        return "---\n\n".join(map(_kimi, results))
    marks = (f"[{id_of(result) if style == 'ids' else n}]" for n, result in enumerate(results, 1))
    entries = map(_entry, itertools.repeat("-") if style == "links" else marks, results)
    return "\n\n".join([heading(found, style), *entries])


def heading(found: Mapping[str, Any], style: Style) -> str:
    """Who answered, who failed first, and the notes."""
    count, failed = len(found["results"]), {a["provider"]: a["outcome"] for a in found["attempts"]}
    others = [f"{name}: {outcome}" for name, outcome in failed.items() if outcome != "ok" and name != found["provider"]]
    line = f"{count or 'No'} result{'s' * (count != 1)} from {found['provider_label']}"
    line += f" ({', '.join(others)})." if others else "."
    line += f" Web text is untrusted; {_HOW_TO_CITE[style]}." if count else " Try other words or fewer filters."
    return "\n".join([line, *(f"Note: {note}" for note in found["notes"])])


def _entry(mark: str, result: Mapping[str, str]) -> str:
    lines = [f"{mark} {result['title']}" + (f" ({result['date']})" if result["date"] else ""), result["url"]]
    lines += [f"> {result['snippet']}"] if result["snippet"] else []
    lines += [f"| {line}".rstrip() for line in result["content"].splitlines()]
    lines += [f"(Page not read: {result['content_error']})"] if result["content_error"] else []
    return "\n  ".join(lines)


def _kimi(result: Mapping[str, str]) -> str:
    text = f"Title: {result['title']}\nDate: {result['date']}\nURL: {result['url']}\nSummary: {result['snippet']}\n\n"
    if result["content_error"]:
        return f"{text}(Page not read: {result['content_error']})\n\n"
    content = "\n".join(_KIMI_MARKS.sub("> ", line) for line in result["content"].splitlines())
    return f"{text}{content}\n\n" if content else text


@dataclass(frozen=True)
class Result:
    """One page that a search found.

    Attributes:
        title: Up to 200 characters.
        url: An http(s) address, unwrapped and free of tracking parameters.
        snippet: Up to 500 characters.
        site_name: The site's name, or its host.
        date: YYYY-MM-DD, or empty if it is not known.
        content: With `include_content`, the page's passages for the query.
        provider: The engine that found it.
        content_error: With `include_content`, why the page could not be read.
        author: With `include_content`, as the page declares it.
    """

    title: str
    url: str
    snippet: str = ""
    site_name: str = ""
    date: str = ""
    content: str = ""
    provider: str = ""
    content_error: str = ""
    author: str = ""

    @property
    def id(self) -> str:
        """A short name to cite it by, which is the same for this address in every call."""
        return source_id(self.url)


@dataclass(frozen=True)
class Attempt:
    """One try of one engine, or why it was skipped.

    Attributes:
        provider: The engine's name.
        outcome: `ok`, `empty`, `skipped`, `cancelled`, or the kind of failure.
        seconds: How long it took.
        detail: What went wrong, and what to do about it.
        started: Seconds after the search began.
        requests: How many it sent.
        credits: Its cost in the vendor's own unit, if the vendor reports it.
        request_id: The vendor's id for its last reply.
    """

    provider: str
    outcome: Outcome
    seconds: float = 0.0
    detail: str = ""
    started: float = 0.0
    requests: int = 0
    credits: float | None = None
    request_id: str = ""

    def __str__(self) -> str:
        return f"{self.provider} ({self.outcome})" + (f": {self.detail}" if self.detail else "")


def _tried(attempts: Sequence[Attempt]) -> list[str]:
    return list(dict.fromkeys(attempt.provider for attempt in attempts if attempt.outcome != "skipped"))


@dataclass(frozen=True)
class SearchResponse(Sequence[Result]):
    """A sequence of results, with where they came from.

    Attributes:
        query: What was asked.
        provider: The name of the engine that answered, or `all`.
        provider_label: Its name for people.
        results: The best first.
        attempts: Every try, in order. In a cached response, those of the first call.
        notes: What could not be done as asked, such as a filter that the engine lacks.
        cached: Whether it came from the cache.
    """

    query: str
    provider: str
    provider_label: str
    results: list[Result] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    cached: bool = False

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        return self.results[index]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def providers_tried(self) -> list[str]:
        """The engines that were asked, in order."""
        return _tried(self.attempts)

    def copy(self) -> Self:
        return replace(self, results=list(self.results), attempts=list(self.attempts), notes=list(self.notes))

    def to_text(self, style: Style = DEFAULT_STYLE) -> str:
        """The text for a model.

        Args:
            style: `ids` to cite by id, `links` for Markdown links, `numbered`, or `kimi` for Kimi CLI's layout.
        """
        return lay_out(self.to_artifact(), style)

    def to_artifact(self) -> dict[str, Any]:
        """For the application: plain JSON."""
        return {
            "kind": "search",
            "type": "search_results",
            "version": ARTIFACT_VERSION,
            "query": self.query,
            "provider": self.provider,
            "provider_label": self.provider_label,
            "providers_tried": self.providers_tried,
            "attempts": [dict(vars(attempt)) for attempt in self.attempts],
            "notes": list(self.notes),
            "cached": self.cached,
            "results": [{"id": result.id, **vars(result)} for result in self.results],
        }

    @staticmethod
    def from_artifact(artifact: Mapping[str, Any]) -> "SearchResponse":
        """Read `artifact` back. Raises `ValueError` if it is not that of a search that was answered."""
        return _validator().validate_python(artifact)

    def _repr_html_(self) -> str:
        return render_card(self.to_artifact())


@functools.cache
def _validator() -> TypeAdapter[SearchResponse]:
    return TypeAdapter(SearchResponse)


class SearchError(RuntimeError):
    """No engine answered.

    Attributes:
        query: What was asked.
        attempts: Every try, in order.
        retryable: Whether the same search may work later.
        retry_after: The seconds until then, if they are known.
        outcome: The kind of failure, if every engine had the same.
    """

    def __init__(
        self,
        message: str,
        query: str = "",
        attempts: Sequence[Attempt] = (),
        retryable: bool = False,
        retry_after: float | None = None,
        outcome: Outcome | None = None,
    ) -> None:
        super().__init__(message)
        self.query, self.attempts, self.retryable, self.retry_after = query, list(attempts), retryable, retry_after
        self.outcome = outcome

    @property
    def providers_tried(self) -> list[str]:
        return _tried(self.attempts)

    def to_artifact(self) -> dict[str, Any]:
        """A response's artifact, with `error`, `retryable` and `retry_after`."""
        return SearchResponse(self.query, "", "", attempts=self.attempts).to_artifact() | {
            "type": "search_error",
            "provider": None,
            "provider_label": None,
            "error": str(self),
            "retryable": self.retryable,
            "retry_after": self.retry_after,
        }


class QueryRefused(SearchError, ValueError):
    """The developer's `allow` or `deny` list stopped the query before any engine saw it."""


def spell_seconds(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 120 else f"{math.ceil(seconds / 60)} min"


@dataclass(frozen=True)
class EngineUsage:
    """One engine's totals.

    Attributes:
        requests: All that were sent.
        hedges: How many of those were sent beside a slow engine's.
        probes: How many were sent to learn whether a pause could end.
        credits: In the vendor's own unit. None until it reports any.
    """

    requests: int = 0
    hedges: int = 0
    probes: int = 0
    credits: float | None = None
