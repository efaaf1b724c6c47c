"""The developer's `allow` and `deny` lists."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterable

Patterns = str | Iterable[str] | None
_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_WRITTEN_LIST = re.compile(rf"\s*\[\s*(?:{_QUOTED}[\s,]*)+\]\s*")


def patterns(given: Patterns) -> tuple[str, ...]:
    """One string is one pattern, unless it is a list of quoted patterns written out."""
    texts = [given] if isinstance(given, str) else given or ()
    return tuple(pattern.strip() for text in texts for pattern in _unlisted(text) if pattern.strip())


def _unlisted(text: str) -> list[str]:
    return [quoted[1:-1] for quoted in re.findall(_QUOTED, text)] if _WRITTEN_LIST.fullmatch(text) else [text]


def matches(text: str, pattern: str) -> bool:
    """Match the whole text, whatever its case or width. `*` and `?` are wildcards; brackets are plain text."""
    return fnmatch.fnmatchcase(_fold(text), _fold(pattern).replace("[", "[[]"))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
