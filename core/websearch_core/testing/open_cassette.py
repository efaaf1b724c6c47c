"""Our requests in one of vcrpy's cassettes: finding their exchanges, and adding new ones."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from ..text.data import dig
from .exchange import OURS, SILENCE, Exchange
from .model_requests import without_our_tools
from .scrubbing import scrub_response

_WORTH_SHARING = 200  # bytes


class OpenCassette:
    """What all the calls under one cassette share. Requests are vcrpy's here."""

    def __init__(self, cassette: Any) -> None:
        self.cassette = cassette
        #: The names under which a model has been offered our tools.
        self.tool_names: set[str] = set()
        #: The pages recorded since it was opened, which a client with a cache would not download again.
        self.pages: dict[Hashable, Exchange] = {}
        self.holds: Counter[str] = Counter()
        self._loaded = {id(response) for response in cassette.responses}
        self._played: set[int] = set()
        self._under_way: set[int] = set()
        self._bodies: dict[bytes, dict[str, bytes]] = {}
        self._credentials: set[int] = set()
        for request, response in cassette.data:
            without_our_tools(request, self.tool_names)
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
        if not self.replays:
            return None
        repeats = self.cassette.allow_playback_repeats
        played, matches = played_in_call if repeats else self._played, []
        with contextlib.suppress(KeyError):  # vcrpy's error for no match
            matches = [
                response
                for response in self.cassette.responses_of(request)
                if (id(response) not in self._under_way if repeats else id(response) in self._loaded)
                and (OURS in response or not timed_only)
                and not (self.records and dig(response, f"{OURS}.search") not in (None, search))
            ]
        if response := next((response for response in matches if id(response) not in played), None):
            played.add(id(response))
            with contextlib.suppress(KeyError):
                self.cassette.play_response(request)  # for `all_played` and `drop_unused_requests`
            return Exchange.from_vcr(response)
        return Exchange.from_vcr(matches[-1]) if matches and not self.records else None

    @contextlib.contextmanager
    def recording(self, request: Any, played_in_call: set[int]) -> Iterator[Callable[[Exchange | None], None]]:
        """Yield a function that stores the request's exchange, or for None, nothing.

        Until then it stands as unanswered, since the cassette may be saved before a cancelled request has unwound.
        """
        unanswered, began = Exchange(fault=SILENCE).to_vcr(), time.monotonic()
        entry = (self.cassette.filter_request(request), unanswered)

        def store(exchange: Exchange | None) -> None:
            self.cassette.data.remove(entry)
            played_in_call.discard(id(unanswered))
            self.cassette.dirty = len(self.cassette) > len(self._loaded)
            if exchange:
                self.add(request, exchange, played_in_call)

        self._under_way.add(id(unanswered))
        self.cassette.data.append(entry)
        self.cassette.dirty = True
        played_in_call.add(id(unanswered))
        try:
            yield store
        finally:
            unanswered[OURS]["seconds"] = round(time.monotonic() - began, 4)
            self._under_way.discard(id(unanswered))

    def add(self, request: Any, exchange: Exchange, played_in_call: set[int]) -> None:
        size = len(self.cassette)
        self.cassette.append(request, exchange.to_vcr())
        for _, response in self.cassette.data[size:]:
            played_in_call.add(id(response))
            self._share_body(response)

    def scrub_again_for(self, credentials: Hashable) -> None:
        """A key function may have fetched its token through this cassette, before we knew it for a secret."""
        if hash(credentials) not in self._credentials:
            self._credentials.add(hash(credentials))
            for response in self.cassette.responses:
                if OURS not in response and id(response) not in self._loaded:
                    scrub_response(response)

    def _share_body(self, response: dict[str, Any]) -> None:
        """YAML writes an object once, and refers to it wherever it occurs again."""
        body = response.get("body")
        if isinstance(body, dict) and len(body.get("string") or "") > _WORTH_SHARING:
            response["body"] = self._bodies.setdefault(body["string"], body)
