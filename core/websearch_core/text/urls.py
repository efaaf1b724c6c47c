"""URLs as text: cleaning them, finding them in prose, and telling when two are the same.

"The same" has three strengths. `canonical` joins the links to one page, and gives ids. `request_key` also keeps apart
what a server may answer differently. `exact_address` also keeps apart whatever could carry data.
"""

import functools
import hashlib
import re
from collections.abc import Iterable, Iterator
from urllib.parse import parse_qs, unquote, unquote_to_bytes, urlsplit, urlunsplit

from .clean import visible
from .scripts import CJK

MAX_URL_CHARS = 2000
SCHEME = re.compile(r"(?i)^https?://")
_MAX_WRAPPERS = 5
_MAX_HOST_CHARS, _MAX_LABEL_CHARS = 253, 63
_TRACKING = re.compile(
    r"(?i)(?:utm_\w+|[gfd]b?clid|[gw]braid|msclkid|yclid|ttclid|twclid|igshid|srsltid|mc_[ce]id|_hsenc|_hsmi|_ga|spm)(?:=|$)"
)
# Each wrapper's host and path, and the parameters that may hold its target. A link that has none leads nowhere known.
_WRAPPERS = [
    (re.compile(r"(?:\w+\.)?duckduckgo\.com/(?:l/?|y\.js)"), ("uddg",)),
    (re.compile(r"(?:(?:www\.)?google(?:\.\w{2,3}){1,2})?/(?:url|goto|aclk)"), ("q", "url")),
    (re.compile(r"(?:www|m)\.baidu\.com/(?:link|baidu\.php)"), ("url",)),
    (re.compile(r"link\.(?:zhihu\.com|juejin\.cn|csdn\.net)/?"), ("target",)),
]
_LETTERS, _DIGITS = "abcdefghjkmnpqrstuvwxyz", "23456789"  # without those that look alike
_UNSAFE = re.compile(r'[\s<>"`\\]')
_SPELLED_TWO_WAYS = re.compile(r"%[0-9A-Fa-f]{2}|[^!-~]")
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|[0-9a-f:]*:[0-9a-f:.]*")
# Most links have only a host and a path of plain characters. They skip `urlsplit`, which is a tenth of a search's CPU.
_PLAIN = re.compile(r"https?://(?:www\.)?(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)*)(?P<path>/[A-Za-z0-9/._~+:,()-]*|)")


def clean_link(link: str, depth: int = 0) -> str:
    """The http(s) address behind a link, without wrappers, credentials or tracking. Empty if there is none."""
    if len(link) <= MAX_URL_CHARS and _PLAIN.fullmatch(link):
        return "" if any(wrapper.fullmatch(link.partition("//")[2]) for wrapper, _ in _WRAPPERS) else link
    link = visible(link).strip()
    if len(link) > 2 * MAX_URL_CHARS or "\n" in link:
        return ""
    try:
        parts = urlsplit(_UNSAFE.sub(lambda m: "".join(f"%{b:02X}" for b in m[0].encode()), link))
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return ""
    for wrapper, names in _WRAPPERS:
        if wrapper.fullmatch(host + parts.path):
            fields = parse_qs(parts.query) if depth < _MAX_WRAPPERS else {}
            return next((clean_link(fields[name][0], depth + 1) for name in names if name in fields), "")
    if parts.scheme not in ("http", "https") or not _ascii_host(host):
        return ""
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
    link = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, query, parts.fragment))
    return link if len(link) <= MAX_URL_CHARS else ""


def _ascii_host(host: str) -> str:
    # IDNA takes quadratic time to find that a name is too long.
    if not host.isascii() and (len(host) > _MAX_HOST_CHARS or max(map(len, host.split("."))) > _MAX_LABEL_CHARS):
        return ""
    try:
        host = (host if host.isascii() else host.encode("idna").decode()).lower().rstrip(".")
    except UnicodeError:
        return ""
    return host if _HOST.fullmatch(host) else ""


@functools.lru_cache(256)
def host_of(link: str) -> str:
    """A clean link's host, in ASCII and without `www.`."""
    plain = _PLAIN.fullmatch(link)
    return plain["host"] if plain else _ascii_host(urlsplit(link).hostname or "").removeprefix("www.")


def is_route(fragment: str) -> bool:
    """Whether a fragment, such as `/teas`, names a page of a single-page site and not a place on a page."""
    return fragment.startswith(("/", "!"))


@functools.lru_cache(256)
def canonical(link: str) -> str:
    """The same text for clean links that lead to the same page."""
    if plain := _PLAIN.fullmatch(link):
        return f"{plain['host']}{plain['path'].rstrip('/')}?#"
    parts = urlsplit(link)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    route = parts.fragment if is_route(parts.fragment) else ""
    path, query, route = (_SPELLED_TWO_WAYS.sub(_respelled, part) for part in (parts.path, parts.query, route))
    return f"{host_of(link)}{port}{path.rstrip('/')}?{'&'.join(sorted(query.split('&')))}#{route}"


def _respelled(match: re.Match[str]) -> str:
    """Write out a plain ASCII character, and escape any other. An escaped separator is data, and stays escaped."""
    data = unquote_to_bytes(match[0].encode(errors="replace"))
    return "".join(chr(byte) if 32 < byte < 127 and byte not in b"%/?#&=+;" else f"%{byte:02X}" for byte in data)


def request_key(link: str) -> str:
    """The same text for clean links that must be one request. The scheme, `www.` and a last slash all count."""
    parts = urlsplit(link)
    return f"{parts.scheme} {parts.hostname} {parts.path.endswith('/') or not parts.path} {canonical(link)}"


def exact_address(url: str) -> str:
    """The same text for spellings of one address, which need have no scheme. Empty if it is none.

    It leaves out only the scheme, `www.`, the case of the host, escapes, a last slash and a plain fragment.
    """
    try:
        parts = urlsplit(url if SCHEME.match(url) else f"//{url}")
        host = _ascii_host(parts.hostname or "").removeprefix("www.")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return ""
    credentials = "".join(parts.netloc.rpartition("@")[:2])
    route = parts.fragment if is_route(parts.fragment) else ""
    return host and unquote(
        f"{credentials}{host}{port}{parts.path.rstrip('/')}?{parts.query}#{route}", errors="surrogateescape"
    )


def site_of(link: str) -> str:
    """A clean link's host and any unusual port. Sites link to themselves with and without `www.` and https."""
    return re.split("[/?]", canonical(link), maxsplit=1)[0]


@functools.lru_cache(256)
def source_id(link: str) -> str:
    """A short name to cite a page by. It depends on the address alone, and looks like no word or number."""
    number = int.from_bytes(hashlib.blake2s(canonical(link).encode(errors="replace"), digest_size=8).digest())
    name = ""
    for alphabet in (_LETTERS, _DIGITS, *[_LETTERS + _DIGITS] * 4):
        number, index = divmod(number, len(alphabet))
        name += alphabet[index]
    return name


def parse_site(text: str) -> tuple[str, str]:
    """The host and path of `python.org`, `*.Python.org`, `site:python.org` or `https://www.python.org/doc/`."""
    bare = re.sub(r"(?i)^(?:site:)?(?:[a-z]+://)?[*.]*", "", visible(text).strip(" \t\"'<>"))
    try:
        host, path = host_of(f"//{bare}"), urlsplit(f"//{bare}").path.rstrip("/*")
    except ValueError:
        host = path = ""
    name_only = len(host) > 3 and host.isalpha() and "." not in text and host != "localhost"  # `gov` is a domain
    if not host or name_only or len(host) > _MAX_HOST_CHARS:
        raise ValueError(f"{text[:80]!r} is not a domain; write it like python.org")
    return host, path


def within(place: str, sites: Iterable[str]) -> bool:
    """Whether `host[/path]` lies in any of the sites: the same host or a subdomain, at or below the site's path."""
    host, _, path = place.partition("/")
    for site in sites:
        site_host, _, site_path = site.partition("/")
        if f".{host}".endswith(f".{site_host}") and (
            not site_path or f"{path}/".lower().startswith(f"{site_path}/".lower())
        ):
            return True
    return False


_END = r"\s<>\"`|“”«»「」『』【】《》（），。、；：！？…"
_BODY = rf"(?:[^{_END}()\[\]]++|\([^{_END}()]*+\)|\[[^{_END}\[\]]*+\])"  # brackets belong to a URL only in pairs
#: A URL in prose. It may end in the sentence's punctuation.
URL_IN_PROSE = re.compile(rf"[hH](?i:ttps?)://{_BODY}++")
_URL_OR_BARE = re.compile(
    rf"(?i)https?://{_BODY}++"
    rf"|(?<![a-z0-9@./_-])(?:[a-z0-9-]++\.)++[a-z0-9-]++(?![@_])(?::\d+)?(?:[/?#]{_BODY}*+)?"
)
# A URL between spaces or as a link's target may hold what would end it in prose, such as `（`.
_SET_APART = re.compile(r"http(?:(?<=\]\(http)(?:[^\s()]++|\([^\s()]*+\))++|(?<![^\s<]http)[^\s<>]++)")
_PUNCTUATION = ".,;:!?'’*_~\\"
_CITATIONS_BACKWARDS = re.compile(r"(?:\]\w++\[)*+")
_CJK = re.compile(f"[{CJK}]")


def urls_in(text: str, bare: bool = False) -> list[str]:
    """Each piece of a text that may be a URL. With `bare`, also those with no scheme, as people type them."""
    text = text.replace("\\/", "/").replace("\\n", " ")  # as JSON escapes them
    return list(dict.fromkeys([*(_URL_OR_BARE if bare else URL_IN_PROSE).findall(text), *_SET_APART.findall(text)]))


def trimmed(url: str) -> str:
    """Without the punctuation of the sentence around it, or a citation such as `[1]` right after it."""
    backwards = url.rstrip(_PUNCTUATION)[::-1]  # a search for a pattern at the end would take quadratic time
    citations = _CITATIONS_BACKWARDS.match(backwards)
    return backwards[citations.end() if citations else 0 :][::-1].rstrip(_PUNCTUATION)


def readings(url: str) -> Iterator[str]:
    """Each address that a URL in prose may mean, since text does not say where it ends."""
    yield (short := trimmed(url))
    yield url
    yield re.sub(r"\\(?=\W|_)", "", short).replace("&amp;", "&")
    if cjk := _CJK.search(short):  # Chinese puts no space after a URL
        yield trimmed(short[: cjk.start()])


def sure_readings(url: str) -> list[str]:
    """The readings that a text can be said to have shown: `/wiki/茶` does not show `/wiki/`."""
    return [each for each in readings(url) if not (each.endswith(("/", "=")) and _CJK.match(url, len(each)))]
