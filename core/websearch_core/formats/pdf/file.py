"""Opens a PDF, surveys it, and takes each page through the steps from words to Markdown."""

import gc
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import islice, pairwise

import pypdfium2
from pypdfium2 import raw

from ...errors import FetchError
from ...runtime.steps import step
from ...text.clean import one_line
from ..document import Link, Options
from .graphics import Graphics, WordFinder, mark_struck, read_annotations, watermarks
from .headings import heading_sizes, mark_headings
from .layout import body_size, find_blocks, learn_running_lines
from .lines import SOFT_HYPHEN, Font, Level, TextLine, Word, find_lines, levels_of
from .model import UNKNOWN, Bookmark, Box, Notice, PageText, Ruling, Survey, TextBlock, between
from .text_layer import TextLayer, is_tex_t1, repair_glyphs
from .writing import hyphenates, vocabulary_of, write_page

MAX_BOOKMARKS = 50_000
MAX_SURVEYED_PAGES = 7
MAX_VOCABULARY = 5000
#: PDFium keeps all that it parses, so the file is opened afresh after this many pages.
PAGES_PER_OPENING = 400
# What programs put in for want of a title: a number, a file's name, or a default.
_NO_TITLE = re.compile(
    r"[\W\d_]*|untitled\W*\d*|microsoft \w+ - .*|.*\.(?:docx?|dvi|html?|indd|pdf|qx[dp]|rtf|tex|xlsx?)", re.I
)
# A browser's file is dated when someone printed the page, which may be years after it was written.
_BROWSER = re.compile("wkhtmltopdf|chrom|mozilla|firefox|safari", re.I)
_FIGURE_CAPTION = re.compile(r"^[# ]*(?:fig(?:ure)?|chart|graph|diagram|图表?)\.? ?\d", re.I | re.M)


def survey_file(body: bytes, options: Options) -> Survey:
    with closing(open_pdf(body)) as pdf:
        words, heights = {}, {}
        for number in _sample(len(pdf)):
            if number not in options.oversized:
                with suppress(pypdfium2.PdfiumError), _text_layer(pdf, number) as layer:
                    words[number] = [word for word in layer.words() if word.font.turn == layer.turn]
                    heights[number] = layer.extent(layer.turn).bottom
        tex_t1 = is_tex_t1(word for some in words.values() for word in some)
        pages = {number: find_lines(repair_glyphs(some, tex_t1)) for number, some in words.items()}
        lines = [line for levels in pages.values() for level in levels for line in level]
        size, title = body_size(lines), _metadata(pdf, "Title")
        day = re.match(r"(?:D:)?([12]\d{3})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])", _metadata(pdf, "CreationDate"))
        return Survey(
            len(pdf),
            title="" if _NO_TITLE.fullmatch(title) else title,
            author=_metadata(pdf, "Author"),
            date="-".join(day.groups()) if day and not _BROWSER.search(_metadata(pdf, "Creator")) else "",
            notes=_numbering_note(pdf),
            bookmarks=tuple(sorted(_bookmarks(pdf), key=lambda bookmark: bookmark.page)),
            body_size=size,
            monospaced=sum(line.style.monospaced for line in lines) > 0.9 * len(lines),
            heading_sizes=heading_sizes(lines, size),
            running={} if options.whole_page else learn_running_lines(pages, heights, size, len(pdf)),
            vocabulary=frozenset(sorted(vocabulary_of(lines))[:MAX_VOCABULARY]),
            hyphenates=hyphenates(lines),
            tex_t1=tex_t1,
        )


def _sample(pages: int) -> list[int]:
    """The first page and three pairs. A chapter's running header shows only on nearby pages of the same side."""
    if pages <= MAX_SURVEYED_PAGES:
        return list(range(1, pages + 1)) if pages > 1 else []
    odd, even, late = pages // 4 | 1, pages // 2 & ~1, 3 * pages // 4
    return sorted({1, odd, odd + 2, even, even + 2, late, late + 1})


def open_pdf(body: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(body[max(body.find(b"%PDF-", 0, 2048), 0) :])
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        problem = "is encrypted and needs a password" if locked else "is damaged or incomplete"
        raise FetchError(f"The PDF {problem}, so it cannot be read.", "unreadable") from None


@contextmanager
def _text_layer(pdf: pypdfium2.PdfDocument, number: int) -> Iterator[TextLayer]:
    # A page makes thousands of objects that die with it, and looking among them for cycles takes a tenth of the time.
    collects = gc.isenabled()
    gc.disable()
    try:
        # A `step` can be skipped after running out of memory, which is pointless for a file's only page.
        with step(number) if len(pdf) > 1 else nullcontext(), closing(pdf[number - 1]) as page:
            yield TextLayer(page)
    finally:
        if collects:
            gc.enable()


def _metadata(pdf: pypdfium2.PdfDocument, key: str) -> str:
    with suppress(UnicodeError):
        return one_line(pdf.get_metadata_value(key)[:500])
    return ""


def _bookmarks(pdf: pypdfium2.PdfDocument) -> Iterator[Bookmark]:
    """Those that lead to a page of this file."""
    for entry in islice(pdf.get_toc(), MAX_BOOKMARKS):
        with suppress(UnicodeError, pypdfium2.PdfiumError):
            target, title = entry.get_dest(), one_line(entry.get_title()[:500])
            if target is None or not title or (index := target.get_index()) is None:
                continue
            mode, view = target.get_view()
            place = {raw.PDFDEST_VIEW_XYZ: 1, raw.PDFDEST_VIEW_FITH: 0, raw.PDFDEST_VIEW_FITBH: 0}.get(mode, len(view))
            y = pdf.get_page_size(index)[1] - view[place] if place < len(view) and view[place] else 0
            yield Bookmark(title, entry.level + 1, index + 1, y)


def _numbering_note(pdf: pypdfium2.PdfDocument) -> tuple[str, ...]:
    """Cross-references use the printed numbers, so say how they differ from ours if most do by the same amount."""
    printed = {}
    for index in range(len(pdf)):
        with suppress(UnicodeError):
            if (label := pdf.get_page_label(index)).isdecimal() and len(label) < 7:
                printed[index + 1] = int(label)
    for shift, count in Counter(page - label for page, label in printed.items()).most_common(1):
        if shift and count > len(pdf) / 2:
            first = next(page for page, label in printed.items() if page - label == shift)
            return (f"The page printed as {printed[first]} is page {first} here, and so on.",)
    return ()


def read_range(body: bytes, survey: Survey, numbers: range, options: Options) -> Iterator[PageText]:
    for start in range(0, len(numbers), PAGES_PER_OPENING):
        with closing(open_pdf(body)) as pdf:
            pdf.init_forms()
            for number in numbers[start : start + PAGES_PER_OPENING]:
                page = PageText(number, notices=frozenset([Notice.OVERSIZED]))
                if number not in options.oversized:
                    try:
                        with _text_layer(pdf, number) as layer:
                            page = _read_page(layer, number, survey, options.whole_page)
                    except pypdfium2.PdfiumError:
                        page = PageText(number, notices=frozenset([Notice.DAMAGED]))
                yield page
                if time.monotonic() > options.deadline:
                    return


def _read_page(layer: TextLayer, number: int, survey: Survey, whole_page: bool) -> PageText:
    graphics, words = Graphics(layer), repair_glyphs(layer.words(), survey.tex_t1)
    # The text of each direction is laid out by itself, so a stamp or a watermark stays out of the lines it crosses.
    turns = {word.font.turn for word in words}
    directions = {turn: [word for word in words if word.font.turn == turn] for turn in turns}
    finders = {turn: WordFinder(some) for turn, some in directions.items()}
    hidden = {word for turn, finder in finders.items() for word in graphics.hidden(finder, turn)}
    finder = finders.get(layer.turn) or WordFinder([])
    asides = {*directions.get(None, ()), *watermarks(finder)} - hidden
    if apart := hidden | asides:
        directions = {turn: [word for word in some if word not in apart] for turn, some in directions.items()}
        finder = WordFinder(directions.get(layer.turn, []))
    annotations, ruling = read_annotations(layer, finder), graphics.ruling(layer.turn)
    mark_struck(finder, ruling.horizontal)

    upright, turned = directions.pop(layer.turn, []) + annotations.values, list[TextBlock]()
    for turn in filter(directions.get, range(4)):
        cells, levels = _turned_cells(find_lines(directions[turn]), layer.extent(turn), (layer.turn - turn) % 4, ruling)
        upright += cells
        turned += find_blocks(levels, graphics.ruling(turn), layer.extent(turn).bottom, number, survey)[0]
    height = layer.extent(layer.turn).bottom
    blocks, running = find_blocks(find_lines(upright), ruling, height, number, survey)
    blocks = [*mark_headings(blocks, height, number, survey), *turned]
    extras = [_in_drawing_order(asides), _in_drawing_order(hidden) if whole_page else ""]
    extras.append("\n".join(f"- Comment: {comment}" for comment in dict.fromkeys(annotations.comments)))
    page = write_page(number, blocks, survey, extras)

    is_picture = graphics.is_picture(sum(len(word.text) for word in words[:100]))
    notices = {
        Notice.SCANNED: is_picture,
        Notice.FIGURE: is_picture or graphics.has_figure() or _FIGURE_CAPTION.search(page.text),
        Notice.BLANK: not (is_picture or page.text or words),
        Notice.GARBLED: UNKNOWN in page.text,
        Notice.RUNNING_LEFT_OUT: any(sum(map(str.isalpha, line.text)) > 5 for line in running),
        Notice.HIDDEN_KEPT if whole_page else Notice.HIDDEN_LEFT_OUT: hidden,
    }
    links = tuple(Link(one_line(TextLine(some).text) if some else "", url) for url, some in annotations.links)
    return replace(page, notices=frozenset(filter(notices.get, notices)), links=links)


def _turned_cells(levels: list[Level], page: Box, turns: int, ruling: Ruling) -> tuple[list[Word], list[Level]]:
    """Set upright the turned lines that stand in the cells of a grid, as headings of narrow columns do.

    Return them as words, and the other lines. The page must be turned `turns` times more to match `ruling`.
    """
    cells, others = [], []
    for line in (line for level in levels for line in level):
        x, y, width, height = line.middle, line.y - 0.3 * line.size, page.right, page.bottom
        for _ in range(turns):
            x, y, width, height = height - y, x, height, width
        sides = (between(ruling.vertical, x - 50, x), between(ruling.vertical, x, x + 50))
        if turns % 2 and all(any(wall.start < y < wall.end for wall in side[:100]) for side in sides):
            cells.append(Word(line.text, x - 2, x + 2, y, Font(line.size, line.style), line.index, spaced=True))
        else:
            others.append(line)
    return cells, levels_of(others)


def _in_drawing_order(words: set[Word]) -> str:
    """Words that have no place in the layout, as one paragraph."""
    ordered = sorted(words, key=lambda word: word.index)
    gaps = (b.spaced or not a.left - a.font.size < b.left < a.right + 0.2 * a.font.size for a, b in pairwise(ordered))
    text = "".join(" " * gap + word.text for gap, word in zip([False, *gaps], ordered, strict=False))
    return text.replace(SOFT_HYPHEN, "-")
