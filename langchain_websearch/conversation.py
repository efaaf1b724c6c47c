"""Reading an agent's state: the record of its run, its approvals, and its answer."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Self

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage, convert_to_messages

from websearch_core.tools.citations import Answer, AnswerStream, Cited, Remarks, as_prose, record_of, with_ids
from websearch_core.tools.documents import as_artifact
from websearch_core.tools.sources import STATE_KEY, Record, Turn, model_turn, tool_turn

_NAMESPACE = "langgraph_checkpoint_ns"
_REMARKS_KEY = "websearch_remarks"
#: Each middleware that runs between a pause and the tool adds a checkpoint.
_MAX_CHECKPOINTS_SINCE_APPROVAL = 20
_STRUCTURED = re.compile(r".{0,20}structured response")
_SUMMARY = re.compile(r"(?i).{0,40}summary of", re.DOTALL)  # as LangMem and LangGraph's guides begin theirs


def cite(output: Any, sources: Any = ()) -> Cited:
    """Number the citations in an agent's last answer, list their sources, and check them against the tools' results.

    Args:
        output: What the agent returned, its state, its messages, or the answer alone.
        sources: More that the model was shown: `Document`s, tool messages or artifacts.
    """
    return _answer_in(output, sources).cited()


def _answer_in(output: Any, sources: Any) -> Answer:
    state = output.value if hasattr(output, "interrupts") and hasattr(output, "value") else output  # version="v2"
    state = getattr(state, "values", state) if isinstance(state, tuple) else state  # a snapshot from `get_state`
    if (reply := _last_reply([AIMessage(output)] if isinstance(output, str) else messages_in(state))) is None:
        raise ValueError("cite takes an agent's output, a list of messages that holds an answer, or the answer's text")
    text, structured = _answer_text(reply), _field(state, "structured_response")
    if structured is not None and (reply.tool_calls or text.lstrip().startswith("{")):
        text = as_prose(structured)
    record = record_of([_record_of_state(state), sources], _translated)
    authors = set() if _field(state, STATE_KEY) else {turn.author for turn in turns_of(messages_in(state) or [])}
    has_gaps = bool(authors & {"summary", "agent"})  # they stand for results that are not among the messages
    return Answer(text, record, Remarks(*_field(state, _REMARKS_KEY) or ()), has_gaps)


class CitationStream(AnswerStream):
    """Numbers an answer's citations as it arrives.

    Args:
        sources: As for `cite`.

    Attributes:
        cited: What `cite` gives for the stream's last state. None until the answer has ended.
    """

    def __init__(self, sources: Any = ()) -> None:
        super().__init__()
        self._sources = sources
        self._state: Any = None
        self._reply: Any = None

    def feed(self, part: Any) -> str:
        """The next piece of `cited.answer`, which is often empty.

        Args:
            part: Each part of `agent.stream(..., stream_mode=["messages", "values"])`. Other modes are passed over.
        """
        if isinstance(part, Mapping) and "ns" in part:  # version="v2"
            part = part["ns"], part["type"], part["data"]
        if not isinstance(part, tuple) or not isinstance(part[-2], str):
            raise ValueError('CitationStream takes the parts of agent.stream(..., stream_mode=["messages", "values"])')
        *namespace, mode, data = part
        if mode == "values" and not any(namespace):
            return self._on_state(data)
        if mode == "messages" and isinstance(data[0], AIMessage) and not _is_aside(data[1]):
            return self._on_message(data[0])
        return ""

    def _on_state(self, state: Any) -> str:
        is_first, self._state = self._state is None, state
        last = next(reversed(messages_in(state) or []), None)
        is_answer = isinstance(last, AIMessage) and not last.tool_calls
        # A structured answer is a call of a tool that has the schema's name.
        schema = type(_field(state, "structured_response")).__name__
        is_structured = isinstance(last, ToolMessage) and (last.name == schema or _STRUCTURED.match(last.text))
        if is_first or not (is_answer or is_structured):
            return ""
        piece = self._finish(_answer_in(state, self._sources))
        if self._remarks.shown and isinstance(state, dict):  # so that `cite` gives the answer as it was shown
            state[_REMARKS_KEY] = list(self._remarks)
        return piece

    def _on_message(self, message: AIMessage) -> str:
        if self._state is None:
            raise ValueError('CitationStream needs the state too: pass stream_mode=["messages", "values"]')
        if isinstance(self._reply, AIMessageChunk) and message.id == self._reply.id:
            self._reply += message
        else:
            self._reply = message
            self._restart()
        if self._reply.tool_calls:
            return ""
        text = _answer_text(self._reply, is_growing=True)
        return self._update(text, lambda: record_of([_record_of_state(self._state), self._sources], _translated))


def _is_aside(metadata: Mapping[str, Any]) -> bool:
    """Whether a model was called by a tool, a sub-agent or a middleware, and so is not answering the user."""
    return "lc_source" in metadata or _is_in_a_tool(metadata.get(_NAMESPACE, ""))


def _answer_text(answer: AIMessage, is_growing: bool = False) -> str:
    """With Anthropic's own citations written as ids. They come before a block's words, and belong after them."""
    content = [answer.content] if isinstance(answer.content, str) else answer.content
    blocks: list[Any] = [{"type": "text", "text": block} if isinstance(block, str) else block for block in content]
    if is_growing and blocks:
        blocks[-1] = blocks[-1] | {"citations": []}
    return "".join(
        with_ids(block.get("text", ""), [each.get("source") for each in block.get("citations") or []])
        for block in blocks
        if block.get("type") == "text"
    )


def _field(state: Any, name: str) -> Any:
    return state.get(name) if isinstance(state, Mapping) else getattr(state, name, None)


def messages_in(state: Any) -> list[BaseMessage] | None:
    """The messages of a graph's state or output. None if it has none."""
    if isinstance(state, BaseMessage):
        return [state]
    messages = state if isinstance(state, list | tuple) else _field(state, "messages")
    if messages is None and isinstance(state, Mapping):  # a `ToolNode` can be given another key
        lists = (value for value in state.values() if isinstance(value, list) and value)
        messages = next((value for value in lists if isinstance(value[-1], BaseMessage)), None)
    return None if messages is None else convert_to_messages(messages)


def _last_reply(messages: Sequence[BaseMessage] | None) -> AIMessage | None:
    return next((message for message in reversed(messages or []) if isinstance(message, AIMessage)), None)


def _record_of_state(state: Any) -> Record:
    return Record(_field(state, STATE_KEY)).read(turns_of(messages_in(state) or []))


def _translated(source: Any) -> Any:
    if isinstance(source, Document):
        return as_artifact((source.page_content, source.metadata))
    is_state = isinstance(source, BaseMessage) or (isinstance(source, Mapping) and "messages" in source)
    return _record_of_state(source) if is_state else None


def turns_of(messages: Iterable[BaseMessage], from_agent: bool = False) -> Iterator[Turn]:
    """`from_agent` says that the tool messages hold a sub-agent's answer."""
    tasks: set[str | None] = set()  # deepagents' calls of a sub-agent
    for message in messages:
        if isinstance(message, ToolMessage):
            yield from _tool_turns(message, from_agent or message.tool_call_id in tasks)
        elif message.type not in ("human", "system"):
            calls = getattr(message, "tool_calls", [])
            tasks = {call["id"] for call in calls if "subagent_type" in call["args"]}
            yield model_turn(message.text, [[call["name"], call["args"]] for call in calls])
        elif "lc_source" in message.additional_kwargs:  # a middleware wrote it, from what a model or a tool said
            is_summary = message.additional_kwargs["lc_source"] == "summarization"
            yield Turn("summary" if is_summary else "model", message.text)
        elif message.type == "system":
            yield Turn("summary" if _SUMMARY.match(message.text) else "system", message.text)
        else:
            yield Turn("user", message.text)


def _tool_turns(message: ToolMessage, from_agent: bool) -> Iterator[Turn]:
    text, artifact = message.text or str(message.content), message.artifact
    if isinstance(artifact, Mapping):  # our own tools, reached over MCP
        artifact = artifact.get("structured_content", artifact)
    yield Turn("agent", text) if from_agent else tool_turn(text, artifact, message.status == "error")
    for document in artifact if isinstance(artifact, list) else ():  # as a retriever's tool can give
        if isinstance(document, Document):
            yield tool_turn("", _translated(document))


class OpenCall(BaseCallbackHandler):
    """A tool call that `WebMiddleware` has under way. It hears what the models of any sub-agents in it are sent."""

    run_inline = True

    def __init__(self, runtime: Any) -> None:
        self.record = record_in(runtime.state, runtime.config, is_stored=True) or Record()
        self.namespace = _namespace(runtime.config)
        self.ran_agent = self.has_ended = False

    def __enter__(self) -> Self:
        self._token = OPEN_CALL.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.has_ended = True
        OPEN_CALL.reset(self._token)

    def on_chat_model_start(self, serialized: Any, messages: list[list[BaseMessage]], **details: Any) -> None:
        if (details.get("metadata") or {}).get(_NAMESPACE, self.namespace) != self.namespace and not self.has_ended:
            self.ran_agent = True
            Record(parent=self.record).read(turns_of(itertools.chain(*messages)))


OPEN_CALL: ContextVar[OpenCall | None] = ContextVar("websearch_open_call", default=None)


def open_call() -> OpenCall | None:
    """A task that a tool leaves running keeps the variable, and may go on to serve other conversations."""
    call = OPEN_CALL.get()
    return None if call is None or call.has_ended else call


def record_in(state: Any, config: Mapping[str, Any], is_stored: bool = False) -> Record | None:
    """The record of the run that has this state. None if that is no conversation.

    `is_stored` says that the middleware has stored the earlier messages, so only the model's last turn on is read.
    """
    call, namespace = open_call(), _namespace(config)
    if call and call.namespace == namespace:
        return call.record
    if (messages := messages_in(state)) is None:
        return None
    if is_stored:
        turns = (at for at in reversed(range(len(messages))) if isinstance(messages[at], AIMessage))
        messages = messages[next(turns, 0) :]
    in_a_tool = _is_in_a_tool(namespace.rpartition("|")[0])
    return Record(_field(state, STATE_KEY), call.record if call else None, delegated=in_a_tool).read(turns_of(messages))


def _is_in_a_tool(namespace: str) -> bool:
    """A namespace lists the nodes that lead to this one, as in `tools:<id>|model:<id>`."""
    return "|tools:" in f"|{namespace}"


def _namespace(config: Mapping[str, Any]) -> str:
    return str(config.get("metadata", {}).get(_NAMESPACE, ""))


def checkpoint_query(runtime: Any) -> dict[str, Any]:
    """The arguments that list the latest checkpoints of the graph in which a tool call runs."""
    settings = runtime.config["configurable"]
    graph = settings.get("checkpoint_ns", "").rpartition("|")[0]
    thread = {"configurable": {"thread_id": settings.get("thread_id"), "checkpoint_ns": graph}}
    return {"config": thread, "limit": _MAX_CHECKPOINTS_SINCE_APPROVAL}


def is_approved(runtime: Any, name: str, arguments: dict[str, Any], checkpoints: Iterable[Any]) -> bool:
    """Whether a person approved the tool call that is now running, or edited it to be what it is.

    `HumanInTheLoopMiddleware` leaves no mark on such a call, but the last checkpoint that paused lists what it asked.
    """
    paused = next((each for each in checkpoints if _writes(each, "__interrupt__")), None)  # from the latest back
    if paused is None:
        return False
    replies = [message for message in messages_in(runtime.state) or [] if isinstance(message, AIMessage)]
    calls = [call for reply in replies for call in reply.tool_calls]
    # The pause may have been for an earlier call that was the same. The checkpoint's messages tell, if it holds them.
    has_messages = isinstance(earlier := paused.checkpoint["channel_values"].get("messages"), list)
    if has_messages:
        reply = _last_reply(earlier)
        calls = reply.tool_calls if reply and replies and reply.id == replies[-1].id else []
    written = next((_action(call) for call in reversed(calls) if call["id"] == runtime.tool_call_id), None)
    may_be_earlier = not has_messages and sum(_action(call) == written for call in calls) > 1
    for task, pauses in _writes(paused, "__interrupt__").items():
        actions = _items((pause.value for pause in pauses), "action_requests")
        decisions = _items(_writes(paused, "__resume__").get(task, ()), "decisions")
        for action, decision in zip(actions, decisions, strict=False):
            allowed = action if decision.get("type") == "approve" else decision.get("edited_action", {})
            if _action(allowed) in (written, (name, arguments)):
                return True
        # A decision may not be saved yet, but a call that was asked about runs only if it was allowed.
        ours = (each for each in actions if not may_be_earlier or each.get("tool_call_id") == runtime.tool_call_id)
        if not decisions and any(_action(each) == written for each in ours):
            return True
    return False


def _action(call: Mapping[str, Any]) -> tuple[Any, Any]:
    return call.get("name"), call.get("args")


def _writes(checkpoint: Any, channel: str) -> dict[str, Sequence[Any]]:
    writes = checkpoint.pending_writes or ()
    return {task: value for task, name, value in writes if name == channel and isinstance(value, list | tuple)}


def _items(values: Iterable[Any], key: str) -> list[Any]:
    """A pause, and the reply to it, is about one call or lists several under a key."""
    return [each for value in values if isinstance(value, dict) for each in value.get(key, [value])]
