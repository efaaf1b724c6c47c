"""LangChain's embeddings, document compressors and cross-encoders as a `reranker=`."""

from functools import partial

from langchain_core.cross_encoders import BaseCrossEncoder
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.embeddings import Embeddings

from websearch_core.passages.rerank import Reranker, by_order, by_similarity

RerankerLike = Reranker | Embeddings | BaseDocumentCompressor | BaseCrossEncoder


def as_reranker(model: RerankerLike | None) -> Reranker | None:
    """Turn a LangChain model into a scorer. A scorer, or None, is returned as it is.

    The model's sync methods are used, on a thread, since its async client may belong to another event loop.
    """
    if isinstance(model, Embeddings):
        return partial(_embed, model)
    if isinstance(model, BaseDocumentCompressor):
        return partial(_compress, model)
    if isinstance(model, BaseCrossEncoder):
        return partial(_cross_encode, model)
    if model is None or callable(model):
        return model
    raise TypeError(
        "reranker takes Embeddings, a document compressor, a cross-encoder or a function of a query and passages, "
        f"not {type(model).__name__}"
    )


def _embed(model: Embeddings, query: str, passages: list[str]) -> list[float]:
    return by_similarity(model.embed_query(query), model.embed_documents(passages))


def _compress(model: BaseDocumentCompressor, query: str, passages: list[str]) -> list[float]:
    """A compressor may rewrite a document's text or its metadata, so either serves to tell which one it was."""
    documents = [Document(text, metadata={"passage": index}) for index, text in enumerate(passages)]
    kept = model.compress_documents(documents, query)
    indexes = (d.metadata["passage"] if "passage" in d.metadata else passages.index(d.page_content) for d in kept)
    return by_order(indexes, len(passages))


def _cross_encode(model: BaseCrossEncoder, query: str, passages: list[str]) -> list[float]:
    return model.score([(query, passage) for passage in passages])
