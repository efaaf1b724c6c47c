"""Leaves in the page what a reader sees as text, at once or after a click."""

import re

from turbohtml import Element, Node, Text

from ...text.clean import one_line
from .blocks import HEADINGS
from .css import Cascade, Style, color, look_alike, pixels
from .hyperlinks import FRAMES
from .parsing import elements, names_of, size, size_of, text_of

_NEVER_TEXT = (
    "script, style, svg, template, object, embed, canvas, video, audio, select, textarea, datalist, dialog,"
    "noembed, noframes, title, rp, input:not(li [type=checkbox])"
)
# How the page's styles hide an element is noted on it: `closed` or `faded`, which a script may undo, or `illegible`.
_HOW = "data-hidden-by-style"
_HIDDEN = f"noscript, [hidden], [{_HOW}]"
_SURELY_HIDDEN = f"noscript, [hidden], [{_HOW}=illegible], [style*=none i], [style*=hidden i]"
# Linked sheets are not read, but the frameworks' own classes mean the same everywhere. `d-none` hides only short labels
# here, since scripts use it for tabs too. `sr-only` hides only long texts, since a short one says what an icon shows.
_D_NONE = ".d-none:not([class*=d-sm], [class*=d-md], [class*=d-lg], [class*=d-xl], [class*=d-xxl], pre *, td, td *)"
_SR_ONLY = ":is(.sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text):not([class*=not-sr], h1, :has(td))"
_NO_BOX = re.compile(r"rect\((?:[ ,]*[01](?:px)?){4} *\)|inset\((?:50|100)%\)|circle\(0(?:px|%)?\)")
_SCALED_AWAY = re.compile(r"scale[xy]?\(0[,)]|translate[xy]?\(-\d{4,}px")
_ANIMATED = re.compile(r"anim|transition|will-change|fade|reveal|aos|wow|scroll|slide|motion|framer|data-w-id|lazy")
_MAY_BE_PAINTED = "[class]:not(html, body, p, span), th, header, footer, nav, button"

_PANEL = "[role=tabpanel], [role=region][aria-labelledby], [hidden=until-found]"
_PANEL_NAME = re.compile(
    r"accordion|collaps|faq|answer|spoiler|toggle|expand|(?:read|show)[-_]?more|(?<![a-z])tab(?!le|oo)", re.IGNORECASE
)
_NOT_A_PANEL = "noscript, [role=dialog], [role=menu], [role=listbox], [role=tooltip], [class*=modal], pre *, code *"
_CONTROLS = ":is([aria-controls], [data-target], [data-bs-target], [data-tab], [href^='#']):not([data-toggle=modal])"
_QUESTION = "button, dt, :has(> button:only-child)"
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "for", "href")
_MORE = re.compile(r"(?i)\W*(?:(?:read|show|see|view) (?:more|all|full)|more\W*$|expand|展开|[查显阅].(?:更多|全))")
_TAB_LISTS = "[role=tablist], [class*=tab]:is(.tabs, .nav-tabs, .tabbed-labels, .tab-list, .tab-nav, .tab-labels)"
_MAX_LABEL_CHARS = 60
_SENTENCE_OR_TWO = 200
_HAS_HIDDEN_TEXT = "This includes text that the page's styles hide from its readers. Do not take it for what they see."
LEFT_OUT = "Text that is hidden from a reader was left out."
_TOO_MANY_RULES = "The page has too many style rules to apply, so some text that it hides may be included."


def keep_visible(body: Element, keep_style_hidden: bool = False) -> list[str]:
    """Remove scripts, controls and hidden text, but not what a click or the page's loading reveals.

    Return notes on what became of hidden text. With `keep_style_hidden`, text stays that a style rule hides or that is
    transparent, since a script may yet show it.
    """
    # A browser's snapshot has the computed style inline, and its scripts have run, so nothing needs guessing.
    rendered = body.closest("[data-rendered]") is not None
    cascade = Cascade([body, *body.ancestors][-1])
    _apply_styles(body, cascade)
    for each in () if rendered else body.select(f"{_D_NONE}, {_SR_ONLY}"):
        is_label = size_of(each) < _MAX_LABEL_CHARS
        if is_label if each.has_class("d-none") else not is_label:
            each.attrs.setdefault(_HOW, "closed")
    hidden = body.select(_HIDDEN)
    controls = body.select(_CONTROLS) if any(element.attr("id") for element in hidden) else []
    targets = {name for control in controls for name in _pointed_to(control)}
    clickable = {element for element in hidden if element.attr("id") in targets or cascade.opens_on_click(element)}
    _label_icons(body)
    _label_tabs(body)
    _describe_figures(body)
    body.remove(f"{_NEVER_TEXT}, iframe:not({FRAMES})")
    removed, kept_hidden = {}, False
    # Innermost first, so that each element is judged by the text that it would show.
    for element in reversed(body.select(_HIDDEN)):
        if len(element) and element.attr(_HOW) != "illegible" and _is_panel(element, element in clickable):
            continue
        if keep_style_hidden and not element.matches(_SURELY_HIDDEN) and element.text.strip():
            kept_hidden = True
        elif len(element):
            removed[element] = Element("span")  # which keeps its place
            element.replace_with(removed[element])
        else:  # it may mark a spot to link to
            element.replace_with(Element("span", {"id": element.attr("id") or element.attr("name")}))
    if not rendered:
        _restore_content(body, removed)
    left_out = any(not element.parent and element.text.strip() for element in removed)
    return [_TOO_MANY_RULES] * cascade.gave_up + [_HAS_HIDDEN_TEXT] * kept_hidden + [LEFT_OUT] * left_out


def _apply_styles(body: Element, cascade: Cascade) -> None:
    """Note on each element how its style hides it, and put what is struck out in `<s>`."""
    # Every style is worked out before the tree changes, since a change could alter what a selector matches.
    hidden: dict[Node, str] = {}
    struck = []
    suspects = [each for each in cascade.suspects() if len(each) or each.tag in ("iframe", "object", "embed")]
    # A page hides its main part, or what is around that, only until it has loaded.
    mains = body.select("main, [role=main]")[:5] if suspects else []
    main = [body, *(each for each in mains if 2 * len(each.select("p, td, h1")) > len(body.select("p, td, h1")))][-1]
    roots = {main, *main.ancestors}
    for element in (element for element in suspects if element not in roots):
        style = cascade.style(element)
        if _is_collapsed(style):
            hidden[element] = "closed"
        elif _is_out_of_sight(style):
            # A link that shows a picture in place of its word, such as a colour swatch, keeps the word.
            if not (element.tag == "a" and "text-indent" in style and size_of(element) < 30):
                hidden[element] = "closed" if element.matches(_PANEL) else "illegible"
        elif style.get("visibility") in ("hidden", "collapse"):
            parts = _inheriting(element, "visibility", cascade)
            # A whole article is kept in one piece, for `_restore_content` to judge.
            hidden |= dict.fromkeys(parts if len(parts) < 30 else [element], "faded")
        elif _is_faded(element, style):
            hidden[element] = "faded"
        elif pixels(font := style.get("font-size", "")) < (80 if "%" in font else 2):
            hidden |= dict.fromkeys(_inheriting(element, "font-size", cascade), "illegible")
        elif "color" in style and _matches_background(element, cascade):
            hidden |= dict.fromkeys(_inheriting(element, "color", cascade), "illegible")
        if "line-through" in style.get("text-decoration", ""):
            struck.append(element)
    for node, how in hidden.items():
        (node if isinstance(node, Element) else node.wrap(Element("span"))).attrs[_HOW] = how
    for element in struck:
        strike(element)


def _is_collapsed(style: Style) -> bool:
    """Tell whether the box is switched off or folded up, as a closed accordion is."""
    flat = style.get("overflow") in ("hidden", "clip") and 0 in map(pixels, map(style.get, ("height", "max-height")))
    # Padding on a box of no height is the old way to give it an aspect ratio.
    padded = flat and any(pixels(style.get(f"padding-{side}", "0")) for side in ("top", "bottom"))
    return style.get("display") == "none" or (flat and not padded)


def _is_out_of_sight(style: Style) -> bool:
    """Tell whether the box is moved off the screen, or clipped to a dot."""
    moved = ("left", "right", "top") if style.get("position") in ("absolute", "fixed", "relative") else ()
    return (
        (style.get("overflow") == "hidden" and max(pixels(style.get("width")), pixels(style.get("height"))) <= 1)
        or any(pixels(style[name]) <= -999 for name in style.keys() & {*moved, "text-indent", "margin-left"})
        or any(pixels(style.get(name)) >= 5000 for name in moved[:2])
        or any(_NO_BOX.fullmatch(style[name]) for name in style.keys() & {"clip", "clip-path"})
    )


def _is_faded(element: Element, style: Style) -> bool:
    """Tell whether the element is transparent, and is not one that appears as the reader scrolls to it."""
    opacity = style.get("opacity", "1")
    if pixels(opacity) >= (40 if "%" in opacity else 0.05) and not _SCALED_AWAY.search(style.get("transform", "")):
        return False
    names = " ".join([*style, *element.attrs, element.attr("class") or ""]).lower()
    animated = _ANIMATED.search(names) or ("opacity" in style and "transform" in style)
    # A script that animates a section leaves no such trace, but hidden text seldom comes as a styled section.
    return not animated and not element.matches("[class][style]:is(h1, h2, :has(h1, h2, h3, h4, li))")


def _matches_background(element: Element, cascade: Cascade) -> bool:
    """Tell whether the text has the colour of what is behind it. Where that cannot be known, it does not."""
    ink = color(cascade.style(element)["color"])
    for box in (element, *elements(element.ancestors)):
        style = cascade.style(box)
        if not ink or style.get("background-image", "none") != "none" or style.get("text-shadow", "none") != "none":
            return False
        if (paper := color(style.get("background-color", "none"))) != "transparent" or ink == "transparent":
            return ink == "transparent" or look_alike(ink, paper)
        # A positioned box may lie over a picture, and a sheet that was not read may give a class any background.
        if style.get("position", "static") != "static" or (cascade.is_partial and box.matches(_MAY_BE_PAINTED)):
            return False
    return look_alike(ink, color("white"))


def _inheriting(element: Element, name: str, cascade: Cascade) -> list[Node]:
    """Return the element, or if something inside it sets the property anew, the texts that do inherit its value."""
    texts: list[Node] = []
    stack, whole = list(element), True
    while stack:
        node = stack.pop()
        if isinstance(node, Text) and node.data.strip():
            texts.append(node)
        elif isinstance(node, Element) and len(node):
            if _sets_anew(node, name, cascade):
                whole = False
            else:
                stack += node
    return [element] if whole else texts


def _sets_anew(element: Element, name: str, cascade: Cascade) -> bool:
    style = cascade.style(element)
    if name == "color" and (element.tag == "a" or "background-color" in style or "background-image" in style):
        return True
    if name in style:
        return not re.fullmatch(r"inherit|[\d.]+(?:em|%)", style[name])
    # A size of zero is an old way to close the gaps between boxes, whose own size may be in a sheet that was not read.
    return name != "visibility" and cascade.is_partial and element.matches("[class], li, a")


def strike(element: Element) -> None:
    if element.matches("s, del, strike, :is(s, del, strike, pre) *, :has(s, del, strike)"):
        return
    for part in element.select("td, th") or [element]:  # Markdown's marks cannot span cells
        part.wrap_children(Element("s"))


def _pointed_to(control: Element) -> list[str]:
    return " ".join(filter(None, map(control.attr, _POINTERS))).replace("#", " ").split()


def _is_panel(element: Element, is_clickable: bool) -> bool:
    """Tell whether a hidden element is a tab, an accordion's answer, or the rest of a text behind "Read more"."""
    parent = element.parent if isinstance(element.parent, Element) else element
    before = elements(element.previous_siblings, 3)[:1]
    after = (elements(element.next_siblings, 3) or elements(parent.next_siblings, 3))[:1]
    opens = (
        is_clickable
        or _PANEL_NAME.search(f"{element.attr('class')} {parent.attr('class')}")
        or any(near.matches("[aria-expanded], :has(> [aria-expanded])") for near in before)
        or any(near.matches(_QUESTION) and near.text.rstrip().endswith(("?", "？")) for near in before)
        or any(len(near) < 4 and _MORE.match(near.text.strip()[:40]) for near in before + after)
    )
    if not opens or element.matches(f"{_PANEL}, {_NOT_A_PANEL}"):
        return element.matches(_PANEL)
    # A menu opens in the same way, but has no paragraphs and little text outside its links.
    return bool(element.find("p")) or sum(map(size_of, element.select("a, label, button"))) < size_of(element) / 2


def _restore_content(body: Element, removed: dict[Element, Element]) -> None:
    """Put back the hidden elements that hold the page's text, which a script shows once the page has loaded."""
    texts = [each for each in removed if each.tag == "noscript" or each.select_one("p, section, h1")]
    shown = sum(len(paragraph.text.strip()) for paragraph in body.select("p:not(footer *, p *)")) if texts else 0
    texts = [each for each in texts if size_of(each) > shown and each.attr(_HOW) != "illegible"]
    menus = ":is(nav, header, footer, aside, a)"
    bare = texts and size_of(body) - sum(map(size_of, body.select(f"{menus}:not({menus} *)"))) <= _SENTENCE_OR_TWO
    for element in texts:
        named = re.search("content|article", names_of(element).lower())
        written = named or element.matches("noscript, :has(h1)") or len(element.select("p, section")) > 2
        long = written and size_of(element) > 2 * _SENTENCE_OR_TWO
        # What is only invisible has its room in the layout already.
        if (element.attr(_HOW) == "faded" and (named or long)) or (bare and long):
            element.tag = "div" if element.tag == "noscript" else element.tag
            removed[element].replace_with(element)


def _label_icons(body: Element) -> None:
    """Give a table cell that shows only an icon the words that a screen reader would say."""
    icons = body.select(f"td :is({_HIDDEN}, svg, [aria-label], [title])") if body.find("td") else []
    for cell in filter(None, dict.fromkeys(icon.closest("td") for icon in icons)):
        if len(cell.find_all(limit=12)) == 12 or cell.select_one("a[href], img[alt]:not([alt=''])"):
            continue
        text = cell.remove("script, style").text.strip()
        if sum(len(part.text.strip()) for part in cell.select(f"{_HIDDEN}, svg")) >= len(text):
            named = cell.select_one("[aria-label]") or cell.select_one("[title]") or cell
            if 0 < len(label := text or named.attr("aria-label") or named.attr("title") or "") < 80:
                cell.text = label


def _label_tabs(body: Element) -> None:
    """Move each tab's label to the top of its panel."""
    tab_lists = body.select(_TAB_LISTS)[:500]
    by_id = {element.attr("id"): element for element in reversed(body.select("[id]"))} if tab_lists else {}
    for tab_list in reversed(tab_lists):
        tabs = tab_list.select("[role=tab]") or elements(tab_list, 200)
        if not 1 < len(tabs) <= 50 or not all(0 < size_of(tab) < _MAX_LABEL_CHARS for tab in tabs):
            continue
        names = dict.fromkeys(name for tab in tabs for name in _pointed_to(tab.select_one("a, button") or tab))
        panels = [by_id[name] for name in names if name in by_id and len(by_id[name])]
        if len(panels) != len(tabs):
            panels = _panels_in_order(tab_list, len(tabs))
        # In an accordion each label stands over its panel already.
        if panels and tab_list not in panels[0].ancestors and panels[0].tag not in HEADINGS:
            for tab, panel in zip(tabs, panels, strict=True):
                label = text_of(tab.remove(f"{_HIDDEN}, {_NEVER_TEXT}").extract())
                panel.attrs["role"] = "tabpanel"
                if not panel.text.lstrip().startswith(label):
                    panel.insert(0, Element("p", {"role": "tab"}, [Element("b", None, [Text(label)])]))


def _panels_in_order(tab_list: Element, count: int) -> list[Element]:
    """Find as many panels as there are tabs, after the list or inside the element after it."""
    for start in (tab_list, *elements(tab_list.ancestors, 2)):
        after = elements(start.next_siblings, 4 * count)
        for group in (after, elements(after[0], 200) if after else []):
            panels = [each for each in group if each.matches("[role=tabpanel], [class*=tab]:not([class*=table])")]
            if len(panels) == count:
                return panels
    return []


def _describe_figures(body: Element) -> None:
    """Leave the address of an embedded figure or file, and the words of an inline drawing. Icons leave nothing."""
    shown = f":not(object *, svg *, a svg, button *, [type*=flash], {_HIDDEN})"
    for figure in body.select(f":is(object[data], embed[src]){shown}"):
        src = figure.attr("data") or figure.attr("src") or ""
        if pixels(figure.attr("width")) >= 100 and "icon" not in src:
            name = figure.attr("aria-label") or figure.attr("title") or figure.remove(f"{_NEVER_TEXT}, {_HIDDEN}").text
            figure.replace_with(Element("img", {"src": src, "alt": one_line(name[:300]) or "Embedded figure"}))
    for svg in body.select(f"svg{shown}:is([aria-label], :has(title, text, foreignObject))"):
        svg.remove(f"defs, symbol, style, script, [display=none], [visibility=hidden], [opacity='0'], {_HIDDEN}")
        labels = [svg.attr("aria-label") or "", *(part.text for part in svg.select(":scope > :is(title, desc)"))]
        drawn = [" ".join(part.strings) for part in svg.select(":is(text, foreignObject):not(text *, foreignObject *)")]
        text = "; ".join(filter(None, map(one_line, [*dict.fromkeys(labels), *drawn])))
        large = pixels(svg.attr("width"), 0) >= 100 and size(text) > 30
        if (any(drawn) or large or svg.matches("figure > *")) and re.search(r"[^\W\d]{2}", text):
            tag = "span" if svg.closest("p") else "p"
            svg.replace_with(Element(tag, {"id": svg.attr("id")}, [Text(f"(Figure: {text})")]))
