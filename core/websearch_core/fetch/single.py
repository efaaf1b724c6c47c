"""One call of `fetch`: load the page, and give the part of it that was asked for."""

import httpx

from ..errors import FetchError
from ..runtime import loop
from ..runtime.context import CallContext
from ..text.clean import shorten
from . import events
from .context import PageContext
from .options import FetchOptions
from .page import Page
from .pipeline import Pipeline
from .readers import BROWSER, Loaded
from .urls import split_url
from .view import linked_url, view


async def fetch_one(
    pipeline: Pipeline, url: httpx.URL, fragment: str, options: FetchOptions, call_id: str | None, emit: loop.Emit
) -> Page:
    context = PageContext.of(CallContext.start(options.timeout, call_id, emit), whole_page=options.whole_page)
    emit(events.fetching(url))
    try:
        loaded, fragment = await _load(pipeline, url, fragment, context)
        if target := await linked_url(loaded.document, fragment):
            try:
                url, fragment = split_url(target)
                loaded, fragment = await _load(pipeline, url, fragment, context)
            except FetchError as error:
                message = f"The link leads to {shorten(target, 2000)}. {error}"
                raise FetchError(message, error.reason, error.retryable) from None
        page = await view(loaded, fragment, options, pipeline.reranker, context)
    except FetchError as error:
        emit(events.failed(url, error))
        raise
    emit(events.fetched(url, loaded.reader, page.total_chars, loaded.cached))
    return page


async def _load(pipeline: Pipeline, url: httpx.URL, fragment: str, context: PageContext) -> tuple[Loaded, str]:
    """The page, and the fragment that is still to be found in it. The browser takes a route as part of the address."""
    routed = pipeline.address(url, fragment)
    loaded = await pipeline.get(routed, context)
    return loaded, "" if routed.fragment and loaded.reader == BROWSER else fragment
