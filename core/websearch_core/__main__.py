"""Starts the `websearch` command. A run is short, so most of its time would go to imports."""

import atexit
import gc
import sys


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    if command in ("search", "fetch"):
        # These make many objects and little garbage. Collecting, then and at exit, would take a third of the run.
        gc.disable()
        atexit.register(gc.freeze)
    if command in ("fetch", "crawl"):
        from .runtime.workers import warm_up

        warm_up()  # the worker does its imports while we do ours
    # Where their packages are installed, httpx would import its own command line, and httpcore a second event loop.
    sys.modules["httpx._main"] = sys.modules["trio"] = None  # type: ignore[assignment]
    from .cli import app

    app(prog_name="websearch")


if __name__ == "__main__":
    main()
