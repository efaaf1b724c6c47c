"""Reading a response body: decompressed in small pieces, under a size cap, with few large ones in memory at once."""

import asyncio
import contextlib
import io
import sys
import zlib
from collections.abc import AsyncIterator

import httpx

from ..runtime.loop import LoopLocal
from ..text.clean import MAX_TEXT_BYTES
from .errors import NetError
from .pool import FairSlots
from .proxies import origin

ACCEPT_ENCODING = "gzip, br, zstd"
MAX_BYTES = MAX_TEXT_BYTES
#: A download stops at this size while too many larger bodies wait to be converted. Ordinary pages never wait.
SMALL_BYTES = 1024 * 1024
_large_bodies = LoopLocal(lambda: FairSlots(total=8, each=4))
_PIECE_BYTES = 256 * 1024
_GZIP_MARK = b"\x1f\x8b"
_DAMAGED, _CUT_SHORT = "the compressed reply is damaged", "the compressed reply was cut short"
Bytes = AsyncIterator[bytes]


class Reservation(contextlib.AsyncExitStack):
    """Room in memory for one page. Enter it before the download, and leave it once the body has been parsed."""

    _is_large = False

    async def grow(self, url: httpx.URL, size: int) -> None:
        """Wait until there is room for a body of `size` bytes."""
        if size > SMALL_BYTES and not self._is_large:
            await self.enter_async_context(_large_bodies.get().slot(origin(url)))
            self._is_large = True


async def read(response: httpx.Response, max_bytes: int = MAX_BYTES, reservation: Reservation | None = None) -> bytes:
    buffer = io.BytesIO()  # joining a list would need twice the memory
    async for chunk in chunks(response, max_bytes, reservation):
        buffer.write(chunk)
    return buffer.getvalue()


async def chunks(response: httpx.Response, max_bytes: int = MAX_BYTES, reservation: Reservation | None = None) -> Bytes:
    """The decompressed body. Raises once it passes the cap, on the wire or decompressed."""
    if (length := response.headers.get("content-length", "")).isdecimal():
        _check_size(float(length), max_bytes)
    codings = [name.strip() for name in response.headers.get("content-encoding", "").lower().split(",")]
    if len(codings) > 3 or "compress" in codings or "x-compress" in codings:
        raise NetError("encoding", "the reply is compressed in a way that cannot be read")
    stream, size = response.aiter_raw(), 0
    for name in reversed(codings):
        if name in _DECODERS:  # like browsers, ignore words such as `identity` and `utf-8`
            stream = _sharing_the_loop(_DECODERS[name](_capped(stream, max_bytes)))
    async for chunk in stream:
        _check_size(size := size + len(chunk), max_bytes)
        if reservation:
            await reservation.grow(response.url, size)
        yield chunk


async def _capped(stream: Bytes, max_bytes: int) -> Bytes:
    size = 0
    async for chunk in stream:
        _check_size(size := size + len(chunk), max_bytes)
        yield chunk


async def _sharing_the_loop(pieces: Bytes) -> Bytes:
    """One compressed chunk may hold megabytes, and other calls share the loop."""
    async for piece in pieces:
        if piece:
            yield piece
        await asyncio.sleep(0)


def _check_size(size: float, max_bytes: int) -> None:
    if size > max_bytes:
        limit = f"{max_bytes // 2**20} MB" if max_bytes % 2**20 == 0 else f"{max_bytes:,} bytes"
        raise NetError("too_large", f"the reply is larger than the limit of {limit}")


async def _inflate(stream: Bytes) -> Bytes:
    """gzip of any number of members, and deflate with or without its header. Servers mix these up."""
    member, data = None, b""
    async for chunk in stream:
        data, has_more = data + chunk, False
        while data or has_more:
            if member is None or member.eof:
                if len(data) < 2:
                    break
                if member and not data.startswith(_GZIP_MARK):
                    data = b"\0"  # browsers ignore padding after the last member, and so all that follows it
                    break
                is_zlib = data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0  # RFC 1950
                has_header = is_zlib or data.startswith(_GZIP_MARK)
                member = zlib.decompressobj(32 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
            try:
                yield (piece := member.decompress(data, _PIECE_BYTES))
            except zlib.error:
                raise NetError("encoding", _DAMAGED) from None
            data, has_more = member.unused_data if member.eof else member.unconsumed_tail, len(piece) == _PIECE_BYTES
    if (member and not member.eof) or data == _GZIP_MARK[:1] or (data and not member):
        raise NetError("connection", _CUT_SHORT)


async def _brotli(stream: Bytes) -> Bytes:
    import brotli  # type: ignore[import-untyped]

    decoder, has_begun = brotli.Decompressor(), False
    try:
        async for data in stream:
            has_begun = True
            while piece := decoder.process(data, output_buffer_limit=_PIECE_BYTES):
                data = b""
                yield piece
    except brotli.error:
        raise NetError("encoding", _DAMAGED) from None
    if has_begun and not decoder.is_finished():
        raise NetError("connection", _CUT_SHORT)


async def _zstd(stream: Bytes) -> Bytes:
    """Any number of frames."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    frame = None
    try:
        async for data in stream:
            while data or not (frame is None or frame.eof or frame.needs_input):
                if frame is None or frame.eof:
                    frame = zstd.ZstdDecompressor()
                yield frame.decompress(data, _PIECE_BYTES)
                data = frame.unused_data
    except zstd.ZstdError:
        raise NetError("encoding", _DAMAGED) from None
    if frame and not frame.eof:
        raise NetError("connection", _CUT_SHORT)


_DECODERS = {"gzip": _inflate, "x-gzip": _inflate, "deflate": _inflate, "br": _brotli, "zstd": _zstd}
