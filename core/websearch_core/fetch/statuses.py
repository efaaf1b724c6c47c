"""Tells a response that holds a page from one that does not, and says why in our own words."""

import contextlib
import re

import httpx

from ..errors import FetchError
from ..formats import is_challenge
from ..net import body
from ..net.errors import NetError
from ..runtime.workers import off_loop
from ..services.messages import Reply

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")
_WANTS_A_CONTACT = re.compile(rb"(?i)robots?.policy|user.agent.policy|(?:set|declare|missing).{0,30}user.agent")
_LARGEST_ERROR_PAGE = 1_000_000


class BadStatus(FetchError):
    """The site answered with an error."""


class Busy(BadStatus):
    """The site answered 429 or 503."""

    status = 429
    retry_after: float | None = None


async def check_status(response: httpx.Response, contact: str) -> None:
    """Raise `FetchError` unless the response, which is no redirect, is the page."""
    status = response.status_code
    said = await _error_page(response) if status in (403, 429, 503) else b""
    if any(name in response.headers for name in _CHALLENGE_HEADERS) or (
        said and await off_loop(is_challenge, said, response.headers.get("content-type", ""))
    ):
        raise FetchError(
            f"The site answered HTTP {status} with a challenge that only a person in a browser can pass.", "blocked"
        )
    if response.is_success:
        return
    message = f"The site answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip() + "."
    if under_policy := _WANTS_A_CONTACT.search(said):
        message += (
            " It refuses this client under its policy for robots, although a contact was given."
            if contact
            else " It refuses clients that name no contact. The developer can give an e-mail address or a URL with "
            "WebFetch(contact=...) or WEBSEARCH_CONTACT, or inside user_agent= if that is set."
        )
    if status in (429, 503):
        raise _busy(response, message)
    raise BadStatus(message, "blocked" if under_policy else "status", retryable=status == 408 or status >= 500)


def _busy(response: httpx.Response, message: str) -> Busy:
    seconds = Reply(response.status_code, response.headers, b"").retry_after
    busy = Busy(f"{message} It asks for a wait of {seconds:.0f} s." if seconds else message, "status", retryable=True)
    busy.status, busy.retry_after = response.status_code, seconds
    return busy


async def _error_page(response: httpx.Response) -> bytes:
    with contextlib.suppress(NetError):
        return await body.read(response, _LARGEST_ERROR_PAGE)
    return b""
