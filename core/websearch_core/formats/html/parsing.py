"""Parses HTML at a cost that can be told beforehand, from the markup alone."""

import re
from collections import Counter, defaultdict

import turbohtml
from turbohtml import Element

from ...errors import FetchError

_ORDINARY_BYTES = 2_000_000
_ORDINARY_TAGS = 30_000
_MOST_TAGS = 2_000_000
_MOST_COPIES = 1_000_000
_DEEPEST_SHADOW = 20
_MOST_UNCLOSED = 400
# Elements that stay open until their own closing tag.
_NESTING = re.compile(
    rb"<(/?)(?!(?:area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr)\b)[a-z][^<>]*+(?<!/)>",
    re.IGNORECASE,
)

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
    tags = body.count(b"<")
    if len(body) > _ORDINARY_BYTES or tags > _ORDINARY_TAGS:
        return False
    if tags < _ORDINARY_TAGS / 10 or tags - 2 * body.count(b"</") < _MOST_UNCLOSED:
        return True
    # Past its limit of 512 levels, the parser takes quadratic time.
    slashes = _NESTING.findall(body)
    return slashes.count(b"") - slashes.count(b"/") < _MOST_UNCLOSED


def parse(html: str) -> turbohtml.Document:
    """Parse a page. Raises `FetchError` with the reason `too_large` for one with more than two million tags."""
    if len(html) > _MOST_TAGS and (tags := html.count("<")) > _MOST_TAGS:
        raise FetchError(f"The page has {tags:,} tags, and at most {_MOST_TAGS:,} can be read.", "too_large")
    if _multiplies(html):
        html = _EMPHASIS_TAG.sub(r"<\1span", html)
    if html.startswith("<?xml"):
        html = _EMPTY_IN_XML.sub(r"\g<0></\1>", html)
    html = _EMPTY_FRAME.sub(r"\g<0></iframe>", html)
    # With shadow roots of its own, the parser crashes the process when they nest some thousands deep.
    page = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    _open_shadow_roots(page, 0)
    return page


def _open_shadow_roots(scope: turbohtml.Node, depth: int) -> None:
    """Put what each declarative shadow root shows in place of its host's children."""
    for template in scope.select("template[shadowrootmode]") if depth < _DEEPEST_SHADOW else ():
        host = template.parent
        if not isinstance(host, Element) or not len(template):
            continue
        shown = Element("span" if host.tag == "span" else "div", children=list(template.extract()[0]))
        slots = {slot.attr("name"): slot for slot in reversed(shown.find_all("slot"))}
        assigned = defaultdict(list)
        for child in host:
            assigned[child.attr("slot") if isinstance(child, Element) else None].append(child)
        for name in assigned.keys() & slots.keys():
            slots[name].replace_with(*assigned[name])
        host.clear()
        host.append(shown)
        _open_shadow_roots(shown, depth + 1)


def _multiplies(html: str) -> bool:
    """HTML's rules open unclosed emphasis again in every later paragraph, up to three of each spelling."""
    spellings = Counter(_MAYBE_UNCLOSED.findall(html))
    unclosed = sum(min(count, 3) if attributes else count for (_, attributes), count in spellings.items())
    return unclosed * len(html) > _MOST_COPIES and unclosed * html.count("<") > _MOST_COPIES
