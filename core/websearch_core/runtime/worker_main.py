"""The program of a worker process. It is run as a script, so that it imports only what its jobs need.

The parent writes pickles to its standard input: first the import path, then one job after another. The arguments are
modules to import ahead of the first job.
"""

import contextlib
import gc
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import IO, Any


def main() -> None:
    gc.set_threshold(50_000)  # imports and jobs make many objects and few cycles, so collecting often is wasted
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    _end_with_parent()
    messages: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, messages), daemon=True).start()
    sys.path[:] = messages.get()
    from websearch_core.runtime import steps

    def send(message: tuple[str, Any]) -> None:
        pickle.dump(message, replies)
        replies.flush()

    steps.listeners.append(send)
    for module in sys.argv[1:]:
        importlib.import_module(module)
    gc.freeze()
    send(("ready", None))
    while True:
        send(_run(*messages.get()))


def _end_with_parent() -> None:
    """Have Linux kill this process when its parent ends, even inside a library that lets no other thread run."""
    if sys.platform == "linux":
        import ctypes

        set_parent_death_signal = 1
        ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


def _listen(pipe: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Pass on what the parent sends. The pipe closes when the parent ends, however it ends, and then so do we."""
    try:
        while True:
            messages.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _run(job: bytes, max_memory: int) -> tuple[str, bytes]:
    """Return how the job ended, and a pickle of its value, its error or its traceback."""
    from websearch_core.errors import FetchError

    try:
        _limit_memory(max_memory)
        function, args = pickle.loads(job)
        result = pickle.dumps(function(*args))
        if len(result) > max_memory // 4:  # the parent has no cap of its own
            raise MemoryError
        return "returned", result
    except FetchError as error:
        return "raised", pickle.dumps(error)
    except MemoryError:
        return "out of memory", pickle.dumps(None)
    except BaseException:  # a panic in a Rust library is no Exception
        return "failed", pickle.dumps(traceback.format_exc())


def _limit_memory(max_memory: int) -> None:
    """The parent watches our memory. This limit covers the gaps between polls; it counts virtual memory, so is higher.

    It starts from what is reserved now, since libraries keep what they reserved for earlier jobs.
    """
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as pages:  # a sandbox may have no /proc
            soft = int(pages.read().split()[5]) * resource.getpagesize() + 2 * max_memory
            _, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (soft if hard < 0 else min(soft, hard), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    main()
