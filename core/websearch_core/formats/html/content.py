"""Reduces a page to its main content: tells its kind, chooses its lines, and fills the gaps that scoring leaves."""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from turbohtml import Document as Tree
from turbohtml import Element

from ...text.clean import one_line
from .blocks import HEADINGS, INLINE, SENTENCE, TEXT_TAGS, BlockTree, HtmlBlock, is_button, keep_only, mark, measure
from .manuals import choose_manual_lines
from .parsing import count_elements, size_of
from .scoring import ASIDE, LAST_SIGNS, Landmarks, chances
from .threads import find_posts, keep_posts

PageKind = Literal["thread", "product", "listing", "article", "other"]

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

_BOILERPLATE = "nav, footer, [role=navigation], [role=contentinfo], [role=dialog]"
_UNSEEN = "script, svg, select, template, noscript, [hidden], [style*='display:none'], [style*='display: none']"
_COMMENTS = (
    ":is([class*=comment i], [id*=comment i], [class*=reply i], [class*=answer i], [itemprop$=Answer],"
    "[itemprop=comment], [slot=comment]):not(html, body, main, pre *, :has(h1))"
)
_MAX_ELEMENTS = 100_000
# Dropped text is reported if it is this share of the visible text, or holds this much prose. The share must also come
# to `_MIN_REPORTED` characters, or to half of a short page, so that a small menu does not count.
_REPORTED_SHARE, _REPORTED_PROSE, _MIN_REPORTED = 0.25, 3000, 300

# A lost sentence costs more than a kept menu, so a line stays well below even odds.
_MIN_RELATIVE_CHANCE = 0.35
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOT_TEXT = frozenset({"<nav>", "<dialog>", "<form>", "<footer>"})
_NOT_POST_TEXT = _NOT_TEXT | {"poster", "button", "navigation", "share", "<blockquote>"}
_VERBATIM = frozenset({"<table>", "<pre>", "<blockquote>", "<li>"})
_GENERIC_TAGS = INLINE | {"div"}
_CONTROL_WORDS = frozenset({"advertisement", "sponsored", "share", "广告", "编辑", "收藏", "分享", "播报", "举报"})


class Profile(NamedTuple):
    """What a page is, as far as can be told before its text is measure."""

    kind: PageKind
    #: It is built like a manual or a plain document, where nearly everything is content.
    manual: bool
    title: str


def read_profile(page: Tree, url: str) -> Profile:
    data = page.select("script[type='application/ld+json' i]")
    types = {name for script in data for name in _DECLARED_TYPE.findall(script.text)}
    types |= {(item.attr("itemtype") or "").rpartition("/")[2] for item in page.select("[itemtype]")}
    open_graph = page.select("meta[property^='og:']")
    if any(meta.attr("property") == "og:type" and "product" in (meta.attr("content") or "") for meta in open_graph):
        types.add("og:product")
    kind = _kind(types, url[:2000])
    shop = "og:product" in types or "Product" in types
    return Profile(kind, not shop and _is_manual(page, promoted=bool(data or open_graph)), _title(page))


def _title(page: Tree) -> str:
    head = page.find("head") or page
    for scope, selector in ((head, "title"), (head, "meta[property='og:title']"), (page, "body > title, h1")):
        if (element := scope.select_one(selector)) and (title := (element.attr("content") or element.text).strip()):
            return one_line(title[:500])
    return ""


def _kind(types: set[str], url: str) -> PageKind:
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


def _is_manual(page: Tree, promoted: bool) -> bool:
    """A manual has much code, or code and headings that link to themselves, or no signs of a commercial site."""
    code = len(page.find_all(["pre", "code", "tt"], limit=30))
    if code == 30 or (code and len(page.select(_PERMALINKS)) > 2):
        return True
    if promoted or len(page.select("script:is([src^=http], [src^='//']):not([src*=jax i], [src*=katex])")) > 1:
        return False
    pictures = {image.attr("src") for image in page.select("a img")}
    portal = len(page.select("a[target=_blank], button, input, select")) >= 20
    return bool(code) or (len(pictures) < 10 and not portal)


def keep_content(body: Element, profile: Profile, menus: int) -> int:
    """Remove what is not content. Return the characters dropped, `menus` included, or 0 if too few to report."""
    if count_elements(body) > _MAX_ELEMENTS:
        return 0
    menus += 0 if profile.manual else drop_beside_main(body)
    layout = measure(body)
    if page := find_landmarks(layout, profile):
        kept = _choose_by_score(page, chances(page))
        keep_posts(layout, page.posts, kept)
    else:
        kept = choose_manual_lines(layout)
        keep_only(layout, kept)
    for block in layout.blocks:  # without cycles, the page is freed at once and not by the garbage collector
        block.parent = block.item = None
    lost = [line for line, keep in zip(layout.lines, kept, strict=True) if not keep]
    shown = menus + sum([len(line.line) for line in layout.lines])
    left_out, lost_prose = menus + sum([len(line.line) for line in lost]), sum([line.own_prose for line in lost])
    much = left_out >= max(_REPORTED_SHARE * shown, min(_MIN_REPORTED, shown / 2)) or lost_prose >= _REPORTED_PROSE
    return left_out if much else 0


def holds_comments(body: Element) -> bool:
    """Tell whether the page has any comment's text, as opposed to a count, a form or a place for a script to fill."""
    parts = (part for part in reversed(body.select(_COMMENTS)) if not part.closest("form") and not part.find("form"))
    return any(size_of(part) - sum(map(size_of, part.select("a, button, h2, h3"))) > 40 for part in islice(parts, 200))


def find_landmarks(layout: BlockTree, profile: Profile) -> Landmarks | None:
    """Find what scoring needs, or return None for a page that is read by the rules for manuals."""
    if not layout.lines:
        return None
    posts = find_posts(layout) if profile.kind == "thread" else []
    page = None if profile.manual and not posts else Landmarks(layout, profile.kind, profile.title, posts)
    if profile.kind == "other" or (profile.kind == "article" and profile.manual):
        if page:
            comments = sum(line.own_prose for line in layout.lines if "comments" in line.context)
        else:
            comments = sum(block.prose for block in layout.root.find(lambda block: "comments" in block.labels))
        has_article = page.has_article if page else layout.root.prose - comments > 2 * SENTENCE
        if comments > layout.root.prose / 2 and not has_article:
            return find_landmarks(layout, profile._replace(kind="thread", manual=False))
    return page


def clear_menus(body: Element) -> int:
    """Empty the menus and footers, which are most of a commercial page's elements. Return their characters."""
    if count_elements(body) > _MAX_ELEMENTS:  # such a page is kept whole
        return 0
    size = 0
    for part in reversed(body.select(_BOILERPLATE)):
        # An unclosed `nav` takes in the rest of the page, and the footer of a post or a quotation names its author.
        marks = "main, article" if part.attr("role") == "dialog" else "main, article, h1, [role=tab]"
        if not part.select_one(marks) and (part.tag != "footer" or not part.closest("article, blockquote")):
            sheets = [sheet.extract() for sheet in part.find_all("style")]
            size += 0 if part.closest(_UNSEEN) else size_of(part.remove(_UNSEEN))
            part.clear()  # and not removed, so that selectors still find the elements beside it
            part.extend(sheets)
    return size


def drop_beside_main(body: Element) -> int:
    """Remove what has no paragraph and stands beside a `<main>` that has the text. Return its characters."""
    size = 0
    mains = body.select("main, [role=main]")
    if len(mains) == 1 and mains[0].find("h1") and len(mains[0].find_all("p", limit=5)) == 5:
        inner = mains[0]
        while inner != body and isinstance(outer := inner.parent, Element):
            beside = [node for node in outer if isinstance(node, Element) and node != inner and not node.find("p")]
            size += sum(size_of(node.extract()) for node in beside if node.tag != "p")
            inner = outer
    return size


def _choose_by_score(page: Landmarks, odds: list[float]) -> list[bool]:
    """Keep the likely lines, and then whatever they need in order to read as a whole."""
    root, lines = page.layout.root, page.layout.lines
    # The threshold is relative, so a page on which every line scores low still keeps its best ones.
    threshold = _MIN_RELATIVE_CHANCE * max(odds)
    kept = [chance > threshold for chance in odds]
    for unit in root.find(_is_unit):
        gain = sum((odds[at] - threshold) * lines[at].own_text for at in range(unit.start, unit.end))
        mark(kept, unit, gain > 0)
    if page.has_article and page.one_text and "comments" not in page.flow.context:
        for at in range(page.flow_end, len(lines)):
            kept[at] = kept[at] and "comments" not in lines[at].context
    for post in page.posts:
        if any(kept[post.body.start : post.body.end]) or post.body.context.isdisjoint(_NOT_TEXT):
            _fill_post(post.body, kept)
    _fill_texts(page, kept)
    _fill_lead(page, kept)
    _drop_controls(page, kept)
    _drop_copies(page, kept)
    _fill_headings(lines, kept, [chance > threshold / 4 for chance in odds])
    return kept


def _drop_controls(page: Landmarks, kept: list[bool]) -> None:
    """Drop the labels of the share buttons, advertisements and editing links that a site sets in a text."""
    for at, line in enumerate(page.layout.lines):
        if kept[at] and line.own_text < 40 and line.tag in _GENERIC_TAGS:
            labels = line.context
            is_control = "share" in labels or line.line.lower() in _CONTROL_WORDS
            kept[at] = not is_control or "<table>" in labels or "<li>" in labels


def _drop_copies(page: Landmarks, kept: list[bool]) -> None:
    """Keep only the first copy of a passage that a site sets twice, as for wide screens and for phones.

    A line is a copy only if a neighbour is too, so the same answer under two questions stays.
    """
    lines = page.layout.lines
    pairs = list(pairwise(line.line for line in lines))
    counts, seen = Counter(line.line for line in lines), set()
    for at, pair in enumerate(pairs):
        for near in (at, at + 1) if pair in seen or pair[0] == pair[1] else ():
            line = lines[near]
            # What comes more often is a part of each entry in a list.
            is_copy = (pair in seen or near > at) and line.own_text > 0.4 * SENTENCE and counts[line.line] < 4
            kept[near] = kept[near] and not (is_copy and line.context.isdisjoint(_VERBATIM))
        if kept[at] and kept[at + 1]:
            seen.add(pair)


def _fill_headings(lines: list[HtmlBlock], kept: list[bool], possible: list[bool]) -> None:
    """Keep a heading or a question with the line under it, but not the buttons in a heading."""
    for at in reversed(range(len(lines) - 1)):
        if kept[at + 1] and not kept[at]:
            asks = lines[at].line.endswith(("?", "？")) and not lines[at].own_links and lines[at + 1].own_prose > 0
            kept[at] = asks or (lines[at].tag in HEADINGS and possible[at])
    for at, line in enumerate(lines):
        if line.parent and line.parent.tag in HEADINGS and is_button(line):
            kept[at] = False


def _is_unit(block: HtmlBlock) -> bool:
    """Tell whether the block is a table of data or a plain list, which would mislead if part of it were missing."""
    if block.tag in ("ul", "ol", "dl"):
        return block.end - block.start == len(block.children)
    if block.tag != "table":
        return False
    cells = block.find(lambda b: b.tag in ("td", "th"))
    return block.end - block.start <= 2 * len(cells) and all(c.end - c.start < 6 and c.text < 1000 for c in cells)


def _fill_post(body: HtmlBlock, kept: list[bool]) -> None:
    """Keep all that a person wrote, however short, but leave signatures and quotations to their scores."""
    if body.end - body.start == 1:
        mark(kept, body)
    for part in body.find(lambda b: b.tag in TEXT_TAGS or not b.labels.isdisjoint(_NOT_POST_TEXT)):
        if part.labels.isdisjoint(_NOT_POST_TEXT) and not part.element.find("button"):
            mark(kept, part)


def _fill_texts(page: Landmarks, kept: list[bool]) -> None:
    """Close the gaps in running text, so that neither a name nor an odd look removes a part of it."""
    lines = page.layout.lines
    before = [0.0]
    for line, keep in zip(lines, kept, strict=True):
        before.append(before[-1] + keep * line.own_prose)
    for block in page.layout.blocks:
        if len(block.children) < 2 or before[block.end] - before[block.start] < 2 * SENTENCE:
            continue
        solid = [c for c in block.children if before[c.end] - before[c.start] > max(c.prose / 2, SENTENCE / 3)]
        paragraphs = sum(child.prose for child in solid if child.tag in TEXT_TAGS)
        if "comments" in block.context and page.has_article:
            continue
        sections = page.kind != "product" and sum(map(_is_section, solid)) > 1
        if paragraphs < 2 * SENTENCE and not sections:
            continue
        for child in block.children:
            inside = solid[0].start <= child.start < solid[-1].end
            if (inside and _reads_as_text(child, lines)) or _is_code_or_data(child) or _is_sentence(child):
                mark(kept, child)


def _is_section(block: HtmlBlock) -> bool:
    return len(block.children) > 1 and block.children[0].tag in HEADINGS and block.children[1].tag in TEXT_TAGS


def _reads_as_text(block: HtmlBlock, lines: list[HtmlBlock]) -> bool:
    """Tell whether a block in the middle of a text is part of it, and not a teaser, a form or an advertisement."""
    if block.tag in TEXT_TAGS or block.tag == "figure":
        return True
    if block.tag in INLINE or not block.labels.isdisjoint(_NOT_TEXT) or block.links > block.text / 3:
        return False
    if block.links and not block.labels.isdisjoint({"comments", "share"}):
        return False
    worded = block.prose > SENTENCE / 10 or any(line.line[-1] in LAST_SIGNS for line in lines[block.start : block.end])
    return (worded or _is_section(block)) and not block.element.select_one("form, img, button:not([aria-expanded])")


def _is_sentence(block: HtmlBlock) -> bool:
    return (
        block.tag == "p" and block.line[-1:] in LAST_SIGNS and block.links < block.text / 2 and block.labels == {"<p>"}
    )


def _is_code_or_data(block: HtmlBlock) -> bool:
    return block.tag in ("pre", "table") or (block.labels.isdisjoint(ASIDE) and block.element.find("pre") is not None)


def _fill_lead(page: Landmarks, kept: list[bool]) -> None:
    """Keep the headline, and the few lines of plain text between it and the content."""
    lines, headline = page.layout.lines, page.headline
    if headline is None or not headline.context.isdisjoint(_NOT_TEXT):
        return
    mark(kept, headline)
    for at in range(headline.end, min(headline.end + 4, len(lines))):
        line = lines[at]
        dated = line.own_text < 40 and _YEAR.search(line.line)
        if (line.tag == "p" or dated) and line.own_links < line.own_text / 2:
            kept[at] = True
