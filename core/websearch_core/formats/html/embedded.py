"""Finds an article that a page carries as data, for when the page itself shows too little."""

from html import escape
from typing import NamedTuple

from turbohtml import Document as Page

from ...text.data import dig, load_json


class EmbeddedArticle(NamedTuple):
    """An article's body as an HTML fragment, and the note that tells a model where it came from."""

    html: str
    note: str


def embedded_article(page: Page) -> EmbeddedArticle | None:
    """Return the article in the page's data, if the page does not show it. The page is not changed."""
    for script in page.select("script[type='application/ld+json' i]"):
        body = dig(load_json(script.text), "articleBody")
        if isinstance(body, str) and len(body) > 2 * sum(len(p.text) for p in page.select("p")) + 200:
            html = "".join(f"<p>{escape(line)}</p>" for line in body.splitlines())
            return EmbeddedArticle(html, "The page shows little without JavaScript; this text is from its JSON-LD.")
    return None
