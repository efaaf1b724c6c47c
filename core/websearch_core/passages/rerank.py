"""Ranking passages with the user's own scorer."""

from collections.abc import Awaitable, Callable, Iterable
from typing import SupportsFloat

Scores = Iterable[SupportsFloat]
#: Takes a query and passages, and gives each passage a score, higher for better. It may be sync or async.
Reranker = Callable[[str, list[str]], Scores | Awaitable[Scores]]
