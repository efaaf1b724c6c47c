"""What an office file or a book says about itself."""

from datetime import UTC, datetime
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from ...text.clean import one_line
from ...text.dates import iso_date


def package_name(book: ZipFile) -> str:
    """The file that lists an EPUB's chapters."""
    root = ElementTree.fromstring(book.read("META-INF/container.xml")).find(".//{*}rootfile")
    return "" if root is None else root.attrib["full-path"]


def read_properties(archive: ZipFile) -> dict[str, Any]:
    """Return fields for a `Document`. All three families of files use Dublin Core's names."""
    names = archive.namelist()
    candidates = [package_name(archive)] if "META-INF/container.xml" in names else ["docProps/core.xml", "meta.xml"]
    name = next((name for name in candidates if name in names), None)
    try:
        root = ElementTree.fromstring(archive.read(name) if name else b"")
    except ElementTree.ParseError:  # the text is worth having without them
        return {}

    def value(tag: str) -> str:
        return one_line(root.findtext(f".//{{*}}{tag}", "")[:500])

    # When a file was created says little, since it is mostly the date of its template.
    date = iso_date(value("date") or value("modified"), datetime.now(UTC))
    return {"title": value("title"), "author": value("creator"), "language": value("language"), "date": date}
