"""The tools and the tool spec."""

import asyncio
import contextlib
import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from llama_index.core.base.llms.types import CitableBlock, ContentBlock, TextBlock
from llama_index.core.tools import FunctionTool, ToolMetadata, ToolOutput
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec
from llama_index.core.workflow import Context, Event

from websearch_core import WebFetch, WebSearch
from websearch_core.errors import is_fatal
from websearch_core.search.client import with_fetch
from websearch_core.tools import FetchTool, SearchTool, Tool, ToolResult


class WebProgress(Event):
    """A step of a tool call, on the workflow's stream. `data` holds the whole event."""

    tool: str
    type: str
    message: str
    data: dict[str, Any]


@dataclass
class _Metadata(ToolMetadata):
    annotations: Mapping[str, bool] = field(default_factory=dict)


class _FatalOutput(ToolOutput):
    """Agents hand a tool's exception to the model as text. This raises it when the agent reads it, ending the run."""

    def __getattribute__(self, name: str) -> Any:
        if name == "blocks" and self.exception:
            raise self.exception
        return super().__getattribute__(name)


def _listener(ctx: Context | None) -> Callable[[dict[str, Any]], None] | None:
    def emit(event: dict[str, Any]) -> None:
        if ctx:
            ctx.write_event_to_stream(
                WebProgress(tool=event["tool"], type=event["type"], message=event["message"], data=event)
            )

    with contextlib.suppress(RuntimeError):  # a workflow's stream can be written only from its loop
        return emit if ctx and asyncio.get_running_loop() else None
    return None


class _WebTool(FunctionTool):
    def __init__(self, tool: Tool, name: str | None, description: str | None, citations: bool) -> None:
        tool.name, tool.description = name or tool.name, description or tool.description
        self._tool, self._citations = tool, citations
        metadata = _Metadata(tool.description, tool.name, tool.schema, annotations=tool.hints)
        super().__init__(fn=self._text, async_fn=self._atext, metadata=metadata)
        self.requires_context, self.ctx_param_name = True, "ctx"  # agents pass it, and other callers need not

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), self._tool, self._citations)

    def _text(self, /, *args: Any, **arguments: Any) -> str:
        return self._tool.call(self._arguments(args, arguments)).text

    async def _atext(self, /, *args: Any, **arguments: Any) -> str:
        return (await self._tool.acall(self._arguments(args, arguments))).text

    def call(self, /, *args: Any, ctx: Context | None = None, **arguments: Any) -> ToolOutput:
        arguments = self._arguments(args, arguments)
        return self._output(self._tool.call(arguments, on_event=_listener(ctx)), arguments)

    async def acall(self, /, *args: Any, ctx: Context | None = None, **arguments: Any) -> ToolOutput:
        arguments = self._arguments(args, arguments)
        try:
            return self._output(await self._tool.acall(arguments, on_event=_listener(ctx)), arguments)
        except Exception as error:
            if ctx and is_fatal(error):
                return _FatalOutput(
                    tool_name=self._tool.name, blocks=[], raw_input={}, raw_output=None, exception=error
                )
            raise

    def _arguments(self, args: tuple[Any, ...], arguments: dict[str, Any]) -> dict[str, Any]:
        if args and isinstance(args[0], dict):
            return args[0] | arguments
        return dict(zip(self._tool.arguments, args, strict=False)) | arguments

    def _output(self, result: ToolResult, arguments: dict[str, Any]) -> ToolOutput:
        blocks: list[ContentBlock] = [
            CitableBlock(title=source.title, source=source.url, content=[TextBlock(text=text) for text in source.texts])
            for source in (result.sources if self._citations else [])
        ]
        return ToolOutput(
            self._tool.name,
            blocks=blocks or [TextBlock(text=result.text)],
            raw_input={"args": [], "kwargs": arguments},
            raw_output=result.artifact,
            is_error=result.error is not None,
            exception=result.error,
        )


def _rebuild(cls: type[_WebTool], tool: Tool, citations: bool) -> _WebTool:
    rebuilt = cls.__new__(cls)
    _WebTool.__init__(rebuilt, tool, None, None, citations)
    return rebuilt


class WebSearchTool(_WebTool):
    _tool: SearchTool

    def __init__(
        self,
        client: WebSearch | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        citations: bool = False,
        **settings: Any,
    ) -> None:
        """
        Args:
            citations: Return `CitableBlock`s. Only Anthropic's models can read them.
            **settings: `style`, `raise_errors`, or any argument of `WebSearch.search`, which is then fixed and
                leaves the model's schema.
        """
        super().__init__(SearchTool(client, **settings), name, description, citations)

    @property
    def usable(self) -> bool:
        """Whether any engine could answer."""
        return self._tool.usable


class FetchURLTool(_WebTool):
    def __init__(
        self,
        client: WebFetch | None = None,
        *,
        name: str | None = None,
        description: str | None = None,
        citations: bool = False,
        raise_errors: bool = False,
    ) -> None:
        super().__init__(FetchTool(client, raise_errors=raise_errors), name, description, citations)


class WebToolSpec(BaseToolSpec):
    """Both tools. `web_search` is left out when no engine is usable."""

    def __init__(
        self,
        search: WebSearch | None = None,
        fetch: WebFetch | None = None,
        *,
        raise_errors: bool = False,
        citations: bool = False,
    ) -> None:
        fetch = fetch or WebFetch()
        searcher = WebSearchTool(
            with_fetch(search or WebSearch(), fetch), raise_errors=raise_errors, citations=citations
        )
        reader = FetchURLTool(fetch, raise_errors=raise_errors, citations=citations)
        self._tools = [searcher, reader] if searcher.usable else [reader]
        self.spec_functions = [tool.metadata.get_name() for tool in self._tools]

    def to_tool_list(
        self,
        spec_functions: list[SPEC_FUNCTION_TYPE] | None = None,
        func_to_metadata_mapping: dict[str, ToolMetadata] | None = None,
    ) -> list[FunctionTool]:
        """A mapping can change a tool's name and description; the schema stays ours."""
        tools: list[FunctionTool] = []
        for tool in self._tools:
            if (name := tool.metadata.get_name()) in (spec_functions or self.spec_functions):
                if metadata := (func_to_metadata_mapping or {}).get(name):
                    renamed = copy.copy(tool._tool)
                    renamed.name, renamed.description = metadata.name or name, metadata.description
                    tool = _rebuild(type(tool), renamed, tool._citations)
                tools.append(tool)
        return tools
