"""DuckDuckGo's pages for browsers without JavaScript, `html` and `lite`."""

import re
from collections.abc import Iterator

import turbohtml

from .base import DOMAINS, Filter, Provider
from .markup import text_of
from .types import Call, Failure, Hit, Query, Reply

_BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
_BANG = re.compile(r"(?<!\S)[!\\]\S+")  # would redirect to another site
# Each locale's region and language, and the engine's own code for it.
_LOCALES = [
    ("us", "en", "us-en"),
    ("gb", "en", "uk-en"),
    ("cn", "zh", "cn-zh"),
    ("tw", "zh", "tw-tzh"),
    ("hk", "zh", "hk-tzh"),
    ("jp", "ja", "jp-jp"),
    ("kr", "ko", "kr-kr"),
    ("de", "de", "de-de"),
    ("fr", "fr", "fr-fr"),
]


def _locale(query: Query) -> tuple[str, str, str]:
    region = query.region or ("tw" if query.traditional else None)
    found = (locale for locale in _LOCALES if (locale[0] == region if region else locale[1] == query.lang))
    return next(found, ("", "", "wt-wt"))


class DuckDuckGo(Provider):
    name = "duckduckgo"
    label = "DuckDuckGo"
    url = "https://html.duckduckgo.com"
    path = "/html/"
    keyless = True
    statuses = {202: "blocked"}
    filters = DOMAINS | {"time_range", "language", "region"}
    operators = True
    max_chars = 480
    page_size = 10
    volatile = ("vqd",)
    checked_against = "real captures"

    def honours(self, name: Filter, query: Query) -> bool:
        region, language, _ = _locale(query)
        return {"region": region == query.region, "language": language == query.lang}.get(name, name in self.filters)

    def build(self, query: Query) -> Call:
        first = {"q": _BANG.sub(r"'\g<0>'", query.with_sites), "b": "", "kl": _locale(query)[2]}
        headers = {
            "User-Agent": _BROWSER,
            "Accept": "text/html",
            "Accept-Language": "en-US,en;q=0.9",
            "Referer": f"{self.url}/",
            "Sec-Fetch-Dest": "document",
            "Sec-Fetch-Mode": "navigate",
            "Sec-Fetch-Site": "same-origin",
            "Sec-Fetch-User": "?1",
        }
        return Call(form={"df": query.time_range and query.time_range[0], **(query.cursor or first)}, headers=headers)

    def parse(self, reply: Reply) -> Iterator[Hit]:
        page = reply.html
        links = page.select(
            "div.web-result:not(.result--ad) a.result__a, tr:not(.result-sponsored) > td > a.result-link"
        )
        if not links and not page.select_one(".no-results"):
            raise Failure(
                "blocked"
                if page.select_one("#challenge-form, [class*=anomaly-modal], form[action*=anomaly], [class*=captcha]")
                else "bad_reply"
            )
        for link in links:
            block = link.closest("div.web-result, tr") or link
            parts: list[turbohtml.Node] = [block]
            if block.tag == "tr":  # lite spreads a result over the rows up to the next link
                for row in block.next_siblings:
                    if row.select_one("a.result-link"):
                        break
                    parts.append(row)
            snippet = text_of(parts, ".result__snippet, .result-snippet")
            date = text_of(parts, ".result__extras__url > span:last-child, span.timestamp")
            yield Hit(link.text, link.attr("href"), snippet, date)

    def next_page(self, reply: Reply) -> dict[str, str] | None:
        form = reply.html.select_one("form:has(input[value^=Next]):has(input[name=vqd])")
        cursor = {box.attr("name") or "": box.attr("value") or "" for box in form.select("input[name]")} if form else {}
        return None if cursor.get("kl", "").endswith("zh") else cursor  # Chinese regions refuse a second page
