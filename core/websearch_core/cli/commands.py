"""The commands and their options. `core` imports each name at its first use, so a command loads only what it needs."""

import asyncio
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import websearch_core as core

from ..errors import FetchError
from ..search import CACHE_SECONDS
from ..search.results import DEFAULT_STYLE, SERVER_STYLE, SearchError, read_style
from ..store import backend_at
from ..text.typed import variable
from ..version import __version__
from . import options as shared
from .crawl import crawl
from .options import PageSettings, reads_pages, with_options
from .terminal import FAILED, NOTHING_FOUND, fail, leave, progress, say, say_json, show_log, usage_errors

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,  # they can show local variables, and so keys
    epilog="Exit codes: 0 done, 1 failed, 2 wrong usage or settings, 3 nothing found, 4 refused by policy.",
)


@app.callback(invoke_without_command=True)
def main(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Search the web through many engines with fallback, and read pages safely."""
    if version:
        say(f"websearch-tools {__version__}")
        raise typer.Exit


@app.command()
@reads_pages
def search(
    settings: PageSettings,
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="What to search for.")],
    engine: Annotated[str | None, typer.Option("--engine", "-e", help="auto, all, or an engine's name.")] = None,
    fallback: Annotated[bool, typer.Option("--fallback", help="If the named engine fails, try the others.")] = False,
    max_results: Annotated[int | None, typer.Option("--max-results", "-n", help="1 to 20; 5 by default.")] = None,
    time_range: Annotated[str | None, typer.Option(help="day, week, month or year.")] = None,
    since: shared.Since = None,
    until: shared.Until = None,
    include_domains: Annotated[list[str] | None, typer.Option("--include-domain", help="Only this site.")] = None,
    exclude_domains: Annotated[list[str] | None, typer.Option("--exclude-domain", help="Not this site.")] = None,
    language: Annotated[str | None, typer.Option(help="A code such as en or zh-TW.")] = None,
    region: Annotated[str | None, typer.Option(help="A country code such as us.")] = None,
    topic: Annotated[str | None, typer.Option(help="general or news.")] = None,
    safe_search: Annotated[str | None, typer.Option(help="off, moderate or strict.")] = None,
    include_content: Annotated[bool, typer.Option("--include-content", help="Add passages from each page.")] = False,
    content_chars: shared.ContentChars = None,
    style: shared.Layout = DEFAULT_STYLE,
    search_cache: shared.SearchCache = CACHE_SECONDS,
    timeout: shared.Timeout = None,
    json: shared.Json = False,
    verbose: shared.Verbose = 0,
) -> None:
    """Search the web."""
    from ..search.client import PlainSearch, with_fetch
    from ..search.request import SearchOptions

    options: dict[str, Any] = {name: value for name, value in locals().items() if name in SearchOptions.model_fields}
    show_log(verbose)
    try:
        with usage_errors(), progress("Searching") as on_event:
            layout = read_style(style)
            web: core.WebSearch = PlainSearch(cache=search_cache, store=settings["store"])
            web = with_fetch(web, core.WebFetch(**settings)) if include_content else web
            found = web.search(" ".join(query), on_event=on_event, **options)
    except SearchError as error:
        if json:
            say_json(error.to_artifact())
        if error.attempts and all(attempt.outcome in ("unreachable", "timeout") for attempt in error.attempts):
            leave(f"{error}\nNo engine could be reached. With no network, try `websearch demo`.", FAILED)
        leave(f"{error}\nSee `websearch doctor`.", FAILED)
    if json:
        say_json(found.to_artifact())
    else:
        say(found.to_text(layout))
        for note in found.notes if layout == "kimi" else ():  # its layout has no place for notes
            say(f"Note: {note}", err=True)
    raise typer.Exit(0 if found else NOTHING_FOUND)


@app.command()
@reads_pages
def fetch(
    settings: PageSettings,
    url: str,
    find: Annotated[str, typer.Option(help='Only what matches: words, or exactly "a" OR "b" -"c".')] = "",
    start: Annotated[int, typer.Option(help="The offset to read from.")] = 0,
    max_chars: shared.MaxChars = None,
    whole_page: shared.WholePage = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask the site again, whatever is cached.")] = False,
    image: Annotated[Path | None, typer.Option(help="Save an image, or a PDF's #page=N, as this file.")] = None,
    timeout: shared.Timeout = None,
    json: shared.Json = False,
) -> None:
    """Read a page or a document as Markdown."""
    from ..fetch.client import with_settings

    with usage_errors():
        pages = with_settings(core.WebFetch(**settings), pictures="none")
    try:
        with progress("Reading") as on_event:
            flags: dict[str, Any] = {"whole_page": whole_page, "fresh": fresh, "image": bool(image)}
            page = pages.fetch(url, start, find, max_chars, timeout, on_event=on_event, **flags)
    except FetchError as error:
        if json:
            say_json(error.to_artifact())
        fail(error)
    if json:
        say_json(page.to_artifact())
    else:
        say(page.to_text())
    if image:
        _save(page.images, image)
    raise typer.Exit(0 if page.matched and (page.images or not image) else NOTHING_FOUND)


def _save(pictures: "tuple[core.Picture, ...]", path: Path) -> None:
    """Each gets the ending of its format, and a number if there are several."""
    for count, picture in enumerate(pictures, 1):
        stem = path.stem + f"-{picture.page or count}" * (len(pictures) > 1)
        file = path.expanduser().parent / f"{stem}.{'png' if picture.media_type == 'image/png' else 'jpg'}"
        try:
            file.write_bytes(picture.data)
        except OSError as error:
            leave(f"Error: {file} cannot be written: {error.strerror}.", FAILED)
        say(f"Saved {file}", err=True)


app.command()(crawl)


@app.command()
def engines(json: Annotated[bool, typer.Option("--json", help="Print which are set up, as JSON.")] = False) -> None:
    """List the engines: which are in the chain, and what the others need."""
    from .doctor import engine_lines

    with usage_errors():
        web = core.WebSearch()
    if json:
        say_json(web.list_engines())
    else:
        say("\n".join(engine_lines(web)))


@app.command()
def cache(
    action: Annotated[Literal["show", "clear"], typer.Argument(metavar="show|clear")] = "show",
    store: shared.StoreOption = None,
) -> None:
    """Show or clear the file that keeps answers, pages and pauses between runs."""
    from ..store import sqlite

    with usage_errors():
        address = shared.chosen_store(store)
        if address == "memory" or not isinstance(file := backend_at(address), sqlite.SqliteBackend):
            raise ValueError("The store is not a file, so there is nothing to show or clear here.")
    say(f"File: {file.path}")
    if not file.path.exists():
        return say("Nothing has been stored yet.")
    try:
        if action == "clear":
            file.run(sqlite.clear)
        kinds = file.run(sqlite.summary)
    except file.errors as error:
        leave(f"Error: {file.describe(error)}.", FAILED)
    say(f"Size: {file.path.stat().st_size / 1e6:.1f} MB of at most {file.max_bytes / 1e6:.0f} MB")
    return say(f"Searches: {kinds['search']}. Pages: {kinds['page']}. Pauses: {kinds['pause']}.")


@app.command()
def demo() -> None:
    """Show a fallback on a local sandbox. Needs no network and no key."""
    from ..testing import Sandbox

    say("This runs the real code on a sandbox: a server on this machine with a few pages, not the web.")
    say("Its first engine has been told to answer HTTP 429.")
    with Sandbox() as sandbox:
        chain = [sandbox.engine("sandbox_a", fault="rate_limited"), sandbox.engine("sandbox_b")]
        web = core.WebSearch(chain, keyless=False, store="memory", engine="auto", max_results=2, timeout=20)
        for query in ("how to brew green tea", "绿茶怎么泡"):
            say(f"\n$ search {query}")
            found = web.search(query, on_event=lambda event: say(f"  … {event['message']}"))
            say(f"\n{found.to_text()}")


@app.command()
def doctor(live: Annotated[bool, typer.Option("--live", help="Also ask each usable engine once.")] = False) -> None:
    """Show how the environment is read, and what is wrong with it. The report holds no secrets."""
    from .doctor import report

    raise typer.Exit(0 if report(live) else FAILED)


@reads_pages
def _served(
    settings: PageSettings,
    style: shared.Layout = SERVER_STYLE,
    since: shared.Since = None,
    until: shared.Until = None,
    content_chars: shared.ContentChars = None,
    max_chars: shared.MaxChars = None,
    images: Annotated[bool, typer.Option("--images", help="Give pictures, for models that can see.")] = False,
    search_cache: shared.SearchCache = CACHE_SECONDS,
    verbose: shared.Verbose = 0,
) -> dict[str, Any]:
    """What both servers offer. The operator sets the policy here, and no caller can change it."""
    show_log(verbose)
    store = settings["store"]
    web = core.WebSearch(cache=search_cache, store=store, since=since, until=until, content_chars=content_chars)
    pages = core.WebFetch(max_chars=max_chars, **settings)
    return {"search": web, "fetch": pages, "style": read_style(style), "images": images}


@app.command()
@with_options(_served)
def serve(
    served: dict[str, Any],
    host: Annotated[str, typer.Option(help="Any address but loopback needs WEBSEARCH_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    max_requests: Annotated[int, typer.Option(min=1, help="The most requests under way at once.")] = 256,
) -> None:
    """Serve the tools over HTTP, with OpenAPI at /openapi.json and MCP at /mcp."""
    with usage_errors():
        from ..server.http import create_app, is_loopback

        if not ((token := variable("WEBSEARCH_TOKEN")) or is_loopback(host)):
            where = host or "every address"
            raise ValueError(f"Serving on {where} needs a bearer token; set WEBSEARCH_TOKEN to a long random value")
        application = create_app(token=token, max_requests=max_requests, **served)
    import uvicorn

    try:
        uvicorn.run(application, host=host, port=port, access_log=False, timeout_graceful_shutdown=5)
    except SystemExit:  # uvicorn's own code for a busy port means something else here
        raise typer.Exit(FAILED) from None


@app.command()
@with_options(_served)
def mcp(served: dict[str, Any]) -> None:
    """Serve the tools over MCP on standard input and output."""
    with usage_errors():
        from ..server.mcp_server import serve_stdio
        from ..tools.catalogue import Catalogue

        asyncio.run(serve_stdio(Catalogue(**served)))
