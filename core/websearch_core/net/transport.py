"""Sends requests over the real network.

There is no `httpx.AsyncClient` here: it would add cookies, redirects and a log line with the full URL.
"""

import socket
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING

import httpx

from ..runtime.loop import LoopLocal
from .errors import translate
from .lookup import Guard, resolve
from .routes import origin

if TYPE_CHECKING:
    from .pool import Pool


def _new_pool() -> "Pool":
    from .pool import Pool  # httpcore, with its HTTP/2 and SOCKS libraries, is slow to import

    return Pool()


_pool = LoopLocal(_new_pool)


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
