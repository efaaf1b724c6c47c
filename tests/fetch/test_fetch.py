"""WebFetch against real loopback servers, with TLS and a real proxy."""

import asyncio
import gzip
import re
import tracemalloc

import pytest

from pdfs import make_pdf
from programs import free_port, running, wait_until
from replies import KEY, SILENCE, answer, fake, status
from websearch_core import FetchError, KimiCodeReader, KimiReader, Page, WebFetch, WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing.loopback import Response

FILLER = "".join(f"Line {n} is about nothing much at all, and it is here to fill the page.\n\n" for n in range(350))
LONG = f"{FILLER}The kettle is hidden under the stairs.\n\n{FILLER[:5000]}"


def local(**options):
    return WebFetch(allow_networks=["127.0.0.1/32"], **options)


def text(body, **headers):
    return Response(body, headers={"content-type": "text/plain; charset=utf-8", **headers})


def redirect(to, **headers):
    return Response(status=302, headers={"location": to, **headers})


def failure(url, pages=None, **options):
    with pytest.raises(FetchError) as error:
        (pages or local()).fetch(url, **options)
    return error.value


def test_the_output_opens_by_saying_what_was_done(sandbox, serve):
    lines = sandbox.fetcher().fetch(f' "<{sandbox.url}/pages/green-tea#top>" ').to_text().splitlines()
    assert "extracted" in lines[0]
    assert lines[1:3] == [f"URL: {sandbox.url}/pages/green-tea", "Title: How to brew green tea"]
    assert "untrusted" in lines[3]
    server = serve(text("def f():\r\n\treturn '<b>'\n"))
    page = local().fetch(server.url)
    assert (page.kind, page.content, page.next_start) == ("passthrough", "def f():\r\n\treturn '<b>'\n", None)
    assert "verbatim" in page.to_text().splitlines()[0]
    assert server.requests[0].headers["accept"].startswith("text/markdown")


def test_removing_control_characters_is_declared(serve):
    page = local().fetch(serve(text("a\x1b[2Jb\U000e0041")).url)
    assert page.content == "a[2Jb"
    assert "2 control or invisible characters" in page.to_text()


@pytest.mark.parametrize(
    ("body", "content_type", "wanted"),
    [
        (make_pdf(["Green tea at eighty degrees"]), "application/pdf", ["eighty degrees"]),
        (make_pdf(["Green tea at eighty degrees"]), "application/octet-stream", ["eighty degrees"]),
        ('<meta charset="gbk"><p>绿茶</p>'.encode("gbk"), "text/html", ["绿茶"]),
        (
            f"<p>One moment</p><div hidden>{'<p>A real paragraph, long enough to be one, on tea.</p>' * 30}</div>",
            "text/html",
            ["A real paragraph"],
        ),
        (
            "<p>10<sup>2</sup> <a href='/next'>on</a></p><pre>if x:\n    y()</pre>"
            "<table><tr><th>a<th>b<tr><td>1<td>2</table>",
            "text/html",
            [r"10\D+2", r"\n    y\(\)", r"\| 1 \| 2 \|", r"\(https://docs.example:\d+/next\)"],
        ),
    ],
    ids=["pdf", "pdf-untyped", "gbk", "streamed", "structure"],
)
def test_formats_over_tls(serve, tls, dns, body, content_type, wanted):
    dns["docs.example"] = ["127.0.0.1"]
    server = serve(Response(body, headers={"content-type": content_type}), tls=tls("docs.example"))
    page = local().fetch(f"docs.example:{server.port}/download?id=7")
    assert page.kind == "extracted"
    assert [pattern for pattern in wanted if not re.search(pattern, page.content)] == []


def test_one_host_cannot_use_anothers_tls_connection(serve, tls, dns):
    dns["a.example"] = dns["b.example"] = ["127.0.0.1"]
    server, pages = serve(text("hello"), tls=tls("a.example")), local()
    assert pages.fetch(f"https://a.example:{server.port}/").content == "hello"
    assert "certificate" in str(failure(f"https://b.example:{server.port}/", pages))


def test_an_open_connection_is_not_lent_to_a_stricter_policy(serve, dns):
    dns["a.example"] = ["127.0.0.1"]
    server = serve(answer("a"))
    url = f"http://a.example:{server.port}"
    assert local().fetch(url).content
    assert WebSearch([Tavily(KEY, base_url=url)]).search("tea")
    assert failure(url, WebFetch()).reason == "refused"


def test_windows_join_exactly_and_come_from_one_download(serve):
    server, pages = serve(text(LONG)), local()
    first = pages.fetch(server.url)
    second = pages.fetch(server.url, start=str(first.next_start), find=None)
    assert f"of {len(LONG)}. To read on, call again with start=20000" in first.to_text()
    assert (first.content + second.content, second.next_start) == (LONG, None)
    found = pages.fetch(server.url, find="where is the kettle", max_chars=1000)
    start = int(re.findall(r"\[start=(\d+)\]", found.content.partition("kettle")[0])[-1])
    assert "under the stairs" in pages.fetch(server.url, start=start, max_chars=1000).content
    assert "kettle" not in pages.fetch(server.url, start=len(LONG) - 2000, find="kettle").content
    assert "No passage matches" in pages.fetch(server.url, find="zebra").to_text()
    assert "past the end" in str(failure(server.url, pages, start=10**6))
    assert "start" in str(failure(server.url, pages, start=-1))
    assert len(server.requests) == 1


def test_the_page_cache_is_bounded_in_bytes(serve, monkeypatch):
    monkeypatch.setattr("websearch_core.fetch.cache.CACHE_BYTES", 100_000)
    server, pages = serve(text(LONG)), local()
    for path in "abcdea":
        pages.fetch(f"{server.url}/{path}")
    assert len(server.requests) == 6


@pytest.mark.parametrize(("code", "retryable"), [(404, False), (429, True), (503, True)])
def test_a_bad_status_is_an_error(serve, code, retryable):
    error = failure(serve(status(code)).url)
    assert (error.reason, error.retryable) == ("status", retryable)
    assert str(code) in str(error)


def test_a_challenge_and_a_binary_get_clear_messages(serve):
    assert (
        failure(serve(Response("<title>Just a moment...</title><form id='challenge-form'></form>", 403)).url).reason
        == "blocked"
    )
    assert "image/png" in str(
        failure(serve(Response(b"\x89PNG\r\n\x1a\n" + bytes(99), headers={"content-type": "image/png"})).url)
    )


def test_every_hop_is_checked(serve):
    second = serve(text("secret"))
    first = serve(redirect(second.url), redirect(f"http://127.0.0.2:{second.port}/"), redirect("file:///etc/hostname"))
    assert failure(first.url, local(allow=[f"{first.url}/*"])).reason == "refused"
    assert [failure(first.url).reason for _ in range(2)] == ["refused"] * 2
    assert not second.requests


def test_at_most_ten_redirects(serve):
    server = serve(lambda request: redirect(f"/{int(request.path[1:]) - 1}") if request.path != "/0" else text("end"))
    assert local().fetch(f"{server.url}/10").url == f"{server.url}/0"
    assert "more than 10" in str(failure(f"{server.url}/11"))


def test_credentials_and_cookies_stay_with_their_origin(serve):
    other = serve(text("end"))
    home = serve(redirect("/next", **{"set-cookie": "id=7"}), redirect(other.url))
    page = local().fetch(home.url.replace("//", "//me:hunter2@"))
    assert (home.requests[1].headers["cookie"], home.requests[1].headers["authorization"][:5]) == ("id=7", "Basic")
    assert (other.requests[0].headers["cookie"], other.requests[0].headers["authorization"]) == (None, None)
    assert "hunter2" not in repr(page)


def test_the_size_cap_holds_declared_streamed_and_packed(serve):
    bomb, megabyte = gzip.compress(bytes(200 * 2**20), 1), b"a" * 2**20
    server = serve(
        text(iter([]), **{"content-length": str(2**30)}),
        text(megabyte for _ in range(500)),
        text(bomb, **{"content-encoding": "gzip"}),
    )
    tracemalloc.start()
    reasons = [failure(server.url).reason for _ in range(3)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reasons == ["too_large"] * 3
    assert peak < 60 * 2**20
    assert local().fetch(serve(text(gzip.compress(b"tea"), **{"content-encoding": "gzip"})).url).content == "tea"


def test_one_deadline_covers_a_dripping_page(serve):
    def drip():
        while not server.closed.wait(0.05):
            yield b"a"

    server = serve(lambda _: text(drip()))
    assert failure(server.url, timeout=0.4).reason == "timeout"


@pytest.fixture
def proxy(tmp_path, monkeypatch):
    """tinyproxy, as the only route to `docs.example`: it passes those requests to the server that it is given."""

    def start(upstream):
        port, config = free_port(), tmp_path / "tinyproxy.conf"
        config.write_text(
            f"Port {port}\nListen 127.0.0.1\nBasicAuth me hunter2\n"
            f'Upstream http 127.0.0.1:{upstream.port} "docs.example"\n'
        )
        monkeypatch.setenv("HTTP_PROXY", f"http://me:hunter2@127.0.0.1:{port}")
        monkeypatch.setenv("https_proxy", f"me:hunter2@127.0.0.1:{port}")
        return running(["tinyproxy", "-d", "-c", config], port)

    return start


async def test_a_proxy_is_used_and_keeps_the_checks(serve, proxy, dns, monkeypatch):
    site, pages = serve(lambda request: answer("a") if request.body else text("through")), WebFetch(cache=False)
    with proxy(site):
        assert (
            pages.fetch("http://docs.example/").content
            == (await pages.afetch("http://docs.example/")).content
            == "through"
        )
        assert WebSearch([Tavily(KEY, base_url="http://docs.example")]).search("tea")
        assert all("tinyproxy" in request.headers["via"] for request in site.requests)
        for url in (site.url, "http://intranet/", "http://wiki.internal/"):
            assert failure(url, pages).reason == "refused"
        dns["docs.example"] = ["127.0.0.1"]
        assert failure("http://docs.example/", pages).reason == "refused"
        monkeypatch.setenv("NO_PROXY", "other.example, docs.example")
        local().fetch(f"http://docs.example:{site.port}/")
    assert site.requests[-1].headers["via"] is None


def test_https_goes_through_the_proxys_tunnel(serve, proxy, tls):
    site = serve(text("tunnelled"), tls=tls("127.0.0.1"))
    with proxy(site):
        assert local().fetch(site.url).content == "tunnelled"
    error = failure(site.url)  # the proxy is gone, and the site is not
    assert error.reason == "network"
    assert "hunter2" not in str(error)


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


async def test_a_cancellation_does_not_fall_back(serve):
    site, hosted = serve(text("mine")), serve(SILENCE)
    task = asyncio.create_task(local(fetchers=[KimiReader(KEY, base_url=hosted.url)]).afetch(site.url, timeout=4))
    await asyncio.to_thread(wait_until, lambda: hosted.requests)
    task.cancel()
    await asyncio.sleep(2.2)  # past the reader's share of the time
    assert (len(hosted.requests), site.requests) == (1, [])


def test_include_content_reads_pages_together_under_one_budget(serve):
    site = serve(lambda request: {"/gone": status(404), "/slow": SILENCE}.get(request.path, text(LONG)))
    results = [
        {"title": path, "url": f"{site.url}/{path}", "snippet": "kept"} for path in ("slow", "a", "b", "gone", "own")
    ]
    results[-1]["content"] = LONG
    results.append({"title": "private", "url": f"http://127.0.0.2:{site.port}/", "snippet": "kept"})
    web = WebSearch([fake("a", results=results)], fetch=local())
    slow, a, b, gone, own, private = found = web.search("kettle", include_content=True, timeout=3, max_results=6)
    assert all("under the stairs" in result.content for result in (a, b, own))
    assert sum(len(result.content) for result in found) <= 20_000
    assert "/own" not in [request.path for request in site.requests]
    for result, why in [(slow, "in time"), (gone, "404"), (private, "not a public")]:
        assert (result.snippet, result.content) == ("kept", "")
        assert why in result.content_error
        assert result.content_error in found.to_text()
    assert not web.search("kettle")[4].content


def test_offsets_in_included_content_hold_for_fetch(serve):
    site, pages = serve(text(" \n" * 200 + LONG)), local()
    web = WebSearch([fake("a", results=[{"title": "Kettle", "url": site.url}])], fetch=pages)
    start, opening = re.search(
        r"\[start=(\d+)\]\n(.{20})", web.search("kettle", include_content=True)[0].content
    ).groups()
    assert pages.fetch(site.url, start=start).content.startswith(opening)


def test_a_cookie_need_not_be_ascii(serve):
    server = serve(redirect("/next", **{"set-cookie": "city=Zürich; Path=/"}), text("end"))
    assert local().fetch(server.url).content == "end"
    assert server.requests[1].headers["cookie"] == "city=Zürich"


def test_a_long_address_cannot_inflate_a_page(serve):
    server = serve("<p>A sentence with <a href='?p'>a link</a> in it.</p>" * 12_000)
    assert failure(f"{server.url}/{'x' * 1500}").reason == "too_large"


def test_a_page_too_large_for_the_cache_is_still_read(serve, monkeypatch):
    monkeypatch.setattr("websearch_core.fetch.cache.CACHE_BYTES", 1000)
    assert local().fetch(serve(text(LONG)).url).total_chars == len(LONG)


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
