"""`reranker=`: the user's own scorer, and each framework's models in its place."""

import asyncio

import pytest
from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import MockEmbedding
from llama_index.core.postprocessor.types import BaseNodePostprocessor

from langchain_websearch import rerankers as langchain
from llamaindex_websearch import rerankers as llamaindex
from reading import among, reader_of
from replies import KEY, fake
from websearch_core import WebSearch

ANSWER = "A kettle stands under the stairs."
TEXT = among(ANSWER) + "\n\nThe water of the bay is cold."
QUERY = "what boils water"


def score(query, passages):
    return [float(query == QUERY and "kettle" in passage) for passage in passages]


async def score_later(query, passages):
    return iter(score(query, passages))


def embed(text):
    return [1.0, 0.1] if "kettle" in text or text == QUERY else [0.1, 3.0]


class LangChainEmbeddings(Embeddings):
    def embed_query(self, text):
        return embed(text)

    def embed_documents(self, texts):
        return list(map(embed, texts))


class Compressor(BaseDocumentCompressor):
    keeps_metadata: bool = True

    def compress_documents(self, documents, query, callbacks=None):
        best = sorted(documents, key=lambda each: -score(query, [each.page_content])[0])[:2]
        return best if self.keeps_metadata else [Document(each.page_content) for each in best]


class CrossEncoder(BaseCrossEncoder):
    def score(self, text_pairs):
        return [score(query, [passage])[0] for query, passage in text_pairs]


class LlamaIndexEmbedding(MockEmbedding):
    def _get_query_embedding(self, query):
        return embed(query)

    def _get_text_embedding(self, text):
        return embed(text)


class Postprocessor(BaseNodePostprocessor):
    def _postprocess_nodes(self, nodes, query_bundle=None):
        return sorted(nodes, key=lambda each: -score(query_bundle.query_str, [each.text])[0])[:2]


@pytest.mark.parametrize(
    "reranker",
    [
        score,
        score_later,
        *map(langchain.as_reranker, [LangChainEmbeddings(), Compressor(), CrossEncoder(), score]),
        langchain.as_reranker(Compressor(keeps_metadata=False)),
        *map(llamaindex.as_reranker, [LlamaIndexEmbedding(embed_dim=2), Postprocessor(), score]),
    ],
)
def test_a_reranker_finds_what_shares_no_word_with_the_query(reranker):
    assert ANSWER not in reader_of(TEXT)(find=QUERY, max_chars=300).content
    page = reader_of(TEXT, reranker=reranker)(find=QUERY, max_chars=300)
    assert ANSWER in page.content
    assert not page.notes


@pytest.mark.parametrize("wrapper", [langchain, llamaindex])
def test_a_wrapper_refuses_what_is_no_reranker(wrapper):
    with pytest.raises(TypeError, match="not str"):
        wrapper.as_reranker("cross-encoder")


def broken(query, passages):
    raise RuntimeError(f"bad key {KEY}")


async def silent(query, passages):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("reranker", "why"),
    [
        (broken, "RuntimeError"),
        (silent, "no answer in time"),
        (lambda query, passages: [1.0], "1 scores for"),
        (lambda query, passages: None, "TypeError"),
        (lambda query, passages: [float("nan")] * len(passages), "not a finite number"),
    ],
)
def test_words_serve_when_the_reranker_fails(reranker, why, caplog):
    page = reader_of(TEXT, reranker=reranker)(find=QUERY, timeout=3)
    assert page.content == reader_of(TEXT)(find=QUERY).content
    assert why in page.notes[0]
    assert KEY not in page.to_text() + caplog.text


def test_one_call_reranks_all_the_results():
    calls = []

    def counted(query, passages):
        calls.append(passages)
        return score(query, passages)

    rows = [{"title": "t", "url": f"https://{n}.example/", "content": among(n)} for n in ("first", "kettle")]
    found = WebSearch([fake("a", results=rows)], reranker=counted).search(QUERY, include_content=True)
    assert "kettle" in found[1].content
    assert len(calls) == 1


def test_a_search_whose_reranker_failed_says_so_and_is_not_cached():
    web = WebSearch(
        [fake("a", results=[{"title": "t", "url": "https://a.example/", "content": TEXT}])], reranker=broken
    )
    web.search(QUERY, include_content=True)
    found = web.search(QUERY, include_content=True)
    assert "the bay" in found[0].content
    assert "reranker failed" in found.to_text()
    assert not found.cached
