"""`find`: lists the matches of a query, or selects the passages that answer it, and counts what it leaves out."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, islice, product
from typing import NamedTuple

from ..errors import FetchError
from ..text.clean import shorten
from ..text.markdown import Region, clipped, line_above
from . import records
from .excerpts import Budget, Candidates, Excerpts, Judged, select
from .matches import FindQuery, Match, Matcher, Pattern
from .split import PASSAGE_CHARS, Passage, passage_at, split
from .structure import DocumentText, Structure, Title
from .window import Fields
from .words import COMMON_WORDS, UNSPACED_RUN, fold, words_in

#: Prose up to this long comes whole for words without quotation marks.
SHORT_PAGE_CHARS = 6000
#: The room for what is nearest to a phrase that is not there.
NEAREST_CHARS = 1400
_MAX_NEAR_WORDS, _MAX_NEAR_ROWS = 6, 1000
_NEAR_SHARE = 0.7  # of the score of the nearest row
#: To rank a longer text would take far more time than it took to learn that the phrase is not there.
_MAX_RANKED_FOR_NEAREST = 500_000
_MAX_LINES_UP = 500
_MAX_NAMED_COLUMNS, _MIN_EXPLAINED_ROWS = 4, 10
_LONG_NUMBER = re.compile(r"(?<![\d.,])[1-9](?:\d{0,2}(?:,\d{3}){1,6}|\d{3,20})(?!\d)")


class Found(NamedTuple):
    """These are fields of a `Page`."""

    content: str
    matched: bool
    matches: int
    matches_shown: int = 0
    next_start: int | None = None
    notes: tuple[str, ...] = ()
    #: The offset from which the text was searched.
    start: int = 0


def find(page: DocumentText, words: str, start: int, max_chars: int, judged: Judged) -> Fields | list[str]:
    """`start` is an offset to search from, or the `next_start` of the same find."""
    structure = Structure(page)
    if isinstance(found := _Find(structure, words, start, max_chars).run(judged), list):
        return found
    fields = found._asdict() | {"find": words, "outline": structure.outline}
    if page.growing and found.next_start is None:
        fields["next_start"] = max(start, len(page.text))
    return fields


class _Find:
    """One call. Matches come best first, so an offset alone cannot always say which have been shown.

    Then `next_start` is past the end of the text: a multiple of its length for the number shown, plus the offset that
    the search began at.
    """

    def __init__(self, structure: Structure, words: str, start: int, max_chars: int) -> None:
        self._structure, self._words, self._max_chars = structure, words, max_chars
        self._matcher = Matcher(structure)
        self._query = FindQuery.parse(words, self._matcher.is_json)
        self._step = len(structure.text) + 1
        turns, self._start = (0, start) if structure.page.growing else divmod(start, self._step)
        self._continues, self._skip = turns > 0, max(turns - 1, 0)
        self._is_data = structure.is_data or self._matcher.is_json
        self._notes: list[str] = []
        self._tables_shown: set[Region] = set()
        self._all = self._all_matches()
        self._matches = [match for match in self._all if match.end > self._start]
        if self._continues and self._skip >= len(self._matches):
            raise FetchError(
                f"start={start} is past the end; the page has {len(structure.text)} characters.", "invalid"
            )

    def run(self, judged: Judged) -> Found | list[str]:
        if self._query.phrases or (self._is_data and (self._all or not judged)):
            return self._listed(self._best_first()) if self._all else self._nearest()
        if len(self._structure.text) <= min(SHORT_PAGE_CHARS, self._max_chars) and not (self._start or self._continues):
            matched = bool(self._all) or self._candidates(self._max_chars).matched
            return Found(self._structure.text, matched, len(self._all), len(self._all))
        if self._all and (self._structure.page.growing or all(match.kind == "row" for match in self._all)):
            return self._listed(self._best_first())
        return self._ranked(judged)

    # Which rows, records and passages match

    def _all_matches(self) -> list[Match]:
        phrases, words = self._query
        matches = self._holding(phrases or words)
        if phrases and not matches and "](" in self._structure.text:  # the phrase may be part of an address
            words_only, self._matcher = self._matcher, Matcher(self._structure, in_targets=True)
            if not (matches := self._holding(phrases)):
                self._matcher = words_only
        if self._is_data and not (phrases or matches):
            matches = self._holding_with_titles([part for word in words for part in re.split("[=:]", word) if part])
        # A header is shown above its table's matching rows, and is not one of them.
        tables = self._tables_with_rows(matches) if any(match.kind == "header" for match in matches) else set()
        return [match for match in matches if match.kind != "header" or self._table_named_by(match) not in tables]

    def _tables_with_rows(self, matches: list[Match]) -> set[Region | None]:
        return {self._structure.region_at(match.start) for match in matches if match.kind == "row"}

    def _holding_with_titles(self, words: list[str]) -> list[Match]:
        """Of "population of India", the first word may be in a table's header or titles. Only such tables count."""
        rest, matches = self._row_words(words), list[Match]()
        if rest != self._query.words and (matches := self._holding(rest)):
            held = {table: len(above & set(map(fold, words))) for table, above in self._words_above.items()}
            most = max(held.values(), default=0)
            if min(held.values(), default=0) < most:
                matches = [match for match in matches if held.get(self._structure.region_at(match.hit + 1)) == most]
            if matches and rest != words:
                self._notes.append(f"Rows were matched on these words only: {shorten(' '.join(rest), 200)}.")
        return matches

    @cached_property
    def _words_above(self) -> dict[Region | None, set[str]]:
        """The words of each table's header and titles."""
        above: dict[Region | None, set[str]] = {}
        for table in self._structure.tables:
            lines = [table.opening, *(title.text for title in self._structure.titles_at(table.start + 1))]
            above[table] = set(re.findall(r"\w+", text := fold(" ".join(lines))) + words_in(text)) - COMMON_WORDS["en"]
        return above

    def _row_words(self, words: Sequence[str]) -> list[str]:
        implied = COMMON_WORDS["en"].union(*self._words_above.values())
        return [word for word in words if fold(word) not in implied]

    def _holding(self, parts: Sequence[str]) -> list[Match]:
        patterns = list(map(self._matcher.exact, parts)) if self._query.phrases else self._matcher.any_forms(parts)
        self._part_count = len(patterns)
        return list(self._matcher.matches(patterns)) if patterns else []

    def _best_first(self) -> list[list[Match]]:
        """The matches in groups of equal rank, each in page order."""
        matches = self._matches
        if self._structure.page.growing:  # the next call will have more matches, and only an offset will hold then
            return [matches]
        named = {
            at: table for at, each in enumerate(matches) if each.kind != "row" and (table := self._table_named_by(each))
        }
        spans = [
            each._replace(end=max(each.end, named[at].end)) if at in named else each for at, each in enumerate(matches)
        ]
        scores = self._matcher.scores(spans, self._query.words if self._query.phrases else ())
        ranks = [(score, len(match.cells)) for score, match in zip(scores, matches, strict=True)]
        # A table that is named comes early, and its matching rows come with it.
        for at, table in named.items():
            low, high = (bisect_left(matches, (edge,)) for edge in (table.start, table.end))
            best = max([(scores[at], len(matches[at].cells) + 1), ranks[at], *ranks[low:high]])
            ranks[low:high], ranks[at] = [best] * (high - low), best
        return _grouped(zip(matches, ranks, strict=True))

    def _table_named_by(self, match: Match) -> Region | None:
        if match.kind == "header":
            return self._structure.region_at(match.hit + 1)
        return self._structure.table_named_in(match.start, match.hit + 1)

    # A list of matches

    def _listed(self, groups: list[list[Match]]) -> Found:
        content, shown = self._write(groups, self._skip, self._max_chars)
        if not (self._start or self._continues):
            self._notes += self._what_was_counted()
        return self._found(content, [match.start for group in groups for match in group], shown)

    def _write(self, groups: list[list[Match]], skip: int, room: int) -> tuple[str, int]:
        """The text of as many matches as fit, after those that earlier calls showed, and their number."""
        texts, shown = [], 0
        for group in groups:
            pending, skip = group[skip:], max(skip - len(group), 0)
            excerpts = Excerpts([self._structure], room)
            added = self._fill(excerpts, pending)
            if pending and not (shown or added):
                excerpts.cut_to_fit(self._passage(pending[0]))
                added = 1
            if added:
                texts.append(self._text(excerpts))
                shown, room = shown + added, room - len(texts[-1]) - 2
            if added < len(pending):
                break
        return "\n\n".join(texts), shown

    def _fill(self, excerpts: Excerpts, matches: list[Match]) -> int:
        """Add matches in order, and the rows of any table that one names. Return how many matches were added."""
        added = 0
        while added < len(matches) and excerpts.add(self._passage(match := matches[added])):
            added += 1
            if match.kind == "row" or not (table := self._table_named_by(match)) or table in self._tables_shown:
                continue
            self._tables_shown.add(table)
            # The other matches keep their room, up to half. A CSV is all one table, so a sample of it will do.
            others = (each for each in self._matches[:300] if not match.start <= each.start < table.end)
            room = max(self._max_chars - sum(each.end - each.start + 80 for each in others), self._max_chars // 2)
            room = NEAREST_CHARS if self._structure.syntax == "csv" else room
            for row in self._rows(table):
                is_next = added < len(matches) and matches[added].start == row.start
                if not is_next and self._is_match(row.start):  # an earlier call or a caption below showed it
                    continue
                if excerpts.used > room or not excerpts.add(row):
                    self._notes.append(f"A table is cut short; start={row.start} with no find reads on.")
                    break
                added += is_next
        return added

    def _rows(self, table: Region) -> Iterator[Passage]:
        start = table.rows_start
        while start < table.end:
            row = passage_at(self._structure, start, self._matcher.record_at(start)[1])._replace(is_row=True)
            yield row
            start = row.end

    def _is_match(self, start: int) -> bool:
        at = bisect_left(self._all, (start,))
        return at < len(self._all) and self._all[at].start == start

    def _passage(self, match: Match) -> Passage:
        passage = passage_at(self._structure, match.start, self._end_of(match) if match.kind == "prose" else match.end)
        if match.path:
            passage = passage._replace(titles=(Title(match.end, clipped(match.path, 300)),))
        elif match.kind == "prose":
            outer = self._indented_under(match.start) if len(self._matches) <= _MAX_LINES_UP else ()
            titles = {*self._structure.titles_at(match.hit), *outer}
            passage = passage._replace(titles=tuple(sorted(titles)))
        return passage._replace(hit=match.hit, is_row=match.kind == "row")

    def _end_of(self, match: Match) -> int:
        """A heading or a defined name comes with the start of the text below it, up to the next match."""
        structure, text = self._structure, self._structure.text
        definition = structure.definition_at(match.hit)
        is_name = definition and match.hit < definition.end
        if not (is_name or structure.has_heading(match.start - 1, match.start)) or self._table_named_by(match):
            return match.end
        start = definition.end + 2 if definition and is_name else match.end
        at = bisect_left(self._all, (match.end,))
        high = min(start + PASSAGE_CHARS, self._all[at].start if at < len(self._all) else len(text))
        if high <= start or structure.region_at(start + 1):
            return max(match.end, min(start, high))
        end = next(
            structure.block_ends(start + 1, high),
            high if high < start + PASSAGE_CHARS else structure.last_break(start, high),
        )
        return match.end if structure.has_heading(match.start, end - 1) or structure.region_at(end) else end

    def _indented_under(self, start: int) -> Iterator[Title]:
        """The lines that an indented one belongs to: a function and its class, or the outer items of a list."""
        text = self._structure.text
        indent = _indent(text[start : start + 200]) if text[start - 1 : start] == "\n" else 0
        for _ in range(_MAX_LINES_UP):
            if not (indent and start):
                return
            start, line = line_above(text, start)
            if _indent(line) < indent and re.match(r"\s*+(?:[-*+] )?[\w\"'\[<$]", line):
                indent = _indent(line)
                yield Title(start, clipped(line, 150))

    def _text(self, excerpts: Excerpts) -> str:
        if excerpts.is_cut:
            self._notes.append("What is shown was too long to fit whole. Call with its start and no find to read on.")
        [text] = excerpts.texts()
        if self._matcher.is_json and (readable := records.readable(text)) != text:
            self._notes.append("\\u escapes are written out as characters.")
            return readable
        return text

    def _found(self, content: str, order: list[int], shown: int, listed: bool = True) -> Found:
        """`order` has the start of each match, best first."""
        next_start, done = None, self._skip + shown
        if done < len(order):
            in_page_order = listed and not self._continues and order == sorted(order)
            next_start = order[done] if in_page_order else (done + 1) * self._step + self._start
        return Found(content, True, len(self._all), shown, next_start, tuple(dict.fromkeys(self._notes)), self._start)

    def _what_was_counted(self) -> Iterator[str]:
        """Notes where the number of matches may not be the number that was asked for."""
        if self._query.phrases and any(word.strip(",;{}") for word in self._query.words):
            yield "Only the quoted words are counted. The others set the order; quote them too to require them."
        times = sum(match.times if match.kind != "row" else 1 for match in self._all)
        if self._part_count == 1 and times > len(self._all):
            yield f"Some matches hold it more than once: {times} times in all."
        rows = [match for match in self._all if match.kind in ("row", "json")]
        whole = [match for match in rows if len(match.cells) == self._part_count]
        columns = Counter(chain.from_iterable(map(self._columns, whole)))
        if (len(columns) > 1 or 0 < len(whole) < len(rows)) and (self._is_data or len(rows) >= _MIN_EXPLAINED_ROWS):
            counts = [
                f"{count} in {shorten(' and '.join(filter(None, names)), 80)}".removesuffix(" in ")
                for names, count in columns.most_common(_MAX_NAMED_COLUMNS)
            ] + ["more in other columns"] * (len(columns) > _MAX_NAMED_COLUMNS)
            rest = f" In {len(rows) - len(whole)} more, it is only part of a cell." * (len(whole) < len(rows))
            yield f"Matches as whole cells: {'; '.join(counts)}.{rest}"

    def _columns(self, match: Match) -> Iterator[tuple[str, ...]]:
        """Each way in which the query's parts fill cells of a row, by the names of their columns."""
        structure, header = self._structure, self._structure.opening(match.hit + 1)
        name = partial(records.column_name, structure.lines, header, structure.delimiter, match.start)
        return islice(product(*[dict.fromkeys(map(name, part)) for part in match.cells]), 100)

    # The passages that answer a question

    def _ranked(self, judged: Judged) -> Found | list[str]:
        candidates = self._candidates(self._max_chars)
        if judged == "ask" and (shortlist := candidates.shortlist_texts()):
            return shortlist
        candidates = candidates.judged(judged)
        if not (candidates.matched or self._matches):
            return Found("", False, len(self._all), start=self._start)
        by_start = {match.start: match for match in self._matches}
        best_first = (candidates.passages[at] for at in candidates.best_first)
        order = [passage.start for passage in best_first if passage.hit is not None]
        if self._continues:
            return self._listed([[by_start[start] for start in order]])
        excerpts = select(candidates, Budget(self._max_chars))
        shown = sum(passage.hit is not None for passage in excerpts.chosen[0])
        return self._found(self._text(excerpts), order, shown, listed=False)

    def _candidates(self, max_chars: int) -> Candidates:
        structure, matches = self._structure, self._matches
        # The order of the matches must not depend on the budget, which may change between two calls.
        longest = PASSAGE_CHARS if len(matches) > 1 else Budget(max_chars).passage_chars
        start = min([self._start, *(match.start for match in matches[:1])])
        passages = split(structure, start, longest, given=[self._passage(match) for match in matches])
        # Of a table with matching rows, only those are shown, unless the query names the table too.
        tables = self._tables_with_rows(matches) - {
            self._table_named_by(each) for each in matches if each.kind != "row"
        }
        starts = {table.start for table in tables if table}
        passages = [each for each in passages if each.hit is not None or not each.header or each.table not in starts]
        return Candidates.ranked([structure], passages, self._words)

    # What is nearest, where nothing matches

    def _nearest(self) -> Found:
        phrases, matcher = self._query.phrases, self._matcher
        if len(phrases) > 1:
            absent = [f'"{each}"' for each in phrases if not any(matcher.hits(matcher.exact(each)))]
            self._notes.append(
                f"The text never has {shorten(' or '.join(absent), 150)}."
                if absent
                else "Each quoted part is there, but no one row or passage holds them all."
                + " To name a column or a sheet, use no quotation marks." * self._structure.is_data
            )
        for number in _LONG_NUMBER.findall(self._words)[:_MAX_NEAR_WORDS]:
            other = number.replace(",", "") if "," in number else f"{int(number):,}"
            if any(matcher.hits(matcher.exact(other))) and not any(matcher.hits(matcher.exact(number))):
                self._notes.append(f'The text writes {number} as "{other}".')
        room = min(self._max_chars, NEAREST_CHARS if phrases else 3 * NEAREST_CHARS)
        if self._is_data or len(self._structure.text) > _MAX_RANKED_FOR_NEAREST:
            content = self._write(self._nearest_records(), 0, room)[0]
            if content and self._is_data and not phrases:
                self._notes.append(
                    "These rows are a sample. To count or list rows, find only the values they must hold."
                )
        else:
            candidates = self._candidates(room)
            content = self._text(select(candidates, Budget(room))) if candidates.matched else ""
        return Found(content, bool(content and not phrases), 0, notes=tuple(self._notes), start=self._start)

    def _nearest_records(self) -> list[list[Match]]:
        """The records that hold most of the query's words, or else their first letters. Rare words count for more."""
        written = fold(" ".join([*self._query.phrases, *self._query.words]))
        words = self._row_words(words_in(written))
        words += [run[at : at + 2] for run in UNSPACED_RUN.findall(written) for at in range(0, len(run), 2)]
        matcher, found, rarities = self._matcher, dict[int, Match](), dict[Pattern, float]()
        for word in sorted(dict.fromkeys(words), key=len, reverse=True)[:_MAX_NEAR_WORDS]:
            for pattern in (matcher.exact(word), *([matcher.starting(word[:5])] if len(word) > 3 else [])):
                if holders := list(islice(matcher.matches([pattern], self._start), _MAX_NEAR_ROWS)):
                    found = {match.start: match for match in holders if match.kind != "header"} | found
                    rarities[pattern] = math.log(2 * _MAX_NEAR_ROWS / len(holders))
                    break
        ranks = {
            match: (sum(rarities[each] for each in rarities if any(matcher.hits(each, *match[:2]))), len(match.cells))
            for match in sorted(found.values())
        }
        best = max(ranks.values(), default=(0,))[0]
        return _grouped(each for each in ranks.items() if each[1][0] >= _NEAR_SHARE * best)


def _grouped(ranks: Iterable[tuple[Match, tuple[float, int]]]) -> list[list[Match]]:
    """Matches in groups of equal rank, best first. Each group keeps its order."""
    groups = defaultdict(list)
    for match, rank in ranks:
        groups[rank].append(match)
    return [groups[rank] for rank in sorted(groups, reverse=True)]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
