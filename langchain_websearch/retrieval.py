"""The retriever, the document loader, and the framework's own models as a `reranker=`."""

import uuid
from collections.abc import AsyncIterator, Iterable, Iterator
from functools import partial
from typing import Any

from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from pydantic import BaseModel, Field

from websearch_core import SearchResponse, WebFetch, WebSearch
from websearch_core.passages.rerank import by_order, by_similarity
from websearch_core.tools import ToolSettings, documents
from websearch_core.tools.documents import LoadReport, PageLoader


def gather(model: type[BaseModel], settings: dict[str, Any], field: str) -> dict[str, Any]:
    """Move the settings that are not fields of the model, the search arguments, into one field."""
    others = {name: value for name, value in settings.items() if name not in model.model_fields}
    return {name: settings[name] for name in settings.keys() - others} | {field: settings.get(field, {}) | others}


class WebSearchRetriever(BaseRetriever):
    """One document for each result. It raises `SearchError` if no engine answers.

    Args:
        reranker: As in `ToolSettings`.
        **settings: `client` (a `WebSearch`), `k`, and any argument of `WebSearch.search`. `invoke` takes those too.
    """

    model_config = ToolSettings.model_config

    client: WebSearch = Field(default_factory=WebSearch, exclude=True)
    k: int | None = None
    options: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, *, reranker: Any = None, **settings: Any) -> None:
        super().__init__(**gather(type(self), settings, "options"))
        self.client = documents.searcher(self.client, as_reranker(reranker), self.options)

    def _options(self, options: dict[str, Any]) -> dict[str, Any]:
        options.pop("verbose", None)  # LangChain's own
        return self.options | ({} if (k := options.pop("k", self.k)) is None else {"max_results": k}) | options

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        return _documents(self.client.search(query, **self._options(options)))

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **options: Any) -> list[Document]:
        return _documents(await self.client.asearch(query, **self._options(options)))


class _ResultMetadata(dict[str, Any]):
    """A result's metadata, which equals another's whatever the query and the rank.

    `MultiQueryRetriever` drops a repeat only if the whole documents are equal. A subclass of `Document` could say so
    too, but LangChain's serializer and LangGraph's checkpoints restore only the classes that they know.
    """

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _ResultMetadata):
            return super().__eq__(other)
        return documents.without_bookkeeping(self) == documents.without_bookkeeping(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _documents(found: SearchResponse) -> list[Document]:
    results = list(map(_document, documents.search_documents(found)))
    for result in results:
        result.metadata = _ResultMetadata(result.metadata)  # the constructor would copy it into a plain dict
    return results


def _document(document: documents.IndexDocument) -> Document:
    return Document(document.text, id=document.id, metadata=document.metadata)


def content_key(document: Document) -> str:
    """A `key_encoder` for LangChain's `index`: a UUID from a chunk's text and metadata, without the bookkeeping.

    Args:
        document: The chunk.
    """
    return str(uuid.UUID(documents.content_hash(document.page_content, document.metadata)[:32]))


class WebPageLoader(BaseLoader, LoadReport):
    """One document for each page, whole. A page that fails is logged and left out; if all do, it raises.

    Args:
        urls: The addresses.
        client: The `WebFetch`; by default one from the environment.
        crawl: Load the site under each URL. A limit such as `max_pages` holds for each.
        split_pages: Give one document for each page of a PDF (the default), and not one for the file.
        **options: Any argument of `WebFetch.fetch_many`, or with `crawl` of `WebFetch.crawl`.
    """

    def __init__(
        self,
        urls: str | Iterable[str],
        *,
        client: WebFetch | None = None,
        crawl: bool = False,
        split_pages: bool = True,
        **options: Any,
    ) -> None:
        self.urls = documents.url_list(urls)
        self._loader = PageLoader(client, crawl, split_pages, options)

    def lazy_load(self) -> Iterator[Document]:
        return (_document(document) for document in self._loader.load(self.urls))

    def alazy_load(self) -> AsyncIterator[Document]:
        return (_document(document) async for document in self._loader.aload(self.urls))


def as_reranker(model: Any) -> Any:
    """A LangChain model as a scoring function. Its async client may belong to another loop, so it runs on a thread."""
    is_model = isinstance(model, Embeddings | BaseDocumentCompressor | BaseCrossEncoder)
    return partial(_scores, model) if is_model else model


def _scores(model: Embeddings | BaseDocumentCompressor | BaseCrossEncoder, query: str, passages: list[str]) -> Any:
    if isinstance(model, Embeddings):
        return by_similarity(model.embed_query(query), model.embed_documents(passages))
    if isinstance(model, BaseCrossEncoder):
        return model.score([(query, passage) for passage in passages])
    # A compressor may rewrite a document's text or its metadata, so either serves to tell which one it was.
    kept = model.compress_documents([Document(text, metadata={"at": at}) for at, text in enumerate(passages)], query)
    indexes = (each.metadata["at"] if "at" in each.metadata else passages.index(each.page_content) for each in kept)
    return by_order(indexes, len(passages))
