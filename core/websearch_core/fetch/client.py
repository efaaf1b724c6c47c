"""`WebFetch`, the entry point for reading pages, and one whole fetch from its arguments to its `Page`."""

import copy
import functools
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import httpx

from ..errors import FetchError
from ..formats.document import Options, Pictures
from ..passages.rerank import Reranker
from ..passages.structure import Outline
from ..runtime import loop
from ..runtime.context import CallContext, both
from ..store import Store, check_store
from ..text import globs
from ..text.clean import shorten
from ..text.typed import Model, given, lifetime, unquote, validate, variable
from .context import Gate, PageContext, event, failed_event, fetched_event
from .download import as_fetch_errors, reporting_no_descriptors, reworded
from .options import BatchOptions, ClientOptions, CrawlOptions, FetchOptions
from .page import Page
from .pictures import excerpt_view, pages_in, picture_view
from .pipeline import Pipeline
from .policy import Policy
from .readers import Loaded, Reader, UrlFetcher
from .sender import HostHeaders, Sender
from .urls import split_url
from .view import linked_url, view, whole_page

if TYPE_CHECKING:  # what a plain fetch does not need is imported at first use
    from .batch import Crawl, PageStream
    from .sites.wayback import WaybackReader

CACHE_SECONDS = 600
#: A cached copy that is younger gets no note about its age.
_MIN_NOTED_AGE_SECONDS = 10


class WebFetch:
    """Reads public web pages and files as text. One instance serves any number of threads and event loops.

    Args:
        allow_networks: Ranges that are not public but may be read, such as "10.1.0.0/16".
        allow: URL globs; if there are any, every hop must match one.
        deny: URL globs that no hop may match. A host covers its subdomains, and a path all below it.
        contact: An e-mail address or a URL for the User-Agent. `WEBSEARCH_CONTACT` by default.
        user_agent: Replaces the whole User-Agent.
        headers: For each origin, as in `{"wiki.example": {"Authorization": "..."}}`. A bare host is https.
        fetchers: Readers, or their names, to try before the local one. By default Kimi Code's, if its key is set.
        render: True, or a browser's path, to read pages that need JavaScript. `WEBSEARCH_BROWSER` may give the path.
        ocr: True, or languages such as "eng+chi_sim", to read scans with the Tesseract on the PATH.
        fallbacks: Readers to try after the local one fails, or "jina", "firecrawl", "tavily", "kimi" or "wayback".
        reranker: Takes a query and passages, and gives their scores, for `find`.
        max_bytes: The limit for a PDF, an office file or an archive; 50 MB by default. Text has 10 MB at most.
        cache: The most seconds to use a copy without asking its site. True is 600, and False keeps nothing.
        store: A file, a Redis address or a `Store`, to share pages between processes. `WEBSEARCH_STORE` by default.
        max_chars: The default for `fetch`.
        timeout: The default for each page.
        on_event: Hears the events of every call.
    """

    def __init__(
        self,
        *,
        allow_networks: str | Iterable[str] | None = None,
        allow: globs.Patterns = None,
        deny: globs.Patterns = None,
        contact: str | None = None,
        user_agent: str | None = None,
        headers: HostHeaders | None = None,
        fetchers: Sequence[UrlFetcher | str] | str | None = None,
        render: bool | str | os.PathLike[str] | None = False,
        ocr: bool | str | None = False,
        fallbacks: "Sequence[UrlFetcher | WaybackReader | str] | str | None" = None,
        reranker: Reranker | None = None,
        max_bytes: int | None = None,
        cache: bool | float = True,
        store: str | os.PathLike[str] | Store | None = None,
        max_chars: int | None = None,
        timeout: float | None = None,
        on_event: loop.Listener | None = None,
    ) -> None:
        settings = _checked(ClientOptions, {"render": render or None, "max_bytes": max_bytes})
        if not (reranker is None or callable(reranker)):
            raise TypeError("reranker takes a function from a query and passages to their scores")
        sender = Sender.of(Policy.of(allow_networks, allow, deny), contact, user_agent, headers)
        options = Options(max_bytes=settings.max_bytes)
        first, last = list[Reader](), list[Reader]()
        if fetchers or fallbacks or variable("KIMI_WEB_FETCH_API_KEY"):
            from .hosted import readers_of

            first, last = readers_of("fetchers", fetchers), readers_of("fallbacks", fallbacks or ())
        if settings.render:
            from .browser.reader import BrowserReader

            last.insert(0, BrowserReader(settings.render))
        if ocr:
            from ..formats.ocr import tesseract_command

            options = replace(options, ocr=tesseract_command(ocr))
        seconds = lifetime(cache, CACHE_SECONDS)
        self._pipeline = Pipeline(sender, options, first, last, reranker, seconds, check_store(store))
        self._on_event = on_event
        self.defaults = _checked(FetchOptions, {"max_chars": max_chars, "timeout": timeout})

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
        fresh: bool = False,
        image: bool = False,
        on_event: loop.Listener | None = None,
        tool_call_id: str | None = None,
    ) -> Page:
        """Read a page, or raise `FetchError`.

        Args:
            url: An http or https address. A `#fragment` opens the page at its target.
            start: The offset to read from; a page's `next_start` continues the same call.
            find: Return only the rows or passages that match. Quoted phrases match exactly, and take `OR` and `-`.
            max_chars: The most characters to return; 20,000 by default.
            timeout: Seconds for the whole call; 20 by default.
            whole_page: Keep all of an HTML page, and not only its main content.
            fresh: Ask the site again, whatever is cached. So does `#fresh` at the end of the URL.
            image: Give a PDF's `#page=3` or `#page=3-5` as pictures in `images`. An image's URL needs no flag.
            on_event: Called on this thread with a dict for `fetching`, `retry`, `fallback`, `fetched` and `failed`.
            tool_call_id: Passed to the hosted readers that ask for it.
        """
        with reporting_no_descriptors():
            return loop.run(self._job(locals()), both(self._on_event, on_event))

    async def afetch(
        self,
        url: str,
        start: int | None = 0,
        find: str | None = "",
        max_chars: int | None = None,
        timeout: float | None = None,
        *,
        whole_page: bool = False,
        fresh: bool = False,
        image: bool = False,
        on_event: loop.Listener | None = None,
        tool_call_id: str | None = None,
    ) -> Page:
        """Like `fetch`, and `on_event` may be async."""
        with reporting_no_descriptors():
            return await loop.arun(self._job(locals()), both(self._on_event, on_event))

    def fetch_many(
        self,
        urls: str | Iterable[str],
        *,
        concurrency: int | None = None,
        whole_page: bool = False,
        timeout: float | None = None,
        on_event: loop.Listener | None = None,
    ) -> "PageStream":
        """Give whole pages in the order of `urls`, to `for` or `async for`.

        Args:
            urls: The addresses. Any that fail are in the result's `failures`.
            concurrency: The most requests under way for one host; 4 by default. A process opens 6 at most.
            whole_page: Keep all of each HTML page, and not only its main content.
            timeout: Seconds for each page, apart from its waits in our own queues.
            on_event: Hears `fetched` or `failed` for each page.
        """
        from .batch import PageStream, UrlList

        options = _checked(BatchOptions, locals(), timeout=self.defaults.timeout)
        batch = UrlList(self._pipeline, options, [urls] if isinstance(urls, str) else urls)
        return PageStream(batch, both(self._on_event, on_event))

    def crawl(
        self,
        url: str,
        *,
        max_pages: int | None = None,
        max_depth: int | None = None,
        include: globs.Patterns = None,
        exclude: globs.Patterns = None,
        sitemaps: bool | None = None,
        concurrency: int | None = None,
        whole_page: bool = False,
        timeout: float | None = None,
        on_event: loop.Listener | None = None,
    ) -> "Crawl":
        """Give the whole pages of a site as they come, to `for` or `async for`. `acrawl` is the same method.

        Args:
            url: The page or sitemap to start from. The crawl stays under its folder.
            max_pages: The most pages to give; 5,000 by default.
            max_depth: The most links between the start and a page; 0 is the start alone.
            include: Globs, one of which a link must match. One that starts with `/` or a host may leave the folder.
            exclude: Globs that no link may match.
            sitemaps: Whether to read the site's sitemaps; by default, unless `max_depth` is given.
            concurrency: As for `fetch_many`.
            whole_page: As for `fetch_many`.
            timeout: As for `fetch_many`.
            on_event: Hears `crawled` (`url`, `pages`, `queued`, `failed`) and `failed` (`url`, `reason`).
        """
        from .batch import Crawl
        from .crawl.crawler import Crawler

        options = _checked(CrawlOptions, locals(), timeout=self.defaults.timeout)
        return Crawl(Crawler(self._pipeline, options, url), both(self._on_event, on_event))

    acrawl = crawl

    def _job(self, arguments: Mapping[str, Any]) -> loop.Job[Page]:
        """Check the arguments now, and return the work for the loop."""
        # "None" and "null" mean "not set" elsewhere, but they are words that one may look for.
        find = arguments["find"] if unquote(arguments["find"] or "") else ""
        try:
            options = _checked(FetchOptions, arguments, **vars(self.defaults) | {"find": find})
        except ValueError as error:
            raise FetchError(f"Invalid argument: {error}.", "invalid") from None
        url, fragment = split_url(arguments["url"])
        return functools.partial(_fetch, self._pipeline, url, fragment, options, arguments["tool_call_id"])


def _checked(model: type[Model], arguments: Mapping[str, Any], **defaults: Any) -> Model:
    """Validate those of the arguments that are fields of the model. An argument that is not set takes its default."""
    values = defaults | given({name: arguments.get(name) for name in model.model_fields})
    return validate(model, values) if values else model.model_construct()  # building the schema would slow the start


def pipeline_of(client: WebFetch) -> Pipeline:
    return client._pipeline


def with_settings(
    client: WebFetch, *, reranker: Reranker | None = None, gate: Gate | None = None, pictures: Pictures | None = None
) -> WebFetch:
    """A copy with another reranker, a gate for its requests, or the pictures that it takes. It shares the cache."""
    twin = copy.copy(client)
    pipeline = twin._pipeline = copy.copy(client._pipeline)
    pipeline.reranker = pipeline.reranker if reranker is None else reranker
    pipeline.gate = gate or pipeline.gate
    pipeline.pictures = pictures or pipeline.pictures
    return twin


async def _fetch(
    pipeline: Pipeline, url: httpx.URL, fragment: str, options: FetchOptions, call_id: str | None, emit: loop.Emit
) -> Page:
    """One whole fetch, on the loop: load the page, follow any `#to=` link, and cut the view that was asked for."""
    # A model asks for a new copy with `#fresh`, since its schema has no such argument. It may also name a section.
    section, _, last = fragment.rpartition("#")
    if asks_fresh := last.strip().lower() == "fresh":
        fragment = section or fragment
    call = CallContext.start(options.timeout, call_id, emit)
    pictures = "pages" if options.image else pipeline.pictures
    fresh = options.fresh or asks_fresh
    context = pipeline.context(call, options.whole_page, pictures, fresh=fresh, skips_text=options.image)

    async def load(url: httpx.URL, fragment: str) -> tuple[Loaded, str]:
        by_page = options.image or (context.options.ocr and not (options.start or options.find))
        pages = pages_in(fragment) if by_page else None
        continues = bool(options.start or (options.image and pages))  # pictures reuse the download that gave the text
        return await pipeline.open(url, fragment, replace(context, pages=pages, continues=continues))

    emit(event("fetching", url, f"Reading {url.host}"))
    try:
        loaded, fragment = await load(url, fragment)
        with as_fetch_errors(url):
            async with context.clock.timeout_at(context.deadline):
                target = await linked_url(loaded.document, fragment)
        if target:
            try:
                url, fragment = split_url(target)
                loaded, fragment = await load(url, fragment)
            except FetchError as error:
                raise reworded(error, f"The link leads to {shorten(target, 2000)}. {error}") from None
        if options.image and loaded.document.pages and loaded.conversion:
            page = whole_page(loaded, Outline())
        elif loaded.is_excerpt:
            page = excerpt_view(loaded, fragment, options)
        else:
            page = await _view_with_age(loaded, fragment, options, pipeline, context)
            if asks_fresh and not (section or options.start or options.find or page.fragment):
                page = await _view_with_age(loaded, "", options, pipeline, context)  # no section is named "fresh"
        page = await picture_view(page, loaded, fragment, options, context)
    except FetchError as error:
        emit(failed_event(url, error))
        raise
    emit(fetched_event(url, loaded.reader, page.total_chars, loaded.cached))
    return page


async def _view_with_age(
    loaded: Loaded, fragment: str, options: FetchOptions, pipeline: Pipeline, context: PageContext
) -> Page:
    """The view, with a note if the cached copy is old, or if the page has changed since `start` was given out."""
    offsets = cache.offsets if (cache := pipeline.cache(context)) else {}
    key, changed = hash((loaded.url, options.whole_page)), ""
    if not options.start:
        if loaded.cached and loaded.age >= _MIN_NOTED_AGE_SECONDS:
            loaded = loaded.noting(f"This copy is {_in_words(loaded.age)} old. For a new one, end the URL with #fresh.")
    elif (key, options.start) in offsets:
        if offsets[key, options.start] != loaded.checksum:
            changed = "The page has changed since the last window was read, so text may be skipped or repeated."
    elif loaded.changed_at:  # the offset comes from a passage, an outline or another process
        changed = f"The page was found changed {_in_words(time.time() - loaded.changed_at)} ago; older offsets are off."
    changed = changed and f"{changed} To be sure of it, read again from the top."
    try:
        page = await view(loaded.noting(changed), fragment, options, pipeline.reranker, context)
    except FetchError as error:
        raise (reworded(error, f"{error} {changed}") if changed else error) from None
    if page.next_start is not None:
        offsets[key, page.next_start] = loaded.checksum
    return page


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} s"
