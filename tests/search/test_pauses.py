"""Which engines and keys are paused, and how they come back."""

import asyncio

import pytest

from replies import answer, fake, outcomes, status
from virtual_time import now, on_a_fake_clock, pair, timed
from websearch_core import SearchError, WebSearch
from websearch_core.providers import DuckDuckGo, Tavily
from websearch_core.testing.loopback import Response


def test_a_challenge_pauses_the_engine_and_is_never_cached(serve):
    page = '<div class="web-result"><a class="result__a" href="https://a.example/">A</a></div>'
    server = serve(page, page, Response('<form id="challenge-form"></form>', 202))
    web = WebSearch([DuckDuckGo(base_url=server.url), fake("b")], max_results=1)
    assert [web.search(query).provider for query in ("one", "two")] == ["duckduckgo"] * 2
    assert outcomes(web.search("three")) == [("duckduckgo", "blocked"), ("b", "ok")]
    assert outcomes(web.search("four")) == [("duckduckgo", "skipped"), ("b", "ok")]
    with pytest.raises(SearchError, match=r"(?s)rewording changes nothing.*for 5 min"):
        web.search("three", engine="duckduckgo")
    assert len(server.requests) == 3


def test_a_dead_key_does_not_hide_a_busy_one(serve):
    busy = iter([status(429, retry_after=0)])
    server = serve(
        lambda request: status(401) if "dead" in request.headers["authorization"] else next(busy, answer("a"))
    )
    assert WebSearch([Tavily(["busy", "dead"], base_url=server.url)]).search("tea")


@on_a_fake_clock
async def test_losing_again_and_again_pauses_and_one_probe_brings_the_engine_back():
    a, _, web = pair(delay=100)
    for _ in range(3):
        await web.asearch("tea")
    found, seconds = await timed(web)
    assert (outcomes(found), seconds) == ([("a", "skipped"), ("b", "ok")], pytest.approx(0.3))
    a.delay = 4  # it turns out to be steady, only slow
    await asyncio.sleep(10)
    calls = await asyncio.gather(*(timed(web, f"q{n}") for n in range(10)))
    assert all(seconds == pytest.approx(0.3) for _, seconds in calls)
    assert len(a.queries) == 4
    await asyncio.sleep(4)
    assert outcomes(await web.asearch("tea")) == [("a", "ok")]


@pytest.mark.parametrize(
    ("outcome", "seconds"), [("rate_limited", 1), ("auth", 60), ("blocked", 300), ("quota", 600), ("retired", 86400)]
)
@on_a_fake_clock
async def test_the_kind_of_failure_sets_the_pause(outcome, seconds):
    a, _, web = pair(delay=0)
    a.fail = outcome
    await web.asearch("tea")
    await asyncio.sleep(seconds - 0.8)
    await web.asearch("tea")
    assert len(a.queries) == 1
    await asyncio.sleep(1)
    await web.asearch("tea")
    assert len(a.queries) == 2


@on_a_fake_clock
async def test_a_pause_grows_while_probes_fail():
    a, _, web = pair(delay=0)
    a.fail = "unavailable"
    while now() < 100:
        await web.asearch("tea")
    assert len(a.queries) == 2 + 3  # probes after 10, 20 and 40 seconds


@pytest.mark.parametrize(
    ("outcome", "first", "longest"),
    [
        ("rate_limited", 1, 60),
        ("auth", 60, 3600),
        ("quota", 600, 3600),
        ("blocked", 300, 3600),
        ("misconfigured", 60, 600),
        ("retired", 86400, 86400),
        ("unavailable", 10, 300),
    ],
)
@on_a_fake_clock
async def test_a_pause_doubles_up_to_its_longest(outcome, first, longest):
    a, _, web = pair(delay=0)
    a.fail = outcome
    if outcome == "unavailable":  # one fault alone causes no pause
        await web.asearch("tea")
    for doublings in range(8):
        await web.asearch("tea")
        asked, until = len(a.queries), now() - 0.3 + min(first * 2**doublings, longest)
        await asyncio.sleep(until - 0.4 - now())
        await web.asearch("tea")
        assert len(a.queries) == asked
        await asyncio.sleep(0.5)
    await web.asearch("tea")
    assert len(a.queries) == 9 + (outcome == "unavailable")


@on_a_fake_clock
async def test_a_rejected_query_says_nothing_about_health():
    a, _, web = pair()
    a.fail = "rejected"
    for _ in range(10):
        await web.asearch("tea")
    assert len(a.queries) == 10


@on_a_fake_clock
async def test_when_all_are_paused_the_likeliest_is_tried():
    a, b, web = pair()
    a.fail, b.fail = "quota", "auth"
    with pytest.raises(SearchError):
        await web.asearch("tea")
    b.fail = None
    assert outcomes(await web.asearch("tea")) == [("a", "skipped"), ("b", "ok")]


def test_keys_rotate_and_each_is_paused_alone(serve):
    server = serve(lambda request: status(432) if request.headers["authorization"] == "Bearer two" else answer("a"))
    web = WebSearch([Tavily("one, two, three", base_url=server.url)], cache=False)
    assert all(outcomes(web.search("tea")) == [("tavily", "ok")] for _ in range(8))
    used = [request.headers["authorization"][7:] for request in server.requests]
    assert used.count("two") == 1
    assert min(used.count("one"), used.count("three")) >= 3


@on_a_fake_clock
async def test_our_own_impatience_pauses_nobody():
    a, _, web = pair(delay=1.6)
    for options in [{"engine": "all"}] * 4 + [{}] + [{"timeout": 1}] * 4:
        await web.asearch("tea", **options)
    assert outcomes(await web.asearch("tea")) == [("a", "ok")]
    assert len(a.queries) == 10


@pytest.mark.parametrize(("outcome", "pause"), [("auth", 60), ("rate_limited", 1), ("unavailable", 10)])
@on_a_fake_clock
async def test_failures_that_were_already_under_way_do_not_lengthen_a_pause(outcome, pause):
    a, _, web = pair(hedge=False)
    a.fail, calls = outcome, []
    for n, delay in enumerate([1, 1, 1.2, 1.5, 2.5]):
        a.delay = delay
        calls.append(asyncio.create_task(web.asearch(f"q{n}")))
        await asyncio.sleep(0.001)
    await asyncio.gather(*calls)
    await asyncio.sleep(1.1 + pause - now())
    await web.asearch("tea")
    await asyncio.sleep(2)  # the probe, or the request itself, may wait for its turn
    assert len(a.queries) == 6


@on_a_fake_clock
async def test_after_an_empty_answer_a_paused_engine_stays_paused_while_a_slow_one_is_awaited():
    paused, slow = fake("a", fail="auth"), fake("c")
    web = WebSearch([paused, fake("b", results=[]), slow])
    await web.asearch("tea")
    slow.delay = 15
    assert outcomes(await web.asearch("coffee")) == [("a", "skipped"), ("b", "empty"), ("c", "ok")]
