"""Numbers as Excel shows them, such as 15.3% or 00501. anydoc formats them, in a workbook made for that."""

import html
import io
import re
from collections.abc import Collection
from itertools import takewhile
from zipfile import ZipFile

from .package import SCHEMAS
from .writer import Writer

#: A built-in format's number, such as 9 for `0%`, or a format's text. 0 is "General".
Code = int | str

_TOKEN = re.compile(r'"[^"]*"?|\[[^\]]*\]?|[\\_*]?.', re.DOTALL)
_FIRST_CUSTOM_ID = 164
_MAIN, _RELATIONS = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"', f"{SCHEMAS}/officeDocument/2006/relationships"
_WORKBOOK = f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
_WORKBOOK_RELATIONS = (
    f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="a" Type="{_RELATIONS}/worksheet" Target="sheet.xml"/></Relationships>'
)


def format_numbers(numbers: Collection[tuple[object, Code]]) -> dict[tuple[object, Code], str]:
    """The text of each number in its format."""
    styles = {code: index for index, code in enumerate({code for _, code in numbers}, 1)}
    formats, uses = "", "<xf/>"
    for code, index in styles.items():
        if isinstance(code, str):
            formats += f'<numFmt numFmtId="{_FIRST_CUSTOM_ID + index}" formatCode="{html.escape(_repaired(code))}"/>'
        uses += f'<xf numFmtId="{_FIRST_CUSTOM_ID + index if isinstance(code, str) else code}"/>'
    styling = f"<numFmts>{formats}</numFmts><cellXfs>{uses}</cellXfs>"
    rows = "".join(f'<row><c s="{styles[code]}"><v>{value}</v></c></row>' for value, code in numbers)
    edge = "<row><c><v>1</v></c></row>"  # a format may show nothing, and anydoc drops empty rows at the ends
    with ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("xl/workbook.xml", _WORKBOOK)
        book.writestr("xl/_rels/workbook.xml.rels", _WORKBOOK_RELATIONS)
        book.writestr("xl/styles.xml", f"<styleSheet {_MAIN}>{styling}</styleSheet>")
        book.writestr("xl/sheet.xml", f"<worksheet {_MAIN}><sheetData>{edge}{rows}{edge}</sheetData></worksheet>")
    writer = Writer(file.getvalue(), "xlsx")
    texts = [cell.text for block in writer.blocks if block.table for [cell] in writer.rows(block.table)]
    return dict(zip(numbers, texts[1:-1], strict=True))


def has_no_time(code: Code) -> bool:
    """Whether a date's format shows only the day."""
    return code in range(14, 18) if isinstance(code, int) else not re.search("[hHsS]", re.sub(r"\[.*?\]", "", code))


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
