"""Reads a page's words from PDFium, each with its place and its font.

Calls into PDFium are most of the cost. So they are made in batches, and a plain word is asked only about its two ends.
"""

import ctypes
import math
import re
import struct
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, compress, count, groupby, pairwise, repeat
from typing import Any, cast

import pypdfium2
from pypdfium2 import raw

from ...text.clean import visible
from .lines import RIGHT_TO_LEFT, SOFT_HYPHEN, UNSPACED, Font, Style, Word
from .model import UNKNOWN, Box

#: No page reaches this far, and beyond it numbers may be infinite.
MAX_COORDINATE = 1e7
#: Left, top, right and bottom in the file's own coordinates, where y rises.
Rect = tuple[float, float, float, float]
#: The address of a character's font, its rendering mode, and its colour.
Paint = tuple[int, int, bytes]

# PDFium ends a line with CRLF, or with U+FFFE in place of a hyphen at its end. A lone CR may be TeX's "fl", and
# Python's own idea of a space takes in TeX's other ligatures.
_WORD = re.compile(r"((?:[^ \t\xa0\u2000-\u200a\u3000\r\n\ufffe]++|\r(?!\n))++\ufffe?)")
# A number, or a longer word with no digit, has nothing raised or lowered in its middle.
_PLAIN = re.compile(r"[$(]*[\d,.]*\d|\$?\(?\d++[,.]\d[\d,.]*+[)%]*|[A-Za-z(),.:;’“”/-]{4,}|[A-Za-z]{2}[,.]|.", re.ASCII)
_SELDOM_SPACED = re.compile(f"[{UNSPACED}\u0900-\u0dff“”,.)]")
_FORWARD = re.compile(r"[A-Za-z\d]+(?:[.,:/-][A-Za-z\d]+)*")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|cmb10|sf[bs]x|[-.](?:bd|b|w[6-9])(?:cn|it?)?$|(?-i:T[BZ]$)", re.I)
_ITALIC = re.compile(r"ital|obli|slant|cmti|cmsl|sfti|[-.]it?$", re.I)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|typewriter|menlo|nimbusmon|cms?l?tt|sftt|txtt|t1xtt|code", re.I)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class Handle(ctypes.c_void_p):
    """A pointer that ctypes leaves as it is, ready for the next call."""


class _Unchecked:
    """PDFium's functions without ctypes' conversion of their arguments, which takes longer than the calls themselves.

    They must be given only ints, handles and references.
    """

    def __getattr__(self, name: str) -> Callable[..., Any]:
        function = getattr(raw, name)
        result = Handle if hasattr(function.restype, "contents") else function.restype
        bare = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
        bare.argtypes = None  # type: ignore[assignment]
        setattr(self, name, bare)
        return bare


fast = _Unchecked()


class TextLayer:
    """The characters of one page."""

    def __init__(self, page: pypdfium2.PdfPage) -> None:
        if (rotation := raw.FPDFPage_GetRotation(page)) < 0:
            raise pypdfium2.PdfiumError("The object is not a page.")
        self.page = page
        self._left, self._bottom, self._right, self._top = page.get_bbox()
        self._matrix, self._colour = raw.FS_MATRIX(), ctypes.create_string_buffer(16)
        self._channels = [ctypes.byref(self._colour, 4 * channel) for channel in range(4)]
        self._fonts: dict[object, tuple[Font, float]] = {}
        self._alike: dict[object, Font] = {}
        # PDFium orders characters as the page is shown, so it must be shown with its text upright.
        self._load(rotation)
        size = self._layer.count_chars()
        turns = Counter(self._turn(index) for index in range(0, size, size // 15 + 1) if self.object_at(index))
        #: The quarter turns of most of the text.
        self.turn = max(range(4), key=lambda turn: (turns[turn], turn == rotation))
        if self.turn != rotation:
            self._load(self.turn)

    def _load(self, turn: int) -> None:
        if (rotation := self.page.get_rotation()) != 90 * turn:
            self.page.set_rotation(90 * turn)
        self._layer = self.page.get_textpage()
        self._handle = ctypes.byref(self._layer.raw.contents)
        if rotation != 90 * turn:
            self.page.set_rotation(rotation)

    def restore_lone_characters(self, texts: list[Handle]) -> None:
        """Bring back the characters that are drawn singly in a Chinese font that neither the file nor this machine has.

        They have no outline, and PDFium leaves out a text object of no width. A stroke's width counts towards it.
        """
        fonts = list(map(bytes, map(fast.FPDFTextObj_GetFont, texts)))
        absent = set(filter(_is_unembedded_cjk, set(fonts)))
        left, other, right, restored = ctypes.c_float(), ctypes.c_float(), ctypes.c_float(), False
        for handle in compress(texts, map(absent.__contains__, fonts)) if absent else ():
            raw.FPDFPageObj_GetBounds(text := ctypes.cast(handle, raw.FPDF_PAGEOBJECT), left, other, right, other)
            if right.value - left.value < 0.01:
                mode, restored = raw.FPDFTextObj_GetTextRenderMode(text), True
                raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
                raw.FPDFPageObj_SetStrokeWidth(text, 1)
                raw.FPDFPageObj_Transform(text, 1, 0, 0, 1, 0, 0)  # this measures it again
                raw.FPDFTextObj_SetTextRenderMode(text, mode)
        if restored:
            self._load(self.turn)

    def upright(self, rect: Rect, turn: int | None) -> Box:
        """Where a rectangle is, once the page is turned for text of this direction."""
        left, top, right, bottom = rect
        match turn:
            case 1:
                return Box(bottom - self._bottom, left - self._left, top - self._bottom, right - self._left)
            case 2:
                return Box(self._right - right, bottom - self._bottom, self._right - left, top - self._bottom)
            case 3:
                return Box(self._top - top, self._right - right, self._top - bottom, self._right - left)
        return Box(left - self._left, self._top - top, right - self._left, self._top - bottom)

    def extent(self, turn: int | None) -> Box:
        return self.upright((self._left, self._top, self._right, self._bottom), turn)

    def object_at(self, index: int) -> Handle:
        """The text object that draws a character."""
        return cast(Handle, fast.FPDFText_GetTextObject(self._handle, index))

    def words(self) -> list[Word]:
        """In the order that the file draws them."""
        parts = _WORD.split(self._text())
        offsets = list(accumulate(map(len, parts)))
        texts, starts, gaps = parts[1::2], offsets[:-1:2], parts[::2]
        firsts, lasts = self._rects(starts), self._rects([end - 1 for end in offsets[1::2]])
        paints = self._paints(starts)
        words: list[Word] = []
        x, before, font, y, size = self._left, None, Font(1), 0.0, 1.0
        for text, start, gap, (left, top, _, bottom), (_, last_top, right, last_bottom), paint, next_paint in zip(
            texts, starts, gaps, firsts, lasts, paints, paints[1:] + paints[:1], strict=False
        ):
            if (paint, top, bottom) != before:
                before, key = (paint, top, bottom), (paint, (top - bottom) // 0.02)
                font, descent = self._fonts.get(key) or self._font(start, key)
                y, size = self._top - bottom - descent, font.size if font.turn == 0 else math.inf
            is_ascii, length = text.isascii(), len(text)
            spaced = " " in gap and ((is_ascii and text >= "0") or not self._is_stray(text, start))
            if (
                top == last_top
                and bottom == last_bottom
                and 0.33 * length - 0.2 < (right - left) / size < 0.75 * length + 0.3
                and ((is_ascii and text.isalpha()) or _PLAIN.fullmatch(text) or self._is_level(text, start))
                and (paint == next_paint or [paint] == self._paints([start + length - 1]))
            ):
                words.append(Word(text, left - x, right - x, y, font, start, spaced))
            else:
                words += self._pieces(text, start, font, spaced, paint if paint != next_paint else None)
        for word in [word for word in words if not abs(word.left) + abs(word.right) + abs(word.y) < MAX_COORDINATE]:
            word.left = word.right = word.y = -1
        if not all(font.face for font in self._alike.values()):
            _mark_monospaced(words)
        if self.turn == 0:
            _turn_vertical_writing(words, self._right - self._left)
        return words

    def _text(self) -> str:
        """The text, with each character at the index that PDFium knows it by."""
        size = self._layer.count_chars()
        text: str = self._layer.get_text_range() if size else ""
        if len(text) == size:
            return text
        codes = map(fast.FPDFText_GetUnicode, repeat(self._handle), range(size))
        return "".join(
            "\ufffe" if code == 2 and raw.FPDFText_IsHyphen(self._layer, index) else chr(min(code, 0x10FFFF))
            for index, code in enumerate(codes)
        )

    def _rects(self, indexes: Sequence[int]) -> list[Rect]:
        buffer = (ctypes.c_float * (4 * len(indexes)))()
        slots = map(ctypes.byref, repeat(buffer), count(0, 16))
        list(map(fast.FPDFText_GetLooseCharBox, repeat(self._handle), indexes, slots))
        return list(struct.iter_unpack("4f", buffer))

    def _origins(self, indexes: Sequence[int]) -> list[tuple[float, float]]:
        buffer = (ctypes.c_double * (2 * len(indexes)))()
        xs, ys = (map(ctypes.byref, repeat(buffer), count(offset, 16)) for offset in (0, 8))
        list(map(fast.FPDFText_GetCharOrigin, repeat(self._handle), indexes, xs, ys))
        return list(struct.iter_unpack("2d", buffer))

    def _paints(self, indexes: Iterable[int]) -> list[Paint]:
        """How each of these characters is drawn."""
        paints, last, paint = [], None, (0, 0, b"")
        colour, (red, green, blue, alpha) = self._colour, self._channels
        for handle in map(fast.FPDFText_GetTextObject, repeat(self._handle), indexes):
            if handle.value != last:
                last = handle.value
                fast.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
                paint = fast.FPDFTextObj_GetFont(handle).value, fast.FPDFTextObj_GetTextRenderMode(handle), colour.raw
            paints.append(paint)
        return paints

    def _is_level(self, text: str, start: int) -> bool:
        return text.isascii() and len({rect[1] for rect in self._rects(range(start, start + len(text)))}) == 1

    def _is_stray(self, text: str, start: int) -> bool:
        """Whether PDFium may have made up the space before a comma, or before Chinese that is only spread out."""
        return bool(_SELDOM_SPACED.match(text) and fast.FPDFText_IsGenerated(self._handle, start - 1))

    def _pieces(self, text: str, start: int, font: Font, spaced: bool, ending: Paint | None) -> Iterator[Word]:
        """Look at each character of a word, and cut it where they step up, step down, stand apart or change colour.

        `ending` is the word's paint, if the next word has another.
        """
        indexes, turn, size = range(start, start + len(text)), font.turn, font.size
        rects, origins = self._rects(indexes), self._origins(indexes)
        if turn is None:
            lefts, tops, rights, bottoms = zip(*rects, strict=True)
            box = self.upright((min(lefts), max(tops), max(rights), min(bottoms)), 0)
            yield Word(text, box.left, box.right, (box.top + box.bottom + size) / 2, font, start, spaced)
            return
        if not text.isascii() and RIGHT_TO_LEFT.search(text):
            y = self.upright(origins[0] * 2, turn).bottom
            yield from _backward_words(text, [self.upright(rect, turn) for rect in rects], y, font, start)
            return
        boxes = [self.upright(rect, turn) for rect in rects] if turn else rects
        heights = [origin[1 - turn % 2] for origin in origins]
        paints = self._paints(indexes) if ending and self._paints(indexes[-1:]) != [ending] else [ending] * len(text)
        # A letter that is drawn twice, for a shadow or for bold, counts once. A ligature's letters share one object.
        twins, cuts = set(), []
        for at in range(1, len(text)):
            is_on_top = text[at] == text[at - 1] and math.dist(origins[at], origins[at - 1]) < 0.12 * size
            is_near = -1.2 * size < boxes[at][0] - boxes[at - 1][2] < 0.4 * size
            if is_on_top and self.object_at(start + at).value != self.object_at(start + at - 1).value:
                twins.add(at)
            elif not is_near or abs(heights[at] - heights[at - 1]) > 0.12 * size or paints[at] != paints[at - 1]:
                cuts.append(at)
        for begin, end in pairwise([0, *cuts, len(text)]):
            if begin or turn:
                key = *self._paints([start + begin]), abs(boxes[begin][1] - boxes[begin][3]) // 0.02, turn
                font = (self._fonts.get(key) or self._font(start + begin, key))[0]
            left, _, _, y = self.upright(origins[begin] * 2, font.turn)
            right = max(self.upright(rects[end - 1], font.turn).right, left)
            piece = "".join(text[at] for at in range(begin, end) if at not in twins) if twins else text[begin:end]
            yield Word(piece, left, right, y, font, start + begin, spaced and not begin)

    def _turn(self, index: int) -> int | None:
        fast.FPDFText_GetMatrix(self._handle, index, ctypes.byref(self._matrix))
        sign = math.copysign(1, fast.FPDFText_GetFontSize(self._handle, index))
        quarters = math.atan2(sign * self._matrix.b, sign * self._matrix.a) / (math.pi / 2)
        return round(quarters) % 4 if math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.08 else None

    def _font(self, index: int, key: object) -> tuple[Font, float]:
        """A character's font, and how far its box reaches below the baseline. They hold for all with the same key."""
        turn, (address, mode, paint) = self._turn(index), self._paints([index])[0]
        size = abs(fast.FPDFText_GetFontSize(self._handle, index)) * math.hypot(self._matrix.c, self._matrix.d)
        fast.FPDFText_GetFontInfo(self._handle, index, name := ctypes.create_string_buffer(128), len(name), None)
        box = self.upright(self._rects([index])[0], turn)
        if (width := box.right - box.left) > 3 * size < 6:  # a bitmap font may state its size in units of its own
            size = next((font.size for font in self._alike.values() if font.face == name.value), max(2 * width, 9))
        *colour, alpha = struct.unpack("4I", paint) if paint else (0, 0, 0, 255)
        if mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP):
            colour, alpha = [255, 255, 255], 255  # the fill says nothing, so the page's picture will be asked
        face = name.value.rpartition(b"+")[2]  # before the plus is a random tag
        style = _style(face, mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
        painted = None if mode in _UNPAINTED or alpha < 8 else tuple(colour)
        fields = max(round(size, 2), 0.01) if size < 1e6 else 0.01, style, face, painted, turn
        font = self._alike.setdefault((fields, face or address), Font(*fields))
        self._fonts[key] = font, box.bottom - self.upright(self._origins([index])[0] * 2, turn).bottom
        return self._fonts[key]


def _is_unembedded_cjk(address: bytes) -> bool:
    font, width = raw.FPDF_FONT.from_buffer_copy(address), ctypes.c_float()
    if not raw.FPDFFont_GetIsEmbedded(font):
        raw.FPDFFont_GetGlyphWidth(font, ord("中"), 1, width)
    return width.value > 0.9


def _backward_words(text: str, boxes: list[Box], y: float, font: Font, start: int) -> Iterator[Word]:
    """Spell Arabic or Hebrew from where its letters stand, since files draw them in either order."""
    order = sorted(range(len(text)), key=lambda index: -boxes[index].right - boxes[index].left)
    gaps = [at for at, (a, b) in enumerate(pairwise(order), 1) if boxes[a].left - boxes[b].right > 0.2 * font.size]
    for begin, end in pairwise([0, *gaps, len(text)]):
        spelled = _FORWARD.sub(lambda run: run[0][::-1], "".join(text[index] for index in order[begin:end]))
        yield Word(spelled, boxes[order[end - 1]].left, boxes[order[begin]].right, y, font, start + order[begin])


def _mark_monospaced(words: list[Word]) -> None:
    """A bitmap font has no name to tell its style by, but in a monospaced one every word's letters are as wide."""
    widths: defaultdict[Font, list[float]] = defaultdict(list)
    for word in words:
        if not word.font.face and len(word.text) > 2 and word.text.isascii() and word.text.isalpha():
            widths[word.font].append((word.right - word.left) / len(word.text))
    for font, some in widths.items():
        if len(some) > 2 and max(some) < 1.04 * min(some):
            font.style = font.style._replace(monospaced=True)


def _turn_vertical_writing(words: list[Word], width: float) -> None:
    """Chinese that runs down the page reads as if the page were turned. `width` is the page's."""

    def is_below(pair: tuple[Word, Word]) -> bool:
        above, word = pair
        aside, down = abs(word.left - above.left) / word.font.size, (word.y - above.y) / word.font.size
        return len(word.text) == 1 and aside < 0.2 and 0.8 < down < 1.16

    runs = groupby(pairwise([word for word in words if word.text > "\u2e80"]), is_below)
    columns = [list(dict.fromkeys(chain.from_iterable(pairs))) for is_column, pairs in runs if is_column]
    if any(len(column) > 7 for column in columns):  # a few may be one cell of a table
        for column in columns:
            size, y = column[0].font.size, width - column[0].left
            font = Font(size, colour=column[0].font.colour, turn=3)
            for word in column:
                word.left, word.right, word.y, word.font = word.y - size, word.y, y, font


@lru_cache(256)
def _style(font_name: bytes, stroked: bool) -> Style:
    """A font's name tells its style more surely than its flags. Chinese fonts are made bold by a stroke."""
    name = font_name.decode("latin-1").replace("Unicode", "")
    bold = stroked or bool(_BOLD.search(name))
    return Style(bold, bool(_MONOSPACED.search(name)), bool(_ITALIC.search(name)))


_LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"]
# TeX's bitmap fonts come with no table of their characters, so we get positions in one of its two text encodings.
_T1 = dict(zip("\x1b\x1c\x1d\x1e\x1f", _LIGATURES, strict=True))
_T1_MARKS = {"\x10": "“", "\x11": "”", "\x12": "„", "\x15": "–", "\x16": "—"}
_OT1 = dict(zip("\x0b\x0c\x0d\x0e\x0f", _LIGATURES, strict=True))
# The same positions hold Greek letters in formulas, so one counts as a ligature only as part of a word.
_IN_WORD = re.compile(
    r"[\x0b-\x0f\x1b-\x1f](?:(?=[a-z]{2})|(?<=[A-Za-z]{2}.)|(?<=[A-Za-z].)(?=[a-z])|(?<=\b[Oo][\x0b\x1b])"
    r"|(?<=[\x0c\x1c])(?=[tx]\b)|(?<=[\x0d\x1d])(?=[yu]\b))"
)
_T1_MARK = re.compile(r"\x10(?=\S)|(?<=\S)\x11|\x12(?=\w\w)|[\x15\x16]")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
# Ligatures, Arabic letters by their shapes, and the radicals that some fonts give for Chinese characters.
_LOOKALIKE = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]")
# The boxes and ticks of the Wingdings fonts, which would otherwise pass for bullets.
_WINGDINGS = {b"Wingdings": dict(zip("\uf06f\uf0a8\uf0fe\uf0fd\uf078\uf0fc\uf0fb", "☐☐☑☒☒✓✗", strict=True))}
_WINGDINGS[b"Wingdings2"] = dict(zip("\uf0a3\uf052\uf053\uf054\uf050\uf04f", "☐☑☒☒✓✗", strict=True))


def is_tex_t1(words: Iterable[Word], default: bool = False) -> bool:
    """The codes for "ff" and "fi", the commonest ligatures, tell TeX's encodings apart."""
    seen = Counter(code for word in words if not word.text.isprintable() for code in _IN_WORD.findall(word.text))
    return seen["\x1c"] + seen["\x1b"] + default / 2 > seen["\x0c"] + seen["\x0b"]


def repair_glyphs(words: list[Word], tex_t1: bool) -> list[Word]:
    """Spell out ligatures, and mark each character that has no meaning as `UNKNOWN`."""
    odd = [word for word in words if not (word.text.isascii() and word.text.isprintable())]
    ligatures = _T1 if is_tex_t1(odd, tex_t1) else _OT1
    for word in odd:
        text = word.text
        if not text.isprintable():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = text.replace("\x88", "•")  # from TeX's font of symbols, which goes with either encoding
            text = _IN_WORD.sub(lambda code: ligatures.get(code[0], code[0]), text)
            if ligatures is _T1:
                text = _T1_MARK.sub(lambda code: _T1_MARKS[code[0]], text)
            if symbols := _WINGDINGS.get(re.sub(rb"[ -]|Regular", b"", word.font.face)):
                text = text.translate(str.maketrans(symbols))
            text = " ".join(visible(_CONTROL.sub(UNKNOWN, text)).split())
        text = _LOOKALIKE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), visible(text)).strip()
        word.text = text + SOFT_HYPHEN * word.text.endswith(("\ufffe", SOFT_HYPHEN))
    return [word for word in words if word.text] if odd else words
