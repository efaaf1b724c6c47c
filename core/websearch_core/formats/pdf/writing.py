"""Writes a page's blocks as Markdown, joining the lines of a paragraph as its language would."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

from ...text.markdown import PAGE_MARK, escape, fenced
from ...text.scripts import HAN
from ..table import Cell, write_table
from .headings import title_of
from .lines import (
    BULLETS,
    LEADER,
    RIGHT_TO_LEFT,
    SOFT_HYPHEN,
    UNSPACED,
    TextLine,
    ends_clause,
    is_amount,
    marked_up,
    runs,
)
from .model import PageText, Survey, Table, TableEdge, TextBlock

MAX_LIST_DEPTH = 8
_BOXES = "□☐☑☒√✓"
# A filled box or circle is no bullet if the line has an empty one too.
_BULLET = re.compile(rf"(?:[{BULLETS}] ?|[·∙*–-] )(?=\S)(?!.{{0,80}}[{_BOXES}○●■])")
_NUMBERED = re.compile(r"(?:\d{1,3}[.)]|\(?[a-z]\)|\[\d{1,3}\]|\(\d{1,2}\)) |\d{1,3}、")
_BLANK_TO_FILL = re.compile("_____+")
_FIRST_WORD = re.compile(f"[{UNSPACED}]{{1,2}}|\\S*")
_TRAILING_LEADER = re.compile(r"(?<![.·…])(?<![.·…] )[.·…](?: ?[.·…]){2,}+$")
_SIGN_GAP = re.compile(r"(?<=[$€£¥￥(]) (?=[\d(.—–-])|(?<=[\d)]) (?=[%)]+$)")
_UNSPACED_BREAK = re.compile(
    f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}“”])|(?<=[“”])\n(?=[{UNSPACED}])|(?<=[、。，；：！？（《])\n|\n(?=[、。，；：！？）》（])"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BREAK_AFTER_DASH = re.compile(r"\n(?<=\S[–—]\n)")
_SPREAD_OUT = re.compile(f"(?:[{HAN}] ){{3,}}[{HAN}]")
_ADDRESS_BREAK = re.compile(
    r"(https?:\S{0,300}(?:[/_=?&#-]|\.(?=\n[a-z]+[./])))\n(?=[\w%~-]{0,300}[./_=?#-][\w/]|(?<=-\n))"
)
_SPLIT_WORD = re.compile(rf"\b(\w+)[{SOFT_HYPHEN}‐-]\n(\w+)")
_SPLIT_END = re.compile(r"\b([A-Z][A-Za-z]+) ([a-z]{1,4}|[A-Z]{2,4})(?=[.,]?$)", re.MULTILINE)
_SPLIT_NAME = re.compile(r"(?<=[A-Za-z0-9])_\n(?=[A-Za-z0-9])")  # such as max_bytes
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw"}
_ALWAYS_HYPHENATED = {"self", "well", "non", "half", "cross"}
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("([´¨ˆ˚])([aeiouıAEIOU])|(˜)([anoANO])|(ˇ)([cerszCRSZ])|(¸)([cC])")


def write_page(number: int, blocks: list[TextBlock], survey: Survey, extras: Iterable[str] = ()) -> PageText:
    """`extras` are paragraphs for the page's end."""
    joiner = Joiner([line for block in blocks for line in block.lines], survey)
    parts: list[str] = []
    bullets: list[float] = []  # where the bullet of each open level of a list stands
    tables: list[tuple[int, Table]] = []
    for is_code, run in groupby(blocks, _is_code):
        if is_code:
            parts.append(_code(list(run)))
            continue
        for block in run:
            tables += [(len(parts), block.table)] if block.table else []
            parts.append(_table(block.table, joiner) if block.table else _write(block, joiner, bullets))

    def edge(index: int, table: Table, beyond: list[str]) -> TableEdge | None:
        """A table is at the page's edge if only a short line, such as a page number, lies beyond it."""
        start = f"\n{parts[index]}".find("\n|")  # after its title
        names = tuple(parts[index][start:].partition("\n")[0][2:-2].split(" | "))
        is_at_edge = sum(map(len, beyond)) <= 100 and not any(part.startswith("#") for part in beyond)
        offset = sum(len(part) + 2 for part in parts[:index]) + start
        is_whole = len(names) == len(table.columns)
        return TableEdge(offset, table.columns, names, table.has_header) if is_at_edge and is_whole else None

    opening = edge(*tables[0], parts[: tables[0][0]]) if tables else None
    closing = edge(*tables[-1], parts[tables[-1][0] + 1 :]) if tables else None
    text = "\n\n".join([*parts, *map(escape, filter(None, extras))])
    return PageText(number, text, title_of(blocks) if number == 1 else "", opening, closing)


def _table(table: Table, joiner: "Joiner") -> str:
    rows, covered = [], [0] * len(table.columns)  # the row down to which each column is taken
    for number, row in enumerate(table.rows):
        cells, at = [], 0
        while at < len(covered):
            if (cell := row.get(at)) is None:
                cells += [Cell("")] * (covered[at] <= number)
                at += 1
                continue
            text = joiner.join(cell.lines)
            text = _TRAILING_LEADER.sub("", text) if text.endswith((".", "·", "…")) else text
            text = _SIGN_GAP.sub("", text) if " " in text and is_amount(text) else text
            last = cell.last if number < table.header_rows else at
            cells.append(Cell(text, cell.row_span, last - at + 1))
            covered[at], at = number + cell.row_span, last + 1
        rows.append(cells)
    return write_table(rows, table.header_rows)


def _is_code(block: TextBlock) -> bool:
    return not (block.level or block.table) and all(line.style.monospaced for line in block.lines)


def _code(blocks: list[TextBlock]) -> str:
    """The text layer has no indentation, so it is worked out from where each line starts."""
    margin = min(block.box.left for block in blocks)

    def indented(line: TextLine) -> str:
        columns = round((line.left - margin) * len(line.text) / max(line.right - line.left, 1))
        return " " * min(columns, 80) + line.text.replace(SOFT_HYPHEN, "-")

    code = "\n\n".join("\n".join(map(indented, block.lines)) for block in blocks)
    if "‘" not in code and "“" not in code:  # TeX prints straight quotes as closing ones
        code = code.replace("’", "'").replace("”", '"')
    return fenced(PAGE_MARK.sub(r" \g<0>", code))  # a backslash would show in code, so a space keeps it from our marks


def _write(block: TextBlock, joiner: "Joiner", bullets: list[float]) -> str:
    if block.level:
        return f"{'#' * block.level} {joiner.join(block.lines, is_heading=True)}"
    written = ""
    for lines in runs(block.lines, lambda lines, line: not _is_break(lines, line, block.box.right)):
        entries = LEADER.split(joiner.join(lines))
        text = _BLANK_TO_FILL.sub("____", " … ".join(entry.rstrip() for entry in entries).strip())
        if bullet := _BULLET.match(text):
            bullets[:] = [*(left for left in bullets if left < lines[0].left - 4), lines[0].left][-MAX_LIST_DEPTH:]
            if len(bullets) > 1 and bullets[-1] - bullets[-2] > 5 * lines[0].size:  # it is in the next column
                del bullets[:-1]
            text = f"{'  ' * (len(bullets) - 1)}- {escape(text[bullet.end() :])}"
        else:
            bullets.clear()
            text = escape(text)
        new_paragraph = ends_clause(written) and not (bullet or _NUMBERED.match(text))
        written += ("\n\n" if new_paragraph else "\n") + text
    return written.lstrip("\n")


def _is_break(lines: list[TextLine], below: TextLine, edge: float) -> bool:
    """Whether the last of these lines was ended on purpose, and not for want of room before `edge`."""
    first, above = lines[0], lines[-1]
    if above.text.endswith(SOFT_HYPHEN):
        return False
    # A dash at the start of a line is a bullet only in a list.
    if _BULLET.match(below.text) and (below.text[0] not in "–-*" or _BULLET.match(first.text)):
        return True
    is_justified = above.gapped != below.gapped and below.text[0].islower() and above.right > below.right - above.size
    if LEADER.search(above.text) or ((above.gapped or below.gapped) and not is_justified):
        return True
    if below.text[0] in _BOXES or (above.text[0] in _BOXES and above.right - above.left < 20 * above.size):
        return True
    ended = ends_clause(above.text)
    if _NUMBERED.match(below.text) and (ended or _NUMBERED.match(first.text)):
        return True
    if ended and above is not first and below.left > above.left + 0.8 * below.size:
        return True
    if edge - first.left < 12 * above.size and (below.text[0].isupper() or below.text[0].isdigit()):
        return True  # too narrow for running text: a label, an address or a list
    if RIGHT_TO_LEFT.match(below.text):
        return above.left - below.left > 6 * below.size
    word = _FIRST_WORD.match(below.text)
    word_width = (len(word[0]) + 1 if word else 0) * (below.right - below.left) / len(below.text)
    return edge - above.right > 1.2 * word_width + (1 if ended else 3) * below.size


def vocabulary_of(lines: Iterable[TextLine]) -> set[str]:
    """The words of some lines in lower case, but for those that may be split: at a line's end, or in a heading."""
    text = "\n".join([line.text for line in lines if not line.style.bold]).lower()
    return set(_WORD.findall(_SPLIT_WORD.sub(" ", text)))


def hyphenates(lines: list[TextLine]) -> bool:
    """Whether lines end in a hyphen more often than they would by chance. If there are too few to tell, they may."""
    ends = [line.text[-1] for line in lines if len(line.words) > 5]
    hyphens, letters = ends.count(SOFT_HYPHEN) + ends.count("-"), sum(map(str.isalpha, ends))
    return letters < 60 or hyphens > 0.03 * letters


class Joiner:
    """Joins lines. The document's own words tell whether a hyphen at a line's end belongs to the word."""

    def __init__(self, lines: list[TextLine], survey: Survey) -> None:
        self._lines, self._survey = lines, survey

    @cached_property
    def _words(self) -> frozenset[str]:
        return self._survey.vocabulary | vocabulary_of(self._lines)

    def join(self, lines: list[TextLine], is_heading: bool = False) -> str:
        text = marked_up(lines)
        if is_heading and len({word.font for line in lines for word in line.words}) == 1:
            text = _SPLIT_END.sub(self._mended, text)
        if "://" in text:
            text = _ADDRESS_BREAK.sub(r"\1", re.sub(rf"(https?:\S{{0,300}}){SOFT_HYPHEN}", r"\1-", text))
        if f"{SOFT_HYPHEN}\n" in text or "-\n" in text:
            text = _SPLIT_WORD.sub(self._rejoined, text)
        text = text.replace(SOFT_HYPHEN, "-")
        if "_\n" in text:
            text = _SPLIT_NAME.sub("_", text)
        if not text.isascii():
            text = _LOOSE_ACCENT.sub(_accented, text)
            text = _BREAK_AFTER_DASH.sub("", text)
            if _UNSPACED.search(text):
                text = _UNSPACED_BREAK.sub("", _SPREAD_OUT.sub(lambda run: run[0].replace(" ", ""), text))
        return text.replace("\n", " ")

    def _mended(self, split: re.Match[str]) -> str:
        """An anchor in a page that was printed from HTML can put a space into a heading's last word."""
        start, end = split.groups()
        is_letter = len(end) == 1 and end.islower()
        signs = (start + end).lower() in self._words, start.lower() not in self._words, is_letter
        return start + end if sum(signs) > 1 and start[-1].isupper() == end.isupper() else split[0]

    def _rejoined(self, split: re.Match[str]) -> str:
        start, end = split.groups()
        first, second = start.lower(), end.lower()
        if first + second in self._words and f"{first}-{second}" not in self._words:
            return start + end
        if second in _CONJUNCTIONS:  # left- or right-handed
            return f"{start}- {end}"
        compound = (
            f"{first}-{second}" in self._words
            or (not self._survey.hyphenates and (first in self._words or second in self._words))
            or first in _ALWAYS_HYPHENATED
            or not (start[-1].isalpha() and end[0].isalpha())
            or start[-1].isupper() != end[0].isupper()
            or split.string.endswith("-", 0, split.start())  # state-of-the-art
            or (len(first) > 3 < len(second) and first in self._words and second in self._words)
        )
        return start + "-" * compound + end


def _accented(match: re.Match[str]) -> str:
    accent, letter = match[0][0], match[0][1]
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
