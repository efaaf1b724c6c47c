"""Finds an article that a page carries as data, for when the page itself shows too little."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Document as Page

from ...text.clean import strip_html
from ...text.data import dig, load_json
from .json_ld import subjects
from .own_text import first_lines, size
from .page_data import page_data
from .rich_text import as_html
from .walls import is_shell

_LITTLE_BYTES = 1500  # of text on the page, outside its frame
_SHORTEST_BYTES = 120
_BODY = re.compile(
    r"(?:article|post|story|page|main|full|rich|raw|rendered)?_?(?:body|content|text|html|markdown|md|blocks|paragraphs)"
    r"_?(?:html|text|markdown|md|raw|rendered|blocks)?|rendered|article|story",
    re.IGNORECASE,
)
_OTHER_DATA = re.compile(
    r"related|recommend|comment|repl(?:y|ies)|review(?<!preview)|i18n|messages|translation|locales|cookie|consent|legal"
    r"|disclaimer|footer|^nav|menu|sidebar|banner|modal|popup|^(?:next|prev(?:ious)?)_?(?:post|article|story)?$|notfound|error",
    re.IGNORECASE,
)
_CODE = re.compile(r"[{};=]")
_NOTE = "The page shows little without JavaScript, so the article was taken from {}. A browser may show more."


class EmbeddedArticle(NamedTuple):
    """An article as an HTML fragment, and the note that tells a model where it came from."""

    html: str
    note: str


class _Candidate(NamedTuple):
    title: str
    html: str
    #: Its text without spaces or punctuation.
    letters: str
    #: Whether it is an entry in a list.
    is_listed: bool = False


def embedded_article(page: Page) -> EmbeddedArticle | None:
    """Return the article in the page's data, if the page shows less than half as much. The page is not changed."""
    if (lines := first_lines(page, _LITTLE_BYTES)) is None:
        return None
    shown = _letters("".join(line.text for line in lines))
    declared = (_candidate(thing, dig(thing, "articleBody", "text")) for thing in subjects(page))
    sources = {
        "its structured data (JSON-LD)": max(filter(None, declared), key=_length, default=None),
        "the data that its scripts would show": _choose(page, [line.text for line in lines]),
    }
    found = [(article, source) for source, article in sources.items() if article and _length(article) > 2 * size(shown)]
    if not found:
        return None
    # JSON-LD has no headings or links, so it must be clearly longer to win.
    article, source = max(found, key=lambda pair: _length(pair[0]) * (0.8 if "JSON-LD" in pair[1] else 1))
    has_title = "<h1" in article.html or (_letters(article.title) in shown and not is_shell(page))
    heading = f"<h1>{html.escape(article.title)}</h1>" if article.title and not has_title else ""
    return EmbeddedArticle(heading + article.html, _NOTE.format(source))


def _choose(page: Page, shown: list[str]) -> _Candidate | None:
    """Data holds other articles too. The page's own has its title, or its opening, or is the only one in a shell."""
    candidates = list(_candidates(list(page_data(page))))
    titles = [
        _letters(each.attr("content") or each.text) for each in page.select("title, h1, meta[property='og:title']")[:5]
    ]
    openings = [letters[:60] for text in shown if size(letters := _letters(text)) >= 60]

    def is_titled(candidate: _Candidate) -> bool:
        return size(title := _letters(candidate.title)) >= 8 and any(
            each.startswith(title) or each.endswith(title) for each in titles
        )

    alone = [each for each in candidates if not each.is_listed or len(candidates) == 1]
    continued = [each for each in alone if any(opening in each.letters for opening in openings)]
    own = list(filter(is_titled, candidates)) or continued or (alone if is_shell(page) else [])
    return max(own, key=_length, default=None)


def _candidates(data: list[Any]) -> Iterator[_Candidate]:
    """Walk the data. Each value comes with the nearest object that has a title, and whether a list holds it."""
    stack: list[tuple[Any, Any, bool]] = [(value, None, False) for value in data]
    seen: dict[int, Any] = {}  # data may refer to a value many times; holding each keeps its id its own
    while stack:
        value, owner, is_listed = stack.pop()
        if isinstance(value, str) and value.startswith(('{"', '[{"')) and id(value) not in seen:
            seen[id(value)] = value
            value = load_json(value)
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, list):
            is_element = value[:1] == ["$"]
            if is_element and value[1:2] == ["article"] and (found := _candidate(owner, value, is_listed)):
                yield found
            else:
                is_listed |= sum(isinstance(item, dict) and bool(_title(item)) for item in value) > 1
                stack += ((item, owner, is_listed) for item in value)
            continue
        owner = value if _title(value) else owner
        for name, inner in value.items():
            if _OTHER_DATA.search(name[:100]) or id(inner) in seen:
                continue
            if _BODY.fullmatch(name) and _is_body(inner) and (found := _candidate(owner, inner, is_listed)):
                seen[id(inner)] = inner
                yield found
            else:
                stack.append((inner, owner, is_listed))


def _is_body(value: Any) -> bool:
    """An object with a title is the article's record, and a list of such is a list of articles."""
    if isinstance(value, str):
        return not value.startswith(('{"', '[{"'))
    return isinstance(value, dict | list) and not _title(value[0] if isinstance(value, list) and value else value)


def _candidate(owner: Any, body: Any, is_listed: bool = False) -> _Candidate | None:
    markup = as_html(body)
    text = strip_html(markup)
    is_prose = (" " in text or not text.isascii()) and (len(_CODE.findall(text)) < len(text) / 30 or "<pre" in markup)
    letters = _letters(text)
    return (
        _Candidate(_title(owner), markup, letters, is_listed) if is_prose and size(letters) >= _SHORTEST_BYTES else None
    )


def _title(record: Any) -> str:
    title = dig(record, "headline", "title.rendered", "title", "frontmatter.title")
    return html.unescape(title[:300]) if isinstance(title, str) else ""


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()


def _length(candidate: _Candidate) -> int:
    return size(candidate.letters)
