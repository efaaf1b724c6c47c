"""One result, as an engine's adapter hands it to the core."""

from dataclasses import dataclass
from typing import Any

from ..text.data import dig


@dataclass
class Hit:
    """One row as the engine sent it. Any field may hold anything: the core checks and cleans it."""

    title: Any = None
    url: Any = None
    snippet: Any = None  # text, or a list of passages
    date: Any = None
    site_name: Any = None
    content: Any = None

    @classmethod
    def of(cls, row: Any, **paths: str) -> "Hit":
        """Read a JSON row, by each field's dotted path or paths. `title` and `url` are read by default."""
        return cls(
            **{name: dig(row, *path.split()) for name, path in {"title": "title", "url": "url", **paths}.items()}
        )
