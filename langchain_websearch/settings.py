"""How the pydantic classes here take their settings."""

from typing import Any

from pydantic import BaseModel, ConfigDict

STRICT = ConfigDict(arbitrary_types_allowed=True, extra="forbid", hide_input_in_errors=True)


def gather(model: type[BaseModel], settings: dict[str, Any], field: str) -> dict[str, Any]:
    """Move the settings that are not fields of the model, the search arguments, into one field."""
    others = {name: value for name, value in settings.items() if name not in model.model_fields}
    return {name: settings[name] for name in settings.keys() - others} | {field: settings.get(field, {}) | others}
