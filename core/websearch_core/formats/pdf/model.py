"""The parts of a page that are made of lines, its ruling, and what is known of a whole file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from ..document import Link

if TYPE_CHECKING:  # its patterns are slow to compile, and only a worker needs them
    from .lines import TextLine

UNKNOWN = "\ufffd"


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Rule(NamedTuple):
    """A ruling line. A horizontal one is `at` a height, and a vertical one `at` a distance from the left."""

    at: float
    start: float
    end: float


class Ruling(NamedTuple):
    """A page's ruling lines, each list in order."""

    horizontal: list[Rule]
    vertical: list[Rule]
    #: The upper and lower edges of shaded areas.
    shading: list[Rule]

    def parting(self, above: TextLine, below: TextLine) -> list[Rule]:
        """The rules, or else the edges of shading, between two lines."""
        low, high = above.y - 0.3 * above.size, below.y - 0.3 * below.size
        return between(self.horizontal, low, high) or between(self.shading, low, high)


def between(rules: list[Rule], low: float, high: float) -> list[Rule]:
    return rules[bisect_left(rules, (low,)) : bisect_left(rules, (high,))]


@dataclass(slots=True)
class TableCell:
    """The lines of a cell, and the first and last columns that it covers."""

    lines: list[TextLine]
    first: int
    last: int
    row_span: int = 1


#: The cells with text, by their first column.
Row = dict[int, TableCell]
#: The left and right of a column.
Extent = tuple[float, float]


class Table(NamedTuple):
    rows: list[Row]
    header_rows: int
    columns: list[Extent]
    #: False if the first row is the header only for want of a better one.
    has_header: bool

    @property
    def filled(self) -> float:
        return sum(map(len, self.rows)) / len(self.rows) / len(self.columns)


@dataclass(slots=True, eq=False)
class TextBlock:
    """Lines that belong together: running text, code, a heading or a table."""

    lines: list[TextLine]
    table: Table | None = None
    #: From 1 to 6 for a heading, and otherwise 0.
    level: int = 0
    bookmarked: bool = False
    box: Box = field(init=False)

    def __post_init__(self) -> None:
        edges = [(line.left, line.y - 0.7 * line.size, line.right, line.y + 0.1 * line.size) for line in self.lines]
        lefts, tops, rights, bottoms = zip(*edges, strict=True)
        self.box = Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])


class Bookmark(NamedTuple):
    title: str
    level: int  # from 1
    page: int  # from 1
    y: float  # from the top, or 0 if it points to the whole page


@dataclass(frozen=True)
class Survey:
    """The file-wide facts that reading any one page needs."""

    pages: int
    title: str = ""
    author: str = ""
    date: str = ""
    notes: tuple[str, ...] = ()
    #: In the order of their pages.
    bookmarks: tuple[Bookmark, ...] = ()
    #: The font of most of the text. A size of 0 leaves it to each page.
    body_size: float = 0
    monospaced: bool = False
    heading_sizes: frozenset[int] = frozenset()
    #: What running headers and footers have in common, with the heights at which they stand.
    running: Mapping[Hashable, tuple[float, ...]] = field(default_factory=dict)
    #: Words in lower case, which tell whether a hyphen at a line's end belongs to its word.
    vocabulary: frozenset[str] = frozenset()
    #: Whether words are split at the ends of lines. If not, a hyphen there is part of its word.
    hyphenates: bool = True
    #: Whether fonts that name no characters are in TeX's T1 encoding, and not OT1.
    tex_t1: bool = False


class Notice(Enum):
    """What a note may say of some pages."""

    SCANNED = "Not read, for being scanned or a picture with no text layer, which needs OCR: {}."
    OCR = "Read by OCR, so words and numbers may be wrong: {}."
    NO_MORE_BY_OCR = "A picture in which OCR could read nothing: {}."
    OCR_FAILED = "Not read, for being a picture on which Tesseract failed: {}."
    FIGURE = ""  # only a caller that takes pictures is told
    DAMAGED = "Not read, for being damaged: {}."
    OVERSIZED = "Not read, for taking too much memory: {}."
    BLANK = "Blank, or too damaged to show anything: {}."  # PDFium reads corrupt content as none
    GARBLED = UNKNOWN + " stands for a character that the PDF's fonts do not name: {}."
    RUNNING_LEFT_OUT = "Running headers and footers were left out; whole_page keeps them."
    HIDDEN_LEFT_OUT = "Text that is hidden, or beyond the page's edge, was left out; whole_page keeps it: {}."
    HIDDEN_KEPT = "This includes text that a reader does not see, being hidden or beyond the page's edge: {}."


class TableEdge(NamedTuple):
    """A table that starts or ends a page, and so may be part of a longer one."""

    offset: int  # of its first row in the page's text
    columns: list[Extent]
    names: tuple[str, ...]
    has_header: bool


@dataclass(frozen=True)
class PageText:
    """One page as Markdown, without its mark."""

    number: int  # from 1
    text: str = ""
    #: What the first page calls the document.
    title: str = ""
    opening_table: TableEdge | None = None
    closing_table: TableEdge | None = None
    notices: frozenset[Notice] = frozenset()
    links: tuple[Link, ...] = ()

    @property
    def needs_ocr(self) -> bool:
        return Notice.SCANNED in self.notices or 5 * self.text.count(UNKNOWN) > len(self.text)
