"""Parses HTML without holding up other threads, and in time that grows only with its length."""

import re
import time

from turbohtml import Document, IncrementalParser

from ..document import check_deadline

# The parser holds the GIL, so it gets the page in pieces and other threads run in between.
_PIECE = 32_768
# Past its depth limit of 512, turbohtml takes quadratic time over formatting tags. It does not report its depth, so
# the sign is that pieces take this many CPU seconds, twenty times what dense markup needs.
_SLOW = 0.02
_FORMATTING_TAG = re.compile(r"</?(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.IGNORECASE)


def parse(html: str, deadline: float | None = None) -> Document:
    """Parse a page. If it bogs the parser down, parse the rest afresh and without links and emphasis."""
    parser = IncrementalParser(positions=False)
    slow_pieces = 0
    for start in range(0, len(html), _PIECE):
        check_deadline(deadline)
        began = time.thread_time()
        parser.feed(html[start : start + _PIECE])
        slow_pieces += time.thread_time() - began > _SLOW
        if slow_pieces == 3:
            cut = max(html.find("<", start + _PIECE), start + _PIECE)
            parser.feed(html[start + _PIECE : cut])
            return _join(parser.close(), parse(_without_formatting(html, cut), deadline))
    return parser.close()


def _without_formatting(html: str, start: int) -> str:
    return "".join(_FORMATTING_TAG.sub("<wbr", html[at : at + _PIECE]) for at in range(start, len(html), _PIECE))


def _join(page: Document, rest: Document) -> Document:
    if (body := page.find("body")) and (more := rest.find("body")):
        more.tag = "div"
        body.append(more)
    return page
