"""Turns downloaded bytes into text that a model can read. No format uses the network or the disk.

Workers import this package for every job, so each function imports only the formats that it needs.
"""

from .document import MAX_BYTES, Document, Download, Options

__all__ = ["MAX_BYTES", "Document", "Download", "extract", "is_challenge", "read"]


def read(body: bytes, content_type: str, url: str, whole_page: bool = False) -> Document:
    """Convert here and now, with nothing to stop it. It is for trusted files, as in a benchmark."""
    from .registry import format_of

    result: Document | Download = Download(url, content_type, body)
    while isinstance(result, Download):
        result = format_of(result).convert(result, Options(whole_page))
    return result


def extract(html: str | bytes, url: str = "") -> str:
    """Return the main content of a page that you already have, as Markdown.

    Args:
        html: The page. Bytes are decoded as a browser would.
        url: Its address, against which links are resolved.
    """
    from .html import html_to_markdown

    return html_to_markdown(html if isinstance(html, str) else Download(url, "", html).text(), url)


def is_challenge(body: bytes, content_type: str) -> bool:
    """Tell whether a body is a bot check that stands in for the page."""
    from .webpage import WebPage

    return WebPage().shows_challenge(Download("", content_type, body))
