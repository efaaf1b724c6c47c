"""Living under gevent, where our loop's thread is a greenlet in the program's own thread."""

import asyncio
import sys
from typing import Any


def keep_loop_to_this_greenlet() -> None:
    """Python notes one running loop for each real thread. Swap that note whenever this greenlet is entered or left.

    Otherwise the rest of the program would take our loop for its own, and `asyncio.run` would refuse to start.
    """
    import greenlet

    ours = greenlet.getcurrent()
    saved: tuple[asyncio.AbstractEventLoop | None, Any] = (None, (None, None))

    def swap() -> None:
        nonlocal saved
        (loop, hooks), saved = saved, (asyncio._get_running_loop(), sys.get_asyncgen_hooks())
        asyncio._set_running_loop(loop)
        sys.set_asyncgen_hooks(*hooks)

    def on_switch(event: Any, greenlets: Any) -> None:
        if ours in greenlets:
            swap()
        if earlier_tracer:
            earlier_tracer(event, greenlets)

    swap()
    earlier_tracer = greenlet.settrace(on_switch)
