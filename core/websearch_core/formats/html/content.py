"""Chooses a page's main content: drop the boilerplate, then close in on the element that holds the prose."""

import re

from turbohtml import Element

from .blocks import HEADINGS, SENTENCE, TEXT_TAGS, Block, drop, has_more_elements, measured
from .boilerplate import discount_teasers, drop_furniture, drop_link_lists, drop_repeats

_MOST_ELEMENTS = 60_000
_THREAD_URL = re.compile(
    r"\b(?:forums?|bbs|boards|discuss\w*|community)\.|/(?:forums?|bbs|discussions?|questions?|issues|pull|comments)\b"
    r"|/(?:show|view)?(?:thread|topic)s?(?:\.php|\W[^/]*\d)",
    re.IGNORECASE,
)
_THREAD = "[itemtype]:is([itemtype$=DiscussionForumPosting], [itemtype$=QAPage])"
_ARTICLE_BODY = "[itemprop=articleBody], .entry-content, .e-content, .post-content, .article-body, .article-content"


def main_content(body: Element, url: str) -> Element:
    """Return the element that holds the content, cleaned in place."""
    for menu in body.find_all("nav", limit=100):
        # An unclosed `nav` takes in the rest of the page.
        if not menu.matches("nav *") and not menu.find(["main", "article", "h1"]):
            menu.extract()
    if has_more_elements(body, _MOST_ELEMENTS):
        return body.find("main") or body.remove("footer")
    thread = bool(_THREAD_URL.search(url) or body.closest(_THREAD) or body.select_one(_THREAD))
    headline = max(body.find_all("h1", limit=5), key=lambda element: len(element.text.strip()), default=None)
    with measured(body) as page:
        content = _choose(page, thread).element
    if headline and not content.find("h1") and not content.closest("h1"):
        content.insert(0, headline.extract())
    return content


def _choose(page: Block, thread: bool) -> Block:
    root = _marked(page, "main, [role=main]", 0.25)
    comments = drop_furniture(root, thread)
    if not thread and _follow_an_article(comments, root):
        drop(comments)
    elif sum(block.prose for block in comments) > root.prose / 3:
        thread = True
    if not thread:
        discount_teasers(root)
        root = _marked(_marked(root, "article", 0.5), _ARTICLE_BODY, 0.5)
    content = _close_in(root)
    drop_link_lists(content)
    if thread:
        drop_repeats(content)
    return content


def _marked(root: Block, selector: str, share: float) -> Block:
    """Return the one element that the page marks as its content, if it holds that share of the prose."""
    marked = set(root.element.select(selector))
    if not marked:
        return root
    found = [block for block in root.find(lambda b: b.element in marked) if block.prose > 0.1 * root.prose]
    return found[0] if len(found) == 1 and found[0].prose > share * root.prose else root


def _follow_an_article(comments: list[Block], root: Block) -> bool:
    """Tell whether the comments are a section under an article, and not the point of the page."""
    prose = sum(block.prose for block in comments)
    scattered = len({block.parent for block in comments}) > 1 and all(block.prose < prose / 2 for block in comments)
    if not comments or scattered:
        return False
    enough = 2 * SENTENCE if root.element.select_one(_ARTICLE_BODY) else min(10 * SENTENCE, prose)
    return root.prose - prose > enough


def _close_in(root: Block) -> Block:
    """Follow the prose down the tree, and return the element on that path that sheds most and loses least."""
    path = [root]
    while (block := path[-1]).children:
        child = max(block.children, key=lambda b: b.prose)
        if child.prose <= 0.7 * root.prose or child.tag in TEXT_TAGS or _has_text_beside(block, child):
            break
        path.append(child)
    return max(path, key=lambda b: 0.1 * b.prose - (b.text - b.prose))


def _has_text_beside(block: Block, child: Block) -> bool:
    """Tell whether the child is one part of a text, with code, paragraphs or more sections next to it."""
    others = [b for b in block.children if b is not child]
    if _is_section(child) and any(b.tag == child.tag and _is_section(b) for b in others):
        return True
    beside = sum(b.prose for b in others if b.tag in TEXT_TAGS)
    return child.code < block.code or beside + block.own_text - block.own_links > SENTENCE


def _is_section(block: Block) -> bool:
    titled = block.tag == "section" or any(b.tag in HEADINGS for b in block.children[:2])
    return titled and block.prose > block.links
