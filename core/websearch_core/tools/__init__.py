"""The tools, defined once. A wrapper only translates them to its framework."""

from .base import Tool, ToolResult
from .fetch import FetchTool
from .search import SearchTool

__all__ = ["FetchTool", "SearchTool", "Tool", "ToolResult"]
