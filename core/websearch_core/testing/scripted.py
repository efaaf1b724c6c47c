"""A chat server in OpenAI's format that follows a script, so that real agents and clients run with no model."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from .loopback import LoopbackServer, Request, Response

ToolCall = tuple[str, dict[str, Any]]
Turn = str | ToolCall | list[ToolCall]


class ScriptedModel(LoopbackServer):
    """Give `base_url` to any OpenAI-style client.

    Each turn is the text to say, a `(tool, arguments)` pair, a list of such pairs, or a function from the messages so
    far to one of those. A conversation's first reply is the first turn, and so on; the last turn repeats.
    """

    def __init__(self, *turns: Turn | Callable[[Sequence[dict[str, Any]]], Turn], port: int = 0) -> None:
        if not turns:
            raise ValueError("A script needs at least one turn")
        self._turns = turns
        super().__init__(self._respond, port)
        self.base_url = f"{self.url}/v1"

    def _respond(self, request: Request) -> Response:
        messages = request.json["messages"]
        step = sum(message["role"] == "assistant" for message in messages)
        turn = self._turns[min(step, len(self._turns) - 1)]
        turn = turn(messages) if callable(turn) else turn
        message: dict[str, Any] = {"role": "assistant", "content": turn if isinstance(turn, str) else None}
        if not isinstance(turn, str):
            message["tool_calls"] = [
                {
                    "index": n,
                    "id": f"call_{step}_{n}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for n, (name, arguments) in enumerate(turn if isinstance(turn, list) else [turn])
            ]
        reply = {"id": f"scripted_{step}", "created": 0, "model": "scripted"}
        choice = {"index": 0, "finish_reason": "stop" if isinstance(turn, str) else "tool_calls"}
        if not request.json.get("stream"):
            return Response({**reply, "object": "chat.completion", "choices": [{**choice, "message": message}]})
        # As OpenAI does, send each call in a chunk of its own: some clients read only a chunk's first.
        deltas = [{**message, "tool_calls": [call]} for call in message.get("tool_calls", ())] or [message]
        choices = [{**choice, "delta": delta, "finish_reason": None} for delta in deltas] + [{**choice, "delta": {}}]
        chunks = [json.dumps({**reply, "object": "chat.completion.chunk", "choices": [each]}) for each in choices]
        events = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
        return Response(events, headers={"content-type": "text/event-stream"})
