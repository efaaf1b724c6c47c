"""Tells headings by their looks, for the many that no bookmark names."""

import re
from collections.abc import Iterator
from enum import IntEnum
from statistics import mode

from .model import Block, Page
from .script import columns

NUMBERING = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*(?=\.?\s+\D)")
_NUMBERED = re.compile(
    r"\d+\.\d[\d.]*\s+\D|(?:chapter|part|section|appendix|annex)\s+\w{1,5}\b|第.{1,4}[章节部篇]|[一二三四五六七八九十]+、",
    re.IGNORECASE,
)
_CAPTION = re.compile(
    r"(?:fig(?:ure)?|table|chart|graph|diagram|图|表)\.?\s*(?:\d|(?-i:[IVX]+\b|[A-Z][.-]?\d))|(?:sources?|notes?)\s*:",
    re.I,
)
# A bullet, an entry of a table of contents, an address, or a formula.
_OTHER_KIND = re.compile(r"^[•●○◦▪■\ue000-\uf8ff“\"(\[*©–-]|(?:\. ?){4}|https?:|www\.|@|=|\ufffd")
_DATE = re.compile(r"(?:\d\d? )?(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]* (?:\d\d?, )?\d{4}")
_LAST_NUMBER = re.compile(r"[ .]\d{1,4}$")
_LARGE = 1.14


class Prominence(IntEnum):
    """How much a block stands out from the page's running text."""

    NONE = 0
    SLIGHT = 1  # by its font, colour, capitals or number
    CLEAR = 2  # bold or large
    STRONG = 3  # both, or very large


def heading_like(page: Page, body_size: float) -> Iterator[Block]:
    """Yield the short blocks that are set apart from the text that they introduce."""
    lines = [line for block in page.blocks if not block.rows for line in block.lines]
    running_text = [line for line in lines if columns(line.text) > 50]
    # A page of small print or of large print has a body of its own.
    size = mode(round(line.size, 1) for line in running_text) if len(running_text) > 5 else body_size
    faces = {line.face for line in running_text}
    largest = max((line.size for line in lines if line.size > size and _has_words(line.text)), default=0)
    is_contents = sum(bool(_LAST_NUMBER.search(line.text[-5:])) for line in lines) > max(3, len(lines) / 2)
    for index, block in enumerate(page.blocks):
        prominence, first = _prominence(block, size, faces), block.lines[0]
        if not prominence or not _could_be_heading(block) or _is_running_line(block, page, size):
            continue
        if is_contents and _LAST_NUMBER.search(block.text):
            continue
        if first.size > max(_LARGE * size, largest - 0.5):  # a title needs no text below it
            if not _is_sentence(block) or first.size > 1.5 * size:
                yield block
        elif not _is_sentence(block) and _introduces(block, page.blocks[index + 1 : index + 4], prominence):
            yield block


def _has_words(text: str) -> bool:
    return columns("".join(filter(str.isalpha, text))) >= max(3, len(text) / 4)


def _could_be_heading(block: Block) -> bool:
    if block.rows or block.level or len(block.lines) > 4 or not block.lines[0].upright:
        return False
    text = block.text
    return (
        columns(text) <= 180
        and _has_words(text)
        and not (_CAPTION.match(text) or _DATE.fullmatch(text) or _OTHER_KIND.search(text))
    )


def _is_sentence(block: Block) -> bool:
    text = block.text
    return (
        (text[0].islower() and text.split()[0].isalpha())
        or text[-1] in ",;，；。"
        or (text[-1] == "." and len(text.split()) > 6)
    )


def _is_running_line(block: Block, page: Page, size: float) -> bool:
    """A short document has too few pages for `margins` to know its headers by their repeating."""
    first, box = block.lines[0], block.box
    small = first.size < (1.2 if first.style.bold else 1.5) * size
    return small and (box.bottom < 0.068 * page.height or box.top > 0.92 * page.height)


def _prominence(block: Block, size: float, body_faces: set[bytes]) -> Prominence:
    first, text = block.lines[0], block.text
    bold, scale = all(line.style.bold for line in block.lines), first.size / size
    if scale > _LARGE:
        return Prominence.STRONG if bold or scale > 1.3 else Prominence.CLEAR
    if scale < 0.88 or len(block.lines) > 2 or first.style.monospaced:
        return Prominence.NONE
    if bold:
        return Prominence.CLEAR
    if columns(text) > 90 or text[-1] in ".:：":
        return Prominence.NONE
    if first.style.italic and not (NUMBERING.match(text) or len(text) < 50):
        return Prominence.NONE
    other_face = bool(body_faces) and first.face not in body_faces and columns(text) > 5
    differs = first.style.italic or first.style.coloured or other_face or scale > 1.04
    return Prominence.SLIGHT if differs or text.isupper() or _NUMBERED.match(text) else Prominence.NONE


def _introduces(block: Block, following: list[Block], prominence: Prominence) -> bool:
    """Whether text follows below. A label in a chart has none. The less a block stands out, the closer it must be."""
    first, box = block.lines[0], block.box
    below = [other for other in following if other.box.top > box.top and other.box.distance(box)[0] < 2 * first.size]
    if not below:  # the text may start at the top of the next column
        return prominence == Prominence.STRONG and any(map(_is_text, following[:1]))
    gap = (below[0].box.top - box.bottom) / first.size
    if below[0].lines[0].size > 1.1 * first.size and not _NUMBERED.match(block.text):
        return False  # a line above a title, such as the name of a series
    if prominence == Prominence.STRONG and (gap < 3 or any(map(_is_text, below))):
        return any(other.lines[0].size < first.size - 0.5 for other in below)
    if prominence > Prominence.SLIGHT:
        body = next((other for other in below if other.rows or _is_text(other)), None)
        plainer = body and (body.rows or not body.lines[-1].style.bold or body.lines[-1].size < first.size - 1)
        return gap < 10 and bool(plainer)
    body = below[0]
    return (
        gap < 2.5
        and not body.rows
        and _is_text(body)
        and body.text[0] == body.text[0].upper()
        and not any(body.lines[0].style)
    )


def _is_text(block: Block) -> bool:
    return len(block.lines) > 2 or columns(block.text) > 60 or block.lines[0].style.monospaced or block.text[0] in "•●▪"
