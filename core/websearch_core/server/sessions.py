"""Keeping the number of MCP sessions bounded, since most clients never end theirs."""

from collections import OrderedDict

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_SESSIONS = 1000
_HEADER = "mcp-session-id"


class SessionLimit:
    """Makes room for a new session by ending the one that has been idle longest.

    The SDK's own limit turns new clients away until a session expires. A client whose session has been ended gets
    404, which the protocol tells it to answer by starting another.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        #: The requests under way in each session, with the session that was used longest ago first.
        self._sessions: OrderedDict[str, int] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif (session := Headers(scope=scope).get(_HEADER)) is None:
            await self._open(scope, receive, send)
        else:
            await self._continue(session, scope, receive, send)

    async def _open(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def note_session(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] < 400:
                session = Headers(raw=message.get("headers", [])).get(_HEADER)
                if session:
                    await self._make_room(scope)
                    self._sessions[session] = 0
            await send(message)

        await self._app(scope, receive, note_session)

    async def _continue(self, session: str, scope: Scope, receive: Receive, send: Send) -> None:
        async def note_end(message: Message) -> None:
            if scope["method"] == "DELETE" and message.get("status") == 200:
                self._sessions.pop(session, None)
            await send(message)

        self._count(session, 1)
        try:
            await self._app(scope, receive, note_end)
        finally:
            self._count(session, -1)

    def _count(self, session: str, change: int) -> None:
        if session in self._sessions:
            self._sessions[session] += change
            self._sessions.move_to_end(session)

    async def _make_room(self, scope: Scope) -> None:
        while len(self._sessions) >= MOST_SESSIONS:
            idle = (session for session, requests in self._sessions.items() if not requests)
            oldest = next(idle, next(iter(self._sessions)))
            del self._sessions[oldest]
            ending = {**scope, "method": "DELETE", "headers": [(_HEADER.encode(), oldest.encode())]}
            await self._app(ending, _no_body, _ignore)


async def _no_body() -> Message:
    return {"type": "http.request", "body": b""}


async def _ignore(_: Message) -> None:
    pass
