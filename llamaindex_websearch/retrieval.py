"""The retriever and the reader."""

from collections.abc import Iterable
from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.readers.base import BaseReader
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import Document, NodeWithScore, QueryBundle, TextNode

from websearch_core import FetchError, SearchResponse, WebFetch, WebSearch
from websearch_core.tools.documents import PageLoader, search_documents


def _node_fields(text: str, metadata: dict[str, Any]) -> dict[str, Any]:
    """Provenance is for the application. A model sees only where and when a text is from."""
    hidden = [name for name, value in metadata.items() if not value or name not in ("source", "title", "date")]
    return {
        "text": text,
        "metadata": metadata,
        "excluded_llm_metadata_keys": hidden,
        "excluded_embed_metadata_keys": list(hidden),
    }


class WebSearchRetriever(BaseRetriever):
    """One node for each result, scored by reciprocal rank. `options` takes any argument of `WebSearch.search`."""

    def __init__(
        self,
        client: WebSearch | None = None,
        *,
        k: int | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Any,
    ) -> None:
        super().__init__(callback_manager)
        self._client, self._options = (
            client or WebSearch(),
            {"max_results": options.pop("similarity_top_k", k), **options},
        )
        self._client.check_options(self._options)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(self._client.search(query_bundle.query_str, **self._options))

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return _nodes(await self._client.asearch(query_bundle.query_str, **self._options))


def _nodes(found: SearchResponse) -> list[NodeWithScore]:
    return [
        NodeWithScore(node=TextNode(id_=metadata["source"], **_node_fields(text, metadata)), score=1 / metadata["rank"])
        for text, metadata in search_documents(found)
    ]


class WebPageReader(BaseReader):
    """One document for each page, whole. A page that fails is logged and left out."""

    def __init__(self, client: WebFetch | None = None) -> None:
        self._loader = PageLoader(client)

    @property
    def failures(self) -> dict[str, FetchError]:
        """The URLs that the last load left out, and why."""
        return self._loader.failures

    def lazy_load_data(self, urls: str | Iterable[str]) -> Iterable[Document]:
        return (_document(*page) for page in self._loader.load(urls))

    async def aload_data(self, urls: str | Iterable[str]) -> list[Document]:
        return [_document(*page) async for page in self._loader.aload(urls)]

    alazy_load_data = aload_data


def _document(text: str, metadata: dict[str, Any]) -> Document:
    return Document(id_=metadata["source"], **_node_fields(text, metadata))
