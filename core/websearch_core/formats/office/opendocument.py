"""OpenDocument files, edited so that anydoc reads what they show."""

import re
from collections.abc import Iterable
from functools import cache

from ...text.clean import one_line
from ..document import Document
from .look import TICKED, UNTICKED, WHITE, Look, shift_by
from .package import COMMENTS, HIDDEN_CELLS, HIDDEN_WORDS, MARGINS, Element, Package, attributes, local_name, number
from .slides import in_reading_order
from .writer import Writer

_MAX_STYLE_DEPTH = 20
_STYLE_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "page": "drawing-page"}
_HIDDEN = {"table": "Hidden sheets", "table-row": HIDDEN_CELLS, "page": "Hidden slides"}
_HIDING_STATES = {"none", "false", "hidden", "collapse", "filter", "printer"}
_SHAPES = {"frame", "custom-shape", "rect", "ellipse", "g"}
_DRAWN = [f"{{*}}{name}" for name in ("frame", "custom-shape", "rect", "ellipse", "image", "polygon", "path", "table")]
_UNITS = {"cm": 10, "mm": 1, "in": 25.4, "pt": 0.353}  # in millimetres


def read(package: Package) -> Document:
    edit(package)
    return Writer(package.saved()).document()


def edit(package: Package) -> None:
    content, shared = package.xml("content.xml"), package.xml("styles.xml")
    for margin in shared.iter("{*}header", "{*}footer") if content.find("{*}body/{*}text") is not None else ():
        package.asides[MARGINS] += _lines(margin)
    for comment in list(content.iter("{*}annotation")):
        package.asides[COMMENTS] += _lines(comment)
        comment.clear(keep_tail=True)
    for page in content.iter("{*}page"):
        boxes = {shape: box for shape in page if local_name(shape) in _SHAPES and (box := _box(shape))}
        for shape, (_, _, right, bottom) in boxes.items():
            if min(right, bottom) < 0:  # it lies beside the slide
                shape.set("display", "none")
        titles = [shape for shape in boxes if attributes(shape).get("class") == "title"]
        page[:] = dict.fromkeys(
            [*titles, *in_reading_order({s: box for s, box in boxes.items() if s not in titles[:1]}), *page]
        )
    editor = _Editor(package, [shared, content])
    for body in content.iterfind("{*}body"):
        editor.walk(body, Look(background="" if editor.is_painted else WHITE))


class _Editor:
    """Puts what each run shows into its text."""

    def __init__(self, package: Package, roots: list[Element]) -> None:
        self._package = package
        styles = [(style, attributes(style)) for root in roots for style in root.iter("{*}style")]
        self._styles = {(each.get("family", ""), each.get("name", "")): style for style, each in styles}
        self._style = cache(self._style_properties)
        masters = (each.iter("{*}master-page", *_DRAWN) for each in roots[0].iter("{*}master-page"))
        self._has_painted_master = any(self._is_filled(shape) for shapes in masters for shape in shapes)
        layers = (each for root in roots for each in root.iter("{*}page-layout-properties", "{*}graphic-properties"))
        self.is_painted = any(
            each.get("run-through") == "background"
            or each.get("background-color", "#ffffff") not in ("#ffffff", "transparent")
            for each in map(attributes, layers)
        )

    def walk(self, element: Element, look: Look) -> None:
        name, own = local_name(element), attributes(element)
        style = self._style(_STYLE_FAMILIES.get(name, name), own.get("style-name", ""))
        states = {each.get(key) for each in (own, style) for key in ("display", "visibility")}
        if states & _HIDING_STATES or own.get("is-hidden") == "true":
            if name not in _HIDDEN and name not in _SHAPES:
                look = look._replace(hidden=True)
            elif self._package.leaves_out(_HIDDEN.get(name, "Hidden shapes")):
                _empty(element if name == "table-row" else [element])
                return
        if name == "page" and (self._has_painted_master or any(map(self._is_filled, element.iter("{*}page", *_DRAWN)))):
            look = look._replace(background="")
        look = _look(style, look._replace(background="") if name in _SHAPES and self._is_filled(element) else look)
        if name == "table":
            self._empty_hidden_columns(element)
        elif name == "fieldmark" and own.get("type", "").endswith("FORMCHECKBOX"):
            ticked = any(attributes(parameter).get("value") == "true" for parameter in element)
            element.tail = (TICKED if ticked else UNTICKED) + (element.tail or "")
        element.text = self._package.shown(element.text or "", look)
        for child in element:
            child.tail = self._package.shown(child.tail or "", look)
            self.walk(child, look)
        if name == "table-cell" and len(element):
            self._cell(element, own)

    def _cell(self, cell: Element, own: dict[str, str]) -> None:
        """A number format may show nothing, as `;;;` does, or show a loss by its colour alone."""
        if not (text := "".join(cell.itertext())):
            if any(own[name] for name in own if name.endswith("value")) and self._package.leaves_out(HIDDEN_WORDS):
                _empty([cell])
        elif own.get("value", "").startswith("-") and re.fullmatch(r"[^-−–(△▲1-9]*+[1-9][^-−–)]*+", text):
            cell[0].text = "-" + (cell[0].text or "")

    def _is_filled(self, shape: Element) -> bool:
        """Whether a shape or a slide paints anything but white."""
        name = attributes(shape).get("style-name", "")
        style = self._style("graphic", name) or self._style("presentation", name) or self._style("drawing-page", name)
        is_white = style.get("fill") == "solid" and style.get("fill-color") == "#ffffff"
        is_plain = local_name(shape) in ("page", "master-page", "frame") and "fill" not in style
        return not (is_white or is_plain or style.get("fill") == "none")

    def _empty_hidden_columns(self, table: Element) -> None:
        hidden, start = set[int](), 0
        for column in map(attributes, table.iter("{*}table-column")):
            end = min(start + int(number(column.get("number-columns-repeated"), 1)), 16384)
            hidden.update(range(start, end) if column.get("visibility") in ("collapse", "filter") else ())
            start = end
        for row in table.iter("{*}table-row") if hidden else ():
            start = 0
            for cell in row:
                if start in hidden and len(cell) and self._package.leaves_out(HIDDEN_CELLS):
                    _empty([cell])
                start += int(number(attributes(cell).get("number-columns-repeated"), 1))

    def _style_properties(self, family: str, name: str) -> dict[str, str]:
        properties: dict[str, str] = {}
        for _ in range(_MAX_STYLE_DEPTH):
            if (style := self._styles.get((family, name))) is None:
                break
            properties = {key: text for child in style for key, text in attributes(child).items()} | properties
            name = attributes(style).get("parent-style-name", "")
        return properties


def _look(style: dict[str, str], around: Look) -> Look:
    if not style:
        return around
    size, position = style.get("font-size", ""), style.get("text-position", "")
    height = {"super": 1, "sub": -1}.get(position.partition(" ")[0]) or number(position)
    background = style.get("background-color", "transparent")
    return Look(
        hidden=around.hidden and style.get("display") != "true",
        points=number(size) if size.endswith("pt") else around.points,
        colour=style.get("color", around.colour).removeprefix("#"),
        background=around.background if background == "transparent" else background.removeprefix("#"),
        font=re.sub(r"(?<=[a-z])\d+$", "", style.get("font-name", around.font)),  # LibreOffice numbers a font's copies
        shift=shift_by(height) if position else around.shift,
    )


def _empty(cells: Iterable[Element]) -> None:
    """A cell with no text would be given by the value that it stores, so that goes too."""
    for cell in cells:
        spans = {name: text for name, text in cell.items() if "value" not in name}
        cell.clear(keep_tail=True)
        cell.attrib.update(spans)


def _box(shape: Element) -> tuple[float, float, float, float] | None:
    lengths = [attributes(shape).get(name, "") for name in ("x", "y", "width", "height")]
    x, y, width, height = (number(length) * _UNITS.get(length[-2:], 1) for length in lengths)
    return (x, y, x + width, y + height) if all(lengths) else None


def _lines(root: Element) -> list[str]:
    return [one_line("".join(paragraph.itertext())) for paragraph in root.iter("{*}p")]
