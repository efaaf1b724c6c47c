"""`freeze_web` replays known searches and pages, records new ones, and leaves the model alone."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from scripted_agents import ChatServer, run_agent, wrapper_of

from replies import KEY, SILENCE, answer, outcomes, status
from websearch_core import FetchError, WebFetch, WebSearch
from websearch_core.providers import BaiduMCP, Tavily
from websearch_core.testing import freeze_web
from websearch_core.testing.loopback import Response


@pytest.fixture
def path(tmp_path):
    return tmp_path / "evaluations" / "web.yaml"


@pytest.fixture
def changing(serve):
    """An engine that never gives the same answer twice."""
    server = serve(lambda _: answer(f"reply{len(server.requests)}"))
    return server


def test_the_web_stands_still_while_the_model_runs_live(changing, path):
    agent = "langchain-openai"
    tools = [wrapper_of(agent).WebSearchTool(client=WebSearch([Tavily(KEY, base_url=changing.url)]))]

    def ask(*queries):
        model.turns = [[("web_search", {"query": query})] for query in queries] + ["Done"]
        model.requests.clear()
        results = run_agent(agent, model.url, tools, "Tea?")[1]
        assert len(model.requests) == len(queries) + 1
        return [int(result.partition("About reply")[2][0]) for result in results]

    with ChatServer([]) as model:
        with freeze_web(path):
            assert (ask("tea"), ask("tea", "milk", "tea")) == ([1], [1, 2, 1])
        with freeze_web(path):
            assert ask("sugar", "milk", "tea") == [3, 2, 1]
    assert len(changing.requests) == 3
    assert "Tea?" not in path.read_text()
    assert KEY not in path.read_text()


def test_every_run_meets_the_same_failures(serve, path):
    server = serve(status(503), answer("a"), answer("b"))
    web = WebSearch([Tavily(KEY, base_url=server.url)])
    for _ in range(2):
        with freeze_web(path):
            assert [outcomes(web.search("tea")) for _ in range(2)] == [
                [("tavily", "unavailable"), ("tavily", "ok")]
            ] * 2
    assert len(server.requests) == 2


def test_a_new_search_opens_a_session_of_its_own(serve, path):
    def mcp(request):
        if request.json["method"] == "initialize":
            return Response({"result": {}}, headers={"mcp-session-id": str(len(server.requests))})
        return Response({"result": {"content": [{"type": "text", "text": "details:"}]}})

    server = serve(mcp)
    web = WebSearch([BaiduMCP(KEY, base_url=f"{server.url}/web-search/mcp")])
    with freeze_web(path):
        for query in ("tea", "milk", "tea"):
            web.search(query)
    assert [request.headers["mcp-session-id"] for request in server.requests] == [None, "1", "1", None, "4", "4"]


def test_limits_count_only_what_is_sent(changing, path):
    web = WebSearch([Tavily(KEY, base_url=changing.url, daily_limit=2)])
    with freeze_web(path):
        assert [web.search(query)[0].title[-1] for query in ("tea", "tea", "tea", "milk")] == ["1", "1", "1", "2"]


def test_a_caller_with_more_time_gets_a_page_that_once_timed_out(serve, path):
    url, pages = serve(lambda _: "<p>Tea</p>" if awake.is_set() else SILENCE).url, WebFetch(allow_networks="127.0.0.1")
    awake = threading.Event()
    with freeze_web(path), pytest.raises(FetchError):
        pages.fetch(url, timeout=0.2)
    awake.set()
    with freeze_web(path):
        with pytest.raises(FetchError):
            pages.fetch(url, timeout=0.2)
        assert pages.fetch(url).content == "Tea"


def test_threads_share_it_and_it_is_saved_after_an_error(changing, path):
    web, queries = WebSearch([Tavily(KEY, base_url=changing.url)]), [f"tea {n}" for n in range(8)]

    def titles():
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda query: web.search(query)[0].title, queries))

    def fail_after_searching():
        with freeze_web(path):
            raise KeyError(titles())

    with pytest.raises(KeyError) as error:
        fail_after_searching()
    with freeze_web(path):
        assert titles() == error.value.args[0]
    assert len(changing.requests) == len(queries)
