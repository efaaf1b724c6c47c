"""What an XLSX file holds beyond its values: hidden rows and columns, styles, links and text boxes.

The tree of a large sheet would take seconds and not fit in memory, so its tags are found by patterns.
"""

import codecs
import html
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce

from lxml import etree
from python_calamine import CalamineSheet

from ...text.markdown import escape
from .cell_styles import INDEXED_COLOURS, OWN_FONT, CellStyle, SheetLayout, notable_styles, time_styles
from .fonts import BLACK, SHIFTS, WHITE, Font
from .package import Element, Package, attributes, is_true, number, paragraphs, value
from .pptx import Drawing

_MAX_COLUMNS = 16_384
_ROW, _CELL, _COLUMN = (re.compile(rf"<(?:\w++:)?{name}\b([^<>]*+)>") for name in ("row", "c", "col"))
_ATTRIBUTE = re.compile(r"""\s(r|s|hidden|ht|width|min|max)\s*=\s*["']([^"']*)""")
_MAY_HIDE = re.compile(r"h(?<!righ)(?:idden|t\s*=\s*.0)")  # also `ht="0"`, but no margin
_LINK_FORMULA = re.compile(r'HYPERLINK\((?:"|&quot;)(https?://[^"<]+?)(?:"|&quot;)\s*[,)]')
_FORMULA_WITHOUT_VALUE = re.compile(r'<f(?<!t="str"><f)(?: [^<>]*)?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_RUN = re.compile(
    r"(?s)(?P<font><(?:\w++:)?rPr(?> ?/>|>.{0,2000}?rPr>))(?P<tag>\s*+<(?:\w++:)?t\b[^<>/]*+>)(?P<text>[^<]*+)"
)
_NEGATIVE = re.compile(r"v>(-\d++(?:\.\d++)?(?:[eE]-\d++)?)</")
_STYLE_OF_NEGATIVE = re.compile(r' s="(\d{1,9})"[^<>]*+>(?:<f\b[^<]*+(?:</f>)?)?<v>-')
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WORKBOOK = "xl/workbook.xml"


def with_runs_shown(package: Package) -> bytes:
    """The file with what each run of a text shows put into it, since calamine joins the runs and drops their fonts."""

    @cache
    def font(xml: str) -> Font:
        return _font(etree.fromstring(re.sub(r"(</?)\w+:", r"\1", xml), etree.XMLParser(recover=True)))

    def edit(run: re.Match[str]) -> str:
        shown = package.shown(html.unescape(run["text"]), font(run["font"]))
        return f"{run['font']}{run['tag']}{OWN_FONT}{html.escape(shown)}{OWN_FONT}"

    edited = {}
    for name in [package.first_related(_WORKBOOK, "sharedStrings"), *package.related(_WORKBOOK, "worksheet").values()]:
        # calamine takes a sheet in UTF-16 for an empty one.
        if (part := package.read(name)).startswith(_UTF16) or re.search(rb"rPr(?<=[<:]rPr)", part):
            edited[name] = _RUN.sub(edit, _decoded(part)).encode()
    return package.saved(edited) if edited else package.body


def _decoded(part: bytes) -> str:
    """Without the XML declaration, which names the encoding."""
    return re.sub(r"\A<\?xml[^>]*>", "", part.decode("utf-16" if part.startswith(_UTF16) else "utf-8-sig", "replace"))


def layouts(package: Package, sheets: Sequence[CalamineSheet], as_stored: bool) -> dict[str, SheetLayout]:
    files = package.related(_WORKBOOK, "worksheet")
    entries = map(attributes, package.xml(_WORKBOOK).iterfind("{*}sheets/*"))
    parts = {entry.get("name"): files.get(entry.get("id", ""), "") for entry in entries}
    all_styles = list(_styles(package.xml(package.first_related(_WORKBOOK, "styles"))))
    styles, times = notable_styles(all_styles, as_stored), time_styles(all_styles)
    by_name = {}
    for sheet in sheets:
        xml = _decoded(package.read(name := parts.get(sheet.name, "")))
        if _FORMULA_WITHOUT_VALUE.search(xml):
            package.note("Some formulas were saved without their results, so their cells are empty.")
        signed = {index: times[index] for index in map(int, _STYLE_OF_NEGATIVE.findall(xml)) if index in times}
        layout = by_name[sheet.name] = _layout(xml, styles | signed)
        layout.links |= {each.range[0]: each.target for each in sheet.hyperlinks if each.target}
        layout.text_boxes += _text_boxes(package, package.xml(package.first_related(name, "drawing")))
    if any(name.startswith("xl/charts/") for name in package.sizes):
        package.note("Charts are not read; the cells that they draw on are.")
    return by_name


def _layout(xml: str, styles: dict[int, CellStyle]) -> SheetLayout:
    is_painted = "tablePart" in xml or "conditionalFormatting" in xml or "<picture" in xml
    layout, end = SheetLayout(background="" if is_painted else WHITE), 0
    for own in map(_attributes_in, _COLUMN.findall(xml, 0, max(xml.find("sheetData"), 0))):  # listed from left to right
        start, end = max(int(number(own.get("min"))) - 1, end), max(int(number(own.get("max"))), end)
        layout.hidden_columns.update(range(start, min(end, _MAX_COLUMNS)) if _is_hidden(own) else ())
    # For speed, only the rows that use one of `styles` are taken apart. A cell that names no style has the first.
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
                if negative := _NEGATIVE.search(content):
                    layout.negatives[row, column] = float(negative[1])
            if formula := _LINK_FORMULA.search(content):
                layout.links[row, column] = html.unescape(formula[1])
    return layout


def _elements(start_tag: re.Pattern[str], xml: str) -> Iterator[tuple[dict[str, str], str]]:
    """The attributes of each such tag, and all that stands before the next."""
    parts = start_tag.split(xml)
    return zip(map(_attributes_in, parts[1::2]), parts[2::2], strict=True)


def _attributes_in(tag: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(tag))


def _is_hidden(line: dict[str, str]) -> bool:
    return is_true(line.get("hidden")) or number(line.get("ht", line.get("width")), 9) < 0.1


@lru_cache(_MAX_COLUMNS)
def _column(letters: str) -> int:
    """From 0, as 27 for `AB`."""
    return reduce(lambda total, letter: total * 26 + ord(letter) - 64, letters[:3].upper(), 0) - 1


def _styles(root: Element) -> Iterator[CellStyle]:
    codes = {number(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    fonts = dict(enumerate(map(_font, root.iterfind("{*}fonts/*"))))
    fills = dict(enumerate(map(_fill, root.iterfind("{*}fills/*"))))
    for style in root.iterfind("{*}cellXfs/*"):
        code, font, fill = (int(number(style.get(name))) for name in ("numFmtId", "fontId", "fillId"))
        yield CellStyle(codes.get(code, code), fonts.get(font, Font()), fills.get(fill))


def _font(font: Element) -> Font:
    name, shift = value(font, "{*}name") or value(font, "{*}rFont"), SHIFTS.get(value(font, "{*}vertAlign"), "")
    return Font(False, number(value(font, "{*}sz"), 11), _colour(font.find("{*}color")), "", name, shift)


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
    return own.get("rgb", "")[-6:] or INDEXED_COLOURS.get(int(number(own.get("indexed"), -1)), "")


def _text_boxes(package: Package, drawing: Element) -> Iterator[str]:
    editor = Drawing(package, package.first_related(_WORKBOOK, "theme"), {"bg1": "lt1", "tx1": "dk1"})
    repeats = set(drawing.iterfind(".//{*}Fallback//{*}sp"))
    for shape in drawing.iter("{*}sp"):
        is_hidden = is_true(value(shape, "*/{*}cNvPr", "hidden")) and any(paragraphs(shape))
        if shape not in repeats and not (is_hidden and package.leaves_out("Hidden shapes")):
            editor.edit_runs(shape, editor.fill(shape) or "")
            yield from map(escape, paragraphs(shape))
