"""The tools that a server offers: three from the start, and one for each engine once it has been discovered."""

import json
from typing import Any

from pydantic import Field

from ..fetch.client import WebFetch
from ..runtime import loop
from ..search.client import WebSearch
from .base import Argument, Tool, ToolResult
from .fetch import FetchTool
from .search import EngineTool, FullSearchTool, SearchTool


class DiscoverTool(Tool):
    name = "discover_tools"
    description = (
        "Reveal more tools: one for each search engine, with its own filters and options. They can then be called."
    )

    def __init__(self, deferred: list[Tool]) -> None:
        super().__init__(raise_errors=False)
        self._deferred = deferred

    def _arguments(self) -> dict[str, Argument]:
        return {"query": (str, Field("", description="An engine or an option to look for; empty for all"))}

    def _job(self, subject: Any, values: dict[str, Any], call_id: str | None) -> loop.Job[list[dict[str, Any]]]:
        words = str(subject or "").lower().split()

        async def job(_: loop.Emit) -> list[dict[str, Any]]:
            tools = [
                {"name": t.name, "description": t.description, "input_schema": t.schema.model_json_schema()}
                for t in self._deferred
            ]
            texts = [json.dumps(tool).lower() for tool in tools]
            hits = [sum(word in text for word in words) for text in texts]
            return [tool for tool, count in zip(tools, hits, strict=True) if count == max(hits)]

        return job

    def _result(self, answer: list[dict[str, Any]], notes: list[str]) -> ToolResult:
        text = f"These tools can now be called:\n{json.dumps(answer)}" if answer else "There are no more tools."
        return ToolResult(text, {"kind": "tools", "tools": answer})


class Catalogue:
    def __init__(self, search: WebSearch, fetch: WebFetch) -> None:
        search = search.beside(fetch)
        searcher = SearchTool(search)
        #: For callers that are programs.
        self.full_search = FullSearchTool(search)
        # A pinned engine is the only one that callers may reach.
        pinned = search.defaults.engine not in ("auto", "all")
        engines = [search.roster.get(search.defaults.engine)] if pinned else search.roster.chain()
        self.deferred: list[Tool] = [tool for engine in engines if (tool := EngineTool(search, engine)).usable]
        self.first: list[Tool] = [
            *([searcher] if searcher.usable else []),
            FetchTool(fetch),
            DiscoverTool(self.deferred),
        ]
        self.by_name = {tool.name: tool for tool in (*self.first, *self.deferred)}
