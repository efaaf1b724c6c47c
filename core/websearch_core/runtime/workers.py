"""Threads for bounded work, so that it does not hold up the loop. For unbounded work, see `processes`."""

import asyncio
from collections.abc import Callable
from typing import Any

from .loop import LoopLocal, T

# The threads share one interpreter lock with the loop, so more of them would only slow it down.
_seats = LoopLocal(lambda: asyncio.Semaphore(3))


async def off_loop(function: Callable[..., T], *args: Any, on_start: Callable[[], object] = lambda: None) -> T:
    """Run a function on a thread. `on_start` is called when it leaves the queue."""
    seats = _seats.get()
    await seats.acquire()
    work = asyncio.get_running_loop().run_in_executor(None, function, *args)
    # A thread cannot be cancelled, so it keeps its seat until it ends. Its error is read here, or asyncio would warn.
    work.add_done_callback(lambda _: seats.release())
    work.add_done_callback(asyncio.Future.exception)
    on_start()
    return await asyncio.shield(work)
