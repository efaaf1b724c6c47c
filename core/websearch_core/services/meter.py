"""Measuring one attempt on a service."""

from collections.abc import Callable

from ..runtime.context import Clock
from .messages import Reply
from .usage import Usage


class Meter:
    """Counts an attempt's requests and credits, and times the service as a stopwatch would."""

    def __init__(self, clock: Clock, usage: Callable[[Reply], Usage] = lambda _: Usage()) -> None:
        self._clock, self._usage = clock, usage
        self.started = clock.now()
        self.requests = 0
        self.credits: float | None = None
        self.request_id = ""
        self._waited = 0.0
        self._running_since: float | None = None
        self._assumed = False

    @property
    def waited(self) -> float:
        """How long the service has taken over the current query. Time in our own queues is left out."""
        return self._waited + (0 if self._running_since is None else self._clock.now() - self._running_since)

    def pause(self) -> None:
        self._waited, self._running_since = self.waited, None

    def reset(self) -> None:
        self._waited, self._running_since = 0.0, None

    def asked(self) -> None:
        """A query has gone to an adapter. Assume one request, since the adapter may send by means of its own."""
        self._assumed = True
        self.sent()

    def queued(self) -> None:
        """A request waits in our transport. `sent` will count it, so the assumed one is taken back."""
        self.requests, self._assumed = self.requests - self._assumed, False
        self.pause()

    def sent(self) -> None:
        self.requests += 1
        self._waited, self._running_since = self.waited, self._clock.now()

    def received(self, reply: Reply) -> None:
        credits, request_id = self._usage(reply)
        self.credits = self.credits if credits is None else (self.credits or 0) + credits
        self.request_id = request_id or self.request_id
