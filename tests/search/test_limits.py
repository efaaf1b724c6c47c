"""Rate limits and daily limits."""

import asyncio
import time

import pytest

from replies import answer, fake, rows, status
from virtual_time import now, on_a_fake_clock, timed
from websearch_core import SearchError, WebSearch
from websearch_core.providers import Brave, Failure, Tavily
from websearch_core.testing import FakeEngine
from websearch_core.testing.loopback import Response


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


def test_a_limit_that_a_reply_reveals_is_kept(serve):
    server = serve(Response({"web": {"results": rows("a")}}, headers={"X-RateLimit-Limit": "0.01, 2000"}))
    web = WebSearch([Brave("k", base_url=server.url), fake("b")], cache=False)
    assert [web.search("tea").provider for _ in range(3)] == ["brave", "b", "b"]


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


def test_at_the_daily_limit_the_chain_moves_on_and_says_why(serve):
    server = serve(answer("a"))
    web = WebSearch([Tavily(["one", "two"], base_url=server.url, daily_limit="2"), fake("b")], cache=False)
    found = [web.search("tea") for _ in range(6)]
    assert [each.provider for each in found] == ["tavily"] * 4 + ["b"] * 2
    assert sorted(request.headers["authorization"][7:] for request in server.requests) == ["one", "one", "two", "two"]
    capped = found[-1].attempts[0]
    assert (capped.outcome, capped.requests, "daily_limit of 2" in capped.detail) == ("quota", 0, True)
    with pytest.raises(SearchError, match="daily_limit") as error:
        web.search("tea", engine="tavily")
    assert not error.value.retryable
    assert 0 < error.value.retry_after <= 86400


async def test_the_daily_limit_holds_in_a_burst_and_ends_with_the_day(monkeypatch):
    engine, today = fake("a", delay=0.01), time.time()
    engine.daily_limit = 7
    web = WebSearch([engine, fake("b")])
    await asyncio.gather(*(web.asearch(f"q{n}") for n in range(30)))
    assert len(engine.queries) == 7
    monkeypatch.setattr(time, "time", lambda: today + 86400)
    assert (await web.asearch("tea")).provider == "a"


def test_a_daily_limit_is_refused_on_a_store_that_cannot_count():
    class Plain:
        get = set = delete = reserve = print

    with pytest.raises(TypeError, match="count"):
        WebSearch([Tavily("k", daily_limit=5)], store=Plain())


@pytest.mark.parametrize("limit", [{"rate_limit": 0.01}, {"daily_limit": 1}])
def test_a_limit_follows_its_key_to_a_second_engine_and_a_second_client(serve, limit):
    server, key = serve(answer("a")), f"key-for-{next(iter(limit))}"

    def client():
        depths = [{"search_depth": depth} for depth in ("basic", "advanced")]
        return WebSearch([*(Tavily(key, base_url=server.url, params=each, **limit) for each in depths), fake("b")])

    web = client()
    assert [each.search(query).provider for each, query in [(web, "x"), (web, "y"), (client(), "z")]] == [
        "tavily",
        "b",
        "b",
    ]
    assert len(server.requests) == 1


def test_a_retry_counts_toward_the_daily_limit_and_a_redirect_does_not(serve):
    server = serve(status(503), status(307, location="/moved"), answer("a"))
    web = WebSearch([Tavily("retried", base_url=server.url, daily_limit=3)])
    assert all([web.search("tea"), web.search("coffee")])
    with pytest.raises(SearchError, match="daily_limit of 3"):
        web.search("cocoa")
    assert len(server.requests) == 4


def test_the_daily_limit_holds_across_the_clients_of_a_process(serve):
    url = serve(answer("a")).url
    clients = [WebSearch([Tavily("shared", base_url=url, daily_limit=2), fake("b")]) for _ in range(3)]
    assert [web.search("tea").provider for web in clients] == ["tavily", "tavily", "b"]
