"""Writes an element as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, takewhile

from turbohtml import Element, Markdown, Node, Range, Text

from .links import resolve_links
from .repairs import repair

# Nothing is escaped: a model should read, and be able to search for, `snake_case` and `C:\dir` as they were written.
_STYLE = Markdown(
    inline=Markdown.Inline(sup="^", sub="~"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
_PLAIN_STYLE = replace(_STYLE, inline=replace(_STYLE.inline, ignore_emphasis=True))
_EMPHASIS_TAG = re.compile(r"</(?:em|strong|del|s)>")
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_MOST_MARKS = 5000
# Writing holds the GIL, so a large page is written in pieces of about this many elements.
_PIECE = 30_000
# A range refuses to cut 400 levels down.
_DEEPEST_CUT = 300
_KEPT_WHOLE = {"tr", "li", "ol", "pre", "p", "a"}
_HEADER_RULE = re.compile(r"\n(?:\| --- )+\|")


def render(content: Element, base: str) -> str:
    repair(content)
    parts: list[str] = []
    for piece, inside_table in _pieces(content):
        resolve_links(piece, base)
        text = piece.to_markdown(_STYLE)
        if _EMPHASIS_TAG.search(text):
            _mark_emphasis(piece)
            text = piece.to_markdown(_PLAIN_STYLE)
        parts += ["\n", _HEADER_RULE.sub("", text, count=1)] if inside_table else ["\n\n", text]
    return "".join(parts).strip()


def _mark_emphasis(piece: Node) -> None:
    """The writer gives all emphasis as HTML tags once one run would not parse back, as is common in Chinese."""
    for element in piece.find_all(list(_MARKS), limit=_MOST_MARKS):
        plain = not element.matches(":is(pre, code, b, strong, i, em) *, :has(p, div, li, br, pre, table)")
        if plain and element.text.strip():
            element.insert(0, Text(_MARKS[element.tag]))
            element.append(Text(_MARKS[element.tag]))


def _pieces(content: Element) -> Iterator[tuple[Node, bool]]:
    """Take the content apart between rows or blocks, and say of each piece whether it starts inside a table."""
    inside_table, last = False, None
    for far in list(islice(content.iter_elements(), _PIECE, None, _PIECE)):
        around = list(takewhile(lambda node: node != content, far.ancestors))
        cut = [far, *(node for node in around if isinstance(node, Element) and node.tag in _KEPT_WHOLE)][-1]
        if cut != last and len(around) < _DEEPEST_CUT:
            before = Range(content)
            before.set_end_before(last := cut)
            follows_row = cut.matches("tr + tr")
            yield before.extract_contents(), inside_table
            inside_table = follows_row
    yield content, inside_table
