"""Markdown: writing and escaping it, and scanning its links, headings, code, tables, page marks and offset labels."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

# A fence may stand in a quotation or a list item.
_BEFORE_FENCE = r"(?P<indent>[ \t>]*+)(?P<bullet>(?:[-*+]|\d++[.)]) ++)?"
_FENCE = rf"{_BEFORE_FENCE}(?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+)"
_TABLE_RULE = r"(?=[^\n|]*+\|)[| :]*+-[-| :]*+\r?$"
_RAW_HTML = r"<!--|<(?:pre|script|style|textarea)\b"

# Writing

# What would make a line of prose a fence, a table's rule, a heading or its underline, raw HTML, or one of our labels.
_MARKUP_START = re.compile(
    rf"(?im)^(?:{_BEFORE_FENCE}(?=```|~~~)|[ \t]*+(?={_TABLE_RULE})"
    rf"| {{0,3}}(?=#{{1,6}}(?:[ \t]|$)|(?:=++|-{{2,}}+)[ \t\r]*+$|{_RAW_HTML}|\[(?:start=\d+|…)\]$))"
)


def escape(prose: str) -> str:
    """Keep each line of prose from being read as markup. Nothing else is escaped, so `snake_case` stays as written."""
    return _MARKUP_START.sub(r"\g<0>\\", prose)


def link(text: str, url: str) -> str:
    label = text.replace("[", "\\[").replace("]", "\\]")
    return f"[{label}](<{url}>)" if re.search(r"[\s()]", url) else f"[{label}]({url})"


def page_mark(number: int) -> str:
    return f"<!-- page {number} -->"


def fenced(code: str, language: str = "") -> str:
    """A code block, with a fence longer than any run of backticks inside."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


# Links

# Code is matched too, so that what looks like a link inside it is passed over.
_CODE = rf"^{_FENCE}(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)|`[^`\n]++`"
_DESTINATION = (
    r"(?:<(?P<bracketed>[^<>\n]++)>|(?P<url>(?:\\.|[^\s()]|\([^\s()]*+\))++))"
    r'(?: "(?:\\.|[^"\n])*+")?\)'
)
# Our formats write only such targets, and text such as `handlers[0](event)` must not pass for a link.
_TARGET = rf"\]\((?=<?https?://|[/#]){_DESTINATION}"
_TEXT = r"(?:\\.|[^\[\]]|\[[^\[\]]{0,500}+\]){0,1000}+"
_LINK_END = re.compile(f"{_CODE}|{_TARGET}", re.MULTILINE)
_ANY_LINK_END = re.compile(rf"{_CODE}|\]\({_DESTINATION}", re.MULTILINE)
_LINK = re.compile(rf"{_CODE}|!?\[(?P<text>{_TEXT}){_TARGET}", re.MULTILINE)


def without_targets(text: str) -> str:
    """Reduce each link and image to its text."""
    if "](" not in text:
        return text
    return _LINK.sub(lambda link: link[0] if link["text"] is None else without_targets(link["text"]), text)


def targets(text: str, relative: bool = False) -> list[str]:
    """The target of each link and image as it is written, in order. With `relative`, also those such as `guide.md`."""
    links = (_ANY_LINK_END if relative else _LINK_END).finditer(text) if "](" in text else ()
    return [url for link in links if (url := _url(link))]


def rewrite_targets(text: str, change: Callable[[str], str]) -> str:
    """Replace each address by `change` of it. A link's tooltip goes."""

    def rewrite(link: re.Match[str]) -> str:
        if not (url := _url(link)):
            return link[0]
        return f"](<{change(url)}>)" if link["bracketed"] else f"]({change(url)})"

    return _LINK_END.sub(rewrite, text)


def blank_targets(text: str) -> str:
    """Put spaces in the place of each target, so that offsets stay true."""
    return _LINK_END.sub(lambda link: " " * len(link[0]) if _url(link) else link[0], text)


def link_around(text: str, offset: int) -> tuple[int, int] | None:
    """The start and end of the link that a cut at this offset would divide."""
    start = text.rfind("[", max(offset - 1000, 0), offset)
    link = _LINK.match(text, start) if start >= 0 else None
    return (start - text.endswith("!", 0, start), link.end()) if link and link.end() > offset else None


def _url(link: re.Match[str]) -> str:
    return link["url"] or link["bracketed"] or ""


# Our own labels

GAP = "[…]"  # stands for `[start=N]` where an offset would be of no use
#: Markdown cannot show a definition list, so anchors mark each of its terms and its end. Each is named by one of these,
#: the number of lists around the list, a space, and a number that makes the name unique. No id has a space.
TERM, END_OF_TERMS = "(term) ", "(end) "
PAGE_MARK = re.compile(r"^<!-- page (\d{1,9}) -->$", re.MULTILINE)
_LABEL = re.compile(rf"^(?:\[start=\d+\]|{re.escape(GAP)}|{PAGE_MARK.pattern})$\n*", re.MULTILINE)


def plain_words(content: str) -> str:
    """The content of a page or a result without the labels, so that only the page's own words are left."""
    return _LABEL.sub("", content)


def pdf_pages(content: str) -> list[tuple[int | None, str]]:
    """Split content at its page marks into page numbers and their text. Text before any mark has no number."""
    before, *rest = PAGE_MARK.split(content)
    pages = [(None, before), *zip(map(int, rest[::2]), rest[1::2], strict=True)]
    return [(number, text.strip("\n")) for number, text in pages if text.strip()]


# Headings, code and tables

MAX_TITLE_CHARS = 100
MAX_HEADER_CHARS = 800
# Every alternative starts a line. The line break comes first, so that the regex engine can skip to the next one.
_MARKUP = re.compile(
    rf"\n(?:{_FENCE}(?P<info>.*)"
    r"| {0,3}(?P<hashes>#{1,6})[ \t]++(?P<title>\S.*)"
    r"|(?P<underline>={3,}+|-{3,}+)[ \t\r]*+$"
    rf"|[ \t]*+(?P<rule>{_TABLE_RULE})"
    r"|<!-- page (?P<page>\d{1,9}) -->$"
    rf"| {{0,3}}(?P<html>{_RAW_HTML}))",
    re.MULTILINE,
)
_HTML_END = re.compile(r"-->|</(?:pre|script|style|textarea)>|\Z")
_FRONT_MATTER = re.compile(r"---\r?\n(?:#.*\n)*+[\w-]++:(?s:.{0,10000}?)\n---\r?$", re.MULTILINE)
_ROWS = re.compile(r"(?:\n[^\n|]*+\|.*)*+")
_EMPHASIS = re.compile(r"\*\*|`|[ \t]#++\s*+$")


class Heading(NamedTuple):
    """A heading of a page.

    Attributes:
        level: 1 to 6.
        title: Its words, up to 100 characters.
        start: Its offset, to pass as `start`.
    """

    level: int
    title: str
    start: int


class PageMark(NamedTuple):
    number: int
    start: int


class Region(NamedTuple):
    """A code block or a table. A part of one is readable between `opening` and `closing`."""

    start: int
    end: int
    #: A fence, or a table's header.
    opening: str
    #: Only code has one.
    closing: str = ""
    #: Where a table's first row starts, below its header.
    rows_start: int = 0


def scan(text: str) -> Iterator[Heading | PageMark | Region]:
    """The headings, page marks, code blocks and tables of a text, in one pass."""
    fence: re.Match[str] | None = None
    # Front matter and raw HTML are code too, though they have no fence.
    code_end = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    table_end = 0
    # With a line break put in front, a match's start is the offset of its line in the text itself.
    for match in _MARKUP.finditer(f"\n{text}"):
        start, end = match.start(), match.end() - 1
        if match["page"]:
            yield PageMark(int(match["page"]), start)
        elif fence:
            if _closes(match, fence):
                yield _code(fence, end)
                fence = None
        elif start < code_end or start < table_end:
            continue
        elif match["html"]:
            code_end = next(_HTML_END.finditer(text, end)).end()
        elif match["fence"]:
            fence = match
        elif match["hashes"]:
            yield from _heading(len(match["hashes"]), match["title"], start)
        elif start:
            top, above = line_above(text, start)
            if match["rule"] and "|" in above:
                yield (found := _table(text, top, start, end))
                table_end = found.end
            elif match["underline"] and above[:1].isalnum() and not (top and line_above(text, top)[1]):
                yield from _heading(1 if "=" in match["underline"] else 2, above, top)
    if fence:
        yield _code(fence, len(text))


def line_above(text: str, line_start: int) -> tuple[int, str]:
    """The start and the text of the line before the one at this offset."""
    start = text.rfind("\n", 0, line_start - 1) + 1
    return start, text[start : line_start - 1].rstrip()


def clipped(line: str, most: int) -> str:
    return line if len(line) <= most else f"{line[: most - 1]}…"


def _heading(level: int, written: str, start: int) -> Iterator[Heading]:
    if title := _EMPHASIS.sub("", without_targets(written[:2000])).strip():
        yield Heading(level, clipped(title, MAX_TITLE_CHARS), start)


def _closes(match: re.Match[str], fence: re.Match[str]) -> bool:
    """A fence that is indented further than the opening one is part of the code."""
    return (
        (match["fence"] or "").startswith(fence["fence"])
        and not match["info"].strip()
        and match.start("fence") - match.start() < fence.start("fence") - fence.start() + 4
    )


def _code(fence: re.Match[str], end: int) -> Region:
    closing = fence["indent"][:40] + " " * min(len(fence["bullet"] or ""), 40) + fence["fence"][:40]
    return Region(fence.start(), end, closing + fence["info"][:40].rstrip(), closing)


def _table(text: str, start: int, rule_start: int, rule_end: int) -> Region:
    end = next(_ROWS.finditer(text, rule_end)).end()
    header, rule = without_targets(text[start:rule_start].rstrip()), text[rule_start:rule_end].rstrip()
    opening = f"{header}\n{rule}" if len(header) + len(rule) <= MAX_HEADER_CHARS else clipped(header, MAX_HEADER_CHARS)
    return Region(start, end, opening, rows_start=rule_end + 1)
