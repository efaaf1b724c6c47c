"""What the core needs to know while a vcrpy cassette made with `testing.vcr_config()` is open.

vcrpy stores only requests that got a response. A refused connection or a timeout decides what a fallback does next,
so those are stored too, as responses with status 599, and raised again on replay.
"""

import asyncio
import contextvars
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, ClassVar

import httpx

from .errors import NetError

_FAULT = "x-websearch-fault"
_SILENCE = NetError("timeout", "no answer")

#: Request fields that hold an id or a clock, each with the steady text that stands for it in a cassette.
volatile: contextvars.ContextVar[Mapping[str, str] | None] = contextvars.ContextVar("volatile", default=None)


class Tape:
    """While a cassette is open, vcrpy sets `Tape.current` to a subclass whose `cassette` is that one."""

    current: ClassVar[type["Tape"] | None] = None
    cassette: ClassVar[Any] = None

    @classmethod
    def replaying(cls) -> bool:
        return bool(cls.current and cls.current.cassette.write_protected)

    @classmethod
    def is_miss(cls, error: BaseException) -> bool:
        """Whether vcrpy itself raised this, as it does for a request that the cassette lacks."""
        return type(error).__module__ == "vcr.errors"

    @classmethod
    async def send(cls, request: httpx.Request, send: Callable[[], Awaitable[httpx.Response]]) -> httpx.Response:
        try:
            response = await send()
        except NetError as error:
            cls._store(request, error)
            raise
        except asyncio.CancelledError:
            cls.unanswered(request)
            raise
        except Exception as error:
            if not cls.is_miss(error):
                raise
            miss: Any = error  # its message quotes the request as it was sent, key and all
            raise type(miss)(
                cassette=cls.cassette, failed_request=cls.cassette.filter_request(miss.failed_request)
            ) from None
        if response.status_code == 599 and _FAULT in response.headers:
            raise _fault(response.headers[_FAULT], await response.aread())
        return response

    @classmethod
    async def wait_before(cls, request: httpx.Request, seconds: float) -> None:
        """Sleep between polls. If time runs out meanwhile, the cassette shows that the next poll got no answer."""
        try:
            await asyncio.sleep(0 if cls.replaying() else seconds)
        except asyncio.CancelledError:
            cls.unanswered(request)
            raise

    @classmethod
    def unanswered(cls, request: httpx.Request) -> None:
        if cls.current:
            cls.current._store(request, _SILENCE)

    @classmethod
    async def check(cls, url: httpx.URL, check: Callable[[], Awaitable[None]]) -> None:
        """Run a DNS check when recording, and give its verdict again, with no lookup, on replay."""
        request = httpx.Request("RESOLVE", url)
        if not cls.replaying():
            try:
                return await check()
            except NetError as error:
                cls._store(request, error)
                raise
        if cls.cassette.can_play_response_for(stored := _as_vcr(request)):
            response = cls.cassette.play_response(stored)
            raise _fault(response["headers"][_FAULT][0], response["body"]["string"])
        return None

    @classmethod
    def _store(cls, request: httpx.Request, error: NetError) -> None:
        if not cls.cassette.write_protected:
            response = {
                "status": {"code": 599, "message": "No response"},
                "headers": {_FAULT: [error.kind]},
                "body": {"string": error.message.encode()},
            }
            cls.cassette.append(_as_vcr(request), response)


def _as_vcr(request: httpx.Request) -> Any:
    from vcr.request import Request

    return Request(request.method, str(request.url), request.content, request.headers)


def _fault(kind: Any, message: bytes) -> Exception:
    return TimeoutError() if kind == "timeout" else NetError(kind, message.decode())
