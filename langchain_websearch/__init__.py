"""`web_search` and `fetch_url` for LangChain, with a retriever and a document loader."""

try:
    import langchain_core  # noqa: F401
except ImportError as error:
    raise ImportError("This needs the `langchain` extra: pip install 'websearch-tools[langchain]'") from error

from .conversation import cite
from .retrieval import WebPageLoader, WebSearchRetriever, content_key
from .tools import FetchURLTool, WebSearchTool, WebToolkit

__all__ = ["FetchURLTool", "WebPageLoader", "WebSearchRetriever", "WebSearchTool", "WebToolkit", "cite", "content_key"]
