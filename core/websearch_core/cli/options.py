"""The options that several commands share."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

import platformdirs
import typer

from ..store import check_store
from ..text.typed import is_unset, unquote, variable
from .terminal import usage_errors

T = TypeVar("T")
Json = Annotated[bool, typer.Option("--json", help="Print the artifact as JSON.")]
Timeout = Annotated[float | None, typer.Option(help="Seconds for the whole call; 20 by default.")]
Verbose = Annotated[int, typer.Option("--verbose", "-v", count=True, help="Log attempts; twice, also error replies.")]
Layout = Annotated[str, typer.Option(help="The layout of search results: ids, links, numbered or kimi.")]
Since = Annotated[str | None, typer.Option(help="The first day to search, such as 2026-01-31.")]
Until = Annotated[str | None, typer.Option(help="The last day to search.")]
ContentChars = Annotated[int | None, typer.Option(help="The most characters of passages from all the pages.")]
SearchCache = Annotated[float, typer.Option(help="Seconds to keep answers for; 0 for none.")]
MaxChars = Annotated[int | None, typer.Option(help="The most characters of a page in one call; 20,000 by default.")]
WholePage = Annotated[bool, typer.Option("--whole-page", help="Keep all of a page, and not only its main content.")]
StoreOption = Annotated[str | None, typer.Option(help="A file (by default in your cache folder), Redis, or memory.")]
#: The arguments for `WebFetch`, from the options that `reads_pages` adds.
PageSettings = dict[str, Any]

_HEADER = re.compile(r"(?P<host>[^\s=]+)\s*=\s*(?P<name>[^\s:]+)\s*:\s*(?P<value>.*)")


def chosen_store(option: str | None = None) -> str:
    """The store's checked address, or `memory`. Each run is a new process, so the command's default is a file."""
    given = variable("WEBSEARCH_STORE") if is_unset(option) else option
    address = check_store(given or platformdirs.user_cache_path("websearch-tools", appauthor=False) / "store.db")
    return address if isinstance(address, str) else "memory"


def _reading(*names: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Reading pages")


def _header_lines(values: list[str]) -> Iterator[str]:
    for value in values:
        try:
            is_file = value.startswith("@")  # a shell does not expand a `~` that follows it
            yield from Path(os.path.expanduser(value[1:])).read_text("utf-8-sig").splitlines() if is_file else [value]
        except OSError as error:
            raise ValueError(f"The file for --header cannot be read: {error.strerror}") from None


def _headers(values: list[str]) -> dict[str, dict[str, str]]:
    headers: dict[str, dict[str, str]] = {}
    for line in filter(str.strip, _header_lines(values)):
        if not (found := _HEADER.fullmatch(line.strip())):  # the line is not shown, since it may hold a secret
            raise ValueError("--header takes HOST=Name: value, such as 'wiki.example=Authorization: Bearer ...'")
        headers.setdefault(found["host"], {})[found["name"]] = found["value"]
    return headers


def _page_settings(
    allow_network: Annotated[list[str] | None, _reading(help="A range that is not public but may be read.")] = None,
    allow: Annotated[list[str] | None, _reading(help="A glob that URLs to read must match.")] = None,
    deny: Annotated[list[str] | None, _reading(help="A glob that URLs to read must not match.")] = None,
    contact: Annotated[str | None, _reading(help="An e-mail address or URL that sites can reach you at.")] = None,
    user_agent: Annotated[str | None, _reading(help="Replaces the whole User-Agent.")] = None,
    header: Annotated[list[str] | None, _reading(help="'HOST=Name: value', or @FILE with one on each line.")] = None,
    render: Annotated[bool, _reading("--render", help="Use a local browser for pages that need JavaScript.")] = False,
    browser: Annotated[str | None, _reading(help="The browser to render with.", metavar="PATH")] = None,
    ocr: Annotated[str | None, _reading(help="Read scans in these languages, such as eng+chi_sim.")] = None,
    fallbacks: Annotated[str | None, _reading(help="Readers to try after ours, such as jina or wayback.")] = None,
    max_bytes: Annotated[int | None, _reading(help="The limit for a PDF or office file; 50 MB by default.")] = None,
    page_cache: Annotated[float | None, _reading(help="Seconds to keep pages for; 600 by default.")] = None,
    store: StoreOption = None,
) -> PageSettings:
    if unquote(contact or ""):
        os.environ["WEBSEARCH_CONTACT"] = str(contact)  # the Wikipedia engine reads it too
    return {
        "allow_networks": allow_network,
        "allow": allow,
        "deny": deny,
        "user_agent": user_agent,
        "headers": _headers(header or []),
        "render": browser or render,
        "ocr": ocr,
        "fallbacks": fallbacks,
        "max_bytes": max_bytes,
        "cache": page_cache,
        "store": chosen_store(store),
    }


def with_options(group: Callable[..., object]) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Gives a command the parameters of `group` as further options. Its first argument is what `group` returns."""

    def decorate(command: Callable[..., T]) -> Callable[..., T]:
        _, *own = inspect.signature(command).parameters.values()
        shared = inspect.signature(group).parameters

        @functools.wraps(command)
        def run(**values: Any) -> T:
            with usage_errors():
                first = group(**{name: values.pop(name) for name in shared})
            return command(first, **values)

        vars(run)["__signature__"] = inspect.Signature([*own, *shared.values()])  # typer reads the options from this
        return run

    return decorate


reads_pages = with_options(_page_settings)
