from collections.abc import Iterator

from ..services import ALL_FILTERS, DATES, Call, Failure, Filter, Hit, Provider, Query, Reply
from ..text.typed import dig, number
from .google import google_period

#: How old a saved copy of a page may be. Unless told, Firecrawl serves one of up to two days.
MAX_AGE_MS = 3_600_000
_SCRAPE = {"formats": ["markdown"], "onlyMainContent": True, "maxAge": MAX_AGE_MS}


class Firecrawl(Provider):
    """Firecrawl's search API."""

    name = "firecrawl"
    label = "Firecrawl"
    url = "https://api.firecrawl.dev"
    path = "/v2/search"
    key_variables = ("FIRECRAWL_API_KEY",)
    key_optional = True
    named_only = True
    statuses = {403: "rejected"}  # a site or an option that it does not support; a bad key gets 401
    filters = ALL_FILTERS - {"language"}
    max_chars = 500
    sends_content = True
    usual_seconds = 2.0
    date_fields = ("tbs",)
    credits_paths = ("creditsUsed",)
    request_id_paths = ("id",)
    options = {"location": str, "highlights": bool}

    def honours(self, name: Filter, query: Query) -> bool:
        if name in ("time_range", *DATES):  # its news search ignores them
            return not query.topic
        return super().honours(name, query)

    def steady_values(self, query: Query) -> dict[str, str]:
        # Cassettes leave out `maxAge`, so that they match with or without it, unless the user has set it.
        is_ours = dig(query.extra, "scrapeOptions.maxAge") is None
        return super().steady_values(query) | ({"maxAge": ""} if is_ours else {})

    def build(self, query: Query) -> Call:
        return Call(
            json={
                "query": query.text,
                "limit": query.count,
                "sources": query.topic and [{"type": "news"}],
                "tbs": google_period(query),
                "includeDomains": query.include_domains,
                "excludeDomains": None if query.sites else query.exclude_domains,  # it never takes both
                "country": query.region and query.region.upper(),
                "safe": query.safe,
                "scrapeOptions": _SCRAPE if query.include_content else None,
            }
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        source = "news" if dig(reply.call.json, "sources") or reply.get("data.news") else "web"
        for row in reply.rows(f"data.{source}", empty_if=("data",)):
            hit = Hit.of(row, snippet="description snippet", date="date", content="markdown")
            if (number(dig(row, "metadata.statusCode")) or 200) >= 400:  # the text is the site's error page
                hit.content = None
            yield hit

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 429 and not any(self.keys):
            return Failure("quota", "the allowance without a key is spent; set FIRECRAWL_API_KEY")
        return super().failure(reply) or (Failure("unavailable") if reply.get("success") is False else None)
