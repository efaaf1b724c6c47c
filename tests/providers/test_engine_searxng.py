"""What only SearXNG does."""

import pytest
from asking import answering, client, error_of, with_spare
from standins import KEY, STAND_INS, UPSELL

from websearch_core import WebSearch
from websearch_core.testing.loopback import Response


def test_searxng_with_json_off_says_so_once(serve):
    server = serve(lambda request: Response("Forbidden", 403 if request.query.get("format") == "json" else 200))
    message = str(error_of(client(STAND_INS["searxng"].provider(server.url))))
    assert "`json` under `search.formats`" in message
    assert ("key" in message, len(server.requests)) == (False, 1)


def test_searxng_behind_a_proxy_gets_its_credentials(serve, monkeypatch):
    server = serve(STAND_INS["searxng"]())
    monkeypatch.setenv("SEARX_HOST", server.url.replace("//", "//ann:p%40ss@") + "/search/")
    monkeypatch.setenv("SEARXNG_API_KEY", KEY)
    assert WebSearch(keyless=False).search("tea").provider == "searxng"
    headers = server.requests[0].headers
    assert (headers["Authorization"], headers["X-API-Key"]) == ("Basic YW5uOnBAc3M=", KEY)


def test_an_outage_upstream_is_told_in_our_own_words(serve):
    down = [[UPSELL, f"Suspended: CAPTCHA. {UPSELL}"], ["beta", "timeout"], UPSELL]
    attempt = with_spare(answering(serve, "searxng", {"results": [], "unresponsive_engines": down})).attempts[0]
    assert attempt.detail.startswith("3 of its upstream engines failed (timeout, CAPTCHA);")
    assert "pay.example" not in attempt.detail


def test_the_limiter_is_permanent_also_for_the_next_search(serve):
    server = serve(Response("Too Many Requests", 429))
    web = client(STAND_INS["searxng"].provider(server.url))
    for query in ("tea", "coffee"):
        error = error_of(web, query)
        assert (error.retryable, "limiter" in str(error), "may help" in str(error)) == (False, True, False)


BOX = {"infobox": "Tea", "id": "https://en.wikipedia.org/wiki/Tea", "content": "A drink", "urls": []}


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"infoboxes": [BOX]}, ("Tea", BOX["id"], "A drink")),
        (
            {"infoboxes": [BOX | {"id": "Q6097", "urls": [{"url": "https://a.example/"}]}]},
            ("Tea", "https://a.example/", "A drink"),
        ),
        ({"answers": [{"answer": "A drink", "url": "https://a.example/"}]}, ("茶 2", "https://a.example/", "A drink")),
    ],
)
def test_an_infobox_or_an_answer_counts_when_there_is_nothing_else(serve, reply, expected):
    server = serve({"results": [], "unresponsive_engines": [["alpha", "timeout"]], **reply})
    found = client(STAND_INS["searxng"].provider(server.url)).search("茶 2")
    assert ([(r.title, r.url, r.snippet) for r in found], len(server.requests)) == ([expected], 1)


def test_answers_with_no_source_link_to_the_instance_without_its_credentials(serve):
    server = serve({"results": [], "answers": ["42", {"answer": "forty-two", "url": None}, 7, {}]})
    address = server.url.replace("//", "//ann:hunter2-x@") + "/?token=abcdef123456"
    [result] = client(STAND_INS["searxng"].provider(address)).search("six sevens")
    assert (result.url, result.snippet) == (f"{server.url}/search?q=six+sevens", "42 … forty-two")
