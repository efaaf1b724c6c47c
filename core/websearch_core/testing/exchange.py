"""What became of one request, and how a cassette holds that."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import httpx

from ..net.errors import NetError

NO_RESPONSE = 599
#: The key in vcrpy's response for what only we store. Cassettes from before there were timings lack it.
OURS = "websearch"
_FAULT_HEADER = "x-websearch-fault"
#: The fault of a request that was given up before its reply, or the rest of its reply, had come.
SILENCE = NetError("timeout", "no answer")


@dataclass(frozen=True)
class Exchange:
    """A response with its body unpacked, a fault, or a response that ended in a fault."""

    status: int = NO_RESPONSE
    headers: tuple[tuple[bytes, bytes], ...] = ()
    body: bytes = b""
    fault: NetError | None = None
    #: How long the caller waited for it. None if the cassette does not say.
    seconds: float | None = None
    #: Stands for the engine and the query that it was for, if it was part of a search.
    search: str = ""

    @property
    def has_response(self) -> bool:
        return self.status != NO_RESPONSE

    @property
    def is_unanswered(self) -> bool:
        return not self.has_response and self.fault is not None and self.fault.kind == SILENCE.kind

    def to_vcr(self) -> dict[str, Any]:
        ours: dict[str, Any] = {"seconds": round(self.seconds or 0, 4)} | (
            {"search": self.search} if self.search else {}
        )
        headers, body = httpx.Headers(self.headers), self.body
        if self.fault and not self.has_response:
            headers, body = httpx.Headers({_FAULT_HEADER: self.fault.kind}), self.fault.message.encode()
        elif self.fault:
            ours["ends_in"] = [self.fault.kind, self.fault.message]
        if headers.encoding not in ("ascii", "utf-8"):
            ours["header_encoding"] = headers.encoding
        by_name = defaultdict(list)
        for name, value in headers.multi_items():
            by_name[name].append(value)
        status = {"code": int(self.status), "message": httpx.codes.get_reason_phrase(self.status) or "No response"}
        return {"status": status, "headers": dict(by_name), "body": {"string": body}, OURS: ours}

    @classmethod
    def from_vcr(cls, response: dict[str, Any]) -> Self:
        ours, status, body = response.get(OURS, {}), response["status"]["code"], response["body"]["string"] or b""
        body = body.encode() if isinstance(body, str) else body  # a user's hook may leave text
        if status == NO_RESPONSE and _FAULT_HEADER in response["headers"]:
            fault = NetError(response["headers"][_FAULT_HEADER][0], body.decode())
            return cls(fault=fault, seconds=ours.get("seconds"))
        encoding = ours.get("header_encoding", "utf-8")
        headers = tuple(
            (name.encode(encoding), value.encode(encoding))
            for name, values in response["headers"].items()
            for value in values
        )
        return cls(
            status, headers, body, NetError(*ours["ends_in"]) if "ends_in" in ours else None, ours.get("seconds")
        )
