"""Parallel's API, and its keyless MCP endpoint."""

import uuid
from collections.abc import Iterator

from ..services import DOMAINS, Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.mcp import McpEngine
from ..services.messages import Usage
from ..services.sending import fields
from ..text.typed import dig, load_json, number

_KEYWORD_CHARS = 200  # the limit on each search query; the whole text goes in `objective`
_SESSION = uuid.uuid4().hex


class Parallel(Provider):
    """Parallel's Search API."""

    name = "parallel"
    label = "Parallel"
    url = "https://api.parallel.ai"
    path = "/v1/search"
    key_variables = ("PARALLEL_API_KEY",)
    auth = ("x-api-key", "{}")
    filters = DOMAINS | {"time_range", "since", "region"}
    max_chars = 5000
    usual_seconds = 1.0
    volatile = ("after_date",)
    request_id_paths = ("search_id", "error.ref_id")
    options = {"mode": ("turbo", "fast", "basic", "advanced"), "objective": str}
    hit_paths = {"snippet": "excerpts", "date": "publish_date"}

    def build(self, query: Query) -> Call:
        policy = {
            "after_date": query.since_date,
            "include_domains": query.include_domains,
            "exclude_domains": None if query.sites else query.exclude_domains,  # ignored beside an include list
        }
        return Call(
            json={
                "search_queries": [query.text[:_KEYWORD_CHARS]],
                "objective": query.text,
                "mode": "fast",  # the default costs five times as much
                "advanced_settings": {
                    "max_results": query.count,
                    "source_policy": policy,
                    "location": query.region,
                    "excerpt_settings": {"max_chars_per_result": 1500},
                },
            }
        )

    def usage(self, reply: Reply) -> Usage:
        billed = reply.get("usage")  # one entry for the search, and another for results past ten
        units = sum(number(dig(item, "count")) or 0 for item in billed) if isinstance(billed, list) else None
        return super().usage(reply)._replace(credits=units)


class ParallelFree(McpEngine):
    """Parallel's keyless MCP endpoint."""

    name = "parallel_free"
    label = "Parallel (keyless)"
    url = "https://search.parallel.ai"
    path = "/mcp"
    keyless = True
    filters = frozenset({"include_domains"})
    operators = True
    max_domains = 1
    max_chars = _KEYWORD_CHARS
    max_count = 10
    usual_seconds = 1.8
    volatile = ("session_id", *McpEngine.volatile)
    request_id_paths = ("result.structuredContent.search_id",)

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        arguments = {"objective": query.with_sites, "search_queries": [query.with_sites], "session_id": _SESSION}
        return await self.call_tool(wire, "web_search", fields(arguments, query.extra))

    def parse(self, reply: Reply) -> Iterator[Hit]:
        rows = dig(reply.get("result.structuredContent") or load_json(self.tool_text(reply)), "results")
        if not isinstance(rows, list):
            raise Failure("bad_reply")
        return (Hit.of(row, **Parallel.hit_paths) for row in rows)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.code") == -32000 and "rate limit" in str(reply.get("error.message")):
            return Failure("rate_limited", retry_after=reply.retry_after or 180)  # it clears in a few minutes
        return super().failure(reply)
