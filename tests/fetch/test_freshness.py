"""When a kept page is used, when its site is asked again, and what the caller is told."""

import time

import pytest
from fetching import LONG, failure, local, redirect, site, text

from replies import status
from websearch_core.store import MemoryStore
from websearch_core.testing.loopback import Response

MONDAY = "Mon, 05 Jan 2026 10:00:00 GMT"


@pytest.fixture
def later(monkeypatch):
    """Moves the wall clock on by some seconds."""

    def move(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return move


@pytest.mark.parametrize(
    ("headers", "seconds", "requests"),
    [
        ({}, 590, 1),
        ({}, 610, 2),
        ({"cache-control": "max-age=60"}, 50, 1),
        ({"cache-control": "public, Max-Age=60"}, 70, 2),
        ({"cache-control": "max-age=60", "age": "30"}, 40, 2),
        ({"cache-control": "max-age=86400"}, 610, 2),
        ({"cache-control": "max-age=soon"}, 0, 2),
        ({"cache-control": "no-cache"}, 0, 2),
        ({"cache-control": "no-store"}, 0, 2),
        ({"cache-control": 'no-cache="set-cookie"'}, 0, 1),
        ({"expires": "0"}, 0, 2),
        ({"expires": "Fri, 01 Jan 2100 00:00:00 GMT"}, 50, 1),
    ],
)
def test_a_copy_is_used_for_as_long_as_the_site_and_the_setting_allow(serve, later, headers, seconds, requests):
    server, pages = serve(text("a", **headers)), local()
    pages.fetch(server.url)
    later(seconds)
    assert (pages.fetch(server.url).content, len(server.requests)) == ("a", requests)


@pytest.mark.parametrize(("sent", "asked"), [("etag", "if-none-match"), ("last-modified", "if-modified-since")])
def test_a_stale_copy_is_revalidated_at_its_last_hop_by_any_client_of_the_store(serve, later, sent, asked):
    def page(request):
        return Response(status=304) if request.headers[asked] == MONDAY else text("Tea", **{sent: MONDAY})

    server, store = serve(site({"/": redirect("/page"), "/page": page})), MemoryStore()
    local(store=store).fetch(server.url)
    later(700)
    assert [local(store=store).fetch(server.url).content for _ in range(2)] == ["Tea", "Tea"]
    assert [request.headers[asked] for request in server.requests] == [None, None, None, MONDAY]
    assert len({request.connection for request in server.requests}) == 1


def test_the_windows_of_one_reading_come_from_one_download(serve):
    server, pages = serve(text(LONG, **{"cache-control": "no-store"}), text("Another page")), local()
    first = pages.fetch(server.url)
    second = pages.fetch(server.url, start=first.next_start)
    assert (first.content + second.content, second.notes) == (LONG, ())
    assert pages.fetch(server.url).content == "Another page"


@pytest.mark.parametrize("cache", [True, False])
def test_a_page_that_changed_between_windows_is_said_to_have(serve, later, cache):
    server, pages = serve(text(LONG), text(LONG), text(f"News.\n\n{LONG}")), local(cache=cache)
    start = pages.fetch(server.url).next_start
    later(700)
    assert not pages.fetch(server.url, start=start).notes
    later(700)
    assert "has changed" in pages.fetch(server.url, start=start).to_text()
    assert not pages.fetch(server.url, start=pages.fetch(server.url).next_start).notes


def test_another_process_and_an_offset_past_the_new_end_hear_of_the_change_too(serve, later):
    server, store = serve(text(LONG, etag="1"), text("Short now", etag="2")), MemoryStore()
    start = local(store=store).fetch(server.url).next_start
    later(700)
    assert "changed" in str(failure(server.url, local(store=store), start=start))


@pytest.mark.parametrize(("ending", "fresh"), [("", True), ("", "true"), ("#fresh", False), ("#L1#fresh", False)])
def test_an_old_copy_says_its_age_and_how_to_get_a_new_one(serve, later, ending, fresh):
    server, pages = serve(text("Building"), text("Passed")), local()
    assert pages.fetch(server.url).notes == pages.fetch(server.url).notes == ()
    later(300)
    assert pages.fetch(server.url).notes == ("This copy is 5 minutes old. For a new one, end the URL with #fresh.",)
    new = pages.fetch(server.url + ending, fresh=fresh)
    assert pages.fetch(server.url).content == "Passed"
    assert (new.content, new.notes) == ("Passed", ())


def test_a_page_that_is_gone_or_has_become_private_leaves_the_store(serve):
    for change in (status(404), text("a", **{"cache-control": "private"})):
        server, store = serve(text("a"), change, text("b")), MemoryStore()
        local(store=store).fetch(server.url)
        if change.status == 404:
            failure(server.url, local(store=store), fresh=True)
        else:
            local(store=store).fetch(server.url, fresh=True)
        assert local(store=store).fetch(server.url).content == "b"


def test_a_section_named_fresh_is_still_opened_by_its_fragment(serve):
    page = local().fetch(serve(f"<h1>Fish</h1><p>{'Of fish. ' * 30}<h2 id=fresh>Fresh</h2><p>On ice.").url + "#fresh")
    assert page.content == "## Fresh\n\nOn ice."
