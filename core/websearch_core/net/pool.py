"""The connections of the whole process: how many there may be, and which are idle.

httpcore's pool looks at every connection for every request, which is quadratic under load, and it has no limit for
one host. `tests/benchmarks/pool.py` compares the two.
"""

import asyncio
import sys

from .connection import Connection, Target
from .routes import Origin
from .slots import FairSlots, Slot

IDLE_SECONDS = 60.0
PAGES_PER_ORIGIN = 6  # as in browsers


def _most_connections() -> int:
    if sys.platform == "win32":
        return 256
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return 1024 if files < 0 else min(1024, files // 2)


class Pool:
    """Keeps connections for reuse. Pages and services wait in separate queues, so neither can hold up the other."""

    def __init__(self) -> None:
        self._most = _most_connections()
        for_pages = self._most // 4
        self._pages = FairSlots(for_pages, each=PAGES_PER_ORIGIN)
        self._services = FairSlots(self._most - for_pages, each=self._most // 2)
        self._open = 0
        self._idle: dict[Target, dict[Connection, asyncio.TimerHandle]] = {}

    def slot(self, origin: Origin, is_page: bool) -> Slot:
        """The right to use one connection."""
        return (self._pages if is_page else self._services).slot(origin)

    def take(self, target: Target) -> Connection:
        """The idle connection that was used last, or else a new one."""
        while target in self._idle:
            if (connection := self._wake(next(reversed(self._idle[target])))).is_reusable:
                return connection
            self.close(connection)
        return self.new(target)

    def new(self, target: Target) -> Connection:
        if self._open >= self._most:  # there are no more slots than this, so one is idle
            self._expire(next(iter(next(iter(self._idle.values())))))
        connection = Connection(target)
        self._open += 1
        return connection

    def keep(self, connection: Connection) -> None:
        connection.is_reused = True
        expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._expire, connection)
        self._idle.setdefault(connection.target, {})[connection] = expiry

    def close(self, connection: Connection) -> None:
        self._open -= 1
        connection.close()

    def _wake(self, connection: Connection) -> Connection:
        idle = self._idle[connection.target]
        idle.pop(connection).cancel()
        if not idle:
            del self._idle[connection.target]
        return connection

    def _expire(self, connection: Connection) -> None:
        self.close(self._wake(connection))
