"""What one `WebSearch` has learned. It lives on the loop thread, so nothing here needs a lock."""

import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import replace

from ..runtime.single_flight import Flights
from ..store import Store, open_store
from ..store import check_store as check_store
from ..store.names import entry
from ..version import ARTIFACT_VERSION
from .health import Health
from .hedging import Hedger
from .pacing import Pacer
from .results import SearchResponse


class State:
    def __init__(self, store: str | Store | None, namespace: str, clock: Callable[[], float] = time.time) -> None:
        self._store, self._namespace = open_store(store), namespace
        self.health = Health(self._store, namespace, clock)
        self.pacer = Pacer(self._store)
        self.hedger = Hedger()
        self.flights: Flights[SearchResponse] = Flights()

    def without_memory(self) -> "State":
        """For one search under a cassette, which no other search may influence. Only the pace is shared."""
        fresh = State(None, self._namespace)
        fresh.pacer = self.pacer
        return fresh

    async def cached(self, key: str) -> SearchResponse | None:
        [stored] = await self._store.get([entry("search", self._namespace, key)])
        with contextlib.suppress(ValueError, RecursionError):  # an unreadable entry is a miss
            artifact = json.loads(stored) if stored else None
            if isinstance(artifact, dict) and artifact.get("version") == ARTIFACT_VERSION:
                return replace(SearchResponse.from_artifact(artifact), cached=True)
        return None

    async def cache(self, key: str, found: SearchResponse, seconds: float) -> None:
        await self._store.set(entry("search", self._namespace, key), json.dumps(found.to_artifact()).encode(), seconds)
