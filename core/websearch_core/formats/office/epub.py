"""EPUB books: each chapter under a heading. Chapters are web pages, and are read as such."""

import re
from collections.abc import Iterable
from zipfile import BadZipFile

import anydoc

from ...text.clean import one_line
from ...text.markdown import rewrite_targets
from ..document import Document, Download, joined
from .markdown import under_heading
from .package import Element, Package, resolve, value

#: What a chapter's relative links are resolved against. They lead nowhere on the web, so only their words are kept.
_BOOK = "https://book.invalid/"
_INNER_LINK = re.compile(rf"(!?)\[((?:\\.|[^\[\]\\])*+)\]\(<?{re.escape(_BOOK)}>?\)")
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)([^<>]*)/>")
_STYLE_SHEET = re.compile(r"""href=["']([^"'<>]+\.css)["']""")


def read(package: Package) -> Document:
    from ..html import read_fragment

    root = package.xml(listing := package.epub_listing())
    items = {item.get("id"): item for item in root.iterfind("{*}manifest/*")}
    spine = (items.get(entry.get("idref")) for entry in root.iterfind("{*}spine/*"))
    names = list(dict.fromkeys(resolve(listing, item.get("href", "")) for item in spine if item is not None))
    if not names:
        raise BadZipFile("it lists no chapters")
    locked = package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    if not set(names).isdisjoint(resolve("", each.get("URI", "")) for each in locked):
        raise anydoc.EncryptedError
    title, labels = one_line(root.findtext(".//{*}title", "")), _contents(package, listing, items.values())
    chapters = {"title": f"# {title}"} if title else {}
    for position, name in enumerate(names, 1):
        page = read_fragment(_as_html(package, name), _BOOK)
        package.note(*page.notes)
        if text := _without_inner_links(page.text):
            chapters[f"section={position}"] = under_heading(text, labels.get(name) or f"Section {position}")
    package.note_damage("sections", [position for position, name in enumerate(names, 1) if name not in package.sizes])
    return joined(chapters)


def _without_inner_links(text: str) -> str:
    text = rewrite_targets(text, lambda url: _BOOK if url.startswith(_BOOK) else url)
    return _INNER_LINK.sub(lambda link: f"[image: {link[2]}]" if link[1] else link[2], text)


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
                target = entry.get("href") or value(entry, "{*}content", "src")
                labels.setdefault(resolve(name, target), one_line(label))
    return labels
