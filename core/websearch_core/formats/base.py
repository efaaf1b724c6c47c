"""What a format is, and what it is told."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

from ..errors import FetchError
from .document import Document, Download

#: The most that a document may hold, as downloaded or unpacked, unless the user sets another limit.
MAX_BYTES = 50 * 1024 * 1024


@dataclass(frozen=True)
class Options:
    """What the caller asks of one conversion."""

    whole_page: bool = False
    #: The most that an archive may unpack to.
    max_bytes: int = MAX_BYTES
    #: When the caller stops waiting, by `time.monotonic()`. A long PDF gives what it has just before then.
    deadline: float = math.inf
    #: The pages that took too much memory in an earlier run, and are to be left out.
    oversized: frozenset[int] = frozenset()


class Format(ABC):
    """One kind of file. To add one, subclass this in a new file, and put it in `registry.FORMATS`."""

    name: str

    @abstractmethod
    def accepts(self, download: Download) -> bool:
        """Tell from the header and the first bytes. Trust the bytes more, since servers mislabel."""

    @abstractmethod
    def convert(self, download: Download, options: Options) -> Document:
        """Return text that is free of invisible characters, or raise `FetchError`."""

    def is_bounded(self, download: Download) -> bool:
        """Whether `convert` is sure to be quick and small, so that it needs a thread and no worker process."""
        return False


def unpacks_past(max_bytes: int) -> FetchError:
    return FetchError(f"The file unpacks to more than {max_bytes:,} bytes, the limit that max_bytes sets.", "too_large")
