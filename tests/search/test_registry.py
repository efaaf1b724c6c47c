"""Which engines get a query, and in what order."""

import pytest

from replies import answer, fake, rows, status
from websearch_core import SearchError, WebSearch
from websearch_core.providers import BUILT_IN, SearXNG
from websearch_core.testing import FakeEngine


def test_two_engines_of_one_kind_get_names_of_their_own(serve):
    web = WebSearch([SearXNG(base_url=serve(status(500)).url), SearXNG(base_url=serve(answer("a")).url)])
    assert web.search("tea").providers_tried == ["searxng", "searxng_2"]


def test_a_renamed_engine_takes_no_others_name_and_its_error_names_a_variable_that_is_read(serve):
    assert repr(WebSearch([fake("a"), fake("a_2"), fake("a")])) == "WebSearch(chain=['a', 'a_2', 'a_3'])"
    web = WebSearch([SearXNG(base_url=serve(status(404)).url) for _ in range(2)])
    with pytest.raises(SearchError, match="WEBSEARCH_SEARXNG_URL"):
        web.search("tea", engine="searxng_2")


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


@pytest.mark.parametrize(
    "environment",
    [{"SEARXNG_URL": "ftp://searx.example"}, {"BRIGHTDATA_API_KEY": "no-zone"}, {"SEARXNG_API_KEY": "no-url"}],
)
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


def test_the_chain_prefers_an_engine_that_honours_the_filter(sandbox):
    assert WebSearch([sandbox.engine(), fake("b")]).search("tea", time_range="week").providers_tried == ["b"]
    found = WebSearch([sandbox.engine(), fake("b", fail="auth")]).search("tea", time_range="week")
    assert "cannot apply time_range=week" in found.to_text()


def test_an_engine_for_one_collection_is_no_fallback_for_the_web():
    class Collection(FakeEngine):
        collection = True

    books = Collection(rows("books"), name="books")
    web = WebSearch([fake("a", fail="auth"), books])
    with pytest.raises(SearchError):
        web.search("tea")
    assert not books.queries
    assert web.search("tea", engine="books").provider == "books"
    assert WebSearch([books, fake("a")]).search("tea").provider == "books"
