"""Google's own API, and the URL fields that its relays pass on too."""

from typing import Any

from ..services import ALL_FILTERS, Call, Failure, Provider, Query, Reply
from ..text.typed import unquote, variable


def google_language(query: Query) -> str | None:
    return ("zh-tw" if query.traditional else "zh-cn") if query.lang == "zh" else query.lang


def google_period(query: Query) -> str | None:
    """The value of `tbs`. A custom range includes both of its days, and either may be left out."""
    if not query.has_dates:
        return query.time_range and f"qdr:{query.time_range[0]}"
    ends = {"cd_min": query.first_day, "cd_max": query.until}
    return ",".join(["cdr:1", *(f"{end}:{day.month}/{day.day}/{day.year}" for end, day in ends.items() if day)])


def google_fields(query: Query) -> dict[str, Any]:
    return {
        "q": query.with_sites,
        "hl": google_language(query),
        "gl": query.region,
        "tbs": google_period(query),
        "tbm": query.topic and "nws",
        "safe": query.safe_search and ("active" if query.safe else "off"),
        "start": query.page * 10 or None,
    }


class Google(Provider):
    """Google's Custom Search JSON API. Google closed it in January 2027; this serves gateways that imitate it.

    Args:
        cx: The id of the programmable search engine. By default `GOOGLE_CSE_ID`.
    """

    name = "google"
    label = "Google Custom Search"
    url = "https://customsearch.googleapis.com"
    path = "/customsearch/v1"
    other_hosts = ("www.googleapis.com",)
    key_variables = ("GOOGLE_API_KEY",)
    other_variables = ("GOOGLE_CSE_ID",)
    auth = ("?key", "{}")
    statuses = {410: "retired"}
    advice = {"retired": "Google has closed this API; use serper, brave or tavily, or give a gateway's base_url="}
    filters = ALL_FILTERS - {"topic"}
    operators = True
    page_size = 10
    dated_snippets = True
    closed = True
    date_fields = ("sort",)
    row_paths = ("items",)
    empty_if = ("queries", "searchInformation", "kind")
    hit_paths = {
        "url": "link",
        "snippet": "snippet",
        "date": "pagemap.metatags.0.article:published_time",
        "site_name": "pagemap.metatags.0.og:site_name",
    }
    error_paths = ("error",)
    error_words = dict.fromkeys(("API_KEY_INVALID", "API key not valid"), Failure("auth"))
    error_words["Queries per day"] = Failure("quota")

    def __init__(self, *args: Any, cx: str | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.cx = unquote(cx or "") or variable(*self.other_variables)

    @property
    def problem(self) -> str:
        return super().problem or ("" if self.cx else "set GOOGLE_CSE_ID")

    def build(self, query: Query) -> Call:
        google, count = google_fields(query), min(query.count, 10)
        params = {name: google[name] for name in ("q", "hl", "gl", "safe")}
        if len(sites := (*query.sites, *query.exclude_domains)) == 1 and query.text:  # its own field takes one site
            params |= {"q": query.text, "siteSearch": sites[0], "siteSearchFilter": "i" if query.sites else "e"}
        language = google["hl"] and f"lang_{google['hl'][:3]}{google['hl'][3:].upper()}"
        period = {"dateRestrict": query.time_range and f"{query.time_range[0]}1"}
        if query.has_dates:
            period = {"sort": "date:r:{:%Y%m%d}:{:%Y%m%d}".format(*query.closed_range)}
        params |= {"cx": self.cx, "num": count, "start": query.page * count + 1, "lr": language}
        return Call(params=params | period)

    def next_page(self, reply: Reply) -> bool:
        return bool(reply.get("queries.nextPage"))

    def failure(self, reply: Reply) -> Failure | None:
        is_closed = reply.status == 403 and reply.get("error.status") == "PERMISSION_DENIED"
        return Failure("retired") if is_closed else super().failure(reply)
