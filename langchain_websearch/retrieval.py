"""The retriever and the document loader."""

from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import Field

from websearch_core import FetchError, SearchResponse, WebFetch, WebSearch
from websearch_core.tools.documents import PageLoader, search_documents

from .settings import STRICT, gather


class WebSearchRetriever(BaseRetriever):
    """One document for each result. It takes any argument of `WebSearch.search`, and `invoke` does too."""

    model_config = STRICT

    client: WebSearch = Field(default_factory=WebSearch, exclude=True)
    k: int | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**gather(type(self), settings, "options"))
        self.client.check_options(self.options)

    def _options(self, options: dict[str, Any]) -> dict[str, Any]:
        options.pop("verbose", None)  # LangChain's own
        return self.options | ({} if (k := options.pop("k", self.k)) is None else {"max_results": k}) | options

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return _documents(self.client.search(query, **self._options(options)))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return _documents(await self.client.asearch(query, **self._options(options)))


def _documents(found: SearchResponse) -> list[Document]:
    return [Document(text, metadata=metadata) for text, metadata in search_documents(found)]


class WebPageLoader(BaseLoader):
    """One document for each page, whole. A page that fails is logged and left out."""

    def __init__(self, urls: str | Iterable[str], *, client: WebFetch | None = None) -> None:
        self.urls = [urls] if isinstance(urls, str) else list(urls)
        self._loader = PageLoader(client)

    @property
    def failures(self) -> dict[str, FetchError]:
        """The URLs that the last load left out, and why."""
        return self._loader.failures

    def lazy_load(self) -> Iterator[Document]:
        return (Document(text, metadata=metadata) for text, metadata in self._loader.load(self.urls))

    def alazy_load(self) -> AsyncIterator[Document]:
        return (Document(text, metadata=metadata) async for text, metadata in self._loader.aload(self.urls))
