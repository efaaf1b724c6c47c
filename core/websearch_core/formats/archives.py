"""Files that hold other files: gzip, ZIP, and e-mail with MHTML. What they unpack is read as its own format."""

import email.policy
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import MIMEPart
from itertools import filterfalse
from typing import IO, cast
from urllib.parse import quote

from ..errors import FetchError
from ..text.clean import MAX_TEXT_BYTES, one_line, shorten, visible
from ..text.markdown import escape, link
from .document import NEEDS_PASSWORD, Document, Download, Format, Options, unpacks_past
from .office import Office
from .pdf import Pdf
from .text import extension

_DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a ZIP entry


class Gzip(Format):
    """A file that is itself gzipped, such as `changelog.gz`. The transport undoes only a `Content-Encoding`."""

    name = "gzip"

    def accepts(self, download: Download) -> bool:
        return download.body.startswith(b"\x1f\x8b\x08")

    def convert(self, download: Download, options: Options) -> Download:
        url = re.sub(r"\.gz(?=$|[?#])", "", download.url)
        content_type = "" if "gzip" in download.media_type else download.content_type
        try:
            inner = _unpack(gzip.GzipFile(fileobj=io.BytesIO(download.body)), url, content_type, options)
        except _DAMAGE:
            raise FetchError("The gzip file is damaged or incomplete, so it cannot be read.", "unreadable") from None
        if self.accepts(inner):
            raise FetchError("The gzip file holds another, so it is not read.", "unreadable")
        return inner


class Zip(Format):
    """A ZIP archive: the list of its files, or the one that `Options.member` names."""

    name = "zip"

    def accepts(self, download: Download) -> bool:
        return download.body.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    def convert(self, download: Download, options: Options) -> Document | Download:
        try:
            archive = zipfile.ZipFile(io.BytesIO(download.body))
            files = _files(archive, download.url)
            if not options.member:
                return _listing(download.url, files)
            if not (entry := files.get(options.member)):
                raise FetchError("The archive has no file of that name.", "unreadable")
            if entry.flag_bits & _ENCRYPTED:
                raise FetchError(NEEDS_PASSWORD, "unreadable")
            if entry.file_size > options.max_bytes:
                raise unpacks_past(options.max_bytes)
            return _unpack(archive.open(entry), _member_url(download.url, options.member), "", options)
        except NotImplementedError:
            raise FetchError("The archive is compressed by a method that cannot be read.", "unreadable") from None
        except _DAMAGE:
            raise FetchError("The ZIP archive is damaged or incomplete, so it cannot be read.", "unreadable") from None


def _listing(url: str, files: Mapping[str, zipfile.ZipInfo]) -> Document:
    if not files:
        return Document("", "extracted", "The archive is empty.")
    text, notes = _list_members(url, {path: entry.file_size for path, entry in files.items()})
    notes += ("This is only the list of files. To read one or to find in it, follow its link.",)
    return Document("", "extracted", text, members=tuple(files), notes=notes)


def _unpack(file: IO[bytes] | gzip.GzipFile, url: str, content_type: str, options: Options) -> Download:
    """Read a file that another holds, within the limits that it would have had as a download."""
    inner = Download(url, content_type, file.read(options.max_bytes + 1))
    if len(inner.body) > options.max_bytes:
        raise unpacks_past(options.max_bytes)
    if Pdf().accepts(inner) or Office().accepts(inner):
        return inner
    if Zip().accepts(inner):
        raise FetchError("The archive holds another, which is not opened.", "unreadable")
    if len(inner.body) > MAX_TEXT_BYTES:
        raise FetchError(f"The file unpacks to more than {MAX_TEXT_BYTES >> 20} MB, the limit for text.", "too_large")
    return inner


def _member_url(url: str, path: str) -> str:
    return f"{url}#/{quote(path)}"


def _member_paths(names: Iterable[str]) -> list[str]:
    """Make names fit to show and to ask for. Those that repeat are numbered, so that each file can be opened."""
    paths, seen = [], Counter[str]()
    for name in names:
        path = one_line(name).replace("\\", "/").lstrip("/ ") or "unnamed"
        seen[path] += 1
        paths.append(path if seen[path] == 1 else f"({seen[path]}) {path}")
    return paths


def _list_members(url: str, sizes: Mapping[str, int]) -> tuple[str, tuple[str, ...]]:
    """A list of links that open the files, and a note if it had to be cut."""
    lines: list[str] = []
    room = MAX_TEXT_BYTES
    for path, size in sizes.items():
        line = f"- {link(path, _member_url(url, path))} ({size:,} bytes)"
        if (room := room - len(line)) < 0:
            note = f"Only {len(lines):,} of {len(sizes):,} files are listed. Any of them opens by #/ and its path."
            return "\n".join(lines), (note,)
        lines.append(line)
    return "\n".join(lines), ()


def _files(archive: zipfile.ZipFile, url: str) -> dict[str, zipfile.ZipInfo]:
    """Older tools write names in the system's code page, and do not say which. They are decoded together."""
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    unmarked = [entry for entry in entries if not entry.flag_bits & _UTF8_NAME]
    raw = [entry.orig_filename.encode("cp437").replace(b"\n", b" ") for entry in unmarked]
    # A few characters fit several code pages, of which GBK is the likeliest.
    names = Download(url, "", b"\n".join(raw)).text(country="cn").split("\n")
    decoded = dict(zip(unmarked, names, strict=False))
    return dict(zip(_member_paths(decoded.get(entry, entry.filename) for entry in entries), entries, strict=True))


MAX_HEADER_CHARS = 5000  # the standard library's parser of addresses is quadratic
_PARSE_HEADER = HeaderRegistry()
_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_HEADERS = re.compile(rb"(?:From [^\n]*\n)?(?:[\w-]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+)++")
_MAIL_HEADER = re.compile(rb"(?im)^(?:mime-version|message-id|received):")


class Mail(Format):
    """A message's headers and text, and its attachments as members that can be opened."""

    name = "mail"

    def accepts(self, download: Download) -> bool:
        if not (headers := _HEADERS.match(download.head)):
            return False
        if download.media_type == "message/rfc822" or extension(download) in ("eml", "mht", "mhtml"):
            return True
        # A patch starts like a message too, and must come back as it was sent.
        unnamed = not extension(download) and not download.media_type.startswith("text/")
        return unnamed and bool(_MAIL_HEADER.search(headers[0]))

    def convert(self, download: Download, options: Options) -> Document | Download:
        attached: list[MIMEPart] = []
        try:
            message = email.message_from_bytes(download.body, policy=email.policy.default.clone(header_factory=_header))
            shown = list(_message(message, "#", attached))
            files = dict(zip(_member_paths(part.get_filename("") for part in attached), attached, strict=True))
            contents = {path: _content(part) for path, part in files.items()}
        except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
            raise FetchError("The e-mail message is damaged, so it cannot be read.", "unreadable") from None
        if options.member in files and "#/" not in download.url:
            url, content_type = _member_url(download.url, options.member), files[options.member].get("content-type", "")
            return _unpack(io.BytesIO(contents[options.member]), url, str(content_type), options)
        notes = tuple(dict.fromkeys(note for part in shown if isinstance(part, Document) for note in part.notes))
        parts = [part.text if isinstance(part, Document) else part for part in shown]
        if files and "#/" in download.url:
            notes += (f"Attachments inside an archive or another message are not opened; there are {len(files)}.",)
        elif files:
            listing, cut = _list_members(download.url, {path: len(content) for path, content in contents.items()})
            parts, notes = [*parts, "## Attachments", listing], notes + cut
        title, author = one_line(message.get("subject", "")), one_line(message.get("from", ""))
        sent = getattr(message["date"], "datetime", None)
        text, date = visible("\n\n".join(filter(None, parts))), sent.date().isoformat() if sent else ""
        return Document(title, "extracted", text, date=date, author=author, members=tuple(files), notes=notes)


def _header(name: str, value: str) -> BaseHeader:
    return _PARSE_HEADER(name, shorten(value, MAX_HEADER_CHARS))


def _message(message: MIMEPart, heading: str, attached: list[MIMEPart]) -> Iterator[str | Document]:
    if subject := one_line(message.get("subject", "")):
        yield f"{heading} {subject}"
    yield "\n".join(f"- {name}: {value}" for name in _SHOWN_HEADERS if (value := one_line(message.get(name, ""))))
    yield from _body(message, attached)


def _body(part: MIMEPart, attached: list[MIMEPart]) -> Iterator[str | Document]:
    """Yield the text that a mail program shows, and add all other parts to `attached`."""
    kind = part.get_content_type()
    if part.is_multipart():
        children = cast(list[MIMEPart], part.get_payload())
        if kind == "multipart/alternative":  # the same message in several forms, with the richest last
            forms = list(filter(_is_shown, children))
            children = [*forms[-1:], *filterfalse(_is_shown, children)]
        for child in children:
            yield from _message(child, "##", attached) if kind == "message/rfc822" else _body(child, attached)
    elif not _is_shown(part):
        attached.append(part)
    else:
        text = Download("", f"text/plain; charset={part.get_content_charset('')}", _content(part)).text()
        if kind == "text/html":
            from .html import read_fragment

            yield read_fragment(text, str(part.get("content-location", "")))
        else:
            yield escape("\n".join(visible(text).splitlines()).strip())


def _is_shown(part: MIMEPart) -> bool:
    kind = part.get_content_type()
    return kind.startswith("multipart/") or (kind in ("text/plain", "text/html") and not part.is_attachment())


def _content(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""
