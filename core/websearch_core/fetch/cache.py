"""Keeps whole pages, in this process and in the store, and decides whether a copy may still be used."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from cachetools import LRUCache
from pydantic import TypeAdapter

from ..store import Store, open_store, within
from ..store.base import entry
from .context import PageContext
from .readers import Loaded

T = TypeVar("T")
CACHE_BYTES = 64 * 1024 * 1024
#: A larger entry would hold up the store's other users.
_MAX_SHARED_BYTES = 8 * 1024 * 1024
#: How long a store keeps a stale page that has an `ETag` or a date to revalidate it with.
_REVALIDATE_SECONDS = 86_400
#: How long a crawl's pages are kept, and every page in a store with a size cap, so as to tell later what has changed.
HISTORY_SECONDS = 60 * 86_400
_adapter: Callable[[Any], TypeAdapter[Any]] = functools.cache(TypeAdapter)


class PageCache:
    """Pages by key. Private pages, archives and unfinished PDFs stay in memory."""

    def __init__(self, seconds: float, store: str | Store | None) -> None:
        self._seconds = seconds
        self.store = None if store is None or not seconds else open_store(store)
        self.local: LRUCache[str, Loaded] = LRUCache(CACHE_BYTES, _size)
        #: The checksum of the text that last gave out each `next_start` of a page.
        self.offsets: LRUCache[tuple[int, int], int] = LRUCache(10_000)

    def is_fresh(self, page: Loaded, context: PageContext) -> bool:
        """Whether the site need not be asked. Later windows and unfinished PDFs ignore `max-age`, so offsets hold."""
        if context.fresh or page.age >= self._seconds:
            return False
        return page.max_age is None or page.age < page.max_age or context.continues or not page.document.complete

    async def get(self, key: str, context: PageContext) -> Loaded | None:
        """The newest copy, fresh or stale."""
        own = self.local.get(key)
        if own and self.is_fresh(own, context):
            return own
        shared = await self.get_shared(key, Loaded, context.time_left)
        if not shared or (own and own.checked_at >= shared.checked_at):
            return own
        self._put_local(key, shared)
        return shared

    async def put(self, key: str, page: Loaded, replaces: bool, context: PageContext) -> None:
        """`replaces` tells that there was an earlier copy, which must leave the store if this one may not go there."""
        if not self._seconds or not (page.document.complete or page.conversion):
            return
        self._put_local(key, page)
        seconds = _REVALIDATE_SECONDS if page.validators and page.validators.headers else 0
        seconds = HISTORY_SECONDS if getattr(self.store, "evicts", False) else seconds
        shared = replace(page, conversion=None) if may_be_stored(page) else None
        if shared or replaces:
            await self.put_shared(key, shared, max(self._seconds, seconds), context.time_left)

    async def delete(self, key: str, timeout: float) -> None:
        self.local.pop(key, None)
        await self.put_shared(key, None, 0, timeout)

    def _put_local(self, key: str, page: Loaded) -> None:
        self.local.pop(key, None)
        with contextlib.suppress(ValueError):  # it is larger than the whole cache
            self.local[key] = page

    # The store, where a crawl keeps its own entries too. `timeout` is that of the call.

    async def get_shared(self, key: str, kind: type[T], timeout: float) -> T | None:
        if self.store is not None and (data := (await within(self.store, timeout).get([entry("page", key)]))[0]):
            with contextlib.suppress(ValueError):  # an unreadable entry is a miss
                return cast(T, _adapter(kind).validate_json(data))
        return None

    async def put_shared(self, key: str, value: object, seconds: float, timeout: float) -> None:
        """For None, or a value that is too large, it deletes the entry, which would be out of date."""
        if self.store is None:
            return
        if value is not None and len(data := _adapter(type(value)).dump_json(value)) <= _MAX_SHARED_BYTES:
            await within(self.store, timeout).set(entry("page", key), data, seconds)
        else:
            await within(self.store, timeout).delete(entry("page", key))


def may_be_stored(page: Loaded) -> bool:
    return page.document.complete and not (page.private or page.document.members or page.document.is_textless)


def _size(page: Loaded) -> int:
    return page.document.size + len(page.url) + (page.conversion.size if page.conversion else 0)
