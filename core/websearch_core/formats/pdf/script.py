"""Facts about writing that several steps need."""

import re

#: Stands for a hyphen at a line's end, until we know whether it belongs to the word.
SOFT_HYPHEN = "\xad"
#: For a character class: Chinese and Japanese, with their punctuation.
CHINESE = "\u2e80-\u312f\u31f0-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
#: Scripts that put no space between words: those, Thai and Lao.
UNSPACED = CHINESE + "\u0e00-\u0eff"
_WIDE = re.compile(f"[{CHINESE}\uac00-\ud7af]")
_NOT_LETTER = re.compile(r"[\W_]+")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)]?$")


def letters(text: str) -> str:
    """Only the letters and digits, for comparing two spellings of one text."""
    return _NOT_LETTER.sub("", text).casefold()


def columns(text: str) -> int:
    """Roughly how many Latin letters would be as wide."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-2:]))
