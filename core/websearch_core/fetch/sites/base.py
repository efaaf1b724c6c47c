"""What the site readers share: requests under the developer's policy, and the limits of an API."""

import asyncio
import contextlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping, MutableMapping
from dataclasses import replace

import httpx
from cachetools import TTLCache

from ...errors import FetchError
from ...net import body, secrets
from ...net.proxies import origin
from ...runtime.clock import acquired
from ...runtime.loop import LoopLocal
from ...services.messages import Reply
from ...services.service import Service
from ..context import PageContext
from ..download import Declined, as_fetch_errors
from ..readers import Loaded
from ..urls import redirect_target

#: A reader stops this share of the time early, so that the call ends with the page's own error and not a timeout.
_RESERVED_SHARE = 0.15
_MAX_REDIRECTS = 3
_MAX_REPLY_BYTES = 32 * 1024 * 1024  # GitHub's longest list of files has 100,000 entries
_KEPT_SECONDS = 600  # as long as a page is
EVERY_METHOD = ""


class SiteReader(Service, ABC):
    """A `Reader` whose failure never takes the place of the page's own."""

    key_optional = True

    @abstractmethod
    async def _load(self, url: httpx.URL, context: PageContext) -> Loaded: ...

    async def read(self, url: httpx.URL, context: PageContext) -> Loaded:
        if context.crawling:  # it would spend a whole quota on one site's dead links
            raise Declined
        async with context.gate.enter(url, context), self._attempt(context) as context:
            return await self._load(url, context)

    @contextlib.asynccontextmanager
    async def _attempt(self, context: PageContext) -> AsyncIterator[PageContext]:
        if self.problem:
            raise FetchError(f"misconfigured: {self.problem}")
        deadline = context.clock.now() + min(context.time_left * (1 - _RESERVED_SHARE), self.timeout or float("inf"))
        try:
            with as_fetch_errors(self.address):
                async with context.clock.timeout_at(deadline):
                    yield replace(context, deadline=deadline, final_deadline=deadline)
        except FetchError as error:  # a refusal would stop the other readers
            raise (FetchError(str(error)) if error.reason == "refused" else error) from None


class _Usage:
    """What one client has asked of an API."""

    def __init__(self) -> None:
        #: Requests go one at a time, so that each obeys the limits in the reply before it.
        self.lock = asyncio.Lock()
        self.paused_until: dict[str, float] = {}
        self.replies: MutableMapping[str, Reply] = TTLCache(
            _MAX_REPLY_BYTES, _KEPT_SECONDS, getsizeof=lambda reply: max(len(reply.body), 10_000)
        )


class ApiReader(SiteReader):
    """Reads from a JSON API that the site's own operator runs."""

    def __init__(self) -> None:
        super().__init__()
        self._usage = LoopLocal(_Usage)

    @abstractmethod
    def pauses(self, reply: Reply, method: str) -> Mapping[str, float]:
        """The seconds that the reply asks us to wait, by the method that they apply to."""

    async def get(
        self, path: str, params: Mapping[str, str], context: PageContext, method: str = EVERY_METHOD, keep: bool = False
    ) -> Reply:
        """A reply with status 200 or 404. With `keep`, it also answers the same request for some minutes."""
        url = self.endpoint(self.path + path).copy_merge_params(params)
        if not context.sender.policy.allows(url):
            raise Declined  # which is how a developer turns the reader off
        usage = context.environment.shared(self._usage) or _Usage()
        async with acquired(usage.lock):
            if not context.fresh and (kept := usage.replies.get(str(url))):
                return replace(kept)  # a copy, so that the parsed JSON is not kept too
            until = max(usage.paused_until.get(name, 0) for name in (method, EVERY_METHOD))
            if (wait := until - context.environment.clock.now()) > 0:
                if wait > context.time_left / 2:
                    raise FetchError(f"its API allows no request for another {wait:.0f} s")
                await context.clock.sleep(wait)
            reply = await self._send(url, context)
            for name, seconds in self.pauses(reply, method).items():
                usage.paused_until[name] = context.environment.clock.now() + seconds
            if reply.status not in (200, 404):
                raise FetchError(f"its API answered HTTP {reply.status}")
            if keep and context.cache:
                usage.replies[str(url)] = replace(reply)
            return reply

    async def _send(self, url: httpx.URL, context: PageContext) -> Reply:
        headers, params, (place, spelling) = {"Accept": "application/json"}, dict[str, str](), self.auth
        if key := self.keys[0]:
            (params if place.startswith("?") else headers)[place.removeprefix("?")] = spelling.format(key)
        volatile = dict.fromkeys(params, "")  # a replay needs no key
        for _ in range(_MAX_REDIRECTS + 1):
            request = httpx.Request("GET", url.copy_merge_params(params), headers=headers)
            with secrets.using(*self.secrets):
                async with context.sender.open(request, context, optional=True, volatile=volatile) as response:
                    reply = Reply(response.status_code, response.headers, await body.read(response, _MAX_REPLY_BYTES))
            # A repository that was renamed redirects. The key never follows to another origin.
            if not response.has_redirect_location or origin(target := redirect_target(url, response)) != origin(url):
                break
            url = target
        return reply
