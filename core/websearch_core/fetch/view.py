"""The part of a document that a call asks for: a window of its text, the place that a fragment names, or a `find`.

A stranger's text decides how long each takes, so the text goes to a worker once, and only the result comes back.
"""

from dataclasses import replace

from ..errors import FetchError
from ..formats.document import Document
from ..passages.rerank import Reranker, run_reranked
from ..passages.structure import DocumentText, Outline, Structure
from ..passages.window import cut, window
from ..runtime.context import CallContext
from ..runtime.workers import OutOfMemory, in_worker
from .options import FetchOptions
from .page import Page
from .readers import Loaded
from .short_links import code_in, urls_with_code

#: A document that arrives just at its deadline is still worth showing, so its view may take this much longer.
GRACE_SECONDS = 1.0


async def view(
    loaded: Loaded, fragment: str, options: FetchOptions, reranker: Reranker | None, context: CallContext
) -> Page:
    """`fragment` is as the URL wrote it, without the `#`. It counts only where there is neither `start` nor `find`."""
    document, start, query, max_chars = loaded.document, options.start, options.find, options.max_chars
    fragment = "" if start or query else fragment.strip()
    text, size = text_of(document, anchors=bool(query or fragment)), len(document.text)
    # The last pages of a PDF may prove to be blank, and the `next_start` of a find may lie past the end.
    if start and start >= size + bool(document.pages) and not text.growing and not (query and start > size):
        raise FetchError(f"start={start} is past the end; the page has {size} characters.", "invalid")
    notes: tuple[str, ...] = ()
    try:
        async with context.clock.timeout_at(max(context.deadline, context.clock.now() + GRACE_SECONDS)):
            if query:
                from ..passages.find import find  # a plain fetch need not compile its patterns

                job = (find, text, query, start, max_chars)
                fields, notes = await run_reranked(*job, size=size, reranker=reranker, query=query, context=context)
            else:
                verbatim = document.kind == "passthrough"
                fields = await in_worker(window, text, start, fragment, max_chars, verbatim, size=size)
    except (TimeoutError, OutOfMemory) as error:
        lack = "time" if isinstance(error, TimeoutError) else "memory"
        if start > size and not text.growing:
            raise FetchError(f"There was no {lack} left to find the next matches.", "timeout", retryable=True) from None
        goal = "find passages" if query else "find the fragment" if fragment else "look for headings"
        fields = cut(Structure(text._replace(syntax="plain")), start, min(start + max_chars, size))
        notes = (f"There was no {lack} left to {goal}, so this is the text in order.",)
    page = whole_page(loaded, fields.pop("outline", Outline()))
    notes = (*page.notes, *fields.pop("notes", ()), *notes)
    return replace(page, whole_page=options.whole_page, notes=notes, **fields)


def whole_page(loaded: Loaded, outline: Outline) -> Page:
    """All of a document. Its outline comes from `outline_of`, run in a worker."""
    document = loaded.document
    return Page(
        loaded.url,
        document.title,
        document.kind,
        document.text,
        total_chars=len(document.text),
        reader=loaded.reader,
        notes=(*document.notes, *outline.notes),
        date=document.date,
        author=document.author,
        language=document.language,
        left_out=document.left_out,
        pages=document.pages,
        complete=document.complete,
        outline=outline.headings,
        links=document.links,
    )


def text_of(document: Document, anchors: bool = True) -> DocumentText:
    growing = bool(document.pages) and not document.complete
    known = document.anchors if anchors else {}
    return DocumentText(document.text, document.syntax, document.pages, document.language, known, growing)


async def linked_url(document: Document, fragment: str) -> str:
    """The address that a short link such as `#to=k3f7a` stands for. Empty for any other fragment."""
    if not (code := code_in(fragment)):
        return ""
    links = [link.url for link in document.links]
    urls = await in_worker(urls_with_code, code, document.text, links, size=len(document.text))
    if not urls:
        raise FetchError(f"The page has no link #{code}. Join it to the URL of the page that showed it.", "invalid")
    if len(urls) > 1:
        raise FetchError(f"#{code} stands for several links; read one of them: {' '.join(urls)}", "invalid")
    return urls[0]
