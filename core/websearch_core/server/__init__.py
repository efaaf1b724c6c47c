"""The tools over HTTP and MCP."""

try:
    import fastapi  # noqa: F401
    import mcp  # noqa: F401
except ImportError as error:
    raise ImportError("This needs the `server` extra: pip install 'websearch-tools[server]'") from error

from .http import create_app, serve_http
from .mcp_server import serve_stdio

__all__ = ["create_app", "serve_http", "serve_stdio"]
