"""A page's main headings, few enough to show with every window."""

from collections.abc import Sequence
from typing import NamedTuple

OUTLINE_CHARS = 1200
_LINE_CHARS = 20  # what a line takes besides its title


class Heading(NamedTuple):
    """A heading, and the offset in the page's text at which it stands."""

    level: int
    title: str
    start: int


def main_headings(outline: Sequence[Heading]) -> list[Heading]:
    """Whole levels from the top while they fit, and then an even sample of the next."""
    kept: list[Heading] = []
    for level in sorted({heading.level for heading in outline}):
        headings = [heading for heading in outline if heading.level == level]
        room = OUTLINE_CHARS - _size(kept)
        if _size(headings) > room:
            samples = (_sample(headings, count) for count in range(min(len(headings), room // _LINE_CHARS), 0, -1))
            kept += next((sample for sample in samples if _size(sample) <= room), [])
            break
        kept += headings
    return sorted(kept, key=lambda heading: heading.start)


def write_outline(outline: Sequence[Heading]) -> str:
    levels = sorted({heading.level for heading in outline})
    return "\n".join(f"{'  ' * levels.index(level)}- {title} (start={start})" for level, title, start in outline)


def _sample(headings: list[Heading], count: int) -> list[Heading]:
    return [headings[step * len(headings) // count] for step in range(count)]


def _size(headings: list[Heading]) -> int:
    return sum(len(heading.title) + _LINE_CHARS for heading in headings)
