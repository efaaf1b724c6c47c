"""Groups a page's lines into blocks, and puts them in reading order."""

import re
from collections import defaultdict
from itertools import pairwise

from .model import Block, Box, Line, Page
from .script import columns, ends_sentence
from .tables import take_tables, whole_lines

_MOST_BLOCKS_TO_ORDER = 300
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def find_blocks(page: Page) -> list[Block]:
    blocks: list[Block] = []
    parts = whole_lines(take_tables(page))
    pitches = _usual_pitches([part for part in parts if isinstance(part, Line)])
    for part in parts:
        if isinstance(part, Block):
            blocks.append(part)
        elif blocks and not blocks[-1].rows and _follows(blocks[-1].lines, part, pitches):
            blocks[-1].lines.append(part)
        else:
            blocks.append(Block([part]))
    return _in_reading_order(blocks, page)


def _usual_pitches(lines: list[Line]) -> dict[int, float]:
    """For each font size, the distance between the lines of a paragraph, in font sizes."""
    seen: defaultdict[int, list[float]] = defaultdict(list)
    for above, below in pairwise(lines):
        if _runs_on(above, below) and 0.8 < (pitch := (below.y - above.y) / below.size) < 2.7:
            seen[round(below.size)].append(pitch)
    return {size: sorted(pitches)[len(pitches) // 3] for size, pitches in seen.items()}


def _runs_on(above: Line, below: Line) -> bool:
    """Whether a line is full and stops in mid-sentence."""
    is_full = above.right - above.left > 15 * above.size and above.right > below.right - 2 * above.size
    return is_full and not ends_sentence(above.text) and abs(above.size - below.size) < 0.5


def _follows(block: list[Line], below: Line, pitches: dict[int, float]) -> bool:
    """Whether a line carries on the block of the lines before it."""
    above = block[-1]
    size = max(above.size, below.size)
    if not (above.upright and below.upright):
        return above.upright == below.upright and abs(above.left - below.left) < 2.2 * size
    if not 0.5 * size < below.y - above.y < max(pitches.get(round(size), 1.3) * 1.15, 1.35) * size:
        return False
    if below.left > above.right + size or below.right < above.left - size:
        return above.style.monospaced and below.style.monospaced
    if abs(above.size - below.size) > 0.11 * size:
        return False
    is_title = len(block) == 1 and above.right < below.right - 4 * size and columns(below.text) > 50
    if is_title and not above.style.monospaced and (above.face != below.face or above.size > 1.04 * below.size):
        return False
    if above.style == below.style or (above.style.bold and below.style.bold):
        return True
    # A change of style ends a block, unless a sentence runs on through it.
    return _runs_on(above, below) and not above.style.monospaced and not (above.style.bold and below.text[0].isupper())


def _in_reading_order(blocks: list[Block], page: Page) -> list[Block]:
    """Keep the order in which the file draws the blocks, which is mostly right, unless the page plainly differs.

    It does so when a block is drawn before one that stands above it, or beside it on the side where reading starts.
    """
    if len(blocks) > _MOST_BLOCKS_TO_ORDER or 2 * sum(line.upright for line in page.lines) < len(page.lines):
        return blocks
    boxes = [block.box for block in blocks]
    if 2 * sum(bool(_RIGHT_TO_LEFT.search(line.text)) for line in page.lines) > len(page.lines):
        boxes = [Box(-box.right, box.top, -box.left, box.bottom) for box in boxes]
    top, bottom = min((box.bottom for box in boxes), default=0), max((box.top for box in boxes), default=0)

    def band(box: Box) -> int:
        """What is outermost in the top or bottom margin comes first or last, whichever column it is in."""
        if box.top < top and box.bottom < 0.1 * page.height:
            return -1
        return 1 if box.bottom > bottom and box.top > 0.88 * page.height else 0

    bands = list(map(band, boxes))
    order: list[int] = []
    waiting = dict.fromkeys(sorted(range(len(blocks)), key=bands.__getitem__))

    def place(index: int) -> None:
        del waiting[index]
        in_band = [other for other in waiting if bands[other] == bands[index]]
        for other in in_band:
            if other in waiting and _precedes(boxes[other], boxes[index]):
                place(other)
        order.append(index)

    while waiting:
        place(next(iter(waiting)))
    return [blocks[index] for index in order]


def _precedes(one: Box, other: Box) -> bool:
    if one.left < other.right and other.left < one.right:
        return one.bottom < other.top + 2 and one.top < other.top
    return one.right <= other.left and one.top < other.bottom and other.top < one.bottom
