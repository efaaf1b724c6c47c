"""The tools over HTTP and MCP."""

try:
    import fastapi  # noqa: F401
    import mcp  # noqa: F401
except ImportError as error:
    raise ImportError("This needs the `server` extra: pip install 'websearch-tools[server]'") from error

from .http import create_app

__all__ = ["create_app"]
