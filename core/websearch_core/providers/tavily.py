"""Tavily, with a key and without."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from ..services.countries import COUNTRIES
from ..services.engine import ALL_FILTERS, Filter, Provider
from ..services.failure import Failure
from ..services.hit import Hit
from ..services.messages import Call, Reply
from ..services.query import Query
from ..text.data import number


class Tavily(Provider):
    name = "tavily"
    label = "Tavily"
    url = "https://api.tavily.com"
    path = "/search"
    key_variables: ClassVar[tuple[str, ...]] = ("TAVILY_API_KEY",)
    statuses = {432: "quota", 433: "quota", 434: "unavailable"}
    filters = ALL_FILTERS
    max_chars = 1500
    sends_content = True
    usual_seconds = 1.0
    checked_against = "real captures"
    options = {"search_depth": ("basic", "fast", "ultra-fast", "advanced")}

    def honours(self, name: Filter, query: Query) -> bool:
        return name != "region" or (query.region in COUNTRIES and not query.topic)

    def build(self, query: Query) -> Call:
        return Call(
            json={
                "query": query.text,
                "max_results": query.count,
                "search_depth": "basic",
                "topic": query.topic,
                "time_range": query.time_range,
                "include_domains": query.include_domains,
                "exclude_domains": query.exclude_domains,
                "language": "zh-cn" if query.language == "zh-cn" else query.lang,
                "filter_by_language": True if query.language else None,
                "country": COUNTRIES.get(query.region or ""),
                "safe_search": query.safe,
                "include_published_date": True,
                "include_raw_content": "markdown" if query.include_content else None,
            }
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        for row in reply.rows("results"):
            yield Hit.of(row, snippet="content", date="published_date", content="raw_content")


class TavilyFree(Tavily):
    name = "tavily_free"
    label = "Tavily (keyless)"
    key_variables = ()
    keyless = True
    checked_against = "descriptions only"
    options = {}

    def build(self, query: Query) -> Call:
        return replace(super().build(query), headers={"X-Tavily-Access-Mode": "keyless"})

    def failure(self, reply: Reply) -> Failure | None:
        if "_cap_reached" in str(reply.get("error.code")):
            return Failure("quota", retry_after=number(reply.get("error.retry_after_seconds")))
        return super().failure(reply)
