"""The results on Baidu's mobile and desktop pages."""

import re
from collections.abc import Iterator
from typing import Any

import turbohtml

from ..services.failure import Failure
from ..services.hit import Hit
from ..services.markup import text_of
from ..text.clean import strip_html
from ..text.data import dig, load_json

_CARD = re.compile(r"bk_polysemy|sg_kg_entity")  # encyclopedia entries
_RESULT = re.compile(rf"www_|se_com_default|{_CARD.pattern}")
_NOT_A_PAGE = re.compile(r"$|null$|https?://(?:nourl\.ubs|[^/]*recommend_list|[^/]*lightapp)\.baidu\.com")
_AD = "[class^=ec_], [class^=ec-], [class*=' ec_'], [class*=' ec-'], a[href*='baidu.php']"
_PARAGRAPHS = ":is(p, span, div):not(h3 *, .cu-title, :has(div, h3, .cu-title))"
_BLOCK_TITLES = ("百度安全验证", "登录百度账号")
_READ_ALOUD = ("暂停", "收听", "听")


def _labels(block: turbohtml.Element, *words: str) -> list[turbohtml.Element]:
    return [leaf for leaf in block.select("span:not(:has(*)), div:not(:has(*)), i") if leaf.text.strip() in words]


def _is_ad(block: turbohtml.Element) -> bool:
    return block.matches(_AD) or bool(block.select(_AD) or _labels(block, "广告"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _hit(block: turbohtml.Element, url: Any) -> Hit:
    for label in _labels(block, *_READ_ALOUD):
        label.decompose()
    comments = (node.data for node in block.descendants if isinstance(node, turbohtml.Comment))
    data = [load_json(comment.removeprefix("s-data:")) for comment in comments if comment.startswith("s-data:")]

    def stored(*paths: str) -> Any:
        return next(filter(None, (dig(each, *paths) for each in data)), None)

    spans = block.select("[class*=summary-text]:not([class*=summary-text] *)")
    summary = " ".join(span.text for span in spans) or text_of([block], "[class*=content-right], .c-abstract")
    if not summary:
        parts = (part for line in _listed(stored("summaryData.generalLines")) for part in _listed(dig(line, "data")))
        lines = " ".join(str(dig(part, "text") or "") for part in parts)
        summary = strip_html(lines or str(stored("summaryData.summaryText") or ""))
    if not summary and _CARD.match(block.attr("tpl") or ""):  # a card has no mark on its summary
        summary = max((part.text for part in block.select(_PARAGRAPHS)), key=len, default="")
    date = text_of([block], "[class*=prefix-time], .cos-color-text-minor, .c-color-gray2")
    date = date or stored("prefixTime", "summaryData.prefixTime", "summaryData.generalLines.0.prefixTime")
    site = text_of([block], ".cosc-source-text, .c-color-gray") or stored("sourceData.text")
    return Hit(text_of([block], "h3, p.cu-title"), url, summary, date, site)


def read_page(page: turbohtml.Document) -> Iterator[Hit]:
    blocks = page.select("#results > .c-result, #content_left > [tpl]")
    if not blocks and not page.select(".content_none, .nors, #results"):
        raise Failure("blocked" if text_of([page], "title").strip() in _BLOCK_TITLES else "bad_reply")
    for block in blocks:
        url = block.attr("mu") or dig(load_json(block.attr("data-log")), "mu") or ""
        if _RESULT.match(block.attr("tpl") or "") and not _NOT_A_PAGE.match(str(url)) and not _is_ad(block):
            yield _hit(block, url)
