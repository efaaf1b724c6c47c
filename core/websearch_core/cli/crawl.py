"""`websearch crawl`: a site's pages as Markdown files or JSON Lines."""

import contextlib
import functools
import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, get_args
from urllib.parse import unquote, urlsplit

import typer

import websearch_core as core

from ..errors import FetchError
from ..store.base import digest
from ..text.clean import visible
from .options import PageSettings, WholePage, reads_pages
from .terminal import FAILED, NOTHING_FOUND, fail, json_text, leave, progress, say, usage_errors, write_line

_DETAILS = ("url", "title", "date", "author", "language", "id", "notes", "left_out")
_MAX_NAME_BYTES = 100
_MAX_PATH_BYTES = 180
# A file's name has no escapes, so it could not tell `/a%2Bb` from `/a+b`.
_ESCAPED_ASCII = re.compile(r"(?i)%(?!20)[2-7][0-9a-f]")


def output_path(folder: str | os.PathLike[str], url: str, suffix: str = ".md") -> Path:
    """A path inside `folder` that mirrors the URL, such as `docs.example/guide/intro.html.md`.

    Where the path cannot spell the URL exactly, or has capitals, which some file systems ignore, the name ends in a
    hash of the URL. So different pages get different files, whatever their order.
    """
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].replace(":", "_")
    *folders, name = [host, *map(unquote, (parts.path or "/").split("/")[1:])]
    safe = [_safe_name(part, suffix) for part in folders]
    while len("/".join(safe).encode()) > _MAX_PATH_BYTES:
        safe.pop()
    stem = _safe_name(name) if name else "index"
    spelled = "/".join([*safe, stem])
    exact = safe == folders and name in (stem, "") and name != "index" and spelled == spelled.casefold()
    if parts.query or parts.fragment or _ESCAPED_ASCII.search(parts.path) or not exact:
        stem += f"~{digest(url)[:12]}"
    path = Path(folder, *safe, stem + suffix)
    if not path.resolve().is_relative_to(Path(folder).resolve()):  # the folder already holds a link to elsewhere
        return Path(folder, digest(url) + suffix)
    return path


def _safe_name(name: str, suffix: str = "") -> str:
    """Valid on every system, never hidden, and for a folder never the name of a file."""
    from pathvalidate import sanitize_filename  # imported late, so that other commands start sooner

    name = unicodedata.normalize("NFC", visible(name)).replace("\ufffd", "_").replace("~", "_")
    name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    name = str(sanitize_filename(name, "_", platform="universal")).strip(". ") or "_"
    return f"{name}_" if suffix and name.lower().endswith(suffix.lower()) else name


def _details(page: "core.Page") -> dict[str, Any]:
    return {name: getattr(page, name) for name in _DETAILS}


def _save_markdown(folder: Path, page: "core.Page") -> None:
    # A JSON value is also YAML, and no title can end it early.
    lines = [f"{name}: {json_text(value)}" for name, value in _details(page).items() if value]
    path = output_path(folder, page.url)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["---", *lines, "---", "", page.content.rstrip("\n"), ""]), "utf-8", newline="")


def _json_line(page: "core.Page", encoding: str = "utf-8") -> str:
    return json_text(_details(page) | {"content": page.content}, encoding)


@contextlib.contextmanager
def _saving(output: Path | None) -> Iterator[Callable[["core.Page"], object]]:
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


def _say_changes(changes: Mapping[str, str]) -> None:
    from ..fetch.batch import Change

    for url in (url for url, change in changes.items() if change == "gone"):
        say(f"Gone: {url}", err=True)
    counts = Counter(changes.values())
    say(f"Since the last crawl: {', '.join(f'{counts[each]} {each}' for each in get_args(Change))}.", err=True)


@reads_pages
def crawl(
    settings: PageSettings,
    url: Annotated[str, typer.Argument(help="The page or sitemap to start from. The crawl stays under its folder.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A folder, or a .jsonl file.")] = None,
    max_pages: Annotated[int | None, typer.Option("--max-pages", "-n", help="5,000 by default.")] = None,
    max_depth: Annotated[int | None, typer.Option(help="The most links between the start and a page.")] = None,
    include: Annotated[list[str] | None, typer.Option(help="A glob that links to follow must match.")] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="A glob for links not to follow.")] = None,
    sitemaps: Annotated[bool | None, typer.Option(help="By default they are read, unless there is a depth.")] = None,
    concurrency: Annotated[int | None, typer.Option(help="The requests under way at once; 4 by default.")] = None,
    whole_page: WholePage = False,
    timeout: Annotated[float | None, typer.Option(help="Seconds for each page; 20 by default.")] = None,
) -> None:
    """Read a whole site into Markdown files, or into JSON Lines, by default on standard output."""
    options = {name: value for name, value in locals().items() if name not in ("settings", "url", "output")}
    output, saved = None if str(output) == "-" else output, 0
    on_screen = output is None and sys.stdout.isatty()  # then the pages themselves show the progress
    shown = contextlib.nullcontext() if on_screen else progress("Crawling")
    try:
        with usage_errors(), _saving(output) as save, shown as on_event:
            pages = core.WebFetch(**settings).crawl(url, on_event=on_event, **options)
            for page in pages:
                save(page)
                saved += 1
    except FetchError as error:
        fail(error)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        raise
    except OSError as error:
        leave(f"Error: the output cannot be written, after {saved} pages: {error}", FAILED)
    if pages.limit:
        say(f"Pages are left. To get them, raise --{pages.limit.replace('_', '-')}.", err=True)
    if set(pages.changes.values()) - {"new"}:
        _say_changes(pages.changes)
    partial = f" ({len(pages.partial)} only in part)" if pages.partial else ""
    say(f"Pages: {saved} saved{partial}, {len(pages.failures)} failed, {len(pages.skipped)} skipped.", err=True)
    raise typer.Exit(0 if saved else NOTHING_FOUND)
