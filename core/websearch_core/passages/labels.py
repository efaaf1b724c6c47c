"""The lines that say where text comes from: `[start=N]` before a passage, and `<!-- page N -->` in a PDF."""

import re

GAP = "[…]"  # stands for `[start=N]` where an offset would be of no use
PAGE_MARK = re.compile(r"^<!-- page (\d{1,9}) -->$", re.MULTILINE)
_LABEL = re.compile(rf"^(?:\[start=\d+\]|{re.escape(GAP)}|{PAGE_MARK.pattern})$\n*", re.MULTILINE)


def start_label(start: int) -> str:
    return f"[start={start}]"


def plain_words(content: str) -> str:
    """The content of a page or a result without the labels, so that only the page's own words are left."""
    return _LABEL.sub("", content)


def pdf_pages(content: str) -> list[tuple[int | None, str]]:
    """Split content at its page marks into page numbers and their text. Text before any mark has no number."""
    before, *rest = PAGE_MARK.split(content)
    pages = [(None, before), *zip(map(int, rest[::2]), rest[1::2], strict=True)]
    return [(number, text.strip("\n")) for number, text in pages if text.strip()]
