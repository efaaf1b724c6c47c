"""Reading result pages."""

from collections.abc import Iterable

import turbohtml


def text_of(nodes: Iterable[turbohtml.Node], selector: str) -> str:
    """The text of the first match in any of the nodes."""
    return next((found.text for node in nodes if (found := node.select_one(selector)) is not None), "")
