"""The guard fails closed when httpx changes inside, and tools that patch httpx still see our requests."""

import httpcore
import httpx
import pytest
import vcr

from replies import KEY, answer
from websearch_core import FetchError, WebFetch, WebSearch
from websearch_core.providers import Tavily


@pytest.mark.parametrize("own_pool", [lambda transport: transport._renamed, lambda _: httpcore.AsyncConnectionPool()])
def test_no_request_leaves_on_a_socket_that_the_guard_did_not_open(serve, dns, monkeypatch, own_pool):
    real_init, real_handle = httpx.AsyncHTTPTransport.__init__, httpx.AsyncHTTPTransport.handle_async_request

    def init(self, *args, **options):
        real_init(self, *args, **options)
        self._renamed = self._pool

    async def handle(self, request):
        self._pool = own_pool(self)
        return await real_handle(self, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "__init__", init)
    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", handle)
    server, dns["inside.example"] = serve("private"), ["127.0.0.1"]
    with pytest.raises(FetchError, match="installed httpx"):
        WebFetch().fetch(f"http://inside.example:{server.port}/")
    assert not server.requests


def test_plain_vcrpy_records_and_replays(serve, tmp_path):
    engine, site = serve(answer("a")), serve("<p>Tea.</p>")
    for mode in ("once", "none"):
        with vcr.use_cassette(tmp_path / "plain.yaml", record_mode=mode):
            assert WebSearch([Tavily(KEY, base_url=engine.url)]).search("tea")[0].site_name == "a.example"
            assert WebFetch(allow_networks="127.0.0.0/8").fetch(site.url).content == "Tea."
    assert (len(engine.requests), len(site.requests)) == (1, 1)
