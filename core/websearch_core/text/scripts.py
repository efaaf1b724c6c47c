"""Facts about writing systems. The capitalised strings go inside a character class, as in `f"[{HAN}]"`."""

import re

#: The combining marks that `\w` leaves out, as in Arabic, Hebrew and the scripts of India.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
HANGUL = "\u1100-\u11ff\u3131-\u318e\uac00-\ud7af"
#: The whole blocks of kana, with their length and repeat marks, which Chinese text uses too.
_KANA_BLOCKS = "\u3040-\u30ff"
CJK = HAN + _KANA_BLOCKS + HANGUL
#: Radicals, full-width punctuation and full-width forms.
CJK_SYMBOLS = "\u2e80-\u303f\u3100-\u312f\u31f0-\u33ff\ufe30-\ufe4f\uff00-\uffef"
#: Letters of the scripts that put no space between words: Chinese, Japanese, Thai, Lao, Burmese and Khmer.
UNSPACED = HAN + _KANA_BLOCKS + "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
#: Lower-case letters, digits and marks of the scripts that do. This compiles far faster than "any other letter".
SPACED = (
    "0-9a-z\xdf-\xf6\xf8-\u0587\u05d0-\u05ea\u0620-\u0669\u066e-\u06d3\u06f0-\u06fc\u10a0-\u10ff\u1200-\u135a" + MARKS
)

#: These end a sentence only before a space, since numbers and addresses hold them too.
LATIN_STOPS = ".!?"
#: These end a sentence wherever they stand.
OTHER_STOPS = "。！？।؟"
STOPS = LATIN_STOPS + OTHER_STOPS
#: What may follow a stop within its sentence.
CLOSERS = '"”’)）」』'
#: Matches the end of a sentence in running text, with the space after it.
SENTENCE_END = (
    rf"(?<!\b\d)(?<!\bp)(?<!\bpp)(?<!\be\.g)(?<!\bal)[{LATIN_STOPS}][{CLOSERS}]?\s++(?![a-z])"
    rf"|[{OTHER_STOPS}][{CLOSERS}]?"
)


def ends_sentence(text: str) -> bool:
    return text[-4:].rstrip(f" {CLOSERS}").endswith(tuple(STOPS))


def script_language(text: str) -> str | None:
    """`ja`, `ko` or `zh`; None for scripts that many languages share."""
    if text.isascii():
        return None
    # Japanese and Korean come first, since they use Chinese characters too.
    scripts = {"ja": KANA, "ko": HANGUL, "zh": HAN}
    return next((language for language, script in scripts.items() if re.search(f"[{script}]", text)), None)
