"""What an XLSX or XLS file holds beyond its values: hidden rows and columns, styles, links and text boxes."""

import html
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from struct import iter_unpack, unpack_from
from typing import NamedTuple

from olefile import OleFileIO
from python_calamine import CalamineSheet

from ...text.markdown import escape
from .look import BLACK, LOWERED, RAISED, SHIFTS, WHITE, Look
from .number_formats import Code
from .package import Element, Package, attributes, is_true, number, paragraphs, value
from .slides import Drawing

_MAX_COLUMNS = 16_384
_INDEXED_COLOURS = {0: BLACK, 1: WHITE, 8: BLACK, 9: WHITE}


class Style(NamedTuple):
    code: Code = 0
    font: Look = Look()
    #: None if there is no fill, and empty if it is not one known colour.
    fill: str | None = None

    def look(self, behind: str) -> Look:
        return self.font._replace(background=behind if self.fill is None else self.fill)


@dataclass
class Layout:
    """Of one sheet. Rows and columns count from 0, and `styles` has only those that change what a cell shows."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    styles: dict[tuple[int, int], Style] = field(default_factory=dict)
    links: dict[tuple[int, int], str] = field(default_factory=dict)
    text_boxes: list[str] = field(default_factory=list)
    #: Empty where a table's style, a conditional format or a picture may fill any cell.
    background: str = WHITE


def _notable(styles: list[Style], as_stored: bool) -> dict[int, Style]:
    """By their indexes, the styles that change what a cell shows."""
    notable = {}
    for index, (code, font, fill) in enumerate(styles):
        is_general = as_stored or code in ("General", "@")
        style = Style(0 if is_general else code, font._replace(hidden=code in (";;;", ";;")), fill)
        if style.code or not style.look(WHITE).is_plain:
            notable[index] = style
    return notable


# XLSX. The tree of a large sheet would take seconds and not fit in memory, so its tags are found by patterns.

_ROW, _CELL, _COLUMN = (re.compile(rf"<(?:\w++:)?{name}\b([^<>]*+)>") for name in ("row", "c", "col"))
_ATTRIBUTE = re.compile(r"""\s(r|s|hidden|ht|width|min|max)\s*=\s*["']([^"']*)""")
_MAY_HIDE = re.compile(r"h(?<!righ)(?:idden|t\s*=\s*.0)")  # also `ht="0"`, but no margin
_LINK_FORMULA = re.compile(r'HYPERLINK\((?:"|&quot;)(https?://[^"<]+?)(?:"|&quot;)\s*[,)]')
_FORMULA_WITHOUT_VALUE = re.compile(r'<f(?<!t="str"><f)(?: [^<>]*)?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_WORKBOOK = "xl/workbook.xml"


def edit_rich_text(package: Package) -> bool:
    """Put in each run of a text what it shows, for calamine to read. Return whether there are any such runs."""
    names = [package.first_related(_WORKBOOK, "sharedStrings"), *package.related(_WORKBOOK, "worksheet").values()]
    names = [name for name in names if b"rPr" in package.read(name)]
    for run in (run for name in names for run in package.xml(name).iter("{*}r")):
        if (text := run.find("{*}t")) is not None:
            text.text = package.shown(text.text or "", _font(run.find("{*}rPr")))
    return bool(names)


def xlsx_layouts(package: Package, sheets: Sequence[CalamineSheet], as_stored: bool) -> dict[str, Layout]:
    files = package.related(_WORKBOOK, "worksheet")
    entries = map(attributes, package.xml(_WORKBOOK).iterfind("{*}sheets/*"))
    parts = {entry.get("name"): files.get(entry.get("id", ""), "") for entry in entries}
    styles = _notable(list(_xlsx_styles(package.xml(package.first_related(_WORKBOOK, "styles")))), as_stored)
    layouts = {}
    for sheet in sheets:
        xml = package.read(name := parts.get(sheet.name, "")).decode(errors="replace")
        if _FORMULA_WITHOUT_VALUE.search(xml):
            package.note("Some formulas were saved without their results, so their cells are empty.")
        layout = layouts[sheet.name] = _xlsx_layout(xml, styles)
        layout.links |= {each.range[0]: each.target for each in sheet.hyperlinks if each.target}
        layout.text_boxes += _text_boxes(package, package.xml(package.first_related(name, "drawing")))
    if any(name.startswith("xl/charts/") for name in package.sizes):
        package.note("Charts are not read; the cells that they draw on are.")
    return layouts


def _xlsx_layout(xml: str, styles: dict[int, Style]) -> Layout:
    is_painted = "tablePart" in xml or "conditionalFormatting" in xml or "<picture" in xml
    layout, end = Layout(background="" if is_painted else WHITE), 0
    for own in map(_own, _COLUMN.findall(xml, 0, max(xml.find("sheetData"), 0))):  # listed from left to right
        start, end = max(int(number(own.get("min"))) - 1, end), max(int(number(own.get("max"))), end)
        layout.hidden_columns.update(range(start, min(end, _MAX_COLUMNS)) if _is_hidden(own) else ())
    # Only the rows that have a notable cell are taken apart. A cell that names no style has the first.
    notable = re.compile("" if 0 in styles else rf"""s=["'](?:{"|".join(map(str, styles))})["']""")
    if not (notable.search(xml) or "HYPERLINK" in xml or _MAY_HIDE.search(xml)):
        return layout
    row = -1
    for own, cells in _elements(_ROW, xml):
        row, column = int(number(own.get("r"), row + 2)) - 1, -1
        if _is_hidden(own):
            layout.hidden_rows.add(row)
        for cell, content in _elements(_CELL, cells) if notable.search(cells) or "HYPERLINK" in cells else ():
            column = _column(letters) if (letters := cell.get("r", "").rstrip("0123456789")) else column + 1
            if content and (style := styles.get(int(cell.get("s") or 0))):
                layout.styles[row, column] = style
            if formula := _LINK_FORMULA.search(content):
                layout.links[row, column] = html.unescape(formula[1])
    return layout


def _elements(start_tag: re.Pattern[str], xml: str) -> Iterator[tuple[dict[str, str], str]]:
    """The attributes of each such tag, and all that stands before the next."""
    parts = start_tag.split(xml)
    return zip(map(_own, parts[1::2]), parts[2::2], strict=True)


def _own(tag: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(tag))


def _is_hidden(line: dict[str, str]) -> bool:
    return is_true(line.get("hidden")) or number(line.get("ht", line.get("width")), 9) < 0.1


@lru_cache(_MAX_COLUMNS)
def _column(letters: str) -> int:
    """From 0, as 27 for `AB`."""
    return reduce(lambda total, letter: total * 26 + ord(letter) - 64, letters[:3].upper(), 0) - 1


def _xlsx_styles(root: Element) -> Iterator[Style]:
    codes = {number(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    fonts = dict(enumerate(map(_font, root.iterfind("{*}fonts/*"))))
    fills = dict(enumerate(map(_fill, root.iterfind("{*}fills/*"))))
    for style in root.iterfind("{*}cellXfs/*"):
        code, font, fill = (int(number(style.get(name))) for name in ("numFmtId", "fontId", "fillId"))
        yield Style(codes.get(code, code), fonts.get(font, Look()), fills.get(fill))


def _font(font: Element | None) -> Look:
    if font is None:
        return Look()
    name, shift = value(font, "{*}name") or value(font, "{*}rFont"), SHIFTS.get(value(font, "{*}vertAlign"), "")
    return Look(False, number(value(font, "{*}sz"), 11), _colour(font.find("{*}color")), "", name, shift)


def _fill(fill: Element) -> str | None:
    pattern = value(fill, "{*}patternFill", "patternType")
    if pattern in ("", "none") and fill.find("{*}gradientFill") is None:
        return None
    return _colour(fill.find("*/{*}fgColor")) if pattern == "solid" else ""


def _colour(colour: Element | None) -> str:
    own = attributes(colour)
    if "theme" in own:
        name = f"theme {own['theme']} {number(own.get('tint')):g}"
        return {"theme 0 0": WHITE, "theme 1 0": BLACK}.get(name, name)
    return own.get("rgb", "")[-6:] or _INDEXED_COLOURS.get(int(number(own.get("indexed"), -1)), "")


def _text_boxes(package: Package, drawing: Element) -> Iterator[str]:
    editor = Drawing(package, package.first_related(_WORKBOOK, "theme"), {"bg1": "lt1", "tx1": "dk1"})
    repeats = set(drawing.iterfind(".//{*}Fallback//{*}sp"))
    for shape in drawing.iter("{*}sp"):
        is_hidden = is_true(value(shape, "*/{*}cNvPr", "hidden")) and any(paragraphs(shape))
        if shape not in repeats and not (is_hidden and package.leaves_out("Hidden shapes")):
            editor.edit_runs(shape, editor.fill(shape) or "")
            yield from map(escape, paragraphs(shape))


# XLS, from Excel 97 on. Its records are those of Microsoft's [MS-XLS].

_FONT, _FORMAT, _STYLE, _PALETTE, _SHEET, _END = 0x31, 0x41E, 0xE0, 0x92, 0x85, 0x0A
_ROW_INFO, _COLUMN_INFO, _CELL_RUN, _CELLS = 0x208, 0x7D, 0xBD, (0x06, 0xFD, 0x203, 0x204, 0x205, 0x27E)
_PAINTS = (0x1B0, 0x879, 0xE9, 0x872)  # conditional formats, old and new; a picture; a table
_EXTRAS = (0x1B8, 0x1B6)  # a link; a text box or comment


def xls_layouts(package: Package, as_stored: bool) -> dict[str, Layout] | None:
    """None if it is another kind of workbook."""
    if package.sizes or not (file := OleFileIO(io.BytesIO(package.body))).exists("Workbook"):
        return None
    stream = file.openstream("Workbook").read()
    shared = list(_records(stream, 0))
    styles = _notable(list(_xls_styles(shared)), as_stored)
    starts = {unpack_from("<I", body)[0]: _string(body[7:], body[6]) for kind, body in shared if kind == _SHEET}
    return {name: _xls_layout(package, _records(stream, start), styles) for start, name in starts.items()}


def _xls_layout(package: Package, records: Iterator[tuple[int, bytes]], styles: dict[int, Style]) -> Layout:
    layout = Layout()
    for kind, body in records:
        if kind in _CELLS or kind == _CELL_RUN:
            row, first, style = unpack_from("<3H", body)
            run = iter_unpack("<H4x", body[4:-2]) if kind == _CELL_RUN else [(style,)]
            layout.styles |= {
                (row, column): styles[each] for column, (each,) in enumerate(run, first) if each in styles
            }
        elif kind == _ROW_INFO and body[12] & 0x20:
            layout.hidden_rows.add(unpack_from("<H", body)[0])
        elif kind == _COLUMN_INFO:
            first, last, width, _, flags = unpack_from("<5H", body)
            layout.hidden_columns.update(range(first, min(last, 255) + 1) if flags & 1 or not width else ())
        elif kind in _PAINTS:
            layout.background = ""
        elif kind in _EXTRAS:
            package.note("The links, text boxes and comments of this old format are not read.")
    return layout


def _xls_styles(records: list[tuple[int, bytes]]) -> Iterator[Style]:
    colours = _INDEXED_COLOURS.copy()
    for palette in (body for kind, body in records if kind == _PALETTE):
        colours.update(enumerate((rgb.hex() for (rgb,) in iter_unpack("3sx", palette[2:])), 8))
    fonts, codes = list[Look](), dict[int, Code]()
    for kind, body in records:
        if kind == _FONT:
            twips, _, colour, _, shift = unpack_from("<5H", body)
            name, mark = _string(body[15:], body[14]), {1: RAISED, 2: LOWERED}.get(shift, "")
            fonts.append(Look(False, twips / 20, colours.get(colour, ""), "", name, mark))
        elif kind == _FORMAT:
            code, length = unpack_from("<2H", body)
            codes[code] = _string(body[4:], length)
        elif kind == _STYLE:
            font, code, pattern, colour = unpack_from("<2H13xBH", body)
            fill = {0: None, 1: colours.get(colour & 0x7F, "")}.get(pattern >> 2, "")
            font -= font > 4  # no font has the number 4
            yield Style(codes.get(code, code), fonts[font] if font < len(fonts) else Look(), fill)


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The type and body of each record of the part that starts there, up to its end or that of a chart in it."""
    kind = 0
    while kind != _END and at + 4 <= len(stream):
        kind, length = unpack_from("<2H", stream, at)
        at += 4 + length
        yield kind, stream[at - length : at]


def _string(data: bytes, length: int) -> str:
    """Its first byte says whether it has two bytes for each character, or one."""
    return data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "replace")[:length]


def signed_xlsb(package: Package) -> bytes:
    """An XLSB file in which losses that only red marks have a sign. The edited format keeps its length."""
    package.note("Any hidden rows or columns were left out; whole_page keeps them.")
    red, signed = (text.encode("utf-16-le") for text in (";[Red]", ';-""""'))
    styles = re.sub(re.escape(red) + rb"(?=[#0]\0)", signed, package.read("xl/styles.bin"))
    return package.saved({"xl/styles.bin": styles}) if styles else package.body
