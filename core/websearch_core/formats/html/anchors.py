"""Finds where in the Markdown each `#fragment` leads: a mark is put in the text at each target, and taken out later."""

import re

from turbohtml import Element, Node, Text

# The number of a place between noncharacters, which Unicode keeps for a program's own use. The closing one tells
# whether the mark stands after the place's first character, or before it.
_MARK = re.compile("\ufdd0([0-9]{1,7})([\ufdd1\ufdd2])")
# What Markdown writes before the first word of a block: signs for headings, lists, quotes, cells and links, or a fence.
_OPENING = re.compile(r"(?:^[ >]*```.*\n)?^(?:[ \t#>*+|`~\[-]|\d+\. )*\Z", re.MULTILINE)
_TITLES = "h1, h2, h3, h4, h5, h6, dt"
_LONGEST_NAME = 500


def mark_targets(content: Element) -> list[list[str]]:
    """Mark the first text at or after each element that has a name. Return the names of each marked place."""
    names: dict[Element, list[str]] = {}
    for element in content.select("[id], [name]:is(a, span)"):
        own = [name for name in (element.attr("id"), element.attr("name")) if name and len(name) <= _LONGEST_NAME]
        names.setdefault(element.closest(_TITLES) or element, []).extend(own)
    places: list[list[str]] = []
    waiting = [name] if (name := content.attr("id")) else []
    for node in list(content.descendants) if names or waiting else ():
        if type(node) is Element:
            waiting += names.get(node, ())
        if waiting and _put_mark(node, len(places)):
            places.append(waiting)
            waiting = []
    return [*places, waiting]


def _put_mark(node: Node, number: int) -> bool:
    if isinstance(node, Text) and (words := (text := node.data).lstrip()):
        # After the first character, the mark cannot change how emphasis or white space is written.
        at = len(text) - len(words) + 1
        node.data = f"{text[:at]}\ufdd0{number}\ufdd1{text[at:]}"
    elif isinstance(node, Element) and (node.tag == "img" or (node.tag == "a" and node.text == node.attr("href"))):
        node.insert_before(Text(f"\ufdd0{number}\ufdd2"))
    else:
        return False
    return True


def take_marks(marked: str, places: list[list[str]]) -> tuple[str, dict[str, int]]:
    """Return the text without its marks, and the offset of each name. Of two equal names the first counts."""
    parts = _MARK.split(marked)
    text, end = "".join(parts[::3]), 0
    offsets = {len(places) - 1: len(text)}
    for before, number, closing in zip(parts[::3], parts[1::3], parts[2::3], strict=False):
        end += len(before)
        start = max(end - (closing == "\ufdd1"), 0)
        opening = _OPENING.search(text, max(start - 60, 0), start)
        offsets[int(number)] = opening.start() if opening else start
    anchors: dict[str, int] = {}
    for number, names in enumerate(places):
        for name in names if number in offsets else ():
            anchors.setdefault(name, offsets[number])
    # Sites that show what users wrote put a prefix on its ids, and leave it to a script to follow the bare name.
    return text, {name.removeprefix("user-content-"): at for name, at in anchors.items()} | anchors
