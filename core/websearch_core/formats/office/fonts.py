"""A run of text's font, and what a reader then sees: nothing, symbols, or raised or lowered text."""

from functools import lru_cache
from typing import NamedTuple

WHITE, BLACK = "FFFFFF", "000000"
TICKED, UNTICKED = "☒", "☐"
#: Noncharacters that stand around raised and lowered text, until neighbouring runs have been joined.
RAISED, LOWERED = "\ufdd0", "\ufdd1"
SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
_MAX_UNREADABLE_POINTS = 2
_MAX_INVISIBLE_CONTRAST = 12  # of 255, in each of red, green and blue

# What symbol fonts draw for each code. Of the pictures in Wingdings, only boxes, ticks, arrows and bullets are here.
_SYMBOL = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_HIGH_SYMBOL = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_WINGDINGS = b' ("*CDJKLlmnopqrux\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xf0\xfb\xfc\xfd\xfe'
_SYMBOL_FONTS = {
    "symbol": dict([*enumerate(_SYMBOL, 0x20), *enumerate(_HIGH_SYMBOL, 0xA0), (0xF1, "⟩"), (0xF2, "∫")]),
    "wingdings": dict(zip(_WINGDINGS, " ☎✂✉👍👎☺😐☹●○■□□❑❒◆☒•○▪☐★➢←→↑↓←→↑↓⇨✗✓☒☑", strict=True)),
    "wingdings 2": dict(zip(b" OPQRST\x97\x98\x99\xa2\xa3", " ✗✓☒☑☒☒●●○■☐", strict=True)),
    "wingdings 3": dict(zip(b" pqtu", " ▲▼◀▶", strict=True)),
    "webdings": dict(zip(b" acr", " ✓☐✗", strict=True)),
}
SYMBOL_CODES = range(0xF020, 0xF100)  # the private characters that stand for codes 32 to 255 of such a font


class Font(NamedTuple):
    """How a run is drawn. A colour is `RRGGBB` or a theme's name for it, and empty if it is not known."""

    hidden: bool = False
    points: float = 11
    colour: str = ""
    background: str = WHITE
    name: str = ""
    shift: str = ""  # RAISED, LOWERED or neither

    @property
    def is_invisible(self) -> bool:
        return self.hidden or self.points <= _MAX_UNREADABLE_POINTS or _are_alike(self.colour, self.background)

    @property
    def is_plain(self) -> bool:
        """Whether text shows just as it is stored."""
        return not (self.is_invisible or self.shift or self.name.lower() in _SYMBOL_FONTS)

    def drawn(self, text: str) -> str:
        if codes := _SYMBOL_FONTS.get(self.name.lower()):
            text = "".join(
                codes.get(ord(c) & 0xFF, "\ufffd") if ord(c) < 256 or ord(c) in SYMBOL_CODES else c for c in text
            )
        return wrapped(text, self.shift)


@lru_cache(1024)
def _are_alike(one: str, other: str) -> bool:
    try:
        channels = zip(bytes.fromhex(one), bytes.fromhex(other), strict=True)
        return bool(one) and all(abs(first - second) <= _MAX_INVISIBLE_CONTRAST for first, second in channels)
    except ValueError:
        return one == other


def shift_by(height: float) -> str:
    return RAISED if height > 0 else LOWERED if height < 0 else ""


def wrapped(text: str, mark: str) -> str:
    """Put a mark around the words, inside any spaces at their ends."""
    return text.replace(words, f"{mark}{words}{mark[::-1]}", 1) if mark and (words := text.strip()) else text


def with_marks(text: str) -> str:
    """Write raised and lowered text as HTML's is: `10^5^` and `H~2~O`."""
    return text.replace(RAISED * 2, "").replace(LOWERED * 2, "").replace(RAISED, "^").replace(LOWERED, "~")
