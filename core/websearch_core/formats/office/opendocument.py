"""OpenDocument files. Texts and decks are edited so that anydoc reads what they show. Sheets are read row by row."""

import io
import re
from collections.abc import Iterator
from functools import cache

import anydoc
from lxml import etree

from ...text.clean import one_line
from ...text.markdown import escape, link
from ..document import Document
from ..table import Cell
from .fonts import TICKED, UNTICKED, WHITE, Font, shift_by, with_marks
from .markdown import MarkdownWriter
from .package import (
    COMMENTS,
    HIDDEN_CELLS,
    HIDDEN_WORDS,
    MARGINS,
    PARTLY_DAMAGED,
    Element,
    Package,
    attributes,
    local_name,
    number,
)
from .pptx import in_reading_order
from .workbooks import join_sheets, tables

_MAX_STYLE_DEPTH = 20
_MAX_CELLS, _MAX_COLUMNS = 5_000_000, 16_384  # a few bytes can repeat a cell or a row a million times
_STYLE_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "page": "drawing-page"}
_HIDDEN = {"table": "Hidden tables", "table-row": HIDDEN_CELLS, "page": "Hidden slides"}
_HIDING_STATES = {"none", "false", "hidden", "collapse", "filter", "printer"}
_SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g"}
_DRAWN = [f"{{*}}{name}" for name in (*_SHAPES - {"g"}, "image", "polygon", "path", "table", "line", "connector")]
_UNITS = {"cm": 10, "mm": 1, "in": 25.4, "pt": 0.353}  # in millimetres


def read(package: Package) -> Document:
    content, shared = package.xml("content.xml"), package.xml("styles.xml")
    for margin in shared.iter("{*}header", "{*}footer") if content.find("{*}body/{*}text") is not None else ():
        package.asides[MARGINS] += _lines(margin)
    # The notes' paper is listed too. A shape beyond the largest is beyond the slide.
    papers = [attributes(paper) for paper in shared.iter("{*}page-layout-properties")] or [{}]
    width, height = (max(_mm(paper.get(side, "9999cm")) for paper in papers) for side in ("page-width", "page-height"))
    for page in content.iter("{*}page"):
        boxes = {shape: box for shape in page if local_name(shape) in _SHAPES and (box := _box(shape))}
        for shape, (left, top, right, bottom) in boxes.items():
            if min(right, bottom) < 0 or left > width or top > height:  # it lies beside the slide
                shape.set("display", "none")
        titles = [shape for shape in boxes if attributes(shape).get("class") == "title"]
        others = in_reading_order({shape: box for shape, box in boxes.items() if shape not in titles[:1]})
        page[:] = dict.fromkeys([*titles, *others, *page])
    editor = _Editor(package, [shared, content])
    for body in content.iterfind("{*}body"):
        editor.walk(body, Font(background="" if editor.is_painted else WHITE))
    return MarkdownWriter(package.saved()).document()


class _Editor:
    """Puts what each run shows into its text."""

    def __init__(self, package: Package, roots: list[Element]) -> None:
        self._package = package
        styles = [(style, attributes(style)) for root in roots for style in root.iter("{*}style")]
        self._styles = {(each.get("family", ""), each.get("name", "")): style for style, each in styles}
        self.style = cache(self._style_properties)
        masters = (each.iter("{*}master-page", *_DRAWN) for each in roots[0].iter("{*}master-page"))
        self._has_painted_master = any(self._is_filled(shape) for shapes in masters for shape in shapes)
        layers = (each for root in roots for each in root.iter("{*}page-layout-properties", "{*}graphic-properties"))
        self.is_painted = any(
            each.get("run-through") == "background"
            or each.get("background-color", "#ffffff") not in ("#ffffff", "transparent")
            for each in map(attributes, layers)
        )

    def walk(self, element: Element, font: Font) -> None:
        name, own = local_name(element), attributes(element)
        style = self.style(_STYLE_FAMILIES.get(name, name), own.get("style-name", ""))
        if name == "annotation":
            self._package.asides[COMMENTS] += _lines(element)
            element.clear(keep_tail=True)
        elif self.is_hidden(element):
            if name not in _HIDDEN and name not in _SHAPES:
                font = font._replace(hidden=True)
            elif self._package.leaves_out(_HIDDEN.get(name, "Hidden shapes")):
                element.clear(keep_tail=True)
        if name == "page" and (self._has_painted_master or any(map(self._is_filled, element.iter("{*}page", *_DRAWN)))):
            font = font._replace(background="")
        font = _font(style, font._replace(background="") if name in _SHAPES and self._is_filled(element) else font)
        if name == "fieldmark" and own.get("type", "").endswith("FORMCHECKBOX"):
            ticked = any(attributes(parameter).get("value") == "true" for parameter in element)
            element.tail = (TICKED if ticked else UNTICKED) + (element.tail or "")
        element.text = self._package.shown(element.text or "", font)
        for child in element:
            child.tail = self._package.shown(child.tail or "", font)
            self.walk(child, font)

    def is_hidden(self, element: Element) -> bool:
        name, own = local_name(element), attributes(element)
        style = self.style(_STYLE_FAMILIES.get(name, name), own.get("style-name", ""))
        states = {each.get(key) for each in (own, style) for key in ("display", "visibility")}
        return bool(states & _HIDING_STATES) or own.get("is-hidden") == "true"

    def _is_filled(self, shape: Element) -> bool:
        """Whether a shape or a slide paints anything but white."""
        name = attributes(shape).get("style-name", "")
        style = self.style("graphic", name) or self.style("presentation", name) or self.style("drawing-page", name)
        is_white = style.get("fill") == "solid" and style.get("fill-color") == "#ffffff"
        is_plain = local_name(shape) in ("page", "master-page", "frame") and "fill" not in style
        is_line = local_name(shape) in ("line", "connector")  # it may be as thick as a banner
        return is_line or not (is_white or is_plain or style.get("fill") == "none")

    def _style_properties(self, family: str, name: str) -> dict[str, str]:
        properties: dict[str, str] = {}
        for _ in range(_MAX_STYLE_DEPTH):
            if (style := self._styles.get((family, name))) is None:
                break
            properties = {key: text for child in style for key, text in attributes(child).items()} | properties
            name = attributes(style).get("parent-style-name", "")
        return properties


def _font(style: dict[str, str], around: Font) -> Font:
    if not style:
        return around
    size, position = style.get("font-size", ""), style.get("text-position", "")
    height = {"super": 1, "sub": -1}.get(position.partition(" ")[0]) or number(position)
    background = style.get("background-color", "transparent")
    return Font(
        hidden=around.hidden and style.get("display") != "true",
        points=number(size) if size.endswith("pt") else around.points,
        colour=style.get("color", around.colour).removeprefix("#"),
        background=around.background if background == "transparent" else background.removeprefix("#"),
        name=re.sub(r"(?<=[a-z])\d+$", "", style.get("font-name", around.name)),  # LibreOffice numbers a font's copies
        shift=shift_by(height) if position else around.shift,
    )


def _mm(length: str) -> float:
    return number(length) * _UNITS.get(length[-2:], 1)


def _box(shape: Element) -> tuple[float, float, float, float] | None:
    lengths = [attributes(shape).get(name, "") for name in ("x", "y", "width", "height")]
    x, y, width, height = map(_mm, lengths)
    return (x, y, x + width, y + height) if all(lengths) else None


def _lines(root: Element) -> list[str]:
    return [one_line(with_marks(_text(paragraph))) for paragraph in root.iter("{*}p")]


def _text(element: Element) -> str:
    if local_name(element) in ("s", "tab", "line-break"):
        return " "
    text = "".join([element.text or "", *(_text(child) + (child.tail or "") for child in element)])
    url = attributes(element).get("href", "") if local_name(element) == "a" else ""
    return link(one_line(text), one_line(url)) if text.strip() and re.match(r"\w+:", url) else text


# Sheets. The tree of a large one would not fit in memory, and anydoc needs 2 kB for each cell.

_EMPTY = Cell("")
#: A number other than 0, with nothing around it that marks a loss.
_UNSIGNED = re.compile(r"[^-−–(△▲1-9]*+[1-9][^-−–)]*+")


def read_sheets(package: Package) -> Document:
    return join_sheets(package, dict(_Sheets(package).read()), as_stored=package.options.whole_page)


class _Sheets:
    """Reads the text that each cell shows, which the file holds beside the cell's value."""

    def __init__(self, package: Package) -> None:
        self._package, self._editor = package, _Editor(package, [package.xml("styles.xml")])
        self._content = package.read("content.xml")
        # A conditional format or a picture may put a colour behind any cell.
        is_painted = re.search(rb":(?:conditional-format|apply-style-name|background-image xlink)", self._content)
        default = Font(background="" if is_painted else WHITE)
        self._font = cache(lambda style: _font(self._editor.style("table-cell", style), default))
        self._text_boxes: list[str] = []
        #: Whether each column of the sheet is hidden, and the style of its cells that name none.
        self._columns: list[tuple[bool, str]] = []

    def read(self) -> Iterator[tuple[str, list[str]]]:
        """The name and the Markdown of each sheet."""
        package, rows, width = self._package, list[list[Cell | None]](), 0
        tags = [f"{{*}}{name}" for name in ("automatic-styles", "table-column", "table-row", "table")]
        content = io.BytesIO(self._content)
        parser = etree.iterparse(content, tag=tags, recover=True, huge_tree=True, resolve_entities=False)
        for _, element in parser:
            own = attributes(element)
            match local_name(element):
                case "automatic-styles":
                    self._editor = _Editor(package, [package.xml("styles.xml"), element])
                    continue
                case "table-column":
                    column = self._editor.is_hidden(element), own.get("default-cell-style-name", "")
                    self._columns += [column] * min(_count(own, "columns-repeated"), _MAX_COLUMNS - len(self._columns))
                case "table-row":
                    count = _count(own, "rows-repeated") if (row := self._row(element)) else 1
                    width = max(width, len(row))
                    _check_size((len(rows) + count) * width)
                    rows += [row] * count
                case "table":
                    if not (self._editor.is_hidden(element) and package.leaves_out("Hidden sheets")):
                        for shapes in element.iterfind("{*}shapes"):
                            self._editor.walk(shapes, Font(background=""))
                        grid = [[*filter(None, row), *[_EMPTY] * (width - len(row))] for row in rows]
                        yield own.get("name", ""), [*tables(grid), *map(escape, self._text_boxes + _lines(element))]
                    rows, width, self._columns, self._text_boxes = [], 0, [], []
            element.clear()
        if parser.error_log.filter_from_fatals():
            package.note(PARTLY_DAMAGED)

    def _row(self, row: Element) -> list[Cell | None]:
        """Up to its last cell with text. A position that a merged cell covers is None."""
        cells, gap, is_hidden = list[Cell | None](), 0, self._editor.is_hidden(row)
        for element in row:
            own, at = attributes(element), len(cells) + gap
            is_column_hidden, style = self._columns[at] if at < len(self._columns) else (False, "")
            text = self._shown(element, own, own.get("style-name", style))
            if text and (is_hidden or is_column_hidden) and self._package.leaves_out(HIDDEN_CELLS):
                text = ""
            cell = Cell(with_marks(text), _count(own, "rows-spanned"), _count(own, "columns-spanned"))
            is_covered, count = local_name(element) == "covered-table-cell", _count(own, "columns-repeated")
            if cell == _EMPTY and not is_covered:
                gap += count
            else:
                _check_size(at + count)
                cells += [_EMPTY] * gap + [None if is_covered else cell] * count
                gap = 0
        while cells[-2:] == [None, None]:  # a title may be merged across all 16,384 columns
            cells.pop()
        return cells

    def _shown(self, cell: Element, own: dict[str, str], style: str) -> str:
        stored = own.get("value") or own.get("date-value") or own.get("string-value") or ""
        if not len(cell):
            text = self._package.shown(one_line(stored), self._font(style))
        elif len(cell) == 1 and not len(cell[0]) and not cell[0].attrib:  # as most are
            text = self._package.shown(one_line(cell[0].text or ""), self._font(style))
        else:
            self._editor.walk(cell, self._font(style))
            self._text_boxes += (line for shape in cell if local_name(shape) != "p" for line in _lines(shape))
            text = "<br>".join(filter(None, (one_line(_text(paragraph)) for paragraph in cell.iterfind("{*}p"))))
        if stored and not text:  # a number format may show nothing, as `;;;` does
            return "" if self._package.leaves_out(HIDDEN_WORDS) else one_line(stored)
        if self._package.options.whole_page and own.keys() & {"value", "date-value"}:
            return one_line(stored).replace("T", " ")
        # A format may show a loss by its colour alone.
        return f"-{text}" if own.get("value", "").startswith("-") and _UNSIGNED.fullmatch(text) else text


def _check_size(cells: int) -> None:
    if cells > _MAX_CELLS:
        raise anydoc.ResourceLimitError


def _count(own: dict[str, str], name: str) -> int:
    return max(int(number(text)), 1) if (text := own.get(f"number-{name}")) else 1
