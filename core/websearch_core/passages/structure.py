"""A text's structure: its headings, code, tables and pages, the titles above each place, and where it may be cut."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from operator import attrgetter
from typing import Literal, NamedTuple

from ..text import markdown
from ..text.markdown import Heading, PageMark, Region, clipped, line_above, link_around, without_targets
from ..text.scripts import CLOSERS, SENTENCE_END, STOPS
from .records import csv_table, is_json, join_quoted_lines

#: Scanning stops after this many headings, code blocks, tables and page marks.
MAX_MARKUP = 100_000
#: The room for the outline that a model sees, and for the one that a `Page` holds.
OUTLINE_CHARS, MAX_OUTLINE_CHARS = 1200, 400_000
_OUTLINE_LINE_CHARS = 20  # what a line takes besides its title
_MAX_LABEL_CHARS = 300
_MAX_CHARS_UP = 15_000  # how far to look back for the line that another belongs to
#: Terms are below every heading. A line that only may be one is below every term.
_TERM_LEVEL, _LABEL_LEVEL = 7, 1000
_START = attrgetter("start")
#: A text that is this much tables, as a workbook is, is a data file.
_DATA_SHARE = 0.9

Syntax = Literal["markdown", "csv", "plain"]


class DocumentText(NamedTuple):
    """What a worker needs to know of a document."""

    text: str
    syntax: Syntax = "markdown"
    #: Page marks count only if this is above 0.
    pages: int = 0
    language: str = ""
    anchors: Mapping[str, int] = {}
    #: Whether the next call may find more text after this.
    growing: bool = False
    #: Whether `fetch_url` would read the same text, so that its offsets are of use.
    offsets: bool = True
    link_targets: bool = True


class Title(NamedTuple):
    """A line that gives meaning to the text after it, such as a heading, a defined name or a table's caption."""

    start: int
    text: str


class Outline(NamedTuple):
    headings: tuple[Heading, ...] = ()
    #: Says so if there are more headings than these.
    notes: tuple[str, ...] = ()


def outline_of(text: str, syntax: Syntax = "markdown") -> Outline:
    """A text's headings, few enough to send back from a worker."""
    return Structure(DocumentText(text, syntax)).outline if syntax == "markdown" else Outline()


class Structure:
    """A scanned text."""

    def __init__(self, page: DocumentText) -> None:
        self.page, self.text, self.syntax = page, page.text, page.syntax
        found = list(islice(markdown.scan(page.text), MAX_MARKUP)) if page.syntax == "markdown" else []
        #: Nothing is known of the text past this offset.
        self.scanned = found[-1].start if len(found) == MAX_MARKUP else len(page.text)
        self.headings = [each for each in found if isinstance(each, Heading)]
        self.regions = [each for each in found if isinstance(each, Region)]
        self.page_marks = [each for each in found if isinstance(each, PageMark)] if page.pages else []
        self.is_json = page.syntax == "plain" and is_json(page.text)
        #: The text with each row of a CSV on one line, at the same offsets.
        self.lines, self.delimiter = page.text, "|"
        if page.syntax == "csv":
            self.lines = join_quoted_lines(page.text)
            table, self.delimiter = csv_table(self.lines)
            self.regions = [table]
        self.tables = [region for region in self.regions if not region.closing]
        in_tables = sum(table.end - table.start for table in self.tables)
        self.is_data = page.syntax == "csv" or self.is_json or in_tables > _DATA_SHARE * len(page.text)

    @property
    def outline(self) -> Outline:
        headings = tuple(main_headings(self.headings, MAX_OUTLINE_CHARS))
        is_whole = len(headings) == len(self.headings) and self.scanned == len(self.text)
        note = f"The page has too much markup to list. Its outline has only {len(headings)} headings."
        return Outline(headings, () if is_whole else (note,))

    def region_at(self, offset: int) -> Region | None:
        """The code block or table that a cut at this offset would divide."""
        index = bisect_right(self.regions, offset - 1, key=_START)
        return self.regions[index - 1] if index and offset < self.regions[index - 1].end else None

    def in_table(self, offset: int) -> bool:
        return (region := self.region_at(offset)) is not None and not region.closing

    def opening(self, offset: int) -> str:
        """The fence or the header of the region that is cut at this offset."""
        return region.opening if (region := self.region_at(offset)) else ""

    def group_row(self, offset: int) -> str:
        """The last row above this one that fills only its first cell, as "Year ended 2019" does over its rows."""
        table = self.region_at(offset)
        if not table or table.closing or self.syntax != "markdown":
            return ""
        row = _GROUP_ROW.match(self.text, max(table.rows_start - 1, offset - _MAX_CHARS_UP), self.next_line(offset) + 3)
        return row[1] if row and row.start(1) < offset else ""

    def closing(self, offset: int) -> str:
        return region.closing if (region := self.region_at(offset)) else ""

    def page_mark(self, offset: int) -> str:
        """The mark of the page that the offset is on, unless the text there starts with it."""
        mark = self.page_marks[index - 1] if (index := bisect_right(self.page_marks, offset, key=_START)) else None
        return markdown.page_mark(mark.number) if mark and mark.start < offset <= self.scanned else ""

    # Titles

    def titles_at(self, offset: int) -> tuple[Title, ...]:
        """The headings over a place, outermost first, then the names that it defines, then its table's caption."""
        if offset > self.scanned or self.syntax != "markdown":
            return ()
        titles = self._title_paths[bisect_right(self.title_starts, offset)]
        if (table := self.region_at(offset)) and (caption := self.captions.get(table.start)):
            titles += () if caption.text.startswith("#") else (caption._replace(text=without_targets(caption.text)),)
        return titles

    @cached_property
    def _title_lines(self) -> dict[int, tuple[int, str]]:
        """The level and the text of each heading and term, by its start."""
        terms = (self._marked_terms() or self._guessed_terms()) if self.syntax == "markdown" else {}
        return terms | {start: (level, f"{'#' * level} {title}") for level, title, start in self.headings}

    @cached_property
    def title_starts(self) -> list[int]:
        return sorted(self._title_lines)

    @cached_property
    def _title_paths(self) -> list[tuple[Title, ...]]:
        """The titles before the first of `title_starts`, and after each."""
        paths: list[tuple[Title, ...]] = [()]
        above: dict[int, Title] = {}
        next_term = None
        for start, (level, text) in sorted(self._title_lines.items()):
            title = Title(start, text)
            if text and (start, level) == next_term:  # several names of one thing
                title = Title(above[level].start, clipped(f"{above[level].text}\n{text}", _MAX_LABEL_CHARS))
            above = {outer: each for outer, each in above.items() if outer < level} | ({level: title} if text else {})
            paths.append(tuple(above.values()))
            is_name = text and _TERM_LEVEL <= level < _LABEL_LEVEL and not _CONTENTS_ENTRY.match(self.text, start)
            next_term = (self.next_line(start), level) if is_name else None
        return paths

    def _marked_terms(self) -> dict[int, tuple[int, str]]:
        """The level and the text of each term of an HTML page's definition lists. A list's end has no text."""
        marks = ((_TERM_ANCHOR.match(name), at) for name, at in self.page.anchors.items())
        terms = {}
        # At one offset, a term goes before an end, and an outer list before an inner one.
        for is_term, depth, at in sorted((mark[1] == markdown.TERM, -int(mark[2]), at) for mark, at in marks if mark):
            start = self.text.rfind("\n", 0, at) + 1
            if at < len(self.text) and not (is_term and self.region_at(start + 1)):
                name = without_targets(self.text[start : self.next_line(start)]).strip() if is_term else ""
                terms[start] = _TERM_LEVEL - depth, clipped(name, _MAX_LABEL_CHARS)
        return terms

    def _guessed_terms(self) -> dict[int, tuple[int, str]]:
        """Other texts do not mark their terms, so those are told by their look. A label such as "Note" recurs."""
        paragraphs = list(_ONE_LINE.finditer(f"\n\n{self.text}"))
        uses, captions = Counter(each[1] for each in paragraphs), {each.start for each in self.captions.values()}
        terms = {mark.start: (_LABEL_LEVEL, "") for mark in self.page_marks}  # a PDF has many stray short lines
        for paragraph in paragraphs:
            start, name = paragraph.start(), without_targets(paragraph[1]).strip()
            if _is_label(name) and start not in captions and not self.region_at(start + 1) and not _NO_NAME.match(name):
                if _CODE_NAME.match(name):
                    terms[start] = _TERM_LEVEL, clipped(name, _MAX_LABEL_CHARS)
                elif len(name) <= 200 and uses[paragraph[1]] == 1:
                    terms[start] = _LABEL_LEVEL, name
        return terms

    def next_line(self, start: int) -> int:
        return past_blank_lines(self.text, self.text.find("\n", start) + 1 or len(self.text))

    def past_title(self, start: int, end: int) -> int:
        """If a heading or a term starts here, where the first block under it ends. Otherwise `end`."""
        if not self._title_lines.get(start, (0, ""))[1]:
            return end
        following = bisect_right(self.headings, start, key=_START)
        stop = self.headings[following].start if following < len(self.headings) else len(self.text)
        high = min(end + _MAX_LABEL_CHARS, stop)
        if high <= end or self.region_at(end + 1):
            return end
        return next(self.block_ends(end + 1, high), high if high == stop else self.last_break(end, high))

    def outer_lines(self, start: int) -> Iterator[Title]:
        """The lines that an indented one belongs to: a function and its class, or the outer items of a list."""
        opening = self.text[start : start + 200] if self.text[start - 1 : start] == "\n" else ""
        indent, top = len(opening) - len(opening.lstrip(" \t")), max(start - _MAX_CHARS_UP, 0)
        while indent and start > top:
            start, line = line_above(self.text, start)
            if (outer := _OUTER_LINE.match(line)) and len(outer[1]) < indent:
                indent = len(outer[1])
                yield Title(start, clipped(line, 150))

    @cached_property
    def captions(self) -> dict[int, Title]:
        """By each table's start, the short line above it, or else a numbered caption below it."""
        text, last = self.text, None
        captions: dict[int, Title] = {}
        for start, end, *_ in self.tables if self.syntax == "markdown" else ():
            above = Title(*line_above(text, start - 1)) if start > 1 and text[start - 2] == "\n" else Title(start, "")
            below = _NUMBERED_CAPTION.match(text, end)
            is_prose = not self.region_at(above.start + 1) and not above.text.lstrip().startswith(("|", "<"))
            if below and (above == last or not _NUMBERED_CAPTION.match(above.text)):
                last = captions[start] = Title(below.start(1), below[1].rstrip())
            elif 0 < len(above.text) <= _MAX_LABEL_CHARS and is_prose:
                last = captions[start] = above
        return captions

    @cached_property
    def table_names(self) -> dict[int, Region]:
        """Each table, by the start of its caption and of the few short lines above that."""
        names = {}
        for table in (table for table in self.tables if table.start in self.captions):
            start, line = self.captions[table.start]
            names[start] = table
            # A name may stand above lines such as "Years ended December 31" and "(in millions)".
            while 1 < start < table.start < start + _MAX_LABEL_CHARS and not line.startswith("#"):
                start, line = line_above(self.text, start)
                is_other_table = "|" in line or _NUMBERED_CAPTION.match(line)
                if is_other_table or line.startswith("<") or len(line) > 150 or not _is_label(line):
                    break
                names |= {start: table} if line else {}
        return names

    # Cuts

    def runs_on(self, offset: int) -> bool:
        """Whether a sentence goes on past this offset, as it may at the end of a PDF's page."""
        last = self.text[max(offset - 4, 0) : offset].rstrip()[-1:]
        is_prose = self.syntax == "markdown" and not self.region_at(offset)
        return is_prose and (last.isalpha() or last in ",，、") and bool(_GOES_ON.match(self.text, offset))

    def block_ends(self, low: int, high: int) -> Iterator[int]:
        """The offsets in a range at which one block has ended and the next starts.

        None is inside code, or after a line that introduces what follows, such as a heading, a name or a caption.
        """
        for blank in _BLANK_LINES.finditer(self.text, max(low - 2, 0), high + 1):
            if blank.end() <= high and not self.region_at(blank.end()) and not _introduces(self.text, blank.start()):
                yield blank.end()

    def last_break(self, start: int, high: int) -> int:
        """The best place up to `high` to end a piece that begins at `start`, where no block ends late enough."""
        text, low = self.text, start + (high - start) // 3
        if (region := self.region_at(high)) and region.start > low:
            caption = self.captions.get(region.start)
            return caption.start if caption and low < caption.start < region.start else region.start
        if self.syntax == "csv" and (row_end := self.lines.rfind("\n", low, high)) >= 0:
            return row_end + 1
        rules = (_LINE, _SENTENCE) if region or self.syntax != "markdown" else (_SENTENCE, _LINE)
        for rule, lowest in [*((rule, low) for rule in (*rules, _CLAUSE, _WORD)), (_WORD, start)]:
            if found := rule.match(text, lowest, high):
                link = link_around(text, found.end())
                if not link or link[0] > lowest:
                    return link[0] if link else found.end()
        # One long word, as in Thai: at least keep a letter with its marks.
        return next((end for end in range(high, low, -1) if not unicodedata.category(text[end]).startswith("M")), high)


# Each matches up to the last break of its kind.
_SENTENCE, _LINE, _CLAUSE, _WORD = (
    re.compile(rf"(?s:.*)(?:{end})")
    for end in (rf"\n(?=[ \t]*+(?:[-*+]|\d+[.)]) |\n)\n?|(?:{SENTENCE_END})\n?", r"\n", r"[,;.] |[，；、]", r"\s")
)
_GOES_ON = re.compile(r"(?<!\n)[^\n]|<!-- page \d+ -->\s*+[^#|A-Z]")  # within a line, or on the next page
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\r?\n)++")
_CLAUSE_END = re.compile(rf"[{STOPS};,；，…][{CLOSERS}\]*_ ]*+(?:\[\d+\])*$")
# Labels that end as a sentence does: a signature, and a short question.
_SIGNATURE_OR_QUESTION = re.compile(rf".*(?:\.\.\.[\]*_]*+\)|\);)[*_]*+|[^{STOPS}]{{1,100}}[?？؟][*_]*+")
_LIST_OR_REGION = re.compile(r"[ \t]*+(?:[-*+>] |\d+[.)] |[|!]|```|~~~)")
_NUMBERED_CAPTION = re.compile(r"(?im)\s*+([*_]*+(?:table|tab\.|tabelle|tableau|tabla|таблица|表) ?[A-Z]?\d.{0,300})$")
_ONE_LINE = re.compile(r"\n\n([^\n#<][^\n]{0,2000}+)(?=\n\n)")
_TERM_ANCHOR = re.compile(rf"({re.escape(markdown.TERM)}|{re.escape(markdown.END_OF_TERMS)})(\d+) ")
_CONTENTS_ENTRY = re.compile(r"\[[^\]\n]*+\]\([^)\n]*+\)\n")  # a line that is one link
_OUTER_LINE = re.compile(r"([ \t]*+)(?:[-*+] )?[\w\"'\[<$]")
_GROUP_ROW = re.compile(r"(?s:.*)\n(\| [^|\n]{2,200}\|(?: +\|){2,}+)(?=\n\| (?![a-z]))")  # not half of a wrapped label
_CODE_NAME = re.compile(r"(?:[\w*`]++ ){0,3}\S*?(?:\w\(|[^\W\d](?:[._]|::)[^\W\d])|[*`]*+--?\w")
# Short lines that are not the name of what follows them.
_NO_NAME = re.compile(
    r"[-\[\]\d]++$"  # a rule, or a footnote's number
    r"|\d+\.\d[\d.]* |.*… ?\d+$"  # a line of a table of contents
    r"|.*[:：]$|[^(:]{3,}+: .*\d"  # an introduction, or a statement such as "Since: 3.2"
    r"|(?!.*\?)(?:(?:[^\s(<=]++ ){8}|.{40,}[\w)`*]\. [A-Z(])"  # many words or sentences, unless they ask something
)


def _is_label(line: str) -> bool:
    """Whether a short line names or asks something, as a term or a caption does, rather than says something."""
    ends_as_one = not _CLAUSE_END.search(line[-30:]) or _SIGNATURE_OR_QUESTION.fullmatch(line)
    return bool(ends_as_one) and not _LIST_OR_REGION.match(line)


def past_blank_lines(text: str, offset: int) -> int:
    following = text[offset : offset + 10]
    return offset + len(following) - len(following.lstrip("\r\n"))


def _introduces(text: str, line_end: int) -> bool:
    _, newline, line = text[max(line_end - _MAX_LABEL_CHARS, 0) : line_end].rstrip().rpartition("\n")
    if line.endswith((":", "：")) or line.startswith("#"):
        return True
    return bool(newline or line_end < _MAX_LABEL_CHARS) and _is_label(line)


def main_headings(outline: Sequence[Heading], room: int = OUTLINE_CHARS) -> list[Heading]:
    """Whole levels from the top while they fit, and then an even sample of the next."""
    kept: list[Heading] = []
    for level in sorted({heading.level for heading in outline}):
        sample = headings = [heading for heading in outline if heading.level == level]
        while (size := sum(len(heading.title) + _OUTLINE_LINE_CHARS for heading in sample)) > room:
            count = len(sample) * room // size
            sample = [headings[step * len(headings) // count] for step in range(count)]
        kept += sample
        room -= size
        if sample is not headings:
            break
    return sorted(kept, key=_START)
