"""Stand-ins for Tavily, Brave, Exa, Parallel, SearXNG and Bing."""

import re
from html import escape

from websearch_core.testing.loopback import Response

from .service import DAY, DOMAIN, PERIODS, UPSELL, Asked, StandIn, day_range, digits, failures, require


class Tavily(StandIn):
    name = "tavily"
    shows = "date text"
    usage = (1, "r1")
    countries = {"germany": "de", "united states": "us", "united kingdom": "gb", "china": "cn"}
    rules = {
        "!query": ".{1,1500}",
        "max_results": range(21),
        "search_depth": "basic|fast|ultra-fast|advanced",
        "time_range": "day|week|month|year",
        "start_date": DAY,
        "end_date": DAY,
        "topic": "general|news|finance",
        "include_domains": [DOMAIN, 300],
        "exclude_domains": [DOMAIN, 150],
        "language": "[a-z]{2}|zh-cn",
        "country": set(countries),
        "include_raw_content": (True, False, "markdown", "text"),
        **dict.fromkeys(["filter_by_language", "safe_search", "include_published_date", "include_usage"], bool),
    }
    failures = failures(
        lambda: {"detail": {"error": UPSELL}},
        bad_request=("rejected", 400),
        bad_key=("auth", 401),
        forbidden=("auth", 403),
        rate=("rate_limited", 429, {"Retry-After": "60"}),
        plan=("quota", 432),
        cap=("quota", 433),
        capacity=("unavailable", 434),
    ) | {"schema": ("rejected", Response({"detail": [{"type": "missing", "msg": UPSELL}]}, 422))}

    def read(self, fields, request):
        get = fields.get
        require(get("language") or not get("filter_by_language"), "a language filter with no language")
        require(not get("start_date") or get("start_date") != get("end_date"), "a range of one day")
        require(not (get("time_range") and (get("start_date") or get("end_date"))), "two kinds of period")
        self.billing = {"usage": {"credits": 1}} if get("include_usage") else {}
        self.dated = get("include_published_date") or get("topic") == "news"
        return Asked(
            get("query"),
            get("max_results", 5),
            language=get("language") if get("filter_by_language") else None,
            region=self.countries.get(get("country")) if get("topic", "general") == "general" else None,
            content=bool(get("include_raw_content")),
            dear=get("search_depth") == "advanced",
            **day_range(get("start_date"), get("end_date"))
            | {
                n: get(n)
                for n in ("time_range", "topic", "include_domains", "exclude_domains", "safe_search")
                if get(n)
            },
        )

    def row(self, page, asked):
        row = {"title": page["title"], "url": page["url"], "content": page["snippet"], "score": 0.5}
        dated = {"published_date": "Sat, 14 Mar 2026 17:00:00 GMT"} if self.dated else {}
        return row | dated | {"raw_content": page["text"] if asked.content else None}

    def wrap(self, rows, asked):
        return {"query": asked.text, "answer": None, "results": rows, "request_id": "r1", **self.billing}


class TavilyFree(Tavily):
    name = "tavily_free"
    usage = (None, "r1")
    auth = None
    failures = failures(
        lambda code="": {
            "error": {"code": code, "message": UPSELL, "retry_after_seconds": 900, "next_actions": [UPSELL]}
        },
        hourly=("quota", 429, "hourly_cap_reached"),
        monthly=("quota", 429, "monthly_cap_reached_bonus_eligible"),
    ) | {name: Tavily.failures[name] for name in ("bad_key", "bad_request")}

    def admits(self, request):
        return request.headers["X-Tavily-Access-Mode"] == "keyless" and "Bearer" not in str(request.headers)


class Brave(StandIn):
    name = "brave"
    method, paths = "GET", ("/res/v1/web/search", "/res/v1/news/search")
    auth = ("X-Subscription-Token", "{}")
    shows = "date site"
    rules = {
        "!q": ".{1,400}",
        "count": digits(1, 20),
        "offset": digits(0, 9),
        "freshness": f"p[dwmy]|{DAY}to{DAY}",
        "search_lang": "de|en|en-gb|fr|jp|nb|pt-br|pt-pt|zh-hans|zh-hant",
        "country": "ALL|CN|DE|GB|JP|TW|US",
        "safesearch": "off|moderate|strict",
        "result_filter": "web",
    }
    failures = failures(
        lambda code: {"type": "ErrorResponse", "error": {"code": code, "detail": UPSELL}},
        bad_key=("auth", 422, "SUBSCRIPTION_TOKEN_INVALID"),
        bad_request=("rejected", 422, "VALIDATION"),
        option=("rejected", 400, "OPTION_NOT_IN_PLAN"),
        cap=("quota", 402, "USAGE_LIMIT_EXCEEDED"),
        forbidden=("auth", 403, "RESOURCE_NOT_ALLOWED"),
        no_plan=("auth", 404, "SUBSCRIPTION_NOT_FOUND"),
        rate=(
            "rate_limited",
            429,
            "RATE_LIMITED",
            {"X-RateLimit-Reset": "7, 2000000", "X-RateLimit-Remaining": "0, 0"},
        ),
        monthly=("quota", 429, "QUOTA_LIMITED"),
    )

    def read(self, fields, request):
        get, count = fields.get, int(fields.get("count", 20))
        fresh = get("freshness", "")
        require(len(get("q").split()) <= 50, "too many words")
        return Asked(
            get("q"),
            count,
            count * int(get("offset", 0)),
            **(day_range(*fresh.split("to")) if "to" in fresh else {"time_range": PERIODS.get(fresh[1:])}),
            language=get("search_lang"),
            region=get("country"),
            topic="news" if "news" in request.path else None,
            safe_search=get("safesearch") == "strict",
        ).with_operators()

    def row(self, page, asked):
        return {
            "title": escape(page["title"]),
            "url": page["url"],
            "description": f"<strong>{escape(page['snippet'])}</strong>",
            "page_age": f"{page['date']}T00:00:00",
            "page_fetched": "2026-12-01T00:00:00Z",
            "profile": {"name": page["site"]},
        }

    def wrap(self, rows, asked):
        found = {"results": rows} if asked.topic else {"web": {"results": rows}} if rows else {}
        return {"query": {"original": asked.text, "more_results_available": self.more}, **found}


class Exa(StandIn):
    name = "exa"
    auth = ("x-api-key", "{}")
    lacks = "language"
    usage = (0.007, "r1")
    shows = "date text"
    rules = {
        "!query": ".+",
        "numResults": range(1, 101),
        "type": "auto|fast|instant|lite|deep-lite|deep|deep-reasoning",
        "startPublishedDate": DAY,
        "endPublishedDate": rf"{DAY}T23:59:59\.999Z",  # a bare day would mean its first moment
        "includeDomains": [str, 1200],
        "excludeDomains": [str, 1200],
        "userLocation": "[A-Z]{2}",
        "category": "news|company|people",
        "moderation": bool,
        "contents": {"text": {"maxCharacters": int}, "highlights": {"maxCharacters": range(400, 10_000)}},
    }
    failures = failures(
        lambda tag=None: {"requestId": "r1", "error": UPSELL, "tag": tag},
        bad_request=("rejected", 400, "INVALID_REQUEST_BODY"),
        bad_key=("auth", 401, "INVALID_API_KEY"),
        credits=("quota", 402, "NO_MORE_CREDITS"),
        budget=("quota", 402, "TEAM_BUDGET_EXCEEDED"),
        no_key=("auth", 402, "X402_PAYMENT_REQUIRED"),
        content=("rejected", 403, "PROHIBITED_CONTENT"),
        feature=("rejected", 403, "FEATURE_DISABLED"),
        rate=("rate_limited", 429),
        overloaded=("unavailable", 503, "SERVICE_OVERLOADED"),
    )

    def read(self, fields, request):
        get, self.contents = fields.get, fields.get("contents", {})
        require(not (get("includeDomains") and get("excludeDomains")), "both lists of domains")
        return Asked(
            get("query"),
            get("numResults", 10),
            **day_range(get("startPublishedDate"), get("endPublishedDate", "")[:10]),
            include_domains=get("includeDomains", ()),
            exclude_domains=get("excludeDomains", ()),
            region=get("userLocation"),
            topic=get("category"),
            safe_search=get("moderation", False),
            content="text" in self.contents,
            dear=len(self.contents) > 1 or get("numResults", 10) > 10 or "deep" in get("type", ""),
        )

    def row(self, page, asked):
        parts = {"highlights": [page["snippet"]], "text": page["text"]}
        row = {"title": page["title"], "url": page["url"], "publishedDate": f"{page['date']}T15:55:04.000Z"}
        return row | {name: parts[name] for name in self.contents}

    def wrap(self, rows, asked):
        return {"requestId": "r1", "results": rows, "costDollars": {"total": 0.007}}


def parallel_row(page):
    return {"title": page["title"], "url": page["url"], "excerpts": [page["snippet"]], "publish_date": page["date"]}


class Parallel(StandIn):
    name = "parallel"
    paths = ("/v1/search",)
    auth = ("x-api-key", "{}")
    lacks = "until language topic safe_search"
    usage = (1, "s1")
    rules = {
        "!search_queries": [".{1,200}", 5],
        "objective": ".{1,5000}",
        "mode": "turbo|fast|basic|advanced",
        "advanced_settings": {
            "max_results": range(1, 21),
            "location": "(?!uk)[a-z]{2}",
            "source_policy": {"after_date": DAY, "include_domains": [DOMAIN, 200], "exclude_domains": [DOMAIN, 200]},
            "!excerpt_settings": {"max_chars_per_result": int},
        },
    }
    failures = failures(
        lambda: {"type": "error", "error": {"ref_id": "r1", "message": UPSELL}},
        credit=("quota", 402),
        forbidden=("auth", 403),
        slow=("unavailable", 408),
        bad_request=("rejected", 422),
        rate=("rate_limited", 429),
    ) | {"bad_key": ("auth", Response({"code": 16, "message": UPSELL}, 401))}

    def read(self, fields, request):
        settings = fields["advanced_settings"]
        policy, count = settings.get("source_policy", {}), settings.get("max_results", 10)
        return Asked(
            fields.get("objective") or fields["search_queries"][0],
            count,
            **day_range(policy.get("after_date"), None),
            include_domains=policy.get("include_domains", ()),
            exclude_domains=() if "include_domains" in policy else policy.get("exclude_domains", ()),
            region=settings.get("location"),
            dear=fields.get("mode") not in ("turbo", "fast") or count > 10,
        )

    def row(self, page, asked):
        return parallel_row(page)

    def wrap(self, rows, asked):
        return {"search_id": "s1", "results": rows, "warnings": None, "usage": [{"name": "sku_search", "count": 1}]}


class SearXNG(StandIn):
    name = "searxng"
    method, auth = "GET", None
    lacks = "since until"
    shows_end = False
    rules = {
        "!q": ".+",
        "!format": "json",
        "pageno": digits(1, 50),
        "time_range": "day|week|month|year",
        "language": "[a-z]{2,3}(-[A-Z]{2})?",
        "categories": "general|news",
        "safesearch": "[012]",
    }
    failures = failures(
        lambda body=UPSELL: body,
        json_off=("misconfigured", 403),
        bad_request=("rejected", 400, {"error": UPSELL}, {}),
        limiter=("blocked", 429, f"Too Many Requests. {UPSELL}"),
        proxy=("rate_limited", 429, {"Retry-After": "30"}),
        sent_away=("blocked", 302, {"Location": "/"}),
        internal=("unavailable", 500, {"error": UPSELL}, {}),
        engines_down=("unavailable", 200, {"results": [], "unresponsive_engines": [[UPSELL, f"CAPTCHA {UPSELL}"]]}, {}),
    )

    def read(self, fields, request):
        get = fields.get
        require(not re.search(r"(?:^|\s)(?:!|:\w|<\d)", get("q")), "a word was taken as a command")
        language, _, region = get("language", "").partition("-")
        return Asked(
            get("q"),
            20,
            20 * (int(get("pageno", 1)) - 1),
            get("time_range"),
            language=language,
            region=region,
            topic=get("categories"),
            safe_search=get("safesearch") == "2",
        ).with_operators()

    def row(self, page, asked):
        row = {"title": page["title"], "url": page["url"], "content": page["snippet"], "engine": "beta"}
        return row | {"publishedDate": None, "pubdate": f"{page['date']} 00:00:00"}

    def wrap(self, rows, asked):
        down = [["alpha", "Suspended: timeout"]] if self.index else []  # as on most real instances
        return {"query": asked.text, "results": rows, "unresponsive_engines": down}


class Bing(StandIn):
    name = "bing"
    method, paths = "GET", ("/v7.0/search",)
    usage = (None, "r1")
    auth = ("Ocp-Apim-Subscription-Key", "{}")
    shows = "date site"
    rules = {
        "!q": ".+",
        "count": digits(1, 50),
        "freshness": rf"Day|Week|Month|{DAY}\.\.{DAY}",
        "cc": "[A-Z]{2}",
        "setLang": "(?!zh)[a-z]{2}|zh-han[st]",
        "responseFilter": "Webpages|News",
        "safeSearch": "Off|Moderate|Strict",
    }
    failures = failures(
        lambda: {"_type": "ErrorResponse", "error": {"code": "Error", "message": UPSELL}},
        bad_request=("rejected", 400),
        bad_key=("auth", 401),
        monthly=("quota", 403),
        closed=("retired", 410),
        rate=("rate_limited", 429),
        gateway_error=("bad_reply", 200),
    )

    def read(self, fields, request):
        get, fresh = fields.get, fields.get("freshness", "")
        return Asked(
            get("q"),
            int(get("count", 10)),
            **(day_range(*fresh.split("..")) if ".." in fresh else {"time_range": fresh.lower() or None}),
            language=get("setLang"),
            region=get("cc"),
            topic="news" if get("responseFilter") == "News" else None,
            safe_search=get("safeSearch") == "Strict",
        ).with_operators()

    def row(self, page, asked):
        return {
            "name": page["title"],
            "url": page["url"],
            "description" if asked.topic else "snippet": page["snippet"],
            "datePublished": f"{page['date']}T00:00:00.0000000",
            "dateLastCrawled": "2026-12-01T00:00:00.0000000Z",
            "siteName": page["site"],
        }

    def wrap(self, rows, asked):
        found = {"news" if asked.topic else "webPages": {"value": rows}} if rows else {}
        return Response({"_type": "SearchResponse", **found}, headers={"BingAPIs-TraceId": "r1"})
