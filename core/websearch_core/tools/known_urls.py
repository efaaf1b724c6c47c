"""`known_urls_only`: which addresses a model may read, so that a page cannot have it put private data into one."""

import contextlib
import difflib
import os.path
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal, NamedTuple

import httpx

from ..errors import FetchError
from ..fetch.advice import MAX_SUGGESTION_CHARS, MAX_SUGGESTIONS, suggesting
from ..fetch.context import Gate, PageContext
from ..fetch.policy import path_readings
from ..fetch.short_links import code_in
from ..fetch.urls import host_name, parse_url, split_url
from ..text.typed import flag, is_unset, word
from ..text.urls import SCHEME, clean_link, exact_address, is_route, parse_site, readings, trimmed, within
from .sources import REFERENCE_SITES, Record

Mode = bool | Literal["auto"]
# These keep a refusal within a few milliseconds, however long the run or the address.
_MAX_CANDIDATES, _MAX_COMPARED, _MAX_FOLDERS = 1000, 30, 30
# In a query: a URL, or a host with parameters. A host with a path alone, as in `node.js/express`, is a name.
_ADDRESS_IN_QUERY = re.compile(
    r"(?i)(?<!site:)(?:https?://|(?<![\w./-])[\w.-]+\.[a-z]{2,}(?::\d+)?(?=[^\s\"?]*+\?[^\s\"=]*+=))[^\s\"]+"
)
_CLOSERS = ")]>'”’）。，；"  # which may end the text around an address
_WIKI_CITATIONS = "/data/citation/"  # Wikimedia's citation service, which requests any address that it is given
_UNKNOWN = "This application reads only URLs that the user or a tool result gave, exactly as they were given."


def read_mode(value: object) -> Mode:
    if is_unset(value) or word(value) == "auto":
        return "auto"
    try:
        return flag("known_urls_only", value)
    except ValueError:
        raise ValueError(f"known_urls_only must be 'auto', true or false, not {str(value)[:40]!r}") from None


@dataclass(frozen=True)
class TrustedSites(Gate):
    """Sites on which a model may choose any address. As a gate, it keeps that address's redirects on them."""

    sites: tuple[str, ...]

    def __contains__(self, url: httpx.URL) -> bool:
        host = host_name(url).removeprefix("www.") + (f":{url.port}" if url.port else "")
        return all(within(host + path, self.sites) and _WIKI_CITATIONS not in path for path in path_readings(url))

    def check(self, url: httpx.URL) -> None:
        if url not in self:
            raise FetchError("That address redirects away from the sites that this application trusts.", "refused")

    def enter(self, url: httpx.URL, context: PageContext) -> contextlib.AbstractAsyncContextManager[object]:
        self.check(url)
        return super().enter(url, context)


class Admitted(NamedTuple):
    """The address to read, and the sites that its redirects must stay on, if it is only trusted and not known."""

    url: Any  # as the model sent it, if nothing was checked
    confined_to: TrustedSites | None = None


class KnownUrls:
    """The settings `known_urls_only` and `trusted`."""

    def __init__(self, mode: Mode, trusted: list[str]) -> None:
        self.mode = mode
        self._trusted = TrustedSites((*map(_trusted_site, trusted), *(REFERENCE_SITES if mode == "auto" else ())))

    def admit(self, url: object, record: Record | None) -> Admitted:
        """Raises `FetchError`, before any request or DNS lookup, if the run may not read the URL.

        A known address is read in the spelling that was given, so that not even `www.` or an escape can carry data.
        """
        if not self.mode or (self.mode == "auto" and not (record and record.has_results)):
            return Admitted(url)
        wanted, fragment = split_url(link_target(url, record) or url)
        if record is None:
            raise FetchError("known_urls_only is set, and this call is not part of an agent's run.", "refused")
        if known := self._known(exact_address(f"{wanted}#{fragment}"), record):
            if not is_route(fragment):  # the site's scripts can read a route, so only a plain fragment is the model's
                known = known.partition("#")[0] + (fragment and f"#{fragment}")
            return Admitted(known if SCHEME.match(known) else f"{wanted.scheme}://{known}")
        if wanted in self._trusted:
            return Admitted(f"{wanted}#{fragment}".removesuffix("#"), self._trusted)
        refusal = FetchError(f"{_UNKNOWN} Search for the page by its title or subject.", "refused")
        raise suggesting(refusal, self._nearest(wanted, record))

    def without_unknown(self, query: str, record: Record | None) -> str:
        """Some engines read an address in a query, so an unknown one that a page may have asked for is cut into words.

        That is one which is the whole query, or on a site that the run has met. Any other stays, since it is likely
        part of an exact text, such as an error message.
        """
        if record is None:
            return query

        def checked(match: re.Match[str]) -> str:
            address = trimmed(match[0])
            site = _site_of(exact_address(address))
            is_alone = trimmed(query.strip('"')).lstrip("'") == address
            is_suspect = is_alone or (site and any(record.addresses([site])))
            if is_suspect and all(self.objection(each, record) for each in {address, address.rstrip(_CLOSERS)}):
                return re.sub(r"(?i)https?://|[/?#&=]+", " ", match[0]).strip()
            return match[0]

        return _ADDRESS_IN_QUERY.sub(checked, query)

    def objection(self, url: object, record: Record | None) -> str:
        """The `reason` of the error that `admit` would raise, or empty."""
        try:
            self.admit(url, record)
        except FetchError as error:
            return error.reason
        return ""

    def trusts(self, url: str) -> bool:
        with contextlib.suppress(FetchError):
            return bool(self.mode) and parse_url(url) in self._trusted
        return False

    def _known(self, wanted: str, record: Record) -> str:
        """The address as it was given, or as the folder or front page above one that was."""
        words = list(dict.fromkeys(re.findall(r"[a-z0-9]+", re.sub(r"xn--[\w-]+", "", wanted.lower()))))
        folder = ""
        for url in _spellings(record.addresses(words, system=self.mode == "auto")):
            if (address := exact_address(url)) == wanted:
                return url
            if self.mode == "auto" and not folder and address.startswith(wanted.removesuffix("?#")):
                folder = next((each for each in _folders(url) if exact_address(each) == wanted), "")
        return folder

    def _nearest(self, wanted: httpx.URL, record: Record) -> list[str]:
        """The known addresses on the same site that are most like the one that was refused."""
        address = exact_address(str(wanted))[:MAX_SUGGESTION_CHARS]
        site = _site_of(address)
        latest = islice(record.addresses([site], system=self.mode == "auto"), _MAX_CANDIDATES)
        given = map(trimmed, dict.fromkeys(latest))
        urls = (url if SCHEME.match(url) else f"{wanted.scheme}://{url}" for url in given)
        known = {exact_address(url): url for url in urls if len(url) <= MAX_SUGGESTION_CHARS}
        on_site = [each for each in known if each.startswith((f"{site}/", f"{site}?"))]
        on_site.sort(key=lambda each: -len(os.path.commonprefix([each, address])))  # noqa: RUF071
        # difflib is slow, so it compares only those that start most alike.
        nearest = difflib.get_close_matches(address, on_site[:_MAX_COMPARED], MAX_SUGGESTIONS, cutoff=0)
        return [known[each] for each in nearest]


def link_target(url: object, record: Record | None) -> str:
    """The address that a short link such as `https://a.example/#to=k3f7a` leads to, if the run has shown just one."""
    try:
        page, fragment = split_url(url)
    except FetchError:
        return ""
    if record is None or not (code := code_in(fragment)):
        return ""
    urls = record.short_links(str(page)).get(f"#{code}", set())
    return re.sub(r"\\([()])", r"\1", urls.pop()) if len(urls) == 1 else ""


def approve(url: object, record: Record) -> None:
    """Make an address known, since a person has approved it."""
    with contextlib.suppress(FetchError):  # the call itself then says what is wrong with it
        address, fragment = split_url(link_target(url, record) or url)
        record.give([f"{address}#{fragment}".removesuffix("#")])


def _spellings(written: Iterator[str]) -> Iterator[str]:
    for url in chain.from_iterable(map(readings, written)):
        yield from filter(None, [url, clean_link(url)])


def _folders(url: str) -> Iterator[str]:
    """From the front page down."""
    if parts := re.match(r"(?i)((?:https?://)?[^/?#]*)([^?#]*)", url):
        path = parts[2] or "/"
        yield from (parts[1] + path[: slash.end()] for slash in islice(re.finditer("/", path), _MAX_FOLDERS))


def _site_of(address: str) -> str:
    return re.split("[/?]", address, maxsplit=1)[0]


def _trusted_site(text: str) -> str:
    """`host[:port][/path]`. Another port may be another owner's service, so it must be written."""
    host, path = parse_site(text)
    port = re.search(r"^[^/]*:(?!(?:80|443)\b)(\d+)(?:/|$)", SCHEME.sub("", text.strip()))
    return host + (f":{port[1]}" if port else "") + path
