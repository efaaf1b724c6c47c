"""URLs as people and models write them."""

import re
from urllib.parse import quote

import httpx

from ..errors import FetchError
from ..net.guard import literal_address
from ..text.clean import visible
from ..text.typed import unquote
from ..text.urls import is_route

_MAX_TYPED_CHARS = 8000
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))")
# What may be copied along with a URL. Each alternative has one group, which is the URL.
_WRAPPED = re.compile(
    r'\[[^\]]*\]\(<?(.+?)>?(?: "[^"]*")?\)'  # a Markdown link
    r"|\((http.+)\)|\[(http.+)\]|\*\*(http.+)\*\*|「(http.+)」|URL: *(http.+)",
    re.IGNORECASE,
)
#: What may stand in a URL or a header as it is.
PRINTABLE = bytes(range(32, 127))


def parse_url(text: object) -> httpx.URL:
    return split_url(text)[0]


def split_url(text: object) -> tuple[httpx.URL, str]:
    """The URL and, apart, its fragment as written. Takes off quotes and brackets, and assumes https if need be."""
    if text is not None and not isinstance(text, str | httpx.URL):
        raise FetchError("Give one URL, as text.", "invalid")
    if not (link := unquote(visible(str(text or ""))).strip("<>")):
        raise FetchError("The URL is blank; give an http or https address.", "invalid")
    if len(link) > _MAX_TYPED_CHARS:
        raise FetchError(f"The URL is longer than the limit of {_MAX_TYPED_CHARS} characters.", "invalid")
    if wrapped := _WRAPPED.fullmatch(link):
        link = next(filter(None, wrapped.groups()))
    link, _, fragment = link.partition("#")
    return join_url(None, link if _SCHEME.match(link) else f"https://{link.removeprefix('//')}"), fragment


def join_url(base: httpx.URL | None, link: str) -> httpx.URL:
    try:
        url = base.join(link) if base else httpx.URL(link)
        host = url.raw_host.decode("ascii")
        if url.scheme not in ("http", "https"):
            raise FetchError(f"Only http and https URLs can be read, not {url.scheme[:20]}:.", "refused")
        # A proxy might read an odd host, such as a percent-encoded one, as an address that was never checked.
        named = re.fullmatch(r"(?:[\w-]+\.)*(?!(?:\d+|0x[\da-f]*)\.?$)[\w-]+\.?", host) and url.host
        if (named or literal_address(host.removesuffix("."))) and 0 < (url.port or 1) < 65536:
            # httpx keeps a default port after a scheme in capitals, until the URL is copied.
            return url.copy_with(fragment=None) if url.port in (80, 443) else without_fragment(url)
    except (httpx.InvalidURL, ValueError):
        pass
    raise FetchError("That is not a valid URL; give an address such as https://example.com/page.", "invalid")


def without_fragment(url: httpx.URL) -> httpx.URL:
    return url.copy_with(fragment=None) if "#" in str(url) else url  # a copy parses the whole URL again


def bare_url(url: httpx.URL) -> httpx.URL:
    """The URL as it is requested: without its login and its fragment."""
    return url.copy_with(userinfo=b"", fragment=None) if url.userinfo else without_fragment(url)


def with_route(url: httpx.URL, fragment: str) -> httpx.URL:
    """The URL with its fragment, if that is a single-page site's route and so names another page."""
    return url.copy_with(fragment=quote(fragment, safe=PRINTABLE)) if is_route(fragment) else url


def redirect_target(url: httpx.URL, response: httpx.Response) -> httpx.URL:
    """Where a redirect leads. Bytes that are not UTF-8, such as GBK, go back to the site as it sent them."""
    raw = next(value for name, value in response.headers.raw if name.lower() == b"location")
    try:
        return join_url(url, raw.decode())
    except UnicodeDecodeError:
        return join_url(url, quote(raw, safe=PRINTABLE))


def host_name(url: httpx.URL) -> str:
    return url.raw_host.decode("ascii").removesuffix(".")


def shown(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"") if url.userinfo else url)
