"""The results on DuckDuckGo's `html` and `lite` pages."""

from collections.abc import Iterator

import turbohtml

from ..services.failure import Failure
from ..services.hit import Hit
from ..services.markup import text_of

_LINKS = "div.web-result:not(.result--ad) a.result__a, tr:not(.result-sponsored) > td > a.result-link"
_CHALLENGE = "#challenge-form, [class*=anomaly-modal], form[action*=anomaly], [class*=captcha]"


def read_page(page: turbohtml.Document) -> Iterator[Hit]:
    links = page.select(_LINKS)
    if not links and not page.select_one(".no-results"):
        raise Failure("blocked" if page.select_one(_CHALLENGE) else "bad_reply")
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
