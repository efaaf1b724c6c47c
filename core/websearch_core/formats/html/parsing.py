"""Parses HTML into the tree that a browser would show, within limits, and has small helpers for reading that tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import cast

import turbohtml
from turbohtml import Comment, Element, Node, Text
from turbohtml import Document as Tree

from ...errors import FetchError

_MAX_TAGS = 2_000_000
_MAX_COPIES = 1_000_000  # of unclosed emphasis
_MAX_SHADOW_DEPTH = 20
_MAX_STREAMED_PARTS = 2000
_MAX_CLASS_CHARS = 1000  # since an element's class is read again for each element inside it
# Elements that stay open until their own closing tag.
_NESTING = re.compile(
    rb"<(/?)(?!(?:area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr)\b)[a-z][^<>]*+(?<!/)>",
    re.IGNORECASE,
)
# HTML's rules ignore the slash in `<iframe/>`, and would take the rest of the page for the element's content.
_EMPTY_IN_HTML = re.compile(r"<(iframe)\b[^<>]*+(?<=/)>")
_EMPTY_IN_XML = re.compile(r"<(iframe|textarea|title|script|style|a)\b[^<>]*+(?<=/)>")
_EMPHASIS = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_PLAIN_ATTRIBUTES = r"""(?:\s+[\w:-]+(?:="[^"<>]*"|='[^'<>]*'|=[\w#+-]+)?)*+\s*"""
# An opening tag, unless nothing but text stands between it and its closing tag.
_MAYBE_UNCLOSED = re.compile(
    rf"<(?=[bcefinstu])({_EMPHASIS})(?=[\s/>])(?!{_PLAIN_ATTRIBUTES}>[^<]*+</\1>)({_PLAIN_ATTRIBUTES}>)?",
    re.IGNORECASE | re.ASCII,
)


def is_ordinary(body: bytes) -> bool:
    """Tell whether a page is sure to be read in a moment, so that it needs no process that can be killed."""
    tags = body.count(b"<")
    if len(body) > 2_000_000 or tags > 30_000:
        return False
    slashes = _NESTING.findall(body) if tags > 3000 else []
    return slashes.count(b"") - slashes.count(b"/") < 400  # past 512 levels, the parser takes quadratic time


def parse(html: str) -> Tree:
    """Parse a page. Raises `FetchError` with the reason `too_large` for one with more than two million tags."""
    if len(html) > _MAX_TAGS and (tags := html.count("<")) > _MAX_TAGS:
        raise FetchError(f"The page has {tags:,} tags, and at most {_MAX_TAGS:,} can be read.", "too_large")
    if (unclosed := _unclosed_emphasis(html)) * len(html) > _MAX_COPIES and unclosed * html.count("<") > _MAX_COPIES:
        html = re.sub(rf"(?i)<(/?)(?:{_EMPHASIS})(?=[\s/>])", r"<\1span", html)
    html = (_EMPTY_IN_XML if html.startswith("<?xml") else _EMPTY_IN_HTML).sub(r"\g<0></\1>", html)
    # With shadow roots of its own, the parser crashes the process when they nest some thousands deep.
    page = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    _open_shadow_roots(page, 0)
    for frame in page.select("iframe"):
        frame.clear()  # its text is for browsers that have no frames
    for element in cast("list[Element]", page.xpath(f"//@class[string-length() > {_MAX_CLASS_CHARS}]/..")):
        element.attrs["class"] = (element.attr("class") or "")[:_MAX_CLASS_CHARS]
    return page


def _unclosed_emphasis(html: str) -> int:
    """Count the elements that HTML's rules would open again in every later paragraph: three of each spelling."""
    spellings = Counter(_MAYBE_UNCLOSED.findall(html))
    return sum(min(count, 3) if attributes else count for (_, attributes), count in spellings.items())


def _open_shadow_roots(scope: Node, depth: int) -> None:
    """Put what each declarative shadow root shows in place of its host's children."""
    for template in scope.select("template[shadowrootmode]") if depth < _MAX_SHADOW_DEPTH else ():
        if isinstance(host := template.parent, Element) and len(template):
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


def open_body(page: Tree) -> Element:
    """Return the body. As React's inline scripts would, move each late part to its slot, in place of the stand-in."""
    if (body := page.find("body")) is None:  # a frameset
        named = ((frame.attr("src"), frame.attr("title") or frame.attr("name")) for frame in page.find_all("frame"))
        return Element("body", None, [Element("iframe", {"src": src, "title": name}) for src, name in named])
    slots = {slot.attr("id"): slot for slot in body.select("template")[:_MAX_STREAMED_PARTS]}
    for part in body.select("div[hidden][id^='S:']")[:_MAX_STREAMED_PARTS] if slots else []:
        number = (part.attr("id") or "")[2:]
        del part.attrs["hidden"]
        slot = slots.pop(f"B:{number}", None) or slots.pop(f"P:{number}", None)
        if slot and part not in slot.ancestors:
            after = list(islice(slot.next_siblings, 20)) if slot.attr("id") == f"B:{number}" else []
            end = next((at for at, node in enumerate(after) if isinstance(node, Comment) and node.data == "/$"), 0)
            for stand_in in after[:end]:
                stand_in.extract()
            slot.replace_with(part.extract())
    return body


def elements(nodes: Iterable[Node], limit: int | None = None) -> list[Element]:
    """Return the elements among the first so many nodes."""
    return [node for node in islice(nodes, limit) if isinstance(node, Element)]


def count_elements(scope: Node) -> int:
    return int(cast("float", scope.xpath("count(.//*)")))


def has_own_text(element: Node) -> bool:
    return any(isinstance(node, Text) and node.data.strip() for node in element)


def names_of(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300].strip()


def text_of(node: Node) -> str:
    """Return the text, with each run of white space as one space."""
    return " ".join(node.text.split())


def size_of(element: Element) -> int:
    return len(text_of(element))


def size(text: str) -> int:
    """Measure text in UTF-8 bytes, so that a Han character weighs about half a word."""
    return len(text.encode(errors="replace"))
