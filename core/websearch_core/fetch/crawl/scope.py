"""Which links belong to a crawl, and one spelling for each. Worker processes run this."""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import httpx

from ...errors import FetchError
from ...net.secrets import without_session_id
from ...text import globs
from ...text.urls import canonical, clean_link, request_key
from ..policy import path_readings
from ..urls import host_name, join_url, shown, with_route

_NOT_A_PAGE = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|hei[cf]|css|"
    r"mp[34]|m4[av]|mpe?g|webm|mov|avi|mkv|wm[av]|flv|og[agv]|opus|aac|wav|flac|"
    r"woff2?|[ot]tf|eot|zip|tar|tgz|tar\.gz|bz2|xz|zst|7z|rar|jar|whl|exe|msi|dmg|pkg|deb|rpm|apk|iso|wasm)$"
)
# A scheme, or a host with a dot or a port before the first slash.
_NAMES_A_SITE = re.compile(r"[^/]*[.:][^/]*/")
_INDEX_FILE = re.compile(r"(?i)/(?:index|default)\.(?:x?html?|php|aspx?)(?=\?|$)")
# Only the query is looked at, since a path such as /api/delete is as likely a page of a manual.
_VERB = (
    r"(?:del|delete|remove|trash|edit|purge|revert|rollback|(?:un)?(?:subscribe|watch)|vote|(?:log|sign)[_-]?o(?:ut|ff)"
    r"|add[_-]?to[_-]?(?:cart|basket|wishlist))"
)
_ACTION = re.compile(rf"[?&;](?i:(?:action|act|do|op|cmd|task)=)?(?i:{_VERB})(?![a-z])")


class Address(NamedTuple):
    url: str
    #: Equal for spellings that must be one request, such as the same parameters in another order.
    key: str


def address_of(url: httpx.URL) -> Address:
    text = shown(url)
    return Address(text, request_key(link) if (link := clean_link(text)) else text)


def page_name(url: str) -> str:
    """Equal for addresses that nearly always hold one page, such as `/a`, `/a/` and `/a/index.html`."""
    return canonical(link) if (link := _INDEX_FILE.sub("/", clean_link(url))) else url


def same_site(url: httpx.URL, other: httpx.URL) -> bool:
    """Sites link to themselves with and without `www.`, and over both schemes."""
    return host_name(url).removeprefix("www.") == host_name(other).removeprefix("www.") and url.port == other.port


def is_action(url: str) -> bool:
    """Whether a request would do something and not only read, as `/a?action=delete` would."""
    return "?" in url and bool(_ACTION.search(url, url.index("?")))


def next_step(before: str, url: str) -> str:
    """Where the relative link that leads from `before` to `url` would lead from `url`."""
    start, end = urlsplit(before), urlsplit(url)
    folder, name = posixpath.split(end.path or "/")
    way = posixpath.relpath(folder, posixpath.dirname(start.path) or "/")
    return urljoin(url, f"./{way}/{name}{'?' * bool(end.query)}{end.query}")


class Scope(NamedTuple):
    """A folder of a site, narrowed or widened by globs."""

    site: str  # the start's address; after `landing_at`, its origin
    folder: str
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    #: Whether a fragment such as `#/a` names a page of its own.
    routes: bool

    def landing_at(self, landed: str, links: Iterable[str]) -> "Scope":
        """The scope once the start has been read. `landed` is where its redirects led, and `links` are its links."""
        asked, url = _parsed(self.site), _parsed(landed)
        folder = asked.path.rstrip("/") + "/"
        if not (same_site(asked, url) and url.path.startswith(folder)):
            # `/docs/intro` lies in `/docs/`, unless the page links to others below it, and so is a folder itself.
            below = f"{url.copy_with(query=None, fragment=None)}/"
            is_folder = not url.path.endswith("/") and any(link.startswith(below) and link != below for link in links)
            folder = f"{url.path}/" if is_folder else url.path[: url.path.rindex("/") + 1]
        # Only the origin, since the store keeps the scope with every page, and the start's query may hold a token.
        return self._replace(site=str(url.copy_with(raw_path=b"/", fragment=None)), folder=folder)

    def addresses(self, links: Iterable[str]) -> Iterator[Address]:
        """The links that lie in the scope, each once."""
        seen: set[str] = set()
        for link in links:
            address = _address(self, link if self.routes else link.partition("#")[0])
            if address and address.key not in seen:
                seen.add(address.key)
                yield address

    def contains(self, url: httpx.URL) -> bool:
        at_home = same_site(url, _parsed(self.site))
        in_folder = at_home and all(f"{path}/".startswith(self.folder) for path in path_readings(url))
        if any(self._matches(url, glob, at_home, in_folder) for glob in self.exclude):
            return False
        if not self.include:
            return in_folder
        # A glob that starts with a wildcard would match all over the web, so it only narrows the folder.
        usable = (glob for glob in self.include if in_folder or glob[0] not in "*?")
        return any(self._matches(url, glob, at_home, in_folder) for glob in usable)

    def _matches(self, url: httpx.URL, glob: str, at_home: bool, in_folder: bool) -> bool:
        """Only a glob that names a site is matched against the host, so `http*` is for pages such as `http.html`."""
        names = []
        if _NAMES_A_SITE.match(glob):
            whole = unquote(shown(url))
            names += [whole, whole.partition("://")[2]]
        target = unquote(url.raw_path.decode())
        if in_folder:
            names.append(target.removeprefix(self.folder))
        if glob[0] in "*?" or (glob[0] == "/" and at_home):
            names.append(target)
        pattern = unquote(glob.removeprefix("./"))
        return any(globs.matches(name, pattern) or globs.matches(name.partition("?")[0], pattern) for name in names)


_parsed = functools.lru_cache(64)(httpx.URL)


@functools.lru_cache(4096)  # menus repeat on every page
def _address(scope: Scope, link: str) -> Address | None:
    link, _, fragment = clean_link(without_session_id(link)).partition("#")
    try:
        url, site = with_route(join_url(None, link.rstrip("&")), fragment), _parsed(scope.site)
    except FetchError:
        return None
    if (url.scheme, url.host) != (site.scheme, site.host) and same_site(url, site):
        url = url.copy_with(scheme=site.scheme, host=site.host)
    return address_of(url) if scope.contains(url) and not _NOT_A_PAGE.search(url.path) else None
