"""The cache, and identical calls that share one request."""

import asyncio

import pytest

from replies import fake, status
from virtual_time import on_a_fake_clock, pair
from websearch_core import SearchError, WebFetch, WebSearch
from websearch_core.providers import DuckDuckGo
from websearch_core.store import MemoryStore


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
async def test_a_late_caller_does_not_inherit_the_first_ones_deadline():
    engine = fake("a", delay=100)
    web = WebSearch([engine])
    first = asyncio.create_task(web.asearch("tea"))
    await asyncio.sleep(18)
    engine.delay = 1
    assert await web.asearch("tea")
    assert isinstance(first.exception(), SearchError)


def test_an_answer_whose_later_page_failed_is_not_cached(serve):
    page = '<div class="web-result"><a class="result__a" href="https://a.example/">A</a></div>'

    class Paged(DuckDuckGo):
        def next_page(self, reply):
            return {"s": "10"}

    server = serve(page, status(500), page)
    web = WebSearch([Paged(base_url=server.url)], max_results=2)
    assert "A later page of results failed" in web.search("tea").notes[0]
    assert not web.search("tea").cached
    assert web.search("tea").cached


def test_an_answer_whose_page_content_failed_is_not_cached(serve):
    site = serve(status(404), "<p>Green tea likes water at 80 degrees.</p>")
    engine = fake("a", results=[{"title": "Tea", "url": site.url}])
    web = WebSearch([engine], fetch=WebFetch(allow_networks="127.0.0.1/32"), include_content=True)
    assert web.search("tea")[0].content_error
    assert "80 degrees" in web.search("tea")[0].content
    assert web.search("tea").cached


@on_a_fake_clock
async def test_the_caches_lifetime_can_be_set():
    _, _, web = pair(cache=" 20 ")
    await web.asearch("tea")
    await asyncio.sleep(19)
    assert (await web.asearch("tea")).cached
    await asyncio.sleep(2)
    assert not (await web.asearch("tea")).cached
    with pytest.raises(ValueError, match="number of seconds"):
        WebSearch(cache="long")


def test_an_empty_answer_is_not_cached():
    web = WebSearch([fake("a", results=[])])
    assert [web.search("tea").cached for _ in range(2)] == [False, False]


def test_a_full_cache_drops_its_oldest_entries_and_keeps_within_32_mb():
    async def fill():
        for name in names:
            await store.set(name, bytes(2**20), 300)
        return await store.get(names)

    store, names = MemoryStore(), [str(number) for number in range(40)]
    assert [bool(value) for value in asyncio.run(fill())] == [False] * 9 + [True] * 31
