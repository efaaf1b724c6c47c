"""How a model's arguments meet the developer's settings."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kits import properties

from reading import FILLER, Given, pages
from replies import KEY, fake, rows
from websearch_core import WebFetch, WebSearch
from websearch_core.tools.catalogue import Catalogue


def test_the_models_choice_falls_back_unless_the_developer_says_otherwise(kit):
    engines = [fake("a"), fake("b", fail="unavailable")]
    tool = kit.module.WebSearchTool
    assert kit.call(tool(client=WebSearch(engines)), query="tea", engine="b")[1]["providers_tried"] == ["b", "a"]
    for strict in (tool(client=WebSearch(engines), fallback=False), tool(client=WebSearch(engines, fallback=False))):
        assert kit.call(strict, query="tea", engine="b")[1]["providers_tried"] == ["b"]


def test_an_engine_that_is_fixed_falls_back_only_if_the_developer_says_so(kit):
    def tried(client, **fixed):
        web = WebSearch([fake("a"), fake("b", fail="unavailable")], **client)
        return kit.call(kit.module.WebSearchTool(client=web, **fixed), query="tea", engine="a")[1]["providers_tried"]

    assert tried({}, engine="b") == tried({"engine": "b"}) == ["b"]
    assert tried({}, engine="b", fallback=True) == ["b", "a"]


def test_settings_are_read_as_people_type_them(kit, sandbox):
    off = {"raise_errors": "false", "citations": " No ", "known_urls_only": "'False'"}
    search, fetch = kit.both(search=WebSearch([fake("a")]), fetch=sandbox.fetcher(), style=" Numbered ", **off)
    assert "[1] About a" in kit.call(search, query="tea")[0]
    assert [kit.call(fetch, url=f"{sandbox.url}/pages/{name}")[2] for name in ("green-tea", "gone")] == [False, True]
    with pytest.raises(ValueError, match="known_urls_only"):
        kit.both(known_urls_only="maybe")


@pytest.mark.parametrize(
    ("find", "read_as"), [(None, ""), ("null", ""), (" None ", ""), ('""', ""), ("NULL", "NULL"), ("`None`", "`None`")]
)
def test_a_model_can_look_for_the_word_null_in_capitals_or_quotes(kit, find, read_as):
    tool = kit.module.FetchURLTool(client=pages(fetchers=[Given("It gives None, or NULL.")]))
    assert kit.call(tool, url="http://127.0.0.1/", find=find)[1]["find"] == read_as


def test_what_the_developer_fixes_cannot_be_overridden(kit):
    web = WebSearch([fake("a"), fake("b", results=rows("x", "docs.x", "y", "z"))], exclude_domains=["z.example"])
    tool = kit.module.WebSearchTool(client=web, engine="b", max_results=2, include_domains=["x.example", "z.example"])
    assert list(properties(kit, tool)) == ["query", "time_range", "include_content"]
    text, artifact, _ = kit.call(
        tool, query="tea", engine="a", max_results=9, include_domains=["y.example"], timeout=999
    )
    assert [result["site_name"] for result in artifact["results"]] == ["x.example", "docs.x.example"]
    assert "ignored: engine, max_results, include_domains, timeout" in text
    assert kit.call(tool, query="site:y.example tea")[2]


def test_neutral_and_sloppy_arguments(kit):
    engine = fake("a", results=rows("x", "y", "z"))
    tool = kit.module.WebSearchTool(client=WebSearch([engine], time_range="year"))
    sloppy = {"max_results": "2", "engine": "Auto", "time_range": "any", "include_domains": [], "exclude_domains": None}
    text, artifact, failed = kit.call(tool, query="tea", include_content="false", **sloppy)
    assert (len(artifact["results"]), artifact["notes"], failed, engine.queries[0].time_range) == (2, [], False, "year")
    assert f"[{artifact['results'][1]['id']}] About y" in text


@pytest.mark.parametrize(
    ("arguments", "cause"), [({}, "query: is blank"), ({"query": "tea", "max_results": "lots"}, "max_results")]
)
def test_a_bad_argument_is_an_error_result(kit, arguments, cause):
    text, artifact, failed = kit.call(kit.module.WebSearchTool(client=WebSearch([fake("a")])), **arguments)
    assert (failed, artifact["type"], artifact["retryable"]) == (True, "search_error", False)
    assert text.startswith("Error:")
    assert cause in text


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)
NAMES = [
    "query",
    "max_results",
    "engine",
    "time_range",
    "include_domains",
    "exclude_domains",
    "url",
    "find",
    "start",
    "whole_page",
    "x",
]


@given(arguments=st.dictionaries(st.sampled_from(NAMES), anything, max_size=4))
def test_no_arguments_can_crash_a_tool(kit, arguments):
    for tool in kit.both(search=WebSearch([fake("a")]), fetch=WebFetch(deny="*")):
        text, artifact, _ = kit.call(tool, **{"query": "tea", "url": "https://a.example", **arguments})
        assert text.encode()
        assert json.loads(json.dumps(artifact, ensure_ascii=False, allow_nan=False).encode()) == artifact


def test_a_misspelt_setting_is_refused_without_echo(kit):
    with pytest.raises(ValueError, match="api_kye") as error:
        kit.module.WebSearchTool(api_kye=KEY)
    assert KEY not in str(error.value)


def test_an_error_names_an_argument_that_was_misnamed(kit):
    assert "ignored: q." in kit.call(kit.module.WebSearchTool(client=WebSearch([fake("a")])), q="tea")[0]


def test_dates_can_be_fixed_and_are_offered_only_to_programs(kit):
    engine = fake("a")
    tool = kit.module.WebSearchTool(client=WebSearch([engine]), since="2026-01-01", until="2026-06-30")
    assert "ignored: since" in kit.call(tool, query="tea", since="2020-01-01")[0]
    assert (str(engine.queries[0].since), str(engine.queries[0].until)) == ("2026-01-01", "2026-06-30")
    Catalogue(WebSearch([engine]), WebFetch()).full_search.call({"query": "tea", "since": "2025-02-03", "until": ""})
    assert (str(engine.queries[1].since), engine.queries[1].until) == ("2025-02-03", None)


def test_whole_page_keeps_the_menus(kit, sandbox):
    tool, url = kit.module.FetchURLTool(client=sandbox.fetcher()), f"{sandbox.url}/pages/green-tea"
    assert "A sandbox page." not in kit.call(tool, url=url, whole_page=None)[0]
    assert "A sandbox page." in kit.call(tool, url=url, whole_page="true")[0]


def test_the_frameworks_embeddings_rerank_for_both_tools_and_the_retriever_but_not_for_the_clients(kit, serve):
    queries = []
    embeddings = kit.embeddings(queries)
    url = serve("".join(f"<p>Paragraph {n} is about green tea and nothing more.</p>" for n in range(900))).url
    pages = WebFetch(allow_networks="127.0.0.1")
    web = WebSearch([fake("a", results=[{"title": "Tea", "url": url}])], fetch=pages)
    search, fetch = kit.both(search=web, fetch=pages, reranker=embeddings)
    assert kit.call(fetch, url=url, find="tea")[1]["notes"] == []
    assert kit.call(search, query="green", include_content=True)[1]["notes"] == []
    kit.retrieve(kit.module.WebSearchRetriever(client=web, reranker=embeddings, include_content=True), "green tea")
    web.search("paragraph", include_content=True)
    pages.fetch(url, find="paragraph")
    assert queries == ["tea", "green", "green tea"]


def test_a_program_can_lower_the_servers_max_chars_but_not_raise_it(sandbox):
    tool = Catalogue(WebSearch([fake("a")]), WebFetch(allow_networks="127.0.0.1", max_chars=300)).full_fetch
    sizes = [tool.call({"url": f"{sandbox.url}/pages/green-tea", "max_chars": n}).artifact for n in ("100", 9000)]
    assert len(sizes[0]["content"]) <= 100 < len(sizes[1]["content"]) <= 300


@pytest.mark.parametrize("start", ["1200", "1,200", "start=1200", "[start=1200]"])
def test_an_offset_may_be_copied_with_its_label(kit, start):
    tool = kit.module.FetchURLTool(client=pages(fetchers=[Given(FILLER * 5)]))
    assert kit.call(tool, url="http://127.0.0.1/", start=start)[1]["start"] == 1200


@pytest.mark.parametrize("url", ["#to=k3f7a", "../a", "/guide/a", "guide/a", "a.html#top", "k3abcd", "[k3abcd]"])
def test_a_link_that_was_not_joined_to_its_page_is_told_so(kit, url):
    tool = kit.module.FetchURLTool(client=pages(allow="http://127.0.0.1/*"))
    assert "join a relative link" in kit.call(tool, url=url)[0]
    assert "join a relative link" not in kit.call(tool, url="tea.example/a.html")[0]
