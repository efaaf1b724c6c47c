"""Writes an element as Markdown, after reshaping the markup that would come out wrong."""

import re
from itertools import islice
from string import ascii_lowercase

from turbohtml import Element, Markdown, Text

from ...text.clean import visible
from ...text.markdown import escape
from .blocks import TEXT_TAGS
from .css import pixels
from .hyperlinks import ANCHOR_MARK, frame_label, mark_targets, resolve, take_marks
from .parsing import text_of
from .products import mark_old_prices
from .structures import flatten_layout_tables, table_converters

_EMPHASIS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
_CODE = ":is(code, kbd, samp, tt)"
_NESTED_EMPHASIS = ", ".join(f":is({tags}) :is({tags})" for tags in ("b, strong", "i, em", "s, del, strike"))
_NEEDLESS_EMPHASIS = f"pre *, {_CODE} *, {_NESTED_EMPHASIS}"
_LABELLED_LIST = "ol:is([reversed], [type], [style*=list-style])"
_RESHAPED = f"a[href], br, iframe, img, input, ruby, center, form, fieldset, legend, {_LABELLED_LIST}, {_CODE}"
_BLOCKS = TEXT_TAGS | {"br", "div", "body"}
_PERMALINK_SIGNS = "#¶§🔗◆ \n\t\xa0\u200b"
_LINE_BREAKING = ", ".join([*TEXT_TAGS, "div", "li", "dd", "hr", "br"])
_HEADING = ":is(h1, h2, h3, h4, h5, h6)"
_PERMALINK_LABEL = f"{_HEADING} a[href^='#']:is([class*=anchor], [class*=headerlink], [class*=permalink]) span"
_ADMONITION_TITLE = ":is(.note, .tip, .caution, .warning, .important, .admonition) > :is(h3, h4, h5, h6):first-child"
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", "data-actualsrc", "src", "data-srcset", "srcset")
_UNFETCHABLE = re.compile(r"#|(?!https?:)[a-z][a-z\d+.-]*:", re.IGNORECASE)
# Style sheets set such elements apart, though the markup has no space between them.
_BOXES = ":is(span, a, button, label, time)"

_PROSE = "\ufdd3"  # a noncharacter, set before a sign in prose that would be markup at the start of a line
_NEVER_MARKUP = f"pre, td, th, {_CODE}"
_MARKUP_SIGNS = re.compile(r"[#<=`~\[-](?:(?<=[#<=])|[`~-]|(?<=\[)[s…])")
_MAY_BE_MARKUP = re.compile(r"\s*+(?:[^\w\s#`~<=\[-] ?|(?:-|\d++[.)]) ){0,20}+(?=[#`~<=\[-])")
_LINE_SIGNS = r"[ >]|[-*+] |\d++[.)] "  # of lists and quotations
_PROSE_LINE = re.compile(rf"(?m)^(?P<signs>(?:{_LINE_SIGNS}|{_PROSE}|{ANCHOR_MARK.pattern})*){_PROSE}(?P<rest>.*)")
# Empty elements leave gaps: between paragraphs, or after a bullet. Code is matched too, so that it is passed over.
_CODE_OR_GAP = re.compile(
    r"\n(?:[ \xa0]*+(?:\n[ \xa0]*+(?=\n))++"
    r"|(?P<bullet>(?P<margin>[ >]*+)(?:[-*+]|\d++\.) )\n(?:[ >]*+\n)*+(?P=margin) {2,}+(?!```)"
    rf"|(?:{_LINE_SIGNS})*+(?P<fence>`{{3,}}+)[^`\n]*+(?s:.*?)(?:\n[ >]*+(?P=fence)(?=\n)|\Z))"
)

_DIVISION = re.compile(
    r"(?:(?P<h2>part +[IVX]+)|(?P<h3>(?:item|article|chapter) +(?:\d\d?(?:\.\d\d|[A-K])?|[IVX]+))|(?P<h4>note +\d\d?))"
    r"(?:$| ?[.:—–-]| (?-i:[A-Z]))|第[一二三四五六七八九十]{1,3}[章节節]",
    re.IGNORECASE,
)
_BOLD = "b, strong, u, [style*=bold i], [style*='weight:700'], [style*='weight: 700'], [style*=underline i]"
_LIST_TYPES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_ROMAN_ONES = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_ROMAN = [tens + ones for tens in ("", "x", "xx") for ones in _ROMAN_ONES]


def render(content: Element, base: str, with_anchors: bool = True) -> tuple[str, dict[str, int]]:
    """Return the Markdown, and the offset in it of each id and name."""
    _reshape(content, base)
    _flag_prose(content)
    places = mark_targets(content) if with_anchors else []
    style = Markdown(
        inline=Markdown.Inline(sup="^", sub="~", ignore_emphasis=True),
        # A model should read, and be able to search for, `snake_case` and `C:\dir` as they were written.
        escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
        converters=table_converters(),
    )
    text = content.to_markdown(style)
    if "<code>" in text:  # the library writes HTML where two backticks would touch
        for code in content.select(f"{_CODE}:not(pre *, {_CODE} *)"):
            code.insert_before(Text("\u200b"))  # it takes this for a gap, and `visible` removes it
            code.insert_after(Text("\u200b"))
        text = content.to_markdown(style)
    text = visible(text)
    if _PROSE in text:
        text = _PROSE_LINE.sub(_escape_line, text).replace(_PROSE, "")
    text = _CODE_OR_GAP.sub(lambda found: found[0] if found["fence"] else "\n" + (found["bullet"] or ""), f"\n{text}")
    return take_marks(text.strip(), places)


def _flag_prose(content: Element) -> None:
    """Flag each text that could pass for markup at the start of a line. Only the writer knows where lines start."""
    for node in content.descendants if _MARKUP_SIGNS.search(content.text) else ():
        if type(node) is Text and (lead := _MAY_BE_MARKUP.match(node.data)) and not node.closest(_NEVER_MARKUP):
            node.data = lead[0] + _PROSE + node.data[lead.end() :]


def _escape_line(line: re.Match[str]) -> str:
    rest = ANCHOR_MARK.sub("", line["rest"]).replace(_PROSE, "")
    return line[0] if escape(rest) == rest else f"{line['signs']}\\{line['rest']}"


def _reshape(content: Element, base: str) -> None:
    mark_old_prices(content)
    _mark_divisions(content)
    flatten_layout_tables(content)
    for image in content.select("figure:has(> figcaption) img:not(figcaption *)"):  # its address is worth having
        image.attrs["alt"] = image.attr("alt") or "Figure"
        if (link := image.closest("a")) and not link.text.strip():
            link.tag = "span"
    content.remove("img:is(:not([alt]), [alt=''], a *, button *):not([id])")
    for item in content.select(f":is(ul > li, pre, {_HEADING}):not(pre *)"):
        if not item.text.strip() and not item.select_one("img, iframe, li, input"):
            item.tag = "span"
            item.strip_tags("code")
    for title in content.select(_ADMONITION_TITLE):  # as a heading, it would end the section that the box is in
        title.tag = "p"
    for label in content.select(_PERMALINK_LABEL):  # such as "Link to this section", but not the heading's own words
        heading = label.closest(_HEADING) or label
        rest = heading.text.replace(label.text, "", 1) if len(heading.find_all(limit=50)) < 50 else ""
        if rest.strip(_PERMALINK_SIGNS + "0123456789."):
            label.clear()
    for element in content.select(f":is(div, li, a, td) > {_BOXES} + {_BOXES}:not(pre *, code *, dt *)"):
        _part_from_neighbour(element)
    beside_text = sum(map(len, islice(content.stripped_strings, 500))) > 500
    for element in content.select(_RESHAPED):
        match element.tag:
            case "a":
                _tidy_link(element, base)
            case "br":
                _break_paragraph(element)
            case "iframe":
                _link_frame(element, base, beside_text)
            case "img":
                _find_source(element, base)
            case "input":  # the box of a task list
                element.tag, element.text = "span", "[x] " if "checked" in element.attrs else "[ ] "
            case "ruby":  # the reading follows the whole word, so that the word can still be searched for
                if reading := "".join(part.text.strip() for part in element.find_all("rt")):
                    element.remove("rt").append(Text(f"({reading})"))
            case "ol":
                _label_items(element)
            case "center" | "form" | "fieldset" | "legend":
                element.tag = "div"
            case _:
                _join_lines(element)
    for run in reversed(content.select(f":is(b + b, strong + strong, i + i, em + em, {_CODE} + {_CODE}):not(pre *)")):
        if isinstance(before := run.previous_sibling, Element):  # the marks between them would run together
            before.append(run)
            run.tag = "span"
    emphasised = content.select(", ".join(_EMPHASIS))
    for element in [each for each in reversed(emphasised) if _needs_marks(each)]:
        _emphasise(element)


def _part_from_neighbour(element: Element) -> None:
    before = element.previous_sibling
    if isinstance(before, Element) and (before.attr("class") or element.attr("class") or element.tag != "span"):
        left, right = before.text[-2:], element.text[:2]
        if len(left) == len(right) == 2 and left[1].isalnum() and right[0].isalnum():
            element.insert_before(Text(" "))


def _tidy_link(link: Element, base: str) -> None:
    link.attrs["href"] = href = resolve(link.attr("href") or "", base)
    link.attrs.pop("title", None)
    text = link.text
    if not text.strip(_PERMALINK_SIGNS) and (not text.strip() or "#" in href) and not link.closest("pre, code"):
        link.tag, link.text = "span", " " if text.isspace() else ""
    elif href == "#":
        link.tag = "span"
    elif link.select_one("h1, h2, h3, h4, p, pre, table"):
        # A Markdown link holds one line, so a link around a whole card moves to its first line.
        link.tag = "div"
        if first := link.select_one("h1, h2, h3, h4") or link.find("p"):
            first.wrap_children(Element("a", {"href": href}))
    elif isinstance(before := link.previous_sibling, Text) and before.data[-1:] == "!" and not link.closest("pre,code"):
        before.data += " "  # since `![` would open an image


def _break_paragraph(line_break: Element) -> None:
    """Make a paragraph break of a `br` that follows no text, which would otherwise be a line with a backslash."""
    before = next((node for node in line_break.previous_siblings if type(node) is not Text or node.data.strip()), None)
    neighbour = before or line_break.parent
    if isinstance(neighbour, Element) and neighbour.tag in _BLOCKS and not line_break.closest("pre"):
        line_break.tag = "p"
        if not before:
            line_break.extract()


def _link_frame(frame: Element, base: str, beside_text: bool) -> None:
    """Beside a text, a frame that is neither titled nor tall is nearly always an advertisement."""
    address = resolve(frame.attr("src") or "", base)
    tall = pixels(frame.attr("height")) >= 400 or frame.closest("figure")
    if address != "#" and (not beside_text or tall or (frame.attr("title") and len(address) < 300)):
        frame.append(Element("a", {"href": address}, [Text(frame_label(frame))]))
    frame.tag = "p" if len(frame) else "span"


def _find_source(image: Element, base: str) -> None:
    """Prefer the address that a script would load to the placeholder in `src`."""
    for name in _LAZY_SOURCES if image.attr("alt") and not image.closest("a, button") else ():
        source = (image.attr(name) or "").strip()
        address = resolve(source.split(" ")[0].rstrip(",") if "srcset" in name else source, base)
        if not _UNFETCHABLE.match(address):
            image.attrs["src"] = address
            image.attrs.pop("title", None)
            return
    image.tag = "span"


def _join_lines(code: Element) -> None:
    """Inline code that wraps in the page's source would keep the source's indentation."""
    for node in code.descendants if "\n" in code.text and not code.closest("pre") else ():
        if isinstance(node, Text):
            node.data = re.sub(r"(?<![ \t])[ \t]*+\n\s*+", " ", node.data)


def _needs_marks(element: Element) -> bool:
    words, sign = element.text.strip(), _EMPHASIS[element.tag][0]
    is_ambiguous = sign == "*" and sign in (words[:1], words[-1:])  # with marks, `*args` would read as `**args`
    return bool(words) and not is_ambiguous and not element.matches(_NEEDLESS_EMPHASIS)


def _emphasise(element: Element) -> None:
    """Write the marks as text. The library writes HTML where they might not parse back, as is common in Chinese."""
    marks, words = _EMPHASIS[element.tag], element.text.strip()
    texts = [node for node in element.descendants if type(node) is Text]
    if element.select_one(_LINE_BREAKING):  # marks cannot span lines, so each text gets its own
        for node in texts if marks == "~~" or len(words) < 300 else ():  # more is most likely a tag left unclosed
            if (words := node.data.strip()) and not node.closest(f"pre, {_CODE}"):
                node.data = node.data.replace(words, marks + words + marks)
        for code in element.select(f"{_CODE}:not(pre *, {_CODE} *)") if marks == "~~" else ():
            code.insert_before(Text(marks))
            code.insert_after(Text(marks))
        return
    before, _, after = element.text.partition(words)
    for edge, strip in ((texts, str.lstrip), (texts[::-1], str.rstrip)):  # white space moves outside the marks
        for node in edge:
            node.data = strip(node.data)
            if node.data:
                break
    element.insert(0, Text(before + marks))
    element.append(Text(marks + after))
    element.normalize()  # so that emphasis around this takes the marks and their words for one text


def _label_items(items: Element) -> None:
    """Give a list's items the numbers or letters that a reader sees, which the text may refer to."""
    entries, step = items.select(":scope > li"), -1 if "reversed" in items.attrs else 1
    kind = next((kind for name, kind in _LIST_TYPES.items() if name in (items.attr("style") or "")), items.attr("type"))
    number = _integer(items.attr("start"), len(entries) if step < 0 else 1)
    for entry in entries:
        number = _integer(entry.attr("value"), number)
        entry.attrs["value"] = str(number)
        if kind in ("a", "A", "i", "I"):  # Markdown numbers only with digits
            labels = _ROMAN if kind in "iI" else ascii_lowercase
            label = labels[number - 1] if 0 < number <= len(labels) else str(number)
            first = next((node for node in entry if node.text.strip()), None)
            holder = first if isinstance(first, Element) and first.tag in ("p", "div") else entry
            holder.insert(0, Text(f"{label.upper() if kind.isupper() else label}. "))
            items.tag = "ul"
        number += step


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r" *-?[0-9]{1,9} *", value) else default


def _mark_divisions(content: Element) -> None:
    """Make headings of the bold "Part II" and "Item 7." lines of a filing or a contract that has no real ones."""
    if len(content.select("h1, h2, h3, h4")) > 2:
        return
    found: dict[str, tuple[Element, str]] = {}
    lines = ":is(p, div, center):not(td *, li *, pre *, :has(p, div, table)), table:not(:has(table))"
    for block in content.select(lines):
        text = " ".join(filter(None, map(text_of, block.select("td") or [block]))) if len(block.text) < 1000 else ""
        if len(text) < 200 and (name := _DIVISION.match(text)):
            # A table of contents has the same words, as links or in many rows.
            listed = block.select_one("a[href]") or sum(bool(row.text.strip()) for row in block.select("tr")) > 1
            bold_words = sum(len(part.text.split()) for part in block.select(_BOLD))
            if not listed and (block.matches(_BOLD) or bold_words > text.count(" ") / 2 or text.isupper()):
                found.setdefault(text, (block, name.lastgroup or "h2"))  # a running head repeats it on later pages
    for text, (block, level) in found.items() if len(found) > 1 else ():
        targets = [Element("span", {"id": to.attr("id") or to.attr("name")}) for to in block.select("[id], a[name]")]
        block.replace_with(Element(level, {"id": block.attr("id")}, [*targets, Text(text)]))
