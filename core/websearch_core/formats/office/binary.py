"""DOC and PPT, the formats before 2007. Their records are patched in place, so that anydoc passes over what is hidden.

Microsoft describes the records in [MS-DOC], [MS-PPT] and [MS-ODRAW].
"""

import io
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from struct import iter_unpack, unpack_from

from olefile import OleFileIO

from ..document import Document
from .look import BLACK, WHITE, Look
from .package import HIDDEN_WORDS, Package
from .writer import Writer

_LIMITS = (
    "In this old format, raised digits come as plain ones, "
    "and symbols, tick boxes, comments and page headers may be missing."
)


def _with_streams(body: bytes, streams: dict[str, bytearray]) -> bytes:
    file = OleFileIO(copy := io.BytesIO(body), write_mode=True)
    for name, data in streams.items():
        with suppress(OSError):  # raised once all is written, if the stream has sectors to spare
            file.write_stream(name, bytes(data))
    return copy.getvalue()


# In a DOC file, formatting is a list of `Sprm` codes, each with an operand. anydoc ignores the code for hidden text,
# but follows the one for italics through every style. So in a file that hides text, italics are made to mark just that.

_VANISH, _DELETED, _ITALIC, _SIZE = 0x083C, 0x0800, 0x0836, 0x4A43
_COLOUR, _COLOUR_INDEX, _HIGHLIGHT, _SHADING, _OLD_SHADING = 0x6870, 0x2A42, 0x2A0C, 0xCA71, 0x4866
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a code's top three bits; 0 means that the first byte gives the rest
_ON, _INDEXED_COLOURS = (b"\x01", b"\x81"), {b"\x01": BLACK, b"\x08": WHITE}
_HIDDEN_STYLE, _ITALICS = re.compile(rb"\x3c\x08(?=[\x00\x01\x80\x81])"), re.compile(rb"\x36\x08(?=[\x00\x01\x80\x81])")
_AS_ITALIC, _AS_OUTLINE = b"\x36\x08", b"\x38\x08"
#: The codes that shade a paragraph or cells, and the one that keeps a row's formatting elsewhere.
_PAINT = re.compile(rb"\x4d\xc6|\x2d\x44|[\x09\x12\x60\x70]\xd6|\x46\x66")
_PAGE_COLOUR = re.compile(rb"\x81\x01(?!\xff\xff\xff)")  # a fill other than white
# Where the file's header gives the offset and length of each table.
_STYLES, _RUN_PAGES, _PARAGRAPH_PAGES, _PIECES = 0xA2, 0xFA, 0x102, 0x1A2
_SHAPES, _HEADER_SHAPES, _DRAWINGS = 0x1DA, 0x1E2, 0x22A


def read_doc(package: Package) -> Document:
    package.note(_LIMITS)
    writer, file = Writer(package.body), OleFileIO(io.BytesIO(package.body))  # anydoc names any password or damage
    main = bytearray(file.openstream("WordDocument").read())
    table_name = "1Table" if main[0x0B] & 2 else "0Table"
    table = bytearray(file.openstream(table_name).read())

    def part(field: int) -> memoryview:
        start, length = unpack_from("<II", main, field)
        return memoryview(table)[start : start + length]

    def pages(field: int) -> list[memoryview]:
        numbers = set(iter_unpack("<I", part(field)[len(part(field)) // 2 + 2 :]))
        return [memoryview(main)[512 * number : 512 * number + 512] for (number,) in numbers]

    if part(_PIECES)[:1].tobytes() == b"\x01":  # Word's old "fast save" lays formatting over the text, italics too
        package.note("Any hidden words are included, although a reader would not see them.")
        return writer.document()
    is_shaded = any(map(_PAINT.search, [part(_STYLES), *pages(_PARAGRAPH_PAGES)]))
    is_painted = is_shaded or part(_SHAPES) or part(_HEADER_SHAPES) or _PAGE_COLOUR.search(part(_DRAWINGS))
    part(_STYLES)[:] = _HIDDEN_STYLE.sub(_AS_ITALIC, _ITALICS.sub(_AS_OUTLINE, part(_STYLES)))
    for page in pages(_RUN_PAGES):
        runs = page[-1]
        for start in set(page[4 * runs + 4 : 5 * runs + 4]) - {0}:
            _mark_if_unseen(page[2 * start :], "" if is_painted else WHITE)
    marked = Writer(_with_streams(package.body, {"WordDocument": main, table_name: table}), skips_italics=True)
    document = marked.document()
    return document if marked.has_skipped and package.leaves_out(HIDDEN_WORDS) else writer.document()


def _mark_if_unseen(run: memoryview, background: str) -> None:
    """Patch a `Chpx`, which is a length and that many bytes of a run's formatting."""
    operands, at = dict[int, bytes](), 1
    while at + 2 <= run[0]:
        (code,) = unpack_from("<H", run, at)
        end = at + 2 + (_OPERAND_BYTES[code >> 13] or run[at + 2] + 1)
        operands[code] = bytes(run[at + 2 : end])
        run[at : at + 2] = {_ITALIC: _AS_OUTLINE, _VANISH: _AS_ITALIC}.get(code, run[at : at + 2])
        at = end
    colour, highlight = (_INDEXED_COLOURS.get(operands.get(code, b""), "") for code in (_COLOUR_INDEX, _HIGHLIGHT))
    look = Look(
        hidden=operands.get(_DELETED) in _ON,
        points=int.from_bytes(operands.get(_SIZE, b"\x16"), "little") / 2,
        colour=operands[_COLOUR][:3].hex() if _COLOUR in operands else colour,
        background=highlight if operands.keys() & {_HIGHLIGHT, _SHADING, _OLD_SHADING} else background,
    )
    if look.is_unseen:
        run[:4] = b"\x03" + _AS_ITALIC + b"\x01"


# A PPT file is a tree of records. Hidden text is overwritten with zeros.

_SIZES, _SLIDE, _NOTES, _NOTES_OWNER, _ENTRY, _MASTER, _SHOW = 0x3E9, 0x3EE, 0x3F0, 0x3F1, 0x3F3, 0x3F8, 0x3F9
_OUTLINE, _DIRECTORY, _WIDE_TEXT, _NARROW_TEXT, _TEXT_STYLE = 0xFF0, 0x1772, 0xFA0, 0xFA8, 0xFA1
_SHAPE, _OPTIONS, _MORE_OPTIONS, _ANCHOR, _SCHEME = 0xF004, 0xF00B, 0xF122, 0xF010, 0x7F0
_PICTURE, _FILL_KIND, _FILL_COLOUR, _FILL_FLAGS, _VISIBILITY = 0x4104, 0x180, 0x181, 0x1BF, 0x3BF  # a shape's options
_HIDDEN, _FILLED, _IS_FILL_GIVEN = 0x20002, 0x10, 0x100000  # their bits
_BACKGROUND_INDEX, _RGB = 0x08000000, b"\xfe"  # a fill in the scheme's first colour; text in a colour of its own
# The bits of a style's mask that each stand for a field of two bytes. A colour takes four, so it is listed twice.
_PARAGRAPH_FIELDS = (0xF, 0xE0000, *(1 << bit for bit in (4, 5, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 21)))
_FIELDS_BEFORE_SIZE = (0x3EB7, *(1 << bit for bit in (16, 21, 22, 23)))
_HAS_SIZE, _HAS_COLOUR, _HAS_POSITION, _HAS_TABS = 1 << 17, 1 << 18, 1 << 19, 1 << 20

_Records = list[tuple[int, memoryview]]


def read_ppt(package: Package) -> Document:
    package.note(_LIMITS)
    name = "PowerPoint Document"
    deck = memoryview(stream := bytearray(OleFileIO(io.BytesIO(package.body)).openstream(name).read()))
    records, hidden = list(_records(deck)), set[bytes]()
    size = next((unpack_from("<2i", body) for body in _bodies(records, _SIZES)), (2**15, 2**15))
    slides = _slides(deck, records)
    masters = [slides.pop(key) for key in list(slides) if key[3] & 0x80]  # their ids have the top bit set
    is_master_plain = all(map(_is_plain, masters))
    for slide_id, slide in slides.items():
        if any(body[10] & 4 for body in _bodies(slide, _SHOW)) and package.leaves_out("Hidden slides"):
            hidden.add(slide_id)
            _erase(slide)
        for shape in (list(_records(body)) for body in _bodies(slide, _SHAPE)):
            if _is_unseen(shape, *size) and package.leaves_out("Hidden shapes"):
                _erase(shape)
        for run, look in _runs(slide, WHITE if is_master_plain and _is_plain(slide) else ""):
            if look.is_unseen and max(run, default=0) > ord(" ") and package.leaves_out(HIDDEN_WORDS):
                run[:] = array(run.format, [code if code <= ord(" ") else 0 for code in run])
    for notes in (list(_records(body)) for body in _bodies(records, _NOTES)):
        if any(bytes(owner[:4]) in hidden for owner in _bodies(notes, _NOTES_OWNER)):
            _erase(notes)
    return Writer(_with_streams(package.body, {name: stream})).document()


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
            slides.update({bytes(body[12:16]): slide} if slide else {})
        slide.append((kind, body))
    return slides


def _options(shape: _Records) -> dict[int, int]:
    """Long values follow the list, and would be read as more options. So the first of each name holds."""
    lists = (body[: len(body) // 6 * 6] for body in _bodies(shape, _OPTIONS, _MORE_OPTIONS))
    return dict(reversed([option for each in lists for option in iter_unpack("<HI", each)]))


def _is_unseen(shape: _Records, width: int, height: int) -> bool:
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
        if _PICTURE in options or (is_filled and not is_white):
            return False
    return all(scheme[:3].hex().upper() == WHITE for scheme in _bodies(slide, _SCHEME)[-1:])


def _runs(slide: _Records, background: str) -> Iterator[tuple[memoryview, Look]]:
    """The characters of each run. A text's style lists its paragraphs, then its runs: a length, a mask and fields."""
    for (kind, text), (next_kind, style) in pairwise(slide):
        if kind not in (_WIDE_TEXT, _NARROW_TEXT) or next_kind != _TEXT_STYLE:
            continue
        text, at, end = text[: len(text) & ~1].cast("H") if kind == _WIDE_TEXT else text, 0, 0
        while end <= len(text) and at + 10 <= len(style):
            length, _, mask = unpack_from("<IHI", style, at)
            if mask & _HAS_TABS:  # these have no fixed length, and are rare
                at = len(style)
            at, end = at + 10 + 2 * sum(bool(mask & bits) for bits in _PARAGRAPH_FIELDS), end + length
        start = 0
        while at + 8 <= len(style):
            length, mask = unpack_from("<II", style, at)
            at += 8 + 2 * sum(bool(mask & bits) for bits in _FIELDS_BEFORE_SIZE)
            points = int.from_bytes(style[at : (at := at + 2)], "little") if mask & _HAS_SIZE else 18
            colour = bytes(style[at : (at := at + 4)]) if mask & _HAS_COLOUR else b""
            rgb = colour[:3].hex() if colour[3:] == _RGB else background if colour[3:] == b"\0" else ""
            yield text[start : start + length], Look(points=points, colour=rgb, background=background)
            at, start = at + (2 if mask & _HAS_POSITION else 0), start + length


def _erase(records: _Records) -> None:
    for text in _bodies(records, _WIDE_TEXT, _NARROW_TEXT):
        text[:] = bytes(len(text))
