"""A limit on how many things run at once, which no single site can use up."""

import asyncio
from weakref import WeakValueDictionary

from .routes import Origin


class FairSlots:
    """Hands out `total` slots in the order asked, and at most `each` of them to one origin."""

    def __init__(self, total: int, each: int) -> None:
        self._total, self._each = asyncio.Semaphore(total), each
        self._origins: WeakValueDictionary[Origin, asyncio.Semaphore] = WeakValueDictionary()

    def slot(self, origin: Origin) -> "Slot":
        own = self._origins.get(origin) or self._origins.setdefault(origin, asyncio.Semaphore(self._each))
        return Slot(own, self._total)


class Slot:
    """One turn, held for the length of an `async with` block."""

    def __init__(self, own: asyncio.Semaphore, total: asyncio.Semaphore) -> None:
        self._own, self._total = own, total

    @property
    def must_wait(self) -> bool:
        return self._own.locked() or self._total.locked()

    async def __aenter__(self) -> None:
        await self._own.acquire()  # first, so that an origin's queue does not stand in the common one
        try:
            await self._total.acquire()
        except asyncio.CancelledError:
            self._own.release()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._total.release()
        self._own.release()
