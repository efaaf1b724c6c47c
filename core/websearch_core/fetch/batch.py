"""Reading many pages: what a loader and a crawl share, and the loader itself."""

import functools
import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import httpx

from ..errors import FetchError
from ..runtime import loop
from ..runtime.context import CallContext
from ..runtime.workers import off_loop
from . import events
from .context import Gate, PageContext
from .options import BatchOptions
from .page import Page
from .pipeline import Pipeline
from .politeness import PoliteGate
from .running_jobs import RunningJobs
from .stopwatch import Stopwatch
from .urls import split_url
from .view import whole

log = logging.getLogger("websearch_core")
_AT_ONCE = 16


class Batch:
    """Gives each page a clock of its own and a polite gate, and keeps the failures. It is made on the loop."""

    def __init__(self, options: BatchOptions, failures: dict[str, FetchError]) -> None:
        self._options, self._failures = options, failures
        self.context = CallContext.start(options.timeout, None, lambda _: None)
        self.gate = PoliteGate(options.concurrency, self.context.clock)

    def page_context(self, gate: Gate | None = None) -> PageContext:
        clock = Stopwatch(self.context.clock)
        context = replace(self.context, clock=clock, deadline=clock.now() + self._options.timeout)
        return PageContext.of(context, whole_page=self._options.whole_page, gate=gate or self.gate)

    def fail(self, url: str, error: FetchError) -> None:
        """Keep a copy of the error, whose traceback would hold the body. Log the URL without credentials or query."""
        self._failures[url] = FetchError(str(error), error.reason, error.retryable)
        log.warning("%r was not loaded: %s", re.sub(r"[^/]*@|\?.*", "", url)[:200], error)


class Loader:
    """Reads a list of URLs, and gives their pages in the same order."""

    def __init__(self, pipeline: Pipeline, urls: Iterable[str], options: BatchOptions) -> None:
        self._pipeline, self._urls, self._options = pipeline, iter(list(urls)), options
        self._running = RunningJobs(self._load)
        self.failures: dict[str, FetchError] = {}

    @functools.cached_property
    def _batch(self) -> Batch:
        return Batch(self._options, self.failures)

    async def next(self, emit: loop.Emit) -> Page | None:
        while True:
            for url in islice(self._urls, max(_AT_ONCE, 2 * self._options.concurrency) - len(self._running)):
                self._running.add(url)
            if not self._running:
                return None
            url, (outcome, event) = await self._running.take(in_order=True)
            emit(event)
            if isinstance(outcome, Page):
                return outcome
            self._batch.fail(str(url), outcome)

    def stop(self) -> None:
        self._running.stop()

    async def _load(self, link: str) -> tuple[Page | FetchError, loop.Event]:
        url = httpx.URL()
        try:
            url = self._pipeline.address(*split_url(link))
            loaded = await self._pipeline.get(url, self._batch.page_context())
        except FetchError as error:
            return error, events.failed(url, error)
        page = await off_loop(whole, loaded.document, loaded.url, loaded.reader)
        return page, events.fetched(url, page.reader, page.total_chars, loaded.cached)
