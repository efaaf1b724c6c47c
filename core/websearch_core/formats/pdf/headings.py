"""Marks headings: those that the bookmarks name, and those that look the part."""

from collections import defaultdict

from .heading_looks import NUMBERING, heading_like
from .model import Block, Line, Page
from .navigation import Bookmark
from .script import letters

# How many letters a page may put before a bookmark's title, as in "Appendix B".
_LONGEST_LABEL = 12


def mark_headings(pages: list[Page], bookmarks: list[Bookmark], body_size: float) -> None:
    by_page: defaultdict[int, list[Bookmark]] = defaultdict(list)
    for bookmark in bookmarks:
        by_page[bookmark.page].append(bookmark)
    for page in pages:
        for bookmark in by_page[page.number]:
            _mark_bookmark(page, bookmark)
    found = {id(block): round(block.lines[0].size) for page in pages for block in heading_like(page, body_size)}
    sizes, above = sorted(set(found.values()), reverse=True), 0
    for block in (block for page in pages for block in page.blocks):
        if block.bookmarked:
            above = block.level
        elif id(block) in found:
            numbering = NUMBERING.match(block.text)
            by_looks = numbering[0].count(".") + 1 if numbering else min(sizes.index(found[id(block)]) + 1, 3)
            block.level = min(above + 1 if above else by_looks, 6)


def _mark_bookmark(page: Page, bookmark: Bookmark) -> None:
    """Make a heading of the lines that hold the title, or else put the title in where the bookmark points."""
    title, level = letters(bookmark.title), min(bookmark.level, 6)
    matches = []
    for index, block in enumerate(page.blocks):
        if block.rows or block.bookmarked or not title:
            continue
        for start, line in enumerate(block.lines):
            if found := _match(title, block.lines, start):
                looseness, end = found
                distance = abs(line.y - line.size - bookmark.y) if bookmark.y else 0
                matches.append((distance // 60 + looseness, -line.size, distance, index, start, end))
    if not matches:
        index = next((i for i, block in enumerate(page.blocks) if block.lines[-1].y > bookmark.y), len(page.blocks))
        line = Line(bookmark.title, 0, 0, bookmark.y, 1)
        page.blocks.insert(index, Block([line], level=level, bookmarked=True))
        return
    *_, index, start, end = min(matches)
    lines = page.blocks[index].lines
    parts = [Block(lines[:start]), Block(lines[start:end], level=level, bookmarked=True), Block(lines[end:])]
    page.blocks[index : index + 1] = [part for part in parts if part.lines]


def _match(title: str, lines: list[Line], start: int) -> tuple[int, int] | None:
    """If the lines from `start` spell the title, return how loosely, and where they end."""
    text = ""
    for end, line in enumerate(lines[start : start + 4], start + 1):
        text += letters(line.text)
        if text.endswith(title) and len(text) - len(title) <= _LONGEST_LABEL and (start == 0 or text == title):
            return (0 if text == title else 1), end
        if len(text) > len(title):
            break
    # A reference manual puts a summary after the name.
    return (2, len(lines)) if start == 0 and len(lines) <= 2 and text.startswith(title) and len(text) < 100 else None
