"""Decides when a page is worth reading: its text has stopped changing, and nothing that it waits for is due."""

import asyncio
import enum
from collections.abc import AsyncIterator

from .relay import Relay
from .tab import Activity, Tab

POLL_SECONDS = 0.02
#: How long a page must do nothing to count as settled: after new text, and after a reply that has brought none yet.
QUIET_AFTER_TEXT_SECONDS, QUIET_AFTER_REPLY_SECONDS = 0.04, 0.15
#: How long requests and timers that change no text are waited for, and a page that does nothing at all.
PATIENCE_SECONDS = 5.0
#: How long text may go on changing.
LONGEST_SECONDS = 10.0


class Moment(enum.Enum):
    """Why a page is read now."""

    SETTLED = enum.auto()
    STILL_LOADING = enum.auto()
    OUT_OF_TIME = enum.auto()


class _Progress:
    """When a page last did something, and whether its present text has been read."""

    def __init__(self, now: float) -> None:
        self._texts: set[float] = set()
        self._first_change = self._last_change = self.last_activity = now
        self._is_unread = False

    def observe(self, page: Activity, is_downloading: bool, now: float) -> Moment | None:
        if page.text not in self._texts:  # a carousel's slides are new only once
            if len(self._texts) < 2:  # the first text is the shell's
                self._first_change = now
            self._texts.add(page.text)
            self._last_change = self.last_activity = now
            self._is_unread = True
        moment = self._moment(page, is_downloading, now) if self._is_unread else None
        self._is_unread &= moment is None
        return moment

    def _moment(self, page: Activity, is_downloading: bool, now: float) -> Moment | None:
        if is_downloading and page.says_loading:
            return None
        pause = QUIET_AFTER_TEXT_SECONDS if self.last_activity == self._last_change else QUIET_AFTER_REPLY_SECONDS
        is_quiet = page.is_parsed and not is_downloading and now - self.last_activity >= pause
        if is_quiet and not page.expects_more:
            return Moment.SETTLED
        if now - self._last_change > PATIENCE_SECONDS or now - self._first_change > LONGEST_SECONDS:
            return Moment.SETTLED if is_quiet and not page.says_loading else Moment.STILL_LOADING
        return None


async def moments(tab: Tab, relay: Relay, end: float) -> AsyncIterator[Moment]:
    """Yields each time that the page rests with new text. Ends when it has long done nothing, or at `end`."""
    clock = asyncio.get_running_loop().time
    progress = _Progress(clock())
    while True:
        try:
            async with asyncio.timeout_at(end):
                await asyncio.sleep(POLL_SECONDS)
                page = await tab.activity()
        except TimeoutError:
            relay.raise_failure()
            yield Moment.OUT_OF_TIME
            return
        relay.raise_failure()
        if relay.file:
            yield Moment.SETTLED
            return
        now = clock()
        if relay.take_activity():
            progress.last_activity = now
        if page and (moment := progress.observe(page, relay.is_downloading, now)):
            yield moment
        elif now - progress.last_activity > PATIENCE_SECONDS:
            return
