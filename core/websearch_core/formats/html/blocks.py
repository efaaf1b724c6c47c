"""Measures how much prose, and how much link text, each element holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node, Text

INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "big", "br", "cite", "code", "del", "dfn", "em", "font", "i", "img", "ins", "kbd"}
    | {"label", "mark", "nobr", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time", "tt", "u"}
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
TEXT_TAGS = HEADINGS | {"p", "pre", "table", "ul", "ol", "dl", "blockquote"}
SENTENCE = 100


@dataclass(slots=True, eq=False)
class Block:
    """An element and the totals of its subtree, in UTF-8 bytes, so that a Han character weighs about half a word."""

    element: Element
    tag: str
    parent: "Block | None"
    children: "list[Block]"
    text: int = 0
    links: int = 0
    prose: float = 0
    code: int = 0
    # The text that flows in this element itself, outside any child block.
    own_text: int = 0
    own_links: int = 0
    own_prose: float = 0
    # The part of it that is in no child at all.
    bare_text: int = 0

    def find(self, test: "Callable[[Block], object]") -> "list[Block]":
        """Return the outermost descendants that have text and pass the test, in page order."""
        found, stack = [], self.children[::-1]
        while stack:
            block = stack.pop()
            if block.text and test(block):
                found.append(block)
            elif block.text:
                stack += block.children[::-1]
        return found


def has_more_elements(node: Node, count: int) -> bool:
    return next(islice(node.iter_elements(), count, None), None) is not None


def drop(blocks: list[Block]) -> None:
    """Take the elements out of the page, and out of their ancestors' totals."""
    for block in blocks:
        block.element.extract()
        block.text = block.links = block.code = 0
        block.prose, block.children = 0, []
    recount_above(blocks)


def recount_above(changed: list[Block]) -> None:
    """Bring the totals of the ancestors up to date, each once."""
    stale: dict[Block, None] = {}
    for block in changed:
        path = []
        above = block.parent
        while above and above not in stale:
            path.append(above)
            above = above.parent
        stale |= dict.fromkeys(reversed(path))
    for block in reversed(stale):
        block.text = block.bare_text + sum(child.text for child in block.children)
        block.prose = block.own_prose + sum(child.prose for child in block.children)
        block.links = sum(child.links for child in block.children)
        block.code = sum(child.code for child in block.children)


@contextmanager
def measured(body: Element) -> Iterator[Block]:
    """Count text as prose in the degree that it comes in sentences and outside links. Code and cells count whole."""
    blocks = [Block(body, "body", None, [])]
    for block in blocks:
        _open(block)
        blocks += block.children
    for block in reversed(blocks):
        parent = block.parent
        if parent and block.tag in INLINE:
            parent.own_text += block.own_text
            parent.own_links += block.own_links
        elif plain := block.own_text - block.own_links:
            weight = 1 if block.tag in ("td", "th") else min(plain / SENTENCE, 1)
            block.own_prose = plain * weight * plain / block.own_text
            block.prose += block.own_prose
        if parent:
            parent.text += block.text
            parent.links += block.links
            parent.prose += block.prose
            parent.code += block.code
    yield blocks[0]
    # Without cycles, the page is freed at once and not by the garbage collector.
    for block in blocks:
        block.parent = None


def _open(block: Block) -> None:
    """Count the element's own text and list its children. Code blocks and links are taken whole."""
    element, size = block.element, 0
    if block.tag == "pre":
        block.prose = block.text = block.code = len(element.text.encode(errors="ignore"))
        return
    if block.tag == "a" and element.attr("href") is not None:
        size = block.links = block.own_links = len(" ".join(element.text.split()).encode(errors="ignore"))
    else:
        for node in element:
            if type(node) is Text:
                if text := node.data.strip():
                    size += len(text.encode(errors="ignore"))
            elif type(node) is Element and len(node):
                block.children.append(Block(node, node.tag, block, []))
    block.text = block.own_text = block.bare_text = size
