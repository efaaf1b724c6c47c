"""A user's own project records once with pytest-recording, and then replays with no server, key or DNS."""

import gzip
import json
import os
import subprocess
import sys

from programs import free_port
from replies import KEY
from websearch_core.testing import ScriptedModel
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
