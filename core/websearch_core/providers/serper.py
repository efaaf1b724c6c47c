from ..services import ALL_FILTERS, Call, Failure, Query
from .google import GoogleRelay, google_fields


class Serper(GoogleRelay):
    """Serper, which relays Google's results."""

    name = "serper"
    label = "Serper"
    url = "https://google.serper.dev"
    path = "/search"
    key_variables = ("SERPER_API_KEY",)
    auth = ("X-API-KEY", "{}")
    filters = ALL_FILTERS - {"safe_search"}
    usual_seconds = 1.2
    credits_paths = ("credits",)
    options = {"location": str, "autocorrect": bool}
    dated_snippets = False
    row_paths = ("organic", "news")
    error_paths = ("message",)  # there is no error code
    errors = {
        "not enough credits": Failure("quota"),
        "pattern not allowed": Failure(
            "rejected", "this account takes no quotes, operators or domain filters; use plain words"
        ),
    }

    def build(self, query: Query) -> Call:
        google = google_fields(query)
        body = {name: google[name] for name in ("q", "hl", "gl", "tbs")}
        return Call(path="/news" if query.topic else None, json={**body, "num": 10, "page": query.page + 1})
