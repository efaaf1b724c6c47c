"""SearXNG, the self-hosted metasearch engine, and its ancestor searx."""

import re
from collections.abc import Iterator

from ..services.engine import ALL_FILTERS, Filter, Provider
from ..services.failure import Failure
from ..services.hit import Hit
from ..services.messages import Call, Reply
from ..services.query import Query
from ..text.clean import one_line, shorten
from ..text.data import dig

# Such words pick an engine, a language or a timeout, or redirect to another site. Quoted, they are searched as text.
_COMMAND = re.compile(r"(?<!\S)[!:<?]\S+")


class SearXNG(Provider):
    name = "searxng"
    label = "SearXNG"
    path = "/search"
    url_variables = ("SEARXNG_URL", "SEARX_HOST")
    key_variables = ("SEARXNG_API_KEY",)
    key_optional = True
    auth = ("X-API-Key", "{}")
    advice = {
        "auth": "the proxy in front of it refused access; check the address's credentials or SEARXNG_API_KEY",
        "rate_limited": "its limiter turned this client away; allow-list the client or turn the limiter off",
    }
    filters = ALL_FILTERS
    operators = True
    page_size = 20
    dated_snippets = True
    checked_against = "real captures, and a real searx server"
    options = {"engines": str, "categories": str}

    def honours(self, name: Filter, query: Query) -> bool:
        return name != "region" or bool(query.language)  # a region is only the second half of a language code

    def escape(self, text: str) -> str:
        return _COMMAND.sub(r'"\g<0>"', text)

    def build(self, query: Query) -> Call:
        place = query.region or (query.language or "").partition("-")[2]
        place = {"hans": "cn", "hant": "tw"}.get(place, place)
        return Call(
            params={
                "q": query.with_sites,
                "format": "json",
                "pageno": query.page + 1,
                "time_range": query.time_range,
                "language": f"{query.lang}-{place.upper()}" if query.lang and len(place) == 2 else query.lang,
                "categories": query.topic,
                "safesearch": {"off": 0, "moderate": 1, "strict": 2}.get(query.safe_search or ""),
            }
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        rows, down = reply.rows("results"), reply.get("unresponsive_engines")
        first = dig(reply.call.params, "pageno") == 1  # an empty later page is only the end of the results
        if first and not rows and down and isinstance(down, list):
            reasons = ", ".join(f"{dig(pair, '0')}: {dig(pair, '1')}" for pair in down[:8])
            detail = f"its upstream engines failed ({shorten(one_line(reasons), 200)}); rewording will not help"
            raise Failure("unavailable", detail, permanent=True)
        for row in rows:
            yield Hit.of(row, snippet="content", date="publishedDate pubdate")

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 403:
            return Failure("misconfigured", "JSON output is off; enable `json` under `search.formats` in settings.yml")
        if reply.status == 302:
            return Failure(
                "blocked", "it sent this client away; check its address, and allow-list the client in its limiter"
            )
        return super().failure(reply)
