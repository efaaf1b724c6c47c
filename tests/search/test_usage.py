"""What each attempt cost, and a client's totals."""

import asyncio

from replies import rows, status
from virtual_time import on_a_fake_clock, pair
from websearch_core import EngineUsage, WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing.loopback import Response


def test_an_attempt_says_what_it_sent_and_what_the_vendor_charged(serve):
    good = Response({"results": rows("a"), "usage": {"credits": 2}, "request_id": "req-7"})
    server = serve(status(401), status(307, location="/moved"), good)
    web = WebSearch([Tavily(["one", "two"], base_url=server.url)])
    [attempt] = web.search("tea").attempts
    assert (attempt.requests, attempt.credits, attempt.request_id) == (3, 2, "req-7")
    assert web.search("tea").cached
    web.search("coffee")
    assert web.usage() == {"tavily": EngineUsage(requests=len(server.requests), credits=4)}


@on_a_fake_clock
async def test_hedges_and_probes_are_counted_apart():
    _, _, web = pair(delay=100)
    for _ in range(3):
        found = await web.asearch("tea")
    assert [attempt.requests for attempt in found.attempts] == [1, 1]
    await asyncio.sleep(11)
    await web.asearch("tea")
    await asyncio.sleep(21)
    assert web.usage() == {"a": EngineUsage(requests=4, probes=1), "b": EngineUsage(requests=4, hedges=3)}
