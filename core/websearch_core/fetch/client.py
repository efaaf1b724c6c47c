"""`WebFetch`, the entry point for reading pages."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import httpx

from ..errors import FetchError
from ..net.guard import AddressGuard
from ..passages.rerank import Reranker
from ..runtime import loop
from ..runtime.context import CallContext
from ..text import globs
from ..text.typed import given, validate
from .hosted import KimiCodeReader
from .options import FetchOptions
from .page import Page
from .pipeline import Pipeline
from .policy import Policy
from .readers import UrlFetcher
from .urls import UrlGlobs, parse_url
from .view import view


class WebFetch:
    """Reads public web pages as text. One instance serves any number of threads and event loops."""

    def __init__(
        self,
        *,
        allow_networks: str | Iterable[str] | None = None,
        allow: globs.Patterns = None,
        deny: globs.Patterns = None,
        fetchers: Sequence[UrlFetcher] | None = None,
        reranker: Reranker | None = None,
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
        policy = Policy(AddressGuard.admitting(allow_networks), UrlGlobs(globs.patterns(allow), globs.patterns(deny)))
        fetchers = (
            [reader for reader in [KimiCodeReader()] if reader.configured] if fetchers is None else list(fetchers)
        )
        if not all(isinstance(reader, UrlFetcher) for reader in fetchers):
            raise TypeError("fetchers takes objects with a fetch(url) method")
        self._pipeline = Pipeline(policy, fetchers, reranker, cache)
        self._defaults = given({"max_chars": max_chars, "timeout": timeout})
        self.defaults = validate(FetchOptions, self._defaults)

    def __repr__(self) -> str:
        return f"WebFetch(readers={[reader.name for reader in self._pipeline.readers]})"

    def fetch(
        self,
        url: str,
        start: int | None = 0,
        find: str | None = "",
        max_chars: int | None = None,
        timeout: float | None = None,
        *,
        whole_page: bool = False,
        on_event: loop.Listener | None = None,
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
        values = {"start": start, "find": find, "max_chars": max_chars, "timeout": timeout, "whole_page": whole_page}
        return loop.run(self._job(url, values, tool_call_id), on_event)

    async def afetch(
        self,
        url: str,
        start: int | None = 0,
        find: str | None = "",
        max_chars: int | None = None,
        timeout: float | None = None,
        *,
        whole_page: bool = False,
        on_event: loop.Listener | None = None,
        tool_call_id: str | None = None,
    ) -> Page:
        """Like `fetch`."""
        values = {"start": start, "find": find, "max_chars": max_chars, "timeout": timeout, "whole_page": whole_page}
        return await loop.arun(self._job(url, values, tool_call_id), on_event)

    def job(self, url: str, tool_call_id: str | None, **values: Any) -> loop.Job[Page]:
        return self._job(url, values, tool_call_id)

    @property
    def identity(self) -> list[object]:
        return self._pipeline.identity

    async def load(self, url: httpx.URL, deadline: float) -> Page:
        from dataclasses import replace

        from .view import whole

        loaded = await self._pipeline.load(url, replace(CallContext.start(1, None, lambda _: None), deadline=deadline))
        return whole(loaded.document, url=loaded.url, reader=loaded.reader)

    def _job(self, url: str, values: dict[str, Any], call_id: str | None) -> loop.Job[Page]:
        """Check the arguments now, and return the work for the loop."""
        try:
            options = validate(FetchOptions, {**self._defaults, **given(values)})
        except ValueError as error:
            raise FetchError(f"Invalid argument: {error}.", "invalid") from None
        return functools.partial(self._fetch, parse_url(url), options, call_id)

    async def _fetch(self, url: httpx.URL, options: FetchOptions, call_id: str | None, emit: loop.Emit) -> Page:
        context = CallContext.start(options.timeout, call_id, emit)
        emit({"type": "fetching", "host": url.host, "message": f"Reading {url.host}"})
        loaded = await self._pipeline.load(url, context, options.whole_page)
        return await view(
            loaded.document,
            url=loaded.url,
            reader=loaded.reader,
            fragment="",
            start=options.start,
            find=options.find,
            max_chars=options.max_chars,
            reranker=self._pipeline.reranker,
            context=context,
        )


def pipeline_of(client: WebFetch) -> Pipeline:
    """A client's pipeline, for the rest of the library."""
    return client._pipeline
