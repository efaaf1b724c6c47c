"""Divides a page into blocks, labels each by its tag, role and class, and measures its prose and link text."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from turbohtml import Element, Node, Text

from .parsing import size, text_of

Labels = frozenset[str]
NO_LABELS: Labels = frozenset()
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
TEXT_TAGS = HEADINGS | {"p", "pre", "table", "ul", "ol", "dl", "blockquote", "details"}
INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "big", "button", "cite", "code", "del", "dfn", "em", "font", "i", "ins", "kbd", "label"}
    | {"mark", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u"}
    | {"acronym", "rt", "var"}
)
SENTENCE = 100  # bytes

# A tag gives a label that is written like it, and so does a role that stands for the tag.
_LANDMARKS = ("main", "article", "nav", "aside", "footer", "header", "form", "button", "figure", "dialog")
_TAG_LABELS = {tag: frozenset({f"<{tag}>"}) for tag in (*_LANDMARKS, "h1", "p", "pre", "li", "table", "blockquote")}
_TAG_LABELS |= dict.fromkeys(HEADINGS - {"h1"}, frozenset({"<heading>"}))
_ROLE_TAGS = {"main": "main", "banner": "header", "contentinfo": "footer", "complementary": "aside", "search": "form"}
_ROLE_TAGS |= {"navigation": "nav", "menu": "nav", "dialog": "dialog", "alertdialog": "dialog", "button": "button"}
# The words of a class or an id are weaker evidence.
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
    "references": "references|reflist|bibliography|reference[-_]?list",
    "testimonial": "testimonial",
    "cart": "cart|shipping|delivery|wishlist|compare|swatch|variant|option",
    "filter": "filter|facet|sort|refinement|search",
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
# The words of names, except of those that give a state, a topic or a utility style: `has-sidebar`, `md:hidden`.
_NAME_WORD = re.compile(
    r"\s(?:(?:has|with|no|is|tag|category|language|overflow)-|[^\s:\[]*+[:\[])\S*+"
    r"|([Rr]eference[-_]?[Ll]ist|[A-Z]?[a-z]{2,}+|[A-Z]{2,})"
)

# An inline element with one of these labels is judged by itself, unless it is a word in a sentence.
_CONTROLS = frozenset({"navigation", "trail", "share", "byline", "hidden", "button", "poster", "overlay"})
# Here an id gives the subject, as in `<h2 id="cookies">`, and not the purpose.
_ID_IS_SUBJECT = HEADINGS | INLINE | {"p", "pre", "details", "dl", "dt", "dd", "tr", "td", "th"}
_PHRASES = INLINE | {"p", "td", "th", "dt"}  # everything inline in these is a word of theirs
_MENUS = frozenset({"navigation", "footer", "overlay", "share", "trail"})
_MAX_DEPTH = 150  # deeper elements are taken whole
_MAX_LINE_BYTES = 10_000


@lru_cache(maxsize=8192)
def named(names: str) -> Labels:
    """Return the labels that a `class` or an `id` suggests."""
    return frozenset(filter(None, map(_word_label, _NAME_WORD.findall(f" {names}")))) or NO_LABELS


@lru_cache(maxsize=8192)
def _word_label(word: str) -> str | None:
    match = _WORD_LABEL.fullmatch(word.lower())
    return match and match.lastgroup


@dataclass(slots=True, eq=False)
class HtmlBlock:
    """An element and the totals of its subtree, in UTF-8 bytes, so that a Han character weighs about half a word."""

    element: Element
    tag: str
    classes: str
    labels: Labels
    parent: "HtmlBlock | None"
    children: "list[HtmlBlock]"  # those that have text
    start: int  # its lines are `BlockTree.lines[start:end]`
    end: int = 0
    text: int = 0
    links: int = 0
    prose: float = 0
    #: The text that flows in this element itself, outside any child block. A block that has some is a line.
    line: str = ""
    own_text: int = 0
    own_links: int = 0
    own_prose: float = 0
    #: Set by scoring: its labels with its ancestors', and the nearest block around it that is an item of a list.
    context: Labels = NO_LABELS
    item: "HtmlBlock | None" = None

    def path(self) -> "Iterator[HtmlBlock]":
        """Yield this block and then its ancestors."""
        block: HtmlBlock | None = self
        while block:
            yield block
            block = block.parent

    def around(self, size: float) -> "HtmlBlock":
        """Return the smallest block around this one that has so much text."""
        block = self
        while block.text < size and block.parent:
            block = block.parent
        return block

    def find(self, test: "Callable[[HtmlBlock], object]") -> "list[HtmlBlock]":
        """Return the outermost descendants that pass the test, in page order."""
        found, stack = [], self.children[::-1]
        while stack:
            if test(block := stack.pop()):
                found.append(block)
            elif block.children:
                stack += reversed(block.children)
        return found


class BlockTree(NamedTuple):
    """A page's blocks that have text, each before its descendants, and those of them that are lines, in page order."""

    root: HtmlBlock
    blocks: list[HtmlBlock]
    lines: list[HtmlBlock]


def measure(body: Element) -> BlockTree:
    root = HtmlBlock(body, "body", "", NO_LABELS, None, [], 0)
    layout = BlockTree(root, [root], [])
    _walk(body, root, False, 0, layout)
    _close(root, len(layout.lines))
    return layout


def _walk(nodes: Iterable[Node], block: HtmlBlock, linked: bool, depth: int, layout: BlockTree) -> None:
    """Add nodes to the block that they flow in. Extraction spends its time here, so this makes few calls."""
    _, blocks, lines = layout
    for node in nodes:
        if type(node) is Text:
            if text := node.data.strip():
                length = len(text) if text.isascii() else size(text)
                if not block.line:
                    lines.append(block)
                    block.line = text
                elif block.own_text < _MAX_LINE_BYTES:
                    block.line += " " + text
                block.own_text += length
                block.own_links += linked * length
        elif type(node) is Element and len(node):
            tag = node.tag
            inside = node if depth < _MAX_DEPTH and tag != "pre" else [Text(node.text)]
            in_link = linked or (tag == "a" and node.attr("href") is not None)
            if tag in INLINE and (block.tag in _PHRASES or not _is_control(node, block)):
                _walk(inside, block, in_link, depth + 1, layout)
                continue
            classes = node.attr("class") or ""
            child = HtmlBlock(node, tag, classes, _labels(node, tag, classes), block, [], len(lines))
            blocks.append(child)
            if (tag == "ul" or not child.labels.isdisjoint(_MENUS)) and (menu := _as_menu(node)):
                inside, in_link = [Text(menu)], True
            _walk(inside, child, in_link, depth + 1, layout)
            if len(lines) == child.start:
                blocks.pop()
            else:
                _close(child, len(lines))


def _labels(element: Element, tag: str, classes: str) -> Labels:
    labels = named(classes[:300])
    if (name := element.attr("id")) and tag not in _ID_IS_SUBJECT and (more := named(name[:100])):
        is_section = tag == "section" or "section" in labels  # of a text, where the id is made from the heading
        if not (is_section and element.matches(":has(> :is(p, dl, section, [class*=sect]))")):
            labels |= more
    if tag in _TAG_LABELS:
        labels = labels | _TAG_LABELS[tag] if labels else _TAG_LABELS[tag]
    return labels | _TAG_LABELS[_ROLE_TAGS[role]] if (role := element.attr("role")) in _ROLE_TAGS else labels


def _is_control(element: Element, block: HtmlBlock) -> bool:
    if element.tag != "button" and named((element.attr("class") or "")[:300]).isdisjoint(_CONTROLS):
        return False
    beside = (element.previous_sibling, element.next_sibling)
    return block.tag in HEADINGS or not any(type(node) is Text and len(node.data.strip()) > 1 for node in beside)


def _as_menu(element: Element) -> str:
    """Return the text of an element that holds only short links. As one line, it is many times quicker to judge."""
    links = element.select("a")
    if len(links) < 4 or element.select_one("p, h1, h2, h3, pre, table"):
        return ""
    text = text_of(element)
    return text if len(text) < 40 * len(links) and len(text) < 1.3 * sum(len(a.text.strip()) + 1 for a in links) else ""


def _close(block: HtmlBlock, end: int) -> None:
    """Add the block's own text to its totals, and those to its parent's."""
    block.end = end
    if block.own_text:  # it is prose in the degree that it comes in sentences and outside links; code and cells count
        plain = block.own_text - block.own_links
        weight = 1 if plain > SENTENCE or block.tag in ("td", "th", "pre") else plain / SENTENCE
        block.own_prose = plain * weight * plain / block.own_text
        block.prose += block.own_prose
        block.text += block.own_text
        block.links += block.own_links
    if parent := block.parent:
        parent.children.append(block)
        parent.text += block.text
        parent.links += block.links
        parent.prose += block.prose


def is_button(block: HtmlBlock) -> bool:
    """Tell whether the block is a button that stands alone, and is not the question that opens an accordion."""
    if block.tag not in INLINE or block.labels.isdisjoint({"<button>", "button"}) or block.text > 30:
        return False
    is_title = block.parent and block.parent.text == block.text and block.parent.tag in {*HEADINGS, "li", "summary"}
    return not is_title and not block.line.endswith(("?", "？"))


def mark(kept: list[bool], block: HtmlBlock, keep: bool = True) -> None:
    """Set, in a list with an entry for each line of the page, whether the block's lines are kept."""
    kept[block.start : block.end] = [keep] * (block.end - block.start)


def keep_only(layout: BlockTree, kept: list[bool]) -> None:
    """Take out of the page every line that is not kept, and the images around it."""
    before, keeps = [0, *accumulate(kept)], dict(zip(layout.lines, kept, strict=True))
    stack = [layout.root]
    while stack:
        block = stack.pop()
        if keeps.get(block) is False:
            _clear_line(block)
        for child in block.children:
            if not (count := before[child.end] - before[child.start]):
                child.element.extract()
            elif count < child.end - child.start:
                stack.append(child)


def _clear_line(block: HtmlBlock) -> None:
    children = {child.element for child in block.children}
    nodes = list(block.element)
    for node in nodes:
        if isinstance(node, Text):
            node.data = " "
        elif node not in children:
            nodes += node
