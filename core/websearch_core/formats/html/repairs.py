"""Reshapes the markup that would come out wrong as Markdown."""

import re

from turbohtml import Element, Text

from .links import resolve
from .tables import reshape_tables

_PERMALINK_SIGNS = "#¶§🔗◆ \n\t\xa0\u200b"
_PERMALINK = ":is(h1, h2, h3, h4, h5, h6, dt) a[href^='#']:is([class*=anchor], [class*=headerlink], [class*=permalink])"
_EMPHASIS = ("b", "em", "i", "strong")
_INLINE_CODE = ("code", "kbd", "samp", "tt")
_PLAIN_BLOCKS = ("center", "form", "fieldset", "legend")
_CODE = "pre, code"
_LINE_END = re.compile(r"(?<![ \t])[ \t]*+\n\s*+")
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src", "data-srcset", "srcset")
# Style sheets set these side by side, and the markup has no space between them.
_NEIGHBOURS = (
    ":is(div, li, a, td) > :is(span, a, button, label, time) + :is(span, a, button, label, time):not(pre *, code *)"
)


def repair(content: Element, base: str) -> None:
    reshape_tables(content)
    content.remove("img:is(:not([alt]), [alt=''], a *, button *):not([id])")
    for link in content.select(_PERMALINK):
        _drop_permalink(link)
    for element in content.select(_NEIGHBOURS):
        _part_from_neighbour(element)
    for element in content.find_all(["a", "br", "img", "pre", "ruby", *_EMPHASIS, *_INLINE_CODE, *_PLAIN_BLOCKS]):
        match element.tag:
            case "a":
                _tidy_link(element, base)
            case "br":
                _break_paragraph(element)
            case "img":
                _find_source(element, base)
            case "pre":
                if not element.text.strip():
                    element.tag, element.text = "div", ""
            case "ruby":
                _bracket_reading(element)
            case tag if tag in _EMPHASIS:
                _drop_ambiguous_emphasis(element)
            case tag if tag in _INLINE_CODE:
                _join_lines(element)
            case _:
                element.tag = "div"


def _drop_permalink(link: Element) -> None:
    """Drop a link to its own heading, unless it is the heading's words."""
    heading = link.closest("h1, h2, h3, h4, h5, h6")
    if heading and heading.text.replace(link.text, "", 1).strip(_PERMALINK_SIGNS + "0123456789.") and link.find("span"):
        link.clear()


def _part_from_neighbour(element: Element) -> None:
    before = element.previous_sibling
    if isinstance(before, Element) and (before.attr("class") or element.attr("class") or element.tag != "span"):
        left, right = before.text[-2:], element.text[:2]
        if len(left) == len(right) == 2 and left[1].isalnum() and right[0].isalnum() and not element.closest("dt, h3"):
            element.insert_before(Text(" "))


def _tidy_link(link: Element, base: str) -> None:
    href = link.attr("href")
    if href is None:
        return
    link.attrs["href"] = href = resolve(href, base)
    if link.attr("title") is not None:
        del link.attrs["title"]
    text = link.text
    if not text.strip(_PERMALINK_SIGNS) and (not text.strip() or "#" in href) and not link.closest(_CODE):
        link.tag, link.text = "span", " " if text.isspace() else ""
    elif href == "#":
        link.tag = "span"
    elif link.select_one("h1, h2, h3, h4, p, pre, table"):
        # A Markdown link holds one line, so a link around a whole card moves to its first line.
        link.tag = "div"
        if first := link.select_one("h1, h2, h3, h4") or link.find("p"):
            first.wrap_children(Element("a", {"href": href}))
    elif isinstance(before := link.previous_sibling, Text) and before.data.endswith("!") and not link.closest(_CODE):
        before.data += " "  # since `![` would open an image


def _find_source(image: Element, base: str) -> None:
    """Prefer the address that a script would load to the placeholder in `src`."""
    sources = ((name, (image.attr(name) or "").strip()) for name in _LAZY_SOURCES)
    addresses = (resolve(text.split(" ")[0].rstrip(",") if "srcset" in name else text, base) for name, text in sources)
    address = next((address for address in addresses if address != "#"), "")
    if address and image.attr("alt") and not image.closest("a, button"):
        image.attrs["src"] = address
        image.attrs.pop("title", None)
    else:
        image.tag = "span"


def _drop_ambiguous_emphasis(element: Element) -> None:
    """Marks around `*args` would read as `**args`, and those around a space in an inner element do not close."""
    text = element.text
    if text.strip().startswith("*") or text.strip().endswith("*") or (text != text.strip() and element.find("span")):
        element.tag = "span"


def _join_lines(code: Element) -> None:
    """Inline code that wraps in the source would keep the source's indentation."""
    if "\n" in code.text and not code.closest("pre"):
        for node in code.descendants:
            if isinstance(node, Text):
                node.data = _LINE_END.sub(" ", node.data)


def _bracket_reading(ruby: Element) -> None:
    """Write the reading after the whole word, so that the word can still be searched for."""
    if reading := "".join(part.text.strip() for part in ruby.find_all("rt")):
        ruby.remove("rt").append(Text(f"({reading})"))


def _break_paragraph(line_break: Element) -> None:
    """Turn the second `br` in a row into a paragraph break, which would otherwise be a line with a backslash."""
    before = line_break.previous_sibling
    while isinstance(before, Text) and not before.data.strip():
        before = before.previous_sibling
    if isinstance(before, Element) and before.tag in ("br", "p") and not line_break.closest("pre"):
        line_break.tag = "p"
