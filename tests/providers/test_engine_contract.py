"""What every engine must do with good replies, failures and junk."""

import gzip
import json
import logging
import re
import traceback
from dataclasses import replace
from urllib.parse import quote

import pytest
from asking import (
    LINKING,
    NAMES,
    answering,
    client,
    error_of,
    every_engine,
    every_linking_engine,
    start,
    urls,
    with_spare,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from standins import KEY, STAND_INS, UPSELL, page

from websearch_core import providers
from websearch_core.testing.loopback import Response

KEYED = [name for name in NAMES if STAND_INS[name].auth]
TEXT_ROWS = ("arxiv", "baidu", "baidu_mcp", "duckduckgo", "exa_free")
JSON_ROWS = [name for name in LINKING if name not in TEXT_ROWS]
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


JUNK = [
    Response(b""),
    Response("<html><title>Welcome to nginx</title><p>It works</p>"),
    Response("<div>" * 3000),
    Response(b"\xff\xfe\x00\x9c" * 50),
    Response('{"results": [{"title": "cut sho'),
    Response("[" * 50_000),
    Response("null"),
    Response("[1, 2]"),
    Response({}),
    Response({"status": "ok"}),
    Response(b"", 204),
    Response(b"not gzip", headers={"Content-Encoding": "gzip"}),
    Response("data: {\n\n", headers={"Content-Type": "text/event-stream"}),
    *(Response("junk", headers={"Content-Type": f"text/html; charset={name}"}) for name in ("hex", "idna", "nonsense")),
]


@every_engine
def test_junk_is_a_failure_and_never_an_empty_answer(serve, name):
    server = serve()
    for junk in JUNK:
        server.respond = lambda _, junk=junk: junk
        assert with_spare(STAND_INS[name].provider(server.url)).attempts[0].outcome == "bad_reply", repr(junk)[:200]


@pytest.mark.parametrize("name", JSON_ROWS)
def test_a_ragged_row_loses_only_itself(serve, name):
    service, web = start(serve, name)

    def spoil(rows):
        def link_and(row, filler):
            return {field: value if field in ("url", "link") else filler for field, value in row.items()}

        return [
            None,
            7,
            [],
            {},
            dict.fromkeys(rows[0], 5),
            link_and(rows[0], None),
            link_and(rows[1], {"a": [1]}),
            *rows[2:],
        ]

    service.spoil = spoil
    found = web.search("tea")
    assert urls(found) == [each["url"] for each in service.index[:5]]
    assert [(result.title, result.snippet, result.date) for result in found[:2]] == [
        ("docs.example", "", ""),
        ("blog.docs.example", "", ""),
    ]


@every_linking_engine
def test_rows_are_cleaned_alike(serve, name):
    service, web = start(serve, name)
    service.index = [
        page(0, url="https://docs.example/a?utm_source=x", title="a < b\u200b\u202e & c", snippet="long " * 400),
        page(1, url="javascript:alert(1)"),
        page(2, url="https://www.docs.example/a/"),
        page(3, url="/url?q=" * 550),
        page(4),
    ]
    found = web.search("tea")
    assert urls(found) == ["https://docs.example/a", "https://docs.example/tea/4"]
    assert found[0].title == "a < b & c"
    assert len(found[0].snippet) <= 500


@every_linking_engine
def test_rows_that_all_lack_a_link_are_a_failure(serve, name):
    service, _ = start(serve, name)
    service.index = [page(number, url="/goto?url=opaque") for number in range(3)]
    assert with_spare(service.provider(service.server.url)).attempts[0].outcome == "bad_reply"


_WORDS = st.sampled_from(["results", "error", "code", "message", "text", "url", "result", "content", "data", "0"])
_LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("https://a.example/")
ANY_JSON = st.recursive(
    _LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner), max_leaves=6
)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@every_engine
def test_any_json_gives_results_or_a_named_failure(serve, name):
    """Any one part of a good reply or an error, or the whole, is replaced by any JSON."""
    service, _ = start(serve, name)
    service.index = service.index[:1]
    errors = [reply for _, reply in service.failures.values() if isinstance(reply.body, dict)]

    @settings(max_examples=30)
    @given(ANY_JSON, st.integers(0, 1000), st.sampled_from([None] * len(errors) + [None, *errors]))
    def check(value, place, error):
        def respond(request):
            reply = error or service(request)
            holder = [json.loads(json.dumps(reply.body)) if isinstance(reply.body, dict) else None]
            places = list(_places(holder))
            parent, key = places[place % len(places)]
            parent[key] = value
            return reply if b"initialize" in request.body else replace(reply, body=json.dumps(holder[0]))

        service.server.respond = respond
        found = with_spare(service.provider(service.server.url), max_results=1)
        assert found[0].url.startswith("https://")
        assert json.dumps(found.to_artifact(), allow_nan=False, ensure_ascii=False).encode()

    check()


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
