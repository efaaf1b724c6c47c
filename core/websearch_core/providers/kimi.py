"""Moonshot's two kinds of account, and the search service of its open platform."""

from collections.abc import Iterator
from typing import Any

from ..services.engine import Provider
from ..services.failure import Failure
from ..services.hit import Hit
from ..services.messages import Call, Reply
from ..services.query import Query
from ..services.service import Service
from ..text.data import dig, number
from ..text.dates import BEIJING
from ..text.typed import word

_REGIONS = {"cn": "https://api.moonshot.cn/v1", "global": "https://api.moonshot.ai/v1"}


class KimiPlatform(Service):
    """The account that Moonshot's search and its page reader share."""

    url = _REGIONS["cn"]
    other_hosts = ("api.moonshot.ai",)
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
    other_hosts = ("api.kimi.ai",)
    advice = {
        "auth": "Kimi Code refused access; sign in again with /login in Kimi Code and pass the new token, "
        "or check the subscription key"
    }


def kimi_hits(reply: Reply) -> Iterator[Hit]:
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
        if not (query.sites or query.range_start):
            return Call(json={**body, "include_content": query.include_content or None})
        today = query.now.astimezone(BEIJING).date().isoformat()
        window = {"start": query.since_date, "end": today} if query.range_start else None
        # Only the dearer endpoint has filters.
        return Call(path="/tools/search_pro", json={**body, "sites": query.include_domains, "time_window": window})

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return kimi_hits(reply)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 429 and (reset := number(reply.headers.get("x-ratelimit-reset"))):
            return Failure("rate_limited", retry_after=max(reset - reply.now.timestamp(), 0))
        if reply.status == 403 and not reply.body:
            return Failure("auth", "the account is inactive or suspended; check its status and balance")
        return super().failure(reply)

    def requests_per_second(self, reply: Reply) -> float | None:
        return number(reply.headers.get("x-ratelimit-limit")) if "x-ratelimit-reset" in reply.headers else None
