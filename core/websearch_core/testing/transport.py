"""The transport of a call that runs under a cassette: it replays what it can, and records the rest."""

import asyncio
import contextlib
import functools
import json
import math
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any

import httpx

from ..net import body, secrets
from ..net.errors import NetError
from ..net.guard import Guard
from ..net.pool import LiveTransport
from ..runtime.clock import Clock, Stopwatch, queued
from ..search.rate_limits import OverLimit
from ..store.base import digest
from .open_cassette import UNANSWERED, Exchange, OpenCassette
from .replay_clock import ReplayClock
from .scrubbing import as_vcr_request

_MARGIN_SECONDS = 0.5  # how much longer than the recorded caller one must wait before the request is sent again
_MIN_HOLD_SECONDS = 0.05  # a shorter wait for a rate limit is not stored
_UNREAD = NetError("connection", "the cassette holds only the start of this reply; record it again")


class _StoredBody(httpx.AsyncByteStream):
    def __init__(self, exchange: Exchange, clock: ReplayClock) -> None:
        self._exchange, self._clock = exchange, clock

    async def __aiter__(self) -> AsyncIterator[bytes]:
        yield self._exchange.body
        if fault := self._exchange.fault:
            if fault.kind == UNANSWERED.kind:
                await self._clock.skip(math.inf)
            raise fault


class CassetteTransport:
    """Answers from the cassette where it can. Otherwise it records, or raises vcrpy's error if it may not."""

    def __init__(self, cassette: OpenCassette, clock: ReplayClock) -> None:
        self._cassette, self._clock = cassette, clock
        self._played: set[int] = set()
        # Each attempt of a search runs in a task of its own. By task: the search's digest, and its wait for a limit.
        self._searches: dict[object, str] = {}
        self._deferred_holds: dict[object, Callable[[], Awaitable[None]]] = {}

    @property
    def _search(self) -> str:
        return self._searches.get(asyncio.current_task(), "")

    @contextlib.asynccontextmanager
    async def stream(self, request: httpx.Request, guard: Guard | None = None) -> AsyncIterator[httpx.Response]:
        if request.method == "DELETE" and "mcp-session-id" in request.headers:
            raise NetError("declined", "a session is ended after its search, when the cassette may have closed")
        with secrets.using(*secrets.in_headers(request.headers)):
            stored = as_vcr_request(request, is_page=guard is not None)
            if self._cassette.ignores(stored):
                source = LiveTransport().stream(request, guard)
            elif exchange := await self._replay(request, stored, guard) or self._recorded_page(request, stored):
                source = contextlib.nullcontext(self._response(request, exchange))
            else:
                source = self._record(request, stored, guard)
            async with source as response:
                yield response

    async def check(self, url: httpx.URL, guard: Guard) -> None:
        """A replay looks up no name. It gives the verdict that was recorded, and passes a name that has none."""
        stored = as_vcr_request(httpx.Request("RESOLVE", url), is_page=False)
        if self._cassette.ignores(stored):
            return await LiveTransport().check(url, guard)
        if not (exchange := self._cassette.find(stored, self._played)) and self._cassette.records:
            try:
                await LiveTransport().check(url, guard)
                exchange = Exchange(httpx.codes.NO_CONTENT)
            except NetError as error:
                exchange = Exchange(fault=error)
            self._cassette.add(stored, exchange, self._played)
        if exchange and exchange.fault:
            raise exchange.fault
        return None

    async def hold(self, name: str, wait: Callable[[], Awaitable[None]]) -> None:
        """Record or replay a wait for our own limits, which decide which engine answers. A replay uses up no limit."""
        self._cassette.holds[name] += 1  # only holds that take time are stored, so each is numbered
        fields = {"request": name, "number": str(self._cassette.holds[name])}
        stored = as_vcr_request(httpx.Request("HOLD", "limit://websearch", params=fields), is_page=False)
        self._searches[asyncio.current_task()] = digest(name)[:8]
        if self._cassette.ignores(stored):
            if self._cassette.records:
                await wait()
        elif not self._cassette.records:
            await self._replay_hold(stored)
        elif self._cassette.replays:  # it is not yet known whether the request will be sent
            self._deferred_holds[asyncio.current_task()] = functools.partial(self._record_hold, stored, wait)
        else:
            await self._record_hold(stored, wait)

    async def _record_hold(self, stored: Any, wait: Callable[[], Awaitable[None]]) -> None:
        began = time.monotonic()
        with self._cassette.recording(stored, set()) as store:
            try:
                await wait()
            except OverLimit as refusal:
                reason = json.dumps([refusal.outcome, refusal.detail, refusal.retry_after]).encode()
                store(Exchange(httpx.codes.TOO_MANY_REQUESTS, body=reason, seconds=time.monotonic() - began))
                raise
            seconds = time.monotonic() - began
            store(Exchange(httpx.codes.NO_CONTENT, seconds=seconds) if seconds > _MIN_HOLD_SECONDS else None)

    async def _replay_hold(self, stored: Any) -> None:
        if exchange := self._cassette.find(stored, set()):
            await self._clock.skip(math.inf if exchange.is_unanswered else exchange.seconds or 0)
            if exchange.status == httpx.codes.TOO_MANY_REQUESTS:
                raise OverLimit(*json.loads(exchange.body))

    async def _replay(self, request: httpx.Request, stored: Any, guard: Guard | None) -> Exchange | None:
        """Wait as long as the recording did, and return its exchange. None means that there is one to record."""
        from vcr.errors import CannotOverwriteExistingCassetteException

        # Cassettes of 0.1.0 have no timings and no optional requests, so an entry in one cannot be for this request.
        optional = bool(request.extensions.get("optional"))
        while exchange := self._cassette.find(stored, self._played, optional, self._search):
            if exchange.seconds is None and exchange.is_unanswered:
                raise TimeoutError
            if not exchange.is_unanswered:
                await self._clock.skip(exchange.seconds or 0)
                return exchange
            # A caller that waits longer than the recorded one did may yet get an answer, if it can be recorded.
            await self._clock.skip((exchange.seconds or 0) + _MARGIN_SECONDS if self._cassette.records else math.inf)
        if self._cassette.records:
            return None
        if optional:
            raise NetError("declined", "the cassette does not hold this request")
        if guard is None:
            # This may be a hedge that the recorded search never needed. Then the first engine's answer cancels it.
            with queued():
                await self._clock.wait_for_others()
        cassette = self._cassette.cassette
        raise CannotOverwriteExistingCassetteException(
            cassette=cassette, failed_request=cassette.filter_request(stored)
        )

    def _response(self, request: httpx.Request, exchange: Exchange) -> httpx.Response:
        if exchange.fault and not exchange.has_response:
            raise exchange.fault
        body = _StoredBody(exchange, self._clock)
        return httpx.Response(exchange.status, headers=exchange.headers, stream=body, request=request)

    def _recorded_page(self, request: httpx.Request, stored: Any) -> Exchange | None:
        if exchange := self._cassette.pages.get(_page_key(request)):
            self._cassette.add(stored, exchange, self._played)
        return exchange

    @contextlib.asynccontextmanager
    async def _record(self, request: httpx.Request, stored: Any, guard: Guard | None) -> AsyncIterator[httpx.Response]:
        def keep(exchange: Exchange) -> None:
            store(replace(exchange, search=self._search))
            if request.extensions.get("cache") and exchange.status == httpx.codes.OK and not exchange.fault:
                self._cassette.pages[_page_key(request)] = replace(exchange, seconds=0)

        if wait := self._deferred_holds.pop(asyncio.current_task(), None):
            with queued():
                await wait()
        in_query = (value for name, value in request.url.params.multi_items() if secrets.is_secret_name(name))
        self._cassette.scrub_again_for((*secrets.in_headers(request.headers), *in_query))
        with self._cassette.recording(stored, self._played) as store:
            async with _recorded(request, guard, keep) as response:
                yield response


def _page_key(request: httpx.Request) -> Hashable:
    return request.extensions.get("cache"), request.url.copy_with(fragment=None), tuple(request.headers.raw)


# Recording: what the caller saw of a live reply, and how long that took.


class _RecordedBody(httpx.AsyncByteStream):
    """Passes a body on as it comes and keeps a copy, so that size caps and open streams work as they do live."""

    def __init__(self, response: httpx.Response, seconds: float) -> None:
        assert isinstance(response.stream, httpx.AsyncByteStream)
        self._response, self._stream, self._seconds = response, response.stream, seconds
        self._chunks: list[bytes] = []
        self._fault: NetError | None = _UNREAD if response.is_success else None

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._stream)
        while True:
            with self._waiting():
                chunk = await anext(chunks, None)
            if chunk is None:
                self._fault = None
                return
            self._chunks.append(chunk)
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()

    @contextlib.contextmanager
    def _waiting(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except asyncio.CancelledError:
            self._fault = UNANSWERED
            raise
        self._seconds += time.monotonic() - began

    async def exchange(self, error: NetError | None) -> Exchange:
        """`error` is what ended the reading, if anything did."""
        headers, data = self._response.headers.copy(), b"" if error else b"".join(self._chunks)
        if coding := headers.pop("content-encoding", None):  # a compressed body could not be scrubbed
            headers.pop("content-length", None)
            is_whole = self._response.is_stream_consumed and self._response.is_closed
            data = await _decompressed(data, coding, sys.maxsize if is_whole else body.MAX_BYTES)
        return Exchange(self._response.status_code, tuple(headers.raw), data, error or self._fault, self._seconds)


async def _decompressed(data: bytes, coding: str, max_bytes: int) -> bytes:
    """As much as can be decompressed."""
    compressed, pieces = httpx.Response(200, headers={"content-encoding": coding}, stream=httpx.ByteStream(data)), []
    with contextlib.suppress(NetError):
        async for piece in body.chunks(compressed, max_bytes):
            pieces.append(piece)
    return b"".join(pieces)


def _net_error(error: BaseException | None) -> NetError | None:
    """The network error behind an error, which the caller may have turned into one of its own."""
    return error if error is None or isinstance(error, NetError) else _net_error(error.__context__)


@contextlib.asynccontextmanager
async def _recorded(
    request: httpx.Request, guard: Guard | None, store: Callable[[Exchange], None]
) -> AsyncIterator[httpx.Response]:
    """Like `LiveTransport.stream`. `store` gets the exchange at the end, unless the request was cancelled."""
    stopwatch, copy = Stopwatch(Clock()), None
    began, already_handling = stopwatch.now(), _net_error(sys.exception())
    try:
        async with contextlib.AsyncExitStack() as stack:
            with stopwatch.timing():
                response = await stack.enter_async_context(LiveTransport().stream(request, guard))
            response.stream = copy = _RecordedBody(response, stopwatch.now() - began)
            yield response
    except Exception as error:
        if isinstance(error, NetError):  # such as a reply past the size cap, of which nothing need be kept
            store(Exchange(fault=error, seconds=stopwatch.now() - began))
        elif copy:
            cause = _net_error(error)
            store(await copy.exchange(None if cause is already_handling else cause))
        raise
    store(await copy.exchange(None))
