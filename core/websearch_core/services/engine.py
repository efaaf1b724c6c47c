"""The base class of search engines."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from ..text.typed import number_above_zero, variable
from .messages import Call, Reply, Usage
from .query import Hit, Query
from .sending import Wire
from .service import ApiKey, Service

Filter = Literal[
    "time_range", "since", "until", "include_domains", "exclude_domains", "language", "region", "topic", "safe_search"
]
DOMAINS: frozenset[Filter] = frozenset({"include_domains", "exclude_domains"})
DATES: tuple[Filter, ...] = ("since", "until")
ALL_FILTERS: frozenset[Filter] = frozenset(get_args(Filter))


class Provider(Service):
    """A search engine. A subclass sets `name`, and writes `build` and `parse`; the core does the rest.

    Args:
        api_key: See `Service`.
        rate_limit: The most requests a second for each key. By default `WEBSEARCH_<NAME>_RATE_LIMIT`.
        daily_limit: The most requests a day (UTC) for each key. By default `WEBSEARCH_<NAME>_DAILY_LIMIT`.
        **settings: `base_url`, `headers`, `params` and `timeout`; see `Service`.

    Attributes:
        filters: The names of the search filters that `build` sends.
        operators: Domains travel in the text, as `query.with_sites`, and so count toward its length.
        max_domains: The most domains in a filter. Past that, results are filtered afterwards.
        max_chars: The longest query. A longer one is shortened, with a note.
        wide_chars: A character outside ASCII counts as two toward `max_chars`.
        max_words: The most words in a query.
        page_size: Results per request. Set it to be asked for more pages, through `query.page`.
        max_count: The most results, for an engine that has neither a count nor pages.
        row_paths: For the default `parse`, the dotted paths at which the list of results may be.
        empty_if: Paths that show a reply without that list to be an empty answer.
        hit_paths: The arguments of `Hit.of` for each row.
        sends_html: Titles and snippets hold tags or entities.
        dated_snippets: As Google's do, a snippet may start with the page's date and end with `Read more`.
        sends_content: Hits can hold the page's text, for `include_content`.
        keyless: It is a public service, used only when nothing is configured or with `keyless=True`.
        named_only: It joins a chain only when it is named or given, even if its key is set.
        collection: It searches one collection, so it is never a fallback for the web.
        about: What the collection holds, for its tool's description.
        chinese: It goes first for Chinese queries in the default chain.
        closed: Its vendor has closed it, so it joins the default chain only with another address.
        default_rate_limit: The requests a second that its terms allow.
        date_fields: Request fields that are `volatile` only when `since` or `until` is given.
        credits_paths: Where a reply reports its cost.
        request_id_paths: Where a reply reports its id.
        request_id_header: The header that holds the id otherwise.
        usual_seconds: Its response time, for hedging, until the real one has been learned.
        options: Its own fields that a model may set through the server, each with a type or its choices.
    """

    filters: frozenset[Filter] = frozenset()
    operators = False
    max_domains = 100
    max_chars = 2000
    wide_chars = False
    max_words: int | None = None
    page_size: int | None = None
    max_count: int | None = None
    row_paths: tuple[str, ...] = ("results",)
    empty_if: tuple[str, ...] = ()
    hit_paths: Mapping[str, str] = {}
    sends_html = dated_snippets = sends_content = False
    keyless = named_only = collection = chinese = closed = False
    about = ""
    default_rate_limit: float | None = None
    date_fields: tuple[str, ...] = ()
    credits_paths: tuple[str, ...] = ()
    request_id_paths: tuple[str, ...] = ()
    request_id_header = "x-request-id"
    usual_seconds = 1.5
    options: Mapping[str, type | tuple[str, ...]] = {}

    def __init__(
        self,
        api_key: ApiKey | None = None,
        *,
        rate_limit: float | None = None,
        daily_limit: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(api_key, **settings)
        self.rate_limit = self._limit("rate_limit", rate_limit) or self.default_rate_limit
        daily = self._limit("daily_limit", daily_limit)
        if daily is not None and daily % 1:
            raise ValueError(f"daily_limit must be a whole number of requests, not {daily}")
        self.daily_limit = None if daily is None else int(daily)

    def _limit(self, argument: str, given: float | None) -> float | None:
        name = f"WEBSEARCH_{self.name}_{argument}".upper()
        return number_above_zero(argument, given) or number_above_zero(name, variable(name))

    def honours(self, name: Filter, query: Query) -> bool:
        """Whether the engine can apply the filter `name`, with the value that it has in `query`."""
        return name in self.filters

    def escape(self, text: str) -> str:
        """The query's `text`, with any word that is a command to this engine made plain."""
        return text

    def build(self, query: Query) -> Call:
        """The request for the page of results that `query` describes."""
        raise NotImplementedError

    def parse(self, reply: Reply) -> Iterable[Hit]:
        """The rows of a good `reply`. Raise `Failure` if it turns out not to be one."""
        return (Hit.of(row, **self.hit_paths) for row in reply.rows(*self.row_paths, empty_if=self.empty_if))

    def next_page(self, reply: Reply) -> Any:
        """Something true, which comes back as `query.cursor`, if another page may follow `reply`."""
        return self.page_size is not None

    def requests_per_second(self, reply: Reply) -> float | None:
        # The rate limit, if the reply reveals it.
        return None

    def usage(self, reply: Reply) -> Usage:
        """The credits and the request id that `reply` reports, whether it is a good one or not."""
        request_id = reply.get(*self.request_id_paths) or reply.headers.get(self.request_id_header)
        return Usage.of(reply.get(*self.credits_paths), request_id)

    def steady_values(self, query: Query) -> dict[str, str]:
        # For each `volatile` field, a text that stands for its value and does not change with the clock.
        names = self.volatile + (self.date_fields if query.has_dates else ())
        return {name: f"<{query.period_name or 'id'}>" for name in names if name not in query.extra}

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        """Get the reply to `query`. Override it if that takes several requests, and send each through `wire`."""
        return await wire.send(self.build(query))
