"""From one address to a cited answer, with a real ingestion pipeline and Qdrant in its local mode."""

import pytest
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.readers.base import ReaderConfig
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient
from test_llamaindex import llm

from llamaindex_websearch import WebPageReader, WebSearchRetriever, cite
from manual import Manual, embed
from websearch_core import WebFetch, WebSearch
from websearch_core.testing import ScriptedModel


class WordEmbedding(BaseEmbedding):
    def _get_text_embedding(self, text):
        return embed(text)

    _get_query_embedding = _get_text_embedding

    async def _aget_query_embedding(self, query):
        return embed(query)


@pytest.fixture
def store():
    return QdrantVectorStore("pages", QdrantClient(":memory:"))


def count(store):
    return store.client.count("pages").count


def test_crawl_split_index_answer_and_load_again(store):
    with Manual() as manual:
        reader = WebPageReader(WebFetch(allow_networks="127.0.0.1", cache=False), crawl=True)
        pipeline = IngestionPipeline(
            readers=[ReaderConfig(reader=reader, reader_args=[manual.index])],
            transformations=[SentenceSplitter(chunk_size=200, chunk_overlap=0), WordEmbedding()],
            docstore=SimpleDocumentStore(),
            vector_store=store,
        )
        added = len(pipeline.run())
        assert count(store) == added > 4
        assert (pipeline.run(), count(store)) == ([], added)
        manual.chapters["black"] = "Wither the black leaves and let them oxidise."
        assert ({node.metadata["title"] for node in pipeline.run()}, count(store)) == ({"Black"}, added)

    retriever = VectorStoreIndex.from_vector_store(store, WordEmbedding()).as_retriever(similarity_top_k=1)
    with ScriptedModel('"In a bamboo basket" [1]') as model:
        cited = cite(CitationQueryEngine(retriever, llm=llm(model)).query("bruise oolong bamboo basket"))
    assert (cited.answer, cited.problems) == ('"In a bamboo basket" [1]', [])
    assert cited.sources[0].link == f"{manual.index}oolong.html#:~:text=in%20a%20bamboo%20basket"


def test_nodes_and_whole_documents_replace_themselves(store, sandbox):
    for query in ("brew green tea", "brew"):
        [found] = WebSearchRetriever(WebSearch([sandbox.engine()]), k=1).retrieve(query)
        store.add(WordEmbedding()([found.node, *WebPageReader(sandbox.fetcher()).load_data(found.metadata["source"])]))
        assert count(store) == 2
