"""Finds where a page's tables are, by their ruling lines or by how their text lines up, and refuses false ones."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from statistics import median

from .cells import MAX_HEADER_LINES, build_table
from .lines import (
    BULLETS,
    CAPTION,
    CURRENCY,
    LEADER,
    Level,
    TextLine,
    Word,
    has_amount,
    is_amount,
    levels_of,
    runs,
    text_width,
)
from .model import Box, Rule, Ruling, Table, TextBlock, between

#: More than this are a drawing.
MAX_RULES = 1500
#: How near two rules must come to meet.
_TOLERANCE = 3.0
_MARKER = re.compile(
    rf"[{BULLETS}·∙*†‡§o□☐☑☒✓–—-]+|\^?\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)]\^?|\[\w{{1,8}}\]|\^.{{1,4}}\^"
    r"|（.{1,3}）|.{1,3}、|(?i:item|note|part) \w{1,4}[.:]"
)
_SECTION_NUMBER = re.compile(r"[A-Z\d]\d?(?:\.\d{1,2})*\.?")
_RELATION = re.compile("^[=∼≈]|[=∼≈]$| [=∼≈] |^\ufffd|\ufffd$")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_PAGE_NUMBER = re.compile(r"(?:^|[ .]{2})[0-9]{1,4}$")
_TICK = re.compile(r"[-−]?[0-9]{1,3}(?:\.[0-9]+)?")
_SUFFIX = re.compile(r"\)?[%％]?\)?")


def ruled_tables(levels: list[Level], ruling: Ruling) -> tuple[list[TextBlock], list[Level]]:
    """Return the tables that are drawn as grids, and the lines outside them."""
    tables, taken = [], set[TextLine]()

    def within(grid: Box, some: list[Level]) -> list[Level]:
        parts = ([x for x in level if grid.left < x.middle < grid.right and x not in taken] for level in some)
        return list(filter(None, parts))

    for grid, walls in sorted(_grids(ruling), key=lambda grid: grid[0].bottom - grid[0].top):
        start, end = (bisect_left(levels, y, key=lambda level: level[0].y) for y in (grid.top, grid.bottom + 1))
        if not (inside := within(grid, levels[start:end])):
            continue
        inside = _header_above(within(grid, levels[:start][-MAX_HEADER_LINES:]), inside[0], walls) + inside
        rows = [_as_cells(level, ruling) for level in inside]
        for part in () if _only_frames_columns(rows, grid, ruling) else _sections(rows, grid, walls, ruling):
            if (table := build_table(rows[part], ruling, grid, walls)) and _fills_grid(table, grid, walls, ruling):
                tables.append(TextBlock([line for row in rows[part] for line in row], table))
                taken.update(line for level in inside[part] for line in level)
    return tables, levels_of(line for level in levels for line in level if line not in taken) if taken else levels


def _header_above(above: list[Level], first: Level, walls: list[Rule]) -> list[Level]:
    """The levels just above a grid that has no bold header, if they have a heading for each of its columns."""
    *_, header = [], *runs(above, lambda run, level: run[-1][1:] and level[0].y - run[-1][0].y < 1.6 * level[0].size)
    if first[-1].style.bold or max(map(len, header), default=0) < max(len(first) - 1, 2):
        return []
    is_crossed = any(line.left + 3 < wall.at < line.right - 3 for line in header[0] for wall in walls[:100])
    return [] if is_crossed or first[0].y - above[-1][0].y > 4 * first[0].size else header


def _sections(rows: list[Level], grid: Box, walls: list[Rule], ruling: Ruling) -> Iterator[slice]:
    """The tables in one grid. Each has a header of its own, and a title across the grid is part of none."""

    def has_walls(row: Level) -> bool:
        return any(wall.start < row[0].y - 0.3 * row[0].size < wall.end for wall in walls)

    def is_same_band(band: list[Level], row: Level) -> bool:
        return not any(rule.start < grid.left + 9 for rule in between(ruling.horizontal, band[-1][0].y, row[0].y))

    large = 1.35 * rows[-1][0].size
    start = next((at for at, row in enumerate(rows) if (has_walls(row) or row[1:]) and row[0].size < large), 0)
    bands = runs(rows[start:], is_same_band)
    cuts, amounts = list(accumulate(map(len, bands), initial=start)), [any(map(has_amount, band)) for band in bands]
    for at in range(2, len(bands) - 1):
        is_titled = not any(map(has_walls, bands[at - 1]))
        is_unlabelled = amounts[at - 1] and all(row[0].left > walls[0].at for row in bands[at])
        if not amounts[at] and amounts[at + 1] and (is_titled or is_unlabelled):
            yield slice(start, cuts[at - is_titled])
            start = cuts[at]
    yield slice(start, len(rows))


def _grids(ruling: Ruling) -> Iterator[tuple[Box, list[Rule]]]:
    """Yield the box of each set of rules that meet, with the vertical ones inside it."""
    if len(ruling.horizontal) + len(ruling.vertical) > MAX_RULES:
        return
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for wall in ruling.vertical:
        level = between(ruling.horizontal, wall.start - _TOLERANCE, wall.end + _TOLERANCE)
        if met := {rule for rule in level if rule.start - _TOLERANCE < wall.at < rule.end + _TOLERANCE}:
            joined = [group for group in groups if not met.isdisjoint(group[0])]
            groups = [group for group in groups if met.isdisjoint(group[0])]
            groups.append((met.union(*(g[0] for g in joined)), [wall, *(other for g in joined for other in g[1])]))
    for floors, walls in groups:
        left, right = min(rule.start for rule in floors), max(rule.end for rule in floors)
        heights = [*(rule.at for rule in floors), *(y for wall in walls for y in wall[1:])]
        if inner := sorted(wall for wall in walls if left + 6 < wall.at < right - 6):
            yield Box(left, min(heights), right, max(heights)), inner


def _only_frames_columns(rows: list[Level], box: Box, ruling: Ruling) -> bool:
    """Whether a table of amounts has a few rules but no grid, as when a frame sets off the latest year."""
    sides = between(ruling.vertical, box.left - _TOLERANCE, box.left + 6)
    floors = [rule for rule in between(ruling.horizontal, box.top, box.bottom) if rule.start < box.left + 6 < rule.end]
    is_open = not any(side.start < box.bottom and box.top < side.end for side in sides)
    return is_open and sum(map(has_amount, rows)) > 1.5 * len(floors)


def _fills_grid(table: Table, box: Box, walls: list[Rule], ruling: Ruling) -> bool:
    """Charts and frames are made of rules too. A chart has little text in its grid, and a frame has one row."""
    floors = {round(rule.at / 5) for rule in between(ruling.horizontal, box.top - 1, box.bottom + 1)}
    spaces = (len({round(wall.at / 5) for wall in walls}) + 1) * max(len(floors) - 1, 1)
    is_regular = all(wall.end - wall.start > 0.6 * (box.bottom - box.top) for wall in walls)
    has_full_row = any(len(row) >= len(table.columns) - 1 for row in table.rows[:3])
    least = max(spaces, len(table.rows) * len(table.columns)) * (0.1 if is_regular and has_full_row else 0.33)
    return sum(len(row) > 1 for row in table.rows) > 1 and sum(map(len, table.rows)) > least


def _as_cells(level: Level, ruling: Ruling) -> Level:
    """Cut and join the lines of a level, so that none holds two cells, and a sign stays with its number."""
    y = level[0].y - 0.3 * level[0].size
    walls = [wall.at for wall in between(ruling.vertical, level[0].left, level[-1].right) if wall.start < y < wall.end]
    cells: list[list[Word]] = []
    for line in level:
        for word in line.words:
            passed = bisect_left(walls, cells[-1][-1].right - 1.5) if cells and walls else 0
            if not cells or (walls and passed < bisect_left(walls, word.left + 1.5)):
                cells.append([])
            elif word is line.words[0]:
                cells += [] if _is_one_amount(cells[-1][-1], word) else [[]]
            elif not word.text[0].isalpha() and _starts_cell(cells[-1][-1], word):
                cells.append([])
            cells[-1].append(word)
    whole = {(line.words[0], line.words[-1]): line for line in level}
    return [whole.get((words[0], words[-1])) or TextLine(words) for words in cells]


def _is_one_amount(last: Word, word: Word) -> bool:
    """Whether a word is the number after a currency sign, or the sign or footnote mark after a number."""
    if CURRENCY.fullmatch(last.text):
        return is_amount(word.text) or word.text == "("
    is_sign = _SUFFIX.fullmatch(word.text) or (word.font.size < 0.9 * last.font.size and _MARKER.fullmatch(word.text))
    return bool(is_sign) and word.left - last.right < 2.5 * last.font.size and is_amount(last.text)


def _starts_cell(last: Word, word: Word) -> bool:
    """Whether a number starts a cell, though it stands close to the number or the dots before it."""
    is_apart = word.left - last.right > 0.42 * word.font.size and not word.font.style.monospaced
    if CURRENCY.fullmatch(word.text):
        return is_apart or is_amount(last.text) or last.text == "%"
    is_after_dots = last.text.endswith("...") and not word.text.isdecimal()  # a bare number may be a page's
    return is_amount(word.text) and (is_after_dots or (is_apart and is_amount(last.text)))


def aligned_tables(levels: list[Level], ruling: Ruling, monospaced: bool) -> tuple[list[TextBlock], list[Level]]:
    """Return the tables that have no grid, and the lines outside them. `monospaced` is whether all the text is."""
    rows = [_as_cells(x, ruling) if x[1:] or LEADER.search(x[0].text[-40:]) else x for x in levels]
    parted = [at for at, row in enumerate(rows) if _has_cells(row)]
    found = runs(parted, lambda run, at: _goes_on([rows[i] for i in run[-4:]], rows[run[-1] + 1 : at], rows[at]))
    tables, rest, done = [], [], 0
    for run, following in pairwise([*found, [len(rows)]]):
        start, end = _extended(rows, run, done, following[0], ruling)
        lines = [line for row in rows[start:end] for line in row]
        is_code = not monospaced and sum(line.words[0].font.style.monospaced for line in lines) > 0.75 * len(lines)
        if is_code or not (table := build_table(rows[start:end], ruling, None, [])):
            continue
        # Prose, lists, contents pages, formulas and the labels of a chart can line up too.
        if _has_columns(table) and not (_is_prose(table, rows[start:end]) or _is_list(table) or _is_figure(table)):
            tables.append(TextBlock(lines, table))
            rest += levels[done:start]
            done = end
    return tables, rest + levels[done:]


def _has_cells(row: Level) -> bool:
    """Whether a level has several parts, and is no item of a list, footnote, caption or numbered heading."""
    if len(row) < 2 or (len(row[0].words) < 3 and CAPTION.match(row[0].text)):
        return False
    if len(row) > 2 or is_amount(row[1].text):
        return True
    is_numbered = _SECTION_NUMBER.fullmatch(row[0].text) and row[1].left - row[0].right < 3 * row[1].size
    return not (_MARKER.fullmatch(row[0].text) or (is_numbered and (row[1].style.bold or len(row[1].text) > 60)))


def _goes_on(recent: list[Level], lone: list[Level], row: Level) -> bool:
    """Whether a row belongs to the table whose last rows are `recent`. The `lone` lines between have one part each."""
    last, size = recent[-1], row[0].size
    pitch = max(below[0].y - above[0].y for above, below in pairwise([last, *lone, row])) / size
    if not lone and pitch < 1.7 and has_amount(row):  # the usual case, and quick to tell
        return True
    lined_up = max(sum(any(_line_up(a, b) for b in other[:40]) for a in row[:40]) for other in recent)
    is_aligned = lined_up >= max(2, 0.6 * min(len(row), len(last), 40))
    in_body, is_data = any(map(has_amount, recent)), has_amount(row)
    if pitch > (5 if is_aligned else 3.2) or len(lone) > (20 if is_aligned else 4):
        return False
    if in_body and not is_data and _heads_amounts(row, last) and (lone or pitch > 1.7):
        return False
    left = min(other[0].left for other in (*recent, row))
    second = min(line.left for other in (last, row) for line in other[other[0].left < left + 6 * size :][:1])
    across = [level for level in lone if level[0].left < left + 3 * size and level[-1].right > second + size]
    if any(CAPTION.match(level[0].text) or level[0].size > 1.25 * size for level in lone):
        return False
    if across:  # a long sub-heading or label, unless it is a sentence
        is_label = len(across) < 3 and not any(level[-1].text.endswith((".", "。")) for level in across)
        return is_label and is_data and (not in_body or (is_aligned and 2 * len(row) > len(last)))
    if in_body:
        return is_aligned or (not lone and pitch < 2.2) or (is_data and lined_up > 0)
    return is_aligned or is_data or all(level[0].left > left + 3 * size for level in lone)


def _heads_amounts(row: Level, last: Level) -> bool:
    """Whether a row has words where the row before had amounts, as the header of another table would."""
    amounts = [line for line in last[1:40] if is_amount(line.text)]
    heads = [line for line in row[:40] if any(line.left - 9 < a.right and a.left < line.right + 9 for a in amounts)]
    return len(heads) >= min(2, len(row) - 1)


def _line_up(one: TextLine, other: TextLine) -> bool:
    left, right = one.left - other.left, one.right - other.right
    if -2 < left < 2 or -2 < right < 2 or -4 < left + right < 4:
        return True
    return one.left < other.right and other.left < one.right and is_amount(one.text) and is_amount(other.text)


def _closing_rule(rows: list[Level], start: int, high: int, ruling: Ruling) -> int:
    """Where a blank form ends: its header is followed by labels alone, down to a rule like the one above it."""
    first = rows[start]
    opening = between(ruling.horizontal, first[0].y - 2.5 * first[0].size, first[0].y)
    labels = list(takewhile(lambda row: row[-1].right < first[1].left, rows[start + 1 : high]))
    closing = between(ruling.horizontal, labels[-1][0].y, labels[-1][0].y + 2 * first[0].size) if labels else []
    is_closed = any(abs(a.start - b.start) + abs(a.end - b.end) < 3 for a in opening[:1] for b in closing)
    return start + 1 + len(labels) * is_closed


def _extended(rows: list[Level], run: list[int], low: int, high: int, ruling: Ruling) -> tuple[int, int]:
    """The range of a table's rows, with the headings above its first full row and the wrapped text below its last."""
    start, end = run[0], run[-1] + 1 if run[1:] else _closing_rule(rows, run[0], high, ruling)
    if end == start + 1:
        return start, end
    left, right = min(rows[at][0].left for at in run), max(rows[at][-1].right for at in run)
    middle, widest = (left + right) / 2, max((rows[at] for at in run), key=len)
    stub = max(rows[at][0].right for at in run if rows[at][0].right < widest[1].left or rows[at] is widest)

    def rules_across(top: float, bottom: float) -> list[Rule]:
        return [r for r in between(ruling.horizontal, top, bottom) if r.start < left + 9 and r.end > right - 9]

    def is_heading(line: TextLine, below: TextLine) -> bool:
        under = between(ruling.horizontal, line.y, below.y - 0.5 * below.size)
        is_tied = any(r.start < line.left - 4 for r in under) or any(_line_up(line, other) for other in rows[run[0]])
        is_centred = abs(line.middle - middle) < line.size and not is_tied
        is_title = is_centred or line.size > 1.2 * below.size or CAPTION.match(line.text)
        if is_title or below.y - line.y > (2.6 if under else 1.9) * line.size:
            return False
        if line.right < widest[1].left + line.size:  # over the labels, it must be under the table's first rule
            return bool(rules_across(line.y - 1.8 * line.size, line.y - 0.5 * line.size))
        # Headings may stand as close as words, and then each starts exactly over its column.
        is_tight = line.style.bold and {round(x.left) for x in widest} <= {round(word.left) for word in line.words}
        return is_tight or (line.left > stub and line.right < right + 2 * line.size)

    def is_wrapped(above: TextLine, line: TextLine) -> bool:
        is_parted = any(r.start < line.middle < r.end for r in between(ruling.horizontal, above.y, line.y - 3))
        if is_parted or line.y - above.y > 1.45 * line.size or abs(line.size - above.size) > 0.5:
            return False
        if line.left > stub:
            return any(_line_up(line, other) for other in rows[run[-1]])
        goes_on = (len(above.words) > 3 and line.style == above.style) or line.text[0].islower()
        return goes_on and line.text[0].isalpha() and line.right < widest[1].left

    frame = rules_across(rows[start][0].y, rows[start + 1][0].y)
    is_ruled_off = frame and frame[-1].at - frame[0].at > 4 and len(rows[start]) == 2 < len(widest)
    if is_ruled_off and not any(map(has_amount, rows[start : start + 2])):
        low = start = start + 1  # a title with a rule of its own, above the table's first
    while start > low and is_heading(rows[start - 1][0], rows[start][0]):
        start -= 1
    while end < high and len(rows[end]) == 1 and is_wrapped(rows[end - 1][0], rows[end][0]):
        end += 1
    return start, end


def _has_columns(table: Table) -> bool:
    """Whether there are enough rows, and most of their cells line up with the one above."""
    body, width = [row for row in table.rows[table.header_rows :] if len(row) > 1], len(table.columns)
    cells = [cell for row in body for cell in row.values()]
    amounts = sum(is_amount(cell.lines[0].text) for cell in cells if cell.first)
    if len(body) < 2:
        is_named = len({at for row in table.rows[: table.header_rows] for at in row}) >= max(width - 1, 2)
        is_blank_form = table.has_header and not body and len(table.rows) > 3
        return is_named and (amounts > max(1, width / 2 - 1) or is_blank_form)
    worded = sum(bool(_TWO_LETTERS.search(cell.lines[0].text)) for row in table.rows for cell in row.values())
    is_all_amounts = 2 * amounts > len(cells) > 0.9 * width * len(body)
    if len(cells) < 0.4 * width * len(body) or (2 * worded < min(len(body), 2 * width - 2) and not is_all_amounts):
        return False
    pairs = [pair for at in range(width) for pair in pairwise(row[at].lines[0] for row in body if at in row)]
    lined_up = sum(_line_up(a, b) for a, b in pairs)
    return lined_up >= max(2, (0.3 if table.has_header and 4 * amounts > len(cells) else 0.7) * len(pairs))


def _is_prose(table: Table, rows: list[Level]) -> bool:
    """Whether words with no header are justified text, long sentences, or paragraphs that were cut at wide spaces."""

    def is_justified(row: Level) -> bool:
        gaps = [b.left - a.right for a, b in pairwise(word for line in row for word in line.words)]
        usual = median(gaps)
        alike = sum(abs(gap - usual) < 0.1 * usual for gap in gaps)
        return len(gaps) > 1 and 0.36 < usual / row[0].size < 2.5 and alike > 0.6 * len(gaps)

    parted = [row for row in rows if row[1:]]
    if table.has_header or 2 * sum(map(has_amount, parted)) >= len(parted):
        return False
    is_long = sum(text_width(line.text) > 30 for row in parted for line in row) > 0.7 * sum(map(len, parted))
    is_loose = len(table.columns) == 2 or (not table.header_rows and table.filled < 0.8)
    is_wrapped = any(cell.lines[1:] for row in table.rows for cell in row.values() if cell.first)
    return is_long or (is_loose and is_wrapped) or 2 * sum(map(is_justified, parted)) > len(parted)


def _is_figure(table: Table) -> bool:
    """Whether the rows are formulas, or a chart's labels: scattered, or beside the falling numbers of its axis."""

    def is_axis(column: int) -> bool:
        texts = [row[column].lines[0].words[-1].text.rstrip("%") for row in table.rows if column in row]
        ticks = [float(text.replace("−", "-")) for text in texts if _TICK.fullmatch(text)]
        steps = {round(above - below, 6) for above, below in pairwise(ticks)}
        return len(ticks) > 2 and len(steps) == 1 and min(steps) > 0

    formulas = sum(any(_RELATION.search(x.text) for cell in row.values() for x in cell.lines) for row in table.rows)
    is_scattered = table.filled < 0.35 and 2 * sum(0 in row for row in table.rows) < len(table.rows)
    if is_scattered or (2 * formulas >= len(table.rows) - table.header_rows and not table.has_header):
        return True
    return (table.filled < 0.6 or not table.has_header) and (is_axis(0) or is_axis(1))


def _is_list(table: Table) -> bool:
    """Whether the rows are items after their markers or numbers, or titles before their page numbers."""
    rows = [[cell.lines[-1].text for cell in row.values()] for row in table.rows[table.header_rows :] if len(row) > 1]
    is_marked = (_MARKER.fullmatch(row[0]) or (row[0].isdecimal() and len(row) == 2) for row in rows)
    if all(is_marked) and not any(is_amount(row[-1]) for row in rows):
        return not table.has_header
    entries = [row for row in rows if _PAGE_NUMBER.search(row[-1]) and not any(map(is_amount, row[1:-1]))]
    pages = [int(row[-1]) for row in entries if row[-1].isdecimal() and len(row[-1]) < 4]
    is_rising = sum(one <= other for one, other in pairwise(pages)) >= max(3, 0.7 * len(rows))
    is_named = table.header_rows and len(table.rows[table.header_rows - 1]) > 1
    return (is_rising and not is_named) or 3 * sum(any(map(LEADER.search, row)) for row in entries) > len(rows)
