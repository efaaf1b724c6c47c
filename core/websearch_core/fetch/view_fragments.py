"""Where a URL's fragment leads: to an element, a heading, quoted words, a PDF's page or a line."""

import re
from itertools import islice
from urllib.parse import parse_qs, unquote

from ..formats.document import Document
from ..passages.structure import Structure

_LINE = re.compile(r"(?i)L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_PIECE = re.compile(r"[a-zA-Z0-9]+|[^\W_]")
# What may stand between the words of a quotation in Markdown: spaces, marks, and a link's target.
_BETWEEN = r'(?:\]\((?:[^\s()]|\([^\s()]*+\))*+(?: "[^"\n]*+")?\)|[\W_]){0,200}+'
_MOST_PIECES = 60
_MOST_QUOTATIONS = 5


def locate(document: Document, structure: Structure, fragment: str, lead: int) -> int | None:
    """The offset to open at, or None. Quoted words open with the start of their line, up to `lead` characters back."""
    name, _, directives = re.sub(r"(?i)%3A(?:~|%7E)%3A", ":~:", fragment.strip()).partition(":~:")
    quotations = [each.removeprefix("text=") for each in directives.split("&") if each.startswith("text=")]
    for quotation in quotations[:_MOST_QUOTATIONS]:
        if (at := _find_quotation(document.text, quotation)) is not None:
            line = document.text.rfind("\n", 0, at) + 1
            return line if at - line <= lead else at
    return _find_name(document, structure, name) if name else None


def _find_quotation(text: str, quotation: str) -> int | None:
    """A quotation is written `[prefix-,]start[,end][,-suffix]`. All but `start` only tell its occurrences apart."""
    parts = quotation.split(",")
    prefix = parts.pop(0) if len(parts) > 1 and parts[0].endswith("-") else ""
    suffix = parts.pop() if len(parts) > 1 and parts[-1].startswith("-") else ""
    if not (start := _pattern(parts[0])):
        return None
    before = f"{_pattern(prefix, last=True)}{_BETWEEN}" if _pattern(prefix) else ""
    after = f"{_BETWEEN}{_pattern(suffix)}" if len(parts) == 1 else ""
    whole_words = f"(?<![a-z0-9]){before}({start}){after}(?![a-z0-9])" if suffix else None
    for pattern in (whole_words, f"{before}(?<![a-z0-9])({start})(?![a-z0-9])", f"({start})"):
        if pattern and (found := re.search(pattern, text, re.IGNORECASE)):
            return found.start(1)
    return None


def _pattern(quoted: str, last: bool = False) -> str:
    words = unquote(quoted).strip()
    pieces = _PIECE.findall(words)
    return _BETWEEN.join(pieces[-_MOST_PIECES:] if last else pieces[:_MOST_PIECES])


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
