"""Decides what a crawl reads next, which pages it gives, and when it ends."""

import logging
import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import httpx

from ...errors import FetchError
from ...runtime import loop
from ..batch import Batch, Limit
from ..context import event, failed_event
from ..download import GONE
from ..options import CrawlOptions
from ..page import Page
from ..pipeline import Pipeline
from ..readers import Skipped
from ..urls import shown, split_url, with_route
from .parsers import MAX_SITEMAPS, NOT_A_SITEMAP, Fingerprint, Sitemap
from .scope import Address, address_of, next_step
from .site import FoundPage, Site

log = logging.getLogger("websearch_core")
_SITEMAP = re.compile(r"(?i)sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$")
_MAX_DEFERRED = 32  # each holds a whole page in memory
_REPEATS = "it repeats another page"
_Outcome = FoundPage | Sitemap | FetchError | Skipped


class Referrer(NamedTuple):
    """Enough of the page that gave a link to tell whether the link leads to a copy of it."""

    url: str
    checksum: int | None
    fingerprint: Fingerprint


class PageJob(NamedTuple):
    address: Address
    depth: int
    referrer: Referrer | None = None
    #: Whether only the last crawl knew of it. It is then requested to see if it has gone, and is not given.
    is_orphan: bool = False


class SitemapJob(NamedTuple):
    url: str
    #: Whether we only guess that it exists, so that its absence is no failure.
    guessed: bool


class Crawler(Batch[PageJob | SitemapJob, _Outcome]):
    """The state of one crawl. It queues each address once, and moves on only while its caller takes pages."""

    _options: CrawlOptions

    def __init__(self, pipeline: Pipeline, options: CrawlOptions, link: str) -> None:
        super().__init__(pipeline, options)
        start, fragment = split_url(link)
        self._start = with_route(start, fragment) if pipeline.renders else start
        #: The most addresses to queue, so that an endless site cannot fill memory. Some will fail or repeat another.
        self._capacity = 5 * options.max_pages + 200
        self._site = Site(self, self._start, options, self._capacity + 1)  # one more tells that pages were left
        self._pages, self._sitemaps = deque[PageJob](), deque[SitemapJob]()
        #: The key of each page that has been queued, and the URL of each such sitemap.
        self._seen, self._seen_sitemaps = set[str](), set[str]()
        #: The limit that has kept an address out of the queue, if any has.
        self._limit: Limit | None = None
        #: Links that were not to be followed, and why. They are skipped unless something else leads to them.
        self._unfollowed: dict[Address, str] = {}
        #: Pages that name another as canonical. They wait, so that the canonical one comes in their place.
        self._deferred: deque[FoundPage] = deque()
        #: The keys of the pages that were given, and their fingerprints by their own and their canonical names.
        self._given, self._by_name = set[str](), dict[str, Fingerprint]()
        self._has_begun = self._has_ended = False
        if _SITEMAP.search(start.path):
            self._add_sitemaps([shown(start)])
        else:
            self._add_pages([address_of(self._start)], 0)

    async def _next(self, emit: loop.Emit) -> Page | None:
        if not self._has_begun:
            await self._site.open_history()
            self._has_begun = True
        while not self._has_ended:
            self._start_jobs()
            found = None
            if self._running and len(self._deferred) <= _MAX_DEFERRED:
                job, outcome = await self._take(in_order=False)
                if isinstance(job, SitemapJob):
                    self._record_sitemap(job, outcome)
                else:
                    found = self._record_page(job, outcome, emit)
            elif self._deferred:
                found = self._deferred.popleft()
            elif not self._queue_orphans():
                await self._end()
            if found and self._add_unless_duplicate(found):
                self._site.compare(found)
                url, queued = found.loaded.url, len(self._pages) + self._pending_pages()
                counts = {"pages": len(self._given), "queued": queued, "failed": len(self.report.failures)}
                message = "{pages} read, {queued} queued, {failed} failed".format(**counts)
                emit(event("crawled", httpx.URL(url), message, url=url, **counts))
                return self._page(found.loaded, found.scan.outline)
        return None

    def _pending_pages(self) -> int:
        return len(self._deferred) + sum(isinstance(job, PageJob) for job in self._running.values())

    def _start_jobs(self) -> None:
        """Keep twice `concurrency` jobs under way, so that some pages download while others are converted."""
        pages, running = self._pages, self._running
        room = self._options.max_pages - len(self._given) - self._pending_pages()
        if self._sitemaps and len(pages) <= room and all(isinstance(job, PageJob) for job in running.values()):
            sitemap = self._sitemaps.popleft()
            running[self._task(sitemap)] = sitemap
        while pages and room > 0 and len(running) < 2 * self._options.concurrency and self._may_start(pages[0]):
            if (job := pages.popleft()).address.key not in self._given:
                running[self._task(job)] = job
                room -= 1

    def _may_start(self, job: PageJob) -> bool:
        """Under a depth limit each level waits for the one before, or a page could be found by a longer way first."""
        return self._options.max_depth is None or all(
            isinstance(other, PageJob) and other.depth == job.depth for other in self._running.values()
        )

    async def _read(self, job: PageJob | SitemapJob) -> _Outcome:
        try:
            if isinstance(job, SitemapJob):
                return await self._site.read_sitemap(job.url)
            return await (self._site.read_page(job.address) if job.depth else self._site.read_start())
        except (FetchError, Skipped) as error:
            return error

    def _record_page(self, job: PageJob, outcome: _Outcome, emit: loop.Emit) -> FoundPage | None:
        """Queue what a job has found, or report why it found nothing. Returns a page that is ready to be given."""
        url = job.address.url
        # A sitemap puts every page one step from the start, which would undo a depth limit.
        reads_sitemaps = self._options.max_depth is None if self._options.sitemaps is None else self._options.sitemaps
        if job.depth == 0 and reads_sitemaps:
            named, guessed = self._site.first_sitemaps()
            self._add_sitemaps(named)
            self._add_sitemaps(guessed, guessed=True)
        if isinstance(outcome, FoundPage):
            return self._follow(job, outcome)
        if not isinstance(outcome, FetchError):
            self.report.skipped[url] = str(outcome)
            return None
        if outcome.status in GONE and (known := self._site.history.pop(job.address.key, None)):
            self.report.changes[known[0]] = "gone"
        if not (job.is_orphan and outcome.status in GONE):
            self._fail(url, outcome)
            emit(failed_event(httpx.URL(url), outcome) | {"url": url})
        return None

    def _follow(self, job: PageJob, found: FoundPage) -> FoundPage | None:
        """Queue the page's links. Returns the page, unless it is skipped or has to wait for its canonical one."""
        loaded, scan, referrer, skipped = found.loaded, found.scan, job.referrer, self.report.skipped
        if found.address.key != job.address.key:  # it has moved
            self._seen.add(found.address.key)
            if (known := self._site.history.pop(job.address.key, None)) and loaded.has_moved:
                self.report.changes[known[0]] = "moved"
        if job.is_orphan:
            skipped[job.address.url] = "nothing links to it any more"
            return None
        is_trap, noindex = referrer and _is_trap(found, referrer), "noindex" in loaded.document.robots
        if not is_trap:
            # A noindex page is not given, so a copy of it is no repeat.
            this = Referrer(loaded.url, None if noindex else loaded.checksum, scan.fingerprint)
            self._add_pages(scan.links, job.depth + 1, this)
            self._unfollowed.update(scan.unfollowed[: max(self._capacity - len(self._unfollowed), 0)])
        if noindex:
            skipped[job.address.url] = "it is marked noindex"
        elif found.address.key not in self._given and (is_trap or (referrer and referrer.checksum == loaded.checksum)):
            skipped[loaded.url] = _REPEATS
        elif job.depth and scan.canonical in self._seen and scan.canonical not in self._given:
            self._deferred.append(found)
        else:
            return found
        return None

    def _record_sitemap(self, job: SitemapJob, outcome: _Outcome) -> None:
        if isinstance(outcome, Sitemap):
            self._add_pages(outcome.links, 1)
            self._add_sitemaps(outcome.sitemaps)
            if job.guessed and outcome.problem == NOT_A_SITEMAP:  # many sites answer any path with a page
                self.report.notes.append(f"{job.url} is not a sitemap, so it added no page.")
            elif outcome.problem:
                self._fail(job.url, FetchError(outcome.problem, "unreadable"))
        elif isinstance(outcome, FetchError):
            if not job.guessed or outcome.retryable or outcome.reason == "too_large":
                self._fail(job.url, outcome)
        elif not job.guessed:
            self.report.skipped[job.url] = str(outcome)

    def _add_pages(self, addresses: Iterable[Address], depth: int, referrer: Referrer | None = None) -> None:
        for address in (each for each in addresses if each.key not in self._seen):
            if self._options.max_depth is not None and depth > self._options.max_depth:
                self._limit = self._limit or "max_depth"
            elif len(self._seen) >= self._capacity:
                self._limit = "max_pages"
            else:
                self._seen.add(address.key)
                self._pages.append(PageJob(address, depth, referrer))

    def _add_sitemaps(self, urls: Iterable[str], guessed: bool = False) -> None:
        for url in urls:
            if url not in self._seen_sitemaps and len(self._seen_sitemaps) <= MAX_SITEMAPS:
                self._seen_sitemaps.add(url)
                if len(self._seen_sitemaps) <= MAX_SITEMAPS:
                    self._sitemaps.append(SitemapJob(url, guessed))
                else:
                    self._warn(f"Only the first {MAX_SITEMAPS} sitemaps were read. Start from another for its pages.")

    def _add_unless_duplicate(self, found: FoundPage) -> bool:
        """Count the page as given. False for a duplicate."""
        names, fingerprint = found.scan.names, found.scan.fingerprint
        if found.address.key in self._given:
            return False
        if any(fingerprint.resembles(self._by_name[name]) for name in names if name in self._by_name):
            self.report.skipped[found.loaded.url] = _REPEATS
            return False
        self._given.add(found.address.key)
        self._by_name[names[0]] = fingerprint  # a page has the best claim to its own address
        self._by_name.setdefault(names[-1], fingerprint)
        return True

    def _queue_orphans(self) -> bool:
        """Queue the last crawl's pages that this one has not met, unless it ended early. False if there are none."""
        if not self._given or self._pages or self._limit == "max_pages":
            return False
        for key, (url, _) in self._site.history.items():
            if key not in self._seen:
                self._seen.add(key)
                self._pages.append(PageJob(Address(url, key), 1, is_orphan=True))
        return bool(self._pages)

    async def _end(self) -> None:
        if self._given:
            await self._site.save_history()
        self._has_ended = True
        self.report.skipped |= {link.url: why for link, why in self._unfollowed.items() if link.key not in self._seen}
        left = any(job.address.key not in self._given and not job.is_orphan for job in self._pages)
        limit = self.report.limit = "max_pages" if left else self._limit
        if limit:
            value = getattr(self._options, limit)
            self._warn(f"The crawl ended at {limit}={value}, with pages left. Raise it to get more.")
        if self._given:
            return
        if (start := shown(self._start)) in self.report.skipped:
            raise FetchError(f"The start was left out, since {self.report.skipped[start]}.", "refused")
        message = "The sitemap lists no page under its folder that could be read. Use include to leave the folder."
        raise self.report.failures.get(start) or FetchError(message, "unreadable")

    def _warn(self, note: str) -> None:
        self.report.notes.append(note)
        log.warning("%s", note)


def _is_trap(found: FoundPage, referrer: Referrer) -> bool:
    """Whether the site gives one page at every path, so that the link which led here would lead on for ever."""
    if not found.scan.fingerprint.resembles(referrer.fingerprint):
        return False
    onward = next_step(referrer.url, found.address.url)
    return onward != found.address.url and any(link.url == onward for link in found.scan.links)
