"""Reads a page's text layer as lines, each with its place and its font.

A call into PDFium for every character would take longer than all else together, so only a few of each line are asked.
"""

import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from ...text.clean import one_line
from ..document import Link
from .model import Grid, Line, Style
from .script import CHINESE, SOFT_HYPHEN, columns

#: The least gap between two cells of a table, in font sizes.
_CELL_GAP = 0.5
# PDFium ends a line with CRLF, or with U+FFFE in place of a hyphen at its end. A lone CR may be TeX's "fl".
_LINE = re.compile(r"[^ \r\n\ufffe](?:[^\r\n\ufffe]+|\r(?!\n))*+\ufffe?")
_WEB_ADDRESS = re.compile(rb"https?://[!-~]+")
_FIRST_LETTER, _LAST_LETTER = re.compile(r"\w"), re.compile(r".*(\w)")
_SPACES = " \t\xa0\u3000"  # Python's own idea of a space takes in TeX's ligatures
_SPACE = re.compile(r"(?<=\S)[ \t\xa0]+(?=\S)")
# A number that may be a power, or a space that may be stray.
_DOUBTFUL = re.compile(rf"(?<=\S)[-−+]?\d+|(?<=[{CHINESE}]) (?=[{CHINESE}“”])|(?<=[“”]) (?=[{CHINESE}])")
_DIGIT = re.compile("[0-9]")
_CHINESE_PAIR = re.compile(f"[{CHINESE}]{{2}}")
_RAISED = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|cmb10|sf[bs]x|[-.](?:bd|b|w[6-9])(?:cn|it?)?$|(?-i:T[BZ]$)", re.I)
_ITALIC = re.compile(r"ital|obli|slant|cmti|cmsl|sfti|[-.]it?$", re.I)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|typewriter|menlo|nimbusmon|cms?l?tt|sftt|txtt|t1xtt|code", re.I)


class _Font(NamedTuple):
    size: float
    y: float
    style: Style
    face: bytes


class TextLayer:
    """The characters of one page."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        if raw.FPDFPage_GetRotation(page) < 0:
            raise pypdfium2.PdfiumError("The object is not a page.")
        self._layer = page.get_textpage()
        self._handle = self._layer.raw
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self._rotation, self._page_width = page.get_rotation(), page.get_width()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
        self._rect, self._colour = raw.FS_RECTF(), [ctypes.c_uint() for _ in "rgba"]

    def lines(self, grids: Sequence[Grid] = ()) -> list[Line]:
        """A line is split at its gaps if it is in a table, is sparse, or runs off the page."""
        lines: list[Line] = []
        for match in _LINE.finditer(self._text()):
            if not (text := match[0].rstrip(_SPACES)):
                continue
            line = self._line(text, match.start())
            inside = [grid for grid in grids if grid.box.distance(line.box)[1] < 0]
            pieces = [line]
            if line.upright and (inside or _is_sparse(line) or line.left < 0 or line.right > self._page_width):
                edges = [edge for grid in inside for edge in grid.edges_at(line)]
                pieces = self._split(text, match.start(), line.size, edges) or pieces
            if lines and _continues(lines[-1], pieces[0]):
                _extend(lines[-1], pieces.pop(0))
            lines += pieces
        return lines

    def links(self) -> Iterator[Link]:
        """The links to web pages, each with the words that it covers."""
        page, position, link = self._layer.page, ctypes.c_int(), raw.FPDF_LINK()
        address, rect = ctypes.create_string_buffer(2048), self._rect
        while raw.FPDFLink_Enumerate(page, position, link):
            size = raw.FPDFAction_GetURIPath(page.pdf, raw.FPDFLink_GetAction(link), address, len(address))
            if 0 < size <= len(address) and _WEB_ADDRESS.fullmatch(address.value):
                raw.FPDFLink_GetAnnotRect(link, rect)
                words = self._layer.get_text_bounded(rect.left, rect.bottom, rect.right, rect.top)
                yield Link(one_line(words), address.value.decode())

    def _split(self, text: str, start: int, size: float, cell_edges: list[float]) -> list[Line]:
        """The parts of a line between its wide spaces, and those that a cell starts in. Empty if there are none."""
        cuts = [0]
        for space in _SPACE.finditer(text):
            left, right = self._gap(start + space.start() - 1, start + space.end())
            if abs(right - left) > _CELL_GAP * size or any(left < edge < right + 1 for edge in cell_edges):
                cuts.append(space.end())
        spans = pairwise([*cuts, len(text)]) if cuts[1:] else ()
        return [self._line(text[begin:end].rstrip(_SPACES), start + begin) for begin, end in spans]

    def _text(self) -> str:
        """The text, with each character at the index that PDFium knows it by."""
        count = self._layer.count_chars()
        text: str = self._layer.get_text_range() if count else ""
        if len(text) == count:
            return text
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(
            "\ufffe" if code == 2 and raw.FPDFText_IsHyphen(self._handle, index) else chr(min(code, 0x10FFFF))
            for index, code in enumerate(codes)
        )

    def _line(self, text: str, start: int) -> Line:
        (x1, y1), (x2, y2) = self._origin(start), self._origin(start + len(text) - 1)
        # What is drawn in one go, as most lines are, has one font and one baseline.
        uniform = raw.FPDFText_CountRects(self._handle, start, len(text)) == 1
        size, y, style, face = self._font(start, y1) if uniform else self._main_font(text, start, y1)
        upright = abs(y2 - y1) <= max(abs(x2 - x1), size)
        left, right = min(x1, x2), max(x1, x2) + self._width(start + len(text) - 1)
        advance = max(right - left, abs(y2 - y1)) / len(text)
        if size < 2 and advance > size:  # a bitmap font may state its size in units of its own
            size = 2 * advance

        def settled(doubt: re.Match[str]) -> str:
            if doubt[0] == " ":
                spread = len(text) > 20 or text.count(" ") > len(text) // 3
                return "" if spread and self._is_stray(start + doubt.start(), size) else " "
            return self._with_power(doubt, start, size) if upright and not uniform else doubt[0]

        if not text.isascii() or (not uniform and _DIGIT.search(text)):  # many times faster than `_DOUBTFUL`
            text = _DOUBTFUL.sub(settled, text)
        return Line(text.replace("\ufffe", SOFT_HYPHEN), left, right, y, max(size, 1), style, upright, face)

    def _main_font(self, text: str, start: int, first_y: float) -> _Font:
        """The font in mid-line. A style counts only if the line's ends have it too."""
        first = _FIRST_LETTER.search(text)
        middle = _FIRST_LETTER.search(text, len(text) // 2) or first
        font = self._font(start + (middle.start() if middle else 0))
        if not (first and (any(font.style) or font.y != first_y) and (last := _LAST_LETTER.match(text))):
            return font
        fonts = sorted([self._font(start + first.start()), font, self._font(start + last.start(1))])
        return fonts[1]._replace(style=Style(*map(all, zip(*(font.style for font in fonts), strict=True))))

    def _is_stray(self, index: int, size: float) -> bool:
        """Whether PDFium made up a space, between Chinese characters that are only spread to fill the line."""
        left, right = self._gap(index - 1, index + 1)
        return bool(raw.FPDFText_IsGenerated(self._handle, index)) and right - left < 0.7 * size

    def _gap(self, before: int, after: int) -> tuple[float, float]:
        return self._origin(before)[0] + self._width(before), self._origin(after)[0]

    def _with_power(self, number: re.Match[str], start: int, size: float) -> str:
        """Write raised digits as such, since 10⁴ is not 104."""
        before = self._origin(start + number.start() - 1)[1]
        if not 0.2 * size < before - self._origin(start + number.end() - 1)[1] < 0.7 * size:
            return number[0]
        return "".join(
            digit.translate(_RAISED) if before - self._origin(start + index)[1] > 0.2 * size else digit
            for index, digit in enumerate(number[0], number.start())
        )

    def _font(self, index: int, y: float | None = None) -> _Font:
        raw.FPDFText_GetMatrix(self._handle, index, self._matrix)
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d)
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        face = self._name.value.rpartition(b"+")[2]  # before the plus is a random tag
        raw.FPDFText_GetFillColor(self._handle, index, *self._colour)
        red, green, blue, _ = self._colour
        coloured = abs(red.value - green.value) + abs(green.value - blue.value) > 40
        return _Font(size, self._origin(index)[1] if y is None else y, _style(face, coloured), face)

    def _width(self, index: int) -> float:
        raw.FPDFText_GetLooseCharBox(self._handle, index, self._rect)
        sideways = self._rotation in (90, 270)
        return float(abs(self._rect.top - self._rect.bottom if sideways else self._rect.right - self._rect.left))

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        match self._rotation:
            case 90:
                return y - self._bottom, x - self._left
            case 180:
                return self._right - x, y - self._bottom
            case 270:
                return self._top - y, self._right - x
        return x - self._left, self._top - y


@lru_cache(256)
def _style(font_name: bytes, coloured: bool) -> Style:
    """A font's name tells its style more surely than its flags."""
    name = font_name.decode("latin-1").replace("Unicode", "")
    return Style(bool(_BOLD.search(name)), bool(_MONOSPACED.search(name)), bool(_ITALIC.search(name)), coloured)


def _is_sparse(line: Line) -> bool:
    """Whether a line is wider than its characters would need, which is about half the font's size for each."""
    needed = 0.7 if line.style.monospaced else 0.45 if len(line.text) < 25 else 0.54
    return line.right - line.left > columns(line.text) * line.size * needed


def _continues(line: Line, piece: Line) -> bool:
    """PDFium also breaks a line where it steps up or down, as at a footnote's mark or in a formula."""
    return line.is_level_with(piece) and -1 < (piece.left - line.right) / max(line.size, piece.size) < _CELL_GAP


def _extend(line: Line, piece: Line) -> None:
    if line.y - piece.y > 0.2 * line.size and piece.size < line.size:
        piece.text = re.sub(r"^[-−+]?\d+\b", lambda power: power[0].translate(_RAISED), piece.text)
    least_space = 0.7 if _CHINESE_PAIR.fullmatch(line.text[-1] + piece.text[0]) else 0.15
    line.extend(piece, " " if piece.left - line.right > least_space * max(line.size, piece.size) else "")
