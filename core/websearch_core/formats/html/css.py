"""Works out an element's style from the page's own `<style>` rules and inline styles, as a desktop browser would.

turbohtml parses declarations and matches selectors. Its own cascade is not used, since it skips `@media` blocks and
knows neither `background`, `clip` nor `text-decoration`. Most of a site's rules are for its other pages, so a rule is
parsed only once it has matched an element that may be hidden.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from colorsys import hls_to_rgb
from contextlib import suppress
from functools import cache, lru_cache
from typing import NamedTuple, cast

from turbohtml import Element, Node, SelectorSyntaxError
from turbohtml.convert import css_specificity
from turbohtml.cssom import StyleDeclaration

from .parsing import count_elements

#: The value of each property, in lower case.
Style = dict[str, str]
#: Red, green and blue from 0 to 1; or a name, which is `transparent` for a faint colour and "" for an unknown one.
Color = tuple[float, ...] | str

_SCREEN = {"width": 1280, "height": 800}
_SCREEN_FEATURES = re.compile("screen|all|color|(?:hover:)?hover|.*:(?:fine|landscape|light|no-preference|enabled)")
_MAX_SELECTOR_TESTS = 500_000
_MAX_PAPERS = 200  # with more background colours than these, any colour of text is suspect
# One test of a selector such as `a ~ b` may look at every sibling, so among more than these it is not applied.
_MAX_SIBLINGS = 3000
_AMONG_SIBLINGS = re.compile("~|:nth-|-of-type")

_COMMENT = re.compile(r"""/\*(?<!["']/\*).*?(?:\*/|\Z)""", re.DOTALL)
# A brace inside a string. After one that opens a block, a colon or the like comes before any quotation mark.
_QUOTED_BRACE = re.compile(r"""\{(?=[^"';:=(}\n]{0,20}+["'])""")
_NAME = re.compile(r"[.#](?:[\w-]++|\\[0-9a-fA-F]{1,5} ?|\\.)++")
# What stands between a rule's braces, with up to five levels of braces inside it.
_BLOCK = r"[^{}]*+(?:\{" * 5 + r"[^{}]*+" + r"\}[^{}]*+)*+" * 5
# A rule's selectors; if there is only one, the first class or id in it; and its block.
_RULE = re.compile(rf"([a-z\s>]*+({_NAME.pattern})[^,{{]*+|[^{{]*+)(?:\{{({_BLOCK})\}}?|\Z)")
_ARGUMENTS = re.compile(r"\[(?<!\\\[)[^\[\]]*+\]|\((?:[^()]++|\([^()]*+\))*+\)")
_ONE_SELECTOR = re.compile(rf"(?:[^,()\[\\]++|\\.|{_ARGUMENTS.pattern})++")
# Captures each class and id that a selector needs. It captures `::` and `:hover` too, since no page has such a name.
_NEEDED = re.compile(rf"(?=[.#:(\[])(?:{_ARGUMENTS.pattern}|({_NAME.pattern}|::|:(?:hover|before|after)))")
_COMBINATOR = re.compile(r"[\s>+~](?<!\\.)")
_ESCAPE = re.compile(r"\\(?:([0-9a-f]{1,5}) ?|(.))")
_VARIABLE = re.compile(r"--(?<![\w(-]--)([\w-]++)\s*+:([^;{}]*+)")
# What a click or a key changes in a selector.
_STATE_CLASSES = ("active", "open", "opened", "show", "expanded", "selected", "current")
_STATE = re.compile(
    r"\[(?:open|aria-(?:expanded|selected)=.?true.?)\]"
    rf"|(?::(?:checked|target|focus|focus-within)|\.(?:is-)?(?:{'|'.join(_STATE_CLASSES)}))(?![\w-])"
)

# A quick first test of a block of declarations, which lets through all that could hide text or strike it out.
_MAY_HIDE = re.compile(
    r"display\s*+:\s*+none|visibility|line-through|clip|scale|\\|/\*"
    r"|(?:left|right|top|indent|translate)[^;\d]{1,20}+(?:(?<=-)\d\d|\d{3}|\d++(?:in|cm))"  # far away
    r"|(?:opacity|font|font-size|height)\s*+:(?:[\sa-z+-]|\d00 )*+"
    r"(?:0*+\.[01]|0(?!\.)|[01]?(?:\.\d++)?(?<=\d)p|\d%|(?<=-)\d)"  # next to nothing
)
_COLOR = re.compile(r"#[0-9a-f]{3,8}\b|(?:rgb|hsl)a?\([^()]*+\)|[a-z]++\(?")
# "Ink" is the colour of text, and "paper" that of its background.
_INK = re.compile(rf"color(?<![\w-]color)\s*+:\s*+({_COLOR.pattern})")
_PAPER = re.compile(rf"background(?:-color)?\s*+:\s*+({_COLOR.pattern})")
_NAMED_COLORS = {"white": "#fff", "black": "#000", "transparent": "#0000", "none": "#0000"}
_LENGTH = re.compile(r"([-+]?(?:\d{1,12}(?:\.\d*)?|\.\d+))([a-z%]*)")
_PIXELS = {"": 1, "px": 1, "pt": 1.33, "em": 16, "rem": 16, "%": 8, "vw": 12.8, "vh": 8, "in": 96, "cm": 38, "mm": 3.8}
_PROPERTY = re.compile(
    "display|visibility|opacity|color|position|left|right|top|width|(?:max-)?height|margin-left|padding-(?:top|bottom)"
    "|font(?:-size)?|background(?:-color|-image)?|clip(?:-path)?|text-(?:indent|shadow|decoration(?:-line)?)"
    "|overflow(?:-y)?|transform|will-change|animation(?:-name)?|transition(?:-property|-duration)?"
)
# A block with none of those properties, no variable and no escape is not worth matching.
_MATTERS = re.compile(rf"[;}}]\s*+(?:(?:{_PROPERTY.pattern})\s*+:|--|[\w-]*+\\)")
_ALIASES = {"text-decoration-line": "text-decoration", "overflow-y": "overflow"}
_OLD_ATTRIBUTES = {"bgcolor": "background-color", "background": "background-image", "color": "color"}


class _Rule(NamedTuple):
    specificity: tuple[int, int, int]
    order: int
    selector: str
    block: str


class Cascade:
    """The styles of one page's elements, each worked out when it is first asked for."""

    def __init__(self, page: Node) -> None:
        self._page = page
        #: Rules by a class, id or tag that their element must have.
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        self._styles: dict[Element, Style] = {}
        self._parse = cache(_parse)
        self._tests_left = _MAX_SELECTOR_TESTS
        sheets = [sheet for sheet in page.select("style") if not sheet.closest("noscript, template")]
        css = "\n".join(sheet.text for sheet in sheets if _suits_screen(sheet.attr("media") or "all"))
        #: Whether the page has style sheets that were not read, and may set whatever its own rules do not.
        self.is_partial = "@import" in css or bool(page.select_one("link[rel~=stylesheet i], link[as=style]"))
        #: Whether some rule was not applied, because that would have taken too long.
        self.gave_up = False
        self._size = count_elements(page) if css else 0
        if css:
            self._index(_QUOTED_BRACE.sub("", _COMMENT.sub("", css)).replace("<!--", "").replace("-->", ""))

    def _index(self, css: str) -> None:
        """File the rules whose classes and ids the page has."""
        classes, ids = (set(cast("list[str]", self._page.xpath(f"//@{name}"))) for name in ("class", "id"))
        names = {f".{name}" for name in " ".join(classes).lower().split()} | {f"#{name.lower()}" for name in ids}
        names.add("")  # `_NEEDED` captures nothing for an argument, as in `:not(.a)`
        names |= {f".{prefix}{name}" for name in _STATE_CLASSES for prefix in ("", "is-")}
        rules = _with_variables(list(_screen_rules(css, names)))
        slow = {rule for rule in rules if _AMONG_SIBLINGS.search(rule[0])} if self._size > _MAX_SIBLINGS else None
        if slow and self._page.xpath(f"boolean(//*[{_MAX_SIBLINGS}])"):
            self.gave_up = any(_MAY_HIDE.search(block) for _, block in slow)
            rules = [rule for rule in rules if rule not in slow]
        # Sites repeat rules with each component, and only the last copy counts.
        for (selector, block), order in {rule: order for order, rule in enumerate(rules)}.items():
            with suppress(SelectorSyntaxError, RecursionError):  # a browser would skip it too
                self._rules[_key(selector)].append(_Rule(css_specificity(selector)[0], order, selector, block))

    def suspects(self) -> list[Element]:
        """Return the elements that some declaration would hide or strike out, if no other overrides it."""
        selectors, inline = defaultdict(list), defaultdict(list)
        for rule in (rule for rules in self._rules.values() for rule in rules):
            selectors[rule.block].append(rule.selector)
        for element in self._page.select("[style], font[color], [bgcolor]"):
            inline[_from_attributes(element) + (element.attr("style") or "").lower()].append(element)
        papers = dict.fromkeys(map(color, ["white", "transparent", *_PAPER.findall(";".join([*selectors, *inline]))]))

        @cache
        def may_blend_in(ink: Color) -> bool:
            return len(papers) > _MAX_PAPERS or any(look_alike(ink, paper) for paper in papers)

        def may_hide(block: str) -> bool:
            return bool(_MAY_HIDE.search(block)) or any(map(may_blend_in, map(color, _INK.findall(block))))

        found = [element for block in filter(may_hide, inline) for element in inline[block]]
        hiding = [selector for block in filter(may_hide, selectors) for selector in selectors[block]]
        cost = self._size // 20 + 1  # `select` tests an element about 20 times as fast as `matches`
        self._tests_left -= cost * len(hiding)
        self.gave_up |= self._tests_left < 0
        if hiding:
            found += self._page.select(",".join(hiding[: _MAX_SELECTOR_TESTS // cost + 1]))
        return list(dict.fromkeys(found))

    def style(self, element: Element) -> Style:
        """Return what is declared for the element itself. Nothing is inherited."""
        if (style := self._styles.get(element)) is None:
            matched = sorted([rule for rule in self._candidates(element) if element.matches(rule.selector)])
            blocks = [_from_attributes(element), *(rule.block for rule in matched), element.attr("style")]
            normal: Style = {}
            important: Style = {}
            for declared in map(self._parse, filter(None, blocks)):
                normal |= declared[0]
                important |= declared[1]
            style = self._styles[element] = normal | important
        return style

    def opens_on_click(self, element: Element) -> bool:
        """Tell whether a rule shows the element in some state, such as `:checked` or `.open`."""
        return any(
            _STATE.search(rule.selector) and _shows(rule.block) and element.matches(_STATE.sub(":is(*)", rule.selector))
            for rule in self._candidates(element, general=False)
        )

    def _candidates(self, element: Element, general: bool = True) -> list[_Rule]:
        self.gave_up |= self._tests_left < 0
        if self._tests_left < 0 or not self._rules:
            return []
        keys = {f".{name}" for name in (element.attr("class") or "").lower().split()}
        keys |= {element.tag, f"#{element.attr('id')}".lower(), "*" * general}
        rules = [rule for key in self._rules.keys() & keys for rule in self._rules[key]]
        self._tests_left -= len(rules)
        return rules


def _screen_rules(css: str, names: set[str], depth: int = 0) -> Iterator[tuple[str, str]]:
    """Yield each selector that may match on a desktop's screen, with its block."""
    for head, first, block in _RULE.findall(css):
        if not block or (first and first not in names and _unescaped(first) not in names):
            continue
        head = head.rpartition(";")[2].rpartition("}")[2].strip()  # after an `@import`, or a stray brace
        if head.startswith("@"):
            yield from _screen_rules(block, names, depth + 1) if depth < 5 and _applies(head[:500].lower()) else ()
        elif _MATTERS.search(declarations := f";{block}".lower()):
            for selector in _ONE_SELECTOR.findall(head) if "(" in head or "[" in head else head.split(","):
                if len(selector) < 1000 and names.issuperset(map(_unescaped, _NEEDED.findall(selector))):
                    yield selector, declarations


def _applies(at_rule: str) -> bool:
    if at_rule.startswith("@media"):
        return _suits_screen(at_rule.removeprefix("@media"))
    return at_rule.startswith(("@layer", "@supports")) and not at_rule.startswith("@supports not")


def _with_variables(rules: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Fill in each custom property that has one short value everywhere."""
    blocks, values = {block for _, block in rules}, defaultdict(set)
    for name, value in _VARIABLE.findall(";".join(blocks)):
        values[name].add(value.strip())
    known = {name: value for name, (value, *others) in values.items() if not others and len(value) < 30}
    filled = {block: re.sub(r"var\(--([\w-]++)\)", lambda use: known.get(use[1], use[0]), block) for block in blocks}
    return [(selector, filled[block]) for selector, block in rules]


def _key(selector: str) -> str:
    """Return a class, id or tag that the selected element must have in any state, or `*`."""
    subject = _COMBINATOR.split(_ARGUMENTS.sub("", _STATE.sub(":", selector.strip())))[-1]
    return _unescaped(named[0] if (named := _NAME.search(subject)) else subject.partition(":")[0] or "*")


def _unescaped(text: str) -> str:
    text = text.lower()
    return _ESCAPE.sub(lambda escape: escape[2] or chr(int(escape[1], 16)), text) if "\\" in text else text


def _from_attributes(element: Element) -> str:
    if element.tag not in ("font", "body", "table", "tr", "td", "th"):
        return ""
    return "".join(f"{name}:{value};" for old, name in _OLD_ATTRIBUTES.items() if (value := element.attr(old))).lower()


def _parse(block: str) -> tuple[Style, Style]:
    """Return the normal declarations and the important ones, with shorthands taken apart."""
    styles: tuple[Style, Style] = ({}, {})
    declarations = StyleDeclaration.parse(block)
    for name in filter(_PROPERTY.fullmatch, declarations):
        value, style = _unescaped(declarations[name][:300]), styles[declarations.important(name)]
        if name == "background":
            style["background-image"] = value if re.search(r"url\(|gradient\(|var\(", value) else "none"
            name, value = "background-color", next(iter(_COLOR.findall(value)), "none")
        elif name == "font":
            sizes = (size[0] for size in _LENGTH.finditer(value) if size[2] or size[1] == "0")
            name, value = "font-size", next(sizes, "medium")
        style[_ALIASES.get(name, name)] = value
    return styles


def _shows(block: str) -> bool:
    normal, important = _parse(block)
    style = normal | important
    sized = any(pixels(style.get(name, "0")) for name in ("height", "max-height", "opacity"))
    return sized or style.get("display", "none") != "none" or style.get("visibility") == "visible"


@lru_cache(maxsize=256)
def _suits_screen(media: str) -> bool:
    queries = (query.strip().removeprefix("only ") for query in media[:500].lower().split(","))
    return any(
        all(map(_has_feature, re.split(r"\band\b", query.removeprefix("not ")))) != query.startswith("not ")
        for query in queries
    )


def _has_feature(test: str) -> bool:
    """Evaluate one part of a media query, such as `screen`, `(min-width: 40em)` or `(400px < width <= 700px)`."""
    test = re.sub(r"[\s()]|device-", "", test[:100])
    test = re.sub(r"(min|max)-(\w+):", lambda old: old[2] + (">=" if old[1] == "min" else "<="), test)
    terms = re.split(r"([<>])=?", test)
    if len(terms) == 1:
        return bool(_SCREEN_FEATURES.fullmatch(test))
    sizes = [_SCREEN.get(term) or pixels(term, float("nan")) for term in terms[::2]]
    return all(a <= b if sign == "<" else a >= b for a, sign, b in zip(sizes, terms[1::2], sizes[1:], strict=False))


def pixels(value: str | None, default: float = 100) -> float:
    """Return roughly how long a length is, or the default for `auto`, `calc()` and the like."""
    length = value and _LENGTH.fullmatch(value)
    return float(length[1]) * _PIXELS.get(length[2], 16) if length else default


@lru_cache(maxsize=1024)
def color(value: str) -> Color:
    value = _NAMED_COLORS.get(value, value)
    if digits := re.fullmatch(r"#((?:[0-9a-f]{3,4}){1,2})", value):
        full = digits[1] if len(digits[1]) > 4 else "".join(digit * 2 for digit in digits[1])
        parts = [int(full[at : at + 2], 16) / 255 for at in range(0, len(full), 2)]
    elif value.startswith(("rgb", "hsl")) and len(numbers := _LENGTH.findall(value)) > 2 and "var(" not in value:
        scales = (360, 100, 100, 1) if value.startswith("hsl") else (255, 255, 255, 1)
        parts = [float(n) / (100 if unit == "%" else scale) for (n, unit), scale in zip(numbers, scales, strict=False)]
        if value.startswith("hsl"):
            parts[:3] = hls_to_rgb(parts[0], parts[2], parts[1])
    else:
        return value if value.isalpha() and value not in ("inherit", "initial", "unset", "currentcolor") else ""
    alpha = parts[3] if len(parts) > 3 else 1
    return "transparent" if alpha < 0.05 else tuple(parts[:3]) if alpha > 0.9 else ""


def look_alike(one: Color, other: Color) -> bool:
    if isinstance(one, str) or isinstance(other, str):
        return one == other != ""
    return all(abs(a - b) < 0.05 for a, b in zip(one, other, strict=True))
