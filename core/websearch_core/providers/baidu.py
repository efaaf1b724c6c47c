"""Baidu's result pages. The mobile page is asked for, since it is blocked less; desktop markup is read too."""

from collections.abc import Iterator

from ..services.engine import Provider
from ..services.failure import Failure
from ..services.hit import Hit
from ..services.markup import DESKTOP, PHONE
from ..services.messages import Call, Reply
from ..services.query import Query
from ..text.data import dig
from .baidu_page import read_page


class Baidu(Provider):
    name = "baidu"
    label = "Baidu"
    url = "https://m.baidu.com"
    path = "/s"
    other_hosts = ("www.baidu.com",)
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
            query.range_start
            and f"stf={query.range_start.timestamp():.0f},{query.now.timestamp():.0f}|stftype={1 if desktop else 2}"
        )
        return Call(
            params={
                "wd" if desktop else "word": query.with_sites,
                "ie": "utf-8",
                "pn": query.page * 10 or None,
                "gpc": period,
            },
            headers={
                "User-Agent": DESKTOP if desktop else PHONE,
                "Accept": "text/html",
                "Accept-Language": "zh-CN,zh;q=0.9",
                "Cookie": dig(query.cursor, "cookie"),
            },
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return read_page(reply.html)

    def next_page(self, reply: Reply) -> dict[str, str | None]:
        cookies = "; ".join(cookie.partition(";")[0] for cookie in reply.headers.get_list("set-cookie"))
        return {"cookie": reply.call.headers.get("Cookie") or cookies or None}  # the first page's serve for all

    def failure(self, reply: Reply) -> Failure | None:
        return (
            Failure("blocked") if "wappass.baidu.com" in reply.headers.get("location", "") else super().failure(reply)
        )
