"""PowerPoint decks, edited so that anydoc reads what they show: each slide under a heading."""

import math
from collections.abc import Mapping
from itertools import chain, pairwise
from typing import TypeVar

import anydoc

from ..document import Document, joined
from .fonts import BLACK, SYMBOL_CODES, WHITE, Font, shift_by
from .markdown import MarkdownWriter, under_heading
from .package import MARGINS, Element, Package, attributes, is_true, local_name, number, paragraphs, value

T = TypeVar("T")
_Box = tuple[float, float, float, float]  # left, top, right, bottom

_SHAPES = {"sp", "pic", "graphicFrame", "grpSp", "cxnSp", "AlternateContent"}
_FILLS = {"solidFill", "gradFill", "blipFill", "pattFill", "grpFill", "noFill"}
_MARGIN_ROLES = {"ftr", "hdr", "dt", "sldNum"}
_MAX_LAYERS = 200  # under more shapes than this, a background is not worked out


def read(package: Package) -> Document:
    main = package.first_related("", "officeDocument", "ppt/presentation.xml")
    files, size = package.related(main, "slide"), attributes(package.xml(main).find("{*}sldSz"))
    entries = package.xml(main).iterfind("{*}sldIdLst/*")
    names = [files[text] for entry in entries for key, text in entry.items() if key.endswith("}id") and text in files]
    screen = (0, 0, number(size.get("cx"), 1e12), number(size.get("cy"), 1e12))
    shown = {
        position: name
        for position, name in enumerate(names, 1)
        if package.xml(name).get("show") not in ("0", "false") or not package.leaves_out("Hidden slides")
    }
    texts = [text for name in dict.fromkeys(shown.values()) for text in _SlideEditor(package, name).edit(screen)]
    for name in set(names):  # anydoc marks where a slide starts only if some slide refers to it
        package.relate(name, "slide", name)
    writer = MarkdownWriter(package.saved(), "pptx")
    found: dict[str, list[anydoc.Block]] = {}
    blocks: list[anydoc.Block] = []
    for block in writer.blocks:
        if block.kind == "paragraph" and block.content and (anchor := block.content[0].anchor):
            blocks = found[anchor] = []
        blocks.append(block)
    slides = {
        f"slide={position}": under_heading(writer.write(found.get(f"slide-{position}", [])), f"Slide {position}")
        for position in shown
    }
    package.note_damage("slides", [position for position in shown if f"slide-{position}" not in found])
    package.note_missing(texts, writer.texts)
    return joined(slides)


class Drawing:
    """The colours and the text of shapes, which a sheet's text boxes share with slides."""

    def __init__(self, package: Package, theme: str, aliases: Mapping[str, str]) -> None:
        self._package, self._aliases = package, aliases
        self._theme = dict[str, str]()
        for colour in package.xml(theme).iterfind(".//{*}clrScheme/*/*"):
            self._theme[local_name(colour.getparent())] = colour.get("lastClr") or colour.get("val", "")

    def edit_runs(self, shape: Element, background: str) -> None:
        for run in shape.iter("{*}r", "{*}fld"):
            if (text := run.find("{*}t")) is None or not text.text or "/math" in str(run.tag):
                continue
            if (formatting := run.find("{*}rPr")) is None:
                continue
            own = attributes(formatting)
            children = {local_name(each): each for each in formatting}
            has_outline = "highlight" in children or any(len(children.get(name, ())) for name in ("ln", "effectLst"))
            fill = children.get("solidFill")
            is_transparent = "noFill" in children or (fill is not None and value(fill, "*/{*}alpha") == "0")
            font = Font(
                hidden=is_transparent and not has_outline,
                points=number(own.get("sz"), 1800) / 100,
                colour=self._colour(fill),
                background="" if has_outline else background,
                name=attributes(children.get("latin")).get("typeface", ""),
                shift=shift_by(number(own.get("baseline"))),
            )
            words = text.text
            if "sym" in children:  # a second font, for the private codes alone
                symbols = Font(name=children["sym"].get("typeface", ""))
                words = "".join(symbols.drawn(c) if ord(c) in SYMBOL_CODES else c for c in words)
            text.text = self._package.shown(words, font)

    def fill(self, shape: Element) -> str | None:
        """A shape's colour, which is empty if it is not one known colour. None if the shape is see-through."""
        if local_name(shape) != "sp":  # a picture, a table, a group, or a line, which may be as thick as a banner
            return ""
        for fill in shape.iterfind("{*}spPr/*"):
            if local_name(fill) in _FILLS:
                return None if local_name(fill) == "noFill" else self._colour(fill)
        return None if value(shape, "{*}style/{*}fillRef", "idx") in ("", "0") else ""

    def _colour(self, fill: Element | None) -> str:
        """Empty for a gradient, or a colour that is tinted or half clear."""
        if fill is None or len(fill) != 1 or len(fill[0]):
            return ""
        name = fill[0].get("val", "")
        if local_name(fill[0]) == "schemeClr":
            return self._theme.get(self._aliases.get(name, name), "")
        return fill[0].get("lastClr") or {"white": WHITE, "black": BLACK}.get(name, name)


class _SlideEditor(Drawing):
    """Leaves in a slide the text that it shows, with its shapes in the order that a reader takes them."""

    def __init__(self, package: Package, name: str) -> None:
        self._name = name
        layout = package.first_related(name, "slideLayout")
        master = package.first_related(layout, "slideMaster")
        self._slide, *self._templates = (package.xml(each) for each in (name, layout, master))
        roots = self._slide, *self._templates
        mappings = (found for root in roots for found in root.iter("{*}overrideClrMapping", "{*}clrMap"))
        super().__init__(package, package.first_related(master, "theme"), attributes(next(mappings, None)))
        self._page = self._background()
        inherited = {local_name(each) for root in self._templates for each in root.iterfind(".//{*}sp/{*}spPr/*")}
        self._may_inherit_fill = bool(inherited & _FILLS - {"noFill"})
        decorations = (shape for root in self._templates for shape in _shapes(root.find("{*}cSld/{*}spTree")))
        #: The boxes of the pictures and filled shapes that have been drawn so far.
        self._painted = [
            self._box(shape) for shape in decorations if not _placeholder(shape) and self.fill(shape) is not None
        ]

    def edit(self, screen: _Box) -> list[str]:
        """Return the text that should come out."""
        if (tree := self._slide.find("{*}cSld/{*}spTree")) is None:
            return []
        self._edit_group(tree, screen)
        notes = self._package.xml(self._package.first_related(self._name, "notesSlide"))
        self.edit_runs(notes, "")
        skipped = {text for part in tree.iter("{*}Choice") for text in part.iter("{*}t")}
        return [text.text or "" for text in tree.iter("{*}t") if text not in skipped]

    def _edit_group(self, group: Element, screen: _Box | None) -> None:
        """`screen` is None inside a group, which has coordinates of its own."""
        boxes: dict[Element, _Box] = {}
        titles, others = [], []
        for shape in _shapes(group):
            box, role = self._box(shape), _placeholder(shape).get("type")
            is_hidden = is_true(value(shape, ".//{*}cNvPr", "hidden")) or (screen and box and not _overlap(box, screen))
            has_text = any(text.text for text in shape.iter("{*}t")) or local_name(shape) == "graphicFrame"
            group.remove(shape)
            if role in _MARGIN_ROLES:
                self._package.asides[MARGINS] += paragraphs(shape)
                continue
            if is_hidden and (not has_text or self._package.leaves_out("Hidden shapes")):
                continue
            if (fill := self.fill(shape)) is None and role and self._may_inherit_fill:
                fill = ""
            if local_name(shape) == "grpSp":
                self._edit_group(shape, None)
            else:
                self.edit_runs(shape, self._colour_behind(box if screen else None) if fill is None else fill)
            self._painted += [box] if fill is not None and screen else []
            if role in ("title", "ctrTitle"):
                titles.append(shape)
            elif box and has_text:
                boxes[shape] = box
            else:
                others.append(shape)
        group.extend([*titles, *in_reading_order(boxes), *others])

    def _colour_behind(self, box: _Box | None) -> str:
        """The slide's own, or empty if another shape may lie there."""
        if not box or len(self._painted) >= _MAX_LAYERS:
            return ""
        return self._page if all(each and not _overlap(each, box) for each in self._painted) else ""

    def _box(self, shape: Element) -> _Box | None:
        """A placeholder with no place of its own has that of the matching one in the layout, or else in the master."""
        own = _placeholder(shape)
        inherited = (
            each
            for root, key in zip(self._templates, ("idx", "type"), strict=True)
            for each in root.iterfind("{*}cSld/{*}spTree/{*}sp")
            if own and _placeholder(each).get(key) == own[key]
        )
        for each in chain([shape], inherited):
            if (frame := each.find(".//{*}xfrm")) is not None:
                place = attributes(frame.find("{*}off")) | attributes(frame.find("{*}ext"))
                x, y, width, height = (number(place.get(name)) for name in ("x", "y", "cx", "cy"))
                return x, y, x + width, y + height
        return None

    def _background(self) -> str:
        for root in (self._slide, *self._templates):
            if (background := root.find("{*}cSld/{*}bg")) is not None:
                is_plain = value(background, "{*}bgRef", "idx") == "1001"  # the theme's first, which is one colour
                return self._colour(background.find("{*}bgRef" if is_plain else "*/{*}solidFill"))
        return WHITE


def in_reading_order(boxes: Mapping[T, _Box]) -> list[T]:
    """Keep the author's order if it goes down or across, as through columns. Otherwise go row by row."""

    def follows(one: _Box, other: _Box, ceiling: float) -> bool:
        slack = min(one[3] - one[1], other[3] - other[1]) / 2
        if abs(other[1] - one[1]) <= slack:
            return other[0] >= one[0]
        return other[1] > one[1] or (other[0] >= (one[0] + one[2]) / 2 and other[1] >= ceiling - slack)

    ceiling = next(iter(boxes.values()), (0, 0))[1]
    if all(follows(one, other, ceiling) for one, other in pairwise(boxes.values())):
        return list(boxes)
    rows: dict[T, tuple[float, float]] = {}
    start = middle = -math.inf
    for shape, (left, top, _, bottom) in sorted(boxes.items(), key=lambda item: item[1][1]):
        if top - start > min(middle - start, (bottom - top) / 2) or not rows:
            start, middle = top, (top + bottom) / 2
        rows[shape] = start, left
    return sorted(rows, key=rows.__getitem__)


def _shapes(group: Element | None) -> list[Element]:
    return [] if group is None else [shape for shape in group if local_name(shape) in _SHAPES]


def _placeholder(shape: Element) -> dict[str, str]:
    found = shape.find("*/{*}nvPr/{*}ph")
    return {} if found is None else {"type": "body", "idx": "0", **attributes(found)}


def _overlap(one: _Box, other: _Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]
