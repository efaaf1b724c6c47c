"""Reading a body under a size cap. httpx unpacks each chunk whole, so a small gzip could fill the memory."""

import zlib
from collections.abc import AsyncIterator

import httpx

from .errors import NetError

ACCEPT_ENCODING = "gzip"
MAX_BYTES = 10 * 1024 * 1024
_TOO_LARGE = f"the reply is larger than the limit of {MAX_BYTES // 1024 // 1024} MB"


async def chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    """The unpacked body. Raises once it passes the cap, on the wire or unpacked."""
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > MAX_BYTES:
        raise NetError("too_large", _TOO_LARGE)
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd", "compress") or "," in coding:
        raise NetError("encoding", "the reply is packed in a way that was not asked for")
    unpacker = zlib.decompressobj(32 + zlib.MAX_WBITS) if coding in ("gzip", "x-gzip", "deflate") else None
    size = 0
    async for chunk in response.aiter_raw():
        if unpacker:
            try:
                chunk = unpacker.decompress(chunk, MAX_BYTES - size + 1)
            except zlib.error:
                raise NetError("encoding", "the packed reply is damaged") from None
        size += len(chunk)
        if max(size, response.num_bytes_downloaded) > MAX_BYTES:
            raise NetError("too_large", _TOO_LARGE)
        yield chunk
    if unpacker and response.num_bytes_downloaded and not unpacker.eof:
        raise NetError("connection", "the packed reply was cut short")


async def read(response: httpx.Response) -> bytes:
    return b"".join([chunk async for chunk in chunks(response)])
