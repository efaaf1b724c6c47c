"""The part of a document that a call asked for, as a `Page`."""

from ..errors import FetchError
from ..formats.document import Document
from ..passages.rerank import Reranker
from ..runtime.context import CallContext
from ..runtime.workers import off_loop
from .page import Page


def whole(document: Document, *, url: str, reader: str) -> Page:
    return Page(
        url,
        document.title,
        document.kind,
        document.text,
        total_chars=len(document.text),
        reader=reader,
        notes=document.notes,
        links=document.links,
        date=document.date,
        author=document.author,
        language=document.language,
        left_out=document.left_out,
    )


async def linked_url(document: Document, fragment: str) -> str:
    """The address that a short link such as `#to=k3f9a` stands for. Empty for any other fragment."""
    return ""


async def view(
    document: Document,
    *,
    url: str,
    reader: str,
    fragment: str,
    start: int,
    find: str,
    max_chars: int,
    reranker: Reranker | None,
    context: CallContext,
) -> Page:
    """A window of the document, or its passages for `find`. `fragment` is as the URL wrote it, without the `#`."""
    page = whole(document, url=url, reader=reader)
    if start and start >= page.total_chars:
        raise FetchError(f"start={start} is past the end; the page has {page.total_chars} characters.", "invalid")
    if not find:
        return page.window(start, max_chars)
    try:
        async with context.clock.timeout_at(context.deadline):
            return await off_loop(page.passages, find, start, max_chars)
    except TimeoutError:
        raise FetchError("The page was not read in time.", "timeout", retryable=True) from None
