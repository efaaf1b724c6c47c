"""The `web_search` tool."""

from collections.abc import Callable
from typing import Any

from pydantic import Field

from ..fetch.client import WebFetch
from ..providers import Provider
from ..search.client import WebSearch, registry_of, with_fetch, with_reranker
from ..search.request import SearchOptions, SearchRequest
from ..search.results import DEFAULT_STYLE, SearchError, SearchResponse, heading, lay_out
from ..services.engine import ALL_FILTERS, DOMAINS
from ..text.clean import one_line, shorten
from ..text.typed import given, validate, word
from .base import Argument, Citable, Tool, ToolInput, ToolResult, ToolSettings, choice

_CITING = {
    "ids": "Cite results by their [id].",
    "links": "Cite results as Markdown links.",
    "numbered": "Returns numbered results to cite.",
    "kimi": "Cite results by their URL.",
}


class SearchTool(Tool):
    """Lets a model search through a `WebSearch`."""

    name = "web_search"
    description = f"Search the web. {_CITING[DEFAULT_STYLE]}"

    def __init__(self, client: WebSearch | None = None, **fixed: Any) -> None:
        """`fixed` takes `ToolSettings`, and any argument of `WebSearch.search`, which then leaves the schema."""
        super().__init__(**{name: fixed.pop(name) for name in ToolSettings.model_fields if name in fixed})
        self.client = client or WebSearch()
        if self.settings.reranker is not None:
            self.client = with_reranker(self.client, self.settings.reranker)
        defaults = self.client.defaults
        # The client's own domains and pinned engine say where a query may go, so a model cannot change those either.
        limits = {name: getattr(defaults, name) for name in ("include_domains", "exclude_domains", "engine")}
        self._fixed = {name: value for name, value in limits.items() if value not in ((), "auto")} | given(fixed)
        self.client.check_options(self._fixed)
        self._pinned = registry_of(self.client).named(word(self._fixed.get("engine", "auto")))
        if "engine" in self._fixed or "fallback" in defaults.model_fields_set:
            self._fixed.setdefault("fallback", defaults.fallback)
        self._collection = self._only_collection()
        scope = f"{self._collection.label}: {self._collection.about}" if self._collection else "the web"
        citing = "" if self.settings.citations else f" {_CITING[self.settings.style]}"  # native blocks have no labels
        self.description = f"Search {scope.removesuffix(': ')}.{citing}"
        if self._collection and "engine" in given(fixed):  # so that it can stand beside web_search
            self.name = f"search_{self._collection.name}"

    def _only_collection(self) -> Provider | None:
        """The engine, if this tool reaches only one and that one searches a collection such as Wikipedia."""
        if self._pinned and self._fixed["fallback"]:
            return None
        engines = [self._pinned] if self._pinned else registry_of(self.client).chain()
        return engines[0] if len(engines) == 1 and engines[0].collection else None

    @property
    def usable(self) -> bool:
        """Whether any engine could answer. A tool that cannot work should not be offered."""
        registry = registry_of(self.client)
        if self._pinned and not registry.problem(self._pinned):
            return True
        return bool(registry.chain() and (self._pinned is None or self._fixed["fallback"]))

    @property
    def _engines(self) -> list[str]:
        return ["auto", *(engine.name for engine in registry_of(self.client).chain())]

    def _offered(self) -> dict[str, Argument]:
        defaults = self.client.defaults
        return {
            "query": (str, Field(description="Keywords, in any language")),
            "max_results": (int, Field(defaults.max_results, description=f"1-20, default {defaults.max_results}")),
            "engine": choice(self._engines, "auto", "Which to try first"),
            "time_range": choice(["any", "day", "week", "month", "year"], "any", "Page age"),
            "include_domains": (list[str], Field(default_factory=list, description="Only these sites")),
            "exclude_domains": (list[str], Field(default_factory=list, description="Not these sites")),
            "include_content": (bool, Field(defaults.include_content, description="Add page passages; slower")),
        }

    def _arguments(self) -> dict[str, Argument]:
        hidden = set(self._fixed)
        if self._collection:
            hidden |= {"engine", *DOMAINS, *(ALL_FILTERS - self._collection.filters)}
        return {name: argument for name, argument in self._offered().items() if name not in hidden}

    def _keywords(self, asked: ToolInput) -> dict[str, Any]:
        if word(asked.values.get("engine", "auto")) not in self._engines:
            raise ValueError(f"engine: must be one of {', '.join(self._engines)}")
        # Under strict schemas a model must send every field, so a neutral value leaves the developer's default alone.
        chosen = {name: value for name, value in asked.values.items() if word(value) != "any"}
        keywords = {"fallback": True} | chosen | self._fixed
        options = given({name: value for name, value in keywords.items() if name in SearchOptions.model_fields})
        defaults = self.client.defaults.model_dump(exclude_unset=True)
        query = validate(SearchRequest, defaults | options | {"query": asked.subject}).query
        if (words := self._known_urls.without_unknown(query, asked.record)) != query:
            asked.notes.append("An address that neither the user nor a tool gave was searched for as words.")
        return keywords | {"query": words}

    def _run(self, asked: ToolInput) -> ToolResult:
        return self._result(asked, self.client.search(**self._for_client(asked)))

    async def _arun(self, asked: ToolInput) -> ToolResult:
        return self._result(asked, await self.client.asearch(**self._for_client(asked)))

    def _result(self, asked: ToolInput, answer: SearchResponse) -> ToolResult:
        answer.notes.extend(asked.notes)
        artifact, style = answer.to_artifact(), self.settings.style
        text = lay_out(artifact, style)
        if style == "numbered":  # so that `cite` knows what [1] stood for
            artifact["style"] = style
        if style == "kimi" and (answer.notes or not answer):  # its layout has no place for either
            text += heading(artifact, style)
        citable = [
            Citable(r.title, r.url, list(filter(None, [r.date, r.snippet or r.title, r.content, r.content_error])))
            for r in (answer if self.settings.citations else ())
        ]
        if citable and answer.notes:
            citable[0].texts.append(heading(artifact, "kimi"))  # this style's heading mentions no id or number
        return ToolResult(text, artifact, citable=citable, hides_ids=style == "links")

    def _explain(self, asked: ToolInput, error: Exception, opening: str) -> tuple[str, dict[str, Any]]:
        if not isinstance(error, SearchError):
            query = shorten(one_line(str(asked.subject or "")), 2000)
            error = SearchError(f"Invalid argument: {error}. Correct it and call again.", query)
        return "\n".join([f"{opening} {error}", *asked.notes]), error.to_artifact()


def both_tools(
    search_tool: Callable[..., Any], fetch_tool: Callable[..., Any], search: WebSearch, fetch: WebFetch, **settings: Any
) -> list[Any]:
    """One of each of a wrapper's two classes, but no search tool if no engine is usable."""
    fetching = fetch_tool(client=fetch, **settings)  # which refuses any setting that is not for both
    searching = search_tool(client=with_fetch(search, fetch), **settings)
    return [searching, fetching] if searching.usable else [fetching]
