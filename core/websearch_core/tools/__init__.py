"""The tools, defined once. A wrapper only translates them to its framework."""

from .base import Source, Tool, ToolResult
from .fetch import FetchTool
from .search import EngineTool, FullSearchTool, SearchTool

__all__ = ["EngineTool", "FetchTool", "FullSearchTool", "SearchTool", "Source", "Tool", "ToolResult"]
