"""The records of data files: the rows and the header of a CSV, and the objects of a JSON text with their paths."""

import functools
import json
import re
from collections import Counter
from itertools import count, groupby, pairwise
from typing import NamedTuple

from ..text.clean import visible
from ..text.markdown import MAX_HEADER_CHARS, Region, clipped

# CSV

_DELIMITERS = ",\t;|"
_SAMPLE_LINES, _SAMPLE_CHARS = 300, 200_000
# Matches up to a quote that its own line does not close.
_CLOSED_QUOTES = re.compile(r'(?:[^"]*+"[^"\n]*+")*+[^"]*+')
_QUOTED = re.compile(r'"[^"]*+"')
_CELL = {each: re.compile(f'[{each}] *+((?:"[^"]*+")*+[^{each}]*+)') for each in _DELIMITERS}
_NUMBER = re.compile(r"-?\d[\d.:/-]*+")
_EMPTY_ROW = re.compile(r"\n(?=[,;\t \r]*+(?:\n|\Z))")


def join_quoted_lines(text: str) -> str:
    """A CSV with a space for each line break inside a field, so that each row is one line at the same offset."""
    parts, copied, at = [], 0, 0
    while (at := next(_CLOSED_QUOTES.finditer(text, at)).end()) < len(text):
        close = text.find('"', at + 1)
        # A stray quote, as in `5" disk`, is not at the edge of a field.
        if close > 0 and all(edge in f'{_DELIMITERS}"\r\n' for edge in text[at - 1 : at] + text[close + 1 : close + 2]):
            parts += [text[copied:at], text[at:close].replace("\n", " ")]
            copied = at = close
        at += 1
    return "".join([*parts, text[copied:]])


def csv_table(lines: str) -> tuple[Region, str]:
    """A CSV's table and its delimiter. The table starts at its header, below any title, comments or notes."""
    sample = lines[:_SAMPLE_CHARS].split("\n")[:_SAMPLE_LINES]
    bare = [_QUOTED.sub("x", line).rstrip("\r") for line in sample]
    data = [line for line in bare if line.strip() and not line.startswith("#")] or [""]
    usual = {each: Counter(line.count(each) for line in reversed(data)).most_common(1)[0] for each in _DELIMITERS}
    delimiter = max(_DELIMITERS, key=lambda each: usual[each][1] if usual[each][0] else 0)
    width = usual[delimiter][0] + (not data[-1].endswith(delimiter))

    def is_header(line: str, following: str) -> bool:
        names = line.split(delimiter)
        filled = sum(bool(name.strip()) for name in names)
        is_comment = line.startswith("#") and (following.startswith("#") or ", " in line or width < 2)
        is_title = filled * 2 < width or (width > 1 and not any(names[1:])) or not following.strip(f"{delimiter} ")
        return len(names) >= width and filled > 0 and not is_comment and not is_title

    first = next((number for number, line in enumerate(bare) if line.strip()), 0)
    number = next((number for number, line in enumerate(bare[:-1]) if is_header(line, bare[number + 1])), first)
    start = sum(map(len, sample[:number])) + number
    if _is_row(sample[number:], delimiter):
        return Region(start, len(lines), "", rows_start=start), delimiter
    header = clipped(sample[number].rstrip(), MAX_HEADER_CHARS)
    return Region(start, len(lines), header, rows_start=lines.find("\n", start) + 1 or len(lines)), delimiter


def _is_row(lines: list[str], delimiter: str) -> bool:
    """Whether the first line is data. A header's numbers count up, or else are neither first nor repeated below."""
    first, *rows = (cells(line, delimiter) for line in lines)
    numbers = [float(name) for name in first if name.isdecimal()]
    if not any(map(_NUMBER.fullmatch, first)) or {high - low for low, high in pairwise(numbers)} == {1}:
        return False
    recurs = (name and name == cell for row in rows if row != first for name, cell in zip(first, row, strict=False))
    return bool(_NUMBER.fullmatch(first[0])) or any(recurs)


def cells(row: str, delimiter: str) -> list[str]:
    """The cells of a row of a CSV or a Markdown table, for comparing and naming them."""
    if delimiter == "|" or '"' not in row:
        return [cell.strip(' \r"') for cell in row.replace("\\|", " ").split(delimiter)]
    return [cell.strip(' \r"') for cell in _CELL[delimiter].findall(delimiter + row)]


@functools.lru_cache
def column_names(header: str, delimiter: str) -> tuple[str, ...]:
    return tuple(name and f'"{name}"' for name in cells(header.partition("\n")[0], delimiter))


def count_rows(lines: str, table: Region) -> int:
    """The rows below a table's header that are not empty."""
    span = max(table.rows_start - 1, 0), table.end
    return lines.count("\n", *span) + (not table.rows_start) - sum(1 for _ in _EMPTY_ROW.finditer(lines, *span))


# JSON

#: A larger object or list is not one record: its members are.
MAX_RECORD_CHARS = 12_000
_MAX_DEPTH = 8
#: The plain values of an object belong together, unless it has so many keys that it is a dictionary.
_MAX_FIELDS = 50
_JSON_START = re.compile(r'\s*+(?=\{\s*+"|\[\s*+(?:[\[{"]|-?[\d.]++\s*+,))')
_JSON_LINES = re.compile(r"\s*+[\[{].*[\]}][ \t\r]*+\n\s*+[\[{]")
_ELEMENT = re.compile(r"[\s,]*+()(?=[^\]])")
_KEY = re.compile(r'[\s,]*+("(?:[^"\\]++|\\.)*+")\s*+:\s*+')
_FIELD = re.compile(r'(?:("[^"]*+")\s*+:[\s\[]*+)?(?:"([^"]*+)"(?!\s*+:)|([-+.\w∅]++))|"[^"]*+"')
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|u[\da-fA-F]{4}|[\\nrt/\"])")
_STAND_INS = str.maketrans('"\n\0', "”  ")  # for what would end a string or a record
_decode = json.JSONDecoder(strict=False).raw_decode


class JsonRecord(NamedTuple):
    start: int
    end: int
    path: str
    is_plain: bool = False  # a string, a number, or a list of them


def is_json(text: str) -> bool:
    return bool(_JSON_START.match(text))


def is_json_lines(text: str) -> bool:
    return is_json(text) and bool(_JSON_LINES.match(text))


def json_records(text: str) -> list[JsonRecord]:
    """The records of a JSON text in order, as far as it is valid."""
    return _members(text, len(text) - len(text.lstrip()), "$", _MAX_DEPTH)


def count_records(text: str) -> Counter[str]:
    """How many lines a JSON Lines text has, or how many records each outermost list of a JSON text has, by its path."""
    if is_json_lines(text):
        return Counter({"": sum(1 for line in text.split("\n") if line.strip())})
    elements = {record.path.partition("]")[0] for record in json_records(text) if "[" in record.path}
    return Counter(clipped(element.rpartition("[")[0], 60) for element in sorted(elements))


def _members(text: str, start: int, path: str, depth: int) -> list[JsonRecord]:
    in_list, at = text[start] == "[", start + 1
    records: list[JsonRecord] = []
    for index in count():
        if not (member := (_ELEMENT if in_list else _KEY).match(text, at)):
            break
        name = f"{path}[{index}]" if in_list else f"{path}.{member[1][1:-1][:200]}"
        can_open = depth > 0 and text.startswith(("[", "{"), member.end())
        try:
            value, at = _decode(text, member.end())
        except (ValueError, RecursionError):  # the text may have been cut off inside it
            return records + (_members(text, member.end(), name, depth - 1) if can_open else [])
        if can_open and _holds_records(value, at - member.end(), len(text)):
            records += _members(text, member.end(), name, depth - 1)
        else:
            records.append(JsonRecord(member.start(1), at, name, not in_list and not isinstance(value, dict)))
    if in_list or index > _MAX_FIELDS:
        return records
    runs = [(is_plain, list(run)) for is_plain, run in groupby(records, lambda record: record.is_plain)]
    return [each for plain, run in runs for each in ([JsonRecord(run[0].start, run[-1].end, path)] if plain else run)]


def _holds_records(value: object, size: int, total: int) -> bool:
    """Whether a value is a collection: a large one, a list of objects, or a wrapper that is most of the text."""
    if size > MAX_RECORD_CHARS or (isinstance(value, list) and value and isinstance(value[0], dict | list)):
        return True
    members = value.values() if isinstance(value, dict) and size * 2 > total else ()
    return any(isinstance(member, dict) or _holds_records(member, 0, total) for member in members)


def fields(record: str) -> tuple[tuple[str, ...], list[str]]:
    """The keys and the values of a `searchable` record. Each value comes twice: alone, and as written after its key."""
    keys, values = [""], [""]
    for field in _FIELD.finditer(record):
        keys += [field[1] or keys[-1]] * 2
        values += [field[2] or field[3], field[0].strip('"')]
    return tuple(keys), values


def searchable(text: str) -> str:
    """JSON without escapes. An empty string becomes a sign, so that a phrase can hold it."""
    if "\\" in text:
        text = _ESCAPE.sub(lambda escape: _unescaped(escape[0]).translate(_STAND_INS), text)
    return text.replace('""', "∅")


def readable(text: str) -> str:
    """JSON with the `\\u` escapes of visible characters outside ASCII written out. Its meaning is the same."""

    def write(escape: re.Match[str]) -> str:
        character = _unescaped(escape[0])
        return character if not character.isascii() and character.isprintable() and visible(character) else escape[0]

    return _ESCAPE.sub(write, text)


@functools.lru_cache(8192)
def _unescaped(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))
