"""The tools that a server offers: three that are listed, and one for each engine that is described only on request."""

import json

from pydantic import Field

from ..fetch.client import WebFetch
from ..search.client import WebSearch, registry_of, with_fetch
from ..search.results import DEFAULT_STYLE, Style
from .base import Argument, Tool, ToolInput, ToolResult
from .fetch import FetchTool
from .search import EngineTool, FullSearchTool, SearchTool


class DiscoverTool(Tool):
    """Lets a model look up the tools that are not listed."""

    name = "discover_tools"
    description = "Describe more tools for call_tool: one for each search engine, with its own filters and options."

    def __init__(self, deferred: list[Tool]) -> None:
        super().__init__()
        self._deferred = deferred

    def _arguments(self) -> dict[str, Argument]:
        return {"query": (str, Field("", description="An engine or an option to look for; empty for all"))}

    def _run(self, asked: ToolInput) -> ToolResult:
        tools = [{"name": t.name, "description": t.description, "input_schema": t.json_schema} for t in self._deferred]
        words = str(asked.subject or "").lower().split()
        hits = [sum(word in text for word in words) for text in (json.dumps(tool).lower() for tool in tools)]
        found = [tool for tool, count in zip(tools, hits, strict=True) if count == max(hits)]
        text = f"Call one of these with call_tool:\n{json.dumps(found)}" if found else "There are no more tools."
        return ToolResult(text, {"kind": "tools", "tools": found})


class _FullFetchTool(FetchTool):
    """With `fresh` too, which a model asks for in the address."""

    def _arguments(self) -> dict[str, Argument]:
        return super()._arguments() | {"fresh": (bool, Field(False, description="Ask the site, whatever is cached"))}


class Catalogue:
    """All the tools of one server."""

    def __init__(self, search: WebSearch, fetch: WebFetch, style: Style = DEFAULT_STYLE, images: bool = False) -> None:
        search, registry = with_fetch(search, fetch), registry_of(search)
        searcher = SearchTool(search, style=style)
        #: For callers that are programs.
        self.full_search = FullSearchTool(search, style=style)
        self.full_fetch = _FullFetchTool(fetch, style=style, images=images)
        # A pinned engine is the only one that callers may reach.
        pinned = search.defaults.engine not in ("auto", "all")
        engines = [registry.get(search.defaults.engine)] if pinned else registry.chain()
        self.deferred: list[Tool] = [tool for engine in engines if (tool := EngineTool(search, engine, style)).usable]
        self.listed: list[Tool] = [
            *([searcher] if searcher.usable else []),
            FetchTool(fetch, style=style, images=images),
            DiscoverTool(self.deferred),
        ]
        self.by_name = {tool.name: tool for tool in (*self.listed, *self.deferred)}
