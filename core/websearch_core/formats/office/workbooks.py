"""Workbooks: the tables of each sheet under its name.

calamine gives each cell's value as it is stored, and `xlsx.py` or `xls.py` finds what changes how it shows. They do
not know XLSB or the XLS of before 1997, so anydoc reads those, unless they are large: it needs 2 kB for each cell.
"""

import datetime
import io
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ...text.clean import one_line, visible
from ...text.markdown import escape, link
from ..document import Document
from ..table import Cell, is_amount, write_table
from . import xls, xlsx
from .cell_styles import OWN_FONT, CellStyle, SheetLayout, format_values
from .fonts import with_marks
from .markdown import MarkdownWriter
from .package import HIDDEN_CELLS, Package

MAX_FORMATTED_CELLS = 100_000

_Rows = list[list[Cell]]


def read(package: Package) -> Document:
    is_xlsx = "xl/workbook.xml" in package.sizes
    body = xlsx.with_runs_shown(package) if is_xlsx else package.body
    book = CalamineWorkbook.from_filelike(io.BytesIO(body))
    sheets = [
        book.get_sheet_by_name(each.name, load_merged_cells=True, load_hyperlinks=is_xlsx)
        for each in book.sheets_metadata
        if each.typ == SheetTypeEnum.WorkSheet
        if each.visible == SheetVisibleEnum.Visible or not package.leaves_out("Hidden sheets")
    ]
    is_large = sum(sheet.height * sheet.width for sheet in sheets) > MAX_FORMATTED_CELLS
    as_stored = is_large or package.options.whole_page
    layouts = xlsx.layouts(package, sheets, as_stored) if is_xlsx else xls.layouts(package, as_stored)
    if layouts is None and not as_stored:
        parts = _by_anydoc(_with_signed_losses(package), [sheet.name for sheet in sheets])
    else:
        known = defaultdict(SheetLayout, layouts or {})
        parts = {sheet.name: _sheet(package, sheet, known[sheet.name]) for sheet in sheets}
    if as_stored and layouts is None:
        package.note("Any hidden rows or columns are included, although a reader would not see them.")
    return join_sheets(package, parts, as_stored)


def join_sheets(package: Package, parts: dict[str, list[str]], as_stored: bool) -> Document:
    """`parts` has the blocks of Markdown for each sheet's name."""
    if as_stored:
        package.note("Numbers are given as stored, without formats such as % or currency.")
    texts = {one_line(name): "\n\n".join(filter(None, blocks)) for name, blocks in parts.items()}
    return Document("", "extracted", "\n\n".join(f"## {name}\n\n{text}" for name, text in texts.items() if text))


def _with_signed_losses(package: Package) -> bytes:
    """An XLSB file in which losses that only red marks have a sign. The edited format keeps its length."""
    package.note("Any hidden rows or columns were left out; whole_page keeps them.")
    red, signed = (text.encode("utf-16-le") for text in (";[Red]", ';-""""'))
    styles = re.sub(re.escape(red) + rb"(?=[#0]\0)", signed, package.read("xl/styles.bin"))
    return package.saved({"xl/styles.bin": styles}) if styles else package.body


def _by_anydoc(body: bytes, names: list[str]) -> dict[str, list[str]]:
    writer, parts = MarkdownWriter(body), {one_line(name): list[str]() for name in names}
    blocks = next(iter(parts.values()), [])  # anydoc gives no heading to a workbook's only sheet
    for block in writer.blocks:
        if block.kind == "heading":
            blocks = parts.get(one_line("".join(inline.text or "" for inline in block.content or [])), blocks)
        else:
            blocks += tables(writer.rows(block.table)) if block.table else [writer.write([block])]
    return parts


def _sheet(package: Package, sheet: CalamineSheet, layout: SheetLayout) -> list[str]:
    if not (sheet.height and sheet.start):
        return layout.text_boxes
    top, left = sheet.start
    cells = _cells(package, sheet, layout, top, left)
    rows = [row for row in range(sheet.height) if top + row not in layout.hidden_rows]
    columns = [column for column in range(sheet.width) if left + column not in layout.hidden_columns]
    if (len(rows), len(columns)) != (sheet.height, sheet.width) and not package.leaves_out(HIDDEN_CELLS):
        rows, columns = list(range(sheet.height)), list(range(sheet.width))
    grid: list[list[Cell | None]] = [list(map(cells[row].__getitem__, columns)) for row in rows]
    room = sheet.height * sheet.width  # ranges that overlap must not multiply the work
    for (row, column), (last_row, last_column) in sheet.merged_cell_ranges:
        down = range(bisect_left(rows, row - top), bisect_right(rows, last_row - top))
        across = range(bisect_left(columns, column - left), bisect_right(columns, last_column - left))
        room -= len(down) * len(across)
        if room >= 0 and row >= top and column >= left and down and across:
            for index in down:
                grid[index][across.start : across.stop] = [None] * len(across)
            grid[down[0]][across[0]] = Cell(cells[row - top][column - left].text, len(down), len(across))
    return [*tables([list(filter(None, line)) for line in grid]), *layout.text_boxes]


def _cells(package: Package, sheet: CalamineSheet, layout: SheetLayout, top: int, left: int) -> _Rows:
    """What each cell shows, from the first row and column that hold a value."""
    values = sheet.to_python(preserve_errors=True)
    cell_of = lru_cache(2**16, typed=True)(lambda value: Cell(_as_text(value)))  # values repeat down a column
    cells = [[Cell(each.value) if type(each) is CellError else cell_of(each) for each in line] for line in values]
    styled: dict[tuple[int, int], tuple[object, CellStyle]] = {}
    for row, column in [*layout.styles, *layout.links]:
        if 0 <= row - top < sheet.height and 0 <= column - left < sheet.width:
            value: object = values[row - top][column - left]
            if isinstance(value, datetime.time) and (days := layout.negatives.get((row, column))):
                value = datetime.timedelta(days)
            styled[row, column] = value, layout.styles.get((row, column), CellStyle())
    formatted = format_values((value, style.code) for value, style in styled.values())
    fonts = {
        style: font
        for style in set(layout.styles.values())
        if not (font := style.font_over(layout.background)).is_plain
    }
    for ((row, column), (value, style)), text in zip(styled.items(), formatted, strict=True):
        if text is None:
            text = value if isinstance(value, str) else _as_text(value)
        runs = text.split(OWN_FONT)
        if style in fonts:
            runs[::2] = (package.shown(run, fonts[style]) for run in runs[::2])
        shown = _as_text("".join(runs))
        if (url := layout.links.get((row, column))) and (shown or not text):
            shown = link(one_line(shown or url), one_line(url))
        cells[row - top][column - left] = Cell(shown)
    return cells


def _as_text(value: object) -> str:
    match value:
        case float():
            return format(Decimal(text), "f") if "e" in (text := f"{value:.15g}") else text
        case str():
            return with_marks(visible(value).replace(OWN_FONT, "")).strip()
        case CellError():
            return value.value
        case bool():
            return str(value).upper()
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)


def tables(rows: _Rows) -> Iterator[str]:
    """A sheet may hold notes and several tables, with empty rows between. Each table gets its own header."""
    filled = [len(list(filter(attrgetter("text"), row))) for row in rows]
    # The current table starts at `start`. Its rows of several cells stop at `end`, and its merged cells at `reach`.
    start = end = reach = 0
    for run in (list(run) for is_filled, run in groupby(range(len(rows)), lambda at: filled[at] > 0) if is_filled):
        first, last, wide = run[0], run[-1] + 1, next((at for at in run if filled[at] > 1), None)
        if wide is not None and first >= reach and (not end or _starts_table(rows[wide : min(last, wide + 4)])):
            yield write_table(rows[start:end])
            yield from (escape(one_line(cell.text)) for row in rows[end:first] for cell in row)
            start = first
        reach = max(reach, *(at + max(map(attrgetter("row_span"), rows[at])) for at in run))
        end = max(last, reach) if wide is not None else end and max(end, reach)
    yield write_table(rows[start:])


def _starts_table(rows: _Rows) -> bool:
    """Whether the first row is a header: it has no amount, and stands over amounts with more than a unit."""
    header = rows[0]
    if any(is_amount(cell.text) for cell in header):
        return False
    amounts = {index for row in rows[1:] for index, cell in enumerate(row) if is_amount(cell.text)}
    headings = [cell.text for index, cell in enumerate(header) if cell.text and index in amounts]
    return len(headings) == 1 or len(set(headings)) > 1
