"""The tools and the toolkit."""

import contextlib
import functools
import sys
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from langchain_core.callbacks import BaseRunManager, adispatch_custom_event, dispatch_custom_event
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, BaseToolkit, InjectedToolArg
from pydantic import BaseModel, Field, PrivateAttr, WithJsonSchema, create_model

from websearch_core import WebFetch, WebSearch
from websearch_core.runtime.loop import Listener
from websearch_core.tools import FetchTool, SearchTool, Tool, ToolResult, ToolSettings, both_tools
from websearch_core.tools.known_urls import approve
from websearch_core.tools.sources import Record

from .conversation import checkpoint_query, is_approved, messages_in, open_call, record_in
from .retrieval import as_reranker, gather

_CALL = "__websearch_call"  # LangChain keeps keys that start with two underscores out of traces
_NO_CONFIG = RunnableConfig()
_NO_PICTURES = (
    "OpenAI's chat completions API takes only text in a tool message. The developer can use "
    "WebMiddleware(images=True), which sends them another way, or use_responses_api=True."
)


class _CallDetails(NamedTuple):
    """What `run` knows about a call and LangChain does not pass on to `_run`."""

    tool: Tool
    arguments: dict[str, Any]
    id: str | None = None
    record: Record | None = None
    runtime: Any = None  # LangGraph's

    @property
    def saver(self) -> Any:
        """The checkpointer, if the call needs a person's approval. It is slow to read, so no other call does."""
        saver = self.runtime and self.runtime.config.get("configurable", {}).get("__pregel_checkpointer")
        return saver if saver and self.tool.refuses(self.arguments, self.record) else None

    def review(self, checkpoints: Any) -> None:
        if self.record and is_approved(self.runtime, self.tool.name, self.arguments, checkpoints):
            approve(self.arguments.get("url"), self.record)


def uses_chat_completions(messages: Sequence[BaseMessage]) -> bool:
    """Whether the last answer came through an API like OpenAI's chat completions. A model's profile does not tell."""
    last = next((message.response_metadata for message in reversed(messages) if isinstance(message, AIMessage)), {})
    return "finish_reason" in last and "safety_ratings" not in last and "google" not in last.get("model_provider", "")


def _listener(run: BaseRunManager | None, dispatch: Callable[[str, Any], Any]) -> Listener | None:
    """Sends events on both of LangChain's channels. None when nobody listens, which spares a wake-up for each."""
    write = None
    if graph := sys.modules.get("langgraph.config"):
        with contextlib.suppress(RuntimeError, KeyError):  # not inside a graph
            write = graph.get_stream_writer()
    heard = run and run.inheritable_handlers

    def emit(event: dict[str, Any]) -> Any:
        if write:
            write(event)
        return dispatch("websearch", event) if heard else None

    return emit if write or heard else None


@functools.lru_cache(64)  # LangChain asks for it at every call
def _with_runtime(schema: type[BaseModel]) -> type[BaseModel]:
    """LangGraph fills in an injected argument of this name, and the model never sees it."""
    runtime: Any = (Annotated[Any, InjectedToolArg, WithJsonSchema(None)], None)
    return create_model(schema.__name__, __base__=schema, runtime=runtime)


class _WebTool(BaseTool, ToolSettings):
    """One of the core's tools as a LangChain tool."""

    model_config = ToolSettings.model_config

    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"
    _tool: Tool = PrivateAttr()

    @abstractmethod
    def _define(self, **settings: Any) -> Tool: ...

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        self._tool = self._define(**self._settings() | {"reranker": as_reranker(self.reranker)})
        for field in {"name", "description"} - self.model_fields_set:
            if getattr(self, field) == getattr(type(self._tool), field):  # a subclass may have another default
                setattr(self, field, getattr(self._tool, field))
        self._tool.name = self.name
        # LangChain does not check arguments against a JSON schema. The core does, so that a bad one also gives an
        # error result with its artifact.
        self.args_schema = self._tool.json_schema
        self.metadata = {**self._tool.hints, **(self.metadata or {})}

    @property
    def tool_call_schema(self) -> type[BaseModel]:
        return self._tool.schema

    def get_input_schema(self, config: RunnableConfig | None = None) -> type[BaseModel]:
        return _with_runtime(self._tool.schema)

    def run(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        return super().run(self._add_call(tool_input, options), *args, **options)

    async def arun(self, tool_input: Any, *args: Any, **options: Any) -> Any:
        return await super().arun(self._add_call(tool_input, options), *args, **options)

    def _add_call(self, tool_input: Any, options: dict[str, Any]) -> dict[str, Any]:
        """Put the whole call in the options' config, and return its arguments by name."""
        arguments = dict(tool_input) if isinstance(tool_input, dict) else {next(iter(self.args)): tool_input}
        runtime = arguments.pop("runtime", None)
        runtime = runtime if hasattr(runtime, "state") else None  # a model can only send JSON under that name
        state = options.pop("messages", runtime and runtime.state)
        record = None if state is None else record_in(state, runtime.config if runtime else {})
        has_middleware = (outer := open_call()) and outer.record is record
        is_text_only = self.images and not has_middleware and uses_chat_completions(messages_in(state) or [])
        tool = self._tool.without_pictures(_NO_PICTURES if is_text_only else "")
        call = _CallDetails(tool, arguments, options.get("tool_call_id"), record, runtime)
        config = options.get("config") or {}
        options["config"] = {**config, "configurable": {**config.get("configurable", {}), _CALL: call}}
        return arguments

    def _call_in(self, config: RunnableConfig, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _CallDetails:
        """Some adapters for other frameworks call `_run` directly, with the arguments alone."""
        call: _CallDetails | None = config.get("configurable", {}).get(_CALL)
        return call or _CallDetails(self._tool, dict(zip(self.args, args, strict=False)) | kwargs)

    def _run(self, /, *args: Any, config: RunnableConfig = _NO_CONFIG, run_manager: Any = None, **kwargs: Any) -> Any:
        call, on_event = self._call_in(config, args, kwargs), _listener(run_manager, dispatch_custom_event)
        if saver := call.saver:
            call.review(saver.list(**checkpoint_query(call.runtime)))
        return self._output(call.tool.call(call.arguments, call.id, on_event, call.record), call.id)

    async def _arun(
        self, /, *args: Any, config: RunnableConfig = _NO_CONFIG, run_manager: Any = None, **kwargs: Any
    ) -> Any:
        call, on_event = self._call_in(config, args, kwargs), _listener(run_manager, adispatch_custom_event)
        if saver := call.saver:
            call.review([checkpoint async for checkpoint in saver.alist(**checkpoint_query(call.runtime))])
        return self._output(await call.tool.acall(call.arguments, call.id, on_event, call.record), call.id)

    def _output(self, result: ToolResult, call_id: str | None) -> tuple[Any, Any]:
        if outer := open_call():  # this very call, or the one that runs our agent as a sub-agent
            outer.record.add_result(result.artifact)
        if result.error and call_id is not None:  # the only way to have both the error status and an artifact
            fields = {"artifact": result.artifact, "tool_call_id": call_id, "name": self.name}
            return ToolMessage(result.text, status="error", **fields), None
        if result.images:
            images = [{"type": "image", "base64": each.base64, "mime_type": each.media_type} for each in result.images]
            return [{"type": "text", "text": result.text}, *images], result.artifact
        blocks = [
            {
                "type": "search_result",
                "title": title,
                "source": url,
                "content": [{"type": "text", "text": text} for text in texts],
                "citations": {"enabled": True},
            }
            for title, url, texts in result.citable
        ]
        return blocks or result.text, result.artifact


class WebSearchTool(_WebTool):
    """Searches the web.

    Args:
        **settings: `client` (a `WebSearch`), `name`, `description`, any of `ToolSettings`, and any argument of
            `WebSearch.search`, which is then fixed and leaves the model's schema.
    """

    name: str = SearchTool.name
    description: str = SearchTool.description
    client: WebSearch = Field(default_factory=WebSearch, exclude=True)
    fixed: dict[str, Any] = Field(default_factory=dict)

    def __init__(self, **settings: Any) -> None:
        super().__init__(**gather(type(self), settings, "fixed"))

    def _define(self, **settings: Any) -> Tool:
        return SearchTool(self.client, **settings, **self.fixed)

    @property
    def usable(self) -> bool:
        """Whether any engine could answer."""
        return isinstance(self._tool, SearchTool) and self._tool.usable


class FetchURLTool(_WebTool):
    """Reads a page.

    Args:
        **settings: `client` (a `WebFetch`), `name`, `description`, and any of `ToolSettings`.
    """

    name: str = FetchTool.name
    description: str = FetchTool.description
    client: WebFetch = Field(default_factory=WebFetch, exclude=True)

    def __init__(self, **settings: Any) -> None:
        self._refuse_unknown(settings)
        super().__init__(**settings)

    def _define(self, **settings: Any) -> Tool:
        return FetchTool(self.client, **settings)


class WebToolkit(BaseToolkit, ToolSettings):
    """Both tools, with any of `ToolSettings`. It needs only langchain-core, and knows a run from its messages.

    Args:
        search: The `WebSearch`; by default one from the environment.
        fetch: The `WebFetch`. It also serves `include_content`, unless `search` has its own.
    """

    search: WebSearch = Field(default_factory=WebSearch, exclude=True)
    fetch: WebFetch = Field(default_factory=WebFetch, exclude=True)

    def get_tools(self) -> list[BaseTool]:
        """`web_search`, if any engine is usable, and `fetch_url`."""
        return both_tools(WebSearchTool, FetchURLTool, self.search, self.fetch, **self._settings())
