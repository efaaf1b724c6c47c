"""A window of a text: from an offset, or from the place that a URL's fragment names."""

import re
from itertools import islice
from typing import Any
from urllib.parse import unquote

from ..text.clean import one_line, shorten
from ..text.markdown import Region, blank_targets
from . import records
from .structure import DocumentText, Structure

#: A window opens at the start of its target's line, if that is this near.
_MAX_LEAD_CHARS = 600
#: A window at a fragment stops at a section's end, unless the section is nearly empty or little of the page is left.
_MIN_SECTION_CHARS, _MIN_LEFT_CHARS = 300, 3000
# A window gives the number of rows of a few tables: those that it cuts, or that are too long to count by eye.
_MAX_COUNTED_TABLES, _MIN_COUNTED_ROWS = 5, 20

#: The fields of a `Page` that a view sets.
Fields = dict[str, Any]


def window(page: DocumentText, start: int, fragment: str, max_chars: int, verbatim: bool) -> Fields:
    """A worker's job. A fragment takes the place of `start`, and may name a line only in `verbatim` text."""
    structure = Structure(page)
    fields: Fields = {"outline": structure.outline}
    section_end = None
    if fragment:
        name, target = shorten(one_line(unquote(fragment)), 100), _locate(structure, fragment, verbatim)
        if target is None or (target and target >= len(page.text)):
            note = f"#{name} was not found in the text, so it opens at the top."
            if structure.page_marks:
                note += f" The last page{' read so far' * page.growing} is {structure.page_marks[-1].number}."
        else:
            line = page.text.rfind("\n", 0, target) + 1
            start = line if target - line <= min(max_chars // 4, _MAX_LEAD_CHARS) else target
            note = f"It opens at #{name}. For the text before, leave that out of the URL." if start else ""
            fields["fragment"], section_end = name, _section_end(structure, fragment, start)
        fields["notes"] = (note,) if note else ()
    end = min(start + max_chars, len(page.text))
    if end < len(page.text):  # end between blocks if that fills at least half of the window
        ends = [each for each in structure.block_ends(start + max_chars // 2, end) if each > start]
        end = ends[-1] if ends else structure.last_break(start, end)
    if section_end and section_end > start + max_chars:
        fields["notes"] += (f"That part ends at character {section_end}.",)
    elif section_end and (end < len(page.text) or section_end + _MIN_LEFT_CHARS <= end):
        end = section_end
    return fields | cut(structure, start, end) | {"table_rows": _table_rows(structure, start, end)}


def cut(structure: Structure, start: int, end: int) -> Fields:
    lead_in = (structure.page_mark(start), structure.opening(start), structure.group_row(start))
    return {
        "content": structure.text[start:end],
        "start": start,
        "next_start": max(start, end) if end < len(structure.text) or structure.page.growing else None,
        "lead_in": "".join(f"{line}\n" for line in lead_in if line),
        "lead_out": structure.closing(end),
    }


def _table_rows(structure: Structure, start: int, end: int) -> tuple[tuple[str, int], ...]:
    """The name and the number of rows of the tables that start in a window."""
    if structure.is_json and not start:
        return tuple(records.count_records(structure.text).most_common(_MAX_COUNTED_TABLES))

    def name(table: Region) -> str:
        titles = structure.titles_at(table.start + 1)
        return shorten(one_line(titles[-1].text.lstrip("#")), 60) if titles else ""

    sizes = {each: records.count_rows(structure.lines, each) for each in structure.tables if start <= each.start < end}
    counted = [each for each in sizes if sizes[each] >= _MIN_COUNTED_ROWS or each.end > end or structure.is_data]
    return tuple((name(table), sizes[table]) for table in counted[-_MAX_COUNTED_TABLES:])


# Fragments

PAGES = re.compile(r"(?i)(?:^|&)\s*(?:pages?|pp?\.?)[\s=:_-]*0*(\d{1,9})(?:\s*[-–]\s*0*(\d{1,9}))?\s*(?:&|$)")
_LINE = re.compile(r"(?i)L(\d{1,9})(?:C\d+)?(?:-L?\d+(?:C\d+)?)?")
_START = re.compile(r"(?i)start=(\d{1,9})")
# A text fragment is written `text=[prefix-,]start[,end][,-suffix]`.
_QUOTATION = re.compile(r"(?i)(?:^|[&#]|:~:|%3A(?:~|%7E)%3A)text=(?:([^,&]*)-,)?([^,&]*)(?:,-([^,&]*))?")
# A word, or one character of a script that may have no spaces.
_PIECE = re.compile(r"[a-zA-Z0-9]+|[^\W_]")
# A heading's number, such as "1.5.2" or "Section 3.", and its words.
_NUMBERED = re.compile(r"(?i)(?:(?:section|chapter|§|第)[\s_-]*)?(\d+(?:\.\d+)*)\.?\s*[章节]?(.*)")


def _section_end(structure: Structure, fragment: str, start: int) -> int | None:
    """Where the pages or the section that open at `start` end. Nearly empty ones are joined by the next."""
    if structure.page_marks and (pages := PAGES.search(unquote(fragment))):
        ends = [mark.start for mark in structure.page_marks if mark.number > int(pages[2] or pages[1])]
    else:
        level = next((heading.level for heading in reversed(structure.headings) if heading.start <= start), 0)
        ends = [heading.start for heading in structure.headings if heading.level <= level]
    return next((end for end in ends if end >= start + _MIN_SECTION_CHARS), None)


def _locate(structure: Structure, fragment: str, verbatim: bool) -> int | None:
    """The offset of what a fragment names, or None."""
    for prefix, words, suffix in _QUOTATION.findall(fragment)[:5]:
        # Only words are compared, so that Markdown's marks and link targets do not stand in the way.
        text = blank_targets(structure.text)
        for pattern in (f"{_words(prefix)}({_words(words)}){_words(suffix)}", f"({_words(words)})"):
            if _words(words) and (found := re.search(f"(?i)(?<![a-z0-9](?=[a-z0-9])){pattern}", text)):
                return found.start(1)
    written = _QUOTATION.split(fragment)[0].rpartition("#")[2]  # a model may join a link's fragment to another
    name, anchors = unquote(written).strip().removeprefix("nameddest="), structure.page.anchors
    page = pages[1] if (pages := PAGES.search(name)) else ""
    if key := next((key for key in (written, name, f"page={page}") if key in anchors), None):
        return anchors[key]
    if page and structure.page_marks:
        return next((mark.start for mark in structure.page_marks if mark.number == int(page)), None)
    if offset := _START.fullmatch(name):
        return int(offset[1])
    if verbatim and (line := _LINE.fullmatch(name)):
        starts = (match.start() for match in re.finditer(r"(?m)^(?!\Z)", structure.text))
        return next(islice(starts, max(int(line[1]) - 1, 0), None), None)
    return next(iter(_places_like(structure, name)), None) if _slug(name) else None


def _words(quoted: str) -> str:
    """A pattern for these words, with anything but letters after each."""
    return "".join(rf"{piece}(?!(?<=[a-z0-9])[a-z0-9])[\W_]*+" for piece in _PIECE.findall(unquote(quoted)))


def _places_like(structure: Structure, name: str) -> list[int]:
    """The ids and headings that a name may mean, best first. Only letters and digits are compared."""
    slug, headings = _slug(name), [(heading.title, heading.start) for heading in structure.headings]
    places = [at for each, at in [*structure.page.anchors.items(), *headings] if _slug(each) == slug]
    # "1.5.2 Load hooks" is named by its number alone, or by its words alone.
    number = asked[1] if (asked := _NUMBERED.fullmatch(name)) and not asked[2] else None
    numbered = [(parts, at) for title, at in headings if (parts := _NUMBERED.fullmatch(title))]
    places += [at for parts, at in numbered if parts[1] == number or _slug(parts[2]) == slug]
    if repeated := re.fullmatch(r"(.+)-(\d{1,4})", name):  # on GitHub, `usage-1` is the second heading "Usage"
        places += [at for title, at in headings if _slug(title) == _slug(repeated[1])][int(repeated[2]) :]
    return [*places, 0] if slug == "top" else places


def _slug(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
