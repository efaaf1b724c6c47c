"""Writes each formula once, as TeX: MathML's bare text would turn ten to the fourth into `104`."""

import re
import unicodedata

from turbohtml import Element

_RENDERED = (
    ".MathJax, .MathJax_Preview, .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML, .mjx-chtml"
)
_WRAPPER = "mjx-container, .katex, .mwe-math-element"
_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
}
# Where the base, the lower script and the upper one stand among the parts that MathJax 3 draws.
_DRAWING_ORDER = {
    ("g", "msubsup"): (0, 2, 1),
    ("mjx-msubsup", "msubsup"): (0, 2, 1),
    ("mjx-munderover", "munderover"): (1, 2, 0),
}
_TOKENS = {"mi", "mn", "mo", "ms", "mtext"}
_GROUPS = {"math", "mrow", "mstyle", "texatom", "msqrt", "mfenced", "mtable", "mtr", "mtd"}
_NOT_SHOWN = {"annotation", "annotation-xml", "mphantom", "defs", "mjx-surd"}
_GLYPH = re.compile(r"(?:^|mjx-c)([0-9A-F]{2,5})\b")
_DEEPEST = 60


def write_formulas(body: Element) -> None:
    """Replace MathML, and what MathJax and KaTeX made of a formula, with `$TeX$`."""
    found = body.select("script[type^='math/tex' i], math:not(math *), mjx-container:not(:has(math))")
    if any(formula.tag == "script" for formula in found):
        body.remove(_RENDERED)
    for formula in found:
        formula.remove("script, style")
        if formula.tag == "script":
            tex, apart = formula.text, "display" in (formula.attr("type") or "")
        else:
            note = formula.select_one("annotation[encoding*=tex i]")
            source = note.text if note else formula.attr("alttext")
            tex = source or _to_tex(formula, 0) or formula.attr("aria-label") or ""
            apart = formula.attr("display") in ("block", "true")
        place, fence = formula.closest(_WRAPPER) or formula, "$$" if apart else "$"
        if tex.strip() and place.parent:
            written = Element("div" if apart else "span", {"id": place.attr("id")} if place.attr("id") else None)
            written.text = f"{fence}{tex.strip()}{fence}"
            place.replace_with(written)


def _to_tex(element: Element, depth: int) -> str:
    name = _name(element)
    if name in _TOKENS or depth > _DEEPEST:
        text = element.text.strip() or _glyphs(element)
        return f" {text} " if name in ("mi", "mtext") and len(text) > 1 else text
    operands = _operands(element)
    parts = [_to_tex(operand, depth + 1) for operand in operands]
    if name in _TEMPLATES and len(parts) == (3 if name in ("msubsup", "munderover") else 2):
        if order := _DRAWING_ORDER.get((element.tag, name)):
            parts = [parts[at] for at in order]
        if name.startswith("msu") and len(_operands(operands[0])) > 1 and not parts[0].endswith((")", "]")):
            parts[0] = f"{{{parts[0]}}}"
        return _TEMPLATES[name].format(*(part.strip() for part in parts))
    match name:
        case "msqrt":
            return rf"\sqrt{{{''.join(parts).replace('√', '')}}}"
        case "mfenced":
            return f"{element.attr('open', '(')}{', '.join(parts)}{element.attr('close', ')')}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
        case "mtr":
            return " & ".join(parts)
    return "".join(parts) if operands else element.text.strip()


def _name(element: Element) -> str:
    """Return the MathML name of an element, which MathJax 3 keeps in the HTML and SVG that it draws."""
    return (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()


def _operands(element: Element) -> list[Element]:
    found, stack = [], list(element)[::-1]
    while stack:
        node = stack.pop()
        if isinstance(node, Element) and node.tag not in _NOT_SHOWN:
            if (name := _name(node)) in _TOKENS or name in _GROUPS or name in _TEMPLATES:
                found.append(node)
            else:
                stack += list(node)[::-1]
    return found


def _glyphs(element: Element) -> str:
    """MathJax 3 draws characters, and names each by its code point."""
    marks = (_GLYPH.search(glyph.attr("data-c") or glyph.attr("class") or "") for glyph in element.iter_elements())
    return unicodedata.normalize("NFKC", "".join(chr(int(mark[1], 16)) for mark in marks if mark))
