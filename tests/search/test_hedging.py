"""When the next engine starts beside a slow one."""

import asyncio
import math
import random

import pytest

from replies import SILENCE, fake, outcomes, tavily
from virtual_time import on_a_fake_clock, pair, timed
from websearch_core import WebSearch


@pytest.mark.parametrize("hedge", [True, False])
def test_a_silent_engine_leaves_time_for_the_next(serve, hedge):
    found = WebSearch([tavily(serve(SILENCE)), fake("b")], hedge=hedge).search("tea", timeout=1)
    assert outcomes(found) == [("tavily", "timeout"), ("b", "ok")]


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
    assert seconds == pytest.approx(0.4 + 0.3)


@on_a_fake_clock
async def test_the_request_after_a_stall_gets_time_to_connect_again():
    a, b, web = pair()
    for delay in [0.25] * 5 + [5, 0.55]:
        a.delay = delay
        found = await web.asearch("tea")
    assert (outcomes(found), len(b.queries)) == ([("a", "ok")], 1)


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


@pytest.mark.parametrize(("calm_searches", "hedges"), [(0, 3), (50, 8), (400, 20)])
@on_a_fake_clock
async def test_the_budget_starts_at_three_hedges_and_saves_up_to_twenty(calm_searches, hedges):
    a, b, web = pair()
    for _ in range(calm_searches):
        await web.asearch("tea")
    a.delay = b.delay = 5  # so every hedge loses, and nobody is paused
    await asyncio.gather(*(web.asearch(f"q{n}") for n in range(hedges + 1)))
    assert len(b.queries) == hedges


@pytest.mark.parametrize(("settings", "options"), [({"hedge": False}, {}), ({}, {"engine": "a", "fallback": True})])
@on_a_fake_clock
async def test_no_hedge_when_turned_off_or_pinned(settings, options):
    _, b, web = pair(delay=9, **settings)
    assert (await web.asearch("tea", **options)).provider == "a"
    assert not b.queries


@on_a_fake_clock
async def test_a_crowd_leaves_a_silent_engine_as_soon_as_it_is_known_to_fail():
    _, _, web = pair(delay=100)
    calls = await asyncio.gather(*(timed(web, f"q{n}") for n in range(100)))
    assert max(seconds for _, seconds in calls) < 5


@on_a_fake_clock
async def test_without_hedging_an_engine_past_its_share_can_still_win():
    _, b, web = pair(delay=12, hedge=False)
    b.fail = "auth"
    assert outcomes(await web.asearch("tea")) == [("a", "ok"), ("b", "auth")]


@on_a_fake_clock
async def test_times_that_vary_as_real_ones_do_cost_few_hedges():
    chance, (a, b, web) = random.Random(0), pair()
    for _ in range(500):
        a.delay, b.delay = (chance.lognormvariate(0, math.log(2.5) / 1.645) for _ in "ab")
        await web.asearch("tea")
    assert 1 <= len(b.queries) <= 25


@on_a_fake_clock
async def test_an_engine_that_has_never_answered_is_waited_for_less_each_time():
    _, _, web = pair(delay=100)
    waits = [(await timed(web))[1] - 0.3 for _ in range(3)]
    assert waits == pytest.approx([3.375, 1.688, 0.844], abs=0.01)


@on_a_fake_clock
async def test_a_burst_that_slows_every_request_is_not_hedged():
    a, b, web = pair(delay=0.25)
    for _ in range(20):
        await web.asearch("tea")
    a.delay = 0.8
    await asyncio.gather(*(web.asearch(f"q{n}") for n in range(200)))
    assert not b.queries
