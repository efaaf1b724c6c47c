"""A small HTTP server on loopback, run by a thread of this process."""

import contextlib
import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit


@dataclass
class ReceivedRequest:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes
    #: The client's port, which tells one connection from another.
    connection: int

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Response:
    """What a `LoopbackServer` sends.

    Attributes:
        body: Text or bytes; a dict, sent as JSON; or chunks, sent as they come.
        status: The HTTP status.
        headers: The type is HTML or JSON unless they name another.
    """

    body: str | bytes | dict[str, Any] | Iterable[bytes] = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "_Server"

    def _serve(self) -> None:
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length") or 0))
        query = dict(parse_qsl(target.query, keep_blank_values=True))
        request = ReceivedRequest(self.command, target.path, query, self.headers, body, self.client_address[1])
        self.server.owner.requests.append(request)
        self._send(self.server.owner.respond(request))

    do_GET = do_POST = do_DELETE = _serve

    def _send(self, response: Response) -> None:
        body, headers = response.body, {"content-type": "text/html; charset=utf-8"}
        if isinstance(body, dict):
            body, headers["content-type"] = json.dumps(body), "application/json"
        if isinstance(body, str):
            body = body.encode()
        headers |= {"content-length": str(len(body))} if isinstance(body, bytes) else {"connection": "close"}
        headers |= {"date": self.date_time_string()} | {name.lower(): value for name, value in response.headers.items()}
        self.send_response_only(response.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if isinstance(body, bytes) else body:
            self.wfile.write(chunk)

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError):  # clients may hang up at any time
            super().handle()
        self.server.connections.discard(self.connection)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024
    owner: "LoopbackServer"
    connections: set[socket.socket]


class LoopbackServer:
    """An HTTP server on 127.0.0.1, which listens until `close()` or the end of its `with` block.

    Args:
        respond: Returns the `Response` to a request, which has `method`, `path`, `query`, `headers`, `body` and `json`.
        port: By default, any free one.
        tls: A server's context, to serve HTTPS.

    Attributes:
        url: Its address.
        requests: All that it has received.
    """

    def __init__(
        self, respond: Callable[[ReceivedRequest], Response], port: int = 0, tls: ssl.SSLContext | None = None
    ) -> None:
        self.respond = respond
        self.requests: list[ReceivedRequest] = []
        #: A handler that stays silent waits on this.
        self.closed = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.owner, self._server.connections = self, set()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._server.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
