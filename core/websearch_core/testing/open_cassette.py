"""Our requests in one of vcrpy's cassettes: how an exchange is stored, found and added."""

import contextlib
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import httpx

from ..net.errors import NetError
from ..text.typed import dig, load_json
from .model_requests import without_our_tools
from .scrubbing import METADATA, scrub_response

NO_RESPONSE = 599
_MIN_SHARED_BYTES = 200  # a smaller body is not worth a YAML alias
_FAULT_HEADER = "x-websearch-fault"
#: The fault of a request that was given up before its reply, or the rest of its reply, had come.
UNANSWERED = NetError("timeout", "no answer")


@dataclass(frozen=True)
class Exchange:
    """A response with its body decompressed, a fault, or a response that ended in a fault."""

    status: int = NO_RESPONSE
    headers: tuple[tuple[bytes, bytes], ...] = ()
    body: bytes = b""
    fault: NetError | None = None
    #: How long the caller waited for it. None if the cassette does not say.
    seconds: float | None = None
    #: A digest of the engine and the query, if it was part of a search.
    search: str = ""

    @property
    def has_response(self) -> bool:
        return self.status != NO_RESPONSE

    @property
    def is_unanswered(self) -> bool:
        return not self.has_response and self.fault is not None and self.fault.kind == UNANSWERED.kind

    def to_vcr(self) -> dict[str, Any]:
        metadata: dict[str, Any] = {"seconds": round(self.seconds or 0, 4)}
        if self.search:
            metadata["search"] = self.search
        headers, body = httpx.Headers(self.headers), self.body
        if self.fault and not self.has_response:
            headers, body = httpx.Headers({_FAULT_HEADER: self.fault.kind}), self.fault.message.encode()
        elif self.fault:
            metadata["ends_in"] = [self.fault.kind, self.fault.message]
        if headers.encoding not in ("ascii", "utf-8"):
            metadata["header_encoding"] = headers.encoding
        by_name = defaultdict(list)
        for name, value in headers.multi_items():
            by_name[name].append(value)
        status = {"code": int(self.status), "message": httpx.codes.get_reason_phrase(self.status) or "No response"}
        return {"status": status, "headers": dict(by_name), "body": {"string": body}, METADATA: metadata}

    @classmethod
    def from_vcr(cls, response: dict[str, Any]) -> Self:
        metadata, status, body = (
            response.get(METADATA, {}),
            response["status"]["code"],
            response["body"]["string"] or b"",
        )
        body = body.encode() if isinstance(body, str) else body  # a user's hook may leave text
        if status == NO_RESPONSE and _FAULT_HEADER in response["headers"]:
            fault = NetError(response["headers"][_FAULT_HEADER][0], body.decode())
            return cls(fault=fault, seconds=metadata.get("seconds"))
        encoding = metadata.get("header_encoding", "utf-8")
        headers = tuple(
            (name.encode(encoding), value.encode(encoding))
            for name, values in response["headers"].items()
            for value in values
        )
        ending = NetError(*metadata["ends_in"]) if "ends_in" in metadata else None
        return cls(status, headers, body, ending, metadata.get("seconds"))


class Entry(NamedTuple):
    """A request and its response as vcrpy holds them. `place` is its index in the file, if it was loaded from one."""

    request: Any
    response: dict[str, Any]
    place: int | None = None


class OpenCassette:
    """What all the calls under one cassette share. Its methods take vcrpy's requests, not httpx's."""

    def __init__(self, cassette: Any) -> None:
        self.cassette = cassette
        #: The names under which a model has been offered our tools.
        self.tool_names: set[str] = set()
        #: The pages recorded since it was opened, which a client with a cache would not download again.
        self.pages: dict[Hashable, Exchange] = {}
        #: How often each search has waited for a rate limit.
        self.holds: Counter[str] = Counter()
        self._loaded = {id(response) for response in cassette.responses}
        self._played: set[int] = set()
        #: vcrpy compares a request with every entry, and a crawl may store thousands. So they are grouped by `_key`.
        self._index: defaultdict[str, list[Entry]] = defaultdict(list)
        self._bodies: dict[bytes, dict[str, bytes]] = {}
        self._credentials: set[int] = set()
        for place, (request, response) in enumerate(cassette.data):
            without_our_tools(request, self.tool_names)
            self._index[self._key(request)].append(Entry(request, response, place))
            self._share_body(response)

    @property
    def records(self) -> bool:
        return not self.cassette.write_protected

    @property
    def replays(self) -> bool:
        """Whether any request could be answered from it."""
        holds_some = self.cassette.rewound or self.cassette.allow_playback_repeats
        return not self.records or (holds_some and self.cassette.record_mode != "all")

    def ignores(self, request: Any) -> bool:
        """Whether the user's settings, such as `ignore_hosts`, leave the request out."""
        return self.cassette.filter_request(request) is None

    def find(
        self, request: Any, played_in_call: set[int], timed_only: bool = False, search: str = ""
    ) -> Exchange | None:
        """The next exchange for a request. If all have been played and none can be recorded, the last one again.

        With `allow_playback_repeats`, each call starts from the first, so the same call always has the same replies.
        While it records, one search never gets another's exchanges, such as a handshake whose session has ended.
        """
        from vcr.matchers import requests_match

        if not self.replays:
            return None
        request = self.cassette.filter_request(request)
        played = played_in_call if self.cassette.allow_playback_repeats else self._played
        matches = [
            entry
            for entry in self._index.get(self._key(request), ())
            if requests_match(request, entry.request, self.cassette._match_on)
            and (METADATA in entry.response or not timed_only)
            and not (self.records and dig(entry.response, f"{METADATA}.search") not in (None, search))
        ]
        if entry := next((entry for entry in matches if id(entry.response) not in played), None):
            played.add(id(entry.response))
            self._count_as_played(entry)
            return Exchange.from_vcr(entry.response)
        return Exchange.from_vcr(matches[-1].response) if matches and not self.records else None

    def _key(self, request: Any) -> str:
        """Those parts of a request that the user's matchers are known to compare."""
        compared = {each.__name__ for each in self.cassette._match_on if each.__module__ == "vcr.matchers"}
        fields = load_json(request.body) if isinstance(request.body, bytes) else None
        parts = {"path": request.path or "/", "query": request.query, "body": fields}
        return json.dumps([part for name, part in parts.items() if name in compared], sort_keys=True)

    def _count_as_played(self, entry: Entry) -> None:
        """As vcrpy's `play_response` does, for `all_played` and `drop_unused_requests`."""
        if entry.place is not None:
            if not self.cassette.play_counts[entry.place]:
                self.cassette._played_interactions.append((entry.request, entry.response))
            self.cassette.play_counts[entry.place] += 1

    @contextlib.contextmanager
    def recording(self, request: Any, played_in_call: set[int]) -> Iterator[Callable[[Exchange | None], None]]:
        """Yield a function that stores the request's exchange, or for None, nothing.

        Until then it stands as unanswered, since the cassette may be saved before a cancelled request has unwound.
        """
        unanswered, began = Exchange(fault=UNANSWERED).to_vcr(), time.monotonic()
        entry, is_stored = (self.cassette.filter_request(request), unanswered), False

        def store(exchange: Exchange | None) -> None:
            nonlocal is_stored
            is_stored = True
            self.cassette.data.remove(entry)
            self.cassette.dirty = len(self.cassette) > len(self._loaded)
            if exchange:
                self.add(request, exchange, played_in_call)

        self.cassette.data.append(entry)
        self.cassette.dirty = True
        try:
            yield store
        finally:
            if not is_stored:
                unanswered[METADATA]["seconds"] = round(time.monotonic() - began, 4)
                self._register(Entry(*entry), played_in_call)

    def add(self, request: Any, exchange: Exchange, played_in_call: set[int]) -> None:
        size = len(self.cassette)
        self.cassette.append(request, exchange.to_vcr())
        for entry in self.cassette.data[size:]:
            self._register(Entry(*entry), played_in_call)

    def _register(self, entry: Entry, played_in_call: set[int]) -> None:
        """Let later calls replay a new entry, if repeats are allowed."""
        self._share_body(entry.response)
        if self.cassette.allow_playback_repeats:
            played_in_call.add(id(entry.response))
            self._index[self._key(entry.request)].append(entry)

    def scrub_again_for(self, credentials: Hashable) -> None:
        """A key function may have fetched its token through this cassette, before we knew it for a secret."""
        if hash(credentials) not in self._credentials:
            self._credentials.add(hash(credentials))
            for response in self.cassette.responses:
                if METADATA not in response and id(response) not in self._loaded:
                    scrub_response(response)

    def _share_body(self, response: dict[str, Any]) -> None:
        """YAML writes an object once, and refers to it wherever it occurs again."""
        body = response.get("body")
        if isinstance(body, dict) and len(body.get("string") or "") > _MIN_SHARED_BYTES:
            response["body"] = self._bodies.setdefault(body["string"], body)
