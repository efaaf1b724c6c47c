"""Proxy variables as people write them. Every name here stands for loopback."""

import logging
import socket
import threading
from base64 import b64encode

import pytest

from replies import KEY, answer
from websearch_core import FetchError, WebFetch, WebSearch
from websearch_core.providers import Tavily


@pytest.fixture
def way(serve, dns, monkeypatch):
    """Tells whether a host is read through the proxy."""
    site, proxy = serve("<p>direct</p>"), serve("<p>proxy</p>")

    def read(host, no_proxy="", spelling="{}"):
        dns[host] = ["127.0.0.1"]
        monkeypatch.setenv("HTTP_PROXY", spelling.format(proxy.url))
        monkeypatch.setenv("NO_PROXY", no_proxy.format(port=site.port))
        return WebFetch(allow_networks="127.0.0.0/8").fetch(f"http://{host}:{site.port}/").content

    return read


@pytest.mark.parametrize("spelling", ["{}", '"{}"', "'{}/'", ' "{}" \r'])
def test_quotes_and_spaces_around_a_proxy_are_ignored(way, spelling):
    assert way("wiki.corp.example", spelling=spelling) == "proxy"


@pytest.mark.parametrize(
    ("no_proxy", "direct", "proxied"),
    [
        ("127.0.0.0/8,*.corp.example", ["127.0.0.1", "a.b.corp.example"], ["notcorp.example", "corp.example.test"]),
        ("10.0.0.0/8, fd00::/8, ::1", [], ["127.0.0.1", "wiki.example"]),
        ('"Corp.Example; .lab.example"', ["corp.example", "a.corp.example", "lab.example"], ["xcorp.example"]),
        ("127.* wiki-*.example", ["127.0.0.1", "wiki-2.example"], ["wiki.example"]),
        ("a.example:{port},b.example:1,http://c.example/", ["a.example", "c.example"], ["b.example"]),
        ("other.example,*", ["a.example", "127.0.0.1"], []),
        ("[,10.0.0.0/99,,.", [], ["a.example", "127.0.0.1"]),
    ],
)
def test_no_proxy(way, no_proxy, direct, proxied):
    assert [way(host, no_proxy) for host in direct] == ["direct"] * len(direct)
    assert [way(host, no_proxy) for host in proxied] == ["proxy"] * len(proxied)


def test_engines_follow_the_same_variables(serve, monkeypatch):
    engine, proxy = serve(answer("direct")), serve(answer("proxy"))
    web = WebSearch([Tavily(KEY, base_url=engine.url)], cache=False)
    monkeypatch.setenv("http_proxy", f'"{proxy.url}"')
    assert web.search("tea")[0].site_name == "proxy.example"
    monkeypatch.setenv("no_proxy", "127.0.0.0/24")
    assert web.search("tea")[0].site_name == "direct.example"


@pytest.mark.parametrize(("password", "shown"), [("reset-password", "reset-password"), ("px-81c7f02a9d", "REDACTED")])
def test_a_proxy_password_is_masked_in_pages_unless_it_is_plain_words(serve, dns, monkeypatch, password, shown):
    dns["wiki.example"] = ["127.0.0.1"]
    proxy = serve(f"<p>Open /{password} now.</p>")
    monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("//", f"//ann:{password}@"))
    page = WebFetch(allow_networks="127.0.0.0/8").fetch(f"http://wiki.example:{proxy.port}/")
    assert page.content == f"Open /{shown} now."
    assert proxy.requests[0].headers["proxy-authorization"] == f"Basic {b64encode(f'ann:{password}'.encode()).decode()}"


@pytest.mark.parametrize("password", ["reset-password", "tea", "px-81c7f02a9d"])
def test_a_socks_password_stays_out_of_debug_logs(serve, dns, monkeypatch, caplog, password):
    dns["wiki.example"] = ["127.0.0.1"]
    caplog.set_level(logging.DEBUG)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=lambda: proxy.accept()[0].close(), daemon=True).start()
        monkeypatch.setenv("HTTP_PROXY", f"socks5://ann:{password}@127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(FetchError):
            WebFetch(allow_networks="127.0.0.0/8").fetch(f"http://wiki.example:{serve('a').port}/")
    assert "auth=" in caplog.text
    assert f"'{password}'" not in caplog.text
