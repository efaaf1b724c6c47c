"""The developer's rules for what may be read: the address guard and the URL globs together."""

from dataclasses import dataclass

import httpx

from ..errors import FetchError
from ..net.errors import NetError
from ..net.guard import AddressGuard, literal_address
from ..net.routes import route
from ..runtime.context import CallContext
from .url_globs import UrlGlobs
from .urls import host_name, parse_url


@dataclass(frozen=True)
class Policy:
    """Decides whether a URL may be read. Its checks raise `FetchError` or `NetError`, both of the kind `refused`."""

    guard: AddressGuard
    globs: UrlGlobs

    def check(self, url: httpx.URL) -> None:
        """Check the globs and the host as it is written, with no DNS lookup."""
        self.globs.check(url)
        self.guard.check_name(host_name(url))

    def allows(self, url: str) -> bool:
        """Whether the globs let a page be shown, for text that someone else has read."""
        try:
            self.globs.check(parse_url(url))
        except FetchError:
            return False
        return True

    async def admit(self, url: httpx.URL, context: CallContext) -> None:
        """Check a request of our own. Unless a proxy connects for us, `guard` checks the addresses at the socket."""
        self.check(url)
        if route(url).proxy:
            await self.check_for_others(url, context)

    async def check_for_others(self, url: httpx.URL, context: CallContext) -> None:
        """Before a proxy or a hosted reader connects for us: look the name up here, and check what can be checked."""
        if literal_address(host := host_name(url)):
            return
        try:
            await context.transport.check(url, self.guard)
        except NetError as error:
            if error.kind != "dns":
                raise
            self.guard.check_unresolved(host)

    async def is_internal(self, url: httpx.URL, context: CallContext) -> bool:
        """Whether only `allow_networks` lets this URL through."""
        public = Policy(self.guard.for_public_hosts(), self.globs)
        if public == self:
            return False
        try:
            public.check(url)
            # The made-up scheme tells this lookup from the one for the same URL under the developer's own guard.
            await public.check_for_others(url.copy_with(scheme="internal"), context)
        except NetError:
            return True
        return False
