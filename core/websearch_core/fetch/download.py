"""The local reader: a guarded download, hop by hop."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass

import httpx

from ..errors import FetchError
from ..formats import Download, is_challenge
from ..net import body
from ..net.errors import NetError
from ..net.routes import Origin, origin
from ..net.secrets import basic_auth
from ..runtime.workers import off_loop
from ..version import USER_AGENT
from .context import PageContext
from .policy import Policy
from .readers import LOCAL
from .urls import join_url

MAX_REDIRECTS = 10
ACCEPT = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5"
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {USER_AGENT})",
    "Accept": ACCEPT,
    "Accept-Encoding": body.ACCEPT_ENCODING,
}


@dataclass
class LocalReader:
    """Downloads a page from this machine."""

    policy: Policy
    name = LOCAL

    def accepts(self, url: httpx.URL, earlier_failure: FetchError | None) -> bool:
        return True

    async def read(self, url: httpx.URL, context: PageContext) -> Download:
        async with context.clock.timeout_at(context.deadline):
            return await download(url, self.policy, context)


async def download(url: httpx.URL, policy: Policy, context: PageContext) -> Download:
    """Raises `FetchError` or `NetError`. Credentials and cookies stay with their origin, and with this download."""
    home, login = origin(url), basic_auth(url)
    jars: defaultdict[Origin, dict[bytes, bytes]] = defaultdict(dict)
    for _ in range(MAX_REDIRECTS + 1):
        url = url.copy_with(userinfo=b"")
        await policy.admit(url, context)
        request = httpx.Request("GET", url, headers={**_HEADERS, **login} if origin(url) == home else _HEADERS)
        if jar := jars[origin(url)]:  # as bytes, since a cookie need not be ASCII
            request.headers.update([(b"Cookie", b"; ".join(jar.values()))])
        async with context.transport.stream(request, policy.guard) as response:
            if not response.has_redirect_location:
                return await _finish(url, response)
            if response.headers.get("content-length") == "0":
                await body.read(response)  # lets the connection be used again
            cookies = (
                value.partition(b";")[0].strip()
                for name, value in response.headers.raw
                if name.lower() == b"set-cookie"
            )
            jar.update((cookie.partition(b"=")[0], cookie) for cookie in cookies if cookie)
        url = join_url(url, response.headers["location"])
    raise FetchError(f"The page redirects more than {MAX_REDIRECTS} times.", "status")


async def _finish(url: httpx.URL, response: httpx.Response) -> Download:
    status, content_type = response.status_code, response.headers.get("content-type", "")
    if response.is_success:
        return Download(str(url), content_type, await body.read(response))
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
