"""Makes links absolute and lists them, and finds where in the Markdown each `#fragment` leads."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate
from urllib.parse import unquote, urljoin

from turbohtml import Document as Tree
from turbohtml import Element, Node, Text

from ...text.clean import one_line, visible
from ...text.markdown import END_OF_TERMS, TERM
from ..document import Link
from .parsing import elements

# `#/guide` and `#!guide` are the routes of a single-page site, and so are other pages.
_NOT_A_PLACE = re.compile(r"#(?![/!].)|$|(?:javascript|data|blob|vbscript):", re.IGNORECASE)
# Most addresses are absolute, or a plain path in one of a few folders, and need none of the slow general rules.
_SIMPLE = re.compile(
    r"(?:(?P<origin>https?://[a-z0-9.-]+)(?:/|$)|(?P<folder>//[a-z0-9.-]+/|/|(?:\.\./)*+)(?=[\w-][\w.-]*+(?:[/?#]|$)))"
    r"(?:[\w.?=&#:,+~@!;%()*-]++|/(?![/.]))*+",
    re.ASCII,
)
#: The frames that show another page, and are not there only to count visitors.
FRAMES = (
    ":is(frame, iframe)[src]:not([src=''], [src^='about:'], [src^='javascript:'], noscript *, [hidden], [width='0'],"
    "[width='1'], [height='0'], [height='1'], [style*='display:none'], [style*='display: none'])"
)
_SCRIPTED_MOVE = re.compile(
    r"""\blocation(?:(?:\.href)? *= *|\.(?:replace|assign)\( *)(["'`])([^"'`\s$]{1,2000})\1"""
    r"(?! *\+(?! *(?:window\.)?location))"  # and nothing is added to it, but for the page's own query or fragment
)
_CONDITION = re.compile(r"\b(?:if|function +\w|addEventListener|on(?!load)\w+ *=)|\?.*:|&&")
_REFRESH = re.compile(r"\s*(?P<delay>[0-9]{1,9})[0-9.]*[\s;,]+(?:url\s*=)?(?P<url>.*)", re.IGNORECASE | re.DOTALL)
_ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f]){2,}", re.IGNORECASE)
_AS_A_BROWSER_DOES = str.maketrans({"\t": "", "\n": "", "\r": "", " ": "%20", "<": "%3C", ">": "%3E"})
_WEB = ("http://", "https://")
_MAX_TEXT_CHARS = 200
_USUAL_URL_CHARS = 200
_MAX_ADDED_CHARS = 100_000  # by all links together, beyond the usual length of each
_MAX_REFRESH_SECONDS = 10

# The number of a place, between noncharacters, which Unicode keeps for a program's own use.
ANCHOR_MARK = re.compile("\ufdd0([0-9]{1,7})\ufdd1")
# What Markdown writes before the first word of a block: signs for headings, lists, quotes, cells and links, or a fence.
_OPENING = re.compile(r"(?:^[ >]*```.*\n)?^(?:[ \t#>*+|`~\[\\-]|\d+\. )*\Z", re.MULTILINE)
_MAX_ID_CHARS = 500


def base_of(page: Tree, url: str) -> str:
    """Return the address that links are relative to, or "" if its copies would make a small page a huge document."""
    try:
        base = page.base_url(url)
    except ValueError:
        base = url
    added = 0
    for link in page.select("a, area, img, frame, iframe, object, embed") if len(base) > _USUAL_URL_CHARS else ():
        address = link.attr("href") or link.attr("src") or link.attr("data") or "_"
        added += max(len(resolve(address, base)) - len(address) - _USUAL_URL_CHARS, 0)
        if added > _MAX_ADDED_CHARS:
            return ""
    return base


def resolve(address: str, base: str) -> str:
    """Make an address absolute. One that is malformed, runs a script or points into the same page becomes `#`."""
    if simple := _SIMPLE.fullmatch(address):
        url = address if simple["origin"] else _folder(simple["folder"], base) + address[simple.end("folder") :]
        return _ESCAPED_LETTERS.sub(_spell, url) if "%" in url else url
    return _resolve_any(address, base)


@lru_cache(maxsize=256)
def _folder(folder: str, base: str) -> str:
    return _resolve_any(f"{folder}_", base)[:-1]


def _resolve_any(address: str, base: str) -> str:
    if _NOT_A_PLACE.match(address) or _NOT_A_PLACE.match(address := visible(address).strip()):
        return "#"
    try:
        return _ESCAPED_LETTERS.sub(_spell, urljoin(base, address.translate(_AS_A_BROWSER_DOES)))
    except ValueError:
        return "#"


def list_links(page: Tree, base: str) -> tuple[tuple[Link, ...], frozenset[str]]:
    """Return each http(s) address once, in page order, with its first text; and those that are always `nofollow`."""
    texts: dict[str, str] = {}
    followed, resolved = set(), cache(resolve)
    for link in page.select("a[href], area[href]"):
        if (url := resolved(link.attr("href") or "", base)).startswith(_WEB):
            texts[url] = texts.get(url) or _label(link)
            if "nofollow" not in (link.attr("rel") or "").lower():
                followed.add(url)
    nofollow = frozenset(texts.keys() - followed)
    for frame in page.select(FRAMES):
        if (url := resolve(frame.attr("src") or "", base)).startswith(_WEB):
            texts.setdefault(url, frame_label(frame))
    return tuple(map(Link, texts.values(), texts)), nofollow


def _label(link: Element) -> str:
    text = link.text.strip() or link.attr("aria-label") or link.attr("title") or (link.find("img") or link).attr("alt")
    return one_line((text or "")[: 10 * _MAX_TEXT_CHARS])[:_MAX_TEXT_CHARS]


def frame_label(frame: Element) -> str:
    name = one_line((frame.attr("title") or (frame.tag == "frame" and frame.attr("name")) or "")[:_MAX_TEXT_CHARS])
    return f"Embedded page: {name}" if name else "Embedded page"


def refresh_target(page: Tree, base: str) -> str:
    """Return the other page that this one sends its reader to within seconds, by a `<meta>` element or a script."""
    scripts = (script.text for script in page.select("script:not([src], [type*=json])")[:20])
    moves = (_SCRIPTED_MOVE.search(text) for text in scripts if len(text) < 500 and not _CONDITION.search(text))
    addresses = [*_refreshes(page, ":not(noscript *)"), *(move[2].replace("\\/", "/") for move in moves if move)]
    return _first_other_page(addresses, base)


def scriptless_version(page: Tree, base: str) -> str:
    """Return the address that the page offers to a reader who runs no scripts: its Markdown, or a simpler page."""
    twins = page.select("link[rel~=alternate i][type='text/markdown' i]")[:1]
    return _first_other_page([*(twin.attr("href") or "" for twin in twins), *_refreshes(page, ":is(noscript *)")], base)


def _refreshes(page: Tree, where: str) -> list[str]:
    meta = page.select_one(f"meta[http-equiv=refresh i]{where}")
    order = _REFRESH.fullmatch(meta.attr("content") or "") if meta else None
    return [order["url"].strip("'\" ")] if order and int(order["delay"]) <= _MAX_REFRESH_SECONDS else []


def _first_other_page(addresses: list[str], base: str) -> str:
    targets = (resolve(address, base) for address in addresses)
    return next((target for target in targets if target.startswith(_WEB) and target != base), "")


def _spell(escaped: re.Match[str]) -> str:
    """Write letters as themselves: escaped, each Chinese one takes nine characters."""
    letters = unquote(escaped[0])
    return letters if letters.isalnum() else escaped[0]


def mark_targets(content: Element) -> list[list[str]]:
    """Mark the first text at or after each element that has a name. Return the names of each marked place."""
    names: defaultdict[Node, list[str]] = defaultdict(list)
    for element in content.select("[id], [name]:is(a, span)"):
        own = [name for name in (element.attr("id"), element.attr("name")) if name and len(name) <= _MAX_ID_CHARS]
        names[element.closest("h1, h2, h3, h4, h5, h6, dt") or element] += own
    for number, element in enumerate(content.select("dl, dt")):  # Markdown cannot show terms, or where their list ends
        depth = [outer.tag for outer in elements(element.ancestors)].count("dl")
        if element.tag == "dt":
            names[element].append(f"{TERM}{depth - 1} {number}")
        elif after := next((node for node in element.following if isinstance(node, Element)), None):
            names[after].append(f"{END_OF_TERMS}{depth} {number}")
    places = [list(filter(None, [content.attr("id")]))]  # the last is waiting for its text
    for node in list(content.descendants):
        if node in names:
            places[-1] += names[node]
        if places[-1] and _put_mark(node, f"\ufdd0{len(places) - 1}\ufdd1"):
            places.append([])
    return places


def _put_mark(node: Node, mark: str) -> bool:
    if isinstance(node, Text) and (words := node.data.lstrip()):
        node.data = node.data[: -len(words)] + mark + words
    elif isinstance(node, Element) and (node.tag == "img" or (node.tag == "a" and node.text == node.attr("href"))):
        node.insert_before(Text(mark))
    else:
        return False
    return True


def take_marks(marked: str, places: list[list[str]]) -> tuple[str, dict[str, int]]:
    """Return the text without its marks, and the offset of each name. Of two equal names the first counts."""
    parts = ANCHOR_MARK.split(marked)
    text = "".join(parts[::2])
    offsets = {len(places) - 1: len(text)}
    for start, number in zip(accumulate(map(len, parts[::2])), parts[1::2], strict=False):
        opening = _OPENING.search(text, max(start - 60, 0), start)
        offsets.setdefault(int(number), opening.start() if opening else start)
    anchors: dict[str, int] = {}
    for number, names in enumerate(places):
        for name in names if number in offsets else ():
            anchors.setdefault(name, offsets[number])
    # Sites that show what users wrote put a prefix on its ids, and leave it to a script to follow the bare name.
    return text, {name.removeprefix("user-content-"): at for name, at in anchors.items()} | anchors
