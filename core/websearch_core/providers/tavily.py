"""Tavily, with a key and without."""

from dataclasses import replace

from ..services import ALL_FILTERS, Call, Failure, Filter, Provider, Query, Reply
from ..services.query import COUNTRIES, day_after
from ..text.typed import number


def _dates(query: Query) -> dict[str, str | None]:
    # It refuses a range of one day. The core drops the results from the day that is added.
    last = day_after(query.until) if query.until and query.until == query.first_day else query.until
    return {"start_date": query.since_date, "end_date": last.isoformat() if last else None}


class Tavily(Provider):
    """Tavily's search API."""

    name = "tavily"
    label = "Tavily"
    url = "https://api.tavily.com"
    path = "/search"
    key_variables: tuple[str, ...] = ("TAVILY_API_KEY",)
    statuses = {432: "quota", 433: "quota", 434: "unavailable"}
    filters = ALL_FILTERS
    max_chars = 1500
    sends_content = True
    usual_seconds = 1.0
    date_fields = ("start_date", "end_date")
    credits_paths = ("usage.credits",)
    request_id_paths = ("request_id",)
    options = {"search_depth": ("basic", "fast", "ultra-fast", "advanced")}
    hit_paths = {"snippet": "content", "date": "published_date", "content": "raw_content"}

    def honours(self, name: Filter, query: Query) -> bool:
        return name != "region" or (query.region in COUNTRIES and not query.topic)

    def build(self, query: Query) -> Call:
        return Call(
            json={
                "query": query.text,
                "max_results": query.count,
                "search_depth": "basic",
                "topic": query.topic,
                **(_dates(query) if query.has_dates else {"time_range": query.time_range}),
                "include_domains": query.include_domains,
                "exclude_domains": query.exclude_domains,
                "language": "zh-cn" if query.language == "zh-cn" else query.lang,
                "filter_by_language": True if query.language else None,
                "country": COUNTRIES.get(query.region or ""),
                "safe_search": query.safe,
                "include_published_date": True,
                "include_usage": None if self.keyless else True,
                "include_raw_content": "markdown" if query.include_content else None,
            }
        )

    def steady_values(self, query: Query) -> dict[str, str]:
        # `include_usage` changes no result, so a cassette matches with it or without.
        return super().steady_values(query) | ({} if "include_usage" in query.extra else {"include_usage": ""})


class TavilyFree(Tavily):
    """Tavily's keyless mode."""

    name = "tavily_free"
    label = "Tavily (keyless)"
    key_variables = ()
    keyless = True
    options = {}

    def build(self, query: Query) -> Call:
        return replace(super().build(query), headers={"X-Tavily-Access-Mode": "keyless"})

    def failure(self, reply: Reply) -> Failure | None:
        if "_cap_reached" in str(reply.get("error.code")):
            return Failure("quota", retry_after=number(reply.get("error.retry_after_seconds")))
        return super().failure(reply)
