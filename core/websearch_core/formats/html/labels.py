"""Tells what an element may be for, from its tag, its role and the words in its class and id."""

import re
from functools import lru_cache

Labels = frozenset[str]
NO_LABELS: Labels = frozenset()

# The markup itself gives these labels, which are written like tags. A name is weaker evidence.
_TAGS = {
    **{tag: tag for tag in ("main", "article", "nav", "aside", "footer", "header", "form", "button", "figure")},
    **{tag: tag for tag in ("h1", "p", "pre", "li", "table", "blockquote")},
    **dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), "heading"),
}
_ROLES = {
    "main": "main",
    "navigation": "nav",
    "menu": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "dialog": "dialog",
    "alertdialog": "dialog",
    "search": "form",
    "button": "button",
}
TAG_LABELS = {tag: frozenset({f"<{label}>"}) for tag, label in _TAGS.items()}
ROLE_LABELS = {role: frozenset({f"<{label}>"}) for role, label in _ROLES.items()}

_WORDS = {
    "navigation": r"(?:sub|top|side|main)?nav(?!y|al|aj)\w*|\w*menu|toolbar|topbar|skip",
    "trail": r"\w*crumb|pagination|pager|paging",
    "logo": "logo|masthead|titlearea",
    "sidebar": r"\w*sidebar|aside|rail|widget",
    "footer": r"\w*footer|foot|copyright|disclaimer|legal",
    "share": "share|sharing|social|follow",
    "related": r"related|recommend\w*|popular|trending|similar|upsell|recent|recently|latest",
    "signup": "newsletter|subscribe|subscription|signup|login|register|feedback",
    "consent": "cookie|consent|gdpr|onetrust",
    "overlay": "modal|popup|drawer|dropdown|tooltip|overlay|dialog|popover|flyout",
    "advert": r"ad|advert\w*|sponsor\w*|promo|cta",
    "byline": "byline|meta|tag|bio|credit",
    "comments": "comment|commentlist|disqus|respond|reply",
    "reviews": "review|rating",
    "references": "references|reflist|bibliography",
    "testimonial": "testimonial",
    "filter": "filter|facet|sort|refinement|search",
    "cart": "cart|shipping|delivery|wishlist|compare|swatch|variant|option",
    "slider": "carousel|slider|slide|swiper|slick|gallery|slideshow",
    "hidden": "hidden|hide|sr|visually|visuallyhidden|invisible|noprint",
    "button": "btn|button|action|control|editsection",
    "poster": "signature|profile|stat|badge|reputation|reaction|vote",
    "body": "entry|article|post|prose|markdown|rte|richtext|rich|wysiwyg|message",
    "description": "description|desc|detail|spec|specification|feature|overview|summary|intro|excerpt",
    "product": "product",
    "grid": "grid|list|result|collection|listing",
    "note": "note|tip|caution|warning|admonition|callout|footnote",
    "section": "section|sect|chapter",
}
_WORD_LABEL = re.compile("|".join(f"(?P<{label}>(?:{words})s?)" for label, words in _WORDS.items()))
NAME_LABELS: Labels = frozenset(_WORDS)
_WORD = re.compile("[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_REFERENCE_LIST = re.compile("reference[-_]?list", re.IGNORECASE)
# Names that give a state, a topic or a utility style: `has-sidebar`, `category-social`, `md:hidden`.
_NOT_A_PURPOSE = ("has-", "with-", "no-", "is-", "tag-", "category-", "language-", "overflow-")


@lru_cache(maxsize=8192)
def named(names: str) -> Labels:
    """Return the labels that a `class` or an `id` suggests."""
    return NO_LABELS.union(*map(_name_labels, names.split())) if " " in names else _name_labels(names)


@lru_cache(maxsize=16384)
def _name_labels(name: str) -> Labels:
    if name.startswith(_NOT_A_PURPOSE) or ":" in name or "[" in name:
        return NO_LABELS
    # A "reference" alone is as often a manual.
    name = _REFERENCE_LIST.sub("References", name)
    return frozenset(filter(None, map(_word_label, _WORD.findall(name)))) or NO_LABELS


@lru_cache(maxsize=8192)
def _word_label(word: str) -> str | None:
    match = _WORD_LABEL.fullmatch(word.lower())
    return match and match.lastgroup
