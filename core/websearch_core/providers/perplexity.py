from ..services import ALL_FILTERS, Call, Failure, Filter, Provider, Query


class Perplexity(Provider):
    """Perplexity's Search API, which ranks pages and calls no model."""

    name = "perplexity"
    label = "Perplexity"
    url = "https://api.perplexity.ai"
    path = "/search"
    key_variables = ("PERPLEXITY_API_KEY",)
    named_only = True
    filters = ALL_FILTERS - {"topic", "safe_search"}
    max_domains = 20
    usual_seconds = 1.0
    date_fields = ("search_after_date_filter",)
    request_id_paths = ("id",)
    options = {"search_mode": ("web", "academic", "sec"), "search_context_size": ("low", "medium", "high")}
    hit_paths = {"snippet": "snippet", "date": "date"}  # `last_updated` is not a date of publication
    error_paths = ("error.type",)
    error_words = {"insufficient_quota": Failure("quota")}

    def honours(self, name: Filter, query: Query) -> bool:
        return len(query.lang or "") == 2 if name == "language" else super().honours(name, query)

    def build(self, query: Query) -> Call:
        first = query.first_day if query.has_dates else None
        own_budget = {"max_tokens", "max_tokens_per_page"} & query.extra.keys()
        return Call(
            json={
                "query": query.text,
                "max_results": query.count,
                "search_context_size": None if own_budget else "low",  # the default, `high`, costs more
                "search_recency_filter": None if query.has_dates else query.time_range,
                "search_after_date_filter": first and f"{first:%m/%d/%Y}",
                "search_before_date_filter": query.until and f"{query.until:%m/%d/%Y}",
                # One list either allows or bars.
                "search_domain_filter": query.include_domains or [f"-{site}" for site in query.exclude_domains],
                "search_language_filter": query.lang and [query.lang],
                "country": query.region and query.region.upper(),
            }
        )
