"""Looking a name up, for the guard to check and for a socket to connect to."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from typing import Any

#: Takes a host name and all its addresses, and raises to refuse them.
Guard = Callable[[str, Sequence[str]], None]


async def resolve(host: str, port: int, guard: Guard | None) -> list[Any]:
    try:
        answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError as error:  # a label that is empty or too long
        raise socket.gaierror(socket.EAI_NONAME, "not a valid host name") from error
    if guard:
        guard(host, [str(answer[4][0]) for answer in answers])
    return answers
