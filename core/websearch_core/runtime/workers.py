"""Heavy parsing runs off the loop, a few pages at a time, so that searches are not held up."""

import asyncio
from collections.abc import Callable
from typing import Any

from .loop import LoopLocal, T

# The threads share one interpreter lock with the loop, so more of them would only slow it down.
_seats = LoopLocal(lambda: asyncio.Semaphore(3))


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    seats = _seats.get()
    await seats.acquire()
    work = asyncio.get_running_loop().run_in_executor(None, function, *args)
    # A thread cannot be cancelled, so it keeps its seat until it really ends, and its error may have no taker.
    work.add_done_callback(lambda _: seats.release())
    work.add_done_callback(asyncio.Future.exception)
    return await asyncio.shield(work)
