"""Comments, page headers and page footers, which anydoc passes over."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

from ...text.clean import one_line
from ..document import Document

_PARTS = {
    "Comments": re.compile(r"(?:word|xl|ppt)/(?:comments/[^/]+|comments\d*)\.xml"),
    "Page headers and footers": re.compile(r"word/(?:header|footer)\d*\.xml"),
}


def with_asides(document: Document, archive: ZipFile, whole_page: bool) -> Document:
    """Put them at the end for `whole_page`, and otherwise say that they were left out."""
    for label, part in _PARTS.items():
        names = filter(part.fullmatch, archive.namelist())
        found = dict.fromkeys(line for name in names for line in _lines(archive.read(name)))
        if not any(map(str.isalpha, "".join(found))):  # page numbers alone are no loss
            continue
        if whole_page:
            items = "".join(f"\n- {line}" for line in found)
            document = replace(document, text=f"{document.text}\n\n## {label}\n{items}".lstrip())
        else:
            document = replace(document, notes=(*document.notes, f"{label} were left out; whole_page keeps them."))
    return document


def _lines(xml: bytes) -> Iterator[str]:
    """Word and newer slides keep the words in paragraphs; sheets and older slides, in `text` elements."""
    with suppress(ElementTree.ParseError):  # the text is worth having without them
        root = ElementTree.fromstring(xml)
        for block in root.findall(".//{*}p") or root.findall(".//{*}text"):
            if line := one_line("".join(run.text or "" for run in block.findall(".//{*}t") or [block])):
                yield line
