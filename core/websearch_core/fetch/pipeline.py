"""From a URL to a whole page: the policy, the cache, and then the readers."""

import contextlib
import functools
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

import httpx

from ..errors import FetchError
from ..formats.document import Link, Options, Pictures
from ..net import secrets
from ..net.errors import NetError
from ..passages.rerank import Reranker
from ..runtime.context import CallContext
from ..runtime.loop import Emit, LoopLocal, SingleFlight
from ..runtime.telemetry import span
from ..runtime.workers import in_thread, in_worker, warm_up
from ..services.messages import Failure
from ..services.service import Key, resolve
from ..store import Store
from ..store.base import digest
from ..text.clean import one_line, shorten
from ..version import __version__
from .cache import PageCache
from .context import Gate, PageContext
from .download import GONE, BadStatus, NotModified, as_fetch_errors, reporting_no_descriptors, reworded, timed_out
from .pictures import no_such_page
from .readers import BROWSER, LOCAL, Loaded, LocalReader, RawFileReader, Reader, converted, read_in_turn, unread
from .sender import Sender
from .sites.github import GitHubReader
from .sites.stackexchange import StackExchangeReader
from .urls import parse_url, with_route

#: Masking a shorter text takes less time than handing it to a thread.
_MAX_INLINE_CHARS = 200_000


class Pipeline:
    """All that one `WebFetch` does to get a page. It is used on the library's loop alone."""

    def __init__(
        self,
        sender: Sender,
        options: Options,
        first: Sequence[Reader],
        last: Sequence[Reader],
        reranker: Reranker | None,
        cache_seconds: float,
        store: str | Store | None,
    ) -> None:
        self.sender, self.policy, self.reranker = sender, sender.policy, reranker
        self._options = options
        #: What the requests of a single fetch must pass, and which pictures it takes unless it asks for one.
        self.gate = Gate()
        self.pictures: Pictures = "images"
        self.renders = any(reader.name == BROWSER for reader in last)
        self._first, self._github = first, GitHubReader()
        raw, local = RawFileReader(self.renders), LocalReader(self.renders)
        #: In the order in which they are asked.
        self.readers: list[Reader] = [*first, raw, self._github, local, StackExchangeReader(), *last]
        #: Everything that can change what is read. It may hold secrets.
        self.identity = [repr(self.policy), sender.user_agent, sender.sites, options.max_bytes, options.ocr]
        self.identity += [getattr(reader, "identity", reader.name) for reader in self.readers]
        self._key_functions = [key for reader in self.readers for key in getattr(reader, "keys", ()) if callable(key)]
        #: Whether what it reads may be one user's or one tenant's own.
        self.has_credentials = bool(sender.sites or self._key_functions)
        self._namespace, self._keeps_pages = digest(__version__, self.identity), cache_seconds > 0
        self._cache = LoopLocal(functools.partial(PageCache, cache_seconds, store))
        self._single_flight = LoopLocal(SingleFlight[Loaded])

    def context(self, call: CallContext, whole_page: bool, pictures: Pictures = "none", **details: Any) -> PageContext:
        """For one page. `details` are further fields of the result."""
        options = replace(self._options, whole_page=whole_page, pictures=pictures)
        fields = {**vars(call), "gate": self.gate, "cache": self._cache if self._keeps_pages else None, **details}
        return PageContext(**fields, final_deadline=call.deadline, sender=self.sender, options=options)

    def cache(self, context: CallContext) -> PageCache | None:
        """None under a cassette, where each call runs alone."""
        return context.environment.shared(self._cache)

    async def load(self, url: httpx.URL, context: CallContext) -> Loaded:
        """Like `get`, but emits no events: for a search, whose listener expects none of a fetch's."""
        return await self.get(url, self.context(context, False, emit=lambda _: None))

    async def open(self, url: httpx.URL, fragment: str, context: PageContext) -> tuple[Loaded, str]:
        """The page, and the fragment still to be found in it. A route or an archive member's name is used up here."""
        routed = with_route(url, fragment) if self.renders else url
        try:
            page = await self.get(routed, context)
        except FetchError as error:
            if isinstance(error, BadStatus) and error.status in GONE and not context.in_batch:
                raise await self._with_suggestions(error, url, context) from None
            raise reworded(error, str(error)) from error.__cause__
        if routed.fragment and page.reader == BROWSER:
            return page, ""
        path, _, inner = fragment.partition("#")
        if page.conversion and (name := unquote(path).strip().removeprefix("/")) in page.document.members:
            conversion = unread(page.conversion.download, replace(context.options, member=name), page.reader).conversion
            member = replace(page, url=f"{page.url}#/{quote(name)}", conversion=conversion)
            # The archive has just been checked, and its checksum is in the key.
            opened = await self.get(url, replace(context, fresh=False, continues=True), member)
            return replace(opened, checked_at=page.checked_at, cached=page.cached), inner
        return page, fragment

    async def get(
        self, url: httpx.URL, context: PageContext, member: Loaded | None = None, earlier: Loaded | None = None
    ) -> Loaded:
        """The whole page, or a `member` of the archive there. A crawl brings its own `earlier` copy, if it has one."""
        with span("fetch", {"path": url.path}, host=url.host) as attributes:
            with reporting_no_descriptors(), as_fetch_errors(url):
                self.policy.check(url)
                async with context.clock.timeout_at(context.deadline):
                    if not context.crawling and (cache := self.cache(context)):
                        page = await self._read_through(cache, url, context, member)
                    else:
                        page = await self._revalidate(url, context, member, earlier)
            attributes.update(reader=page.reader, cached=page.cached)
            return page if _has_enough(page, context) else self._unfinished(page, context)

    async def _read_through(
        self, cache: PageCache, url: httpx.URL, context: PageContext, member: Loaded | None
    ) -> Loaded:
        """The cached copy if it will do. Otherwise read the page, once for all who ask meanwhile, and cache it."""
        if self._key_functions:
            context = replace(context, keys={key: await _token(key, context) for key in self._key_functions})
        in_archive = member and (member.url, member.validators)
        key = digest(self._namespace, str(url), in_archive, context.options.whole_page, [*context.keys.values()])
        if (own := cache.local.get(key)) and self._serves(own, context) and cache.is_fresh(own, context):
            return replace(own, cached=True)
        has_run = False

        async def job(emit: Emit) -> Loaded:
            nonlocal has_run
            has_run, earlier = True, await cache.get(key, context)
            earlier = earlier if earlier and self._is_compatible(earlier, context) else None
            if earlier and cache.is_fresh(earlier, context):
                if _has_enough(earlier, context):
                    return replace(earlier, cached=True)
                page = await self._read(url, context, earlier)  # a PDF that ran out of time
            else:
                try:
                    page = await self._revalidate(url, replace(context, emit=emit), member, earlier)
                except FetchError as error:
                    if earlier and error.status in GONE:
                        await cache.delete(key, context.time_left)
                    raise
            await cache.put(key, page, bool(earlier), context)
            return page

        # A batch's page shares no download: its timeout would count the time that the other call spends in our queues.
        if context.in_batch:
            return await job(context.emit)
        flight = key, context.fresh, context.options.pictures, own and context.pages
        page = await self._single_flight.get().share(flight, job, context.emit, _is_timeout)
        # Another call's job may have read other pages of a PDF than this call needs.
        return page if has_run or self._serves(page, context) else await job(context.emit)

    def _is_compatible(self, page: Loaded, context: PageContext) -> bool:
        """Whether a cached page, which may have been read with another `pictures` setting, can serve this call."""
        if page.document.has_pictures(context.options.pictures):
            return page.conversion is not None
        is_hosted = any(reader.name == page.reader for reader in self._first)
        return not (page.document.is_textless or (context.skips_text and is_hosted))

    def _serves(self, page: Loaded, context: PageContext) -> bool:
        return _has_enough(page, context) and self._is_compatible(page, context)

    async def _revalidate(
        self, url: httpx.URL, context: PageContext, member: Loaded | None, earlier: Loaded | None
    ) -> Loaded:
        """Read the page, unless the site says that the earlier copy still holds, and note whether it has changed."""
        if earlier is None:
            return await self._read(url, context, member)
        try:
            page = await self._read(url, replace(context, validators=earlier.validators), member)
        except NotModified as unchanged:
            visit = unchanged.visit
            max_age = earlier.max_age if visit.max_age is None else visit.max_age
            page = replace(earlier, checked_at=time.time(), max_age=max_age, validators=visit.validators)
            page = replace(page, private=earlier.private or visit.is_private, cached=page.document.complete)
            return page if page.cached else await self._read(url, context, page)
        return replace(page, changed_at=earlier.changed_at if page.checksum == earlier.checksum else time.time())

    async def _read(self, url: httpx.URL, context: PageContext, begun: Loaded | None) -> Loaded:
        """Ask the readers, or resume the conversion of `begun`: an unfinished PDF or an archive member."""
        if begun:
            page = await converted(begun, context)
        else:
            warm_up()
            readers = self.readers[len(self._first) :] if context.skips_text else self.readers  # they give no file
            page = await read_in_turn(readers, url, context)
        # Only the local reader knows every request that went into a page, so for the others we assume the worst.
        if page.reader != LOCAL:
            is_signed = secrets.has_credentials(url) or secrets.has_credentials(httpx.URL(page.url))
            page = replace(page, private=page.private or is_signed or bool(self.sender.sites))
        with secrets.using(*self.sender.secret_values):
            return _finalize(page) if len(page.document.text) < _MAX_INLINE_CHARS else await in_thread(_finalize, page)

    def _unfinished(self, page: Loaded, context: PageContext) -> Loaded:
        """What a PDF that was read only in part can give: the pages asked for, or its first ones with a note."""
        if not (conversion := page.conversion):
            return page
        if excerpt := context.pages and conversion.excerpt(context.pages):
            with secrets.using(*self.sender.secret_values):
                return _finalize(replace(page, document=excerpt, is_excerpt=True).noting(page.caveat))
        if context.pages and 0 < page.document.pages < context.pages.start:
            raise no_such_page(context.pages.start, page.document.pages)
        if not conversion.pages_read:
            raise timed_out()
        note = f"Time ran out after page {conversion.pages_read} of {page.document.pages}."
        if context.cache and self.cache(context):
            return page.noting(f"{note} Another call reads on from there, and offsets stay as they are.")
        return page.noting(f"{note} A longer timeout gives more.")

    async def _with_suggestions(self, error: BadStatus, url: httpx.URL, context: PageContext) -> FetchError:
        """The error with the nearest addresses that may be read. If none can be found in time, it stands as it is."""
        from .advice import nearest_links, suggesting

        finding, addresses, usable = "", list[str](), []
        with contextlib.suppress(FetchError, TimeoutError):
            async with context.clock.timeout_at(context.deadline):
                if found := await self._github.nearest(url, context):
                    finding, addresses = found
                elif error.page.body:
                    addresses = await in_worker(nearest_links, error.page, size=len(error.page.body))
        for address in addresses:
            with contextlib.suppress(FetchError, NetError), secrets.using(*self.sender.secret_values):
                self.policy.check(other := parse_url(address))
                is_secret = secrets.has_credentials(other) or secrets.redact(address) != address
                if other != url and other in context.gate and not is_secret:
                    usable.append(address)
        return suggesting(error, usable, finding)


def _has_enough(page: Loaded, context: PageContext) -> bool:
    """Pictures need a PDF's file, and none of its text."""
    return page.document.complete or (context.skips_text and page.document.pages > 0)


async def _token(key: Key, context: PageContext) -> str | Failure:
    """Call a key function, in at most half of the time left. Its answer keeps each tenant's cached pages apart."""
    try:
        async with context.clock.timeout_at(context.deadline - context.time_left / 2):
            return await resolve(key)
    except Failure as failure:
        return failure
    except TimeoutError:
        return Failure("timeout", "the token function gave no answer in time")


def _is_timeout(error: Exception) -> bool:
    return isinstance(error, FetchError) and error.reason == "timeout"


def _finalize(page: Loaded) -> Loaded:
    """The page with its time and its checksum, and with any configured key that the site has echoed masked."""
    redact, document = secrets.redact, page.document
    if redact(links := "\n".join(map(" ".join, document.links))) != links:
        document = replace(document, links=tuple(Link(*map(redact, link)) for link in document.links))
    title, author = shorten(redact(one_line(document.title)), 200), redact(one_line(document.author))
    document = replace(document.rewritten(redact), title=title, author=author)
    if document.pages and page.validators:
        checksum = page.validators.checksum
    else:
        checksum = zlib.crc32(f"{title}\n{document.text}".encode(errors="replace"))
    checked_at = page.checked_at or time.time()
    return replace(page, url=redact(page.url), document=document, checksum=checksum, checked_at=checked_at)
