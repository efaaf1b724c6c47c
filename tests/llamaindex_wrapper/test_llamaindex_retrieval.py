"""The retriever and the reader with LlamaIndex's own parts."""

import asyncio
import copy
import pickle

import pytest
from llama_index.core import Settings, SummaryIndex
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.readers.base import ReaderConfig
from llama_index.core.retrievers import QueryFusionRetriever
from llama_index.core.schema import MetadataMode
from llama_index.core.tools.ondemand_loader_tool import OnDemandLoaderTool
from test_llamaindex import llm

from llamaindex_websearch import WebPageReader, WebSearchRetriever
from replies import fake, rows
from websearch_core import WebFetch, WebSearch
from websearch_core.testing import ScriptedModel


async def test_a_citation_query_engine_runs_over_the_retriever(sandbox):
    retriever = WebSearchRetriever(WebSearch([sandbox.engine()], fetch=sandbox.fetcher()), k=1, include_content=True)
    with ScriptedModel("80 °C [1]") as model:
        engine = CitationQueryEngine(retriever, llm=llm(model))
        for response in (engine.query("brew green tea"), await engine.aquery("brew green tea")):
            assert str(response) == "80 °C [1]"
            assert response.source_nodes[0].metadata["source"] == f"{sandbox.url}/pages/green-tea"
    assert "Longjing" in str(model.requests[0].json["messages"])


def test_nodes_are_scored_by_reciprocal_rank():
    retriever = WebSearchRetriever(WebSearch([fake("a", results=rows("x", "y", "z"))]))
    assert [node.score for node in retriever.retrieve("tea")] == [1, 1 / 2, 1 / 3]


async def test_async_retrieval_does_not_block_the_loop():
    engine = fake("a", delay=600)
    task = asyncio.create_task(WebSearchRetriever(WebSearch([engine])).aretrieve("tea"))
    for _ in range(1000):
        await asyncio.sleep(0 if engine.queries else 0.01)
    assert engine.queries
    assert task.cancel()


async def test_one_bad_url_does_not_lose_the_rest(sandbox):
    urls = [f"{sandbox.url}/pages/{slug}" for slug in ("green-tea", "missing", "lv-cha")]
    reader = WebPageReader(sandbox.fetcher())
    for documents in (reader.load_data(urls), await reader.aload_data(urls)):
        assert [document.metadata["source"] for document in documents] == urls[::2]
        assert list(reader.failures) == [urls[1]]


def test_a_long_url_leaves_room_to_split(serve):
    url = serve(f"<title>{'茶' * 200}</title><p>{'Tea is good. ' * 900}</p>").url + "/" + "x7-" * 630
    [document] = WebPageReader(WebFetch(allow_networks="127.0.0.1")).load_data(url)
    for splitter in (SentenceSplitter(), SentenceSplitter(chunk_size=128, chunk_overlap=0)):
        nodes = splitter([document])
        assert len(nodes) > 1
        assert nodes[-1].metadata["source"] == url


def test_bookkeeping_is_neither_embedded_nor_hashed(sandbox):
    url = f"{sandbox.url}/pages/green-tea"
    first, second = WebPageReader(sandbox.fetcher()).load_data([url, url])
    assert first.get_content(MetadataMode.EMBED) == f"title: How to brew green tea\n\n{first.text}"
    assert f"citation_id: {first.metadata['citation_id']}" in first.get_content(MetadataMode.LLM)
    second.metadata.update(reader="another", notes="The first reader failed.")
    assert first.hash == second.hash
    second.set_content("Changed")
    assert first.hash != second.hash


@pytest.mark.parametrize("mode", ["reciprocal_rerank", "simple", "relative_score"])
def test_fusion_counts_a_page_once_whatever_its_snippet_and_rank(mode):
    def hits(query, names):
        return [{"title": name, "url": f"https://{name}.example/", "snippet": f"{name} on {query}"} for name in names]

    def fused(**results):
        engine = fake("a", results={query: hits(query, names) for query, names in results.items()})
        with ScriptedModel("two\nthree") as model:
            retriever = WebSearchRetriever(WebSearch([engine]))
            fusion = QueryFusionRetriever([retriever], llm(model), mode=mode, num_queries=3, similarity_top_k=3)
            return [node.metadata["title"] for node in fusion.retrieve("one")]

    assert fused(one="abc", two="abc", three="abc") == ["a", "b", "c"]
    if mode == "reciprocal_rerank":
        assert fused(one="ab", two="cb", three="de")[0] == "b"


def test_the_reader_works_on_demand(sandbox, monkeypatch):
    with ScriptedModel("80 °C") as model:
        monkeypatch.setattr(Settings, "_llm", llm(model))
        tool = OnDemandLoaderTool.from_defaults(WebPageReader(sandbox.fetcher()), SummaryIndex, name="read")
        assert list(tool.metadata.get_parameters_dict()["properties"]) == ["urls", "query_str"]
        assert tool.call(urls=[f"{sandbox.url}/pages/green-tea"], query_str="How hot?").content == "80 °C"
    assert "Longjing" in str(model.requests[0].json)


def test_the_reader_copies_and_serializes_without_its_client(sandbox):
    reader = WebPageReader(sandbox.fetcher(), crawl=True, max_pages=1)
    for clone in (copy.deepcopy(reader), pickle.loads(pickle.dumps(reader))):
        assert len(ReaderConfig(reader=clone, reader_args=[f"{sandbox.url}/pages/green-tea"]).read()) == 1
    restored = WebPageReader.from_json(reader.to_json())
    assert (restored.crawl, restored.options, restored.client) == (True, {"max_pages": 1}, None)
