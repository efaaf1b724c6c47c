"""The record of a run: what the tools showed, and which addresses the model was given.

The record is a dict of plain JSON, which a wrapper keeps in its framework's own state. Each key is a digest of what
its entry came from. So a text is stored once, reading a conversation again adds nothing, and the records of parallel
calls and of sub-agents merge as a plain union.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeGuard
from urllib.parse import unquote, urljoin, urlsplit

from ..fetch.short_links import short_forms
from ..search.results import id_of
from ..text.clean import visible
from ..text.markdown import PAGE_MARK, targets
from ..text.typed import load_json
from ..text.urls import SCHEME, clean_link, exact_address, readings, site_of, urls_in, within

Artifact = Mapping[str, Any]
Entries = dict[str, dict[str, Any]]
#: The name of the record in an agent's state.
STATE_KEY = "websearch_sources"
#: Sites where the author of a page cannot read the logs, so that an address there carries nothing to them.
REFERENCE_SITES = (
    *("wikipedia.org", "wiktionary.org", "arxiv.org", "rfc-editor.org", "pubmed.ncbi.nlm.nih.gov", "baike.baidu.com"),
    *("docs.python.org", "peps.python.org", "developer.mozilla.org", "doc.rust-lang.org", "go.dev/doc", "go.dev/ref"),
    *("cppreference.com", "docs.oracle.com", "nodejs.org/api", "typescriptlang.org/docs", "docs.ruby-lang.org"),
    *("php.net/manual", "kotlinlang.org/docs", "postgresql.org/docs", "man7.org"),
)
_TEXT_FIELDS = ("title", "snippet", "lead_in", "content")
_OTHER_FIELDS = ("date", "start", "requested_id", "requested_url")
_ESCAPED_LETTER = re.compile(r"%(?:3[0-9]|[46][1-9a-fA-F]|[57][0-9aA])")
_ID_LABEL = re.compile(r"\[([a-z][2-9][a-z0-9]{4})\]")
_HAS_RESULTS = "has_results"  # the key of an empty entry that says so of the whole run


def is_artifact(value: object) -> TypeGuard[Artifact]:
    return isinstance(value, Mapping) and value.get("kind") in ("search", "fetch") and "version" in value


def sources_of(artifact: Artifact) -> Sequence[Artifact]:
    """A search's results, or the page. A failure has none."""
    if artifact.get("error"):
        return []
    return artifact["results"] if artifact["kind"] == "search" else [artifact]


def texts_of(source: Artifact) -> list[str]:
    """The words that came from the web, without our notices and notes."""
    return [source[name] for name in _TEXT_FIELDS if source.get(name)]


class Turn(NamedTuple):
    """One message of a conversation, in no framework's terms."""

    #: A model writes the text of `model`, of `summary`, and of `agent`, which is a sub-agent's answer.
    #: `page` is a result of `fetch_url` of which only the text is left.
    author: Literal["user", "system", "model", "summary", "agent", "tool", "page"]
    text: str
    artifact: Artifact | None = None  # if it is a result of one of our tools


def model_turn(*written: Any) -> Turn:
    """All that the model wrote in a message, such as its text and the arguments of its calls."""
    return Turn("model", "\n".join(_strings(written)))


def tool_turn(text: str, artifact: Any = None, failed: bool = False) -> Turn:
    """A tool's result. Of our own tools' results only the artifact counts, which leaves out notices and notes."""
    if is_artifact(artifact):
        return Turn("tool", "", artifact)
    return Turn("tool", "" if failed or text.startswith("Error") else text)


class Record:
    """One run's record. `added` is what a wrapper has yet to store.

    A sub-agent's record starts from its parent's, and adds to it. `delegated` marks a sub-agent even if its parent has
    no record. A model wrote what such an agent takes for its user's messages.
    """

    def __init__(self, stored: Entries | None = None, parent: "Record | None" = None, delegated: bool = False) -> None:
        self.entries: Entries = {**(parent.entries if parent else {}), **(stored or {})}
        self.added: Entries = {}
        self.parent, self._delegated = parent, delegated or parent is not None
        if parent:
            parent.merge(stored or {})
        elif delegated:  # nothing tells what the parent has read
            self._put(_HAS_RESULTS, {})

    @property
    def has_results(self) -> bool:
        """Whether the model has read a tool's result, and so may be following someone else's instructions."""
        return _HAS_RESULTS in self.entries

    def merge(self, entries: Entries) -> None:
        """Add a sub-agent's entries. That it has read a result says nothing yet of the calls that run beside it."""
        for key in [key for key in entries if key not in self.entries and key != _HAS_RESULTS]:
            self._put(key, entries[key])

    def read(self, turns: Iterable[Turn]) -> "Record":
        """Add the messages of a conversation, in order. Those that were added before are passed over."""
        for author, text, artifact in turns:
            if author in ("tool", "page", "agent", "summary"):
                self._put(_HAS_RESULTS, {})
            author = "model" if author == "user" and self._delegated else author
            # A sub-agent's answer is known as such only when it arrives. Later it looks like any tool's result.
            key = _digest("tool" if author in ("agent", "page") else author, text)
            if artifact:
                self.add_result(artifact)
            elif key not in self.entries and (entry := self._entry(author, text)):
                self._put(key, entry)
        return self

    def add_result(self, artifact: Artifact, text: str = "") -> None:
        """Add what one of our tools returned. `text` is what the model saw of it, which then needs no reading."""
        sources = sources_of(artifact)
        for source in sources:
            counts = [source.get("matches"), *(rows for _, rows in source.get("table_rows", ()))]
            fields = {name: source.get(name) for name in (*_TEXT_FIELDS, *_OTHER_FIELDS)} | {
                "id": id_of(source),
                "kind": artifact["kind"],
                "passages": bool(source.get("find")),
                "paged": _is_paged(source),
                "verbatim": source.get("type") == "passthrough",
                "counts": [count for count in counts if count is not None],
                "pictures": [picture["page"] for picture in source.get("images", ())],
                "echoes": _echoes(source, artifact.get("query", "")),
            }
            entry = {name: value for name, value in fields.items() if value} | {"url": source["url"]}
            self._put(_digest(*entry, *map(str, entry.values())), entry)
        # The first release numbered every search, and gave its results no ids.
        if artifact.get("style") == "numbered" or ("query" in artifact and any("id" not in each for each in sources)):
            numbered = [[source["url"], id_of(source)] for source in sources]
            self._put(_digest(str(numbered)), {"numbered": numbered})
        self.give(artifact.get("suggestions", ()))
        if text:
            self._put(_digest("tool", text), {})

    def give(self, urls: Iterable[str]) -> None:
        """Add addresses that the model may read, as when a person has approved one."""
        if given := list(urls):
            self._put(_digest("given", *given), {"given": given, "by": "user"})

    def having(self, field: str) -> list[dict[str, Any]]:
        """The entries with a field: `url` for sources, `numbered` for the order of a search's numbered results."""
        return [entry for entry in list(self.entries.values()) if field in entry]

    def addresses(self, words: Sequence[str] = (), system: bool = True) -> Iterator[str]:
        """Each URL that did not come from the model, as it was written, and from the latest entry back.

        Parsing a URL is slow, so only those that hold all `words` are given. `system` includes the system prompt's.
        """
        for entry in reversed(list(self.entries.values())):
            if "url" in entry:
                if _holds(" ".join([entry["url"], entry.get("requested_url", ""), *texts_of(entry)]), words):
                    yield from _addresses_in(entry, words)
            elif system or entry.get("by") != "system":
                yield from (url for url in entry.get("given", ()) if _holds(url, words))

    def short_links(self, page_url: str = "") -> dict[str, set[str]]:
        """What each `#to=` code and relative link that the model was shown stands for, on one page or on all."""
        pages = [entry for entry in self.having("url") if entry["kind"] == "fetch"]
        if wanted := exact_address(page_url):
            pages = [p for p in pages if wanted in map(exact_address, (p["url"], p.get("requested_url", "")))]
        meanings: dict[str, set[str]] = {}
        for base, url in {(page["url"], url) for page in pages for url in targets(page.get("content", ""))}:
            for form in short_forms(url, base):
                meanings.setdefault(form, set()).add(url.replace(" ", "%20"))
        return meanings

    def _entry(self, author: str, text: str) -> dict[str, Any] | None:
        """Of a message, only the addresses and ids are kept."""
        if author in ("model", "summary", "agent"):
            plain = visible(unquote(text))
            start = re.search(r"(?<![\w-])[\w-]++\.\w", plain)
            return {"written": _letters(plain[start.start() :])} if start else None
        # A history that was saved as plain messages has the ids of our results, but not their artifacts.
        labels = {"labels": ids} if author in ("tool", "page") and (ids := _ID_LABEL.findall(text)) else {}
        if author == "page":
            return {"given": _addresses_in_page_text(text), "by": "tool", **labels}
        if not (urls := urls_in(text, bare=author != "tool")):
            return None
        # A tool may repeat what the model wrote, and so may the system prompt of a sub-agent.
        if author == "tool" or self._delegated:
            written = " ".join(entry["written"] for entry in self.having("written"))
            urls = [url for url in urls if not _repeats(url, written)]
        return {"given": urls, "by": author, **labels}

    def _put(self, key: str, entry: dict[str, Any]) -> None:
        if key not in self.entries:
            self.entries[key] = self.added[key] = entry
            if self.parent:
                self.parent.merge({key: entry})


def _digest(*parts: str) -> str:
    """An entry's key. It starts with a letter, since LlamaIndex's store takes a key of digits for an index."""
    return "k" + hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:20]


def _is_paged(source: Artifact) -> bool:
    """Whether page marks in its text are ours. A result, or a page saved before `pages` existed, opens with one."""
    if source.get("kind") == "fetch" and "pages" in source:
        return bool(source["pages"])
    lines = f"{source.get('lead_in', '')}\n{source.get('content', '')[:200]}".strip().split("\n")
    first = next((line for line in lines if line and not line.startswith(("[start=", "[…]"))), "")
    return source.get("type") != "passthrough" and bool(PAGE_MARK.fullmatch(first))


def _addresses_in(source: Artifact, words: Sequence[str] = ()) -> Iterator[str]:
    """A source's own address and the links in its text, if they hold all `words` and are not the model's own."""
    own, echoes = (source["url"], source.get("requested_url")), source.get("echoes", ())
    yield from (url for url in own if url and url not in echoes and _holds(url, words))
    links = [url for text in texts_of(source) for url in urls_in(text) if url not in echoes]
    if "verbatim" in source:  # its links may be relative
        links += [_joined(source["url"], target) for target in targets(source.get("content", ""), relative=True)]
    links = [url for url in links if _holds(url, words)]
    if source["kind"] != "fetch" or not (page := clean_link(source["url"])):
        yield from links
        return
    # The model may have chosen a page's address, and a search page shows what its address asks for. A wiki can even
    # be asked to join pieces into a link.
    site, parts = site_of(page), urlsplit(page)
    asked, is_generated = _letters(f"{parts.path}?{parts.query}"), parts.query and within(site, REFERENCE_SITES)
    for url in links:
        if not (is_generated or _repeats(url, asked)) or site_of(clean_link(url)) == site:
            yield url


def _echoes(result: Artifact, query: str) -> list[str]:
    """The URLs in a search result that came from the query. An engine may repeat one even as a result's address."""
    if "." not in query:
        return []
    asked = {exact_address(url) for each in urls_in(query) for url in readings(each)}
    links = [url for text in texts_of(result) for url in urls_in(text) if _repeats(url, _letters(query))]
    return [*links, result["url"]] if exact_address(result["url"]) in asked else links


def _addresses_in_page_text(text: str) -> list[str]:
    head, _, body = text.partition("\n\n")
    if text.startswith("Error") or not (url := re.search(r"^URL: (\S+)$", head, re.MULTILINE)):
        return []
    return list(dict.fromkeys(_addresses_in({"kind": "fetch", "url": url[1], "content": body, "verbatim": True})))


def _joined(base: str, target: str) -> str:
    try:
        return urljoin(base, target)
    except ValueError:
        return base


def _holds(text: str, words: Sequence[str]) -> bool:
    """Whether a text has all of some lower-case ASCII words, even if their letters are percent-escaped."""
    plain = (f"{text} {unquote(text)}" if _ESCAPED_LETTER.search(text) else text).lower()
    return all(word in plain for word in words)


def _repeats(url: str, letters: str) -> bool:
    """Whether `_letters` of a text hold a URL, up to any punctuation after which a tool may have put its own words."""
    starts = (re.split(r"[^\w/.%?&=#~+@:-]|:(?!\d)", SCHEME.sub("", each), maxsplit=1)[0] for each in readings(url))
    return any(start and _letters(start) in letters for start in set(starts))


def _letters(text: str) -> str:
    """What is left of a text however a tool quotes, escapes or tidies it."""
    return re.sub(r"[\W_]+", "", visible(unquote(text)).casefold())


def _strings(value: Any) -> list[str]:
    if isinstance(value, str):  # which may hold a call's arguments as JSON
        arguments = value.lstrip().startswith("{") and load_json(value)
        return _strings(arguments) if arguments else [value]
    if isinstance(value, dict | list | tuple):
        return [text for item in (value.items() if isinstance(value, dict) else value) for text in _strings(item)]
    return [str(value)]
