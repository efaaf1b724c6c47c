"""Reads an HTML page: parse, drop what is not shown, choose the main content, write Markdown."""

from ..document import Document
from . import page
from .parsing import parse


def read_html(html: str, url: str, whole_page: bool = False) -> Document:
    """Read a page's main content, or all that it shows. Raises `FetchError` for a bot check or an empty shell."""
    return page.read_html(html, url, None)


def html_to_markdown(html: str, url: str = "", whole_page: bool = False) -> str:
    """Return only the text, and take the page as it is, whether or not it is a bot check or a shell."""
    return page.to_markdown(parse(html), url)
