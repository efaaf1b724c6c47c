"""Moonshot's two search services."""

from collections.abc import Iterator

from ..services import DATES, Call, Failure, Hit, Provider, Query, Reply
from ..services.messages import listed
from ..services.service import KimiPlatform, KimiSubscription
from ..text.typed import dig, number


class _KimiSearch(Provider):
    """What both services have in common."""

    sends_content = True
    chinese = True
    request_id_header = "x-msh-track-id"

    def parse(self, reply: Reply) -> Iterator[Hit]:
        for row in reply.rows("search_results"):
            hit = Hit.of(row, snippet="snippet", date="date", site_name="site_name", content="text content")
            hit.content = hit.content or [dig(chunk, "text") for chunk in listed(dig(row, "chunks"))]
            yield hit


class Kimi(KimiPlatform, _KimiSearch):
    """The search service of Moonshot's open platform. An account on moonshot.ai needs `region="global"`."""

    name = "kimi"
    label = "Kimi"
    path = "/tools/search"
    filters = frozenset({"time_range", *DATES, "include_domains"})
    max_domains = 5
    usual_seconds = 2.0
    volatile = ("time_window",)

    def build(self, query: Query) -> Call:
        body = {"text_query": query.text, "limit": query.count}
        dated = query.first_day or query.until
        if not (query.sites or dated):
            return Call(json={**body, "include_content": query.include_content or None})
        first, last = query.closed_range
        window = {"start": first.isoformat(), "end": last.isoformat()} if dated else None
        # Only the dearer endpoint has filters.
        return Call(path="/tools/search_pro", json={**body, "sites": query.include_domains, "time_window": window})

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 429 and (reset := number(reply.headers.get("x-ratelimit-reset"))):
            return Failure("rate_limited", retry_after=max(reset - reply.now.timestamp(), 0))
        if reply.status == 403 and not reply.body:
            return Failure("auth", "the account is inactive or suspended; check its status and balance")
        return super().failure(reply)

    def requests_per_second(self, reply: Reply) -> float | None:
        return number(reply.headers.get("x-ratelimit-limit")) if "x-ratelimit-reset" in reply.headers else None


class KimiCode(KimiSubscription, _KimiSearch):
    """The search service in a Kimi Code subscription."""

    name = "kimi_code"
    label = "Kimi Code"
    path = "/search"
    key_variables = ("KIMI_WEB_SEARCH_API_KEY",)
    url_variables = ("KIMI_WEB_SEARCH_BASE_URL",)
    usual_seconds = 2.5
    error_paths = ("error.type",)
    error_words = {
        "access_terminated_error": Failure(
            "auth", "Kimi Code does not serve this client; use the `kimi` engine with MOONSHOT_API_KEY"
        )
    }

    def build(self, query: Query) -> Call:
        body = {
            "text_query": query.text,
            "limit": query.count,
            "enable_page_crawling": query.include_content,
            "timeout_seconds": 30,
        }
        return Call(json=body, headers={"X-Msh-Tool-Call-Id": query.tool_call_id})
