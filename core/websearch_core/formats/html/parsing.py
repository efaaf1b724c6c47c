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
_CONTAINERS = ("div", "span", "section", "table", "ul", "ol", "blockquote", "center")

# HTML's rules ignore the slash in `<iframe/>`, and would take the rest of the page for the frame's content.
_EMPTY_FRAME = re.compile(r"<iframe\b[^<>]*+(?<=/)>")
_EMPTY_IN_XML = re.compile(r"<(textarea|title|script|style|a)\b[^<>]*+(?<=/)>")
_EMPHASIS = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING_TAG = re.compile(rf"<(/?)(?=(?:a|{_EMPHASIS})[\s/>])", re.IGNORECASE)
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
    # Links and emphasis have rules of their own, which can take quadratic time. Under other names they escape them.
    if disguised := _multiplies(html) or _is_deep(html):
        html = _FORMATTING_TAG.sub(r"<\1as-", html)
    if html.startswith("<?xml"):
        html = _EMPTY_IN_XML.sub(r"\g<0></\1>", html)
    html = _EMPTY_FRAME.sub(r"\g<0></iframe>", html)
    # With shadow roots of its own, the parser crashes the process when they nest some thousands deep.
    page = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    _open_shadow_roots(page, 0)
    for element in page.find_all([f"as-{tag}" for tag in f"a|{_EMPHASIS}".split("|")]) if disguised else ():
        element.tag = element.tag.removeprefix("as-")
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


def _is_deep(html: str) -> bool:
    """Tell whether a long page may nest past the parser's limit of 512 levels."""
    if len(html) < 100_000 or html.count("<") < 10_000:
        return False
    return sum(max(html.count(f"<{tag}") - html.count(f"</{tag}"), 0) for tag in _CONTAINERS) > 200


def _multiplies(html: str) -> bool:
    """HTML's rules open unclosed emphasis again in every later paragraph, up to three of each spelling."""
    spellings = Counter(_MAYBE_UNCLOSED.findall(html))
    unclosed = sum(min(count, 3) if attributes else count for (_, attributes), count in spellings.items())
    return unclosed * len(html) > _MOST_COPIES and unclosed * html.count("<") > _MOST_COPIES
