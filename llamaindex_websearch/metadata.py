"""A tool's metadata, with a schema that OpenAI's strict mode accepts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from llama_index.core.tools import ToolMetadata


class _Parameters(dict[str, Any]):
    """A schema that makes every field required once it is marked as strict.

    OpenAI's strict mode refuses optional fields, and LlamaIndex does not tell a tool that it is on. Both of its OpenAI
    classes only set `additionalProperties` here, the chat one after it has set `strict` on the function. To require
    every field always would cost tokens on each call, and some hosts refuse a call that leaves a required field out.
    """

    function: Mapping[str, Any] = {}

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, value)
        if key == "additionalProperties" and self.function.get("strict", True):
            self["required"] = list(self["properties"])
            for argument in self["properties"].values():
                argument.pop("default", None)


@dataclass
class WebToolMetadata(ToolMetadata):
    """Adds the read-only hints."""

    annotations: Mapping[str, bool] = field(default_factory=dict)

    def to_openai_tool(self, skip_length_check: bool = False) -> dict[str, Any]:
        tool = super().to_openai_tool(skip_length_check)
        function = tool["function"]
        function["parameters"] = parameters = _Parameters(function["parameters"])
        parameters.function = function
        return tool
