import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import httpx

from ..services import DOMAINS, Call, Failure, Filter, Hit, Provider, Query, Reply
from ..services.messages import DESKTOP, attribute, text_of
from ..services.service import endpoint

if TYPE_CHECKING:
    from bs4 import Tag

_LINKS = "div.web-result:not(.result--ad) a.result__a, tr:not(.result-sponsored) > td > a.result-link"
_CHALLENGE = "#challenge-form, [class*=anomaly-modal], form[action*=anomaly], [class*=captcha]"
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
    found = [each for each in _LOCALES if each[0] == region] or [each for each in _LOCALES if each[1] == query.lang]
    return found[0] if found else ("", "", "wt-wt")


def _parts_of(link: "Tag") -> list["Tag"]:
    """The elements that make up a result. The lite page spreads one over the rows up to the next link."""
    block = link.css.closest("div.web-result, tr") or link
    parts = [block]
    while block.name == "tr" and (row := parts[-1].find_next_sibling("tr")) and not row.select_one("a.result-link"):
        parts.append(row)
    return parts


class DuckDuckGo(Provider):
    """DuckDuckGo's pages for browsers without JavaScript, `html` and `lite`."""

    name = "duckduckgo"
    label = "DuckDuckGo"
    url = "https://html.duckduckgo.com"
    path = "/html/"
    other_hosts = ("lite.duckduckgo.com",)
    keyless = True
    statuses = {202: "blocked", 303: "rejected"}  # a 303 means that a word was taken as a command
    filters = DOMAINS | {"time_range", "language", "region"}
    operators = True
    max_chars = 499
    page_size = 10
    volatile = ("vqd",)

    def honours(self, name: Filter, query: Query) -> bool:
        region, language, _ = _locale(query)
        return {"region": region == query.region, "language": language == query.lang}.get(name, name in self.filters)

    def endpoint(self, path: str | None) -> httpx.URL:
        lite = self.address.host.startswith("lite.") or self.address.path.rstrip("/").endswith("/lite")
        return endpoint(self.address, "/lite/", "/lite/") if lite else super().endpoint(path)

    def escape(self, text: str) -> str:
        return _BANG.sub(r"'\g<0>'", text)

    def build(self, query: Query) -> Call:
        first = {"q": query.with_sites, "b": "", "kl": _locale(query)[2]}
        headers = {
            "User-Agent": DESKTOP,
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
        links = reply.html.select(_LINKS)
        if not links and not reply.html.select_one(".no-results"):
            raise Failure("blocked" if reply.html.select_one(_CHALLENGE) else "bad_reply")
        for link in links:
            parts = _parts_of(link)
            snippet = text_of(parts, ".result__snippet, .result-snippet")
            date = text_of(parts, ".result__extras__url > span:last-child, span.timestamp")
            yield Hit(link.text, attribute(link, "href"), snippet, date)

    def next_page(self, reply: Reply) -> dict[str, str] | None:
        form = reply.html.select_one("form:has(input[value^=Next]):has(input[name=vqd])")
        cursor = {attribute(box, "name"): attribute(box, "value") for box in form.select("input[name]")} if form else {}
        return None if cursor.get("kl", "").endswith("zh") else cursor  # Chinese regions refuse a second page
