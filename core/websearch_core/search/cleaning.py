"""From an engine's rows to results. Every engine's rows take this one path."""

import re
from typing import Any
from urllib.parse import urlsplit

from ..net.secrets import redact
from ..services import Failure, Hit, Provider, Reply
from ..text.clean import one_line, shorten, strip_html, visible
from ..text.dates import iso_date, split_leading_date
from ..text.scripts import HAN
from ..text.urls import canonical, clean_link, host_of, within
from .request import SearchRequest
from .results import Result

_TITLE_CHARS, _SNIPPET_CHARS, _SITE_CHARS = 200, 500, 80
_MAX_CONTENT_CHARS = 1_000_000
_MAX_READ_CHARS = 20_000  # of a title or snippet; the rest would be cut anyway
_NO_NAME = ("无", "未知", "N/A", "null", "None")
#: An engine's results so far, by canonical address. None stands for one that the filters left out.
Found = dict[str, Result | None]


def read_page(reply: Reply, engine: Provider, request: SearchRequest, before: Found) -> tuple[Found, Any]:
    """The results with this page's added, and the cursor of the next page, if one is needed and may exist."""
    found, has_rows, has_links = dict(before), False, False
    missing = request.max_results - sum(map(bool, found.values()))
    for hit in engine.parse(reply):
        has_rows = True
        if not (isinstance(hit.url, str) and (url := clean_link(redact(hit.url)))):
            continue
        has_links = True
        if not found.get(address := canonical(url)):
            result = _result(hit, url, engine, request, reply)
            found[address] = result if _allowed(result, request) else None
            missing -= bool(found[address])
            if not missing:
                return found, None
    if has_rows and not has_links:
        raise Failure("bad_reply", "none of its results has a usable link; use another engine")
    return found, len(found) > len(before) and engine.next_page(reply)


def _text(value: object, between: str = " … ") -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return between.join(part for part in value if isinstance(part, str))
    return str(value) if type(value) in (int, float) else ""


def _focus(text: str, keywords: str) -> str:
    """Long excerpts often open with a site's menu, so start at the line that leads to most of the query's words."""
    if len(text) < 2 * _SNIPPET_CHARS:
        return text
    words = set(re.findall(rf"[{HAN}]{{2}}|[^\W{HAN}]{{3,}}", keywords.lower())[:20])
    starts = [line.start() for line in re.finditer(r"^.{60}", text, re.MULTILINE)][:50]
    start = max(starts, key=lambda at: sum(map(text[at : at + _SNIPPET_CHARS].lower().__contains__, words)), default=0)
    return f"… {text[start:]}" if start else text


def _result(hit: Hit, url: str, engine: Provider, request: SearchRequest, reply: Reply) -> Result:
    def line(text: str) -> str:
        return text and redact(one_line(strip_html(text) if engine.sends_html else text))

    snippet = line(_focus(_text(hit.snippet)[:_MAX_READ_CHARS], request.keywords))
    date = iso_date(hit.date, reply.now) if hit.date else ""
    if engine.dated_snippets:
        leading, snippet = split_leading_date(snippet.removesuffix("Read more").rstrip(), reply.now)
        date = date or leading
    content = _text(hit.content, "\n\n")[:_MAX_CONTENT_CHARS] if request.include_content and hit.content else ""
    site_name = line(_text(hit.site_name)[:_MAX_READ_CHARS]) if hit.site_name else ""
    return Result(
        title=shorten(line(_text(hit.title)[:_MAX_READ_CHARS]), _TITLE_CHARS) or host_of(url),
        url=url,
        snippet=shorten(snippet, _SNIPPET_CHARS),
        site_name=shorten(site_name, _SITE_CHARS) if site_name and site_name not in _NO_NAME else host_of(url),
        date=date,
        content=content and redact(visible(content)).strip(),
        provider=engine.name,
    )


def _allowed(result: Result, request: SearchRequest) -> bool:
    """Domains and dates are enforced here too, so that they mean the same on every engine. An undated page stays."""
    if result.date and not str(request.since or "") <= result.date <= str(request.until or "9"):
        return False
    if not (request.sites or request.excluded):
        return True
    place = host_of(result.url) + urlsplit(result.url).path
    return (not request.sites or within(place, request.sites)) and not within(place, request.excluded)
