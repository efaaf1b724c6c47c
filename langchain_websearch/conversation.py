"""Reading an agent's messages: for `cite`, and for `known_urls_only`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, convert_to_messages

from websearch_core.tools import citations
from websearch_core.tools.artifacts import is_artifact
from websearch_core.tools.documents import as_artifact
from websearch_core.tools.known_urls import Turn, model_turn, tool_turn


def cite(output: Any, sources: Any = ()) -> citations.Cited:
    """Number the citations in an agent's last answer, list their sources, and check them against the tools' results.

    Args:
        output: What the agent returned, or its messages, or the answer alone.
        sources: More that the model was shown: `Document`s, tool messages or artifacts.
    """
    messages = [AIMessage(output)] if isinstance(output, str) else messages_in(output)
    answer = next((message for message in reversed(messages or []) if isinstance(message, AIMessage)), None)
    if not messages or answer is None:
        raise ValueError("cite takes an agent's output, a list of messages that holds an answer, or the answer's text")
    return citations.cite(_answer_text(answer), map(_evidence, citations.flattened([messages, sources])))


def messages_in(state: Any) -> list[BaseMessage] | None:
    """The messages of a graph's state or output. None if it has none."""
    if isinstance(state, BaseMessage):
        return [state]
    if isinstance(state, list | tuple):
        return convert_to_messages(state)
    messages = state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", None)
    return None if messages is None else convert_to_messages(messages)


def turns_of(messages: Iterable[BaseMessage]) -> Iterator[Turn]:
    for message in messages:
        if isinstance(message, ToolMessage):
            yield tool_turn(_tool_text(message), message.artifact, message.status == "error")
        elif isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            yield Turn("user", message.text)
        else:  # summaries come as system messages, or as human ones with `lc_source`, and a model writes them
            yield model_turn(message.content, getattr(message, "tool_calls", []))


def _tool_text(message: ToolMessage) -> str:
    return message.text or str(message.content)


def _evidence(source: Any) -> Any:
    if isinstance(source, Document):
        return as_artifact([(source.page_content, source.metadata)])
    if not isinstance(source, BaseMessage):
        return source
    if not isinstance(source, ToolMessage) or source.status == "error":
        return None
    if is_artifact(source.artifact):
        return source.artifact
    documents = source.artifact if isinstance(source.artifact, list) else []  # as a retriever's tool can give
    return [_tool_text(source), *(_evidence(each) for each in documents if isinstance(each, Document))]


def _answer_text(answer: AIMessage) -> str:
    """With Anthropic's own citations written as ids."""
    if isinstance(answer.content, str):
        return answer.content
    blocks: list[dict[str, Any]] = [
        {"type": "text", "text": block} if isinstance(block, str) else block for block in answer.content
    ]
    return "".join(
        citations.with_ids(block["text"], [each.get("source") for each in block.get("citations") or []])
        for block in blocks
        if block.get("type") == "text"
    )
