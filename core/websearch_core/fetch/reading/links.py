"""Makes links absolute."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from turbohtml import Node

_NOT_A_PLACE = re.compile(r"[\x00- ]*(?:javascript|data|blob|vbscript):", re.IGNORECASE)


def resolve_links(content: Node, base: str) -> None:
    """Resolve links against `base`, and reduce to their text those that lead to no other page."""
    content.rewrite_links(_vet)
    content.strip_tags("a[href^='#']")
    content.remove("img[src='#']")
    with suppress(ValueError):
        content.resolve_links(base)


def _vet(url: str) -> str | None:
    """Turn a scripted or malformed link into `#`. One malformed link would keep the others from being resolved."""
    if "[" in url or "]" in url or not url.isascii():
        try:
            urlsplit(url)
        except ValueError:
            return "#"
    return "#" if _NOT_A_PLACE.match(url) else None
