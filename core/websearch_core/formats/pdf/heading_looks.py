"""Tells headings by their looks, for the many that no bookmark names."""

import re
from collections import Counter
from collections.abc import Iterator

from .model import Block, Line, Page
from .script import columns

NUMBERING = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*(?=\.?\s+\D)")
_NUMBERED = re.compile(
    r"\d+\.\d[\d.]*\s+\D|(?:chapter|part|section|appendix|annex)\s+\w{1,5}\b|第.{1,4}[章节部篇]|[一二三四五六七八九十]+、",
    re.IGNORECASE,
)
_CAPTION = re.compile(r"(?:fig(?:ure)?|table|chart|graph|diagram|图|表)\.?\s*[\dIVX]+|(?:sources?|notes?)\s*:", re.I)
# A bullet, an entry of a table of contents, an address, or a formula.
_OTHER_KIND = re.compile(r"^[•●○◦▪■\ue000-\uf8ff“\"(\[*©–-]|(?:\. ?){4}|https?:|www\.|@|=|\ufffd")
_LARGE = 1.14


def heading_like(page: Page, body_size: float) -> Iterator[Block]:
    """Yield the short blocks that are set apart from the text that they introduce."""
    lines = [line for block in page.blocks if not block.rows for line in block.lines]
    # A page of small print or of large print has a body of its own.
    sizes = Counter(round(line.size, 1) for line in lines if columns(line.text) > 50)
    size = sizes.most_common(1)[0][0] if sizes.total() > 5 else body_size
    largest = max((line.size for line in lines if sum(map(str.isalpha, line.text[:20])) > 2), default=0)
    for index, block in enumerate(page.blocks):
        if _could_be_heading(block) and not _is_running_line(block, page, size):
            first = block.lines[0]
            if first.size > _LARGE * size and first.size > largest - 0.5:
                if not _is_sentence(block) or first.size > 1.5 * size:
                    yield block
            elif not _is_sentence(block) and _introduces(block, page.blocks[index + 1 : index + 4], size):
                yield block


def _could_be_heading(block: Block) -> bool:
    if block.rows or block.level or len(block.lines) > 4 or not block.lines[0].upright:
        return False
    text = block.text
    if columns(text) > 180 or columns("".join(filter(str.isalpha, text))) < max(3, len(text) / 4):
        return False
    return not (_CAPTION.match(text) or _OTHER_KIND.search(text))


def _is_sentence(block: Block) -> bool:
    text = block.text
    return (
        (text[0].islower() and text.split()[0].isalpha())
        or text[-1] in ",;，；。"
        or (text[-1] == "." and len(text.split()) > 6)
    )


def _is_running_line(block: Block, page: Page, size: float) -> bool:
    """A short document has too few pages for `margins` to know its headers by their repeating."""
    box = block.box
    first = block.lines[0]
    small = first.size < (1.2 if first.style.bold else 1.5) * size
    return small and (box.bottom < 0.068 * page.height or box.top > 0.92 * page.height)


def _introduces(block: Block, following: list[Block], size: float) -> bool:
    """Whether a block stands out, and text follows below it. A label in a chart has none."""
    first, text, box = block.lines[0], block.text, block.box
    if first.size > _LARGE * size and first.style.bold and re.match(r"\d+(?:\.\d+)+ \D", text):
        return True
    if not (
        any(first.style._replace(monospaced=False)) or first.size > size or text.isupper() or _NUMBERED.match(text)
    ):
        return False
    below = [other for other in following if other.box.top > box.top and other.box.distance(box)[0] < 2 * size]
    if not below or below[0].box.top - box.bottom > 10 * first.size:
        return False
    body = next((other for other in below if other.rows or _is_text(other)), None)
    if body is None:
        return first.size > 1.3 * size and first.size > below[0].lines[0].size + 1
    other: Line = body.lines[-1]
    if first.size > _LARGE * max(size, other.size):
        return True
    if first.size < 0.88 * other.size or len(block.lines) > 2 or first.style.monospaced or _ends_in_page_number(text):
        return False
    if all(line.style.bold for line in block.lines):
        return not other.style.bold or bool(body.rows)
    if body is not below[0] or body.rows or columns(text) > 90 or text[-1] in ".:":
        return False
    slanted = first.style.italic and not other.style.italic and (NUMBERING.match(text) or len(text) < 50)
    return bool(
        _NUMBERED.match(text) or slanted or text.isupper() or (first.style.coloured and not other.style.coloured)
    )


def _is_text(block: Block) -> bool:
    return len(block.lines) > 2 or columns(block.text) > 60 or block.lines[0].style.monospaced or block.text[0] in "•●▪"


def _ends_in_page_number(text: str) -> bool:
    return bool(re.search(r"\w+ \D+ \d+$", text)) and not re.search(r"\b(?:19|20)\d\d$", text)
