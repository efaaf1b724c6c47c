"""Picks the passages of a text that best answer a query, ranked by BM25."""

import math
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple
from unicodedata import normalize

# Scripts without spaces between words (Thai, Lao, Myanmar, Khmer, kana, Han), and hangul, whose words take suffixes.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out combining marks, which are part of a word in Arabic, Hebrew and the scripts of India.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
# What a word cannot start or end next to. It stops short of the unspaced scripts, which touch their neighbours.
_ALPHABETIC = "[0-9a-z\u00df-\u052f]"
_COMMON = frozenset(
    re.findall(
        r"\w+",
        "a about an and are as at be by can did do does for from how i in is it of on or s that the this to was were "
        "what when where which who why with 什么 怎么 如何 哪些 哪个 多少 是什 为什 一个 可以 です ます とは",
    )
)
_ENDING = re.compile(r"(?:(?<=[a-z]{4})(?:ions?|ings?|ie[sd]|e[sd]|ly|[ey])|(?<=[a-z]{2}[a-rt-z])s)$")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^\s()]*\)")
_FENCE_OR_HEADING = re.compile(r"^(?:[ \t]*(`{3,}+|~{3,}+)([^`\n]*)$|(#{1,6}) +(\S.*))", re.MULTILINE)
# Where a passage may end, best first: after a paragraph, a line, a sentence, a clause, a word.
_BREAKS = [
    re.compile(rf"(?s:.*)(?:{end})") for end in (r"\n\r?\n", r"\n", r"[.!?] |[。！？।؟]", r"[,;] |[，；、]", r"\s")
]
_TABLE_HEADER = re.compile(r"^(\|.*)\n\| ?:?--", re.MULTILINE)
_LONGEST_QUERY = 1000
_MOST_TERMS = 64
_MOST_HEADINGS = 50_000
# Past the first characters the bar rises toward the best score, so that weak matches do not fill a large budget.
_ALWAYS_CHARS, _RISING_CHARS, _HIGHEST_BAR = 3000, 4000, 0.9
_ACCENTS = re.compile("[\u0300-\u036f]")
_K1, _B = 1.2, 0.5


class _Heading(NamedTuple):
    start: int
    level: int
    line: str


class _Term(NamedTuple):
    pattern: str
    weight: float
    # Whether it can make a match alone. Common words and single characters only rank the matches.
    telling: bool


class _Passage(NamedTuple):
    start: int
    end: int
    headings: tuple[_Heading, ...]


def select(text: str, query: str, budget: int) -> str:
    """Return the best passages in page order, in at most `budget` characters, or "" when nothing matches.

    Each run of passages opens with `[start=N]`, its offset in `text`, after the headings that it stands under.
    """
    passages = list(_split(text, min(max(budget // 4, 150), 600)))
    scores = _score(text, passages, query)
    ranked = sorted((index for index, score in enumerate(scores) if score), key=lambda index: -scores[index])
    chosen: set[int] = set()
    shown: set[_Heading] = set()
    room = budget
    for index in ranked[: budget // 10]:
        if scores[index] < scores[ranked[0]] * min((budget - room - _ALWAYS_CHARS) / _RISING_CHARS, _HIGHEST_BAR):
            break
        start, end, headings = passages[index]
        cost = end - start + sum(len(heading.line) + 1 for heading in headings if heading not in shown)
        if not chosen & {index - 1, index + 1}:
            cost += len(_label(start)) + 2
        if cost <= room:
            room -= cost
            chosen.add(index)
            shown.update(headings)
        elif not chosen:
            return (_label(start) + text[start:end])[:budget].rstrip()
    return _write(text, [passages[index] for index in sorted(chosen)])[:budget]


def _label(start: int) -> str:
    return f"[start={start}]\n"


def _write(text: str, passages: list[_Passage]) -> str:
    runs: list[str] = []
    reached = -1
    for start, end, headings in passages:
        if start != reached:
            runs.append("".join(f"{h.line}\n" for h in headings if reached <= h.start < start) + _label(start))
        runs[-1] += text[start:end]
        reached = end
    return "\n\n".join(run.rstrip() for run in runs)


def _split(text: str, size: int) -> Iterator[_Passage]:
    """Cut the whole text into passages of at most `size` characters, none of which crosses a heading."""
    for start, stop, headings in _sections(text):
        columns: tuple[_Heading, ...] = ()
        while start < stop:
            end = min(start + size, stop)
            if end < stop:
                ends = (match.end() for rule in _BREAKS if (match := rule.match(text, start + size // 3, end)))
                end = next(ends, end)
            if not text.startswith("|\n|", start - 2):
                columns = ()
            yield _Passage(start, end, headings + columns)
            # The rows of a table stand under its header row.
            for header in _TABLE_HEADER.finditer(text, start, end):
                columns = (_Heading(header.start(), 7, header[1]),)
            start = end


def _sections(text: str) -> Iterator[_Passage]:
    headings: tuple[_Heading, ...] = ()
    start, fence = 0, ""
    for match in islice(_FENCE_OR_HEADING.finditer(text), _MOST_HEADINGS):
        marker, info, hashes, _ = match.groups("")
        if fence:
            if marker.startswith(fence) and not info.strip():
                fence = ""
        elif marker:
            fence = marker
        else:
            yield _Passage(start, match.start(), headings)
            start = match.start()
            line = _LINK.sub(r"\1", match[0][:1000])[:100].rstrip()
            headings = (*(h for h in headings if h.level < len(hashes)), _Heading(start, len(hashes), line))
    yield _Passage(start, len(text), headings)


def _terms(query: str) -> list[_Term]:
    """Return the query as a phrase, its words and their stems, and in unspaced scripts its pairs and characters."""
    terms = [_Term(re.escape(query), 1, not _WORD.search(query))] if query and not _WORD.fullmatch(query) else []
    words = list(_WORD.finditer(query))
    common = _COMMON if any(word[0] not in _COMMON for word in words) else frozenset()
    for word, unspaced in (match.group(0, 1) for match in words):
        if unspaced:
            terms += [_Term(pair, 1, pair not in common) for pair in map("".join, pairwise(word))]
            terms += [_Term(character, 0.5, len(word) == 1) for character in word]
            continue
        stem = _ENDING.sub("", word)[:7] if word.isalpha() else word
        by_prefix = len(stem) > 3 and stem.isalpha()
        # The literal comes first, so that the regex engine can skip ahead to it.
        pattern = rf"{stem}(?<!{_ALPHABETIC}{stem})" + ("" if by_prefix else rf"s?(?!{_ALPHABETIC})")
        terms.append(_Term(pattern, 0.3, False) if word in common else _Term(pattern, 1, True))
        if len(word) > len(stem) + 3:
            terms.append(_Term(word, 0.5, True))
    return sorted(dict.fromkeys(terms), key=lambda term: not term.telling)[:_MOST_TERMS]


def _fold(text: str) -> str:
    """Without case, accents and full-width forms."""
    return (text if text.isascii() else normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))).casefold()


def _score(text: str, passages: list[_Passage], query: str) -> list[float]:
    """Score each passage together with the nearest heading above it. With no telling term, it scores 0."""
    pieces = [_fold(f"{p.headings[-1].line if p.headings else ''}\n{text[p.start : p.end]}") for p in passages]
    scores = [0.0] * len(pieces)
    average = sum(map(len, pieces)) / max(len(pieces), 1)
    for pattern, weight, telling in _terms(_fold(query[:_LONGEST_QUERY].strip())):
        counts = {at: len(found) for at, found in enumerate(map(re.compile(pattern).findall, pieces)) if found}
        weight *= math.log(1 + (len(pieces) - len(counts) + 0.5) / (len(counts) + 0.5))
        for at, count in counts.items():
            if telling or scores[at]:
                scores[at] += weight * count / (count + _K1 * (1 - _B + _B * len(pieces[at]) / average))
    return scores
