"""What can go wrong on the wire, in words that hold no address and so no secret."""

import functools
import socket
import ssl
from typing import Literal

import httpx

Kind = Literal["dns", "tls", "proxy", "connection", "timeout", "refused", "too_large", "encoding", "declined"]

_PRIVATE = "it comes from no trusted authority; for a private authority set SSL_CERT_FILE"
# By OpenSSL's X509_V_ERR numbers. For the others, such as an expired certificate, its own words say enough.
_CERTIFICATE_FAULTS = {
    18: _PRIVATE,
    19: _PRIVATE,
    20: "the chain that the server sent is incomplete. Most often the server leaves out its intermediate "
    "certificate, which browsers make up for and only the site can fix. If you have the missing certificate, "
    "add it to the file that SSL_CERT_FILE names",
}


class NetError(Exception):
    """A request got no usable reply. `kind` says why."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    def __str__(self) -> str:
        return self.message


@functools.cache
def wire_errors() -> tuple[type[Exception], ...]:
    """What a broken connection raises. httpx lets those of the libraries beneath it through."""
    import h2.exceptions
    import httpcore
    import socksio

    return httpx.TransportError, httpcore.ConnectionNotAvailable, h2.exceptions.H2Error, socksio.SOCKSError


def translate(error: BaseException) -> NetError:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, socket.gaierror):
            return NetError("dns", "the host name did not resolve")
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = _CERTIFICATE_FAULTS.get(cause.verify_code, cause.verify_message.rstrip("."))
            return NetError("tls", f"the certificate was not accepted: {reason}")
        if isinstance(cause, ssl.SSLError) and cause.reason == "WRONG_VERSION_NUMBER":
            return NetError("connection", "the server does not speak https on that port")
        if isinstance(cause, ConnectionRefusedError):
            return NetError("connection", "the connection was refused")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ProxyError):
        return NetError("proxy", f"the proxy refused the request ({error})")
    if isinstance(error, httpx.ConnectError):
        return NetError("connection", "no connection could be made")
    return NetError("connection", "the connection broke before a whole reply came")
