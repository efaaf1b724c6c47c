"""Facts about scripts, and telling a text's language from the characters that it is written in."""

import re

#: For a character class: the combining marks that `\w` leaves out, as in Arabic, Hebrew and the scripts of India.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# Japanese and Korean come first, since they use Chinese characters too.
# The patterns are slow to compile, so that is left until a text needs them.
_SCRIPTS = {
    "ja": "[\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d]",
    "ko": "[\u1100-\u11ff\u3131-\u318e\uac00-\ud7af]",
    "zh": "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]",
}


def script_language(text: str) -> str | None:
    """`ja`, `ko` or `zh`; None for scripts that many languages share."""
    if text.isascii():
        return None
    return next((language for language, script in _SCRIPTS.items() if re.search(script, text)), None)
