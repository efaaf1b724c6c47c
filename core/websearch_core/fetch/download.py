"""The local reader: a guarded download, hop by hop."""

import base64
import contextlib
import socket
from collections import defaultdict
from dataclasses import dataclass

import httpx

from ..net import body, pool
from ..net.errors import NetError
from ..net.routes import Origin, origin, route
from ..net.sockets import resolve
from ..net.tape import Tape
from ..version import USER_AGENT
from .errors import FetchError
from .guard import AddressGuard, literal_address
from .reading import is_challenge
from .urls import UrlGlobs, host_name, join_url
from .workers import off_loop

MAX_REDIRECTS = 10
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {USER_AGENT})",
    "Accept": "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5",
    "Accept-Encoding": body.ACCEPT_ENCODING,
}


@dataclass(frozen=True)
class Policy:
    guard: AddressGuard
    globs: UrlGlobs

    def check(self, url: httpx.URL) -> None:
        self.globs.check(url)
        self.guard.check_name(host_name(url))

    async def check_for_others(self, url: httpx.URL) -> None:
        """Before a proxy or a hosted reader connects for us: look the name up here, and check what can be checked."""
        host = host_name(url)

        async def look_up() -> None:
            try:
                await resolve(host, origin(url)[2], self.guard)
            except socket.gaierror:
                self.guard.check_unresolved(host)

        if not literal_address(host):
            await (Tape.current.check(url, look_up) if Tape.current else look_up())


@dataclass(frozen=True)
class Download:
    url: httpx.URL
    content_type: str
    body: bytes


async def download(url: httpx.URL, policy: Policy) -> Download:
    """Raises `FetchError` or `NetError`. Credentials and cookies stay with their origin, and with this download."""
    home, pair = origin(url), f"{url.username}:{url.password}".encode()
    login = {"Authorization": f"Basic {base64.b64encode(pair).decode()}"} if url.userinfo else {}
    jars: defaultdict[Origin, httpx.Cookies] = defaultdict(httpx.Cookies)
    for _ in range(MAX_REDIRECTS + 1):
        url = url.copy_with(userinfo=b"")
        policy.check(url)
        if route(url).proxy:
            await policy.check_for_others(url)
        headers = {**_HEADERS, **login} if origin(url) == home else _HEADERS
        request = httpx.Request("GET", url, headers=headers, cookies=jars.get(origin(url)))
        async with pool.stream(request, policy.guard) as response:
            if not response.has_redirect_location:
                return await _finish(url, response)
            if response.headers.get("content-length") == "0":
                await body.read(response)  # lets the connection be used again
            response.request = request
            jars[origin(url)].extract_cookies(response)
        url = join_url(url, response.headers["location"])
    raise FetchError(f"The page redirects more than {MAX_REDIRECTS} times.", "status")


async def _finish(url: httpx.URL, response: httpx.Response) -> Download:
    status, content_type = response.status_code, response.headers.get("content-type", "")
    if response.is_success:
        return Download(url, content_type, await body.read(response))
    if status in (403, 429, 503):
        with contextlib.suppress(NetError):
            if response.headers.get("cf-mitigated") or await off_loop(
                is_challenge, await body.read(response), content_type
            ):
                raise FetchError(
                    f"The site answered HTTP {status} with a challenge that only a person in a browser can pass.",
                    "blocked",
                )
    message = f"The site answered HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    raise FetchError(f"{message}.", "status", retryable=status in (408, 429) or status >= 500)
