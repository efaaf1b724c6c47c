"""The retriever and the loader with LangChain's own parts."""

import json

import pytest
from langchain_core.load import dumpd, load
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from langchain_websearch import WebPageLoader, WebSearchRetriever
from replies import fake, rows
from websearch_core import WebSearch


async def test_the_retriever_gives_provenance(sandbox):
    retriever = WebSearchRetriever(
        client=WebSearch([fake("a", fail="auth"), sandbox.engine()], fetch=sandbox.fetcher())
    )
    [document] = await retriever.ainvoke("绿茶怎么泡", k=1, include_content=True)
    assert "龙井" in document.page_content
    assert document.metadata["source"] == f"{sandbox.url}/pages/lv-cha"
    assert (document.metadata["provider"], document.metadata["providers_tried"]) == ("sandbox", "a,sandbox")
    assert json.dumps(document.metadata)


async def test_one_bad_url_does_not_lose_the_rest(sandbox):
    urls = [f"{sandbox.url}/pages/{slug}" for slug in ("green-tea", "missing", "lv-cha")]
    loader = WebPageLoader([*urls, "not a url"], client=sandbox.fetcher())
    for documents in (loader.load(), await loader.aload()):
        assert [document.metadata["source"] for document in documents] == urls[::2]
        assert {url: error.reason for url, error in loader.failures.items()} == {
            urls[1]: "status",
            "not a url": "invalid",
        }


def test_one_result_is_equal_for_two_queries_which_is_how_multi_query_drops_repeats():
    retriever = WebSearchRetriever(client=WebSearch([fake("a", results=rows("x", "y"))]))
    (x, y), [y_again] = retriever.invoke("tea"), retriever.invoke("teas", exclude_domains="x.example")
    assert (y.metadata["rank"], y_again.metadata["rank"]) == (2, 1)
    assert y_again == y != x


@pytest.mark.filterwarnings("ignore:The function `load` is in beta")
def test_a_result_is_saved_and_restored_as_any_document_is():
    [found] = WebSearchRetriever(client=WebSearch([fake("a", results=rows("x"))])).invoke("tea")
    checkpoints = JsonPlusSerializer()
    assert checkpoints.loads_typed(checkpoints.dumps_typed(found)) == found
    assert load(dumpd(found), allowed_objects="core") == found
