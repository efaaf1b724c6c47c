"""The catalogue as an MCP server."""

import itertools
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ..text.typed import load_json, word
from ..tools import Tool
from ..tools.catalogue import Catalogue
from ..version import __version__

Context = ServerRequestContext[Any]
# Its arguments are text, since Gemini and OpenAI's strict mode refuse an object whose fields are not listed.
_CALL_TOOL = types.Tool(
    name="call_tool",
    description="Call a tool that discover_tools has described.",
    input_schema={
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "The tool's name"},
            "arguments": {"type": "string", "description": 'Its arguments as a JSON object, such as {"query": "tea"}'},
        },
        "required": ["name", "arguments"],
    },
    annotations=types.ToolAnnotations.model_validate(Tool.hints),
)


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations.model_validate(tool.hints)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.json_schema, annotations=hints)


def mcp_server(catalogue: Catalogue) -> Server[Any]:
    """The list of tools never changes, as the protocol requires. A deferred tool is reached through `call_tool`."""

    async def list_tools(ctx: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_describe, catalogue.listed), _CALL_TOOL])

    async def call_tool(ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        name, arguments, steps = params.name, params.arguments or {}, itertools.count(1)
        if name == _CALL_TOOL.name:
            name, arguments = _unwrap(arguments)
        if not (tool := catalogue.by_name.get(name)):
            return _error(f"there is no such tool. The tools are {', '.join(catalogue.by_name)}.")
        if not isinstance(arguments, dict):
            return _error("arguments must be a JSON object. Correct it and call again.")
        result = await tool.acall(
            arguments, on_event=lambda event: ctx.session.report_progress(next(steps), message=event["message"])
        )
        content: list[types.ContentBlock] = [types.TextContent(text=result.text)]
        content += [types.ImageContent(data=image.base64, mime_type=image.media_type) for image in result.images]
        return types.CallToolResult(content=content, structured_content=result.structured, is_error=bool(result.error))

    return Server("websearch-tools", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _error(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=f"Error: {message}")], is_error=True)


def _unwrap(given: dict[str, Any]) -> tuple[str, Any]:
    """The tool and the arguments that `call_tool` was given. Models also send them as an object, bare, or inline."""
    inline = {name: value for name, value in given.items() if name not in ("name", "arguments")}
    arguments = given.get("arguments") or {}
    if isinstance(arguments, str):
        arguments = load_json(arguments) if arguments.lstrip().startswith("{") else {"query": arguments}
    return word(given.get("name")), inline | arguments if isinstance(arguments, dict) else None


async def serve_stdio(catalogue: Catalogue) -> None:
    server = mcp_server(catalogue)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
