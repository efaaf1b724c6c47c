"""Reading the artifacts of both tools, of this release and of earlier ones."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeGuard

Artifact = Mapping[str, Any]


def is_artifact(value: object) -> TypeGuard[Artifact]:
    return isinstance(value, Mapping) and value.get("kind") in ("search", "fetch") and "version" in value


def entries_of(artifact: Artifact) -> Sequence[Artifact]:
    """A search's results, or the page. A failure has none."""
    if artifact.get("error"):
        return []
    return artifact["results"] if artifact["kind"] == "search" else [artifact]


def urls_of(artifact: Artifact) -> list[str]:
    return [entry["url"] for entry in entries_of(artifact)]


def texts_of(artifact: Artifact) -> list[str]:
    """The words that came from the web, without our notices and notes."""
    fields = ("title", "snippet", "lead_in", "content")
    return [entry[name] for entry in entries_of(artifact) for name in fields if entry.get(name)]
