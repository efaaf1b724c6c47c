"""What can go wrong on the wire, in words that hold no address and so no secret."""

import socket
import ssl
from typing import Literal

import httpx

Kind = Literal["dns", "tls", "proxy", "connection", "timeout", "refused", "too_large", "encoding", "declined"]


class NetError(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(kind, message)
        self.kind, self.message = kind, message

    def __str__(self) -> str:
        return self.message


def translate(error: Exception) -> NetError:
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, socket.gaierror):
            return NetError("dns", "the host name did not resolve")
        if isinstance(cause, ssl.SSLCertVerificationError):
            advice = "for a private authority set SSL_CERT_FILE"
            return NetError("tls", f"the certificate was not accepted: {cause.verify_message}; {advice}")
        if isinstance(cause, ConnectionRefusedError):
            return NetError("connection", "the connection was refused")
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ProxyError):
        return NetError("proxy", f"the proxy refused the request ({error})")
    if isinstance(error, httpx.ConnectError):
        return NetError("connection", "no connection could be made")
    return NetError("connection", "the connection broke before a whole reply came")
