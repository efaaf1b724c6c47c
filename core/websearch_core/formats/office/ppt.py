"""PPT files, from before 2007. Their hidden text is overwritten with zeros, so that anydoc passes over it.

A file is a tree of records, which Microsoft describes in [MS-PPT] and [MS-ODRAW].
"""

import io
from array import array
from collections.abc import Iterator
from itertools import pairwise
from struct import iter_unpack, unpack, unpack_from

from ..document import Document
from .fonts import WHITE, Font
from .markdown import MarkdownWriter
from .package import DAMAGE, HIDDEN_NOT_CHECKED, HIDDEN_WORDS, OLD_FORMAT, Package

_STREAM = "PowerPoint Document"
# The types of records.
_DOCUMENT_INFO, _SLIDE, _MASTER, _SHOW_INFO, _NOTES, _NOTES_OWNER = 0x3E9, 0x3EE, 0x3F8, 0x3F9, 0x3F0, 0x3F1
_OUTLINE, _ENTRY, _DIRECTORY, _WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLE = 0xFF0, 0x3F3, 0x1772, 0xFA0, 0xFA8, 0xFA1
_SHAPE, _OPTIONS, _MORE_OPTIONS, _ANCHOR, _SCHEME = 0xF004, 0xF00B, 0xF122, 0xF010, 0x7F0
# A shape's options, and the bits of the last two.
_PICTURE, _LINE_WIDTH, _FILL_KIND, _FILL_COLOUR, _FILL_FLAGS, _VISIBILITY = 0x4104, 0x1CB, 0x180, 0x181, 0x1BF, 0x3BF
_HIDDEN, _FILLED, _IS_FILL_GIVEN = 0x20002, 0x10, 0x100000
_MAX_THIN_LINE = 8 * 12_700  # 8 points; words fit on a thicker line
_BACKGROUND_INDEX, _RGB = 0x08000000, b"\xfe"  # a fill in the scheme's first colour; text in a colour of its own
# The bits of a style's mask that each stand for a field of two bytes. A colour takes four, so it is listed twice.
_PARAGRAPH_FIELDS = (0xF, 0xE0000, *(1 << bit for bit in (4, 5, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 21)))
_FIELDS_BEFORE_SIZE = (0x3EB7, *(1 << bit for bit in (16, 21, 22, 23)))
_LAST_FIELDS = {1 << 17: 2, 1 << 18: 4, 1 << 19: 2}  # the bytes of the size, the colour and the height above the line
_HAS_TABS = 1 << 20

_Records = list[tuple[int, memoryview]]


def read(package: Package) -> Document:
    package.note(OLD_FORMAT)
    stream = package.stream(_STREAM)
    try:
        _erase_hidden_text(package, memoryview(stream))
    except DAMAGE:  # anydoc may not need the damaged records
        package.note(HIDDEN_NOT_CHECKED)
    return MarkdownWriter(package.with_streams({_STREAM: stream})).document()


def _erase_hidden_text(package: Package, deck: memoryview) -> None:
    records, hidden = list(_records(deck)), set[bytes]()
    size = next((unpack_from("<2i", body) for body in _bodies(records, _DOCUMENT_INFO)), (2**15, 2**15))
    slides = _slides(deck, records)
    masters = [slides.pop(key) for key in list(slides) if key[3] & 0x80]  # their ids have the top bit set
    is_master_plain = all(map(_is_plain, masters))
    for slide_id, slide in slides.items():
        if any(body[10] & 4 for body in _bodies(slide, _SHOW_INFO)) and package.leaves_out("Hidden slides"):
            hidden.add(slide_id)
            _erase(slide)
        for shape in (list(_records(body)) for body in _bodies(slide, _SHAPE)):
            if _is_invisible(shape, *size) and package.leaves_out("Hidden shapes"):
                _erase(shape)
        for run, font in _runs(slide, WHITE if is_master_plain and _is_plain(slide) else ""):
            if font.is_invisible and max(run, default=0) > ord(" ") and package.leaves_out(HIDDEN_WORDS):
                run[:] = array(run.format, [code if code <= ord(" ") else 0 for code in run])
    for notes in (list(_records(body)) for body in _bodies(records, _NOTES)):
        if any(bytes(owner[:4]) in hidden for owner in _bodies(notes, _NOTES_OWNER)):
            _erase(notes)


def _records(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """The type and body of each record, at any depth. A container's records follow its header."""
    at = 0
    while at + 8 <= len(data):
        version, kind, length = unpack_from("<HHI", data, at)
        yield kind, data[at + 8 : at + 8 + length]
        at += 8 if version & 0xF == 0xF else 8 + length


def _bodies(records: _Records, *kinds: int) -> list[memoryview]:
    return [body for kind, body in records if kind in kinds]


def _slides(deck: memoryview, records: _Records) -> dict[bytes, _Records]:
    """The records of each slide and master by its id, with the title and text that follow its entry in the outline."""
    offsets = dict[int, int]()
    for directory in _bodies(records, _DIRECTORY):  # each save adds one, for what has changed
        words = (word for (word,) in iter_unpack("<I", directory))
        for count, first in (divmod(head, 1 << 20) for head in words):
            offsets.update(zip(range(first, first + count), words, strict=False))
    slides, slide = dict[bytes, _Records](), _Records()
    for kind, body in (record for outline in _bodies(records, _OUTLINE) for record in _records(outline)):
        if kind == _ENTRY:
            target, content = next(_records(deck[offsets.get(unpack_from("<I", body)[0], 0) :]), (0, body))
            slide = list(_records(content)) if target in (_SLIDE, _MASTER) else []
            if _bodies(slide, _SLIDE):
                raise ValueError("a slide with a wrong length would hide the slides after it")
            slides.update({bytes(body[12:16]): slide} if slide else {})
        slide.append((kind, body))
    return slides


def _options(shape: _Records) -> dict[int, int]:
    """Long values follow the list, and would be read as more options. So the first of each name holds."""
    lists = (body[: len(body) // 6 * 6] for body in _bodies(shape, _OPTIONS, _MORE_OPTIONS))
    return dict(reversed([option for each in lists for option in iter_unpack("<HI", each)]))


def _is_invisible(shape: _Records, width: int, height: int) -> bool:
    """Whether it has text, and is hidden or lies beside the slide."""
    anchors = (unpack_from("<4h", body) for body in _bodies(shape, _ANCHOR) if len(body) == 8)
    is_beside = any(min(right, bottom) < 0 or left > width or top > height for top, left, right, bottom in anchors)
    is_hidden = _options(shape).get(_VISIBILITY, 0) & _HIDDEN == _HIDDEN
    return (is_beside or is_hidden) and any(map(any, _bodies(shape, _WIDE_TEXT, _NARROW_TEXT)))


def _is_plain(slide: _Records) -> bool:
    """Whether a slide or a master paints nothing but white."""
    for options in (_options(list(_records(shape))) for shape in _bodies(slide, _SHAPE)):
        is_filled = options.get(_FILL_FLAGS, 0) & (_IS_FILL_GIVEN | _FILLED) != _IS_FILL_GIVEN
        is_white = options.get(_FILL_COLOUR, 0xFFFFFF) in (0xFFFFFF, _BACKGROUND_INDEX) and not options.get(_FILL_KIND)
        if _PICTURE in options or options.get(_LINE_WIDTH, 0) > _MAX_THIN_LINE or (is_filled and not is_white):
            return False
    return all(scheme[:3].hex().upper() == WHITE for scheme in _bodies(slide, _SCHEME)[-1:])


def _runs(slide: _Records, background: str) -> Iterator[tuple[memoryview, Font]]:
    """The characters of each run of a slide, and its font."""
    for (kind, text), (next_kind, style) in pairwise(slide):
        if kind in (_WIDE_TEXT, _NARROW_TEXT) and next_kind == _TEXT_STYLE:
            text, start = text[: len(text) & ~1].cast("H") if kind == _WIDE_TEXT else text, 0
            for length, font in _fonts(io.BytesIO(style), len(text), background):
                yield text[start : start + length], font
                start += length


def _fonts(style: io.BytesIO, characters: int, background: str) -> Iterator[tuple[int, Font]]:
    """A text's style lists its paragraphs and then its runs, each with a length, a mask and the mask's fields."""
    while characters >= 0 and len(head := style.read(10)) == 10:  # one more character ends the last paragraph
        length, _, mask = unpack("<IHI", head)
        if mask & _HAS_TABS:  # these have no fixed length, and are rare
            return
        style.read(2 * sum(bool(mask & bits) for bits in _PARAGRAPH_FIELDS))
        characters -= length
    while len(head := style.read(8)) == 8:
        length, mask = unpack("<II", head)
        style.read(2 * sum(bool(mask & bits) for bits in _FIELDS_BEFORE_SIZE))
        size, colour, _ = (style.read(width if mask & bit else 0) for bit, width in _LAST_FIELDS.items())
        rgb = colour[:3].hex() if colour[3:] == _RGB else background if colour[3:] == b"\0" else ""
        yield length, Font(points=int.from_bytes(size, "little") or 18, colour=rgb, background=background)


def _erase(records: _Records) -> None:
    for text in _bodies(records, _WIDE_TEXT, _NARROW_TEXT):
        text[:] = bytes(len(text))
