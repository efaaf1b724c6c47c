"""RTF files, with each run of text replaced by what it shows before anydoc reads them."""

import re
from array import array
from collections.abc import Iterator

from ..document import Document
from .fonts import LOWERED, RAISED, TICKED, UNTICKED, WHITE, Font
from .markdown import MarkdownWriter
from .package import Package

_TOKEN = re.compile(
    r"(?P<text>(?:\\u-?\d{1,6} ?|\\'[0-9a-fA-F]{2}|\\[\\{}~_-]|[^\\{}])++)"
    r"|\\(?P<word>[a-zA-Z]++|\*)(?P<number>-?\d{1,10})? ?|\\?.",
    re.DOTALL,
)
_CHARACTER = re.compile(r"\\u(-?\d+) ?(?:\\'..|[^\\])?|\\'(..)|\\?([^\r\n])")
_FONT = re.compile(r"\\f(\d{1,9})\\[^;{}]{0,200}?(?:\{[^{}]{0,200}\}| )(Symbol|Wingdings(?: [23])?|Webdings)[;{]")
_SYMBOL_FIELD = re.compile(r'SYMBOL (\d{1,3}) +\\\\f "([^"]{1,40})"')
_NOT_TEXT = {"*", "fonttbl", "colortbl", "stylesheet", "info", "pict", "fldinst", "listtext", "pntext"}
_ASIDES = {"annotation", *(name + side for name in ("header", "footer") for side in ("", "l", "r", "f"))}
_RUN = {"v", "deleted", "fs", "cf", "f", "highlight", "chcbpat", "super", "sub"}
_RESETS = {
    "plain": _RUN,
    "pard": {"cbpat", "intbl"},
    "nosupersub": {"super", "sub"},
    "shptxt": {"*"},
    "footnote": {"*"},
}
_KEPT = _RUN | _NOT_TEXT | _ASIDES | {"cbpat", "intbl", "shptxt"}


def read(package: Package) -> Document:
    rtf = package.body[package.body.index(b"{") :].decode("latin-1")
    if re.search(r"\\mmath|fldinst[ {]*EQ ", rtf):
        package.note("Equations, and characters with a reading over them, may be missing.")
    edited = "".join(_Editor(package, rtf).tokens())
    return MarkdownWriter(edited.encode("latin-1"), "rtf").document()


class _Editor:
    """Replaces each run of text by what it shows."""

    def __init__(self, package: Package, rtf: str) -> None:
        self._package, self._rtf = package, rtf
        self._fonts = {int(code): name for code, name in _FONT.findall(rtf)}
        entries = rtf.partition("\\colortbl")[2].partition("}")[0].split(";")
        channels = (re.findall(r"\\(?:red|green|blue)(\d{1,3})", entry) for entry in entries)
        self._colours = dict(enumerate("".join(f"{int(part):02X}" for part in parts) for parts in channels))
        self._page = "" if re.search(r"\\background|\\shpfblwtxt1", rtf) else WHITE
        self._has_shaded_cells = "\\clcbpat" in rtf

    def tokens(self) -> Iterator[str]:
        groups: list[dict[str, int]] = [{}]  # the control words that are in force in each open group
        field, at = "", 0  # what a field shows that has no result of its own
        while token := _TOKEN.match(self._rtf, at):
            at, text, word, amount = token.end(), token[0], token["word"], int(token["number"] or 1)
            if text == "{":
                groups.append(groups[-1])
            elif text == "}" and len(groups) > 1:
                groups.pop()
            elif token["text"] and "fldinst" in groups[-1] and (symbol := _SYMBOL_FIELD.search(text)):
                field = self._package.shown(chr(int(symbol[1])), Font(name=symbol[2]))
            elif token["text"]:
                text = self._text(text, groups[-1])
            elif word == "bin":
                text, at = text + self._rtf[at : at + max(amount, 0)], at + max(amount, 0)
            elif word == "fftype" and amount == 1:
                field = UNTICKED
            elif word in ("ffres", "ffdefres") and field and amount == 1:
                field = TICKED
            elif word == "fldrslt":
                text, field = text + _as_rtf(field), ""
            elif word in _KEPT or word in _RESETS:
                kept = {name: each for name, each in groups[-1].items() if name not in _RESETS.get(word, ())}
                groups[-1] = kept | {word: amount} if word in _KEPT else kept
            yield text

    def _text(self, text: str, words: dict[str, int]) -> str:
        if not _ASIDES.isdisjoint(words) and any(map(str.isalpha, text)):
            self._package.note("Comments, page headers and page footers were left out.")
        if not (_NOT_TEXT.isdisjoint(words) and _ASIDES.isdisjoint(words) and text.strip()):
            return text
        fill = words.get("highlight") or words.get("chcbpat") or words.get("cbpat")
        is_painted = "shptxt" in words or ("intbl" in words and self._has_shaded_cells)
        font = Font(
            hidden=bool(words.get("v") or words.get("deleted")),
            points=words.get("fs", 24) / 2,
            colour=self._colours.get(words.get("cf", -1), ""),
            background=self._colours.get(fill, "") if fill else "" if is_painted else self._page,
            name=self._fonts.get(words.get("f", -1), ""),
            shift=RAISED if "super" in words else LOWERED if "sub" in words else "",
        )
        if font.name:
            found = _CHARACTER.findall(text)
            codes = (
                chr(int(code) % 65536) if code else chr(int(byte, 16)) if byte else plain for code, byte, plain in found
            )
            return _as_rtf(self._package.shown("".join(codes), font))
        # The text itself stays as it is, since anydoc knows its code page.
        return self._package.shown(text, font._replace(shift="")) and _as_rtf(font.shift) + text + _as_rtf(font.shift)


def _as_rtf(text: str) -> str:
    units = array("h", text.encode("utf-16-le", "replace"))
    return "{\\uc0" + "".join(f"\\u{unit}" for unit in units) + " }" if text else ""
