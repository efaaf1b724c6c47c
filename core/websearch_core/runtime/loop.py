"""The one event loop that does all the work, and how sync and async callers hand a job to it."""

import asyncio
import concurrent.futures
import contextlib
import contextvars
import inspect
import os
import queue
import selectors
import sys
import threading
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar


def keep_loop_to_this_greenlet() -> None:
    """Python notes one running loop for each real thread. Swap that note whenever this greenlet is entered or left.

    Otherwise the rest of the program would take our loop for its own, and `asyncio.run` would refuse to start.
    """
    import greenlet

    ours = greenlet.getcurrent()
    saved: tuple[asyncio.AbstractEventLoop | None, Any] = (None, (None, None))

    def swap() -> None:
        nonlocal saved
        (loop, hooks), saved = saved, (asyncio._get_running_loop(), sys.get_asyncgen_hooks())
        asyncio._set_running_loop(loop)
        sys.set_asyncgen_hooks(*hooks)

    def on_switch(event: Any, greenlets: Any) -> None:
        if ours in greenlets:
            swap()
        if earlier_tracer:
            earlier_tracer(event, greenlets)

    swap()
    earlier_tracer = greenlet.settrace(on_switch)


T = TypeVar("T")
Event = dict[str, Any]
Emit = Callable[[Event], None]
Listener = Callable[[Event], Any]
Job = Callable[[Emit], Coroutine[Any, Any, T]]
THREAD_NAME = "websearch-loop"


class _Loop(asyncio.SelectorEventLoop):
    """An event loop with a daemon thread to run it."""

    _closed = True  # for the finalizer, if no selector could be opened

    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        super().__init__(self.selector)
        self.thread = threading.Thread(target=self._run, name=THREAD_NAME, daemon=True)

    def _run(self) -> None:
        if (monkey := sys.modules.get("gevent.monkey")) and monkey.is_module_patched("threading"):
            keep_loop_to_this_greenlet()
        self.run_forever()

    def run_in_executor(self, executor: Any, func: Callable[..., T], *args: Any) -> "asyncio.Future[T]":  # type: ignore[override]
        """Use daemon threads: Python joins a thread pool at exit, so one stuck DNS lookup would hold the process."""
        future: concurrent.futures.Future[T] = concurrent.futures.Future()

        def work() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(func(*args))
                except BaseException as error:
                    future.set_exception(error)

        threading.Thread(target=work, name="websearch-worker", daemon=True).start()
        return asyncio.wrap_future(future, loop=self)


_lock = threading.Lock()
_loop: _Loop | None = None
_inherited: list[_Loop] = []
_background: set["asyncio.Task[Any]"] = set()


def _get_loop() -> _Loop:
    global _loop
    with _lock:
        if _loop is None:
            _loop = _Loop()
            _loop.thread.start()
        return _loop


def _after_fork() -> None:
    global _lock, _loop
    if _loop is not None:
        # The child shares the parent's selector and sockets. It must neither use them nor let finalizers end them.
        with contextlib.suppress(OSError):
            _loop.selector.close()
        _inherited.append(_loop)
    _lock, _loop = threading.Lock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class _SubmittedJob(Generic[T]):
    """A job on its way to the loop. `send` gets each of its events, and None once it has ended."""

    _value: T

    def __init__(self, job: Job[T], send: Callable[[Event | None], None], with_events: bool) -> None:
        self._loop = _get_loop()
        self._error: BaseException | None = None
        self._task: asyncio.Task[None] | None = None
        self._ended = False
        self._loop.call_soon_threadsafe(self._start, job, send, with_events)

    def _start(self, *work: Any) -> None:
        self._task = self._loop.create_task(self._work(*work))

    async def _work(self, job: Job[T], send: Callable[[Event | None], None], with_events: bool) -> None:
        try:
            self._value = await job(send if with_events else lambda _: None)
        except BaseException as error:  # even SystemExit belongs to the caller, and must not stop the loop
            self._error = error
        self._ended = True
        send(None)

    def result(self) -> T:
        if self._error is not None:
            raise self._error
        return self._value

    def cancel_if_running(self) -> None:
        if not self._ended:
            self._loop.call_soon_threadsafe(lambda: self._task and self._task.cancel())


def run(job: Job[T], on_event: Listener | None = None) -> T:
    """Run `job` on the loop and wait for it. Its events reach `on_event` on the calling thread."""
    if _loop and threading.current_thread() is _loop.thread:
        raise RuntimeError("A blocking call cannot be made from an engine or an async reader; await the async one.")
    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    submitted = _SubmittedJob(job, events.put, on_event is not None)
    try:
        while (event := events.get()) is not None and on_event is not None:
            on_event(event)
        return submitted.result()
    finally:
        submitted.cancel_if_running()


async def arun(job: Job[T], on_event: Listener | None = None) -> T:
    """Like `run`, from any event loop. `on_event` may be async, and cancelling the caller cancels the job."""
    caller = asyncio.get_running_loop()
    events: asyncio.Queue[Event | None] = asyncio.Queue()

    def send(event: Event | None) -> None:
        with contextlib.suppress(RuntimeError):  # the caller's loop has closed
            caller.call_soon_threadsafe(events.put_nowait, event)

    submitted = _SubmittedJob(job, send, on_event is not None)
    try:
        while (event := await events.get()) is not None and on_event is not None:
            if inspect.isawaitable(result := on_event(event)):
                await result
        return submitted.result()
    finally:
        submitted.cancel_if_running()


def spawn(work: Coroutine[Any, Any, T], context: contextvars.Context | None = None) -> "asyncio.Task[T]":
    """Start work that nobody waits for, and keep it from being garbage-collected."""
    task = asyncio.create_task(work, context=context)
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task


def detach(work: Coroutine[Any, Any, T]) -> "asyncio.Task[T]":
    """Like `spawn`, without the caller's context variables, and with no warning if nobody reads its error."""
    task = spawn(work, contextvars.Context())
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    return task


async def call(function: Callable[..., Any], *args: Any) -> Any:
    """Call a user's function, sync or async, without blocking the loop."""
    result = function(*args) if inspect.iscoroutinefunction(function) else await asyncio.to_thread(function, *args)
    return await result if inspect.isawaitable(result) else result


class LoopLocal(Generic[T]):
    """State that belongs to the loop. It is made at first use, and afresh after a fork, a copy or a pickle."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._made: dict[asyncio.AbstractEventLoop, T] = {}

    def get(self) -> T:
        loop = asyncio.get_running_loop()
        if loop not in self._made:
            self._made[loop] = self._make()
        return self._made[loop]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._make,)


class _SharedWork(Generic[T]):
    """A running job, its events so far, and the callers that wait for it."""

    def __init__(self, job: Job[T]) -> None:
        events, callers = list[Event](), list[Emit]()

        def emit(event: Event) -> None:  # not a method, or whoever keeps it would keep the task's result alive
            events.append(event)
            for caller in callers:
                caller(dict(event))

        self.events, self.callers, self.task = events, callers, asyncio.create_task(job(emit))


class SingleFlight(Generic[T]):
    """Runs at most one job for each key at a time, and gives its result to all who asked."""

    def __init__(self) -> None:
        self._running: dict[Hashable, _SharedWork[T]] = {}

    async def share(self, key: Hashable, job: Job[T], emit: Emit, try_alone: Callable[[Exception], bool]) -> T:
        """Every caller gets every event. The work is cancelled only when its last caller has left.

        Shared work ends by its first caller's deadline. A later caller runs its own job if `try_alone` says so.
        """
        work = self._running.get(key)
        if work is None or work.task.done():
            work = self._running[key] = _SharedWork(job)
            return await self._join(key, work, emit)
        try:
            return await self._join(key, work, emit)
        except Exception as error:
            if not try_alone(error):
                raise
        return await job(emit)

    async def _join(self, key: Hashable, work: _SharedWork[T], emit: Emit) -> T:
        for event in work.events:
            emit(dict(event))
        work.callers.append(emit)
        try:
            return await asyncio.shield(work.task)
        finally:
            work.callers.remove(emit)
            if not work.callers:
                work.task.cancel()
                if self._running.get(key) is work:
                    del self._running[key]
