"""Picks the passages of a text that best answer a query, ranked by BM25."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

# Scripts without spaces between words (Thai, Lao, Myanmar, Khmer, kana, Han), and hangul, whose words take suffixes.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
# `\w` leaves out combining marks, which are part of a word in Arabic, Hebrew and the scripts of India.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"([{_UNSPACED}]+)|(?:{_LETTER}|[{_MARKS}])+")
_ENDING = re.compile(r"(?:(?<=[a-z]{4})(?:ions?|ings?|ie[sd]|e[sd]|ly|[ey])|(?<=[a-z]{2}[a-rt-z])s)$")
_LINK_TARGET = re.compile(r"\]\(https?://[^\s)]{0,2000}\)")
_FENCE_OR_HEADING = re.compile(r"^(?:[ \t]*(`{3,}+|~{3,}+)([^`\n]*)$|(#{1,6}) +(\S.*))", re.MULTILINE)
# Where a passage may end, best first: after a paragraph, a line, a sentence, a clause, a word.
_BREAKS = [
    re.compile(rf"(?s:.*)(?:{end})") for end in (r"\n\r?\n", r"\n", r"[.!?] |[。！？]", r"[,;] |[，；、]", r"\s")
]
_MOST_TERMS = 64
_MOST_HEADINGS = 50_000
_K1, _B = 1.2, 0.5


class _Heading(NamedTuple):
    start: int
    level: int
    line: str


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
        while start < stop:
            end = min(start + size, stop)
            if end < stop:
                ends = (match.end() for rule in _BREAKS if (match := rule.match(text, start + size // 3, end)))
                end = next(ends, end)
            yield _Passage(start, end, headings)
            start = end


def _sections(text: str) -> Iterator[_Passage]:
    headings: tuple[_Heading, ...] = ()
    start, fence = 0, ""
    for _, match in zip(range(_MOST_HEADINGS), _FENCE_OR_HEADING.finditer(text), strict=False):
        marker, info, hashes, _ = match.groups("")
        if fence:
            if marker.startswith(fence) and not info.strip():
                fence = ""
        elif marker:
            fence = marker
        else:
            yield _Passage(start, match.start(), headings)
            start = match.start()
            line = _LINK_TARGET.sub("]", match[0][:1000])[:100].rstrip()
            headings = (*(h for h in headings if h.level < len(hashes)), _Heading(start, len(hashes), line))
    yield _Passage(start, len(text), headings)


def _terms(query: str) -> dict[str, float]:
    """Return a pattern and a weight for each word stem, and for each character and pair in unspaced scripts."""
    terms: dict[str, float] = {}
    for match in _WORD.finditer(query):
        word = match[0]
        if match[1]:
            terms |= {word[at : at + 2]: 1.0 for at in range(len(word) - 1)} | dict.fromkeys(word, 0.5)
        else:
            stem = _ENDING.sub("", word)[:7] if word.isalpha() else word
            end = "" if len(stem) > 3 and stem.isalpha() else rf"s?(?!{_LETTER})"
            # The literal comes first so that the regex engine can skip to it.
            terms[rf"{stem}(?<!{_LETTER}{stem}){end}"] = 1.0
    return terms


def _score(text: str, passages: list[_Passage], query: str) -> list[float]:
    pieces = [text[p.start : p.end].casefold() for p in passages]
    scores = [0.0] * len(passages)
    average = len(text) / max(len(passages), 1)
    for term, weight in list(_terms(query.casefold()).items())[:_MOST_TERMS]:
        find = re.compile(term).findall
        counts = {index: len(found) for index, piece in enumerate(pieces) if (found := find(piece))}
        weight *= math.log(1 + (len(passages) - len(counts) + 0.5) / (len(counts) + 0.5))
        for index, count in counts.items():
            scores[index] += weight * count / (count + _K1 * (1 - _B + _B * len(pieces[index]) / average))
    return scores
