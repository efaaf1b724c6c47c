"""Reduces a page to its main content: tells its kind, chooses its lines, and fills the gaps that scoring leaves."""

import re
from collections import Counter
from itertools import accumulate, chain, pairwise, takewhile
from typing import Literal, NamedTuple

from turbohtml import Document as Tree
from turbohtml import Element

from ...text.clean import one_line
from .blocks import HEADINGS, INLINE, SENTENCE, TEXT_TAGS, BlockTree, HtmlBlock, is_button, mark, measure
from .manuals import choose_manual_lines
from .parsing import elements, size_of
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
# Dropped text is reported if it is this share of the visible text, or holds this much prose. The share must also come
# to `_MIN_REPORTED` characters, or to half of a short page, so that a small menu does not count.
_REPORTED_SHARE, _REPORTED_PROSE, _MIN_REPORTED = 0.25, 3000, 300

# A lost sentence costs more than a kept menu, so a line stays well below even odds.
_MIN_RELATIVE_CHANCE = 0.35
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NOT_TEXT = frozenset({"<nav>", "<dialog>", "<form>", "<footer>"})
_NOT_POST_TEXT = _NOT_TEXT | {"poster", "button", "navigation", "share", "<blockquote>"}
_VERBATIM = frozenset({"<table>", "<pre>", "<blockquote>", "<li>"})
_CONTROL_WORDS = frozenset({"advertisement", "sponsored", "share", "广告", "编辑", "收藏", "分享", "播报", "举报"})


class Profile(NamedTuple):
    """What a page is, as far as can be told before its text is measured."""

    kind: PageKind
    #: It is built like a manual or a plain document, where nearly everything is content.
    manual: bool
    title: str


def read_profile(page: Tree, url: str) -> Profile:
    data, open_graph = page.select("script[type='application/ld+json' i]"), page.select("meta[property^='og:']")
    types = {name for script in data for name in _DECLARED_TYPE.findall(script.text)}
    types |= {(item.attr("itemtype") or "").rpartition("/")[2] for item in page.select("[itemtype]")}
    types |= {"og:product" for meta in open_graph if meta.matches("[property='og:type'][content*=product]")}
    manual = types.isdisjoint({"og:product", "Product"}) and _is_manual(page, promoted=bool(data or open_graph))
    titles = filter(None, map(page.select_one, ("head title", "head meta[property='og:title']", "body > title, h1")))
    title = next(filter(None, ((element.attr("content") or element.text).strip() for element in titles)), "")
    return Profile(_kind(types, url[:2000]), manual, one_line(title[:500]))


def _kind(types: set[str], url: str) -> PageKind:
    if types & {"DiscussionForumPosting", "QAPage"} or _THREAD_URL.search(url):
        return "thread"
    if "og:product" in types and not _LISTING_URL.search(url):
        return "product"
    if any(name.endswith(("Article", "BlogPosting")) for name in types):
        return "article"
    if _LISTING_URL.search(url) or (types & {"CollectionPage", "ItemList"} and "/products/" not in url):
        return "listing"
    if "Product" in types or _PRODUCT_URL.search(url):
        return "product"
    return "article" if _ARTICLE_URL.search(url) else "other"


def _is_manual(page: Tree, promoted: bool) -> bool:
    """A manual has much code, or code and headings that link to themselves, or no signs of a commercial site."""
    code = sum(len(page.select(tag)) for tag in ("pre", "code", "tt"))
    if code >= 30 or (code and len(page.select(_PERMALINKS)) > 2):
        return True
    if promoted or len(page.select("script:is([src^=http], [src^='//']):not([src*=jax i], [src*=katex])")) > 1:
        return False
    pictures = {image.attr("src") for image in page.select("a img")}
    portal = len(page.select("a[target=_blank], button, input, select")) >= 20
    return bool(code) or (len(pictures) < 10 and not portal)


def keep_content(body: Element, profile: Profile, menus: int) -> int:
    """Remove what is not content. Return the characters dropped, `menus` included, or 0 if too few to report."""
    menus += 0 if profile.manual else drop_beside_main(body)
    layout = measure(body)
    page = find_landmarks(layout, profile)
    kept = _choose_by_score(page) if page else choose_manual_lines(layout)
    keep_posts(layout, page.posts if page else [], kept)
    for block in layout.blocks:  # without cycles, the page is freed at once and not by the garbage collector
        block.parent = block.item = None
    lost = [line for line, keep in zip(layout.lines, kept, strict=True) if not keep]
    shown = menus + sum([len(line.line) for line in layout.lines])
    left_out, lost_prose = menus + sum([len(line.line) for line in lost]), sum([line.own_prose for line in lost])
    much = left_out >= max(_REPORTED_SHARE * shown, min(_MIN_REPORTED, shown / 2)) or lost_prose >= _REPORTED_PROSE
    return left_out if much else 0


def find_landmarks(layout: BlockTree, profile: Profile) -> Landmarks | None:
    """Find what scoring needs, or return None for a page that is read by the rules for manuals."""
    root, (kind, manual, title) = layout.root, profile
    posts = find_posts(layout) if kind == "thread" else []
    page = Landmarks(layout, kind, title, posts) if layout.lines and (posts or not manual) else None
    if kind == "other" or (kind == "article" and manual):  # a page that is mostly comments is a thread
        comments = sum(block.prose for block in root.find(lambda block: "comments" in block.labels))
        if comments > root.prose / 2 and not (page.has_article if page else root.prose - comments > 2 * SENTENCE):
            return find_landmarks(layout, Profile("thread", False, title))
    return page


def clear_menus(body: Element) -> int:
    """Empty the menus and footers, which are most of a commercial page's elements. Return their characters."""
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
    mains = body.select("main, [role=main]")
    if len(mains) != 1 or not mains[0].find("h1") or len(mains[0].select("p")) < 5:
        return 0
    path = takewhile(lambda box: box != body, (mains[0], *mains[0].ancestors))
    beside = [each for box in path for each in elements(chain(box.previous_siblings, box.next_siblings))]
    return sum(size_of(each.extract()) for each in beside if each.tag != "p" and not each.find("p"))


def _choose_by_score(page: Landmarks) -> list[bool]:
    """Keep the likely lines, and then whatever they need in order to read as a whole."""
    (root, _, lines), odds = page.layout, chances(page)
    # The threshold is relative, so a page on which every line scores low still keeps its best ones.
    threshold = _MIN_RELATIVE_CHANCE * max(odds)
    kept = [chance > threshold for chance in odds]
    for unit in root.find(_is_unit):
        gain = sum((odds[at] - threshold) * lines[at].own_text for at in range(unit.start, unit.end))
        mark(kept, unit, gain > 0 or (page.kind == "product" and _is_specification(unit)))
    if page.has_article and page.one_text and "comments" not in page.flow.context:
        for at in range(page.flow_end, len(lines)):
            kept[at] &= "comments" not in lines[at].context
    for _, body in page.posts:  # keep all that a person wrote, but leave signatures and quotations to their scores
        parts = body.find(lambda block: block.tag in TEXT_TAGS or not block.labels.isdisjoint(_NOT_POST_TEXT))
        for part in parts if body.end - body.start > 1 else [body]:
            if part is body or part.labels.isdisjoint(_NOT_POST_TEXT):
                mark(kept, part)
    _fill_texts(page, kept)
    _fill_lead(page, kept)
    _drop_copies(lines, kept)
    for at, line in reversed(list(enumerate(lines))):
        if kept[at]:
            kept[at] = not _is_control(line)
        elif any(kept[at + 1 : at + 2]):  # a heading or a question stays with the line under it
            asks = line.line.endswith(("?", "？")) and not line.own_links
            kept[at] = asks or (line.tag in HEADINGS and odds[at] > threshold / 4)
    return kept


def _is_control(line: HtmlBlock) -> bool:
    """Tell whether the line is the label of a share button, an advertisement or an editing link in a text."""
    if line.own_text >= 40 or (line.tag != "div" and line.tag not in INLINE):
        return False
    is_named = "share" in line.context or line.line.lower() in _CONTROL_WORDS
    in_heading = line.parent is not None and line.parent.tag in HEADINGS
    return (is_named and line.context.isdisjoint(_VERBATIM)) or (in_heading and is_button(line))


def _drop_copies(lines: list[HtmlBlock], kept: list[bool]) -> None:
    """Keep only the first copy of a passage that a site sets twice, as for wide screens and for phones.

    A line is a copy only if a neighbour is too, so the same answer under two questions stays.
    """
    counts, seen = Counter([line.line for line in lines]), set()
    for at, pair in enumerate(pairwise([line.line for line in lines])):
        for copy in (at, at + 1) if pair in seen else (at + 1,) if pair[0] == pair[1] else ():
            line = lines[copy]  # what comes more often is a part of each entry in a list
            if line.own_text > 0.4 * SENTENCE and counts[line.line] < 4 and line.context.isdisjoint(_VERBATIM):
                kept[copy] = False
        if kept[at] and kept[at + 1]:
            seen.add(pair)


def _is_unit(block: HtmlBlock) -> bool:
    """Tell whether the block is a table of data or a plain list, which would mislead if part of it were missing."""
    if block.tag == "table":
        cells = block.find(lambda cell: cell.tag in ("td", "th"))
        return block.end - block.start <= 2 * len(cells) and all(cell.text < 1000 for cell in cells)
    return block.tag in ("ul", "ol", "dl") and block.end - block.start == len(block.children)


def _is_specification(unit: HtmlBlock) -> bool:
    """Tell whether the unit is a table of a product's facts, whose short cells score low."""
    is_data = unit.tag == "table" and unit.element.matches(":has(tr + tr):not(:has(table), [role=presentation])")
    return is_data and unit.links < unit.text / 4 and unit.context.isdisjoint(ASIDE | {"<header>"})


def _fill_texts(page: Landmarks, kept: list[bool]) -> None:
    """Close the gaps in running text, so that neither a name nor an odd look removes a part of it."""
    before = [0, *accumulate([keep * line.own_prose for line, keep in zip(page.layout.lines, kept, strict=True)])]
    for block in page.layout.blocks:
        if len(block.children) < 2 or before[block.end] - before[block.start] < 2 * SENTENCE:
            continue
        solid = [c for c in block.children if before[c.end] - before[c.start] > max(c.prose / 2, SENTENCE / 3)]
        is_text = sum(child.prose for child in solid if child.tag in TEXT_TAGS) >= 2 * SENTENCE
        if "comments" in block.context and page.has_article:
            continue
        for child in block.children if is_text or (page.kind != "product" and sum(map(_is_section, solid)) > 1) else ():
            inside = solid[0].start <= child.start < solid[-1].end
            is_code = child.labels.isdisjoint(ASIDE) and child.element.find("pre")
            if (inside and _reads_as_text(child)) or child.tag in ("pre", "table") or is_code:
                mark(kept, child)


def _is_section(block: HtmlBlock) -> bool:
    return len(block.children) > 1 and block.children[0].tag in HEADINGS and block.children[1].tag in TEXT_TAGS


def _reads_as_text(block: HtmlBlock) -> bool:
    """Tell whether a block in the middle of a text is part of it, and not a teaser, a form or an advertisement."""
    if block.tag in TEXT_TAGS or block.tag == "figure":
        return True
    worded = block.prose > SENTENCE / 10 or block.element.text.rstrip()[-1] in LAST_SIGNS or _is_section(block)
    has_controls = block.element.select_one("form, img, button:not([aria-expanded])")
    return worded and block.links <= block.text / 3 and block.labels.isdisjoint(_NOT_TEXT) and not has_controls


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
