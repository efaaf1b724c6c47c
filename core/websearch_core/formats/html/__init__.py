"""The main content of an HTML page, as Markdown."""

from .parsing import is_ordinary
from .reader import html_to_markdown, read_html

__all__ = ["html_to_markdown", "is_ordinary", "read_html"]
