"""Links in Markdown: finding them outside code, and dropping or rewriting their targets."""

import re
from collections.abc import Callable

# Code is matched too, so that what looks like a link inside it is passed over.
_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)"
    r"(?s:.*?)(?:^[ \t>]*+(?P=fence)|\Z)|`[^`\n]++`"
)
_TARGET = (
    r"\]\((?:<(?P<bracketed>https?://[^<>\n]++)>|(?P<url>(?:https?://|[/#])(?:\\.|[^\s()]|\([^\s()]*+\))*+))"
    r'(?: "(?:\\.|[^"\n])*+")?\)'
)
_TEXT = r"(?:\\.|[^\[\]]|\[[^\[\]]{0,500}+\]){0,1000}+"
_LINK_END = re.compile(f"{_CODE}|{_TARGET}", re.MULTILINE)
_LINK = re.compile(rf"{_CODE}|!?\[(?P<text>{_TEXT}){_TARGET}", re.MULTILINE)


def without_targets(text: str) -> str:
    """Reduce each link and image to its text."""
    if "](" not in text:
        return text
    return _LINK.sub(lambda link: link[0] if link["text"] is None else without_targets(link["text"]), text)


def targets(text: str) -> list[str]:
    """The address of each link and image, in order."""
    return [url for link in _LINK_END.finditer(text) if (url := _url(link))] if "](" in text else []


def rewrite_targets(text: str, change: Callable[[str], str]) -> str:
    """Replace each address by `change` of it. A link's tooltip goes."""

    def rewrite(link: re.Match[str]) -> str:
        if not (url := _url(link)):
            return link[0]
        return f"](<{change(url)}>)" if link["bracketed"] else f"]({change(url)})"

    return _LINK_END.sub(rewrite, text)


def blank_targets(text: str) -> str:
    """Put spaces in the place of each target, so that offsets stay true."""
    return _LINK_END.sub(lambda link: " " * len(link[0]) if _url(link) else link[0], text)


def link_around(text: str, offset: int) -> tuple[int, int] | None:
    """The start and end of the link that a cut at this offset would divide."""
    start = text.rfind("[", max(offset - 1000, 0), offset)
    link = _LINK.match(text, start) if start >= 0 else None
    return (start - text.endswith("!", 0, start), link.end()) if link and link.end() > offset else None


def _url(link: re.Match[str]) -> str:
    return link["url"] or link["bracketed"] or ""
