"""A recording gives what the live call gives, and a replay gives that again without waiting."""

import asyncio
import time

import pytest
from recordings import record, replay, set_seconds, twice

from pdfs import make_pdf
from replies import KEY, SILENCE, answer, fake, outcomes, status
from websearch_core import FetchError, SearchError, WebFetch, WebSearch
from websearch_core.providers import SearXNG, Tavily
from websearch_core.testing.loopback import Response

HOUR = 3600  # a test that really waited for this would never end


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.yaml"


def usually_quick(server):
    """The next engine is asked too after 0.75 s."""
    engine = SearXNG(base_url=server.url)
    engine.usual_seconds = 0.1
    return engine


def search(web, **options):
    def run():
        try:
            found = web.search("tea", max_results=1, **options)
        except SearchError as error:
            return outcomes(error), str(error)
        return outcomes(found), found.to_text()

    return run


def test_a_slow_engine_still_wins_after_the_next_has_failed(serve, path):
    second = serve(status(401))

    def after_the_second(_):
        while not second.requests:
            time.sleep(0.01)
        time.sleep(0.2)
        return answer("a")

    def new_client():
        second.requests.clear()
        return WebSearch([usually_quick(first), Tavily(KEY, base_url=second.url)])

    first = serve(after_the_second)
    live = search(new_client())()
    assert twice(path, search(new_client())) == live
    assert live[0] == [("searxng", "ok"), ("tavily", "auth")]


def test_hedges_retries_and_stragglers_replay(serve, path):
    flaky = Tavily(KEY, base_url=serve(status(503), answer("a")).url)
    web = WebSearch([usually_quick(serve(SILENCE)), flaky])
    hedged, together = twice(path, lambda: (search(web)(), search(web, engine="all")()))
    assert hedged[0] == [("searxng", "timeout"), ("tavily", "unavailable"), ("tavily", "ok")]
    assert together[0] == [("searxng", "timeout"), ("tavily", "ok")]


@pytest.mark.parametrize(("second", "winner"), [(HOUR / 4, "tavily"), (HOUR / 2, "searxng")])
def test_replies_come_in_the_order_of_their_times(serve, path, second, winner):
    web = WebSearch([SearXNG(base_url=serve(answer("a")).url), Tavily(KEY, base_url=serve(answer("b")).url)])
    record(path, lambda: [web.search("tea", max_results=1, engine=name) for name in ("searxng", "tavily")])
    set_seconds(path, lambda url: HOUR / 3 if "q=tea" in url else second)
    found = replay(path, lambda: web.search("tea", max_results=1, timeout=HOUR))
    assert found.provider == winner
    assert max(attempt.seconds for attempt in found.attempts) >= HOUR / 4


def test_a_hedge_that_the_recording_did_without_is_no_miss(serve, path):
    web = WebSearch([SearXNG(base_url=serve(answer("a")).url), Tavily(KEY, base_url=serve(answer("b")).url)])
    record(path, search(web, engine="searxng"))
    set_seconds(path, lambda _: 8)
    assert replay(path, search(web))[0] == [("searxng", "ok"), ("tavily", "cancelled")]


def test_a_timeout_replays_however_long_it_is(serve, path):
    url, pages = serve(SILENCE).url, WebFetch(allow_networks="127.0.0.1")

    def reason(timeout):
        with pytest.raises(FetchError) as error:
            pages.fetch(url, timeout=timeout)
        return error.value.reason

    assert record(path, lambda: reason(0.2)) == replay(path, lambda: reason(HOUR)) == "timeout"


def test_real_work_is_not_cut_short_by_a_silent_page_beside_it(serve, path):
    manual, silent = serve(Response(make_pdf(["Descale it monthly."]))), serve(SILENCE)
    engine = fake("a", results=[{"title": "Tea", "url": server.url} for server in (silent, manual)])
    web = WebSearch([engine], fetch=WebFetch(allow_networks="127.0.0.1"), include_content=True)
    record(path, lambda: web.search("tea", timeout=1))
    unread, read = replay(path, lambda: web.search("tea", timeout=HOUR))
    assert "in time" in unread.content_error
    assert "Descale it monthly." in read.content


def test_a_page_s_retry_replays(serve, path):
    url = serve(status(503, retry_after=0), "<p>Tea</p>").url
    pages = WebFetch(allow_networks="127.0.0.1")
    assert record(path, lambda: pages.fetch(url).content) == "Tea"
    path.write_text(path.read_text().replace("- '0'", "- '100'"))
    assert replay(path, lambda: pages.fetch(url, timeout=HOUR).content) == "Tea"


def test_a_rate_limit_paces_the_recording_and_its_refusals_replay(serve, path):
    limited, other = serve(answer("a")), serve(answer("b"))

    def searches():
        web = WebSearch([Tavily(KEY, base_url=limited.url, rate_limit=0.001), SearXNG(base_url=other.url)])
        return [web.search("tea", max_results=1).provider for _ in range(3)]

    assert twice(path, searches) == ["tavily", "searxng", "searxng"]
    assert len(limited.requests) == 1


def test_a_daily_limit_counts_in_the_recording_alone(serve, path):
    web = WebSearch([Tavily(KEY, base_url=serve(answer("a")).url, daily_limit=1), fake("b")])
    assert twice(path, lambda: [web.search(query).provider for query in ("tea", "coffee")]) == ["tavily", "b"]


def test_calls_at_once_each_get_their_own_replies(serve, path):
    server = serve(lambda request: answer(request.query["q"]))
    web = WebSearch([SearXNG(base_url=server.url)], max_results=1)

    async def at_once():
        return [found[0].title for found in await asyncio.gather(*(web.asearch(f"q{n}") for n in range(20)))]

    loop = asyncio.new_event_loop()
    assert twice(path, lambda: loop.run_until_complete(at_once())) == [f"About q{n}" for n in range(20)]
    loop.close()


def test_a_crawl_replays_without_its_delays(serve, path):
    def site(request):
        if request.path == "/robots.txt":
            return Response("User-agent: *\nCrawl-delay: 0.01\n", headers={"content-type": "text/plain"})
        if request.path == "/3" and [each.path for each in server.requests].count("/3") == 1:
            return status(429, retry_after=0)
        links = "".join(f'<a href="/{n}">Page {n}</a> ' for n in range(8))
        return status(404) if "sitemap" in request.path else Response(f"<h1>At {request.path}</h1><p>See {links}</p>")

    server, pages = serve(site), WebFetch(allow_networks="127.0.0.1")

    def crawl():
        return [(page.url, page.content) for page in pages.crawl(server.url, timeout=HOUR)]

    recorded = record(path, crawl)
    set_seconds(path, lambda url: 100 + len(url) % 7)
    path.write_text(path.read_text().replace("delay: 0.01", "delay: 100").replace("- '0'", "- '100'"))
    assert replay(path, crawl) == recorded
    assert len(recorded) == 9
