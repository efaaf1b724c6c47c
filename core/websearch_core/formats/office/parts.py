"""Slides and chapters, each under a heading.

anydoc does not say where one ends and the next begins. So it is given the file once for each, with the others struck
from the file's own list of them.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import anydoc

from ...text.clean import one_line
from ..document import Document, joined
from .properties import package_name

_SLIDE = re.compile(rb"<((?:\w+:)?sldId)\s[^>]*?(?:/>|>.*?</\1>)", re.DOTALL)
_CHAPTER = re.compile(rb"<((?:\w+:)?itemref)\s[^>]*?(?:/>|>.*?</\1>)", re.DOTALL)
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|wmv|[ot]tf|woff2?)$", re.I)


def read_slides(deck: ZipFile) -> Document:
    slides, unread = {}, []
    for number, (_, text) in enumerate(_each_part(deck, "ppt/presentation.xml", _SLIDE), 1):
        heading = "" if text and text.startswith("#") else f"## Slide {number}\n\n"
        slides[f"slide={number}"] = f"{heading}{text or ''}".strip()
        unread += [str(number)] if text is None else []
    return joined(slides, notes=_damage_note("slides", unread))


def read_book(book: ZipFile) -> Document:
    name = package_name(book)
    package = ElementTree.fromstring(book.read(name))
    files = {item.get("id"): item.get("href", "") for item in package.iterfind(".//{*}item")}
    labels, unread = _contents(book, name, package), []
    chapters: dict[str, str] = {}
    for number, (entry, text) in enumerate(_each_part(book, name, _CHAPTER), 1):
        unread += [str(number)] if text is None else []
        if text and package.findtext(".//{*}title", "").strip():  # anydoc starts each time with the book's title
            title, _, text = text.partition("\n\n")
            chapters.setdefault("title", title)
        reference = re.search(rb"""idref\s*=\s*["']([^"']*)""", entry)
        file = _path(name, files.get(reference[1].decode(errors="replace"), "")) if reference else ""
        if text and not re.match(r"(?:<a id=.*\n\n)*#", text):
            text = f"## {labels.get(file) or f'Section {number}'}\n\n{text}"
        if text:
            chapters[f"section={number}"] = text
    return joined(chapters, notes=_damage_note("sections", unread))


def _each_part(archive: ZipFile, list_name: str, entry: re.Pattern[bytes]) -> Iterator[tuple[bytes, str | None]]:
    """Yield each entry of the list with its Markdown, or with None if it is damaged."""
    rest = io.BytesIO()
    with ZipFile(rest, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name != list_name:
                copy.writestr(name, b"" if _MEDIA.search(name) else archive.read(name))
    listing = archive.read(list_name)
    # A presentation's sections name its slides again, but without the file that each is in.
    entries = [match for match in entry.finditer(listing) if re.search(rb"(?::id|idref)\s*=", match[0])]
    if not entries:
        raise BadZipFile("it lists no slides or chapters")
    for match in entries:
        single = io.BytesIO(rest.getvalue())
        with ZipFile(single, "a") as copy:
            copy.writestr(list_name, listing[: entries[0].start()] + match[0] + listing[entries[-1].end() :])
        try:
            yield match[0], anydoc.to_markdown_bytes(single.getvalue()).strip()
        except (anydoc.MalformedError, anydoc.MissingPartError):
            yield match[0], None


def _contents(book: ZipFile, package_file: str, package: ElementTree.Element) -> dict[str, str]:
    """The name that the table of contents gives each file, in EPUB 2's form or EPUB 3's."""
    labels: dict[str, str] = {}
    for item in package.iterfind(".//{*}item"):
        if "nav" not in item.get("properties", "").split() and not item.get("href", "").endswith(".ncx"):
            continue
        name = _path(package_file, item.get("href", ""))
        try:
            root = ElementTree.fromstring(book.read(name))
        except (KeyError, ElementTree.ParseError):
            continue
        for link in root.iterfind(".//{*}a[@href]"):
            labels.setdefault(_path(name, link.attrib["href"]), one_line("".join(link.itertext())))
        for point in root.iterfind(".//{*}navPoint"):
            for target in point.iterfind("{*}content[@src]"):
                labels.setdefault(_path(name, target.attrib["src"]), one_line(point.findtext(".//{*}text", "")))
    return labels


def _path(base: str, href: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(href.partition("#")[0])))


def _damage_note(kind: str, numbers: list[str]) -> tuple[str, ...]:
    listed = ", ".join(numbers[:20]) + " and more" * (len(numbers) > 20)
    return (f"Not read, for being damaged: {kind} {listed}.",) if numbers else ()
