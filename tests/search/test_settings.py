"""The settings of a client and of its engines, as people write them."""

import pytest
from pydantic import SecretStr

from interpreters import python
from replies import SILENCE, answer, fake, outcomes, tavily
from websearch_core import WebSearch
from websearch_core.providers import Kimi, Tavily


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (" 'one', Bearer two ", {"one", "two"}),
        ({"one", "two"}, {"one", "two"}),
        ({1: "one", 2: SecretStr("two")}.values(), {"one", "two"}),
        (b"one", {"one"}),
        (lambda: b"one\n", {"one"}),
    ],
)
def test_keys_as_they_are_held(serve, given, sent):
    server = serve(answer("a"))
    web = WebSearch([Tavily(given, base_url=server.url)])
    for query in ("tea", "coffee"):
        web.search(query)
    assert {request.headers["authorization"].removeprefix("Bearer ") for request in server.requests} == sent


@pytest.mark.parametrize("blank", ["", " ", '""', "null", "None"])
def test_a_blank_setting_is_no_setting(monkeypatch, blank):
    for name in ("STORE", "PRIORITY", "KEYLESS", "ENGINE", "TAVILY_URL", "TAVILY_RATE_LIMIT", "TAVILY_DAILY_LIMIT"):
        monkeypatch.setenv(f"WEBSEARCH_{name}", blank)
    monkeypatch.setenv("TAVILY_API_KEY", "k")
    assert repr(WebSearch()) == "WebSearch(chain=['tavily'])"
    assert Tavily(base_url=blank).endpoint(None) == "https://api.tavily.com/search"
    assert Kimi(region=blank).address == Kimi().address


def test_limits_come_from_variables_and_an_argument_beats_them(monkeypatch):
    monkeypatch.setenv("WEBSEARCH_TAVILY_RATE_LIMIT", ' "0.5" ')
    monkeypatch.setenv("WEBSEARCH_TAVILY_DAILY_LIMIT", "300")
    assert [(e.rate_limit, e.daily_limit) for e in (Tavily(), Tavily(rate_limit=2, daily_limit=9))] == [
        (0.5, 300),
        (2, 9),
    ]
    monkeypatch.setenv("WEBSEARCH_TAVILY_DAILY_LIMIT", "lots")
    with pytest.raises(ValueError, match="WEBSEARCH_TAVILY_DAILY_LIMIT"):
        WebSearch()


def test_variables_are_read_when_the_client_is_made(serve, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", serve(answer("first")).url)
    web = WebSearch()
    monkeypatch.setenv("SEARXNG_URL", serve(answer("second")).url)
    assert web.search("tea")[0].site_name == "first.example"


def test_so_are_those_for_reading_its_pages(serve, monkeypatch):
    monkeypatch.setenv("KIMI_WEB_FETCH_API_KEY", "k")
    monkeypatch.setenv("KIMI_WEB_FETCH_BASE_URL", serve("Green tea likes water at 80 degrees.").url)
    web = WebSearch([fake("a", results=[{"title": "Tea", "url": "https://tea.example/green"}])])
    monkeypatch.delenv("KIMI_WEB_FETCH_API_KEY")
    assert "80 degrees" in web.search("green tea", include_content=True)[0].content


def test_the_packages_that_the_docs_name_need_no_import_of_their_own():
    program = "import websearch_core as core; print(core.store.Store.__name__, core.providers.Tavily.name)"
    assert python(program) == ["Store", "tavily"]


def test_given_providers_ignore_the_environments_engines_and_priority(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", "k")
    monkeypatch.setenv("WEBSEARCH_PRIORITY", "brave,b")
    assert repr(WebSearch([fake("a"), fake("b")])) == "WebSearch(chain=['a', 'b'])"


def test_an_engines_own_timeout_and_headers(serve):
    server = serve(SILENCE)
    engines = [tavily(server, timeout="1", headers={"X-Team": "thé\n"}), fake("b")]
    found = WebSearch(engines, hedge=False).search("tea", timeout=600)
    assert outcomes(found) == [("tavily", "timeout"), ("b", "ok")]
    assert "no answer in time" in found.attempts[0].detail
    assert server.requests[0].headers["X-Team"] == "th%C3%A9"
