"""`include_content`: the best passages of all the results' pages, under one budget."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from ..errors import FetchError
from ..fetch.pipeline import Pipeline
from ..fetch.urls import parse_url
from ..fetch.view import GRACE_SECONDS, text_of
from ..formats.document import Document
from ..passages.excerpts import WORTH, Budget, excerpts_of
from ..passages.rerank import Reranker, run_reranked
from ..runtime.context import CallContext
from ..text.clean import shorten
from ..text.markdown import PAGE_MARK
from .request import SearchRequest
from .results import Result, SearchResponse

CONTENT_CHARS = 8000  # keeps nine in ten answers, and three searches still fit one turn


class _Text(NamedTuple):
    """A result's whole text, or why there is none."""

    document: Document = Document("", "extracted", "")
    from_engine: bool = False
    error: str = ""
    private: bool = False
    caveat: str = ""


async def with_content(
    found: SearchResponse, request: SearchRequest, reranker: Reranker | None, pipeline: Pipeline, context: CallContext
) -> tuple[SearchResponse, bool]:
    """The response with its passages, and whether it may be cached: all went well, and no page is one user's own."""
    results, keywords, content_chars = found.results, request.keywords, request.content_chars
    ranking_time = min(context.time_left / 3, 5) if reranker else min(context.time_left / 10, 1)
    reading = replace(context, deadline=context.deadline - ranking_time)
    tasks = [asyncio.create_task(_read(result, pipeline, reading)) for result in results]
    try:
        texts = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
    # By default, only the passages that are worth it are shown. A given `content_chars` is filled.
    budget = Budget(content_chars or CONTENT_CHARS, worth=0 if content_chars else WORTH, repeats=False)
    pages = [text_of(text.document)._replace(offsets=not text.from_engine, link_targets=False) for text in texts]
    size = sum(len(page.text) for page in pages)
    try:
        async with context.clock.timeout_at(max(context.deadline, context.clock.now() + GRACE_SECONDS)):
            job = (excerpts_of, pages, keywords, budget)
            excerpts, failures = await run_reranked(*job, size=size, reranker=reranker, query=keywords, context=context)
    except (TimeoutError, FetchError) as error:
        excerpts = tuple(shorten(page.text, max(budget.max_chars // len(pages), 1)) for page in pages)
        why = "There was no time left to choose passages" if isinstance(error, TimeoutError) else "Ranking failed"
        failures = (f"{why}, so each page is shown from its start.",)

    filled, notes = [], list(failures)
    for result, excerpt, (page, _, failure, _, caveat) in zip(results, excerpts, texts, strict=True):
        content = excerpt if page.pages else PAGE_MARK.sub(r"\\\g<0>", excerpt)  # only a PDF's marks are ours
        date, author = result.date or page.date, result.author or page.author
        filled.append(replace(result, content=content, content_error=failure, date=date, author=author))
        notes += [] if page.complete else [f"Only part of {result.url} was read."]
        notes += [f"{result.url}: {caveat}"] if caveat else []
    may_cache = not notes and not any(text.error or text.private for text in texts)
    if passed_over := sum(not result.content and not result.content_error for result in filled):
        notes.append(f"No passage is shown for {passed_over} of the pages: others say the same, or match better.")
    return replace(found, results=filled, notes=[*found.notes, *notes]), may_cache


async def _read(result: Result, pipeline: Pipeline, context: CallContext) -> _Text:
    """An engine's text for a URL that the policy refuses is not used, and the refusal is the result's error."""
    if result.content and pipeline.policy.allows(result.url):
        return _Text(Document("", "extracted", result.content), from_engine=True)
    try:
        loaded = await pipeline.load(parse_url(result.url), context)
    except FetchError as error:
        return _Text(error=str(error))
    if not loaded.document.text.strip():
        return _Text(error="The page is empty.")
    return _Text(loaded.document, private=loaded.private, caveat=loaded.caveat)
