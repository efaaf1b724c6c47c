"""What only some engines do, and the ways that people write an address."""

import json

import pytest
from asking import answering, client, error_of, every_engine, start, urls, with_spare
from standins import KEY, STAND_INS
from standins.result_pages import mobile_block

from websearch_core import WebSearch
from websearch_core.providers import (
    Baidu,
    BaiduMCP,
    DuckDuckGo,
    Google,
    Kimi,
    KimiCode,
    Parallel,
    Query,
    Serper,
    Tavily,
)
from websearch_core.runtime.context import Clock
from websearch_core.search.client import registry_of
from websearch_core.testing.loopback import Response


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


def test_searxng_with_json_off_says_so_once(serve):
    server = serve(lambda request: Response("Forbidden", 403 if request.query.get("format") == "json" else 200))
    message = str(error_of(client(STAND_INS["searxng"].provider(server.url))))
    assert "`json` under `search.formats`" in message
    assert ("key" in message, len(server.requests)) == (False, 1)


def test_searxng_behind_a_proxy_gets_its_credentials(serve, monkeypatch):
    server = serve(STAND_INS["searxng"]())
    monkeypatch.setenv("SEARX_HOST", server.url.replace("//", "//ann:p%40ss@") + "/search/")
    monkeypatch.setenv("SEARXNG_API_KEY", KEY)
    assert WebSearch(keyless=False).search("tea").provider == "searxng"
    headers = server.requests[0].headers
    assert (headers["Authorization"], headers["X-API-Key"]) == ("Basic YW5uOnBAc3M=", KEY)


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_kimi_code_asks_for_a_token_before_each_request(serve, kind):
    tokens = iter([KEY, "expired-token-1"])

    async def later():
        return next(tokens)

    service, web = start(serve, "kimi_code", api_key=later if kind == "async" else lambda: next(tokens))
    assert web.search("tea")
    assert "sign in again" in str(error_of(web))
    assert service.server.requests[1].headers["Authorization"] == "Bearer expired-token-1"


@pytest.mark.parametrize("source", [lambda: None, lambda: int("secret-in-a-message")])
def test_kimi_code_without_a_token_sends_nothing(serve, source):
    service, web = start(serve, "kimi_code", api_key=source)
    error = error_of(web)
    assert (error.outcome, "secret" in str(error), service.server.requests) == ("auth", False, [])


def test_kimi_code_gets_an_honest_name_and_the_call_id(serve):
    service, web = start(serve, "kimi_code")
    web.search("tea", tool_call_id="call_7\r\n")
    web.search("tea")
    headers = [request.headers for request in service.server.requests]
    assert [each["X-Msh-Tool-Call-Id"] for each in headers] == ["call_7", None]
    assert headers[0]["User-Agent"].startswith("websearch-tools/")
    assert "X-Msh-Platform" not in headers[0]


def test_scrapeless_is_polled_until_its_task_is_done(serve, monkeypatch):
    waits = []

    async def sleep(clock, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Clock, "sleep", sleep)
    service, web = start(serve, "scrapeless")
    service.waits = 2
    assert len(web.search("tea")) == 5
    assert ([request.method for request in service.server.requests], waits) == (["POST", "GET", "GET"], [1, 1])


def test_a_scrapeless_task_that_never_ends_is_a_timeout(serve):
    service, web = start(serve, "scrapeless")
    service.waits = 1000
    assert error_of(web, timeout=0.3).outcome == "timeout"


def test_exa_page_text_cannot_end_its_hit(serve):
    service, web = start(serve, "exa_free")
    service.index[0] |= {"title": "N/A", "snippet": "front matter\n\n---\n\ntitle: Not a hit\n\n---\n\nTitle: Nor this"}
    found = web.search("tea", max_results=2)
    assert urls(found) == [each["url"] for each in service.index[:2]]
    assert (found[0].title, found[0].snippet[-8:]) == ("docs.example", "Nor this")


def baidu_results(serve, *blocks):
    page = Response(
        f'<title>百度安全验证 - 百度</title><div id="results">{"".join(blocks)}</div>', headers={"Date": NOW}
    )
    return client(answering(serve, "baidu", page)).search("百度安全验证", max_results=20)


NOW = "Tue, 10 Nov 2026 18:00:00 GMT"  # already the 11th in Beijing


def test_baidu_mobile_markup(serve):
    lines = {"summaryData": {"generalLines": [{"data": [{"text": "<em>绿茶</em>的泡法"}], "prefixTime": "前天15:25"}]}}
    found = baidu_results(
        serve,
        mobile_block("https://a.example/?x=1&y=2", f"<h3>甲</h3><!--s-data:{json.dumps(lines)}-->", "www_struct"),
        mobile_block(
            "https://b.example/", '<p class="cu-title">乙</p><!--s-data:{"summaryData":{"summaryText":"摘要"}}-->'
        ),
        """<div class="c-result" tpl="www_specific" data-log='{"mu":"https://c.example/"}'><h3>丙</h3></div>""",
        mobile_block(
            "https://baike.baidu.com/item/茶",
            '<h3>丁<span>听</span></h3><span class="prefix-time_x">1小时前</span>'
            '<span class="summary-text_x">关于<em>广告</em><span>暂停</span><i>收听</i></span>',
            "bk_polysemy_san",
        ),
    )
    assert [(result.title, result.url, result.snippet, result.date) for result in found] == [
        ("甲", "https://a.example/?x=1&y=2", "绿茶的泡法", "2026-11-09"),
        ("乙", "https://b.example/", "摘要", ""),
        ("丙", "https://c.example/", "", ""),
        ("丁", "https://baike.baidu.com/item/茶", "关于广告", "2026-11-11"),
    ]


def test_baidu_ads_and_cards_are_left_out(serve):
    title = "<h3>茶</h3>"
    found = baidu_results(
        serve,
        mobile_block("https://ad.example/1", title, classes="ec_wise_ad"),
        mobile_block("https://ad.example/2", f"{title}<span>广告</span>"),
        mobile_block("https://ad.example/3", f'<a href="https://m.baidu.com/baidu.php?url=1">{title}</a>'),
        mobile_block("https://card.example/", title, "wenda_generate"),
        *(
            mobile_block(url, title)
            for url in ("", "null", "http://nourl.ubs.baidu.com/5", "http://a.lightapp.baidu.com")
        ),
        '<div class="c-result" tpl="www_index" data-log="{broken"></div>',
        mobile_block("https://baijiahao.baidu.com/s?id=1", title),
    )
    assert urls(found) == ["https://baijiahao.baidu.com/s?id=1"]


def test_baidus_desktop_address_gets_desktop_fields():
    call = Baidu(base_url="www.baidu.com").build(Query("茶"))
    assert (call.params["wd"], "Mobile" in call.headers["User-Agent"]) == ("茶", False)


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *(
            (written, "2024-06-04")
            for written in (
                *("2024-06-04", "2024-06-04T23:55:04.000Z", "2024-06-04T00:00:00.0000000", "2024-06-04 18:02:00"),
                *("2024-06-04T01:17:00+08:00", "Tue, 04 Jun 2024 17:00:00 GMT", "Jun 4, 2024", "June 4, 2024"),
                *("4 June 2024", "2024年6月4日", "2024/6/4", 1717500000),
            )
        ),
        *[("39 minutes ago", "2026-11-10"), ("an hour ago", "2026-11-10"), ("20 hours ago", "2026-11-09")],
        *[("1 day ago", "2026-11-09"), ("2 weeks ago", "2026-10-27"), ("Yesterday", "2026-11-09")],
        *[("4小时前", "2026-11-10"), ("刚刚", "2026-11-11"), ("昨天 08:00", "2026-11-10"), ("前天15:25", "2026-11-09")],
        *[("3天前", "2026-11-08"), ("1个月前", "2026-10-12"), ("11月2日", "2026-11-02"), ("12月25日", "2025-12-25")],
        *((written, "") for written in ("N/A", "", "2024-02-31", "0001-01-01T00:00:00", "soon", True, 12, ["2024"])),
    ],
)
def test_dates(serve, written, date):
    reply = Response({"organic": [{"link": "https://a.example/", "date": written}]}, headers={"Date": NOW})
    assert client(answering(serve, "serper", reply)).search("tea", max_results=1)[0].date == date


@pytest.mark.parametrize(
    ("snippet", "date", "rest"),
    [
        ("Aug 19, 2024 · Steep", "2024-08-19", "Steep"),
        ("6 days ago — Steep", "2026-11-04", "Steep"),
        ("2024年12月4日 — 泡茶", "2024-12-04", "泡茶"),
        ("Today - a good day for tea", "", "Today - a good day for tea"),
        ("May 5, 1821 was the day — he died", "", "May 5, 1821 was the day — he died"),
    ],
)
def test_a_date_is_taken_off_the_start_of_a_snippet(serve, snippet, date, rest):
    reply = Response({"results": [{"url": "https://a.example/", "content": snippet}]}, headers={"Date": NOW})
    found = client(answering(serve, "searxng", reply)).search("tea", max_results=1)
    assert (found[0].date, found[0].snippet) == (date, rest)


@pytest.mark.parametrize(("name", "field"), [("bing", "datePublished"), ("brave", "page_age")])
def test_a_crawl_time_is_not_a_date(serve, name, field):
    service, web = start(serve, name)
    service.spoil = lambda rows: [row | {field: None} for row in rows]
    assert web.search("tea")[0].date == ""


def test_a_wild_clock_on_the_server_costs_only_the_date(serve):
    rows = {"organic": [{"link": "https://a.example/", "date": "今天"}]}
    reply = Response(rows, headers={"Date": "Fri, 31 Dec 9999 23:00:00 GMT"})
    assert client(answering(serve, "serper", reply)).search("tea", max_results=1)[0].date == ""
