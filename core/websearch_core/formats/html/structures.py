"""Tables, code listings and formulas: the parts whose meaning lies in their layout, whichever library drew them."""

import re
import unicodedata
from collections.abc import Callable

from turbohtml import Element, Text

from ...text.clean import visible
from ..table import Cell, write_table
from .hyperlinks import ANCHOR_MARK
from .parsing import elements, has_own_text

_ARIA_TABLES = ":is([role=table], [role=grid], [role=treegrid]):not(table)"
_ARIA_CELLS = ":is([role=cell], [role=gridcell], [role=columnheader], [role=rowheader])"
_PARTS = {"caption", "thead", "tbody", "tfoot", "tr", "td", "th"}
_WORD = re.compile(r"[^\W\dA-Z_]")

_GUTTER = (
    ":is(td, div):is(.linenos, .gutter, .rouge-gutter):has(pre),"
    ":is(span, a):is(.linenos, .lineno, .line-number, .linenumber, .lnt, .ln):is(pre *), pre.src-line-numbers"
)
_MAYBE_GUTTER = (
    ":is(td, div, ul, ol):is([class*=gutter], [class*=number], [class*=line-num], [class*=lineno])"
    ":is(pre *, code *, :has(+ pre, + td.code, + * > :is(pre, code)))"
)
_TOOLTIP = (
    "button, [role=tooltip], .ttc, [class*=popup], [class*=tooltiptext i], [class*=tooltip-text],"
    "[class*=tooltip-content], .tooltip:not([title], [data-tooltip], :has([class*=tooltip]))"
)
_MAYBE_LINES = (
    "code + :is(br, code), div:is([class*=line], [class*=Line]):first-of-type, div + div:has(> code:only-child),"
    "div:is([class*=code i], [style*=mono], [style*=pre]) > div + div"
)
_CODE_NAME = re.compile(
    r"(?<![a-z])(?:code|fragment|highlight|hljs|syntax|source|listing|cm-|mono|white-space: ?pre(?!-l))"
)
_STRONG_NAME = re.compile(r"(?:^| )code(?:-?block)?(?: |$)|monospace|white-space: ?pre(?!-)")
_LINE_NAME = re.compile(r"(?:^|[ _-]|code)line(?:$|[ _\d])", re.IGNORECASE)
_LANGUAGE = re.compile(r"\b(?:language-|lang-|highlight-(?:source-)?|brush: *)(?!default|none)([\w+#]+)")

_RENDERED = (
    ".MathJax, .MathJax_Preview, .MathJax_Display, .MathJax_SVG, .MathJax_SVG_Display, .MathJax_CHTML, .mjx-chtml"
)
_FORMULAS = "script[type^='math/tex' i], math:not(math *), :is(mjx-container, .katex > .katex-mathml):not(:has(math))"
# The TeX for an element with so many operands.
_TEMPLATES = {
    ("mfrac", 2): r"\frac{{{0}}}{{{1}}}",
    ("msup", 2): "{0}^{{{1}}}",
    **dict.fromkeys([("msub", 2), ("munder", 2)], "{0}_{{{1}}}"),
    **dict.fromkeys([("msubsup", 3), ("munderover", 3)], "{0}_{{{1}}}^{{{2}}}"),
    ("mover", 2): r"\overset{{{1}}}{{{0}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
}
_TOKENS = {"mi", "mn", "mo", "ms", "mtext"}
_GROUPS = {"math", "mrow", "mstyle", "texatom", "msqrt", "mfenced", "mtable", "mtr", "mtd"}
_OPERANDS = _TOKENS | _GROUPS | {name for name, _ in _TEMPLATES}
_NOT_SHOWN = {"annotation", "annotation-xml", "mphantom", "defs", "mjx-surd"}
_GLYPH = re.compile(r"(?:^|mjx-c)([0-9A-F]{2,5})\b")
_MAX_DEPTH = 60
_EMPTY_LINE = re.compile(r"(?m)^\\\n(?!\n)")  # as Markdown writes a `br` that follows no text


def build_aria_tables(body: Element) -> None:
    """Make real tables of the elements whose roles say that they are rows and cells."""
    for holder in reversed(body.select(_ARIA_TABLES)):
        table = None
        for node in list(holder.descendants):
            if isinstance(node, Element) and node.matches("[role=row]:not(tr)"):
                if table is None:
                    node.insert_before(table := Element("table"))
                cells = node.extract().select(f"{_ARIA_CELLS}:not(:scope {_ARIA_CELLS} *)")
                for cell in cells:
                    cell.extract().tag = "th" if cell.matches("[role*=header]") else "td"
                label = [Element("td", None, list(node))] if node.text.strip() else []  # what no cell holds
                table.append(Element("tr", {"id": node.attr("id")}, [*label, *cells]))
            elif table and isinstance(node, Text) and node.data.strip() and table not in node.ancestors:
                table = None  # text between rows, such as a sub-heading, keeps its place


def flatten_layout_tables(content: Element) -> None:
    """Make plain blocks of the tables that only arrange the page, and ready the cells of the others for one line."""
    # A caption is written above its table, where it cannot be taken for the start of what follows.
    for caption in content.select("figure:has(table) > figcaption:last-child"):
        elements(caption.ancestors, 1)[0].insert(0, caption)
    for table in content.select("table:not(pre *)"):
        if _is_layout(table):
            parts = [table]
            for part in parts:
                part.tag = "div"
                parts += [child for child in elements(part) if child.tag in _PARTS]
            continue
        for caption in table.select(":scope > caption"):
            caption.tag = "div"
            table.insert_before(caption.extract())
        for block in table.select("h1, h2, h3, h4, h5, h6, blockquote, hr, pre"):
            block.tag = "code" if block.tag == "pre" else "div"
        while inline := table.closest("b, strong, i, em, sub, sup, code, tt, h1, h2, h3, h4, h5, h6"):
            inline.tag = "div"  # Markdown cannot set a table inside these
        table.wrap(Element("div"))  # or else the text after it could join its last row


def _is_layout(table: Element) -> bool:
    if table.find("table") or table.attr("role") == "presentation":
        return True
    if any("\n" in code.text.strip() or code.find("br") for code in table.find_all("pre")):
        return True
    # An icon beside a title and a text is how DocBook writes a tip or a warning.
    icon = table.select_one("td[rowspan]:first-child:has(img)")
    if icon and not icon.text.strip() and len(table.find_all(["td", "th"], limit=4)) == 3:
        icon.clear()
        return True
    if table.find("th"):
        return False
    filled = ([cell for cell in row.find_all("td") if cell.text.strip()] for row in table.iter_elements("tr"))
    if table.select_one("h1, h2, h3") or not any(len(cells) > 1 for cells in filled):
        return True
    return any(len(cell.text) > 1000 for cell in table.iter_elements("td"))


def table_converters() -> dict[str, Callable[[Element, str], str]]:
    """Return what the Markdown writer calls with each cell's Markdown, and then to write the table."""
    written: dict[Element, str] = {}

    def take(cell: Element, text: str) -> str:
        written[cell] = visible(_EMPTY_LINE.sub("", text) if "\\" in text else text)
        return ""

    return {"td": take, "th": take, "table": lambda table, _: _table_text(table, written)}


def _table_text(table: Element, written: dict[Element, str]) -> str:
    merged = table.select("[colspan], [rowspan], [aria-colspan], [aria-rowspan]")
    spans = {cell: (_span(cell, "rowspan"), _span(cell, "colspan")) for cell in merged}
    rows, marks, head = [], "", set(table.select("thead > tr"))
    # A browser shows the head first and the foot last, wherever they are written.
    order = dict.fromkeys(head, -1) | dict.fromkeys(table.select("tfoot > tr"), 1)
    for row in sorted(table.select("tr"), key=lambda row: order.get(row, 0)):
        cells = list(row.iter_elements(("td", "th")))
        texts = [written.pop(cell, "") for cell in cells]
        # Anchor marks go to the row's first cell with a word, lest they spoil a number.
        if marks := marks + "".join(mark[0] for mark in ANCHOR_MARK.finditer("".join(texts))):
            texts = [ANCHOR_MARK.sub("", text) for text in texts]
            if (at := next((at for at, text in enumerate(texts) if _WORD.search(text)), None)) is not None:
                texts[at], marks = marks + texts[at].lstrip(), ""
        pairs = zip(cells, texts, strict=True)
        rows.append([Cell(text, *spans.get(cell, (1, 1)), cell.tag == "th" or row in head) for cell, text in pairs])
    return write_table(rows) + marks


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or cell.attr(f"aria-{name}") or "").strip()
    number = int(value) if value.isdecimal() and len(value) < 6 else 1
    return min(number or (1000 if name == "rowspan" else 1), 1000)  # a rowspan of 0 reaches to the end


def tidy_code(body: Element) -> None:
    """Make one `<pre>` of each listing, however its lines are set, without line numbers or tooltips."""
    for gutter in body.select(_MAYBE_GUTTER) if body.select_one("pre, code") else ():
        numbers = " ".join(gutter.strings).split() if len(gutter.text) < 200_000 else []
        first = int(numbers[0]) if numbers and numbers[0].isdecimal() and len(numbers[0]) < 7 else None
        if first is not None and numbers == [str(first + at) for at in range(len(numbers))]:
            gutter.extract()
    for table in body.select("table:is(pre *, code *):not(table table)"):
        table.replace_with(*(Element("div", None, [Text(row.text.strip("\n"))]) for row in table.select("tr")))
    for holder in dict.fromkeys(line.parent for line in body.select(_MAYBE_LINES)):
        if isinstance(holder, Element) and holder.matches("div:not(pre *)") and _is_listing(holder):
            holder.tag = "pre"
    for code in body.select("code:is(:has(div), div > :only-child, :only-child:has(br)):not(pre *)"):
        is_alone = code.parent and not has_own_text(code.parent)
        has_lines = code.find("div") or (is_alone and ("\n" in code.text.strip() or code.find("br")))
        if has_lines and not code.closest("pre"):
            code.wrap(Element("pre"))
    if blocks := body.select("pre:not(pre *)"):
        body.remove(_GUTTER)
    for block in blocks:
        _end_lines(block.remove(_TOOLTIP))
        _drop_line_numbers(block)
        names = " ".join(box.attr("class") or "" for box in (block, *elements(block.ancestors, 2)))
        if language := _LANGUAGE.search(names):
            block.attrs["class"] = f"language-{language[1]}"


def _is_listing(holder: Element) -> bool:
    """Tell whether the element's children are lines of code."""
    lines = [line for line in elements(holder) if not line.matches(f"br, {_TOOLTIP}")]
    if not lines or has_own_text(holder) or any(line.tag not in ("div", "code") for line in lines):
        return False
    if holder.select_one("p, pre, ul, ol, table, h1, h2, h3, h4, img"):
        return False
    if len(lines) > 1 and all(map(_is_all_code, lines)):
        return True
    around = (holder, *elements(holder.ancestors, 1))
    names = " ".join(f"{element.attr('class', '')} {element.attr('style', '')}" for element in around).lower()
    if all(_LINE_NAME.search(line.attr("class") or "") for line in lines):
        return bool(_CODE_NAME.search(f"{names} {lines[0].attr('class')}"))
    return bool(_STRONG_NAME.search(names)) and not holder.select_one(":scope > div div:not([hidden], [role], [style])")


def _is_all_code(line: Element) -> bool:
    code = line if line.tag == "code" else line.find("code")
    return line.text.strip() == (code.text.strip() if code else "")


def _end_lines(block: Element) -> None:
    """Where each line is an element, let one line end follow each, whatever white space stands between them."""
    holder = block.select_one(":scope > code:only-child") or block
    first = holder.select_one(":scope > :is(div, code, span[class*=line])")
    if not first or has_own_text(holder) or (first.tag != "div" and ("\n" in holder.text.strip() or holder.find("br"))):
        return
    lines = [line for line in elements(holder) if line.tag != "br"]
    if all(line.tag in ("div", "code") or _LINE_NAME.search(line.attr("class") or "") for line in lines):
        holder.clear()
        for line in lines:
            if len(line) and isinstance(last := line[-1], Element) and last.tag == "br":
                last.extract()
            line.tag = "span"
            holder.extend([line] if line.text.endswith("\n") else [line, Text("\n")])


def _drop_line_numbers(block: Element) -> None:
    """Drop the elements that count 1, 2, 3 at the start of every line."""
    text = block.text.strip()
    if not text.startswith("1"):
        return
    numbers = [span for span in block.select("span:first-child:not(:has(*))") if span.text.strip().isdecimal()]
    counts = all(span.text.strip() == str(line) for line, span in enumerate(numbers, 1))
    if numbers and counts and (len(numbers) > max(text.count("\n"), 1) or numbers[0].matches(":has(+ div)")):
        for span in numbers:
            span.clear()


def write_formulas(body: Element) -> None:
    """Replace MathML, and what MathJax and KaTeX made of a formula, with `$TeX$`."""
    found = body.select(_FORMULAS)
    if any(formula.tag == "script" for formula in found):
        body.remove(_RENDERED)
    for formula in found:
        apart = formula.matches("[type*=display], [display=block], [display=true], .katex-display *")
        place, fence = formula.closest("mjx-container, .katex, .mwe-math-element") or formula, "$$" if apart else "$"
        if (tex := _tex_of(formula.remove("script, style")).strip()) and place.parent:
            written = [Text(f"{fence}{tex}{fence}")]
            place.replace_with(Element("div" if apart else "span", {"id": place.attr("id")}, written))


def _tex_of(formula: Element) -> str:
    if formula.tag == "script":
        return formula.text
    if formula.has_class("katex-mathml"):
        # Some sites strip the MathML's tags. That leaves a line for each of its symbols, and then the TeX.
        return re.split(r"\n[ \t]*+\n" if "\n\n" in formula.text.strip() else r"\n", formula.text.strip())[-1]
    note = formula.select_one("annotation[encoding*=tex i]")
    return (note.text if note else formula.attr("alttext")) or _to_tex(formula, 0) or formula.attr("aria-label") or ""


def _to_tex(element: Element, depth: int) -> str:
    name = _mathml_name(element)
    if name in _TOKENS or depth > _MAX_DEPTH:
        text = element.text.strip() or _glyphs(element)
        return f" {text} " if name in ("mi", "mtext") and len(text) > 1 else text
    operands = _operands(element)
    parts = [_to_tex(operand, depth + 1) for operand in operands]
    if template := _TEMPLATES.get((name, len(parts))):
        if name != element.tag and len(parts) == 3:  # MathJax draws the base and its two scripts in another order
            order = {"mjx-munderover": (1, 2, 0)}.get(element.tag, (0, 2, 1) if name == "msubsup" else (0, 1, 2))
            parts = [parts[at] for at in order]
        if name.startswith("msu") and len(_operands(operands[0])) > 1 and not parts[0].endswith((")", "]")):
            parts[0] = f"{{{parts[0]}}}"
        return template.format(*(part.strip() for part in parts))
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


def _mathml_name(element: Element) -> str:
    """Return the MathML name of an element, which MathJax 3 keeps in the HTML and SVG that it draws."""
    return (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()


def _operands(element: Element) -> list[Element]:
    """Return the parts of a formula's element, looking through the boxes that only lay them out."""
    found, stack = [], elements(element)[::-1]
    while stack:
        if (child := stack.pop()).tag in _NOT_SHOWN:
            continue
        if _mathml_name(child) in _OPERANDS:
            found.append(child)
        else:
            stack += elements(child)[::-1]
    return found


def _glyphs(element: Element) -> str:
    """MathJax 3 draws characters, and names each by its code point."""
    marks = (_GLYPH.search(glyph.attr("data-c") or glyph.attr("class") or "") for glyph in element.iter_elements())
    return unicodedata.normalize("NFKC", "".join(chr(int(mark[1], 16)) for mark in marks if mark))
