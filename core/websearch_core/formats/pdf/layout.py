"""Groups a page's words into lines, columns and blocks, leaves out running headers, and finds the reading order."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import pairwise

from .lines import RIGHT_TO_LEFT, Level, TextLine, ends_clause, letters, levels_of, runs, text_width
from .model import Box, Ruling, Survey, TextBlock
from .tables import aligned_tables, ruled_tables

#: How far from the page's edge a running header or footer may stand, as a share of its height.
MARGIN = 0.16
MAX_BLOCKS_TO_ORDER = 300
MAX_GUTTERS_TRIED = 12
MAX_COLUMN_DEPTH = 6
_NUMBER = re.compile(r"(?<![\d.])\d{1,5}(?!\.?\d)")
_PAGE_NUMBER = re.compile(r"(?!19\d\d|20\d\d)[0-9]{1,4}|[ivxl]{1,7}")
# Footnotes keep step with the pages too, where each page has one.
_FOOTNOTE = re.compile(r"\d++\W*+[^\W\d].*(?:[.。]$|https?:)")


def body_size(lines: list[TextLine]) -> float:
    """The font size that most of the text has."""
    sizes = Counter({0.0: 0})
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text) * (line.size > 3)
    return sizes.most_common(1)[0][0]


def find_blocks(
    levels: list[Level], ruling: Ruling, height: float, number: int, survey: Survey
) -> tuple[list[TextBlock], list[TextLine]]:
    """Return a page's blocks in reading order, and the running lines that were left out."""
    # A table's header may repeat on every page too, so a line with no page number goes only if no table takes it.
    running = _running_lines(levels, height, number, survey)
    numbered = {line for line, has_number in running.items() if has_number}
    tables, rest = ruled_tables([level for level in levels if level[0] not in numbered], ruling)
    columns = [aligned_tables(column, ruling, survey.monospaced) for column in _columns(rest)]
    left_out = numbered | (running.keys() & {line for _, free in columns for level in free for line in level})
    drawn = [sorted(_whole_lines(free, left_out), key=lambda line: line.index) for _, free in columns]
    pitches = _usual_pitches([line for lines in drawn for line in lines])
    blocks: list[TextBlock] = []
    for (aligned, _), lines in zip(columns, drawn, strict=True):
        groups = runs(lines, lambda block, line: _follows(block, line, pitches))
        blocks += sorted([*aligned, *map(TextBlock, groups)], key=lambda block: block.lines[0].index)
    for table in tables:
        later = (at for at, block in enumerate(blocks) if block.lines[0].index > table.lines[0].index)
        blocks.insert(next(later, len(blocks)), table)
    return _in_reading_order(blocks, height), list(left_out)


def _columns(levels: list[Level], depth: int = 0) -> list[list[Level]]:
    """Cut a page at the gutters between its columns of running text. Return the parts in reading order."""
    found = max(_gutters(levels), default=None) if depth < MAX_COLUMN_DEPTH else None
    if not found:
        return [levels] if levels else []
    _, x, start, end = found
    lines = [line for level in levels[start:end] for line in level]
    sides = [levels_of(line for line in lines if (line.left < x) == is_left) for is_left in (True, False)]
    parts = [levels[:start], *(sides[::-1] if _reads_backward(lines) else sides), levels[end:]]
    return [column for part in parts for column in _columns(part, depth + 1)]


def _gutters(levels: list[Level]) -> Iterator[tuple[int, float, int, int]]:
    """Yield the strength and place of each gutter, and the range of levels that it runs down."""
    lines = [line for level in levels for line in level]
    if len(lines) < 6:
        return
    # Running text shows by the lines that a sentence runs on from.
    running: list[TextLine] = []
    latest: dict[int, TextLine] = {}
    for line in lines:
        if line.right - line.left > 7 * line.size:
            key = round(line.left / 20)
            above = [other for near in (key - 1, key, key + 1) if (other := latest.get(near))]
            running += [other for other in above if _wraps_to(other, line)][:1]
            latest[key] = line
    least_right, most_left = min(line.right for line in lines), max(line.left for line in lines)
    edges = Counter(round(line.left - 2.5) for line in running if line.left > least_right)
    for left in {round(line.left / 20) for line in running}.intersection(range(100)):
        rights = sorted(line.right for line in running if round(line.left / 20) == left)
        if (x := rights[len(rights) * 3 // 4]) < most_left:
            starts = Counter(round(line.left - 2.5) for line in lines if line.left > x + 3).most_common(8)
            edges.update(dict(sorted(start for start in starts if start[1] > 1)[:2]))
    prose = set(running)
    for x, _ in edges.most_common(MAX_GUTTERS_TRIED):
        crossed = [at for at, level in enumerate(levels) if any(line.left < x < line.right for line in level)]
        for before, end in pairwise([-1, *crossed, len(levels)]):
            if end - before > 3 and (strength := _gutter_strength(levels[before + 1 : end], x, prose)):
                yield strength, x, *_trimmed(levels, before + 1, end, x, prose)


def _wraps_to(above: TextLine, below: TextLine) -> bool:
    size = above.size
    if not (0.8 * size < below.y - above.y < 2.2 * size and below.right < above.right + 5 * size):
        return False
    first = below.text[0]
    if first.isalpha() and not first.isupper() and not first.islower():  # a script with no capitals
        return abs(above.right - below.right) < size
    return first.islower() and len(above.words) > 2


def _gutter_strength(levels: list[Level], x: float, running: set[TextLine]) -> int:
    """How many lines of running text stand beside a gap, or 0 if it is a gap between the columns of a table."""
    lines = [line for level in levels for line in level]
    left, right = [line for line in lines if line.left < x], [line for line in lines if line.left >= x]
    if not (left[1:] and right[1:]):
        return 0
    widths = [max(line.right for line in side) - min(line.left for line in side) for side in (left, right)]
    prose = [sum(line in running for line in side) for side in (left, right)]
    if max(prose) < 3 or min(widths) < 5 * lines[0].size:
        return 0
    # A table is drawn row by row. So are some columns of prose, but then both sides are prose.
    turns = sum(a.left >= x > b.left for a, b in pairwise(sorted(lines, key=lambda line: line.index)))
    is_prose = all(2.5 * sum(x in running or x.text[0].islower() for x in side) > len(side) for side in (left, right))
    return sum(prose) if turns < 3 or (is_prose and min(prose)) else 0


def _trimmed(levels: list[Level], start: int, end: int, x: float, running: set[TextLine]) -> tuple[int, int]:
    """Leave out of the columns a table above or below them, which has a gap in the same place by chance."""
    prose = [at for at in range(start, end) if not running.isdisjoint(levels[at])]

    def is_row(at: int) -> bool:
        """Whether the file draws straight on across the gap."""
        pairs = [(a.words[-1], b.words[0]) for a, b in pairwise(levels[at]) if a.left < x <= b.left]
        return any(0 < b.index - a.index < len(a.text) + 4 for a, b in pairs)

    above, below = list(filter(is_row, range(start, prose[0]))), list(filter(is_row, range(prose[-1] + 2, end)))
    return above[-1] + 1 if above[1:] else start, below[0] if below[1:] else end


def _reads_backward(lines: list[TextLine]) -> bool:
    return 2 * sum(not line.text.isascii() and bool(RIGHT_TO_LEFT.search(line.text)) for line in lines) > len(lines)


def _whole_lines(levels: list[Level], left_out: set[TextLine]) -> Iterator[TextLine]:
    """Join what stands on one line and is drawn in one go, such as the pieces that no table took."""
    drawn = sorted((line for level in levels for line in level), key=lambda line: line.index)
    rank = {line: at for at, line in enumerate(drawn)}

    def goes_on(group: list[TextLine], line: TextLine) -> bool:
        last = group[-1]
        is_near = line.left - last.right < (3 if len(last.text) < 5 else 1) * line.size
        return is_near or abs(rank[line] - rank[last]) == 1 or min(line.index, last.index) < 0

    for level in levels:
        for group in runs((line for line in level if line not in left_out), goes_on):
            gapped = any(b.left - a.right > 2 * b.size and len(a.text) > 5 for a, b in pairwise(group))
            whole = TextLine([word for line in group for word in line.words], gapped) if group[1:] else group[0]
            if whole.index < 0:  # a form's value takes the place of its label
                whole.index = max(word.index for word in whole.words)
            yield whole


def _usual_pitches(lines: list[TextLine]) -> dict[int, float]:
    """For each font size, the distance between the lines of a paragraph, in font sizes."""
    seen: defaultdict[int, list[float]] = defaultdict(list)
    for above, below in pairwise(lines):
        if 0.8 < (pitch := (below.y - above.y) / below.size) < 2.7 and _runs_on(above, below):
            seen[round(below.size)].append(pitch)
    return {size: sorted(pitches)[len(pitches) // 3] for size, pitches in seen.items()}


def _runs_on(above: TextLine, below: TextLine) -> bool:
    """Whether a line is full and stops in mid-sentence."""
    is_full = above.right - above.left > 15 * above.size and above.right > below.right - 2 * above.size
    return is_full and not ends_clause(above.text) and abs(above.size - below.size) < 0.5


def _follows(block: list[TextLine], below: TextLine, pitches: dict[int, float]) -> bool:
    """Whether a line carries on the block of the lines before it."""
    above = block[-1]
    size = max(above.size, below.size)
    pitch, is_code = (below.y - above.y) / size, above.style.monospaced
    if not 0.5 < pitch < max(pitches.get(round(size), 1.3) * 1.15, 1.35):
        return 1 < pitch < 1.8 and not is_code and _wraps_to(above, below) and _runs_on(above, below)
    if below.left > above.right + size or below.right < above.left - size:
        return is_code and below.style.monospaced
    is_title = len(block) == 1 and above.right < below.right - 4 * size and text_width(below.text) > 50
    if abs(above.size - below.size) > 0.11 * size or (is_title and not is_code and above.face != below.face):
        return False
    if above.style == below.style or (above.style.bold and below.style.bold):
        return True
    # A change of style ends a block, unless a sentence runs on through it.
    is_sentence = not is_code and (_runs_on(above, below) or _wraps_to(above, below))
    return is_sentence and not (above.style.bold and below.text[0].isupper())


def _in_reading_order(blocks: list[TextBlock], height: float) -> list[TextBlock]:
    """Keep the order in which the file draws the blocks, which is mostly right, unless the page plainly differs.

    It does so when a block is drawn before one that stands above it, or beside it on the side where reading starts.
    """
    if len(blocks) > MAX_BLOCKS_TO_ORDER:
        return blocks
    boxes = [block.box for block in blocks]
    if _reads_backward([block.lines[0] for block in blocks]):
        boxes = [Box(-box.right, box.top, -box.left, box.bottom) for box in boxes]
    top, bottom = min((box.bottom for box in boxes), default=0), max((box.top for box in boxes), default=0)

    def band(box: Box) -> int:
        """What is outermost in the top or bottom margin comes first or last, whichever column it is in."""
        if box.top < top and box.bottom < 0.1 * height:
            return 0 if any(0 < other.top - box.bottom < 8 for other in boxes) else -1
        return int(box.bottom > bottom and box.top > 0.88 * height)

    bands = list(map(band, boxes))
    order: list[int] = []
    pending = dict.fromkeys(sorted(range(len(blocks)), key=bands.__getitem__))

    def precedes(one: Box, other: Box) -> bool:
        is_above = one.left < other.right and other.left < one.right and one.bottom < other.top + 2
        return (is_above and one.top < other.top) or (one.right <= other.left and other.top < one.bottom)

    def place(index: int) -> None:
        del pending[index]
        box = boxes[index]
        for other in [other for other in pending if bands[other] == bands[index] and boxes[other].top < box.bottom]:
            if other in pending and precedes(boxes[other], box):
                place(other)
        order.append(index)

    while pending:
        place(next(iter(pending)))
    return [blocks[index] for index in order]


def learn_running_lines(
    pages: Mapping[int, list[Level]], heights: Mapping[int, float], size: float, page_count: int
) -> dict[Hashable, tuple[float, ...]]:
    """From some pages, learn the signs of running headers and footers, and the heights at which each holds."""
    rows = [(number, row) for number, levels in pages.items() for row in _outer_rows(levels, heights[number], size)]
    signs = [set(_signs(row, number, heights[number])) for number, row in rows]
    seen = Counter(sign for own in signs for sign in own)
    least = 3 if 2 < page_count == len(pages) else 2
    repeats = [[sign for sign in own if seen[sign] >= least] for own in signs]
    repeating = [(row, shared) for (_, row), shared in zip(rows, repeats, strict=True) if shared]
    learnt: defaultdict[Hashable, set[float]] = defaultdict(set)
    for row, shared in repeating:
        # A page's first line may repeat by chance, so most of what the pages have at this height must repeat.
        y = row[0].y
        alike = [" ".join(line.text for line in other) for other, _ in repeating if abs(other[0].y - y) < 4]
        everything = sum(any(abs(level[0].y - y) < 4 for level in levels) for levels in pages.values())
        if 3 * len(alike) >= 2 * everything or _is_folio(row):
            for sign in shared:
                learnt[sign].add(y)
            # Where the words or the numbering change with the chapter, the place and the size are the sign.
            if page_count > len(pages) and len(alike) > 3 and len(set(alike)) > 1 and len(alike) + 2 >= everything:
                learnt["numbered" if len(set(alike)) == len(alike) else "titled", round(row[0].size)].add(y)
    return {sign: tuple(sorted(ys)) for sign, ys in learnt.items()}


def _running_lines(levels: list[Level], height: float, number: int, survey: Survey) -> dict[TextLine, bool]:
    """The lines of a page's running header and footer, each with whether its row starts or ends with a page number."""
    found: dict[TextLine, bool] = {}
    for row in _outer_rows(levels, height, survey.body_size) if survey.running else ():
        ends, size = (row[0].words[0].text, row[-1].words[-1].text), round(row[0].size)
        has_number = any(map(_PAGE_NUMBER.fullmatch, ends)) and not _FOOTNOTE.match(row[0].text)
        signs = [*_signs(row, number, height), ("titled", size), ("numbered", size if has_number else None)]
        is_in_step = _is_folio(row) and (False, int(ends[1]) - number) in survey.running
        if is_in_step or any(abs(y - row[0].y) < 4 for sign in signs for y in survey.running.get(sign, ())):
            found.update(dict.fromkeys(row, has_number))
    return found


def _outer_rows(levels: list[Level], height: float, size: float) -> Iterator[list[TextLine]]:
    """The first two and last two groups of lines, if they are in the margin, are small, and stand apart."""
    for edge, inward in (0.0, levels[:7]), (height, levels[:-8:-1]):
        gaps = [at for at, (a, b) in enumerate(pairwise(inward), 1) if abs(a[0].y - b[0].y) > 1.5 * a[0].size]
        for start, end in pairwise([0, *gaps[:2]]):
            row = [line for level in inward[start:end] for line in level]
            # A page that was printed from the web has its number wherever its text ends.
            is_outer = abs(row[-1].y - edge) < MARGIN * height or (edge and not start and _is_folio(row))
            if not is_outer or abs(row[-1].y - row[0].y) > 3 * size or any(line.size > 1.25 * size for line in row):
                break
            yield row


def _is_folio(row: list[TextLine]) -> bool:
    """Whether a row is a page's number, alone or after a few words."""
    return sum(len(line.text) for line in row) < 50 and bool(re.fullmatch("[0-9]{1,4}", row[-1].words[-1].text))


def _signs(row: list[TextLine], number: int, height: float) -> Iterator[Hashable]:
    """What a running line has in common with those of other pages: its words, or a number that keeps step."""
    text, at_top = " ".join(line.text for line in row)[:500], row[0].y < MARGIN * height
    yield at_top, letters(text)
    if len(text) < 200 and (at_top or not _FOOTNOTE.match(text)):
        numbers = [int(found) for found in _NUMBER.findall(text)]
        yield from ((at_top, found - number) for found in numbers[:1] + numbers[-2:])
