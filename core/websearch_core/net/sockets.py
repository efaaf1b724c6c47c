"""httpcore's network backend on plain asyncio streams: where names are resolved, checked and connected to."""

import asyncio
import socket
import ssl
from collections.abc import Callable, Sequence
from typing import Any

import aiohappyeyeballs
import httpcore

#: Takes a host name and all its addresses, and raises to refuse them.
Guard = Callable[[str, Sequence[str]], None]


async def resolve(host: str, port: int, guard: Guard | None) -> list[Any]:
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError as error:  # a label that is empty or too long
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from error
    if guard:
        guard(host, [str(answer[4][0]) for answer in answers])
    return answers


class _Stream(httpcore.AsyncNetworkStream):
    """Ignores httpcore's per-read timeouts, since every caller has one total deadline."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._unsent = b""

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            if self._unsent and not self._writer.is_closing():
                self._writer.write(self._unsent)
            self._unsent = b""
            return await self._reader.read(max_bytes)
        except OSError as error:
            raise httpcore.ReadError(str(error)) from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        """HTTP/1.1 and SOCKS read after every write, so a request's head and body can leave then, as one packet."""
        self._unsent += buffer

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> "_Stream":
        try:
            await self._writer.start_tls(ssl_context, server_hostname=server_hostname)
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        return self

    def get_extra_info(self, info: str) -> Any:
        if info == "is_readable":  # asked of an idle connection, to learn whether the server has hung up
            return self._reader.at_eof() or self._writer.is_closing()
        return self._writer.get_extra_info(info) if info == "ssl_object" else None

    def abort(self) -> None:
        self._writer.transport.abort()

    async def aclose(self) -> None:
        self.abort()


class Backend(httpcore.AsyncNetworkBackend):
    """Holds one socket at a time, and opens it only to an address from the lookup that the guard passed."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self._stream: _Stream | None = None

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        self.close()
        try:
            answers = await resolve(host, port, self._guard)
            sock = await aiohappyeyeballs.start_connection(answers, happy_eyeballs_delay=0.25)
            self._stream = _Stream(*await asyncio.open_connection(sock=sock))
        except OSError as error:
            raise httpcore.ConnectError(str(error)) from error
        return self._stream

    @property
    def is_open(self) -> bool:
        return self._stream is not None and not self._stream.get_extra_info("is_readable")

    def close(self) -> None:
        if self._stream:
            self._stream.abort()
            self._stream = None
