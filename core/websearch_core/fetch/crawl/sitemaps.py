"""Reads the addresses in a sitemap: XML or plain text, packed or not."""

import re
import zlib
from typing import NamedTuple
from xml.sax.saxutils import unescape

from ...errors import FetchError

#: The sitemap protocol's own limit.
MAX_BYTES = 50 * 1024 * 1024
# A pattern takes linear time and expands no entity, and it also reads the many sitemaps that are not well formed.
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[([^<>]{1,4000}?)\]\]>|([^<>]{1,4000}+))")
_LINE = re.compile(r"^https?://\S+", re.MULTILINE)


class Sitemap(NamedTuple):
    pages: list[str]
    sitemaps: list[str]


def read_sitemap(body: bytes) -> Sitemap:
    text = (_unpacked(body) if body.startswith(b"\x1f\x8b") else body).decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("<"):
        return Sitemap(_LINE.findall(text), [])
    entities = {"&apos;": "'", "&quot;": '"', "&#38;": "&"}
    links = [(plain or unescape(escaped, entities)).strip() for plain, escaped in _LOCATION.findall(text)]
    return Sitemap([], links) if "<sitemapindex" in text else Sitemap(links, [])


def _unpacked(body: bytes) -> bytes:
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
    try:
        text = unpacker.decompress(body, MAX_BYTES)
    except zlib.error:
        text = b""
    if not unpacker.eof:
        raise FetchError("It is damaged, or unpacks to more than 50 MB.", "unreadable")
    return text
