"""`find`: lists the matches of a query, or selects the passages that answer it, and counts what it leaves out."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product, zip_longest

from ..errors import FetchError
from ..text.clean import shorten
from ..text.markdown import Region, clipped
from . import records
from .excerpts import Budget, Candidates, Excerpts, Judged, select
from .matches import Columns, FindQuery, Hits, Matcher
from .split import PASSAGE_CHARS, Passage, passage_at, split
from .structure import DocumentText, Structure, Title
from .window import Fields
from .words import COMMON_WORDS, UNSPACED_RUN, fold, words_in

#: Prose up to this long comes whole for words without quotation marks.
SHORT_PAGE_CHARS = 6000
#: The room for what is nearest to a phrase that is not there.
NEAREST_CHARS = 1400
_MAX_NEAR_WORDS, _MAX_NEAR_ROWS, _MAX_NEAR_TURNS = 6, 1000, 3
_NEAR_SHARE = 0.7  # of the score of the nearest row
#: To rank a longer text would take far more time than it took to learn that the phrase is not there.
_MAX_RANKED_FOR_NEAREST = 500_000
#: To look up the lines that each of more matches is indented under would take too long.
_MAX_MATCHES_UNDER_LINES = 500
_MAX_NAMED_COLUMNS, _MIN_EXPLAINED_ROWS = 4, 10
_LONG_NUMBER = re.compile(r"(?<![\d.,])[1-9](?:\d{0,2}(?:,\d{3}){1,6}|\d{3,20})(?!\d)")


def find(page: DocumentText, words: str, start: int, max_chars: int, judged: Judged) -> Fields | list[str]:
    """A worker's job. `start` is an offset to search from, or the `next_start` of the same find."""
    return _Find(Structure(page), words, start, max_chars).run(judged)


class _Find:
    """One call. A match is the number of a row, a record or a paragraph, as `Matcher` counts them.

    Matches come best first, so an offset alone cannot always say which have been shown. Then `next_start` is past the
    end of the text: a multiple of its length for the number shown, plus the offset that the search began at.
    """

    def __init__(self, structure: Structure, words: str, start: int, max_chars: int) -> None:
        self._structure, self._words, self._max_chars = structure, words, max_chars
        self._query, self._matcher = FindQuery.parse(words, structure.is_json), Matcher(structure)
        self._step = len(structure.text) + 1
        turns, self._start = (0, start) if structure.page.growing else divmod(start, self._step)
        self._continues, self._skip = turns > 0, max(turns - 1, 0)
        self._notes: list[str] = []
        #: The phrases or words that every match holds.
        self._parts: list[Hits] = []
        self._all = self._all_matches()
        self._matches = self._all[bisect_left(self._all, self._matcher.number_at(self._start)) :]
        if self._continues and self._skip >= len(self._matches):
            raise FetchError(f"start={start} is past the end; the page has {self._step - 1} characters.", "invalid")

    def run(self, judged: Judged) -> Fields | list[str]:
        structure = self._structure
        if self._query.phrases or (structure.is_data and (self._all or not judged)):
            return self._listed(self._best_first()) if self._all else self._nearest()
        if len(structure.text) <= min(SHORT_PAGE_CHARS, self._max_chars) and not (self._start or self._continues):
            return self._found(structure.text, bool(self._all) or self._candidates(self._max_chars).matched, self._all)
        if self._all and (structure.page.growing or all(map(self._is_row, self._all))):
            return self._listed(self._best_first())
        return self._ranked(judged)

    def _found(self, content: str, matched: bool, shown: Sequence[int] = (), next_start: int | None = None) -> Fields:
        page = self._structure.page
        return {
            "find": self._words,
            "content": content,
            "matched": matched,
            "matches": len(self._all),
            "matches_shown": len(shown),
            "start": self._start,
            "next_start": max(self._start, len(page.text)) if next_start is None and page.growing else next_start,
            "notes": tuple(dict.fromkeys(self._notes)),
            "outline": self._structure.outline,
        }

    # Which rows, records and paragraphs match

    def _all_matches(self) -> list[int]:
        phrases, words = self._query
        matches = self._holding(map(self._matcher.phrase, phrases) if phrases else map(self._matcher.word, words))
        # The phrase may be part of a link's address, or only look like Markdown.
        if phrases and not matches and ("](" in self._structure.text or re.search(r"[*~`#<\\\]]", self._words)):
            as_written = Matcher(self._structure, as_written=True)
            if matches := self._holding(map(as_written.phrase, phrases)):
                self._matcher = as_written
        if self._structure.is_data and not (phrases or matches):
            matches = self._holding_with_titles()
        # A header is shown above its table's matching rows, and is not one of them.
        tables = (table for table in self._structure.tables if table.opening)
        rows = map(self._matcher.rows_of, tables) if matches else ()
        return sorted(matches - {each.start - 1 for each in rows if not matches.isdisjoint(each)})

    def _holding(self, parts: Iterable[Hits]) -> set[int]:
        self._parts, matches = [], set[int]()
        for part in parts:
            matches = part.counts.keys() & matches if self._parts else set(part.counts)
            self._parts.append(part)
            if not matches:  # a question seldom gets past its first few words
                break
        return matches

    def _holding_with_titles(self) -> set[int]:
        """Of "population of India", the first word may be in a table's header or titles. Only such tables count."""
        matcher, words = self._matcher, [part for word in self._query.words for part in re.split("[=:]", word) if part]
        telling, implied = _telling(words), dict[Region, set[str]]()
        for table in self._structure.tables:
            above = [title.start for title in self._structure.titles_at(table.start + 1)]
            lines = {matcher.number_at(start) for start in [*above, *[table.start] * bool(table.opening)]}
            implied[table] = {word for word in telling if not matcher.word(word).counts.keys().isdisjoint(lines)}
        most = max(map(len, implied.values()), default=0)
        named = [table for table in implied if len(implied[table]) == most]
        rest = [word for word in telling if not any(word in implied[table] for table in named)]
        matches = self._holding(map(matcher.word, rest))
        if len(named) < len(implied):
            matches &= {row for table in named for row in matcher.rows_of(table)}
        if matches and rest != words:
            self._notes.append(f"Rows were matched on these words only: {shorten(' '.join(rest), 200)}.")
        return matches

    def _is_row(self, number: int) -> bool:
        start = self._matcher.starts[number]
        table = self._structure.region_at(start + 1)
        if table:
            return start >= table.rows_start and not table.closing
        return self._structure.is_json and self._matcher.by_lines

    @cached_property
    def _named_tables(self) -> dict[int, Region]:
        """By each match that is a table's caption, heading or header, that table."""
        number_at, matches = self._matcher.number_at, set(self._matches)
        headers = [(table.start, table) for table in self._structure.tables if table.opening]
        return {number_at(at): table for at, table in self._structure.table_names + headers if number_at(at) in matches}

    @cached_property
    def _cells(self) -> dict[int, Columns]:
        return self._matcher.filled_cells(self._all, self._parts)

    def _best_first(self) -> list[list[int]]:
        """The matches in groups of equal rank, each in page order. A table that one names comes early, and whole."""
        matcher, matches = self._matcher, self._matches
        if self._structure.page.growing:  # the next call will have more matches, and only an offset will hold then
            return [matches]
        scores, cells = self._scores(), self._cells
        ranks = {each: (scores.get(each, 0), len(cells.get(each, ()))) for each in matches}
        for name, table in self._named_tables.items():
            rows = matcher.rows_of(table)
            best = max([(ranks[name][0], ranks[name][1] + 1), *(ranks[row] for row in rows if row in ranks)])
            ranks |= dict.fromkeys([name, *(row for row in rows if matcher.starts[row + 1] > self._start)], best)
        return _grouped(ranks)

    def _scores(self) -> dict[int, float]:
        """The rarity of the unquoted words that each match, or a table that it names, holds. A title's count half."""
        matcher, scores = self._matcher, defaultdict[int, float](float)
        for word in _telling(self._query.words) if self._query.phrases else ():
            holders, shares = matcher.word(word).counts.keys(), dict[int, float]()
            for match in self._matches:
                rows = matcher.rows_of(table) if (table := self._named_tables.get(match)) else range(0)
                if match in holders or not holders.isdisjoint(range(rows.start - 1, rows.stop) if rows else ()):
                    shares[match] = 1
                elif any(
                    matcher.number_at(at) in holders for at, _ in self._structure.titles_at(matcher.starts[match])
                ):
                    shares[match] = 0.5
            rarity = math.log(1 + len(self._matches) / max(sum(shares.values()), 1))
            for match, share in shares.items():
                scores[match] += rarity * share
        return scores

    # A list of matches

    def _listed(self, groups: list[list[int]]) -> Fields:
        matches = set(self._matches)
        order = [each for group in groups for each in group if each in matches]
        content, shown = self._write(groups, set(order[self._skip :]), self._max_chars)
        if not (self._start or self._continues):
            self._notes += self._what_was_counted()
        if len(shown) < len(order) == len(self._matches) and order == self._matches and not self._continues:
            return self._found(content, True, shown, self._matcher.starts[order[len(shown)]])
        return self._found(content, True, shown, self._cursor(len(shown)))

    def _cursor(self, shown: int) -> int | None:
        done = self._skip + shown
        return (done + 1) * self._step + self._start if done < len(self._matches) else None

    def _write(self, groups: list[list[int]], pending: set[int], room: int) -> tuple[str, list[int]]:
        """The text of as many pending matches as fit, and which they are. The others in a group are rows of tables."""
        texts, shown, matches = [], list[int](), set(self._all)
        for group in groups:
            # Other matches keep their room, up to half. A CSV is all one table, so a sample of it will do.
            table_room = max(room - PASSAGE_CHARS * (len(pending) - len(shown) - 1), room // 2)
            table_room = NEAREST_CHARS if self._structure.syntax == "csv" else table_room
            excerpts, cut_at, is_full = Excerpts([self._structure], room), None, False
            for number in group if not pending.isdisjoint(group) else ():
                if number in pending:
                    is_full = not excerpts.add(self._passage(number), cut_to_fit=not shown)
                    if is_full:
                        break
                    shown.append(number)
                elif number in matches or cut_at:
                    continue
                elif excerpts.used > table_room or not excerpts.add(self._passage(number)):
                    cut_at = self._matcher.starts[number]
                    self._notes.append(f"A table is cut short; start={cut_at} with no find reads on.")
            if excerpts.used:
                texts.append(self._text(excerpts))
                room -= len(texts[-1]) + 2
            if is_full:
                break
        return "\n\n".join(texts), shown

    def _passage(self, number: int) -> Passage:
        structure, matcher, is_row = self._structure, self._matcher, self._is_row(number)
        start, end = matcher.starts[number : number + 2]
        parts = [part for part in self._parts if number in part.counts]
        titles = {Title(end, clipped(path, 300))} if (path := matcher.path_of(number)) else set()
        if not (is_row or structure.is_json):
            start, end = matcher.span(number, parts)
            end = end if number in self._named_tables else structure.past_title(start, end)
            following = bisect_right(self._all, number)
            end = min(end, matcher.starts[self._all[following]]) if following < len(self._all) else end
            titles = set(structure.outer_lines(start) if len(self._matches) < _MAX_MATCHES_UNDER_LINES else ())
        # One that may have to be cut is shown around its first hit.
        hit = matcher.hit(start, end, parts[0]) if parts and end - start > self._max_chars // 2 else start
        titles.update(structure.titles_at(start + 1))
        return passage_at(structure, start, end)._replace(titles=tuple(sorted(titles)), is_row=is_row, hit=hit)

    def _text(self, excerpts: Excerpts) -> str:
        if excerpts.is_cut:
            self._notes.append("What is shown was too long to fit whole. Call with its start and no find to read on.")
        [text] = excerpts.texts()
        if self._structure.is_json and (readable := records.readable(text)) != text:
            self._notes.append("\\u escapes are written out as characters.")
            return readable
        return text

    def _what_was_counted(self) -> Iterator[str]:
        """Notes where the number of matches may not be the number that was asked for."""
        structure, parts = self._structure, self._parts
        if self._query.phrases and any(word.strip(",;{}") for word in self._query.words):
            yield "Only the quoted words are counted. The others set the order; quote them too to require them."
        if len(parts) == 1 and (times := sum(map(parts[0].counts.__getitem__, self._all))) > len(self._all):
            yield f"Some matches hold it more than once: {times} times in all."
        rows = self._all if self._matcher.by_lines or structure.is_json else list(filter(self._is_row, self._all))
        whole = Counter(cells for cells in map(self._cells.get, rows) if cells and len(cells) == len(parts))
        columns, partly = Counter[tuple[str, ...]](), len(rows) - whole.total()
        for cells, count in whole.items():
            columns.update(dict.fromkeys(islice(product(*cells), 100), count))
        if (len(columns) > 1 or (whole and partly)) and (structure.is_data or len(rows) >= _MIN_EXPLAINED_ROWS):
            counts = [
                f"{count} in {shorten(' and '.join(filter(None, names)), 80)}".removesuffix(" in ")
                for names, count in columns.most_common(_MAX_NAMED_COLUMNS)
            ] + ["more in other columns"] * (len(columns) > _MAX_NAMED_COLUMNS)
            rest = f" In {partly} more, it is only part of a cell." * bool(partly)
            yield f"Matches as whole cells: {'; '.join(counts)}.{rest}"

    # The passages that answer a question

    def _ranked(self, judged: Judged) -> Fields | list[str]:
        candidates = self._candidates(self._max_chars)
        if judged == "ask" and (shortlist := candidates.shortlist_texts()):
            return shortlist
        candidates = candidates.judged(judged)
        if not (candidates.matched or self._matches):
            return self._found("", False)
        if self._continues:
            best_first = (candidates.passages[at] for at in candidates.best_first)
            return self._listed([[self._matcher.number_at(each.start) for each in best_first if each.hit is not None]])
        excerpts = select(candidates, Budget(self._max_chars))
        shown = [passage.start for passage in excerpts.chosen[0] if passage.hit is not None]
        return self._found(self._text(excerpts), True, shown, self._cursor(len(shown)))

    def _candidates(self, max_chars: int) -> Candidates:
        matches = [self._passage(match) for match in self._matches]
        # The order of the matches must not depend on the budget, which may change between two calls.
        longest = PASSAGE_CHARS if len(matches) > 1 else Budget(max_chars).passage_chars
        passages = split(self._structure, min([self._start, *(each.start for each in matches)]), longest, given=matches)
        # Of a table with matching rows, only those are shown, unless the query names the table too.
        tables = {each.table for each in matches if each.is_row} - {each.start for each in self._named_tables.values()}
        passages = [each for each in passages if each.hit is not None or not each.header or each.table not in tables]
        return Candidates.ranked([self._structure], passages, self._words)

    # What is nearest, where nothing matches

    def _nearest(self) -> Fields:
        structure, matcher, phrases = self._structure, self._matcher, self._query.phrases
        for number in _LONG_NUMBER.findall(self._words)[:_MAX_NEAR_WORDS]:
            other = number.replace(",", "") if "," in number else f"{int(number):,}"
            if matcher.phrase(other).counts and not matcher.phrase(number).counts:
                self._notes.append(f'The text writes {number} as "{other}".')
        room = min(self._max_chars, NEAREST_CHARS if phrases else 3 * NEAREST_CHARS)
        self._parts = list(map(matcher.phrase, phrases[:_MAX_NEAR_WORDS]))
        if len(phrases) > 1:
            counts = (
                f'{len(part.counts)} for "{shorten(each, 50)}"'
                for each, part in zip(phrases, self._parts, strict=False)
            )
            advice = " To name a column or a sheet, use no quotation marks." * bool(
                structure.is_data and structure.tables
            )
            self._notes.append(f"Matches of each quoted part alone: {', '.join(counts)}.{advice}")
        if phrases and all(
            part.counts for part in self._parts
        ):  # models often mean "each of these", so they take turns
            turns = islice(zip_longest(*(part.counts for part in self._parts)), _MAX_NEAR_TURNS)
            content = self._sample([sorted(set(turn) - {None}) for turn in turns], room)
        elif structure.is_data or len(structure.text) > _MAX_RANKED_FOR_NEAREST:
            content = self._sample(self._nearest_records(), room)
            if content and structure.is_data and not phrases:
                self._notes.append(
                    "These rows are a sample. To count or list rows, find only the values they must hold."
                )
        else:
            candidates = self._candidates(room)
            content = self._text(select(candidates, Budget(room))) if candidates.matched else ""
        return self._found(content, bool(content and not phrases))

    def _sample(self, groups: list[list[int]], room: int) -> str:
        return self._write(groups, {each for group in groups for each in group}, room)[0]

    def _nearest_records(self) -> list[list[int]]:
        """The records that hold most of the query's words, or else their first letters. Rare words count for more."""
        matcher, written = self._matcher, fold(" ".join([*self._query.phrases, *self._query.words]))
        pairs = [run[at : at + 2] for run in UNSPACED_RUN.findall(written) for at in range(0, len(run), 2)]
        words = sorted(dict.fromkeys([*_telling(words_in(written)), *pairs]), key=len, reverse=True)
        parts = [matcher.phrase(word) for word in words[:_MAX_NEAR_WORDS]]
        holders = [part.counts or matcher.starting(word[:5]).counts for word, part in zip(words, parts, strict=False)]
        first, total = matcher.number_at(self._start), len(matcher.starts)
        near = {number for each in holders for number in islice(filter(first.__le__, each), _MAX_NEAR_ROWS)}
        near -= {matcher.number_at(table.start) for table in self._structure.tables if table.opening}
        scores = {number: sum(math.log(2 * total / len(each)) for each in holders if number in each) for number in near}
        least = _NEAR_SHARE * max(scores.values(), default=0)
        return _grouped({number: (score, 0) for number, score in scores.items() if score >= least})


def _telling(words: list[str]) -> list[str]:
    return [word for word in words if fold(word) not in COMMON_WORDS["en"]]


def _grouped(ranks: Mapping[int, tuple[float, int]]) -> list[list[int]]:
    """Records in groups of equal rank, best first, and each in page order."""
    groups = defaultdict(list)
    for number, rank in ranks.items():
        groups[rank].append(number)
    return [sorted(groups[rank]) for rank in sorted(groups, reverse=True)]
