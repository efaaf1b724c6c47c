"""Joins the lines of a table's body into rows: wrapped cells, rows between rules, and cells that are merged down."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import pairwise
from statistics import median_high

from .lines import SOFT_HYPHEN, TextLine, is_amount
from .model import Extent, Row, Rule, Ruling, TableCell

_OPEN_END = re.compile(rf"(?:[,/&(（、，{SOFT_HYPHEN}-]|\b(?:and|or|of|the|to|for|in|on|by|from|with|at|per))$")


def join_rows(lines: list[Row], columns: list[Extent], ruling: Ruling, is_grid: bool) -> list[Row]:
    """Join the lines of the body into rows. Rules and shading part them, where the table has one for each row."""
    firsts = [next(iter(row.values())).lines[0] for row in lines]
    middles = [(left + right) / 2 for left, right in columns]
    # For each line, the columns that have a rule above it.
    ruled = [set(range(len(columns)))]
    for row, (above, below) in zip(lines, pairwise(firsts), strict=False):
        rules = [r for r in ruling.parting(above, below) if not _underlines(r, row)]
        ruled.append({at for r in rules for at in range(bisect_left(middles, r.start), bisect_left(middles, r.end))})
    cuts = [*(at for at, some in enumerate(ruled) if some), len(lines)]
    bands = sum(2 * len(some) > len(columns) for some in ruled)
    pitches = [b.y - a.y for (a, b), row in zip(pairwise(firsts), lines[1:], strict=True) if 0 in row and len(row) > 1]
    spacing = median_high(pitches or [0])
    rows: list[Row] = []
    open_cells: Row = {}
    gridded = set[int]().union(*ruled[1:])
    for start, end in pairwise(cuts):
        band, groups = lines[start:end], [lines[start]]
        is_one_row = bands > 2 - is_grid and _is_one_row(band, len(columns), is_grid)
        for row, after in pairwise([*band[1:], {}]):
            if is_one_row or (_is_wrapped(groups[-1], row, columns, spacing) and not _starts_label(row, after)):
                _add(groups[-1], row)
            else:
                groups.append(row)
        if bands > 1 and groups[1:]:
            _share_label(groups)
        unruled = {at: cell for at, cell in open_cells.items() if at not in ruled[start]}
        open_cells = _merged_down(unruled, groups[0], gridded) if is_grid and not groups[1:] else {}
        rows += filter(None, groups)
    return [{at: cell for at, cell in row.items() if cell.lines} for row in rows]


def _starts_label(row: Row, below: Row) -> bool:
    """Whether a lone line is the start of the next row's label: it has a capital, and that label has none."""
    if row.keys() != {0} or 0 not in below or len(below) < 2:
        return False
    return row[0].lines[0].text[0].isupper() and below[0].lines[0].text[0].islower()


def _share_label(band: list[Row]) -> None:
    """If the rows between two rules have one label, set in their middle, give it to all."""
    labelled = [row for row in band if 0 in row]
    if len(labelled) == 1 and all(1 in row and len(row) > 2 for row in band):
        label = labelled[0][0]
        if label.lines[0].y > band[0][1].lines[0].y + 2:
            band[0][0], label.row_span = labelled[0].pop(0), len(band)


def _underlines(rule: Rule, row: Row) -> bool:
    lines = (cell.lines[0] for cell in row.values())
    return any(rule.at - x.y < 0.25 * x.size and x.left - 2 < rule.start and rule.end < x.right + 4 for x in lines)


def _is_one_row(band: list[Row], width: int, is_grid: bool) -> bool:
    """Whether the lines between two rules are one row. Some tables have a rule only after every few."""
    amounts = Counter(at for row in band for at, cell in row.items() if at and is_amount(cell.lines[0].text))
    if amounts and not is_grid:
        return False
    if max(amounts.values(), default=0) > 1:
        return len(band) < 4 and sum(0 in row for row in band) < 2
    if sum(len(row) == width for row in band) < 3 + is_grid:
        return True
    below = [b[at].lines[0] for a, b in pairwise(band) for at in a.keys() & b.keys()]
    return 2.5 * sum(lower.text[0].islower() for lower in below) > len(below)


def _merged_down(unruled: Row, row: Row, gridded: set[int]) -> Row:
    """Carry the cells of a grid that have no rule under them into the next row. Return those that may go on.

    A merged cell's text may stand in any of its rows, so the `gridded` columns, which do have rules, get empty cells.
    """
    going_on = {}
    for at, cell in unruled.items():
        if own := row.get(at):
            line = own.lines[0]
            is_level = any(abs(other.lines[0].y - line.y) < 1 for other in row.values() if other is not own)
            if cell.lines and (is_amount(line.text) or (is_level and line.text[0].isupper())):
                continue
            cell.lines += row.pop(at).lines
        going_on[at] = cell
    if row:
        for cell in going_on.values():
            cell.row_span += 1
        covered = {at for cell in (going_on | row).values() for at in range(cell.first, cell.last + 1)}
        row.update({at: TableCell([], at, at) for at in gridded - covered if len(covered) > 1})
    return going_on | row


def _add(row: Row, more: Row) -> None:
    for at, cell in more.items():
        if at in row:
            row[at].lines += cell.lines
        else:
            row[at] = cell
    for (_, cell), (at, _) in pairwise(sorted(row.items())):
        cell.last = min(cell.last, at - 1)


def _is_wrapped(above: Row, row: Row, columns: list[Extent], spacing: float) -> bool:
    """Whether a line only holds more of the cells above it. `spacing` is the usual distance between rows."""
    line = next(iter(row.values())).lines[0]
    pitch = line.y - max(cell.lines[-1].y for cell in above.values())
    shared = [(above[at].lines[-1], cell.lines[0], at) for at, cell in row.items() if at in above]
    if any(is_amount(a.text) and is_amount(b.text) for a, b, _ in shared) or pitch > 1.75 * line.size:
        return False
    if not shared:  # cells of different heights, centred or set at the foot of their row
        is_label = len(above) == 1 and not above[min(above)].lines[0].text.endswith(":")
        return pitch < 0.9 * line.size or (is_label and 0 not in row)
    if len(row) > 1 < len(above) and sum(is_amount(a.text) != is_amount(b.text) for a, b, _ in shared) > (0 not in row):
        return False
    is_tight = pitch < 0.85 * spacing

    def goes_on(upper: TextLine, lower: TextLine, at: int) -> bool:
        if upper.style.bold != lower.style.bold or (upper.text.endswith((":", "：")) and not at):
            return False
        left, right = columns[at]
        is_full = upper.right + lower.words[0].right - lower.left + upper.size > right and right - left > 6 * upper.size
        if _OPEN_END.search(upper.text[-6:]) or (lower.text[0].islower() and (upper.words[1:] or is_full)):
            return True
        return is_tight or is_full if 0 not in row else is_tight and (is_full or len(row) == 1)

    if len(row) >= len(above) > 1 and not is_tight:
        return all(_OPEN_END.search(a.text[-6:]) or (b.text[0].islower() and a.words[2:]) for a, b, _ in shared)
    verdicts = [goes_on(*pair) for pair in shared]
    return verdicts[0] if not is_tight and 0 in row else 2 * sum(verdicts) >= len(verdicts)
