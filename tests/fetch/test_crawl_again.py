"""A second crawl with a store: what it downloads, and what it says has changed."""

import zlib
from itertools import islice

import pytest
from fetching import html, local

from replies import status
from websearch_core import FetchError
from websearch_core.store import MemoryStore
from websearch_core.testing.loopback import Response


class Site:
    """Pages by name that can be edited, each with an ETag. A value may also be a `Response`."""

    def __init__(self, serve):
        self.pages = {"": html("home", *"abcd"), "a": html("a", "deep"), "deep": html("deep")}
        self.pages |= {name: html(name) for name in "bcd"}
        self.store, self.sent, self.server = MemoryStore(), [], serve(self._respond)

    def _respond(self, request):
        if not isinstance(page := self.pages.get(request.path[1:], status(404)), str):
            return page
        if request.headers["if-none-match"] == (tag := f'"{zlib.crc32(page.encode())}"'):
            return Response(status=304, headers={"etag": tag})
        self.sent.append(request.path[1:])
        return Response(page, headers={"content-type": "text/html", "etag": tag})

    def crawl(self, **options):
        self.sent.clear()
        return local(store=self.store).crawl(f"{self.server.url}/", **options)

    def run(self, **options):
        """A finished crawl, and its changes by name, without the unchanged."""
        list(crawl := self.crawl(**options))
        return crawl, {url.rpartition("/")[2]: each for url, each in crawl.changes.items() if each != "unchanged"}


@pytest.fixture
def site(serve):
    return Site(serve)


def test_an_unchanged_site_sends_no_page_and_still_gives_each(site):
    first, second = (sorted((page.url, page.content, page.links, page.outline) for page in site.crawl()) for _ in "12")
    assert (len(second), second, site.sent) == (6, first, [])
    assert list(site.run()[0].changes.values()) == ["unchanged"] * 6


def test_it_tells_new_changed_and_gone_from_merely_failed(site):
    assert set(site.run()[1].values()) == {"new"}
    site.pages |= {"": html("home", *"bcde", "never"), "e": html("e"), "b": html("b2"), "c": status(500)}
    site.pages |= {"d": status(410), "deep": status(404)}
    crawl, changes = site.run()
    assert changes == {"b": "changed", "e": "new", "d": "gone", "deep": "gone"}
    assert sorted(site.sent) == ["", "b", "e"]
    assert sorted(url.rpartition("/")[2] for url in crawl.failures) == ["c", "d", "never"]
    assert crawl.skipped == {f"{site.server.url}/a": "nothing links to it any more"}
    site.pages |= {"c": html("c"), "a": status(404)}
    assert site.run()[1] == {"a": "gone"}


def test_an_outage_a_limit_and_a_crawl_left_early_lose_no_change(site):
    site.run()
    pages, site.pages = site.pages, {"": status(500)}
    with pytest.raises(FetchError):
        site.run()
    site.pages = pages | {"": html("home2", *"abcd"), "deep": status(404)}
    assert len(list(islice(site.crawl(), 2))) == 2
    assert site.run(max_pages=1)[1] == {"": "changed"}
    assert site.run()[1] == {"deep": "gone"}


def test_nothing_of_a_private_page_is_stored(site):
    site.pages["secret"] = Response(html("secret"), headers={"cache-control": "no-store"})
    site.pages["a"] = Response(html("a", "secret"), headers={"cache-control": "private"})
    written, store = [], site.store.set
    site.store.set = lambda name, value, seconds: written.append(value) or store(name, value, seconds)
    assert site.run()[1]["secret"] == "new"
    assert written
    assert not any(b"secret" in value for value in written)


def test_a_token_in_the_start_is_not_stored_with_other_pages(site):
    written, store = [], site.store.set
    site.store.set = lambda name, value, seconds: written.append(value) or store(name, value, seconds)
    assert len(list(local(store=site.store).crawl(f"{site.server.url}/?token=s3cr3t"))) == 6
    assert written
    assert not any(b"s3cr3t" in value for value in written)


def test_without_a_store_no_change_is_claimed(site):
    site.store = None
    assert site.run()[0].changes == {}


def test_only_a_permanent_redirect_counts_as_moved(site):
    site.run()
    site.pages |= {"b": Response(status=301, headers={"location": "/b2"}), "b2": html("b")}
    site.pages |= {"c": Response(status=302, headers={"location": "/closed"}), "closed": html("closed")}
    assert site.run()[1] == {"b": "moved", "b2": "new", "closed": "new"}
