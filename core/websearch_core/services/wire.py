"""Sending an adapter's calls: keys, redirects, the size cap, and failures named in one place."""

import asyncio
import contextlib
import json
import logging
import re
from collections.abc import AsyncIterator, Mapping
from typing import Any
from urllib.parse import urlencode

import httpx

from ..net import body, secrets, transport
from ..net.errors import NetError
from ..net.routes import origin
from ..net.tape import Tape
from ..runtime import loop
from ..text.clean import one_line
from ..version import USER_AGENT
from .service import Key, Service, clean_key
from .types import Call, Failure, Reply

log = logging.getLogger("websearch_core")
_HEADERS = {"user-agent": USER_AGENT, "accept": "application/json", "accept-encoding": body.ACCEPT_ENCODING}
_MOST_REDIRECTS = 3


def fields(own: Mapping[str, Any] | None, extra: Mapping[str, Any]) -> dict[str, Any]:
    """The adapter's fields without the empty ones, and the user's laid over them as they are, level by level."""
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


class Wire:
    """One attempt's line to a service, with one key."""

    def __init__(self, service: Service, key: Key, extra: Mapping[str, Any]) -> None:
        self._service, self._key, self._extra = service, key, extra

    async def send(self, call: Call, wait: float = 0) -> Reply:
        """Send a call after `wait` seconds, and return its reply or raise the `Failure` that it shows."""
        async with self.open(call, wait) as response:
            reply = await self.read(response)
        reply.call = call
        return reply

    async def read(self, response: httpx.Response) -> Reply:
        return self.check(Reply(response.status_code, response.headers, await body.read(response)))

    def check(self, reply: Reply) -> Reply:
        if failure := self._service.failure(reply):
            if log.isEnabledFor(logging.DEBUG):
                said = secrets.redact(one_line(reply.text[:5000]), *self._service.keys_as_text)[:500]
                log.debug("%s replied %d: %s", self._service.name, reply.status, said)
            detail = failure.detail or self._service.explain(failure.outcome)
            retry_after = reply.retry_after if failure.retry_after is None else failure.retry_after
            raise Failure(
                failure.outcome,
                f"HTTP {reply.status}: {detail}" if reply.status >= 300 else detail,
                retry_after,
                failure.lasting,
            )
        return reply

    @contextlib.asynccontextmanager
    async def open(self, call: Call, wait: float = 0) -> AsyncIterator[httpx.Response]:
        """Like `send`, for a reply that is read as it comes."""
        try:
            request = self._request(call, await self._token())
        except asyncio.CancelledError:
            Tape.unanswered(self._request(call, secrets.MASK))
            raise
        if wait:
            await Tape.wait_before(request, wait)
        try:
            for _ in range(_MOST_REDIRECTS + 1):
                async with transport.stream(request) as response:
                    if not 300 <= response.status_code < 400:
                        yield response
                        return
                    await self.read(response)
                target = self.own_url(request.url, response.headers.get("location", ""))
                request = httpx.Request(request.method, target, headers=request.headers, content=request.content)
        except NetError as error:
            if error.kind in ("too_large", "encoding"):
                raise Failure("bad_reply", f"{error}; check its address") from None
            if error.kind == "tls":
                raise Failure("misconfigured", str(error)) from None
            detail = f"{error}; check the network, the proxy and its address"
            raise Failure("unreachable", detail, lasting=error.kind != "connection") from None
        raise Failure("misconfigured", "it keeps redirecting; check its address")

    def own_url(self, base: httpx.URL, link: str) -> httpx.URL:
        """Resolve a link that the service sent. Neither the key nor the query follows one to another origin."""
        with contextlib.suppress(httpx.InvalidURL, ValueError):
            target = base.join(link)
            if target.host == base.host and not (target.port or base.port) and "https" in (target.scheme, base.scheme):
                return target.copy_with(scheme="https")
            if link and origin(target) == origin(base):
                return target
        raise Failure("misconfigured", "it points to another origin, which is not followed; check its address")

    async def _token(self) -> str:
        if isinstance(self._key, str):
            return self._key
        try:
            token = clean_key(await loop.call(self._key))
        except Exception as error:  # the user's sign-in code; its message may hold a secret
            if Tape.is_miss(error):
                raise
            raise Failure("auth", f"the token function raised {type(error).__name__}; sign in again") from None
        if not token:
            raise Failure("auth", "the token function gave no token; sign in again")
        return token

    def _request(self, call: Call, key: str) -> httpx.Request:
        service, extra = self._service, {} if call.has_extra else self._extra
        headers, content = dict(_HEADERS), None
        if call.json is not None:
            headers["content-type"] = "application/json"
            content = json.dumps(call.json if call.has_extra else fields(call.json, extra), ensure_ascii=False).encode()
        elif call.form is not None:
            headers["content-type"] = "application/x-www-form-urlencoded"
            content = urlencode(fields(call.form, extra), doseq=True).encode()
        params = fields(call.params, {} if content else extra)
        added = {**call.headers, **secrets.basic_auth(service.address)}
        place, spelling = service.auth
        if key and not place.startswith("?"):
            added[place] = spelling.format(key)
        elif key and call.url is None:
            params[place[1:]] = spelling.format(key)
        for name, value in (*added.items(), *service.headers.items()):
            if value is not None:
                headers[name.lower()] = re.sub(r"[^ -~]", "", str(value)).strip()
        url = call.url or service.endpoint(call.path)
        method = call.method or ("GET" if content is None else "POST")
        return httpx.Request(method, url.copy_merge_params(params) if params else url, headers=headers, content=content)
