"""The tools that a server offers: three that are listed, and one for each engine that is described only on request."""

import json
import math
from typing import Any

from pydantic import Field

from ..fetch.client import WebFetch
from ..search.client import WebSearch, registry_of, with_fetch
from ..search.results import DEFAULT_STYLE, Style
from ..services import ALL_FILTERS, DOMAINS, Provider
from ..text.typed import number_above_zero, validate, word
from .base import Argument, Tool, ToolInput, ToolResult, choice
from .fetch import FetchTool
from .search import SearchTool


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


class _FullSearchTool(SearchTool):
    """With every filter in the schema, for callers to whom its size does not matter."""

    def _offered(self) -> dict[str, Argument]:
        timeout = Field(self.client.defaults.timeout, description="Seconds; the default is also the most")
        return super()._offered() | {
            "content_chars": (int, Field(0, description="The characters of all passages together; 0 for the default")),
            "since": (str, Field("", description="The earliest date of a page, as YYYY-MM-DD")),
            "until": (str, Field("", description="The latest date of a page, as YYYY-MM-DD")),
            "language": (str, Field("", description="A code such as en or zh-TW")),
            "region": (str, Field("", description="A country code such as us or cn")),
            "topic": choice(["any", "general", "news"], "any"),
            "safe_search": choice(["any", "off", "moderate", "strict"], "any"),
            "fallback": (bool, Field(True, description="After a named engine fails, go on with the others")),
            "timeout": (float, timeout),
        }

    @property
    def _engines(self) -> list[str]:
        return [*super()._engines, "all"]

    def _keywords(self, asked: ToolInput) -> dict[str, Any]:
        timeout = number_above_zero("timeout", asked.values.get("timeout")) or math.inf
        asked.values["timeout"] = min(timeout, self.client.defaults.timeout)
        if word(asked.values.get("content_chars")) == "0":
            del asked.values["content_chars"]
        return super()._keywords(asked)


class EngineTool(_FullSearchTool):
    """One engine alone, with the filters that it honours and the options that only it has."""

    def __init__(self, client: WebSearch, engine: Provider, style: Style = DEFAULT_STYLE) -> None:
        super().__init__(client, style=style, engine=engine.name, fallback=False)
        self._engine = engine
        self.name = f"search_{engine.name}"
        if not engine.collection:
            self.description = f"Search the web with {engine.label} alone, with its own options and no fallback."

    def _offered(self) -> dict[str, Argument]:
        lacking = ALL_FILTERS - DOMAINS - self._engine.filters
        offered = {name: argument for name, argument in super()._offered().items() if name not in lacking}
        for name, kind in self._engine.options.items():
            note = f"{self._engine.label}'s own `{name}`"
            if isinstance(kind, tuple):
                offered[name] = choice(["any", *kind], "any", note)
            else:
                offered[name] = kind, Field(None, description=note)
        return offered

    def _keywords(self, asked: ToolInput) -> dict[str, Any]:
        own = {name: value for name, value in asked.values.items() if name in self._engine.options}
        checked = validate(self.schema, {"query": "", **own})
        for name, value in own.items():
            kind = self._engine.options[name]
            if isinstance(kind, tuple) and str(value).strip().lower() not in ("any", *kind):
                raise ValueError(f"{name}: must be one of {', '.join(kind)}")
            asked.values[name] = str(value).strip().lower() if isinstance(kind, tuple) else getattr(checked, name)
        return super()._keywords(asked)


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
        self.full_search = _FullSearchTool(search, style=style)
        self.full_fetch = _FullFetchTool(fetch, style=style, images=images)
        # A pinned engine is the only one that callers may reach.
        engines = [pinned] if (pinned := registry.named(search.defaults.engine)) else registry.chain()
        self.deferred: list[Tool] = [tool for engine in engines if (tool := EngineTool(search, engine, style)).usable]
        self.listed: list[Tool] = [
            *([searcher] if searcher.usable else []),
            FetchTool(fetch, style=style, images=images),
            DiscoverTool(self.deferred),
        ]
        self.by_name = {tool.name: tool for tool in (*self.listed, *self.deferred)}
