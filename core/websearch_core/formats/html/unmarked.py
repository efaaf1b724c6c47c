"""Finds the parts of a manual's frame that no tag or name marks, by where they stand and what they hold."""

import re

from .blocks import HEADINGS, SENTENCE, Block, Layout, mark

_COPYRIGHT = re.compile(r"(?:copyright|©|版权所有)[\s(c)©]*\d{4}", re.IGNORECASE)
_STEP = r"(?:prev|previous|next)(?: page| chapter)?|[上下]一[页章节]"
_PAGER_WORDS = re.compile(rf"\W*(?:{_STEP})(?:\W+(?:{_STEP}|up|home|(?:table of )?contents))*\W*", re.IGNORECASE)
# A pager stands within so many lines of either end of the text.
_EDGE = 4
_MENU_LINKS = 10


def drop_bare_menus(layout: Layout, kept: list[bool], title: int, first: int, titled: bool) -> None:
    """Drop the links above the title, and the same links where they come again below."""
    lines = layout.lines
    above = layout.root.find(lambda block: block.end <= title or block.start >= title)
    menus = [block for block in above if block.end <= title and block.links > block.text / 2]
    if not titled:
        menus = [block for block in menus if block.start == 0 and block.text < SENTENCE]
    elif title > first:
        menus = [block for block in menus if block.start <= first and block.text < 2 * SENTENCE]
    texts = {tuple(line.line for line in lines[block.start : block.end]) for block in menus}
    for block in menus:
        mark(kept, block, False)
    sizes = {block.text for block in menus}
    for block in layout.root.find(lambda block: block.start > title and block.text in sizes) if menus else ():
        is_foot = sum(line.own_text for line in lines[block.end :]) < SENTENCE / 2
        if is_foot and tuple(line.line for line in lines[block.start : block.end]) in texts:
            for at in range(block.start, len(lines)):
                kept[at] = kept[at] and lines[at].tag == "p"


def drop_head(layout: Layout, kept: list[bool], main: Block) -> None:
    """Drop the site's banner and the menus that stand before the marked content, or else before the first sentence."""
    root, lines = layout.root, layout.lines
    sentences = (line.start for line in lines if line.tag == "p" and line.own_prose > SENTENCE / 5)
    opening = next(sentences, len(lines)) if main is root else main.start
    for block in root.find(lambda block: block.start >= opening or _is_banner(block) or _is_site_menu(block)):
        if block.end <= opening and block.text < root.text:
            mark(kept, block, False)


def _is_banner(block: Block) -> bool:
    """Tell whether the block is the site's name at the top of the page, as a logo or beside a menu."""
    if block.start > 1 or block.text > SENTENCE or block.element.find(list(HEADINGS)):
        return False
    is_header = "header" in f"{block.classes} {block.element.attr('id')}"
    return "logo" in block.labels or (is_header and any("navigation" in child.labels for child in block.children))


def _is_site_menu(block: Block) -> bool:
    """Tell whether the block is a table of contents that folds away, or many links in the page's header."""
    element = block.element
    if block.links <= block.text / 2 or element.find(["h1", "p", "pre"]):
        return False
    if block.tag == "details":
        return "toc" in (element.attr("id"), *block.classes.split())
    return element.closest("header") is not None and len(element.find_all("a", limit=_MENU_LINKS)) == _MENU_LINKS


def drop_foot(layout: Layout, kept: list[bool]) -> None:
    """Drop a closing copyright line."""
    last = layout.lines[-1]
    if last.tag in ("body", "div") and last.own_text < 2 * SENTENCE and _COPYRIGHT.match(last.line) and any(kept[:-1]):
        kept[-1] = False


def drop_pagers(layout: Layout, kept: list[bool]) -> None:
    """Drop the links that say "previous" and "next" at either end of the text, with the titles inside them."""
    text = [at for at, keep in enumerate(kept) if keep]
    for at in {*text[:_EDGE], *text[-_EDGE:]}:
        line = layout.lines[at]
        # In a list, a table or a heading, `next` is more likely the name of a function.
        if line.own_links == line.own_text and line.tag in ("div", "p", "body") and _PAGER_WORDS.fullmatch(line.line):
            link = line.element.closest("a")
            if line.element.closest("li, td, dd, dt") or (line.tag == "p" and not link and line.element.find("code")):
                continue
            for near in range(max(at - 1, 0), min(at + 2, len(kept))):
                if near == at or (link and layout.lines[near].element.closest("a") == link):
                    kept[near] = False
