"""An office file while it is being read: its parts, the notes so far, and short ways to read its XML."""

import io
import posixpath
import re
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

import anydoc
from lxml import etree
from olefile import OleFileIO
from python_calamine import CalamineError

from ...text.clean import one_line, visible
from ...text.dates import iso_date
from ...text.markdown import escape
from ..document import Document, Options, unpacks_past
from .fonts import Font, with_marks

Element: TypeAlias = etree._Element

#: What a damaged file makes the libraries, or our own parsing, raise.
DAMAGE = (
    *(anydoc.ConvertError, CalamineError, BadZipFile, zlib.error, etree.LxmlError, struct.error),
    *(LookupError, ValueError, OverflowError, OSError, EOFError, NotImplementedError, RecursionError),
)
SCHEMAS = "http://schemas.openxmlformats.org"
HIDDEN_WORDS, HIDDEN_CELLS = "Hidden, tiny or invisible words", "Hidden rows or columns"
PARTLY_DAMAGED = "Part of the file is damaged, so some of its text may be missing."
HIDDEN_NOT_CHECKED = "Any hidden words are included, although a reader would not see them."
OLD_FORMAT = (
    "In this old format, raised digits come as plain ones, "
    "and symbols, tick boxes, comments and page headers may be missing."
)
COMMENTS, MARGINS = "Comments", "Page headers and footers"
_ASIDE_PARTS = {
    COMMENTS: r"(?:word|xl|ppt)/(?:comments/[^/]+|comments\d*)\.xml",
    MARGINS: r"word/(?:header|footer)\d*\.xml",
}
_MEDIA = re.compile(r"\.(?:png|jpe?g|gif|tiff?|bmp|webp|[ew]mf|wdp|mp[34]|m4[av]|mov|wav|wmv|[ot]tf|woff2?)$", re.I)


class Package:
    """An office file. A ZIP archive has parts; DOC, PPT and XLS files have streams; RTF has neither."""

    def __init__(self, body: bytes, options: Options) -> None:
        self.body, self.options = body, options
        self._notes: dict[str, None] = {}
        #: The lines of comments, and of page headers and footers.
        self.asides: dict[str, list[str]] = {COMMENTS: [], MARGINS: []}
        #: The parts that were parsed, and so perhaps edited.
        self.trees: dict[str, Element] = {}
        self._archive = ZipFile(io.BytesIO(self.body)) if self.body.startswith(b"PK") else None
        entries = self._archive.infolist() if self._archive else []
        if sum(entry.file_size for entry in entries) > options.max_bytes:
            raise unpacks_past(options.max_bytes)
        self.sizes = {entry.filename: entry.file_size for entry in entries}
        if any(entry.flag_bits & 1 for entry in entries) or b"encryption-data" in self.read("META-INF/manifest.xml"):
            raise anydoc.EncryptedError

    def read(self, name: str) -> bytes:
        """A part as it was sent, or nothing if there is none."""
        return self._archive.read(name) if self._archive and name in self.sizes else b""

    def xml(self, name: str) -> Element:
        """A part's root, which may be edited. A part that is missing or beyond repair gives an empty element."""
        if name not in self.trees and (content := self.read(name)):
            parser = etree.XMLParser(recover=True, huge_tree=True, resolve_entities=False, remove_comments=True)
            if (root := etree.fromstring(content, parser)) is not None:
                self.trees[name] = root
            if parser.error_log.filter_from_fatals():
                self.note(PARTLY_DAMAGED)
        return self.trees.get(name, etree.Element("missing"))

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of a kind, such as `slide`, that a part refers to, by their ids. The name "" is the file itself."""
        return {
            relation.get("Id", ""): resolve(name, relation.get("Target", ""))
            for relation in self.xml(_relations_of(name))
            if relation.get("Type", "").endswith(f"/{kind}")
        }

    def first_related(self, name: str, kind: str, default: str = "-") -> str:
        return next(iter(self.related(name, kind).values()), default)

    def relate(self, name: str, kind: str, target: str) -> None:
        """Make a part refer to another."""
        if local_name(relations := self.xml(_relations_of(name))) != "Relationships":
            relations = etree.Element(f"{{{SCHEMAS}/package/2006/relationships}}Relationships")
            self.trees[_relations_of(name)] = relations
        kind = f"{SCHEMAS}/officeDocument/2006/relationships/{kind}"
        etree.SubElement(relations, relations.tag.removesuffix("s"), Id="added", Type=kind, Target=f"/{target}")

    def saved(self, replaced: Mapping[str, bytes] = {}) -> bytes:
        """The file with its edits, after which the trees are let go. Media are emptied, to save memory."""
        with ZipFile(file := io.BytesIO(), "w") as copy:
            for name in dict.fromkeys([*self.sizes, *self.trees]):
                if name in self.trees:
                    copy.writestr(name, etree.tostring(self.trees.pop(name), encoding="utf-8"))
                else:
                    copy.writestr(name, b"" if _MEDIA.search(name) else replaced.get(name) or self.read(name))
        return file.getvalue()

    def stream(self, name: str) -> bytearray:
        return bytearray(OleFileIO(io.BytesIO(self.body)).openstream(name).read())

    def with_streams(self, streams: Mapping[str, bytearray]) -> bytes:
        """The file with these streams overwritten. Each must have kept its length."""
        file = OleFileIO(copy := io.BytesIO(self.body), write_mode=True)
        for name, data in streams.items():
            with suppress(OSError):  # raised once all is written, if the stream has sectors to spare
                file.write_stream(name, bytes(data))
        return copy.getvalue()

    def note(self, *notes: str) -> None:
        self._notes.update(dict.fromkeys(notes))

    def note_damage(self, kind: str, numbers: list[int]) -> None:
        if numbers:
            listed = ", ".join(map(str, numbers[:20])) + " and more" * (len(numbers) > 20)
            self.note(f"Not read, for being damaged: {kind} {listed}.")

    def leaves_out(self, what: str) -> bool:
        """Decide on something hidden, such as "Hidden slides", and note the decision."""
        if self.options.whole_page:
            self.note(f"{what} are included, although a reader would not see them.")
        else:
            self.note(f"{what} were left out; whole_page keeps them.")
        return not self.options.whole_page

    def shown(self, text: str, font: Font) -> str:
        """What a reader sees of a run of text."""
        if not text.strip():
            return text
        return "" if font.is_invisible and self.leaves_out(HIDDEN_WORDS) else font.drawn(text)

    def note_missing(self, texts: Iterable[str], written: Iterable[str]) -> None:
        """Note it if the file shows characters that were not written, as in a kind of part that anydoc passes over."""
        missing = Counter(visible("".join(texts))) - Counter("".join(written))
        if count := sum(count for character, count in missing.items() if character.isalnum()):
            self.note(f"{count:,} letters or digits are in parts of the file that could not be read.")

    def finish(self, document: Document) -> Document:
        """Add the asides, the notes and the file's properties."""
        text = document.text
        for label, lines in self.asides.items():
            for name in filter(re.compile(_ASIDE_PARTS[label]).fullmatch, self.sizes):
                lines += paragraphs(self.xml(name))
            if not re.search(r"[^\W\d]|\d{4}", " ".join(lines)):  # page numbers alone are no loss
                continue
            if self.options.whole_page:
                text += f"\n\n## {label}\n" + "".join(f"\n- {escape(line)}" for line in dict.fromkeys(lines) if line)
            else:
                self.note(f"{label} were left out; whole_page keeps them.")
        text = re.sub("[\uf020-\uf0ff]", "\ufffd", text)  # codes of a symbol font that is not known
        if "\ufffd" in text:
            self.note("Each \ufffd stands for a symbol that could not be read.")
        if not text:
            self.note("The file holds no text; pictures are not read.")
        # All three families of files use Dublin Core's names.
        properties = self.xml(self.epub_listing() or ("meta.xml" if "meta.xml" in self.sizes else "docProps/core.xml"))
        title, author, language, date, modified = (
            one_line(properties.findtext(f".//{{*}}{name}", "")[:500])
            for name in ("title", "creator", "language", "date", "modified")
        )
        day = iso_date(date or modified, datetime.now(UTC))  # "created" is mostly the date of the file's template
        text, notes = text.lstrip("\n"), tuple(self._notes)
        return replace(document, text=text, notes=notes, title=title, author=author, language=language, date=day)

    def epub_listing(self) -> str:
        """The part that lists an EPUB's chapters, or empty."""
        return value(self.xml("META-INF/container.xml"), ".//{*}rootfile", "full-path")


def resolve(base: str, target: str) -> str:
    """The name of the part that a link in the part `base` leads to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(base), unquote(target.partition("#")[0])))[1:]


def _relations_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def local_name(element: Element) -> str:
    return _without_namespace(element.tag)


@lru_cache(4096)
def _without_namespace(name: object) -> str:
    return name.rpartition("}")[2] if isinstance(name, str) else ""  # the tag of an entity or the like is a function


def attributes(element: Element | None) -> dict[str, str]:
    """By their names without namespaces, which differ between the editions of each standard."""
    return {} if element is None else {_without_namespace(name): text for name, text in element.items()}


def value(parent: Element, path: str, attribute: str = "val") -> str:
    """An attribute of the first element at a path, or empty."""
    return attributes(parent.find(path)).get(attribute, "")


def number(text: str | None, default: float = 0) -> float:
    """The number at the start of an attribute, such as `10.5pt`."""
    return float(found[0]) if (found := re.match(r"-?\d{1,15}(?:\.\d+)?", text or "")) else default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def paragraphs(root: Element) -> Iterator[str]:
    """Most parts keep their words in paragraphs; the comments of sheets and of older slides, in `text` elements."""
    for block in root.findall(".//{*}p") or root.findall(".//{*}text"):
        runs = (run.text or "" if local_name(run) == "t" else " " for run in block.iter("{*}t", "{*}br", "{*}tab"))
        if line := one_line("".join(runs)) or one_line(block.text or ""):
            yield with_marks(line)
