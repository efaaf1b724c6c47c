"""Bounds the bytes that have been downloaded and wait to be parsed.

Only a few large bodies are in memory at once. The download of another stops at `SMALL_BYTES` until one of them has
been parsed. Ordinary pages are smaller than that, and never wait.
"""

import contextlib
from collections.abc import Callable

import httpx

from ..runtime.loop import LoopLocal
from .routes import origin
from .slots import FairSlots

SMALL_BYTES = 1024 * 1024
_large_bodies = LoopLocal(lambda: FairSlots(total=8, each=4))


class Reservation(contextlib.AsyncExitStack):
    """Room in memory for one page. Enter it before the download, and leave it once the body has been parsed."""

    def __init__(self, waiting: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext):
        """`waiting` is entered for as long as the download waits for room, so that a caller can stop its clock."""
        super().__init__()
        self._waiting = waiting
        self._is_large = False

    async def grow(self, url: httpx.URL, size: int) -> None:
        """Wait until there is room for a body of `size` bytes."""
        if size > SMALL_BYTES and not self._is_large:
            slot = _large_bodies.get().slot(origin(url))
            with self._waiting() if slot.must_wait else contextlib.nullcontext():
                await self.enter_async_context(slot)
            self._is_large = True
