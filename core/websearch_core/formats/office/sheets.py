"""Workbooks: each sheet as a table under its name."""

import io
import re
from collections.abc import Iterator
from zipfile import ZipFile

import anydoc
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...text.clean import one_line
from ..document import Document
from ..markdown import table

#: anydoc shows numbers as the sheet does, such as 15.3% or 00501, but needs 2 kB for each cell.
_MOST_FORMATTED_CELLS = 100_000
_EMPTY_ROW = re.compile(r"^\|(?: +\|)+\n", re.MULTILINE)
_RULE_BEFORE_HEADER = re.compile(r"(?<!\|\n)^(\|(?: --- \|)+\n)(\|.*\n)", re.MULTILINE)
_HIDDEN_CELLS = re.compile(rb"""<(?:\w+:)?(?:row|col) [^>]*hidden=["'](?:1|true)""")


def read_sheets(body: bytes, archive: ZipFile | None, with_hidden: bool) -> Document:
    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listed if with_hidden or sheet.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    notes = ["Hidden sheets were left out; whole_page keeps them."] if len(sheets) < len(listed) else []
    if with_hidden or sum(sheet.height * sheet.width for sheet in sheets) > _MOST_FORMATTED_CELLS:
        text = "\n\n".join(part for sheet in sheets for part in _unformatted(sheet))
        notes.append("Numbers are given as stored, without formats such as % or currency.")
        return Document("", "extracted", text, notes=tuple(notes))
    # Where anydoc is unsure of a header, it gives an empty one; the first row serves a reader better.
    text = _RULE_BEFORE_HEADER.sub(r"\2\1", _EMPTY_ROW.sub("", anydoc.to_markdown_bytes(body))).strip()
    if sheets and not text.startswith("#"):  # it names no sheet that is the only one
        text = f"## {one_line(sheets[0].name)}\n\n{text}".strip()
    if archive and any(
        _HIDDEN_CELLS.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name
    ):
        notes.append("Hidden rows or columns were left out; whole_page keeps them.")
    return Document("", "extracted", text, notes=tuple(notes))


def _unformatted(sheet: CalamineSheet) -> Iterator[str]:
    yield f"## {one_line(sheet.name)}"
    if sheet.height and (rows := [row for values in sheet.iter_rows() if any(row := list(map(_shown, values)))]):
        yield table(rows)


def _shown(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)
