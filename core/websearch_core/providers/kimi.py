"""Moonshot's two search services: the open platform's, and the one in a Kimi Code subscription."""

import time
from collections.abc import Iterator
from typing import Any

from ..text.typed import word
from .base import Provider
from .service import Service
from .types import Call, Failure, Hit, Query, Reply, dig, number

_REGIONS = {"cn": "https://api.moonshot.cn/v1", "global": "https://api.moonshot.ai/v1"}


class KimiPlatform(Service):
    """The account that Moonshot's search and its page reader share."""

    url = _REGIONS["cn"]
    key_variables = ("MOONSHOT_API_KEY",)
    advice = {
        "auth": "the key was refused; check MOONSHOT_API_KEY. An account on moonshot.ai, not moonshot.cn, needs "
        f'region="global" or WEBSEARCH_KIMI_URL={_REGIONS["global"]}'
    }

    def __init__(self, *args: Any, region: str | None = None, **kwargs: Any) -> None:
        """`region` is `cn` (moonshot.cn, the default) or `global` (moonshot.ai). Their accounts are separate."""
        if region is not None and word(region) not in _REGIONS:
            raise ValueError(f"region must be 'cn' or 'global', not {region!r}")
        kwargs["base_url"] = kwargs.get("base_url") or _REGIONS.get(word(region))
        super().__init__(*args, **kwargs)


class KimiSubscription(Service):
    """The account that Kimi Code's search and its page reader share."""

    url = "https://api.kimi.com/coding/v1"
    advice = {
        "auth": "Kimi Code refused access; sign in again with /login in Kimi Code and pass the new token, "
        "or check the subscription key"
    }


def _hits(reply: Reply) -> Iterator[Hit]:
    for row in reply.rows("search_results"):
        hit = Hit.of(row, snippet="snippet", date="date", site_name="site_name", content="text content")
        if not hit.content and isinstance(chunks := dig(row, "chunks"), list):
            hit.content = [dig(chunk, "text") for chunk in chunks]
        yield hit


class Kimi(KimiPlatform, Provider):
    name = "kimi"
    label = "Kimi"
    path = "/tools/search"
    filters = frozenset({"time_range", "include_domains"})
    max_domains = 5
    sends_content = True
    chinese = True
    usual_seconds = 2.0
    volatile = ("time_window",)
    checked_against = "vendor docs"

    def build(self, query: Query) -> Call:
        body = {"text_query": query.text, "limit": query.count}
        if not (query.sites or query.since):
            return Call(json={**body, "include_content": query.include_content or None})
        window = {"start": query.since_date, "end": query.now.date().isoformat()} if query.since else None
        # Only the dearer endpoint has filters.
        return Call(path="/tools/search_pro", json={**body, "sites": query.include_domains, "time_window": window})

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return _hits(reply)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 429 and (reset := number(reply.headers.get("x-ratelimit-reset"))):
            return Failure("rate_limited", retry_after=max(reset - time.time(), 0))
        return super().failure(reply)

    def requests_per_second(self, reply: Reply) -> float | None:
        return number(reply.headers.get("x-ratelimit-limit")) if "x-ratelimit-reset" in reply.headers else None


class KimiCode(KimiSubscription, Provider):
    name = "kimi_code"
    label = "Kimi Code"
    path = "/search"
    key_variables = ("KIMI_WEB_SEARCH_API_KEY",)
    url_variables = ("KIMI_WEB_SEARCH_BASE_URL",)
    sends_content = True
    chinese = True
    usual_seconds = 2.5
    checked_against = "descriptions only"

    def build(self, query: Query) -> Call:
        body = {
            "text_query": query.text,
            "limit": query.count,
            "enable_page_crawling": query.include_content,
            "timeout_seconds": 30,
        }
        return Call(json=body, headers={"X-Msh-Tool-Call-Id": query.tool_call_id})

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return _hits(reply)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.type") == "access_terminated_error":
            return Failure("auth", "Kimi Code does not serve this client; use the `kimi` engine with MOONSHOT_API_KEY")
        return super().failure(reply)
