"""Settings for vcrpy, `freeze_web`, and the one place where a cassette replaces the library's environment."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar
from unittest import mock

import httpx

from ..net import secrets
from ..runtime.clock import Clock
from ..runtime.context import Environment
from ..runtime.loop import LoopLocal
from .model_requests import without_our_tools
from .open_cassette import OpenCassette
from .replay_clock import ReplayClock
from .scrubbing import scrub_request, scrub_response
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
    added = {
        "before_record_request": (_without_our_tools, scrub_request),
        "before_record_response": (scrub_response,),
        "custom_patches": (_cassette_hook(),),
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
        with _using(cassette):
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

_lock = threading.RLock()  # a finalizer may take it again
_open: list[OpenCassette] = []
_opened_here: contextvars.ContextVar[tuple[OpenCassette, ...]] = contextvars.ContextVar("opened_here", default=())
_patches = contextlib.ExitStack()


def _current_cassette() -> OpenCassette | None:
    """The innermost that this thread or task opened. One that opened none, such as a pool's worker, gets the latest."""
    anywhere = _open.copy()
    return next(reversed([each for each in _opened_here.get() if each in anywhere] or anywhere), None)


class _RepeatableEnvironment(Environment):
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
    return _RepeatableEnvironment(CassetteTransport(cassette, clock), clock if cassette.replays else Clock(), misses)


@contextlib.contextmanager
def _using(cassette: Any) -> Iterator[None]:
    """Cassettes may close in any order, so the first one to open applies the patches and the last one removes them."""
    from ..net.connection import HttpxTransport

    opened = OpenCassette(cassette)
    with _lock:
        if not _open:
            _patches.enter_context(mock.patch.object(Environment, "current", staticmethod(_environment)))
            # We record our own requests. vcrpy's patch of httpx would store them again, and read each reply whole.
            send = inspect.unwrap(httpx.AsyncHTTPTransport.handle_async_request)
            _patches.enter_context(mock.patch.object(HttpxTransport, "handle_async_request", send))
        _opened_here.set((*_opened_here.get(), opened))
        _open.append(opened)
    try:
        yield
    finally:
        # Before 10, vcrpy leaves patches behind if cassettes close out of order. This mode lets requests through.
        cassette.record_mode = "all"
        with _lock:
            _open.remove(opened)
            _opened_here.set(tuple(each for each in _opened_here.get() if each in _open))
            if not _open:
                _patches.close()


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
        self._stack.enter_context(_using(holder.cassette))

    def _close(self) -> None:
        self._stack.close()

    opened = property(lambda _: None, _open, _close)


class _ContextWrapper:
    """From vcrpy 10 on, threads share one set of patches, and no hook sees a second thread's cassette open or close.

    There, vcrpy's context manager is wrapped instead, for as long as any settings or cassette hold this object.
    """

    alive: "weakref.WeakSet[_ContextWrapper]" = weakref.WeakSet()

    def __init__(self, context: Any) -> None:
        vcr_enter, vcr_exit = inspect.unwrap(context.__enter__), inspect.unwrap(context.__exit__)
        stacks: dict[object, contextlib.ExitStack] = {}

        @functools.wraps(vcr_enter)
        def enter(opening: object) -> Any:
            cassette = vcr_enter(opening)
            if any(isinstance(patch[0], _ContextWrapper) for patch in cassette.custom_patches):
                stacks.setdefault(opening, contextlib.ExitStack()).enter_context(_using(cassette))
            return cassette

        @functools.wraps(vcr_exit)
        def leave(closing: object, *error: object) -> Any:
            with stacks.pop(closing, contextlib.ExitStack()):
                return vcr_exit(closing, *error)

        def unwrap() -> None:
            with _lock:
                if context.__enter__ is enter:  # or else a newer wrapper has taken over
                    context.__enter__, context.__exit__ = vcr_enter, vcr_exit

        context.__enter__, context.__exit__ = enter, leave
        self.alive.add(self)
        weakref.finalize(self, unwrap)


def _cassette_hook() -> object:
    import vcr.cassette

    if int(vcr.__version__.partition(".")[0]) < 10:
        return _CassetteHook()
    with _lock:
        wrapper = next(iter(_ContextWrapper.alive), None) or _ContextWrapper(vcr.cassette.CassetteContextDecorator)
    return wrapper, "absent", None  # this only marks the cassette as ours: vcrpy skips a patch of a missing attribute
