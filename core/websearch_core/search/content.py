"""`include_content`: each result's passages for the query, under one budget."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..errors import FetchError
from ..fetch.client import WebFetch
from ..fetch.urls import parse_url
from ..passages.select import select
from ..runtime.workers import off_loop
from .results import Result

CONTENT_CHARS = 20_000
_LABEL = re.compile(r"^\[start=\d+\]$", re.MULTILINE)


async def _read(result: Result, fetch: WebFetch, deadline: float) -> Result:
    if result.content:
        return result
    try:
        page = await fetch.load(parse_url(result.url), deadline)
    except FetchError as error:
        return replace(result, content_error=str(error))
    content = page.content.rstrip()  # offsets count from the page's own start
    return replace(result, content=content, content_error="" if content else "The page is empty.")


def _cut(result: Result, keywords: str, budget: int, labelled: bool) -> Result:
    if len(result.content) <= budget:
        return result
    passages = select(result.content, keywords, budget) if keywords else ""
    if not labelled:  # offsets into an engine's text would not hold for fetch_url
        passages = _LABEL.sub("[…]", passages)
    return replace(result, content=passages or f"{result.content[: budget - 1]}…")


def _share(
    originals: Sequence[Result], results: list[Result], keywords: str, left: int = CONTENT_CHARS
) -> list[Result]:
    """Short pages come whole, and leave their unused share to the longer ones."""
    for place, index in enumerate(sorted(range(len(results)), key=lambda index: len(results[index].content))):
        results[index] = _cut(results[index], keywords, left // (len(results) - place), not originals[index].content)
        left -= len(results[index].content)
    return results


async def _add_with_client(results: Sequence[Result], keywords: str, fetch: WebFetch, deadline: float) -> list[Result]:
    now = asyncio.get_running_loop().time()
    until = deadline - min((deadline - now) / 10, 1)  # choosing passages takes time too
    tasks = [asyncio.create_task(_read(result, fetch, until)) for result in results]
    try:
        read = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    try:
        async with asyncio.timeout_at(deadline):
            return await off_loop(_share, results, list(read), keywords)
    except TimeoutError:
        return _share(results, read, "")


async def add_content(
    results: Sequence[Result],
    keywords: str,
    *client_and_deadline: Any,
    content_chars: int | None = None,
    reranker: Any = None,
    pipeline: Any = None,
    context: Any = None,
) -> Any:
    """The results with their content, and notes."""
    if client_and_deadline:
        return await _add_with_client(results, keywords, *client_and_deadline)
    reading = replace(context, deadline=context.deadline - min(context.time_left / 10, 1))

    async def read(result: Result) -> Result:
        try:
            return replace(
                result, content=result.content or (await pipeline.load(parse_url(result.url), reading)).document.text
            )
        except FetchError as error:
            return replace(result, content_error=str(error))

    pages = await asyncio.gather(*map(read, results))
    return await off_loop(_share, results, pages, keywords, content_chars or CONTENT_CHARS), []
