"""Has anydoc parse a file, and writes its model of the document as Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import anydoc
from anydoc import Block, Inline

from ...text.clean import one_line, visible
from ...text.markdown import escape, fenced, link
from ..document import Document
from ..table import Cell, write_table
from .fonts import TICKED, UNTICKED, with_marks, wrapped

_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408
_MAX_LETTERED = 4000  # letters and Roman numerals grow with the number, which the file sets


class MarkdownWriter:
    """Writes the blocks of one file. `skips_italics` is for DOC files, where they stand for hidden text."""

    def __init__(self, body: bytes, kind: anydoc.Format | None = None, skips_italics: bool = False) -> None:
        parsed = anydoc.to_document(body, kind)  # it would use a hosted OCR service only if `ocr=` asked for that
        self.blocks = parsed.blocks
        self._footnotes = parsed.notes
        self._footnote_numbers = {note.id: number for number, note in enumerate(self._footnotes, 1)}
        self._skips_italics, self.has_skipped = skips_italics, False
        #: The document's own text that has been written so far.
        self.texts: list[str] = []

    def document(self) -> Document:
        """All of it, with its footnotes at the end."""
        parts = [self.write(self.blocks)]
        for number, note in enumerate(self._footnotes, 1):
            if text := self.write(note.blocks):
                parts.append(_indented(f"[^{number}]: ", text, 4))
        return Document("", "extracted", "\n\n".join(parts))

    def write(self, blocks: Sequence[Block]) -> str:
        return "\n\n".join(filter(None, map(self._block, blocks)))

    def rows(self, table: anydoc.Table) -> list[list[Cell]]:
        """A table's cells, as the table model takes them."""
        rows = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        return [[Cell(self._cell(cell.blocks), cell.row_span, cell.col_span) for cell in row] for row in rows]

    def _block(self, block: Block) -> str:
        match block.kind:
            case "heading":
                title = one_line(self._inlines(block.content or [], in_heading=True))
                return title and f"{'#' * (block.level or 1)} {title}"
            case "paragraph":
                lines = self._inlines(block.content or []).splitlines()
                return "  \n".join(escape(line.strip()) for line in lines if line.strip())
            case "list" if block.list:
                return "\n".join(self._items(block.list))
            case "table" if block.table:
                return self._table(block.table)
            case "block_quote":
                return "\n".join(f"> {line}".rstrip() for line in self.write(block.blocks or []).splitlines())
            case "code_block":
                return fenced(self._text(block.text).strip("\n"), block.lang or "")
            case "math":
                return f"$${one_line(self._text(block.text))}$$"
        return "---"

    def _items(self, listing: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listing.items, listing.start):
            text = ""
            for block in item.blocks:
                if written := self._block(block):
                    text += ("\n" if block.kind == "list" else "\n\n") + written
            label = one_line(item.marker_label or "") or _label(listing.marker, number)
            marker = f"{label} " if re.fullmatch(r"-|\d{1,9}[.)]", label) else f"- {label} "
            if text:
                yield _indented(marker, text.lstrip("\n"), marker.index(" ") + 1)

    def _table(self, table: anydoc.Table) -> str:
        if table.kind == "layout" or all(len(row) == 1 for row in table.grid):
            return self.write([block for row in table.grid for slot in row if slot.cell for block in slot.cell.blocks])
        rows = self.rows(table)
        return write_table(rows, _header_rows(table, rows))

    def _cell(self, blocks: Sequence[Block]) -> str:
        """A cell's blocks on one line. A table inside it has commas between its cells, and semicolons between rows."""
        parts = []
        for block in blocks:
            if block.table:
                rows = (", ".join(cell.text for cell in row if cell.text) for row in self.rows(block.table))
                parts.append("; ".join(filter(None, rows)))
            else:
                parts.append(self._block(block) if block.content is None else self._inlines(block.content))
        return "<br>".join(filter(None, map(str.strip, "\n".join(parts).splitlines())))

    def _inlines(self, inlines: Sequence[Inline], in_heading: bool = False) -> str:
        parts = []
        for mark, run in groupby((inline for inline in inlines if not inline.anchor), _emphasis):
            text = with_marks("".join(map(self._inline, run)))
            parts.append(wrapped(text, mark.replace("*", "") if in_heading else mark))
        return "".join(parts)

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "text" if self._skips_italics and inline.style and inline.style.italic:
                self.has_skipped |= bool(inline.text and inline.text.strip())
            case "text":
                return self._text(inline.text)
            case "link" if target := inline.target:
                text = self._inlines(inline.content or [])
                if target.kind != "external" or not text.strip():  # a link with no words is not seen
                    return text
                return text.replace(text.strip(), link(one_line(text), one_line(target.value)), 1)
            case "image":
                return f"[image: {alt}]" if (alt := one_line(inline.alt or "")) else ""
            case "note_ref" if number := self._footnote_numbers.get(inline.note_id or ""):
                return f"[^{number}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${one_line(self._text(inline.text))}$"
            case "checkbox":
                return f"{TICKED if inline.checked else UNTICKED} "
        return ""

    def _text(self, text: str | None) -> str:
        self.texts.append(text or "")
        return visible(text or "")


def under_heading(text: str, heading: str) -> str:
    """A slide or a chapter, which gets this heading if it starts with none of its own."""
    return text if re.match("#+ ", text) else f"## {heading}\n\n{text}".strip()


def _header_rows(table: anydoc.Table, rows: Sequence[Sequence[Cell]]) -> int | None:
    """anydoc guesses at one header row where the file marks none, and that can be a title or half of a header."""
    is_simple = all(cell.text and cell.row_span == cell.col_span == 1 for row in rows[:1] for cell in row)
    return table.header_rows if table.header_rows > 1 or (table.header_rows and is_simple) else None


def _emphasis(inline: Inline) -> str:
    if not (style := inline.style):
        return ""
    return "~~" * style.strike + "**" * style.bold + "*" * style.italic + "`" * style.code


def _label(marker: str, number: int) -> str:
    if marker == "bullet":
        return "-"
    if marker == "decimal" or not 0 < number < _MAX_LETTERED:
        return f"{number}."
    label = ""
    if marker.endswith("alpha"):  # Word goes on from z with aa, bb and cc
        label = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for numeral, worth in _ROMAN.items():
            count, number = divmod(number, worth)
            label += numeral * count
    return f"{label.upper() if marker.startswith('upper') else label}."


def _indented(marker: str, text: str, width: int) -> str:
    return marker + re.sub(r"\n(?=.)", "\n" + " " * width, text)
