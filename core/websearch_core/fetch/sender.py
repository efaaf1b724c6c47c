"""Sends one request to a site, under the developer's policy and with their headers."""

import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import httpx

from ..net import body, secrets
from ..runtime.context import CallContext
from .headers import SiteHeaders
from .policy import Policy
from .urls import without_fragment


@dataclass(frozen=True)
class Sender:
    """The one way out to sites, for the local reader, the browser and the crawler alike. It follows no redirect."""

    policy: Policy
    headers: SiteHeaders

    @property
    def user_agent(self) -> str:
        return self.headers.user_agent

    @contextlib.asynccontextmanager
    async def open(
        self,
        method: str,
        url: httpx.URL,
        context: CallContext,
        headers: Mapping[str, str] | httpx.Headers | None = None,
        content: bytes | None = None,
        earlier: Sequence[httpx.URL] = (),
        extensions: Mapping[str, Any] | None = None,
    ) -> AsyncIterator[httpx.Response]:
        """Yield the unread response. `earlier` are the hops that led here; `Transport` lists the `extensions`."""
        url = without_fragment(url.copy_with(userinfo=b"") if url.userinfo else url)
        await self.policy.admit(url, context)
        request = httpx.Request(method, url, headers=headers, content=content, extensions=extensions)
        request.headers.update({"User-Agent": self.user_agent, "Accept-Encoding": body.ACCEPT_ENCODING})
        own = {name.encode(): value.encode() for name, value in self.headers.for_url(url, earlier).items()}
        if b"cookie" in own:  # as bytes, since the site's own cookies need not be ASCII
            own[b"cookie"] += b"".join(
                b"; " + value for name, value in request.headers.raw if name.lower() == b"cookie"
            )
        request.headers.update(own)
        with secrets.using(*self.headers.secrets):
            async with context.transport.stream(request, self.policy.guard) as response:
                yield response
