"""The styles of a sheet's cells, whichever kind of Excel file holds them, and values in their number formats.

anydoc formats the numbers, as 15.3% or 00501, in a small workbook that is made for that.
"""

import html
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from itertools import takewhile
from typing import NamedTuple
from zipfile import ZipFile

import anydoc

from ...text.clean import one_line
from .fonts import BLACK, WHITE, Font
from .package import SCHEMAS

#: A built-in format's number, such as 9 for `0%`, or a format's text. 0 is "General".
NumberFormat = int | str
INDEXED_COLOURS = {0: BLACK, 1: WHITE, 8: BLACK, 9: WHITE}
#: A noncharacter that stands around each run of a cell's text to which the cell's font does not apply.
OWN_FONT = "\ufdd4"

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*]?.', re.DOTALL)
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_FIRST_CUSTOM_ID = 164
#: The fields of built-in formats. Those for numbers have none, and any other has both a date and a time.
_BUILT_IN_FIELDS = {
    **dict.fromkeys([*range(14), *range(37, 45), 48, 49], ""),
    **dict.fromkeys([14, 15, 16, 17, 31, 57, 58], "d"),
    **dict.fromkeys([18, 19, 20, 21, 45], "h"),
    47: "s.0",
}
_HALF_SECOND = timedelta(seconds=0.5)
_MAIN, _RELATIONS = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"', f"{SCHEMAS}/officeDocument/2006/relationships"
_WORKBOOK = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
_WORKBOOK_RELATIONS = (
    f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="a" Type="{_RELATIONS}/worksheet" Target="sheet.xml"/></Relationships>'
)


class CellStyle(NamedTuple):
    code: NumberFormat = 0
    font: Font = Font()
    #: None if there is no fill, and empty if it is not one known colour.
    fill: str | None = None

    def font_over(self, behind: str) -> Font:
        return self.font._replace(background=behind if self.fill is None else self.fill)


@dataclass
class SheetLayout:
    """Of one sheet. Rows and columns count from 0, and `styles` has only those that change what a cell shows."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    styles: dict[tuple[int, int], CellStyle] = field(default_factory=dict)
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    #: Of the cells in `styles`, those below 0. calamine loses the sign of a time, and gives 22:30 for -1:30.
    negatives: dict[tuple[int, int], float] = field(default_factory=dict)
    text_boxes: list[str] = field(default_factory=list)
    #: Empty where a table's style, a conditional format or a picture may fill any cell.
    background: str = WHITE


def notable_styles(styles: list[CellStyle], as_stored: bool) -> dict[int, CellStyle]:
    """By their indexes, the styles that change what a cell shows."""
    notable = {}
    for index, (code, font, fill) in enumerate(styles):
        is_general = as_stored or code in ("General", "@")
        style = CellStyle(0 if is_general else code, font._replace(hidden=code in (";;;", ";;")), fill)
        if style.code or not style.font_over(WHITE).is_plain:
            notable[index] = style
    return notable


def time_styles(styles: list[CellStyle]) -> dict[int, CellStyle]:
    """The styles of dates and times. A cell below 0 needs its own even where numbers come as stored, for its sign."""
    return {index: style for index, style in enumerate(styles) if _time_fields(style.code)}


def format_values(cells: Iterable[tuple[object, NumberFormat]]) -> list[str | None]:
    """The text of each value in its format, or None if the format leaves it as it is stored."""
    cells = list(cells)
    texts = _formatted({(value, code) for value, code in cells if _needs_anydoc(value, code)})
    return [
        texts[value, code] if _needs_anydoc(value, code) else _formatted_time(value, code) if code else None
        for value, code in cells
    ]


def _needs_anydoc(value: object, code: NumberFormat) -> bool:
    if isinstance(value, str):  # a format's fourth section is for text
        return isinstance(code, str) and ("@" in code or code.count(";") > 2)
    return bool(code) and type(value) in (int, float)


def _time_fields(code: NumberFormat) -> str:
    """The format's letters, if it is one of dates or times."""
    fields = _BUILT_IN_FIELDS.get(code, "dh") if isinstance(code, int) else _LITERAL.sub("", code.lower())
    return fields if re.search("[dyhs]", fields) else ""


def _formatted_time(value: object, code: NumberFormat) -> str | None:
    """Every locale's dates come as 2024-03-04 13:05:00, or as the half of that which the format has."""
    if not isinstance(value, datetime | time | timedelta):
        return None
    fields = _time_fields(code)
    has_time, has_date = (bool(re.search(letters, fields)) for letters in ("[hs]", "[dy]"))
    if isinstance(value, timedelta):
        return f"{value / timedelta(days=1):g}" if has_date and not has_time and value.days < 0 else None
    moment = value if isinstance(value, datetime) else datetime.combine(datetime.min, value)
    if not has_time:  # calamine gives a time for a number below 1, which is no date
        return str(moment.date()) if moment is value else f"{(moment - datetime.min) / timedelta(days=1):g}"
    # Databases write the last moment of 9999 for "no end", which cannot be rounded up.
    moment = moment if "s.0" in fields else min(moment, datetime.max - _HALF_SECOND) + _HALF_SECOND
    clock = moment.time().isoformat("milliseconds" if "s.0" in fields else "seconds")
    return f"{moment.date()} {clock}" if has_date and isinstance(value, datetime) else clock


def _formatted(cells: set[tuple[object, NumberFormat]]) -> dict[tuple[object, NumberFormat], str]:
    styles = {code: index for index, code in enumerate({code for _, code in cells}, 1)}
    formats, uses = "", "<xf/>"
    for code, index in styles.items():
        if isinstance(code, str):
            formats += f'<numFmt numFmtId="{_FIRST_CUSTOM_ID + index}" formatCode="{html.escape(_repaired(code))}"/>'
        uses += f'<xf numFmtId="{_FIRST_CUSTOM_ID + index if isinstance(code, str) else code}"/>'
    styling = f"<numFmts>{formats}</numFmts><cellXfs>{uses}</cellXfs>"
    rows = "".join(_row(value, styles[code]) for value, code in cells)
    edge = _row(1, 0)  # a format may show nothing, and anydoc drops empty rows at the ends
    with ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("xl/workbook.xml", _WORKBOOK)
        book.writestr("xl/_rels/workbook.xml.rels", _WORKBOOK_RELATIONS)
        book.writestr("xl/styles.xml", f"<styleSheet {_MAIN}>{styling}</styleSheet>")
        book.writestr("xl/sheet.xml", f"<worksheet {_MAIN}><sheetData>{edge}{rows}{edge}</sheetData></worksheet>")
    grid = [
        row for block in anydoc.to_document(file.getvalue(), "xlsx").blocks if block.table for row in block.table.grid
    ]
    return dict(zip(cells, (_text(slot.cell) for [slot] in grid[1:-1]), strict=True))


def _text(cell: anydoc.Cell | None) -> str:
    return "".join([inline.text or "" for block in (cell.blocks if cell else ()) for inline in block.content or ()])


def _row(value: object, style: int) -> str:
    if isinstance(value, str):
        return f'<row><c s="{style}" t="inlineStr"><is><t>{html.escape(one_line(value))}</t></is></c></row>'
    return f'<row><c s="{style}"><v>{value}</v></c></row>'


def _repaired(code: str) -> str:
    """Give a sign to losses that only a colour marks, and quote words such as 元, which anydoc stops at."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(f'"{token}"' if len(token) == 1 and not token.isascii() else token)
    if len(sections) > 1 and not re.search(r"\[[<>=]", code):
        gain, loss = ("".join(token for token in each if token[0] not in "[_*") for each in sections[:2])
        # What only the section for losses has, such as brackets, a triangle or "CR", is its sign.
        if re.search("[#0?]|General", loss) and not set(loss) - set(gain) - set('#0?,." \\'):
            sections[1].insert(sum(1 for _ in takewhile(lambda token: re.match(r"\[[^$]", token), sections[1])), "-")
    return ";".join(map("".join, sections))
