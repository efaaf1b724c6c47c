"""Fills a page's grids with its own lines, and refuses those that are no tables."""

from copy import copy
from itertools import pairwise
from statistics import median
from typing import TypeVar

from .model import Block, Box, Grid, Line, Page, around

Row = list[list[Line]]
Part = TypeVar("Part", Line, Block | Line)


def take_tables(page: Page) -> list[Block | Line]:
    """Return the page's lines in their order, with one block in the place of each table's lines."""
    tables: dict[int, Block] = {}
    homes = [next((grid for grid in page.grids if grid.box.holds(line)), None) for line in page.lines]
    for grid in page.grids:
        pairs = zip(page.lines, homes, strict=True)
        free = [line for line, home in pairs if (home is grid or not home) and id(line) not in tables]
        if table := _fill(grid, free):
            tables.update((id(line), table) for line in table.lines)
    parts = (tables.get(id(line), line) for line in page.lines)
    return list({id(part): part for part in parts}.values())


def whole_lines(parts: list[Part]) -> list[Part]:
    """Join neighbours that stand on one line, such as the pieces that no table took."""
    joined: list[Part] = []
    for part in parts:
        last = joined[-1] if joined else None
        if isinstance(part, Line) and isinstance(last, Line) and last.is_level_with(part) and part.left > last.left:
            joined[-1] = last = copy(last)
            last.extend(part)
        else:
            joined.append(part)
    return joined


def _fill(grid: Grid, free: list[Line]) -> Block | None:
    inside = [line for line in free if grid.box.holds(line)]
    cells = [row for row in grid.cells if any(row)]
    columns = [_typical(boxes) for column in zip(*cells, strict=False) if (boxes := list(filter(None, column)))]
    if len(cells) < 2 or len(columns) < 2 or not inside or 2 * sum(line.upright for line in inside) < len(inside):
        return None
    bands = [around(filter(None, row)) for row in cells]
    rows: list[Row] = [[[] for _ in columns] for _ in cells]
    for line in inside:
        # A tall cell may reach over several rows, so among those that hold the line, take the nearest.
        box = line.box
        row = min(range(len(bands)), key=lambda i: (round(bands[i].distance(box)[1]), bands[i].bottom - bands[i].top))
        rows[row][_column_of(line, columns)].append(line)
    rows = [row for row in rows if any(row)]
    if _is_justified_text(rows) or _cuts_sentences(rows, columns) or _starts_with_heading(rows):
        return None
    outside = [line for line in free if not grid.box.holds(line) and grid.box.distance(line.box)[0] < 0]
    rows = _extended(_extended(rows[::-1], columns, outside, -1)[::-1], columns, outside, 1)
    rows = _with_wrapped_rows_joined(rows)
    used = [index for index in range(len(columns)) if any(row[index] for row in rows)]
    if len(rows) < 2 or len(used) < 2:
        return None
    lines = [line for row in rows for cell in row for line in cell]
    return Block(lines, [[whole_lines(row[index]) for index in used] for row in rows])


def _typical(boxes: list[Box]) -> Box:
    """The box of a column, unswayed by the cells that span more."""
    return Box(*(median(side) for side in zip(*boxes, strict=True)))


def _column_of(line: Line, columns: list[Box]) -> int:
    """The first column that the line covers much of, or else the nearest."""
    box = line.box
    gaps = [column.distance(box)[0] for column in columns]
    covered = (i for i, column in enumerate(columns) if -gaps[i] > (column.right - column.left) / 2)
    return next(covered, gaps.index(min(gaps)))


def _is_justified_text(rows: list[Row]) -> bool:
    """The wide spaces of a narrow, justified paragraph can line up like columns."""
    cells = [cell for row in rows for cell in row if cell]
    in_sentence = sum(cell[0].text[0].islower() and not cell[0].style.monospaced for cell in cells)
    single_words = sum(" " not in line.text for cell in cells for line in cell) > 0.8 * sum(map(len, cells))
    edges = [max(line.right for cell in row for line in cell) for row in rows]
    return single_words and in_sentence > 0.6 * len(cells) and max(edges) - median(edges) < 2


def _cuts_sentences(rows: list[Row], columns: list[Box]) -> bool:
    """Whether most rows are text that runs on through the columns. A header may, and numbers may stand close."""

    def is_cut(row: Row) -> bool:
        lines = sorted((line for cell in row for line in cell), key=lambda line: (round(line.y), line.left))
        spans = any(line.left < columns[0].right and line.right > columns[-1].left + 5 * line.size for line in lines)
        return spans or any(
            one.is_level_with(other) and 0 <= other.left - one.right < 0.5 * one.size and other.text[0].isalpha()
            for one, other in pairwise(lines)
        )

    return 2 * sum(map(is_cut, rows[1:])) >= len(rows) - 1


def _starts_with_heading(rows: list[Row]) -> bool:
    """A heading's number and title can pass for two cells."""
    first, *others = ([line for cell in row for line in cell] for row in rows)
    smallest = min(line.size for lines in (first, *others) for line in lines)
    return len(first) == 2 and first[0].text[-1].isdigit() and first[1].size > 1.1 * smallest


def _extended(rows: list[Row], columns: list[Box], outside: list[Line], direction: int) -> list[Row]:
    """Add the lines just past the last row, below (1) or above (-1), for as long as they keep to the columns."""
    rows = list(rows)
    while True:
        edge = max(direction * line.y for cell in rows[-1] for line in cell)
        beyond = [line for line in outside if direction * line.y > edge + line.size / 2]
        nearest = min(beyond, key=lambda line: direction * line.y, default=None)
        if not nearest or direction * nearest.y - edge > 3.2 * nearest.size:
            return rows
        row: Row = [[] for _ in columns]
        for line in filter(nearest.is_level_with, beyond):
            if sum(column.distance(line.box)[0] < 0 for column in columns) != 1:
                return rows
            row[_column_of(line, columns)].append(line)
        if sum(map(bool, row)) < max(2, len(columns) - 1):
            return rows
        rows.append(row)


def _with_wrapped_rows_joined(rows: list[Row]) -> list[Row]:
    joined = rows[:1]
    for row in rows[1:]:
        if _is_wrapped(joined[-1], row, in_header=len(joined) == 1):
            joined[-1] = [above + below for above, below in zip(joined[-1], row, strict=True)]
        else:
            joined.append(row)
    return joined


def _is_wrapped(above: Row, row: Row, in_header: bool) -> bool:
    """Whether a row only holds more lines of the cells above it."""
    pairs = [(upper, lower) for upper, lower in zip(above, row, strict=True) if lower]
    if row[0] or not all(upper and lower[0].y - upper[-1].y < 1.45 * lower[0].size for upper, lower in pairs):
        return False
    return all(lower[0].text[0].islower() or (in_header and lower[0].style.bold) for _, lower in pairs)
