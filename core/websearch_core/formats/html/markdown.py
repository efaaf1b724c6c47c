"""Writes an element as Markdown."""

import re
from dataclasses import replace

from turbohtml import Element, Markdown, Text

from ...text.clean import visible
from .anchors import mark_targets, take_marks
from .repairs import repair

# Nothing is escaped: a model should read, and be able to search for, `snake_case` and `C:\dir` as they were written.
_STYLE = Markdown(
    inline=Markdown.Inline(sup="^", sub="~"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)
_PLAIN_STYLE = replace(_STYLE, inline=replace(_STYLE.inline, ignore_emphasis=True))
_EMPHASIS_TAG = re.compile(r"</(?:em|strong|del|s)>")
_CODE = ":is(code, kbd, samp, tt)"
_MARKS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}


def render(content: Element, base: str) -> tuple[str, dict[str, int]]:
    """Return the Markdown, and the offset in it of each id and name."""
    repair(content, base)
    places = mark_targets(content)
    text = content.to_markdown(_STYLE)
    if "<code>" in text:
        _part_code(content)
        text = content.to_markdown(_STYLE)
    if _EMPHASIS_TAG.search(text):
        _mark_emphasis(content)
        text = content.to_markdown(_PLAIN_STYLE)
    return take_marks(visible(text).strip(), places)


def _part_code(content: Element) -> None:
    """The writer gives code as HTML, with backslashes in it, where its backtick would touch another."""
    for code in reversed(content.select(f"{_CODE}:not(pre *, {_CODE} *)")):
        before = code.previous_sibling
        if isinstance(before, Element) and before.matches(_CODE):
            before.extend(list(code))
            code.extract()
        else:
            # The writer sees these as a gap, and they are taken out with the other invisible characters.
            code.insert_before(Text("\u200b"))
            code.insert_after(Text("\u200b"))


def _mark_emphasis(content: Element) -> None:
    """The writer gives all emphasis as HTML tags once one run would not parse back, as is common in Chinese."""
    for element in content.find_all(list(_MARKS)):
        plain = not element.matches(":is(pre, code, b, strong, i, em) *, :has(p, div, li, br, pre, table)")
        if plain and element.text.strip():
            element.insert(0, Text(_MARKS[element.tag]))
            element.append(Text(_MARKS[element.tag]))
