"""URLs as people and models write them, and the developer's globs over them."""

import contextlib
import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote as percent_decode

import httpx

from ..errors import FetchError
from ..net.guard import literal_address
from ..net.routes import origin
from ..text import globs
from ..text.clean import visible
from ..text.typed import unquote

MAX_URL_CHARS = 8000
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_MARKDOWN_LINK = re.compile(r"\[[^\]]*\]\((.+)\)")
_GLOB = re.compile(
    r"(?:(?P<scheme>[^/:]*)://)?(?P<host>\[[^\]]*\]|[^/:]*)(?::(?P<port>[^/]*))?(?P<path>/.*)?", re.DOTALL
)


def parse_url(text: object) -> httpx.URL:
    """Takes off quotes and brackets, and assumes https where no scheme is given."""
    if text is not None and not isinstance(text, str | httpx.URL):
        raise FetchError("Give one URL, as text.", "invalid")
    if not (link := unquote(visible(str(text or ""))).strip("<>")):
        raise FetchError("The URL is blank; give an http or https address.", "invalid")
    if len(link) > MAX_URL_CHARS:
        raise FetchError(f"The URL is longer than the limit of {MAX_URL_CHARS} characters.", "invalid")
    if markdown := _MARKDOWN_LINK.fullmatch(link):
        link = markdown[1]
    return join_url(None, link if _SCHEME.match(link) else f"https://{link.removeprefix('//')}")


def join_url(base: httpx.URL | None, link: str) -> httpx.URL:
    try:
        url = base.join(link) if base else httpx.URL(link)
        host = url.raw_host.decode("ascii")
        if url.scheme not in ("http", "https"):
            raise FetchError(f"Only http and https URLs can be read, not {url.scheme[:20]}:.", "refused")
        # A proxy might read an odd host, such as a percent-encoded one, as an address that was never checked.
        named = re.fullmatch(r"(?:[\w-]+\.)*(?!(?:\d+|0x[\da-f]*)\.?$)[\w-]+\.?", host) and url.host
        if (named or literal_address(host.removesuffix("."))) and 0 < (url.port or 1) < 65536:
            return url.copy_with(fragment=None)
    except (httpx.InvalidURL, ValueError):
        pass
    raise FetchError("That is not a valid URL; give an address such as https://example.com/page.", "invalid")


def host_name(url: httpx.URL) -> str:
    return url.raw_host.decode("ascii").removesuffix(".")


def shown(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b""))


@dataclass(frozen=True)
class UrlGlobs:
    """A glob's scheme, host, port and path are matched one by one, so a `*` in the host cannot reach into the path."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    def check(self, url: httpx.URL) -> None:
        denied = any(_matches(url, glob, widely=True) for glob in self.deny)
        if denied or (self.allow and not any(_matches(url, glob, widely=False) for glob in self.allow)):
            raise FetchError(f"This application does not allow reading that URL on {host_name(url)}.", "refused")


def _paths(url: httpx.URL) -> list[str]:
    """Each way that a server might read the path: as written, and with its dots, slashes and parameters resolved."""
    written = percent_decode(url.raw_path.partition(b"?")[0].decode())
    slashed = written.replace("\\", "/")
    resolved = (
        posixpath.normpath("/" + path.lstrip("/")).rstrip("/") + "/" * path.endswith("/") or "/"
        for path in (slashed, re.sub(r";[^/]*", "", slashed))
    )
    return [written, *resolved]


def _readable(host: str) -> str:
    """With each punycode label in its own script."""
    with contextlib.suppress(UnicodeError):
        return ".".join(
            label[4:].encode().decode("punycode") if label.startswith("xn--") else label for label in host.split(".")
        )
    return host


def _matches(url: httpx.URL, glob: str, widely: bool) -> bool:
    """A deny glob matches `widely`: any reading of the path, any scheme and port of its host, or the whole URL."""
    glob, paths = percent_decode(glob), _paths(url)
    ends = ("", f"?{percent_decode(url.query.decode())}") if url.query else ("",)
    host = literal_address(host_name(url)) or host_name(url)
    start = f"{url.scheme}://{host}{f':{url.port}' if url.port else ''}"
    if widely and any(globs.matches(start + path + end, glob) for path in paths for end in ends):
        return True
    if not (part := _GLOB.fullmatch(glob)):
        return False
    wanted = part["host"].strip("[]").removesuffix(".")
    if part["port"]:
        port_fits = globs.matches(str(origin(url)[2]), part["port"])
    else:
        port_fits = widely or not url.port or wanted.endswith("*")
    path_fits = (any(globs.matches(path + end, part["path"] or "*") for end in ends) for path in paths)
    return (
        port_fits
        and (globs.matches(url.scheme, part["scheme"] or "*") or (widely and wanted != "*"))
        and (globs.matches(host, wanted) or globs.matches(_readable(host), wanted))
        and (any(path_fits) if widely else all(path_fits))
    )
