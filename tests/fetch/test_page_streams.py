"""What a crawl and `fetch_many` share: no page is lost to an interrupted wait, and a partial one says so."""

import asyncio
import contextlib
import time
from itertools import islice

import pytest
from fetching import html, local, paths, site

from replies import status
from websearch_core import FetchError
from websearch_core.testing.loopback import Response

NAMES = ["", *"abcde"]


@pytest.fixture(params=["crawl", "fetch_many"])
def stream(request, serve):
    def start(respond=lambda request: html(request.path, *NAMES), **options):
        start.server = server = serve(respond)
        if request.param == "crawl":
            return local().crawl(f"{server.url}/", sitemaps=False, **options)
        return local().fetch_many([f"{server.url}/{name}" for name in NAMES], **options)

    return start


def names(pages):
    return sorted(page.url.rpartition("/")[2] for page in pages)


@pytest.mark.parametrize("through", [aiter, lambda pages: pages], ids=["iterator", "stream"])
async def test_a_page_that_is_ready_when_its_wait_is_cancelled_comes_at_the_next(stream, through):
    def cancel(_):
        time.sleep(0.02)  # the page is handed over meanwhile
        asyncio.current_task().cancel()
        return asyncio.sleep(0)

    pages, taken, cancelled = through(stream(on_event=cancel)), [], 0
    with contextlib.suppress(StopAsyncIteration):
        while True:
            try:
                taken.append(await asyncio.ensure_future(anext(pages)))
            except asyncio.CancelledError:
                cancelled += 1
    assert (names(taken), cancelled) == (NAMES, len(NAMES))


async def test_waits_that_are_shorter_than_a_page_still_get_each_with_one_request(stream):
    pages, taken = aiter(stream(lambda request: time.sleep(0.05) or html(request.path, *NAMES))), []
    with contextlib.suppress(StopAsyncIteration):
        while True:
            with contextlib.suppress(TimeoutError):
                taken.append(await asyncio.wait_for(anext(pages), 0.005))
    assert names(taken) == NAMES
    assert len(set(paths(stream.server))) == len(stream.server.requests)


def test_an_iterator_that_is_taken_in_slices_asks_for_each_page_once(stream):
    pages = iter(stream(lambda request: time.sleep(0.05) or html(request.path, *NAMES), concurrency=2))
    assert names(page for _ in NAMES for page in islice(pages, 1)) == NAMES
    assert len(set(paths(stream.server))) == len(stream.server.requests)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_listener_that_raises_loses_no_page(stream, error):
    def interrupt(_):
        raise error

    pages, taken = stream(on_event=interrupt), []
    for _ in range(len(NAMES) + 1):
        with contextlib.suppress(error):
            for page in pages:
                taken.append(page)
    assert names(taken) == NAMES


def test_the_error_of_a_crawl_that_got_nothing_outlasts_an_interrupted_wait(serve):
    crawl = local().crawl(serve(status(404)).url, sitemaps=False, on_event=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        next(crawl)
    with pytest.raises(FetchError, match="404"):
        next(crawl)


def test_a_page_that_was_read_in_part_is_in_the_report(stream):
    cut = html("a")
    part = Response(cut, 206, {"content-type": "text/html", "content-range": f"bytes 0-{len(cut) - 1}/9000"})
    pages = stream(site({f"/{name}": html(name, *NAMES) for name in NAMES} | {"/a": part}))
    [page] = [page for page in pages if page.notes]
    assert pages.partial == {f"{stream.server.url}/a": " ".join(page.notes)}
