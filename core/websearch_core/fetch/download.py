"""One guarded download, hop by hop, and what its status and headers say about the page."""

import contextlib
import email.utils
import errno
import io
import re
import time
import zlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator

import httpx

from ..errors import FetchError, Reason
from ..formats import Download, is_challenge
from ..net import body, secrets
from ..net.errors import NetError
from ..net.proxies import Origin, origin
from ..runtime.workers import in_worker
from ..services.messages import Reply
from ..store.base import digest
from ..text.typed import number
from ..text.urls import within
from .context import PageContext, Validators, event
from .urls import redirect_target, shown

MAX_REDIRECTS = 10
_ACCEPT, _ACCEPT_HTML = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5", "text/html, */*;q=0.5"
# PDF; zip, as office files and EPUB are; and the container of older office files.
_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0")
_SNIFFED_BYTES = 16
_MIN_RETRY_SECONDS = 0.25  # with less left after the wait, another try would only time out
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_WANTS_A_CONTACT = re.compile(rb"(?i)robots?.policy|user.agent.policy|(?:set|declare|missing).{0,30}user.agent")
#: The status stands however little of its page comes, so only the start is waited for.
_MAX_ERROR_PAGE_BYTES, _MAX_ERROR_PAGE_SECONDS = 1_000_000, 2
_REASONS: dict[str, Reason] = {"too_large": "too_large", "encoding": "unreadable"}
GONE = (404, 410)


class BadStatus(FetchError):
    """The site answered with an error."""

    status: int
    #: The start of the error page, which may name the right address.
    page = Download("", "", b"")
    #: Whether the site said that it is overloaded, and the wait that it asked for.
    is_busy = False
    retry_after: float | None = None


class Declined(FetchError):
    """The URL is not for this reader after all, or a cassette lacks its request. It is no failure, and gets no note."""

    def __init__(self) -> None:
        super().__init__("The request was not made.")


class NotModified(Exception):
    """The page is as it was when the context's `validators` were taken."""

    def __init__(self, visit: "Visit") -> None:
        self.visit = visit


def timed_out() -> FetchError:
    return FetchError("The page was not read in time.", "timeout", retryable=True)


@contextlib.contextmanager
def as_fetch_errors(url: httpx.URL) -> Iterator[None]:
    """Raise `FetchError` in place of a timeout or a fault on the wire."""
    try:
        yield
    except TimeoutError:
        raise timed_out() from None
    except NetError as error:
        if error.kind == "declined":
            raise Declined from None
        if error.kind == "refused":
            raise FetchError(f"{error}.", "refused") from None
        message = f"The page could not be downloaded over {url.scheme}: {error}."
        raise FetchError(message, _REASONS.get(error.kind, "network"), error.kind == "connection") from None


@contextlib.contextmanager
def reporting_no_descriptors() -> Iterator[None]:
    """Once a process has no file descriptor left, even an import fails. That is transient, so it is retryable."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EMFILE, errno.ENFILE):
            raise
        raise FetchError("This process has no file descriptor left.", "network", retryable=True) from None


def reworded(error: FetchError, message: str) -> FetchError:
    """A plain copy, which holds no page and no traceback. Other calls may share the error itself."""
    return FetchError(message, error.reason, error.retryable, status=error.status, suggestions=error.suggestions)


class Visit(body.Reservation):
    """One download with all its redirects. Credentials and cookies stay with their origin, and with this visit.

    For a page, use it in `async with` until the page is converted, since it holds one of the slots for large bodies.
    For any other file, such as a sitemap, pass the function that is to `read` its body.
    """

    def __init__(self, context: PageContext, read: Callable[[httpx.Response], Awaitable[bytes]] | None = None) -> None:
        super().__init__()
        self._context, self._read = context, read or self._read_page
        self._cookies: defaultdict[Origin, dict[bytes, bytes]] = defaultdict(dict)
        self.hops: list[httpx.URL] = []
        #: Whether the page may be one user's own: a hop had credentials, or the site said not to share it.
        self.is_private = False
        #: Whether the address that was asked for has moved for good.
        self.has_moved = False
        # The rest describes the last response.
        self.headers = httpx.Headers()
        self.validators: Validators | None = None
        #: Whether the site sent only a part of the page, with status 206, although we asked for all of it.
        self.is_partial = False

    @property
    def max_age(self) -> float | None:
        """For how many more seconds the last response is fresh by RFC 9111, or None if it does not say."""
        control = self.headers.get("cache-control", "").lower()
        if re.search(r"no-store|no-cache(?!=)", control):
            return 0
        if given := re.search(r'(?<![\w-])max-age *= *"?(\d{0,12})', control):
            lifetime = float(given[1] or 0)
        elif "expires" in self.headers:
            lifetime = _http_time(self.headers["expires"]) - (_http_time(self.headers.get("date", "")) or time.time())
        else:
            return None
        return max(lifetime - (number(self.headers.get("age")) or 0), 0)

    @property
    def robots(self) -> set[str]:
        """What the last response's `X-Robots-Tag` asks of all crawlers, or of ours: `noindex`, `nofollow` or both."""
        asked = set()
        for tag in self.headers.get_list("x-robots-tag"):
            applies = True
            for part in tag.lower().split(","):
                name, colon, directive = (word.strip() for word in part.rpartition(":"))
                if colon and re.fullmatch(r"(?!max-|unavailable_after)[\w-]+", name):  # a crawler's name
                    applies = name in self._context.sender.robot_name.lower()
                if applies and not name.startswith("max-"):
                    asked |= {"noindex", "nofollow"} if directive == "none" else set(directive.split())
        return asked & {"noindex", "nofollow"}

    @property
    def cookies(self) -> list[bytes]:
        """The `Set-Cookie` values that the last hop's origin has sent."""
        return list(self._cookies[origin(self.hops[-1])].values())

    async def get(self, url: httpx.URL, optional: bool = False) -> Download:
        """Follow the URL's redirects. An `optional` request is declined, not an error, if a cassette lacks it."""
        while len(self.hops) <= MAX_REDIRECTS:
            self.hops.append(url)
            with as_fetch_errors(url):
                async with self._context.clock.timeout_at(self._context.deadline):
                    answer = await self._request_with_retries(url, optional)
            if isinstance(answer, Download):
                return answer
            url = answer
        raise FetchError(f"The page redirects more than {MAX_REDIRECTS} times.", "status")

    async def _request_with_retries(self, url: httpx.URL, optional: bool) -> Download | httpx.URL:
        """Ask again while the site is busy, and the wait that it or the gate names fits in the deadline."""
        context, attempt = self._context, 1
        last_error: BadStatus | None = None  # it stands if a cassette lacks the retry
        context.sender.policy.check(url)  # before the gate, which may ask the host for its robots.txt
        while True:
            try:
                async with context.gate.enter(url, context):
                    return await self._request(url, optional or attempt > 1)
            except NetError as error:
                raise (last_error if last_error and error.kind == "declined" else error) from None
            except BadStatus as error:
                last_error = error
                wait = context.gate.back_off(url, error.status, error.retry_after) if error.is_busy else None
                if wait is None or wait + _MIN_RETRY_SECONDS >= context.time_left or attempt == context.gate.attempts:
                    raise
            context.emit(event("retry", url, f"{url.host} is busy; trying again"))
            await context.clock.sleep(wait)
            attempt += 1

    async def _request(self, url: httpx.URL, optional: bool) -> Download | httpx.URL:
        """The page, or where the response redirects to."""
        context, asked, jar = self._context, self.hops[0], self._cookies[origin(url)]
        sender, address = context.sender, digest(shown(url))
        stale = context.validators if context.validators and context.validators.address == address else None
        headers = httpx.Headers(secrets.basic_auth(asked) if origin(url) == origin(asked) else {})
        headers.update({"Accept": _ACCEPT_HTML if context.crawling else _ACCEPT, **(stale.headers if stale else {})})
        if context.fresh:  # for the caches on the way
            headers["Cache-Control"] = "max-age=0"
        if jar:  # as bytes, since a cookie need not be ASCII
            headers.update([(b"Cookie", b"; ".join(cookie.partition(b";")[0].strip() for cookie in jar.values()))])
        request = httpx.Request("GET", url, headers=headers)
        async with sender.open(request, context, asked, optional=optional, cache=context.cache) as response:
            status, self.headers = response.status_code, response.headers
            self.is_private |= forbids_sharing(response.headers) or sender.has_credentials(url)
            cookies = (value for name, value in response.headers.raw if name.lower() == b"set-cookie")
            jar.update({name: cookie for cookie in cookies if (name := re.split(b"[=;]", cookie)[0].strip())})
            if response.has_redirect_location:
                if response.headers.get("content-length") == "0":
                    await body.read(response)  # lets the connection be used again
                self.has_moved |= len(self.hops) == 1 and status in (301, 308)
                return redirect_target(url, response)
            if status in (401, 403) and sender.knows_host(url) and not sender.headers_for(url, asked):
                message = (
                    f"The site answered HTTP {status}. The developer's headers for its host were not sent, since they "
                    "are for another scheme or port. A bare host in headers= means https on its usual port."
                )
                raise BadStatus(message, "status", status=status)
            if stale and status == 304:
                await body.read(response)
                self.validators = stale
            else:
                await check_status(response, context)
                content = await self._read(response)
                self.validators = Validators(address, _conditions(response.headers), zlib.crc32(content))
        if stale and stale.checksum == self.validators.checksum:  # a 304, or the same bytes again: skip the conversion
            raise NotModified(self)
        if status == 202 and not content:
            raise FetchError("The site answered HTTP 202 Accepted, and sent no page.", "status", retryable=True)
        whole = re.fullmatch(r"(?i)bytes[ =]0-(\d{1,15})/(\d{1,15})", response.headers.get("content-range", ""))
        self.is_partial = status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2]))
        return Download(shown(url), response.headers.get("content-type", ""), content)

    async def _read_page(self, response: httpx.Response) -> bytes:
        """Only a document may pass the cap for text. Its first bytes tell, since servers mislabel."""
        buffer, head, max_bytes = io.BytesIO(), b"", self._context.options.max_bytes
        declared, max_text = number(response.headers.get("content-length")) or 0, min(max_bytes, body.MAX_BYTES)
        try:
            async for chunk in body.chunks(response, max_bytes, self):
                buffer.write(chunk)
                head += chunk[: _SNIFFED_BYTES - len(head)]
                is_text = len(head) == _SNIFFED_BYTES and not _DOCUMENT.match(head)
                if is_text and max(declared, buffer.tell()) > max_text:
                    break
            else:
                return buffer.getvalue()
        except NetError as error:
            if error.kind == "too_large":
                raise NetError(error.kind, f"{error}; for documents, the developer can set max_bytes") from None
            if declared <= max_text or _DOCUMENT.match(head):  # otherwise asking again could not help
                raise
        raise NetError("too_large", f"the reply is larger than the limit of {max_text >> 20} MB")


async def read_start(response: httpx.Response, max_bytes: int, start: bytearray | None = None) -> bytes:
    """The first bytes of a body of any length. What came before a fault is left in `start`."""
    start = bytearray() if start is None else start
    response.headers.pop("content-length", None)
    async for chunk in body.chunks(response):
        start += chunk[: max_bytes - len(start)]
        if len(start) == max_bytes:
            break
    return bytes(start)


async def check_status(response: httpx.Response, context: PageContext) -> None:
    """Raise `FetchError` unless the response, which is no redirect, is the page."""
    status, content_type, said = response.status_code, response.headers.get("content-type", ""), bytearray()
    may_be_block = status in (403, 429, 503)
    if may_be_block or (status in GONE and not context.in_batch):
        with contextlib.suppress(NetError, TimeoutError):
            seconds = min(context.time_left / 2, _MAX_ERROR_PAGE_SECONDS)
            async with context.clock.timeout_at(context.clock.now() + seconds):
                await read_start(response, _MAX_ERROR_PAGE_BYTES, said)
    if any(name in response.headers for name in _CHALLENGE_HEADERS) or (
        may_be_block and said and await in_worker(is_challenge, bytes(said), content_type)
    ):
        message = f"The site answered HTTP {status} with a challenge that only a person in a browser can pass."
        raise FetchError(message, "blocked", status=status)
    if response.is_success:
        return
    message = f"The site answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip() + "."
    if under_policy := may_be_block and _WANTS_A_CONTACT.search(said):
        message += (
            " It refuses this client under its policy for robots, although a contact was given."
            if context.sender.contact
            else " It refuses clients that name no contact. The developer can give an e-mail address or a URL with "
            "WebFetch(contact=...) or WEBSEARCH_CONTACT, or inside user_agent= if that is set."
        )
    is_busy = status in (429, 503) or (status == 406 and within(response.url.host, ["arxiv.org"]))  # it sheds load so
    if wait := Reply(status, response.headers, b"").retry_after if is_busy else None:
        message += f" It asks for a wait of {wait:.0f} s."
    reason: Reason = "blocked" if under_policy and not is_busy else "status"
    error = BadStatus(message, reason, retryable=is_busy or status == 408 or status >= 500, status=status)
    error.page, error.is_busy, error.retry_after = Download(str(response.url), content_type, bytes(said)), is_busy, wait
    raise error


def forbids_sharing(headers: httpx.Headers) -> bool:
    """Whether a response may not be kept where other clients could get it."""
    return bool(re.search(r"(?i)(?<![\w-])(?:private|no-store)(?![\w-])", headers.get("cache-control", "")))


def _conditions(headers: httpx.Headers) -> dict[str, str]:
    """The headers with which to ask whether the page has changed."""
    asked_with = {"If-None-Match": headers.get("etag", ""), "If-Modified-Since": headers.get("last-modified", "")}
    return {name: value for name, value in asked_with.items() if re.fullmatch(r"[ -~]{1,500}", value)}


def _http_time(text: str) -> float:
    """0 for what is not a date."""
    try:
        return email.utils.parsedate_to_datetime(text).timestamp()
    except (ValueError, OverflowError):
        return 0
