from collections.abc import Iterable

import httpx

from ..services import Call, Failure, Hit, Query, Reply
from .google import GoogleRelay, google_fields

_NO_RESULTS = "hasn't returned any results"


class SerpApi(GoogleRelay):
    """SerpApi, which relays Google's results. It is not the same company as Serper."""

    name = "serpapi"
    label = "SerpApi"
    url = "https://serpapi.com"
    path = "/search"
    key_variables = ("SERPAPI_API_KEY", "SERPAPI_KEY")
    auth = ("?api_key", "{}")
    usual_seconds = 2.5
    request_id_paths = ("search_metadata.id",)
    options = {"location": str, "google_domain": str}
    row_paths = ("organic_results", "news_results")
    empty_if = ("search_information",)
    hit_paths = GoogleRelay.hit_paths | {"date": "iso_date date", "site_name": "source.name source"}
    error_paths = ("error",)  # there is no error code
    errors = {"run out of searches": Failure("quota"), "are exhausted": Failure("quota")}

    def endpoint(self, path: str | None) -> httpx.URL:
        if self.address.path.endswith("/search.json"):  # the same endpoint, by the name in the vendor's examples
            return self.address.copy_with(userinfo=b"")
        return super().endpoint(path)

    def build(self, query: Query) -> Call:
        return Call(params={"engine": "google", **google_fields(query)})

    def parse(self, reply: Reply) -> Iterable[Hit]:
        return () if _NO_RESULTS in str(reply.get("error")) else super().parse(reply)

    def next_page(self, reply: Reply) -> bool:
        return bool(reply.get("serpapi_pagination.next"))

    def failure(self, reply: Reply) -> Failure | None:
        said = str(reply.get("error") or "")
        return super().failure(reply) or (Failure("unavailable") if said and _NO_RESULTS not in said else None)
