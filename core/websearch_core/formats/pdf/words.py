"""Joins the lines of a paragraph as its language would."""

import re
from collections.abc import Iterable

from .script import CHINESE, SOFT_HYPHEN, UNSPACED

_UNSPACED_BREAK = re.compile(
    f"(?<=[{UNSPACED}])\n(?=[{UNSPACED}“”])|(?<=[“”])\n(?=[{UNSPACED}])|(?<=[、。，；：！？（《])\n|\n(?=[、。，；：！？）》（])"
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BREAK_AFTER_DASH = re.compile(r"\n(?<=\S[–—]\n)")
_SPREAD_OUT = re.compile(f"(?:[{CHINESE}] ){{3,}}[{CHINESE}]")
_ADDRESS_BREAK = re.compile(r"(https?:\S*(?:[/_=?&#-]|\.(?=\n[a-z]+[./])))\n(?=[\w%~-]*[./_=?#-][\w/]|(?<=-\n))")
_SPLIT_WORD = re.compile(rf"\b(\w+)[{SOFT_HYPHEN}‐-]\n(\w+)")
_SPLIT_NAME = re.compile(r"(?<=[A-Za-z0-9])_\n(?=[A-Za-z0-9])")  # such as max_bytes
_WORD = re.compile(r"\w+(?:-\w+)*")
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw"}
_ALWAYS_HYPHENATED = {"self", "well", "non", "half", "cross"}


class Joiner:
    """Joins lines. The document's own words tell whether a hyphen at a line's end belongs to the word."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words: set[str] = set()
        broken = False
        for text in texts:
            words = _WORD.findall(text.lower())[broken:]
            broken = text.endswith((SOFT_HYPHEN, "-"))
            self._words.update(words[:-1] if broken else words)
        self._first_parts = {word.partition("-")[0] for word in self._words if "-" in word}

    def join(self, texts: Iterable[str]) -> str:
        text = "\n".join(texts)
        if "://" in text:
            text = _ADDRESS_BREAK.sub(r"\1", re.sub(rf"(https?:\S*){SOFT_HYPHEN}", r"\1-", text))
        if f"{SOFT_HYPHEN}\n" in text or "-\n" in text:
            text = _SPLIT_WORD.sub(self._rejoined, text)
        text = text.replace(SOFT_HYPHEN, "-")
        if "_\n" in text:
            text = _SPLIT_NAME.sub("_", text)
        if not text.isascii():
            text = _BREAK_AFTER_DASH.sub("", text)
            if _UNSPACED.search(text):
                text = _UNSPACED_BREAK.sub("", _SPREAD_OUT.sub(lambda run: run[0].replace(" ", ""), text))
        return text.replace("\n", " ")

    def _rejoined(self, split: re.Match[str]) -> str:
        start, end = split.groups()
        first, second = start.lower(), end.lower()
        if first + second in self._words and f"{first}-{second}" not in self._words:
            return start + end
        if second in _CONJUNCTIONS:  # left- or right-handed
            return f"{start}- {end}"
        compound = (
            f"{first}-{second}" in self._words
            or first in _ALWAYS_HYPHENATED
            or not (start[-1].isalpha() and end[0].isalpha())
            or start[-1].isupper() != end[0].isupper()
            or split.string.endswith("-", 0, split.start())  # state-of-the-art
            or (len(first) > 3 and first in self._first_parts and len(second) > 3 and second in self._words)
        )
        return start + "-" * compound + end
