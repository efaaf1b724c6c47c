"""Identical calls that are under way at the same time share one piece of work."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Generic

from .loop import Emit, Event, Job, T


class _SharedWork(Generic[T]):
    """A running job, its events so far, and the callers that wait for it."""

    def __init__(self, job: Job[T]) -> None:
        events, callers = list[Event](), list[Emit]()

        def emit(event: Event) -> None:  # not a method, or whoever keeps it would keep the task's result alive
            events.append(event)
            for caller in callers:
                caller(dict(event))

        self.events, self.callers, self.task = events, callers, asyncio.create_task(job(emit))


class SingleFlight(Generic[T]):
    """Runs at most one job for each key at a time, and gives its result to all who asked."""

    def __init__(self) -> None:
        self._running: dict[Hashable, _SharedWork[T]] = {}

    async def share(self, key: Hashable, job: Job[T], emit: Emit, try_alone: Callable[[Exception], bool]) -> T:
        """Every caller gets every event. The work is cancelled only when its last caller has left.

        Shared work ends by its first caller's deadline. A later caller runs its own job if `try_alone` says so.
        """
        work = self._running.get(key)
        if work is None or work.task.done():
            work = self._running[key] = _SharedWork(job)
            return await self._join(key, work, emit)
        try:
            return await self._join(key, work, emit)
        except Exception as error:
            if not try_alone(error):
                raise
        return await job(emit)

    async def _join(self, key: Hashable, work: _SharedWork[T], emit: Emit) -> T:
        for event in work.events:
            emit(dict(event))
        work.callers.append(emit)
        try:
            return await asyncio.shield(work.task)
        finally:
            work.callers.remove(emit)
            if not work.callers:
                work.task.cancel()
                if self._running.get(key) is work:
                    del self._running[key]
