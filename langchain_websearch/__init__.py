"""`web_search` and `fetch_url` for LangChain, with a retriever and a document loader."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

try:
    import langchain_core  # noqa: F401
except ImportError as error:
    raise ImportError("This needs the `langchain` extra: pip install 'websearch-tools[langchain]'") from error

from .conversation import CitationStream, cite
from .retrieval import WebPageLoader, WebSearchRetriever, content_key
from .tools import FetchURLTool, WebSearchTool, WebToolkit

if TYPE_CHECKING:
    from .middleware import WebMiddleware, WebState
else:

    def __getattr__(name: str) -> object:
        """The middleware is imported at first use, since the rest needs only langchain-core."""
        if name not in ("WebMiddleware", "WebState"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            from . import middleware
        except ImportError as error:
            raise ImportError("WebMiddleware needs LangChain's agents: pip install -U langchain") from error
        return getattr(middleware, name)


__all__ = [
    "CitationStream",
    "FetchURLTool",
    "WebPageLoader",
    "WebSearchRetriever",
    "WebSearchTool",
    "WebToolkit",
    "cite",
    "content_key",
]
if find_spec("langchain"):
    __all__ += ["WebMiddleware", "WebState"]
