"""`websearch crawl`: a site's pages as Markdown files or JSON Lines."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import FetchError
from ..fetch.options import CrawlOptions
from ..fetch.page import Page
from .options import NewFetch, WholePage, reads_pages, with_options_named
from .terminal import FAILED, NOTHING_FOUND, exit_code, json_text, leave, progress, say, usage_errors, write_line

Save = Callable[[Page], object]
_DETAILS = ("url", "title", "date", "author", "language", "id", "notes", "left_out")


def _details(page: Page) -> dict[str, Any]:
    return {name: getattr(page, name) for name in _DETAILS}


def _save_markdown(folder: Path, page: Page) -> None:
    from ..fetch.crawl.paths import output_path

    # A JSON value is also YAML, and no title can end it early.
    lines = [f"{name}: {json_text(value)}" for name, value in _details(page).items() if value]
    path = output_path(folder, page.url)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["---", *lines, "---", "", page.content.rstrip("\n"), ""]), "utf-8", newline="")


def _json_line(page: Page, encoding: str = "utf-8") -> str:
    return json_text(_details(page) | {"content": page.content}, encoding)


@contextlib.contextmanager
def _saving(output: Path | None) -> Iterator[Save]:
    if output is None:
        yield lambda page: write_line(_json_line(page, sys.stdout.encoding))
    elif output.suffix.lower() in (".jsonl", ".ndjson"):
        output.parent.mkdir(parents=True, exist_ok=True)
        # It is opened with the first page, so that a crawl that fails at once leaves an earlier file as it was.
        with contextlib.ExitStack() as stack:
            file = functools.cache(lambda: stack.enter_context(output.open("w", encoding="utf-8", newline="")))
            yield lambda page: print(_json_line(page), file=file(), flush=True)
    else:
        output.mkdir(parents=True, exist_ok=True)
        yield lambda page: _save_markdown(output, page)


@reads_pages
def crawl(
    new_fetch: NewFetch,
    url: Annotated[str, typer.Argument(help="The page or sitemap to start from. The crawl stays under its folder.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for Markdown files, or a .jsonl file. By default, stdout."),
    ] = None,
    max_pages: Annotated[int | None, typer.Option("--max-pages", "-n", help="5,000 by default.")] = None,
    max_depth: Annotated[int | None, typer.Option(help="The most links between the start and a page.")] = None,
    include: Annotated[list[str] | None, typer.Option(help="A glob that links to follow must match.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="A glob for links not to follow.")] = None,
    sitemaps: Annotated[bool | None, typer.Option(help="By default they are read, unless there is a depth.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="The requests under way at once; 4 by default.")] = None,
    whole_page: WholePage = False,
    timeout: Annotated[float | None, typer.Option(help="Seconds for each page; 20 by default.")] = None,
) -> None:
    """Read a whole site, into Markdown files or JSON Lines."""
    options: dict[str, Any] = {name: value for name, value in locals().items() if name in CrawlOptions.model_fields}
    output, saved = None if str(output) == "-" else output, 0
    on_screen = output is None and sys.stdout.isatty()  # then the pages themselves show the progress
    shown = contextlib.nullcontext() if on_screen else progress("Crawling")
    try:
        with usage_errors(), _saving(output) as save, shown as on_event:
            pages = new_fetch().crawl(url, on_event=on_event, **options)
            for page in pages:
                save(page)
                saved += 1
    except FetchError as error:
        leave(f"Error: {with_options_named(error)}", exit_code(error))
    except BrokenPipeError:  # the reader has had enough, as `head` does
        raise
    except OSError as error:
        leave(f"Error: the output cannot be written, after {saved} pages: {error}", FAILED)
    if pages.limit:
        say(f"Pages are left. To get them, raise --{pages.limit.replace('_', '-')}.", err=True)
    say(f"Pages: {saved} saved, {len(pages.failures)} failed, {len(pages.skipped)} skipped.", err=True)
    raise typer.Exit(0 if saved else NOTHING_FOUND)
