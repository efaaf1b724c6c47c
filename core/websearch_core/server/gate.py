"""What every HTTP request must pass first: Host, Origin, the token, and the limits on size and number."""

import asyncio
import contextlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64 * 1024
_BODY_SECONDS = 10


class _Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": message}, status, headers)


def is_loopback(host: str | None) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def _host_of(url: str) -> str | None:
    with contextlib.suppress(ValueError):
        return urlsplit(url).hostname
    return None


class Gate:
    def __init__(self, app: ASGIApp, token: str, max_requests: int) -> None:
        self._app, self._token, self._room = app, token, max_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            self._admit(request)
            if request.method == "GET":  # health, the schema and MCP's standing stream start no work
                return await self._app(scope, receive, send)
            await self._serve(request, send)
        except _Refusal as refusal:
            await refusal.response(scope, receive, send)
        return None

    def _admit(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        # With no token, a name that an outsider has pointed at 127.0.0.1 must not be served.
        if not self._token and not is_loopback(_host_of(f"//{host}")):
            raise _Refusal(421, "Without a token, this server answers only to a loopback Host.")
        if origin is not None and origin.partition("://")[2] != host and not is_loopback(_host_of(origin)):
            raise _Refusal(403, "Requests from other origins are not served.")
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        proven = scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), self._token.encode())
        if self._token and not proven and request.scope["path"] != "/health":
            raise _Refusal(
                401, "Send the server's token as `Authorization: Bearer <token>`.", {"WWW-Authenticate": "Bearer"}
            )

    async def _serve(self, request: Request, send: Send) -> None:
        if self._room <= 0:
            raise _Refusal(503, "Too many requests are under way. Try again shortly.", {"Retry-After": "1"})
        self._room -= 1
        try:
            pending: list[Message] = [{"type": "http.request", "body": await _read(request)}]

            async def receive() -> Message:
                return pending.pop() if pending else await request.receive()

            await self._app(request.scope, receive, send)
        finally:
            self._room += 1


async def _read(request: Request) -> bytes:
    too_large = _Refusal(413, f"A request may hold at most {MAX_BODY_BYTES} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise _Refusal(408, "The request's body did not arrive in time.") from None
    return bytes(body)
