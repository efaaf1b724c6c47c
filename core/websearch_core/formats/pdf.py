"""Takes the text layer out of a PDF."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from ..errors import FetchError
from ..text.clean import visible
from .base import Format, Options
from .document import Document, Download, check_deadline
from .webpage import WebPage

# Compressed pages can share one stream, so a small file can hold any amount of text.
_MOST_CHARACTERS = 10_000_000
# PDFium is not thread-safe, even across documents.
_lock = threading.Lock()


def _renew_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)


@contextmanager
def _pdfium_turn(deadline: float | None) -> Iterator[None]:
    lock = _lock
    while not lock.acquire(timeout=0.05):
        check_deadline(deadline)
    try:
        yield
    finally:
        lock.release()


def read_pdf(body: bytes, deadline: float | None) -> Document:
    """Return the pages' text, with a blank line between pages."""
    pages: list[str] = []
    title, size = "", 0
    with _pdfium_turn(deadline):
        import pypdfium2  # type: ignore[import-untyped]

        try:
            # Everything is closed under the lock: left to the collector, it would be freed on any thread.
            with closing(pypdfium2.PdfDocument(body)) as pdf:
                with suppress(UnicodeError):
                    title = " ".join(pdf.get_metadata_value("Title").split())
                for number in range(len(pdf)):
                    check_deadline(deadline)
                    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
                        pages.append(layer.get_text_range().strip())
                    if (size := size + len(pages[-1])) > _MOST_CHARACTERS:
                        raise FetchError(f"The PDF holds more than {_MOST_CHARACTERS:,} characters.", "too_large")
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
            problem = "is encrypted and needs a password" if locked else "is damaged or incomplete"
            raise FetchError(f"The PDF {problem}, so it cannot be read.", "unreadable") from None
    if not size:
        raise FetchError("The PDF has no text layer. It is probably scanned, and needs OCR.", "unreadable")
    # PDFium ends lines with CRLF, and joins a word that is hyphenated across lines with U+FFFE.
    text = "\n\n".join(filter(None, pages)).replace("\r\n", "\n").replace("\ufffe", "")
    return Document(title, "extracted", visible(text))


class Pdf(Format):
    """A PDF with a text layer."""

    name = "pdf"

    def accepts(self, download: Download) -> bool:
        if re.match(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d", download.head):
            return True
        claimed = download.media_type.endswith(("/pdf", "/x-pdf"))
        return claimed and bool(download.body) and not WebPage().accepts(download)

    def convert(self, download: Download, options: Options) -> Document:
        return read_pdf(download.body, None)
