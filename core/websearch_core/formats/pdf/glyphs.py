"""Repairs characters that a PDF's fonts give in a private code."""

import re
import unicodedata
from collections import Counter

from ...text.clean import visible
from .model import Page
from .script import SOFT_HYPHEN

UNKNOWN = "\ufffd"
_LIGATURES = ["ff", "fi", "fl", "ffi", "ffl"]
# TeX's bitmap fonts come with no table of their characters, so we get positions in one of its two text encodings.
_T1 = dict(zip("\x1b\x1c\x1d\x1e\x1f", _LIGATURES, strict=True))
_T1_MARKS = {"\x10": "“", "\x11": "”", "\x12": "„", "\x15": "–", "\x16": "—"}
_OT1 = dict(zip("\x0b\x0c\x0d\x0e\x0f", _LIGATURES, strict=True))
# The same positions hold Greek letters in formulas, so one counts as a ligature only as part of a word.
_IN_WORD = re.compile(
    r"[\x0b-\x0f\x1b-\x1f](?:(?=[a-z]{2})|(?<=[A-Za-z]{2}.)|(?<=[A-Za-z].)(?=[a-z])|(?<=\b[Oo][\x0b\x1b])"
    r"|(?<=[\x0c\x1c])(?=[tx]\b)|(?<=[\x0d\x1d])(?=[yu]\b))"
)
_T1_MARK = re.compile(r"\x10(?=\S)|(?<=\S)\x11|\x12(?=\w\w)|(?<=.)[\x15\x16]")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
# Ligatures, and the radicals that some fonts give for the Chinese characters that look the same.
_LOOKALIKE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("([´¨ˆ˚])([aeiouıAEIOU])|(˜)([anoANO])|(ˇ)([cerszCRSZ])|(¸)([cC])")


def repair_glyphs(pages: list[Page]) -> None:
    """Spell out ligatures, put accents on their letters, and mark each character that has no meaning as `UNKNOWN`."""
    odd = [line for page in pages for line in page.lines if not (line.text.isascii() and line.text.isprintable())]
    seen = Counter(code for line in odd for code in _IN_WORD.findall(line.text))
    # The codes for "ff" and "fi", the commonest ligatures, tell the encodings apart.
    ligatures = _T1 if seen["\x1c"] + seen["\x1b"] > seen["\x0c"] + seen["\x0b"] else _OT1
    for line in odd:
        text = line.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = text.replace("\x88", "•")  # from TeX's font of symbols, which goes with either encoding
        text = _IN_WORD.sub(lambda code: ligatures.get(code[0], code[0]), text)
        if ligatures is _T1:
            text = _T1_MARK.sub(lambda code: _T1_MARKS[code[0]], text)
        text = _LOOKALIKE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = _LOOSE_ACCENT.sub(_accented, _CONTROL.sub(UNKNOWN, text))
        line.text = " ".join(visible(text).split()) + SOFT_HYPHEN * text.endswith(SOFT_HYPHEN)
    for page in pages:
        page.lines = [line for line in page.lines if line.text]


def _accented(match: re.Match[str]) -> str:
    accent, letter = match[0][0], match[0][1]
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
