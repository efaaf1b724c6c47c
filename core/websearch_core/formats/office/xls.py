"""What an XLS file of Excel 97 or later holds beyond its values. Microsoft describes its records in [MS-XLS]."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, dropwhile, takewhile
from struct import iter_unpack, pack, unpack_from

from .cell_styles import INDEXED_COLOURS, CellStyle, NumberFormat, SheetLayout, notable_styles, time_styles
from .fonts import LOWERED, RAISED, Font
from .package import DAMAGE, Package

_FONT, _FORMAT, _STYLE, _PALETTE, _SHEET, _END = 0x31, 0x41E, 0xE0, 0x92, 0x85, 0x0A
_TEXTS, _CONTINUE, _TEXT_CELL = 0xFC, 0x3C, 0xFD
_ROW_INFO, _COLUMN_INFO, _FORMULA, _NUMBER, _SHORT_NUMBER, _NUMBER_RUN = 0x208, 0x7D, 0x06, 0x203, 0x27E, 0xBD
_CELLS = (_TEXT_CELL, _FORMULA, _NUMBER, _SHORT_NUMBER, _NUMBER_RUN, 0x204, 0x205)  # also unshared text, and booleans
_BACKGROUNDS = (0x1B0, 0x879, 0xE9, 0x872)  # conditional formats, old and new; a picture; a table
_UNREAD = (0x1B8, 0x1B6)  # a link; a text box or comment

_Record = tuple[int, bytes]  # its type and body


def layouts(package: Package, as_stored: bool) -> dict[str, SheetLayout] | None:
    """None if it is another kind of workbook, or these records are damaged."""
    try:
        stream = bytes(package.stream("Workbook"))
        shared = list(_records(stream, 0))
        all_styles = list(_styles(shared))
        styles = notable_styles(all_styles, as_stored) | time_styles(all_styles)
        rich = set(_rich_texts(shared) if styles else ())
        starts = {unpack_from("<I", body)[0]: _string(body[7:], body[6]) for kind, body in shared if kind == _SHEET}
        return {name: _layout(package, _records(stream, start), styles, rich) for start, name in starts.items()}
    except DAMAGE:
        return None


def _layout(package: Package, records: Iterator[_Record], styles: dict[int, CellStyle], rich: set[int]) -> SheetLayout:
    layout = SheetLayout()
    for kind, body in records:
        if kind == _TEXT_CELL and unpack_from("<I", body, 6)[0] in rich:
            continue  # its runs have fonts of their own, which the cell's must not hide or garble
        if kind in _CELLS:
            row, first = unpack_from("<2H", body)
            cells = (
                iter_unpack("<H4s", body[4:-2])
                if kind == _NUMBER_RUN
                else [(unpack_from("<H", body, 4)[0], body[6:14])]
            )
            for column, (style, stored) in enumerate(cells, first):
                if style in styles:
                    layout.styles[row, column] = styles[style]
                    if (number := _number(kind, stored)) < 0:
                        layout.negatives[row, column] = number
        elif kind == _ROW_INFO and body[12] & 0x20:
            layout.hidden_rows.add(unpack_from("<H", body)[0])
        elif kind == _COLUMN_INFO:
            first, last, width, _, flags = unpack_from("<5H", body)
            layout.hidden_columns.update(range(first, min(last, 255) + 1) if flags & 1 or not width else ())
        elif kind in _BACKGROUNDS:
            layout.background = ""
        elif kind in _UNREAD:
            package.note("The links, text boxes and comments of this old format are not read.")
    return layout


def _number(kind: int, stored: bytes) -> float:
    """A cell's value, if it is a number. A short one is an integer or half a float, and may count hundredths."""
    if kind not in (_SHORT_NUMBER, _NUMBER_RUN):
        return unpack_from("<d", stored)[0] if kind in (_NUMBER, _FORMULA) else 0
    bits: int = unpack_from("<i", stored)[0]
    return (bits >> 2 if bits & 2 else unpack_from("<d", pack("<4xi", bits & ~3))[0]) / (100 if bits & 1 else 1)


def _styles(records: list[_Record]) -> Iterator[CellStyle]:
    colours = INDEXED_COLOURS.copy()
    for palette in (body for kind, body in records if kind == _PALETTE):
        colours.update(enumerate((rgb.hex() for (rgb,) in iter_unpack("3sx", palette[2:])), 8))
    fonts, codes = list[Font](), dict[int, NumberFormat]()
    for kind, body in records:
        if kind == _FONT:
            twips, _, colour, _, shift = unpack_from("<5H", body)
            name, mark = _string(body[15:], body[14]), {1: RAISED, 2: LOWERED}.get(shift, "")
            fonts.append(Font(False, twips / 20, colours.get(colour, ""), "", name, mark))
        elif kind == _FORMAT:
            code, length = unpack_from("<2H", body)
            codes[code] = _string(body[4:], length)
        elif kind == _STYLE:
            font, code, pattern, colour = unpack_from("<2H13xBH", body)
            fill = {0: None, 1: colours.get(colour & 0x7F, "")}.get(pattern >> 2, "")
            font -= font > 4  # no font has the number 4
            yield CellStyle(codes.get(code, code), fonts[font] if font < len(fonts) else Font(), fill)


def _rich_texts(records: list[_Record]) -> Iterator[int]:
    """The indexes of the shared texts that change their font on the way. The list runs on over several records."""
    listing = dropwhile(lambda record: record[0] != _TEXTS, records)
    bodies = [body for _, body in takewhile(lambda record: record[0] in (_TEXTS, _CONTINUE), listing)]
    data, ends, at, index = b"".join(bodies), list(accumulate(map(len, bodies))), 8, 0
    while at < len(data):
        length, flags, runs = unpack_from("<HBH", data[at : at + 5] + b"\0\0")
        has_runs, has_reading, width = bool(flags & 8), bool(flags & 4), 1 + (flags & 1)
        at += 3 + 2 * has_runs
        reading = unpack_from("<I", data, at)[0] if has_reading else 0
        at += 4 * has_reading
        while length * width > (room := ends[bisect_left(ends, at)] - at):  # the next record gives the width anew
            length, width, at = length - room // width, 1 + (data[at + room] & 1), at + room + 1
        yield from [index] * has_runs
        at, index = at + length * width + 4 * runs * has_runs + reading, index + 1


def _records(stream: bytes, at: int) -> Iterator[_Record]:
    """The records of the part that starts there, up to its end or that of a chart in it."""
    kind = 0
    while kind != _END and at + 4 <= len(stream):
        kind, length = unpack_from("<2H", stream, at)
        at += 4 + length
        yield kind, stream[at - length : at]


def _string(data: bytes, length: int) -> str:
    """Its first byte says whether it has two bytes for each character, or one."""
    return data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "replace")[:length]
