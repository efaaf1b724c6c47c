from ..services import ALL_FILTERS, Call, Failure, Filter, Provider, Query, Reply
from ..text.typed import number

_LANGUAGES = (
    "ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it jp kn ko lt lv ml mr ms nb nl pa pl pt-br "
    "pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant"
)
_COUNTRIES = (
    "ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl pt ru sa se tr tw us za"
)


def _language(query: Query) -> str | None:
    renamed = {"zh": "zh-hant" if query.traditional else "zh-hans", "ja": "jp", "no": "nb", "pt": "pt-br"}
    spellings = (query.language, renamed.get(query.lang or ""), query.lang)
    return next((code for code in spellings if code in _LANGUAGES.split()), None)


def _per_second(reply: Reply, header: str) -> float | None:
    """Each rate header holds the figure for a second, then the one for the month."""
    return number(reply.headers.get(header, "").partition(",")[0])


class Brave(Provider):
    """Brave Search API."""

    name = "brave"
    label = "Brave Search"
    url = "https://api.search.brave.com"
    path = "/res/v1/web/search"
    key_variables = ("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY")
    auth = ("X-Subscription-Token", "{}")
    filters = ALL_FILTERS
    operators = True
    max_chars = 400
    max_words = 50
    sends_html = True
    usual_seconds = 0.9
    date_fields = ("freshness",)
    request_id_paths = ("error.id",)
    options = {"spellcheck": bool}
    row_paths = ("web.results", "results")
    empty_if = ("query",)
    hit_paths = {"snippet": "description", "date": "page_age age", "site_name": "profile.name"}
    error_paths = ("error.code",)
    error_words = {
        "SUBSCRIPTION_TOKEN_INVALID": Failure("auth"),
        "SUBSCRIPTION_NOT_FOUND": Failure("auth"),
        "RESOURCE_NOT_ALLOWED": Failure("auth"),
        "USAGE_LIMIT_EXCEEDED": Failure("quota"),
        "QUOTA_LIMITED": Failure("quota"),
    }

    def honours(self, name: Filter, query: Query) -> bool:
        if name == "language":
            return _language(query) is not None
        return name != "region" or query.region in _COUNTRIES.split()

    def build(self, query: Query) -> Call:
        recent = query.time_range and f"p{query.time_range[0]}"
        return Call(
            path="/res/v1/news/search" if query.topic else None,
            params={
                "q": query.with_sites,
                "count": query.count,
                "offset": query.page or None,
                "freshness": "{}to{}".format(*query.closed_range) if query.has_dates else recent,
                "search_lang": _language(query),
                "country": query.region and query.region.upper(),
                "safesearch": query.safe_search,
                "result_filter": None if query.topic else "web",
            },
        )

    def next_page(self, reply: Reply) -> bool:
        return reply.get("query.more_results_available") is True

    def failure(self, reply: Reply) -> Failure | None:
        failure = super().failure(reply)
        if failure and failure.outcome == "rate_limited" and reply.retry_after is None:
            return Failure("rate_limited", retry_after=_per_second(reply, "x-ratelimit-reset"))
        return failure

    def requests_per_second(self, reply: Reply) -> float | None:
        return _per_second(reply, "x-ratelimit-limit")
