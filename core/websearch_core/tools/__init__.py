"""The tools, defined once. A wrapper only translates them to its framework."""

from .base import Tool, ToolResult, ToolSettings
from .fetch import FetchTool
from .search import SearchTool, both_tools

__all__ = ["FetchTool", "SearchTool", "Tool", "ToolResult", "ToolSettings", "both_tools"]
