"""What a page draws beside its text: ruling lines, the backgrounds that can hide words, links and form fields."""

import ctypes
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import count, pairwise, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from ...text.clean import one_line
from .lines import Font, Word, runs
from .model import Box, Rule, Ruling
from .text_layer import MAX_COORDINATE, Handle, Rect, TextLayer, fast

MAX_RULE_WIDTH = 3.2  # points; a wider shape is shading
MIN_FONT_SIZE = 1.5  # points; nobody can read smaller text, so it counts as hidden
#: The least difference in any of red, green and blue, out of 255, that a reader sees.
MIN_CONTRAST = 16
# Each of these is compared with many words, so a page that has more keeps only this many.
MAX_AREAS = 2000
_WHITE: tuple[int, ...] = (255, 255, 255)
_WEB_ADDRESS = re.compile(rb"https?://[!-;=?-~]+")
# The `Contents` of other kinds, such as links, describe them to a screen reader.
_COMMENT_KINDS = ("TEXT", "FREETEXT", "HIGHLIGHT", "UNDERLINE", "SQUIGGLY", "STRIKEOUT", "CARET")
_COMMENTS = {getattr(raw, f"FPDF_ANNOT_{kind}") for kind in _COMMENT_KINDS}
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class _Area(NamedTuple):
    rect: Rect
    #: None for a picture or a gradient.
    colour: tuple[int, ...] | None
    #: How many text objects are drawn before it.
    texts_before: int
    is_rectangle: bool = False


class WordFinder:
    """Finds words by where their middles are."""

    def __init__(self, words: list[Word]) -> None:
        self.words = sorted(words, key=lambda word: word.y - 0.3 * word.font.size)
        self._heights = [word.y - 0.3 * word.font.size for word in self.words]

    def within(self, left: float, top: float, right: float, bottom: float) -> list[Word]:
        level = self.words[bisect_left(self._heights, top) : bisect_left(self._heights, bottom)]
        return [word for word in level if 2 * left <= word.left + word.right <= 2 * right]


class Graphics:
    """The paths and pictures of one page."""

    def __init__(self, layer: TextLayer) -> None:
        self._layer = layer
        self._texts: list[Handle] = []
        self._strokes: list[Rect] = []
        self._areas: list[_Area] = []
        self._floats, self._ints = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
        self._float_slots = [ctypes.byref(self._floats, 4 * slot) for slot in range(4)]
        self._int_slots = [ctypes.byref(self._ints, 4 * slot) for slot in range(4)]
        page = ctypes.byref(layer.page.raw.contents)
        self._read(list(map(fast.FPDFPage_GetObject, repeat(page), range(fast.FPDFPage_CountObjects(page)))), None)
        layer.restore_lone_characters(self._texts)

    def _read(self, objects: list[Handle], matrix: pypdfium2.PdfMatrix | None) -> None:
        kinds, start = list(map(fast.FPDFPageObj_GetType, objects)), 0
        for index in [index for index, kind in zip(count(), kinds) if kind != raw.FPDF_PAGEOBJ_TEXT]:
            self._texts += objects[start:index]
            start, handle = index + 1, objects[index]
            if kinds[index] == raw.FPDF_PAGEOBJ_FORM:
                inner = map(fast.FPDFFormObj_GetObject, repeat(handle), range(fast.FPDFFormObj_CountObjects(handle)))
                self._read(list(inner), _matrix(handle, matrix))
                continue
            fast.FPDFPageObj_GetBounds(handle, *self._float_slots)
            left, bottom, right, top = matrix.on_rect(*self._floats) if matrix else self._floats[:]
            if not abs(left) + abs(top) + abs(right) + abs(bottom) < MAX_COORDINATE:
                continue
            if kinds[index] == raw.FPDF_PAGEOBJ_PATH:
                self._read_path(handle, (left, top, right, bottom), matrix)
            else:
                self._areas.append(_Area((left, top, right, bottom), None, len(self._texts)))
        self._texts += objects[start:]

    def _read_path(self, path: Handle, rect: Rect, outer: pypdfium2.PdfMatrix | None) -> None:
        fast.FPDFPath_GetDrawMode(path, *self._int_slots[:2])
        filled, stroked = self._ints[:2]
        is_painted = filled and fast.FPDFPageObj_GetFillColor(path, *self._int_slots) and self._ints[3]
        colour = tuple(self._ints[:3]) if is_painted else None
        if rect[2] - rect[0] < MAX_RULE_WIDTH or rect[1] - rect[3] < MAX_RULE_WIDTH:
            # A pale strip in the colour of the shading before it is more of that shading.
            is_shading = colour and self._areas and colour == self._areas[-1].colour and 150 < min(colour) < 255
            self._strokes += [rect] if stroked or not is_shading else []
            return
        size = fast.FPDFPath_CountSegments(path)
        if colour:
            self._areas.append(_Area(rect, colour, len(self._texts), size <= 5))
        if not stroked and size <= 5:
            return
        # The straight edges of an outline are rules. So are those of a filled shape, which may be a whole grid.
        matrix, points = _matrix(path, outer), []
        for segment in map(fast.FPDFPath_GetPathSegment, repeat(path), range(size)):
            if (kind := fast.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_BEZIERTO and not stroked:
                return
            fast.FPDFPathSegment_GetPoint(segment, *self._float_slots[:2])
            points.append((*matrix.on_point(*self._floats[:2]), kind))
        for (x1, y1, _), (x2, y2, kind) in pairwise(points):
            if kind == raw.FPDF_SEGMENT_LINETO and min(abs(x1 - x2), abs(y1 - y2)) < 1:
                self._strokes.append((min(x1, x2), max(y1, y2), max(x1, x2), min(y1, y2)))

    def ruling(self, turn: int) -> Ruling:
        boxes = [self._layer.upright(rect, turn) for rect in set(self._strokes)]
        shaded = (area.rect for area in self._areas if area.is_rectangle and area.colour != _WHITE)
        shades = [self._layer.upright(rect, turn) for rect in shaded]
        return Ruling(
            merge_rules([Rule((t + b) / 2, x, r) for x, t, r, b in boxes if r - x > b - t]),
            merge_rules([Rule((x + r) / 2, t, b) for x, t, r, b in boxes if r - x <= b - t]),
            _outline(shades),
        )

    def is_picture(self, characters: int) -> bool:
        """Whether the page shows something, but not as text. A scan may still have a stamp or a page number on it."""
        if not characters:
            return bool(self._areas or self._strokes)
        return characters < 100 and sum(self._share(area) for area in self._areas if not area.colour) > 0.5

    def has_figure(self) -> bool:
        """Whether pictures, or shapes other than the rectangles of a table, cover more of the page than a logo does."""
        return sum(self._share(area) for area in self._areas if not area.is_rectangle) > 0.04

    def _share(self, area: _Area) -> float:
        page, (left, top, right, bottom) = self._layer.extent(0), area.rect
        return (right - left) * (top - bottom) / max(page.right * page.bottom, 1)

    def hidden(self, finder: WordFinder, turn: int | None) -> set[Word]:
        """The words that a reader does not see. Where colours and boxes leave a doubt, the page's picture decides."""
        words, (_, _, width, height) = finder.words, self._layer.extent(turn)
        outside = {w for w in words if not (w.right > 0 < w.y < height + 0.7 * w.font.size and w.left < width)}
        hidden = outside | {word for word in words if word.font.size < MIN_FONT_SIZE}
        doubtful = self._without_contrast(finder, turn)
        for word in words:
            if not word.spaced and self._is_clipped(word, turn):  # to ask about every word would take too long
                doubtful.update(finder.within(word.left, word.y - word.font.size / 2, word.left + 2000, word.y)[:100])
        if unpainted := {word for word in words if not word.font.colour}:
            unpainted -= self._over_scans(finder, turn)
            # Where most text is unpainted, it may stand for letters that are drawn as shapes.
            (doubtful if 2 * len(unpainted) > len(words) else hidden).update(unpainted)
        return hidden | self._without_ink(doubtful - hidden, turn)

    def _is_clipped(self, word: Word, turn: int | None) -> bool:
        """Whether a word lies outside the last path that clips it. PDFium drops a rectangle that cuts off nothing."""
        clip = fast.FPDFPageObj_GetClipPath(self._layer.object_at(word.index))
        last, points = fast.FPDFClipPath_CountPaths(clip) - 1, []
        for index in range(min(fast.FPDFClipPath_CountPathSegments(clip, last), 100)) if last >= 0 else ():
            fast.FPDFPathSegment_GetPoint(fast.FPDFClipPath_GetPathSegment(clip, last, index), *self._float_slots[:2])
            points.append(self._floats[:2])
        if not points:
            return False
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = self._layer.upright((min(xs), max(ys), max(xs), min(ys)), turn)
        return not (left < word.right and word.left < right and top < word.y and word.y - word.font.size / 2 < bottom)

    def _over_scans(self, finder: WordFinder, turn: int | None) -> set[Word]:
        """The words of an OCR layer: they lie on a large picture that has little visible text on it."""
        found = set()
        for area in [area for area in self._areas if not area.colour and self._share(area) > 0.1][:MAX_AREAS]:
            words = finder.within(*self._layer.upright(area.rect, turn))
            if 5 * sum(bool(word.font.colour) for word in words) < max(len(words), 50):
                found.update(words)
        return found

    def _without_contrast(self, finder: WordFinder, turn: int | None) -> set[Word]:
        """The words that have the colour of what lies under them, or that a rectangle is drawn over."""
        colours = {font.colour for font in {word.font for word in finder.words}}
        shades = {_WHITE, *(area.colour for area in self._areas[:MAX_AREAS])}
        alike = {(shade, colour) for shade in shades for colour in colours if _is_alike(shade, colour)}
        areas = [area for area in self._areas if alike or (area.texts_before and area.is_rectangle)][:MAX_AREAS]
        order = {text.value: index for index, text in enumerate(self._texts)} if areas else {}
        covered, backgrounds = set(), dict.fromkeys(finder.words, _WHITE) if alike else {}
        for area in areas:
            for word in finder.within(*self._layer.upright(area.rect, turn)):
                if not area.texts_before or order.get(self._layer.object_at(word.index).value, 0) >= area.texts_before:
                    backgrounds[word] = area.colour or ()
                elif area.is_rectangle and word.font.colour:
                    covered.add(word)
        return covered | {word for word, under in backgrounds.items() if (under, word.font.colour) in alike}

    def _without_ink(self, words: set[Word], turn: int | None) -> set[Word]:
        """Draw the page with no other text, and return the words whose place is all of one colour."""
        if not words:
            return words
        page, extent = self._layer.page, self._layer.extent(turn)
        shown = {self._layer.object_at(word.index).value for word in words}
        for text in self._texts:
            fast.FPDFPageObj_SetIsActive(text, text.value in shown)
        scale = min(1.5, 2000 / max(extent.right, extent.bottom, 1))
        rotation = (90 * (turn or 0) - page.get_rotation()) % 360
        bitmap = page.render(scale, rotation, grayscale=True, draw_annots=False, may_draw_forms=False)
        pixels, stride = bytes(bitmap.buffer), bitmap.stride

        def is_blank(word: Word) -> bool:
            left, right = max(int(scale * word.left + 1), 0), min(int(scale * word.right), bitmap.width)
            rows = range(max(int(scale * (word.y - 0.6 * word.font.size)), 0), min(int(scale * word.y), bitmap.height))
            starts = [row * stride for row in rows[:: len(rows) // 12 + 1]]
            shades = b"".join(pixels[start + left : start + right] for start in starts)
            return bool(shades) and max(shades) - min(shades) < MIN_CONTRAST

        blank = set(filter(is_blank, words))
        # A word too small to sample, such as a full stop, goes the way of the others in its colour.
        inked = {word.font for word in words - blank if word.right - word.left > word.font.size}
        return blank | {word for word in words if word.font not in inked and len(blank) > len(words) / 2}


def _is_alike(one: tuple[int, ...] | None, other: tuple[int, ...] | None) -> bool:
    return bool(one and other and all(abs(a - b) < MIN_CONTRAST for a, b in zip(one, other, strict=True)))


def _matrix(handle: Handle, outer: pypdfium2.PdfMatrix | None) -> pypdfium2.PdfMatrix:
    fast.FPDFPageObj_GetMatrix(handle, ctypes.byref(matrix := raw.FS_MATRIX()))
    own = pypdfium2.PdfMatrix.from_raw(matrix)
    return own.multiply(outer) if outer else own


def merge_rules(rules: list[Rule]) -> list[Rule]:
    """Join the strokes that make one line, since files draw a border cell by cell, or a dash at a time."""
    merged: list[Rule] = []
    for bundle in runs(sorted(rules), lambda bundle, rule: rule.at - bundle[0].at < 1.6):
        at, (_, start, end) = bundle[0].at, min(bundle, key=attrgetter("start"))
        for rule in sorted(bundle, key=attrgetter("start")):
            if rule.start > end + 2:
                merged.append(Rule(at, start, end))
                start = rule.start
            end = max(end, rule.end)
        merged.append(Rule(at, start, end))
    merged = [rule for rule in merged if rule.end - rule.start > 4]
    return merged if len(merged) < MAX_AREAS else []  # that many are a drawing


def _outline(shades: list[Box]) -> list[Rule]:
    """The upper and lower edges of shading, but for those of a box within another, as Word draws for each line."""
    edges: list[Rule] = []
    outer = Box(0, 0, 0, 0)
    for box in shades:
        is_level = outer.top - 1 < box.top and box.bottom < outer.bottom + 1
        if not (is_level and -1 < box.left - outer.left < 10 and -1 < outer.right - box.right < 10):
            edges += Rule(box.top, box.left, box.right), Rule(box.bottom, box.left, box.right)
            outer = box
    return merge_rules(edges)


def mark_struck(finder: WordFinder, rules: list[Rule]) -> None:
    """Mark the words that a rule runs through. One that goes on past them belongs to a table or a chart."""
    for at, start, end in rules:
        words = [w for w in finder.within(start, at - 3, end, at + 3) if 0.15 < (w.y - at) / w.font.size < 0.5]
        if sum(word.right - word.left for word in words) > 0.7 * (end - start):
            for word in words:
                word.struck = start < word.left + word.font.size and word.right - word.font.size < end


def watermarks(finder: WordFinder) -> Iterator[Word]:
    """Very large words that lie across small ones."""
    for word in [word for word in finder.words if word.font.size > 30][:100]:
        under = finder.within(word.left, word.y - 0.65 * word.font.size, word.right, word.y)
        if any(2.5 * other.font.size < word.font.size for other in under):
            yield word


class Annotations(NamedTuple):
    #: The values of form fields, as words in their places.
    values: list[Word]
    comments: list[str]
    #: Each link's address, and the words that it covers.
    links: list[tuple[str, list[Word]]]


def read_annotations(layer: TextLayer, finder: WordFinder) -> Annotations:
    """Read what is not in the text layer, and mark the words that are linked."""
    found, page, rect = Annotations([], [], []), layer.page, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        is_placed = raw.FPDFAnnot_GetRect(annotation, rect) and abs(rect.left) + abs(rect.top) < MAX_COORDINATE
        if is_placed and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            box = layer.upright((left, top, right, bottom), layer.turn)
            near = finder if index < MAX_AREAS else WordFinder([])
            if kind == raw.FPDF_ANNOT_LINK and (url := _address(page, annotation)):
                found.links.append((url, words := near.within(*box)))
                for word in words:
                    word.url = url
            elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
                found.values.extend(_field_value((page.formenv, annotation), box, near))
            elif kind in _COMMENTS and (text := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")):
                found.comments.append(text)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _address(page: pypdfium2.PdfPage, annotation: object) -> str:
    address, action = ctypes.create_string_buffer(2048), raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    size = raw.FPDFAction_GetURIPath(page.pdf, action, address, len(address))
    return address.value.decode() if 0 < size <= len(address) and _WEB_ADDRESS.fullmatch(address.value) else ""


def _field_value(field: tuple[Any, Any], box: Box, finder: WordFinder) -> Iterator[Word]:
    """A field's value, as a word beside its label. With no words near it, it brings its own name."""
    size = min(max(box.bottom - box.top, 6), 10)
    beside = finder.within(box.left - 250, box.top - 2, box.right + 100, box.bottom + 2)
    if raw.FPDFAnnot_GetFormFieldType(*field) in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        value = "☑" if raw.FPDFAnnot_IsChecked(*field) else "☐"
    elif not (value := _string(raw.FPDFAnnot_GetFormFieldValue, *field)):
        return
    if not beside and not finder.within(box.left, box.top - 15, box.right, box.top):
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, *field)
        value = f"{name or _string(raw.FPDFAnnot_GetFormFieldName, *field)}: {value}"
    label = min(beside, key=lambda word: max(box.left - word.right, word.left - box.right), default=None)
    y, size = (label.y, label.font.size) if label else (box.top + size, size)
    yield Word(value, box.left + 1, min(box.right - 1, box.left + size * len(value)), y, Font(size), spaced=True)


def _string(get: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked once for the size, and again for the text."""
    buffer = ctypes.create_string_buffer(get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return one_line(buffer.raw[:-2].decode("utf-16-le", "replace"))
