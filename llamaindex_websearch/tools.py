"""The tools and the tool spec."""

import asyncio
import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from llama_index.core.agent.workflow import CodeActAgent, ReActAgent
from llama_index.core.base.llms.types import CitableBlock, ContentBlock, ImageBlock, TextBlock
from llama_index.core.tools import FunctionTool, ToolMetadata, ToolOutput
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec
from llama_index.core.workflow import Context, Event

from websearch_core import WebFetch, WebSearch
from websearch_core.runtime.context import is_fatal
from websearch_core.runtime.loop import Listener
from websearch_core.tools import FetchTool, SearchTool, Tool, ToolResult, both_tools

from .conversation import current_call
from .retrieval import as_reranker


class WebProgress(Event):
    """A step of a tool call, on the workflow's stream.

    Attributes:
        tool: The tool's name.
        type: The kind of step, such as "searching" or "fetched".
        message: A sentence to show to a person.
        data: The whole event.
    """

    tool: str
    type: str
    message: str
    data: dict[str, Any]


class _Parameters(dict[str, Any]):
    """A schema that makes every field required once it is marked as strict.

    OpenAI's strict mode refuses optional fields, and LlamaIndex does not tell a tool that it is on. Both of its OpenAI
    classes only set `additionalProperties` here, the chat one after it has set `strict` on the function. To require
    every field always would cost tokens on each call, and some hosts refuse a call that leaves a required field out.
    """

    function: Mapping[str, Any] = {}

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, value)
        if key == "additionalProperties" and self.function.get("strict", True):
            self["required"] = list(self["properties"])
            for argument in self["properties"].values():
                argument.pop("default", None)


@dataclass
class WebToolMetadata(ToolMetadata):
    """Adds the read-only hints."""

    annotations: Mapping[str, bool] = field(default_factory=dict)

    def to_openai_tool(self, skip_length_check: bool = False) -> dict[str, Any]:
        tool = super().to_openai_tool(skip_length_check)
        function = tool["function"]
        function["parameters"] = parameters = _Parameters(function["parameters"])
        parameters.function = function
        return tool


class _FatalOutput(ToolOutput):
    """Agents hand a tool's exception to the model as text. This raises it when the agent reads it, ending the run."""

    def __getattribute__(self, name: str) -> Any:
        if name == "blocks" and self.exception:
            raise self.exception
        return super().__getattribute__(name)


class _CitableOutput(ToolOutput):
    """Its blocks are citable ones alone, and its `content` is still the text."""

    _text: str = ""

    @property
    def content(self) -> str:
        return super().content or self._text

    @content.setter
    def content(self, content: str) -> None:
        self.blocks = [TextBlock(text=content)]


def _listener(ctx: Context | None) -> Listener | None:
    if not isinstance(ctx, Context):
        return None
    try:
        asyncio.get_running_loop()
    except RuntimeError:  # a workflow's stream can be written only from its loop
        return None
    return lambda event: ctx.write_event_to_stream(
        WebProgress(tool=event["tool"], type=event["type"], message=event["message"], data=event)
    )


def _why_no_pictures(agent: Any) -> str:
    """Empty if a tool's pictures reach the agent's model."""
    if isinstance(agent, ReActAgent | CodeActAgent):
        return f"a {type(agent).__name__} passes on only a tool's text. The developer can use a FunctionAgent."
    if any(kind.__name__ == "OpenAI" for kind in type(getattr(agent, "llm", None)).__mro__):
        return "OpenAI's chat completions API takes only text in a tool message. The developer can use OpenAIResponses."
    return ""


class _WebTool(FunctionTool):
    """One of the core's tools as a LlamaIndex tool."""

    _kind: type[SearchTool | FetchTool]

    def __init__(
        self, client: Any = None, *, name: str | None = None, description: str | None = None, **settings: Any
    ) -> None:
        tool = self._kind(client, **settings | {"reranker": as_reranker(settings.get("reranker"))})
        self._wrap(tool, name, description)

    def _wrap(self, tool: Tool, name: str | None = None, description: str | None = None) -> None:
        self.web_tool = tool = copy.copy(tool)
        tool.name, tool.description = name or tool.name, description or tool.description
        metadata = WebToolMetadata(tool.description, tool.name, tool.schema, annotations=tool.hints)
        super().__init__(fn=self._text, async_fn=self._atext, metadata=metadata)
        self.requires_context, self.ctx_param_name = True, "ctx"  # agents pass it, and other callers need not

    def __getstate__(self) -> Tool:
        return self.web_tool  # the schema is a class made at run time, which pickle cannot name

    __setstate__ = _wrap

    def _text(self, /, *args: Any, **arguments: Any) -> str:
        return self.call(*args, **arguments).content

    async def _atext(self, /, *args: Any, **arguments: Any) -> str:
        return (await self.acall(*args, **arguments)).content

    def call(self, /, *args: Any, ctx: Context | None = None, **arguments: Any) -> ToolOutput:
        arguments = self._arguments(args, arguments)
        return self._output(self.web_tool.call(arguments, on_event=_listener(ctx)), arguments)

    async def acall(self, /, *args: Any, ctx: Context | None = None, **arguments: Any) -> ToolOutput:
        arguments = self._arguments(args, arguments)
        if not isinstance(ctx, Context):
            return self._output(await self.web_tool.acall(arguments), arguments)
        run, call_id = current_call(ctx)
        tool, record = self.web_tool.without_pictures(_why_no_pictures(run.agent)), await run.record()
        try:
            result = await tool.acall(arguments, None, _listener(ctx), record)
        except Exception as error:
            if not is_fatal(error):
                raise
            return _FatalOutput(tool_name=tool.name, blocks=[], raw_input={}, raw_output=None, exception=error)
        record.add_result(result.artifact, result.text)
        await run.save(record)
        return self._output(result, arguments, call_id)

    def _arguments(self, args: tuple[Any, ...], arguments: dict[str, Any]) -> dict[str, Any]:
        if args and isinstance(args[0], dict):
            return args[0] | arguments
        return dict(zip(self.web_tool.arguments, args, strict=False)) | arguments

    def _output(self, result: ToolResult, arguments: dict[str, Any], call_id: str = "") -> ToolOutput:
        fields: dict[str, Any] = {
            "tool_name": self.web_tool.name,
            "raw_input": {"args": [], "kwargs": arguments},
            "raw_output": result.artifact,
            "is_error": result.error is not None,
            "exception": result.error,
        }
        # Anthropic's adapter reads citable blocks, Bedrock's drops them, and OpenAI's fails on them. A tool is not
        # told which model called it, but the id of an agent's call shows it.
        if not result.citable or call_id[:6] not in ("", "toolu_"):
            images = [ImageBlock(image=each.data, image_mimetype=each.media_type) for each in result.images]
            return ToolOutput(blocks=[TextBlock(text=result.text), *images], **fields)
        blocks: list[ContentBlock] = [
            CitableBlock(title=title, source=url, content=[TextBlock(text=text) for text in texts])
            for title, url, texts in result.citable
        ]
        output = _CitableOutput(blocks=blocks, **fields)
        output._text = result.text
        return output


class WebSearchTool(_WebTool):
    """Searches the web. It takes the arguments of LangChain's `WebSearchTool`."""

    _kind = SearchTool

    @property
    def usable(self) -> bool:
        """Whether any engine could answer."""
        return isinstance(self.web_tool, SearchTool) and self.web_tool.usable


class FetchURLTool(_WebTool):
    """Reads a page. It takes the arguments of LangChain's `FetchURLTool`."""

    _kind = FetchTool


class WebToolSpec(BaseToolSpec):
    """Both tools, which keep the record of a run in its `Context`.

    Args:
        search: The `WebSearch`; by default one from the environment.
        fetch: The `WebFetch`. It also serves `include_content`, unless `search` has its own.
        **settings: Any of `ToolSettings`.
    """

    def __init__(self, search: WebSearch | None = None, fetch: WebFetch | None = None, **settings: Any) -> None:
        self._tools = both_tools(WebSearchTool, FetchURLTool, search or WebSearch(), fetch or WebFetch(), **settings)
        self.spec_functions = [tool.metadata.name for tool in self._tools]

    def to_tool_list(
        self,
        spec_functions: list[SPEC_FUNCTION_TYPE] | None = None,
        func_to_metadata_mapping: dict[str, ToolMetadata] | None = None,
    ) -> list[FunctionTool]:
        """`web_search`, if any engine is usable, and `fetch_url`.

        Args:
            spec_functions: The names of the tools to give; all by default.
            func_to_metadata_mapping: Another name and description for a tool. The schema stays ours.
        """
        tools = [
            copy.copy(tool) for tool in self._tools if tool.metadata.name in (spec_functions or self.spec_functions)
        ]
        for tool in tools:
            if metadata := (func_to_metadata_mapping or {}).get(tool.metadata.name):
                tool._wrap(tool.web_tool, metadata.name, metadata.description)
        return tools
