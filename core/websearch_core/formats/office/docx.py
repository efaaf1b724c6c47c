"""Word files, edited so that anydoc reads what they show."""

import re
from dataclasses import replace
from functools import cache

from ...errors import FetchError
from ...text.markdown import escape
from ..document import Document, Download
from .fonts import BLACK, SHIFTS, TICKED, UNTICKED, WHITE, Font
from .markdown import MarkdownWriter
from .package import Element, Package, attributes, is_true, local_name, number, value

_MAX_STYLE_DEPTH = 20
# Noncharacters carry through anydoc the place of an embedded file, and a number that is to be written in Chinese.
_EMBEDDED = re.compile("\ufdd2(\\d+)\ufdd2")
_CHINESE_NUMBER = re.compile("\ufdd3([^\ufdd3]{0,20})\ufdd3")
_HIGHLIGHTS = {"white": WHITE, "black": BLACK, "yellow": "FFFF00"}
_Properties = dict[str, dict[str, str]]  # the attributes of each child of a `w:rPr` or the like


def read(package: Package) -> Document:
    main = package.first_related("", "officeDocument", "word/document.xml")
    shown = _Editor(package, main).edit()
    embedded = _mark_embedded_files(package, main)
    _mark_chinese_numbers(package.xml(package.first_related(main, "numbering")))
    writer = MarkdownWriter(package.saved(), "docx")
    text = _CHINESE_NUMBER.sub(_in_chinese, writer.document().text)
    package.note_missing(shown, writer.texts)
    return Document("", "extracted", _EMBEDDED.sub(lambda mark: embedded.get(mark[1], ""), text))


class _Editor:
    """Puts what each run shows into its `w:t`."""

    def __init__(self, package: Package, main: str) -> None:
        self._package, self._main = package, main
        styles = package.xml(package.first_related(main, "styles"))
        self._styles = {attributes(style).get("styleId", ""): style for style in styles.iter("{*}style")}
        for style in styles.iter("{*}style"):
            if attributes(style).get("type") == "paragraph" and is_true(attributes(style).get("default")):
                self._styles[""] = style  # for a paragraph that names none
        self._defaults = _properties(styles.find(".//{*}rPrDefault/{*}rPr"))
        self._style = cache(self._inherited_properties)
        #: A long file has a great many runs, and few ways to draw them.
        self._fonts: dict[object, Font] = {}

    def edit(self) -> list[str]:
        """Return the text that should come out."""
        package, main, shown = self._package, self._main, list[str]()
        # White words may stand on a picture or a shape, as on a cover page.
        is_painted = any(
            is_true(shape.get("behindDoc")) or "z-index:-" in shape.get("style", "")
            for layer in map(package.xml, [main, *package.related(main, "header").values()])
            for shape in layer.iter("{*}anchor", "{*}shape", "{*}rect")
        )
        page = "" if is_painted else value(package.xml(main), "{*}background", "color") or WHITE
        for name in main, package.first_related(main, "footnotes"), package.first_related(main, "endnotes"):
            root = package.xml(name)
            if root.find(".//{*}delText") is not None:
                package.note("The file has tracked changes, and is given as if all were accepted.")
            for shape in root.findall(".//{*}docPr[@hidden]"):
                if is_true(shape.get("hidden")) and package.leaves_out("Hidden shapes"):
                    shape.getparent().clear()
            self._walk(root, "", page)
            # Equations come as LaTeX, and a `Fallback` repeats what stands before it.
            parts = root.iter("{*}Fallback", "{*}oMath", "{*}moveFrom")
            skipped = {text for part in parts for text in part.iter("{*}t")}
            shown += (text.text or "" for text in root.iter("{*}t") if text not in skipped)
        return shown

    def _walk(self, parent: Element, style: str, background: str) -> None:
        """`style` is the paragraph's. Properties come first in their parent, and hold for all that follows in it."""
        for child in parent:
            match local_name(child):
                case "r":
                    self._run(child, style, background)
                case "pPr":
                    style = (own := _properties(child)).get("pStyle", {}).get("val", "")
                    background = _fill(self._style(style, "pPr") | own, background)
                case "tblPr" if (name := value(child, "{*}tblStyle")) and self._is_shaded(name):
                    background = ""  # it differs from row to row
                case "tblPr" | "tcPr":
                    background = _fill(_properties(child), background)
                case _:
                    self._walk(child, style, background)

    def _run(self, run: Element, style: str, background: str) -> None:
        formatting = run[0] if len(run) and local_name(run[0]) == "rPr" else None
        key = style, background, *([] if formatting is None else [(each.tag, *each.items()) for each in formatting])
        if not (font := self._fonts.get(key)):
            own = _properties(formatting)
            named = self._style(own["rStyle"].get("val", ""), "rPr") if "rStyle" in own else {}
            font = self._fonts[key] = _font(self._defaults | self._style(style, "rPr") | named | own, background)
        for child in list(run):
            match local_name(child):
                case "t" if not font.is_plain:
                    child.text = self._package.shown(child.text or "", font)
                case "noBreakHyphen":
                    _set_text(child, self._package.shown("-", font._replace(name="")))
                case "sym":
                    code, name = value(child, ".", "char") or "FFFD", value(child, ".", "font")
                    _set_text(child, self._package.shown(chr(int(code, 16)), font._replace(name=name)))
                case "fldChar" if choice := _form_field(child):
                    child.addprevious(text := child.makeelement(child.tag))
                    _set_text(text, self._package.shown(choice, font._replace(name="")))
                case "ruby":  # a reading, such as pinyin, over its characters
                    base, reading = (_text_at(child, path) for path in ("{*}rubyBase", "{*}rt"))
                    _set_text(child, self._package.shown(f"{base}({reading})", font))
                case "pict" if word_art := value(child, "{*}shape/{*}textpath", "string"):
                    _set_text(child, self._package.shown(word_art, Font(font.hidden)))
                case "drawing" | "pict" | "object" | "AlternateContent" | "footnoteReference" | "endnoteReference":
                    if font.hidden and self._package.leaves_out("Hidden shapes"):
                        run.remove(child)
                    else:
                        self._walk(child, "", WHITE if _is_unfilled(child) and font.background == WHITE else "")

    def _lineage(self, name: str) -> list[Element]:
        """A style and those that it is based on, furthest first."""
        styles: list[Element] = []
        while name in self._styles and len(styles) < _MAX_STYLE_DEPTH:
            styles.insert(0, self._styles[name])
            name = value(styles[0], "{*}basedOn") or "no style"
        return styles

    def _inherited_properties(self, name: str, kind: str) -> _Properties:
        styles = self._lineage(name)
        return {key: each for style in styles for key, each in _properties(style.find(f"{{*}}{kind}")).items()}

    def _is_shaded(self, table_style: str) -> bool:
        return any(style.find(".//{*}shd") is not None for style in self._lineage(table_style))


def _properties(parent: Element | None) -> _Properties:
    return {} if parent is None else {local_name(child): attributes(child) for child in parent}


def _font(properties: _Properties, background: str) -> Font:
    def get(name: str, default: str = "") -> str:
        return properties[name].get("val", "true") if name in properties else default

    highlight = get("highlight", "none")
    return Font(
        hidden=is_true(get("vanish")),
        points=number(get("sz"), 22) / (1 if get("sz").endswith("pt") else 2),
        colour=get("color").replace("auto", ""),
        background=_fill(properties, background) if highlight == "none" else _HIGHLIGHTS.get(highlight, ""),
        name=properties.get("rFonts", {}).get("ascii", ""),
        shift=SHIFTS.get(get("vertAlign"), ""),
    )


def _fill(properties: _Properties, behind: str) -> str:
    shading = properties.get("shd", {})
    if shading.get("val", "clear") not in ("clear", "nil"):  # a pattern
        return ""
    return behind if shading.get("fill", "auto") == "auto" else shading["fill"]


def _is_unfilled(drawing: Element) -> bool:
    """Whether it is one text box with no fill. The shapes of a group lie on one another."""
    shapes = drawing.findall(".//{*}spPr")
    return len(shapes) == 1 and shapes[0].find("{*}noFill") is not None


def _form_field(start: Element) -> str:
    """What a tick box or a drop-down list of the older kind shows."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        states = _properties(box)
        state = states.get("checked", states.get("default", {"val": "0"}))
        return TICKED if is_true(state.get("val", "1")) else UNTICKED
    if (choices := start.find("{*}ffData/{*}ddList")) is not None:
        chosen = int(number(value(choices, "{*}result") or value(choices, "{*}default")))
        return "".join(attributes(entry).get("val", "") for entry in choices.findall("{*}listEntry")[chosen:][:1])
    return ""


def _set_text(element: Element, text: str) -> None:
    """Make a child of a run a `w:t`."""
    tag = f"{element.tag.rpartition('}')[0]}}}t"
    element.clear()
    element.tag, element.text = tag, text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _text_at(parent: Element, path: str) -> str:
    return "".join(text.text or "" for text in parent.iterfind(f"{path}//{{*}}t"))


def _mark_chinese_numbers(numbering: Element) -> None:
    """anydoc counts in digits, which would turn 第十二条 into 第12条."""
    for level in numbering.iter("{*}lvl"):
        if re.match("(chinese|japanese|taiwanese)Counting", value(level, "{*}numFmt")):
            own = f"%{int(number(attributes(level).get('ilvl'))) + 1}"
            for label in level.iterfind("{*}lvlText"):
                label.attrib.update({name: text.replace(own, f"\ufdd3{own}\ufdd3") for name, text in label.items()})


def _in_chinese(marked: re.Match[str]) -> str:
    if not re.fullmatch(r"[1-9]\d{0,3}", marked[1]):
        return marked[1]
    places = zip(marked[1], ["千", "百", "十", ""][-len(marked[1]) :], strict=True)
    words = "".join("零" if digit == "0" else "一二三四五六七八九"[int(digit) - 1] + unit for digit, unit in places)
    return re.sub("^一(?=十)|零+$|零(?=零)", "", words)


def _mark_embedded_files(package: Package, main: str) -> dict[str, str]:
    """Read each `altChunk`, which is a whole file that Word shows in its place. Return their texts by their marks."""
    from ..registry import format_of

    names, texts = package.related(main, "aFChunk"), dict[str, str]()
    # An embedded file may embed others, so each gets only a share of the limit.
    options = replace(package.options, max_bytes=package.options.max_bytes // (len(names) + 4), member="")
    for chunk in list(package.xml(main).iter("{*}altChunk")):
        name, mark = names.pop(value(chunk, ".", "id"), ""), str(len(texts))
        file = Download(f"#/{name}", "text/html" if re.search(r"\.x?html?$", name) else "", package.read(name))
        try:
            inner = format_of(file).convert(file, options) if file.body else None
        except FetchError:
            inner = None
        if not isinstance(inner, Document):
            package.note("A document that is embedded in this one could not be read.")
            continue
        texts[mark] = inner.text if inner.kind == "extracted" else escape(inner.text.strip())
        package.note(*inner.notes)
        namespace = chunk.tag.removesuffix("altChunk")
        paragraph, run, text = (chunk.makeelement(namespace + name) for name in "prt")
        text.text = f"\ufdd2{mark}\ufdd2"
        run.append(text)
        paragraph.append(run)
        chunk.getparent().replace(chunk, paragraph)
    return texts
