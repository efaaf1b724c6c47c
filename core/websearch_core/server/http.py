"""The catalogue as HTTP routes, with MCP beside them, behind a gate that checks each request."""

import asyncio
import contextlib
import hmac
import ipaddress
import json
import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import FetchError
from ..fetch.client import WebFetch
from ..fetch.page import with_data
from ..search.client import WebSearch
from ..search.results import SERVER_STYLE, QueryRefused, SearchError, Style
from ..text.clean import one_line
from ..text.typed import is_unset, load_json
from ..tools import Tool
from ..tools.catalogue import Catalogue
from ..version import __version__
from .mcp_server import mcp_server

MAX_BODY_BYTES = 64 * 1024  # room for the longest query with every filter
_BODY_SECONDS = 10  # so that a slow sender cannot keep its place among the requests under way
_FETCH_STATUSES = {"invalid": 422, "refused": 403, "too_large": 413, "unreadable": 415, "timeout": 504}
_SEARCH_STATUSES = {"rate_limited": 429, "timeout": 504, "rejected": 422}
_FAILURES = {"default": {"description": "A failure. `error` says what happened; that of a search also has `attempts`."}}


class _Refusal(Exception):
    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": message}, status, headers)


def is_loopback(host: str | None) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host or "").is_loopback
    return host == "localhost"


def _leads_to_loopback(url: str) -> bool:
    with contextlib.suppress(ValueError):
        return is_loopback(urlsplit(url).hostname)
    return False


class _Gate:
    """What every request must pass first: Host, Origin, the token, and the limits on size and number."""

    def __init__(self, app: ASGIApp, token: str, max_requests: int) -> None:
        self._app, self._token, self._free_places = app, token, max_requests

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
        if not self._token and not _leads_to_loopback(f"//{host}"):
            raise _Refusal(421, "Without a token, this server answers only to a loopback Host.")
        if origin is not None and origin.partition("://")[2] != host and not _leads_to_loopback(origin):
            raise _Refusal(403, "Requests from other origins are not served.")
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        proven = scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), self._token.encode())
        if self._token and not proven and request.scope["path"] != "/health":
            message = "Send the server's token as `Authorization: Bearer <token>`."
            raise _Refusal(401, message, {"WWW-Authenticate": "Bearer"})

    async def _serve(self, request: Request, send: Send) -> None:
        if self._free_places <= 0:
            raise _Refusal(503, "Too many requests are under way. Try again shortly.", {"Retry-After": "1"})
        self._free_places -= 1
        try:
            pending: list[Message] = [{"type": "http.request", "body": await _read(request)}]

            async def receive() -> Message:
                return pending.pop() if pending else await request.receive()

            await self._app(request.scope, receive, send)
        finally:
            self._free_places += 1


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


def _status(error: Exception | None) -> int:
    if isinstance(error, FetchError):
        return _FETCH_STATUSES.get(error.reason, 502)
    if isinstance(error, QueryRefused):
        return 403
    if isinstance(error, SearchError):
        return _SEARCH_STATUSES.get(error.outcome or "", 502 if error.providers_tried else 503)
    return 422 if error else 200


def _read_arguments(body: bytes, tool: Tool, aliases: Mapping[str, str]) -> dict[str, Any]:
    given = load_json(body or "{}")
    if not isinstance(given, dict):
        raise ValueError("The body must be a JSON object.")
    try:
        json.dumps(given, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise ValueError("A field holds a lone surrogate, which is half of a character. Send valid Unicode.") from None
    except RecursionError:
        raise ValueError("The body is nested too deeply.") from None
    arguments = {name: value for name, value in given.items() if name not in aliases}
    arguments |= {new: given[old] for old, new in aliases.items() if old in given and is_unset(given.get(new))}
    if unknown := [name for name in arguments if name not in tool.arguments]:
        raise ValueError(f"Unknown field {one_line(unknown[0])[:40]!r}. The fields are {', '.join(tool.arguments)}.")
    return arguments


def _add_route(app: FastAPI, path: str, tool: Tool, listed: bool = True, aliases: Mapping[str, str] = {}) -> None:
    async def call(request: Request) -> JSONResponse:
        try:
            arguments = _read_arguments(await request.body(), tool, aliases)
        except ValueError as error:
            return JSONResponse({"error": str(error)}, 422)
        result = await tool.acall(arguments)
        wait = result.artifact.get("retry_after")
        headers = {"Retry-After": str(math.ceil(wait))} if wait else None
        return JSONResponse(with_data(result.artifact, result.images), _status(result.error), headers)

    schema = tool.json_schema
    for old, new in aliases.items():
        schema["properties"][old] = {**schema["properties"][new], "description": f"The same as {new}"}
    body = {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
    described: dict[str, Any] = {"summary": tool.description, "responses": _FAILURES, "openapi_extra": body}
    app.post(path, operation_id=tool.name, include_in_schema=listed, **described)(call)


def create_app(
    search: WebSearch | None = None,
    fetch: WebFetch | None = None,
    token: str | None = None,
    max_requests: int = 256,
    style: Style = SERVER_STYLE,
    images: bool = False,
) -> FastAPI:
    """An ASGI application that serves the tools over HTTP, and over MCP at `/mcp`.

    Args:
        search: The client that searches. By default `WebSearch()`.
        fetch: The client that reads pages. By default `WebFetch()`.
        token: The bearer token that callers must send. With none, only a loopback `Host` is served.
        max_requests: The most requests under way at once. The next gets a 503.
        style: The layout of search results; see `SearchResponse.to_text`.
        images: Whether `fetch_url` may give pictures.
    """
    search = search or WebSearch()
    catalogue = Catalogue(search, fetch or WebFetch(), style, images)
    checked_by_gate = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    mcp = mcp_server(catalogue).streamable_http_app(transport_security=checked_by_gate, stateless_http=True)
    lifespan = mcp.router.lifespan_context
    # FastAPI's documentation pages load scripts from other sites, so only the schema is served.
    app = FastAPI(title="websearch-tools", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(_Gate, token=(token or "").strip(), max_requests=max_requests)
    app.router.routes.extend(mcp.routes)

    _add_route(app, "/tools/web/websearch/search", catalogue.full_search, aliases={"count": "max_results"})
    _add_route(app, "/tools/web/fetch/fetch_content", catalogue.full_fetch)
    for tool in catalogue.by_name.values():
        _add_route(app, f"/tools/{tool.name}", tool, listed=tool.name == "discover_tools")

    @app.post("/tools/web/websearch/list_engines", operation_id="list_engines")
    async def list_engines() -> dict[str, bool]:
        return search.list_engines()

    @app.exception_handler(HTTPException)
    async def no_route(_: Request, error: HTTPException) -> JSONResponse:
        message = f"{error.detail}. The routes are in /openapi.json."
        return JSONResponse({"error": message}, error.status_code, error.headers)

    @app.get("/health", operation_id="health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": __version__}

    return app
