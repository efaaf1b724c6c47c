"""Sends requests over the real network.

There is no `httpx.AsyncClient` here: it would add cookies, redirects and a log line with the full URL.
"""

import contextlib
import socket
from collections.abc import AsyncIterator

import httpx

from ..runtime.loop import LoopLocal
from .connection import Connection, Target
from .errors import translate, wire_errors
from .pool import Pool
from .routes import origin, route
from .sockets import Guard, resolve
from .tape import Tape

_pool = LoopLocal(Pool)


class LiveTransport:
    """The real network, through the process's pool. A request with a guard is a page's, and is offered HTTP/2."""

    @contextlib.asynccontextmanager
    async def stream(self, request: httpx.Request, guard: Guard | None = None) -> AsyncIterator[httpx.Response]:
        pool, is_page = _pool.get(), guard is not None
        target = Target(route(request.url), guard, http2=is_page)
        async with pool.slot(target.route.origin, is_page):
            if on_start := request.extensions.get("on_start"):
                on_start()
            held = []

            async def send() -> httpx.Response:
                connection, response = await _send(pool, target, request)
                held.append(connection)
                return response

            is_read = False
            try:
                response = await (Tape.current.send(request, send) if Tape.current else send())
                yield response
                is_read = response.is_closed
            except wire_errors() as error:
                raise translate(error) from None
            finally:
                for connection in held:
                    (pool.keep if is_read and connection.is_reusable else pool.close)(connection)

    async def check(self, url: httpx.URL, guard: Guard) -> None:
        try:
            await resolve(*origin(url)[1:], guard)
        except socket.gaierror as error:
            raise translate(error) from None


async def _send(pool: Pool, target: Target, request: httpx.Request) -> tuple[Connection, httpx.Response]:
    """Send a request, and again on a new connection if the fault lay with the old one or with HTTP/2."""
    connection = pool.take(target)
    while True:
        try:
            response = await connection.send(request)
        except BaseException as error:
            may_retry = connection.is_reused or connection.is_http2
            if not connection.is_reused:
                target = target._replace(http2=False)
            pool.close(connection)
            if not isinstance(error, wire_errors()):
                raise
            if not may_retry:
                raise translate(error) from None
        else:
            if not connection.is_stale(response):
                return connection, response
            pool.close(connection)
        connection = pool.new(target)


stream = LiveTransport().stream
