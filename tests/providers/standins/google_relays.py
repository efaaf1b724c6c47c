"""Stand-ins that give Google's results: Serper, Bright Data, Scrapeless, SerpApi, Custom Search."""

from urllib.parse import parse_qsl, urlsplit

from websearch_core.testing.loopback import Response

from .service import (
    KEY,
    PERIODS,
    TBS,
    UPSELL,
    Asked,
    StandIn,
    check,
    day_range,
    digits,
    failures,
    google_range,
    require,
)

_COMMON = {"!q": ".+", "hl": "(?!zh)[a-z]{2}|zh-cn|zh-tw", "gl": "[a-z]{2}"}
_TIME = {"tbs": TBS}
_PAGE = {**_COMMON, **_TIME, "tbm": "nws", "safe": "active|off"}
_SHORT_PAGE = 8  # real pages hold fewer than ten


def _asked(fields, number):
    get = fields.get
    return Asked(
        get("q"),
        _SHORT_PAGE,
        _SHORT_PAGE * number,
        **google_range(get("tbs", "")),
        language=get("hl"),
        region=get("gl"),
        topic="news" if get("tbm") else None,
        safe_search=get("safe") == "active",
    ).with_operators()


class Serper(StandIn):
    name = "serper"
    paths = ("/search", "/news")
    auth = ("X-API-KEY", "{}")
    lacks = "safe_search"
    pages, shows_end = 3, False
    usage = (1, "")
    rules = {**_COMMON, **_TIME, "num": range(1, 11), "page": range(1, 11), "autocorrect": bool}
    failures = failures(
        lambda message=UPSELL: {"message": message},
        bad_key=("auth", 403, f"Unauthorized. {UPSELL}"),
        credits=("quota", 400, "Not enough credits"),
        free_account=("rejected", 400, "Query pattern not allowed for free accounts."),
        bad_request=("rejected", 400),
        rate=("rate_limited", 429),
    )

    def read(self, fields, request):
        return _asked(fields | {"tbm": request.path == "/news"}, fields.get("page", 1) - 1)

    def row(self, page, asked):
        return {"title": page["title"], "link": page["url"], "snippet": page["snippet"], "date": "Mar 14, 2026"}

    def wrap(self, rows, asked):
        return {"searchParameters": {"q": asked.text}, "news" if asked.topic else "organic": rows, "credits": 1}


def _inside_200(outcome, status, code, layer="error", **headers):
    return (
        outcome,
        200,
        {"x-brd-status-code": str(status), f"x-brd-{layer}-code": code, "x-brd-error": UPSELL, **headers},
    )


class BrightData(StandIn):
    name = "brightdata"
    paths = ("/request",)
    usage = (None, "r1")
    settings = {"zone": "serp_zone"}
    shows = "date site"
    pages = 3
    rules = {"!zone": "serp_zone", "!format": "raw", "!url": r"https://www\.google\.com/search\?q=\S+"}
    failures = failures(
        lambda text="": text,
        bad_key=("auth", 401, UPSELL),
        bad_request=("rejected", 400, UPSELL),
        wrong_zone=("misconfigured", 400, 'zone "serp_zone" not found'),
        empty_body=("bad_reply", 200),
        captcha=_inside_200("blocked", 502, "captcha"),
        no_cookies=_inside_200("blocked", 502, "no_ready_cookies"),
        other_query=_inside_200("rejected", 502, "unexpected_q"),
        barred_query=_inside_200("rejected", 429, "failed_query_rejected"),
        rate=_inside_200("rate_limited", 429, "sr_rate_limit", **{"x-brd-rate-limit-period-ms": "30000"}),
        unverified=_inside_200("rate_limited", 429, "client_10110", "err"),
        allowance=_inside_200("quota", 502, "client_10100", "err"),
        suspended=_inside_200("auth", 407, "client_10020", "err"),
        down=_inside_200("unavailable", 503, "unknown"),
    )

    def read(self, fields, request):
        google = dict(parse_qsl(urlsplit(fields["url"]).query))
        check({**_PAGE, "!brd_json": "1", "start": digits(0, 90, 10)}, google)
        require("hl" in google and "gl" in google, "a CAPTCHA, for want of hl and gl")
        return _asked(google, int(google.get("start", 0)) // 10)

    def row(self, page, asked):
        row = {"title": page["title"], "link": page["url"], "source": page["site"], "display_link": "4K+ followers"}
        return row | {"description": f"Mar 14, 2026 — {page['snippet']}Read more"}

    def wrap(self, rows, asked):
        found = {"news" if asked.topic else "organic": rows} if rows else {}
        links = {"current_page": 1, **({"next_page_start": 10} if self.more else {})}
        return {"general": {"query": asked.text}, "input": {"request_id": "r1"}, "pagination": links, **found}


class Scrapeless(StandIn):
    name = "scrapeless"
    paths = ("/api/v1/scraper/request",)
    auth = ("x-api-token", "{}")
    lacks = "topic"
    shows = "site"
    pages = 3
    rules = {"!actor": r"scraper\.google\.search", "!input": {**_PAGE, "start": range(0, 100, 10)}}
    failures = failures(
        lambda code=1, message=UPSELL: {"code": code, "message": message},
        bad_request=("rejected", 400),
        bad_key=("auth", 401),
        bad_key_400=("auth", 400, 1, "invalid access token"),
        balance=("quota", 403, 1, f"Insufficient balance. {UPSELL}"),
        scraping_failed=("unavailable", 400, 20500),
        inside_200=("unavailable", 200),
        rate=("rate_limited", 429),
        internal=("unavailable", 500),
    )
    #: How many replies say that the task is still in progress.
    waits = 0

    def __call__(self, request):
        if request.path != "/api/v1/scraper/result/task-1":
            self.result = super().__call__(request)
        elif request.method != "GET" or not self.admits(request):
            return self.failures["bad_key"][1]
        self.waits -= 1
        return self.result if self.waits < 0 else Response({"message": "task in progress", "taskId": "task-1"}, 201)

    def read(self, fields, request):
        return _asked(fields["input"], fields["input"].get("start", 0) // 10)

    def row(self, page, asked):
        row = {"title": page["title"], "link": f"/url?q={page['url']}", "snippet": page["snippet"]}
        return row | {"source": f"{page['site']}\xa0·\xa0r/tea"}

    def wrap(self, rows, asked):
        links = {"current": 1, **({"next": "/search?start=10"} if self.more else {})}
        found = {"organic_results": rows} if rows else {}
        return {"search_information": {"total_results": 0}, "pagination": links, **found}


class SerpApi(StandIn):
    name = "serpapi"
    method = "GET"
    shows = "date site"
    pages = 3
    usage = (None, "r1")
    rules = {**_PAGE, "!api_key": str, "!engine": "google", "start": digits(0, 90, 10)}
    failures = failures(
        lambda said="": {"error": f"{said} {UPSELL}"},
        bad_request=("rejected", 400),
        bad_key=("auth", 401),
        hourly=("rate_limited", 429),
        monthly=("quota", 429, "Your account has run out of searches."),
        inside_200=("unavailable", 200),
    )

    def admits(self, request):
        return request.query.get("api_key") == KEY

    def read(self, fields, request):
        return _asked(fields, int(fields.get("start", 0)) // 10)

    def row(self, page, asked):
        row = {"title": page["title"], "link": page["url"], "snippet": page["snippet"], "date": "Mar 14, 2026"}
        return row | {"source": {"name": page["site"]} if asked.topic else page["site"]}

    def wrap(self, rows, asked):
        found = {"news_results" if asked.topic else "organic_results": rows}
        links = {"serpapi_pagination": {"next": "https://serpapi.com/search.json?start=10"}} if self.more else {}
        nothing = {"error": "Google hasn't returned any results for this query."}
        return {"search_metadata": {"id": "r1", "status": "Success"}, **(found if rows else nothing), **links}


class Google(StandIn):
    name = "google"
    method, paths = "GET", ("/customsearch/v1",)
    settings = {"cx": "engine-id"}
    lacks = "topic"
    shows = "date site"
    pages = 2
    rules = {
        **_COMMON,
        "!key": str,
        "!cx": "engine-id",
        "num": digits(1, 10),
        "start": digits(1, 91),
        "dateRestrict": "[dwmy]1",
        "sort": r"date:r:\d{8}:\d{8}",
        "siteSearch": r"\S+",
        "siteSearchFilter": "[ie]",
        "lr": "lang_((?!zh)[a-z]{2}|zh-CN|zh-TW)",
        "safe": "active|off",
    }
    failures = failures(
        lambda status, reason, said="": {
            "error": {"status": status, "message": f"{said} {UPSELL}", "errors": [{"reason": reason}]}
        },
        closed=("retired", 403, "PERMISSION_DENIED", "forbidden"),
        bad_key=("auth", 400, "INVALID_ARGUMENT", "API_KEY_INVALID"),
        bad_request=("rejected", 400, "INVALID_ARGUMENT", "invalid"),
        daily=("quota", 429, "RESOURCE_EXHAUSTED", "rateLimitExceeded", "limit 'Queries per day'"),
        rate=("rate_limited", 429, "RESOURCE_EXHAUSTED", "rateLimitExceeded", "limit 'Queries per minute'"),
    )

    def admits(self, request):
        return request.query.get("key") == KEY

    def read(self, fields, request):
        get, asked = fields.get, _asked(fields, 0)
        asked.count, asked.skip = int(get("num", 10)), int(get("start", 1)) - 1
        asked.time_range, asked.language = PERIODS.get(get("dateRestrict", " ")[0]), get("lr", "")[5:]
        if get("sort"):
            vars(asked).update(day_range(*get("sort").split(":")[2:], "%Y%m%d"))
        if get("siteSearch"):
            (asked.exclude_domains if get("siteSearchFilter") == "e" else asked.include_domains).append(
                get("siteSearch")
            )
        return asked

    def row(self, page, asked):
        row = {"title": page["title"], "link": page["url"], "snippet": f"Mar 14, 2026 ... {page['snippet']}"}
        return row | {"pagemap": {"metatags": [{"og:site_name": page["site"]}]}}

    def wrap(self, rows, asked):
        queries = {"request": [{}], **({"nextPage": [{"startIndex": 11}]} if self.more else {})}
        return {"queries": queries, **({"items": rows} if rows else {})}
