"""The addresses that a crawl has yet to read."""

from collections import deque
from collections.abc import Iterable
from typing import Literal, NamedTuple

from .scope import Address

Limit = Literal["max_pages", "max_depth"]
MAX_SITEMAPS = 100


class PageJob(NamedTuple):
    address: Address
    depth: int


class SitemapJob(NamedTuple):
    url: str
    #: Whether we only guess that it exists, so that its absence is not reported.
    guessed: bool = False


class Frontier:
    """Queues each address once, nearest to the start first. It is bounded, so an endless site cannot fill memory."""

    def __init__(self, max_pages: int, max_depth: int | None) -> None:
        self.pages: deque[PageJob] = deque()
        self.sitemaps: deque[SitemapJob] = deque()
        #: The limit that has kept an address out, if any has.
        self.limit: Limit | None = None
        self.too_many_sitemaps = False
        self._max_depth = max_depth
        self._most = 5 * max_pages + 200  # some will fail, be ruled out or repeat another
        self._seen: set[int] = set()
        self._seen_sitemaps: set[str] = set()

    def add_pages(self, addresses: Iterable[Address], depth: int) -> None:
        for address in addresses:
            if address.key in self._seen:
                continue
            if self._max_depth is not None and depth > self._max_depth:
                self.limit = self.limit or "max_depth"
            elif len(self._seen) >= self._most:
                self.limit = "max_pages"
            else:
                self._seen.add(address.key)
                self.pages.append(PageJob(address, depth))

    def knows(self, address: Address) -> bool:
        return address.key in self._seen

    def mark_read(self, address: Address) -> None:
        """Keep the address that a redirect led to from being queued again."""
        self._seen.add(address.key)

    def add_sitemaps(self, jobs: Iterable[SitemapJob]) -> None:
        for job in jobs:
            if job.url in self._seen_sitemaps:
                continue
            if len(self._seen_sitemaps) >= MAX_SITEMAPS:
                self.too_many_sitemaps = True
                return
            self._seen_sitemaps.add(job.url)
            self.sitemaps.append(job)
