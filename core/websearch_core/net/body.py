"""Reading a body under a size cap."""

import asyncio
import io
from collections.abc import AsyncIterator

import httpx

from .backlog import Reservation
from .compression import Decoder, decoders
from .errors import NetError

ACCEPT_ENCODING = "gzip"
MAX_BYTES = 10 * 1024 * 1024


async def chunks(
    response: httpx.Response, max_bytes: int = MAX_BYTES, reservation: Reservation | None = None
) -> AsyncIterator[bytes]:
    """The unpacked body. Raises once it passes the cap, on the wire or unpacked."""
    length = response.headers.get("content-length", "")
    if length.isdecimal():
        _check_size(float(length), max_bytes)
    stream = response.aiter_raw()
    for decoder in decoders(response.headers.get("content-encoding", "")):
        stream = _unpacked(stream, decoder, max_bytes)
    size = 0
    async for chunk in stream:
        _check_size(size := size + len(chunk), max_bytes)
        if reservation:
            await reservation.grow(response.url, size)
        yield chunk


async def read(response: httpx.Response, max_bytes: int = MAX_BYTES, reservation: Reservation | None = None) -> bytes:
    buffer = io.BytesIO()  # joining a list would need twice the memory
    async for chunk in chunks(response, max_bytes, reservation):
        buffer.write(chunk)
    return buffer.getvalue()


async def _unpacked(packed: AsyncIterator[bytes], decoder: Decoder, max_bytes: int) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in packed:
        _check_size(size := size + len(chunk), max_bytes)
        for number, piece in enumerate(filter(None, decoder.feed(chunk))):
            if number:
                await asyncio.sleep(0)  # one chunk may hold megabytes, and other calls share the loop
            yield piece
    if size and not decoder.is_complete:
        raise NetError("connection", "the packed reply was cut short")


def _check_size(size: float, max_bytes: int) -> None:
    if size > max_bytes:
        limit = f"{max_bytes // 2**20} MB" if max_bytes % 2**20 == 0 else f"{max_bytes:,} bytes"
        raise NetError("too_large", f"the reply is larger than the limit of {limit}")
