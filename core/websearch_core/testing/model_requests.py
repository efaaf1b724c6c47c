"""Takes the definitions and results of our tools out of a recorded request to a chat model.

What is left is the user's: prompts, their own tools, and the model's earlier turns. So a cassette outlives changes in
our wording, and holds each page only once. Loaded entries pass through here again, and must not change.
"""

import functools
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from ..search.client import WebSearch
from ..text.typed import dig, load_json
from ..tools import FetchTool, SearchTool

#: Stands in a cassette for whatever was taken out.
OMITTED = "<websearch-tools>"
#: Each tool's first argument in version 0.1.0, whose cassettes hold whole definitions.
_OLD_FIRST_ARGUMENTS = {("query", "Keywords, in any language"), ("url", "An http or https address")}
# What the vendors call each field.
_SCHEMA = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema", "inputSchema.json")
_CALL_ID = ("call_id", "id", "toolUseId")
_ANSWERED_ID = ("tool_call_id", "tool_use_id", "call_id", "toolUseId")
_GEMINI_RESULT = ("functionResponse", "function_response")
_KEPT_IN_A_RESULT = ("role", "type", "name", *_ANSWERED_ID)
# LlamaIndex's ReAct agent writes its tools into the prompt, and sends each result as a user's message.
_REACT_TOOL = re.compile(r"> Tool Name: (.+)\nTool Description: (?s:.*?)\nTool Args: (.+)")
_REACT_CALL = re.compile(r"^Action: (.+)", re.MULTILINE)
_REACT_RESULT = "Observation: "

Node = dict[str, Any]


def without_our_tools(request: Any, known_names: set[str]) -> Any:
    """Change a vcrpy request in place.

    `known_names` gains the names of our tools in it. They identify results in later requests that define no such tool,
    as when another agent takes over the conversation.
    """
    body = load_json(request.body) if isinstance(request.body, bytes) else None
    if not dig(body, "messages", "contents", "input"):
        return request
    nodes = list(_nodes(body))
    before = json.dumps(body)
    defined = _omit_definitions(dig(body, "tools", "functions", "toolConfig.tools")) | _omit_react_definitions(nodes)
    known_names.update(name for name, is_ours in defined.items() if is_ours)
    names = {name for name in known_names.copy() if defined.get(name, True)}
    _omit_results(nodes, names)
    if names:
        _order_results(nodes)
    _omit_react_results(dig(body, "messages", "contents", "input"), names)
    if (after := json.dumps(body)) != before:
        request.body = after.encode()
    return request


def _nodes(value: Any) -> Iterator[Node]:
    """Every object in a JSON value, outermost first."""
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(inner)


@functools.cache
def _first_arguments() -> set[tuple[str, str]]:
    """Their names and descriptions identify our tools, since a user can change all the rest."""
    tools = SearchTool(WebSearch([], engine="auto")), FetchTool(), FetchTool(known_urls_only=True)
    firsts = (next(iter(tool.schema.model_fields.items())) for tool in tools)
    return _OLD_FIRST_ARGUMENTS | {(name, field.description or "") for name, field in firsts}


def _is_our_schema(schema: Any) -> bool:
    matches = (dig(schema, f"properties.{name}.description") == text for name, text in _first_arguments())
    return schema == OMITTED or any(matches)


def _omit_definitions(tools: Any) -> dict[str, bool]:
    """Return each tool's name, and whether it is ours."""
    defined = {}
    for node in list(_nodes(tools)):
        if isinstance(name := node.get("name"), str):
            defined[name] = _is_our_schema(dig(node, *_SCHEMA))
            if defined[name]:
                node.clear()
                node.update(name=name, parameters=OMITTED)
    return defined


def _omit_results(nodes: list[Node], names: set[str]) -> None:
    calls = (node for node in nodes if str(dig(node, "name", "function.name")) in names)
    ids = {call_id for call in calls if isinstance(call_id := dig(call, *_CALL_ID), str)}
    for node in nodes:
        if isinstance(result := dig(node, *_GEMINI_RESULT), dict) and str(result.get("name")) in names:
            result["response"] = OMITTED
        elif _is_result(node) and str(dig(node, *_ANSWERED_ID)) in ids:
            kept = {key: node[key] for key in _KEPT_IN_A_RESULT if key in node}
            node.clear()
            node.update(kept, content=OMITTED)


def _is_result(item: Any) -> bool:
    """Whether it is any tool's result, or a message that holds only such."""
    if isinstance(parts := dig(item, "parts", "content"), list) and parts and all(map(_is_result, parts)):
        return True
    return bool(dig(item, *_GEMINI_RESULT) or (dig(item, *_ANSWERED_ID) and item.keys() & {"content", "output"}))


def _order_results(nodes: list[Node]) -> None:
    """LlamaIndex sends the results of parallel calls in the order in which they ended, which a replay changes."""
    for items in (value for node in reversed(nodes) for value in node.values() if isinstance(value, list)):
        runs = itertools.groupby(items.copy(), _is_result)
        items[:] = (
            item
            for are_results, run in runs
            for item in (sorted(run, key=functools.partial(json.dumps, sort_keys=True)) if are_results else run)
        )


def _texts(nodes: list[Node]) -> Iterator[tuple[Node, str]]:
    """The places that hold a prompt's or a message's text."""
    keys = ("system", "instructions", "content", "text")
    return ((node, key) for node in nodes for key in keys if isinstance(node.get(key), str))


def _omit_react_definitions(nodes: list[Node]) -> dict[str, bool]:
    defined = {}

    def omit(match: re.Match[str]) -> str:
        defined[match[1]] = _is_our_schema(load_json(match[2]) or match[2])
        omitted = f"> Tool Name: {match[1]}\nTool Description: {OMITTED}\nTool Args: {OMITTED}"
        return omitted if defined[match[1]] else match[0]

    for node, key in _texts(nodes):
        node[key] = _REACT_TOOL.sub(omit, node[key])
    return defined


def _omit_react_results(messages: Any, names: set[str]) -> None:
    called = ""
    for node, key in _texts(list(_nodes(messages))):
        if called in names and node[key].startswith(_REACT_RESULT):
            node[key] = _REACT_RESULT + OMITTED
        called = call[1].strip() if (call := _REACT_CALL.search(node[key])) else ""
