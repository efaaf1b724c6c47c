"""Finds every row, record or paragraph that holds a phrase or a word.

The text is cut into records, and each becomes one line of a copy in lower case and without Markdown. A phrase is one
regular expression over that copy, so a large file is never cut into words.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import accumulate, combinations, filterfalse, islice, pairwise, repeat, takewhile, zip_longest
from typing import NamedTuple, Self
from unicodedata import normalize

from ..text.markdown import Region, without_targets
from ..text.scripts import SENTENCE_END, SPACED, ends_sentence
from . import records
from .structure import Structure
from .words import fold, language_of, stemmer, traditional_forms, unaccented

#: A longer paragraph counts as several.
_MAX_PARAGRAPH_CHARS = 2000
#: A paragraph or a code block up to this long is shown whole. Of a longer paragraph, only the matching sentences are.
_SHORT_BLOCK_CHARS = 600
_MAX_WORDS = 32

_QUOTES = "\"'“”„«»「」『』"
_QUOTED = re.compile(
    r'"([^"“”]*+(?:“[^"”]*+”[^"“”]*+)*+)["”]|[“„”]([^“”"]*+)[”“"]|«([^»]*+)»|「([^」]*+)」|『([^』]*+)』'
)
_SINGLE_QUOTED = re.compile(r"(?<![^\s-])['‘](.+?)['’](?!\S)")
_KEY_AND_VALUE = re.compile(r'"([^"]++)"\s*+[:=]\s*+(?:"([^"]++)"|(-?[\w.]++|""|\[\]|\{\}))')
_WORD_EDGES = ".,;:!?¿¡()[]{}<>\"'“”‘’`*|"
_BETWEEN_WORDS = re.compile(r"[\s，。、；：！？（）]+")
_NOT = re.compile(r"(?<![A-Za-z\d-])(?:[-−－]|(?:AND )?NOT)[\s(（]*+$")
_OR = re.compile(r"\s*+(?:OR|or|或者?)\s*+")
#: Short words in capitals, such as NO, US and WHO, are codes that an ordinary word may be mistaken for.
_CODE = re.compile(r"[A-Z]{1,4}")


class FindQuery(NamedTuple):
    #: The quoted parts that a match holds. A part is one phrase, or several that OR joins.
    parts: list[tuple[str, ...]]
    #: The quoted phrases after a minus sign.
    excluded: list[str]
    #: The words outside quotation marks.
    words: list[str]

    @classmethod
    def parse(cls, text: str, in_json: bool) -> Self:
        """Single quotes are apostrophes too, so they count only in a query that starts with one."""
        text = text.replace('\\"', '"').replace("＂", '"')
        if in_json:  # `"paid": true` is one phrase, since every record has the key
            text = _KEY_AND_VALUE.sub(lambda pair: f'"{pair[1]}: {pair[2] or records.searchable(pair[3])}"', text)
        quoted = _SINGLE_QUOTED if text.startswith(("'", "‘")) and not _QUOTED.search(text) else _QUOTED
        parts, excluded, unquoted, at = list[list[str]](), list[str](), "", 0
        group: list[str] = []
        for found in quoted.finditer(text):
            if operator := _NOT.search(text, at, found.start()):
                group = excluded
            elif not (operator := _OR.fullmatch(text, at, found.start()) if group else None):
                parts.append(group := [])
            group += filter(None, [found[found.lastindex or 0].strip()])
            unquoted, at = f"{unquoted}{text[at : (operator or found).start()]} ", found.end()
        written = _BETWEEN_WORDS.split(unquoted + text[at:])
        words = [word for each in written if (word := each.strip(_WORD_EDGES))] or filter(None, written)
        distinct = dict.fromkeys(tuple(part) for part in parts if part)
        return cls(list(distinct), excluded, list(dict.fromkeys(words))[:_MAX_WORDS])


_EMPHASIS = re.compile(r"([*~])(?<!\d.)(\1{0,2}+)(?=[^\s*])([^*~\0]++)(?<=\S)\1\2")
_ESCAPE, _LINE_MARK = re.compile(r"\\(?=[^\w|]|_)"), re.compile(r"\n(?:#{1,6} |<!-- page \d+ -->)")
_ALIKE = {
    "，": "、",  # normalising would make it an ASCII comma, which groups digits and separates cells
    "İ": "i",
    **dict.fromkeys("’‘ʼ", "'"),
    **dict.fromkeys("‐‑‒–—−", "-"),
    **{sign: f" {sign}" for sign in "™¹²³⁴⁵⁶⁷⁸⁹¼½¾"},  # each becomes letters or digits, and must not join a word
}


def _lowered(text: str) -> str:
    """In lower case, with one form of each character, and with accents apart from their letters."""
    if text.isascii():
        return text.lower()
    lines = text.split("\n")  # ASCII is many times faster, and most lines are ASCII even if the text is not
    others = "\n".join(filterfalse(str.isascii, lines))
    for old, new in _ALIKE.items():
        others = others.replace(old, new)
    folded = iter(normalize("NFKD", others).casefold().split("\n"))
    return "\n".join([line.lower() if line.isascii() else next(folded) for line in lines])


def _unmarked(text: str) -> str:
    """Like `_lowered`, and without Markdown."""
    words = _LINE_MARK.sub("\n", f"\n{without_targets(text)}")[1:]
    if "*" in words or "~" in words:  # far quicker than the search that it may spare
        words = _EMPHASIS.sub(r"\3", words)
    return _lowered(_ESCAPE.sub("", words).replace("<br>", " ").replace("`", ""))


_MARKS = f"\\*_`~^[]>{_QUOTES}"  # these may stand between the words of a phrase
_WORD = re.compile(f"[{SPACED}]++")
_TOKEN = re.compile(rf"(\s*+)(?:(\d++(?:[.,:/-]\d++)++|[{SPACED}_]++(?:'[{SPACED}]++)*+)|([^\s{_QUOTES}]))")
# An accent, or the end of a Korean or Japanese syllable.
_REST_OF_CHARACTER = "[\u0300-\u036f\u11a8-\u11ff\u3099\u309a]"
_BLOCK_START = r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) |#|\||```|~~~|<!--|\r?$)"
_SEVERAL_LINES = re.compile(rf"(?m)\n(?![ \t>]*+(?:#|\||```|~~~|<!--|\r?$))(.*+(?:\n(?!{_BLOCK_START}).*+)++)")
_SENTENCE_END, _LINE_END, _LINE_ENDS = map(re.compile, (SENTENCE_END, "\n", "\n[\r\n]*+"))

#: For each phrase or word of a query that is a whole cell of a row, the names of the columns in which it is.
Columns = tuple[tuple[str, ...], ...]


class Hits(NamedTuple):
    """Where one phrase or word is."""

    regex: re.Pattern[str]
    #: How often each record holds it, by the record's number, in page order.
    counts: Counter[int]
    #: Each way in which the copy writes it.
    forms: set[str]


_NO_HITS = Hits(re.compile("(?!)"), Counter(), set())


class Matcher:
    """The numbered records of one text. With `as_written`, its Markdown and link targets are searched too."""

    def __init__(self, structure: Structure, as_written: bool = False) -> None:
        self._structure, text = structure, structure.lines
        self._fold_query = _lowered if as_written else _unmarked
        self._fold = self._fold_query if structure.syntax == "markdown" else _lowered
        if structure.is_json:
            self._fold = lambda text: _lowered(records.searchable(text))
        self._paths: dict[int, str] = {}
        #: Whether commas part its cells, so that none groups the digits of a number.
        self.has_commas = structure.syntax == "csv" or structure.is_json
        self._by_lines = structure.syntax == "csv" or (structure.is_json and records.is_json_lines(text))
        if self._by_lines:
            self.starts, self._copy = [*_line_starts(text)[:-1], len(text)], self._fold(text)
        else:
            found = records.json_records(text) if structure.is_json else []
            self._paths = {record.start: record.path for record in found}
            # What lies between JSON's records, such as the key of a collection, is searched too.
            edges = [0, *self._paths, *(record.end for record in found)] if found else _block_starts(structure)
            self.starts = sorted(dict.fromkeys([*edges, len(text)]))
            # A NUL, which no document has, parts the records. Their line breaks stay until the Markdown has been read.
            joined = self._fold("\n\0\n".join([text[start:end].rstrip() for start, end in pairwise(self.starts)]))
            self._copy = joined.replace("\n", " ").replace(" \0 ", "\n")
        #: Each table, by the number of its header.
        self.headers = {self.number_at(table.start): table for table in structure.tables if table.opening}

    @cached_property
    def _line_starts(self) -> list[int]:
        return _line_starts(self._copy)

    def number_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def rows_of(self, table: Region) -> range:
        return range(bisect_left(self.starts, table.rows_start), bisect_left(self.starts, table.end))

    def is_row(self, number: int) -> bool:
        table = self._structure.region_at(self.starts[number] + 1)
        if table is None:  # a line of JSON Lines is a row too
            return self._by_lines and self._structure.is_json
        return not table.closing and number not in self.headers

    def titles_over(self, number: int) -> list[int]:
        return [self.number_at(title.start) for title in self._structure.titles_at(self.starts[number] + 1)]

    def path_of(self, number: int) -> str:
        return self._paths.get(self.starts[number], "")

    # Searching

    def phrase(self, *phrases: str, limit: int | None = None) -> Hits:
        """Any of these phrases: its words in order, whatever their case, spacing, Markdown or Chinese script."""
        pattern = "|".join(filter(None, map(self._pattern, phrases)))
        return self._search(pattern, limit) if pattern else _NO_HITS

    def _pattern(self, phrase: str) -> str:
        tokens = _TOKEN.findall(self._fold_query(phrase))
        # A phrase may run on into the next paragraph, as it does at the end of a PDF's page, but not into the next row.
        space = r"[^\S\n]" if self.has_commas else r"[^\S\n]|(?<!\|)\n"
        pattern, after_word = "", False
        for spaced, word, other in tokens:
            if not pattern:
                pattern = self._word_start(word) if word else _any_form(other)
            else:
                mark = f"[{re.escape(_MARKS.replace((word or other)[0], ''))}]"
                gap = rf"{space}|\|" if spaced and other != "|" and self._structure.syntax == "markdown" else space
                if after_word and word:  # only between two words must there be a gap
                    pattern += f"{mark}*+(?:{gap})"
                pattern += f"(?:{mark}|{gap})*+"
                pattern += re.escape(word) or _any_form(other)
            after_word = bool(word)
        end = self._word_end() if after_word else r"(?!(?<=\d\.)\d)"  # "$5." is not in "$5.50"
        return pattern and pattern + end

    def word(self, word: str) -> Hits:
        """A word with any accents and any ending."""
        if not (_WORD.fullmatch(_lowered(word)) and not re.search(r"\d", word)):
            return self.phrase(word)
        plain, root = unaccented([fold(word), *self._stem([fold(word)])])
        return self.starting(
            ("" if self._copy.isascii() else "[\u0300-\u036f]*+").join(_shared_start([plain, root]) or plain),
            lambda form: unaccented([form]) == [plain] or unaccented(self._stem([fold(form)])) == [root],
        )

    def starting(self, start: str, accepts: Callable[[str], bool] = bool) -> Hits:
        """The words whose start matches a pattern."""
        forms = list(filter(accepts, set(re.findall(rf"{start}[{SPACED}]{{0,40}}+", self._copy))))
        shared = _shared_start(forms)
        endings = "|".join(form.removeprefix(shared) for form in forms)
        return self._search(f"{self._word_start(shared)}(?:{endings}){self._word_end()}") if forms else _NO_HITS

    @cached_property
    def _stem(self) -> Callable[[list[str]], list[str]]:
        return stemmer(language_of(self._structure.page.language, fold(self._copy[:3000]))) or list

    def _word_start(self, letters: str) -> str:
        """Letters that are not inside a word, a name or a number. The test comes after them, which is far faster."""
        before = [f"[{SPACED}]", r"[a-z\d]_", r"\d\.(?=\d)", *[r"\d,(?=\d{3})"] * (not self.has_commas)]
        return re.escape(letters) + "".join(f"(?<!{each}.{{{len(letters)}}})" for each in before)

    def _word_end(self) -> str:
        after = [f"_*+[{SPACED}]", r"(?<=\d)\.\d", *[r"(?<=\d),\d{3}"] * (not self.has_commas)]
        return f"(?!{'|'.join(after)})"

    def _search(self, pattern: str, limit: int | None = None) -> Hits:
        regex = re.compile(f"({pattern})(?!{_REST_OF_CHARACTER}){'.*' * self._by_lines}")  # a row counts once
        found = list(islice(regex.finditer(self._copy), limit))
        starts = [0, *map(re.Match.start, found)]
        numbers = accumulate(map(self._copy.count, repeat("\n"), starts, starts[1:]))
        return Hits(regex, Counter(numbers), {each[1] for each in found})

    def in_capitals(self, numbers: Iterable[int], parts: Iterable[Sequence[str]], edge: str = "[A-Za-z]") -> set[int]:
        """The matches that are left if each code must be in capitals, with no `edge` character on either side."""
        text, starts = self._structure.text, self.starts
        for part in parts:
            if codes := list(filter(_CODE.fullmatch, part)):
                holds = re.compile("|".join(f"{code}(?<!{edge}{code})(?!{edge})" for code in codes)).search
                others = self.phrase(*filterfalse(_CODE.fullmatch, part)).counts
                numbers = [at for at in numbers if at in others or holds(text, starts[at], starts[at + 1])]
        return set(numbers)

    # One match

    def span(self, number: int, parts: Sequence[Hits]) -> tuple[int, int]:
        """What to show of a paragraph: only the matching sentences if it is long, and the next if a phrase runs on."""
        text, (start, end) = self._structure.text, self.starts[number : number + 2]
        low, high = self._line_starts[number : number + 2]
        nearby = (found for part in parts for found in part.regex.finditer(self._copy, low, high + _SHORT_BLOCK_CHARS))
        if reach := next((found.end() for found in nearby if found.start() < high < found.end()), None):
            return start, self.starts[bisect_left(self._line_starts, reach)]
        if end - start <= _SHORT_BLOCK_CHARS or not parts:
            return start, end
        cuts = sorted({start, end, *(each.end() for each in _SENTENCE_END.finditer(text, start, end))})
        sentences = [self._fold(text[low:high]) for low, high in pairwise(cuts)]
        holders = [[at for at, each in enumerate(sentences) if part.regex.search(each)] for part in parts]
        if not (rarest := min(holders, key=len)):
            return start, end
        kept = [*rarest, *(min(each, key=lambda at: abs(at - rarest[0])) for each in holders)]
        return cuts[min(kept)], cuts[max(kept) + 1]

    def with_explanation(self, number: int, room: int) -> tuple[int, int] | None:
        """A code block, such as an error message, and the paragraph on either side that tells its cause or its cure."""
        structure, starts = self._structure, self.starts
        code = structure.region_at(starts[number] + 1)
        if not (code and code.closing and starts[number] <= code.start < code.end <= starts[number + 1]):
            return None

        def is_prose(at: int) -> bool:
            return 0 <= at < len(starts) - 1 and structure.text[starts[at]] not in "#<|`~"

        start, end = starts[number - is_prose(number - 1)], starts[number + 1 + is_prose(number + 1)]
        return (start, end) if end - start <= room else None

    def hit(self, start: int, end: int, part: Hits) -> int:
        """Where the first hit ends in a stretch of the text. The copy has other offsets, so this bisects."""
        text = self._structure.text
        return bisect_left(range(end), True, start, key=lambda at: bool(part.regex.search(self._fold(text[start:at]))))

    def filled_cells(self, numbers: Sequence[int], parts: Sequence[Hits]) -> dict[int, Columns]:
        """The columns that the parts fill, for each of these records in which one fills a whole cell."""
        fills = {form: range(at, at + 1) for at, part in enumerate(parts) for form in part.forms}
        for low, high in combinations(range(len(parts)), 2):  # words may fill a cell together, as "united states" does
            fills[" ".join(min(part.forms, key=len) for part in parts[low : high + 1])] = range(low, high + 1)

        @cache  # most rows are alike
        def columns(names: tuple[str, ...], filled: tuple[range | None, ...]) -> Columns:
            cells = [(name, each) for name, each in zip_longest(names, filled, fillvalue="") if each]
            by_part = (dict.fromkeys(name for name, each in cells if at in each) for at in range(len(parts)))
            return tuple(map(tuple, filter(None, by_part)))

        structure, starts, found = self._structure, self._line_starts, dict[int, Columns]()
        for number in numbers:
            line = self._copy[starts[number] : starts[number + 1] - 1]
            if structure.is_json:
                names, cells = records.fields(line)
            elif fills.keys().isdisjoint(cells := records.cells(line, structure.delimiter)):
                continue
            else:
                names = records.column_names(structure.opening(self.starts[number] + 1), structure.delimiter)
            found[number] = columns(names, tuple(map(fills.get, cells)))
        return found


def _shared_start(words: list[str]) -> str:
    return "".join(letters[0] for letters in takewhile(lambda each: len(set(each)) == 1, zip(*words, strict=False)))


def _line_starts(text: str) -> list[int]:
    return [0, *map(re.Match.end, _LINE_END.finditer(text)), len(text) + 1]


def _block_starts(structure: Structure) -> list[int]:
    """Where each paragraph, row, header, short code block, or other line starts."""
    text = _SEVERAL_LINES.sub(lambda block: f"\n{_unwrapped(block[1])}", f"\n{structure.text}")[1:]
    lines = [0, *map(re.Match.end, _LINE_ENDS.finditer(text)), len(text)]
    cuts, joined = [table.end for table in structure.tables], set[int]()
    for region in structure.regions:
        if not region.closing or region.end - region.start <= _SHORT_BLOCK_CHARS:
            end = region.end if region.closing else region.rows_start
            joined.update(lines[bisect_right(lines, region.start) : bisect_left(lines, end)])
    for start, end in pairwise(lines):
        while end - start > _MAX_PARAGRAPH_CHARS and not structure.in_table(start + 1):
            cuts.append(start := structure.last_break(start, start + _MAX_PARAGRAPH_CHARS))
    return [*filterfalse(joined.__contains__, lines), *cuts]


def _unwrapped(block: str) -> str:
    """A paragraph of prose on one line. The lines of a log or a list stay apart."""
    if len(block) > _MAX_PARAGRAPH_CHARS or not (ends_sentence(block.rstrip("\r*_")) or block.rstrip().endswith(":")):
        return block
    return block if all(ends_sentence(line.rstrip()) for line in block.split("\n")) else block.replace("\n", " ")


def _any_form(character: str) -> str:
    """A pattern for a character in either Chinese script, or for a comma of either width."""
    return "[,、]" if character in ",、" else f"[{re.escape(traditional_forms(character))}]"
