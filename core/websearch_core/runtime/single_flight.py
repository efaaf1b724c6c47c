"""Identical calls that are under way at the same time share one piece of work."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Generic

from ..net.tape import Tape
from .loop import Emit, Event, Job, T


class _Flight(Generic[T]):
    def __init__(self, job: Job[T]) -> None:
        self.events: list[Event] = []
        self.callers: list[Emit] = []
        self.task = asyncio.create_task(job(self._emit))

    def _emit(self, event: Event) -> None:
        self.events.append(event)
        for emit in self.callers:
            emit(dict(event))


class Flights(Generic[T]):
    def __init__(self) -> None:
        self._flights: dict[Hashable, _Flight[T]] = {}

    async def share(self, key: Hashable, job: Job[T], emit: Emit, try_alone: Callable[[Exception], bool]) -> T:
        """Every caller gets every event. The work is cancelled only when its last caller has left.

        Shared work ends by its first caller's deadline. A later caller runs its own job if `try_alone` says so.
        """
        if Tape.current:
            return await job(emit)
        flight = self._flights.get(key)
        if flight is None or flight.task.done():
            flight = self._flights[key] = _Flight(job)
            return await self._join(key, flight, emit)
        try:
            return await self._join(key, flight, emit)
        except Exception as error:
            if not try_alone(error):
                raise
        return await job(emit)

    async def _join(self, key: Hashable, flight: _Flight[T], emit: Emit) -> T:
        for event in flight.events:
            emit(dict(event))
        flight.callers.append(emit)
        try:
            return await asyncio.shield(flight.task)
        finally:
            flight.callers.remove(emit)
            if not flight.callers:
                flight.task.cancel()
                if self._flights.get(key) is flight:
                    del self._flights[key]
