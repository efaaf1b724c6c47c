"""Reads an HTML page: parse, drop what is not shown, choose the main content, write Markdown."""

from turbohtml import Document as Page

from ...errors import FetchError, NeedsJavaScript
from ..document import Document
from .content import main_content
from .markdown import render
from .parsing import parse
from .visible import keep_visible
from .walls import is_placeholder, is_scripted, shows_challenge

_MOST_LINK_CHARS = 10_000_000


def read_html(html: str, url: str, deadline: float | None) -> Document:
    page = parse(html, deadline)
    if shows_challenge(page):
        raise FetchError("The site answered with a bot check instead of the page.", "blocked")
    title, scripted = _title(page), is_scripted(page)
    text = to_markdown(page, url)
    if scripted and is_placeholder(text):
        raise NeedsJavaScript("The page needs JavaScript to show its content, and this reader runs none.")
    return Document(title, "extracted", text)


def to_markdown(page: Page, url: str) -> str:
    """Return the main content. The page is changed on the way."""
    body = page.find("body")
    if body is None:
        return ""
    try:
        base = page.base_url(url)
    except ValueError:
        base = url
    # Each relative link grows by the base, so a long one could turn a small page into gigabytes.
    if len(base) > 100 and len(base) * len(body.select("[href], [src]")) > _MOST_LINK_CHARS:
        raise FetchError("The page has too many links for so long an address.", "too_large")
    keep_visible(body)
    return render(main_content(body, url), base)


def _title(page: Page) -> str:
    head = page.find("head") or page
    for scope, selector in ((head, "title"), (head, "meta[property='og:title']"), (page, "body > title, h1")):
        if (element := scope.select_one(selector)) and (title := (element.attr("content") or element.text).strip()):
            return " ".join(title[:500].split())
    return ""
