"""Slides and chapters, each under a heading.

anydoc does not say where one ends and the next begins, but it writes an anchor before each that a link leads to. So the
file gets one more slide or chapter, an index that links to all the others, and the Markdown is cut at their anchors.
"""

import io
import posixpath
import re
from collections.abc import Mapping
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr
from zipfile import BadZipFile, ZipFile

import anydoc

from ...text.clean import one_line
from ..document import Document, joined
from .properties import package_name

_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|wmv|[ot]tf|woff2?)$", re.I)
_ANCHOR = re.compile(r'<a id="([^"<>]*)"></a>')
_HEADING = re.compile(r"(?:<a id=.*\n\n)*#+ ")
#: The name and id of the index. The text of each of its links is this name and the number of a part.
_INDEX = "websearchindex7f3a9c1e"
# anydoc gives a link to a damaged part as plain text, or with a target that is no anchor.
_INDEX_LINE = re.compile(rf"^\[?{_INDEX}(\d+)(?:\]\(#(.*)\)|.*)$", re.MULTILINE)
_OFFICE = "http://schemas.openxmlformats.org"
_RELATIONSHIPS = f"{_OFFICE}/officeDocument/2006/relationships"
_INDEX_SLIDE = (
    f'<sld xmlns="{_OFFICE}/presentationml/2006/main" xmlns:a="{_OFFICE}/drawingml/2006/main" '
    f'xmlns:r="{_RELATIONSHIPS}"><cSld><spTree><sp><txBody>{{}}</txBody></sp></spTree></cSld></sld>'
)
_SLIDE_LINK = "<a:p><a:r><a:rPr><a:hlinkClick r:id={}/></a:rPr><a:t>{}</a:t></a:r></a:p>"
_INDEX_CHAPTER = '<html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
_CHAPTER_LINK = "<p><a href={}>{}</a></p>"


def read_slides(deck: ZipFile) -> Document:
    name, relations_name = "ppt/presentation.xml", "ppt/_rels/presentation.xml.rels"
    presentation, relations = (ElementTree.fromstring(deck.read(each)) for each in (name, relations_name))
    listing = _child(presentation, "sldIdLst")
    ids = _each_once(listing, "}id")  # `r:id`, which names the slide's file
    _append(listing, "sldId", {f"{{{_RELATIONSHIPS}}}id": _INDEX})
    _append(relations, "Relationship", {"Id": _INDEX, "Type": f"{_RELATIONSHIPS}/slide", "Target": f"{_INDEX}.xml"})
    changes = {
        name: ElementTree.tostring(presentation),
        relations_name: ElementTree.tostring(relations),
        f"ppt/{_INDEX}.xml": _index(_INDEX_SLIDE, _SLIDE_LINK, ids),
        f"ppt/_rels/{_INDEX}.xml.rels": deck.read(relations_name),
    }
    _, texts = _cut_at_anchors(_markdown(deck, changes))
    slides = {}
    for number in range(1, len(ids) + 1):
        text = texts.get(number, "")
        slides[f"slide={number}"] = text if _HEADING.match(text) else f"## Slide {number}\n\n{text}".strip()
    return joined(slides, notes=_damage_note("slides", len(ids), texts))


def read_book(book: ZipFile) -> Document:
    name = package_name(book)
    package = ElementTree.fromstring(book.read(name))
    manifest, spine = _child(package, "manifest"), _child(package, "spine")
    files = {item.get("id"): item.get("href", "") for item in manifest}
    hrefs = [files.get(each, "") for each in _each_once(spine, "idref")]
    labels = _contents(book, name, package)
    _append(manifest, "item", {"id": _INDEX, "href": f"{_INDEX}.xhtml", "media-type": "application/xhtml+xml"})
    _append(spine, "itemref", {"idref": _INDEX})
    changes = {
        name: ElementTree.tostring(package),
        _path(name, f"{_INDEX}.xhtml"): _index(_INDEX_CHAPTER, _CHAPTER_LINK, hrefs),
    }
    title, texts = _cut_at_anchors(_markdown(book, changes))
    chapters = {"title": title} if title else {}
    for number, text in texts.items():
        if text and not _HEADING.match(text):
            text = f"## {labels.get(_path(name, hrefs[number - 1])) or f'Section {number}'}\n\n{text}"
        if text:
            chapters[f"section={number}"] = text
    return joined(chapters, notes=_damage_note("sections", len(hrefs), texts))


def _child(parent: ElementTree.Element, tag: str) -> ElementTree.Element:
    if (child := parent.find(f"{{*}}{tag}")) is None or not len(child):
        raise BadZipFile("it lists no slides or chapters")
    return child


def _each_once(listing: ElementTree.Element, attribute: str) -> list[str]:
    """The id in each entry of a list of parts. A repeated entry is removed, since its part has only one anchor."""
    entries = {value: entry for entry in listing for name, value in entry.items() if name.endswith(attribute)}
    listing[:] = entries.values()
    return list(entries)


def _append(parent: ElementTree.Element, tag: str, attributes: dict[str, str]) -> None:
    """Add a child in its parent's namespace."""
    namespace, brace, _ = parent.tag.rpartition("}")
    ElementTree.SubElement(parent, namespace + brace + tag, attributes)


def _index(page: str, link: str, targets: list[str]) -> bytes:
    links = (link.format(quoteattr(to), f"{_INDEX}{number}") for number, to in enumerate(targets, 1) if to)
    return page.format("".join(links)).encode()


def _markdown(archive: ZipFile, changes: Mapping[str, bytes]) -> str:
    """Convert a copy of the archive that has these files changed or added. Media are emptied, to save memory."""
    with ZipFile(file := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys([*archive.namelist(), *changes]):
            copy.writestr(name, changes.get(name) or (b"" if _MEDIA.search(name) else archive.read(name)))
    return anydoc.to_markdown_bytes(file.getvalue())


def _cut_at_anchors(markdown: str) -> tuple[str, dict[int, str]]:
    """The text before the first part, and that of each part by its number. A damaged part has no entry."""
    numbers = {anchor: int(number) for number, anchor in _INDEX_LINE.findall(markdown) if anchor}
    text = _INDEX_LINE.sub("", markdown)
    starts = [(numbers.pop(anchor[1]), anchor) for anchor in _ANCHOR.finditer(text) if anchor[1] in numbers]
    edges = [*(anchor.start() for _, anchor in starts), len(text)]
    parts = {number: text[anchor.end() : end].strip() for (number, anchor), end in zip(starts, edges[1:], strict=True)}
    return text[: edges[0]].strip(), parts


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


def _damage_note(kind: str, count: int, texts: Mapping[int, str]) -> tuple[str, ...]:
    unread = [str(number) for number in range(1, count + 1) if number not in texts]
    listed = ", ".join(unread[:20]) + " and more" * (len(unread) > 20)
    return (f"Not read, for being damaged: {kind} {listed}.",) if unread else ()
