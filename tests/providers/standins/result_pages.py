"""Stand-ins for the pages that DuckDuckGo and Baidu serve to browsers."""

import json
import re
from datetime import datetime, timedelta, timezone
from html import escape
from urllib.parse import quote

from websearch_core.testing.loopback import Response

from .service import PERIODS, UPSELL, Asked, StandIn, day_range, digits, failures, require

_BEIJING = timezone(timedelta(hours=8))
_CHALLENGE = f'<form id="challenge-form" action="/anomaly.js"><div class="anomaly-modal__title">{UPSELL}</div></form>'


class DuckDuckGo(StandIn):
    name = "duckduckgo"
    paths, auth = ("/html/",), None
    lacks = "since until topic safe_search"
    pages = 2
    rules = {
        "!q": ".{1,499}",
        "b": "",
        "kl": "wt-wt|us-en|uk-en|cn-zh|tw-tzh|hk-tzh|jp-jp|kr-kr|de-de|fr-fr",
        "df": "[dwmy]",
        "s": digits(10, 90, 10),
        "vqd": "4-token",
    }
    failures = failures(
        lambda text="": text,
        challenge=("blocked", 202, _CHALLENGE),
        challenge_200=("blocked", 200, _CHALLENGE),
        challenge_403=("blocked", 403, _CHALLENGE),
        bad_request=("rejected", 303, {"Location": "http://127.0.0.2:1/"}),
    )

    def read(self, fields, request):
        require(not re.search(r"(?:^|\s)!\w", fields["q"]), "a word was taken as a bang")
        require("s" not in fields or ("vqd" in fields and "zh" not in fields["kl"]), "no such later page")
        self.form = fields
        region, language = fields.get("kl", "wt-wt").split("-")
        skip, time_range = int(fields.get("s", 0)), PERIODS.get(fields.get("df"))
        return Asked(fields["q"], 10, skip, time_range, language=language, region=region).with_operators()

    def row(self, page, asked):
        link = f"//duckduckgo.com/l/?uddg={quote(page['url'], safe='')}&amp;rut=1"
        return (
            f'<div class="result web-result"><h2><a class="result__a" href="{link}">{escape(page["title"])}</a></h2>'
            f'<div class="result__extras__url"><span></span><span>{page["date"]}T00:00:00.0000000</span></div>'
            f'<a class="result__snippet"><b>{escape(page["snippet"])}</b></a></div>'
        )

    def wrap(self, rows, asked):
        ad = '<div class="web-result result--ad"><a class="result__a" href="https://ads.example/">Buy</a></div>'
        none = '<div class="web-result result--no-result"><div class="no-results">Nothing.</div></div>'
        hidden = {"q": self.form["q"], "kl": self.form["kl"], "s": str(asked.skip + 10), "vqd": "4-token"}
        boxes = "".join(f'<input type="hidden" name="{name}" value="{escape(text)}">' for name, text in hidden.items())
        form = f'<form><input type="submit" value="Next">{boxes}</form>' if self.more else ""
        return f'<div id="links">{ad + "".join(rows) if rows else none}{form}</div>'


def mobile_block(url, inside, tpl="www_index", classes=""):
    return f'<div class="c-result {classes}" tpl="{tpl}" data-log="{escape(json.dumps({"mu": url}))}">{inside}</div>'


class Baidu(StandIn):
    name = "baidu"
    method, paths, auth = "GET", ("/s",), None
    lacks = "exclude_domains language region topic safe_search"
    shows = "date site"
    pages, shows_end = 3, False
    rules = {"!word": ".+", "ie": "utf-8", "pn": digits(0, 90, 10), "gpc": r"stf=\d+,\d+\|stftype=2"}
    failures = failures(
        lambda title="": f"<title>{title}</title>{UPSELL}",
        sent_to_captcha=("blocked", 302, {"Location": "https://wappass.baidu.com/static/captcha/check.html"}),
        captcha=("blocked", 200, "百度安全验证"),
        sign_in=("blocked", 200, "登录百度账号"),
        bad_request=("rejected", 400),
    )

    def read(self, fields, request):
        number = int(fields.get("pn", 0)) // 10
        require(not number or request.headers["cookie"] == "BAIDUID=1", "a later page without the first one's cookie")
        seconds = re.findall(r"\d+", fields.get("gpc", ""))[:2]
        days = [f"{datetime.fromtimestamp(int(second), _BEIJING):%Y-%m-%d}" for second in seconds] or [None, None]
        return Asked(fields["word"], 7, 7 * number, **day_range(*days)).with_operators()

    def row(self, page, asked):
        source = json.dumps({"sourceData": {"text": page["site"]}})
        return mobile_block(
            page["url"],
            f'<article rl-link-href="baiduboxapp://open"><h3 class="cosc-title">{escape(page["title"])}</h3>'
            '<div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span>'
            f'<span class="summary-text_b2"><em>{escape(page["snippet"])}</em></span></div>'
            f'<div data-module="source"><!--s-data:{source}--></div></article>',
        )

    def wrap(self, rows, asked):
        others = mobile_block("http://1.recommend_list.baidu.com", "<h3>大家还在搜</h3>", "recommend_list_san")
        cookie = {} if asked.skip else {"Set-Cookie": "BAIDUID=1; path=/"}
        return Response(f'<title>百度</title><div id="results">{"".join(rows)}{others}</div>', headers=cookie)
