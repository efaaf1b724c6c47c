"""Output, progress and exit codes."""

import contextlib
import json
import logging
import re
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

import typer

from ..errors import FetchError
from ..runtime.loop import Listener
from ..text.clean import visible

FAILED, USAGE, NOTHING_FOUND, REFUSED = 1, 2, 3, 4
#: The arguments that the library's messages name, and the options that set them here.
_OPTIONS = {name: f"--{name.replace('_', '-')}" for name in ("fallbacks", "max_bytes", "max_depth", "max_pages")}
_OPTIONS |= {"allow_networks": "--allow-network", "contact=": "--contact", "headers=": "--header"}
_OPTIONS |= {"images=": "--image FILE", "ocr=": "--ocr eng", "render=": "--render"}
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def say(text: str, err: bool = False) -> None:
    """Plain text with no markup, in which nothing can move the cursor."""
    stream = sys.stderr if err else sys.stdout
    text = visible(text).replace("\r\n", "\n").replace("\r", "\n" if stream.isatty() else "\r")
    text = text.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    if err:
        print(text, file=stream)
    else:
        write_line(text)


def write_line(text: str) -> None:
    """Write to standard output at once, or end the command if that fails."""
    try:
        print(text, flush=True)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        raise
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python would try again as it exits, and change the exit code
        leave(f"Error: the output cannot be written: {error}", FAILED)


def json_text(value: Any, encoding: str = "utf-8", indent: int | None = None) -> str:
    """Readable where the encoding allows, but with no character that a terminal obeys or that splits a line."""
    text = json.dumps(value, indent=indent, ensure_ascii="utf" not in encoding.lower())
    return _UNSAFE_IN_JSON.sub(lambda char: f"\\u{ord(char[0]):04x}", text)


def say_json(value: Any) -> None:
    write_line(json_text(value, sys.stdout.encoding, indent=2))


def fail(error: FetchError) -> NoReturn:
    """End with the library's message, followed by the options that stand for the arguments that it names."""
    named = " or ".join(option for argument, option in sorted(_OPTIONS.items()) if argument in str(error))
    hint = f" Here, that is {named}." if named else ""
    leave(f"Error: {error}{hint}", {"invalid": USAGE, "refused": REFUSED}.get(error.reason, FAILED))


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
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner = Spinner("dots", Text(first))
    # Results that go to a file or a pipe must not be drawn above the spinner instead.
    with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield lambda event: spinner.update(text=Text(visible(event["message"])))


def show_log(verbosity: int) -> None:
    if verbosity:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("websearch_core").setLevel(logging.INFO if verbosity == 1 else logging.DEBUG)
