"""Parses HTML at a cost that can be told beforehand, from the markup alone."""

import re
from collections import Counter

import turbohtml

from ...errors import FetchError

_ORDINARY_BYTES = 2_000_000
_ORDINARY_TAGS = 30_000
_MOST_TAGS = 2_000_000
_MOST_COPIES = 1_000_000

# HTML's rules ignore the slash in `<iframe/>`, and would take the rest of the page for the frame's content.
_EMPTY_FRAME = re.compile(r"<iframe\b[^<>]*+(?<=/)>")
_EMPTY_IN_XML = re.compile(r"<(textarea|title|script|style|a)\b[^<>]*+(?<=/)>")
_EMPHASIS = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_EMPHASIS_TAG = re.compile(rf"<(/?)(?:{_EMPHASIS})(?=[\s/>])", re.IGNORECASE)
_PLAIN_ATTRIBUTES = r"""(?:\s+[\w:-]+(?:="[^"<>]*"|='[^'<>]*'|=[\w#+-]+)?)*+\s*"""
# An opening tag, unless nothing but text stands between it and its closing tag.
_MAYBE_UNCLOSED = re.compile(
    rf"<(?=[bcefinstu])({_EMPHASIS})(?=[\s/>])(?!{_PLAIN_ATTRIBUTES}>[^<]*+</\1>)({_PLAIN_ATTRIBUTES}>)?",
    re.IGNORECASE | re.ASCII,
)


def is_ordinary(body: bytes) -> bool:
    """Tell whether a page is sure to be read in a moment, so that it needs no process that can be killed."""
    return len(body) <= _ORDINARY_BYTES and body.count(b"<") <= _ORDINARY_TAGS


def parse(html: str) -> turbohtml.Document:
    """Parse a page. Raises `FetchError` with the reason `too_large` for one with more than two million tags."""
    if len(html) > _MOST_TAGS and (tags := html.count("<")) > _MOST_TAGS:
        raise FetchError(f"The page has {tags:,} tags, and at most {_MOST_TAGS:,} can be read.", "too_large")
    if _multiplies(html):
        html = _EMPHASIS_TAG.sub(r"<\1span", html)
    if html.startswith("<?xml"):
        html = _EMPTY_IN_XML.sub(r"\g<0></\1>", html)
    return turbohtml.parse(_EMPTY_FRAME.sub(r"\g<0></iframe>", html), positions=False)


def _multiplies(html: str) -> bool:
    """HTML's rules open unclosed emphasis again in every later paragraph, up to three of each spelling."""
    spellings = Counter(_MAYBE_UNCLOSED.findall(html))
    unclosed = sum(min(count, 3) if attributes else count for (_, attributes), count in spellings.items())
    return unclosed * len(html) > _MOST_COPIES and unclosed * html.count("<") > _MOST_COPIES
