"""Tells what an element is for, from its tag, its role and the words in its class and id."""

import re
from functools import lru_cache
from typing import Literal

from .blocks import HEADINGS, INLINE, Block

# The frame says so in its markup. Furniture is only named like it, which is weaker evidence.
Label = Literal["frame", "furniture", "comments", "poster", "note", ""]

_FRAME_TAGS = {"nav", "aside", "footer"}
_FRAME_ROLES = {"navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog", "search", "menu"}
# Here a name gives the subject (`<h2 id="cookies">`) or the column (`<td class="tags">`), not the purpose.
_NAMED_FOR_SUBJECT = HEADINGS | {"code", "pre", "details", "summary", "dt", "dd", "tbody", "tr", "td", "th"}
_WORDS: dict[Label, str] = {
    "furniture": (
        "nav|navbar|navigation|menu|breadcrumbs?|crumbs?|sidebar|footer|foot|masthead|toolbar|toc|pagination|pager"
        "|share|sharing|social|related|recommend[a-z]*|popular|trending|newsletter|subscribe|signup|login"
        "|cookies?|consent|gdpr|modal|popup|dropdown|ads?|advert[a-z]*|sponsor[a-z]*|promo|cta|copyright"
        "|tags|byline|bio|feedback|skip|sr-only|visually-?hidden|screen-reader-text|headerlink|editsection"
        "|noprint|btn|actions|author-(?:box|info)|(?:post|entry|article)-meta|gallery|slideshow|credit|disclaimer"
    ),
    "comments": "comments?|commentlist|disqus|respond",
    "poster": "signatures?|(?:post|user)-?(?:profile|stats|title|extras)|badges?|reputation|reactions?|votes?",
    "note": "note|tip|caution|warning|admonition|callout|footnotes?",
}
_PATTERNS = {label: re.compile(rf"(?<![a-z])(?:{words})(?![a-z])") for label, words in _WORDS.items()}
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Names that give a state, a topic or a utility style: `has-sidebar`, `category-social`, `top-[--navbar]`.
_NOT_A_PURPOSE = re.compile(r"(?<!\S)(?:(?:has|with|no|is|tag|category|language)-\S*|[^\s\[:]*+[\[:]\S*)")
_PHRASE = 30


def label(block: Block) -> Label:
    element, tag, parent = block.element, block.tag, block.parent or block
    if tag in _NAMED_FOR_SUBJECT or (tag in INLINE and parent.own_text - parent.own_links - block.text > _PHRASE):
        return ""
    named = _named(classes[:300]) if (classes := element.attr("class")) else ""
    if tag in _FRAME_TAGS or element.attr("role") in _FRAME_ROLES:
        return "" if named == "note" else "frame"
    if tag == "button":
        # A long one, or one in a heading, is the question of an accordion.
        return "" if block.text > _PHRASE or parent.tag in HEADINGS else "furniture"
    if not named and (name := element.attr("id")):
        named = _named(name[:100])
        if named and _is_named_after_heading(block, name):
            return ""
    return "furniture" if tag == "form" and not named else named


def _is_named_after_heading(block: Block, name: str) -> bool:
    """Tell whether the id was made from the element's heading, as in `<section id="cookies"><h2>Cookies`."""
    if name == "comments" and block.tag != "section":
        return False
    title = next((child.element.text[:200] for child in block.children[:3] if child.tag in HEADINGS), "")
    return block.links < block.text / 2 and re.sub(r"[\W_]", "", name.lower()) in re.sub(r"[\W_]", "", title.lower())


@lru_cache(maxsize=4096)
def _named(names: str) -> Label:
    words = _NOT_A_PURPOSE.sub("", _CAMEL_CASE.sub("-", names).lower().replace("_", "-"))
    return next((name for name, pattern in _PATTERNS.items() if pattern.search(words)), "")
