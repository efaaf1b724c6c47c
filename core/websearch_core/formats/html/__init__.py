"""Reads an HTML page: parse, drop what is not shown, choose the main content, write Markdown.

`parsing` builds the tree, `interstitials` spots bot checks and JavaScript shells, and `metadata` reads what the page
declares. `visibility` (with `css`) drops hidden text. `content` chooses among the lines from `blocks`, by `scoring` or
by the rules in `manuals`; `threads` and `products` handle forums and shops. `markdown` writes the result, with
`structures` and `hyperlinks`.
"""

import re

from turbohtml import Document as Tree
from turbohtml import Element

from ...errors import FetchError, NeedsJavaScript
from ..document import Document
from .content import Profile, clear_menus, keep_content, read_profile
from .hyperlinks import base_of, list_links, refresh_target, scriptless_version
from .interstitials import is_shell, short_text, shows_challenge
from .markdown import render
from .metadata import Declarations, holds_comments
from .parsing import count_elements, is_ordinary, open_body, parse, size
from .products import declared_offer, product_summary, put_first
from .structures import build_aria_tables, tidy_code, write_formulas
from .visibility import LEFT_OUT, keep_visible

__all__ = ["html_to_markdown", "is_ordinary", "parse", "read_fragment", "read_html", "shows_challenge"]

_MAX_ELEMENTS = 100_000  # a page with more is kept whole
_MAX_STUB_CHARS = 1000  # a page that shows more is read, although it asks to be refreshed
_MAX_TEASER_BYTES = 1500  # a page that shows less may have the rest of its article in JSON-LD
_REDIRECTING = re.compile(r"\W{0,200}(?:redirecting|you are being redirected|正在跳转|跳转中)", re.IGNORECASE)
_FROM_JSON_LD = (
    "The page shows little without JavaScript, so the article was taken from its structured data (JSON-LD). "
    "A browser may show more."
)
_NO_COMMENTS = "The page counts its comments as {:,}, but holds none of them: a script or another page loads them."
_RELATIVE_LINKS = "The page's base address is too long to add to each link, so relative links are left as written."


def read_html(html: str, url: str, whole_page: bool = False) -> Document:
    """Read a page's main content, or all that it shows. Raises `FetchError` for a bot check or an empty shell."""
    page = parse(html)
    if shows_challenge(page):
        raise FetchError("The site answered with a bot check instead of the page.", "blocked")
    base, profile, declared, shell = base_of(page, url), read_profile(page, url), Declarations(page), is_shell(page)
    fields, comments, article = declared.fields(url), declared.comments(), _unshown_article(page, declared)
    scripted = page.select_one("script:not([type*=json], [type^=math])") is not None
    refresh, scriptless, body = refresh_target(page, base), scriptless_version(page, base), open_body(page)
    fields["links"], fields["nofollow"] = list_links(page, base)
    notes = [_RELATIVE_LINKS] if url and not base else []
    if comments and not holds_comments(body):
        notes.append(_NO_COMMENTS.format(comments))
    hidden, left_out = (tidy(body, keep_style_hidden=True), 0) if whole_page else _keep_main(page, body, profile)
    notes += [note for note in hidden if note != LEFT_OUT]  # which would be said of nearly every web page
    if article:
        tidy(article)
        body.append(Element("div", children=list(article)))
        notes.append(_FROM_JSON_LD)
    text, anchors = render(body, base)
    needs_scripts = (shell or (scripted and not text)) and not article
    refresh = refresh or (scriptless if needs_scripts or not text or _REDIRECTING.match(text) else "")
    if needs_scripts and not refresh:
        raise NeedsJavaScript("The page needs JavaScript to show its content, and this reader runs none.")
    fields |= {"refresh": refresh if len(text) <= _MAX_STUB_CHARS else "", "notes": tuple(notes)}
    return Document(profile.title, "extracted", text, anchors=anchors, left_out=left_out, **fields)


def html_to_markdown(html: str, url: str = "", whole_page: bool = False) -> str:
    """Return only the visible text, and take the page as it is, whether or not it is a bot check or a shell."""
    if whole_page:
        return read_fragment(html, url).text
    page = parse(html)
    base, profile, body = base_of(page, url), read_profile(page, url), open_body(page)
    _keep_main(page, body, profile)
    return render(body, base, with_anchors=False)[0]


def read_fragment(html: str, url: str = "") -> Document:
    """Read all that a piece of HTML shows, such as an e-mail's body or a book's chapter."""
    page = parse(html)
    base, body = base_of(page, url), open_body(page)
    notes = tuple(tidy(body))
    text, anchors = render(body, base)
    return Document("", "extracted", text, anchors=anchors, notes=notes)


def tidy(body: Element, keep_style_hidden: bool = False) -> list[str]:
    """Leave in the body what it shows, with formulas, tables and listings in their final form. Return notes."""
    write_formulas(body)
    notes = keep_visible(body, keep_style_hidden)
    build_aria_tables(body)
    tidy_code(body)
    return notes


def _keep_main(page: Tree, body: Element, profile: Profile) -> tuple[list[str], int]:
    """Reduce the body to its main content. Return notes, and how many visible characters to report lost."""
    offer, is_huge = declared_offer(page, profile), count_elements(body) > _MAX_ELEMENTS
    menus = 0 if profile.manual or is_huge else clear_menus(body)
    notes = tidy(body)
    summary = product_summary(body, profile, offer)
    left_out = 0 if is_huge else keep_content(body, profile, menus)
    if summary:
        put_first(body, summary)
    return notes, left_out


def _unshown_article(page: Tree, declared: Declarations) -> Element | None:
    """Return the article in the page's JSON-LD, if the page shows little, and less than half as much."""
    if not declared.article("") or (runs := short_text(page, _MAX_TEASER_BYTES)) is None:
        return None
    shown = " ".join(text for text, _ in runs)
    article = open_body(parse(declared.article(shown)))
    return article if size(article.text) > max(2 * size(shown), 80) else None
