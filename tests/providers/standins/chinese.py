"""Stand-ins for Baidu's REST API, Bocha and Moonshot's two services."""

from websearch_core.testing.loopback import Response

from .service import DAY, DOMAIN, UPSELL, Asked, StandIn, day, day_range, failures, require

_BOUND = rf"now(-(1w|2w|1M|3M|6M|1y))?/d|{DAY}"
_LIST = rf"{DOMAIN}(\|{DOMAIN}){{0,99}}"
QIANFAN_FAILURES = failures(
    lambda code: {"requestId": "r1", "code": code, "message": UPSELL},
    bad_key=("auth", 401, 216003, {"Content-Type": "text/plain"}),
    bad_key_200=("auth", 200, "216003"),
    bad_request=("rejected", 400, 400),
    bad_request_200=("rejected", 200, "InvalidArgument"),
    allowance=("quota", 429, "QUOTA_USER_DAILY_FREE"),
    balance=("quota", 429, "BILLING_INSUFFICIENT_BALANCE"),
    rate=("rate_limited", 429, "RATE"),
    internal_200=("unavailable", 200, 501),
)


def baidu_query(text):
    require(0 < len(text.encode("gb18030")) <= 72, "the query is blank or too long")
    return text


class BaiduAPI(StandIn):
    name = "baidu_api"
    paths = ("/v2/ai_search/web_search",)
    usage = (None, "r1")
    lacks = "language region topic safe_search"
    shows = "date site"
    rules = {
        "!messages": [{"!role": "user", "!content": str}, 1],
        "search_source": "baidu_search_v2",
        "resource_type_filter": [{"!type": "web", "!top_k": range(1, 51)}, 1],
        "search_recency_filter": "week|month|semiyear|year",
        "search_filter": {
            "match": {"site": [DOMAIN, 20]},
            "range": {"page_time": {"!gte": _BOUND, "lte": _BOUND, "lt": DAY}},
        },
        "block_websites": [DOMAIN, 100],
    }
    failures = QIANFAN_FAILURES

    def read(self, fields, request):
        filters = fields.get("search_filter", {})
        days = filters.get("range", {}).get("page_time", {})
        require(len(days) in (0, 2), "a range needs both of its ends")
        today = days.get("gte") == "now/d"
        return Asked(
            baidu_query(fields["messages"][0]["content"]),
            fields["resource_type_filter"][0]["top_k"],
            time_range="day" if today else fields.get("search_recency_filter"),
            **({"since": day(days["gte"]), "until": day(days["lt"], shift=-1)} if "lt" in days else {}),
            include_domains=filters.get("match", {}).get("site", ()),
            exclude_domains=fields.get("block_websites", ()),
        )

    def row(self, page, asked):
        row = {"type": "web", "title": page["title"], "url": page["url"], "content": f"{page['snippet']}\x04"}
        return row | {"date": f"{page['date']} 18:02:00", "website": page["site"], "icon": None}

    def wrap(self, rows, asked):
        return {"request_id": "r1", "references": rows}


class Bocha(StandIn):
    name = "bocha"
    paths = ("/v1/web-search",)
    usage = (None, "r1")
    lacks = "language region topic safe_search"
    shows = "date site"
    rules = {
        "!query": ".+",
        "count": range(1, 51),
        "freshness": rf"noLimit|one(Day|Week|Month|Year)|{DAY}\.\.{DAY}",
        "include": _LIST,
        "exclude": _LIST,
        "summary": bool,
    }
    failures = failures(
        lambda code, message=UPSELL: {"code": code, "message": message, "log_id": "r1"},
        bad_request=("rejected", 400, "400"),
        no_key=("auth", 400, "400", "The API KEY is missing"),
        bad_key=("auth", 401, "401"),
        balance=("quota", 403, "403"),
        balance_200=("quota", 200, "403"),
        rate=("rate_limited", 429, "429"),
    )

    def read(self, fields, request):
        get, fresh = fields.get, fields.get("freshness", "").removeprefix("noLimit")
        return Asked(
            get("query"),
            get("count", 10),
            **(day_range(*fresh.split("..")) if ".." in fresh else {"time_range": fresh[3:].lower() or None}),
            **{f"{side}_domains": get(side).split("|") for side in ("include", "exclude") if get(side)},
        )

    def row(self, page, asked):
        row = {"id": None, "name": page["title"], "url": page["url"], "snippet": page["snippet"]}
        return row | {"siteName": page["site"], "dateLastCrawled": f"{page['date']}T23:17:00Z"}

    def wrap(self, rows, asked):
        data = {"_type": "SearchResponse", **({"webPages": {"value": rows}} if rows else {})}
        return {"code": 200, "msg": None, "log_id": "r1", "data": data}


def _moonshot_error(kind=None):
    return {"error": {"type": kind, "message": UPSELL}} if kind else ""


class _Moonshot(StandIn):
    shows = "date site text"
    usage = (None, "r1")
    rules = {"!text_query": ".+", "limit": range(1, 21), "timeout_seconds": range(1, 61)}

    def row(self, page, asked):
        row = {name: page[name] for name in ("title", "url", "snippet", "date")}
        return row | {"site_name": page["site"], "icon": "", self.text_field: page["text"] if asked.content else ""}

    def wrap(self, rows, asked):
        return Response({"search_results": rows}, headers={"X-Msh-Track-Id": "r1"})


class Kimi(_Moonshot):
    name = "kimi"
    paths = ("/tools/search", "/tools/search_pro")
    lacks = "exclude_domains language region topic safe_search"
    text_field = "text"
    rules = _Moonshot.rules | {"include_content": bool, "sites": [DOMAIN, 5], "time_window": {"start": DAY, "end": DAY}}
    failures = failures(
        _moonshot_error,
        bad_request=("rejected", 400, "invalid_request"),
        bad_key=("auth", 401),
        suspended=("auth", 403),
        rate=(
            "rate_limited",
            429,
            "rate_limited",
            {"Date": "Sun, 09 Sep 2001 01:46:40 GMT", "X-RateLimit-Reset": "1000000009"},
        ),
        slow=("unavailable", 504, "timeout"),
    )

    def read(self, fields, request):
        pro = request.path.endswith("_pro")
        require(not fields.keys() & ({"include_content"} if pro else {"sites", "time_window"}), "the other endpoint's")
        return Asked(
            fields["text_query"],
            fields.get("limit", 5),
            **day_range(*map(fields.get("time_window", {}).get, ("start", "end"))),
            include_domains=fields.get("sites", ()),
            content=fields.get("include_content", False),
            dear=pro,
        )


class KimiCode(_Moonshot):
    name = "kimi_code"
    lacks = "time_range since until include_domains exclude_domains language region topic safe_search"
    text_field = "content"
    rules = _Moonshot.rules | {"enable_page_crawling": bool}
    failures = failures(
        _moonshot_error,
        bad_request=("rejected", 400, "invalid_request"),
        bad_key=("auth", 401),
        unlisted_client=("auth", 403, "access_terminated_error"),
        rate=("rate_limited", 429),
    )

    def read(self, fields, request):
        return Asked(fields["text_query"], fields.get("limit", 5), content=fields.get("enable_page_crawling", False))
