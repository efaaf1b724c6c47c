"""Every secret that this process has been given, so that none shows in any text that leaves it."""

import base64
import logging
import re
import threading
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

import httpx
from cachetools import LRUCache

MASK = "REDACTED"
_SECRET_NAME = re.compile(
    r"(?i)(?:^|[^a-z])(?:key|token|auth|sig|pass|pwd)$|api.?key|(?:access|auth|api|session|secret).?(?:token|key)"
    r"|secret|passw|authorization|signature|credential|cookie"
)
# A shorter value could be an ordinary word, and masking it would damage results.
_SHORTEST = 8
_known: LRUCache[str, tuple[str, ...]] = LRUCache(4096)  # bounded, since tokens that expire keep coming
_spellings: tuple[str, ...] = ()
_lock = threading.Lock()


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter or field of this name holds a secret."""
    return bool(_SECRET_NAME.search(name))


def _spell(secret: str) -> Iterator[str]:
    yield from (secret, quote(secret), quote(secret, safe=""), quote_plus(secret), secret.replace("/", "\\/"))
    yield base64.b64encode(secret.encode()).decode()


def remember(*secrets: str) -> None:
    global _spellings
    for secret in secrets:
        if len(secret) >= _SHORTEST and secret not in _spellings:
            with _lock:
                _known[secret] = tuple(_spell(secret))
                _spellings = tuple(sorted({s for known in _known.values() for s in known}, key=len, reverse=True))


def redact(text: str, *also: str) -> str:
    """Mask every remembered secret, and `also` where they stand as whole words, however short they are."""
    for spelling in _spellings:
        if spelling in text:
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
