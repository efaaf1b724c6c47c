"""The retriever, the reader, and the framework's own models as a `reranker=`."""

import hashlib
from collections.abc import Iterable
from functools import partial
from typing import Any

from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.bridge.pydantic import Field, PrivateAttr
from llama_index.core.callbacks import CallbackManager
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.readers.base import BasePydanticReader
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import Document, NodeWithScore, QueryBundle, TextNode

from websearch_core import SearchResponse, WebFetch, WebSearch
from websearch_core.passages.rerank import by_order, by_similarity
from websearch_core.tools import documents
from websearch_core.tools.documents import LoadReport, PageLoader

_FOR_THE_MODEL = ("citation_id", "title", "source", "date", "author", "page", "pages", "partial")
_FOR_EMBEDDING = ("title",)
_MAX_SHOWN = 150  # in bytes; a splitter takes what is shown out of every chunk, and fails if no room is left


class _ResultNode(TextNode):
    """A search result. Fusion tells nodes apart by hash, and a page has another snippet and rank for each query."""

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.id_.encode()).hexdigest()


class _PageDocument(Document):
    """A loaded page. Its hash leaves out how it was read, so that ingestion skips a page that has not changed."""

    @property
    def hash(self) -> str:
        return documents.content_hash(self.text, self.metadata)


def _node_fields(document: documents.IndexDocument) -> dict[str, Any]:
    short = {name for name, value in document.metadata.items() if value and len(str(value).encode()) <= _MAX_SHOWN}

    def all_but(names: Iterable[str]) -> list[str]:
        return sorted(document.metadata.keys() - short.intersection(names))

    return {
        "id_": document.id,
        "text": document.text,
        "metadata": document.metadata,
        "excluded_llm_metadata_keys": all_but(_FOR_THE_MODEL),
        "excluded_embed_metadata_keys": all_but(_FOR_EMBEDDING),
    }


class WebSearchRetriever(BaseRetriever):
    """One node for each result, scored by reciprocal rank. It raises `SearchError` if no engine answers.

    Args:
        client: The `WebSearch`; by default one from the environment.
        k: The most results. `similarity_top_k` means the same.
        reranker: As in `ToolSettings`.
        callback_manager: LlamaIndex's own.
        **options: Any argument of `WebSearch.search`.
    """

    def __init__(
        self,
        client: WebSearch | None = None,
        *,
        k: int | None = None,
        reranker: Any = None,
        callback_manager: CallbackManager | None = None,
        **options: Any,
    ) -> None:
        super().__init__(callback_manager)
        self._options = {"max_results": options.pop("similarity_top_k", k), **options}
        self._client = documents.searcher(client, as_reranker(reranker), self._options)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(self._client.search(query_bundle.query_str, **self._options))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(await self._client.asearch(query_bundle.query_str, **self._options))


def _nodes(found: SearchResponse) -> list[NodeWithScore]:
    return [
        NodeWithScore(node=_ResultNode(**_node_fields(document)), score=1 / rank)
        for rank, document in enumerate(documents.search_documents(found), 1)
    ]


class WebPageReader(BasePydanticReader, LoadReport):
    """Like LangChain's `WebPageLoader`, but `load_data` takes the addresses.

    Args:
        client: The `WebFetch`; by default one from the environment.
        **settings: `crawl`, `split_pages` and the options of `WebPageLoader`.
    """

    is_remote: bool = True
    client: WebFetch | None = Field(None, exclude=True)
    crawl: bool = False
    split_pages: bool = True
    options: dict[str, Any] = Field(default_factory=dict)
    _loader: PageLoader = PrivateAttr()

    def __init__(self, client: WebFetch | None = None, **settings: Any) -> None:
        options = {name: settings.pop(name) for name in list(settings) if name not in type(self).model_fields}
        super().__init__(**settings | {"client": client, "options": settings.get("options", {}) | options})
        self._loader = PageLoader(self.client, self.crawl, self.split_pages, self.options)

    @classmethod
    def class_name(cls) -> str:
        return "WebPageReader"

    def load_data(self, urls: list[str] | str) -> list[Document]:
        # `OnDemandLoaderTool` makes its schema from this signature.
        return list(self.lazy_load_data(urls))

    def lazy_load_data(self, urls: str | Iterable[str]) -> Iterable[Document]:
        return (_PageDocument(**_node_fields(document)) for document in self._loader.load(urls))

    async def aload_data(self, urls: str | Iterable[str]) -> list[Document]:
        return [_PageDocument(**_node_fields(document)) async for document in self._loader.aload(urls)]

    async def alazy_load_data(self, urls: str | Iterable[str]) -> list[Document]:
        return await self.aload_data(urls)


def as_reranker(model: Any) -> Any:
    """A LlamaIndex model as a scoring function. A local model's async methods block, so it runs on a thread."""
    return partial(_scores, model) if isinstance(model, BaseEmbedding | BaseNodePostprocessor) else model


def _scores(model: BaseEmbedding | BaseNodePostprocessor, query: str, passages: list[str]) -> list[float]:
    if isinstance(model, BaseEmbedding):
        return by_similarity(model.get_query_embedding(query), model.get_text_embedding_batch(passages))
    nodes = [NodeWithScore(node=TextNode(id_=str(index), text=text)) for index, text in enumerate(passages)]
    kept = model.postprocess_nodes(nodes, query_str=query)
    return by_order((int(each.node.node_id) for each in kept), len(passages))
