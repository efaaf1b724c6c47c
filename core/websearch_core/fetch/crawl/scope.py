"""Which links belong to a crawl, and one spelling for each."""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import httpx
from w3lib.url import canonicalize_url

from ...errors import FetchError
from ...text import globs
from ...text.links import clean_link
from ..url_globs import path_readings
from ..urls import host_name, join_url, shown, with_route

_NOT_A_PAGE = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|webm|mov|avi|mkv|og[gv]|wav|flac|css|"
    r"woff2?|[ot]tf|eot|zip|tar|tgz|tar\.gz|bz2|xz|zst|7z|rar|jar|whl|exe|msi|dmg|pkg|deb|rpm|apk|iso|wasm)$"
)
_SESSION = re.compile(r"(?i);jsessionid=[^?#/]*|(?<=[?&])(?:phpsessid|jsessionid|aspsessionid\w*)=[^&#]*&?")


class Address(NamedTuple):
    url: str
    #: Equal for spellings that must be one request, such as the same parameters in another order.
    key: int


def address_of(url: httpx.URL) -> Address:
    text = shown(url)
    return Address(text, hash(canonicalize_url(clean_link(text) or text, keep_fragments=True)))


def same_site(url: httpx.URL, other: httpx.URL) -> bool:
    """Sites link to themselves with and without `www.`, and over both schemes."""
    return host_name(url).removeprefix("www.") == host_name(other).removeprefix("www.") and url.port == other.port


def _folder(url: httpx.URL, links: Iterable[str]) -> str:
    """`/docs/intro` lies in `/docs/`, unless the page links to others below it, and so is a folder itself."""
    below = f"{shown(url.copy_with(query=None, fragment=None))}/"
    is_folder = not url.path.endswith("/") and any(link.startswith(below) and link != below for link in links)
    return f"{url.path}/" if is_folder else url.path[: url.path.rindex("/") + 1]


class Scope:
    """The start's folder, narrowed or widened by globs."""

    def __init__(
        self,
        asked: httpx.URL,
        landed: httpx.URL,
        links: Sequence[str],
        include: Sequence[str],
        exclude: Sequence[str],
        routes: bool,
    ) -> None:
        """`landed` is where the start's redirects led, and `links` are its links. With `routes`, `#/a` is a page."""
        self.site, self._include, self._exclude, self._routes = landed, include, exclude, routes
        asked_folder = asked.path.rstrip("/") + "/"
        stayed = same_site(asked, landed) and landed.path.startswith(asked_folder)
        self.folder = asked_folder if stayed else _folder(landed, links)
        self._address = functools.lru_cache(8192)(self._find_address)  # menus repeat on every page

    def addresses(self, links: Iterable[str]) -> list[Address]:
        """The links that lie in the scope, each once."""
        bare = dict.fromkeys(link if self._routes else link.partition("#")[0] for link in links)
        return list(filter(None, map(self._address, bare)))

    def _find_address(self, link: str) -> Address | None:
        link, _, fragment = clean_link(_SESSION.sub("", link)).partition("#")
        try:
            url = with_route(join_url(None, link), fragment)
        except FetchError:
            return None
        if (url.scheme, url.host) != (self.site.scheme, self.site.host) and same_site(url, self.site):
            url = url.copy_with(scheme=self.site.scheme, host=self.site.host)
        return address_of(url) if self.contains(url) and not _NOT_A_PAGE.search(url.path) else None

    def contains(self, url: httpx.URL) -> bool:
        at_home = same_site(url, self.site)
        in_folder = at_home and all(f"{path}/".startswith(self.folder) for path in path_readings(url))
        if not (self._include or self._exclude):
            return in_folder
        whole, target = unquote(shown(url)), unquote(url.raw_path.decode())
        names = [whole, whole.partition("://")[2], whole.partition("?")[0]]
        if at_home:
            names += [target, url.path, *([url.path.removeprefix(self.folder)] if in_folder else [])]

        def matches(glob: str) -> bool:
            return any(globs.matches(name, unquote(glob)) for name in names)

        if any(map(matches, self._exclude)):
            return False
        # A glob that starts with a wildcard would match all over the web, so it only narrows the folder.
        return any(matches(g) for g in self._include if in_folder or g[0] not in "*?") if self._include else in_folder
