"""LlamaIndex's embeddings and node postprocessors as a `reranker=`."""

from functools import partial

from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, TextNode

from websearch_core.passages.rerank import Reranker, by_order, by_similarity

RerankerLike = Reranker | BaseEmbedding | BaseNodePostprocessor


def as_reranker(model: RerankerLike | None) -> Reranker | None:
    """Turn a LlamaIndex model into a scorer. A scorer, or None, is returned as it is.

    The model's sync methods are used, on a thread, since a local model's async ones block their event loop.
    """
    if isinstance(model, BaseEmbedding):
        return partial(_embed, model)
    if isinstance(model, BaseNodePostprocessor):
        return partial(_postprocess, model)
    if model is None or callable(model):
        return model
    raise TypeError(
        "reranker takes an embedding model, a node postprocessor or a function of a query and passages, "
        f"not {type(model).__name__}"
    )


def _embed(model: BaseEmbedding, query: str, passages: list[str]) -> list[float]:
    return by_similarity(model.get_query_embedding(query), model.get_text_embedding_batch(passages))


def _postprocess(model: BaseNodePostprocessor, query: str, passages: list[str]) -> list[float]:
    nodes = [NodeWithScore(node=TextNode(id_=str(index), text=text)) for index, text in enumerate(passages)]
    kept = model.postprocess_nodes(nodes, query_str=query)
    return by_order((int(each.node.node_id) for each in kept), len(passages))
