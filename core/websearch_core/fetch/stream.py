"""Hands pages from the library's loop to a caller's `for` or `async for`, one at a time."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Literal, Protocol, Self

from ..errors import FetchError
from ..runtime import loop
from .page import Page

if TYPE_CHECKING:
    from .crawl.crawler import Crawler


class PageSource(Protocol):
    """Reads many pages. Both methods are called on the library's loop."""

    failures: dict[str, FetchError]

    async def next(self, emit: loop.Emit) -> Page | None:
        """The next page, or None at the end."""
        ...

    def stop(self) -> None:
        """End the work under way, so that `next` can take it up again."""
        ...


class PageStream:
    """Whole pages, read a few ahead of the caller. Leaving a loop over them stops the work, and a new loop goes on."""

    def __init__(self, source: PageSource, on_event: loop.Listener | None) -> None:
        self._source, self._on_event = source, on_event
        self._loop: asyncio.AbstractEventLoop | None = None
        self._one_caller = asyncio.Lock()

    @property
    def failures(self) -> dict[str, FetchError]:
        """Each URL that could not be read so far, and why."""
        return self._source.failures

    def __iter__(self) -> Iterator[Page]:
        with self:
            while (page := loop.run(self._next, self._on_event)) is not None:
                yield page

    async def __aiter__(self) -> AsyncIterator[Page]:
        with self:
            while (page := await loop.arun(self._next, self._on_event)) is not None:
                yield page

    def __next__(self) -> Page:
        if (page := loop.run(self._next, self._on_event)) is None:
            raise StopIteration
        return page

    async def __anext__(self) -> Page:
        if (page := await loop.arun(self._next, self._on_event)) is None:
            raise StopAsyncIteration
        return page

    async def _next(self, emit: loop.Emit) -> Page | None:
        self._loop = asyncio.get_running_loop()
        async with self._one_caller:
            try:
                return await self._source.next(emit)
            except BaseException:
                self._source.stop()
                raise

    def close(self) -> None:
        """Stop the requests under way. It does not wait, since a finalizer may call it on any thread."""
        if self._loop:
            with contextlib.suppress(RuntimeError):  # the process is ending
                self._loop.call_soon_threadsafe(self._stop)

    def _stop(self) -> None:
        if not self._one_caller.locked():
            self._source.stop()

    __del__ = close

    async def aclose(self) -> None:
        self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Crawl(PageStream):
    """The pages of a site, and an account of those that it left out."""

    _source: "Crawler"

    @property
    def limit(self) -> Literal["max_pages", "max_depth"] | None:
        """Once the crawl has ended: the limit that left pages unread, if one did."""
        return self._source.limit

    @property
    def skipped(self) -> dict[str, str]:
        """Each URL that was left out on purpose, and why."""
        return self._source.skipped

    @property
    def notes(self) -> list[str]:
        """What else bears on the result, in sentences."""
        return self._source.notes
