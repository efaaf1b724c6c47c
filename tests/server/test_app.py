"""The application that `create_app` builds."""

import pytest
from serving import FETCH, SEARCH
from starlette.testclient import TestClient

from replies import fake, rows
from websearch_core import WebFetch, WebSearch
from websearch_core.providers import Tavily
from websearch_core.server import create_app
from websearch_core.testing.loopback import Response


def client(*engines, token=None, base_url="http://127.0.0.1", **settings):
    pages = WebFetch(allow_networks="127.0.0.1/32", max_bytes=1000, timeout=settings.pop("page_timeout", 20))
    return TestClient(create_app(WebSearch(engines, **settings), pages, token), base_url=base_url)


@pytest.mark.parametrize(
    "fields", [{"count": " 2"}, {"max_results": 2, "count": None}, {"count": 2, "max_results": "null"}]
)
def test_count_means_max_results_and_a_null_hides_neither(fields):
    found = client(fake("a", results=rows(*"wxyz"))).post(SEARCH, json={"query": "tea", **fields}).json()
    assert len(found["results"]) == 2


def test_a_named_engine_falls_back_unless_told_not_to():
    http, body = client(fake("a"), fake("b", fail="rejected")), {"query": "tea", "engine": " B "}
    assert http.post(SEARCH, json=body).json()["providers_tried"] == ["b", "a"]
    assert http.post(SEARCH, json={**body, "fallback": "false"}).status_code == 422


@pytest.mark.parametrize(
    ("engine", "settings", "status"),
    [(fake("a"), {"deny": "*tea*"}, 403), (Tavily([]), {}, 503), (fake("a", delay=30), {"timeout": 0.1}, 504)],
)
def test_policy_no_engine_and_a_timeout_that_a_caller_cannot_raise(engine, settings, status):
    response = client(engine, **settings).post(SEARCH, json={"query": "tea", "timeout": 60})
    assert (response.status_code, bool(response.json()["error"])) == (status, True)


@pytest.mark.parametrize(
    ("page", "status"),
    [
        (Response(b"%PDF-1.4" + b" " * 5000, headers={"content-type": "application/pdf"}), 413),
        (Response(b"\x89PNG\r\n\x1a\n\0", headers={"content-type": "image/png"}), 415),
        (Response("", 404), 502),
        (None, 504),
    ],
)
def test_a_pages_failure_has_its_status(serve, page, status):
    response = client(fake("a"), page_timeout=20 if page else 0.1).post(FETCH, json={"url": serve(page).url})
    assert (response.status_code, bool(response.json()["error"])) == (status, True)


def test_with_a_token_any_host_is_served_and_so_is_its_own_origin():
    http = client(fake("a"), token="sesame\n", base_url="https://search.example")  # as read from a file
    assert http.get("/openapi.json").status_code == 401
    headers = {"authorization": "bearer sesame", "origin": "https://search.example"}
    assert http.post(SEARCH, json={"query": "tea"}, headers=headers).is_success


def test_without_a_token_one_that_a_caller_sends_does_no_harm():
    assert client(fake("a")).post(SEARCH, json={"query": "tea"}, headers={"authorization": "Bearer x"}).is_success


def test_a_caller_can_replace_the_operators_dates():
    http = client(engine := fake("a"), since="2025")
    for more in ({}, {"since": "2020-05"}):
        http.post(SEARCH, json={"query": "tea", **more})
    assert [query.since_date for query in engine.queries] == ["2025-01-01", "2020-05-01"]
