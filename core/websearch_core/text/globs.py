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
    if isinstance(given, str):
        given = [quoted[1:-1] for quoted in re.findall(_QUOTED, given)] if _WRITTEN_LIST.fullmatch(given) else [given]
    return tuple(p.strip() for p in given or () if p.strip())


def matches(text: str, pattern: str) -> bool:
    """Match the whole text, whatever its case or width. `*` and `?` are wildcards; brackets are plain text."""
    return fnmatch.fnmatchcase(_fold(text), _fold(pattern).replace("[", "[[]"))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
