"""What an engine is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from ..text.dates import BEIJING

DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_EARLIEST = date(1970, 1, 2)


def day_after(day: date) -> date:
    """For engines whose range stops short of its end."""
    return day if day == date.max else day + timedelta(days=1)


@dataclass(frozen=True)
class Query:
    """One page of a search, cut to fit an engine: a filter is set only if that engine honours it."""

    text: str
    count: int = 5
    time_range: str | None = None
    since: date | None = None  # the first day that is wanted
    until: date | None = None  # the last day that is wanted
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
    def range_start(self) -> datetime | None:
        """The moment at which `time_range` begins."""
        return self.now - timedelta(days=DAYS[self.time_range]) if self.time_range else None

    @property
    def has_dates(self) -> bool:
        return bool(self.since or self.until)

    @property
    def first_day(self) -> date | None:
        """The first day that both `since` and `time_range` allow."""
        return max(filter(None, [self.since, self.range_start and self.range_start.date()]), default=None)

    @property
    def since_date(self) -> str | None:
        """`first_day` as YYYY-MM-DD."""
        return self.first_day.isoformat() if self.first_day else None

    @property
    def until_date(self) -> str | None:
        return self.until.isoformat() if self.until else None

    @property
    def period_name(self) -> str:
        """The period as it was asked for, which is the same on any day."""
        dates = f"{self.since or ''}..{self.until or ''}" if self.has_dates else None
        return " ".join(filter(None, [self.time_range, dates]))

    @property
    def closed_range(self) -> tuple[date, date]:
        """The first and the last day, for engines that need both. An open end lies before the web, or is today."""
        today = self.now.astimezone(BEIJING).date()  # no engine's day begins earlier
        first = self.first_day or min(_EARLIEST, self.until or today)
        return first, self.until or max(first, today)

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
