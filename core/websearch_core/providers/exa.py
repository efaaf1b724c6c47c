"""Exa's API, and its keyless MCP endpoint."""

import re
from collections.abc import Iterator

from ..services import ALL_FILTERS, Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.mcp import McpEngine
from ..services.sending import fields

_CATEGORY = re.compile(r"(?i)\b(category:)(?=\S)")  # the engine takes `category:news` in a query as a filter
# A title or an author may hold line breaks, and page text has `---` lines and `Title:` lines of its own.
_TITLE = r"(?:(?s:(?!\n\n---\n\n).){0,2000}?(?=\nURL: .*\nPublished: )|.*)"
_BETWEEN = re.compile(rf"\n\n---\n\n(?=Title: {_TITLE}\nURL: )")
_HIT = re.compile(
    rf"Title: (?P<title>{_TITLE})\nURL: (?P<url>.*)(?:\nPublished: (?P<date>.*))?"
    r"(?s:.*?\n(?P<part>Highlights|Text):\s*(?P<text>.*))?"
)


class Exa(Provider):
    """Exa's search API."""

    name = "exa"
    label = "Exa"
    url = "https://api.exa.ai"
    path = "/search"
    key_variables = ("EXA_API_KEY",)
    auth = ("x-api-key", "{}")
    filters = ALL_FILTERS - {"language"}
    max_chars = 5000
    sends_content = True
    usual_seconds = 1.6
    volatile = ("startPublishedDate",)
    credits_paths = ("costDollars.total",)
    request_id_paths = ("requestId",)
    options = {"type": ("auto", "lite", "deep"), "category": ("company", "people", "news")}
    hit_paths = {"snippet": "highlights text", "date": "publishedDate", "content": "text"}
    error_paths = ("tag",)
    error_words = dict.fromkeys(("PROHIBITED_CONTENT", "CONTENT_FILTER_ERROR", "FEATURE_DISABLED"), Failure("rejected"))
    error_words["X402_PAYMENT_REQUIRED"] = Failure("auth")

    def build(self, query: Query) -> Call:
        # Asking for both text and highlights is billed twice.
        part, chars = ("text", 50_000) if query.include_content else ("highlights", 500)
        return Call(
            json={
                "query": query.text,
                "numResults": query.count,
                "type": "auto",  # `lite` costs less, but refuses some fields
                "startPublishedDate": query.since_date,
                "endPublishedDate": query.until and f"{query.until}T23:59:59.999Z",
                "includeDomains": query.include_domains,
                "excludeDomains": None if query.sites else query.exclude_domains,  # the two may exclude each other
                "userLocation": query.region and query.region.upper(),
                "category": query.topic,
                "moderation": query.safe,
                "contents": {part: {"maxCharacters": chars}},
            }
        )


class ExaFree(McpEngine):
    """Exa's keyless MCP endpoint, which answers in text."""

    name = "exa_free"
    label = "Exa (keyless)"
    url = "https://mcp.exa.ai"
    path = "/mcp"
    keyless = True
    filters = frozenset({"topic"})
    usual_seconds = 1.8

    def escape(self, text: str) -> str:
        return _CATEGORY.sub(r"\1 ", text)

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        words = f"category:news {query.text}" if query.topic else query.text
        arguments = {"query": words, "numResults": query.count, "objective": query.text}
        return await self.call_tool(wire, "web_search_exa", fields(arguments, query.extra))

    def parse(self, reply: Reply) -> Iterator[Hit]:
        text = self.tool_text(reply)
        if text.startswith("No search results found"):
            return
        hits = [hit for block in _BETWEEN.split(text) if (hit := _HIT.match(block))]
        if not hits:
            raise Failure("bad_reply")
        for hit in hits:
            title = None if hit["title"] == "N/A" else hit["title"]
            content = hit["text"] if hit["part"] == "Text" else None
            yield Hit(title, hit["url"], hit["text"], hit["date"], content=content)

    def failure(self, reply: Reply) -> Failure | None:
        meta = reply.get("result._meta")
        flagged = isinstance(meta, dict) and meta.get("ai.exa/rateLimited")
        if flagged or self.tool_text(reply).startswith("You've hit Exa's free MCP rate limit"):
            return Failure("rate_limited")
        if reply.status == 429 and (reply.retry_after or 0) > 600:  # until midnight UTC
            return Failure("quota")
        return super().failure(reply)
