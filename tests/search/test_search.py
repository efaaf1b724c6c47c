"""The chain: modes, routing, retries and deadlines."""

import json
import logging
import pickle

import pytest

from programs import free_port
from replies import KEY, SILENCE, answer, fake, outcomes, rows, status
from websearch_core import QueryRefused, SearchError, SearchResponse, WebSearch
from websearch_core.providers import BUILT_IN, Brave, DuckDuckGo, SearXNG, Tavily
from websearch_core.testing.loopback import Response


def tavily(server, **options):
    return Tavily(KEY, base_url=server.url, **options)


def test_the_second_engine_answers_and_the_caller_sees_it(serve):
    events = []
    web = WebSearch([tavily(serve(status(429, retry_after=30))), SearXNG(base_url=serve(answer("a", "b")).url)])
    found = web.search("tea", on_event=events.append)
    assert [result.url for result in found] == ["https://a.example/", "https://b.example/"]
    assert (found.provider, found.providers_tried, found[0].provider) == ("searxng", ["tavily", "searxng"], "searxng")
    assert outcomes(found) == [("tavily", "rate_limited"), ("searxng", "ok")]
    assert [(e["type"], e["provider"]) for e in events] == [
        ("searching", "tavily"),
        ("fallback", "searxng"),
        ("answered", "searxng"),
    ]
    assert "SearXNG (tavily: rate_limited)" in found.to_text()
    assert SearchResponse.from_artifact(json.loads(json.dumps(found.to_artifact()))) == found


def test_an_empty_answer_moves_on_and_a_failure_is_never_empty():
    assert WebSearch([fake("a", results=[]), fake("b")]).search("tea").provider == "b"
    found = WebSearch([fake("a", results=[]), fake("b", fail="blocked")]).search("tea")
    assert not found
    assert "b did not answer" in found.to_text()
    with pytest.raises(SearchError, match=r"(?s)a \(auth\).*b \(blocked\).*rewording will not help") as error:
        WebSearch([fake("a", fail="auth"), fake("b", fail="blocked")]).search("tea")
    assert not error.value.retryable
    assert outcomes(pickle.loads(pickle.dumps(error.value))) == [("a", "auth"), ("b", "blocked")]


def test_a_named_engine_stands_alone_unless_fallback_is_asked_for():
    web = WebSearch([fake("a"), fake("b", fail="unavailable")])
    with pytest.raises(SearchError) as error:
        web.search("tea", engine=" B ")
    assert outcomes(error.value) == [("b", "unavailable")]
    assert web.search("tea", engine="b", fallback=True).providers_tried == ["b", "a"]


def test_extra_keywords_go_to_the_named_engine_alone(serve):
    first, second = serve(status(400)), serve(answer("a"))
    web = WebSearch([SearXNG(base_url=second.url), tavily(first)])
    web.search("tea", engine="tavily", fallback=True, search_depth="advanced")
    assert first.requests[0].json["search_depth"] == "advanced"
    assert "search_depth" not in second.requests[0].query


def test_two_engines_of_one_kind_get_names_of_their_own(serve):
    web = WebSearch([SearXNG(base_url=serve(status(500)).url), SearXNG(base_url=serve(answer("a")).url)])
    assert web.search("tea").providers_tried == ["searxng", "searxng_2"]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" \u200b ", {}, "blank"),
        (None, {}, "blank"),
        ("x" * 5001, {}, "limit of 5000"),
        (["a", "b"], {}, "one piece of text"),
        ("tea", {"engine": "bravo"}, "Unknown engine 'bravo'"),
        ("tea", {"max_result": 3}, "Did you mean 'max_results'"),
        ("tea", {"max_results": "many"}, "max_results"),
        ("tea", {"timeout": 0}, "timeout"),
        ("tea", {"time_range": "decade"}, "'day', 'week', 'month' or 'year'"),
        ("tea", {"language": "Klingon"}, "language code"),
        ("tea", {"region": "Atlantis"}, "country code"),
        ("tea", {"include_domains": ["not a domain"]}, "not a domain"),
        ("tea", {"include_domains": ["Wikipedia"]}, "write it like python.org"),
        ("site:b.example tea", {"include_domains": "a.example"}, "outside the domains"),
    ],
)
def test_a_bad_argument_is_named(query, options, message):
    with pytest.raises(ValueError, match=message):
        WebSearch([fake("a")]).search(query, **options)


def test_arguments_as_typed_mean_the_same_as_clean_ones():
    engine = fake("a")
    web = WebSearch([engine])
    web.search("tea", max_results=3, time_range="week", include_domains=["a.example"], language="zh-tw", region="gb")
    typed = {"max_results": '"3"', "time_range": " Past Week", "include_domains": '["https://WWW.A.example/"]'}
    found = web.search(
        " tea\n", **typed, language="zh_TW", region="UK", topic="null", engine="AUTO", exclude_domains=None
    )
    assert found.cached
    assert len(engine.queries) == 1


@pytest.mark.parametrize(("asked", "got"), [(0, 1), (-4, 1), (7, 7), (500, 20)])
def test_max_results_is_clamped(asked, got):
    assert (
        len(WebSearch([fake("a", results=rows(*map("s{}".format, range(30))))]).search("tea", max_results=asked)) == got
    )


def test_defaults_come_from_the_constructor_and_then_the_environment(monkeypatch):
    monkeypatch.setenv("WEBSEARCH_MAX_RESULTS", " '2' ")
    monkeypatch.setenv("WEBSEARCH_ENGINE", "B")
    monkeypatch.setenv("WEBSEARCH_TIMEOUT", "")
    engines = [fake("a"), fake("b", results=rows("x", "y", "z"))]
    assert len(WebSearch(engines).search("tea")) == 2
    assert len(WebSearch(engines, max_results=1).search("tea")) == 1
    assert len(WebSearch(engines, max_results=1).search("tea", max_results=3)) == 3
    monkeypatch.setenv("WEBSEARCH_TIMEOUT", "soon")
    with pytest.raises(ValueError, match="WEBSEARCH_TIMEOUT"):
        WebSearch(engines)


@pytest.fixture
def asked(serve, monkeypatch):
    """Points every engine but SearXNG and the closed ones at a server that refuses, and returns who a search met."""
    url = serve(status(400)).url
    for engine in BUILT_IN:
        if engine.url and not engine.closed:
            monkeypatch.setenv(f"WEBSEARCH_{engine.name.upper()}_URL", url)

    def search(query="tea", options=None, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value.format(url=url))
        with pytest.raises(SearchError) as error:
            WebSearch(**options or {}).search(query)
        return error.value.providers_tried

    return search


KEYLESS = ["parallel_free", "exa_free", "tavily_free", "duckduckgo", "baidu"]


def test_keyless_engines_serve_only_when_the_user_agreed(asked):
    assert asked(TAVILY_API_KEY="  ", GOOGLE_API_KEY="for-gemini") == KEYLESS
    assert asked("绿茶") == ["baidu", *KEYLESS[:-1]]
    assert asked(options={"keyless": False}) == []
    assert asked(options={"providers": []}) == []
    assert asked(options={"priority": "brave"}) == []
    assert asked(SEARXNG_URL="{url}/search/") == ["searxng"]
    assert asked(options={"engine": "duckduckgo"}) == ["duckduckgo"]
    assert asked(options={"engine": "duckduckgo", "keyless": False}) == []
    assert asked("绿茶", WEBSEARCH_KEYLESS="Yes") == ["searxng", "baidu", *KEYLESS[:-1]]


@pytest.mark.parametrize("environment", [{"SEARXNG_URL": "ftp://searx.example"}, {"BRIGHTDATA_API_KEY": "no-zone"}])
def test_a_broken_setting_does_not_send_the_query_to_strangers(asked, environment):
    assert asked(**environment) == []


def test_chinese_engines_go_first_for_chinese_unless_an_order_is_given(asked):
    assert asked(BOCHA_API_KEY="k", TAVILY_API_KEY="k") == ["tavily", "bocha"]
    assert asked("Python 异步") == ["bocha", "tavily"]
    assert asked("緑茶の入れ方") == asked("綠茶 녹차") == ["tavily", "bocha"]
    assert asked("绿茶", WEBSEARCH_PRIORITY=" Tavily , BOCHA,") == ["tavily", "bocha"]
    assert asked(options={"priority": ["Exa-Free", "bocha"]}) == ["exa_free", "bocha"]


def test_list_engines(monkeypatch):
    assert WebSearch().list_engines()["duckduckgo"]
    monkeypatch.setenv("BRAVE_SEARCH_API_KEY", "k")
    assert [name for name, usable in WebSearch().list_engines().items() if usable] == ["brave"]
    assert [name for name, usable in WebSearch([fake("a")]).list_engines().items() if usable] == ["a"]


def test_a_lone_engine_is_retried_only_for_what_can_pass(serve):
    flaky = serve(status(503), status(429, retry_after=0), answer("a"))
    assert [outcome for _, outcome in outcomes(WebSearch([tavily(flaky)]).search("tea"))] == [
        "unavailable",
        "rate_limited",
        "ok",
    ]
    for reply, requests in [
        (status(401), 1),
        (status(400), 1),
        (status(432), 1),
        (status(500), 3),
        (status(429, retry_after=90), 1),
    ]:
        server = serve(reply)
        with pytest.raises(SearchError) as error:
            WebSearch([tavily(server)]).search("tea")
        assert len(server.requests) == requests
    assert "Trying again in 90 s may help" in str(error.value)


def test_a_waiting_engine_goes_before_a_retry_which_comes_if_it_fails_too(serve):
    first = serve(status(429, retry_after=0), answer("a"))
    found = WebSearch([tavily(first), fake("b", fail="auth")]).search("tea")
    assert outcomes(found) == [("tavily", "rate_limited"), ("b", "auth"), ("tavily", "ok")]


@pytest.mark.parametrize("hedge", [True, False])
def test_a_silent_engine_leaves_time_for_the_next(serve, hedge):
    found = WebSearch([tavily(serve(SILENCE)), fake("b")], hedge=hedge).search("tea", timeout=1)
    assert outcomes(found) == [("tavily", "timeout"), ("b", "ok")]


def test_a_dripping_reply_does_not_outlive_the_deadline(serve):
    def drip():
        while not server.closed.wait(0.05):
            yield b" "

    server = serve(lambda _: Response(drip()))
    with pytest.raises(SearchError, match="timeout"):
        WebSearch([tavily(server)]).search("tea", timeout=0.5)


def test_a_challenge_pauses_the_engine_and_is_never_cached(serve):
    page = '<div class="web-result"><a class="result__a" href="https://a.example/">A</a></div>'
    server = serve(page, page, Response('<form id="challenge-form"></form>', 202))
    web = WebSearch([DuckDuckGo(base_url=server.url), fake("b")], max_results=1)
    assert [web.search(query).provider for query in ("one", "two")] == ["duckduckgo"] * 2
    assert outcomes(web.search("three")) == [("duckduckgo", "blocked"), ("b", "ok")]
    assert outcomes(web.search("four")) == [("duckduckgo", "skipped"), ("b", "ok")]
    with pytest.raises(SearchError, match=r"(?s)rewording will not help.*for 5 min"):
        web.search("three", engine="duckduckgo")
    assert len(server.requests) == 3


def test_an_error_in_our_own_code_is_not_a_fallback(serve):
    class Broken(Tavily):
        def parse(self, reply):
            raise KeyError("bug")

    with pytest.raises(KeyError):
        WebSearch([Broken(KEY, base_url=serve(answer("a")).url), fake("b")]).search("tea")


def test_the_chain_prefers_an_engine_that_honours_the_filter(sandbox):
    assert WebSearch([sandbox.engine(), fake("b")]).search("tea", time_range="week").providers_tried == ["b"]
    found = WebSearch([sandbox.engine(), fake("b", fail="auth")]).search("tea", time_range="week")
    assert "cannot apply time_range=week" in found.to_text()


def test_query_globs():
    engine = fake("a")
    web = WebSearch([engine], allow="*tea*", deny=["*project x*", "*corp.example*"])
    assert web.search("green TEA")
    for query, options in [("coffee", {}), ("tea ＰＲＯＪＥＣＴ  x", {}), ("tea", {"include_domains": "corp.example"})]:
        with pytest.raises(QueryRefused):
            web.search(query, **options)
    assert len(engine.queries) == 1


def test_a_redirect_that_echoes_the_key_is_masked_in_httpcores_log(serve, caplog):
    caplog.set_level(logging.DEBUG)
    server = serve(status(307, location=f"/moved?key={KEY}"), answer("a"))
    assert WebSearch([tavily(server)]).search("tea")
    assert "/moved?key=REDACTED" in caplog.text


def test_no_secret_shows_anywhere(serve, caplog):
    caplog.set_level(logging.DEBUG)
    echo = serve(lambda request: Response({"detail": str(request.headers)}, 401))
    leaky = serve(answer("a", title=f"Your key is {KEY}"))
    engines = [
        SearXNG(base_url=echo.url.replace("//", "//user:hunter2-password@")),
        Brave(KEY, base_url=f"http://127.0.0.1:{free_port()}/?token=gateway-secret"),
        tavily(leaky),
    ]
    events, web = [], WebSearch(engines)
    found = web.search("tea", on_event=events.append)
    assert echo.requests[0].headers["authorization"].startswith("Basic ")
    assert "searxng (auth)" in caplog.text
    shown = repr([found.to_text(), found.to_artifact(), found, events, web, engines, caplog.text])
    for secret in (KEY, "hunter2", "gateway-secret", echo.requests[0].headers["authorization"][6:]):
        assert secret not in shown


def test_prose_with_the_word_site_is_not_a_filter():
    engine = fake("a")
    web = WebSearch([engine])
    assert web.search("construction site: safety rules")
    assert web.search("rules site: a.example")
    assert [(query.text, query.sites) for query in engine.queries] == [
        ("construction site: safety rules", ()),
        ("rules", ("a.example",)),
    ]


def test_a_dead_key_does_not_hide_a_busy_one(serve):
    busy = iter([status(429, retry_after=0)])
    server = serve(
        lambda request: status(401) if "dead" in request.headers["authorization"] else next(busy, answer("a"))
    )
    assert WebSearch([Tavily(["busy", "dead"], base_url=server.url)]).search("tea")
