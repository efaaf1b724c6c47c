"""What reading gives back, and the time limit on it."""

import time
from dataclasses import dataclass
from typing import Literal

from websearch_core.fetch.errors import FetchError


@dataclass(frozen=True)
class Document:
    """A page's text: as the server sent it (`passthrough`), or taken out of HTML or PDF (`extracted`)."""

    title: str
    kind: Literal["passthrough", "extracted"]
    text: str


def check_deadline(deadline: float | None) -> None:
    """Raise once `time.monotonic()` has passed the deadline."""
    if deadline is not None and time.monotonic() > deadline:
        raise FetchError("The page was downloaded, but reading it took too long.", "timeout")
