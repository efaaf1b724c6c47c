"""Web search over many engines with fallback, and safe page reading, with no agent framework."""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__

if TYPE_CHECKING:
    from .display import render_card
    from .errors import FetchError
    from .fetch.client import WebFetch
    from .fetch.hosted import FirecrawlReader, JinaReader, KimiCodeReader, KimiReader, TavilyReader
    from .fetch.page import Page
    from .fetch.readers import UrlFetcher
    from .fetch.sites.wayback import WaybackReader
    from .formats import extract
    from .formats.document import Picture
    from .search.client import WebSearch
    from .search.results import Attempt, EngineUsage, QueryRefused, Result, SearchError, SearchResponse
    from .tools.citations import Cited, CitedSource, Problem, cite
else:
    _MODULES = {
        ".errors": ("FetchError",),
        ".display": ("render_card",),
        ".fetch.client": ("WebFetch",),
        ".fetch.hosted": ("FirecrawlReader", "JinaReader", "KimiCodeReader", "KimiReader", "TavilyReader"),
        ".fetch.page": ("Page",),
        ".fetch.readers": ("UrlFetcher",),
        ".fetch.sites.wayback": ("WaybackReader",),
        ".formats": ("extract",),
        ".formats.document": ("Picture",),
        ".search.client": ("WebSearch",),
        ".search.results": ("Attempt", "EngineUsage", "QueryRefused", "Result", "SearchError", "SearchResponse"),
        ".tools.citations": ("Cited", "CitedSource", "Problem", "cite"),
    }

    def __getattr__(name: str) -> object:
        """Import each name at its first use, so that a worker process or a command loads only what it needs."""
        if name in ("providers", "store"):
            return import_module(f".{name}", __name__)
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Attempt",
    "Cited",
    "CitedSource",
    "EngineUsage",
    "FetchError",
    "FirecrawlReader",
    "JinaReader",
    "KimiCodeReader",
    "KimiReader",
    "Page",
    "Picture",
    "Problem",
    "QueryRefused",
    "Result",
    "SearchError",
    "SearchResponse",
    "TavilyReader",
    "UrlFetcher",
    "WaybackReader",
    "WebFetch",
    "WebSearch",
    "__version__",
    "cite",
    "extract",
    "render_card",
]
