"""Rewriting an answer while it arrives, to the same text that `cite` gives."""

import re
from collections.abc import Callable

from ...text.scripts import CJK
from ..sources import Record
from .evidence import Evidence, Source
from .resolve import Answer, Cited, Remarks
from .rewriting import LINE_END, AnswerLine, code_lines, without_code

#: A message is held back until it cites something or is this long, since it may only announce a tool call.
_MAX_HELD_CHARS = 400
_TOKEN = re.compile(
    r"(?P<opener>[\[【［〔(（]|<(?!\s))|(?P<closer>[\]】］〕)）>])|(?P<url>(?i:http|www\.|//))"
    rf"|(?P<space>[ \t]++)|[{CJK}，。、；：！？]++"
)
_LIST_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)]) \w")
_KIND_OF = dict.fromkeys("(（)）", "round") | dict.fromkeys("<>", "angle")  # any other bracket counts as square


class AnswerStream:
    """Takes a model's messages as they grow, and gives the next piece of their rewritten text. A wrapper feeds it.

    Nothing tells whether a message will end in a tool call. One that was shown before it did becomes the opening of
    the answer, so that all the text on a screen has one list of sources, and is safe as one piece of Markdown.
    """

    def __init__(self) -> None:
        self.cited: Cited | None = None
        self._remarks = Remarks()
        self._message = self._sent = ""
        self._draft: _Draft | None = None

    def _restart(self) -> None:
        """Begin a new message. Whatever was shown of the last one becomes a remark."""
        if len(self._sent) > len(self._remarks.shown):
            rest = self._draft.rewritten(f"{self._message}\n\n") if self._draft else ""
            shown = rest if rest.startswith(self._sent) else f"{self._sent}\n\n"
            self._remarks = Remarks(f"{self._remarks.written}{self._message}\n\n", shown)
        self._message, self._draft = "", None

    def _update(self, message: str, record: Callable[[], Record]) -> str:
        """The next piece to show, given all of `message` so far. Structured output waits for `_finish`."""
        if not message or message.lstrip().startswith("{"):
            return ""
        self._message, self._draft = message, self._draft or _Draft(Evidence(record()), self._remarks)
        ready = self._draft.rewritten(message)
        is_due = self._draft.cites or len(message) > _MAX_HELD_CHARS
        # A number of the model's own is marked as `[1?]` only if the answer turns out to have a list of sources.
        is_sure = self._draft.numbers or not self._draft.has_own_numbers
        return self._send(ready.rstrip()) if is_due and is_sure else ""

    def _finish(self, answer: Answer) -> str:
        self.cited = answer._replace(remarks=self._remarks).cited()
        if not self.cited.answer.startswith(self._sent):  # as when a middleware has replaced the message
            self._restart()
            self.cited = answer._replace(remarks=self._remarks).cited()
        self._message, self._draft = answer.text, None
        return self._send(self.cited.answer)

    def _send(self, ready: str) -> str:
        piece = ready[len(self._sent) :] if ready.startswith(self._sent) else ""
        self._sent += piece
        return piece


class _Draft:
    """One message as it grows. Each whole line is rewritten once."""

    def __init__(self, evidence: Evidence, remarks: Remarks) -> None:
        self.numbers: dict[Source, int] = {}
        self.has_own_numbers = self.cites = False
        self._evidence = evidence
        self._block: list[str] = []  # the lines since the last one that was sure to start a block
        self._is_code: bool | None = None  # of the line that is still growing
        self._taken, self._whole_lines = 0, ""  # their length as written, and their rewritten text
        self._tried, self._last_line = 0, ""  # the same for the growing line, when it was last rewritten
        self.rewritten(remarks.written)  # for their numbers, and any block that they leave open
        self._taken, self._whole_lines, self.cites = 0, remarks.shown, False

    def rewritten(self, message: str) -> str:
        """The remarks and the message, as far as no later text can change them."""
        *lines, growing = LINE_END.split(message[self._taken :])
        for line in lines:
            self._whole_lines += self._rewrite(line)
            self._block.append(line)
            self._taken += len(line)
            self._is_code, self._tried, self._last_line = None, 0, ""
        if len(growing) > self._tried * 1.02:  # so that the work on a long line stays linear
            self._tried, settled = len(growing), _settled(growing)
            # A line's kind shows at its first letter, and only its end tells whether `[name]:` defines a link.
            if re.search(r"[^\W\d_]", settled) and not re.search(r"\]\\?:", text := self._rewrite(settled)):
                self._last_line = text
        return self._whole_lines + self._last_line

    def _rewrite(self, text: str) -> str:
        if self._is_code is None:
            self._is_code = len(self._block) in code_lines("".join([*self._block, text]))
            follows_gap = text[:1].strip() and not "".join(self._block[-1:]).strip()
            is_next_item = all(map(_LIST_ITEM.match, [text, *self._block[-1:], *self._block[:1]]))
            if not self._is_code and (follows_gap or is_next_item):
                self._block = []
        line = AnswerLine(text, self._is_code, self._evidence)
        self.cites |= any(marker.sources for marker in line.markers)
        self.has_own_numbers |= any(marker.is_own_number for marker in line.markers)
        return line.rewritten(self.numbers, True, [])


def _settled(line: str) -> str:
    """As much of a growing line as ends with a whole word, and leaves no bracket, code or URL open."""
    depths: dict[str | None, int] = {}
    in_url, end = False, 0
    for token in _TOKEN.finditer(without_code(line).partition("`")[0]):
        if token["opener"] or token["closer"]:
            kind = _KIND_OF.get(token[0])
            depths[kind] = max(depths.get(kind, 0) + (1 if token["opener"] else -1), 0)
        in_url = bool(token["url"] or (in_url and not token["space"]))
        if token.lastgroup in ("space", None) and not in_url and not any(depths.values()):
            end = token.start() if token["space"] else token.end()
    return line[:end]
