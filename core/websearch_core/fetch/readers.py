"""The readers: what one is and gives, how they are asked in turn, and the two that download from this machine."""

import logging
import re
import time
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, Self, runtime_checkable

import httpx
from pydantic import InstanceOf

from ..errors import FetchError, NeedsJavaScript
from ..formats.document import Document, Download, Options
from ..net import secrets
from ..text.clean import shorten
from .context import Gate, PageContext, Validators, event
from .download import BadStatus, Declined, Visit, as_fetch_errors, timed_out
from .page import Page
from .urls import host_name, join_url, shown, without_fragment

if TYPE_CHECKING:
    from ..formats.conversion import Conversion
else:
    Conversion = object  # the formats are slow to import, and a search may never read a page

log = logging.getLogger("websearch_core")
LOCAL, BROWSER = "local", "browser"
_PARTIAL = "The site sent only a part of the page (HTTP 206), so text is missing. Another try may get all of it."
_GITHUB_BLOB = re.compile(rb"(/[^/]+/[^/]+)/blob(/[^/]+/.*[^/])")
_GITLAB_BLOB = re.compile(rb"((?:/[^/]+){2,}?)/-/blob(/[^/]+/.*[^/])")


@dataclass(frozen=True)
class Loaded:
    """A whole page with where it came from, as a reader gives it and the cache keeps it."""

    url: str  # after redirects, without credentials
    reader: str
    document: Document
    #: Whether it may be one user's own, so that it must stay out of a shared store.
    private: bool = False
    cached: bool = False
    #: Whether the address that was asked for redirects for good.
    has_moved: bool = False
    #: When the site last sent or confirmed it, and when it was last found changed, by the wall clock.
    checked_at: float = 0
    changed_at: float | None = None
    #: For how long the site lets a copy be used without asking, if it says.
    max_age: float | None = None
    validators: Validators | None = None
    #: Of its text, or of the file for a PDF, whose text grows as more of it is read.
    checksum: int = 0
    #: Kept where the download has more to give: the rest of a long PDF, the files in an archive, or pictures.
    conversion: InstanceOf[Conversion] | None = None
    #: A note for every document that the conversion gives, such as that the download is an archived copy.
    caveat: str = ""
    #: Whether the document is only some pages from within a PDF, whose offsets in the whole text are not yet known.
    is_excerpt: bool = False

    @property
    def age(self) -> float:
        return max(time.time() - self.checked_at, 0)

    def noting(self, *notes: str) -> Self:
        notes = tuple(filter(None, notes))
        return replace(self, document=replace(self.document, notes=(*notes, *self.document.notes))) if notes else self

    def with_response(self, visit: Visit) -> Self:
        """The page, with what the site's response said about it."""
        document = replace(self.document, robots=self.document.robots | visit.robots)
        page = replace(self, document=document, private=self.private or visit.is_private, max_age=visit.max_age)
        if visit.is_partial:
            return replace(page, document=replace(document, complete=False), conversion=None).noting(_PARTIAL)
        return page


class Reader(Protocol):
    """One way to get a page. To add one, write it in a new file, and put it in the list in `pipeline.py`."""

    name: str

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        """Whether to try. A reader that waits for the local one to fail looks at `context.failure`."""
        ...

    async def read(self, url: httpx.URL, context: PageContext) -> Loaded:
        """Raises `FetchError`, `NetError` or `TimeoutError`. Only a refusal by the policy stops later readers."""
        ...


@runtime_checkable
class UrlFetcher(Protocol):
    """A reader of your own, for `fetchers=` or `fallbacks=`."""

    def fetch(self, url: str) -> Page | str | Awaitable[Page | str]:
        """Give the whole page as Markdown or as a `Page`, or raise to let the next reader try. It may be async.

        Args:
            url: An address that has passed the client's policy.
        """
        ...


class Skipped(Exception):
    """A crawl's gate has ruled a URL out. No reader may read it."""

    outcome = "skipped"  # what the fetch's telemetry span records


class Shell(NeedsJavaScript):
    """A page that needs JavaScript, with its download, from which the browser can start."""

    download: Download
    visit: Visit


async def read_in_turn(readers: Sequence[Reader], url: httpx.URL, context: PageContext) -> Loaded:
    """The first page that a reader gives, with a note for each failure. If none does, raise the local error."""
    failures: list[tuple[str, FetchError]] = []
    for place, reader in enumerate(readers):
        if not reader.accepts(url, context):
            continue
        if failures:
            after, reason = failures[-1][0], failures[-1][1].reason
            message = f"{after}: {reason}; trying {reader.name}"
            context.emit(event("fallback", url, message, reader=reader.name, after=after, outcome=reason))
        if reader.name == BROWSER:  # the browser is being tried, so needing one gets no note
            failures = [failed for failed in failures if failed[1] is not context.failure]
        after_failure = replace(context, failure=context.failure or timed_out())
        others_wait = any(later.accepts(url, after_failure) for later in readers[place + 1 :])
        share = replace(context, deadline=context.deadline - context.time_left / 2) if others_wait else context
        try:
            with as_fetch_errors(url):
                return (await reader.read(url, share)).noting(*(_note(*failed) for failed in failures))
        except Declined:
            continue
        except FetchError as error:
            if error.reason == "refused":
                raise _with_notes(error, failures) from None
            failures.append((reader.name, error))
            if reader.name in (LOCAL, BROWSER):
                context = replace(context, failure=error)
            else:
                log.info("%s", _note(reader.name, error))
    raise _with_notes(context.failure or failures[-1][1], failures)


def _note(reader: str, failure: FetchError) -> str:
    return f"The reader {reader} failed ({str(failure).removesuffix('.')})."


def _with_notes(error: FetchError, failures: list[tuple[str, FetchError]]) -> FetchError:
    notes = [_note(reader, failure) for reader, failure in failures if str(failure) != str(error)]
    if isinstance(error, NeedsJavaScript):  # with `render` on, the error would be the browser's own
        notes.insert(0, "The developer can set render=True to read it in a browser.")
    error.args = (" ".join([str(error), *notes]),)
    return error


def unread(download: Download, options: Options, reader: str) -> Loaded:
    """A page that has yet to be `converted`."""
    from ..formats.conversion import UNREAD, Conversion

    return Loaded(download.url, reader, UNREAD, conversion=Conversion(download, options))


async def converted(page: Loaded, context: PageContext) -> Loaded:
    """The page with the document that its conversion gives, as far as there is time."""
    if not (conversion := page.conversion):
        return page
    conversion.want(context.options.pictures)
    pages = range(0) if context.skips_text else context.pages
    document = await conversion.run(lambda: context.final_deadline - context.clock.now(), pages)
    has_more = document.members or not document.complete or document.has_pictures(conversion.options.pictures)
    return replace(page, document=document, conversion=conversion if has_more else None).noting(page.caveat)


@dataclass
class LocalReader:
    """Downloads a page and converts it. A meta refresh or a script's redirect is followed as an HTTP one is."""

    #: Whether a browser can take over.
    renders: bool
    name = LOCAL

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        return True

    async def read(self, url: httpx.URL, context: PageContext, optional: bool = False) -> Loaded:
        async with Visit(context) as visit:
            page = await self._get(visit, without_fragment(url), context, optional)
            while page.document.refresh:
                target = join_url(visit.hops[-1], page.document.refresh)
                leads_on = f"The page leads on to {shorten(secrets.redact(shown(target)), 300)}"
                if not (following := await self._follow(visit, target, context, leads_on)):
                    if not page.document.text:
                        raise NeedsJavaScript(f"{leads_on}, and shows nothing without JavaScript.")
                    return page.noting(f"{leads_on}, which was not followed.")
                page = following
            return page

    async def _follow(self, visit: Visit, target: httpx.URL, context: PageContext, leads_on: str) -> Loaded | None:
        """The target of a client-side redirect. None for a loop, or if a cassette lacks it."""
        if visit.hops.count(target) > 1:  # a page may refresh to itself once, to check its cookie
            return None
        try:
            return await self._get(visit, target, context, optional=True)
        except Declined:
            return None
        except (BadStatus, Shell) as error:
            error.args = (f"{leads_on}. {error}",)
            if self.renders and not error.retryable:  # it may be the version for clients without scripts that failed
                raise NeedsJavaScript(str(error)) from None
            raise

    async def _get(self, visit: Visit, url: httpx.URL, context: PageContext, optional: bool) -> Loaded:
        download = await visit.get(url, optional)
        try:
            page = await converted(unread(download, context.options, LOCAL), context)
        except FetchError as error:
            if visit.is_partial:
                raise FetchError(_PARTIAL, "network", retryable=True) from None
            if not isinstance(error, NeedsJavaScript):
                raise
            shell = Shell(str(error))
            shell.download, shell.visit = download, visit
            raise shell from None
        return replace(page, validators=visit.validators, has_moved=visit.has_moved).with_response(visit)


class RawFileReader(LocalReader):
    """Reads the file behind a GitHub or GitLab `blob` address. Where there is none, the address is read as a page."""

    name = "raw_file"

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        return b"/blob/" in url.raw_path and _raw_address(url) != url

    async def read(self, url: httpx.URL, context: PageContext, optional: bool = True) -> Loaded:
        if (raw := _raw_address(url)).host != url.host and not context.in_batch and url in context.gate:
            context = replace(context, gate=Gate())  # whoever trusts a repository's pages trusts its raw files
        try:
            page = await super().read(raw, context, optional)
        except Skipped:
            raise Declined from None
        if page.document.kind != "passthrough" and httpx.URL(page.url).path.endswith("/sign_in"):
            raise FetchError("the file is only for those who sign in")
        return replace(page, url=shown(url))  # the address to cite, where `#L10` works in a browser too


def _raw_address(url: httpx.URL) -> httpx.URL:
    path = url.raw_path.partition(b"?")[0]
    if host_name(url) in ("github.com", "www.github.com") and (blob := _GITHUB_BLOB.fullmatch(path)):
        return url.copy_with(host="raw.githubusercontent.com", raw_path=blob[1] + blob[2], userinfo=b"")
    if b"/-/blob/" in path and (blob := _GITLAB_BLOB.fullmatch(path)):  # on any host, since many run their own GitLab
        return url.copy_with(raw_path=blob[1] + b"/-/raw" + blob[2])
    return url
