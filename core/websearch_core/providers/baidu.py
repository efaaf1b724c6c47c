"""Baidu's result pages. The mobile page is asked for, since it is blocked less; desktop markup is read too."""

import re
from collections.abc import Iterator
from typing import Any

import turbohtml

from ..text.clean import strip_html
from .base import Provider
from .markup import text_of
from .types import Call, Failure, Hit, Query, Reply, dig, load_json

_PHONE = "Mozilla/5.0 (Linux; Android 14) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36"
_RESULT = re.compile(r"www_|se_com_default|bk_polysemy|sg_kg_entity")
_NOT_A_PAGE = re.compile(r"$|null$|https?://(?:nourl\.ubs|[^/]*recommend_list|[^/]*lightapp)\.baidu\.com")
_AD = "[class^=ec_], [class^=ec-], [class*=' ec_'], [class*=' ec-'], a[href*='baidu.php']"


def _is_ad(block: turbohtml.Element) -> bool:
    labels = block.select("span:not(:has(*)), div:not(:has(*)), i")
    return block.matches(_AD) or bool(block.select(_AD)) or any(label.text.strip() == "广告" for label in labels)


def _hit(block: turbohtml.Element, url: Any) -> Hit:
    comments = (node.data for node in block.descendants if isinstance(node, turbohtml.Comment))
    data = [load_json(comment.removeprefix("s-data:")) for comment in comments if comment.startswith("s-data:")]

    def stored(*paths: str) -> Any:
        return next(filter(None, (dig(each, *paths) for each in data)), None)

    spans = block.select("[class*=summary-text]:not([class*=summary-text] *)")
    summary = " ".join(span.text for span in spans) or text_of([block], "[class*=content-right], .c-abstract")
    if not summary:
        lines = stored("summaryData.generalLines")
        parts = (
            [part for line in lines if isinstance(row := dig(line, "data"), list) for part in row]
            if isinstance(lines, list)
            else []
        )
        summary = strip_html(
            " ".join(str(dig(part, "text") or "") for part in parts) or str(stored("summaryData.summaryText") or "")
        )
    date = text_of([block], "[class*=prefix-time], .cos-color-text-minor, .c-color-gray2")
    date = date or stored("prefixTime", "summaryData.prefixTime", "summaryData.generalLines.0.prefixTime")
    site = text_of([block], ".cosc-source-text, .c-color-gray") or stored("sourceData.text")
    return Hit(text_of([block], "h3, p.cu-title"), url, summary, date, site)


class Baidu(Provider):
    name = "baidu"
    label = "Baidu"
    url = "https://m.baidu.com"
    path = "/s"
    keyless = True
    filters = frozenset({"time_range", "include_domains"})
    operators = True
    max_domains = 1
    max_chars = 200
    page_size = 10
    chinese = True
    usual_seconds = 1.2
    volatile = ("gpc",)
    checked_against = "real captures (desktop); descriptions only (mobile)"

    def build(self, query: Query) -> Call:
        desktop = self.address.host == "www.baidu.com"
        period = (
            query.since
            and f"stf={query.since.timestamp():.0f},{query.now.timestamp():.0f}|stftype={1 if desktop else 2}"
        )
        return Call(
            params={
                "wd" if desktop else "word": query.with_sites,
                "ie": "utf-8",
                "pn": query.page * 10 or None,
                "gpc": period,
            },
            headers={
                "User-Agent": _PHONE,
                "Accept": "text/html",
                "Accept-Language": "zh-CN,zh;q=0.9",
                "Cookie": dig(query.cursor, "cookie"),
            },
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        page = reply.html
        blocks = page.select("#results > .c-result, #content_left > [tpl]")
        if not blocks and not page.select(".content_none, .nors, #results"):
            raise Failure(
                "blocked" if text_of([page], "title").strip() in ("百度安全验证", "登录百度账号") else "bad_reply"
            )
        for block in blocks:
            url = block.attr("mu") or dig(load_json(block.attr("data-log")), "mu") or ""
            if _RESULT.match(block.attr("tpl") or "") and not _NOT_A_PAGE.match(str(url)) and not _is_ad(block):
                yield _hit(block, url)

    def next_page(self, reply: Reply) -> dict[str, str | None]:
        return {
            "cookie": "; ".join(cookie.partition(";")[0] for cookie in reply.headers.get_list("set-cookie")) or None
        }

    def failure(self, reply: Reply) -> Failure | None:
        return (
            Failure("blocked") if "wappass.baidu.com" in reply.headers.get("location", "") else super().failure(reply)
        )
