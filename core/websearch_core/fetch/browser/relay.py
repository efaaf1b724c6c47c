"""Takes the requests that the browser has paused, and gives it the answers."""

import asyncio
import base64
import contextvars
from typing import Any

import httpx

from ...errors import FetchError
from ...formats import Download
from ...net.errors import NetError
from ..urls import join_url
from .network import Answer, PageNetwork, PageRequest
from .tab import Tab

# DevTools' resource types. If one in `_FOR_TEXT` fails, text may be missing. A worker's script is `Other`.
_FOR_TEXT = {"Document", "Script", "XHR", "Fetch", "Preflight"}
_RELAYED = {*_FOR_TEXT, "Stylesheet", "Other"}
# These headers are dropped, since a body is handed over unpacked and whole.
_ABOUT_THE_WIRE = {b"content-encoding", b"content-length", b"transfer-encoding", b"alt-svc"}
# Our own words, since an error's message may hold a host name that the page chose.
_CAUSES = {"refused": "refused by the policy", "too_large": "over a limit", "unreadable": "an event stream"}


class Relay:
    """Serves one tab's requests from a `PageNetwork`, each in a task of its own."""

    def __init__(self, tab: Tab, network: PageNetwork) -> None:
        self._tab, self._network = tab, network
        self._variables = contextvars.copy_context()  # the caller's, since Playwright calls us from its own task
        self._tasks: set[asyncio.Task[None]] = set()
        self._hops: dict[str, tuple[httpx.URL, ...]] = {}
        self._failures: list[str] = []
        self._fatal: BaseException | None = None
        self._has_answered = self._is_closed = False
        #: What the page went on to, if that is not HTML.
        self.file: Download | None = None
        tab.listen(on_request=self._start, on_websocket=lambda: self._failures.append("a WebSocket"))

    @property
    def is_downloading(self) -> bool:
        return bool(self._tasks)

    @property
    def notes(self) -> tuple[str, ...]:
        count, causes = len(self._failures), ", ".join(sorted(set(self._failures))[:4])
        return (f"{count} of the page's own requests failed ({causes}), so parts may be missing.",) if count else ()

    def take_activity(self) -> bool:
        """Whether a request has been under way since this was last asked."""
        has_answered, self._has_answered = self._has_answered, False
        return has_answered or self.is_downloading

    def raise_failure(self) -> None:
        """Raise what must end the rendering, such as a refusal of the address that the page went on to."""
        if self._fatal:
            raise self._fatal

    def close(self) -> None:
        self._is_closed = True
        for task in self._tasks:
            task.cancel()

    def _start(self, paused: dict[str, Any]) -> None:
        if not self._is_closed:
            task = asyncio.create_task(self._serve(paused), context=self._variables.copy())
            self._tasks.add(task)
            task.add_done_callback(self._finish)

    def _finish(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        self._has_answered = True
        if not task.cancelled():
            self._fatal = task.exception() or self._fatal

    async def _serve(self, paused: dict[str, Any]) -> None:
        try:
            answer = await self._answer(paused) if _is_needed(paused) else None
        except Exception as error:  # raised by `raise_failure`, once the browser no longer waits for this request
            answer, self._fatal = None, error
        if answer is None:
            await self._tab.send("Fetch.failRequest", requestId=paused["requestId"], errorReason="Aborted")
            return
        lines = (b"%s: %s" % header for header in answer.headers if header[0].lower() not in _ABOUT_THE_WIRE)
        await self._tab.send(
            "Fetch.fulfillRequest",
            requestId=paused["requestId"],
            responseCode=answer.status,
            responsePhrase="-",  # Chromium refuses a code that it has no phrase for
            binaryResponseHeaders=base64.b64encode(b"\0".join(lines)).decode(),
            body=base64.b64encode(answer.body).decode(),
        )

    async def _answer(self, paused: dict[str, Any]) -> Answer | None:
        is_top = paused["resourceType"] == "Document" and paused["frameId"] == self._tab.frame_id
        failures = self._failures if paused["resourceType"] in _FOR_TEXT else []
        try:
            answer = await self._network.answer(self._request(paused, is_top))
        except (FetchError, NetError) as error:
            if is_top:
                raise
            failures.append(_CAUSES.get(error.kind if isinstance(error, NetError) else error.reason, "no answer"))
            return None
        if isinstance(answer, Download):
            self.file = answer
            return None
        if answer and answer.status >= 400:
            failures.append(f"HTTP {answer.status}")
        return answer

    def _request(self, paused: dict[str, Any], is_top: bool) -> PageRequest:
        sent = paused["request"]
        url = join_url(None, sent["url"])
        earlier = self._hops.get(paused.get("redirectedRequestId", ""), ())
        self._hops[paused["requestId"]] = (*earlier, url)
        return PageRequest(
            sent["method"],
            url,
            httpx.Headers([(name.encode(), value.encode(errors="replace")) for name, value in sent["headers"].items()]),
            b"".join(base64.b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", ())),
            earlier,
            purpose="page" if is_top else "frame" if paused["resourceType"] == "Document" else "resource",
        )


def _is_needed(paused: dict[str, Any]) -> bool:
    """False for images, fonts, media, beacons and prefetches. An icon or a prefetch is known only by its headers."""
    headers = paused["request"]["headers"]
    is_icon = paused["resourceType"] == "Other" and headers.get("Accept", "").startswith("image/")
    return paused["resourceType"] in _RELAYED and not is_icon and "Sec-Purpose" not in headers
