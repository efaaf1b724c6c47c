"""The reader that runs a shell's scripts, and decides when the page has settled enough to be read."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator
from dataclasses import replace

import httpx

from ...errors import FetchError, NeedsJavaScript
from ...net.pool import FairSlots
from ...net.proxies import origin
from ...runtime.clock import queued
from ...runtime.loop import LoopLocal
from ..context import PageContext
from ..readers import BROWSER, Loaded, Shell, converted, unread
from ..urls import shown
from .chromium import Tab, chromium, find_executable
from .network import Relay

POLL_SECONDS = 0.02
#: How long a page must do nothing to count as settled: after new text, and after a reply that has brought none yet.
QUIET_AFTER_TEXT_SECONDS, QUIET_AFTER_REPLY_SECONDS = 0.04, 0.15
#: How long requests and timers that change no text are waited for, and a page that does nothing at all.
PATIENCE_SECONDS = 5.0
#: How long text may go on changing.
MAX_CHANGING_SECONDS = 10.0
_STILL_LOADING = "The page was still loading when it was read, so parts may be missing."
_OUT_OF_TIME = "The page was still loading when time ran out, so parts may be missing. A longer timeout may give them."
_tabs = LoopLocal(lambda: FairSlots(total=4, each=3))  # each may take 512 MB, and no site should get them all


class BrowserReader:
    """Renders a page after the local reader has found it to be a shell."""

    name = BROWSER

    def __init__(self, render: bool | os.PathLike[str]) -> None:
        self._executable = find_executable(None if isinstance(render, bool) else os.fspath(render))

    def accepts(self, url: httpx.URL, context: PageContext) -> bool:
        return isinstance(context.failure, NeedsJavaScript)

    async def read(self, url: httpx.URL, context: PageContext) -> Loaded:
        shell, sender = context.failure if isinstance(context.failure, Shell) else None, context.sender
        landed = httpx.URL(shell.download.url if shell else shown(url)).copy_with(fragment=url.fragment or None)
        async with contextlib.AsyncExitStack() as stack:
            async with context.clock.timeout_at(context.deadline):
                # The scripts of a public page get no way into the ranges that `allow_networks` admits.
                if not await sender.policy.is_internal(landed.copy_with(fragment=None), context):
                    context = replace(context, sender=replace(sender, policy=sender.policy.for_public_hosts()))
                with queued():
                    await stack.enter_async_context(_tabs.get().slot(origin(url)))
                    tab = await stack.enter_async_context(chromium(self._executable).tab())
            relay = stack.enter_context(contextlib.closing(Relay(tab, url, landed, context)))
            # In a task of its own, so that a replay sees work under way and skips no time while requests wait.
            page = await asyncio.create_task(_render(landed, tab, relay, context))
        page = replace(page, private=relay.is_private).noting(relay.note)
        return page.with_response(shell.visit) if shell else page


async def _render(url: httpx.URL, tab: Tab, relay: Relay, context: PageContext) -> Loaded:
    """The page at the first moment when it has settled and is no longer a shell."""
    # A browser runs in real time, whatever the call's clock does. The last part is kept for taking the text.
    clock = asyncio.get_running_loop().time
    end = clock() + context.time_left
    stop_waiting = end - min(context.time_left / 4, 1.5)
    async with asyncio.timeout_at(end):
        await tab.open(url, context.sender.user_agent)
    async for caveat in _times_to_read(tab, relay, stop_waiting):
        async with asyncio.timeout_at(end):
            download, note = (relay.file, "") if relay.file else await tab.snapshot(stop_waiting - clock())
        if download:
            context.sender.policy.check(httpx.URL(download.url))  # a script can change the address without a request
            with contextlib.suppress(NeedsJavaScript):
                page = await converted(unread(download, context.options, BROWSER), context)
                if page.document.text.strip() or page.conversion:
                    is_complete = page.document.complete and caveat != _OUT_OF_TIME
                    return replace(page, document=replace(page.document, complete=is_complete)).noting(note, caveat)
        if caveat == _OUT_OF_TIME:
            raise TimeoutError
    raise FetchError(f"The page's scripts ran, and showed no content. {relay.note}".strip(), "unreadable")


async def _times_to_read(tab: Tab, relay: Relay, end: float) -> AsyncIterator[str]:
    """Yields each time that the page rests with new text: a note if it has not finished loading, or else "".

    It ends at `end`, or when the page has long done nothing.
    """
    clock = asyncio.get_running_loop().time
    texts, is_unread = set[float](), False
    first_change = last_change = clock()
    while True:
        page = None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(end) as timeout:
                await asyncio.sleep(POLL_SECONDS)
                page = await tab.activity()
        if relay.fatal:
            raise relay.fatal
        if relay.file or timeout.expired():
            yield "" if relay.file else _OUT_OF_TIME
            return
        now = clock()
        if page and page.text not in texts:  # a carousel's slides are new only once
            first_change = now if len(texts) < 2 else first_change  # the first text is the shell's
            texts.add(page.text)
            last_change, is_unread = now, True
        idle = 0 if relay.under_way else now - max(last_change, relay.answered_at)
        if page and is_unread and not (relay.under_way and page.says_loading):
            pause = QUIET_AFTER_REPLY_SECONDS if relay.answered_at > last_change else QUIET_AFTER_TEXT_SECONDS
            is_quiet = page.is_parsed and idle >= pause
            is_late = now - last_change > PATIENCE_SECONDS or now - first_change > MAX_CHANGING_SECONDS
            if (is_settled := is_quiet and not page.expects_more) or is_late:
                is_unread = False
                yield "" if is_settled or (is_quiet and not page.says_loading) else _STILL_LOADING
                continue
        if idle > PATIENCE_SECONDS:
            return
