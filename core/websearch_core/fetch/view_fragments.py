"""Where a URL's fragment leads: to an element, a heading, quoted words, a PDF's page or a line."""

import re
from bisect import bisect_right
from itertools import accumulate, islice
from urllib.parse import parse_qs, unquote

from ..formats.document import Document
from ..passages.labels import PAGE_MARK
from ..passages.links import blank_targets
from ..passages.structure import Line, Structure

_LINE = re.compile(r"(?i)L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_PAGES = re.compile(r"(?i)(?:^|&)\s*(?:pages?|pp?\.?)[\s=:_-]*0*(\d{1,9})(?:\s*[-–]\s*0*(\d{1,9}))?\s*(?:&|$)")
_START = re.compile(r"(?i)start=(\d{1,9})")
# A heading's number, such as "1.5.2" or "Section 3.", and its words.
_NUMBERED = re.compile(r"(?i)(?:(?:section|chapter|§|第)[\s_-]*)?(\d+(?:\.\d+)*)\.?\s*[章节]?(.*)")
# A word, or one character of a script that may have no spaces.
_PIECE = re.compile(r"[a-zA-Z0-9]+|[^\W_]")


def locate(document: Document, structure: Structure, fragment: str, lead: int) -> int | None:
    """The offset to open at, or None. It is the start of the target's line, if that is within `lead` characters."""
    name, _, directives = re.sub(r"(?i)%3A(?:~|%7E)%3A", ":~:", fragment.strip()).partition(":~:")
    name = name.rpartition("#")[2]  # a model may join a link's fragment to a URL that has one
    if name.startswith("text="):
        name, directives = "", name
    quotations = [each.removeprefix("text=") for each in directives.split("&") if each.startswith("text=")]
    at = _find_quoted(document.text, quotations[:5]) if quotations else None
    if at is None and name:
        at = _find_name(document, structure, name)
    if at is None:
        return None
    line = document.text.rfind("\n", 0, at) + 1
    return line if at - line <= lead else at


def end_of_target(structure: Structure, fragment: str, start: int, least: int) -> int | None:
    """Where the pages or the section that open at `start` end. If that is before `least`, the next ones are added."""
    if structure.page_marks and (pages := _PAGES.search(unquote(fragment))):
        last = int(pages[2] or pages[1])
        ends = [mark.start for mark in structure.page_marks if page_number(mark) > last]
    else:
        level = next((heading.level for heading in reversed(structure.headings) if heading.start <= start), 0)
        ends = [heading.start for heading in structure.headings if heading.level <= level]
    return next((end for end in ends if end >= least), None)


def page_number(mark: Line) -> int:
    return int(PAGE_MARK.sub(r"\1", mark.text))


def _find_quoted(text: str, quotations: list[str]) -> int | None:
    """Compare only words, so that Markdown's marks and link targets do not stand in the way."""
    lines = blank_targets(text).split("\n")
    line_words = [_words(line) for line in lines]
    words = " " + "".join(line_words)
    at = next((at for each in quotations if (at := _find_quotation(words, each)) is not None), None)
    if at is None:
        return None
    starts = list(accumulate(map(len, line_words), initial=0))
    number = bisect_right(starts, at) - 1
    piece = next(islice(_PIECE.finditer(lines[number]), line_words[number].count(" ", 0, at - starts[number]), None))
    return sum(map(len, lines[:number])) + number + piece.start()


def _find_quotation(words: str, quotation: str) -> int | None:
    """A quotation is written `[prefix-,]start[,end][,-suffix]`. Its prefix and suffix tell occurrences apart."""
    parts = quotation.split(",")
    prefix = _words(unquote(parts.pop(0))) if len(parts) > 1 and parts[0].endswith("-") else ""
    suffix = _words(unquote(parts.pop())) if len(parts) > 1 and parts[-1].startswith("-") else ""
    start = _words(unquote(parts[0]))
    for before, after in ((prefix, suffix if len(parts) == 1 else ""), ("", "")):
        if start and (at := words.find(f" {before}{start}{after}")) >= 0:
            return at + len(before)
    return None


def _words(text: str) -> str:
    """The words of a text in lower case, each followed by one space."""
    return " ".join([*_PIECE.findall(text), ""]).lower()


def _find_name(document: Document, structure: Structure, written: str) -> int | None:
    name, anchors = unquote(written).strip(), document.anchors
    parameters = {key: values[0].strip() for key, values in parse_qs(name.lower()).items()}
    page = pages[1] if (pages := _PAGES.search(name)) else ""
    # GitHub puts a prefix on the ids in a README, and its scripts follow fragments without it.
    for key in (written, name, f"user-content-{name}", f"page={page}"):
        if key in anchors:
            return anchors[key]
    if page and structure.page_marks:
        return next((mark.start for mark in structure.page_marks if page_number(mark) == int(page)), None)
    if offset := _START.fullmatch(name):
        return int(offset[1])
    if document.kind == "passthrough" and (line := _LINE.fullmatch(name)):
        starts = (match.start() for match in re.finditer(r"(?m)^(?!\Z)", document.text))
        return next(islice(starts, max(int(line[1]) - 1, 0), None), None)
    return _find_loosely(document, structure, parameters.get("nameddest", name))


def _find_loosely(document: Document, structure: Structure, name: str) -> int | None:
    """Match an id or a heading by its letters and digits. `usage-1` is the second heading "Usage", as on GitHub."""
    if not (slug := _slug(name)):
        return None
    places = [*document.anchors.items(), *((heading.title, heading.start) for heading in structure.headings)]
    if (at := next((at for each, at in places if _slug(each) == slug), None)) is not None:
        return at
    if (at := _find_numbered(structure, name)) is not None:
        return at
    if repeated := re.fullmatch(r"(.+)-(\d{1,4})", name):
        same = [heading.start for heading in structure.headings if _slug(heading.title) == _slug(repeated[1])]
        return next(iter(same[int(repeated[2]) :]), None)
    return 0 if slug == "top" else None


def _find_numbered(structure: Structure, name: str) -> int | None:
    """Match a heading such as "1.5.2 Load hooks" by its number alone, or by its words alone."""
    asked, slug = _NUMBERED.fullmatch(name), _slug(name)
    number = asked[1] if asked and not asked[2] else None
    headings = ((_NUMBERED.fullmatch(heading.title), heading.start) for heading in structure.headings)
    return next((start for parts, start in headings if parts and (parts[1] == number or _slug(parts[2]) == slug)), None)


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
