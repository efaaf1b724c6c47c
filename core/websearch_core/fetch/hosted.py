"""Kimi's two hosted readers."""

from contextvars import ContextVar

from ..errors import FetchError
from ..providers import Call, Failure, Reply, Wire
from ..providers.kimi import KimiPlatform, KimiSubscription
from ..services.service import KEY_FAILURES, Service
from .page import Page

current_call_id: ContextVar[str | None] = ContextVar("current_call_id", default=None)


class _HostedReader(Service):
    async def _send(self, call: Call) -> Reply:
        failure = Failure("misconfigured", self.problem)
        for key in () if self.problem else self.keys:
            try:
                return await Wire(self, key, self.params).send(call)
            except Failure as error:
                failure = error
                if error.outcome not in KEY_FAILURES:
                    break
        raise FetchError(f"{failure.outcome}: {failure.detail}")


class KimiReader(KimiPlatform, _HostedReader):
    """Moonshot's hosted reader, with a platform key."""

    name = "kimi_reader"
    path = "/tools/fetch"

    async def fetch(self, url: str) -> Page:
        reply = await self._send(Call(json={"url": url}))
        final, title, text = (
            value if isinstance(value := reply.get(name), str) else "" for name in ("url", "title", "markdown")
        )
        return Page(final or url, title, content=text)

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("error.type") in ("security_risk", "markdown_not_found", "invalid_url"):
            return Failure("rejected", "it would not or could not read this URL")
        return super().failure(reply)


class KimiCodeReader(KimiSubscription, _HostedReader):
    """The hosted reader of a Kimi Code subscription."""

    name = "kimi_code_reader"
    path = "/fetch"
    key_variables = ("KIMI_WEB_FETCH_API_KEY",)
    url_variables = ("KIMI_WEB_FETCH_BASE_URL",)

    async def fetch(self, url: str) -> str:
        headers = {"Accept": "text/markdown", "X-Msh-Tool-Call-Id": current_call_id.get()}
        return (await self._send(Call(json={"url": url}, headers=headers))).text
