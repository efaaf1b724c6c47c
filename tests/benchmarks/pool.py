"""Our connection pool and sockets beside those of httpx and httpx2, with 200 requests at once."""

import asyncio
import functools
import os
import ssl
import time
from importlib.metadata import version
from statistics import fmean
from unittest import mock

import httpcore
import httpx
import httpx2
from standin import StandIn

from websearch_core.net import body, connection
from websearch_core.net.pool import LiveTransport

AT_ONCE, ROUNDS, ENOUGH_SECONDS = 200, 5, 10


async def ours(url):
    async with LiveTransport().stream(httpx.Request("POST", url, json={})) as response:
        return await body.read(response)


def through(transport, library):
    async def post(url):
        return await (await transport.handle_async_request(library.Request("POST", url, json={}))).aread()

    return post


def stock(library, tls, kept=AT_ONCE):
    """The library's own transport, without its client, and allowed as many connections as there are requests."""
    limits = library.Limits(max_connections=AT_ONCE, max_keepalive_connections=kept, keepalive_expiry=60)
    return through(library.AsyncHTTPTransport(verify=tls, limits=limits), library)


async def connect_with_anyio(backend, host, port, *_, **__):
    backend._stream = mock.NonCallableMock(is_open=True, is_http2=False, unread=b"", unsent=b"")
    return await httpcore.AnyIOBackend().connect_tcp(host, port)


async def measure(post, url):
    """Mean milliseconds for a round, and of CPU for a request, after one round to open the connections."""
    rounds = []
    for _ in range(ROUNDS + 1):
        start, cpu = time.perf_counter(), time.process_time()
        replies = await asyncio.gather(*(post(url) for _ in range(AT_ONCE)))
        rounds.append((time.perf_counter() - start, (time.process_time() - cpu) / AT_ONCE))
        assert all(b"Green tea" in reply for reply in replies)
        if sum(wall for wall, _ in rounds[1:]) > ENOUGH_SECONDS:
            break
    return [fmean(column) * 1000 for column in zip(*rounds[1:], strict=True)]


def row(standin, name, post):
    wall, cpu = asyncio.run(measure(post, f"{standin.new_origin()}/ok/search"))
    print(f"| {name} | {wall:.0f} | {cpu:.2f} |", flush=True)


def main():
    print(f"| Pool | {AT_ONCE} requests at once, ms | CPU per request, ms |\n| --- | --- | --- |")
    with StandIn() as standin:
        tls, report = ssl.create_default_context(cafile=os.environ["SSL_CERT_FILE"]), functools.partial(row, standin)
        report("Ours", ours)
        with mock.patch.object(connection.Connection, "connect_tcp", connect_with_anyio):
            report("Ours, on httpcore's sockets", ours)
        name = f"httpx {version('httpx')}, httpcore {version('httpcore')}"
        report(name, stock(httpx, tls))
        report(f"{name}, keeping its default of 20 connections", stock(httpx, tls, kept=20))
        report(f"httpx2 {version('httpx2')}", stock(httpx2, tls))


if __name__ == "__main__":
    main()
