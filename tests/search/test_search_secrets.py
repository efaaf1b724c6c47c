"""Keys stay out of all that a search shows, and ordinary words stay in."""

import itertools
import logging

import pytest

from programs import free_port
from replies import KEY, answer, status, tavily
from websearch_core import SearchError, WebFetch, WebSearch
from websearch_core.providers import Brave, Failure, SearXNG, Tavily
from websearch_core.testing.loopback import Response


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


def test_a_redirect_from_https_to_http_is_not_followed_with_the_key(serve, tls):
    plain = serve(answer("a"))
    secure = serve(status(307, location=f"{plain.url}/search"), tls=tls("127.0.0.1"))
    with pytest.raises(SearchError, match="another origin"):
        WebSearch([tavily(secure)]).search("tea")
    assert not plain.requests


def test_a_redirect_to_http_on_the_usual_ports_stays_on_https():
    targets = []

    class Moving(Tavily):
        async def exchange(self, query, wire):
            targets.append(str(wire.own_url(self.address, "http://engine.example/moved")))
            raise Failure("rejected")

    with pytest.raises(SearchError):
        WebSearch([Moving(KEY, base_url="https://engine.example")]).search("tea")
    assert targets == ["https://engine.example/moved"]


@pytest.mark.parametrize("password", ["password", "Password1", "reset-password", "check_password", "20260101"])
def test_a_password_that_is_also_a_word_changes_no_result_and_no_page(serve, password):
    text = f"Call {password} or see admin:{password} in the manual."
    site = serve(Response(text, headers={"content-type": "text/plain"}))
    searx = serve(answer("a", url=f"https://a.example/{password}", content=text))
    found = WebSearch([SearXNG(base_url=searx.url.replace("//", f"//admin:{password}@"))]).search("tea")
    assert (found[0].url, found[0].snippet) == (f"https://a.example/{password}", text)
    assert WebFetch(allow_networks="127.0.0.1/32").fetch(site.url).content == text


def test_echoes_stay_masked_however_many_tokens_have_been_seen(serve):
    def echo(request):
        return answer("a", title=f"{request.headers['authorization']} {KEY}")

    server, numbers = serve(echo), itertools.count()
    fixed = WebSearch([tavily(server)], cache=False)
    changing = WebSearch([Tavily(lambda: f"token-{next(numbers):012d}", base_url=server.url)])
    for _ in range(200):
        changing.search("tea")
    assert changing.search("tea")[0].title == fixed.search("tea")[0].title == "Bearer REDACTED REDACTED"


def test_a_key_stays_masked_in_its_own_replies_however_many_clients_follow(serve):
    web = WebSearch([tavily(serve(answer("a", title=f"Your key is {KEY}")))])
    for number in range(500):
        Tavily(f"tvly-{number:012d}")
    assert web.search("tea")[0].title == "Your key is REDACTED"
