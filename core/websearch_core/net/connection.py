"""One connection to an origin, direct or through a proxy."""

import asyncio
import contextlib
import logging
import ssl
from typing import Any

import aiohappyeyeballs
import httpcore
import httpx

from ..runtime.loop import THREAD_NAME
from ..text.typed import variable
from . import secrets
from .errors import NetError
from .guard import Guard, resolve
from .proxies import CA_FILE_VARIABLES, CA_FOLDER_VARIABLE, Route, tls_context

_MAX_UNREAD = 128 * 1024


class Stream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """An open socket. It ignores httpcore's timeouts for each read, since every caller has one total deadline."""

    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.is_open = True
        self.is_http2 = False
        self.unread, self.unsent = b"", b""
        self._changed = asyncio.Event()
        self._error: Exception | None = None

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self.unread += data
        if len(self.unread) > _MAX_UNREAD:
            self._transport.pause_reading()
        self._changed.set()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self.is_open:
            self.is_open, self._error = False, error
            self._changed.set()

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """httpcore reads after it has written, so a request's head and body can leave then, as one packet."""
        self.unsent += buffer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self.unsent and self.is_open:
            self._transport.write(self.unsent)
        self.unsent = b""
        while self.is_open and not self.unread:
            self._changed.clear()
            await self._changed.wait()
        if self._error and not self.unread:
            raise httpcore.ReadError(str(self._error)) from self._error
        data, self.unread = self.unread[:max_bytes], self.unread[max_bytes:]
        if self.is_open and not self.unread:
            self._transport.resume_reading()
        return data

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> "Stream":
        if self.unread or not self.is_open:  # bytes from before the handshake must not pass for protected ones
            raise httpcore.ConnectError("the server does not speak TLS")
        loop = asyncio.get_running_loop()
        try:
            self.connection_made(
                await loop.start_tls(self._transport, self, ssl_context, server_hostname=server_hostname)
            )
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        self.is_http2 = self._transport.get_extra_info("ssl_object").selected_alpn_protocol() == "h2"
        return self

    def get_extra_info(self, info: str) -> Any:
        return self._transport.get_extra_info(info) if info == "ssl_object" else None

    def abort(self) -> None:
        self.connection_lost(None)
        self._transport.abort()

    async def aclose(self) -> None:
        self.abort()


_Sender = httpcore.AsyncHTTPConnection | httpcore.AsyncConnectionPool
_UNSUPPORTED = "the installed httpx does not use the connection that it is given; install a supported version"
# At DEBUG these show headers, where a redirect may echo a key, and the proxy's password.
secrets.redact_logs("httpcore.http11", "httpcore.http2", "httpcore.socks")
# hpack logs every header of HTTP/2, also in encoded forms that could not be masked.
for _name in ("hpack.hpack", "hpack.table"):
    logging.getLogger(_name).addFilter(lambda record: record.threadName != THREAD_NAME)


class _Unlogged(bytes):
    """A proxy's name or password. httpcore logs these, and one made of plain words is not masked as a key is."""

    def __repr__(self) -> str:
        return secrets.MASK


class HttpxTransport(httpx.AsyncHTTPTransport):
    """httpx's transport over a connection of ours. Requests pass through it because vcrpy and tracers patch it.

    httpx has no argument for a network backend. Its constructor is skipped, so that it has no pool of its own to send
    with: a release that renames `_pool` fails, where it would otherwise go round the guard.
    """

    def __init__(self, connection: _Sender) -> None:
        self._pool = connection  # type: ignore[assignment]


class Connection(httpcore.AsyncNetworkBackend):
    """Carries one request at a time. Its socket opens with the first request."""

    def __init__(self, route: Route, guard: Guard | None, http2: bool) -> None:
        #: All that two requests must have in common to use the same connection.
        self.target = route, guard
        self.is_reused = False
        self._route, self._guard = route, guard
        self._stream: Stream | None = None
        self._sender = self._new_sender(http2)
        self._transport = HttpxTransport(self._sender)

    def _new_sender(self, http2: bool) -> _Sender:
        scheme, host, port = self._route.origin
        tls = _tls(self._route) if scheme == "https" else None
        if self._route.proxy:
            proxy = _proxy(self._route)
            return httpcore.AsyncConnectionPool(tls, proxy, max_connections=1, http2=http2, network_backend=self)
        origin = httpcore.Origin(scheme.encode(), host.encode(), port)
        return httpcore.AsyncHTTPConnection(origin, tls, http2=http2, network_backend=self)

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        """Open the socket for httpcore, and only to an address from the lookup that the guard passed."""
        self.close()
        try:
            answers = await resolve(host, port, None if self._route.proxy else self._guard)  # a proxy is the user's own
            sock = await aiohappyeyeballs.start_connection(answers, happy_eyeballs_delay=0.25)
            self._stream = (await asyncio.get_running_loop().create_connection(Stream, sock=sock))[1]
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        return self._stream

    @property
    def is_reusable(self) -> bool:
        """False too once the server has sent what nobody asked for, which would pass for the next reply."""
        return self._stream is not None and self._stream.is_open and (self.is_http2 or not self._stream.unread)

    @property
    def is_http2(self) -> bool:
        return self._stream is not None and self._stream.is_http2

    async def send(self, request: httpx.Request) -> httpx.Response:
        if self._guard:
            request.extensions = {**request.extensions, "trace": self._refuse_other_sockets}
        try:
            response = await self._transport.handle_async_request(request)
        except AttributeError as error:
            if error.obj is not self._transport:
                raise
            raise NetError("refused", _UNSUPPORTED) from error
        except ValueError as error:  # httpcore takes the status of an HTTP/2 reply for a number, unchecked
            if not self.is_http2:
                raise
            raise httpx.RemoteProtocolError("invalid status") from error
        response.request = request
        return response

    def is_stale(self, response: httpx.Response) -> bool:
        """Whether a reply is left over from before its request: a notice of idleness, or one that came too early."""
        if not self.is_reused or self._stream is None or self.is_http2:
            return False
        return response.status_code == httpx.codes.REQUEST_TIMEOUT or bool(self._stream.unsent)

    def keep(self) -> None:
        """Mark it as reused, as it goes back to the pool."""
        if not self.is_reused and (protocol := getattr(self._sender, "_connection", None)):
            # Each of httpcore's locks costs a turn of the event loop, and with one request at a time none is needed.
            vars(self._sender)["_request_lock"] = protocol._state_lock = contextlib.nullcontext()
        self.is_reused = True

    def close(self) -> None:
        if self._stream:
            self._stream.abort()
            self._stream = None

    async def _refuse_other_sockets(self, event: str, _: object) -> None:
        if event.endswith("send_request_headers.started") and self._stream is None:
            raise NetError("refused", _UNSUPPORTED)


def _tls(route: Route) -> ssl.SSLContext:
    try:
        return tls_context(route.ca_file, route.ca_folder)
    except OSError:
        name = next(filter(variable, CA_FILE_VARIABLES), CA_FOLDER_VARIABLE)
        raise NetError("tls", f"the certificates that {name} names could not be read") from None


def _proxy(route: Route) -> httpcore.Proxy:
    try:
        proxy = httpx.Proxy(route.proxy or "")
    except (ValueError, httpx.InvalidURL):
        raise NetError("proxy", "the proxy variable is not an http, https or socks5 address") from None
    secrets.remember(*secrets.in_credentials(httpx.URL(route.proxy or "")))
    login = proxy.raw_auth and (_Unlogged(proxy.raw_auth[0]), _Unlogged(proxy.raw_auth[1]))
    url = proxy.url
    address = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    return httpcore.Proxy(address, login, ssl_context=_tls(route) if url.scheme == "https" else None)
