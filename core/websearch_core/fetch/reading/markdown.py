"""Writes an element as Markdown."""

from contextlib import suppress

from turbohtml import Element, Markdown

# Nothing is escaped: a model should read, and be able to search for, `snake_case` and `C:\dir` as they were written.
_STYLE = Markdown(
    inline=Markdown.Inline(sup="^", sub="~"),
    tables=Markdown.Tables(cell_blocks="text"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)


def render(content: Element, base: str) -> str:
    with suppress(ValueError):
        content.resolve_links(base)
    return content.to_markdown(_STYLE)
