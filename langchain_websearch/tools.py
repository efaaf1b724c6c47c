"""The tools and the toolkit."""

from abc import abstractmethod
from typing import Any, Literal, NamedTuple

from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import BaseModel, Field, PrivateAttr

from websearch_core import WebFetch, WebSearch
from websearch_core.search.client import with_fetch
from websearch_core.tools import FetchTool, SearchTool, Tool, ToolResult

from .progress import listener
from .settings import STRICT, gather

_CALL = "__websearch_call"  # LangChain keeps keys that start with two underscores out of traces
_NO_CONFIG = RunnableConfig()


class _Call(NamedTuple):
    """What `run` knows about a call and LangChain does not pass on to `_run`."""

    arguments: dict[str, Any]
    id: str | None


class _WebTool(BaseTool):
    """One of the core's tools as a LangChain tool."""

    model_config = STRICT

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
        self._tool.name = self.name
        # LangChain does not check arguments against a JSON schema. The core does, so that a bad one also gives an
        # error result with its artifact.
        self.args_schema = self._tool.json_schema
        self.metadata = {**self._tool.hints, **(self.metadata or {})}

    @property
    def tool_call_schema(self) -> type[BaseModel]:
        return self._tool.schema

    def get_input_schema(self, config: RunnableConfig | None = None) -> type[BaseModel]:
        return self._tool.schema

    def run(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        arguments, options = self._with_call(tool_input, options)
        return super().run(arguments, *args, **options)

    async def arun(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        arguments, options = self._with_call(tool_input, options)
        return await super().arun(arguments, *args, **options)

    def _with_call(self, tool_input: Any, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arguments by name, and the options with the whole call in their config."""
        arguments = tool_input if isinstance(tool_input, dict) else {next(iter(self.args)): tool_input}
        config = options.get("config") or {}
        configurable = {**config.get("configurable", {}), _CALL: _Call(arguments, options.get("tool_call_id"))}
        return arguments, options | {"config": {**config, "configurable": configurable}}

    def _run(self, /, *args: Any, config: RunnableConfig = _NO_CONFIG, run_manager: Any = None, **kwargs: Any) -> Any:
        call = self._call_in(config, args, kwargs)
        result = self._tool.call(call.arguments, call.id, listener(run_manager, dispatch_custom_event))
        return self._output(result, call.id)

    async def _arun(
        self, /, *args: Any, config: RunnableConfig = _NO_CONFIG, run_manager: Any = None, **kwargs: Any
    ) -> Any:
        call = self._call_in(config, args, kwargs)
        result = await self._tool.acall(call.arguments, call.id, listener(run_manager, adispatch_custom_event))
        return self._output(result, call.id)

    def _call_in(self, config: RunnableConfig, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
        """Some adapters for other frameworks call `_run` directly, with the arguments alone."""
        call: _Call | None = config.get("configurable", {}).get(_CALL)
        return call or _Call(dict(zip(self.args, args, strict=False)) | kwargs, None)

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
            client=with_fetch(self.search, self.fetch), raise_errors=self.raise_errors, citations=self.citations
        )
        fetch = FetchURLTool(client=self.fetch, raise_errors=self.raise_errors, citations=self.citations)
        return [search, fetch] if search.usable else [fetch]
