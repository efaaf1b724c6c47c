"""Reading JSON and headers of any shape without raising."""

import contextlib
import json
from typing import Any


def dig(value: Any, *paths: str) -> Any:
    """The first value that is not empty at a dotted path such as `profile.name` or `tags.0`. Never raises."""
    found = None
    for path in paths:
        found = value
        for step in path.split("."):
            if isinstance(found, dict):
                found = found.get(step)
            else:
                found = (
                    found[int(step)] if isinstance(found, list) and step.isdigit() and int(step) < len(found) else None
                )
        if found:
            break
    return found


def load_json(text: str | bytes | None) -> Any:
    """None for anything that is not JSON."""
    try:
        return json.loads(text or "", strict=False)
    except (ValueError, RecursionError):
        return None


def number(value: object) -> float | None:
    """A finite number that is not negative, or None."""
    if value is None:
        return None
    with contextlib.suppress(ValueError):
        if 0 <= (found := float(str(value))) < 1e12:
            return found
    return None
