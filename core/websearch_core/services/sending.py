"""`Wire`, which sends an engine's or a reader's calls: keys, redirects, the size cap, timing and failures."""

import contextlib
import json
import logging
import re
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from ..net import body, secrets
from ..net.errors import NetError
from ..net.proxies import origin
from ..runtime.context import CallContext
from ..text.clean import one_line
from ..version import USER_AGENT
from .messages import Call, Failure, Reply, Usage
from .service import Service

log = logging.getLogger("websearch_core")
_HEADERS = {"user-agent": USER_AGENT, "accept": "application/json", "accept-encoding": body.ACCEPT_ENCODING}
_MAX_REDIRECTS = 3
_NOT_ASCII = re.compile(r"[^ -~]")


@dataclass
class Meter:
    """What an attempt's requests have cost. `usage` reads a reply's share."""

    usage: Callable[[Reply], Usage] = lambda _: Usage()
    requests: int = 0
    credits: float | None = None
    request_id: str = ""

    def add(self, reply: Reply) -> None:
        credits, request_id = self.usage(reply)
        self.credits = self.credits if credits is None else (self.credits or 0) + credits
        self.request_id = request_id or self.request_id


def _escape(char: re.Match[str]) -> str:
    """A header carries only printable ASCII. Other text is percent-encoded, and control characters are left out."""
    return quote(char[0]) if char[0].isprintable() else ""


def fields(own: Mapping[str, Any] | None, extra: Mapping[str, Any]) -> dict[str, Any]:
    """Our fields without the empty ones, and the user's laid over them as they are, level by level."""
    merged = {}
    for name, value in (own or {}).items():
        if isinstance(value, dict):
            value = fields(value, {}) or None
        if value is not None and value != [] and value != ():
            merged[name] = value
    for name, value in extra.items():
        both = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = fields(merged[name], value) if both else value
    return merged


def _failure(error: NetError) -> Failure:
    if error.kind in ("too_large", "encoding"):
        return Failure("bad_reply", f"{error}; check its address")
    if error.kind == "tls":
        return Failure("misconfigured", str(error))
    detail = f"{error}; check the network, the proxy and its address"
    return Failure("unreachable", detail, permanent=error.kind != "connection")


class Wire:
    """Sends one attempt's calls to a service, with one key. An engine gets one in `exchange`."""

    def __init__(
        self,
        service: Service,
        key: str,
        extra: Mapping[str, Any],
        context: CallContext,
        meter: Meter | None = None,
        volatile: Mapping[str, str] | None = None,
    ) -> None:
        # `extra` holds the user's own fields for the service's API. For `volatile`, see `Transport`.
        self._service, self._key, self._extra, self.context = service, key, extra, context
        self._meter = meter or Meter()
        self._extensions = {"volatile": volatile or {}, "site": service.vendor_host}
        self._login = secrets.basic_auth(service.address)
        # All that a reply could echo.
        self.secrets = [key, *service.secrets, *(value.removeprefix("Basic ") for value in self._login.values())]

    async def send(self, call: Call, wait: float = 0) -> Reply:
        """Send `call` after `wait` seconds, and return its reply or raise the `Failure` that it shows."""
        if wait:
            await self.context.clock.sleep(wait)
        async with self.open(call) as response:
            return await self.read(response, call)

    async def read(self, response: httpx.Response, call: Call | None = None) -> Reply:
        reply = Reply(response.status_code, response.headers, await body.read(response), call or Call())
        return await reply.read_with(self.check)

    def check(self, reply: Reply) -> Reply:
        self._meter.add(reply)
        if not (failure := self._service.failure(reply)):
            return reply
        hidden = [*self.secrets, self._service.address.password]
        if log.isEnabledFor(logging.DEBUG):
            said = secrets.redact(one_line(reply.text[:5000]), *hidden)[:500]
            log.debug("%s replied %d: %s", self._service.name, reply.status, said)
        detail = secrets.redact(failure.detail) or self._service.explain(failure.outcome)
        failure = failure.with_detail(f"HTTP {reply.status}: {detail}" if reply.status >= 300 else detail)
        if failure.retry_after is None:
            failure.retry_after = reply.retry_after
        raise failure

    @contextlib.asynccontextmanager
    async def open(self, call: Call) -> AsyncIterator[httpx.Response]:
        # Like `send`, for a reply that is read as it comes.
        request = self._request(call)
        try:
            with secrets.using(*self.secrets):
                for _ in range(_MAX_REDIRECTS + 1):
                    request.extensions.update(self._extensions)
                    self._meter.requests += 1
                    async with self.context.transport.stream(request) as response:
                        if not 300 <= response.status_code < 400:
                            yield response
                            return
                        await self.read(response, call)
                    target = self.own_url(request.url, response.headers.get("location", ""))
                    request = httpx.Request(request.method, target, headers=request.headers, content=request.content)
        except NetError as error:
            raise _failure(error) from None
        raise Failure("misconfigured", "it keeps redirecting; check its address")

    def own_url(self, base: httpx.URL, link: str) -> httpx.URL:
        # Resolve a link that the service sent. Neither the key nor the query follows one to another origin.
        with contextlib.suppress(httpx.InvalidURL, ValueError):
            target = base.join(link)
            if target.host == base.host and not (target.port or base.port) and "https" in (target.scheme, base.scheme):
                return target.copy_with(scheme="https")
            if link and origin(target) == origin(base):
                return target
        raise Failure("misconfigured", "it points to another origin, which is not followed; check its address")

    def _request(self, call: Call) -> httpx.Request:
        service, key, extra = self._service, self._key, {} if call.has_extra else self._extra
        headers, content = dict(_HEADERS), None
        if call.json is not None:
            headers["content-type"] = "application/json"
            content = json.dumps(call.json if call.has_extra else fields(call.json, extra), ensure_ascii=False).encode()
        elif call.form is not None:
            headers["content-type"] = "application/x-www-form-urlencoded"
            content = urlencode(fields(call.form, extra), doseq=True).encode()
        params = fields(call.params, {} if content else extra)
        added = {**call.headers, **self._login}
        place, spelling = service.auth
        if key and not place.startswith("?"):
            added[place] = spelling.format(key)
        elif key and call.url is None:
            params[place[1:]] = spelling.format(key)
        for name, value in (*added.items(), *service.headers.items()):
            if value is not None:
                headers[name.lower()] = _NOT_ASCII.sub(_escape, str(value)).strip()
        url = call.url or service.endpoint(call.path)
        method = call.method or ("GET" if content is None else "POST")
        return httpx.Request(method, url.copy_merge_params(params) if params else url, headers=headers, content=content)
