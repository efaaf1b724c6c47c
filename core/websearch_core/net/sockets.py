"""httpcore's network backend on plain asyncio: where names are resolved, checked and connected to."""

import asyncio
import ssl
from typing import Any

import aiohappyeyeballs
import httpcore

from .lookup import Guard, resolve

_MOST_UNREAD = 128 * 1024


class Stream(asyncio.Protocol, httpcore.AsyncNetworkStream):
    """An open socket. It ignores httpcore's timeouts for each read, since every caller has one total deadline."""

    _transport: asyncio.Transport

    def __init__(self) -> None:
        self.is_open = True
        self.is_http2 = False
        self._unread, self._unsent = b"", b""
        self._changed = asyncio.Event()
        self._error: Exception | None = None

    @property
    def has_unread(self) -> bool:
        return bool(self._unread)

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def connection_made(self, transport: Any) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if len(self._unread) > _MOST_UNREAD:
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
        self._unsent += buffer

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        if self._unsent and self.is_open:
            self._transport.write(self._unsent)
        self._unsent = b""
        while self.is_open and not self._unread:
            self._changed.clear()
            await self._changed.wait()
        if self._error and not self._unread:
            raise httpcore.ReadError(str(self._error)) from self._error
        data, self._unread = self._unread[:max_bytes], self._unread[max_bytes:]
        if self.is_open and not self._unread:
            self._transport.resume_reading()
        return data

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> "Stream":
        if self._unread or not self.is_open:  # bytes from before the handshake must not pass for protected ones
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


class Backend(httpcore.AsyncNetworkBackend):
    """Holds one socket at a time, and opens it only to an address from the lookup that the guard passed."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self.stream: Stream | None = None

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        self.close()
        try:
            answers = await resolve(host, port, self._guard)
            sock = await aiohappyeyeballs.start_connection(answers, happy_eyeballs_delay=0.25)
            self.stream = (await asyncio.get_running_loop().create_connection(Stream, sock=sock))[1]
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        return self.stream

    def close(self) -> None:
        if self.stream:
            self.stream.abort()
            self.stream = None
