"""A request to a service, its reply, what that cost, and how it can fail."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import httpx
from w3lib.encoding import html_to_unicode

from ..runtime.loop import T
from ..text.typed import dig, load_json, number

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_LARGE_JSON, _LARGE_MARKUP = 100_000, 2000  # the bytes that take about a millisecond to parse

Outcome = Literal[
    "ok",
    "empty",
    "auth",
    "quota",
    "rate_limited",
    "blocked",
    "rejected",
    "unavailable",
    "unreachable",
    "bad_reply",
    "misconfigured",
    "timeout",
    "retired",
    "skipped",
    "cancelled",
]


class Failure(Exception):
    """A service did not answer.

    Args:
        outcome: The kind of failure, such as "auth" or "rate_limited".
        detail: What to do about it. A model reads this, so use your own words and never the vendor's.
        retry_after: The seconds that the server asks us to wait.
        permanent: Whether it must not be retried within the call.
    """

    def __init__(
        self, outcome: Outcome, detail: str = "", retry_after: float | None = None, permanent: bool = False
    ) -> None:
        super().__init__(outcome, detail)
        self.outcome, self.detail, self.retry_after, self.permanent = outcome, detail, retry_after, permanent

    def with_detail(self, detail: str) -> Self:
        # A copy of the same class, in other words.
        twin = type(self).__new__(type(self))
        Failure.__init__(twin, self.outcome, detail, self.retry_after, self.permanent)
        return twin


@dataclass(frozen=True)
class Call:
    """An HTTP request: a POST if it has `json` or `form`, else a GET. Fields that are None or empty are left out.

    Args:
        path: Below the engine's address. By default its usual `path`.
        params: The fields of the URL's query.
        json: The fields of a JSON body.
        form: The fields of a form.
        headers: More headers.
        url: A whole address on the engine's own origin, in place of `path`.
        method: Another HTTP method.
        has_extra: Whether the engine has placed `query.extra` itself.
    """

    path: str | None = None
    params: Mapping[str, Any] | None = None
    json: Mapping[str, Any] | None = None
    form: Mapping[str, Any] | None = None
    headers: Mapping[str, str | None] = field(default_factory=dict)
    url: httpx.URL | None = None
    method: str | None = None
    has_extra: bool = False


def _http_date(text: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None


@dataclass
class Reply:
    """A service's whole response.

    Attributes:
        status: The HTTP status.
        headers: The HTTP headers.
        body: The bytes, which `text`, `json` and `html` give decoded.
        call: The call that it answers.
    """

    status: int
    headers: httpx.Headers
    body: bytes
    call: Call = field(default_factory=Call, repr=False)

    async def read_with(self, parse: Callable[..., T], *args: Any) -> T:
        # Call `parse(reply, *args)`: on a thread if the reply is large, so as not to hold up the event loop.
        limit = _LARGE_JSON if self.body[:100].lstrip().startswith((b"{", b"[")) else _LARGE_MARKUP
        return await asyncio.to_thread(parse, self, *args) if len(self.body) > limit else parse(self, *args)

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def json(self) -> Any:
        return load_json(self.body.decode("utf-8-sig", "replace"))

    @cached_property
    def html(self) -> "BeautifulSoup":
        """A Beautiful Soup tree. Read it in `parse` and `next_page`, which run off the event loop if need be."""
        return parse_page(self.text)

    @cached_property
    def now(self) -> datetime:
        # The server's clock, so that `2 days ago` gives the same date whenever a recording is replayed.
        return _http_date(self.headers.get("date", "")) or datetime.now(UTC)

    @property
    def retry_after(self) -> float | None:
        advice = self.headers.get("retry-after", "")
        if (seconds := number(advice)) is None and (date := _http_date(advice)):
            return max((date - self.now).total_seconds(), 0)
        return seconds

    def get(self, *paths: str) -> Any:
        """The first value that is not empty at one of these dotted `paths` in the JSON."""
        return dig(self.json, *paths) if paths else None

    def rows(self, *paths: str, empty_if: tuple[str, ...] = ()) -> list[Any]:
        """The list of results at one of `paths`. Its absence is a failure, unless a path in `empty_if` is present."""
        found = [self.get(path) for path in paths]
        for rows in found:
            if isinstance(rows, list):
                return rows
        if not (any(found) or self.get("error", "errors")) and any(self.get(path) is not None for path in empty_if):
            return []
        raise Failure("bad_reply")


def listed(value: object) -> list[Any]:
    """For a place in a reply that should hold a list, and may hold anything."""
    return value if isinstance(value, list) else []


class Usage(NamedTuple):
    """What a reply reports: its `credits` in the vendor's own unit, and its `request_id`."""

    credits: float | None = None
    request_id: str = ""

    @classmethod
    def of(cls, credits: object = None, request_id: object = None) -> Self:
        """Read `credits` and `request_id` as a vendor sent them. A value that looks like neither is left out."""
        is_id = isinstance(request_id, str) and re.fullmatch(r"[\w.:=+/-]{1,128}", request_id, re.ASCII)
        return cls(number(credits), str(request_id) if is_id else "")


# For engines that read result pages.

# A thread cannot be stopped, so a page's cost is bounded. A real one has a few thousand tags, under 50 deep.
_MAX_TAGS = 50_000
_MAX_DEPTH = 200


def parse_page(text: str) -> "BeautifulSoup":
    """The tree that a browser would build. Beautiful Soup's own parsers need lxml, which is large, or get it wrong."""
    from bs4 import BeautifulSoup, Comment  # slow to import, and only engines that read pages need it
    from turbohtml import saxparse

    too_many = Failure("bad_reply", f"the page has more than {_MAX_TAGS:,} tags; check its address")
    if text.count("<") > _MAX_TAGS:
        raise too_many
    page, tags, depth = BeautifulSoup("", "html.parser"), 0, 0
    for event in saxparse.iter_events(text):
        if isinstance(event, saxparse.StartElement):
            page.handle_starttag(event.tag, None, None, {name: value or "" for name, value in event.attrs})
            tags, depth = tags + 1, depth + 1
        elif isinstance(event, saxparse.EndElement):
            page.handle_endtag(event.tag)
            depth -= 1
        elif isinstance(event, saxparse.Characters):
            page.handle_data(event.data)
        elif isinstance(event, saxparse.Comment):
            page.endData()
            page.handle_data(event.data)
            page.endData(Comment)
        if tags > _MAX_TAGS:  # the parser repeats tags that were left open
            raise too_many
        if depth > _MAX_DEPTH:
            raise Failure("bad_reply", f"the page's tags are nested more than {_MAX_DEPTH} deep; check its address")
    return page


_CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"
DESKTOP = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_CHROME} Safari/537.36"
PHONE = f"Mozilla/5.0 (Linux; Android 14) {_CHROME} Mobile Safari/537.36"


def text_of(nodes: Iterable["Tag"], selector: str) -> str:
    """The text of the first match in any of the nodes."""
    return next((found.text for node in nodes if (found := node.select_one(selector)) is not None), "")


def attribute(node: "Tag", name: str) -> str:
    return str(node.get(name) or "")
