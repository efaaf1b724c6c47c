"""Progress events. Those of a single fetch name the host alone, since a path or a query may hold a secret."""

import httpx

from ..errors import FetchError
from ..runtime.loop import Event


def _event(kind: str, url: httpx.URL, message: str, /, **details: object) -> Event:
    return {"type": kind, "host": url.host, **details, "message": message}


def fetching(url: httpx.URL) -> Event:
    return _event("fetching", url, f"Reading {url.host}")


def retry(url: httpx.URL) -> Event:
    return _event("retry", url, f"{url.host} is busy; trying again")


def fallback(url: httpx.URL, reader: str, after: str, reason: str) -> Event:
    return _event("fallback", url, f"{after}: {reason}; trying {reader}", reader=reader, after=after, outcome=reason)


def fetched(url: httpx.URL, reader: str, chars: int, cached: bool) -> Event:
    message = f"Read {chars:,} characters from {url.host}"
    return _event("fetched", url, message, reader=reader, total_chars=chars, cached=cached)


def crawled(link: str, pages: int, queued: int, failed: int) -> Event:
    message = f"{pages} read, {queued} queued, {failed} failed"
    return _event("crawled", httpx.URL(link), message, url=link, pages=pages, queued=queued, failed=failed)


def failed(url: httpx.URL, error: FetchError) -> Event:
    return _event("failed", url, f"Could not read {url.host} ({error.reason})", reason=error.reason)
