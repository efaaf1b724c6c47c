"""A request that the cassette lacks ends the test, whatever would fall back from a failure."""

import logging

import pytest
import vcr
from recordings import record, replay
from scripted_agents import ChatServer, run_agent, script_for, wrapper_of
from vcr.errors import CannotOverwriteExistingCassetteException

import langchain_websearch
import llamaindex_websearch
from replies import KEY, answer, fake
from websearch_core import KimiReader, WebFetch, WebSearch
from websearch_core.providers import Google, SearXNG, Tavily
from websearch_core.testing import vcr_config


@pytest.fixture
def web(tmp_path, serve):
    """Under an empty cassette, which lets only the scripted model through."""
    settings = vcr_config(record_mode="none", before_record_request=lambda r: None if "/v1/chat" in r.uri else r)
    with vcr.use_cassette(tmp_path / "c.yaml", **settings):
        yield WebSearch([Google(KEY, cx="c", base_url=serve(answer("a")).url), fake("b")])


def test_a_miss_is_loud_everywhere_and_shows_no_key(web, serve, caplog):
    caplog.set_level(logging.DEBUG)
    hosted = WebFetch(fetchers=[KimiReader(KEY, base_url=serve("").url)])
    for call in (
        lambda: web.search("tea"),
        lambda: web.search("tea", engine="all"),
        lambda: web.search("tea", engine="b", include_content=True),
        lambda: hosted.fetch("a.example"),
        lambda: list(WebFetch().crawl("a.example")),
        lambda: langchain_websearch.WebPageLoader("a.example").load(),
        lambda: llamaindex_websearch.WebSearchTool(web).call("tea"),
    ):
        with pytest.raises(CannotOverwriteExistingCassetteException) as error:
            call()
        assert "0123456789" not in str(error.value) + caplog.text


@pytest.mark.parametrize("agent", ["langchain-openai", "llamaindex-openai", "llamaindex-react"])
def test_a_miss_ends_an_agent(web, agent):
    script, tool = script_for(agent, [[("web_search", {"query": "tea"})], "Done"]), wrapper_of(agent).WebSearchTool
    with ChatServer(script) as model, pytest.raises(CannotOverwriteExistingCassetteException):
        run_agent(agent, model.url, [tool(client=web)], "Tea?")


@pytest.mark.parametrize("engine", ["auto", "all"])
def test_a_new_first_engine_misses_though_the_next_is_recorded(serve, tmp_path, engine):
    old, new = Tavily(KEY, base_url=serve(answer("a")).url), SearXNG(base_url=serve(answer("b")).url)
    record(tmp_path / "c.yaml", lambda: WebSearch([old]).search("tea"))
    with pytest.raises(CannotOverwriteExistingCassetteException):
        replay(tmp_path / "c.yaml", lambda: WebSearch([new, old]).search("tea", engine=engine))
