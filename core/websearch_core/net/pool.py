"""The transport over the real network, with the pool of connections that the whole process shares, and its limits.

The pool of httpcore looks at every connection for every request, which is quadratic under load, and it has no limit
for one host (see `tests/benchmarks/pool.py`). `httpx.AsyncClient` would add cookies, redirects and a log of full URLs.
"""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import httpx

from ..runtime.clock import acquired, queued
from ..runtime.loop import LoopLocal
from . import proxies
from .errors import translate, wire_errors
from .guard import Guard, resolve
from .proxies import Origin, Route, origin

if TYPE_CHECKING:
    from .connection import Connection

IDLE_SECONDS = 60.0  # long enough to outlast a model's turn
PAGES_PER_ORIGIN = 6  # as in browsers
_WIKIMEDIA = (
    "wikipedia.org wikimedia.org wikidata.org wiktionary.org wikibooks.org wikinews.org wikiquote.org wikisource.org "
    "wikiversity.org wikivoyage.org wikifunctions.org mediawiki.org"
)
#: Operators whose terms limit a client's concurrent requests: their domains, and the limit for all of those together.
_SITE_LIMITS = (("arxiv.org", 1), (_WIKIMEDIA, 3))


class FairSlots:
    """Hands out `total` slots in the order asked, and at most `each` of them to one origin."""

    def __init__(self, total: int, each: int) -> None:
        self._total, self._each = asyncio.Semaphore(total), each
        self._origins: WeakValueDictionary[Origin, asyncio.Semaphore] = WeakValueDictionary()

    def slot(self, origin: Origin) -> "Slot":
        own = self._origins.get(origin) or self._origins.setdefault(origin, asyncio.Semaphore(self._each))
        return Slot(own, self._total)


class Slot:
    """One turn, held for the length of an `async with` block."""

    def __init__(self, own: asyncio.Semaphore, total: asyncio.Semaphore) -> None:
        self._own, self._total = own, total

    async def __aenter__(self) -> None:
        with queued() if self._own.locked() or self._total.locked() else contextlib.nullcontext():
            await self._own.acquire()  # first, so that an origin's queue does not stand in the common one
            try:
                await self._total.acquire()
            except asyncio.CancelledError:
                self._own.release()
                raise

    async def __aexit__(self, *_: object) -> None:
        self._total.release()
        self._own.release()


def _max_connections() -> int:
    """At most half of the files that the process may open, so that the rest of the program has some."""
    if sys.platform == "win32":
        return 256
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return 1024 if files < 0 else min(1024, files // 2)


class Pool:
    """Keeps connections for reuse. Pages and services wait in separate queues, so neither can hold up the other."""

    def __init__(self) -> None:
        self._max = _max_connections()
        for_pages = self._max // 4
        self._pages = FairSlots(for_pages, each=PAGES_PER_ORIGIN)
        self._services = FairSlots(self._max - for_pages, each=self._max // 2)
        self._sites: dict[str, asyncio.Semaphore] = {}
        for domains, limit in _SITE_LIMITS:
            self._sites |= dict.fromkeys(domains.split(), asyncio.Semaphore(limit))
        self._open = 0
        #: The longest idle first, each with the timer that will close it.
        self._idle: dict[Connection, asyncio.TimerHandle] = {}

    @contextlib.asynccontextmanager
    async def stream(self, request: httpx.Request, guard: Guard | None) -> AsyncIterator[httpx.Response]:
        route, slots = proxies.route(request.url), self._pages if guard else self._services
        async with self._site_limit(request), slots.slot(route.origin):
            connection, response = await self._send(request, route, guard)
            is_read = False
            try:
                yield response
                is_read = response.is_closed
            except wire_errors() as error:
                raise translate(error) from None
            finally:
                (self._keep if is_read and connection.is_reusable else self._close)(connection)

    def _site_limit(self, request: httpx.Request) -> AbstractAsyncContextManager[None]:
        host = request.extensions.get("site") or request.url.raw_host.decode()
        limit = self._sites.get(".".join(host.rstrip(".").split(".")[-2:]))
        return acquired(limit) if limit else contextlib.nullcontext()

    async def _send(
        self, request: httpx.Request, route: Route, guard: Guard | None
    ) -> tuple["Connection", httpx.Response]:
        """Send a request, and again on a new connection if the fault lay with the old one or with HTTP/2."""
        http2 = guard is not None
        connection = self._take(route, guard) or self._new(route, guard, http2)
        while True:
            is_answered = False
            try:
                response = await connection.send(request)
                if is_answered := not connection.is_stale(response):
                    return connection, response
            except wire_errors() as error:
                if not connection.is_reused:
                    if not (connection.is_http2 and http2):
                        raise translate(error) from None
                    http2 = False
            finally:
                if not is_answered:
                    self._close(connection)
            connection = self._new(route, guard, http2)

    def _take(self, route: Route, guard: Guard | None) -> "Connection | None":
        """The idle connection for this target that was used last."""
        while connection := next((each for each in reversed(self._idle) if each.target == (route, guard)), None):
            if connection.is_reusable:
                self._idle.pop(connection).cancel()
                return connection
            self._close(connection)
        return None

    def _new(self, route: Route, guard: Guard | None, http2: bool) -> "Connection":
        from .connection import Connection  # httpcore, with its HTTP/2 and SOCKS libraries, is slow to import

        if self._open >= self._max:  # there are no more slots than this, so one is idle
            self._close(next(iter(self._idle)))
        connection = Connection(route, guard, http2)
        self._open += 1
        return connection

    def _keep(self, connection: "Connection") -> None:
        connection.keep()
        self._idle[connection] = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._close, connection)

    def _close(self, connection: "Connection") -> None:
        if timer := self._idle.pop(connection, None):
            timer.cancel()
        self._open -= 1
        connection.close()


_pool = LoopLocal(Pool)


class LiveTransport:
    """The real network, through the process's pool. A request with a guard is a page's, and is offered HTTP/2."""

    def stream(self, request: httpx.Request, guard: Guard | None = None) -> AbstractAsyncContextManager[httpx.Response]:
        return _pool.get().stream(request, guard)

    async def check(self, url: httpx.URL, guard: Guard) -> None:
        try:
            await resolve(*origin(url)[1:], guard)
        except socket.gaierror as error:
            raise translate(error) from None

    async def hold(self, name: str, wait: Callable[[], Awaitable[None]]) -> None:
        await wait()
