"""Works out the structure of a table from its lines and rules: its header, its columns, and each line's cell."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter

from .lines import YEAR, Level, TextLine, has_amount, is_amount
from .model import Box, Extent, Row, Rule, Ruling, Table, TableCell, between
from .rows import join_rows

MAX_HEADER_LINES = 9
MAX_COLUMNS = 100


def build_table(levels: list[Level], ruling: Ruling, box: Box | None, walls: list[Rule]) -> Table | None:
    """`box` and `walls` are the outline and the inner vertical rules of a table that is drawn as a grid."""
    if not (levels[1:] and 1 < max(map(len, levels)) <= MAX_COLUMNS) or len(walls) > 10 * MAX_COLUMNS:
        return None
    height, has_header = _header_height(levels, ruling, bool(box))
    columns = _ruled_columns(levels[height:], box, walls) if box else _aligned_columns(levels[height:], levels[:height])
    if not 1 < len(columns) <= MAX_COLUMNS:
        return None
    if len({round(wall.at / 5) for wall in walls}) < len(columns) - 1:
        walls = []  # they part only groups of columns, so they do not show how far a heading reaches
    head = [_placed_heading(levels, at, columns, ruling, walls) for at in range(height)]
    body = join_rows([_placed(level, columns) for level in levels[height:]], columns, ruling, bool(box))
    if not height and not has_amount(levels[0]) and body[1:] and _could_be_header(body[0]):
        head.append(body.pop(0))
    rows = [*_stacked(head), *body]
    used = sorted({at for row in rows for at in row})
    for cell in (cell for row in rows for cell in row.values()):
        cell.first, cell.last = bisect_left(used, cell.first), bisect_right(used, cell.last) - 1
    rows = [{cell.first: cell for _, cell in sorted(row.items())} for row in rows]
    return Table(rows, len(rows) - len(body), [columns[at] for at in used], has_header) if used[1:] else None


def _header_height(levels: list[Level], ruling: Ruling, is_grid: bool) -> tuple[int, bool]:
    """How many levels are the header, and whether anything but their place shows that they are."""
    top = levels[: MAX_HEADER_LINES + 1]
    left, right = min(level[0].left for level in levels), max(level[-1].right for level in levels)
    stub = min(level[0].right for level in levels if level[0].left < left + 15) + 15  # the column of labels
    first = next((at for at, level in enumerate(top) if level[1:]), 0)
    later = range(first + 1, len(top))

    def is_ruled(at: int) -> bool:
        rules = ruling.parting(levels[at - 1][0], levels[at][0])
        covered = sum(rule.end - rule.start for rule in rules)
        return covered > 0.7 * (right - left) and any(rule.start < left + 9 < rule.end for rule in rules)

    def is_bold(level: Level) -> bool:
        return all(line.style.bold for line in level[1:] or level)

    def is_labelled(at: int) -> bool:
        has_years = top[at][1:] and all(YEAR.fullmatch(line.text) for line in top[at][1:][-2:])
        return top[at][0].left < stub and not has_years

    # Three things can show where the body starts: a rule across the table, the end of bold type, and the first amount.
    ruled = next(filter(is_ruled, later), 0)
    light = [at for at in later if not is_bold(top[at])] if is_bold(top[first]) else []
    plain = next((at for at in light if top[at][1:]), light[0] if light else 0)
    amounts = [at for at, level in enumerate(top) if has_amount(level)]
    if not amounts:
        return ruled or plain, bool(plain or (ruled and not is_grid))
    data, after = [*amounts, 0][:2]
    # Numbers can head columns too, if they have no label, or if a rule or bold type sets them apart.
    has_no_label = not any(map(is_labelled, range(data, after))) and is_labelled(after)
    is_lone_rule = data < ruled <= after and not any(map(is_ruled, range(after + 1, len(levels))[:2]))
    is_apart = (is_lone_rule or data < plain <= after) and "$" not in top[data][1].text and levels[after + 2 :]
    if after and (has_no_label or (is_apart and (data == first or not is_labelled(data)))):
        data = after
    if data <= first:
        return 0, False
    height = next(filter(is_labelled, range(ruled or plain or data, data)), data)
    if is_grid and 0 < ruled <= height:
        return next(filter(is_ruled, range(height, 0, -1))), True
    while not top[height - 1][1:] and is_labelled(height - 1) and top[height - 1][0].text[0] != "(":
        height -= 1  # a sub-heading, or the start of the first label
    return height, True


def _could_be_header(row: Row) -> bool:
    is_sentence = any(cell.lines[3:] or re.search(r"\w{5}[.。]$", cell.lines[-1].text[-6:]) for cell in row.values())
    return len(row) > 1 and not is_sentence and len({cell.lines[0].style.monospaced for cell in row.values()}) == 1


def _reach(line: TextLine, columns: list[Extent]) -> range:
    """The columns that a line overlaps. If there are none, the range starts at the next."""
    first = bisect_right(columns, line.left + 0.5, key=itemgetter(1))
    return range(first, max(bisect_left(columns, (line.right - 0.5,)), first))


def _aligned_columns(body: list[Level], head: list[Level]) -> list[Extent]:
    """Build the columns from the fullest rows down. A line that overlaps two of them spans them."""
    rows = sorted(body, key=len, reverse=True)
    columns: list[Extent] = []
    for number, row in enumerate([*rows, *(level for level in head[-1:] if level[1:])]):
        for line in row:
            if not (reach := _reach(line, columns)):
                columns.insert(reach.start, (line.left, line.right))
            elif len(reach) == 1 and row[1:] and number < len(rows):
                left, right = columns[reach.start]
                columns[reach.start] = min(left, line.left), max(right, line.right)
        if len(columns) > MAX_COLUMNS:
            return []
    # Two neighbours are one column if hardly a row has a cell in each, as when a heading is not over its numbers.
    while len(columns) > 1:
        parted, spanned = Counter[int](), Counter[int]()
        for row in (row for row in (*rows, *head) if row[1:]):
            reaches = [_reach(line, columns) for line in row]
            ends, starts = {reach.stop for reach in reaches if reach}, {reach.start for reach in reaches if reach}
            parted.update(ends & starts)
            spanned.update(at for reach in reaches for at in reach[1:])
        false = [at for at in range(1, len(columns)) if not parted[at] or 2 * parted[at] < spanned[at]]
        if not false:
            break
        at = min(false, key=lambda at: columns[at][0] - columns[at - 1][1])
        columns[at - 1 : at + 1] = [(columns[at - 1][0], columns[at][1])]
    return columns


def _ruled_columns(body: list[Level], box: Box, walls: list[Rule]) -> list[Extent]:
    """The spaces between a grid's vertical rules. One that holds columns of numbers is divided further."""
    edges = [box.left]
    for x in [*(wall.at for wall in walls), box.right]:
        edges += [x] * (x - edges[-1] > 5)
    columns: list[Extent] = []
    for left, right in pairwise(edges[: MAX_COLUMNS + 2]):
        inside = [some for level in body if (some := [line for line in level if left < line.middle < right])]
        divided = [row for row in inside if row[1:] and is_amount(row[-1].text)]
        inner = _aligned_columns(divided, []) if len(divided) > max(1, len(inside) / 2) else []
        columns += pairwise([left, *((a[1] + b[0]) / 2 for a, b in pairwise(inner)), right])
    return columns


def _nearest(line: TextLine, columns: list[Extent]) -> range:
    """The columns that a line stands in, or else the nearest."""
    reach = _reach(line, columns)
    if len(reach) == 1:
        return reach
    if reach:  # a line that only just pokes into a column does not span it
        wide = [at for at in reach if min(line.right, columns[at][1]) - max(line.left, columns[at][0]) > line.size / 2]
        return range(wide[0], wide[-1] + 1) if wide else reach[:1]
    sides = [at for at in (reach.start - 1, reach.start) if 0 <= at < len(columns)]
    at = min(sides, key=lambda at: max(columns[at][0] - line.right, line.left - columns[at][1]))
    return range(at, at + 1)


def _divided(line: TextLine, columns: list[Extent]) -> Iterator[TextLine]:
    """Cut a line that runs over several columns at the gaps that lie between them, if it is no running text."""
    words, start = line.words, 0
    if len(_reach(line, columns)) > 1:
        gaps = [b.left - a.right for a, b in pairwise(words)]
        wide = max(0.34 * line.size, 1.3 * min(gaps) if gaps[1:] else 0)
        for at, gap in enumerate(gaps, 1):
            before, after = words[at - 1], words[at]
            column = bisect_left(columns, (after.right - 0.5,)) - 1
            is_heading = line.style.bold and abs(after.left - columns[column][0]) < 0.3
            is_number = is_amount(before.text) and is_amount(after.text) and abs(after.right - columns[column][1]) < 3
            if column > 0 and before.right < columns[column][0] + 2 and (gap > wide or is_heading or is_number):
                yield TextLine(words[start:at])
                start = at
    yield TextLine(words[start:]) if start else line


def _placed(level: Level, columns: list[Extent]) -> Row:
    row: Row = {}
    last = None
    for line in (piece for whole in level for piece in (_divided(whole, columns) if whole.words[1:] else [whole])):
        reach = _nearest(line, columns)
        if last and reach.start <= last.first:
            last.lines = [TextLine(last.lines[0].words + line.words)]
        else:
            if last:
                last.last = min(last.last, reach.start - 1)
            last = row[reach.start] = TableCell([line], reach.start, reach[-1])
    return row


def _placed_heading(levels: list[Level], number: int, columns: list[Extent], ruling: Ruling, walls: list[Rule]) -> Row:
    """Place a level of the header. A heading covers the columns between its walls, over its rule, or around it."""
    level, below = levels[number : number + 2]
    cells, middles = list(_placed(level, columns).values()), [sum(column) / 2 for column in columns]
    under = between(ruling.horizontal, level[0].y - 0.3 * level[0].size, below[0].y - 0.3 * below[0].size)
    # Years, or headings that come again, such as "Amount" and "%", show that the level above them has groups,
    # unless a still higher one already gives as many.
    left = max(below[0].left, columns[1][0])
    *higher, groups = (sum(line.right > left for line in some) for some in levels[: number + 1])
    repeats = max(*Counter(line.text for line in below).values(), sum(bool(YEAR.fullmatch(x.text)) for x in below))
    is_grouped = max([1, *higher]) < groups <= min(repeats, len(below) / 2)
    for index, cell in enumerate(cells):
        line = cell.lines[0]
        low = cells[index - 1].last + 1 if index else min(cell.first, 1 - bool(walls))
        high = cells[index + 1].first - 1 if cells[index + 1 :] else len(columns) - 1
        xs = [wall.at for wall in walls if wall.start < line.y - 0.3 * line.size < wall.end]
        spans = pairwise([-math.inf, *xs, math.inf]) if xs else (rule[1:] for rule in under if cell.first)
        start, end = next((span for span in spans if span[0] < line.middle <= span[1]), (0, 0))
        first, last = max(bisect_left(middles, start - 2), low), min(bisect_left(middles, end + 2) - 1, high)
        spans_below = [len(_reach(x, columns)) for x in below if line.left < x.right and x.left < line.right]
        is_wrapped = len(_reach(line, columns)) == 1 and spans_below in ([0], [1])
        if first <= last and sum(start < other.lines[0].middle < end for other in cells) == 1:
            cell.first, cell.last = first, last
        elif cell.first and (is_grouped or not is_wrapped):
            cell.first, cell.last = _centred(cell, cells[index + 1 :], columns, low, high)
    return {cell.first: cell for cell in cells}


def _centred(cell: TableCell, later: list[TableCell], columns: list[Extent], low: int, high: int) -> tuple[int, int]:
    """The widest range of columns, within bounds, whose middle a heading stands over."""
    line = cell.lines[0]
    # It reaches only about halfway to the next heading, or to the end of the first column under that, if further.
    following = max(later[0].lines[0].middle, columns[high + 1][1]) if later else math.inf
    limit = (line.middle + following) / 2 + 2 * line.size
    lasts = [cell.last, *(last for last in range(cell.last, high + 1)[:9] if columns[last][1] < limit)]
    for first in range(max(low, cell.first - 8), cell.first + 1):
        error, last = min((abs((columns[first][0] + columns[last][1]) / 2 - line.middle), last) for last in lasts)
        if error < 1.5 * line.size:
            return first, last
    return cell.first, cell.last


def _stacked(head: list[Row]) -> list[Row]:
    """Join the lines of the header that are one heading, wrapped."""
    latest: dict[int, TableCell] = {}
    for row in head:
        for first, cell in list(row.items()):
            above = latest.get(first)
            if above and (above.first, above.last) == (cell.first, cell.last):
                above.lines += row.pop(first).lines
            else:
                latest.update(dict.fromkeys(range(first, cell.last + 1), cell))
    return [row for row in head if row]
