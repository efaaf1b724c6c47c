"""Readers that go before the local one."""

import asyncio

import pytest
from fetching import failure, local, text

from programs import wait_until
from replies import KEY, SILENCE, status
from websearch_core import KimiCodeReader, KimiReader, Page, WebFetch
from websearch_core.testing.loopback import Response


def test_kimis_readers(serve, monkeypatch):
    hosted = serve(Response({"url": "https://a.example/b", "title": "T", "markdown": "# Hosted"}), text("# Code"))
    page = WebFetch(fetchers=[KimiReader(KEY, base_url=hosted.url)]).fetch("a.example")
    assert (page.url, page.title, page.content, page.kind, page.reader) == (
        "https://a.example/b",
        "T",
        "# Hosted",
        "extracted",
        "kimi_reader",
    )
    monkeypatch.setenv("KIMI_WEB_FETCH_API_KEY", KEY)
    monkeypatch.setenv("KIMI_WEB_FETCH_BASE_URL", f"{hosted.url}/v1/fetch")
    assert WebFetch().fetch("a.example", tool_call_id="c1").content == "# Code"
    assert [(r.path, r.json, r.headers["authorization"]) for r in hosted.requests] == [
        (path, {"url": "https://a.example"}, f"Bearer {KEY}") for path in ("/tools/fetch", "/v1/fetch")
    ]
    assert hosted.requests[1].headers["x-msh-tool-call-id"] == "c1"


@pytest.mark.parametrize("reply", [status(401), status(500), text(""), SILENCE])
def test_a_hosted_failure_falls_back_and_is_recorded(serve, reply):
    page = local(fetchers=[KimiCodeReader(KEY, base_url=serve(reply).url)]).fetch(serve(text("mine")).url, timeout=2)
    assert (page.content, page.reader) == ("mine", "local")
    assert "kimi_code_reader failed" in page.to_text()


def test_any_fetcher_can_go_first_but_never_sees_a_refused_url(dns):
    class Broken:
        def fetch(self, url):
            raise OSError("my key is abc")

    class Mine:
        async def fetch(self, url):
            seen.append(url)
            return Page(url.replace("moved", "bad"), "Mine", content="text")

    seen, dns["inside.example"] = [], ["10.0.0.1"]
    pages = WebFetch(fetchers=[Broken(), Mine()], deny="bad.example")
    for url in ("http://127.0.0.1/", "inside.example", "bad.example", "http://intranet/"):
        assert failure(url, pages).reason == "refused"
    assert not seen
    assert pages.fetch("a.example").notes == ("The reader Broken failed (OSError).",)
    assert failure("moved.example", pages).reason == "refused"


def test_a_fetchers_own_notes_are_kept_and_removed_characters_are_declared():
    class Mine:
        def fetch(self, url):
            return Page(url, kind="passthrough", content="pay\u202e me", notes=("From the archive.",))

    page = WebFetch(fetchers=Mine()).fetch("a.example")
    assert page.content == "pay me"
    assert page.notes == ("From the archive.", "1 control or invisible characters were removed.")


def test_a_reader_by_name_takes_its_key_from_the_environment(serve, monkeypatch):
    hosted = serve({"markdown": "Tea"})
    monkeypatch.setenv("MOONSHOT_API_KEY", KEY)
    monkeypatch.setenv("WEBSEARCH_KIMI_READER_URL", hosted.url)
    monkeypatch.setenv("KIMI_WEB_FETCH_API_KEY", KEY)
    monkeypatch.setenv("KIMI_WEB_FETCH_BASE_URL", f"{hosted.url}/code")
    assert WebFetch(fetchers=" 'Kimi' ").fetch("a.example").reader == "kimi_reader"
    assert [(r.path, r.headers["authorization"]) for r in hosted.requests] == [("/tools/fetch", f"Bearer {KEY}")]


def test_a_reader_takes_headers_params_and_a_timeout(serve):
    hosted, events = serve(SILENCE), []
    reader = KimiReader(KEY, base_url=hosted.url, headers={"X-Team": "tea"}, params={"mode": "full"}, timeout=1)
    page = local(fetchers=[reader]).fetch(serve(text("mine")).url, timeout=3000, on_event=events.append)
    assert page.notes == ("The reader kimi_reader failed (no answer in time).",)
    assert (hosted.requests[0].headers["x-team"], hosted.requests[0].json["mode"]) == ("tea", "full")
    assert events[1].items() > {"type": "fallback", "reader": "local", "after": "kimi_reader"}.items()
    assert events[1]["outcome"] == "timeout"


async def test_a_cancellation_does_not_fall_back(serve):
    site, hosted = serve(text("mine")), serve(SILENCE)
    task = asyncio.create_task(local(fetchers=[KimiReader(KEY, base_url=hosted.url)]).afetch(site.url, timeout=4))
    await asyncio.to_thread(wait_until, lambda: hosted.requests)
    task.cancel()
    await asyncio.sleep(2.2)  # past the reader's share of the time
    assert (len(hosted.requests), site.requests) == (1, [])


def test_a_readers_bad_final_url_falls_back(serve):
    reader = KimiReader(KEY, base_url=serve({"url": "about:blank", "markdown": "x"}).url)
    assert local(fetchers=[reader]).fetch(serve(text("mine")).url).content == "mine"


def test_an_internal_url_is_not_told_to_a_vendor(serve, dns):
    class Watched(KimiReader):
        async def fetch(self, url):
            seen.append(url)
            return "hosted"

    seen, dns["wiki.example"], dns["behind-fake-ip.example"] = [], ["127.0.0.1"], ["198.18.0.9"]
    pages = WebFetch(fetchers=[Watched(KEY)], allow_networks=["127.0.0.1/32", "198.18.0.0/15"])
    assert pages.fetch(f"http://wiki.example:{serve(text('mine')).port}/").content == "mine"
    assert pages.fetch("behind-fake-ip.example").content == "hosted"
    assert seen == ["https://behind-fake-ip.example"]


def test_a_fetcher_may_wrap_a_hosted_reader(serve):
    class Shouting:
        async def fetch(self, url):
            return (await reader.fetch(url)).content.upper()

    reader = KimiReader(KEY, base_url=serve({"markdown": "tea"}).url)
    assert WebFetch(fetchers=[Shouting()]).fetch("a.example").content == "TEA"
