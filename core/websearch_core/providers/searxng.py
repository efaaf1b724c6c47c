import re
from collections.abc import Iterator
from typing import Any

from ..services import ALL_FILTERS, DATES, Call, Failure, Filter, Hit, Provider, Query, Reply
from ..services.messages import listed
from ..text.typed import dig

# Such words pick an engine, a language or a timeout, or redirect to another site. Quoted, they are searched as text.
_COMMAND = re.compile(r"(?<!\S)[!:<?]\S+")
_KNOWN_REASONS = ("timeout", "CAPTCHA", "too many requests", "access denied")
_LIMITER = (
    "its limiter turned this client away; add the client's address to `pass_ip` in limiter.toml, "
    "or configure `server.limiter: false` in settings.yml"
)
_SENT_AWAY = "it sent this client away; check its address, and allow-list the client in its limiter"


def _outage(down: list[Any]) -> Failure:
    """The server's names and reasons may hold any text, so only reasons that we know are passed on."""
    said = " ".join(str(dig(pair, "1")) for pair in down[:100]).lower()
    reasons = ", ".join(reason for reason in _KNOWN_REASONS if reason.lower() in said) or "reason not known"
    detail = f"{len(down)} of its upstream engines failed ({reasons}); check the instance, or configure another engine"
    return Failure("unavailable", detail, permanent=True)  # the instance suspends them for minutes or hours


class SearXNG(Provider):
    """SearXNG, the self-hosted metasearch engine, and its ancestor searx."""

    name = "searxng"
    label = "SearXNG"
    path = "/search"
    url_variables = ("SEARXNG_URL", "SEARX_HOST")
    key_variables = ("SEARXNG_API_KEY",)
    key_optional = True
    auth = ("X-API-Key", "{}")
    advice = {"auth": "the proxy in front of it refused access; check the address's credentials or SEARXNG_API_KEY"}
    filters = ALL_FILTERS.difference(DATES)
    operators = True
    page_size = 20
    dated_snippets = True
    options = {"engines": str, "categories": str}

    def honours(self, name: Filter, query: Query) -> bool:
        # A region is only the second half of a language code.
        return bool(query.language) if name == "region" else super().honours(name, query)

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
        rows = reply.rows("results", empty_if=("infoboxes", "answers"))
        hits = [Hit.of(row, snippet="content", date="publishedDate pubdate") for row in rows]
        if not hits and dig(reply.call.params, "pageno") == 1:  # an empty later page is only the end of the results
            hits = self._answers(reply)
            if not hits and (down := listed(reply.get("unresponsive_engines"))):
                raise _outage(down)
        yield from hits

    def _answers(self, reply: Reply) -> list[Hit]:
        """Its infoboxes and direct answers. Those with no source link to the instance's own page for the query."""
        words = dig(reply.call.params, "q")
        own_page = str(self.endpoint(None).copy_with(params={"q": words}))
        boxes = [
            Hit.of(box, title="infobox title", url="url urls.0.url id", snippet="content")
            for box in listed(reply.get("infoboxes"))
        ]
        answers = [
            Hit(words, dig(answer, "url"), dig(answer, "answer", "translations.0.text", "current.summary") or answer)
            for answer in listed(reply.get("answers"))
        ]
        hits, unsourced = [], []
        for hit in (*boxes, *answers):
            if str(hit.url).startswith("http"):
                hits.append(hit)
            elif isinstance(hit.snippet, str) and hit.snippet:
                unsourced.append(hit.snippet)
        return [*hits, Hit(words, own_page, unsourced)] if unsourced else hits

    def next_page(self, reply: Reply) -> bool:
        return bool(reply.get("results"))

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 403:
            return Failure("misconfigured", "JSON output is off; enable `json` under `search.formats` in settings.yml")
        if reply.status == 429 and reply.retry_after is None and reply.json is None:  # a proxy's 429 says more
            return Failure("blocked", _LIMITER)
        return Failure("blocked", _SENT_AWAY) if reply.status == 302 else super().failure(reply)
