"""Search results and pages as documents, for the retrievers and loaders of both frameworks."""

import asyncio
import functools
import logging
import re
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import FetchError
from ..fetch.client import WebFetch
from ..runtime import loop
from ..search.results import SearchResponse

log = logging.getLogger("websearch_core")
_AT_ONCE = 16


class Document(NamedTuple):
    text: str
    metadata: dict[str, Any]  # flat, since vector stores take no lists


def search_documents(found: SearchResponse) -> list[Document]:
    return [
        Document(
            result.content or result.snippet or result.title,
            {
                "source": result.url,
                "title": result.title,
                "date": result.date,
                "site_name": result.site_name,
                "rank": rank,
                "query": found.query,
                "provider": result.provider,
                "providers_tried": ",".join(found.providers_tried),
                "notes": " ".join(filter(None, [*found.notes, result.content_error])),
            },
        )
        for rank, result in enumerate(found, 1)
    ]


class PageLoader:
    """Loads whole pages, several at a time and in order. One that fails is logged and kept in `failures`."""

    def __init__(self, client: WebFetch | None) -> None:
        self._client = client or WebFetch()
        self.failures: dict[str, FetchError] = {}

    def load(self, urls: str | Iterable[str]) -> Iterator[Document]:
        for job in self._jobs(urls):
            yield from loop.run(job)

    async def aload(self, urls: str | Iterable[str]) -> AsyncIterator[Document]:
        for job in self._jobs(urls):
            for document in await loop.arun(job):
                yield document

    def _jobs(self, urls: str | Iterable[str]) -> list[loop.Job[list[Document]]]:
        self.failures = {}
        links = [urls] if isinstance(urls, str) else list(urls)
        return [functools.partial(self._load_all, links[at : at + _AT_ONCE]) for at in range(0, len(links), _AT_ONCE)]

    async def _load_all(self, urls: list[str], emit: loop.Emit) -> list[Document]:
        return [document for document in await asyncio.gather(*(self._load(url, emit) for url in urls)) if document]

    async def _load(self, url: str, emit: loop.Emit) -> Document | None:
        try:
            page = await self._client.afetch(url, max_chars=sys.maxsize)
        except FetchError as error:
            self.failures[url] = error
            log.warning("%r was not loaded: %s", re.sub(r"[^/]*@|\?.*", "", str(url))[:200], error)  # without secrets
            return None
        metadata = {"source": page.url, "title": page.title, "kind": page.kind, "reader": page.reader}
        return Document(page.content, metadata | {"notes": " ".join(page.notes)})
