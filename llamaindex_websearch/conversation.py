"""Citing an agent's answer, and keeping the record of its run in its `Context`.

LlamaIndex tells a tool nothing of the agent's system prompt, or of the agent that called this one as a tool. Its
instrumentation does: each run and each step is a span that knows its parent.
"""

import contextlib
import inspect
import re
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from llama_index.core.agent.workflow import AgentInput, AgentOutput, AgentSetup, AgentStream, ToolCall, ToolCallResult
from llama_index.core.async_utils import asyncio_run
from llama_index.core.base.llms.types import ChatMessage, CitableBlock, CitationBlock, TextBlock, ToolCallBlock
from llama_index.core.base.response.schema import Response
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.span import BaseSpan, active_span_id
from llama_index.core.instrumentation.span_handlers import BaseSpanHandler
from llama_index.core.schema import BaseNode, NodeWithScore
from llama_index.core.tools import ToolOutput
from llama_index.core.workflow import Context, StopEvent, Workflow

from websearch_core.runtime.loop import spawn
from websearch_core.tools import FetchTool
from websearch_core.tools.citations import Answer, AnswerStream, Cited, Remarks, as_prose, record_of, with_ids
from websearch_core.tools.documents import as_artifact
from websearch_core.tools.sources import STATE_KEY, Record, Turn, model_turn, tool_turn

_KEY_OF_0_2 = "websearch_given_urls"  # where a context that 0.2 saved has its known addresses


def cite(output: AgentOutput | Response | str, sources: Any = ()) -> Cited:
    """Number the citations in an answer, list their sources, and check them against what the model was shown.

    Args:
        output: What an agent or a query engine returned, or the answer alone.
        sources: More that the model was shown: a `Context`, earlier outputs, tool outputs, nodes or artifacts.
    """
    return _answer_in(output, sources).cited()


def _answer_in(output: AgentOutput | Response | str, sources: Any) -> Answer:
    if not isinstance(output, AgentOutput | Response | str):
        raise ValueError("cite takes an agent's awaited output, a query engine's Response, or the answer's text")
    text = _answer_text(output.response) if isinstance(output, AgentOutput) else str(output)
    if (structured := getattr(output, "structured_response", None)) and text.lstrip()[:1] in ("", "{"):
        text = as_prose(structured)
    record = record_of([sources, [] if isinstance(output, str) else output], _translated)
    return Answer(text, record, _RUN_OF_OUTPUT.get(id(output), Run()).remarks)


class CitationStream(AnswerStream):
    """Numbers an answer's citations as it arrives.

    Args:
        handler: What `agent.run` returned.
        sources: As for `cite`.

    Attributes:
        cited: What `cite` gives for the run's output. None until the answer has ended.
    """

    def __init__(self, handler: Any, sources: Any = ()) -> None:
        super().__init__()
        self._shown = [sources, handler.ctx]
        self._text, self._cites_natively = "", False

    def feed(self, event: Any) -> str:
        """The next piece of `cited.answer`, which is often empty.

        Args:
            event: Each event of `handler.stream_events()`.
        """
        match event:
            case AgentInput():
                self._text = ""
                self._restart()
            case ToolCallResult():
                self._shown.append(event)
                self._cites_natively |= any(isinstance(block, CitableBlock) for block in event.tool_output.blocks)
            case AgentStream() if not self._cites_natively:  # Anthropic's own citations are not in the stream's text
                text = self._text = self._text + event.delta
                if text.lstrip().startswith("Thought:"):  # a ReAct agent's reasoning comes first
                    text = text.partition("Answer:")[2].lstrip()
                return self._update(text, lambda: record_of(self._shown, _translated))
            case StopEvent() if isinstance(event.result, AgentOutput):
                piece = self._finish(_answer_in(event.result, self._shown))
                _RUN_OF_OUTPUT.get(id(event.result), Run()).remarks = self._remarks
                return piece
        return ""


def _answer_text(answer: ChatMessage) -> str:
    """With Anthropic's own citations written as ids."""
    parts: list[str] = []
    for block in answer.blocks:
        if isinstance(block, TextBlock):
            parts.append(block.text)
        elif isinstance(block, CitationBlock) and parts:
            parts[-1] = with_ids(parts[-1], [block.source])
    return "".join(parts)


def _translated(source: Any) -> Any:
    match source:
        case AgentOutput():
            return [*_RUN_OF_OUTPUT.get(id(source), Run()).stored_records(), *source.tool_calls]
        case Context():
            return Run(source.store).stored_records()
        case ToolCallResult() | ToolOutput():
            return _turns_of(source)
        case Response():
            texts = [(node.get_content(), node.metadata) for node in source.source_nodes]
            return as_artifact(*texts, numbered=all(re.match(r"Source \d+:", text) for text, _ in texts))
        case NodeWithScore() | BaseNode():
            return as_artifact((source.get_content(), source.metadata))
    return None


class OpenCall(NamedTuple):
    """A tool call that is under way."""

    run: "Run"
    id: str = ""


@dataclass(eq=False)
class Run:
    """One run of an agent or of another workflow."""

    store: Any = None  # its context's
    caller: OpenCall | None = None
    workflow: Any = None
    agent: Any = None  # the one whose turn it is
    prompt: list[ChatMessage] = field(default_factory=list)  # what its model was last sent, with the system prompt
    agent_calls: set[str] = field(default_factory=set)  # the ids of its tool calls that ran an agent
    calls_stored: int = 0  # how many of its tool calls need not be read again
    remarks: Remarks = field(default_factory=Remarks)  # so that `cite` gives the answer as a stream showed it

    @property
    def agents(self) -> dict[str, Any]:
        """By name. A workflow of one's own may have anything under `agents`."""
        agents = getattr(self.workflow, "agents", None)
        return agents if isinstance(agents, dict) else {"": self.workflow}

    @property
    def web_tools(self) -> list[Any]:
        tools = (tool for agent in self.agents.values() for tool in getattr(agent, "tools", None) or ())
        return [tool.web_tool for tool in tools if hasattr(tool, "web_tool")]

    async def record(self) -> Record:
        """The stored record, with all that the conversation has gained since."""
        calls_stored = self.calls_stored  # before the store is read, since `update` may advance it during any await
        parent = await self.caller.run.record() if self.caller else None
        record = Record(await self.store.get(STATE_KEY, default={}), parent)
        for urls in (await self.store.get(_KEY_OF_0_2, default={})).values():
            record.give(urls.split("\n"))
        memory = await self.store.get("memory", default=None)
        # This kind of memory keeps its summary as its first message.
        summaries = [first.content for first in memory.get_all()[:1]] if hasattr(memory, "summarize_prompt") else []
        fetch_tools = {FetchTool.name, *(tool.name for tool in self.web_tools if isinstance(tool, FetchTool))}
        messages = [*(await memory.aget_all() if memory else []), *self.prompt]
        record.read(_remembered_turns(messages, fetch_tools, summaries))
        for call in (await self.store.get("current_tool_calls", default=[]))[calls_stored:]:
            record.read(_turns_of(call, from_agent=call.tool_id in self.agent_calls))
        return record

    async def save(self, record: Record) -> None:
        """Store what has been added to this run's record, and to those of the runs that called it."""
        with contextlib.suppress(ValueError):  # a workflow of one's own may have a typed state with no place for it
            for key, entry in record.added.items():  # one by one, so that parallel calls overwrite nothing
                await self.store.set(f"{STATE_KEY}.{key}", entry)
        if self.caller and record.parent:
            await self.caller.run.save(record.parent)

    async def update(self) -> None:
        """Bring the stored record up to date. A run that has no web tool and no record is left alone."""
        if self.web_tools or await self.store.get(STATE_KEY, default=None):
            calls = len(await self.store.get("current_tool_calls", default=[]))
            await self.save(await self.record())
            self.calls_stored = calls

    def stored_records(self) -> list[Record]:
        own = [Record(asyncio_run(self.store.get(STATE_KEY, default={})))] if self.store else []
        return own + (self.caller.run.stored_records() if self.caller else [])


async def allow_url(ctx: Context, url: str) -> None:
    """Let `fetch_url` read an address in this conversation, as when a person has approved it.

    Args:
        ctx: The conversation's context.
        url: The address.
    """
    (record := Record()).give([url.strip()])
    await Run(ctx.store).save(record)


def current_call(ctx: Context) -> OpenCall:
    """The call of the tool that asks. A workflow of one's own may pass its context outside any tool call."""
    span = _TRACKER.open_spans.get(active_span_id.get() or "")
    if span and span.run.store is ctx.store:
        return span.call if span.call and span.call.run is span.run else OpenCall(span.run)
    return OpenCall(Run(ctx.store))


def _turns_of(call: ToolCallResult | ToolOutput, from_agent: bool = False) -> Iterator[Turn]:
    if isinstance(call, ToolCallResult):
        yield model_turn(call.tool_name, call.tool_kwargs)
    output = call.tool_output if isinstance(call, ToolCallResult) else call
    yield Turn("agent", output.content) if from_agent else tool_turn(output.content, output.raw_output, output.is_error)
    nodes = getattr(output.raw_output, "source_nodes", output.raw_output)  # of a query engine or a retriever
    if isinstance(nodes, list):
        yield from (tool_turn("", _translated(node)) for node in nodes if isinstance(node, NodeWithScore))


def _remembered_turns(messages: Iterable[ChatMessage], fetch_tools: set[str], summaries: list[str]) -> Iterator[Turn]:
    """A memory keeps only the text of a tool's result, and puts a model's summary or notes in a system message."""
    tool_names: dict[str | None, str] = {}
    for message in messages:
        text, calls = "\n".join(_texts(message.blocks)), [b for b in message.blocks if isinstance(b, ToolCallBlock)]
        tool_names |= {call.tool_call_id: call.tool_name for call in calls}
        if message.role == "tool":
            is_page = tool_names.get(message.additional_kwargs.get("tool_call_id", "")) in fetch_tools
            yield Turn("page", text) if is_page else tool_turn(text)
        elif message.role == "system" and text in summaries:
            yield Turn("summary", text)
        elif message.role in ("user", "system"):
            before, mark, rest = text.partition("<memory>")
            notes, _, after = rest.rpartition("</memory>")
            yield Turn("user" if message.role == "user" else "system", before + after)
            yield from [Turn("summary", notes)] if mark else []
        else:
            yield model_turn(text, [[call.tool_name, call.tool_kwargs] for call in calls])
            if "Observation:" in text:  # a ReAct agent's results stand among its model's words, which can forge them
                yield Turn("tool", "")


def _texts(blocks: Iterable[Any]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, CitableBlock):
            yield from _texts(block.content)
            yield block.source
        elif isinstance(block, TextBlock):
            yield block.text


class _Span(BaseSpan):
    """Where a span lies: in which run, and in which tool call, of that run or of one that called it."""

    run: Any
    call: Any


class _RunTracker(BaseSpanHandler[_Span]):
    """Follows the runs that are under way. It keeps nothing of one that has ended."""

    def new_span(self, id_: str, bound_args: inspect.BoundArguments, *_: Any, **details: Any) -> _Span | None:
        instance, outer = details.get("instance"), self.open_spans.get(details.get("parent_span_id") or "")
        run, call = (outer.run, outer.call) if outer else (None, None)
        ctx, event = bound_args.arguments.get("ctx"), bound_args.arguments.get("ev")
        if isinstance(instance, Workflow) and ctx is None:
            run = Run(caller=call, workflow=instance)
        elif run and isinstance(ctx, Context):
            run.store = run.store or ctx.store
            if isinstance(event, ToolCall):
                call = OpenCall(run, event.tool_id)
            elif isinstance(event, AgentSetup):
                run.agent, run.prompt = run.agents.get(event.current_agent_name, run.workflow), event.input
                if run.caller:
                    run.caller.run.agent_calls.add(run.caller.id)
                spawn(run.update())  # while the model thinks, since a memory may drop a message before a tool is called
        return _Span(id_=id_, run=run, call=call) if run else None

    def prepare_to_exit_span(self, id_: str, *_: Any, **details: Any) -> _Span | None:
        span, stop = self.open_spans.get(id_), details.get("result")
        output = stop.result if isinstance(stop, StopEvent) else None
        if span and isinstance(output, AgentOutput) and id(output) not in _RUN_OF_OUTPUT:
            _RUN_OF_OUTPUT[id(output)] = span.run
            weakref.finalize(output, _RUN_OF_OUTPUT.pop, id(output))
        return span

    def prepare_to_drop_span(self, id_: str, *_: Any, **details: Any) -> _Span | None:
        return self.open_spans.get(id_)


#: Lets `cite` find the context that an output came from, for as long as the output is kept.
_RUN_OF_OUTPUT: dict[int, Run] = {}
_TRACKER = _RunTracker()
get_dispatcher().add_span_handler(_TRACKER)
