"""What a reader is told about the page that it reads, and the events that report its progress."""

import contextlib
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import httpx

from ..errors import FetchError
from ..formats.document import Options
from ..runtime.clock import Stopwatch
from ..runtime.context import CallContext
from ..runtime.loop import Event
from .sender import Sender

if TYPE_CHECKING:
    from ..services.messages import Failure
    from ..services.service import Key


class Gate:
    """Decides when a page's requests may go. This one, for a single fetch, holds none back."""

    #: The most times that one request is sent.
    attempts = 3

    def __contains__(self, url: httpx.URL) -> bool:
        """Whether an address is one that it could let through, and so may be suggested."""
        return True

    def enter(self, url: httpx.URL, context: "PageContext") -> contextlib.AbstractAsyncContextManager[object]:
        """Held while a request is under way. It may wait, or raise."""
        return contextlib.nullcontext()

    def back_off(self, url: httpx.URL, status: int, retry_after: float | None) -> float | None:
        """The site is busy. Give the seconds to sleep before entering again, or None to give up."""
        return retry_after


class Validators(NamedTuple):
    """What can tell that a page has not changed since it was downloaded."""

    address: str  # a digest of the last hop, which may hold a secret
    headers: dict[str, str]  # `If-None-Match`, `If-Modified-Since`, both or neither
    checksum: int  # of the body


@dataclass(frozen=True)
class PageContext(CallContext):
    """The call context for one page. A reader stops waiting for the network at `deadline`, so the next has time."""

    #: When the whole call ends. Converting a download may take until then.
    final_deadline: float
    sender: Sender
    options: Options
    gate: Gate
    #: Identifies the cache that will keep the page, or None. It tells a cassette which reads share a download.
    cache: Hashable | None = None
    #: A crawl always asks the site, and asks for HTML, since a site's own Markdown has no menus to follow.
    crawling: bool = False
    #: Whether to ask the site, whatever is cached.
    fresh: bool = False
    #: Whether the call continues an earlier one. It then uses the same download, even past the site's `max-age`.
    continues: bool = False
    #: The pages of a PDF that the call is for, so that it need not wait for OCR of the others.
    pages: range | None = None
    #: Whether the call is for pictures alone, and so needs the file and none of its text.
    skips_text: bool = False
    #: Those of a stale copy. If they still match, the download raises `NotModified`.
    validators: Validators | None = None
    #: What each key function of a hosted reader gave for this call.
    keys: "Mapping[Key, str | Failure]" = field(default_factory=dict, repr=False)
    #: Why the page could not be read from this machine, once that has been tried.
    failure: FetchError | None = None

    @property
    def in_batch(self) -> bool:
        """Whether the page is read for `fetch_many` or a crawl. Only those time it with a `Stopwatch`."""
        return isinstance(self.clock, Stopwatch)


def event(kind: str, url: httpx.URL, message: str, /, **details: object) -> Event:
    """It names the host alone, since a path or a query may hold a secret."""
    return {"type": kind, "host": url.host, **details, "message": message}


def fetched_event(url: httpx.URL, reader: str, chars: int, cached: bool) -> Event:
    message = f"Read {chars:,} characters from {url.host}"
    return event("fetched", url, message, reader=reader, total_chars=chars, cached=cached)


def failed_event(url: httpx.URL, error: FetchError) -> Event:
    return event("failed", url, f"Could not read {url.host} ({error.reason})", reason=error.reason)
