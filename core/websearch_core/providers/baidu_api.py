"""Baidu's search for programs, over REST and MCP."""

import re
from collections.abc import Iterator
from typing import Any

from ..services import DATES, DOMAINS, Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.mcp import McpClient, McpEngine
from ..services.messages import Outcome
from ..services.query import day_after
from ..services.sending import fields
from ..text.typed import dig

_CODES: dict[str, Outcome] = {"216003": "auth", "400": "rejected", "InvalidArgument": "rejected"}
_TOOLS = ("webSearch", "AIsearch", "chatCompletions")
_CODE = re.compile(r"\b(?:216003|InvalidArgument|(?:QUOTA|BILLING)_\w+)")  # as quoted in a tool's error
# A title may run over several lines, none of which opens with a label.
_TITLE = r".*(?:(?:\n(?![ \t]*(?:Title|Content|URL):).*){1,10}(?=\n[ \t]*Content:))?"
_START = re.compile(rf"^[ \t]*(?:details:\s*)?Title:(?={_TITLE}\n[ \t]*(?:Content|URL):)", re.MULTILINE)
_HIT = re.compile(rf"(?P<title>{_TITLE})\n(?:[ \t]*Content:(?P<text>(?s:.*))\n)?[ \t]*URL:(?P<url>.*)")


def _qianfan_failure(reply: Reply, code: object) -> Failure | None:
    """Qianfan's error codes, which may be numbers or text and may come with HTTP 200."""
    code = str(code or "")
    if code in _CODES or code.startswith(("QUOTA", "BILLING")):
        return Failure(_CODES.get(code, "quota"))
    return Failure("unavailable") if reply.status == 200 and code not in ("", "0", "200") else None


def _days(query: Query) -> dict[str, str] | None:
    if query.has_dates:
        first, last = query.closed_range
        return {"gte": first.isoformat(), "lt": day_after(last).isoformat()}
    return {"gte": "now/d", "lte": "now/d"} if query.time_range == "day" else None  # the recency filter has no day


class BaiduAPI(Provider):
    """Baidu's search through the Qianfan REST API."""

    name = "baidu_api"
    label = "Baidu Qianfan"
    url = "https://qianfan.baidubce.com"
    path = "/v2/ai_search/web_search"
    key_variables = ("BAIDU_API_KEY",)
    filters = DOMAINS | {"time_range", *DATES}
    max_domains = 20
    max_chars = 72
    wide_chars = True
    chinese = True
    date_fields = ("page_time",)
    request_id_paths = ("request_id", "requestId")
    options = {"edition": ("standard", "lite")}
    row_paths = ("references",)
    empty_if = ("request_id",)
    hit_paths = {"snippet": "content", "date": "date", "site_name": "website"}

    def build(self, query: Query) -> Call:
        days = _days(query)
        return Call(
            json={
                "messages": [{"role": "user", "content": query.text}],
                "search_source": "baidu_search_v2",
                "resource_type_filter": [{"type": "web", "top_k": query.count}],
                "search_recency_filter": None if days else query.time_range,
                "search_filter": {"match": {"site": query.include_domains}, "range": {"page_time": days}},
                "block_websites": query.exclude_domains,
            }
        )

    def failure(self, reply: Reply) -> Failure | None:
        return _qianfan_failure(reply, reply.get("code")) or super().failure(reply)


class BaiduMCP(McpEngine):
    """Baidu's MCP servers. An address that ends in `/sse` gets the SSE transport, any other streamable HTTP."""

    name = "baidu_mcp"
    label = "Baidu MCP"
    url = "https://qianfan.baidubce.com/v2/tools/web-search/mcp"
    other_hosts = ("appbuilder.baidu.com",)  # Baidu documents this one with http://
    key_variables = ("BAIDU_MCP_API_KEY", "AIPPT_BAIDU_MCP_API_KEY")
    max_chars = 72
    wide_chars = True
    chinese = True
    usual_seconds = 2.5
    request_id_paths = ("request_id", "requestId")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._sse = self._address is not None and self._address.path.rstrip("/").endswith("/sse")
        if self._sse:
            self.auth = ("?api_key", "Bearer {}")

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        client = McpClient(wire)
        async with client.sse_session(self.endpoint(None)) if self._sse else client.streamable_session():
            tool = await self._choose_tool(client)
            web = [{"type": "web", "top_k": query.count}]
            count = {"count": query.count} if tool == "webSearch" else {"resource_type_filter": web}
            return await client.call_tool(tool, fields({"query": query.text, **count}, query.extra))

    async def _choose_tool(self, client: McpClient) -> str:
        if self._sse:
            return "AIsearch"
        if "/web-search/" in self.address.path:
            return "webSearch"
        offered = [dig(tool, "name") for tool in (await client.request("tools/list", {})).rows("result.tools")]
        if tool := next((name for name in _TOOLS if name in offered), None):
            return tool
        raise Failure("misconfigured", "the server offers no Baidu search tool; check its address")

    def parse(self, reply: Reply) -> Iterator[Hit]:
        reply.rows("result.content")
        text = self.tool_text(reply)
        hits = [hit for block in _START.split(text)[1:] if (hit := _HIT.match(block))]
        if not hits and text.strip() not in ("", "details:"):  # its words for no results are not known
            raise Failure("bad_reply")
        for hit in hits:
            yield Hit(hit["title"], hit["url"], hit["text"])

    def failure(self, reply: Reply) -> Failure | None:
        code = _CODE.search(self.error_text(reply))
        return _qianfan_failure(reply, code[0] if code else reply.get("code")) or super().failure(reply)
