"""PDF as a format, read in three steps so that a long file can be shared out among processes.

`survey` samples file-wide facts (fonts, running headers), `read_pages` reads any range of pages, and `assemble` joins
them. A page's text depends only on the file and the survey, so offsets never move. Only the first two load PDFium.

A page goes from `text_layer` and `graphics`, which give words and ruling lines, through `lines`, `layout`, `tables`
(with `cells` and `rows`) and `headings` to `writing`. `file` calls them in that order, and `model` has their types.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ...errors import FetchError
from ...text.markdown import page_mark
from ..document import Document, Download, Format, Options, joined
from ..webpage import WebPage
from .model import Notice, PageText, Survey, TableEdge

__all__ = ["PageText", "Pdf", "Survey", "assemble", "check_size", "read_pages", "survey"]

# Compressed pages can share one stream, so a small file can hold any amount of text.
MAX_CHARACTERS = 20_000_000
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
# The standard lets junk, such as a script's warning, come first. A page that only mentions `%PDF` has no object next.
_LATE_START = re.compile(rb"%PDF-\d\.\d\s+(?:%[^\r\n]*\s+)*\d+ \d+ obj")
#: Why a file gave no text, with the most telling cause first.
_CAUSES = {
    Notice.OVERSIZED: "The PDF's pages take too much memory to read.",
    Notice.SCANNED: "The PDF has no text layer. It is probably scanned, and needs OCR. "
    "The developer can set ocr=True to read it; images=True shows it to a model.",
    Notice.OCR_FAILED: "The PDF has no text layer, and Tesseract failed on it.",
    Notice.NO_MORE_BY_OCR: "The PDF has no text layer, and OCR found no text in it.",
    Notice.HIDDEN_LEFT_OUT: "All of the PDF's text is hidden from a reader; whole_page gives it.",
    Notice.RUNNING_LEFT_OUT: "The PDF's only text is its running headers and footers; whole_page gives it.",
    Notice.BLANK: "The PDF is blank, damaged or incomplete, so it cannot be read.",
}


class Pdf(Format):
    """A PDF. `conversion` sends the pages that have no text layer to OCR."""

    name = "pdf"

    def accepts(self, download: Download) -> bool:
        if _START.match(download.head):
            return True
        if _LATE_START.search(download.head) and download.body[-1024:].rstrip().endswith(b"%%EOF"):
            return True
        claimed = download.media_type.endswith(("/pdf", "/x-pdf"))
        return claimed and bool(download.body) and not WebPage().accepts(download)

    def convert(self, download: Download, options: Options) -> Document:
        found = survey(download.body, options)
        return assemble(found, read_pages(download.body, found, range(1, found.pages + 1), options), options)


def survey(body: bytes, options: Options) -> Survey:
    """Look at the file and a few of its pages. Raise `FetchError` if it is locked or damaged."""
    from .file import survey_file

    return survey_file(body, options)


def read_pages(body: bytes, survey: Survey, numbers: range, options: Options) -> list[PageText]:
    """Read these pages, which count from 1. Stop early, after at least one, when `options.deadline` has passed."""
    from .file import read_range

    pages, size = [], 0
    for page in read_range(body, survey, numbers, options):
        pages.append(page)
        check_size(size := size + len(page.text))
    return pages


def assemble(survey: Survey, pages: Sequence[PageText], options: Options) -> Document:
    """Join a run of pages, each after a mark such as `<!-- page 12 -->`."""
    check_size(sum(len(page.text) for page in pages))
    complete = len(pages) == survey.pages
    figures = tuple(page.number for page in pages if Notice.FIGURE in page.notices)
    is_textless = complete and not any(page.text for page in pages)
    if is_textless and not (figures and options.pictures == "pages"):
        cause = next(x for x in _CAUSES if x is Notice.BLANK or any(x in page.notices for page in pages))
        raise FetchError(_CAUSES[cause], "too_large" if cause is Notice.OVERSIZED else "unreadable")
    parts = {
        f"page={page.number}": f"{page_mark(page.number)}\n\n{text}" if text else page_mark(page.number)
        for page, text in zip(pages, _with_headers_carried(pages), strict=True)
    }
    return replace(
        joined(parts, notes=(*_notes(pages), *survey.notes)),
        title=survey.title or (pages[0].title if pages else ""),
        author=survey.author,
        date=survey.date,
        links=tuple(dict.fromkeys(link for page in pages for link in page.links)),
        pages=survey.pages,
        complete=complete,
        figures=figures,
        is_textless=is_textless,
    )


def check_size(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise FetchError(f"The PDF holds more than {MAX_CHARACTERS:,} characters.", "too_large")


def _with_headers_carried(pages: Sequence[PageText]) -> Iterator[str]:
    """Each page's text. A table that goes on from the page before gets the header that it has there."""
    before: TableEdge | None = None
    for page in pages:
        text, opening, closing = page.text, page.opening_table, page.closing_table
        if before and opening and (names := _carried_names(before, opening)):
            first, rule, rest = [*text[opening.offset :].split("\n", 2), ""][:3]
            rows = [f"| {' | '.join(names)} |", rule, *[first] * any(opening.names), rest]
            text = text[: opening.offset] + "\n".join(rows)
            if closing and closing.offset == opening.offset:
                closing = closing._replace(names=names, has_header=True)
        before = closing
        yield text


def _carried_names(before: TableEdge, table: TableEdge) -> tuple[str, ...]:
    """The heading of each column, if the columns stand under those of the table before. Otherwise nothing."""
    if table.has_header or table.names == before.names or not any(before.names):
        return ()
    if len(table.columns) != len(before.columns) and any(table.names):
        return ()
    for shift in 0, table.columns[-1][1] - before.columns[-1][1]:  # facing pages may have different margins
        overlaps = [[min(b + shift, d) - max(a + shift, c) for a, b in before.columns] for c, d in table.columns]
        above = [some.index(max(some)) for some in overlaps if max(some) > 0]
        if len(set(above)) == len(table.columns):
            return tuple(before.names[at] for at in above)
    return ()


def _notes(pages: Sequence[PageText]) -> Iterator[str]:
    for notice in Notice:
        if notice.value and (numbers := [page.number for page in pages if notice in page.notices]):
            yield notice.value.format(_listed(numbers))


def _listed(numbers: list[int]) -> str:
    """Such as `pages 2, 5-7`."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:8])
    more = f" and {sum(map(len, runs[8:]))} more" if runs[8:] else ""
    return f"page{'s' * (len(numbers) > 1)} {shown}{more}"
