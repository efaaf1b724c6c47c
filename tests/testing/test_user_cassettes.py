"""Users' own cassette tests: record once, replay for ever."""

import gzip
import json
import logging
import os
import socket
import subprocess
import sys

import pytest
import vcr
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from test_llamaindex import SCRIPTS, llm
from vcr.errors import CannotOverwriteExistingCassetteException

import langchain_websearch
import llamaindex_websearch
from programs import free_port
from replies import KEY, SILENCE, answer, fake, outcomes, status
from websearch_core import FetchError, KimiReader, WebFetch, WebSearch
from websearch_core.providers import Brave, Exa, Google, SearXNG, Tavily
from websearch_core.testing import ScriptedModel, vcr_config
from websearch_core.testing.loopback import Response

CONFTEST = """
import os, socket, pytest
from websearch_core.testing import vcr_config as websearch_vcr_config

for name in ("TAVILY_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY"):
    os.environ.setdefault(name, "dummy")
if os.environ.get("OFFLINE"):
    socket.getaddrinfo = None

@pytest.fixture(scope="session")
def vcr_config():
    return websearch_vcr_config()
"""
TESTS = """
import asyncio, os, pathlib, pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langchain_websearch import WebToolkit
from websearch_core import WebFetch, WebSearch

pytestmark = pytest.mark.vcr
pages = WebFetch(allow_networks=["127.0.0.1/32"])
web = WebSearch(fetch=pages)  # shared, so that its cache and pauses would carry from test to test

def same_as_ever(name, text):
    saved = pathlib.Path(name + ".txt")
    if not saved.exists():
        saved.write_text(text)
    assert text == saved.read_text()

def test_fallback():
    same_as_ever("fallback", web.search("tea").to_text())

def test_again_async():
    same_as_ever("fallback", asyncio.run(web.asearch("tea")).to_text())

def test_content():
    same_as_ever("content", web.search("tea", include_content=True).to_text())

def test_fetch():
    url = os.environ["PAGE"]
    same_as_ever("fetch", pages.fetch(url).to_text() + asyncio.run(pages.afetch(url, find="water")).to_text())

def test_agent():
    agent = create_agent(ChatOpenAI(model="scripted"), WebToolkit(search=web, fetch=pages).get_tools())
    same_as_ever("agent", str([m.content for m in agent.invoke({"messages": [("user", "Tea?")]})["messages"]]))
"""


def test_a_user_project_records_and_then_replays_with_nothing(serve, sandbox, tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_mine.py").write_text(TESTS)
    page = f"{sandbox.url}/pages/green-tea"
    keys = {"TAVILY_API_KEY": KEY, "GOOGLE_API_KEY": "AIza/google+secret", "OPENAI_API_KEY": "sk-the-models-own-secret"}
    google = serve(lambda request: Response({"error": {"message": f"Bad key {request.query['key']}"}}, 401))
    results = [{"url": page, "published_date": "2 days ago"}, {"url": f"http://127.0.0.1:{free_port()}/"}]
    echo = json.dumps({"echo": KEY, "results": results})
    tavily = serve(
        Response(gzip.compress(echo.encode()), headers={"content-encoding": "gzip", "set-cookie": "id=cookie-secret"})
    )
    model = ScriptedModel(("web_search", {"query": "tea"}), "80 °C")
    environment = os.environ | {
        "WEBSEARCH_PRIORITY": "searxng,google,tavily",
        "SEARXNG_URL": f"http://me:basic-secret@127.0.0.1:{free_port()}",
        "WEBSEARCH_GOOGLE_URL": google.url,
        "GOOGLE_CSE_ID": "mine",
        "WEBSEARCH_TAVILY_URL": tavily.url,
        "OPENAI_BASE_URL": model.base_url,
        "PAGE": page,
    }

    def pytest_in_project(*arguments, **more):
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment | more, capture_output=True, text=True)
        assert "5 passed" in done.stdout, done.stdout

    pytest_in_project("--record-mode=once", **keys)
    for server in (google, tavily, model, sandbox):
        server.close()
    backwards = [f"test_mine.py::test_{name}" for name in ("agent", "fetch", "content", "again_async", "fallback")]
    pytest_in_project("--block-network", *backwards, OFFLINE="1")

    assert "searxng: unreachable, google: auth" in (tmp_path / "fallback.txt").read_text()
    assert "Page not read" in (tmp_path / "content.txt").read_text()
    recorded = "".join(path.read_text() for path in tmp_path.rglob("*.yaml"))
    assert "Bad key REDACTED" in recorded
    assert "secret" not in recorded  # every key and password above holds this word


@pytest.fixture
def twice(tmp_path, monkeypatch):
    """Runs a function under a new cassette, then again from the cassette with no way to the network."""

    def run(function):
        with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()):
            recorded = function()
        monkeypatch.setattr(socket, "getaddrinfo", None)
        with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()) as cassette:
            replayed = function()
            assert cassette.all_played
        assert replayed == recorded
        return replayed

    return run


def test_timeouts_retries_and_stragglers_replay(serve, twice):
    silent, flaky = SearXNG(base_url=serve(SILENCE).url), Tavily(KEY, base_url=serve(status(503), answer("a")).url)
    web = WebSearch([silent, flaky])

    def searches():
        return [
            (outcomes(found), found.to_text())
            for found in (web.search("tea", timeout=2), web.search("tea", engine="all"))
        ]

    assert twice(searches)[0][0] == [("searxng", "timeout"), ("tavily", "unavailable"), ("tavily", "ok")]


def test_refusals_and_hosted_readers_replay_without_dns(serve, twice, dns):
    dns["inside.example"] = ["10.0.0.1"]
    hosted = WebFetch(fetchers=[KimiReader(KEY, base_url=serve(Response({"markdown": "Hosted"})).url)])

    def fetches():
        for pages in (WebFetch(), hosted):
            with pytest.raises(FetchError, match="a private address"):
                pages.fetch("inside.example")
        return hosted.fetch("a.example").content

    assert twice(fetches) == "Hosted"


def test_a_clock_is_ignored_but_the_time_range_is_not(serve, tmp_path, monkeypatch):
    web = WebSearch([Exa(KEY, base_url=serve(answer("a")).url)])
    with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()):
        web.search("tea", time_range="week")
    monkeypatch.setitem(sys.modules["websearch_core.services.query"].DAYS, "week", 400)  # as on another day
    with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()):
        with pytest.raises(CannotOverwriteExistingCassetteException):
            web.search("tea", time_range="month")
        assert web.search("tea", time_range="week")


def test_relative_dates_count_from_the_recorded_reply(serve):
    body = {"web": {"results": [{"url": "https://a.example", "age": "2 days ago"}]}}
    server = serve(Response(body, headers={"date": "Tue, 10 Mar 2020 12:00:00 GMT"}))
    assert WebSearch([Brave(KEY, base_url=server.url)]).search("tea")[0].date == "2020-03-08"


@pytest.fixture
def empty_cassette(tmp_path):
    """Only the scripted model is let through."""
    settings = vcr_config(record_mode="none", before_record_request=lambda r: None if "/v1/chat" in r.uri else r)
    with vcr.use_cassette(tmp_path / "c.yaml", **settings):
        yield WebSearch([Google(KEY, cx="c", base_url="http://127.0.0.1:9"), fake("b")])


def test_a_miss_is_loud_everywhere_and_shows_no_key(empty_cassette, caplog):
    caplog.set_level(logging.DEBUG)
    hosted = WebFetch(fetchers=[KimiReader(KEY, base_url="http://127.0.0.1:9")])
    with ScriptedModel(("web_search", {"query": "tea"}), "Done") as model:
        chat = ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none")
        agent = create_agent(chat, [langchain_websearch.WebSearchTool(client=empty_cassette)])
        for call in (
            lambda: empty_cassette.search("tea"),
            lambda: empty_cassette.search("tea", engine="b", include_content=True),
            lambda: hosted.fetch("a.example"),
            lambda: langchain_websearch.WebPageLoader("a.example").load(),
            lambda: llamaindex_websearch.WebSearchTool(empty_cassette).call("tea"),
            lambda: agent.invoke({"messages": [("user", "Tea?")]}),
        ):
            with pytest.raises(CannotOverwriteExistingCassetteException) as error:
                call()
            assert "0123456789" not in str(error.value) + caplog.text


@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])
async def test_a_miss_ends_a_llamaindex_agent(empty_cassette, kind):
    with ScriptedModel(*SCRIPTS[kind]) as model, pytest.raises(CannotOverwriteExistingCassetteException):
        await kind(tools=[llamaindex_websearch.WebSearchTool(empty_cassette)], llm=llm(model)).run("Tea?")


def test_a_fetch_that_times_out_last_is_recorded(serve, twice):
    url = serve(SILENCE).url

    def fetch():
        with pytest.raises(FetchError) as error:
            WebFetch(allow_networks="127.0.0.1").fetch(url, timeout=0.2)
        return error.value.reason

    assert twice(fetch) == "timeout"


def test_a_parameter_that_looks_secret_is_hidden_but_tells_pages_apart(serve, tmp_path):
    url, pages = serve("<p>An issue.</p>").url, WebFetch(allow_networks="127.0.0.1")
    with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()):
        pages.fetch(f"{url}/?key=PROJ-1")
    assert "PROJ" not in (tmp_path / "c.yaml").read_text()
    with vcr.use_cassette(tmp_path / "c.yaml", **vcr_config()):
        with pytest.raises(CannotOverwriteExistingCassetteException):
            pages.fetch(f"{url}/?key=PROJ-2")
        assert pages.fetch(f"{url}/?key=PROJ-1").content == "An issue."
