"""Parallel's Search API, and its keyless MCP endpoint."""

import uuid
from collections.abc import Iterator
from typing import Any

from .base import DOMAINS, Provider
from .mcp import McpClient, McpProvider
from .types import Call, Failure, Hit, Query, Reply, dig, load_json
from .wire import Wire, fields

_KEYWORD_CHARS = 200  # the limit on each search query; the whole text goes in `objective`
_SESSION = uuid.uuid4().hex


def _hits(rows: list[Any]) -> Iterator[Hit]:
    return (Hit.of(row, snippet="excerpts", date="publish_date") for row in rows)


class Parallel(Provider):
    name = "parallel"
    label = "Parallel"
    url = "https://api.parallel.ai"
    path = "/v1/search"
    key_variables = ("PARALLEL_API_KEY",)
    auth = ("x-api-key", "{}")
    filters = DOMAINS | {"time_range", "region"}
    max_chars = 5000
    usual_seconds = 1.0
    volatile = ("after_date",)
    checked_against = "real captures of errors; vendor docs"
    options = {"mode": ("turbo", "fast", "basic", "advanced"), "objective": str}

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

    def parse(self, reply: Reply) -> Iterator[Hit]:
        return _hits(reply.rows("results"))


class ParallelFree(McpProvider):
    name = "parallel_free"
    label = "Parallel (keyless)"
    url = "https://search.parallel.ai"
    path = "/mcp"
    keyless = True
    filters = frozenset({"include_domains"})
    operators = True
    max_domains = 1
    max_chars = _KEYWORD_CHARS
    usual_seconds = 1.8
    volatile = ("session_id",)
    checked_against = "real captures"

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        arguments = {"objective": query.with_sites, "search_queries": [query.with_sites], "session_id": _SESSION}
        return await McpClient(wire).call_tool("web_search", fields(arguments, query.extra))

    def parse(self, reply: Reply) -> Iterator[Hit]:
        rows = dig(reply.get("result.structuredContent") or load_json(self.tool_text(reply)), "results")
        if not isinstance(rows, list):
            raise Failure("bad_reply")
        return _hits(rows)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.code") == -32000 and "rate limit" in str(reply.get("error.message")):
            return Failure("rate_limited", retry_after=reply.retry_after or 180)  # it clears in a few minutes
        return super().failure(reply)
