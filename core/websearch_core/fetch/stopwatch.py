"""A clock that stands still while a page waits in one of our own queues."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator

from ..runtime.context import Clock


class Stopwatch(Clock):
    """Times one page of a loader or a crawl, so that its timeout counts only the site's time and the page's own."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._queues = 0
        self._stopped_at = self._time_stopped = 0.0
        self._running = asyncio.Event()
        self._running.set()

    def now(self) -> float:
        return (self._stopped_at if self._queues else self._clock.now()) - self._time_stopped

    async def sleep(self, seconds: float) -> None:
        await self._clock.sleep(seconds)

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        if not self._queues:
            self._stopped_at = self._clock.now()
            self._running.clear()
        self._queues += 1
        try:
            with self._clock.standing_by():
                yield
        finally:
            self._queues -= 1
            if not self._queues:
                self._time_stopped += self._clock.now() - self._stopped_at
                self._running.set()

    @contextlib.asynccontextmanager
    async def timeout_at(self, when: float) -> AsyncIterator[None]:
        async with asyncio.timeout(None) as timeout:
            alarm = asyncio.create_task(self._expire(timeout, when))
            try:
                yield
            finally:
                alarm.cancel()

    async def _expire(self, timeout: asyncio.Timeout, when: float) -> None:
        while self.now() < when:
            with self._clock.standing_by(), contextlib.suppress(TimeoutError):
                await self._running.wait()
                async with self._clock.timeout_at(self._clock.now() + max(when - self.now(), 0.001)):
                    await asyncio.Future()
        timeout.reschedule(0)
