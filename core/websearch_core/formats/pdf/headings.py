"""Marks headings: those that the bookmarks name, and those that look the part. Finds a title for a file with none."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from statistics import mode

from ...text.clean import one_line
from .layout import body_size
from .lines import BULLETS, CAPTION, Font, TextLine, Word, letters, text_width
from .model import Bookmark, Survey, TextBlock

#: How many letters a page may put before a bookmark's title, as in "Appendix B".
MAX_LABEL = 12
#: Each is looked for in all of its page's lines. Any more become headings where they point.
MAX_BOOKMARKS_SOUGHT = 200
# The parts and items of a company's filing, which are often set just like the text.
_FILING_PART = re.compile(
    r"(?:PART|Part) [IV]{1,3}\b(?:\W*$|\W+[A-Z][^.,]*$)|(I(?:tem|TEM)) \d\d?(?:[A-C]|\.\d\d)?\b\W+[A-Z\[]"
)
_FILING_COVER = re.compile(r"^(.*)\n?\(Exact name of registrant", re.I | re.M)
_NUMBERING = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*(?=\.?\s+\D)")
_NUMBERED = re.compile(
    r"\d+\.\d[\d.]*\s+\D|(?:chapter|part|section|appendix|annex)\s+\w{1,5}\b|第.{1,4}[章节部篇]|[一二三四五六七八九十]+、",
    re.IGNORECASE,
)
# A bullet, a note, an entry of a table of contents, an address, or a formula.
_OTHER_KIND = re.compile(rf"^[{BULLETS}“\"({{\[*©–-]|^(?i:source|note)s? ?:|(?:\. ?){{4}}|https?:|www\.|[@=\ufffd]")
_DATE = re.compile(r"(?:\d\d? )?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:\d\d?, )?\d{4}")
_LAST_NUMBER = re.compile(r"[ .]\d{1,4}$")
_MIN_HEADING_SCALE = 1.14


class Prominence(IntEnum):
    """How much a block stands out from the page's running text."""

    NONE = 0
    SLIGHT = 1  # by its font, colour, capitals or number
    CLEAR = 2  # bold or large
    STRONG = 3  # both, or very large


def heading_sizes(lines: list[TextLine], size: float) -> frozenset[int]:
    return frozenset(round(x.size) for x in lines if x.size > _MIN_HEADING_SCALE * size and _has_words(x.text))


def mark_headings(blocks: list[TextBlock], height: float, number: int, survey: Survey) -> list[TextBlock]:
    start, end = (bisect_left(survey.bookmarks, page, key=lambda mark: mark.page) for page in (number, number + 1))
    size = survey.body_size or body_size([line for block in blocks for line in block.lines]) or 10
    for count, bookmark in enumerate(survey.bookmarks[start:end]):
        _mark_bookmark(blocks, bookmark, count < MAX_BOOKMARKS_SOUGHT)
    if not survey.bookmarks:
        blocks = [part for block in blocks for part in _filing_parts(block)]
    found = {block: round(block.lines[0].size) for block in _heading_like(blocks, height * (survey.pages < 3), size)}
    sizes = sorted({*survey.heading_sizes, *found.values()}, reverse=True)
    above = survey.bookmarks[start - 1].level if start else 0
    for block in blocks:
        if block.bookmarked:
            above = block.level
        elif block in found:
            numbering = _NUMBERING.match(block.text)
            by_looks = numbering[0].count(".") + 1 if numbering else min(sizes.index(found[block]) + 1, 3)
            block.level = min(above + 1 if above else by_looks, 6)
    for block, following in pairwise(blocks):
        if block in found and following.table:
            _punctuate(block, following)
    return blocks


def _punctuate(title: TextBlock, table: TextBlock) -> None:
    """A statement's title has a short line each for the company, the name and the period. Commas keep them apart."""
    for line, below in pairwise(title.lines):
        is_short = line.right - line.left < 0.6 * (table.box.right - table.box.left)
        if is_short and line.size < 1.25 * table.lines[-1].size and below.text[0].isupper() and line.text[-1].isalnum():
            line.text += ","


def _filing_parts(block: TextBlock) -> Iterator[TextBlock]:
    """Split off the lines that start a part or an item of a filing. On a contents page, a number follows them."""
    lines = block.lines
    while lines and not block.table and (part := _FILING_PART.match(lines[0].text)):
        ends = (at for at, line in enumerate(lines) if at and (_FILING_PART.match(line.text) or not line.style.bold))
        end = next(ends, len(lines)) if part[1] else 1
        if end > 3 or any(line.text[-1].isdigit() or "...." in line.text for line in lines[: end + 1]):
            break
        if len(lines[0].text) > 100 and not (lines[0].style.bold or lines[0].text.isupper()):
            break  # a sentence that starts by naming an item
        yield TextBlock(lines[:end], level=2 if part[1] else 1)
        lines = lines[end:]
    if lines:
        yield block if lines is block.lines else TextBlock(lines)


def title_of(blocks: list[TextBlock]) -> str:
    """The heading in the largest type on a first page. A filing's is the regulator's name, so it gets the company's."""
    text = "\n".join(line.text[:300] for block in blocks for line in block.lines if _has_words(line.text))
    if (company := _FILING_COVER.search(text)) and (form := re.search(r"(?im)^form [\w/-]+$", text)):
        period = re.search(r"(?i)(?:ended|reported\)):? (\w+ \d\d?, ?\d{4})", text)
        return ", ".join(filter(None, [company[1].strip(), form[0], period and period[1]]))
    largest = max((block for block in blocks if block.level), key=lambda block: block.lines[0].size, default=None)
    return one_line(largest.text) if largest else ""


def _mark_bookmark(blocks: list[TextBlock], bookmark: Bookmark, seek: bool) -> None:
    """Make a heading of the lines that hold the title, or else put the title in where the bookmark points."""
    title, level = letters(bookmark.title), min(bookmark.level, 6)
    matches = []
    for index, block in enumerate(blocks if seek else ()):
        if block.table or block.bookmarked or not title:
            continue
        for start, line in enumerate(block.lines):
            if found := _match(title, block.lines, start):
                looseness, end = found
                distance = abs(line.y - line.size - bookmark.y) if bookmark.y else 0
                matches.append((distance // 60 + looseness, -line.size, distance, index, start, end))
    if not matches:
        later = (index for index, block in enumerate(blocks if seek else ()) if block.lines[-1].y > bookmark.y)
        line = TextLine([Word(bookmark.title, 0, 0, bookmark.y, Font(1))])
        blocks.insert(next(later, len(blocks)), TextBlock([line], level=level, bookmarked=True))
        return
    *_, index, start, end = min(matches)
    lines = blocks[index].lines
    parts = [(lines[:start], 0), (lines[start:end], level), (lines[end:], 0)]
    blocks[index : index + 1] = [TextBlock(part, level=own, bookmarked=bool(own)) for part, own in parts if part]


def _match(title: str, lines: list[TextLine], start: int) -> tuple[int, int] | None:
    """If the lines from `start` spell the title, return how loosely, and where they end."""
    text = ""
    for end, line in enumerate(lines[start : start + 4], start + 1):
        text += letters(line.text)
        if text.endswith(title) and len(text) - len(title) <= MAX_LABEL:
            return (0 if text == title else 1), end
        if len(text) > len(title):
            break
    # A reference manual puts a summary after the name.
    return (2, len(lines)) if start == 0 and len(lines) <= 2 and text.startswith(title) and len(text) < 100 else None


def _heading_like(blocks: list[TextBlock], height: float, usual_size: float) -> Iterator[TextBlock]:
    """Yield the short blocks that are set apart from the text that they introduce."""
    lines = [line for block in blocks if not block.table for line in block.lines]
    running_text = [line for line in lines if text_width(line.text) > 50]
    # A page of small print or of large print has a body of its own.
    size = mode(round(line.size, 1) for line in running_text) if len(running_text) > 5 else usual_size
    faces = {line.face for line in running_text}
    largest = max((line.size for line in lines if line.size > size and _has_words(line.text)), default=0)
    is_contents = sum(bool(_LAST_NUMBER.search(line.text[-5:])) for line in lines) > max(3, len(lines) / 2)
    for index, block in enumerate(blocks):
        if block.table or block.level or len(block.lines) > 4:
            continue
        following = blocks[index + 1 : index + 4]
        is_over_table = any(other.table for other in following[:2])
        prominence, first = _prominence(block, size, faces, is_over_table), block.lines[0]
        if not prominence or not _could_be_heading(block) or _is_running_line(block, height, size):
            continue
        if is_contents and _LAST_NUMBER.search(block.text):
            continue
        if first.size > max(_MIN_HEADING_SCALE * size, largest - 0.5):  # a title needs no text below it
            if not _is_sentence(block) or first.size > 1.5 * size:
                yield block
        elif not _is_sentence(block) and _introduces(block, following, prominence):
            yield block


def _has_words(text: str) -> bool:
    return text_width("".join(filter(str.isalpha, text))) >= max(3, len(text) / 4)


def _could_be_heading(block: TextBlock) -> bool:
    text = block.text
    is_other_kind = CAPTION.match(text) or _DATE.fullmatch(text) or _OTHER_KIND.search(text)
    return text_width(text) <= 180 and _has_words(text) and not is_other_kind


def _is_sentence(block: TextBlock) -> bool:
    text, words = block.text, block.text.split()
    return (text[0].islower() and words[0].isalpha()) or text[-1] in ",;，；。" or (text[-1] == "." and len(words) > 6)


def _is_running_line(block: TextBlock, height: float, size: float) -> bool:
    """A short document has too few pages for its headers to be known by their repeating."""
    first, box = block.lines[0], block.box
    small = first.size < (1.2 if first.style.bold else 1.5) * size
    return small and height > 0 and (box.bottom < 0.068 * height or box.top > 0.92 * height)


def _prominence(block: TextBlock, size: float, body_faces: set[bytes], is_over_table: bool) -> Prominence:
    first, text = block.lines[0], block.text
    bold, scale = all(line.style.bold for line in block.lines), first.size / size
    if scale > _MIN_HEADING_SCALE:
        return Prominence.STRONG if bold or scale > 1.3 else Prominence.CLEAR
    if scale < 0.88 or len(block.lines) > 2 + 2 * is_over_table or first.style.monospaced:
        return Prominence.NONE
    if bold:
        return Prominence.CLEAR
    if text_width(text) > (50 if first.style.italic else 90) or text[-1] in ".:：":
        return Prominence.NONE
    other_face = bool(body_faces) and first.face not in body_faces and text_width(text) > 5
    differs = first.style.italic or other_face or scale > 1.04
    return Prominence.SLIGHT if differs or text.isupper() or _NUMBERED.match(text) else Prominence.NONE


def _introduces(block: TextBlock, following: list[TextBlock], prominence: Prominence) -> bool:
    """Whether text follows below. A label in a chart has none. The less a block stands out, the closer it must be."""
    first, box = block.lines[0], block.box
    near = [x for x in following if max(x.box.left, box.left) - min(x.box.right, box.right) < 2 * first.size]
    below = [other for other in near if other.box.top > box.top]
    if not below:  # the text may start at the top of the next column
        return prominence == Prominence.STRONG and any(map(_is_text, following[:1]))
    gap = (below[0].box.top - box.bottom) / first.size
    if below[0].lines[0].size > 1.1 * first.size and not _NUMBERED.match(block.text):
        return False  # a line above a title, such as the name of a series
    if prominence == Prominence.STRONG and (gap < 3 or any(map(_is_text, below))):
        return any(other.lines[0].size < first.size - 0.5 for other in below)
    if prominence > Prominence.SLIGHT:
        body = next((other for other in below if other.table or _is_text(other)), None)
        plainer = body and (body.table or not body.lines[-1].style.bold or body.lines[-1].size < first.size - 1)
        return gap < 10 and bool(plainer)
    return gap < 2.5 and not below[0].table and _is_text(below[0]) and not any(below[0].lines[0].style)


def _is_text(block: TextBlock) -> bool:
    return text_width(block.text) > 60 or block.lines[0].style.monospaced
