"""The parts of a PDF's page. Positions are in points from the top left corner of the page as it is shown."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..document import Link


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def distance(self, other: "Box") -> tuple[float, float]:
        """The gaps between two boxes, across and down. Each is negative where they overlap, by as much."""
        across = max(self.left, other.left) - min(self.right, other.right)
        return across, max(self.top, other.top) - min(self.bottom, other.bottom)

    def holds(self, line: "Line") -> bool:
        """Whether the middle of the line is inside."""
        return self.top <= line.y - 0.3 * line.size <= self.bottom and (
            self.left - 2 <= (line.left + line.right) / 2 <= self.right + 2
        )


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


class Grid(NamedTuple):
    """Where a table is, and where its cells are. An empty cell has no box."""

    box: Box
    cells: list[list[Box | None]]

    def edges_at(self, line: "Line") -> list[float]:
        """Where the cells that are level with a line start."""
        middle = line.y - 0.3 * line.size
        return [cell.left for row in self.cells for cell in row if cell and cell.top < middle < cell.bottom]


class Style(NamedTuple):
    """How a whole line is set."""

    bold: bool = False
    monospaced: bool = False
    italic: bool = False
    coloured: bool = False


@dataclass(slots=True)
class Line:
    """One line of text."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    size: float
    style: Style = Style()  # noqa: RUF009 (a tuple)
    upright: bool = True
    #: The name of the font in mid-line.
    face: bytes = b""

    def extend(self, piece: "Line", separator: str = " ") -> None:
        """Add text that follows on the same line. The longer part decides the font."""
        if len(piece.text) > len(self.text) and piece.size > 0.85 * self.size:
            self.y, self.size, self.style, self.face = piece.y, piece.size, piece.style, piece.face
        self.text += separator + piece.text
        self.left, self.right = min(self.left, piece.left), max(self.right, piece.right)

    def is_level_with(self, other: "Line") -> bool:
        return self.upright and other.upright and abs(self.y - other.y) < 0.65 * max(self.size, other.size)

    @property
    def box(self) -> Box:
        return Box(self.left, self.y - 0.7 * self.size, self.right, self.y + 0.1 * self.size)


@dataclass(slots=True)
class Block:
    """Lines that belong together: running text, code, a heading or a table."""

    lines: list[Line]
    #: The lines of each cell, if it is a table.
    rows: list[list[list[Line]]] | None = None
    #: From 1 to 6 for a heading, and otherwise 0.
    level: int = 0
    #: Whether it is a heading that a bookmark names.
    bookmarked: bool = False

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def box(self) -> Box:
        return around([line.box for line in self.lines]) if self.lines[1:] else self.lines[0].box


@dataclass(slots=True)
class Page:
    """One page, as the steps of reading fill it in."""

    number: int  # from 1
    height: float = 0
    #: In the order that the file draws them.
    lines: list[Line] = field(default_factory=list)
    #: Where its tables are.
    grids: list[Grid] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    #: Its filled-in form fields and its comments, a line for each.
    annotations: list[str] = field(default_factory=list)
    scanned: bool = False
    damaged: bool = False
    #: Whether it was left out for the memory that it takes.
    oversized: bool = False
    #: Whether text beyond its edge was left out.
    overflows: bool = False
    #: In reading order.
    blocks: list[Block] = field(default_factory=list)
