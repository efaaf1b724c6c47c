"""Masking secrets in text that leaves the process, at a cost that does not grow with the number of them seen."""

import base64
import contextlib
import functools
import logging
import re
import threading
from collections.abc import Iterator
from itertools import chain
from urllib.parse import quote, quote_plus

import httpx
from cachetools import LRUCache

MASK = "REDACTED"
_SECRET_NAME = re.compile(
    r"(?i)(?:^|[^a-z])(?:key|token|auth|sig|pass|pwd)$|api.?key|(?:access|auth|api|session|secret).?(?:token|key)"
    r"|secret|passw|authorization|signature|credential|cookie"
)
# What ordinary text may hold too, so that masking it would damage results: a short value, a word, or a number.
_ORDINARY = re.compile(r".{0,7}|(?:[A-Z]?[^\W\d_A-Z]{1,15}|[A-Z]{1,15})\d{0,4}|\d{1,11}")
_WORDS = re.compile(r"[^\W\d]+(?:[-. ][^\W\d]+)*")

_lock = threading.Lock()
_configured: LRUCache[str, None] = LRUCache(64)
_configured_spellings: tuple[str, ...] = ()
_in_use: dict[str, int] = {}


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter or field of this name holds a secret."""
    return bool(_SECRET_NAME.search(name))


@functools.lru_cache(1024)
def _spellings(secret: str) -> tuple[str, ...]:
    if _ORDINARY.fullmatch(secret):
        return ()
    escaped = quote(secret), quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/")
    return tuple({secret, *escaped, base64.b64encode(secret.encode()).decode()})


def remember(*secrets: str) -> None:
    """Mask these configured secrets from now on. Only the latest are kept, so a request is also `using` its own."""
    global _configured_spellings
    if not (maskable := dict.fromkeys(filter(_spellings, secrets))):
        return
    with _lock:
        _configured.update(maskable)
        _configured_spellings = tuple(chain.from_iterable(map(_spellings, _configured)))


@contextlib.contextmanager
def using(*secrets: str) -> Iterator[None]:
    """Mask these secrets while a request is under way and its reply is read. For the library's loop alone."""
    spellings = [spelling for secret in secrets for spelling in _spellings(secret)]
    for spelling in spellings:
        _in_use[spelling] = _in_use.get(spelling, 0) + 1
    try:
        yield
    finally:
        for spelling in spellings:
            _in_use[spelling] -= 1
            if not _in_use[spelling]:
                del _in_use[spelling]


def redact(text: str, *also: str) -> str:
    """Mask the secrets that are known. Those in `also` are masked even if they are ordinary words, as a log needs."""
    if found := [spelling for spelling in (*_configured_spellings, *_in_use) if spelling in text]:
        for spelling in sorted(found, key=len, reverse=True):
            text = text.replace(spelling, MASK)
    for secret in filter(None, also):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", MASK, text)
    return text


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True


def redact_logs(*loggers: str) -> None:
    """Mask secrets in what other libraries log about our requests."""
    for name in loggers:
        logging.getLogger(name).addFilter(_redact_record)


def basic_auth(url: httpx.URL) -> dict[str, str]:
    """The header for the credentials in a URL, if it has any."""
    pair = f"{url.username}:{url.password}".encode()
    return {"Authorization": f"Basic {base64.b64encode(pair).decode()}"} if url.userinfo else {}


def is_plain_words(secret: str) -> bool:
    """Whether a secret is made of plain words, as people's passwords often are. Masking it would damage pages."""
    return len(secret) < 24 and bool(_WORDS.fullmatch(secret))


def in_credentials(url: httpx.URL) -> list[str]:
    """The secret in a URL's credentials, unless it is made of plain words."""
    secret = url.password or url.username
    return [secret] if secret and not is_plain_words(secret) else []
