"""What passes between the core and an engine's adapter."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, Literal

import httpx
import turbohtml
from w3lib.encoding import html_to_unicode

from ..text.data import dig, load_json, number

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
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}


class Failure(Exception):
    """An engine did not answer. `detail` is in our own words, never the vendor's, since a model will read it."""

    def __init__(
        self, outcome: Outcome, detail: str = "", retry_after: float | None = None, lasting: bool = False
    ) -> None:
        """`retry_after` is the server's advice, in seconds. A `lasting` failure is not retried, whatever its kind."""
        super().__init__(outcome, detail)
        self.outcome, self.detail, self.retry_after, self.lasting = outcome, detail, retry_after, lasting


@dataclass(frozen=True)
class Query:
    """One page of a search, cut to fit an engine: a filter is set only if that engine honours it."""

    text: str
    count: int = 5
    time_range: str | None = None
    sites: tuple[str, ...] = ()  # `host` or `host/path`
    exclude_domains: tuple[str, ...] = ()
    language: str | None = None  # lower case, such as `en` or `zh-tw`
    region: str | None = None  # lower-case ISO code
    topic: str | None = None  # `news`, or None for the whole web
    safe_search: str | None = None  # `off`, `moderate` or `strict`
    include_content: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict)
    tool_call_id: str | None = None
    page: int = 0
    cursor: Any = None  # what `next_page` returned for the page before
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def include_domains(self) -> list[str]:
        return list(dict.fromkeys(site.partition("/")[0] for site in self.sites))

    @property
    def with_sites(self) -> str:
        """The text followed by `site:` operators, for engines that have no field for domains."""
        wanted = " OR ".join(f"site:{site}" for site in self.sites)
        return " ".join(filter(None, [self.text, wanted, *(f"-site:{site}" for site in self.exclude_domains)]))

    @property
    def since(self) -> datetime | None:
        return self.now - timedelta(days=DAYS[self.time_range]) if self.time_range else None

    @property
    def since_date(self) -> str | None:
        return self.since.date().isoformat() if self.since else None

    @property
    def lang(self) -> str | None:
        """The language without its region or script."""
        return self.language and self.language.partition("-")[0]

    @property
    def traditional(self) -> bool:
        return self.language in ("zh-tw", "zh-hk", "zh-mo", "zh-hant")

    @property
    def safe(self) -> bool | None:
        """Safe search, for engines where it is only on or off."""
        return None if self.safe_search is None else self.safe_search != "off"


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


@dataclass
class Hit:
    """One row as the engine sent it. Any field may hold anything: the core checks and cleans it."""

    title: Any = None
    url: Any = None
    snippet: Any = None  # text, or a list of passages
    date: Any = None
    site_name: Any = None
    content: Any = None

    @classmethod
    def of(cls, row: Any, **paths: str) -> "Hit":
        """Read a JSON row, by each field's dotted path or paths. `title` and `url` are read by default."""
        return cls(
            **{name: dig(row, *path.split()) for name, path in {"title": "title", "url": "url", **paths}.items()}
        )


def _http_date(text: str) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC)
    return None


@dataclass
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    #: The call that it answers.
    call: Call = field(default_factory=Call, repr=False)

    @cached_property
    def text(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def json(self) -> Any:
        return load_json(self.body.decode("utf-8-sig", "replace"))

    @cached_property
    def html(self) -> turbohtml.Document:
        return turbohtml.parse(self.text)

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
        return dig(self.json, *paths)

    def rows(self, *paths: str, empty_if: tuple[str, ...] = ()) -> list[Any]:
        """The list of results. Its absence is a failure, unless one of the `empty_if` paths shows a real answer."""
        found = [self.get(path) for path in paths]
        for rows in found:
            if isinstance(rows, list):
                return rows
        if not (any(found) or self.get("error", "errors")) and any(self.get(path) is not None for path in empty_if):
            return []
        raise Failure("bad_reply")
