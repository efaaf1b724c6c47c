"""The developer's rules for what may be read: the address guard and the URL globs together."""

import contextlib
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import unquote as percent_decode

import httpx

from ..errors import FetchError
from ..net.errors import NetError
from ..net.guard import AddressGuard, literal_address
from ..net.proxies import origin
from ..runtime.context import CallContext
from ..text import globs
from ..text.typed import unquote
from .urls import host_name, parse_url

_GLOB = re.compile(
    r"(?:(?P<scheme>[^/:]*)://)?(?P<host>\[[^\]]*\]|[^/:]*)(?::(?P<port>[^/]*))?(?P<path>/.*)?", re.DOTALL
)
_SEPARATOR = re.compile(r"[,;，、\s]+")
# Among paths, a comma separates only before a space, a scheme, a slash or a host.
_NEXT_GLOB = re.compile(r"""\s*\n\s*|[,;，、](?:\s+|(?=["']?(?:\w+://|\*?/|[\w*-]+\.[\w*.-]+(?:[:/,;"']|$))))""")
# A list that came as text, as from a variable, without quotes: `[a, b]`. `[::1]` is an address.
_BRACKETED_LIST = re.compile(r"""(?is)\[(?![\da-f.*]*:[\da-f:.*]*\])\s*(.*)\]""")


@dataclass(frozen=True)
class Policy:
    """Decides whether a URL may be read. Its checks raise `FetchError` or `NetError`, both of the kind `refused`."""

    guard: AddressGuard = field(default_factory=AddressGuard)
    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()

    @classmethod
    def of(cls, networks: str | Iterable[str] | None, allow: globs.Patterns, deny: globs.Patterns) -> Self:
        # A comma may also be part of a path, so a deny glob counts both whole and in pieces.
        denied = tuple(dict.fromkeys((*globs.patterns(deny), *split_globs(deny))))
        return cls(AddressGuard.admitting(networks), split_globs(allow) or globs.patterns(allow), denied)

    def allows(self, url: httpx.URL | str) -> bool:
        """Whether the globs let the URL through."""
        try:
            parsed = parse_url(url) if isinstance(url, str) else url
        except FetchError:
            return False
        if any(_matches(parsed, glob, widely=True) for glob in self.deny):
            return False
        return not self.allow or any(_matches(parsed, glob, widely=False) for glob in self.allow)

    def check(self, url: httpx.URL) -> None:
        """Check the globs and the host as it is written, with no DNS lookup."""
        if not self.allows(url):
            raise FetchError(f"This application does not allow reading that URL on {host_name(url)}.", "refused")
        self.guard.check_name(host_name(url))

    async def check_by_lookup(self, url: httpx.URL, context: CallContext) -> None:
        """Before a proxy or a hosted reader connects for us: look the name up here, and check what can be checked."""
        if literal_address(host := host_name(url)):
            return
        try:
            await context.transport.check(url, self.guard)
        except NetError as error:
            if error.kind != "dns":
                raise
            self.guard.check_unresolved(host)

    def for_public_hosts(self) -> Self:
        return replace(self, guard=self.guard.for_public_hosts())

    async def is_internal(self, url: httpx.URL, context: CallContext) -> bool:
        """Whether only `allow_networks` lets this URL through."""
        if (public := self.for_public_hosts()) == self:
            return False
        try:
            public.check(url)
            # The made-up scheme tells this lookup from the one for the same URL under the developer's own guard.
            await public.check_by_lookup(url.copy_with(scheme="internal"), context)
        except NetError:
            return True
        return False


def split_globs(given: globs.Patterns) -> tuple[str, ...]:
    """Each glob apart, where one string lists several."""
    pieces = (piece for listed in globs.patterns(given) for piece in _pieces(listed))
    return tuple(filter(None, (unquote(piece).strip(",;") for piece in pieces)))


def _pieces(listed: str) -> list[str]:
    if bracketed := _BRACKETED_LIST.fullmatch(unquote(listed)):
        listed = bracketed[1]
    return (_NEXT_GLOB if "/" in listed else _SEPARATOR).split(listed)


def path_readings(url: httpx.URL) -> list[str]:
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
    """Scheme, host, port and path are matched one by one, so that a `*` in the host cannot reach into the path.

    A deny glob matches `widely`: any reading of the path, any scheme and port of its host, or the whole URL.
    """
    glob, paths = percent_decode(glob), path_readings(url)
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
    hosts, wanted_paths = [wanted], [part["path"] or "*"]
    if widely:  # a host stands for its subdomains, with or without `www.`, and a path for all that is below it
        hosts += [f"*.{wanted.lstrip('.')}", wanted.lstrip("."), re.sub(r"(?i)^www\.", "", wanted)]
        wanted_paths += [wanted_paths[0].rstrip("/") + "/*", wanted_paths[0].rstrip("/")]
    path_fits = (any(globs.matches(path + end, p) for end in ends for p in wanted_paths) for path in paths)
    return (
        port_fits
        and (globs.matches(url.scheme, part["scheme"] or "*") or (widely and wanted != "*"))
        and any(globs.matches(host, name) or globs.matches(_readable(host), name) for name in hosts)
        and (any(path_fits) if widely else all(path_fits))
    )
