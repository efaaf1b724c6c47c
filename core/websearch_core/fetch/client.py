"""`WebFetch`, the entry point for reading pages."""

import asyncio
import functools
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import httpx
from cachetools import TTLCache
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..errors import FetchError, Reason
from ..formats import read
from ..net.errors import NetError
from ..net.guard import AddressGuard
from ..net.secrets import redact
from ..net.tape import Tape
from ..runtime import loop
from ..runtime.single_flight import Flights
from ..runtime.workers import off_loop
from ..services.service import Service
from ..text import globs
from ..text.clean import one_line, shorten, visible
from ..text.typed import Seconds, Whole, given, validate
from .download import Download, download
from .hosted import KimiCodeReader, current_call_id
from .page import Page
from .policy import Policy
from .readers import UrlFetcher, ask_readers, reader_name
from .urls import UrlGlobs, parse_url

CACHE_BYTES = 64 * 1024 * 1024
CACHE_SECONDS = 600
_REASONS: dict[str, Reason] = {"refused": "refused", "too_large": "too_large", "encoding": "unreadable"}


class _Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    start: Annotated[Whole, Field(ge=0)] = 0
    find: Annotated[
        str,
        Field(max_length=5000),
        BeforeValidator(lambda v: one_line(" ".join(map(str, v)) if isinstance(v, list) else str(v))),
    ] = ""
    max_chars: Annotated[Whole, Field(gt=0)] = 20_000
    timeout: Seconds = 20.0


class _State:
    def __init__(self) -> None:
        self.pages: TTLCache[str, Page] = TTLCache(
            CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda page: sys.getsizeof(page.content) + 4000
        )
        self.flights: Flights[Page] = Flights()


class WebFetch:
    """Reads public web pages as text. One instance serves any number of threads and event loops."""

    def __init__(
        self,
        *,
        allow_networks: str | Iterable[str] | None = None,
        allow: globs.Patterns = None,
        deny: globs.Patterns = None,
        fetchers: Sequence[UrlFetcher] | None = None,
        cache: bool = True,
        max_chars: int | None = None,
        timeout: float | None = None,
    ) -> None:
        """
        Args:
            allow_networks: Ranges that are not public but may be read, such as "10.1.0.0/16".
            allow: URL globs; if there are any, every hop must match one.
            deny: URL globs that no hop may match.
            fetchers: Readers to try, in order, before the local one. By default Kimi Code's, if its variables are set.
            cache: Whether to keep pages for ten minutes, so that all windows of one come from one download.
            max_chars: The default for `fetch`.
            timeout: The default for `fetch`.
        """
        self._policy = Policy(
            AddressGuard.admitting(allow_networks), UrlGlobs(globs.patterns(allow), globs.patterns(deny))
        )
        self._fetchers = (
            [reader for reader in [KimiCodeReader()] if reader.configured] if fetchers is None else list(fetchers)
        )
        if not all(isinstance(reader, UrlFetcher) for reader in self._fetchers):
            raise TypeError("fetchers takes objects with a fetch(url) method")
        self._cache = cache
        self._defaults = given({"max_chars": max_chars, "timeout": timeout})
        self.defaults = validate(_Options, self._defaults)
        self._state = loop.LoopLocal(_State)

    def __repr__(self) -> str:
        return f"WebFetch(readers={[*map(reader_name, self._fetchers), 'local']})"

    @property
    def identity(self) -> list[object]:
        """Everything that can change what is read."""
        return [repr(self._policy), *(r.identity if isinstance(r, Service) else reader_name(r) for r in self._fetchers)]

    def fetch(
        self,
        url: str,
        start: int | None = 0,
        find: str | None = "",
        max_chars: int | None = None,
        timeout: float | None = None,
        *,
        tool_call_id: str | None = None,
    ) -> Page:
        """Read a page, or raise `FetchError`.

        Args:
            url: An http or https address.
            start: The offset to read from; a page's `next_start` gives the next window.
            find: Return only the passages that best match these words.
            max_chars: The most characters to return; 20,000 by default.
            timeout: Seconds for the whole call; 20 by default.
        """
        return loop.run(self.job(url, tool_call_id, start=start, find=find, max_chars=max_chars, timeout=timeout))

    async def afetch(
        self,
        url: str,
        start: int | None = 0,
        find: str | None = "",
        max_chars: int | None = None,
        timeout: float | None = None,
        *,
        tool_call_id: str | None = None,
    ) -> Page:
        """Like `fetch`."""
        return await loop.arun(
            self.job(url, tool_call_id, start=start, find=find, max_chars=max_chars, timeout=timeout)
        )

    def job(self, url: str, tool_call_id: str | None, **values: Any) -> loop.Job[Page]:
        """Check the arguments now, and return the work for the loop. For the library's own use."""
        try:
            options = validate(_Options, {**self._defaults, **given(values)})
        except ValueError as error:
            raise FetchError(f"Invalid argument: {error}.", "invalid") from None

        address = parse_url(url)

        async def job(emit: loop.Emit) -> Page:
            emit({"type": "fetching", "host": address.host, "message": f"Reading {address.host}"})
            current_call_id.set(tool_call_id)
            deadline = asyncio.get_running_loop().time() + options.timeout
            page = await self.load(address, deadline)
            if options.start and options.start >= page.total_chars:
                raise FetchError(
                    f"start={options.start} is past the end; the page has {page.total_chars} characters.", "invalid"
                )
            if not options.find:
                return page.window(options.start, options.max_chars)
            try:
                async with asyncio.timeout_at(deadline):
                    return await off_loop(page.passages, options.find, options.start, options.max_chars)
            except TimeoutError:
                raise _late() from None

        return job

    async def load(self, url: httpx.URL, deadline: float) -> Page:
        """The whole page. For the library's own use, on its loop."""
        state, cache = self._state.get(), self._cache and not Tape.current
        if cache and (page := state.pages.get(str(url))):
            return page
        try:
            async with asyncio.timeout_at(deadline):
                page = await state.flights.share(
                    str(url), functools.partial(self._read, url, deadline), lambda _: None, _timed_out
                )
        except TimeoutError:
            raise _late() from None
        except NetError as error:
            message = (
                f"{error}."
                if error.kind == "refused"
                else f"The page could not be downloaded over {url.scheme}: {error}."
            )
            raise FetchError(message, _REASONS.get(error.kind, "network"), error.kind == "connection") from None
        if cache and state.pages.getsizeof(page) <= state.pages.maxsize:
            state.pages[str(url)] = page
        return page

    async def _read(self, url: httpx.URL, deadline: float, _: loop.Emit) -> Page:
        self._policy.check(url)
        page, notes = await ask_readers(self._fetchers, url, self._policy, deadline)
        if page:
            return await off_loop(_tidy, replace(page, notes=notes))
        try:
            return await off_loop(_convert, await download(url, self._policy), notes, deadline)
        except FetchError as error:
            raise FetchError(" ".join([str(error), *notes]), error.reason, error.retryable) from None


def _timed_out(error: Exception) -> bool:
    return isinstance(error, FetchError) and error.reason == "timeout"


def _late() -> FetchError:
    return FetchError("The page was not read in time.", "timeout", retryable=True)


def _convert(got: Download, notes: tuple[str, ...], deadline: float) -> Page:
    document = read(got.body, got.content_type, str(got.url), deadline)
    return _tidy(Page(str(got.url), document.title, document.kind, document.text, notes=notes))


def _tidy(page: Page) -> Page:
    content, notes = visible(page.content), page.notes
    if page.kind == "passthrough" and len(content) < len(page.content):
        notes = (*notes, f"{len(page.content) - len(content)} control or invisible characters were removed.")
    content, title = redact(content), shorten(redact(one_line(page.title)), 200)
    return replace(page, url=redact(page.url), title=title, content=content, total_chars=len(content), notes=notes)
