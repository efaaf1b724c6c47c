"""Progress events on LangChain's two channels, neither of which feeds the other."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForToolRun, CallbackManagerForToolRun

EVENT_NAME = "websearch"
RunManager = CallbackManagerForToolRun | AsyncCallbackManagerForToolRun | None


def listener(run_manager: RunManager) -> Callable[[dict[str, Any]], Any] | None:
    """None when nobody listens, which spares the caller a wake-up for each event."""
    write = None
    if graph := sys.modules.get("langgraph.config"):
        with contextlib.suppress(RuntimeError, KeyError):  # not inside a graph
            write = graph.get_stream_writer()
    callbacks = run_manager.get_child() if run_manager and run_manager.inheritable_handlers else None

    def emit(event: dict[str, Any]) -> Any:
        if write:
            write(event)
        return callbacks.on_custom_event(EVENT_NAME, event, run_id=callbacks.parent_run_id) if callbacks else None

    return emit if write or callbacks else None
