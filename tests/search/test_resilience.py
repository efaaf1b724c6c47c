"""Hedging, pauses, pacing, the cache and fusion. Time is virtual: the library's loop jumps to its next timer."""

import asyncio
import functools
import selectors

import pytest
from hypothesis import given
from hypothesis import strategies as st

from replies import answer, fake, outcomes, rows, status
from websearch_core import SearchError, WebSearch
from websearch_core.providers import Brave, Failure, Tavily
from websearch_core.search import state
from websearch_core.store import MemoryStore
from websearch_core.testing import FakeEngine
from websearch_core.testing.loopback import Response


class _Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout or 0
        return super().select(0)


def now():
    return asyncio.get_running_loop().time()


def on_a_fake_clock(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        selector = _Jumping()
        loop = asyncio.SelectorEventLoop(selector)
        loop.time = lambda: selector.now
        with pytest.MonkeyPatch.context() as patch, asyncio.Runner(loop_factory=lambda: loop) as runner:
            patch.setattr("websearch_core.runtime.loop._get_loop", lambda: loop)
            patch.setattr(state, "open_store", lambda _: MemoryStore(loop.time))
            patch.setattr(state, "Health", functools.partial(state.Health, now=loop.time))
            runner.run(test(*args, **kwargs))

    return run


async def timed(web, query="tea", **options):
    start = now()
    found = await web.asearch(query, **options)
    return found, now() - start


def pair(delay=0.3, **options):
    a, b = fake("a", delay=delay), fake("b", delay=0.3)
    return a, b, WebSearch([a, b], **{"cache": False, **options})


@on_a_fake_clock
async def test_steady_engines_are_never_hedged():
    a, b, web = pair()
    for n in range(200):
        a.delay = 1 + n * 7 % 10 / 10
        await web.asearch("tea")
    assert not b.queries


@on_a_fake_clock
async def test_a_stall_is_hedged_after_the_learned_time_but_not_below_the_floor():
    a, _, web = pair(delay=0.01)
    for _ in range(5):
        await web.asearch("tea")
    a.delay = 5
    found, seconds = await timed(web)
    assert outcomes(found) == [("a", "timeout"), ("b", "ok")]
    assert seconds == pytest.approx(0.75 + 0.3)


@on_a_fake_clock
async def test_the_first_engine_can_still_win_a_hedge():
    _, b, web = pair(delay=4)
    b.delay = 3
    assert outcomes(await web.asearch("tea")) == [("a", "ok"), ("b", "cancelled")]


@on_a_fake_clock
async def test_a_slow_engine_keeps_its_chance_when_the_hedge_fails():
    _, b, web = pair(delay=15)
    b.fail = "auth"
    assert outcomes(await web.asearch("tea")) == [("a", "ok"), ("b", "auth")]


@on_a_fake_clock
async def test_hedges_stay_near_a_tenth_of_searches():
    a, b, web = pair()
    for n in range(300):
        a.delay = 9 if n % 3 == 2 else 0.3
        await web.asearch("tea")
    assert 1 <= len(b.queries) <= 33


@pytest.mark.parametrize(("settings", "options"), [({"hedge": False}, {}), ({}, {"engine": "a", "fallback": True})])
@on_a_fake_clock
async def test_no_hedge_when_turned_off_or_pinned(settings, options):
    _, b, web = pair(delay=9, **settings)
    assert (await web.asearch("tea", **options)).provider == "a"
    assert not b.queries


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


@on_a_fake_clock
async def test_a_crowd_leaves_a_silent_engine_as_soon_as_it_is_known_to_fail():
    _, _, web = pair(delay=100)
    calls = await asyncio.gather(*(timed(web, f"q{n}") for n in range(100)))
    assert max(seconds for _, seconds in calls) < 5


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


class Limited(FakeEngine):
    """Allows `limit` requests in any second, and otherwise advises a wait."""

    def __init__(self, limit, advice=1):
        super().__init__(rows("a"), delay=0.1)
        self.limit, self.wait, self.times, self.refusals = limit, advice, [], 0

    async def exchange(self, query, wire):
        if sum(now() - at < 1 for at in self.times) >= self.limit:
            self.refusals += 1
            await asyncio.sleep(0.05)
            raise Failure("rate_limited", retry_after=self.wait)
        self.times.append(now())
        return await super().exchange(query, wire)


@pytest.mark.parametrize(("limit", "calls"), [(1, 3), (1, 12), (10, 100)])
@on_a_fake_clock
async def test_a_burst_on_a_limited_engine_all_succeeds(limit, calls):
    engine = Limited(limit)
    web = WebSearch([engine])
    assert all(await asyncio.gather(*(web.asearch(f"q{n}") for n in range(calls))))
    assert engine.refusals == calls - limit
    await asyncio.sleep(10)
    assert (await timed(web))[1] == pytest.approx(0.1)


@on_a_fake_clock
async def test_rate_limit_spaces_requests_and_the_overflow_moves_on():
    engine = Limited(2)
    engine.rate_limit = 2
    assert all(await asyncio.gather(*map(WebSearch([engine]).asearch, "abcdef")))
    assert engine.refusals == 0
    await asyncio.sleep(2)
    found = await asyncio.gather(*map(WebSearch([engine, fake("b")]).asearch, "abc"))
    assert [each.provider for each in found] == ["fake", "b", "b"]


@on_a_fake_clock
async def test_the_servers_advice_wins_and_the_error_says_when_to_come_back():
    engine = Limited(0, advice=100)
    web = WebSearch([engine])
    for wait in (100, 70):
        with pytest.raises(SearchError, match=f"in {wait} s may help") as error:
            await web.asearch("tea")
        assert error.value.retry_after == pytest.approx(wait)
        await asyncio.sleep(30)
    assert engine.refusals == 1


@given(
    st.lists(
        st.tuples(st.sampled_from([None, "unavailable", "auth", "blocked"]), st.sampled_from([0, 1, 4, 1000])),
        max_size=3,
    ),
    st.booleans(),
)
@on_a_fake_clock
async def test_one_healthy_engine_always_answers_within_the_deadline(others, hedge):
    engines = [fake(f"e{n}", fail=fail, delay=delay) for n, (fail, delay) in enumerate(others)]
    web = WebSearch([*engines, fake("last", delay=0.5)], hedge=hedge, cache=False)
    for _ in range(6):
        found, seconds = await timed(web)
        assert found
        assert seconds <= 20


@on_a_fake_clock
async def test_the_cache_is_marked_short_lived_and_keyed_on_the_arguments():
    a, _, web = pair(cache=True)
    first = await web.asearch("tea")
    first.results.clear()
    second = await web.asearch("tea", timeout=5)
    assert (len(second), first.cached, second.to_artifact()["cached"]) == (1, False, True)
    changes = {"max_results": 2, "time_range": "day", "language": "de", "region": "de", "topic": "news", "engine": "a"}
    changes |= {"safe_search": "strict", "include_domains": "a.example", "exclude_domains": "z.example"}
    for name, value in changes.items():
        assert not (await web.asearch("tea", **{name: value})).cached
    await asyncio.sleep(300)
    assert not (await web.asearch("tea")).cached
    assert len(a.queries) == 2 + len(changes)


@on_a_fake_clock
async def test_identical_calls_share_a_request_but_not_a_cancellation_or_a_mutation():
    a, _, web = pair()
    events = []
    calls = [asyncio.create_task(web.asearch("tea", on_event=events.append)) for _ in range(50)]
    await asyncio.sleep(0.1)
    calls[0].cancel()
    found = await asyncio.gather(*calls[1:])
    found[0].results.clear()
    found[0].notes.append("mine")
    assert all(len(each) == 1 and not each.notes for each in found[1:])
    assert len(a.queries) == 1
    assert sum(event["type"] == "searching" for event in events) == 50


@on_a_fake_clock
async def test_all_fuses_rankings_and_leaves_stragglers():
    same = [{"title": "Y", "url": "http://www.y.example", "date": "2026-01-02"}]
    engines = [
        fake("a", results=rows("x", "y")),
        fake("b", results=rows("z") + same, delay=0.5),
        fake("c", delay=15),
        fake("d", fail="auth"),
    ]
    found, seconds = await timed(WebSearch(engines), engine="all")
    assert [(result.site_name, result.date) for result in found] == [
        ("y.example", "2026-01-02"),
        ("x.example", ""),
        ("z.example", ""),
    ]
    assert outcomes(found) == [("a", "ok"), ("b", "ok"), ("c", "timeout"), ("d", "auth")]
    assert (found.provider, seconds) == ("all", pytest.approx(1))


def test_keys_rotate_and_each_is_paused_alone(serve):
    server = serve(lambda request: status(432) if request.headers["authorization"] == "Bearer two" else answer("a"))
    web = WebSearch([Tavily("one, two, three", base_url=server.url)], cache=False)
    assert all(outcomes(web.search("tea")) == [("tavily", "ok")] for _ in range(8))
    used = [request.headers["authorization"][7:] for request in server.requests]
    assert used.count("two") == 1
    assert min(used.count("one"), used.count("three")) >= 3


def test_a_limit_that_a_reply_reveals_is_kept(serve):
    server = serve(Response({"web": {"results": rows("a")}}, headers={"X-RateLimit-Limit": "0.01, 2000"}))
    web = WebSearch([Brave("k", base_url=server.url), fake("b")], cache=False)
    assert [web.search("tea").provider for _ in range(3)] == ["brave", "b", "b"]


@on_a_fake_clock
async def test_our_own_impatience_pauses_nobody():
    a, _, web = pair(delay=1.6)
    for options in [{"engine": "all"}] * 4 + [{}] + [{"timeout": 1}] * 4:
        await web.asearch("tea", **options)
    assert outcomes(await web.asearch("tea")) == [("a", "ok")]
    assert len(a.queries) == 10


@on_a_fake_clock
async def test_without_hedging_an_engine_past_its_share_can_still_win():
    _, b, web = pair(delay=12, hedge=False)
    b.fail = "auth"
    assert outcomes(await web.asearch("tea")) == [("a", "ok"), ("b", "auth")]


@on_a_fake_clock
async def test_a_late_caller_does_not_inherit_the_first_ones_deadline():
    engine = fake("a", delay=100)
    web = WebSearch([engine])
    first = asyncio.create_task(web.asearch("tea"))
    await asyncio.sleep(18)
    engine.delay = 1
    assert await web.asearch("tea")
    assert isinstance(first.exception(), SearchError)


@on_a_fake_clock
async def test_cancelled_searches_do_not_use_up_the_rate_limit():
    engine = fake("a")
    engine.rate_limit = 1
    web = WebSearch([engine])
    calls = [asyncio.create_task(web.asearch(f"q{n}")) for n in range(15)]
    await asyncio.sleep(0.1)
    for call in calls:
        call.cancel()
    assert (await timed(web))[1] < 3
