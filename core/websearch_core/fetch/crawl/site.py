"""Reads a crawl's pages and sitemaps, holds each request to the scope and robots.txt, and recalls the last crawl."""

import asyncio
import functools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import httpx

from ...errors import FetchError
from ...net import body
from ...net.proxies import Origin, origin
from ...runtime.clock import queued
from ...runtime.workers import in_worker
from ...store.base import digest
from ...version import __version__
from ..batch import Batch, parse_in_worker
from ..cache import HISTORY_SECONDS, PageCache, may_be_stored
from ..context import PageContext
from ..download import GONE, Visit, read_start
from ..options import CrawlOptions
from ..readers import LOCAL, Loaded, Skipped
from ..urls import parse_url, shown
from . import parsers
from .parsers import PageScan, RobotsTxt, Sitemap
from .scope import Address, Scope, address_of, same_site

#: Matching takes at most the length of the rules times that of the URL. Up to these, it is quicker than a worker.
_MAX_INLINE_RULES, _MAX_INLINE_URL = 32_000, 300
#: Each page's URL and checksum, by the key of its address.
_Pages = dict[str, tuple[str, int]]


class FoundPage(NamedTuple):
    loaded: Loaded
    address: Address  # after redirects
    scan: PageScan
    scanned_with: str  # a digest of the settings that the scan depends on


class Site:
    """What one crawl reads from. Its methods raise `FetchError`, or `Skipped` for what is ruled out.

    A store keeps each page with its scan, so an unchanged one costs one request and one look-up. It also keeps the list
    of pages, but only once a crawl has ended, so that a change is not lost to a crawl that was abandoned.
    """

    def __init__(self, batch: Batch[Any, Any], start: httpx.URL, options: CrawlOptions, max_links: int) -> None:
        self._batch, self._start, self._max_links, self._timeout = batch, start, max_links, options.timeout
        self._asked = Scope(shown(start), "/", options.include, options.exclude, batch.pipeline.renders)
        self._scope = self._asked.landing_at(shown(start), [])
        self._robots: dict[Origin, RobotsTxt | FetchError] = {}
        self._robots_locks: defaultdict[Origin, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._namespace = digest(batch.pipeline.identity, options.whole_page)
        choices = options.model_dump(include={"include", "exclude", "max_depth", "sitemaps"})
        self._history_key = digest(self._namespace, str(start), choices)
        #: The pages of the last crawl from the same start, and those given since.
        self.history: _Pages = {}

    @functools.cached_property
    def _cache(self) -> PageCache:
        return self._batch.pipeline.cache(self._batch.call) or PageCache(0, None)

    async def read_start(self) -> FoundPage:
        """The start may redirect anywhere, and the crawl goes on from where it lands."""
        found = await self.read_page(address_of(self._start), is_start=True)
        if not self._scope.contains(httpx.URL(landed := found.loaded.url)) and found.address != address_of(self._start):
            self._batch.report.notes.append(f"The start redirects to {landed}, so the crawl went on from there.")
        self._scope = found.scan.scope
        return found

    async def read_page(self, address: Address, is_start: bool = False) -> FoundPage:
        url, scope = self._signed_in(httpx.URL(address.url)), self._asked if is_start else self._scope
        key = digest(__version__, self._namespace, str(url))
        known = await self._cache.get_shared(key, FoundPage, self._timeout)
        context = self._context(lambda hop: is_start or scope.contains(hop))
        try:
            loaded = await self._batch.pipeline.get(url, context, earlier=known and known.loaded)
        except FetchError as error:
            if known and error.status in GONE:
                await self._cache.delete(key, self._timeout)
            raise
        settings = scope, is_start, self._max_links
        if known and loaded.cached and known.scanned_with == digest(settings):
            found = known._replace(loaded=loaded)
            is_same = not loaded.private and known.loaded.validators == loaded.validators
            if is_same and known.loaded.age < HISTORY_SECONDS / 2:
                return found  # its entry need only be renewed before it expires
        else:
            arguments = (loaded.document, loaded.url, *settings)
            scan = await parse_in_worker(context, len(loaded.document.text), parsers.scan_page, *arguments)
            address = address if loaded.url == address.url else address_of(httpx.URL(loaded.url))
            found = FoundPage(loaded, address, scan, digest(settings))
        if loaded.validators and may_be_stored(loaded):
            kept = found._replace(loaded=replace(loaded, conversion=None))
            await self._cache.put_shared(key, kept, HISTORY_SECONDS, self._timeout)
        elif known:
            await self._cache.delete(key, self._timeout)
        return found

    def first_sitemaps(self) -> tuple[tuple[str, ...], list[str]]:
        """The sitemaps that robots.txt names, and guesses at the usual addresses."""
        site = httpx.URL(self._scope.site)
        named = robots.sitemaps if isinstance(robots := self._robots.get(origin(site)), RobotsTxt) else ()
        folders = [self._scope.folder, *([] if named else ["/"])]
        return named, [str(site.copy_with(path=f"{each}sitemap.xml")) for each in folders]

    async def read_sitemap(self, link: str) -> Sitemap:
        context = self._context(lambda hop: same_site(hop, httpx.URL(self._scope.site)))
        visit = Visit(context, functools.partial(body.read, max_bytes=parsers.MAX_SITEMAP_BYTES))
        download = await visit.get(self._signed_in(parse_url(link)))
        arguments = (download.body, download.url, visit.is_partial, self._scope, self._max_links)
        return await parse_in_worker(context, len(download.body), parsers.parse_sitemap, *arguments)

    def _context(self, in_scope: Callable[[httpx.URL], bool]) -> PageContext:
        async def check(url: httpx.URL) -> None:
            if not in_scope(url):
                raise Skipped("it redirects out of the crawl's scope")
            if not await self._robots_allow(url):
                raise Skipped("robots.txt disallows it")

        return self._batch.context(check, crawling=True, cache=None)

    def _signed_in(self, url: httpx.URL) -> httpx.URL:
        """The URL with the start's `user:password@`, if it is on the start's origin."""
        at_home = self._start.userinfo and origin(url) == origin(self._start)
        return url.copy_with(userinfo=self._start.userinfo) if at_home else url

    # The last crawl

    async def open_history(self) -> None:
        self.history = await self._cache.get_shared(self._history_key, _Pages, self._timeout) or {}

    async def save_history(self) -> None:
        if self.history:
            await self._cache.put_shared(self._history_key, self.history, HISTORY_SECONDS, self._timeout)

    def compare(self, found: FoundPage) -> None:
        """Report how a page compares with the last crawl. Without a store, nothing is known."""
        if self._cache.store is not None:
            page, known = found.loaded, self.history.pop(found.address.key, None)
            changes = self._batch.report.changes
            changes[page.url] = "new" if not known else "unchanged" if known[1] == page.checksum else "changed"
            if not (page.private or (self._batch.pipeline.has_credentials and page.reader != LOCAL)):
                self.history[found.address.key] = page.url, page.checksum

    # robots.txt

    async def _robots_allow(self, url: httpx.URL) -> bool:
        """Raises `FetchError` if the rules cannot be known."""
        if (site := origin(url)) not in self._robots:
            with queued():  # the file has a timeout of its own
                async with self._robots_locks[site]:
                    try:
                        if site not in self._robots:
                            self._robots[site] = await self._read_robots(url)
                    except FetchError as error:
                        self._robots[site] = error
        if isinstance(file := self._robots[site], FetchError):
            message = f"{file} That was for robots.txt, without which a site is not crawled."
            raise FetchError(message, file.reason, file.retryable)  # without the status, which is not the page's own
        if not file.rules:
            return True
        if len(file.rules) <= _MAX_INLINE_RULES and len(shown(url)) <= _MAX_INLINE_URL:
            return parsers.robots_allow(file.rules, shown(url))
        return await in_worker(parsers.robots_allow, file.rules, shown(url))

    async def _read_robots(self, site: httpx.URL) -> RobotsTxt:
        """As RFC 9309 says: a file that is missing allows everything, and one that cannot be reached, nothing."""
        url, context = site.copy_with(raw_path=b"/robots.txt", fragment=None), self._batch.context(cache=None)
        policy, notes = context.sender.policy, self._batch.report.notes
        if policy.allow:  # robots.txt must be read even if `allow` names only a folder of the site
            policy = replace(policy, allow=(*policy.allow, shown(url)))
            context = replace(context, sender=replace(context.sender, policy=policy))
        visit = Visit(context, functools.partial(read_start, max_bytes=parsers.MAX_ROBOTS_BYTES + 1))
        try:
            download = await visit.get(url)
        except FetchError as error:
            status = error.status or 0
            if error.reason in ("network", "timeout") or status >= 500 or (status >= 400 and error.retryable):
                raise
            if error.reason != "status" or not status:
                notes.append(f"{shown(url)} was not read. {error}")
            return RobotsTxt()
        if visit.is_partial or len(download.body) > parsers.MAX_ROBOTS_BYTES:
            notes.append(f"Only the start of {shown(url)} was read.")
        arguments = (download.body, download.url, context.sender.robot_name)
        file = await parse_in_worker(context, len(download.body), parsers.parse_robots, *arguments)
        if file.delay:
            self._batch.hosts[origin(url)].set_crawl_delay(file.delay)
            delay = f"{file.delay:g} s" if file.delay < parsers.MAX_DELAY else "a day or more"
            notes.append(f"The robots.txt of {url.host} asks for {delay} between requests.")
        return file
