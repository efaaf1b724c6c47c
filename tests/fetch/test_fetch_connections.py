"""Pages over TLS and through a real proxy."""

import pytest
from fetching import failure, local, text

from programs import free_port, running
from replies import KEY, answer
from websearch_core import WebFetch, WebSearch
from websearch_core.providers import Tavily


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
