"""Parses HTML at a cost that can be told beforehand, from the markup alone."""

import re
from collections import Counter

from turbohtml import Document, IncrementalParser

from ...errors import FetchError

_ORDINARY_BYTES = 2_000_000
_ORDINARY_TAGS = 20_000
_ORDINARY_COPIES = 1_000_000
_MOST_TAGS = 1_000_000
_MOST_COPIES = 5_000_000
# The parser holds the GIL, so it gets the page in pieces and other threads run in between.
_PIECE = 32_768

_EMPHASIS = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_EMPHASIS_TAG = re.compile(rf"<(/?)(?:{_EMPHASIS})(?=[\s/>])", re.IGNORECASE)
_PLAIN_ATTRIBUTES = r"""(?:\s+[\w:-]+(?:="[^"<>]*"|='[^'<>]*'|=[\w#+-]+)?)*+\s*"""
# An opening tag, unless nothing but text stands between it and its closing tag.
_MAYBE_UNCLOSED = re.compile(
    rf"<({_EMPHASIS})(?=[\s/>])(?!{_PLAIN_ATTRIBUTES}>[^<]*+</\1>)({_PLAIN_ATTRIBUTES}>)?", re.IGNORECASE | re.ASCII
)


def is_ordinary(body: bytes) -> bool:
    """Tell whether a page is sure to be read in a moment, so that it needs no process that can be killed."""
    # In UTF-16 and ISO-2022, tags cannot be recognised before decoding.
    if len(body) > _ORDINARY_BYTES or b"\0" in body[:1024] or b"\x1b" in body:
        return False
    html = body.decode("latin-1")
    tags = _count_tags(html)
    return tags <= _ORDINARY_TAGS and tags * _count_unclosed(html) <= _ORDINARY_COPIES


def parse(html: str, deadline: float | None = None) -> Document:
    """Parse a page. Raises `FetchError` with the reason `too_large` for one with more than a million elements."""
    tags = _count_tags(html)
    if tags > _MOST_TAGS:
        raise FetchError(f"The page has {tags:,} elements, and at most {_MOST_TAGS:,} can be read.", "too_large")
    if tags * _count_unclosed(html) > _MOST_COPIES:
        html = _EMPHASIS_TAG.sub(r"<\1span", html)
    parser = IncrementalParser(positions=False)
    for start in range(0, len(html), _PIECE):
        parser.feed(html[start : start + _PIECE])
    return parser.close()


def _count_tags(html: str) -> int:
    return html.count("<") - html.count("</")


def _count_unclosed(html: str) -> int:
    """Bound the emphasis elements that HTML's rules open again in every later paragraph: three of each spelling."""
    spellings = Counter(_MAYBE_UNCLOSED.findall(html))
    return sum(min(count, 3) if attributes else count for (_, attributes), count in spellings.items())
