"""The engines that the benchmarks call: a process of its own, on loopback TLS, behind a relay that adds latency.

Every port serves both Tavily's and Brave's wire format. The first part of the path picks the behaviour.
"""

import asyncio
import contextlib
import json
import math
import os
import random
import re
import socket
import ssl
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

import certifi
import httpx
import trustme

ROUND_TRIP, SERVICE, STALL = 0.06, 0.2, 5.0
MEDIAN, P95 = 1.0, 2.5  # of the service times that vary
PORTS = 200
PARAGRAPH = "<p>Green tea is steamed or pan-fired soon after picking, and <a href='/more'>so stays green</a>. </p>"


def results(host):
    text = "Green tea is steamed or pan-fired soon after picking, which keeps the leaf from oxidising. " * 4
    rows = [{"title": f"Green tea, part {n}", "url": f"https://{host}/page/{n}", "score": 0.9} for n in range(5)]
    return {
        "results": [row | {"content": text} for row in rows],
        "web": {"results": [row | {"description": text} for row in rows]},
    }


class Engine(asyncio.Protocol):
    counts, bodies, chance = Counter(), {}, random.Random(0)
    times = defaultdict(lambda: random.Random(0))  # by origin, so that every client meets the same service times

    def connection_made(self, transport):
        self.transport, self.buffer = transport, b""

    def data_received(self, data):
        self.buffer += data
        head, blank, body = self.buffer.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: *(\d+)", head)
        if blank and len(body) >= int(length[1] if length else 0):
            self.buffer = b""
            self.respond(head.split()[1].decode(), re.search(rb"(?i)host: *(\S+)", head)[1].decode(), body)

    def respond(self, path, host, body):
        mode = path.split("/")[1]
        if mode == "count":
            return self.send(200, str(self.counts.pop(host, 0)).encode())
        self.counts[host] += 1
        if mode == "chaos":
            mode = self.chance.choices(["now", "503", "429", "silent", "reset", "junk"], [900, 40, 10, 5, 25, 20])[0]
        if mode in ("page", "huge"):
            page = f"<title>Tea</title><main>{PARAGRAPH * (500 if mode == 'page' else 100_000)}</main>"
            return self.later(SERVICE, 200, page.encode(), "text/html")
        if mode in ("503", "429", "junk"):
            return self.send(200 if mode == "junk" else int(mode), b"<p>No</p>", "text/html")
        if mode == "reset":
            return self.transport.abort()
        if mode != "silent":
            seconds = (
                0
                if mode == "now"
                else STALL
                if mode == "stalls" and b"stall" in path.partition("?")[2].encode() + body
                else SERVICE
            )
            if mode == "varied":
                seconds = self.times[host].lognormvariate(math.log(MEDIAN), math.log(P95 / MEDIAN) / 1.645)
            if host not in self.bodies:
                self.bodies[host] = {name: json.dumps({name: rows}).encode() for name, rows in results(host).items()}
            self.later(seconds, 200, self.bodies[host]["web" if "/res/v1/" in path else "results"])
        return None

    def later(self, seconds, *reply):
        asyncio.get_running_loop().call_later(seconds, self.send, *reply)

    def send(self, status, body, kind="application/json"):
        if not self.transport.is_closing():
            self.transport.write(
                f"HTTP/1.1 {status} X\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body
            )


class Relay(asyncio.Protocol):
    """One side of a slow link. The client's side also waits one round trip before it connects, as TCP would."""

    def __init__(self, port=None, peer=None):
        self.port, self.peer, self.early = port, peer, []
        self.loop = asyncio.get_running_loop()

    def connection_made(self, transport):
        self.transport = transport
        if self.port:
            self.task = self.loop.create_task(self.connect())

    async def connect(self):
        await asyncio.sleep(ROUND_TRIP)
        _, self.peer = await self.loop.create_connection(lambda: Relay(peer=self), "127.0.0.1", self.port)
        for data in self.early:
            self.data_received(data)

    def data_received(self, data):
        if self.peer:
            self.loop.call_later(ROUND_TRIP / 2, self.peer.deliver, data)
        else:
            self.early.append(data)

    def connection_lost(self, error):
        self.data_received(None)

    def deliver(self, data):
        if data is None:
            self.transport.close()
        elif not self.transport.is_closing():
            self.transport.write(data)


def certify(folder):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    Path(folder, "bundle.pem").write_bytes(Path(certifi.where()).read_bytes() + authority.cert_pem.bytes())
    return context


async def serve(context):
    loop = asyncio.get_running_loop()
    direct = (await loop.create_server(Engine, "127.0.0.1", 0, ssl=context, backlog=2048)).sockets[0].getsockname()[1]
    relays = [await loop.create_server(lambda: Relay(direct), "127.0.0.1", 0, backlog=2048) for _ in range(PORTS)]
    print(direct, *(relay.sockets[0].getsockname()[1] for relay in relays), flush=True)
    await asyncio.to_thread(sys.stdin.read)


def loopback_only(getaddrinfo):
    """So that no peer can reach a real service by an address that was overlooked."""

    def look_up(host, *args, **kwargs):
        assert host in ("127.0.0.1", b"127.0.0.1"), f"a client tried to reach {host}"
        return getaddrinfo(host, *args, **kwargs)

    return look_up


class StandIn(contextlib.ExitStack):
    """Trusts the usual public authorities and its own, so that clients load as many certificates as in real use."""

    def __init__(self):
        super().__init__()
        folder = self.enter_context(tempfile.TemporaryDirectory())
        process = self.enter_context(
            subprocess.Popen([sys.executable, __file__, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        self.direct, *self._relayed = (f"https://127.0.0.1:{int(port)}" for port in process.stdout.readline().split())
        for name in [
            name
            for name in os.environ
            if re.match(r"(?i)WEBSEARCH_(?!CORPUS)|\w+_proxy$|SSL_CERT_DIR|LANGSMITH|KIMI_|SEARX|\w+_API_KEY$", name)
        ]:
            del os.environ[name]
        os.environ["SSL_CERT_FILE"] = os.environ["REQUESTS_CA_BUNDLE"] = f"{folder}/bundle.pem"
        self.enter_context(mock.patch("socket.getaddrinfo", loopback_only(socket.getaddrinfo)))

    def new_origin(self):
        """An address behind the relay that no client has a connection to yet."""
        return self._relayed.pop()

    @staticmethod
    def requests_to(origin):
        """How many it has had since this was last asked."""
        return int(httpx.get(f"{origin}/count").text)


if __name__ == "__main__":
    asyncio.run(serve(certify(sys.argv[1])))
