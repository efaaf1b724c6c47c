"""Sends one request to a site, under the developer's policy and with their headers."""

import contextlib
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import httpx
from pydantic import SecretStr

from ..errors import FetchError
from ..net import body, secrets
from ..net.proxies import origin, route
from ..runtime.context import CallContext
from ..text.clean import one_line
from ..text.typed import is_unset, unquote, variable
from ..version import USER_AGENT
from .policy import Policy
from .urls import PRINTABLE, bare_url, host_name, parse_url

HostHeaders = Mapping[str, Mapping[str, str | SecretStr]]
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_SET_BY_THE_CONNECTION = ("host", "connection", "content-length", "transfer-encoding")


class _SiteHeaders(NamedTuple):
    """An entry of `headers=`. A bare host means https on its usual port."""

    scheme: str
    host: str
    port: int
    #: Whether it gives a scheme and no port, and so also covers another port that the caller asks for.
    any_port: bool
    headers: dict[str, str]

    def covers(self, url: httpx.URL, asked: httpx.URL) -> bool:
        port_fits = origin(url)[2] == self.port or (self.any_port and origin(url) == origin(asked))
        return (url.scheme, host_name(url)) == (self.scheme, self.host) and port_fits


@dataclass(frozen=True)
class Sender:
    """The one way out to sites, for the local reader, the browser and the crawler alike. It follows no redirect."""

    policy: Policy = field(default_factory=Policy)
    user_agent: str = ""
    #: What robots.txt calls us.
    robot_name: str = ""
    contact: str = ""
    sites: Sequence[_SiteHeaders] = field(default=(), repr=False)
    #: The tokens in those headers, which are masked if a site echoes them.
    secret_values: Sequence[str] = field(default=(), repr=False)

    @classmethod
    def of(cls, policy: Policy, contact: str | None, user_agent: str | None, headers: HostHeaders | None) -> Self:
        sites = [_site_headers(host, values) for host, values in dict(headers or {}).items()]
        values = [secret for site in sites for secret in secrets.in_site_headers(site.headers)]
        secrets.remember(*values)
        if own_agent := _printable(user_agent):
            return cls(policy, own_agent, own_agent, "", sites, values)
        contact = _printable(variable("WEBSEARCH_CONTACT") if contact is None else contact)
        about = f"{USER_AGENT}; +{contact}" if contact else USER_AGENT
        return cls(policy, f"Mozilla/5.0 (compatible; {about})", USER_AGENT.partition("/")[0], contact, sites, values)

    def headers_for(self, url: httpx.URL, asked: httpx.URL | None = None) -> dict[str, str]:
        """The developer's headers for a request. `asked` is the address that led to it, if that is another."""
        covering = (site for site in self.sites if site.covers(url, asked or url))
        return {name: value for site in covering for name, value in site.headers.items()}

    def knows_host(self, url: httpx.URL) -> bool:
        """Whether the host has headers, for any scheme and port."""
        return any(site.host == host_name(url) for site in self.sites)

    def has_credentials(self, url: httpx.URL) -> bool:
        """Whether a request for this URL may show who sent it. Any header of the host's own counts."""
        return bool(self.headers_for(url)) or secrets.has_credentials(url)

    @contextlib.asynccontextmanager
    async def open(
        self, request: httpx.Request, context: CallContext, asked: httpx.URL | None = None, **extensions: Any
    ) -> AsyncIterator[httpx.Response]:
        """Yield the unread response. `Transport` lists the `extensions`."""
        url = request.url = bare_url(request.url)
        self.policy.check(url)
        if route(url).proxy:  # otherwise the guard checks the addresses at the socket
            await self.policy.check_by_lookup(url, context)
        request.extensions = extensions
        request.headers.update({"User-Agent": self.user_agent, "Accept-Encoding": body.ACCEPT_ENCODING})
        own = {name.encode(): value.encode() for name, value in self.headers_for(url, asked).items()}
        if b"cookie" in own:  # as bytes, since the site's own cookies need not be ASCII
            sent = (value for name, value in request.headers.raw if name.lower() == b"cookie")
            own[b"cookie"] = b"; ".join([own[b"cookie"], *sent])
        request.headers.update(own)
        with secrets.using(*self.secret_values):
            async with context.transport.stream(request, self.policy.guard) as response:
                yield response


def _printable(text: str | None) -> str:
    return "" if is_unset(text) else quote(one_line(unquote(text)), safe=PRINTABLE)


def _site_headers(key: str, given: Mapping[str, str | SecretStr]) -> _SiteHeaders:
    if not isinstance(given, Mapping):
        raise TypeError('headers takes headers for each host, as in {"wiki.example": {"Authorization": "..."}}')
    try:
        url = parse_url(key)
    except FetchError:
        url = None
    if url is None or url.raw_path != b"/" or url.userinfo:
        raise ValueError("Each key of headers is one host, such as wiki.example or https://wiki.example:8443")
    headers = {}
    for given_name, given_value in given.items():
        name = given_name.strip().lower()
        value = given_value.get_secret_value() if isinstance(given_value, SecretStr) else given_value
        if not _NAME.fullmatch(name) or name in _SET_BY_THE_CONNECTION:
            raise ValueError("headers holds a name that is not valid, or one that only the connection may set")
        if not isinstance(value, str | int) or not re.fullmatch(r"[ -~]*", text := str(value).strip()):
            raise ValueError(f"The header {name} must be one line of ASCII text")
        headers[name] = text
    any_port = "://" in key and not re.search(r":\d+/?$", unquote(key))
    return _SiteHeaders(url.scheme, host_name(url), origin(url)[2], any_port, headers)
