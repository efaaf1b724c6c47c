"""Asking for result pages, and reading them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .failure import Failure

if TYPE_CHECKING:
    from bs4 import BeautifulSoup, Tag

_CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"
DESKTOP = f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_CHROME} Safari/537.36"
PHONE = f"Mozilla/5.0 (Linux; Android 14) {_CHROME} Mobile Safari/537.36"
# A thread cannot be stopped, so a page's cost is bounded. A real one has a few thousand tags, under 50 deep.
_MOST_TAGS = 50_000
_MOST_DEPTH = 200


def parse_page(text: str) -> "BeautifulSoup":
    from bs4 import BeautifulSoup  # slow to import, and only engines that read pages need it

    if text.count("<") > _MOST_TAGS:
        raise Failure("bad_reply", f"the page has more than {_MOST_TAGS:,} tags; check its address")
    # Without a doctype, Beautiful Soup prints a warning for a reply that looks like a URL or like XML.
    page = BeautifulSoup(f"<!doctype html>{text}", "lxml")
    depths = {id(page): 0}
    for node in page.descendants:
        depths[id(node)] = depths[id(node.parent)] + 1
    if max(depths.values()) > _MOST_DEPTH:
        raise Failure("bad_reply", f"the page's tags are nested more than {_MOST_DEPTH} deep; check its address")
    return page


def text_of(nodes: Iterable["Tag"], selector: str) -> str:
    """The text of the first match in any of the nodes."""
    return next((found.text for node in nodes if (found := node.select_one(selector)) is not None), "")


def attribute(node: "Tag", name: str) -> str:
    return str(node.get(name) or "")
