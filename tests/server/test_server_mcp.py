"""MCP over HTTP and stdio, with real processes and the real client."""

import json

import pytest
from mcp import Client, StdioServerParameters
from serving import COMMAND, serving, stand_in
from starlette.testclient import TestClient

from replies import fake
from websearch_core import WebSearch
from websearch_core.server import create_app
from websearch_core.server.sessions import MOST_SESSIONS


@pytest.fixture(scope="module")
def engine():
    with stand_in() as server:
        yield server


@pytest.fixture(scope="module")
def http(engine):
    with serving(engine, "--allow-network", "127.0.0.1/32") as client:
        yield client


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
async def test_mcp(http, engine, transport, mode):
    async def progress(step, total, message):
        steps.append(message)

    async def names():
        return [tool.name for tool in (await client.list_tools(cache_mode="bypass")).tools]

    stdio = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=engine.environment)
    steps = []
    async with Client(stdio if transport == "stdio" else f"{http.base_url}/mcp", mode=mode) as client:
        assert await names() == ["web_search", "fetch_url", "discover_tools"]
        assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
        found = await client.call_tool("web_search", {"query": f"tea {mode}"}, progress_callback=progress)
        assert (found.is_error, found.structured_content["provider"]) == (False, "tavily")
        assert "] About a" in found.content[0].text
        assert "brave: rejected; trying Tavily" in steps
        refused = await client.call_tool("fetch_url", {"url": "http://127.0.0.2/"})
        assert (refused.is_error, refused.structured_content["reason"]) == (True, "refused")
        assert (await client.call_tool("nothing", {})).is_error

        [tool] = (await client.call_tool("discover_tools", {"query": "search_depth"})).structured_content["tools"]
        assert "advanced" in tool["input_schema"]["properties"]["search_depth"]["enum"]
        assert ("search_tavily" in await names()) == (transport == "stdio" or mode == "legacy")
        assert not (
            await client.call_tool(tool["name"], {"query": f"deep {mode}", "search_depth": "Advanced"})
        ).is_error
        assert engine.requests[-1].json["search_depth"] == "advanced"


async def test_a_client_that_shows_only_structured_content_shows_the_notice(http, engine):
    async with Client(f"{http.base_url}/mcp") as client:
        for tool, arguments in (("web_search", {"query": "tea"}), ("fetch_url", {"url": f"{engine.url}/page"})):
            shown = json.dumps((await client.call_tool(tool, arguments)).structured_content)
            assert "untrusted" in shown[:200]


async def test_the_style_is_the_operators(engine):
    stdio = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", "--style", "kimi"], env=engine.environment
    )
    async with Client(stdio) as client:
        assert (await client.call_tool("web_search", {"query": "tea"})).content[0].text.startswith("Title: About a")


def test_abandoned_sessions_make_room_for_new_clients():
    def post(method, session=None, **params):
        headers = {"accept": "application/json, text/event-stream", **({"mcp-session-id": session} if session else {})}
        return http.post("/mcp", headers=headers, json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def connect():
        about = {"name": "test", "version": "1"}
        return post("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about).headers[
            "mcp-session-id"
        ]

    with TestClient(create_app(WebSearch([fake("a")])), base_url="http://127.0.0.1") as http:
        busy, abandoned, ended = connect(), connect(), connect()
        http.delete("/mcp", headers={"mcp-session-id": ended})
        others = [connect() for _ in range(MOST_SESSIONS - 2)]
        assert post("ping", busy).status_code == 200
        newcomer = connect()
        statuses = [post("ping", session).status_code for session in (busy, abandoned, others[0], newcomer)]
    assert statuses == [200, 404, 200, 200]
