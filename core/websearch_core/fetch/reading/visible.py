"""Drops what a reader of the page does not see as text."""

from turbohtml import Element

_NEVER_TEXT = (
    "script, style, svg, template, iframe, object, embed, canvas, video, audio, select, textarea, input, dialog,"
    "datalist, noembed, noframes, title, rp"
)
_HIDDEN = (
    "[hidden]:not([hidden=until-found])",
    "[style*='display:none' i], [style*='display: none' i], [style*='visibility:hidden' i],"
    "[style*='visibility: hidden' i]",
)


def keep_visible(body: Element) -> None:
    body.remove(_NEVER_TEXT)
    for selector in _HIDDEN:
        body.remove(selector)
