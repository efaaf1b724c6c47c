"""Tells what kind of page this is, from its address and from what it declares."""

import re
from typing import Literal, NamedTuple

from turbohtml import Document as Page

from ...text.clean import one_line

Kind = Literal["thread", "product", "listing", "article", "other"]

_THREAD_URL = re.compile(
    r"(?:forums?|\bbbs|\bboards|\bdiscuss\w*|\bcommunity)\.\w+[./]"
    r"|[/-](?:forums?|bbs|discussions?|questions?|issues|pull|comments)/"
    r"|/(?:show|view)?(?:thread|topic)s?(?:\.php|\W[^/]*\d)",
    re.IGNORECASE,
)
_PRODUCT_URL = re.compile(r"/(?:products?|p|dp|pdp|ip|itm)/")
_LISTING_URL = re.compile(r"/(?:collections?|categor\w+|c|cat|tags?)/(?!.*\bproducts/)")
_ARTICLE_URL = re.compile(r"/(?:blog|news|articles?|20\d\d)")
_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')
_PERMALINKS = ":is(h2, h3, h4) a[href^='#'], a[href^='#'] > :is(h2, h3, h4), :is(h2, h3, h4) + a[href^='#']"


class Profile(NamedTuple):
    """What a page is, as far as can be told before its text is measured."""

    kind: Kind
    #: It is built like a manual or a plain document, where nearly everything is content.
    manual: bool
    title: str


def read_profile(page: Page, url: str) -> Profile:
    data = page.select("script[type='application/ld+json' i]")
    types = {name for script in data for name in _DECLARED_TYPE.findall(script.text)}
    types |= {(item.attr("itemtype") or "").rpartition("/")[2] for item in page.select("[itemtype]")}
    open_graph = page.select("meta[property^='og:']")
    if any(meta.attr("property") == "og:type" and "product" in (meta.attr("content") or "") for meta in open_graph):
        types.add("og:product")
    kind = _kind(types, url[:2000])
    shop = "og:product" in types or "Product" in types
    return Profile(kind, not shop and _is_manual(page, promoted=bool(data or open_graph)), _title(page))


def _title(page: Page) -> str:
    head = page.find("head") or page
    for scope, selector in ((head, "title"), (head, "meta[property='og:title']"), (page, "body > title, h1")):
        if (element := scope.select_one(selector)) and (title := (element.attr("content") or element.text).strip()):
            return one_line(title[:500])
    return ""


def _kind(types: set[str], url: str) -> Kind:
    if types & {"DiscussionForumPosting", "QAPage"} or _THREAD_URL.search(url):
        return "thread"
    article = any(name.endswith(("Article", "BlogPosting")) for name in types)
    if "og:product" in types and not _LISTING_URL.search(url):
        return "product"
    if not article and (
        _LISTING_URL.search(url) or (types & {"CollectionPage", "ItemList"} and "/products/" not in url)
    ):
        return "listing"
    if not article and ("Product" in types or _PRODUCT_URL.search(url)):
        return "product"
    return "article" if article or _ARTICLE_URL.search(url) else "other"


def _is_manual(page: Page, promoted: bool) -> bool:
    """A manual has much code, or code and headings that link to themselves, or no signs of a commercial site."""
    code = len(page.find_all(["pre", "code", "tt"], limit=30))
    if code == 30 or (code and len(page.select(_PERMALINKS)) > 2):
        return True
    if promoted or len(page.select("script:is([src^=http], [src^='//']):not([src*=jax i], [src*=katex])")) > 1:
        return False
    pictures = {image.attr("src") for image in page.select("a img")}
    portal = len(page.select("a[target=_blank], button, input, select")) >= 20
    return bool(code) or (len(pictures) < 10 and not portal)
