"""What a cassette stores of a reply, and how often."""

import gzip
import itertools
import random
import sys

import pytest
from recordings import record, replay, twice
from vcr.errors import CannotOverwriteExistingCassetteException

from pdfs import make_pdf
from replies import KEY, answer, fake
from websearch_core import FetchError, FirecrawlReader, JinaReader, KimiReader, TavilyReader, WebFetch, WebSearch
from websearch_core.providers import Brave, Exa
from websearch_core.testing.loopback import Response


@pytest.fixture
def path(tmp_path):
    return tmp_path / "c.yaml"


def fetch(url, **settings):
    def run():
        try:
            page = WebFetch(allow_networks="127.0.0.1", **settings).fetch(url)
        except FetchError as error:
            return error.reason, str(error)
        return page.url, page.content

    return run


def raw(text, encoding):
    """The server writes headers in Latin-1."""
    return text.encode(encoding).decode("latin-1")


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_a_header_that_is_not_ascii_replays(serve, path, encoding):
    page = Response("<p>潮汐</p>", headers={"content-disposition": raw('inline; filename="潮汐.html"', encoding)})
    server = serve(Response(status=302, headers={"location": raw("/潮汐", encoding)}), page)
    assert twice(path, fetch(server.url))[1] == "潮汐"


def packed(data):
    return Response(data, headers={"content-encoding": "gzip"})


@pytest.mark.parametrize(
    "reply",
    [
        lambda: packed(gzip.compress(b"<p>One") + gzip.compress(b" and two</p>")),
        lambda: packed(gzip.compress(b"<p>Tea</p>" * 99)[:-12]),
        lambda: packed(b"This is no gzip."),
        lambda: packed(gzip.compress(b" " * 11_000_000)),
        lambda: Response(itertools.repeat(b"<p>Tea" * 9999)),
        lambda: Response("<p>Tea", headers={"content-length": "99", "connection": "close"}),
        lambda: Response("<p>Gone</p>", 404),
    ],
    ids=["two members", "cut gzip", "damaged gzip", "bomb", "endless", "cut", "404"],
)
def test_an_awkward_reply_gives_the_same_live_recorded_and_replayed(serve, path, reply):
    run = fetch(serve(lambda _: reply()).url)
    assert twice(path, run) == run()
    assert path.stat().st_size < 5000


@pytest.mark.parametrize("cache", [True, False])
def test_a_page_is_stored_once_however_often_it_is_read(serve, path, cache):
    pdf = make_pdf(["Fill the kettle.", "Descale it."]) + b"%" + random.Random(0).randbytes(100_000)
    url, pages = serve(Response(pdf)).url, WebFetch(allow_networks="127.0.0.1", cache=cache)

    def finds():
        return [pages.fetch(url, find=word).content for word in ("kettle", "descale", "fill")]

    assert all("Descale it." in text for text in twice(path, finds))
    record(path, lambda: finds() + finds(), record_mode="new_episodes")
    assert len(pdf) < path.stat().st_size < 2 * len(pdf)


@pytest.mark.parametrize(("cache", "texts"), [(True, ["One", "One"]), (False, ["One", "Two"])])
def test_a_page_that_changes_is_read_as_the_live_client_would(serve, path, cache, texts):
    url, pages = serve("<p>One</p>", "<p>Two</p>").url, WebFetch(allow_networks="127.0.0.1", cache=cache)
    assert twice(path, lambda: [pages.fetch(url).content for _ in texts]) == texts
    assert replay(path, lambda: [pages.fetch(url).content for _ in range(3)]) == [*texts, texts[-1]]


@pytest.mark.parametrize(
    ("reader", "reply"),
    [
        (KimiReader, {"markdown": "Hosted"}),
        (JinaReader, {"code": 200, "data": {"content": "Hosted"}}),
        (FirecrawlReader, {"success": True, "data": {"markdown": "Hosted"}}),
        (TavilyReader, {"results": [{"url": "https://a.example/", "raw_content": "Hosted"}]}),
    ],
)
def test_refusals_and_hosted_readers_replay_without_dns(serve, path, dns, reader, reply):
    dns["inside.example"] = ["10.0.0.1"]
    hosted = {"fetchers": [reader(KEY, base_url=serve(Response(reply)).url)]}
    runs = [fetch("inside.example"), fetch("inside.example", **hosted), fetch("a.example", **hosted)]
    local, refused, read = twice(path, lambda: [run() for run in runs])
    assert (local[0], refused[0], read[1]) == ("refused", "refused", "Hosted")


def test_a_clock_is_ignored_but_the_time_range_is_not(serve, path, monkeypatch):
    web = WebSearch([Exa(KEY, base_url=serve(answer("a")).url)])
    record(path, lambda: web.search("tea", time_range="week"))
    monkeypatch.setitem(sys.modules["websearch_core.services.query"].DAYS, "week", 400)  # as on another day
    assert replay(path, lambda: web.search("tea", time_range="week"))
    with pytest.raises(CannotOverwriteExistingCassetteException):
        replay(path, lambda: web.search("tea", time_range="month"))


def test_relative_dates_count_from_the_recorded_reply(serve, path):
    body = {"web": {"results": [{"url": "https://a.example", "age": "2 days ago"}]}}
    web = WebSearch([Brave(KEY, base_url=serve(Response(body, headers={"date": "Tue, 10 Mar 2020 12:00:00 GMT"})).url)])
    assert twice(path, lambda: web.search("tea")[0].date) == "2020-03-08"


def test_entries_that_are_no_longer_played_can_be_dropped(serve, path):
    server = serve(lambda request: f"<p>At {request.path}</p>")
    old, kept = fetch(f"{server.url}/old"), fetch(f"{server.url}/kept")
    record(path, lambda: (old(), kept()))
    record(path, kept, drop_unused_requests=True)
    assert replay(path, kept)[1] == "At /kept"
    assert "/old" not in path.read_text()


def test_looser_matching_applies_to_our_requests(serve, path):
    url = serve("<p>Tea</p>").url
    record(path, fetch(f"{url}/?time=1"))
    assert replay(path, fetch(f"{url}/?time=2"), match_on=["method", "path"])[1] == "Tea"


def test_the_user_s_own_settings_apply_to_our_requests(serve, path):
    def shout(response):
        response["body"]["string"] = response["body"]["string"].replace(b"Tea", b"TEA")
        return response

    run = fetch(serve("<p>Tea</p>").url)
    record(path, run, ignore_localhost=True)
    record(path, lambda: WebSearch([fake("a")]).search("tea"), before_record_request=lambda _: None)
    record(path, lambda: WebSearch([fake("a")]).search("tea"))
    assert not path.exists()
    record(path, run, before_record_response=shout, serializer="json")
    assert replay(path, run, serializer="json")[1] == "TEA"
