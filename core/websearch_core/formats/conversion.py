"""Turns a download into a document, in worker processes. A long PDF is split among them, and can be resumed."""

import asyncio
import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

from ..errors import FetchError
from ..runtime.loop import T
from ..runtime.telemetry import span
from ..runtime.workers import CORES, NoWorkers, OutOfMemory, in_thread, in_worker
from . import images, pdf
from .document import Document, Download, Options, Picture, Pictures
from .registry import format_of

#: A gzipped file in a ZIP archive is read, and nothing deeper, since an archive can be made to hold itself.
_MAX_NESTING = 2
_MAX_OVERSIZED_PAGES = 3  # each costs a new worker, filled to its cap
#: A job takes few pages, so as not to count as slow. Each job is sent the whole file, so a large file gets longer jobs.
_PAGES_PER_JOB = 20
_BYTES_PER_PAGE = 100_000
#: Reading stops early by this share of the time left, up to this many seconds, so that its pages can be shown.
_RESERVED_SHARE, _MAX_RESERVED_SECONDS = 0.15, 1.0

UNREAD = Document("", "extracted", "", complete=False)


class Conversion:
    """One download on its way to a document, with the pages that have been read if it is a PDF."""

    def __init__(self, download: Download, options: Options) -> None:
        self.download, self.options = download, options
        self._survey: pdf.Survey | None = None
        self._pages: dict[int, pdf.PageText] = {}
        #: Pages whose job had to be killed. Each gets a job of its own, so that one slow page costs no other.
        self._interrupted: set[int] = set()
        #: Pages that wait for OCR, with what their text layer gave. Each gets a job of its own too.
        self._scans: dict[int, pdf.PageText] = {}

    @property
    def size(self) -> int:
        """About how many bytes of memory it holds."""
        return len(self.download.body) + sum(sys.getsizeof(page.text) for page in self._pages.values())

    @property
    def pages_read(self) -> int:
        """How many of a PDF's first pages have been read, with no gap."""
        return next(number for number in range(len(self._pages) + 1) if number + 1 not in self._pages)

    def want(self, pictures: Pictures) -> None:
        """A later caller may take pictures that the first did not."""
        if pictures == "pages":
            self.options = replace(self.options, pictures=pictures)

    async def pictures(self, numbers: range) -> list[Picture]:
        """Render these pages of a PDF, or an image file."""
        if not images.has_pillow():
            raise FetchError(images.NEEDS_PILLOW, "unreadable")
        if self._survey:
            return await self._job(images.page_pictures, self.download.body, numbers)
        return await self._job(images.image_pictures, self.download.body)

    def excerpt(self, numbers: range) -> Document | None:
        """These pages of a PDF, as far as they have been read."""
        pages = [self._pages[number] for number in takewhile(self._pages.__contains__, numbers)]
        return pdf.assemble(self._survey, pages, self.options) if self._survey and pages else None

    async def run(self, time_left: Callable[[], float] = lambda: math.inf, wanted: range | None = None) -> Document:
        """Raises `FetchError`. Cancelling the call ends its work.

        `time_left` gives the seconds until the caller's deadline. A PDF that needs longer comes back in time with its
        first pages and `complete` false, and the next run goes on from there. With `wanted`, no other pages are read
        by OCR, and if that is empty, none is read at all.
        """
        for _ in range(_MAX_NESTING + 1):
            is_zip = self.download.body.startswith(b"PK")  # its directory is searched, which takes time
            kind = await in_thread(format_of, self.download) if is_zip else format_of(self.download)
            with span("convert", format=kind.name, bytes=len(self.download.body), worker=True) as attributes:
                if isinstance(kind, pdf.Pdf):
                    return await self._read_pdf(time_left, wanted)
                try:
                    result = await self._job(kind.convert, self.download)
                except NoWorkers:
                    if not await in_thread(kind.is_bounded, self.download):
                        raise
                    attributes["worker"] = False
                    result = await in_thread(kind.convert, self.download, self.options)
            if isinstance(result, Document):
                return result
            self.download = result
        raise FetchError("The archive holds another, so it is not read.", "unreadable")

    async def _job(self, function: Callable[..., T], *args: Any, deadline: float = math.inf) -> T:
        """Call the function with the options as its last argument, and retry without a page that runs out of memory."""
        while True:
            options = replace(self.options, deadline=deadline)
            try:
                return await in_worker(function, *args, options, size=len(self.download.body), thread_fallback=False)
            except OutOfMemory as error:
                if error.step is None or len(self.options.oversized - {error.step}) >= _MAX_OVERSIZED_PAGES:
                    raise
                self.options = replace(self.options, oversized=self.options.oversized | {error.step})

    async def _read_pdf(self, time_left: Callable[[], float], wanted: range | None) -> Document:
        reserved = min(max(time_left(), 0) * _RESERVED_SHARE, _MAX_RESERVED_SECONDS)
        reading = asyncio.create_task(self._read_pages(lambda: time_left() - reserved, wanted))
        try:
            # Jobs stop by themselves between pages. A batch's `Stopwatch` pauses in queues, so ask it again.
            while not reading.done() and (wait := time_left() - reserved / 2) > 0:
                await asyncio.wait([reading], timeout=min(max(wait, 0.005), 60))
            if reading.done():
                reading.result()
        finally:
            reading.cancel()
        if self._survey is None:
            return UNREAD
        pages = [self._pages[number] for number in range(1, self.pages_read + 1)]
        return await in_thread(pdf.assemble, self._survey, pages, self.options)

    async def _read_pages(self, time_left: Callable[[], float], wanted: range | None) -> None:
        """Read the pages that are still missing, on as many cores as there are."""
        survey = self._survey = self._survey or await self._job(pdf.survey, self.download.body)
        if wanted is not None and not wanted:
            return
        everything, in_progress = range(1, survey.pages + 1), set[int]()

        async def keep_a_core_busy() -> None:
            while time_left() > 0 and (numbers := self._next_job(everything, wanted or everything, in_progress)):
                in_progress.update(numbers)
                await self._read(survey, numbers, time.monotonic() + time_left())
                in_progress.difference_update(numbers)
                pdf.check_size(sum(len(page.text) for page in self._pages.values()))

        tasks = [asyncio.create_task(keep_a_core_busy()) for _ in range(CORES)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _next_job(self, everything: range, wanted: range, in_progress: set[int]) -> range:
        """The next run of pages to read. Wanted pages come first, and no others are read by OCR."""
        missing = {*everything} - self._pages.keys() - in_progress - {n for n in self._scans if n not in wanted}
        if not missing:
            return range(0)
        first = min([number for number in missing if number in wanted] or missing)
        if first in self._scans or first in self._interrupted:
            return range(first, first + 1)
        # The last jobs are shorter, so that the cores end together.
        share = max(math.ceil(len(missing) / CORES), 1 if self.options.ocr else _PAGES_PER_JOB // 2)
        end = first + min(share, max(_PAGES_PER_JOB, len(self.download.body) // _BYTES_PER_PAGE))
        return range(first, next((n for n in range(first, end) if n not in missing or n in self._scans), end))

    async def _read(self, survey: pdf.Survey, numbers: range, deadline: float) -> None:
        if scan := self._scans.get(numbers[0]):
            from .ocr import read_scan  # slow to import

            self._pages[scan.number] = await self._job(read_scan, self.download.body, survey, scan)
            return
        try:
            pages = await self._job(pdf.read_pages, self.download.body, survey, numbers, deadline=deadline)
        except asyncio.CancelledError:
            self._interrupted.update(numbers)
            raise
        for page in pages:
            (self._scans if self.options.ocr and page.needs_ocr else self._pages)[page.number] = page
