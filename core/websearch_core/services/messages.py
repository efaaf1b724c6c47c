"""A request to a service, and its reply."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import httpx
from w3lib.encoding import html_to_unicode

from ..text.data import dig, load_json, number
from .failure import Failure
from .markup import parse_page

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

_LARGE_JSON = 100_000
_LARGE_MARKUP = 2000


@dataclass(frozen=True)
class Call:
    """An HTTP request: a POST if it has `json` or `form`, else a GET. Fields that are None or empty are left out."""

    path: str | None = None  # below the engine's address; None for its usual `path`
    params: Mapping[str, Any] | None = None
    json: Mapping[str, Any] | None = None
    form: Mapping[str, Any] | None = None
    headers: Mapping[str, str | None] = field(default_factory=dict)
    url: httpx.URL | None = None  # a whole address on the engine's own origin, in place of `path`
    method: str | None = None
    has_extra: bool = False  # the adapter has placed `query.extra` itself


def _http_date(text: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None


@dataclass
class Reply:
    """A service's whole response. Each way of reading it is worked out on first use, and kept."""

    status: int
    headers: httpx.Headers
    body: bytes
    #: The call that it answers.
    call: Call = field(default_factory=Call, repr=False)

    @property
    def is_large(self) -> bool:
        """Whether parsing it could hold up the event loop for more than about a millisecond."""
        return len(self.body) > (_LARGE_JSON if self.body[:100].lstrip().startswith((b"{", b"[")) else _LARGE_MARKUP)

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def json(self) -> Any:
        return load_json(self.body.decode("utf-8-sig", "replace"))

    @cached_property
    def html(self) -> "BeautifulSoup":
        """Read it in `parse` and `next_page`, which the core runs off the event loop when the reply is large."""
        return parse_page(self.text)

    @cached_property
    def now(self) -> datetime:
        """The server's clock, so that `2 days ago` gives the same date whenever a recording is replayed."""
        return _http_date(self.headers.get("date", "")) or datetime.now(UTC)

    @property
    def retry_after(self) -> float | None:
        advice = self.headers.get("retry-after", "")
        if (seconds := number(advice)) is None and (date := _http_date(advice)):
            return max((date - self.now).total_seconds(), 0)
        return seconds

    def get(self, *paths: str) -> Any:
        """The first value that is not empty at one of these dotted paths in the JSON."""
        return dig(self.json, *paths) if paths else None

    def rows(self, *paths: str, empty_if: tuple[str, ...] = ()) -> list[Any]:
        """The list of results. Its absence is a failure, unless one of the `empty_if` paths shows a real answer."""
        found = [self.get(path) for path in paths]
        for rows in found:
            if isinstance(rows, list):
                return rows
        if not (any(found) or self.get("error", "errors")) and any(self.get(path) is not None for path in empty_if):
            return []
        raise Failure("bad_reply")
