"""Rewriting an answer: its citations become numbers, and it loads and links to nothing that no tool showed.

A line is rewritten without a look at those after it, so a stream gives the same text as a whole answer. Renderers
differ on odd Markdown, so whatever could load something is either written out in its plainest form or escaped.
"""

import functools
import re
from typing import Any
from urllib.parse import quote as percent_encode

from ...fetch.short_links import code_in
from ...text.urls import MAX_URL_CHARS, URL_IN_PROSE, is_route, sure_readings, trimmed
from .evidence import Evidence, Source
from .markers import CODE, find_markers

_CODE_SPAN = r"(?P<ticks>`++).{1,2000}?(?<!`)(?P=ticks)(?!`)"
_INLINE_CODE = re.compile(rf"\\.|(?P<code>{_CODE_SPAN})|`++")
LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?=[^\n])")
# A URL that ends in a code, or a Markdown link's target that has no scheme. Code is matched so as to pass over it.
_SHORT_LINK = re.compile(
    rf"{_INLINE_CODE.pattern}|(?P<short>(?i:https?://[^\s()<>\[\]]{{1,2000}}?#to=[a-z2-7]{{5}}(?![a-z0-9]))"
    r"|(?<=\]\()(?![a-zA-Z][a-zA-Z0-9+.-]*+:)(?:[^\s()]|\([^\s()]*+\)){1,2000}+(?=\)))"
)


@functools.cache
def _parser() -> Any:
    """Raw HTML and unseen definitions are escaped, so they start no block in the result."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "reference"])


def code_lines(text: str) -> set[int]:
    blocks = (block for block in _parser().parse(text) if block.type in ("fence", "code_block"))
    return {number for block in blocks for number in range(*block.map)}


def without_code(line: str) -> str:
    return _INLINE_CODE.sub(lambda match: CODE * len(match[0]) if match["code"] else match[0], line)


class AnswerLine:
    """One line of an answer, with its short links written out."""

    def __init__(self, text: str, is_code: bool, evidence: Evidence) -> None:
        self._is_code, self._evidence = is_code, evidence
        self.text = text if is_code else _with_whole_links(text, evidence)
        #: The text with its code blanked out.
        self.prose = re.sub(".", CODE, text) if is_code else without_code(self.text)
        self.markers = list(find_markers(self.prose, evidence))

    def rewritten(self, numbers: dict[Source, int], has_list: bool, unseen: list[str]) -> str:
        """Adds its sources to `numbers`, and to `unseen` the addresses that no tool showed."""
        if self._is_code:
            return self.text
        line = _Links(self._renumbered(numbers, has_list), self._evidence, unseen).made_safe()
        # `[name]: address` would give a target to links and images anywhere in the answer.
        if defined := _DEFINITION.match(line):
            url, colon = defined["url"].strip("<>"), defined.start("colon")
            shown = self._evidence.spelling(url)
            if not shown or safe_target(shown) != url.partition("#")[0]:
                return f"{line[:colon]}\\{line[colon:]}"
        return line

    def _renumbered(self, numbers: dict[Source, int], has_list: bool) -> str:
        """An unknown id stays as it was written. An unknown number gets a question mark, or it would pass for ours."""
        text, parts, reached = self.text, [], 0
        for marker in self.markers:
            if not marker.sources and not (has_list and marker.is_own_number):
                continue
            brackets = []
            for name, source in marker.names.items():
                label = numbers.setdefault(source, len(numbers) + 1) if source else name + "?" * name.isdigit()
                brackets.append(f"[{label}] ({at}) " if (at := marker.places.get(name)) else f"[{label}]")
            parts += [text[reached : marker.start], "".join(dict.fromkeys(brackets)).rstrip()]
            reached = marker.end
            # Markdown would read `[1](...)` as a link, and `[1]: ...` at the start of a line as the address of one.
            if text.startswith("(", reached):
                parts.append(" ")
            elif text.startswith(":", reached) and not marker.start:
                reached += 1
        return "".join([*parts, text[reached:]])


def _with_whole_links(line: str, evidence: Evidence) -> str:
    """Replace each `#to=` code and relative target by its address, if the pages that were read give it just one."""

    def whole(link: re.Match[str]) -> str:
        code = code_in(link[0].partition("#")[2])
        urls = evidence.short_links.get(f"#{code}" if code else link[0], ()) if link["short"] else ()
        return next(iter(urls)) if len(urls) == 1 else link[0]

    return _SHORT_LINK.sub(whole, line) if "](" in line or "#to=" in line.lower() else line


_TOKEN = re.compile(
    rf"\\[!-/:-@\[-`{{-~]|(?P<code>{_CODE_SPAN})|(?P<stray>`++)|(?P<opener>!?\[)|(?P<closer>\]\(?)"
    r"|<(?P<autolink>[a-zA-Z][a-zA-Z0-9+.-]{1,31}:[^\s<>]*+)>|(?P<tag><(?=[a-zA-Z/!?]))"
    r"|(?P<bare>(?i:https?(?::|&#?\w{1,8};|\\:)//|(?<![\w./-])www\.(?=\w))|(?<![\w:/])//(?=[\w-]++\.\w))"
    r"|(?P<runs_into_code>(?i:ftp:(?=//)|www\.))(?=[^\s`]{0,2000}+`)"
)
_TARGET_END = re.compile(r"""(?:[ \t]++(?P<title>"[^"()\n]*+"|'[^'()\n]*+'))?[ \t]*+\)""")
_CONTAINER_MARKS = re.compile(r"[\s>*+\d.)-]*+")
# Its label may have begun on an earlier line, and its address may come on the next.
_DEFINITION = re.compile(
    rf"{_CONTAINER_MARKS.pattern}\[?(?:\\.|[^\[\]\\])*+\](?P<colon>:)"
    r"""[ \t]*+(?P<url><[^<>]*+>|\S*+)[ \t]*+(?:["'(\r\n]|$)"""
)
# An e-mail address, or a tag with no attributes that runs nothing.
_HARMLESS_TAG = re.compile(r"(?i)<(?:[\w.+-]++@[\w.-]++|/?(?!script|style)[a-z][a-z0-9]*+ ?/?)>")
_LOADS_NOTHING = re.compile(r"(?i)(?:mailto:|tel:)?(?!//)[\w#./@+-]*+")
_ONLY_PUNCTUATION = re.compile(r"[^\s\w]{0,20}+(?:\s|$)|\]\(")
_MARKUP_IN_CODE = re.compile(r"!\[|<[a-zA-Z/!?]|\][(:]")
_UNSAFE_IN_A_TARGET = re.compile(r'[\s<>"\\`|]|\](?=[(:])|&(?=#?\w+;)')


def safe_target(url: str) -> str:
    """The URL as a link's target, which every renderer reads to its end and no further."""
    url = _UNSAFE_IN_A_TARGET.sub(lambda unsafe: percent_encode(unsafe[0]), url)
    balanced = re.fullmatch(r"(?:[^()]|\([^()]*+\))*+", url)
    return url if balanced else url.replace("(", "%28").replace(")", "%29")


class _Links:
    """Reads a line from left to right, as Markdown does. An unseen address becomes code, and raw HTML becomes text."""

    def __init__(self, line: str, evidence: Evidence, unseen: list[str]) -> None:
        self._line, self._evidence, self._unseen = line, evidence, unseen
        self._at = 0
        self._content_start = marks.end() if (marks := _CONTAINER_MARKS.match(line)) else 0
        self._parts: list[str] = []
        self._opens_link = False  # whether the last bracket was a `[` that no `!` comes before
        self._has_pipe_in_code = False

    def made_safe(self) -> str:
        while token := _TOKEN.search(self._line, self._at):
            self._write(self._line[self._at : token.start()])
            self._at = token.end()
            self._write(self._rewritten(token))
        self._write(self._line[self._at :])
        return "".join(self._parts)

    def _write(self, text: str) -> None:
        if text.startswith("`") and self._parts and self._parts[-1].endswith(("`", "\\")):
            self._parts.append(" ")  # or the backtick would not open a span
        if text:
            self._parts.append(text)

    def _rewritten(self, token: re.Match[str]) -> str:
        if token["code"]:
            # In a table, a pipe ends the cell even inside backticks, and the later ones then pair up differently.
            self._has_pipe_in_code |= bool(re.search(r"(?<!\\)\|", token[0]))
            if not (self._has_pipe_in_code and _MARKUP_IN_CODE.search(token[0])):
                return token[0]
        if ticks := token["ticks"] or token["stray"]:  # it might pair with a backtick on a later line
            self._at = token.start() + len(ticks)
            return "\\`" * len(ticks)
        if token["opener"]:
            self._opens_link = token[0] == "["
        elif token["closer"]:
            opens_link, self._opens_link = self._opens_link and not self._has_pipe_in_code, False
            return self._target(opens_link) if token[0] == "](" else "]"
        elif token["autolink"]:
            return f"<{shown}>" if (shown := self._shown(token["autolink"])) else self._as_code(token["autolink"])
        elif token["tag"]:
            # A tag that starts a line would start a block of HTML, in which backticks and backslashes mean nothing.
            is_kept = token.start() > self._content_start and _HARMLESS_TAG.match(self._line, token.start())
            return "<" if is_kept else "&lt;"
        elif token["runs_into_code"]:  # a renderer that linked it would take the backtick too
            return f"{token[0][:-1]}\\{token[0][-1]}"
        elif token["bare"]:
            return self._bare(token)
        return token[0]

    def _target(self, opens_link: bool) -> str:
        """The address is read as the Markdown parser reads it. Only a plain title is kept."""
        text = self._line[self._at : self._at + 2 * MAX_URL_CHARS]
        found = _parser().helpers.parseLinkDestination(text, len(text) - len(text.lstrip(" \t")), len(text))
        if not found.ok or not (end := _TARGET_END.match(self._line, self._at + found.pos)):
            return "] ("
        url, self._at = found.str, end.end()
        title = f" {end['title']}" if re.fullmatch(r".[\w ,.:;?-]*.", end["title"] or "") else ""
        if opens_link and _LOADS_NOTHING.fullmatch(url):  # such as `#top`, or `handlers[0](event)`
            return f"]({url}{title})"
        return f"]({shown}{title})" if (shown := self._shown(url)) else f"] ({self._as_code(url)})"

    def _bare(self, token: re.Match[str]) -> str:
        """Many renderers link a bare URL up to the next space, and so would take in the words that follow it."""
        from markdown_it.common.utils import unescapeAll

        start = {"www.": "https://www.", "//": "https://"}.get(token[0].lower()) or unescapeAll(token[0])
        if not (match := URL_IN_PROSE.match(start + self._line[self._at : self._at + 2 * MAX_URL_CHARS])):
            return token[0]
        rest = self._at - len(start)  # where the match would start in the line
        word = match.string.split(maxsplit=1)[0]  # an address may hold what ends one in prose, such as `（`
        for url in [trimmed(word)] * ("#" not in word) + sure_readings(match[0]):
            if shown := self._shown(url):
                length = len(url if word.startswith(url) else trimmed(match[0]))
                self._at = rest + length
                if not _ONLY_PUNCTUATION.match(self._line, self._at):
                    return f"<{shown}>"
                return self._line[token.start() : self._at] if shown == url and start == token[0] else shown
        self._at = max(rest + len(url := trimmed(match[0])), self._at)
        return self._as_code(url)

    def _shown(self, url: str) -> str:
        """The address in the spelling that a tool showed, since a choice of spelling can carry data. Else empty."""
        if not (given := self._evidence.spelling(url)):
            return ""
        _, mark, fragment = url.partition("#")
        if code_in(fragment) and not is_route(fragment):  # every known code has been replaced by its address
            self._unseen.append(url)
        return safe_target(given + mark + fragment)

    def _as_code(self, url: str) -> str:
        self._unseen.append(url)
        return f"`{safe_target(url) or ' '}`"
