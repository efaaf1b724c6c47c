"""Numbers as Excel shows them, such as 15.3% or 00501. anydoc formats them, in a workbook made for that."""

import html
import io
import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from itertools import takewhile
from zipfile import ZipFile

from ...text.clean import one_line
from .package import SCHEMAS
from .writer import Writer

#: A built-in format's number, such as 9 for `0%`, or a format's text. 0 is "General".
Code = int | str

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*]?.', re.DOTALL)
_FIRST_CUSTOM_ID = 164
_BUILT_IN_TIMES = {**dict.fromkeys([14, 15, 16, 17, 31, 57, 58], "d"), 47: "s.0"}
_HALF_SECOND = timedelta(seconds=0.5)
_MAIN, _RELATIONS = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"', f"{SCHEMAS}/officeDocument/2006/relationships"
_WORKBOOK = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
_WORKBOOK_RELATIONS = (
    f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="a" Type="{_RELATIONS}/worksheet" Target="sheet.xml"/></Relationships>'
)


def format_values(cells: Iterable[tuple[object, Code]]) -> list[str | None]:
    """The text of each value in its format, or None if the format leaves it as it is stored."""
    cells = list(cells)
    texts = _by_anydoc({(value, code) for value, code in cells if _is_changed(value, code)})
    return [
        texts[value, code] if _is_changed(value, code) else _time(value, code) if code else None
        for value, code in cells
    ]


def _is_changed(value: object, code: Code) -> bool:
    if isinstance(value, str):  # a format's fourth section is for text
        return isinstance(code, str) and ("@" in code or code.count(";") > 2)
    return bool(code) and type(value) in (int, float)


def _time(value: object, code: Code) -> str | None:
    """Every locale's dates come as 2024-03-04, with a time of day and its fractions only if the format has them."""
    fields = _BUILT_IN_TIMES.get(code, "h") if isinstance(code, int) else re.sub(r"\[.*?\]", "", code.lower())
    if not isinstance(value, datetime | time) or "s.0" in fields:
        return None
    if isinstance(value, time):
        return f"{datetime.combine(datetime.min, value) + _HALF_SECOND:%H:%M:%S}"
    return f"{value + _HALF_SECOND:%Y-%m-%d %H:%M:%S}" if re.search("[hs]", fields) else str(value.date())


def _by_anydoc(cells: set[tuple[object, Code]]) -> dict[tuple[object, Code], str]:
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
    writer = Writer(file.getvalue(), "xlsx")
    texts = [cell.text for block in writer.blocks if block.table for [cell] in writer.rows(block.table)]
    return dict(zip(cells, texts[1:-1], strict=True))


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
