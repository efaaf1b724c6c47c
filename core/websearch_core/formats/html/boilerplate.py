"""Drops the parts of a page that are not its content."""

import re
from collections import defaultdict

from .blocks import INLINE, SENTENCE, TEXT_TAGS, Block, drop, recount_above
from .labels import label

_AUTHOR = re.compile(r"author|user|member|profile|people|creator|/u/|/@|uid", re.IGNORECASE)
_WORD = re.compile(r"\w")
# Tags that hold what people wrote, however short. Lists also hold whole posts.
_WRITTEN = TEXT_TAGS - {"ul", "ol", "dl"} | {"code"}
_YEAR = re.compile(r"(?:19|20)\d\d")


def drop_furniture(root: Block, thread: bool) -> list[Block]:
    """Drop what is labelled as boilerplate, unless it holds too much of the prose to be that. Return the comments."""
    most = 0.5 * root.prose
    # A table of contents can be all that there is under a headline.
    most_text = 0.8 * root.text if root.prose < SENTENCE and root.element.find("h1") else root.text
    unwanted = {"frame", "furniture", "poster"} if thread else {"frame", "furniture"}
    comments: list[Block] = []
    alike: defaultdict[object, list[Block]] = defaultdict(list)
    stack = [(child, False) for child in root.children]
    while stack:
        block, in_comments = stack.pop()
        kind = label(block) if block.text else ""
        if kind in unwanted and block.prose <= most and block.text <= most_text and (kind == "frame" or not block.code):
            alike[block if kind == "frame" else block.element.attr("class")].append(block)
            continue
        if kind == "comments" and not in_comments:
            comments.append(block)
        stack += [(child, in_comments or kind == "comments") for child in block.children if child.text]
    drop([block for group in alike.values() if sum(b.prose for b in group) <= most for block in group])
    return comments


def discount_teasers(root: Block) -> None:
    """Stop counting as prose the summaries in a list of links to other pages."""
    teasers = [block for parent in root.find(_lists_teasers) for block in parent.children if _is_teaser(block)]
    for teaser in teasers:
        teaser.prose *= 0.05
    recount_above(teasers)


def _lists_teasers(block: Block) -> bool:
    return len(block.children) >= 3 and sum(map(_is_teaser, block.children)) >= max(3, len(block.children) / 2)


def _is_teaser(block: Block) -> bool:
    return (
        block.tag in ("li", "div", "article")
        and block.text < 600
        and block.links > max(20, 0.15 * block.text)
        and block.own_text < 0.9 * block.text
        and not block.code
    )


def drop_link_lists(content: Block) -> None:
    """Drop lists of links before the first paragraph and after the last. Those in between are part of the text."""

    def is_link_list(block: Block) -> bool:
        return (
            block.tag in ("div", "section", "header", "ul", "ol")
            and block.links > block.text / 2
            and block.prose < 0.2 * content.prose
            and not block.code
            and not block.element.select_one("h1, table")
        )

    if content.links > 0.6 * content.text:
        return
    parts = content.find(lambda b: b.tag in ("pre", "table") or (b.own_text and b.tag not in INLINE) or is_link_list(b))
    solid = [at for at, block in enumerate(parts) if block.prose > 0.6 * SENTENCE and not is_link_list(block)]
    if solid:
        drop([block for block in parts[: solid[0]] + parts[solid[-1] + 1 :] if is_link_list(block)])


def drop_repeats(thread: Block) -> None:
    """Drop the short labels that come with every post, such as "Reply" and "3 likes". Names and dates stay."""
    alike: defaultdict[str, list[Block]] = defaultdict(list)
    for block in thread.find(lambda b: b.tag in _WRITTEN or (b.text < 40 and b.own_text)):
        if block.tag not in _WRITTEN and block.parent and block.parent.own_text < 80:
            text = block.element.text
            if _WORD.search(text) and not _YEAR.search(text) and not _AUTHOR.search(block.element.html):
                alike[re.sub(r"[\d\s]+", "", text)].append(block)
    repeats = [block for group in alike.values() if len({b.parent for b in group}) > 2 for block in group]
    if sum(block.text for block in repeats) < thread.text / 2:
        drop(repeats)
