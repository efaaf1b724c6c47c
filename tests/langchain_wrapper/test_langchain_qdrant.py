"""From one address to a cited answer, with a real splitter and Qdrant in its local mode."""

import re

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_openai import ChatOpenAI
from langchain_qdrant import QdrantVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter

from langchain_websearch import WebPageLoader, WebSearchRetriever, cite, content_key
from manual import Manual, embed
from websearch_core import WebFetch, WebSearch
from websearch_core.testing import ScriptedModel


class WordEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return list(map(embed, texts))

    def embed_query(self, text):
        return embed(text)


@pytest.fixture
def store():
    return QdrantVectorStore.from_documents([], WordEmbeddings(), location=":memory:")


def count(store):
    return store.client.count(store.collection_name).count


def test_crawl_split_index_answer_and_load_again(store):
    records = InMemoryRecordManager("manual")

    def load():
        pages = WebPageLoader(manual.index, crawl=True, client=WebFetch(allow_networks="127.0.0.1")).load()
        chunks = RecursiveCharacterTextSplitter(chunk_size=400, chunk_overlap=0).split_documents(pages)
        return index(chunks, records, store, cleanup="full", key_encoder=content_key)

    with Manual() as manual:
        added = load()["num_added"]
        assert count(store) == added > 4
        assert (load()["num_skipped"], count(store)) == (added, added)
        manual.chapters["black"] = "Wither the black leaves first."
        changed = load()
        assert (changed["num_added"], changed["num_deleted"], count(store)) == (1, 1, added)

    found = store.similarity_search("bamboo basket", k=1)
    prompt = "\n".join(f"[{chunk.metadata['citation_id']}] {chunk.page_content}" for chunk in found)
    with ScriptedModel(lambda sent: '"In a bamboo basket" ' + re.search(r"\[\w+\]", sent[-1]["content"])[0]) as model:
        cited = cite(ChatOpenAI(model="scripted", base_url=model.base_url, api_key="none").invoke(prompt), found)
    assert (cited.answer, cited.problems) == ('"In a bamboo basket" [1]', [])
    assert cited.sources[0].link == f"{manual.index}oolong.html#:~:text=in%20a%20bamboo%20basket"


def test_whole_documents_replace_themselves(store, sandbox):
    for query in ("brew green tea", "brew"):
        [found] = WebSearchRetriever(client=WebSearch([sandbox.engine()]), k=1).invoke(query)
        store.add_documents([found, *WebPageLoader(found.metadata["source"], client=sandbox.fetcher()).load()])
        assert count(store) == 2


def test_a_result_is_indexed_once_whichever_query_found_it(store, sandbox):
    retriever, records = WebSearchRetriever(client=WebSearch([sandbox.engine()]), k=1), InMemoryRecordManager("found")
    for query in ("brew green tea", "brew"):
        index(retriever.invoke(query), records, store, key_encoder=content_key)
    assert count(store) == 1
