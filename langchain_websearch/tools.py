"""The tools and the toolkit."""

from abc import abstractmethod
from typing import Any, Literal

from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.messages import ToolMessage
from langchain_core.tools import ArgsSchema, BaseTool, BaseToolkit
from pydantic import Field, PrivateAttr, SkipValidation

from websearch_core import WebFetch, WebSearch
from websearch_core.tools import FetchTool, SearchTool, Tool, ToolResult

from .progress import listener
from .settings import STRICT, gather


class _WebTool(BaseTool):
    model_config = STRICT

    args_schema: SkipValidation[ArgsSchema | None] = Field(None, exclude=True)
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    raise_errors: bool = False
    """Raise on failure, as `ToolRetryMiddleware` needs, in place of returning an error result."""
    citations: bool = False
    """Return Anthropic's `search_result` blocks. Other models cannot read them."""
    _tool: Tool = PrivateAttr()

    @abstractmethod
    def _define(self) -> Tool: ...

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        self._tool = self._define()
        self._tool.name, self.args_schema = self.name, self._tool.schema
        self.metadata = {**self._tool.hints, **(self.metadata or {})}

    def __getstate__(self) -> dict[Any, Any]:
        state = super().__getstate__()  # a class made at run time cannot be pickled, so it is made again on load
        return {**state, "__dict__": {**state["__dict__"], "args_schema": None}}

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state)
        self.args_schema = self._tool.schema

    def _filter_injected_args(self, tool_input: dict[str, Any]) -> dict[str, Any]:
        """There are none, and looking for them is a quarter of LangChain's cost for each call."""
        return tool_input

    def _to_args_and_kwargs(
        self, tool_input: str | dict[str, Any], tool_call_id: str | None
    ) -> tuple[Any, dict[str, Any]]:
        """The core checks the arguments, so that a bad one also gives an error result with its artifact."""
        return (tool_input, tool_call_id), {}

    def _run(self, tool_input: Any, call_id: Any = None) -> Any:
        return self._output(self._tool.call(tool_input, call_id, listener(dispatch_custom_event)), call_id)

    async def _arun(self, tool_input: Any, call_id: Any = None) -> Any:
        return self._output(await self._tool.acall(tool_input, call_id, listener(adispatch_custom_event)), call_id)

    def _output(self, result: ToolResult, call_id: str | None) -> tuple[Any, Any]:
        if result.error and call_id is not None:  # the only way to have both the error status and an artifact
            return ToolMessage(
                result.text, status="error", artifact=result.artifact, tool_call_id=call_id, name=self.name
            ), None
        blocks = [
            {
                "type": "search_result",
                "title": source.title,
                "source": source.url,
                "content": [{"type": "text", "text": text} for text in source.texts],
                "citations": {"enabled": True},
            }
            for source in (result.sources if self.citations else [])
        ]
        return blocks or result.text, result.artifact


class WebSearchTool(_WebTool):
    """Searches the web. Any argument of `WebSearch.search` given here is fixed, and leaves the model's schema."""

    name: str = SearchTool.name
    description: str = SearchTool.description
    client: WebSearch = Field(default_factory=WebSearch, exclude=True)
    style: Literal["numbered", "kimi"] = "numbered"
    fixed: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**gather(type(self), settings, "fixed"))

    def _define(self) -> SearchTool:
        return SearchTool(self.client, style=self.style, raise_errors=self.raise_errors, **self.fixed)

    @property
    def usable(self) -> bool:
        """Whether any engine could answer."""
        return isinstance(self._tool, SearchTool) and self._tool.usable


class FetchURLTool(_WebTool):
    """Reads a page."""

    name: str = FetchTool.name
    description: str = FetchTool.description
    client: WebFetch = Field(default_factory=WebFetch, exclude=True)

    def __init__(self, **settings: Any) -> None:
        if unknown := settings.keys() - type(self).model_fields:
            raise ValueError(f"Unknown setting {unknown.pop()!r}. Limits and policy go to client=WebFetch(...).")
        super().__init__(**settings)

    def _define(self) -> FetchTool:
        return FetchTool(self.client, raise_errors=self.raise_errors)


class WebToolkit(BaseToolkit):
    """Both tools. `web_search` is left out when no engine is usable."""

    model_config = STRICT

    search: WebSearch = Field(default_factory=WebSearch, exclude=True)
    fetch: WebFetch = Field(default_factory=WebFetch, exclude=True)
    raise_errors: bool = False
    citations: bool = False

    def get_tools(self) -> list[BaseTool]:
        search = WebSearchTool(
            client=self.search.beside(self.fetch), raise_errors=self.raise_errors, citations=self.citations
        )
        fetch = FetchURLTool(client=self.fetch, raise_errors=self.raise_errors, citations=self.citations)
        return [search, fetch] if search.usable else [fetch]
