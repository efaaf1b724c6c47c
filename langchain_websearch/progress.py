"""Progress events on LangChain's two channels, neither of which feeds the other."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import BaseRunManager

EVENT_NAME = "websearch"


def listener(run: BaseRunManager | None, dispatch: Callable[[str, Any], Any]) -> Callable[[dict[str, Any]], Any] | None:
    """None when nobody listens, which spares the caller a wake-up for each event."""
    write = None
    if graph := sys.modules.get("langgraph.config"):
        with contextlib.suppress(RuntimeError, KeyError):  # not inside a graph
            write = graph.get_stream_writer()
    heard = run and run.inheritable_handlers

    def emit(event: dict[str, Any]) -> Any:
        if write:
            write(event)
        return dispatch(EVENT_NAME, event) if heard else None

    return emit if write or heard else None
