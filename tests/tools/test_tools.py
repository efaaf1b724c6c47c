"""What both frameworks share, through each one's own tool class."""

import copy
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import langchain_websearch
import llamaindex_websearch
from replies import KEY, answer, fake, rows
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.providers import BUILT_IN, Tavily
from websearch_core.testing.loopback import Response


class LangChain:
    module = langchain_websearch

    def call(self, tool, /, **arguments):
        message = tool.invoke({"type": "tool_call", "id": "c1", "name": tool.name, "args": arguments})
        return message.content, message.artifact, message.status == "error"

    def openai(self, tool):
        from langchain_core.utils.function_calling import convert_to_openai_tool

        return convert_to_openai_tool(tool)

    def both(self, **clients):
        return self.module.WebToolkit(**clients).get_tools()

    def hints(self, tool):
        return tool.metadata


class LlamaIndex:
    module = llamaindex_websearch

    def call(self, tool, /, **arguments):
        output = tool.call(**arguments)
        return output.content, output.raw_output, output.is_error

    def openai(self, tool):
        return tool.metadata.to_openai_tool()

    def both(self, **clients):
        return self.module.WebToolSpec(**clients).to_tool_list()

    def hints(self, tool):
        return tool.metadata.annotations


@pytest.fixture(params=[LangChain(), LlamaIndex()], ids=["langchain", "llamaindex"])
def kit(request):
    return request.param


def properties(kit, tool):
    return kit.openai(tool)["function"]["parameters"]["properties"]


def test_both_tools_work_with_no_arguments_and_are_read_only(kit):
    tools = kit.both()
    assert [kit.openai(tool)["function"]["name"] for tool in tools] == ["web_search", "fetch_url"]
    assert all(kit.hints(tool)["readOnlyHint"] for tool in tools)
    assert list(properties(kit, tools[1])) == ["url", "find", "start"]


def test_the_schema_is_plain_and_small_even_with_every_engine(kit):
    engines = [fake(engine.name) for engine in BUILT_IN]
    search, fetch = kit.both(search=WebSearch(engines))
    assert len(json.dumps(kit.openai(search))) <= 1300
    assert len(properties(kit, search)) == 7
    assert properties(kit, search)["engine"]["enum"] == ["auto", *(engine.name for engine in engines)]
    for tool in (search, fetch):
        assert "\n" not in kit.openai(tool)["function"]["description"]
        for argument in properties(kit, tool).values():
            assert argument["type"] in ("string", "integer", "boolean", "array")
            assert set(argument) <= {"type", "description", "default", "enum", "items"}


def test_a_model_cannot_name_an_engine_outside_the_chain(kit, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", "http://127.0.0.1:9")
    tool = kit.module.WebSearchTool()
    assert properties(kit, tool)["engine"]["enum"] == ["auto", "searxng"]
    text, artifact, failed = kit.call(tool, query="tea", engine="duckduckgo")
    assert failed
    assert "must be one of auto, searxng" in text
    assert artifact["attempts"] == []


def test_with_no_engine_the_tool_is_not_offered(kit):
    web = WebSearch(keyless=False)
    assert [kit.openai(tool)["function"]["name"] for tool in kit.both(search=web)] == ["fetch_url"]
    assert "No search engine is available" in kit.call(kit.module.WebSearchTool(client=web), query="tea")[0]


def test_a_tool_that_loses_its_engine_says_so(kit, serve):
    tokens = iter([KEY])
    tool = kit.module.WebSearchTool(
        client=WebSearch([Tavily(lambda: next(tokens, None), base_url=serve(answer("a")).url)])
    )
    assert not kit.call(tool, query="one")[2]
    assert "sign in again\nTrying again will not help" in kit.call(tool, query="two")[0]


def test_the_models_choice_falls_back_unless_the_developer_says_otherwise(kit):
    engines = [fake("a"), fake("b", fail="unavailable")]
    tool = kit.module.WebSearchTool
    assert kit.call(tool(client=WebSearch(engines)), query="tea", engine="b")[1]["providers_tried"] == ["b", "a"]
    for strict in (tool(client=WebSearch(engines), fallback=False), tool(client=WebSearch(engines, fallback=False))):
        assert kit.call(strict, query="tea", engine="b")[1]["providers_tried"] == ["b"]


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
    assert "[2] About y" in text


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
    "x",
]


@given(arguments=st.dictionaries(st.sampled_from(NAMES), anything, max_size=4))
def test_no_arguments_can_crash_a_tool(kit, arguments):
    for tool in kit.both(search=WebSearch([fake("a")]), fetch=WebFetch(deny="*")):
        text, artifact, _ = kit.call(tool, **{"query": "tea", "url": "https://a.example", **arguments})
        assert text.encode()
        assert json.loads(json.dumps(artifact, ensure_ascii=False, allow_nan=False).encode()) == artifact


def test_raising_mode(kit):
    search, fetch = kit.both(search=WebSearch([fake("a", fail="quota")]), raise_errors=True)
    with pytest.raises(SearchError):
        kit.call(search, query="tea")
    with pytest.raises(FetchError):
        kit.call(fetch, url="file:///etc/hostname")


def test_kimi_style_is_never_empty(kit):
    tool = kit.module.WebSearchTool(client=WebSearch([fake("a", results={"tea": rows("a")})]), style="kimi")
    assert kit.call(tool, query="tea")[0] == "Title: About a\nDate: \nURL: https://a.example/\nSummary: Text on a\n\n"
    assert kit.call(tool, query="coffee")[0].startswith("No results")


def test_no_output_passes_50000_characters(kit, serve):
    long = [{"title": "t" * 900, "url": f"https://a.example/{n}{'x' * 1900}", "snippet": "s" * 900} for n in range(20)]
    pages = WebFetch(allow_networks="127.0.0.1", max_chars=10**6)
    search, fetch = kit.both(search=WebSearch([fake("a", results=long)]), fetch=pages)
    assert len(kit.call(search, query="tea", max_results=20)[0]) == 50_000
    text, artifact, _ = kit.call(
        fetch, url=serve(Response("word " * 30_000, headers={"content-type": "text/plain"})).url
    )
    assert len(text) <= 50_000
    assert text.endswith(artifact["content"])
    assert artifact["next_start"] == len(artifact["content"])


def test_tools_copy_and_pickle_and_show_no_key(kit, serve):
    tool = kit.module.WebSearchTool(client=WebSearch([Tavily(KEY, base_url=serve(answer("a")).url)]), max_results=1)
    assert kit.call(tool, query="first")[1]["provider"] == "tavily"
    for clone in (copy.deepcopy(tool), pickle.loads(pickle.dumps(tool))):
        assert kit.call(clone, query="tea")[1]["provider"] == "tavily"
        assert kit.openai(clone) == kit.openai(tool)
    assert KEY not in repr(tool) + repr(vars(tool))


def test_a_misspelt_setting_is_refused_without_echo(kit):
    with pytest.raises(ValueError, match="api_kye") as error:
        kit.module.WebSearchTool(api_kye=KEY)
    assert KEY not in str(error.value)


def test_include_content_obeys_the_toolkits_fetch_policy(kit, sandbox):
    web = WebSearch([sandbox.engine()])
    for pages, readable in [(sandbox.fetcher(), True), (WebFetch(allow_networks="127.0.0.1", deny="*/pages/*"), False)]:
        search, _ = kit.both(search=web, fetch=pages)
        assert bool(kit.call(search, query="tea", include_content=True)[1]["results"][0]["content"]) == readable


def test_an_error_names_an_argument_that_was_misnamed(kit):
    assert "ignored: q." in kit.call(kit.module.WebSearchTool(client=WebSearch([fake("a")])), q="tea")[0]


def test_both_retrievers_take_search_arguments_and_refuse_others(kit):
    web = WebSearch([fake("a", results=rows("x", "y", "z"))])
    retriever = kit.module.WebSearchRetriever(client=web, exclude_domains="x.example", max_results=1)
    [found] = retriever.invoke("tea") if isinstance(kit, LangChain) else retriever.retrieve("tea")
    assert found.metadata["source"] == "https://y.example/"
    with pytest.raises(ValueError, match="Did you mean 'time_range'"):
        kit.module.WebSearchRetriever(client=web, timerange="day")
