"""A small MCP client: one tool call, over streamable HTTP or the older SSE transport."""

import contextlib
import itertools
import re
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

import httpx
from httpx_sse import EventSource, ServerSentEvent

from ..net import body
from ..runtime import loop
from ..text.typed import dig
from ..version import __version__
from .engine import Provider
from .messages import Call, Failure, Reply, listed
from .sending import Wire

_SSE = "text/event-stream"
_ASKS_FOR_SESSION = re.compile(r"(?i)\bsession\b|initiali[sz]")


class _NoSession(Failure):
    """The server is stateful, and wants `initialize` first."""


async def _events(response: httpx.Response) -> AsyncGenerator[ServerSentEvent, None]:
    capped = httpx.Response(200, headers={"content-type": _SSE}, content=body.chunks(response))
    async for event in EventSource(capped).aiter_sse():
        yield event


def _is_stream(response: httpx.Response) -> bool:
    return response.is_success and _SSE in response.headers.get("content-type", "")


class McpClient:
    """Each method returns a `Reply` whose JSON is the JSON-RPC response, checked by the engine's `failure`."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._ids = itertools.count(1)
        self._headers: dict[str, str | None] = {"Accept": f"application/json, {_SSE}"}
        self._post_to: httpx.URL | None = None
        self._stream: AsyncIterator[ServerSentEvent] | None = None

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> Reply:
        return await self.request("tools/call", {"name": name, "arguments": arguments})

    async def request(self, method: str, params: dict[str, Any]) -> Reply:
        number = next(self._ids)
        async with self._wire.open(self._post({"id": number, "method": method, "params": params})) as response:
            if self._stream:
                await self._wire.read(response)
                return await self._answer(self._stream, number, response)
            if not _is_stream(response):
                return await self._wire.read(response)
            async with contextlib.aclosing(_events(response)) as events:
                reply = await self._answer(events, number, response)
                with contextlib.suppress(TimeoutError):  # reading to the end lets the connection be used again
                    async with self._within(0.05):
                        await anext(events, None)
                return reply

    @contextlib.asynccontextmanager
    async def streamable_session(self) -> AsyncIterator[None]:
        await self._shake_hands("2025-03-26")
        try:
            yield
        finally:
            if self._headers.get("Mcp-Session-Id"):
                loop.spawn(self._end_session())

    @contextlib.asynccontextmanager
    async def sse_session(self, address: httpx.URL) -> AsyncIterator[None]:
        async with self._wire.open(Call(headers={"Accept": _SSE}, has_extra=True)) as response:
            if not _is_stream(response):
                await self._wire.read(response)
                raise Failure("bad_reply")
            async with contextlib.aclosing(_events(response)) as events:
                async for event in events:
                    if event.event == "endpoint":
                        self._post_to, self._stream = self._wire.own_url(address, event.data.strip()), events
                        break
                else:
                    raise Failure("bad_reply")
                await self._shake_hands("2024-11-05")
                yield

    async def _shake_hands(self, version: str) -> None:
        client = {"name": "websearch-tools", "version": __version__}
        reply = await self.request("initialize", {"protocolVersion": version, "capabilities": {}, "clientInfo": client})
        if reply.get("result") is None:
            raise Failure("bad_reply")
        self._headers["Mcp-Session-Id"] = reply.headers.get("mcp-session-id")
        self._headers["MCP-Protocol-Version"] = reply.get("result.protocolVersion")
        await self._wire.send(self._post({"method": "notifications/initialized"}))

    async def _end_session(self) -> None:
        with contextlib.suppress(Failure, TimeoutError):
            async with self._within(5):
                await self._wire.send(Call(method="DELETE", headers=self._headers, has_extra=True))

    def _within(self, seconds: float) -> contextlib.AbstractAsyncContextManager[object]:
        clock = self._wire.context.clock
        return clock.timeout_at(clock.now() + seconds)

    def _post(self, message: dict[str, Any]) -> Call:
        return Call(json={"jsonrpc": "2.0", **message}, headers=self._headers, url=self._post_to, has_extra=True)

    async def _answer(self, events: AsyncIterator[ServerSentEvent], number: int, response: httpx.Response) -> Reply:
        async for event in events:
            reply = Reply(200, response.headers, event.data.encode())
            if await reply.read_with(self._answers, number):
                return reply
        raise Failure("bad_reply", "the stream ended without an answer; check the service's status")

    def _answers(self, reply: Reply, number: int) -> bool:
        """Whether an event is the response to this request. If it is one that reports a failure, that is raised."""
        message = reply.json
        is_response = isinstance(message, dict) and ("result" in message or "error" in message)
        if not is_response or message.get("id") not in (number, None):
            return False
        self._wire.check(reply)
        return True


class McpEngine(Provider):
    """An engine behind an MCP tool."""

    volatile: tuple[str, ...] = ("clientInfo",)

    async def call_tool(self, wire: Wire, name: str, arguments: dict[str, Any]) -> Reply:
        """One request, since a handshake counts toward a free allowance, unless the server turns out to need one."""
        client = McpClient(wire)
        with contextlib.suppress(_NoSession):
            return await client.call_tool(name, arguments)
        async with client.streamable_session():
            return await client.call_tool(name, arguments)

    @staticmethod
    def tool_text(reply: Reply) -> str:
        texts = (dig(part, "text") for part in listed(reply.get("result.content")))
        return "\n".join(text for text in texts if isinstance(text, str))

    def error_text(self, reply: Reply) -> str:
        """Empty unless the call failed. A tool reports its upstream status only inside this text."""
        if not reply.get("error", "result.isError"):
            return ""
        return f"{reply.get('error.code')} {reply.get('error.message')} {self.tool_text(reply)[:200]}"

    def failure(self, reply: Reply) -> Failure | None:
        said = reply.text[:500] if reply.status in (400, 404, 422) else str(reply.get("error.message"))
        if reply.status in (200, 400, 404, 422) and _ASKS_FOR_SESSION.search(said):
            return _NoSession("unavailable", "the server did not keep its MCP session; check its status")
        if failure := super().failure(reply):
            return failure
        if not (said := self.error_text(reply)):
            return None
        if "-32601" in said or "Unknown tool" in said:
            return Failure("misconfigured")
        if "-32602" in said or "validation error" in said:
            return Failure("rejected")
        if status := re.search(r"\b(?:40[0-3]|422|429)\b", said):
            return super().failure(Reply(int(status[0]), reply.headers, b""))
        return Failure("unavailable")
