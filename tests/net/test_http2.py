"""Pages over HTTP/2, against nginx."""

import asyncio
import contextlib
import logging
from types import SimpleNamespace

import httpx
import pytest
import trustme

from programs import free_port, running
from replies import KEY, answer
from websearch_core import WebFetch, WebSearch
from websearch_core.net import body
from websearch_core.net.guard import AddressGuard
from websearch_core.net.pool import Pool
from websearch_core.providers import Tavily

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log /dev/null;
events {{}}
http {{
    access_log off; default_type text/plain; root .;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    server {{
        listen 127.0.0.1:{port} ssl http2; ssl_certificate site.pem; ssl_certificate_key site.pem; {settings}
        location / {{ return 200 "$server_protocol $connection"; }}
        location /files/ {{}}
        location /search {{ proxy_pass {engine}; proxy_set_header x-protocol $server_protocol; }}
    }}
}}
"""


@pytest.fixture
def nginx(serve, tmp_path, monkeypatch):
    authority, port, engine = trustme.CA(), free_port(), serve(answer("a"))
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "site.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))

    def start(settings=""):
        (tmp_path / "nginx.conf").write_text(CONFIG.format(port=port, engine=engine.url, settings=settings))
        stack.enter_context(running(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "/dev/null"], port))
        return SimpleNamespace(url=f"https://127.0.0.1:{port}", engine=engine)

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def pages():
    return WebFetch(allow_networks="127.0.0.0/8", cache=False, timeout=120)


def test_pages_use_http2_on_one_connection(nginx, pages):
    url = nginx().url
    (only,) = {pages.fetch(url).content for _ in range(5)}
    assert only.startswith("HTTP/2.0")


async def test_engines_stay_on_http1_beside_pages_of_the_same_origin(nginx, pages):
    site = nginx()
    web = WebSearch([Tavily(KEY, base_url=site.url)], timeout=120)
    calls = [call for n in range(20) for call in (pages.afetch(f"{site.url}/{n}"), web.asearch(f"tea {n}"))]
    assert {page.content.split()[0] for page in (await asyncio.gather(*calls))[::2]} == {"HTTP/2.0"}
    assert {request.headers["x-protocol"] for request in site.engine.requests} == {"HTTP/1.1"}


def test_more_bytes_than_the_flow_control_window_arrive_whole(nginx, pages, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/long").write_text("Green tea is steamed.\n" * 300_000)
    url = nginx().url
    assert [pages.fetch(f"{url}/files/long").total_chars for _ in range(4)] == [6_600_000] * 4


@pytest.mark.parametrize("settings", ["keepalive_requests 1;", "keepalive_requests 2;", "keepalive_timeout 1ms;"])
def test_a_server_that_says_goaway_costs_no_page(nginx, pages, settings):
    url = nginx(settings).url
    assert all(pages.fetch(url).content.startswith("HTTP/") for _ in range(6))


@pytest.mark.parametrize("settings", ["", "keepalive_requests 3;"])
async def test_a_request_that_is_cancelled_at_any_step_spoils_no_later_one(nginx, tmp_path, settings):
    (tmp_path / "files").mkdir()
    for name in "ab":
        (tmp_path / "files" / name).write_text(name * 100_000)
    url, pool = nginx(settings).url, Pool()

    async def get(name, guard):
        async with pool.stream(httpx.Request("GET", f"{url}/files/{name}"), guard) as response:
            return response.extensions["http_version"], await body.read(response)

    for guard, version in [(AddressGuard.admitting("127.0.0.1"), b"HTTP/2"), (None, b"HTTP/1.1")]:
        for steps in range(40):
            assert await get("a", guard) == (version, b"a" * 100_000)
            task = asyncio.create_task(get("b", guard))
            for _ in range(steps):
                await asyncio.sleep(0)
            task.cancel()
            await asyncio.wait([task])
            assert task.cancelled() or task.result() == (version, b"b" * 100_000)
    for connection in list(pool._idle):
        pool._close(connection)
    assert pool._open == 0


def test_http2_passes_through_a_proxy(nginx, pages, monkeypatch, tmp_path):
    url, port = nginx().url, free_port()
    (tmp_path / "proxy.conf").write_text(f'Port {port}\nListen 127.0.0.1\nLogFile "{tmp_path}/proxy.log"\n')
    with running(["tinyproxy", "-d", "-c", tmp_path / "proxy.conf"], port):
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{port}")
        (only,) = {pages.fetch(url).content for _ in range(2)}
    assert only.startswith("HTTP/2.0")
    assert "CONNECT" in (tmp_path / "proxy.log").read_text()


def test_debug_logs_show_no_request_header(nginx, pages, caplog):
    with caplog.at_level(logging.DEBUG):
        pages.fetch(nginx().url.replace("//", "//user:word@"))
    assert "httpcore.http2" in caplog.text
    assert "hpack" not in caplog.text
    assert "dXNlcjp3b3Jk" not in caplog.text
