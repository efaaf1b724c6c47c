"""Office files and EPUB books as a format. Its libraries come with the `office` extra.

anydoc parses a file, but drops symbols, signs and raised digits, and reads hidden text. So the file is first edited to
hold, as plain text, just what it shows, and `markdown.py` then writes what anydoc parsed. `dispatch.py` lists the
module for each kind of file. They share `package.py`, for parts and notes, and `fonts.py`, for what a reader sees.
"""

import re
from importlib.util import find_spec

from ...errors import FetchError
from ..document import Document, Download, Format, Options

_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_MAIN_PART = re.compile(  # in a ZIP archive's directory, a name starts 46 bytes into its entry
    rb"PK\x01\x02.{42}(?:word/document|xl/workbook|ppt/presentation|META-INF/(?:container|manifest)\.xml)", re.DOTALL
)
_MAX_DIRECTORY_BYTES = 1_000_000
_ZIP64_END_BYTES = 76


class Office(Format):
    """A Word, Excel, PowerPoint, OpenDocument, RTF or EPUB file."""

    name = "office"

    def accepts(self, download: Download) -> bool:
        if download.body.startswith(b"PK\x03\x04"):
            return _has_main_part(download.body)
        return download.body.startswith(_OLD_OFFICE) or _is_rtf(download)

    def is_bounded(self, download: Download) -> bool:
        return not _is_installed()  # no worker is needed to say so

    def convert(self, download: Download, options: Options) -> Document:
        if not _is_installed():
            raise FetchError(
                'This is an office file or an EPUB book. Reading it needs: pip install "websearch-tools[office]".',
                "unreadable",
            )
        from .dispatch import read_office_file

        return read_office_file(download.body, options, _is_rtf(download))


def _is_rtf(download: Download) -> bool:
    return download.head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf")


def _has_main_part(body: bytes) -> bool:
    """Whether the archive's own directory, and not that of a file stored in it, lists an office file's main part."""
    if (end := body.rfind(b"PK\x05\x06")) < 0:  # it was cut off
        return b"[Content_Types].xml" in body[:100]
    size = int.from_bytes(body[end + 12 : end + 16], "little") + _ZIP64_END_BYTES
    return bool(_MAIN_PART.search(body, max(end - min(size, _MAX_DIRECTORY_BYTES), 0), end))


def _is_installed() -> bool:
    return all(map(find_spec, ("anydoc", "python_calamine", "lxml", "olefile")))
