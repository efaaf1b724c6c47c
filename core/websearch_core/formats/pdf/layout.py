"""Asks liteparse where each page's tables are."""

from contextlib import suppress

from liteparse import AnnotationRect, LiteParse, ParsedPage, ParseError

from .model import Box, Grid, Page


def add_layout(body: bytes, pages: list[Page]) -> None:
    """Fill in `grids`. A page that liteparse fails on gets none, and keeps its text."""
    by_number = {page.number: page for page in pages}
    with suppress(ParseError):
        for layout in _parser(pages).parse(body).pages:
            _add(by_number[layout.page_num], layout)


def _parser(pages: list[Page]) -> LiteParse:
    return LiteParse(
        ocr_enabled=False,  # or it would download a model
        target_pages=",".join(str(page.number) for page in pages),
        max_pages=pages[-1].number,  # or it would stop at 1,000
        extract_blocks=True,
        extract_links=False,
        keep_headers_footers=True,
        image_mode="off",
        continue_on_page_error=True,
        quiet=True,
    )


def _add(page: Page, layout: ParsedPage) -> None:
    for block in layout.blocks or []:
        if block.kind == "table" and block.bbox:
            rows = filter(None, [block.header, *(block.rows or [])])
            cells = [[_box(cell.bbox) if cell.bbox else None for cell in row] for row in rows]
            page.grids.append(Grid(_box(block.bbox), cells))


def _box(rect: AnnotationRect) -> Box:
    return Box(rect.x, rect.y, rect.x + rect.width, rect.y + rect.height)
