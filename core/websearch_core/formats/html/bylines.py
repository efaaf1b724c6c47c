"""The date and the author that a page gives in its body: in marked elements, or in the short lines at its title."""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document as Page
from turbohtml import Element, Node, Text

from .own_text import size

# What has dates and authors of its own.
_ELSEWHERE = re.compile(
    r"(?:^|[-_ ])(?:comments?|related|recent|latest|popular|recommend\w*|reviews?|testimonials?|teaser)(?:[-_ ]|$)",
    re.IGNORECASE,
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?<![\d-])(?:(?:19|20)\d\d ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|{_MONTH} {_DAY},? \d{{4}}|{_DAY} {_MONTH},? \d{{4}})",
    re.IGNORECASE,
)
_CHANGED = re.compile(r"updated|modified|edited|revised|reviewed|更新|修改|编辑于", re.IGNORECASE)
_OTHER_DAY = re.compile(
    r"joined|since|until|deadline|ends|starts|due|when|expir|deliver|\d ?[–-] ?\d\d?,? [a-z]|注册|截止|[至到]",
    re.IGNORECASE,
)
_BY = re.compile(
    r"(?:^|[|·•—–] ?|\s(?=作者|记者))(?:(?:(?:written|posted|started|published|words) )?by\b:?|authors?(?::|$)"
    r"|(?:本文)?(?:作者|记者|撰文)(?: ?[:：]|$| )|文 ?[/|｜：])\s*(.*)",
    re.IGNORECASE,
)
_AUTHOR_CLASS = re.compile(r"author(?:s|[-_]*name|[-_]*link)?(?:$| |__[a-z\d]{5}$)|username", re.IGNORECASE)
_AUTHOR_LINK = re.compile(
    r"/(?:authors?|members?|users?|u|staff)[/-](?!log|sign|regist)[^/]|viewprofile|action=profile"
)
_END_OF_NAME = re.compile(
    rf"\s*(?:[|·•—–»]| - | on | in |来源|时间|日期|发布|编辑|浏览|阅读|点击|{_DATE.pattern}).*", re.IGNORECASE
)
_SENTENCE_BYTES, _MOST_NODES = 160, 500
_LINES_BEFORE, _LINES_AFTER = 4, 25


class Byline:
    """The lines around a page's title, up to where its text or its first section begins."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._lines: list[tuple[str, Element]] = []
        if (title := _title(page)) is not None:
            before = list(islice(_lines(title.preceding, title.text), _LINES_BEFORE))
            self._lines = [*islice(_lines(title.following, title.text), _LINES_AFTER), ("", title), *reversed(before)]

    def dates(self, changed: bool) -> Iterator[str]:
        """Those of publication, or with `changed`, those that are labelled as of a change."""
        for element in () if changed else self._marked("[itemprop~=datePublished], time[pubdate], .dt-published"):
            yield element.attr("content") or element.attr("datetime") or element.text
        label = ""
        for text, element in self._lines:
            found, exact = _DATE.search(text), (element.closest("time") or element).attr("datetime")
            words = label + " " + (text[: found.start()] if found else text)
            is_dateline = exact or (found and size(text) - size(found[0]) < 80)
            if is_dateline and bool(_CHANGED.search(words)) == changed and not _OTHER_DAY.search(words):
                yield from (exact or "", found[0] if found else "")
            label = text if len(text) < 20 and not found else ""
        times = [] if changed else self._page.select("article time[datetime], main time[datetime]")
        if len(times) == 1 and not _is_elsewhere(times[0]):
            yield times[0].attr("datetime") or ""

    def authors(self) -> Iterator[str]:
        announced = False
        for text, element in self._lines:
            by = _BY.search(text)
            name = _END_OF_NAME.sub("", by[1] if by else text)
            if (by or announced or _is_author(element)) and _looks_like_a_name(name):
                yield name
            announced = bool(by and not by[1])
        for element in self._marked("[itemprop~=author], a[rel~=author]"):
            named = element.select_one("[itemprop=name]") or element
            yield named.attr("content") or next(iter(named.stripped_strings), "")

    def _marked(self, selector: str) -> list[Element]:
        """The first match, unless it is one in a list of articles."""
        found = [element for element in self._page.select(selector)[:3] if not _is_elsewhere(element)][:1]
        is_entry = any(each.closest("article:has(:is(h2, h3) a):not(:has(h1))") is not None for each in found)
        return [] if is_entry else found


def _title(page: Page) -> Element | None:
    """The heading that the <title> repeats, or else the first of the highest rank."""
    declared = " ".join(named.text[:300].split()) if (named := page.select_one("title")) is not None else ""
    for selector in ("h1", "h2, h3, [class*=title]"):
        for heading in page.select(selector)[:30]:
            text = " ".join(heading.text[:300].split())
            if size(text) >= 12 and 3 * len(text) > len(declared) and text in declared and len(heading) < 10:
                return heading
    return page.select_one("main h1, article h1") or page.select_one("h1")


def _lines(nodes: Iterator[Node], title: str) -> Iterator[tuple[str, Element]]:
    """One sentence may be a subtitle, and so may one heading that comes at once."""
    sentences = lines = 0
    for node in islice(nodes, _MOST_NODES):
        if not isinstance(node, Text) or not (text := node.data.strip()) or not isinstance(node.parent, Element):
            continue
        lines += 1
        sentences += size(text) > _SENTENCE_BYTES and node.parent.tag not in ("script", "style")
        if sentences > 1 or (lines > 2 and node.parent.closest("h1, h2") is not None):
            return
        if _is_headline(node.parent, text) and text not in title:
            return  # this is a list, and what follows is about its first entry
        if size(text) <= _SENTENCE_BYTES and node.parent.closest("script, style, nav, select") is None:
            yield " ".join(text.split()), node.parent


def _is_headline(element: Element, text: str) -> bool:
    is_linked = size(text) > 20 and element.closest("a[href]:not([href^='#'])") is not None
    return is_linked and (size(text) > 45 or element.closest("h2, h3, h4") is not None)


def _names(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"[:300].strip()


def _is_elsewhere(element: Element) -> bool:
    if element.closest("[itemtype$=Comment], [itemtype$=Answer], [itemtype$=Review]") is not None:
        return True
    boxes = (above for above in islice(element.ancestors, 6) if isinstance(above, Element))
    return any(box.tag not in ("body", "html", "article", "main") and _ELSEWHERE.search(_names(box)) for box in boxes)


def _is_author(element: Element) -> bool:
    link = element.closest("a")
    holders = [holder for holder in (element, link, element.parent) if isinstance(holder, Element)]
    return any(
        _AUTHOR_CLASS.search(_names(holder)) or _AUTHOR_LINK.search(holder.attr("href") or "") for holder in holders
    )


def _looks_like_a_name(text: str) -> bool:
    """Several words in lower case are a phrase, as in "By signing up you agree"."""
    words = text.split()
    if len(words) == 1:
        return size(text) > 2 and not any(mark in text for mark in "，。：:")
    return 0 < len(text.partition(",")[0].split()) <= 6 and 2 * sum(word.islower() for word in words) < len(words)
