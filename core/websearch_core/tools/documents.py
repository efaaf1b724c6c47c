"""Search results and pages as documents, and the loading behind both frameworks' loaders."""

import contextlib
import hashlib
import inspect
import json
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..errors import FetchError
from ..fetch.batch import Change, Crawl, PageStream, Report
from ..fetch.client import WebFetch
from ..fetch.page import Page
from ..search.client import WebSearch, with_reranker
from ..search.results import Result, SearchResponse
from ..text.markdown import pdf_pages, plain_words
from ..text.typed import flag, suggestion
from ..text.urls import canonical, clean_link, source_id
from ..version import ARTIFACT_VERSION
from .base import WRONG_RERANKER

#: Metadata that says how a text was got. It can differ between two loads of the same text.
_BOOKKEEPING = frozenset({"rank", "query", "provider", "providers_tried", "kind", "reader", "notes"})


class IndexDocument(NamedTuple):
    """A text for a vector store, in no framework's terms."""

    id: str  # a UUID, the same in every run
    text: str
    metadata: dict[str, Any]  # flat, since vector stores take no lists


def searcher(client: WebSearch | None, reranker: Any, options: dict[str, Any]) -> WebSearch:
    """The client behind a retriever, once its settings are checked."""
    if not (reranker is None or callable(reranker)):
        raise TypeError(WRONG_RERANKER)
    (client := client or WebSearch()).check_options(options)
    return client if reranker is None else with_reranker(client, reranker)


def search_documents(found: SearchResponse) -> list[IndexDocument]:
    return [_result_document(found, result, rank) for rank, result in enumerate(found, 1)]


def _result_document(found: SearchResponse, result: Result, rank: int) -> IndexDocument:
    metadata = {
        "source": result.url,
        "title": result.title,
        "date": result.date,
        "author": result.author,
        "citation_id": source_id(result.url),
        "site_name": result.site_name,
        "rank": rank,
        "query": found.query,
        "provider": result.provider,
        "providers_tried": ",".join(found.providers_tried),
        "notes": " ".join(filter(None, [*found.notes, result.content_error])),
    }
    sizes: Counter[int] = Counter()
    for number, words in pdf_pages(result.content):
        if number:
            sizes[number] += len(words)
    if sizes:
        metadata |= {"page": sizes.most_common(1)[0][0], "pages": ",".join(map(str, sizes))}
    text = plain_words(result.content).strip() or result.snippet or result.title
    # Its id differs from the whole page's, so that a snippet never replaces the page in a store.
    return IndexDocument(_uuid(result.url, "result"), text, metadata)


def page_documents(page: Page, split_pages: bool, partial: bool) -> list[IndexDocument]:
    """One document, or with `split_pages` one for each page of a PDF that has text."""
    metadata = {
        "source": page.url,
        "title": page.title,
        "date": page.date,
        "author": page.author,
        "language": page.language,
        "citation_id": page.id,
        "kind": page.kind,
        "reader": page.reader,
        "notes": " ".join(page.notes),
        **({"partial": True} if partial else {}),
    }
    parts = pdf_pages(page.content) if split_pages and page.pages else []
    if not parts or parts[0][0] is None:  # a PDF's text opens with a page mark
        return [IndexDocument(_uuid(page.url, ""), page.content, metadata)]
    return [
        IndexDocument(_uuid(page.url, f"page={number}"), text, metadata | {"page": number}) for number, text in parts
    ]


def without_bookkeeping(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if name not in _BOOKKEEPING}


def content_hash(text: str, metadata: Mapping[str, Any]) -> str:
    """Changes with the text and with what is known of its source, but not with the bookkeeping."""
    facts = sorted((name, str(value)) for name, value in without_bookkeeping(metadata).items())
    return hashlib.sha256(json.dumps([text, facts]).encode()).hexdigest()


def _identity(url: str) -> str:
    return canonical(clean_link(url) or url)


def _uuid(url: str, part: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{_identity(url)} {part}"))


def as_artifact(*documents: tuple[str, Mapping[str, Any]], numbered: bool = False) -> dict[str, Any]:
    """Texts with their metadata as the results of one search, which is how `cite` reads them."""
    results = []
    for number, (text, metadata) in enumerate(documents, 1):
        url = str(metadata.get("source", ""))
        # A search result's passages may come from several pages, and `page` is only the main one.
        mark = f"<!-- page {metadata['page']} -->\n" if metadata.get("page") and "rank" not in metadata else ""
        name = metadata.get("citation_id") or (source_id(link) if (link := clean_link(url)) else f"{url} {number}")
        fields = {field: metadata.get(field, "") for field in ("title", "date")}
        results.append({"id": name, "url": url, "content": mark + text, **fields})
    style = "numbered" if numbered else "ids"
    return {"kind": "search", "version": ARTIFACT_VERSION, "style": style, "results": results}


class PageLoader:
    """The work behind each framework's loader. It keeps a report of what the last load left out."""

    def __init__(self, client: WebFetch | None, crawl: bool, split_pages: bool, options: dict[str, Any]) -> None:
        """`options` are the keywords of `WebFetch.crawl`, or without `crawl` those of `WebFetch.fetch_many`."""
        self._client, self._options = client or WebFetch(), options
        self._crawl, self._split_pages = flag("crawl", crawl), flag("split_pages", split_pages)
        _check_options(options, self._crawl)
        self.report = Report()
        self._loaded: set[str] = set()

    def load(self, urls: str | Iterable[str]) -> Iterator[IndexDocument]:
        loaded: set[str] = set()
        for url, pages in self._streams(urls, loaded):
            with self._reporting(url, pages):
                for page in pages:
                    yield from self._documents(page, pages, loaded)

    async def aload(self, urls: str | Iterable[str]) -> AsyncIterator[IndexDocument]:
        loaded: set[str] = set()
        for url, pages in self._streams(urls, loaded):
            with self._reporting(url, pages):
                async for page in pages:
                    for document in self._documents(page, pages, loaded):
                        yield document

    def _streams(self, urls: str | Iterable[str], loaded: set[str]) -> Iterator[tuple[str, PageStream]]:
        """One stream of pages for the whole list, or a crawl for each URL in it. Raises if they gave no page."""
        self.report, self._loaded = Report(), loaded
        links = url_list(urls)
        if not self._crawl:
            yield "", self._client.fetch_many(links, **self._options)
        for url in links if self._crawl else ():
            try:
                yield url, self._client.crawl(url, **self._options)
            except FetchError as error:
                self.report.failures[url] = error
        if links and not loaded:  # an index would take an empty load to mean that every page has gone
            first, *others = self.report.failures.values()
            more = f" The loader's failures list {len(others)} more." if others else ""
            retryable = any(error.retryable for error in (first, *others))
            raise FetchError(f"No page could be loaded. {first}{more}", first.reason, retryable, status=first.status)

    @contextlib.contextmanager
    def _reporting(self, url: str, pages: PageStream) -> Iterator[None]:
        try:
            with pages:
                yield
        except FetchError as error:  # a crawl that got no page, which must not lose the other crawls
            self.report.failures[url] = error
        finally:
            self.report.failures |= pages.failures
            self.report.partial |= pages.partial
            if isinstance(pages, Crawl):
                self.report.skipped |= pages.skipped
                self.report.notes += pages.notes
                self.report.changes |= pages.changes

    def _documents(self, page: Page, pages: PageStream, loaded: set[str]) -> list[IndexDocument]:
        if self._crawl and _identity(page.url) in loaded:  # two crawls can overlap
            return []
        loaded.add(_identity(page.url))
        return page_documents(page, self._split_pages, partial=page.url in pages.partial)

    def recheck(self, urls: str | Iterable[str]) -> PageStream:
        """Ask again for those of the URLs that the last load neither gave nor chose to skip."""
        known = self._loaded | set(map(_identity, self.report.skipped))
        missing = [url for url in dict.fromkeys(url_list(urls)) if _identity(url) not in known]
        options = {name: value for name, value in self._options.items() if name in ("concurrency", "timeout")}
        return self._client.fetch_many(missing, **options)

    def gone(self, rechecked: dict[str, FetchError]) -> list[str]:
        """The URLs that the last load, or the failures of `recheck`, show to be no more."""
        denied = (url for url, error in (self.report.failures | rechecked).items() if error.status in (404, 410))
        left = (url for url, change in self.report.changes.items() if change in ("gone", "moved"))
        return list(dict.fromkeys([*denied, *left]))


class LoadReport:
    """What a framework's loader tells of its last load."""

    _loader: PageLoader

    @property
    def failures(self) -> dict[str, FetchError]:
        """The URLs that could not be read, and why."""
        return self._loader.report.failures

    @property
    def partial(self) -> dict[str, str]:
        """The pages that were read only in part, and their notes."""
        return self._loader.report.partial

    @property
    def skipped(self) -> dict[str, str]:
        """The URLs that a crawl chose not to read, and why."""
        return self._loader.report.skipped

    @property
    def notes(self) -> list[str]:
        """What else bears on a crawl's result, such as that a limit ended it."""
        return self._loader.report.notes

    @property
    def changes(self) -> dict[str, Change]:
        """After a crawl by a client with a store: which pages are new, changed, unchanged, moved or gone."""
        return self._loader.report.changes

    def gone(self, urls: str | Iterable[str] = ()) -> list[str]:
        """The pages to delete from an index: those that answer 404 or 410, or that a crawl found moved for good.

        A page that the last load missed for any other cause, such as an outage or a limit, may still exist.

        Args:
            urls: More pages to ask the site about, such as all that the index has. Those just loaded cost no request.
        """
        for _ in (pages := self._loader.recheck(urls)):
            pass
        return self._loader.gone(pages.failures)

    async def agone(self, urls: str | Iterable[str] = ()) -> list[str]:
        """Like `gone`."""
        async for _ in (pages := self._loader.recheck(urls)):
            pass
        return self._loader.gone(pages.failures)


def url_list(urls: str | Iterable[str]) -> list[str]:
    return [urls] if isinstance(urls, str) else list(urls)


def _check_options(options: dict[str, Any], crawl: bool) -> None:
    of_crawl, of_list = (list(inspect.signature(each).parameters)[2:] for each in (WebFetch.crawl, WebFetch.fetch_many))
    for name in options:
        if name not in of_crawl:
            hint = suggestion(name, of_crawl) or " Limits and policy go to client=WebFetch(...)."
            raise ValueError(f"Unknown setting {name!r}.{hint}")
        if not crawl and name not in of_list:
            raise ValueError(f"{name} needs crawl=True")
