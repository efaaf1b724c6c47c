"""Artifacts as HTML cards, for notebooks and for users' own front ends.

An artifact may come from a file, so every value is escaped here and every link is checked again. The card loads
nothing, and takes its colours from the text around it, so it suits light and dark themes.
"""

import functools
from collections.abc import Mapping
from html import escape
from typing import Any

from .text.clean import visible
from .text.markdown import PAGE_MARK
from .text.urls import clean_link, host_of

_LINE = "1px solid rgba(128,128,128,.35)"
_CARD = (
    f"max-width:52em;padding:.8em 1.1em;border:{_LINE};border-radius:8px;"
    "font:14px/1.5 system-ui,sans-serif;overflow-wrap:anywhere;text-align:left"
)
_QUIET = "opacity:.75;font-size:.9em"
_LINK = 'target="_blank" rel="noopener noreferrer" style="color:color-mix(in srgb,#2f81f7 75%,currentColor)"'
_RED = "229,83,75"
_TINTS = {"ok": "46,160,67", "empty": "128,128,128", "skipped": "128,128,128", "cancelled": "128,128,128"}


def render_card(artifact: Mapping[str, Any]) -> str:
    """The HTML for the artifact of a search, of a page, of a failure of either, or of a cited answer.

    Args:
        artifact: A tool's artifact, or what `to_artifact()` gives. All web text is escaped, and nothing remote loads.
    """
    if artifact.get("kind") not in ("search", "fetch", "answer"):
        raise ValueError("This is not an artifact of web_search, fetch_url or cite")
    body = {"search": _search, "fetch": _page, "answer": _answer}[artifact["kind"]](artifact)
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{_CARD}">{body}</div>'


def _text(value: object) -> str:
    return escape(visible("" if value is None else str(value)))


def _div(html: str, style: str = "") -> str:
    return f'<div style="{style}">{html}</div>' if html else ""


def _link(url: object, label: object) -> str:
    address, mark, fragment = str(url).partition("#")  # a link to quoted words can pass the limit on a URL's length
    if not (safe := clean_link(address)):
        return _text(label)
    return f'<a href="{escape(safe + mark + visible(fragment))}" {_LINK}>{_text(label)}</a>'


def _notes(artifact: Mapping[str, Any]) -> str:
    notes = "".join(_div(f"Note: {_text(note)}", _QUIET) for note in artifact.get("notes", []))
    return notes + _div(_text(artifact.get("error")), "white-space:pre-wrap;margin-top:.4em")


def _id(source: Mapping[str, Any]) -> str:
    return f"[{source['id']}]" if source.get("id") else ""


def _attempt(attempt: Mapping[str, Any]) -> str:
    tint = _TINTS.get(attempt["outcome"], _RED)
    style = f"display:inline-block;margin:.15em 0;padding:0 .7em;border-radius:1em;background:rgba({tint},.2)"
    label = f"{attempt['provider']} · {attempt['outcome']} · {float(attempt['seconds']) * 1000:.0f} ms"
    return f'<span title="{_text(attempt["detail"])}" style="{style}">{_text(label)}</span>'


def _result(number: int, result: Mapping[str, Any]) -> str:
    source = " · ".join(filter(None, [result["site_name"], result["date"], _id(result)]))
    content = _div(_text(result["content"]), "white-space:pre-wrap")
    parts = [
        _div(f"{number}. {_link(result['url'], result['title'])}", "font-weight:600"),
        _div(_text(source), _QUIET),
        _div(_text(result["snippet"])),
        content and f'<details><summary style="{_QUIET};cursor:pointer">Page text</summary>{content}</details>',
        _div(result["content_error"] and f"Page not read: {_text(result['content_error'])}", _QUIET),
    ]
    return _div("".join(parts), f"margin-top:.6em;padding-top:.6em;border-top:{_LINE}")


def _search(artifact: Mapping[str, Any]) -> str:
    results = artifact["results"]
    count = f"{len(results)} result{'s' * (len(results) != 1)} from {artifact['provider_label']}"
    summary = "The search failed" if artifact.get("error") else count + (" (cached)" if artifact["cached"] else "")
    parts = [
        _div(_text(artifact["query"]), "font-size:1.2em;font-weight:600"),
        _div(_text(summary), _QUIET),
        _div(" → ".join(map(_attempt, artifact["attempts"])), "margin-top:.3em;font-size:.9em"),
        _notes(artifact),
    ]
    return "".join([*parts, *(_result(number, result) for number, result in enumerate(results, 1))])


@functools.cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    # Raw HTML is escaped, and an image becomes a link to it.
    parser: Any = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    parser.validateLink = lambda url: url.lower().startswith(("http://", "https://"))
    parser.add_render_rule(
        "link_open", lambda _, tokens, at, *rest: f'<a href="{escape(tokens[at].attrs["href"])}" {_LINK}>'
    )
    parser.add_render_rule("table_open", lambda *_: '<table style="color:inherit;font:inherit;border-spacing:.8em 0">')
    return parser


def _picture(image: Mapping[str, Any]) -> str:
    kind = "png" if image["media_type"] == "image/png" else "jpeg"
    return f'<img src="data:image/{kind};base64,{_text(image["data"])}" alt="" style="max-width:100%;margin-top:.6em">'


def _page(artifact: Mapping[str, Any]) -> str:
    if artifact.get("error"):
        return _div("The page could not be read", "font-size:1.2em;font-weight:600") + _notes(artifact)
    content = visible(artifact.get("lead_in", "") + artifact["content"])
    if artifact.get("pages", artifact["type"] == "extracted"):  # artifacts of 0.2 do not say whether they are of a PDF
        content = PAGE_MARK.sub(r"\n*Page \1*\n", content)
    body = (
        _markdown().render(content)
        if artifact["type"] == "extracted"
        else f'<pre style="white-space:pre-wrap">{escape(content)}</pre>'
    )
    parts = [
        _div(_link(artifact["url"], artifact["title"] or artifact["url"]), "font-size:1.2em;font-weight:600"),
        _div(_text(" · ".join(filter(None, [artifact.get("author"), artifact.get("date"), _id(artifact)]))), _QUIET),
        _div(f"{_text(artifact['notice'])} Untrusted text from the web.", _QUIET),
        _notes(artifact),
        *(_picture(image) for image in artifact.get("images", ()) if "data" in image),
        _div(body, f"margin-top:.6em;border-top:{_LINE};max-height:40em;overflow:auto"),
    ]
    return "".join(parts)


def _cited_source(source: Mapping[str, Any]) -> str:
    details = [host_of(clean_link(str(source["url"]))), source["date"], *(f"p. {page}" for page in source["pages"])]
    quiet = f'<span style="{_QUIET}">{_text(" · ".join(filter(None, details)))}</span>'
    return _div(f"[{_text(source['number'])}] {_link(source['link'], source['title'])} {quiet}")


def _answer(artifact: Mapping[str, Any]) -> str:
    warning = f"margin-top:.4em;padding:.2em .7em;border-radius:4px;background:rgba({_RED},.2)"
    numbers = _text("; ".join(artifact.get("unmatched_numbers", ())))
    parts = [
        _markdown().render(visible(artifact["answer"])),
        _div("".join(map(_cited_source, artifact["sources"])), f"padding-top:.6em;border-top:{_LINE}"),
        *(_div(_text(problem["message"]), warning) for problem in artifact["problems"]),
        _div(numbers and f"Numbers that the cited sources do not show: {numbers}", f"margin-top:.4em;{_QUIET}"),
    ]
    return "".join(parts)
