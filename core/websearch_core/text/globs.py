"""The developer's `allow` and `deny` lists."""

import fnmatch
import unicodedata
from collections.abc import Iterable

Patterns = str | Iterable[str] | None


def patterns(given: Patterns) -> tuple[str, ...]:
    """One string is one pattern, not a list of letters."""
    return tuple(p.strip() for p in ([given] if isinstance(given, str) else given or ()) if p.strip())


def matches(text: str, pattern: str) -> bool:
    """Match the whole text, whatever its case or width. `*` and `?` are wildcards; brackets are plain text."""
    return fnmatch.fnmatchcase(_fold(text), _fold(pattern).replace("[", "[[]"))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
