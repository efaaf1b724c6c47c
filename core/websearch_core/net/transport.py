"""Connection reuse for the whole process.

httpcore's pool looks at every connection for every request, which is quadratic under load. So each connection here
is a transport of its own, a lane, and a request leases one. Requests go straight to the transport: `httpx.AsyncClient`
would add cookies, redirects and a log line with the full URL, none of which is wanted.
"""

import asyncio
import contextlib
import socket
import ssl
import sys
from collections.abc import AsyncIterator
from typing import Any

import httpcore
import httpx
import socksio

from ..runtime.loop import LoopLocal
from . import secrets
from .errors import NetError, translate
from .routes import Route, origin, route, tls_context
from .sockets import Backend, Guard, resolve
from .tape import Tape

IDLE_SECONDS = 60.0
_ONE = httpx.Limits(max_connections=1, keepalive_expiry=None)
_NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_WIRE_ERRORS = (httpx.TransportError, socksio.SOCKSError)
_Key = tuple[Route, Guard | None]
# At DEBUG these show reply headers, where a redirect may echo a key, and the proxy's password.
secrets.redact_logs("httpcore.http11", "httpcore.socks")


def _most_connections() -> int:
    if sys.platform == "win32":
        return 256
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return 512 if files < 0 else min(512, files // 2)


class _Lane:
    def __init__(self, key: _Key) -> None:
        way, guard = self.key = key
        self.backend = Backend(None if way.proxy else guard)  # the proxy is the user's choice, wherever it is
        self.expiry: asyncio.TimerHandle | None = None
        secure_proxy = bool(way.proxy and way.proxy.startswith("https:"))
        try:
            tls = tls_context(way.ca_file, way.ca_folder) if way.origin[0] == "https" or secure_proxy else _NO_TLS
        except OSError:
            raise NetError("tls", "the certificates that SSL_CERT_FILE names could not be read") from None
        try:
            proxy = httpx.Proxy(way.proxy, ssl_context=tls if secure_proxy else None) if way.proxy else None
        except (ValueError, httpx.InvalidURL):
            raise NetError("proxy", "the proxy variable is not an http, https or socks5 address") from None
        self.transport = httpx.AsyncHTTPTransport(verify=tls, limits=_ONE, proxy=proxy)
        # httpx has no argument for a backend. The transport stays, since it is what vcrpy and tracers patch.
        if proxy:
            secrets.remember(*(proxy.auth or ())[1:])
            self.transport._pool._network_backend = self.backend
        else:
            scheme, host, port = way.origin
            target = httpcore.Origin(scheme.encode(), host.encode(), port)
            connection: Any = httpcore.AsyncHTTPConnection(target, tls, network_backend=self.backend)
            self.transport._pool = connection


class _Pool:
    def __init__(self) -> None:
        self._most = _most_connections()
        self.room = asyncio.Semaphore(self._most)
        self._open = 0
        self._idle: dict[_Key, list[_Lane]] = {}

    def lease(self, key: _Key, fresh: bool) -> _Lane:
        while not fresh and key in self._idle:
            if (lane := self._take(self._idle[key][-1])).backend.is_open:
                return lane
            self.close(lane)
        if self._open >= self._most:
            self._expire(next(iter(self._idle.values()))[0])
        lane = _Lane(key)
        self._open += 1
        return lane

    def keep(self, lane: _Lane) -> None:
        self._idle.setdefault(lane.key, []).append(lane)
        lane.expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._expire, lane)

    def close(self, lane: _Lane) -> None:
        self._open -= 1
        lane.backend.close()

    def _take(self, lane: _Lane) -> _Lane:
        lanes = self._idle[lane.key]
        lanes.remove(lane)
        if not lanes:
            del self._idle[lane.key]
        if lane.expiry:
            lane.expiry.cancel()
        return lane

    def _expire(self, lane: _Lane) -> None:
        self.close(self._take(lane))


_pool = LoopLocal(_Pool)


class _Lease:
    def __init__(self, pool: _Pool, request: httpx.Request, guard: Guard | None) -> None:
        self._pool, self._request, self._key = pool, request, (route(request.url), guard)
        self._lane: _Lane | None = None

    async def send(self, fresh: bool = False) -> httpx.Response:
        lane = self._lane = self._pool.lease(self._key, fresh)
        try:
            return await lane.transport.handle_async_request(self._request)
        except _WIRE_ERRORS as error:
            if lane.expiry is None:
                raise translate(error) from None
        self.end(reusable=False)  # the server closed an idle connection just as it was used again
        return await self.send(fresh=True)

    def end(self, reusable: bool) -> None:
        if lane := self._lane:
            self._lane = None
            (self._pool.keep if reusable and lane.backend.is_open else self._pool.close)(lane)


@contextlib.asynccontextmanager
async def stream(request: httpx.Request, guard: Guard | None = None) -> AsyncIterator[httpx.Response]:
    """Send one request and yield its unread response. Wire faults, also while reading, become `NetError`."""
    pool = _pool.get()
    lease, read_to_the_end = _Lease(pool, request, guard), False
    async with pool.room:
        try:
            response = await (Tape.current.send(request, lease.send) if Tape.current else lease.send())
            yield response
            read_to_the_end = response.is_closed
        except _WIRE_ERRORS as error:
            raise translate(error) from None
        finally:
            lease.end(read_to_the_end)


class LiveTransport:
    """The real network, through the process's pool of connections."""

    stream = staticmethod(stream)

    async def check(self, url: httpx.URL, guard: Guard) -> None:
        try:
            await resolve(*origin(url)[1:], guard)
        except socket.gaierror as error:
            raise translate(error) from None
