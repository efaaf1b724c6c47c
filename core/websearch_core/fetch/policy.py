"""The developer's rules for what may be read: the address guard and the URL globs together."""

import socket
from dataclasses import dataclass

import httpx

from ..net.errors import NetError
from ..net.guard import AddressGuard, literal_address
from ..net.routes import origin
from ..net.sockets import resolve
from ..net.tape import Tape
from .urls import UrlGlobs, host_name


@dataclass(frozen=True)
class Policy:
    guard: AddressGuard
    globs: UrlGlobs

    def check(self, url: httpx.URL) -> None:
        self.globs.check(url)
        self.guard.check_name(host_name(url))

    async def check_for_others(self, url: httpx.URL) -> None:
        """Before a proxy or a hosted reader connects for us: look the name up here, and check what can be checked."""
        host = host_name(url)

        async def look_up() -> None:
            try:
                await resolve(host, origin(url)[2], self.guard)
            except socket.gaierror:
                self.guard.check_unresolved(host)

        if not literal_address(host):
            await (Tape.current.check(url, look_up) if Tape.current else look_up())

    async def is_internal(self, url: httpx.URL) -> bool:
        """Whether only `allow_networks` lets this URL through."""
        public = Policy(self.guard.for_public_hosts(), self.globs)
        if public == self:
            return False
        try:
            public.check(url)
            await public.check_for_others(url.copy_with(scheme="internal"))  # apart from the first check in a cassette
        except NetError:
            return True
        return False
