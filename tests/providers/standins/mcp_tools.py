"""Stand-ins for the engines behind an MCP tool, over streamable HTTP."""

import json
import re

from websearch_core.testing.loopback import Response

from .apis import parallel_row
from .chinese import QIANFAN_FAILURES, baidu_query
from .service import UPSELL, Asked, StandIn, check, failures, require

_SSE = {"Content-Type": "text/event-stream"}


def _text(text, **result):
    return {"result": {"content": [{"type": "text", "text": text}], **result}}


def _error(code, message=UPSELL):
    return {"error": {"code": code, "message": message}}


def _json(message):
    return {"jsonrpc": "2.0", "id": 1, **message}


def _event(message):
    return f"event: message\ndata: {json.dumps(_json(message), ensure_ascii=False)}\n\n"


class _Tool(StandIn):
    paths, auth = ("/mcp",), None

    def fields(self, request):
        accepted = request.headers["accept"]
        require("application/json" in accepted and "text/event-stream" in accepted, "both types must be accepted")
        call = {"!name": self.tool, "!arguments": dict}
        check({"!jsonrpc": r"2\.0", "!id": int, "!method": "tools/call", "!params": call}, request.json)
        return request.json["params"]["arguments"]


class ParallelFree(_Tool):
    name, tool = "parallel_free", "web_search"
    usage = (None, "s1")
    lacks = "time_range since until exclude_domains language region topic safe_search"
    rules = {"!objective": ".+", "!search_queries": [".{1,200}", 5], "session_id": ".{1,100}"}
    failures = failures(
        _json,
        rate=("rate_limited", 200, _error(-32000, f"free-tier rate limit. {UPSELL}"), {}),
        rate_429=("rate_limited", 429, _error(-32000, f"free-tier rate limit. {UPSELL}") | {"id": None}, {}),
        tool=("unavailable", 200, _text(UPSELL, isError=True), {}),
        bad_request=("rejected", 200, _error(-32602), {}),
        refused=("auth", 401, {}, {}),
    )

    def read(self, fields, request):
        return Asked(fields["search_queries"][0]).with_operators()

    def row(self, page, asked):
        return parallel_row(page)

    def wrap(self, rows, asked):
        found = {"search_id": "s1", "results": rows}
        return _json(_text(json.dumps(found), structuredContent=found, isError=False))


class ExaFree(_Tool):
    name, tool = "exa_free", "web_search_exa"
    lacks = "time_range since until include_domains exclude_domains language region safe_search"
    rules = {"!query": ".+", "!objective": ".+", "numResults": range(1, 101)}
    failures = failures(
        _event,
        throttled=("rate_limited", 200, _text(UPSELL, _meta={"ai.exa/rateLimited": True}), _SSE),
        throttled_text=("rate_limited", 200, _text(f"You've hit Exa's free MCP rate limit. {UPSELL}"), _SSE),
        refused=("auth", 200, _text(f"web_search_exa error (401): {UPSELL}", isError=True), _SSE),
        bad_request=("rejected", 200, _text(f"MCP error -32602: {UPSELL}", isError=True), _SSE),
        other_text=("bad_reply", 200, _text(UPSELL), _SSE),
    ) | {
        "daily": ("quota", Response(_json(_error(-32000)), 429, {"Retry-After": "40000"})),
        "network": ("blocked", Response(f"<html>{UPSELL}</html>", 403)),
    }

    def read(self, fields, request):
        category = re.search(r"\bcategory:(news|company|people|publication)\b ?", fields["query"])
        text = fields["query"].replace(category[0], "") if category else fields["query"]
        return Asked(text, fields.get("numResults", 10), topic=category and category[1])

    def row(self, page, asked):
        head = f"Title: {page['title']}\nURL: {page['url']}\nPublished: {page['date']}T00:00:00.000Z"
        return f"{head}\nAuthor: N/A\nHighlights:\n{page['snippet']}"

    def wrap(self, rows, asked):
        return Response(_event(_text("\n\n---\n\n".join(rows) or "No search results found.")), headers=_SSE)


def baidu_text(page):
    return f"Title:{page['title']}\nContent:{page['snippet']}\nURL:{page['url']}"


class BaiduMCP(_Tool):
    name, tool = "baidu_mcp", "webSearch"
    paths, auth = ("/v2/tools/web-search/mcp",), StandIn.auth
    lacks = "time_range since until include_domains exclude_domains language region topic safe_search"
    shows = ""
    rules = {"!query": str, "count": range(1, 51)}
    failures = QIANFAN_FAILURES | failures(
        _json,
        protocol=("unavailable", 200, _error(-32603), {}),
        no_method=("misconfigured", 200, _error(-32601), {}),
        tool=("unavailable", 200, _text(UPSELL, isError=True), {}),
    )

    @classmethod
    def provider(cls, base_url, **options):
        whole = base_url if "/mcp" in base_url else base_url.rstrip("/") + cls.paths[0]
        return super().provider(whole, **options)

    def serve(self, request):
        if request.json["method"] == "initialize":
            return Response(_json({"result": {"protocolVersion": "2025-03-26", "capabilities": {}}}))
        return super().serve(request) if "id" in request.json else Response(status=202)

    def read(self, fields, request):
        return Asked(baidu_query(fields["query"]), fields.get("count", 10))

    def row(self, page, asked):
        return baidu_text(page)

    def wrap(self, rows, asked):
        return _json(_text("\n".join(["details:", *rows])))
