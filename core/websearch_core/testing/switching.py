"""Sends calls to a cassette while it is open. This is the one place where the library's environment is replaced."""

import contextlib
import contextvars
import inspect
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

import httpx

from ..runtime.context import Clock, Environment, Settings
from .cassette_transport import CassetteTransport
from .open_cassette import OpenCassette
from .replay_clock import ReplayClock

_lock = threading.Lock()
_open: list[OpenCassette] = []
_opened_here: contextvars.ContextVar[tuple[OpenCassette, ...]] = contextvars.ContextVar("opened_here", default=())
_patches = contextlib.ExitStack()


def current_cassette() -> OpenCassette | None:
    """The innermost that this thread or task opened. One that opened none, such as a pool's worker, gets the latest."""
    anywhere = _open.copy()
    return next(reversed([each for each in _opened_here.get() if each in anywhere] or anywhere), None)


def _environment() -> Environment:
    if not (cassette := current_cassette()):  # the last one has only just closed
        return Environment()
    clock = ReplayClock(skip_sleeps=not cassette.records)
    settings = Settings(memory=False)
    return Environment(CassetteTransport(cassette, clock), clock if cassette.replays else Clock(), settings)


@contextlib.contextmanager
def switched_to(cassette: Any) -> Iterator[None]:
    """Cassettes may close in any order, so the first one to open applies the patches and the last one removes them."""
    from ..net.connection import HttpxTransport

    opened = OpenCassette(cassette)
    with _lock:
        if not _open:
            _patches.enter_context(mock.patch.object(Environment, "current", staticmethod(_environment)))
            # We record our own requests. vcrpy's patch of httpx would store them again, and read each reply whole.
            send = inspect.unwrap(httpx.AsyncHTTPTransport.handle_async_request)
            _patches.enter_context(mock.patch.object(HttpxTransport, "handle_async_request", send))
        _opened_here.set((*(each for each in _opened_here.get() if each in _open), opened))
        _open.append(opened)
    try:
        yield
    finally:
        with _lock:
            _open.remove(opened)
            if not _open:
                _patches.close()


class VcrPatch:
    """An entry for `custom_patches` that tells us when a cassette opens and closes, for which vcrpy has no hook.

    vcrpy unpacks an entry into a target, an attribute and a class. On opening it sets the attribute to a subclass
    whose `cassette` is the open one, and on closing it deletes the attribute.
    """

    cassette: Any = None

    def __iter__(self) -> Iterator[object]:
        return iter((VcrPatch(), "opened", VcrPatch))  # a new target each time, since threads may share the settings

    @property
    def opened(self) -> None:
        return None

    @opened.setter
    def opened(self, subclass: type["VcrPatch"]) -> None:
        self._exit = contextlib.ExitStack()
        self._exit.enter_context(switched_to(subclass.cassette))
        # When cassettes close out of order, vcrpy leaves one's patches behind. In this mode they let requests through.
        self._exit.callback(setattr, subclass.cassette, "record_mode", "all")

    @opened.deleter
    def opened(self) -> None:
        self._exit.close()
