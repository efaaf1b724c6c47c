"""Reads a PDF's bookmarks and page labels."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from ...text.clean import one_line

_MOST_BOOKMARKS = 50_000


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int  # from 1
    y: float  # from the top, or 0 if it points to the whole page


def read_bookmarks(pdf: pypdfium2.PdfDocument) -> list[Bookmark]:
    """Those that lead to a page of this file."""
    bookmarks = []
    for entry in islice(pdf.get_toc(), _MOST_BOOKMARKS):
        with suppress(UnicodeError, pypdfium2.PdfiumError):
            target, title = entry.get_dest(), one_line(entry.get_title()[:500])
            if target is None or not title or (index := target.get_index()) is None:
                continue
            mode, view = target.get_view()
            place = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0}.get(mode, len(view))
            y = pdf.get_page_size(index)[1] - view[place] if place < len(view) and view[place] else 0
            bookmarks.append(Bookmark(title, entry.level + 1, index + 1, y))
    return bookmarks


def numbering_note(pdf: pypdfium2.PdfDocument) -> tuple[str, ...]:
    """Cross-references use the printed numbers, so say how they differ from ours if most do by the same amount."""
    printed = {}
    for index in range(len(pdf)):
        with suppress(UnicodeError):
            if (label := pdf.get_page_label(index)).isdecimal() and len(label) < 7:
                printed[index + 1] = int(label)
    for shift, count in Counter(page - label for page, label in printed.items()).most_common(1):
        if shift and count > len(pdf) / 2:
            first = next(page for page, label in printed.items() if page - label == shift)
            return (f"The page printed as {printed[first]} is page {first} here, and so on.",)
    return ()
