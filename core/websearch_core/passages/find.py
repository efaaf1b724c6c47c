"""`find`: lists the matches of a query, or selects the passages that answer it, and counts what it leaves out."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, filterfalse, islice, product, starmap

from ..errors import FetchError
from ..text.clean import shorten
from ..text.markdown import Region, clipped
from . import records
from .excerpts import Budget, Excerpts, Judged, ranked, select
from .matches import Columns, FindQuery, Hits, Matcher
from .split import PASSAGE_CHARS, Passage, passage_at, split
from .structure import DocumentText, Structure, Title, past_blank_lines
from .window import Fields
from .words import COMMON_WORDS, UNSPACED_RUN, fold, words_in

#: Prose up to this long comes whole for words without quotation marks, since to choose would save little.
SHORT_PAGE_CHARS = 6000
#: The room for what is nearest to a phrase that is not there. With its notice, the answer stays under 2,500.
NEAREST_CHARS = 1400
_MAX_NEAR_WORDS, _MAX_NEAR_HITS, _MAX_NEAR_TURNS = 6, 5000, 3
_NEAR_SHARE = 0.7  # of the score of the nearest record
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
    end of the text: (matches shown + 1) * (length of the text + 1) + the offset that the search began at.
    """

    def __init__(self, structure: Structure, words: str, start: int, max_chars: int) -> None:
        self._structure, self._words, self._max_chars = structure, words, max_chars
        self._query, self._matcher = FindQuery.parse(words, structure.is_json), Matcher(structure)
        if self._query.excluded and not (self._query.parts or self._query.words):
            raise FetchError('A minus sign only narrows a find. Add what to look for: "this" -"that".', "invalid")
        self._step = len(structure.text) + 1
        steps, self._start = (0, start) if structure.page.growing else divmod(start, self._step)
        self._is_first_call, self._continues, self._skip = not start, steps > 0, max(steps - 1, 0)
        self._notes: list[str] = []
        #: The phrases or words that every match holds.
        self._parts: list[Hits] = []
        self._before_exclusion = self._all_matches()
        #: The records that hold a phrase with a minus sign. None of them is shown.
        self._excluded = self._matcher.phrase(*self._query.excluded).counts
        self._all = [match for match in self._before_exclusion if match not in self._excluded]
        self._notes += self._what_operators_did()
        self._first = self._matcher.number_at(past_blank_lines(structure.text, self._start))
        self._matches = self._all[bisect_left(self._all, self._first) :]
        if self._continues and self._skip >= len(self._matches):
            raise FetchError(f"start={start} is past the end; the page has {self._step - 1} characters.", "invalid")

    def run(self, judged: Judged) -> Fields | list[str]:
        structure = self._structure
        if self._query.parts or (structure.is_data and (self._all or not judged)):
            return self._listed(self._best_first()) if self._all else self._nearest()
        fits = len(structure.text) <= min(SHORT_PAGE_CHARS, self._max_chars)
        is_short = fits and self._is_first_call and not self._excluded
        if self._all and not is_short and (structure.page.growing or all(map(self._matcher.is_row, self._all))):
            return self._listed(self._best_first())
        ranking = ranked([structure], self._passages(), self._words, None if is_short else judged)
        if isinstance(ranking, list):
            return ranking
        if is_short:
            return self._found(structure.text, bool(self._all) or ranking.matched, len(self._all))
        if not (ranking.matched or self._matches):
            return self._found("", False)
        if self._continues:
            matches = (passage for passage, *_ in ranking.best_first if passage.hit is not None)
            return self._listed([[self._matcher.number_at(match.start) for match in matches]])
        excerpts = select([structure], ranking, Budget(self._max_chars))
        shown = sum(passage.hit is not None for passage in excerpts.chosen[0])
        return self._found(self._text(excerpts), True, shown, self._cursor(shown)) | {"ranked": True}

    def _found(self, content: str, matched: bool, shown: int = 0, next_start: int | None = None) -> Fields:
        page = self._structure.page
        return {
            "find": self._words,
            "content": content,
            "matched": matched,
            "matches": len(self._all),
            "matches_shown": shown,
            "start": self._start,
            "next_start": max(self._start, len(page.text)) if next_start is None and page.growing else next_start,
            "notes": tuple(dict.fromkeys(self._notes)),
            "outline": self._structure.outline,
        }

    # Which rows, records and paragraphs match

    def _all_matches(self) -> list[int]:
        parts, _, words = self._query
        matches = self._holding(starmap(self._matcher.phrase, parts) if parts else map(self._matcher.word, words))
        # A phrase or a lone word may be part of a link's address, or only look like Markdown.
        literal = parts or ([(words[0],)] if len(words) == 1 else [])
        if literal and not matches and ("](" in self._structure.text or re.search(r"[*~`#<\\\]]", self._words)):
            as_written = Matcher(self._structure, as_written=True)
            if matches := self._holding(starmap(as_written.phrase, literal)):
                self._matcher = as_written
        if self._structure.is_data and not (parts or matches):
            matches = self._holding_with_titles()
        # A header is shown above its table's matching rows, and is not one of them.
        headers = self._matcher.headers.items() if matches else ()
        return sorted(matches - {at for at, table in headers if not matches.isdisjoint(self._matcher.rows_of(table))})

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
        hits, implied = {word: matcher.word(word) for word in _without_common(words)}, dict[Region, set[str]]()
        for header, table in matcher.headers.items():
            lines = {header, *matcher.titles_over(header)}
            implied[table] = {word for word in hits if not hits[word].counts.keys().isdisjoint(lines)}
        most = max(map(len, implied.values()), default=0)
        named = [table for table in implied if len(implied[table]) == most]
        rest = [word for word in hits if not any(word in implied[table] for table in named)]
        matches = self._holding(hits[word] for word in rest)
        if len(named) < len(implied):
            matches &= {row for table in named for row in matcher.rows_of(table)}
        if matches and rest != words:
            self._notes.append(f"Rows were matched on these words only: {shorten(' '.join(rest), 200)}.")
        return matches

    @cached_property
    def _named_tables(self) -> dict[int, Region]:
        """By each match that is a table's caption, heading or header, that table."""
        matcher = self._matcher
        names = {matcher.number_at(at): table for at, table in self._structure.table_names.items()} | matcher.headers
        return {number: names[number] for number in names.keys() & self._matches}

    @cached_property
    def _cells(self) -> dict[int, Columns]:
        return self._matcher.filled_cells(self._all, self._parts)

    @cached_property
    def _in_capitals(self) -> tuple[set[int], set[int]]:
        """Where only some matches have the query's codes in capitals: those, and the ones that no sign touches."""
        parts = self._query.parts or [(word,) for word in self._query.words]
        capitals = self._matcher.in_capitals(self._all, parts)
        if len(capitals) == len(self._all) or self._structure.page.growing:
            return set(), set()
        rows = filter(self._matcher.is_row, capitals)
        return capitals, self._matcher.in_capitals(rows, parts, r'[^\s,;|"]')

    def _best_first(self) -> list[list[int]]:
        """The matches in groups of equal rank, each in page order. A table that one names comes early, and whole."""
        matcher, matches = self._matcher, self._matches
        if self._structure.page.growing:  # the next call will have more matches, and only an offset will hold then
            return [matches]
        words = _without_common(self._query.words) if self._query.parts else []
        scores, cells = self._scores(matches, [matcher.word(word) for word in words]), self._cells
        capitals, alone = self._in_capitals
        ranks = {at: (at in capitals, scores.get(at, 0), len(cells.get(at, ())), at in alone) for at in matches}
        for name, table in self._named_tables.items():
            rows = matcher.rows_of(table)
            in_capitals, score, filled, _ = ranks[name]
            best = max([(in_capitals, score, filled + 1, False), *(ranks[row] for row in rows if row in ranks)])
            ranks |= dict.fromkeys([name, *range(max(rows.start, self._first), rows.stop)], best)
        return _grouped(ranks)

    def _scores(self, numbers: Collection[int], parts: list[Hits]) -> dict[int, float]:
        """The rarity of the parts that each record holds, in itself, in its titles, or in a table that it names."""
        matcher, scores = self._matcher, defaultdict[int, float](float)
        context = {number: [number, *matcher.titles_over(number)] for number in numbers if parts}
        for name in context.keys() & self._named_tables.keys():
            table = self._named_tables[name]
            context[name] += [matcher.number_at(table.start), *matcher.rows_of(table)]
        for part in parts:
            holders = [number for number in numbers if not part.counts.keys().isdisjoint(context[number])]
            for number in holders:
                scores[number] += math.log(2 * len(matcher.starts) / len(part.counts))
        return scores

    # A list of matches

    def _listed(self, groups: list[list[int]]) -> Fields:
        matches = set(self._matches)
        order = [each for group in groups for each in group if each in matches]
        content, shown = self._write(groups, set(order[self._skip :]), self._max_chars)
        if self._is_first_call:
            self._notes += self._what_was_counted()
        if shown < len(order) and order == self._matches and not self._continues:
            return self._found(content, True, shown, self._matcher.starts[order[shown]])
        return self._found(content, True, shown, self._cursor(shown))

    def _cursor(self, shown: int) -> int | None:
        done = self._skip + shown
        return (done + 1) * self._step + self._start if done < len(self._matches) else None

    def _write(self, groups: list[list[int]], pending: set[int], room: int) -> tuple[str, int]:
        """The text of as many pending matches as fit, and their number. The others in a group are rows of tables."""
        content, shown, matches, last = "", 0, set(self._all), None
        for group in groups:
            # Other matches keep their room, up to half. A CSV is all one table, so a sample of it will do.
            table_room = max(room - PASSAGE_CHARS * (len(pending) - shown - 1), room // 2)
            table_room = NEAREST_CHARS if self._structure.syntax == "csv" else table_room
            excerpts, cut_at, is_full = Excerpts([self._structure], room), None, False
            for number in group if not pending.isdisjoint(group) else ():
                if number in pending:
                    if is_full := not excerpts.add(self._passage(number), cut_to_fit=not shown):
                        break
                    shown += 1
                elif number in matches or number in self._excluded or cut_at:
                    continue
                elif excerpts.used > table_room or not excerpts.add(self._passage(number)):
                    cut_at = self._matcher.starts[number]
                    self._notes.append(f"A table is cut short; start={cut_at} with no find reads on.")
            if chosen := excerpts.chosen[0]:
                # Rows of one table stay under one header, though their ranks differ.
                goes_on = last and last.is_row and chosen[0].is_row and last.table == chosen[0].table
                text = ("\n" if goes_on else "\n\n") + self._text(excerpts, last if goes_on else None)
                content, room, last = content + text, room - len(text), chosen[-1]
            if is_full:
                break
        return content.removeprefix("\n\n"), shown

    def _passage(self, number: int) -> Passage:
        structure, matcher, is_row = self._structure, self._matcher, self._matcher.is_row(number)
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
        if self._query.parts and self._all == [number]:
            start, end = matcher.with_explanation(number, self._max_chars // 2) or (start, end)
        titles.update(structure.titles_at(start + 1))
        return passage_at(structure, start, end)._replace(titles=tuple(sorted(titles)), is_row=is_row, hit=hit)

    def _text(self, excerpts: Excerpts, after: Passage | None = None) -> str:
        if excerpts.is_cut:
            self._notes.append("What is shown was too long to fit whole. Call with its start and no find to read on.")
        [text] = excerpts.texts(after)
        if self._structure.is_json and (readable := records.readable(text)) != text:
            self._notes.append("\\u escapes are written out as characters.")
            return readable
        return text

    def _what_operators_did(self) -> Iterator[str]:
        query, structure = self._query, self._structure
        if left_out := self._excluded.keys() & self._before_exclusion:
            capitals = len(self._matcher.in_capitals(left_out, [query.excluded]))
            case = f" Only {capitals} of them would be, if codes had to be in capitals." * (capitals < len(left_out))
            yield f"Left out by the minus sign: {len(left_out)} of {len(self._before_exclusion)} matches.{case}"
        elif self._excluded:
            yield "What holds a phrase with a minus sign is left out."
        if "OR" in query.words and " OR " in self._words.strip() and (query.parts or structure.is_data):
            yield 'OR was taken for a word. It joins only quoted phrases, as in "a" OR "b", and brackets do not group.'

    def _what_was_counted(self) -> Iterator[str]:
        """Notes where the number of matches may not be the number that was asked for."""
        structure, parts = self._structure, self._parts
        capitals, alone = self._in_capitals
        if capitals:
            first = f", led by the {len(alone)} where no punctuation touches it" * (0 < len(alone) < len(capitals))
            yield f"Case is ignored. The {len(capitals)} that match with codes in capitals come first{first}."
        if self._query.parts and any(word.strip(",;{}") for word in self._query.words):
            yield "Only the quoted words are counted. The others set the order; quote them too to require them."
        if len(parts) == 1 and (times := sum(map(parts[0].counts.__getitem__, self._all))) > len(self._all):
            yield f"Some matches hold it more than once: {times} times in all."
        rows = self._all if self._matcher.has_commas else list(filter(self._matcher.is_row, self._all))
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

    def _passages(self) -> list[Passage]:
        """The passages to rank. Each match is one of them."""
        matches = [self._passage(match) for match in self._matches]
        # The order of the matches must not depend on the budget, which may change between two calls.
        longest = PASSAGE_CHARS if len(matches) > 1 else Budget(self._max_chars).passage_chars
        passages = split(self._structure, min([self._start, *(each.start for each in matches)]), longest, given=matches)
        # Of a table with matching rows, only those are shown, unless the query names the table too.
        tables = {each.table for each in matches if each.is_row} - {each.start for each in self._named_tables.values()}
        passages = [each for each in passages if each.hit is not None or not each.header or each.table not in tables]
        return list(filterfalse(self._is_excluded, passages)) if self._excluded else passages

    def _is_excluded(self, passage: Passage) -> bool:
        first, last = map(self._matcher.number_at, (passage.start, passage.end - 1))
        return passage.hit is None and any(number in self._excluded for number in range(first, last + 1))

    # What is nearest, where nothing matches

    def _nearest(self) -> Fields:
        structure, matcher, phrases = self._structure, self._matcher, self._query.parts
        if self._before_exclusion:
            return self._found("", False)
        for number in _LONG_NUMBER.findall(self._words)[:_MAX_NEAR_WORDS]:
            other = number.replace(",", "") if "," in number else f"{int(number):,}"
            if matcher.phrase(other).counts and not matcher.phrase(number).counts:
                self._notes.append(f'The text writes {number} as "{other}".')
        # By several quoted parts a model often means "each of these", so the first matches of each are shown in turn.
        parts = {each: matcher.phrase(*each) for each in phrases[:_MAX_NEAR_WORDS] if len(phrases) > 1}
        if parts:
            counts = (f"{len(part.counts)} for {_quoted(each)}" for each, part in parts.items())
            self._notes.append(f"Matches of each quoted part alone: {', '.join(counts)}.")
            names = [line for header in matcher.headers for line in (header, *matcher.titles_over(header))]
            if structure.is_data and any(not part.counts.keys().isdisjoint(names) for part in parts.values()):
                self._notes.append("To name a column or a sheet, use no quotation marks.")
        if parts and all(part.counts for part in parts.values()):
            self._parts = list(parts.values())
            firsts = [
                (turn, each)
                for part in self._parts
                for turn, each in zip(range(_MAX_NEAR_TURNS), part.counts, strict=False)
            ]
            groups = _grouped({each: (-turn,) for turn, each in sorted(firsts, reverse=True)})
        else:
            groups = self._nearest_records()
        if groups and not phrases:
            self._notes.append("These rows are a sample. To count or list rows, find only the values they must hold.")
        room = min(self._max_chars, NEAREST_CHARS if phrases else 3 * NEAREST_CHARS)
        content, _ = self._write(groups, set(chain(*groups)) - self._excluded.keys(), room)
        return self._found(content, bool(content and not phrases))

    def _nearest_records(self) -> list[list[int]]:
        """The records that hold most of the query's words, or else their first letters. Rare words count for more."""
        matcher, written = self._matcher, fold(" ".join(chain(*self._query.parts, self._query.words)))
        pairs = [run[at : at + 2] for run in UNSPACED_RUN.findall(written) for at in range(0, len(run), 2)]
        words = sorted(dict.fromkeys([*_without_common(words_in(written)), *pairs]), key=len, reverse=True)
        exact = {word: matcher.phrase(word, limit=_MAX_NEAR_HITS) for word in words[:_MAX_NEAR_WORDS]}
        self._parts = [hits if hits.counts else matcher.starting(word[:5]) for word, hits in exact.items()]
        near = {each for part in self._parts for each in part.counts if each >= self._first}
        scores = self._scores(near - matcher.headers.keys() - self._excluded.keys(), self._parts)
        least = _NEAR_SHARE * max(scores.values(), default=0)
        return _grouped({number: (score,) for number, score in scores.items() if score >= least})


def _quoted(phrases: Iterable[str]) -> str:
    return " OR ".join(f'"{shorten(phrase, 50)}"' for phrase in phrases)


def _without_common(words: list[str]) -> list[str]:
    """Among words in lower case, one in capitals is a code: IT is Italy."""
    has_codes = not "".join(words).isupper()
    return [word for word in words if fold(word) not in COMMON_WORDS["en"] or (has_codes and word[1:].isupper())]


def _grouped(ranks: Mapping[int, tuple[float, ...]]) -> list[list[int]]:
    """Records in groups of equal rank, best first, and each in page order."""
    groups = defaultdict(list)
    for number, rank in ranks.items():
        groups[rank].append(number)
    return [sorted(groups[rank]) for rank in sorted(groups, reverse=True)]
