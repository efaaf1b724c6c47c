"""DOC files, from before 2007. Microsoft describes them in [MS-DOC].

Formatting is a list of `Sprm` codes, each with an operand. anydoc ignores the code for hidden text, but follows the
one for italics through every style. So in a copy of the file italics become outlines, which anydoc ignores too, and
hidden text becomes italic. The writer then skips italics.
"""

import re
from contextlib import suppress
from struct import iter_unpack, unpack_from

from ..document import Document
from .fonts import BLACK, WHITE, Font
from .markdown import MarkdownWriter
from .package import DAMAGE, HIDDEN_NOT_CHECKED, HIDDEN_WORDS, OLD_FORMAT, Package

# The codes, as they are stored.
_HIDDEN, _DELETED, _ITALIC, _OUTLINE, _SIZE = b"\x3c\x08", b"\x00\x08", b"\x36\x08", b"\x38\x08", b"\x43\x4a"
_COLOUR, _COLOUR_INDEX, _HIGHLIGHT, _SHADINGS = b"\x70\x68", b"\x42\x2a", b"\x0c\x2a", {b"\x71\xca", b"\x66\x48"}
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a code's top three bits; 0 means that the first byte gives the rest
_ON, _INDEXED_COLOURS = (b"\x01", b"\x81"), {b"\x01": BLACK, b"\x08": WHITE}
_BEFORE_ON_OR_OFF = rb"(?=[\x00\x01\x80\x81])"
#: The codes that shade a run, a paragraph or cells, and those that keep a row's formatting elsewhere.
_ANY_SHADING = re.compile(rb"\x71\xca|\x66\x48|\x4d\xc6|\x2d\x44|[\x09\x12\x60\x70\x87]\xd6|\x46\x66|\x6b\x64")
_PAGE_COLOUR = re.compile(rb"\x81\x01(?!\xff\xff\xff)")  # a fill other than white
# Where the file's header gives the offset and length of each table.
_STYLES, _RUN_PAGES, _PARAGRAPH_PAGES, _PIECES = 0xA2, 0xFA, 0x102, 0x1A2
_SHAPES, _HEADER_SHAPES, _DRAWINGS = 0x1DA, 0x1E2, 0x22A


def read(package: Package) -> Document:
    package.note(OLD_FORMAT)
    original = MarkdownWriter(package.body).document()  # first, since anydoc names any password or damage
    with suppress(*DAMAGE):
        shown = MarkdownWriter(_with_italics_replaced(package, marks_hidden=True), skips_italics=True)
        document = shown.document()
        if not shown.has_skipped:
            return original
        # Italics that the patches do not reach would be lost as hidden.
        control = MarkdownWriter(_with_italics_replaced(package, marks_hidden=False), skips_italics=True)
        control.document()
        if not control.has_skipped:
            return document if package.leaves_out(HIDDEN_WORDS) else original
    package.note(HIDDEN_NOT_CHECKED)
    return original


def _with_italics_replaced(package: Package, marks_hidden: bool) -> bytes:
    main = package.stream("WordDocument")
    tables = package.stream(tables_name := "1Table" if main[0x0B] & 2 else "0Table")

    def table(field: int) -> memoryview:
        start, length = unpack_from("<II", main, field)
        return memoryview(tables)[start : start + length]

    def pages(field: int) -> list[memoryview]:
        numbers = set(iter_unpack("<I", table(field)[len(table(field)) // 2 + 2 :]))
        return [memoryview(main)[512 * number : 512 * number + 512] for (number,) in numbers]

    if table(_PIECES)[:1].tobytes() == b"\x01":
        raise NotImplementedError('a "fast save" lays more formatting over the text')
    is_shaded = any(map(_ANY_SHADING.search, [table(_STYLES), *pages(_PARAGRAPH_PAGES)]))
    is_painted = is_shaded or table(_SHAPES) or table(_HEADER_SHAPES) or _PAGE_COLOUR.search(table(_DRAWINGS))
    replacements = {_ITALIC: _OUTLINE, _HIDDEN: _ITALIC if marks_hidden else _HIDDEN}
    for old, new in replacements.items():
        table(_STYLES)[:] = re.sub(old + _BEFORE_ON_OR_OFF, new, table(_STYLES))
    for page in pages(_RUN_PAGES):
        count = page[-1]  # of its runs; their positions in the text come first, and then those of their formatting
        for run in (page[2 * start :] for start in set(page[4 * count + 4 : 5 * count + 4]) - {0}):
            operands = _replace_codes(run, replacements)
            if marks_hidden and _font(operands, "" if is_painted else WHITE).is_invisible:
                run[:4] = b"\x03" + _ITALIC + b"\x01"
    return package.with_streams({"WordDocument": main, tables_name: tables})


def _replace_codes(run: memoryview, replacements: dict[bytes, bytes]) -> dict[bytes, bytes]:
    """Patch a run's formatting, which is a length and that many bytes. Return the operand of each code that it had."""
    operands, at = {}, 1
    while at + 2 <= run[0]:
        code = bytes(run[at : at + 2])
        end = at + 2 + (_OPERAND_BYTES[code[1] >> 5] or run[at + 2] + 1)
        operands[code] = bytes(run[at + 2 : end])
        run[at : at + 2] = replacements.get(code, code)
        at = end
    return operands


def _font(operands: dict[bytes, bytes], background: str) -> Font:
    colour, highlight = (_INDEXED_COLOURS.get(operands.get(code, b""), "") for code in (_COLOUR_INDEX, _HIGHLIGHT))
    return Font(
        hidden=operands.get(_DELETED) in _ON,
        points=int.from_bytes(operands.get(_SIZE, b"\x16"), "little") / 2,
        colour=operands[_COLOUR][:3].hex() if _COLOUR in operands else colour,
        background=highlight if operands.keys() & {_HIGHLIGHT, *_SHADINGS} else background,
    )
