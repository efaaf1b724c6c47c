"""What a call gives back, and what a tool keeps to itself."""

import copy
import pickle

import pytest

from replies import KEY, answer, fake, rows
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing import FakeEngine
from websearch_core.testing.loopback import Response
from websearch_core.tools.catalogue import Catalogue


def test_a_tool_that_loses_its_engine_says_so(kit, serve):
    tokens = iter([KEY])
    tool = kit.module.WebSearchTool(
        client=WebSearch([Tavily(lambda: next(tokens, None), base_url=serve(answer("a")).url)])
    )
    assert not kit.call(tool, query="one")[2]
    assert "sign in again\nTrying again will not help" in kit.call(tool, query="two")[0]


def test_raising_mode(kit):
    search, fetch = kit.both(search=WebSearch([fake("a", fail="quota")]), raise_errors=True)
    with pytest.raises(SearchError):
        kit.call(search, query="tea")
    with pytest.raises(FetchError):
        kit.call(fetch, url="file:///etc/hostname")
    with pytest.raises(ValueError, match="max_results") as raised:
        kit.call(search, query="tea", max_results="lots")
    assert raised.type is ValueError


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


def test_include_content_obeys_the_toolkits_fetch_policy(kit, sandbox):
    web = WebSearch([sandbox.engine()])
    for pages, readable in [(sandbox.fetcher(), True), (WebFetch(allow_networks="127.0.0.1", deny="*/pages/*"), False)]:
        search, _ = kit.both(search=web, fetch=pages)
        assert bool(kit.call(search, query="tea", include_content=True)[1]["results"][0]["content"]) == readable


def test_a_search_client_with_its_own_fetch_keeps_it(kit, sandbox):
    search, _ = kit.both(search=WebSearch([sandbox.engine()], fetch=sandbox.fetcher()), fetch=WebFetch(deny="*"))
    assert kit.call(search, query="tea", include_content=True)[1]["results"][0]["content"]


def test_the_structured_form_warns_of_web_text(sandbox):
    tools = Catalogue(WebSearch([sandbox.engine()]), sandbox.fetcher()).by_name
    for result in (tools["web_search"].call("tea"), tools["fetch_url"].call(f"{sandbox.url}/pages/green-tea")):
        assert "untrusted" in result.structured["warning"]
        assert result.structured.items() > result.artifact.items()
    assert "warning" not in tools["fetch_url"].call("").structured


def test_a_bug_in_an_engine_is_not_blamed_on_the_model(kit):
    class Buggy(FakeEngine):
        async def exchange(self, query, wire):
            raise ValueError("a bug")

    tool = kit.module.WebSearchTool(client=WebSearch([Buggy()], since="2026-01-01"), include_domains="a.example")
    with pytest.raises(ValueError, match="a bug"):
        kit.call(tool, query="tea")
    assert "Invalid argument" in kit.call(tool, query="site:b.example tea")[0]
