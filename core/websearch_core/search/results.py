"""What a search gives back."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, overload

from pydantic import TypeAdapter

from ..display import render_card
from ..services.failure import Outcome
from ..text.links import source_id
from ..version import ARTIFACT_VERSION
from .layout import DEFAULT_STYLE, Style, lay_out


@dataclass(frozen=True)
class Result:
    """One page that a search found."""

    title: str
    url: str
    snippet: str = ""
    site_name: str = ""
    date: str = ""  # YYYY-MM-DD, or empty if it is not known
    content: str = ""  # with include_content, the page's passages for the query
    provider: str = ""
    content_error: str = ""  # with include_content, why the page could not be read
    author: str = ""  # with include_content, as the page declares it

    @property
    def id(self) -> str:
        """A short name to cite it by, which is the same for this address in every call."""
        return source_id(self.url)


@dataclass(frozen=True)
class Attempt:
    """One try of one engine, or why it was skipped."""

    provider: str
    outcome: Outcome
    seconds: float = 0.0
    detail: str = ""
    started: float = 0.0  # seconds after the search began
    requests: int = 0
    credits: float | None = None  # in the vendor's own unit, if it reports them
    request_id: str = ""  # the vendor's, for its last reply

    def __str__(self) -> str:
        return f"{self.provider} ({self.outcome})" + (f": {self.detail}" if self.detail else "")


def tried(attempts: Sequence[Attempt]) -> list[str]:
    return list(dict.fromkeys(attempt.provider for attempt in attempts if attempt.outcome != "skipped"))


@dataclass(frozen=True)
class SearchResponse(Sequence[Result]):
    """A sequence of results, with where they came from."""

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
        return tried(self.attempts)

    def copy(self) -> Self:
        return replace(self, results=list(self.results), attempts=list(self.attempts), notes=list(self.notes))

    def to_text(self, style: Style = DEFAULT_STYLE) -> str:
        """For a model: each result under an id that it can cite, a numbered list, or Kimi CLI's layout."""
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
        """Raises `ValueError` if it is not the artifact of a search that was answered."""
        return _adapter().validate_python(artifact)

    def _repr_html_(self) -> str:
        return render_card(self.to_artifact())


@functools.cache
def _adapter() -> TypeAdapter[SearchResponse]:
    return TypeAdapter(SearchResponse)


class SearchError(RuntimeError):
    """No engine answered. `retryable` says whether the same search may work later, and `retry_after` when."""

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
        #: The kind of failure, if every engine had the same.
        self.outcome = outcome

    @property
    def providers_tried(self) -> list[str]:
        return tried(self.attempts)

    def to_artifact(self) -> dict[str, Any]:
        artifact = SearchResponse(self.query, "", "", attempts=self.attempts).to_artifact()
        return artifact | {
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
