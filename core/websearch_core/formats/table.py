"""The one table model: takes cells with spans from any format, and writes the pipe table that a person would copy.

Cells are placed on a grid, the header is found, and signs such as `$` are joined to their numbers. The columns that
are written are then the fewest that still pass through every cell with text, so spacer columns vanish.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile, zip_longest
from typing import NamedTuple

from ..text.markdown import escape

MAX_HEADER_ROWS = 6
MAX_REPEATED_CHARS = 300
# Spans and ragged rows could turn a small input into gigabytes, so a table may grow only in proportion to its cells.
MAX_POSITIONS_PER_CELL = 50
MAX_ADDED_CHARS_PER_CELL = 500

_SAMPLE_ROWS = 100
_AS_ABOVE = "(as above)"
_TOO_SPARSE = "(This table is too sparse to lay out. Each line has one row's cells, which may not line up.)"
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥￥₹₩₽]|RMB)"
_PREFIX = re.compile(rf"\(?{_CURRENCY} ?\(?|\(")
_SUFFIX = re.compile(r"\) ?[%％]?|[%％] ?\)?")
_NUMBER = re.compile(rf"[-+−–(△▲]? ?{_CURRENCY}? ?[-+−–(]? ?\.?\d[\d,. ]*+[%％)]* ?[%％]?|[-−–—]+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGIT = re.compile(r"\d")
_REMARK = re.compile(r"[(（][^()（）]++[)）]")
_EMPHASIS = "*_"


class Cell(NamedTuple):
    """A cell of inline Markdown, with its pipes unescaped. `header` is what the format says, as by `<th>`."""

    text: str
    row_span: int = 1
    col_span: int = 1
    header: bool = False


@dataclass(slots=True)
class _Placed:
    """A cell with text, and where it lies on the grid. `bottom` and `right` are exclusive."""

    text: str
    header: bool
    top: int
    bottom: int
    left: int
    right: int

    @property
    def bare(self) -> str:
        return self.text.strip(_EMPHASIS)


_Row = list[_Placed]


def write_table(rows: Sequence[Sequence[Cell]], header_rows: int | None = None) -> str:
    """Write rows as a pipe table, under its title if it has one. A table with no text gives "".

    Rows are as in HTML: a position that a span covers has no cell. `header_rows` says how many rows are the header,
    and None has that worked out. A table with no header gets an empty one, so that data is never taken for it.
    """
    if _has_plain_header(rows, header_rows) and _is_plain(rows, len(rows[0])):
        return _pipe_table(*_plain_texts(rows, range(len(rows[0]))))
    if len(rows) > 10 * _SAMPLE_ROWS:
        # Layout takes much memory, so a long table whose columns are settled at its top has only that laid out.
        top, rest, width = rows[:_SAMPLE_ROWS], rows[_SAMPLE_ROWS:], len(rows[-1])
        text, columns = _lay_out(top, header_rows)
        if columns and columns[-1] < width and _is_plain(rows[_SAMPLE_ROWS // 2 :], width):
            others = set(range(width)).difference(columns)
            is_merged = any(cell.row_span > _SAMPLE_ROWS // 2 for row in top for cell in row)
            if not is_merged and not any(row[index].text for row in rest for index in others):
                return "\n".join([text, *map(_pipe_row, _plain_texts(rest, columns))])
    return _lay_out(rows, header_rows)[0]


def _has_plain_header(rows: Sequence[Sequence[Cell]], header_rows: int | None) -> bool:
    """Whether the header is known to be the first row alone, with a heading for every column."""
    if len(rows) < 2 or not rows[0] or not all(cell.text.strip() for cell in rows[0]):
        return False
    marked = all(cell.header for cell in rows[0]) and not all(cell.header for cell in rows[1] if cell.text.strip())
    return marked if header_rows is None else header_rows == 1


def _is_plain(rows: Sequence[Sequence[Cell]], width: int) -> bool:
    return all(len(row) == width for row in rows) and all(c.row_span == 1 == c.col_span for row in rows for c in row)


def _plain_texts(rows: Sequence[Sequence[Cell]], columns: Sequence[int]) -> Iterable[list[str]]:
    return filter(any, ([" ".join(row[index].text.split()) for index in columns] for row in rows))


def _lay_out(rows: Sequence[Sequence[Cell]], header_rows: int | None) -> tuple[str, list[int]]:
    """Return the Markdown, and the columns of the grid that it has."""
    size = len(rows) + sum(map(len, rows)) + 10
    placed = _place(rows, MAX_POSITIONS_PER_CELL * size)
    if not placed:
        return _row_lines(rows) if placed is None else "", []
    titles, head, body = _split(placed, header_rows)
    body = _join_signs(head, body)
    columns = _columns([*head, *body])
    is_sparse = len(columns) * len(placed) > MAX_POSITIONS_PER_CELL * size
    if is_sparse or _added_chars(head, body, columns) > MAX_ADDED_CHARS_PER_CELL * size:
        return _row_lines(rows), []
    table = _pipe_table(_header_texts(head, columns), *_body_texts(head, body, columns))
    return "\n\n".join([*(escape(row[0].text) for row in titles), table]), columns


def _place(rows: Sequence[Sequence[Cell]], budget: int) -> list[_Row] | None:
    """Return the cells with text of each row that has any, or None if more than `budget` are merged down."""
    placed: list[_Row] = []
    merged: dict[int, tuple[int, int]] = {}  # left -> right and bottom, of the cells that reach down from above
    for top, row in enumerate(rows):
        if merged:
            merged = {left: end for left, end in merged.items() if end[1] > top}
            if (budget := budget - len(merged)) < 0:
                return None
        cells: _Row = []
        covered = sorted(merged, reverse=True)
        left = 0
        for text, row_span, col_span, header in row:
            while covered and covered[-1] <= left:
                left = max(left, merged[covered.pop()][0])
            right = left + col_span if col_span > 1 else left + 1
            if covered:
                right = min(right, covered[-1])  # no two cells may overlap
            if row_span > 1:
                merged[left] = right, top + row_span
            if text and (text := " ".join(text.split())):
                cells.append(_Placed(text, header, top, min(top + max(row_span, 1), len(rows)), left, right))
            left = right
        if cells:
            placed.append(cells)
    return placed


def _columns(rows: Iterable[_Row]) -> list[int]:
    """The fewest grid columns such that every cell lies on one."""
    columns: list[int] = []
    for right, left in sorted({(cell.right, cell.left) for row in rows for cell in row}):
        if not columns or columns[-1] < left:
            columns.append(right - 1)
    return columns


def _reach(cell: _Placed, columns: list[int]) -> range:
    """The indexes of the columns that a cell lies on."""
    return range(bisect_left(columns, cell.left), bisect_left(columns, cell.right))


def _split(rows: list[_Row], header_rows: int | None) -> tuple[list[_Row], list[_Row], list[_Row]]:
    """Divide rows into titles, header and body."""
    columns = _columns(rows)

    def is_across(row: _Row) -> bool:
        return len(row) == 1 and row[0].left <= columns[0] and len(_reach(row[0], columns)) > 1

    def is_title(row: _Row) -> bool:
        alone = len(row) == 1 and row[0].left <= columns[0] and row[0].bottom == row[0].top + 1
        return is_across(row) or (alone and len(columns) > 1 and not row[0].header and header_rows is None)

    titles = list(takewhile(is_title, rows[: min(MAX_HEADER_ROWS, len(rows) - 1)]))
    rest = rows[len(titles) :]
    _widen_groups(*rest[:2])
    height = sum(row[0].top < (header_rows or 0) and not is_across(row) for row in rest[: header_rows or 0])
    if not height and header_rows != 0:
        height = _header_height(rest, columns)
    if not height:  # with no header under it, a lone cell is a sub-heading or a short row
        titles = list(takewhile(is_across, titles))
        return titles, [], rows[len(titles) :]
    return titles, rest[:height], rest[height:]


def _widen_groups(upper: _Row, lower: Sequence[_Placed] = ()) -> None:
    """Headings such as years that stand unmerged over repeats of the same sub-headings are made to span them."""
    groups = [cell for cell in upper if lower and cell.left >= lower[0].left]
    size = len(lower) // max(len(groups), 1)
    if len(groups) < 2 or size < 2 or any(is_amount(cell.text) for cell in lower[:size]):
        return
    repeats = [cell.text for cell in lower] == [cell.text for cell in lower[:size]] * len(groups)
    if repeats and [cell.left for cell in groups] == [cell.left for cell in lower[::size]]:
        for group, last in zip(groups, lower[size - 1 :: size], strict=True):
            group.right = max(group.right, last.right)


def _header_height(rows: list[_Row], columns: list[int]) -> int:
    """How many rows at the top are the header."""
    first, stub = rows[0], columns[0]  # the stub is the column of the rows' labels
    top = rows[: min(MAX_HEADER_ROWS, len(rows) - 1)]
    # A lone cell in the stub is a sub-heading, which belongs to the body.
    top = [first, *takewhile(lambda row: len(row) > 1 or row[0].left > stub, top[1:])]
    if marked := len(list(takewhile(lambda row: all(cell.header for cell in row), top))):
        return 1 if all(cell.header for row in rows for cell in row) and not _is_grouped(top, columns) else marked
    labelled = first[0].header and not first[-1].header
    if first[0].left <= stub and len(rows) > 1 and (labelled or _has_amount(first)):
        return 0
    height = 1
    while height < len(top) and _is_grouped(top[: height + 1], columns):
        height += 1
    # Over labelled rows of amounts, all the rows that have neither a label nor an amount are headings.
    # Under a first row that has a label, one with digits, such as a date, is data.
    is_data = is_amount if first[0].left > stub else _DIGIT.search
    headings = takewhile(lambda row: row[0].left > stub and not any(is_data(c.text) for c in row), top[height:])
    unlabelled = len(list(headings))
    below = rows[height + unlabelled :]
    if unlabelled and 2 * sum(row[0].left <= stub and _has_amount(row) for row in below) >= len(below):
        height += unlabelled
    return height


def _is_grouped(rows: list[_Row], columns: list[int]) -> bool:
    """Whether the last row divides a heading of the row above it, and has nothing under that row's other headings."""
    if len(rows) < 2:
        return False
    *_, upper, lower = rows
    lefts, rights = [cell.left for cell in lower], [cell.right for cell in lower]
    under = [bisect_left(lefts, cell.right) - bisect_left(rights, cell.left + 1) for cell in upper]
    is_group = [len(_reach(cell, columns)) > 1 for cell in upper]
    if max(under) < 2 or any(count and not group for count, group in zip(under, is_group, strict=True)):
        return False
    if any(cell.bottom > lower[0].top for cell in upper):
        return True
    return not _has_amount(lower)


def _has_amount(row: _Row) -> bool:
    return any(is_amount(cell.text) for cell in row)


def is_amount(text: str) -> bool:
    """Whether a cell is a number other than a year, or a dash in the place of one."""
    return bool(_NUMBER.fullmatch(bare := text.strip(_EMPHASIS))) and not _YEAR.fullmatch(bare)


def _join_signs(head: list[_Row], body: list[_Row]) -> list[_Row]:
    """Join each `$`, `)` or `%` that has a cell to itself to its number, unless it has a heading of its own too."""
    headings = head[-1] if head else []
    lefts = [cell.left for cell in headings]

    def heading(cell: _Placed) -> _Placed | None:
        index = bisect_left(lefts, cell.right) - 1
        return headings[index] if index >= 0 and headings[index].right > cell.left else None

    def belong_together(one: _Placed, other: _Placed) -> bool:
        first, second = heading(one), heading(other)
        return one.bottom == other.bottom and (first is second or not first or not second)

    number_after: dict[int, int] = {}  # the column of a currency sign -> that of its number
    joined: list[_Row] = []
    for row in body:
        cells = row[:1]
        for cell in row[1:]:
            last = cells[-1]
            if _PREFIX.fullmatch(last.bare) and _NUMBER.match(cell.bare) and belong_together(last, cell):
                number_after[last.left] = cell.left
                cell.text = cell.text.replace(cell.bare, last.bare + cell.bare, 1)
                cells[-1] = cell
            elif _SUFFIX.fullmatch(cell.bare) and _takes_suffix(last.bare) and belong_together(last, cell):
                last.text = last.text.replace(last.bare, last.bare + cell.bare, 1)
            else:
                cells.append(cell)
        joined.append(cells)
    # What else stands in a column of signs, such as the year, belongs with the numbers too.
    for row in [*head, *joined] if number_after else ():
        for cell, after in zip_longest(row, row[1:]):
            if (number := number_after.get(cell.left)) and (not after or after.left > number):
                cell.right = max(cell.right, number + 1) if cell.bottom == cell.top + 1 else cell.right
    return joined


def _takes_suffix(text: str) -> bool:
    return text[-1:].isdigit() or (len(text) < 40 and bool(_NUMBER.fullmatch(text.lstrip("$"))))


def _added_chars(head: list[_Row], body: list[_Row], columns: list[int]) -> int:
    """How much text the copies of merged cells add."""
    across = sum(len(cell.text) * (len(_reach(cell, columns)) - 1) for row in head for cell in row)
    return across + sum(len(_copy(c)) * (c.bottom - c.top - 1) for row in [*head, *body] for c in row)


def _copy(cell: _Placed) -> str:
    return cell.text if len(cell.text) <= MAX_REPEATED_CHARS else _AS_ABOVE


def _header_texts(head: list[_Row], columns: list[int]) -> list[str]:
    """Each column's headings from top to bottom. A heading over several columns is given to each.

    A remark in brackets over all of many columns of values, such as "(in millions)", is given once, in the corner.
    """
    stacks: list[list[str]] = [[] for _ in columns]
    for row in head:
        for cell in row:
            reach = _reach(cell, columns)
            is_over_all = len(head) > 1 and len(reach) > 2 and reach == range(1, len(columns))
            for index in [0] if is_over_all and _REMARK.fullmatch(cell.bare) else reach:
                stacks[index].append(cell.text)
    return [" ".join(stack) for stack in stacks]


def _body_texts(head: list[_Row], body: list[_Row], columns: list[int]) -> Iterable[list[str]]:
    """A cell is written in the first of its columns alone, and in each of its rows."""
    merged = [cell for row in head for cell in row if not cell.header]
    for row in body:
        texts = [""] * len(columns)
        merged = [cell for cell in merged if cell.bottom > row[0].top]
        for cell in merged:
            texts[bisect_left(columns, cell.left)] = _copy(cell)
        for cell in row:
            index = bisect_left(columns, cell.left)
            texts[index] = f"{texts[index]} {cell.text}" if texts[index] else cell.text
        merged += [cell for cell in row if cell.bottom > cell.top + 1]
        yield texts


def _pipe_table(header: list[str], *body: list[str]) -> str:
    return "\n".join(map(_pipe_row, (header, ["---"] * len(header), *body)))


def _pipe_row(texts: list[str]) -> str:
    return f"| {_joined(texts)} |"


def _row_lines(rows: Sequence[Sequence[Cell]]) -> str:
    """All the text of a table that is too costly to lay out."""
    texts = ([text for cell in row if (text := " ".join(cell.text.split()))] for row in rows)
    return "\n".join([_TOO_SPARSE, "", *(f"- {_joined(row)}" for row in texts if row)])


def _joined(texts: list[str]) -> str:
    return " | ".join([text.replace("|", "\\|") for text in texts])
