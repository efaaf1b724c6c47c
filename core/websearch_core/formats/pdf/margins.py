"""Removes running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from .model import Line, Page
from .script import letters

#: How far from the page's edge they may stand, as a share of its height.
_MARGIN = 0.16
_NEARBY_PAGES = 4
_NUMBER = re.compile(r"(?<![\d.])\d{1,5}(?!\.?\d)")
_ROMAN = re.compile(r"^(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})\b|\b(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})$")
# Footnotes keep step with the pages too, where each page has one.
_FOOTNOTE = re.compile(r"\d+\W*[^\W\d].*(?:[.。]$|https?:)")


def drop_running_lines(pages: list[Page], body_size: float) -> bool:
    """Drop the outermost rows that nearby pages repeat, or that count the pages. Return whether any had words."""
    had_words = False
    for _ in range(2):  # a footer may have a page number below it
        rows = _repeating([(page, row) for page in pages for row in _outer_rows(page, body_size)], len(pages))
        repeating = {id(line) for _, row in rows for line in row}
        running = [(page, row) for page, row in rows if _is_in_margin(row[0].y, _nearby(pages, page), repeating)]
        for page, row in running:
            page.lines = [line for line in page.lines if not any(line is other for other in row)]
            had_words = had_words or any(len(re.sub(r"\d", "", letters(line.text))) > 5 for line in row)
    return had_words


def _outer_rows(page: Page, body_size: float) -> Iterator[list[Line]]:
    """The lines at the very top and at the very bottom, if they are small and stand apart from the rest."""
    lines = sorted((line for line in page.lines if line.upright), key=lambda line: line.y)
    for edge, inward in (0.0, lines), (page.height, lines[::-1]):
        gaps = (abs(inner.y - outer.y) > 1.5 * outer.size for outer, inner in pairwise(inward))
        row = inward[: next((count for count, is_gap in enumerate(gaps, 1) if is_gap), 0)]
        if (
            row
            and abs(row[-1].y - edge) < _MARGIN * page.height
            and abs(row[-1].y - row[0].y) < 3 * body_size
            and all(line.size < 1.25 * body_size for line in row)
            and not any(grid.box.holds(line) for grid in page.grids for line in row)
        ):
            yield row


def _repeating(rows: list[tuple[Page, list[Line]]], page_count: int) -> list[tuple[Page, list[Line]]]:
    """The rows that have a sign in common with those of two nearby pages, or of the only other page."""
    signs = [set(_signs(page, row)) for page, row in rows]
    seen: defaultdict[Hashable, set[int]] = defaultdict(set)
    for (page, _), own in zip(rows, signs, strict=True):
        for sign in own:
            seen[sign].add(page.number)

    def repeats(sign: Hashable, page: Page) -> bool:
        nearby = range(page.number - _NEARBY_PAGES, page.number + _NEARBY_PAGES + 1)
        return len(seen[sign].intersection(nearby)) >= (2 if page_count <= 2 else 3)

    return [(page, row) for (page, row), own in zip(rows, signs, strict=True) if any(repeats(s, page) for s in own)]


def _signs(page: Page, row: list[Line]) -> Iterator[Hashable]:
    """What a running line has in common with those of other pages: its words, or a number that keeps step."""
    text = " ".join(line.text for line in sorted(row, key=lambda line: (round(line.y), line.left)))
    at_top = row[0].y < page.height / 2
    yield at_top, letters(text)
    if len(text) < 200 and (at_top or not _FOOTNOTE.match(text)):
        numbers = [int(number) for number in _NUMBER.findall(text)]
        for number in numbers[:1] + numbers[-2:]:
            yield at_top, number - page.number
        if _ROMAN.search(text):
            yield at_top, None


def _nearby(pages: list[Page], page: Page) -> list[Page]:
    return pages[max(page.number - 1 - _NEARBY_PAGES, 0) : page.number + _NEARBY_PAGES]


def _is_in_margin(y: float, nearby: list[Page], repeating: set[int]) -> bool:
    """Whether most of what nearby pages have at this height repeats. A page's first line may repeat by chance."""
    level = [id(line) in repeating for page in nearby for line in page.lines if -4 < line.y - y < 4]
    return 3 * sum(level) >= 2 * len(level)
