"""What every engine must do with good replies, failures, secrets and redirects."""

import gzip
import json
import logging
import re
import traceback
from urllib.parse import quote

import pytest
from asking import (
    NAMES,
    answering,
    client,
    error_of,
    every_engine,
    start,
    with_spare,
)
from standins import KEY, STAND_INS, UPSELL, page

from websearch_core import providers
from websearch_core.testing.loopback import Response

KEYED = [name for name in NAMES if STAND_INS[name].auth]
ADVICE = re.compile(r"check|sign in|configure|enable|use |shorten|allow-list|set [A-Z]", re.IGNORECASE)


def test_every_engine_has_a_stand_in():
    assert sorted(kind.name for kind in providers.BUILT_IN) == NAMES


@every_engine
def test_results_are_read_whole(serve, name):
    service, web = start(serve, name)
    found = web.search("green tea 绿茶")
    assert (found.provider, found.notes, service.refusals) == (name, [], [])
    assert [(asked.text, asked.dear, asked.content) for asked in service.asked] == [("green tea 绿茶", False, False)]
    assert [(r.title, r.url, r.snippet) for r in found] == [
        (p["title"], p["url"], p["snippet"]) for p in service.index[:5]
    ]
    assert found[0].date == ("2026-03-14" if "date" in service.shows else "")
    assert found[0].site_name == ("Tea Notes" if "site" in service.shows else service.site)


@every_engine
def test_the_vendors_credits_and_request_id_are_reported(serve, name):
    service, web = start(serve, name)
    [attempt] = web.search("tea").attempts
    assert (attempt.credits, attempt.request_id) == service.usage


def test_a_request_id_is_kept_from_a_failure_but_never_a_sentence(serve):
    for sent, kept in (("req-7", "req-7"), (UPSELL, "")):
        assert with_spare(answering(serve, "exa", Response({"requestId": sent}, 500))).attempts[0].request_id == kept


@every_engine
def test_no_results_is_an_answer(serve, name):
    service, web = start(serve, name)
    service.index = []
    found = web.search("tea")
    assert (len(found), [attempt.outcome for attempt in found.attempts], len(service.asked)) == (0, ["empty"], 1)


@pytest.mark.parametrize("name", [name for name in NAMES if "text" in STAND_INS[name].shows])
def test_page_text_comes_from_the_engine_that_has_it(serve, name):
    service, web = start(serve, name)
    service.index = [page(0, url=f"{service.server.url}/page")]
    assert web.search("tea", include_content=True)[0].content == "All of page 0 on tea"
    assert (len(service.server.requests), service.asked[0].dear) == (1, False)


@pytest.mark.parametrize(("name", "case"), [(name, case) for name in NAMES for case in STAND_INS[name].failures])
def test_each_failure_is_named_and_explained_in_our_words(serve, name, case):
    outcome, reply = STAND_INS[name].failures[case]
    found = with_spare(answering(serve, name, reply))
    assert [(attempt.provider, attempt.outcome) for attempt in found.attempts] == [(name, outcome), ("fake", "ok")]
    assert ADVICE.search(found.attempts[0].detail)
    # Only the error's last sentence says whether to retry, so that it cannot be contradicted.
    assert not re.search(r"(?i)try again|retry|\bwait|help", found.attempts[0].detail)
    assert UPSELL[:20] not in found.to_text() + json.dumps(found.to_artifact())


@pytest.mark.parametrize(
    ("name", "case", "seconds"),
    [
        ("tavily", "rate", 60),
        ("tavily_free", "hourly", 900),
        ("brave", "rate", 7),
        ("firecrawl", "rate", 12),
        ("wikipedia", "rate", 11),
        ("scrapeless", "internal", 60),
        ("brightdata", "rate", 30),
        ("brightdata", "captcha", 15),
        ("kimi", "rate", 9),
        ("exa_free", "daily", 40000),
        ("parallel_free", "rate", 180),
    ],
)
def test_the_time_to_come_back_is_read_wherever_it_is(serve, name, case, seconds):
    web = client(answering(serve, name, STAND_INS[name].failures[case][1]))
    assert error_of(web, timeout=5).retry_after == seconds


@pytest.mark.parametrize(
    ("name", "case", "words"),
    [
        ("bing", "closed", "use brave"),
        ("google", "closed", "use serper"),
        ("brightdata", "wrong_zone", "BRIGHTDATA_ZONE"),
        ("kimi", "bad_key", 'region="global"'),
        ("kimi", "suspended", "inactive or suspended"),
        ("kimi_code", "bad_key", "sign in again"),
        ("kimi_code", "unlisted_client", "MOONSHOT_API_KEY"),
        ("searxng", "limiter", "pass_ip"),
        ("wikipedia", "no_contact", "WEBSEARCH_CONTACT"),
        ("brave", "bad_key", "BRAVE_API_KEY"),
        ("duckduckgo", "challenge_200", "configure another engine"),
    ],
)
def test_a_permanent_failure_names_its_cure_and_is_asked_once(serve, name, case, words):
    server = serve(STAND_INS[name].failures[case][1])
    error = error_of(client(STAND_INS[name].provider(server.url)))
    assert words in str(error)
    assert (len(server.requests), error.retryable) == (1, False)


@every_engine
@pytest.mark.parametrize("status", [200, 401])
def test_no_secret_shows_anywhere(serve, caplog, name, status):
    caplog.set_level(logging.DEBUG)
    service, password, events = STAND_INS[name](), "gate-password-1", []
    secrets = f"{KEY} {quote(KEY, safe='')} {password}"
    service.index = [page(0, title=secrets, snippet=secrets, url=f"https://docs.example/{password}")]
    server = serve(service if status == 200 else Response({"error": secrets, "message": secrets}, status))
    address = server.url.replace("//", f"//user:{password}@")
    provider = service.provider(address, **({} if service.auth else {"headers": {"X-Api-Key": KEY}}))
    web = client(provider)
    if status == 200:
        answer = web.search("tea", on_event=events.append)
        shown = [answer.to_text(), answer.to_text("kimi"), answer._repr_html_()]
    else:
        answer = error_of(web, on_event=events.append)
        shown = traceback.format_exception(answer)
    everything = repr([shown, answer, answer.to_artifact(), events, web, provider, caplog.text])
    assert events
    assert [secret for secret in secrets.split() if secret in everything] == []


@pytest.mark.parametrize("name", KEYED)
def test_a_wrong_key_is_refused_and_the_next_is_tried(serve, name):
    assert error_of(start(serve, name, api_key="wrong-key-123")[1]).outcome == "auth"
    assert len(start(serve, name, api_key=["wrong-key-123", KEY])[1].search("tea")) == 5


_BOMB = gzip.compress(b" " * (11 << 20))


@every_engine
def test_a_reply_is_capped(serve, name):
    packed = Response(_BOMB, headers={"Content-Encoding": "gzip"})
    endless = Response(
        iter(lambda: b": " + b"x" * (1 << 20) + b"\n", None), headers={"Content-Type": "text/event-stream"}
    )
    for reply in (packed, endless):
        attempt = with_spare(answering(serve, name, reply)).attempts[0]
        assert (attempt.outcome, "larger than the limit" in attempt.detail) == ("bad_reply", True)


@every_engine
def test_nothing_follows_a_redirect_to_another_origin(serve, name):
    other = serve(STAND_INS[name]())
    for status in (302, 307):
        away = Response(b"", status, {"Location": other.url + STAND_INS[name].paths[0]})
        assert with_spare(answering(serve, name, away)).attempts[0].outcome in ("misconfigured", "blocked")
    assert other.requests == []


def test_a_redirect_within_the_origin_is_followed_but_not_for_ever(serve):
    moved = Response(b"", 308, {"Location": "/search"})
    assert len(client(answering(serve, "tavily", moved, STAND_INS["tavily"]())).search("tea")) == 5
    assert "keeps redirecting" in str(error_of(client(answering(serve, "tavily", moved))))
