"""Tells what a body is, from its header and its first bytes, and hands it to the right reader."""

import re
from typing import Literal

from w3lib.encoding import html_to_unicode, read_bom

from ..errors import FetchError
from .document import Document
from .html.page import read_html, to_markdown
from .html.parsing import parse
from .html.walls import shows_challenge
from .pdf import read_pdf

_HTML_TYPES = {"text/html", "application/xhtml+xml"}
_UNKNOWN_TYPE = re.compile(r"[^/]*|.*/(?:octet-stream|unknown|\*)")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?(?>\s*<!--.*?-->)*\s*"
    rb"<(?:!doctype\s+html|html|head|body|meta|title|h1|div|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_JSON_START = re.compile(rb'[\s\[]*\{\s*"')
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d")
# The "binary data bytes" of the WHATWG MIME Sniffing standard, without the bell and backspace of terminal logs.
_BINARY_BYTE = re.compile(rb"[\x00-\x06\x0b\x0e-\x1a\x1c-\x1f]")
_SNIFFED_BYTES = 2048
_LARGEST_CHALLENGE = 1_000_000


def read(body: bytes, content_type: str, url: str, deadline: float | None = None) -> Document:
    """Read a response body. `content_type` is the raw header, and `deadline` a `time.monotonic()` value.

    Raises `FetchError` with the reason `unreadable`, `blocked` or `timeout`.
    """
    match _format(body, content_type):
        case "pdf":
            return read_pdf(body, deadline)
        case "html":
            return read_html(_decode(body, content_type, url), url, deadline)
        case "text":
            return Document("", "passthrough", _decode(body, content_type, url))
    raise FetchError(
        f"The page is binary data ({_media_type(content_type)[:80] or 'no type given'}, {len(body):,} bytes). "
        "Only HTML, PDF and text can be read.",
        "unreadable",
    )


def extract(html: str | bytes, url: str = "") -> str:
    """Return a page's main content as Markdown, with links resolved against `url`."""
    return to_markdown(parse(html if isinstance(html, str) else _decode(html, "", url)), url)


def is_challenge(body: bytes, content_type: str) -> bool:
    """Tell whether a body is a bot check that stands in for the page."""
    if len(body) > _LARGEST_CHALLENGE or _format(body, content_type) != "html":
        return False
    return shows_challenge(parse(_decode(body, content_type, "")))


def _decode(body: bytes, content_type: str, url: str) -> str:
    return html_to_unicode(content_type, body, url=url or None)[1]


def _media_type(content_type: str) -> str:
    return re.split("[;,]", content_type)[0].strip().lower()


def _format(body: bytes, content_type: str) -> Literal["pdf", "html", "text", "binary"]:
    """Let the bytes decide, since servers mislabel: a TypeScript file is often sent as `video/mp2t`."""
    media_type, head = _media_type(content_type), body[:_SNIFFED_BYTES]
    if not body:
        return "text"
    if _PDF_START.match(head):
        return "pdf"
    claims_pdf = media_type.endswith(("/pdf", "/x-pdf"))
    if _HTML_START.match(head) and (claims_pdf or media_type in _HTML_TYPES or _UNKNOWN_TYPE.fullmatch(media_type)):
        return "html"
    if claims_pdf:
        return "pdf"
    # Text may hold a stray control character; about a tenth of compressed data is made of them.
    wide = read_bom(head)[0] is not None or "utf-16" in content_type.lower()
    if not wide and len(_BINARY_BYTE.findall(head)) > len(head) // 100 + media_type.startswith("text/"):
        return "binary"
    return "html" if media_type in _HTML_TYPES and not _JSON_START.match(head) else "text"
