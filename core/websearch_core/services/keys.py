"""API keys, as text or as a function that gives one."""

import re
from collections.abc import Awaitable, Callable, Iterable

from pydantic import SecretStr

from ..errors import is_fatal
from ..runtime import loop
from ..text.typed import items, unquote
from .failure import Failure, Outcome

KeyFunction = Callable[[], str | Awaitable[str | None] | None]
Key = str | KeyFunction
ApiKey = str | SecretStr | Iterable[str | SecretStr] | KeyFunction
#: Failures that belong to one key. Another key may still work.
KEY_FAILURES: frozenset[Outcome] = frozenset({"auth", "quota", "rate_limited"})


def _plain(key: object) -> object:
    if isinstance(key, bytes):  # as Redis and secret stores give it
        return key.decode(errors="replace")
    return key.get_secret_value() if isinstance(key, SecretStr) else key


def _clean(key: object) -> str:
    """Empty if it could not travel in a header."""
    text = re.sub(r"(?i)^bearer[ +]+", "", unquote(_plain(key) or ""))
    return text if re.fullmatch(r"[!-~]+", text) else ""


def read_keys(given: ApiKey) -> list[Key]:
    if callable(given):
        return [given]
    several = given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]
    return [_clean(key) for key in items([_plain(key) for key in several])]


async def resolve(key: Key) -> str:
    """The key as text. A function that gives none is an `auth` failure."""
    if isinstance(key, str):
        return key
    try:
        token = _clean(await loop.call(key))
    except Exception as error:  # the user's sign-in code; its message may hold a secret
        if is_fatal(error):
            raise
        raise Failure("auth", f"the token function raised {type(error).__name__}; sign in again") from None
    if not token:
        raise Failure("auth", "the token function gave no token; sign in again")
    return token
