"""The part of a document that a call asked for, as a `Page`."""

from dataclasses import replace
from urllib.parse import unquote

from ..errors import FetchError
from ..formats.document import Document
from ..passages.breaks import block_ends, last_break
from ..passages.choose import choose
from ..passages.excerpt import Source
from ..passages.rerank import Reranker
from ..passages.select import Budget
from ..passages.structure import Structure, read_structure
from ..runtime.context import CallContext
from ..runtime.workers import off_loop
from ..text.clean import one_line, shorten
from .options import FetchOptions
from .page import Page
from .readers import Loaded
from .view_fragments import end_of_target, locate, page_number
from .view_links import code_in, urls_with_code

SHORT_PAGE_CHARS = 6000
_QUOTATION_LEAD = 600
# A window that opens at a fragment ends with its section, if it then has this many characters and omits as many.
_SECTION_CHARS = 3000


def whole(document: Document, url: str, reader: str) -> Page:
    return _whole(Loaded(url, reader, document), read_structure(document.text, document.syntax))


async def view(
    loaded: Loaded, fragment: str, options: FetchOptions, reranker: Reranker | None, context: CallContext
) -> Page:
    """A window of the document, or its passages for `find`.

    `fragment` is as the URL wrote it, without the `#`. It counts only where there is neither `start` nor `find`.
    """
    document, start, find, max_chars = loaded.document, options.start, options.find, options.max_chars
    if start and start >= len(document.text):
        raise FetchError(f"start={start} is past the end; the page has {len(document.text)} characters.", "invalid")

    def open_window() -> tuple[Structure, Page]:
        structure = read_structure(document.text, document.syntax)
        page = replace(_whole(loaded, structure), start=start, whole_page=options.whole_page)
        if fragment.strip() and not start and not find:
            return structure, _opened_at(fragment, page, document, structure, max_chars)
        return structure, _window(page, structure, max_chars)

    # A document that ran out of time is still worth showing, so only the search for passages has a deadline.
    structure, page = await off_loop(open_window)
    if not find:
        return page
    try:
        async with context.clock.timeout_at(context.deadline):
            return await _passages(
                page, Source(structure, document.language, start), find, max_chars, reranker, context
            )
    except TimeoutError:
        return _noted(page, "There was no time left to find passages, so this is the text in order.")


async def linked_url(document: Document, fragment: str) -> str:
    """The address that a short link such as `#to=k3f7a` stands for. Empty for any other fragment."""
    if not (code := code_in(fragment)):
        return ""
    urls = await off_loop(urls_with_code, code, document.text, (link.url for link in document.links))
    if not urls:
        raise FetchError(f"The page has no link #{code}. Join it to the URL of the page that showed it.", "invalid")
    if len(urls) > 1:
        raise FetchError(f"#{code} stands for several links; read one of them: {' '.join(urls[:3])}", "invalid")
    return urls[0]


def _whole(loaded: Loaded, structure: Structure) -> Page:
    document = loaded.document
    return Page(
        loaded.url,
        document.title,
        document.kind,
        document.text,
        total_chars=len(document.text),
        reader=loaded.reader,
        notes=document.notes,
        date=document.date,
        author=document.author,
        language=document.language,
        left_out=document.left_out,
        outline=tuple(structure.headings),
        links=document.links,
    )


def _opened_at(fragment: str, page: Page, document: Document, structure: Structure, max_chars: int) -> Page:
    start = locate(document, structure, fragment, min(max_chars // 4, _QUOTATION_LEAD))
    name = shorten(one_line(unquote(fragment)), 100)
    if start is None or (start and start >= page.total_chars):
        note = f"#{name} was not found in the text, so it opens at the top."
        if structure.page_marks:
            note += f" The last page is {page_number(structure.page_marks[-1])}."
        return _noted(_window(page, structure, max_chars), note)
    opened = _window(replace(page, start=start), structure, max_chars)
    end = end_of_target(structure, fragment, start, start + _SECTION_CHARS)
    if end is not None and end + _SECTION_CHARS <= start + len(opened.content):
        opened = _cut(opened, structure, end)
    return _noted(opened, f"It opens at #{name}. For the text before, leave that out of the URL.") if start else opened


def _window(page: Page, structure: Structure, max_chars: int) -> Page:
    """End between blocks if that fills at least half of the window."""
    start, end = page.start, min(page.start + max_chars, page.total_chars)
    if end < page.total_chars:
        ends = [each for each in block_ends(structure, start + max_chars // 2, end) if each > start]
        end = ends[-1] if ends else last_break(structure, start, end)
    return _cut(page, structure, end)


def _cut(page: Page, structure: Structure, end: int) -> Page:
    return replace(
        page,
        content=structure.text[page.start : end],
        next_start=end if end < page.total_chars else None,
        lead_in=structure.lead_in(page.start),
        lead_out=structure.lead_out(end),
    )


async def _passages(
    window: Page, source: Source, find: str, max_chars: int, reranker: Reranker | None, context: CallContext
) -> Page:
    short = window.next_start is None and len(window.content) <= SHORT_PAGE_CHARS
    found = await choose([source], find, Budget(max_chars), None if short else reranker, context)
    page = replace(window, find=find, next_start=None, matched=found.matched)
    if short and not window.start:
        return page if found.matched else _noted(page, f'No passage matches "{shorten(find, 100)}".')
    page = replace(page, content=found.texts[0] if found.matched else "", lead_in="", lead_out="")
    return _noted(page, found.failure) if found.failure else page


def _noted(page: Page, note: str) -> Page:
    return replace(page, notes=(*page.notes, note))
