"""`websearch serve` and `websearch mcp`, as real processes, with the real MCP client."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from mcp import Client, StdioServerParameters

from programs import free_port, running, wait_until
from replies import KEY, answer, status
from websearch_core.testing.loopback import LoopbackServer, Response

SEARCH, FETCH = "/tools/web/websearch/search", "/tools/web/fetch/fetch_content"
COMMAND = [sys.executable, "-m", "websearch_core"]


@pytest.fixture(scope="module")
def engine():
    """Brave always refuses the query, and Tavily does what the query says."""

    def respond(request):
        if request.path == "/page":
            return Response("Hello", headers={"content-type": "text/plain"})
        query = request.json["query"] if request.body else "400"
        if query == "silent":
            server.closed.wait()
        return status(int(query), retry_after=99) if query.isdigit() else answer("a", "b", "c")

    with LoopbackServer(respond) as server:
        server.environment = {"PATH": os.environ["PATH"], "WEBSEARCH_PRIORITY": "brave,tavily"}
        for name in ("BRAVE", "TAVILY"):
            server.environment |= {f"{name}_API_KEY": KEY, f"WEBSEARCH_{name}_URL": server.url}
        yield server


@contextlib.contextmanager
def serving(engine, *options, **environment):
    port = free_port()
    command = [*COMMAND, "serve", "--port", port, *options]
    with (
        running(command, port, env=engine.environment | environment),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def http(engine):
    with serving(engine, "--allow-network", "127.0.0.1/32") as client:
        yield client


def test_routes(http, engine):
    found = http.post(
        SEARCH, json={"query": "tea", "count": 2, "engine": "auto", "fallback": False, "timeout": 10}
    ).json()
    assert (len(found["results"]), found["providers_tried"]) == (2, ["brave", "tavily"])
    assert http.post("/tools/web/websearch/list_engines").json()["tavily"] is True
    assert http.post(FETCH, json={"url": f"{engine.url}/page"}).json()["content"] == "Hello"
    assert http.get("/health").json()["status"] == "ok"
    paths = http.get("/openapi.json").json()["paths"]
    assert {"query", "count"} <= set(
        paths[SEARCH]["post"]["requestBody"]["content"]["application/json"]["schema"]["properties"]
    )
    assert "/tools/search_tavily" not in paths
    assert [tool["name"] for tool in http.post("/tools/discover_tools", json={"query": "tavily"}).json()["tools"]] == [
        "search_tavily"
    ]
    assert http.post("/tools/search_tavily", json={"query": "tea"}).json()["providers_tried"] == ["tavily"]


@pytest.mark.parametrize(
    ("path", "body", "code"),
    [
        (SEARCH, {"query": " "}, 422),
        (SEARCH, ["tea"], 422),
        (SEARCH, {"query": "tea", "engine": "duckduckgo"}, 422),
        (SEARCH, {"query": "tea", "engine": "tavily", "base_url": "http://127.0.0.1:9"}, 422),
        (SEARCH, {"query": "tea", "headers": {"a": "b"}}, 422),
        (SEARCH, {"query": "x" * 70_000}, 413),
        (FETCH, {"url": "http://127.0.0.2/"}, 403),
        (FETCH, {"url": "http://127.0.0.2/", "allow_networks": ["127.0.0.0/8"]}, 422),
        ("/tools/search_tavily", {"query": "tea", "search_depth": "abyssal"}, 422),
    ],
)
def test_refusals(http, path, body, code):
    response = http.post(path, json=body)
    assert response.status_code == code
    assert response.json()["error"]


def test_a_body_without_a_length_is_capped_too(http):
    assert http.post(SEARCH, content=iter([b" " * 40_000] * 2)).status_code == 413


@pytest.mark.parametrize("path", [SEARCH, "/mcp"])
def test_host_and_origin_are_checked(http, path):
    assert http.post(path, headers={"host": "evil.example"}).status_code == 421
    for origin in ("https://evil.example", "null"):
        assert http.post(path, headers={"origin": origin}).status_code == 403


def test_failures_have_fitting_statuses_and_their_attempts(engine):
    with serving(engine) as http:
        alone = {"engine": "tavily", "fallback": False}
        assert http.post(SEARCH, json={"query": "silent", "timeout": 0.1, **alone}).status_code == 504
        limited = http.post(SEARCH, json={"query": "429", **alone})
        assert (limited.status_code, limited.headers["retry-after"]) == (429, "99")
        mixed = http.post(SEARCH, json={"query": "tea"})
        assert (mixed.status_code, [a["outcome"] for a in mixed.json()["attempts"]]) == (502, ["rejected", "skipped"])


def test_a_token_and_a_cap_on_requests_under_way(engine):
    with serving(engine, "--max-requests", 1, WEBSEARCH_TOKEN="open-sesame") as http, ThreadPoolExecutor() as threads:
        for path in (SEARCH, "/mcp"):
            assert http.post(path, headers={"authorization": "Bearer wrong"}).status_code == 401
        assert http.get("/health").is_success
        http.headers["authorization"] = "Bearer open-sesame"
        before = len(engine.requests)
        slow = threads.submit(http.post, SEARCH, json={"query": "silent", "timeout": 2})
        wait_until(lambda: len(engine.requests) > before)
        assert http.post(SEARCH, json={"query": "tea"}).status_code == 503
        slow.result()
        assert http.post(SEARCH, json={"query": "tea"}).is_success


def test_another_address_needs_a_token():
    done = subprocess.run([*COMMAND, "serve", "--host", "0.0.0.0"], capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    assert "WEBSEARCH_TOKEN" in done.stderr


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
        assert "[1] About a" in found.content[0].text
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


def test_a_caller_cannot_unpin_the_engine(engine):
    with serving(engine, WEBSEARCH_ENGINE="brave") as http:
        for more in ({"fallback": True}, {"engine": "tavily"}):
            assert "providers_tried" not in http.post(SEARCH, json={"query": "tea", **more}).json()
        assert http.post(SEARCH, json={"query": "tea"}).json()["providers_tried"] == ["brave"]
        assert http.post("/tools/search_tavily", json={"query": "tea"}).status_code == 404


def test_a_pinned_engine_without_its_key_opens_no_other(engine):
    with serving(engine, WEBSEARCH_ENGINE="serper", WEBSEARCH_SERPER_URL=engine.url) as http:
        assert http.post("/tools/discover_tools", json={}).json()["tools"] == []
        assert http.post("/tools/search_tavily", json={"query": "tea"}).status_code == 404
