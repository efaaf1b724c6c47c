"""The framework's embeddings and rerankers as a `reranker=`."""

from typing import Any

from websearch_core.passages.rerank import Reranker


def as_reranker(model: Any) -> Reranker | None:
    """Turn the framework's embeddings or reranker into a scorer. A scorer, or None, is returned as it is."""
    if model is None or callable(model):
        return model  # type: ignore[no-any-return]
    raise TypeError(f"reranker takes a function of a query and passages, not {type(model).__name__}")
