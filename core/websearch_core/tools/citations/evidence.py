"""What the tools showed the model, gathered by address, and how to find a quotation in it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, NamedTuple
from unicodedata import normalize
from urllib.parse import quote as percent_encode

from pydantic import BaseModel

from ...fetch.page import Page
from ...search.results import SearchResponse
from ...text.clean import visible
from ...text.markdown import GAP, PAGE_MARK, pdf_pages, rewrite_targets, without_targets
from ...text.scripts import MARKS, UNSPACED
from ...text.urls import SCHEME, canonical, clean_link, exact_address, site_of, source_id, sure_readings
from ..sources import Artifact, Record, Turn, is_artifact
from .numbers import NumberIndex


def record_of(shown: Any, translate: Callable[[Any], Any] = lambda _: None, record: Record | None = None) -> Record:
    """The record of artifacts, responses, pages, turns and other records, alone or in nested lists.

    A string is another tool's result. `translate` turns a framework's object into those, and gives None for any other.
    """
    record = record or Record()
    if isinstance(shown, Record):
        record.merge(shown.entries)
    elif isinstance(shown, Turn | str):
        record.read([Turn("tool", shown) if isinstance(shown, str) else shown])
    elif is_artifact(artifact := shown.to_artifact() if isinstance(shown, SearchResponse | Page) else shown):
        record.add_result(artifact)
    elif (translated := translate(shown)) is not None:
        record_of(translated, translate, record)
    elif isinstance(shown, Iterable) and not isinstance(shown, Mapping | BaseModel | bytes):
        for each in shown:
            record_of(each, translate, record)
    return record


@dataclass(eq=False)
class Source:
    """One page, with each search result and each part of it that a tool returned."""

    entries: list[Artifact] = field(default_factory=list)

    def best(self, name: str) -> str:
        """A field such as the title. The page itself knows better than an engine does."""
        entries = sorted(self.entries, key=lambda entry: entry["kind"] != "fetch")
        return next((str(entry[name]) for entry in entries if entry.get(name)), "")

    @cached_property
    def pages(self) -> set[int]:
        """The pages of a PDF that the tools showed."""
        contents = (_content(entry) for entry in self.entries if entry.get("paged"))
        return {page for content in contents for page, _ in pdf_pages(content) if page}

    def was_pictured(self, page: int | None) -> bool:
        """Whether the model saw it as a picture: this page of a PDF, or with no page any part of it."""
        pictures = [each for entry in self.entries for each in entry.get("pictures", ())]
        return page in pictures if page and any(pictures) else bool(pictures)

    @cached_property
    def texts(self) -> list["ShownText"]:
        """Each text that a quotation may come from, the page's own first."""
        windows = [entry for entry in self.entries if _is_window(entry)]
        others = [
            ShownText(entry[name], on_page=name == "content", paged=name == "content" and "paged" in entry)
            for name in ("content", "snippet", "title")
            for entry in self.entries
            if entry.get(name) and not (name == "content" and _is_window(entry))
        ]
        return [ShownText(_joined(windows), on_page=True, paged=any("paged" in each for each in windows)), *others]

    @cached_property
    def numbers(self) -> NumberIndex:
        """Those in its text, in its date, and in our own counts of its matches and rows."""
        counts = (str(count) for entry in self.entries for count in entry.get("counts", ()))
        return NumberIndex("\n\n".join([*(text.plain for text in self.texts), self.best("date"), *counts]))


def _is_window(entry: Artifact) -> bool:
    return entry["kind"] == "fetch" and "passages" not in entry


def _content(entry: Artifact) -> str:
    return f"{entry.get('lead_in', '')}\n{entry.get('content', '')}"


def _joined(windows: list[Artifact]) -> str:
    """The windows of a page in order, so that a quotation can run from one into the next."""
    parts, reached = [], None
    for window in sorted(windows, key=lambda window: window.get("start", 0)):
        start, content = window.get("start", 0), window.get("content", "")
        parts.append(content if start == reached else f"\n{GAP}\n{_content(window)}")
        reached = start + len(content)
    return "".join(parts)


class Evidence:
    """The sources and the addresses in a record. Two addresses may have one id, so an id only points at sources."""

    def __init__(self, record: Record) -> None:
        self._record, entries = record, record.having("url")
        self._by_key: dict[str, Source] = {}
        #: The sources under each id, and under each number that the model was shown.
        self.by_name: dict[str, set[Source]] = {}
        redirected = [entry for entry in entries if "requested_id" in entry]
        # A redirect joins two addresses only within a site. Across sites, one's words are not the other's.
        landings = {(entry["requested_id"], site_of(clean_link(entry["url"]))): entry for entry in redirected}
        for entry in entries:
            key, page = _key(entry["url"], entry["id"]), landings.get((entry["id"], site_of(clean_link(entry["url"]))))
            if not page or _key(page.get("requested_url", entry["url"]), "") != key:  # 0.2 kept only the id
                page = entry
            source = self._by_key.setdefault(_key(page["url"], page["id"]), Source())
            self._by_key[key] = source
            source.entries.append(entry)
            self.by_name.setdefault(entry["id"], set()).add(source)
        for entry in redirected:  # an address of which nothing else was shown names the page that it led to
            source, old_id = self._by_key[_key(entry["url"], entry["id"])], entry["requested_id"]
            self.by_name.setdefault(old_id, {source})
            self._by_key.setdefault(_key(entry.get("requested_url", ""), old_id), source)
        for search in record.having("numbered"):
            for number, (url, name) in enumerate(search["numbered"], 1):
                self.by_name.setdefault(str(number), set()).add(self._by_key[_key(url, name)])

    def named(self, name: str) -> Source | None:
        """The source with this id or number, if the model was shown only one under it."""
        sources = self.by_name.get(name.lower(), ())
        return next(iter(sources)) if len(sources) == 1 else None

    def at(self, url: str) -> Source | None:
        link = clean_link(url)
        return self._by_key.get(canonical(link)) if link and exact_address(link) == exact_address(url) else None

    def spelling(self, url: str) -> str:
        """An http address as it was given to the model, without its fragment. Empty if it never was."""
        spellings = self._spellings.get(exact_address(url), []) if SCHEME.match(url) else []
        if (address := url.partition("#")[0]) in spellings:
            return address
        return next((given if SCHEME.match(given) else f"https://{given}" for given in spellings), "")

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for url in dict.fromkeys(chain.from_iterable(map(sure_readings, dict.fromkeys(self._record.addresses())))):
            if address := exact_address(url):
                spellings.setdefault(address, []).append(url.partition("#")[0])
        return spellings

    @cached_property
    def labels(self) -> set[str]:
        """The ids in results of which only the text is left."""
        return {name for entry in self._record.having("labels") for name in entry["labels"]}

    @cached_property
    def short_links(self) -> dict[str, set[str]]:
        return self._record.short_links()


def _key(url: str, name: str) -> str:
    """A document of the developer's own may have no address."""
    return canonical(link) if (link := clean_link(url)) else name


def with_ids(text: str, urls: Iterable[str | None]) -> str:
    """A piece of an answer, followed by the ids of the URLs that a model's own citations give for it."""
    words = text.rstrip()
    ids = dict.fromkeys(source_id(link) for url in urls if (link := clean_link(url or "")))
    return words + "".join(f" [{name}]" for name in ids) + text[len(words) :]


# A number keeps its sign and its point, so that -3.5 is neither 3.5 nor 35.
_WORD = re.compile(
    rf"[{UNSPACED}]|(?:[a-zA-Z]++|[^\W\d_{UNSPACED}]|[{MARKS}])++|(?:(?<![\w%°])[-−](?=\d))?\d+(?:[.,]\d+)*"
)
# Once every target is `(#)`: an image, a footnote's link, or a footnote's number.
_IMAGE_OR_FOOTNOTE = re.compile(r"!\[[^\[\]]*+\]\(#\)|\[\\?\[\d++\\?\]\]\(#\)|(?<!\w)\\?\[\d{1,3}\\?\](?!\()")
_MARKUP = re.compile(r"\\(?=\W|_)|[*`]")
_OMISSION = re.compile(r"…+|\.{3,}|(?:\. ){2}\.|⋯+|\[[^\[\]]*\]")
_PASSAGE_START = re.compile(rf"^(?:\[start=\d+\]|{re.escape(GAP)})$", re.MULTILINE)
_BREAK = "ǁ"  # a letter that no quotation has, which stands where text was left out
_EDGE_WORDS = 5  # enough to make each end of a text fragment unique on most pages


class Location(NamedTuple):
    """Where a quotation stands in its source."""

    page: int | None  # of a PDF
    directive: str  # for a text fragment, which makes a browser scroll to the words; empty if that cannot work


def _plain(markdown: str) -> str:
    text = rewrite_targets(visible(markdown), lambda _: "#").replace("](<#>)", "](#)")
    return _MARKUP.sub("", without_targets(_IMAGE_OR_FOOTNOTE.sub(" ", text)))


def _words_of(plain: str) -> str:
    """One to a line, without their case."""
    return normalize("NFKC", "\n".join(_WORD.findall(plain))).casefold().replace("−", "-").replace(" ", "")


def pieces_of(quotation: str) -> list[list[str]]:
    """The runs of words between a quotation's ellipses and its editor's brackets."""
    text = re.sub(r"\[(\w)\](?=\w)|(?<=\w)\[\w{1,3}\]", lambda match: match[1] or "", _plain(quotation))  # [T]he cup[s]
    return [words.split("\n") for piece in _OMISSION.split(text) if (words := _words_of(piece))]


class ShownText:
    """A text that can be searched word by word. `on_page` says that it is the page's own, not an engine's summary."""

    def __init__(self, content: str, on_page: bool, paged: bool) -> None:
        self._on_page = on_page
        content = _PASSAGE_START.sub(_BREAK, content)
        before, *rest = PAGE_MARK.split(content) if paged else [content]
        texts = [_plain(text) for text in (before, *rest[1::2])]
        self.plain = "".join(texts)
        self._pages = [None, *map(int, rest[::2])]
        self._page_ends = list(accumulate(map(len, texts)))

    @cached_property
    def _words(self) -> str:
        return f"\n{_words_of(self.plain)}\n"

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return list(map(re.Match.span, _WORD.finditer(self.plain)))

    def find(self, pieces: list[list[str]]) -> Location | None:
        """Where the first piece is, if all of them are there in order."""
        starts, reached = [], 0
        for piece in pieces:
            if (start := self._words.find(wanted := "\n".join(["", *piece, ""]), reached)) < 0:
                return None
            starts.append(start)
            reached = start + len(wanted) - 1
        first = self._words.count("\n", 0, starts[0])
        start, end = self._spans[first][0], self._spans[first + len(pieces[0]) - 1][1]
        page = self._pages[bisect_right(self._page_ends, start)]
        return Location(page, _directive(self.plain[start:end]) if self._on_page else "")


def _directive(words: str) -> str:
    """A short run of words whole, and a long one by its two ends. Neither end may cross a line or a table's cell."""
    blocks = [block.strip(" #>-").split() for block in re.split(r"[\n|]", words)]
    first, last = blocks[0], blocks[-1]
    whole = len(blocks) == 1 and len(first) <= 2 * _EDGE_WORDS
    ends = [first] if whole else [first[:_EDGE_WORDS], last[-_EDGE_WORDS:]]
    return "text=" + ",".join(percent_encode(" ".join(end), safe="").replace("-", "%2D") for end in ends)
