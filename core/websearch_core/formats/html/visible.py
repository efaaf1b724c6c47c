"""Drops what a reader of the page never sees as text."""

from itertools import islice

from turbohtml import Comment, Element, Node, Text

_NEVER_TEXT = (
    "script, style, svg, template, iframe",
    "object, embed, canvas, video, audio",
    "select, textarea, input, datalist, dialog",
    "noembed, noframes, title, rp",
)
_HIDING_STYLES = ("display:none", "display: none", "visibility:hidden", "visibility: hidden")
_HIDING = "noscript, [hidden], [style]:is({})".format(", ".join(f"[style*='{style}' i]" for style in _HIDING_STYLES))
# Tabs, accordions and found-on-search sections are a click away.
_HIDDEN = f":is({_HIDING}):not([role=tabpanel], [role=region][aria-labelledby], [hidden=until-found])"
_FRAME = {"nav", "header", "footer", "aside", "a"}
_SENTENCE_OR_TWO = 200
_MOST_NODES = 20_000
_MOST_SLOTS = 2000


def keep_visible(body: Element) -> None:
    """Remove hidden elements, unless the page is bare without them and they hold its paragraphs."""
    _place_streamed(body)
    for selector in _NEVER_TEXT:
        body.remove(selector)
    for element in _held_back(body):
        element.tag = "div"
        element.attrs.clear()
    body.remove(_HIDDEN)


def _place_streamed(body: Element) -> None:
    """Do what React's inline scripts do: move each late part, `S:<n>`, to its slot, in place of the stand-in there."""
    slots = {slot.attr("id"): slot for slot in body.find_all("template", limit=_MOST_SLOTS)}
    for part in body.select("div[hidden][id^='S:']")[:_MOST_SLOTS] if slots else []:
        number = (part.attr("id") or "")[2:]
        del part.attrs["hidden"]
        slot = slots.pop(f"B:{number}", None) or slots.pop(f"P:{number}", None)
        if slot and part not in slot.ancestors:
            after = list(islice(slot.next_siblings, 20)) if slot.attr("id") == f"B:{number}" else []
            end = next((at for at, node in enumerate(after) if isinstance(node, Comment) and node.data == "/$"), 0)
            for stand_in in after[:end]:
                stand_in.extract()
            slot.replace_with(part.extract())


def _held_back(body: Element) -> list[Element]:
    """Return the hidden elements that hold the content of a page which shows next to nothing."""
    nodes: list[Node] = [body]
    outermost: list[Element] = []
    shown = 0
    for node in nodes:
        if isinstance(node, Text):
            shown += len(node.data.strip())
        elif isinstance(node, Element) and node.tag not in _FRAME:
            if node.matches(_HIDDEN):
                outermost.append(node)
            elif len(nodes) + len(node) > _MOST_NODES:
                return []
            else:
                nodes += node
        if shown > _SENTENCE_OR_TWO:
            return []
    return [
        element
        for element in outermost
        if len(element.text.strip()) > 2 * _SENTENCE_OR_TWO
        and (element.tag == "noscript" or len(element.find_all("p", limit=3)) == 3)
    ]
