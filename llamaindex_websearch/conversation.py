"""Reading an agent's output and its context: for `cite`, and for `known_urls_only`."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, ToolCallResult
from llama_index.core.base.llms.types import (
    ChatMessage,
    CitableBlock,
    CitationBlock,
    MessageRole,
    TextBlock,
    ToolCallBlock,
)
from llama_index.core.base.response.schema import Response
from llama_index.core.schema import BaseNode, NodeWithScore
from llama_index.core.tools import ToolOutput
from llama_index.core.workflow import Context

from websearch_core.tools import citations
from websearch_core.tools.artifacts import is_artifact
from websearch_core.tools.documents import as_artifact
from websearch_core.tools.known_urls import Turn, given_urls, model_turn, page_turn, tool_turn

_GIVEN_URLS = "websearch_given_urls"


def cite(output: AgentOutput | Response | str, sources: Any = ()) -> citations.Cited:
    """Number the citations in an answer, list their sources, and check them against what the model was shown.

    Args:
        output: What an agent or a query engine returned, or the answer alone.
        sources: More that the model was shown: the outputs of earlier turns, tool outputs, nodes or artifacts.
    """
    if not isinstance(output, AgentOutput | Response | str):
        raise ValueError("cite takes an agent's awaited output, a query engine's Response, or the answer's text")
    answer = _answer_text(output.response) if isinstance(output, AgentOutput) else str(output)
    shown = citations.flattened([sources, [] if isinstance(output, str) else output])
    return citations.cite(answer, map(_evidence, shown))


def _answer_text(answer: ChatMessage) -> str:
    """With Anthropic's own citations written as ids."""
    parts: list[str] = []
    for block in answer.blocks:
        if isinstance(block, TextBlock):
            parts.append(block.text)
        elif isinstance(block, CitationBlock) and parts:
            parts[-1] = citations.with_ids(parts[-1], [block.source])
    return "".join(parts)


def _evidence(source: Any) -> Any:
    match source:
        case AgentOutput():
            return [_evidence(call) for call in source.tool_calls]
        case ToolCallResult():
            return _evidence(source.tool_output)
        case ToolOutput() if is_artifact(source.raw_output):
            return source.raw_output
        case ToolOutput() if source.is_error:
            return None
        case ToolOutput():  # a query engine or a retriever as a tool also has nodes
            nodes = getattr(source.raw_output, "source_nodes", source.raw_output)
            nodes = [node for node in nodes if isinstance(node, NodeWithScore)] if isinstance(nodes, list) else []
            return [source.content, *map(_evidence, nodes)]
        case Response():
            texts = [(node.get_content(), node.metadata) for node in source.source_nodes]
            return as_artifact(texts, numbered=all(re.match(r"Source \d+:", text) for text, _ in texts))
        case NodeWithScore() | BaseNode():
            return as_artifact([(source.get_content(), source.metadata)])
    return source


async def remember(ctx: Context, artifact: dict[str, Any]) -> None:
    """Keep a result's URLs for later turns: a ReAct agent's memory does not tell results from the model's words."""
    if urls := "\n".join(given_urls(artifact)):
        # Each result has a key of its own, so that parallel calls cannot overwrite one another.
        await ctx.store.set(f"{_GIVEN_URLS}.r{hashlib.sha256(urls.encode()).hexdigest()[:16]}", urls)


async def turns_in(ctx: Context, fetch_tool: str) -> list[Turn]:
    """The conversation so far: earlier turns from the memory, and this one from the calls that have ended."""
    turns = [Turn("web", urls) for urls in (await ctx.store.get(_GIVEN_URLS, default={})).values()]
    if memory := await ctx.store.get("memory", default=None):
        turns += _remembered_turns(await memory.aget_all(), fetch_tool)
    for call in await ctx.store.get("current_tool_calls", default=[]):
        output = call.tool_output
        turns += [
            model_turn(call.tool_name, call.tool_kwargs),
            tool_turn(output.content, output.raw_output, output.is_error),
        ]
    return turns


def _remembered_turns(messages: Iterable[ChatMessage], fetch_tool: str) -> Iterator[Turn]:
    tool_names: dict[str | None, str] = {}
    for message in messages:
        tool_names |= {call.tool_call_id: call.tool_name for call in message.blocks if isinstance(call, ToolCallBlock)}
        if message.role == MessageRole.USER:
            yield Turn("user", message.content or "")
        elif message.role == MessageRole.TOOL:
            is_page = tool_names.get(message.additional_kwargs.get("tool_call_id", "")) == fetch_tool
            yield from map(page_turn if is_page else tool_turn, _texts(message.blocks))
        else:  # a summary comes as a system message, and ReAct's observations as the model's own, which it can forge
            yield model_turn(message.model_dump(warnings=False))


def _texts(blocks: Iterable[Any]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, CitableBlock):
            yield block.source
            yield from _texts(block.content)
        elif isinstance(block, TextBlock):
            yield block.text


async def last_call_id(ctx: Context) -> str:
    """The id of a tool call that the model has just made, or empty."""
    messages = await ctx.store.get("scratchpad", default=[])
    calls = (block for message in messages[-1:] for block in message.blocks if isinstance(block, ToolCallBlock))
    return next((call.tool_call_id or "" for call in calls), "")
