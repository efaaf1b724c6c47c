"""`reranker=`: the user's own scorer, and each framework's models in its place."""

import asyncio
import random
import threading

import pytest
from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import MockEmbedding
from llama_index.core.postprocessor.types import BaseNodePostprocessor

from langchain_websearch import WebToolkit
from langchain_websearch import retrieval as langchain
from llamaindex_websearch import WebToolSpec
from llamaindex_websearch import retrieval as llamaindex
from reading import FILLER, among, reader_of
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


@pytest.mark.parametrize("scale", [1e-12, 1, 1e308])
def test_passages_that_the_reranker_sets_apart_come_before_any_word_match(scale):
    answers = [f"A kettle stands in room {number}, under the stairs, where the cook left it." for number in range(3)]
    decoys = [f"What boils water is question {number} of the quiz, and nobody was able to say." for number in range(9)]
    text = "".join(f"## Part\n\n{each}\n\n## Bay\n\n{FILLER}\n\n" for each in decoys + answers)
    read = reader_of(text, reranker=lambda query, passages: [scale * each for each in score(query, passages)])
    found = read(find=QUERY, max_chars=360).content
    assert all(answer in found for answer in answers)


def test_a_reranker_that_is_unsure_cannot_hide_what_the_words_find():
    def unsure(query, passages):
        chance = random.Random(1)
        return [-3 if "kettle" in passage else chance.gauss(0, 1) for passage in passages]

    assert ANSWER in reader_of(TEXT, reranker=unsure)(find="where the kettle stands", max_chars=1000).content


def test_the_rerankers_favourite_comes_first_even_by_a_narrow_lead():
    def by_place(query, passages):
        return range(len(passages))

    text = among("The kettle stands under the stairs, where the cook left it last night.") + "\n\n## End\n\nTea."
    assert "Tea." in reader_of(text, reranker=by_place)(find="kettle", max_chars=100).content


def test_equal_scores_leave_the_word_ranking():
    read = reader_of(TEXT, reranker=lambda query, passages: [7] * len(passages))
    assert read(find=QUERY).content == reader_of(TEXT)(find=QUERY).content


def test_a_generator_of_scores_is_held_to_the_deadline():
    finished = threading.Event()
    read = reader_of(TEXT, reranker=lambda query, passages: (finished.wait(20) for _ in passages[:1]))
    notes = read(find=QUERY, timeout=3).notes
    finished.set()
    assert "no answer in time" in notes[0]


@pytest.mark.parametrize("make", [lambda **given: WebToolkit(**given).get_tools(), WebToolSpec])
def test_a_wrapper_refuses_what_is_no_reranker(make):
    with pytest.raises(TypeError, match="reranker takes"):
        make(reranker="cross-encoder")


def broken(query, passages):
    raise RuntimeError(f"bad key {KEY}")


async def cancelled(query, passages):
    raise asyncio.CancelledError


async def silent(query, passages):
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("reranker", "why"),
    [
        (broken, "RuntimeError"),
        (silent, "no answer in time"),
        (lambda query, passages: [1.0], "1 scores for"),
        (cancelled, "CancelledError"),
        (lambda query, passages: dict.fromkeys(range(len(passages)), 0.5), "TypeError"),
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


def test_a_reranker_gets_at_most_400_passages_and_none_of_a_short_page():
    calls = []

    def counted(query, passages):
        calls.append(passages)
        return score(query, passages)

    for text in (ANSWER, TEXT * 8):
        reader_of(text, reranker=counted)(find=QUERY)
    assert list(map(len, calls)) == [400]
