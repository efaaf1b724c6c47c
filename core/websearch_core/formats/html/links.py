"""Makes links absolute."""

import re
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from turbohtml import Node

_NOT_A_PLACE = re.compile(r"[\x00- ]*(?:javascript|data|blob|vbscript):", re.IGNORECASE)
_MOST_SPELLED = 20_000
_ESCAPED_LETTERS = re.compile(r"(?:%[89a-f][0-9a-f]){2,}", re.IGNORECASE)


def resolve_links(content: Node, base: str) -> None:
    """Resolve links against `base`, and reduce to their text those that lead to no other page."""
    content.rewrite_links(_vet)
    content.strip_tags("a[href^='#']")
    content.remove("img[src='#']")
    with suppress(ValueError):
        content.resolve_links(base)
    for link in content.select("a[href*='%']")[:_MOST_SPELLED]:
        link.attrs["href"] = _ESCAPED_LETTERS.sub(_spell, link.attr("href") or "")


def _vet(url: str) -> str | None:
    """Turn a scripted or malformed link into `#`. One malformed link would keep the others from being resolved."""
    if "[" in url or "]" in url or not url.isascii():
        try:
            urlsplit(url)
        except ValueError:
            return "#"
    return "#" if _NOT_A_PLACE.match(url) else None


def _spell(escaped: re.Match[str]) -> str:
    """Write letters as themselves: escaped, each Chinese one takes nine characters."""
    letters = unquote(escaped[0])
    return letters if letters.isalnum() else escaped[0]
