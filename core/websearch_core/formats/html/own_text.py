"""A quick look at the text that a page shows outside its frame of header, menus and footer, before any extraction."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

_NOT_TEXT = frozenset({"head", "script", "style", "svg", "select", "template", "title"})
_MOST_ELEMENTS = 10_000  # a page with more is no stand-in, whatever it shows
_FRAME_TAGS = frozenset({"header", "footer", "nav", "aside", "dialog"})
_FRAME_ROLES = frozenset({"banner", "contentinfo", "navigation", "dialog", "alertdialog", "search"})
_FRAME_NAME = re.compile(
    r"(?:^| )(?:(?:site|page|main|global|app|top)[-_]?)?(?:header|footer|nav|navbar|menu|topbar|masthead)(?: |$)"
    r"|(?:cookie|consent)[-_]?(?:banner|bar|notice|consent)",
    re.IGNORECASE,
)
# The parts of a frame that may hold long paragraphs, as a selector, which is quicker than `_is_frame`.
_MAY_BE_FRAME = ", ".join(
    [
        *_FRAME_TAGS,
        *(f"[role={role}]" for role in _FRAME_ROLES),
        *(f"div[{name}*={word} i]" for name in ("id", "class") for word in ("footer", "cookie", "consent")),
    ]
)
_LABEL_BYTES = 40


class Line(NamedTuple):
    """A run of text, and the tag that holds it."""

    text: str
    tag: str


def first_lines(page: Node, most_bytes: int, with_frame: bool = False) -> list[Line] | None:
    """All the page's text, or None as soon as there is more than `most_bytes` of it.

    Sizes are in UTF-8, so that a Han character weighs about half a word.
    """
    if _has_long_paragraphs(page, most_bytes) or has_more_elements(page, _MOST_ELEMENTS):
        return None
    lines = []
    for line in _lines(page, with_frame):
        if (most_bytes := most_bytes - size(line.text)) < 0:
            return None
        lines.append(line)
    return lines


def size(text: str) -> int:
    return len(text.encode(errors="ignore"))


def has_more_elements(page: Node, count: int) -> bool:
    return next(islice(page.iter_elements(), count, None), None) is not None


def _has_long_paragraphs(page: Node, most_bytes: int) -> bool:
    """A shortcut that spares most pages the walk."""
    for paragraph in page.select("p")[:100]:
        length = size(paragraph.text.strip())
        if (
            length > _LABEL_BYTES
            and paragraph.closest(_MAY_BE_FRAME) is None
            and (most_bytes := most_bytes - length) < 0
        ):
            return True
    return False


def _lines(page: Node, with_frame: bool) -> Iterator[Line]:
    stack: list[tuple[Iterator[Node], str]] = [(iter(page), "")]
    while stack:
        children, tag = stack[-1]
        node = next(children, None)
        if node is None:
            stack.pop()
        elif isinstance(node, Text):
            if text := node.data.strip():
                yield Line(text, tag)
        elif isinstance(node, Element) and node.tag not in _NOT_TEXT and (with_frame or not _is_frame(node)):
            stack.append((iter(node), node.tag))
            if (shadow := node.shadow_root) is not None:
                stack.append((iter(shadow), node.tag))


def _is_frame(element: Element) -> bool:
    """A name is not believed of an element that holds the page's main part."""
    if element.tag in _FRAME_TAGS or element.attr("role") in _FRAME_ROLES:
        return element.select_one("main, article") is None
    names = f"{element.attr('id') or ''} {element.attr('class') or ''}"
    named = element.tag not in ("html", "body") and _FRAME_NAME.search(names[:500])
    return bool(named) and element.select_one("main, article") is None
