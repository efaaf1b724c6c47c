from ..services import ALL_FILTERS, Call, Provider, Query


class Bing(Provider):
    """Bing Web Search v7. Microsoft closed it in August 2025; this serves gateways that imitate it."""

    name = "bing"
    label = "Bing"
    url = "https://api.bing.microsoft.com"
    path = "/v7.0/search"
    key_variables = ("BING_SUBSCRIPTION_KEY", "BING_API_KEY")
    url_variables = ("BING_SEARCH_URL",)
    auth = ("Ocp-Apim-Subscription-Key", "{}")
    statuses = {403: "quota", 410: "retired"}
    advice = {"retired": "Microsoft has closed this API; use brave, serper or tavily, or give a gateway's base_url="}
    filters = ALL_FILTERS
    operators = True
    closed = True
    volatile = ("freshness",)
    request_id_header = "bingapis-traceid"
    row_paths = ("webPages.value", "news.value")
    empty_if = ("_type", "queryContext")
    # dateLastCrawled is not a date of publication.
    hit_paths = {"title": "name", "snippet": "snippet description", "date": "datePublished", "site_name": "siteName"}

    def build(self, query: Query) -> Call:
        freshness = query.time_range and query.time_range.title()
        if query.has_dates or query.time_range == "year":  # there is no word for a year
            freshness = "{}..{}".format(*query.closed_range)
        return Call(
            params={
                "q": query.with_sites,
                "count": query.count,
                "freshness": freshness,
                "setLang": ("zh-hant" if query.traditional else "zh-hans") if query.lang == "zh" else query.lang,
                "cc": query.region and query.region.upper(),
                "responseFilter": "News" if query.topic else "Webpages",
                "safeSearch": query.safe_search and query.safe_search.title(),
            }
        )
