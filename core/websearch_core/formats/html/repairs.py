"""Reshapes the markup that would come out wrong as Markdown."""

import re

from turbohtml import Element, Text

from .tables import reshape_tables

# Each repair stops after this many elements, which bounds the time that a page can take.
_MOST = 5000
_GUTTER = "td:is(.linenos, .gutter, .rouge-gutter), span:is(.linenos, .lineno, .line-number, .linenumber, .lnt, .ln)"
_LANGUAGE = re.compile(r"\b(?:language-|lang-|highlight-(?:source-)?|brush: *)(?!default|none)([\w+#]+)")
_PERMALINK_SIGNS = "#¶§🔗 \n\t\u200b"


def repair(content: Element) -> None:
    for formula in content.find_all("math", limit=_MOST):
        if not formula.matches("math *"):
            _write_as_tex(formula)
    for code in content.find_all("code", limit=_MOST):
        if code.matches("div > :only-child") and not code.closest("pre") and _is_block_of_lines(code):
            code.wrap(Element("pre"))
    if blocks := content.find_all("pre", limit=_MOST):
        content.remove(_GUTTER)
    for block in blocks:
        if not block.matches("pre *"):
            _drop_line_numbers(block)
            _name_language(block)
    reshape_tables(content)
    content.remove("img:is(:not([alt]), [alt=''], :not([src]), a *)")
    for element in content.find_all(["a", "br", "center", "form", "fieldset", "legend"], limit=4 * _MOST):
        if element.tag == "a":
            _tidy_link(element)
        elif element.tag == "br":
            _break_paragraph(element)
        else:
            element.tag = "div"


def _write_as_tex(formula: Element) -> None:
    """Write a formula once, as TeX where the page has it: MathML's bare text turns x squared into `x2`."""
    note = formula.select_one("annotation[encoding*=tex]")
    if source := (note.text if note else formula.attr("alttext")):
        (formula.closest(".katex, .mwe-math-element") or formula).text = f"${source.strip()}$"


def _is_block_of_lines(code: Element) -> bool:
    alone = code.parent is not None and code.parent.text.strip() == code.text.strip()
    return alone and ("\n" in code.text.strip() or code.find("br") is not None)


def _drop_line_numbers(block: Element) -> None:
    """Drop copy buttons, and the elements that count 1, 2, 3 at the start of every line."""
    block.remove("button")
    text = block.text.strip()
    if not text.startswith("1"):
        return
    numbers = [span for span in block.select("span:first-child:not(:has(*))")[:_MOST] if span.text.strip().isdecimal()]
    counts = all(span.text.strip() == str(line) for line, span in enumerate(numbers, 1))
    if numbers and counts and (len(numbers) > max(text.count("\n"), 1) or numbers[0].matches(":has(+ div)")):
        for span in numbers:
            span.extract()


def _name_language(block: Element) -> None:
    near = (block, block.parent, block.parent and block.parent.parent)
    names = " ".join(element.attr("class") or "" for element in near if isinstance(element, Element))
    if language := _LANGUAGE.search(names):
        block.attrs["class"] = f"language-{language[1]}"


def _tidy_link(link: Element) -> None:
    link.attrs.pop("title", None)
    if (href := link.attr("href")) and href != href.strip():
        link.attrs["href"] = href.strip()
    if link.matches("a *, [href] *"):
        return
    if not link.text.strip(_PERMALINK_SIGNS) and not link.closest("pre, code"):
        link.replace_with(Text(" " if link.text.isspace() else ""))
    elif link.select_one("h1, h2, h3, h4, p, pre, table"):
        # A Markdown link holds one line, so a link around a whole card moves to its first line.
        link.tag = "div"
        if first := link.select_one("h1, h2, h3, h4") or link.find("p"):
            first.wrap_children(Element("a", {"href": link.attr("href") or "#"}))


def _break_paragraph(line_break: Element) -> None:
    """Turn the second `br` in a row into a paragraph break, which would otherwise be a line with a backslash."""
    before = line_break.previous_sibling
    while isinstance(before, Text) and not before.data.strip():
        before = before.previous_sibling
    if isinstance(before, Element) and before.tag in ("br", "p") and not line_break.closest("pre"):
        line_break.tag = "p"
