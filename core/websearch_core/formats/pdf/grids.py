"""Looks for tables in how the lines are placed, which is far cheaper than asking liteparse."""

import re
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from .model import Grid, Line, Page, around

_MARKER = re.compile(r"\W|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]+)[.)]|\[\d+\]|\(\d+\.\d+\w?\)|\d+(?:\.\d+)+\.")
_CAPTION = re.compile(r"(?:T(?:able|ABLE|abelle|ableau|abla)|表) ?[\dIVXA-Z][\d.-]*(?:[:.]| [^a-z]|$)")
_MOST_ROWS_COMPARED = 60


def seems_tabular(page: Page, least_columns: int) -> bool:
    """Whether a page may hold a table: it has a caption, a row like a header, or two rows whose cells line up."""
    lines = [line for line in page.lines if line.upright and not _MARKER.fullmatch(line.text)]
    if any(_CAPTION.match(line.text) for line in lines):
        return True
    # A file may draw a table row by row, or column by column. Two columns of running text are no table.
    drawn = [row for row in _rows(lines) if len(row) > 1]
    placed = [
        sorted(row, key=lambda line: line.left)
        for row in _rows(sorted(lines, key=lambda line: line.y))
        if len(row) > 2 or sum(line.right - line.left < 15 * line.size for line in row) == 2
    ]
    rows = [row for row in (*drawn, *placed) if len(row) >= least_columns and 0.07 < row[0].y / page.height < 0.93]
    rows = [] if _is_contents(drawn) else [row for row in rows if not _is_spread_sentence(row)]
    return any(all(line.style.bold and line.text[0].isalpha() for line in row) for row in rows) or any(
        _line_up(one[0], other[0]) + _line_up(one[1], other[1]) + _line_up(one[-1], other[-1]) > 1
        for one, other in combinations(rows[:_MOST_ROWS_COMPARED], 2)
        if 0.5 * one[0].size < abs(one[0].y - other[0].y) < 0.4 * page.height
    )


def _is_contents(rows: list[list[Line]]) -> bool:
    """Whether nearly all rows are a title and a page number, and the numbers rise."""
    numbers = [int(row[-1].text) for row in rows if len(row) <= 3 and re.fullmatch("[0-9]{1,3}", row[-1].text)]
    rises = sum(one <= other for one, other in pairwise(numbers))
    return rises >= max(5, 0.75 * len(rows)) and all(len(row[-2].text) > 3 for row in rows if len(row) == 3)


def _is_spread_sentence(row: list[Line]) -> bool:
    """Whether a row is a line of justified text: its words are in lower case, and its gaps are all the same."""
    gaps = [right.left - left.right for left, right in pairwise(row)]
    in_sentence = sum(line.text[0].islower() and " " not in line.text for line in row) >= len(row) / 2
    return in_sentence and len(gaps) > 1 and max(gaps) - min(gaps) < 0.2 * row[0].size


def has_joined_cells(page: Page) -> bool:
    """Whether a line runs over several cells of a grid, as it does when the columns stand close together."""
    return any(
        line.left + line.size < edge < line.right - line.size
        for grid in page.grids
        for line in filter(grid.box.holds, page.lines)
        for edge in grid.edges_at(line)
    )


def plain_grids(page: Page) -> Iterator[Grid]:
    """Tables of one line a cell, which liteparse misses when they are small and have no rules."""
    free = [line for line in page.lines if not any(grid.box.holds(line) for grid in page.grids)]
    rows, start = _rows(free), 0
    while start < len(rows) - 2:
        cells = _cells(rows[start:])
        if is_table := _is_table(cells):
            boxes = [[line.box if line else None for line in row] for row in cells]
            yield Grid(around(box for row in boxes for box in row if box), boxes)
        start += max(len(cells), 1) if is_table or len(cells) > 3 else 1


def _cells(rows: list[list[Line]]) -> list[list[Line | None]]:
    """The first rows, for as long as each line stands under one column. The fuller of the first two sets those."""
    columns = max(rows[1], rows[0], key=len)
    table: list[list[Line | None]] = []
    for above, row in pairwise([rows[0], *rows]):
        if not 1 < len(row) <= len(columns) or not 0 <= row[0].y - above[0].y < 3 * row[0].size:
            break
        cells = [next((line for line in row if _stands_under(line, head, not table)), None) for head in columns]
        if [line for line in cells if line] != row:
            break
        table.append(cells)
    return table


def _stands_under(line: Line, head: Line, is_header: bool) -> bool:
    return _line_up(line, head) or (is_header and line.left < head.right and head.left < line.right)


def _rows(lines: Iterable[Line]) -> list[list[Line]]:
    rows: list[list[Line]] = []
    for line in lines:
        if rows and rows[-1][0].is_level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _line_up(one: Line, other: Line) -> bool:
    left, right = one.left - other.left, one.right - other.right
    return min(abs(left), abs(right), abs(left + right) / 2) < 2


def _is_table(rows: list[list[Line | None]]) -> bool:
    """Lists, contents pages, numbered formulas, code and the axes of a chart line up too, but have no header."""
    lines = [line for row in rows for line in row if line]
    return (
        len(rows) > 2
        and all(sum(map(str.isalpha, line.text)) > 1 for line in rows[0] if line)
        and not all(line.style.monospaced for line in lines)
        and not any(line.right - line.left > 20 * line.size for line in lines)
    )
