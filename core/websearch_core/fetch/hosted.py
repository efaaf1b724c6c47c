"""Readers other than ours: services that read a page for us, and the developer's own."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime

import httpx

from ..errors import FetchError
from ..formats.document import Document, Options
from ..net.secrets import redact
from ..providers.firecrawl import MAX_AGE_MS, Firecrawl
from ..providers.jina import page_fault
from ..providers.tavily import Tavily
from ..runtime import loop
from ..runtime.context import CallContext, is_fatal
from ..runtime.workers import in_thread
from ..services.messages import Call, Failure, Reply
from ..services.sending import Wire
from ..services.service import Key, KimiPlatform, KimiSubscription, Service, resolve, try_keys
from ..text.clean import one_line, shorten, visible_with_note
from ..text.typed import dig, items, word
from .context import Gate, PageContext
from .download import Declined
from .page import Page
from .readers import Loaded, Reader, UrlFetcher
from .sender import Sender
from .sites.wayback import WaybackReader
from .urls import parse_url, shown, without_fragment

_URL_REJECTED = "it would not or could not read this URL"
#: Words in Jina's `warning` that leave the text usable, and the note for each.
_JINA_NOTES = {
    "iframe": "The page has frames whose text Jina left out.",
    "shadow DOM": "The page has components whose text Jina left out.",
    "cached snapshot": "This is a copy that Jina saved earlier, so the page may have changed.",
}


class HostedReader(Service, ABC):
    """A service that reads a page for us. It takes `api_key`, `base_url`, `headers`, `params` and `timeout`."""

    # As with an engine, a subclass describes the request and the reply, and sends nothing.
    @abstractmethod
    def build(self, url: str, context: PageContext) -> Call: ...

    @abstractmethod
    def parse(self, reply: Reply, url: str) -> Page: ...

    async def fetch(self, url: str) -> Page:
        """Ask the service directly, with no policy, as a reader that wraps this one may.

        Args:
            url: The page's address.
        """

        async def job(emit: loop.Emit) -> Page:
            call = CallContext.start(self.timeout or 60, None, emit)
            context = PageContext(**vars(call), final_deadline=0, sender=Sender(), options=Options(), gate=Gate())
            async with call.clock.timeout_at(call.deadline):
                return await self._extract(url, context)

        return await loop.arun(job)

    async def _extract(self, url: str, context: PageContext) -> Page:
        async def read(key: Key) -> Page:
            if isinstance(token := context.keys.get(key) or await resolve(key), Failure):
                raise token
            left_out = {name: "" for name in self.volatile if name not in self.params}
            wire = Wire(self, token, self.params, context, volatile=left_out)
            return self.parse(await wire.send(self.build(url, context)), url)

        if self.problem:
            raise FetchError(f"misconfigured: {self.problem}")
        try:
            return await try_keys(self.keys, read)
        except Failure as failure:
            raise FetchError(f"{failure.outcome}: {failure.detail}") from None


def _text(data: object, path: str) -> str:
    return value if isinstance(value := dig(data, path), str) else ""


class KimiReader(KimiPlatform, HostedReader):
    """Moonshot's reader. Its key is `MOONSHOT_API_KEY`."""

    name = "kimi_reader"
    path = "/tools/fetch"

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"url": url})

    def parse(self, reply: Reply, url: str) -> Page:
        return Page(_text(reply.json, "url") or url, _text(reply.json, "title"), content=_text(reply.json, "markdown"))

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.type") in ("security_risk", "markdown_not_found", "invalid_url"):
            return Failure("rejected", _URL_REJECTED)
        return super().failure(reply)


class KimiCodeReader(KimiSubscription, HostedReader):
    """Kimi Code's reader. Its key is `KIMI_WEB_FETCH_API_KEY`, and its address `KIMI_WEB_FETCH_BASE_URL`."""

    name = "kimi_code_reader"
    path = "/fetch"
    key_variables = ("KIMI_WEB_FETCH_API_KEY",)
    url_variables = ("KIMI_WEB_FETCH_BASE_URL",)

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"url": url}, headers={"Accept": "text/markdown", "X-Msh-Tool-Call-Id": context.call_id})

    def parse(self, reply: Reply, url: str) -> Page:
        return Page(url, content=reply.text)


class JinaReader(HostedReader):
    """Jina's reader, which runs a browser. `JINA_API_KEY` is optional."""

    name = "jina_reader"
    url = "https://r.jina.ai"
    path = "/"
    key_variables = ("JINA_API_KEY",)
    key_optional = True
    statuses = {451: "rejected"}
    advice = {"rejected": _URL_REJECTED, "rate_limited": "too many requests; wait, or set JINA_API_KEY"}

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"url": url})

    def parse(self, reply: Reply, url: str) -> Page:
        if fault := page_fault(reply.get("data")):
            raise FetchError(fault)
        notes = tuple(note for words, note in _JINA_NOTES.items() if words in _text(reply.json, "data.warning"))
        final = _text(reply.json, "data.finalUrl") or _text(reply.json, "data.url") or url
        return Page(final, _text(reply.json, "data.title"), content=_text(reply.json, "data.content"), notes=notes)


class FirecrawlReader(HostedReader):
    """Firecrawl's scraper. `FIRECRAWL_API_KEY` is optional."""

    name = "firecrawl_reader"
    url = Firecrawl.url
    path = "/v2/scrape"
    key_variables = Firecrawl.key_variables
    key_optional = True
    statuses = Firecrawl.statuses
    volatile = ("maxAge",)  # so that cassettes match with or without it
    advice = {"rejected": _URL_REJECTED, "rate_limited": "too many requests; wait, or set FIRECRAWL_API_KEY"}

    def build(self, url: str, context: PageContext) -> Call:
        options = {"formats": ["markdown"], "onlyMainContent": not context.options.whole_page, "maxAge": MAX_AGE_MS}
        return Call(json={"url": url, **options})

    def parse(self, reply: Reply, url: str) -> Page:
        about, text = reply.get("data.metadata"), _text(reply.json, "data.markdown")
        if isinstance(status := dig(about, "statusCode"), int) and status >= 400:
            raise FetchError(f"the site answered it with HTTP {status}")
        final, saved = _text(about, "url") or _text(about, "sourceURL") or url, "earlier"
        with contextlib.suppress(ValueError, OverflowError):
            saved = f"at {datetime.fromisoformat(_text(about, 'cachedAt')).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        note = f"This is a copy that Firecrawl saved {saved}, so the page may have changed."
        return Page(final, _text(about, "title"), content=text, notes=(note,) * (dig(about, "cacheState") == "hit"))


class TavilyReader(HostedReader):
    """Tavily Extract. Its key is `TAVILY_API_KEY`."""

    name = "tavily_reader"
    url = Tavily.url
    path = "/extract"
    key_variables = Tavily.key_variables
    statuses = Tavily.statuses
    advice = {"rejected": _URL_REJECTED}

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"urls": [url], "format": "markdown"})

    def parse(self, reply: Reply, url: str) -> Page:
        if not (rows := reply.rows("results", empty_if=("failed_results",))):
            raise Failure("rejected", _URL_REJECTED)
        return Page(_text(rows[0], "url") or url, _text(rows[0], "title"), content=_text(rows[0], "raw_content"))


#: The readers that `fallbacks=` knows by name.
READERS: dict[str, type[HostedReader]] = {
    "jina": JinaReader,
    "firecrawl": FirecrawlReader,
    "tavily": TavilyReader,
    "kimi": KimiReader,
}
_NAMED: dict[str, Callable[[], object]] = {**READERS, "wayback": WaybackReader}


def readers_of(setting: str, given: Iterable[object] | str | None) -> list[Reader]:
    """The readers that a setting lists, as objects or by name. None stands for Kimi Code's, if its key is set."""
    if given is None:
        given = [reader for reader in [KimiCodeReader()] if reader.configured]
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    groups = (items(each) if isinstance(each, str | None) else [each] for each in listed)  # a string may name several
    return [_as_reader(setting, each) for group in groups for each in group]


def _as_reader(setting: str, given: object) -> Reader:
    if isinstance(given, str):
        if (name := word(given).removesuffix("_reader")) not in _NAMED:
            raise ValueError(f"{setting}: no reader is named {name[:40]!r}. The names are {', '.join(_NAMED)}.")
        given = _NAMED[name]()
    if isinstance(given, WaybackReader):
        if setting != "fallbacks":
            raise ValueError("The Wayback Machine is only for pages that are gone or down, so give it in fallbacks.")
        return given
    if isinstance(given, type) or not isinstance(given, UrlFetcher):
        raise TypeError(f"{setting} takes objects with a fetch(url) method, such as JinaReader()")
    return _OutsideReader(given)


class _OutsideReader:
    """Holds a hosted reader or the developer's own to the policy and the deadline. Whatever it raises is a failure."""

    def __init__(self, inner: UrlFetcher) -> None:
        self._inner, self.name = inner, str(getattr(inner, "name", type(inner).__name__))
        self._hosted = hosted = inner if isinstance(inner, HostedReader) else None
        self.identity: object = hosted.identity if hosted else self.name
        self.keys: Sequence[Key] = hosted.keys if hosted else ()

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        if url.userinfo:  # credentials are for the page's own origin alone
            return False
        # Without the host's own headers a service would see a sign-in page, so it waits until we have failed.
        return not (self._hosted and context.failure is None and context.sender.headers_for(url))

    async def read(self, url: httpx.URL, context: PageContext) -> Loaded:
        url, policy = without_fragment(url), context.sender.policy
        await policy.check_by_lookup(url, context)
        if self._hosted and self._hosted.at_vendor and await policy.is_internal(url, context):
            raise Declined  # a vendor could not reach it, and should not learn of it
        async with context.gate.enter(url, context):
            page, final = await self._ask(str(url), context)
        policy.check(final)
        text, removals = await in_thread(visible_with_note, page.content)
        same = {name: getattr(page, name) for name in ("links", "pages", "complete", "date", "author", "language")}
        document = Document(page.title, page.kind, text, notes=(*map(redact, page.notes), *removals), **same)
        # We cannot know what the developer's own reader signs in with.
        return Loaded(shown(final), self.name, document, private=not self._hosted)

    async def _ask(self, url: str, context: PageContext) -> tuple[Page, httpx.URL]:
        seconds = getattr(self._inner, "timeout", None) or context.time_left
        try:
            async with context.clock.timeout_at(min(context.deadline, context.clock.now() + seconds)):
                if self._hosted and type(self._hosted).fetch is HostedReader.fetch:
                    answer: object = await self._hosted._extract(url, context)
                else:
                    answer = await loop.call(self._inner.fetch, url)
            page = answer if isinstance(answer, Page) else Page(url, content=answer if isinstance(answer, str) else "")
            if not page.content.strip():
                raise FetchError("it returned no text")
            return page, parse_url(page.url)
        except TimeoutError:
            raise FetchError("no answer in time", "timeout") from None
        except FetchError as error:
            raise FetchError(redact(shorten(one_line(str(error)), 300))) from None
        except Exception as error:
            if is_fatal(error):
                raise
            raise FetchError(type(error).__name__) from None  # its message may hold the reader's key
