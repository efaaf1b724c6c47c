"""What one `WebSearch` has learned. It lives on the loop thread, so nothing here needs a lock."""

import contextlib
import json
import time
from collections.abc import Callable
from dataclasses import replace

from ..runtime.single_flight import Flights
from ..store import MemoryStore, Store
from ..store.names import entry
from ..version import ARTIFACT_VERSION
from .health import Health
from .hedging import Hedger
from .pacing import Pacer
from .results import SearchResponse


def check_store(store: str | Store | None) -> str | Store | None:
    """Refuse a bad store when the client is made, not at the first search."""
    if isinstance(store, str):
        if store.lower() in ("", "memory", "memory://"):
            return None
        if not store.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("store must be a redis://, rediss:// or unix:// address")
        _open(store)
    elif store is not None and not isinstance(store, Store):
        raise TypeError("store takes a Redis address or a Store")
    return store


def _open(store: str | Store | None) -> Store:
    if isinstance(store, str):
        from ..store.redis import RedisStore

        return RedisStore(store)
    return store or MemoryStore()


class State:
    def __init__(self, store: str | Store | None, namespace: str, clock: Callable[[], float] = time.time) -> None:
        self._store, self._namespace = _open(store), namespace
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
