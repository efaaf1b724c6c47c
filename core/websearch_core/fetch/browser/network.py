"""What a page's scripts may ask for. All of it goes through the sender, so the policy, caps and cassettes apply."""

import asyncio
import base64
import contextvars
from dataclasses import replace
from typing import Any

import httpx
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding

from ...errors import FetchError
from ...formats import Download
from ...net import body, secrets
from ...net.errors import NetError
from ...net.proxies import origin
from ..context import PageContext
from ..download import check_status, forbids_sharing
from ..readers import Shell
from ..urls import join_url, shown
from .chromium import Tab

#: For one page. Heavy applications stay well below both, and a script cannot use us to flood a host.
MAX_REQUESTS, MAX_TOTAL_BYTES = 500, 50 * 1024 * 1024
_READING_METHODS = {"GET", "HEAD", "POST", "OPTIONS"}  # GraphQL and search boxes read with POST
# DevTools' resource types. Only data can make a page private, and only a failure in `_FOR_TEXT` can cost text.
_DATA = {"Document", "XHR", "Fetch"}
_FOR_TEXT = {*_DATA, "Script", "Preflight"}
_RELAYED = {*_FOR_TEXT, "Stylesheet", "Other"}  # a worker's script is `Other`
# These headers are dropped, since a body is handed over unpacked and whole.
_ABOUT_THE_WIRE = {b"content-encoding", b"content-length", b"transfer-encoding", b"alt-svc"}
# Our own words, since an error's message may hold a host name that the page chose.
_CAUSES = {"refused": "refused by the policy", "too_large": "over a limit", "unreadable": "an event stream"}

#: A response for the browser: its status, its headers and its unpacked body.
_Answer = tuple[int, list[tuple[bytes, bytes]], bytes]


class Relay:
    """Serves one tab's requests, each in a task of its own. `asked` is the caller's address, and `url` the page's."""

    def __init__(self, tab: Tab, asked: httpx.URL, url: httpx.URL, context: PageContext) -> None:
        self._tab, self._asked, self._url, self._context = tab, asked, url, context
        self._shell = context.failure if isinstance(context.failure, Shell) else None
        self._variables = contextvars.copy_context()  # the caller's, since Playwright calls us from its own task
        self._failures: list[str] = []
        self._requests = self._bytes = 0
        self._is_closed = False
        self.under_way: set[asyncio.Task[None]] = set()
        #: When the last request ended, by the loop's clock.
        self.answered_at = 0.0
        self.is_private = any(map(context.sender.has_credentials, (asked, url)))
        #: What must end the rendering, such as a refusal of the address that the page went on to.
        self.fatal: Exception | None = None
        #: What the page went on to, if that is not HTML.
        self.file: Download | None = None
        tab.session.on("Fetch.requestPaused", self._start)
        tab.session.on("Network.webSocketCreated", lambda _: self._failures.append("a WebSocket"))  # it always fails

    @property
    def note(self) -> str:
        count, causes = len(self._failures), ", ".join(sorted(set(self._failures))[:4])
        return f"{count} of the page's own requests failed ({causes}), so parts may be missing." if count else ""

    def close(self) -> None:
        self._is_closed = True
        for task in self.under_way:
            task.cancel()

    def _start(self, paused: dict[str, Any]) -> None:
        if not self._is_closed:
            self.under_way.add(task := asyncio.create_task(self._serve(paused), context=self._variables.copy()))
            task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Task[None]) -> None:
        self.under_way.discard(task)
        self.answered_at = task.get_loop().time()
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.fatal = error

    async def _serve(self, paused: dict[str, Any]) -> None:
        kind, answer = paused["resourceType"], None
        is_top = kind == "Document" and paused["frameId"] == self._tab.frame_id
        try:
            answer = await self._answer(paused["request"], kind, is_top)
            failure = f"HTTP {answer[0]}" if answer and answer[0] >= 400 else ""
        except Exception as error:
            failure = _CAUSES.get(getattr(error, "kind", "") or getattr(error, "reason", ""), "no answer")
            if is_top or not isinstance(error, FetchError | NetError):
                self.fatal = error
        if failure and kind in _FOR_TEXT:
            self._failures.append(failure)
        if answer is None:
            await self._tab.send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")
            return
        status, headers, data = answer
        lines = (b"%s: %s" % header for header in headers if header[0].lower() not in _ABOUT_THE_WIRE)
        await self._tab.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=status,
            responsePhrase="-",  # Chromium refuses a code that it has no phrase for
            binaryResponseHeaders=base64.b64encode(b"\0".join(lines)).decode(),
            body=base64.b64encode(data).decode(),
        )

    async def _answer(self, sent: dict[str, Any], kind: str, is_top: bool) -> _Answer | None:
        """None for a request that has no part in reading, such as for an image, a font, a beacon or a prefetch."""
        if is_top and (shell := self._shell):
            self._shell = None
            return _replayed(shell)
        is_icon = kind == "Other" and sent["headers"].get("Accept", "").startswith("image/")
        is_prefetch = "Sec-Purpose" in sent["headers"]
        if kind not in _RELAYED or is_icon or is_prefetch or sent["method"] not in _READING_METHODS:
            return None
        url = join_url(None, sent["url"])
        if kind == "Document" and not is_top and origin(url) != origin(self._url):
            return None
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise NetError("too_large", f"the page makes more than {MAX_REQUESTS} requests")
        headers = [(name.encode(), value.encode(errors="replace")) for name, value in sent["headers"].items()]
        content = b"".join(base64.b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", ()))
        request = httpx.Request(sent["method"], url, headers=headers, content=content or None)
        if origin(url) == origin(self._asked) == origin(self._url) and "authorization" not in request.headers:
            request.headers.update(secrets.basic_auth(self._asked))
        return await self._send(request, kind, is_top)

    async def _send(self, request: httpx.Request, kind: str, is_top: bool) -> _Answer | None:
        url, sender, data = request.url, self._context.sender, bytearray()
        # Only a page that itself gets the developer's headers may send them. Any other could act in their name.
        if not ((is_top and request.method == "GET") or sender.headers_for(self._url)):
            sender = replace(sender, sites=())
        # A script's request counts as a redirect from the address asked for, so headers stay with that one's port.
        self.is_private |= bool(sender.headers_for(url, self._asked))
        async with sender.open(request, self._context, self._asked, optional=not is_top) as response:
            self.is_private |= kind in _DATA and (forbids_sharing(response.headers) or secrets.has_credentials(url))
            content_type = response.headers.get("content-type", "")
            if content_type.startswith("text/event-stream"):
                raise FetchError("The page is an event stream, which has no end.", "unreadable")
            if is_new_page := is_top and not response.has_redirect_location and response.status_code != 204:
                await check_status(response, self._context)
            if request.method != "HEAD":
                async for piece in body.chunks(response):
                    data += piece
                    self._bytes += len(piece)
                    if self._bytes > MAX_TOTAL_BYTES:
                        raise NetError("too_large", f"the page loads more than {MAX_TOTAL_BYTES // 2**20} MB")
        if is_new_page:
            download = Download(shown(url), content_type, bytes(data))
            if download.media_type not in ("text/html", "application/xhtml+xml"):
                self.file = download
                return None
            self._url = url
        return response.status_code, response.headers.raw, bytes(data)


def _replayed(shell: Shell) -> _Answer:
    """The shell as it was downloaded. It keeps the encoding that it declares, since its scripts inherit that."""
    page, cookies = shell.download, [(b"set-cookie", cookie) for cookie in shell.visit.cookies]
    if http_content_type_encoding(page.content_type) or html_body_declared_encoding(page.body):
        parameters, html = page.content_type.partition(";")[2], page.body
    else:
        parameters, html = "charset=utf-8", page.text().encode(errors="replace")
    return 200, [(b"content-type", f"text/html;{parameters}".encode()), *cookies], html
