"""The ways that people write an engine's address and settings."""

import pytest
from asking import client, error_of, every_engine, start, with_spare
from standins import KEY, STAND_INS

from websearch_core import WebSearch
from websearch_core.providers import (
    BaiduMCP,
    DuckDuckGo,
    Google,
    Jina,
    Kimi,
    KimiCode,
    Parallel,
    SerpApi,
    Serper,
    Tavily,
)
from websearch_core.search.client import registry_of


@every_engine
def test_an_address_may_be_written_in_many_ways(serve, monkeypatch, name):
    service, _ = start(serve, name)
    url, path = service.server.url, service.paths[0]
    whole = url + path
    for address in (f"{url}/", whole, f' "{whole}" ', whole.removeprefix("http://"), url + path.rpartition("/")[0]):
        if name != "baidu_mcp" or "/mcp" in address:  # there the path chooses the server
            assert client(service.provider(address)).search("tea"), address
    monkeypatch.setenv(f"WEBSEARCH_{name.upper()}_URL", whole)
    assert client(type(service.provider(url))(KEY if service.auth else None, **service.settings)).search("tea")


@pytest.mark.parametrize(
    ("name", "ending", "path"), [("brave", "/web/search", "/news/search"), ("serper", "/search", "/news")]
)
def test_a_gateways_prefix_is_kept_on_every_endpoint(serve, name, ending, path):
    prefix, server = "/gateway/res/v1" if name == "brave" else "/gateway", serve({})
    with_spare(STAND_INS[name].provider(f"{server.url}{prefix}{ending}/?team=7"), topic="news")
    assert [(request.path, request.query["team"]) for request in server.requests] == [(prefix + path, "7")]


@pytest.mark.parametrize(
    ("provider", "endpoint"),
    [
        (Tavily(base_url="http://api.tavily.com"), "https://api.tavily.com/search"),
        (Tavily(base_url="gateway.example/tavily"), "https://gateway.example/tavily/search"),
        (Parallel(base_url="http://api"), "http://api/v1/search"),
        (SerpApi(base_url="serpapi.com/search.json"), "https://serpapi.com/search.json"),
        (Jina(), "https://s.jina.ai/"),
        (Serper(base_url="google"), "http://google/search"),
        (Kimi(region="Global"), "https://api.moonshot.ai/v1/tools/search"),
        (Kimi(base_url="http://api.moonshot.ai"), "https://api.moonshot.ai/v1/tools/search"),
        (KimiCode(base_url="api.kimi.ai"), "https://api.kimi.ai/coding/v1/search"),
        (DuckDuckGo(base_url="lite.duckduckgo.com"), "https://lite.duckduckgo.com/lite/"),
        (DuckDuckGo(base_url="http://127.0.0.1:1/lite/"), "http://127.0.0.1:1/lite/"),
        (BaiduMCP(base_url="http://appbuilder.baidu.com/v2/mcp/sse"), "https://appbuilder.baidu.com/v2/mcp/sse"),
    ],
)
def test_where_an_address_leads(provider, endpoint):
    assert provider.endpoint(None) == endpoint


def test_a_closed_engine_joins_the_chain_only_through_a_gateway(monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_CSE_ID", "engine-id")
    for address, joins in (("", False), ("https://www.googleapis.com", False), ("http://127.0.0.1:1", True)):
        monkeypatch.setenv("WEBSEARCH_GOOGLE_URL", address)
        assert any(isinstance(engine, Google) for engine in registry_of(WebSearch()).chain()) == joins


@pytest.mark.parametrize(
    ("name", "setting", "variable"), [("brightdata", "zone", "BRIGHTDATA_ZONE"), ("google", "cx", "GOOGLE_CSE_ID")]
)
def test_a_missing_setting_is_named_before_anything_is_sent(serve, name, setting, variable):
    service, web = start(serve, name, **{setting: None})
    assert variable in str(error_of(web))
    assert service.server.requests == []
