"""Proxy variables as people write them. Every name here stands for loopback."""

import pytest

from replies import KEY, answer
from websearch_core import WebFetch, WebSearch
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
