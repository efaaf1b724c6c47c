"""Services that read a page for us."""

from abc import ABC, abstractmethod

from ..errors import FetchError
from ..providers.kimi import KimiPlatform, KimiSubscription
from ..runtime import loop
from ..runtime.context import CallContext
from ..services.failure import Failure
from ..services.messages import Call, Reply
from ..services.keys import KEY_FAILURES, resolve
from ..services.service import Service
from ..services.wire import Wire
from .context import PageContext
from .page import Page


class HostedReader(Service, ABC):
    """A reading service. As with an engine, a subclass describes the request and the reply, and sends nothing."""

    @abstractmethod
    def build(self, url: str, context: PageContext) -> Call: ...

    @abstractmethod
    def parse(self, reply: Reply, url: str) -> Page:
        """The page, or a `FetchError` in our own words."""

    async def fetch(self, url: str) -> Page:
        """Ask the service directly, with no policy, as a fetcher that wraps this one may."""

        async def job(emit: loop.Emit) -> Page:
            context = PageContext.of(CallContext.start(self.timeout or 60, None, emit))
            async with context.clock.timeout_at(context.deadline):
                return await self.extract(url, context)

        return await loop.arun(job)

    async def extract(self, url: str, context: PageContext) -> Page:
        failure = Failure("misconfigured", self.problem)
        for key in () if self.problem else self.keys:
            try:
                wire = Wire(self, await resolve(key), self.params, context)
                return self.parse(await wire.send(self.build(url, context)), url)
            except Failure as error:
                failure = error
                if error.outcome not in KEY_FAILURES:
                    break
        raise FetchError(f"{failure.outcome}: {failure.detail}")


def _text(reply: Reply, *paths: str) -> str:
    return value if isinstance(value := reply.get(*paths), str) else ""


class KimiReader(KimiPlatform, HostedReader):
    """Moonshot's hosted reader, with a platform key."""

    name = "kimi_reader"
    path = "/tools/fetch"

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"url": url})

    def parse(self, reply: Reply, url: str) -> Page:
        return Page(_text(reply, "url") or url, _text(reply, "title"), content=_text(reply, "markdown"))

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.type") in ("security_risk", "markdown_not_found", "invalid_url"):
            return Failure("rejected", "it would not or could not read this URL")
        return super().failure(reply)


class KimiCodeReader(KimiSubscription, HostedReader):
    """The hosted reader of a Kimi Code subscription."""

    name = "kimi_code_reader"
    path = "/fetch"
    key_variables = ("KIMI_WEB_FETCH_API_KEY",)
    url_variables = ("KIMI_WEB_FETCH_BASE_URL",)

    def build(self, url: str, context: PageContext) -> Call:
        return Call(json={"url": url}, headers={"Accept": "text/markdown", "X-Msh-Tool-Call-Id": context.call_id})

    def parse(self, reply: Reply, url: str) -> Page:
        return Page(url, content=reply.text)
