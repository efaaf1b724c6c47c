"""What a page declares about itself: its date, author, language and canonical address."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urljoin

from turbohtml import Document as Page

from ...text.clean import one_line
from ...text.dates import iso_date
from ...text.links import clean_link


class Metadata(NamedTuple):
    """The fields of a `Document` with the same names. Each is empty when the page does not declare it."""

    date: str
    author: str
    language: str
    canonical: str


def read_metadata(page: Page, url: str) -> Metadata:
    """Read the page's declarations. The page is not changed."""

    def value(selector: str, attribute: str) -> str:
        element = page.select_one(selector)
        return one_line((element.attr(attribute) or "")[:2000]) if element else ""

    link = value("link[rel=canonical i]", "href")
    try:
        canonical = clean_link(urljoin(url, link)) if link else ""
    except ValueError:
        canonical = ""
    return Metadata(
        date=iso_date(value("meta[property='article:published_time']", "content"), datetime.now(UTC)),
        author=value("meta[name=author i]", "content")[:100],
        language=value("html", "lang")[:35],
        canonical=canonical,
    )
