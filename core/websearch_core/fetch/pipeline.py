"""From a URL to a whole page: the policy, the cache, and then the readers."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import httpx
from cachetools import TTLCache

from ..errors import FetchError
from ..net.errors import NetError
from ..net.secrets import redact
from ..passages.rerank import Reranker
from ..runtime import loop
from ..runtime.context import CallContext
from ..runtime.single_flight import Flights
from ..runtime.workers import off_loop
from ..text.clean import one_line, shorten
from .context import PageContext
from .download import LocalReader
from .fetchers import FetcherReader
from .policy import Policy
from .readers import Loaded, Reader, UrlFetcher, as_fetch_error, read_in_turn

CACHE_BYTES = 64 * 1024 * 1024
CACHE_SECONDS = 600


class _State:
    def __init__(self) -> None:
        self.pages: TTLCache[object, Loaded] = TTLCache(
            CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda page: sys.getsizeof(page.document.text) + 4000
        )
        self.flights: Flights[Loaded] = Flights()


class Pipeline:
    """All that one `WebFetch` does to get a page. It is used on the library's loop alone."""

    def __init__(self, policy: Policy, fetchers: Sequence[UrlFetcher], reranker: Reranker | None, cache: bool) -> None:
        self.policy, self.reranker, self._cache = policy, reranker, cache
        first = [FetcherReader(fetcher, policy) for fetcher in fetchers]
        self.readers: list[Reader] = [*first, LocalReader(policy)]
        #: Everything that can change what is read. It may hold secrets.
        self.identity: list[object] = [repr(policy), *(r.hosted.identity if r.hosted else r.name for r in first)]
        self._state = loop.LoopLocal(_State)

    async def load(self, url: httpx.URL, context: CallContext, whole_page: bool = False) -> Loaded:
        """The whole page, by the context's deadline. Raises `FetchError`."""
        try:
            self.policy.check(url)
            async with context.clock.timeout_at(context.deadline):
                return await self._load(url, PageContext.of(context, whole_page=whole_page))
        except (NetError, TimeoutError) as error:
            raise as_fetch_error(error, url) from None

    async def _load(self, url: httpx.URL, context: PageContext) -> Loaded:
        if not context.settings.memory:
            return await self._read(url, context)
        state, key = self._state.get(), (str(url), context.whole_page)
        if page := state.pages.get(key):
            return page
        page = await state.flights.share(key, lambda _: self._read(url, context), context.emit, _timed_out)
        if self._cache and page.document.complete and state.pages.getsizeof(page) <= state.pages.maxsize:
            state.pages[key] = page
        return page

    async def _read(self, url: httpx.URL, context: PageContext) -> Loaded:
        return await off_loop(_masked, await read_in_turn(self.readers, url, context))


def _timed_out(error: Exception) -> bool:
    return isinstance(error, FetchError) and error.reason == "timeout"


def _masked(page: Loaded) -> Loaded:
    title = shorten(redact(one_line(page.document.title)), 200)
    return replace(page, url=redact(page.url), document=replace(page.document.rewritten(redact), title=title))
