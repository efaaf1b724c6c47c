"""Words and lines, which all later steps work on, and what can be told from their text alone.

Positions are in points from the top left corner, with the page turned so that its text is upright.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ...text import scripts
from ...text.markdown import link

T = TypeVar("T")
#: The least gap between two cells of a table, in font sizes.
CELL_GAP = 0.62
#: Stands for a hyphen at a line's end, until we know whether it belongs to the word.
SOFT_HYPHEN = "\xad"
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
UNSPACED = scripts.UNSPACED + scripts.CJK_SYMBOLS
BULLETS = "•●○◦▪■◆◇►▶➢➤‣⁃\ue000-\uf8ff"
CURRENCY = re.compile(r"\(?[A-Z]{0,2}[$€£¥￥₹₩₽]\(?")
#: The dots that lead the eye to a number.
LEADER = re.compile(r"[.·…](?: ?[.·…]){4,} ?")
CAPTION = re.compile(
    r"(?i:tab(?:le|elle|leau|la)|fig(?:ure)?|chart|graph|diagram|表|图表?)\.?\s*(?:\d|[IVX]+\b|[A-Z][.-]?\d)"
)
_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}"
#: What looks like an amount but heads a column: a year, a date, a column's letter or a unit.
YEAR = re.compile(rf"(?:(?:19|20)\d\d|{_DATE})(?: ?(?:\*++|\^.*+|\(\w\)))*+|\(\w\)|\(?['’]?000s?\)?")
_UNIT = r"[%％)\]*†‡ ]|\^[^^]*+\^|(?:[x×KMB]|bps?|pts?|[mb]illion|[kcmµμ]?[gmlLs])\b|[(\[±] ?[-−]?[\d.,%]++"
_AMOUNT = re.compile(
    rf"[-+−–(<>≤≥~±\[ ]*+(?:{CURRENCY.pattern})?[-+−–( ]*+(?:[.,]?\d[\d,.' ]*+|[-−–—]++)(?:{_UNIT})*+"
    rf"|[-−–—]+|N/?[AM]|n[./]?[am]\.?|{_DATE}|\d\d?:\d\d\S{{0,5}}|\$?[\d.]++%? ?[-–] ?\$?[\d.]++%"
)
_UNSPACED_PAIR = re.compile(f"[{UNSPACED}][{UNSPACED}“”]|[“”][{UNSPACED}]")
_WIDE = re.compile(f"[{scripts.CJK}{scripts.CJK_SYMBOLS}]")
_NOT_LETTER = re.compile(r"[\W_]+")


def runs(items: Iterable[T], goes_on: Callable[[list[T], T], object]) -> list[list[T]]:
    """Group neighbours. `goes_on` tells whether an item belongs to the run before it."""
    found: list[list[T]] = []
    for item in items:
        if found and goes_on(found[-1], item):
            found[-1].append(item)
        else:
            found.append([item])
    return found


def letters(text: str) -> str:
    """Only the letters and digits, for comparing two spellings of one text."""
    return _NOT_LETTER.sub("", text).casefold()


def text_width(text: str) -> int:
    """Roughly how many Latin letters would be as wide."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def ends_clause(text: str) -> bool:
    return text.endswith((":", "：")) or scripts.ends_sentence(text)


@lru_cache(4096)
def is_amount(text: str) -> bool:
    """Whether a cell holds a number, a date or a time, or a dash in the place of one."""
    return bool(_AMOUNT.fullmatch(text))


class Style(NamedTuple):
    bold: bool = False
    monospaced: bool = False
    italic: bool = False


@dataclass(slots=True, eq=False)
class Font:
    size: float
    style: Style = Style()  # noqa: RUF009 (a tuple)
    face: bytes = b""
    #: Red, green and blue, or None for text that is not painted at all.
    colour: tuple[int, ...] | None = (0, 0, 0)
    #: Quarter turns anticlockwise, or None for slanted text.
    turn: int | None = 0


@dataclass(slots=True, eq=False)
class Word:
    """A word, or a part of one that is raised, lowered or in another font."""

    text: str
    left: float
    right: float
    y: float  # of the baseline
    font: Font
    #: Its place in the order of drawing, or -1 for the value of a form field.
    index: int = -1
    #: Whether the file has a space before it. If not, the gap decides.
    spaced: bool = False
    url: str = ""
    struck: bool = False


class TextLine:
    """Words side by side on one line, from left to right. The font that most of them have is the line's."""

    __slots__ = ("face", "gapped", "index", "left", "right", "size", "style", "text", "words", "y")

    def __init__(self, words: list[Word], gapped: bool = False) -> None:
        main, fonts = words[0], {word.font for word in words}
        self.style = main.font.style
        if len(fonts) > 1:
            worded = [word for word in words if word.text[0].isalnum()] or words
            main = sorted(worded, key=lambda word: word.font.size)[len(worded) // 2]
            if len(words) < 6:  # a few small words may all be one footnote mark or exponent
                main = max(worded, key=lambda word: word.font.size * (1 if word is main else 0.87))
            styles = {word.font.style for word in (worded[0], main, worded[len(worded) // 2], worded[-1])}
            self.style = Style(*map(all, zip(*styles, strict=True)))
        self.words, self.left, self.right = words, words[0].left, words[-1].right
        self.y, self.size, self.face, self.index = main.y, main.font.size, main.font.face, words[len(words) // 2].index
        #: Whether it has a gap as wide as that between the cells of a table.
        self.gapped = gapped
        self.text = " ".join([word.text for word in words])
        is_plain = len(fonts) == 1 and all([word.spaced for word in words[1:]])  # noqa: C419 (quicker)
        if not is_plain or (not self.text.isascii() and RIGHT_TO_LEFT.search(self.text)):
            self.text = "".join([gap + text for gap, text, _ in self.spelled()])

    def spelled(self) -> list[tuple[str, str, Word]]:
        """In reading order: the space before each word, its text with a raise marked as in HTML, and the word."""
        words = self.words
        marks = ["" if word.y == self.y else self._mark(word) for word in words]
        is_spread = len(self.text) > 24 or 5 * len(words) > 2 * len(self.text)
        gaps = [""] + [
            " " if (after.spaced and not mark) or _is_space(before, after, self.size, is_spread) else ""
            for before, after, mark in zip(words, words[1:], marks[1:], strict=False)
        ]
        texts = [word.text for word in words]
        for mark, run in groupby(range(len(words)), marks.__getitem__) if any(marks) else ():
            first, *_, last = list(run) * 2
            texts[first] = mark + texts[first]
            texts[last] += mark
        if self.text.isascii() or not RIGHT_TO_LEFT.search(self.text):
            return list(zip(gaps, texts, words, strict=True))
        order = _reading_order(texts)
        if order[0]:  # what ends a number or a Latin word stands on its left
            texts = [re.sub(r"^([.,:;!?]+)(\w.*)", r"\2\1", text) if text.isascii() else text for text in texts]
        if "".join(texts[at] for at in order).partition("(")[0].count(")"):  # brackets may come by their shapes
            texts = [text.translate({40: 41, 41: 40}) for text in texts]
        spaces = [" " * (abs(a - b) > 1 or bool(gaps[max(a, b)])) for a, b in pairwise(order)]
        return [(gap, texts[at], words[at]) for gap, at in zip(["", *spaces], order, strict=True)]

    def _mark(self, word: Word) -> str:
        rise = (self.y - word.y) / self.size
        if word.font.size >= 0.9 * self.size or word.text in "®™©*†‡•°′":
            return ""
        return "^" if rise > 0.2 else "~" if rise < -0.08 else ""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def _is_space(before: Word, after: Word, size: float, is_spread: bool) -> bool:
    """Chinese characters may be spread to fill a line, and then only a wide gap between two is a space."""
    gap, is_chinese = (after.left - before.right) / size, _UNSPACED_PAIR.fullmatch(before.text[-1] + after.text[0])
    return gap > 0.14 and not (is_chinese and gap < (0.7 if is_spread else 0.35))


def _reading_order(texts: list[str]) -> list[int]:
    """The order in which to read words that stand from left to right, when some are Arabic or Hebrew."""
    backward = [bool(RIGHT_TO_LEFT.search(text)) for text in texts]
    forward = [not back and any(map(str.isalpha, text)) for back, text in zip(backward, texts, strict=True)]
    is_backward = sum(backward) >= sum(forward)
    against = forward if is_backward else backward
    order = list(range(len(texts)))[:: -1 if is_backward else 1]
    runs = [(is_against, list(run)) for is_against, run in groupby(order, against.__getitem__)]
    return [index for is_against, run in runs for index in (run[::-1] if is_against else run)]


def marked_up(lines: list[TextLine]) -> str:
    """The text of lines, one to a line, with their links and struck words in Markdown."""
    if not any([word.url or word.struck for line in lines for word in line.words]):  # noqa: C419 (quicker)
        return "\n".join([line.text for line in lines])
    spelled = [(gap if at else "\n", text, w) for line in lines for at, (gap, text, w) in enumerate(line.spelled())]
    parts: list[str] = []
    for (url, struck), group in groupby(spelled, lambda part: (part[2].url, part[2].struck)):
        (gap, text, _), *others = group
        text += "".join(gap + text for gap, text, _ in others)
        text = f"~~{text}~~" if struck else text
        parts += gap, link(text, url) if url and letters(url) not in letters(text) else text
    return "".join(parts[1:])


#: The lines that stand level with each other, from left to right.
Level = list[TextLine]


def levels_of(lines: Iterable[TextLine]) -> list[Level]:
    def is_level(level: Level, line: TextLine) -> bool:
        first = level[0]
        size = line.size if first.size < line.size < 1.8 * first.size else min(line.size, first.size)  # a raised mark
        return line.y - first.y < 0.45 * size

    return [sorted(level, key=attrgetter("left")) for level in runs(sorted(lines, key=attrgetter("y")), is_level)]


def has_amount(level: Level) -> bool:
    """Whether a level has an amount after its label."""
    return any(is_amount(line.text) and not YEAR.fullmatch(line.text) for line in level[1:])


def find_lines(words: list[Word]) -> list[Level]:
    """Join words into lines, which end at any gap that could part two cells."""
    levels = levels_of(map(TextLine, runs(words, _is_next)))
    return [_joined_where_close(level) if level[1:] else level for level in levels]


def _is_next(line: list[Word], word: Word) -> bool:
    before = line[-1]
    if word.y == before.y and 0 < word.left - before.right < CELL_GAP * word.font.size:  # the usual case
        return True
    gap, size = word.left - before.right, max(before.font.size, word.font.size)
    least = -0.6 if word.text != before.text else -0.1  # an accent, or an index under a power, goes back a little
    most = 0.9 if word.font.style.monospaced or before.font.style.monospaced or word.text > "\u2e80" else CELL_GAP
    return abs(word.y - before.y) < 0.62 * size and least < gap / size < most


def _joined_where_close(level: Level) -> Level:
    """Join the lines that were drawn apart but touch."""
    groups, right = [level[:1]], level[0].right
    for before, line in pairwise(level):
        if line.left - right >= 0.45 * min(line.size, before.size):
            groups.append([])
        groups[-1].append(line)
        right = max(right, line.right)
    return [_interleaved(group) if group[1:] else group[0] for group in groups]


def _interleaved(lines: list[TextLine]) -> TextLine:
    """A word that is drawn twice, as for a shadow, counts once."""

    def is_shadow(run: list[Word], word: Word) -> bool:
        width = word.right - word.left
        return word.text == run[0].text and word.left - run[0].left <= min(0.2 * word.font.size, width / 2)

    words = sorted((word for line in lines for word in line.words), key=attrgetter("left"))
    return TextLine([run[0] for run in runs(words, is_shadow)])
