"""Reading many pages, for `fetch_many` and a crawl: the caller's stream, the pace for each host, and the jobs."""

import asyncio
import contextlib
import copy
import functools
import logging
import re
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Generic, Literal, Self, TypeVar

import httpx

from ..errors import FetchError
from ..net.proxies import Origin, origin
from ..passages.structure import Outline, outline_of
from ..runtime import loop
from ..runtime.clock import Clock, Stopwatch, acquired, queued
from ..runtime.context import CallContext
from ..runtime.workers import in_worker
from .context import Gate, PageContext, failed_event, fetched_event
from .download import reworded, timed_out
from .options import BatchOptions
from .page import Page
from .pipeline import Pipeline
from .readers import Loaded
from .urls import split_url
from .view import whole_page

log = logging.getLogger("websearch_core")
Job = TypeVar("Job")
T = TypeVar("T")
Limit = Literal["max_pages", "max_depth"]
Change = Literal["new", "changed", "unchanged", "gone", "moved"]
_READ_AHEAD = 16  # so that one slow page does not idle the rest of a list, and memory stays flat
#: A PDF may use all of its time and still give its first pages, which then need a moment to be scanned.
_MIN_PARSE_SECONDS = 2.0
#: Pages of a host that asks for a longer wait fail at once, with no request.
_MAX_WAIT = 120.0
#: After a 429 with no `Retry-After`, the pause doubles each time, until the host is given up.
_FIRST_PAUSE, _MAX_PAUSES_IN_A_ROW = 0.5, 6
#: Each pause also doubles the time between requests, and each good answer shortens it again.
_FIRST_SPACING, _MAX_SPACING, _RECOVERY = 0.05, 2.0, 0.95


@dataclass
class Report:
    """What a stream of pages has found so far. `PageStream` and `Crawl` describe the fields."""

    failures: dict[str, FetchError] = field(default_factory=dict)
    partial: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    limit: Limit | None = None
    changes: dict[str, Change] = field(default_factory=dict)


class PageStream:
    """Whole pages, read a few ahead of the caller. Leaving a loop over them stops the work, and a new loop goes on.

    Attributes:
        failures: Each URL that could not be read so far, and its `FetchError`.
        partial: Each page that came only in part, such as a PDF that ran out of time, and its notes.
    """

    _is_iterator = False

    def __init__(self, batch: "Batch[Any, Any]", on_event: loop.Listener | None) -> None:
        self._batch, self._on_event = batch, on_event
        self.failures, self.partial = batch.report.failures, batch.report.partial

    def __iter__(self) -> Self:
        # Each `for` loop gets a copy, whose `__del__` stops the work when the loop is left. A generator would do that
        # too, but it ends for good when a wait is cancelled.
        iterator = self if self._is_iterator else copy.copy(self)
        iterator._is_iterator = True
        return iterator

    __aiter__ = __iter__

    def __next__(self) -> Page:
        try:
            while loop.run(self._batch.fill, self._on_event):
                if page := self._batch.pop():
                    return page
        except BaseException:  # its traceback may keep this object alive
            self.close()
            raise
        raise StopIteration

    async def __anext__(self) -> Page:
        while await loop.arun(self._batch.fill, self._on_event):
            if page := self._batch.pop():
                return page
        raise StopAsyncIteration

    def close(self) -> None:
        """Stop the requests under way, as `aclose` and the end of a `with` block do."""
        self._batch.stop()

    __del__ = close

    async def aclose(self) -> None:
        self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Crawl(PageStream):
    """The pages of a site, and an account of those that it left out.

    Attributes:
        skipped: Each URL that the site rules out, that leaves the scope or that repeats a page, and why.
        notes: Sentences on a limit, a partial page, a crawl delay, or a start that has moved.
        changes: With a store, each page as "new", "changed", "unchanged", "gone" (404, 410) or "moved" (301, 308).
    """

    def __init__(self, batch: "Batch[Any, Any]", on_event: loop.Listener | None) -> None:
        super().__init__(batch, on_event)
        self.skipped, self.notes, self.changes = batch.report.skipped, batch.report.notes, batch.report.changes

    @property
    def limit(self) -> Limit | None:
        """At the end: "max_pages" or "max_depth" if that left pages unread."""
        return self._batch.report.limit


class Host:
    """When the next request to one host may go. A 429 pauses the whole host, and it then goes slower."""

    def __init__(self, concurrency: int, clock: Clock) -> None:
        self._clock, self._slots, self._turn = clock, asyncio.Semaphore(concurrency), asyncio.Lock()
        self._next_at = self._paused_until = float("-inf")
        # The least time between two requests: as robots.txt asks, and as learned from 429s.
        self._crawl_delay = self._spacing = 0.0
        self._pauses_in_a_row = 0

    def set_crawl_delay(self, seconds: float) -> None:
        self._crawl_delay = seconds
        if seconds <= _MAX_WAIT:  # with a longer delay, the first page goes at once and the others fail
            self._next_at = max(self._next_at, self._clock.now() + seconds)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with acquired(self._slots):
            async with acquired(self._turn):
                waited_until = self._clock.now()
                while (until := max(self._next_at, self._paused_until)) > waited_until:  # a 429 may come meanwhile
                    if (wait := until - self._clock.now()) > _MAX_WAIT:
                        message = "The page was not requested, since the site asks for a long wait between requests."
                        raise FetchError(message, "status", retryable=True)
                    with queued():
                        await self._clock.sleep(max(wait, 0))
                    waited_until = until
                self._next_at = self._clock.now() + max(self._crawl_delay, self._spacing)
            yield
        if self._clock.now() >= self._paused_until:
            self._pauses_in_a_row, self._spacing = 0, self._spacing * _RECOVERY

    def pause(self, status: int, retry_after: float | None) -> bool:
        """The host is busy. Returns whether to ask it again. A pause above `_MAX_WAIT` gives the host up."""
        now, too_long = self._clock.now(), (retry_after or 0) > _MAX_WAIT
        asked = None if too_long else retry_after
        if status != 429 and asked is None:
            return False  # it may be only this page that is down
        pause = asked or 0
        if now >= self._paused_until:  # requests that were already under way tell nothing new
            if self._pauses_in_a_row >= (1 if too_long else _MAX_PAUSES_IN_A_ROW):
                pause = max(retry_after or 0, 2 * _MAX_WAIT)
            elif asked is None:
                pause = _FIRST_PAUSE * 2**self._pauses_in_a_row
            self._pauses_in_a_row += 1
            self._spacing = min(max(2 * self._spacing, _FIRST_SPACING), _MAX_SPACING)
        self._paused_until = max(self._paused_until, now + pause)
        return not too_long and pause <= _MAX_WAIT


@dataclass
class _PoliteGate(Gate):
    hosts: dict[Origin, Host]
    #: A crawl's rules for each hop. It raises to stop the request.
    check: Callable[[httpx.URL], Awaitable[None]] | None
    attempts = 5

    @contextlib.asynccontextmanager
    async def enter(self, url: httpx.URL, context: PageContext) -> AsyncIterator[None]:
        if self.check:
            await self.check(url)
        async with self.hosts[origin(url)].turn():
            yield

    def back_off(self, url: httpx.URL, status: int, retry_after: float | None) -> float | None:
        # `enter` does the waiting, off the page's clock.
        return 0 if self.hosts[origin(url)].pause(status, retry_after) else None


class Batch(ABC, Generic[Job, T]):
    """Runs jobs side by side on the library's loop, gives each a clock of its own, and keeps the report."""

    def __init__(self, pipeline: Pipeline, options: BatchOptions) -> None:
        self.pipeline, self._options, self.report = pipeline, options, Report()
        self.hosts: defaultdict[Origin, Host] = defaultdict(lambda: Host(options.concurrency, self.call.clock))
        #: Oldest first, until their results are taken.
        self._running: dict[asyncio.Task[T], Job] = {}
        #: Those that `stop` has cancelled. They start again when the next page is asked for.
        self._stopped: set[asyncio.Task[T]] = set()
        #: The loop puts each result here and the caller takes it, so a wait that is interrupted leaves it for the next.
        self._ready: deque[Page | FetchError] = deque()
        self._lock = asyncio.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    @functools.cached_property
    def call(self) -> CallContext:
        return CallContext.start(self._options.timeout, None, lambda _: None)

    @abstractmethod
    async def _next(self, emit: loop.Emit) -> Page | None:
        """The next page, or None at the end. Cancelling the call loses nothing."""

    @abstractmethod
    async def _read(self, job: Job) -> T: ...

    async def fill(self, emit: loop.Emit) -> bool:
        """Wait until a result is ready. False at the end."""
        self._loop = asyncio.get_running_loop()
        async with self._lock:
            try:
                if self._ready:
                    return True
                if (page := await self._next(emit)) is None:
                    return False
                self._ready.append(page)
            except FetchError as error:
                self._ready.append(error)
            return True

    def pop(self) -> Page | None:
        """Take the result, on the caller's thread. None if another caller was quicker."""
        with contextlib.suppress(IndexError):
            if isinstance(result := self._ready.popleft(), FetchError):
                raise result
            return result
        return None

    def stop(self) -> None:
        """End the jobs under way, until the next page is asked for. A finalizer may call it on any thread."""

        async def cancel() -> None:
            async with self._lock:
                self._stopped |= {task for task in self._running if task.cancel()}

        if self._loop:
            with contextlib.suppress(RuntimeError):  # the process is ending
                self._loop.call_soon_threadsafe(lambda: loop.spawn(cancel()))

    def _task(self, job: Job) -> asyncio.Task[T]:
        task = asyncio.create_task(self._read(job))
        task.add_done_callback(lambda _: task.cancelled() or task.exception())  # it may never be taken
        return task

    async def _take(self, in_order: bool) -> tuple[Job, T]:
        """The oldest job, or the first to end, and its result."""
        if stopped := self._stopped:
            jobs, self._stopped = self._running.items(), set()
            self._running = {self._task(job) if task in stopped else task: job for task, job in jobs}
        task = await self.call.environment.first_done(list(self._running)[: 1 if in_order else None])
        return self._running.pop(task), task.result()

    def context(self, check: Callable[[httpx.URL], Awaitable[None]] | None = None, **details: Any) -> PageContext:
        clock = Stopwatch(self.call.clock)
        call = replace(self.call, clock=clock, deadline=clock.now() + self._options.timeout)
        return self.pipeline.context(call, self._options.whole_page, gate=_PoliteGate(self.hosts, check), **details)

    def _page(self, loaded: Loaded, outline: Outline) -> Page:
        """The page to give to the caller. One that was read only in part goes into the report too."""
        if not loaded.document.complete:
            notes = self.report.partial[loaded.url] = " ".join(loaded.document.notes)
            self.report.notes.append(f"{loaded.url} was read only in part. {notes}")
            log.warning("%r was read only in part: %s", _for_log(loaded.url), notes)
        return whole_page(loaded, outline)

    def _fail(self, url: str, error: FetchError) -> None:
        self.report.failures[url] = reworded(error, str(error))
        log.warning("%r was not loaded: %s", _for_log(url), error)


def _for_log(url: str) -> str:
    """Without credentials or query."""
    return re.sub(r"[^/]*@|\?.*", "", url[:1000])[:200]


async def parse_in_worker(context: PageContext, size: int, function: Callable[..., T], *args: Any) -> T:
    """Run `function` over `size` bytes that a site has sent, in the time that their page has left."""
    try:
        async with context.clock.timeout_at(max(context.deadline, context.clock.now() + _MIN_PARSE_SECONDS)):
            return await in_worker(function, *args, size=size)
    except TimeoutError:
        raise timed_out() from None


class UrlList(Batch[str, tuple[httpx.URL, tuple[Loaded, Outline] | FetchError]]):
    """Reads a list of URLs, and gives their pages in the same order."""

    def __init__(self, pipeline: Pipeline, options: BatchOptions, urls: Iterable[str]) -> None:
        super().__init__(pipeline, options)
        self._urls = iter(list(urls))

    async def _next(self, emit: loop.Emit) -> Page | None:
        while True:
            for link in islice(self._urls, max(_READ_AHEAD, 2 * self._options.concurrency) - len(self._running)):
                self._running[self._task(link)] = link
            if not self._running:
                return None
            link, (url, outcome) = await self._take(in_order=True)
            if not isinstance(outcome, FetchError):
                page = self._page(*outcome)
                emit(fetched_event(url, page.reader, page.total_chars, outcome[0].cached))
                return page
            self._fail(str(link), outcome)
            emit(failed_event(url, outcome))

    async def _read(self, job: str) -> tuple[httpx.URL, tuple[Loaded, Outline] | FetchError]:
        url, context = httpx.URL(), self.context()
        try:
            url, fragment = split_url(job)
            loaded, _ = await self.pipeline.open(url, fragment, context)
            text = loaded.document.text
            return url, (loaded, await parse_in_worker(context, len(text), outline_of, text, loaded.document.syntax))
        except FetchError as error:
            return url, error
