"""Output, progress and exit codes."""

import contextlib
import json
import logging
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

import typer

from ..runtime.loop import Listener
from ..text.clean import visible

FAILED, USAGE, NOTHING_FOUND, REFUSED = 1, 2, 3, 4


def say(text: str, err: bool = False) -> None:
    """Plain text with no markup, in which nothing can move the cursor."""
    stream = sys.stderr if err else sys.stdout
    text = visible(text).replace("\r\n", "\n").replace("\r", "\n" if stream.isatty() else "\r")
    print(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii="utf" not in sys.stdout.encoding.lower()))


def leave(message: str, code: int) -> NoReturn:
    say(message, err=True)
    raise typer.Exit(code)


@contextlib.contextmanager
def usage_errors() -> Iterator[None]:
    """A wrong argument, a wrong variable or a missing extra ends with its message, not a traceback."""
    try:
        yield
    except (ValueError, ImportError) as error:
        leave(f"Error: {error}", USAGE)


@contextlib.contextmanager
def progress(first: str) -> Iterator[Listener | None]:
    """A spinner on a terminal, and nothing in a pipe."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(first)) as status:
        yield lambda event: status.update(Text(event["message"]))


def show_log(verbosity: int) -> None:
    if verbosity:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("websearch_core").setLevel(logging.INFO if verbosity == 1 else logging.DEBUG)
