"""A store in Redis that carries on from local state while Redis is down or slow."""

import asyncio
import logging
import time
from collections.abc import Sequence
from typing import Any

from ..runtime.loop import spawn
from .memory import MemoryStore, time_allowed

try:
    from redis.asyncio import BlockingConnectionPool, Redis
    from redis.exceptions import RedisError
except ImportError as error:
    raise ImportError("A Redis store needs the `redis` extra: pip install 'websearch-tools[redis]'") from error

log = logging.getLogger("websearch_core")
_PATIENCE_SECONDS = 0.5
_RECHECK_SECONDS = 1.0
# Slots are reckoned by Redis's clock, in microseconds, so the workers' clocks need not agree.
_RESERVE = """
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local wait = math.max((tonumber(redis.call('GET', KEYS[1])) or now) - now, 0)
if wait <= tonumber(ARGV[2]) then
    local span = wait + tonumber(ARGV[1])
    redis.call('SET', KEYS[1], string.format('%.0f', now + span), 'PX', math.ceil(span / 1000) + 1)
end
return wait
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(url, max_connections=16)
            pool.connection_class(**pool.connection_kwargs)  # opens nothing, but refuses unknown options
        except (ValueError, TypeError, RedisError):  # their messages can quote the password
            raise ValueError(
                "store is not a valid Redis address; check its options, and percent-encode its password"
            ) from None
        self._redis = Redis(connection_pool=pool)
        self._local = MemoryStore()
        self._down_since: float | None = None

    async def get(self, names: Sequence[str]) -> Sequence[bytes | None]:
        return await self._command("MGET", *names) or await self._local.get(names)

    async def set(self, name: str, value: bytes, seconds: float) -> None:
        await self._local.set(name, value, seconds)
        await self._command("SET", name, value, "PX", int(seconds * 1000) + 1)

    async def delete(self, name: str) -> None:
        await self._local.delete(name)
        await self._command("DEL", name)

    async def reserve(self, name: str, interval: float, patience: float) -> float:
        wait = await self._command("EVAL", _RESERVE, 1, name, int(interval * 1e6), int(patience * 1e6))
        return await self._local.reserve(name, interval, patience) if wait is None else float(wait) / 1e6

    async def _command(self, *command: Any) -> Any:
        """None if Redis did not answer. While it is down, only a ping that nobody waits for goes to it."""
        if self._down_since is None:
            return await self._send(*command)
        if time.monotonic() - self._down_since > _RECHECK_SECONDS:
            self._down_since = time.monotonic()
            spawn(self._recheck())
        return None

    async def answers(self) -> bool:
        return bool(await self._send("PING"))

    async def _recheck(self) -> None:
        if await self.answers():
            self._down_since = None
            log.info("Redis answers again")

    async def _send(self, *command: Any) -> Any:
        try:
            async with asyncio.timeout(min(_PATIENCE_SECONDS, time_allowed.get())):
                return await self._redis.execute_command(*command)  # type: ignore[no-untyped-call]
        except (RedisError, OSError) as error:
            if self._down_since is None:
                log.warning("Redis does not answer (%s); going on from local state", type(error).__name__)
            self._down_since = time.monotonic()
            return None
