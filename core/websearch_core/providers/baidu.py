import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import TYPE_CHECKING, Any

from ..services import DATES, Call, Failure, Hit, Provider, Query, Reply
from ..services.messages import DESKTOP, PHONE, attribute, listed, text_of
from ..text.clean import strip_html
from ..text.dates import BEIJING
from ..text.typed import dig, load_json

if TYPE_CHECKING:
    from bs4 import Tag

_BLOCKS = "#results > .c-result, #content_left > [tpl]"
_CARD = re.compile(r"bk_polysemy|sg_kg_entity")  # encyclopedia entries
_RESULT = re.compile(rf"www_|se_com_default|{_CARD.pattern}")
_NOT_A_PAGE = re.compile(r"$|null$|https?://(?:nourl\.ubs|[^/]*recommend_list|[^/]*lightapp)\.baidu\.com")
_AD_CLASS = re.compile(r"(?:^| )ec[_-]")
_PARAGRAPHS = ":is(p, span, div):not(h3 *, .cu-title, :has(div, h3, .cu-title))"
_BLOCK_TITLES = ("百度安全验证", "登录百度账号")
_READ_ALOUD = ("暂停", "收听", "听")


def _period(query: Query) -> str | None:
    """The first and the last second to search. Days are Beijing's."""
    start, end = query.range_start, query.now
    if query.has_dates:
        first, last = query.closed_range
        start, end = datetime.combine(first, time.min, BEIJING), datetime.combine(last, time(23, 59, 59), BEIJING)
    return f"stf={max(start.timestamp(), 0):.0f},{max(end.timestamp(), 0):.0f}" if start else None


def _with_class(block: "Tag", pattern: str) -> list["Tag"]:
    """The tags in a block whose classes match. A CSS selector takes six times as long."""
    matches = re.compile(pattern).search
    return [tag for tag in block.find_all() if "class" in tag.attrs and matches(" ".join(tag["class"]))]


def _text(block: "Tag", pattern: str) -> str:
    return next((tag.text for tag in _with_class(block, pattern)), "")


def _labels(block: "Tag", *words: str) -> list["Tag"]:
    """The icons, and the tags with no others inside, that say only one of these words."""
    tags = (text.parent for text in block.strings if text.strip() in words)
    return [tag for tag in tags if tag and (tag.name == "i" or (tag.name in ("span", "div") and not tag.find()))]


def _is_ad(block: "Tag") -> bool:
    if any(_AD_CLASS.search(" ".join(tag.get_attribute_list("class"))) for tag in [block, *block.find_all()]):
        return True
    return any("baidu.php" in attribute(link, "href") for link in block.find_all("a")) or bool(_labels(block, "广告"))


def _hit(block: "Tag", url: Any) -> Hit:
    for label in _labels(block, *_READ_ALOUD):
        label.extract()
    comments = (node for node in block.descendants if isinstance(node, str) and node.startswith("s-data:"))
    data = [load_json(comment.removeprefix("s-data:")) for comment in comments]

    def stored(*paths: str) -> Any:
        return next(filter(None, (dig(each, *paths) for each in data)), None)

    spans = [tag for tag in _with_class(block, "summary-text") if not tag.css.match("[class*=summary-text] *")]
    summary = " ".join(span.text for span in spans) or _text(block, r"content-right|c-abstract(?!\S)")
    if not summary:
        parts = (part for line in listed(stored("summaryData.generalLines")) for part in listed(dig(line, "data")))
        lines = " ".join(str(dig(part, "text") or "") for part in parts)
        summary = strip_html(lines or str(stored("summaryData.summaryText") or ""))
    if not summary and _CARD.match(attribute(block, "tpl")):  # a card has no mark on its summary
        summary = max((part.text for part in block.select(_PARAGRAPHS)), key=len, default="")
    date = _text(block, r"prefix-time|(?:cos-color-text-minor|c-color-gray2)(?!\S)")
    date = date or stored("prefixTime", "summaryData.prefixTime", "summaryData.generalLines.0.prefixTime")
    site = _text(block, r"(?:cosc-source-text|c-color-gray)(?!\S)") or stored("sourceData.text")
    return Hit(text_of([block], "h3, p.cu-title"), url, summary, date, site)


class Baidu(Provider):
    """Baidu's result pages. The mobile page is asked for, since it is blocked less; desktop markup is read too."""

    name = "baidu"
    label = "Baidu"
    url = "https://m.baidu.com"
    path = "/s"
    other_hosts = ("www.baidu.com",)
    keyless = True
    filters = frozenset({"time_range", *DATES, "include_domains"})
    operators = True
    max_domains = 1
    max_chars = 200
    page_size = 10
    chinese = True
    usual_seconds = 1.2
    volatile = ("gpc",)

    def build(self, query: Query) -> Call:
        desktop = self.address.host == "www.baidu.com"
        period = _period(query)
        return Call(
            params={
                "wd" if desktop else "word": query.with_sites,
                "ie": "utf-8",
                "pn": query.page * 10 or None,
                "gpc": period and f"{period}|stftype={1 if desktop else 2}",
            },
            headers={
                "User-Agent": DESKTOP if desktop else PHONE,
                "Accept": "text/html",
                "Accept-Language": "zh-CN,zh;q=0.9",
                "Cookie": dig(query.cursor, "cookie"),
            },
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        page = reply.html
        blocks = [tag for tag in page.find_all() if "tpl" in tag.attrs and tag.css.match(_BLOCKS)]
        if not blocks and not page.select_one(".content_none, .nors, #results"):
            raise Failure("blocked" if text_of([page], "title").strip() in _BLOCK_TITLES else "bad_reply")
        for block in blocks:
            url = attribute(block, "mu") or dig(load_json(attribute(block, "data-log")), "mu") or ""
            if _RESULT.match(attribute(block, "tpl")) and not _NOT_A_PAGE.match(str(url)) and not _is_ad(block):
                yield _hit(block, url)

    def next_page(self, reply: Reply) -> dict[str, str | None]:
        cookies = "; ".join(cookie.partition(";")[0] for cookie in reply.headers.get_list("set-cookie"))
        return {"cookie": reply.call.headers.get("Cookie") or cookies or None}  # the first page's serve for all

    def failure(self, reply: Reply) -> Failure | None:
        to_sign_in = "wappass.baidu.com" in reply.headers.get("location", "")
        return Failure("blocked") if to_sign_in else super().failure(reply)
