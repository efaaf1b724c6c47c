"""Two views besides the text window: a page's pictures, and PDF pages that were read before the earlier ones."""

from dataclasses import replace
from urllib.parse import unquote

from ..errors import FetchError
from ..formats.images import MAX_PICTURES
from ..passages.structure import Outline
from ..passages.window import PAGES
from ..text.markdown import PAGE_MARK, page_mark
from .context import PageContext
from .download import timed_out
from .options import FetchOptions
from .page import Page
from .readers import Loaded
from .view import GRACE_SECONDS, whole_page

_NOT_APPLIED = "find and start do not apply to pictures."
_NO_PICTURE = "There is no picture: image=true is for a PDF's pages. To see an image in the text, fetch its address."


def pages_in(fragment: str) -> range | None:
    """The pages that a fragment such as `page=3` or `page=3-5` names."""
    if not (found := PAGES.search(unquote(fragment.rpartition("#")[2]))):
        return None
    first, last = sorted((int(found[1]), int(found[2] or found[1])))
    return range(max(first, 1), max(last, 1) + 1)


def no_such_page(number: int, last: int) -> FetchError:
    return FetchError(f"There is no page {number}; the last is {last}.", "invalid")


def _named(numbers: range) -> str:
    return f"pages {numbers[0]}-{numbers[-1]}" if numbers[1:] else f"page {numbers[0]}"


def excerpt_view(loaded: Loaded, fragment: str, options: FetchOptions) -> Page:
    """Some pages of an unfinished PDF. It shows no offsets, which depend on the unread pages before them."""
    document, asked = loaded.document, pages_in(fragment) or range(0)
    starts = list(document.anchors.values())
    ends = [end for end in [*starts[1:], len(document.text)] if end <= options.max_chars]
    shown = asked[: len(ends) or 1]
    summary = f"Only {_named(shown)} of {document.pages}, extracted as Markdown."
    if not ends:
        summary += f" It is cut after {options.max_chars} characters; a larger max_chars gives the rest."
    if shown.stop <= document.pages:
        summary += f" To read on, end the URL with #page={shown.stop}."
    content = document.text[: ends[-1] if ends else options.max_chars]
    return replace(whole_page(loaded, Outline()), content=content, summary=summary)


async def picture_view(page: Page, loaded: Loaded, fragment: str, options: FetchOptions, context: PageContext) -> Page:
    """The page with any pictures that the call takes."""
    document, numbers = loaded.document, range(0)
    if not (loaded.conversion and document.has_pictures(context.options.pictures)):
        return replace(page, notes=(_NO_PICTURE, *page.notes)) if options.image else page
    if document.is_image:
        page = replace(page, summary="The page is a picture.") if document.is_textless else page
    elif options.image:
        asked = pages_in(fragment) or range(1, 2)
        if not (numbers := range(asked.start, min(asked.stop, document.pages + 1))[:MAX_PICTURES]):
            raise no_such_page(asked.start, document.pages)
        summary = f"{'Pictures' if numbers[1:] else 'A picture'} of {_named(numbers)} of {document.pages}."
        if numbers.stop <= min(asked[-1], document.pages):
            summary += f" A call gives at most {MAX_PICTURES}; go on with #page={numbers.stop}-{asked[-1]}."
        elif not pages_in(fragment) and document.pages > 1:
            summary += " For others, end the URL with #page=N or #page=N-M."
        content = "\n\n".join(f"{page_mark(n)}\n\n(picture)" for n in numbers)  # so that the pages can be cited
        notes = tuple(filter(None, [loaded.caveat, _NOT_APPLIED if options.find or options.start else ""]))
        page = replace(page, content=content, total_chars=len(content), summary=summary, notes=notes, complete=True)
    else:
        shown = set(map(int, PAGE_MARK.findall(page.lead_in + page.content)))
        return replace(page, figures=tuple(number for number in document.figures if number in shown))
    try:
        async with context.clock.timeout_at(max(context.deadline, context.clock.now() + GRACE_SECONDS)):
            return replace(page, images=tuple(await loaded.conversion.pictures(numbers)))
    except TimeoutError:
        raise timed_out() from None
