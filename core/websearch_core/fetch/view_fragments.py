"""Where a URL's fragment leads: to an element, a heading, quoted words, a PDF's page or a line."""

import re
from bisect import bisect_right
from itertools import accumulate, islice
from urllib.parse import parse_qs, unquote

from ..formats.document import Document
from ..passages.links import blank_targets
from ..passages.structure import Structure

_LINE = re.compile(r"(?i)L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
# A word, or one character of a script that may have no spaces.
_PIECE = re.compile(r"[a-zA-Z0-9]+|[^\W_]")


def locate(document: Document, structure: Structure, fragment: str, lead: int) -> int | None:
    """The offset to open at, or None. It is the start of the target's line, if that is within `lead` characters."""
    name, _, directives = re.sub(r"(?i)%3A(?:~|%7E)%3A", ":~:", fragment.strip()).partition(":~:")
    quotations = [each.removeprefix("text=") for each in directives.split("&") if each.startswith("text=")]
    at = _find_quoted(document.text, quotations[:5]) if quotations else None
    if at is None and name:
        at = _find_name(document, structure, name)
    if at is None:
        return None
    line = document.text.rfind("\n", 0, at) + 1
    return line if at - line <= lead else at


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
    """In lower case, each followed by one space."""
    return " ".join([*_PIECE.findall(text), ""]).lower()


def _find_name(document: Document, structure: Structure, written: str) -> int | None:
    name, anchors = unquote(written).strip(), document.anchors
    parameters = {key: values[0].strip() for key, values in parse_qs(name.lower()).items()}
    page = parameters.get("page", "").lstrip("0")
    # GitHub puts a prefix on the ids in a README, and its scripts follow fragments without it.
    for key in (written, name, f"user-content-{name}", f"page={page}"):
        if key in anchors:
            return anchors[key]
    if page:
        return next((mark.start for mark in structure.page_marks if mark.text == f"<!-- page {page} -->"), None)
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
    if repeated := re.fullmatch(r"(.+)-(\d{1,4})", name):
        same = [heading.start for heading in structure.headings if _slug(heading.title) == _slug(repeated[1])]
        return next(iter(same[int(repeated[2]) :]), None)
    return 0 if slug == "top" else None


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
