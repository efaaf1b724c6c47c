"""EPUB books: each chapter under a heading. Chapters are web pages, and are read as such."""

import re
from collections.abc import Iterable
from dataclasses import replace
from urllib.parse import quote, unquote
from zipfile import BadZipFile

import anydoc

from ...text.clean import one_line
from ...text.markdown import rewrite_targets
from ..document import Document, Download, joined
from .package import Element, Package, resolve, value
from .writer import under_heading

_BOOK = "https://book.invalid/"  # what a chapter's relative links are resolved against
_NO_ADDRESS = re.compile(rf"(!?)\[((?:\\.|[^\[\]\\])*+)\]\(<?{re.escape(_BOOK)}>?\)")
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)([^<>]*)/>")
_STYLE_SHEET = re.compile(r"""href=["']([^"'<>]+\.css)["']""")


def read(package: Package) -> Document:
    """A link to another chapter leads to its place in the book."""
    from ..html import read_fragment

    root = package.xml(listing := package.book_name())
    items = {item.get("id"): item for item in root.iterfind("{*}manifest/*")}
    spine = (items.get(entry.get("idref")) for entry in root.iterfind("{*}spine/*"))
    names = list(dict.fromkeys(resolve(listing, item.get("href", "")) for item in spine if item is not None))
    if not names:
        raise BadZipFile("it lists no chapters")
    locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if not set(names).isdisjoint(resolve("", each.get("URI", "")) for each in locked):
        raise anydoc.EncryptedError
    keys = {name: f"section={position}" for position, name in enumerate(names, 1)}

    def relink(url: str) -> str:
        if not url.startswith(_BOOK):
            return url
        path, _, place = url.removeprefix(_BOOK).partition("#")
        if not (key := keys.get(unquote(path))):
            return _BOOK  # a picture or the like, which has no address
        return f"{package.url}#{key}{place and '&id='}{place}"

    title, labels = one_line(root.findtext(".//{*}title", "")), _contents(package, listing, items.values())
    chapters = {"title": Document("", "extracted", f"# {title}")} if title else {}
    for position, name in enumerate(names, 1):
        page = read_fragment(_as_html(package, name), _BOOK + quote(name))
        page = page.rewritten(lambda text: _NO_ADDRESS.sub(_without_address, rewrite_targets(text, relink)))
        if page.text:
            text = under_heading(page.text, labels.get(name) or f"Section {position}")
            moved = {place: at and at + len(text) - len(page.text) for place, at in page.anchors.items()}
            chapters[keys[name]] = replace(page, text=text, anchors=moved)
        package.note(*page.notes)
    package.note_damage("sections", [position for position, name in enumerate(names, 1) if name not in package.sizes])
    book = joined({key: chapter.text for key, chapter in chapters.items()})
    places = {
        f"{key}&id={place}": book.anchors[key] + at
        for key, each in chapters.items()
        for place, at in each.anchors.items()
    }
    return replace(book, anchors={**book.anchors, **places})


def _without_address(link: re.Match[str]) -> str:
    return f"[image: {link[2]}]" if link[1] else link[2]


def _as_html(package: Package, name: str) -> str:
    """A chapter's XHTML, with an end tag for each `<a/>` and the like, and with its style sheets put in."""
    xhtml = Download("", "", package.read(name)).text()
    sheets = dict.fromkeys(resolve(name, href) for href in _STYLE_SHEET.findall(xhtml))
    styles = b"\n".join(map(package.read, sheets)).decode(errors="replace").replace("<", "")
    return _SELF_CLOSED.sub(r"<\1\2></\1>", xhtml) + f"<style>{styles}</style>"


def _contents(package: Package, listing: str, items: Iterable[Element]) -> dict[str, str]:
    """The name that the table of contents gives each file, in EPUB 2's form or EPUB 3's."""
    labels: dict[str, str] = {}
    for item in items:
        if "nav" in item.get("properties", "").split() or item.get("href", "").endswith(".ncx"):
            name = resolve(listing, item.get("href", ""))
            for entry in package.xml(name).iter("{*}a", "{*}navPoint"):
                label = entry.findtext("{*}navLabel/{*}text") or "".join(entry.itertext())
                labels.setdefault(
                    resolve(name, entry.get("href") or value(entry, "{*}content", "src")), one_line(label)
                )
    return labels
