"""Readers that go ahead of the local one: their protocol, and asking them in turn."""

import asyncio
import logging
from collections.abc import Awaitable, Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

import httpx

from ..errors import FetchError
from ..net.secrets import redact
from ..net.tape import Tape
from ..runtime import loop
from ..services.service import Service
from ..text.clean import one_line, shorten
from .page import Page
from .policy import Policy
from .urls import parse_url, shown

log = logging.getLogger("websearch_core")


@runtime_checkable
class UrlFetcher(Protocol):
    """Reads a URL that has passed the policy. It may be sync or async, and raises to let the next reader try."""

    def fetch(self, url: str) -> Page | str | Awaitable[Page | str]:
        """The whole page as Markdown, or a `Page` with `url`, `title` and `content`."""
        ...


def reader_name(reader: UrlFetcher) -> str:
    return str(getattr(reader, "name", type(reader).__name__))


async def ask_readers(
    readers: Sequence[UrlFetcher], url: httpx.URL, policy: Policy, deadline: float
) -> tuple[Page | None, tuple[str, ...]]:
    """The first reader's page, if any gives one, and a note for each that failed."""
    notes: list[str] = []
    if not readers or url.userinfo:  # credentials are for the page's own origin alone
        return None, ()
    await policy.check_for_others(url)
    for reader in readers:
        if isinstance(reader, Service) and reader.at_vendor and await policy.is_internal(url):
            continue  # a vendor could not reach it, and should not learn of it
        try:
            page = await _ask(reader, url, deadline)
            final = parse_url(page.url)
        except FetchError as error:
            notes.append(f"The reader {reader_name(reader)} failed ({error}).")
            log.info("%s", notes[-1])
            continue
        policy.check(final)
        return replace(page, url=shown(final), reader=reader_name(reader)), tuple(notes)
    return None, tuple(notes)


async def _ask(reader: UrlFetcher, url: httpx.URL, deadline: float) -> Page:
    """A reader gets half of the time that is left, so that there is some for the next."""
    share = (deadline - asyncio.get_running_loop().time()) / 2
    try:
        async with asyncio.timeout(min(share, getattr(reader, "timeout", None) or share)):
            answer = await loop.call(reader.fetch, str(url))
    except TimeoutError:
        raise FetchError("no answer in time") from None
    except Exception as error:
        if Tape.is_miss(error):
            raise
        # Another exception's message may hold the reader's key.
        raise FetchError(
            redact(shorten(one_line(str(error)), 300)) if isinstance(error, FetchError) else type(error).__name__
        ) from None
    page = answer if isinstance(answer, Page) else Page(str(url), content=answer if isinstance(answer, str) else "")
    if not page.content.strip():
        raise FetchError("it returned no text")
    return page
