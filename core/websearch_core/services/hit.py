"""One result, as an engine's adapter hands it to the core."""

from dataclasses import dataclass
from typing import Any

from ..text.data import dig

_NO_NAME = ("无", "未知", "N/A", "null", "None")


@dataclass
class Hit:
    """One row as the engine sent it. Any field may hold anything: the core checks and cleans it."""

    title: Any = None
    url: Any = None
    snippet: Any = None  # text, or a list of passages
    date: Any = None
    site_name: Any = None
    content: Any = None

    def __post_init__(self) -> None:
        if isinstance(self.site_name, str) and self.site_name.strip() in _NO_NAME:
            self.site_name = None

    @classmethod
    def of(cls, row: Any, **paths: str) -> "Hit":
        """Read a JSON row, by each field's dotted path or paths. `title` and `url` are read by default."""
        return cls(
            **{name: dig(row, *path.split()) for name, path in {"title": "title", "url": "url", **paths}.items()}
        )
