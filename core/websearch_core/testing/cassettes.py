"""Settings for vcrpy, `freeze_web`, and the one place where a cassette replaces the library's environment."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import os
import threading
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from unittest import mock

import httpx

from ..net import secrets
from ..runtime.clock import Clock
from ..runtime.context import Environment
from ..runtime.loop import LoopLocal
from .open_cassette import OpenCassette
from .replay_clock import ReplayClock
from .scrubbing import scrub_request, scrub_response, without_our_tools
from .transport import CassetteTransport

T = TypeVar("T")
_MATCH_ON = ("method", "scheme", "host", "port", "path", "query", "body")


def vcr_config(**overrides: Any) -> dict[str, Any]:
    """Return the settings for `vcr.use_cassette`, `vcr.VCR` or pytest-recording's `vcr_config` fixture.

    While such a cassette is open, each call runs as it would on a new client. Secrets are not stored.

    Args:
        **overrides: Any setting of vcrpy. Hooks and patches are added to ours.
    """
    _mask_vcr_logs()
    with _lock:
        hook = _cassette_hook()
    added = {
        "before_record_request": (_without_our_tools, scrub_request),
        "before_record_response": (scrub_response,),
        "custom_patches": (hook,),
    }
    config: dict[str, Any] = {"match_on": _MATCH_ON, "decode_compressed_response": True, **overrides}
    for name, ours in added.items():
        theirs = overrides.get(name) or ()
        config[name] = (*([theirs] if callable(theirs) else theirs), *ours)
    return config


@contextlib.contextmanager
def freeze_web(path: str | os.PathLike[str]) -> Iterator[None]:
    """In a `with` block, replay known searches and pages and record new ones, while the model runs live. Needs vcrpy.

    Args:
        path: The cassette, which is written when the block ends.
    """
    from vcr import matchers
    from vcr.cassette import Cassette
    from vcr.persisters.filesystem import FilesystemPersister
    from vcr.serializers import yamlserializer

    _mask_vcr_logs()
    cassette = Cassette.load(
        path=path,
        record_mode="new_episodes",
        match_on=[getattr(matchers, name) for name in _MATCH_ON],
        before_record_request=scrub_request,
        before_record_response=scrub_response,
        allow_playback_repeats=True,
    )
    try:
        with _switched_to(cassette):
            yield
    finally:
        if cassette.dirty:
            entries = {"requests": cassette.requests, "responses": cassette.responses}
            FilesystemPersister.save_cassette(path, entries, yamlserializer)


def _mask_vcr_logs() -> None:
    secrets.redact_logs("vcr.request", "vcr.stubs.httpx_stubs")  # these log each URL before it is scrubbed


def _without_our_tools(request: Any) -> Any:
    cassette = _current_cassette()
    return without_our_tools(request, cassette.tool_names if cassette else set())


# While a cassette is open, `Environment.current` gives an environment that records and replays.

_lock = threading.Lock()
_open: list[OpenCassette] = []
_opened_here: contextvars.ContextVar[tuple[OpenCassette, ...]] = contextvars.ContextVar("opened_here", default=())
_patches = contextlib.ExitStack()


def _current_cassette() -> OpenCassette | None:
    """The innermost that this thread or task opened. One that opened none, such as a pool's worker, gets the latest."""
    anywhere = _open.copy()
    return next(reversed([each for each in _opened_here.get() if each in anywhere] or anywhere), None)


class _Repeatable(Environment):
    """Under a cassette, a call makes the same decisions whatever ran before it, and whichever reply comes first."""

    def shared(self, state: LoopLocal[T]) -> None:
        return None

    def jitter(self, seconds: float) -> float:
        return 0

    async def first_done(self, tasks: Sequence["asyncio.Task[T]"]) -> "asyncio.Task[T]":
        return await super().first_done(tasks[:1])


def _environment() -> Environment:
    from vcr.errors import CannotOverwriteExistingCassetteException, UnhandledHTTPRequestError

    if not (cassette := _current_cassette()):  # the last one has only just closed
        return Environment()
    clock = ReplayClock(skip_sleeps=not cassette.records)
    # A test that sends an unrecorded request has to fail, not fall back.
    misses = CannotOverwriteExistingCassetteException, UnhandledHTTPRequestError
    return _Repeatable(CassetteTransport(cassette, clock), clock if cassette.replays else Clock(), misses)


@contextlib.contextmanager
def _switched_to(cassette: Any) -> Iterator[None]:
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


@contextlib.contextmanager
def _following(cassette: Any) -> Iterator[None]:
    try:
        with _switched_to(cassette):
            yield
    finally:
        # Before 10, vcrpy leaves patches behind if cassettes close out of order. This mode lets requests through.
        cassette.record_mode = "all"


class _CassetteHook:
    """An entry of vcrpy's `custom_patches`, which tells us when a cassette opens and closes.

    vcrpy unpacks it into a target, an attribute and a class. While the cassette is open, it sets the attribute to a
    subclass that holds the cassette. Each cassette gets a target of its own, so that they can close in any order.
    """

    cassette: Any = None

    def __iter__(self) -> Iterator[object]:
        return iter((_CassetteHook(), "opened", _CassetteHook))

    def _open(self, holder: type["_CassetteHook"]) -> None:
        self._stack = contextlib.ExitStack()
        self._stack.enter_context(_following(holder.cassette))

    def _close(self) -> None:
        self._stack.close()

    opened = property(lambda _: None, _open, _close)


@functools.cache
def _cassette_hook() -> object:
    """From vcrpy 10 on, threads share one set of patches, and no hook sees a second thread's cassette open or close.

    There, vcrpy's context manager is wrapped instead, and the entry only marks a cassette as ours.
    """
    import vcr
    from vcr.cassette import CassetteContextDecorator

    if int(vcr.__version__.partition(".")[0]) < 10:
        return _CassetteHook()
    mark = (Environment, "absent", None)  # vcrpy skips a patch of an attribute that does not exist
    vcr_enter, vcr_exit = CassetteContextDecorator.__enter__, CassetteContextDecorator.__exit__
    stacks: dict[object, contextlib.ExitStack] = {}

    def enter(context: object) -> Any:
        cassette = vcr_enter(context)
        if mark in cassette.custom_patches:
            stacks.setdefault(context, contextlib.ExitStack()).enter_context(_following(cassette))
        return cassette

    def leave(context: object, *error: object) -> Any:
        with stacks.pop(context, contextlib.ExitStack()):
            return vcr_exit(context, *error)

    CassetteContextDecorator.__enter__, CassetteContextDecorator.__exit__ = enter, leave
    return mark
