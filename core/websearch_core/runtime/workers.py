"""Worker processes, for all work whose cost a stranger's bytes decide. A thread could be neither stopped nor bounded.

A few jobs start at a time. One that turns out to be slow gives its slot to the next, so slow pages hold up no others.

`multiprocessing` will not do: it runs the user's `__main__` again, hands on the whole environment, and refuses to start
from a daemonic process.
"""

import asyncio
import atexit
import contextlib
import io
import os
import pickle
import queue
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, cast

from ..errors import FetchError
from .clock import acquired, queued
from .loop import LoopLocal, T

MEGABYTE = 1024 * 1024
CORES = min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, 4)
#: A job's memory cap is a base and a multiple of its input, up to a maximum.
_BASE_MEMORY, _MEMORY_PER_BYTE, _MAX_MEMORY = 400 * MEGABYTE, 40, 1024 * MEGABYTE
#: Once all workers together hold more, a slow job is stopped, and starts again when it has a core to itself.
_MAX_TOTAL_MEMORY = 2048 * MEGABYTE
#: A worker that still holds more after a job is ended, since allocators seldom give memory back.
_MAX_IDLE_MEMORY = 150 * MEGABYTE
_IDLE_SECONDS = 300  # longer than a model takes between two calls
_WATCH_SECONDS = 0.05
#: Measuring a worker costs as much as a small job, so after a quick one it is done only this often.
_JOBS_PER_MEASURE = 10
#: A job is slow once it has used this much processor time. Wall time would blame a job for a busy host.
_SLOW_SECONDS = 0.3
#: This many slow jobs run at full priority, so that a flood of new ones cannot starve them. Further ones run at a low
#: priority, so that a quick job still finds a core. Past the maximum, one is stopped and waits as for memory.
_FULL_PRIORITY_JOBS, _MAX_SLOW_JOBS = 8, 24
# What Python and its libraries need to start. Keys and all else in the environment stay with the parent.
_NEEDED_VARIABLE = re.compile(
    r"PATH|HOME|LANG|LC_[A-Z]+|TMPDIR|TEMP|TMP|SYSTEMROOT|WINDIR|APPDATA|(?:LD|DYLD|DYLD_FALLBACK)_LIBRARY_PATH"
    r"|PYTHON(?:HOME|USERBASE|NOUSERSITE|PYCACHEPREFIX|DONTWRITEBYTECODE)"
)
#: What it takes to convert and show an HTML page.
_PRELOADED = ("websearch_core.formats.html", "websearch_core.formats.webpage", "websearch_core.passages.window")

_Job = tuple[Callable[..., Any], tuple[Any, ...], int]  # a function, its arguments and its memory cap
_Ending = tuple[str, Any]  # how a job ended, and its value, its error or its traceback


class NoWorkers(FetchError):
    """This program has no Python to start."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The page needs a worker process, and none could be started: {cause}.", "unreadable")


class OutOfMemory(FetchError):
    """A job passed its cap. `step` is the `steps.step` that it was on, if any."""

    def __init__(self, max_memory: int, step: int | None) -> None:
        super().__init__(f"Reading the page takes more than {max_memory // MEGABYTE} MB of memory.", "too_large")
        self.step = step


async def in_worker(function: Callable[..., T], *args: Any, size: int = 0, thread_fallback: bool = True) -> T:
    """Run a function of this package in a worker process. Cancelling the call kills the process.

    Args:
        function: It and its arguments and result are pickled.
        size: The bytes of input, which set the job's memory cap.
        thread_fallback: Whether a thread will do in a program that cannot start workers, such as a frozen one.

    Raises `FetchError`: the function's own, or one for a worker that died or passed its cap.
    """
    job = function, args, min(_BASE_MEMORY + _MEMORY_PER_BYTE * size, _MAX_MEMORY)
    try:
        with await _quick_slots.get().take() as slot:
            ending, value = await _attempt(_take_worker(), job, slot)
        if ending == "preempted":
            async with acquired(_preempted_slots.get()):
                ending, value = await _attempt(_take_worker(), job, None)
    except NoWorkers:
        if not thread_fallback:
            raise
        return await in_thread(function, *args)
    if ending == "raised":
        raise value
    return cast(T, value)


async def in_thread(function: Callable[..., T], *args: Any) -> T:
    """Run a function that is sure to be quick on a thread, so that it does not hold up the loop."""
    slot = await _thread_slots.get().take()
    work = asyncio.get_running_loop().run_in_executor(None, function, *args)
    # A thread cannot be cancelled, so it keeps its slot until it ends. Its error is read here, or asyncio would warn.
    work.add_done_callback(lambda _: slot.close())
    work.add_done_callback(asyncio.Future.exception)
    return await asyncio.shield(work)


def warm_up() -> None:
    """Start the first worker now, so that it is ready once the page has been downloaded.

    Call it on the loop or on the main thread: Linux ends a worker together with the thread that started it.
    """
    if not _workers:
        with contextlib.suppress(FetchError):  # the first job will say why
            _idle.append(Worker(*_PRELOADED))


async def _attempt(worker: "Worker", job: _Job, slot: contextlib.ExitStack | None) -> _Ending:
    """Run a job. It ends as `returned`, `raised` or `preempted`, which one that holds no slot never is."""
    ending, is_new = "cancelled", not worker.has_started
    try:
        ending, value = await _watch(worker, job, slot)
    finally:
        worker.is_slow = False
        if is_kept := ending in ("returned", "raised") and len(_idle) <= CORES and worker.is_reusable():
            _idle.append(worker)
        else:
            worker.kill()
    if not is_kept:  # so that its memory is free before the next job starts
        await asyncio.to_thread(worker.process.wait)
    if ending == "out of memory":
        raise OutOfMemory(job[2], worker.reports.get("step"))
    if ending == "killed":
        raise FetchError("The worker process that was reading the page was killed.", "unreadable", retryable=True)
    if ending != "failed":
        return ending, value
    if not worker.has_started:
        raise NoWorkers("it ended at once")
    if not is_new:  # what an earlier job left behind may be to blame
        return await _attempt(Worker(), job, slot)
    raise FetchError("The reader failed on this page, which may be damaged.", "unreadable") from RuntimeError(value)


async def _watch(worker: "Worker", job: _Job, slot: contextlib.ExitStack | None) -> _Ending:
    """Wait for the job to end, and hold it to its memory cap meanwhile."""
    reply, idle_memory, began = asyncio.wrap_future(worker.submit(job)), worker.memory, None
    reply.add_done_callback(asyncio.Future.exception)  # it may be left unread
    while not (await asyncio.wait([reply], timeout=_WATCH_SECONDS))[0]:
        if not worker.has_started:  # its start-up is not the job's time
            continue
        worker.unmeasured_jobs = _JOBS_PER_MEASURE  # a job that takes this long is measured at its end too
        seconds = worker.measure()
        began = seconds if began is None else began
        if worker.memory - idle_memory > job[2]:
            return "out of memory", None
        if slot and seconds - began > _SLOW_SECONDS:
            slot.close()
            if not _has_room_for_slow_job(worker):
                return "preempted", None
    return reply.result()


def _has_room_for_slow_job(worker: "Worker") -> bool:
    """Whether the worker's job may go on. The first time, it is counted as slow and given its priority."""
    workers = tuple(_workers)
    if not worker.is_slow:
        if len(slow := [each for each in workers if each.is_slow]) >= _MAX_SLOW_JOBS:
            return False
        worker.is_slow = True
        if sum(not each.has_low_priority for each in slow) >= _FULL_PRIORITY_JOBS:
            worker.lower_priority()
    return sum(each.memory for each in workers) <= _MAX_TOTAL_MEMORY


class _Slots:
    """A semaphore that serves the oldest and the newest waiter by turns, so a new job need not wait out a flood."""

    def __init__(self, count: int) -> None:
        self._free, self._oldest_next = count, False
        self._waiters: deque[asyncio.Future[None]] = deque()

    async def take(self) -> contextlib.ExitStack:
        """Wait for a slot. Closing the result gives it back."""
        if self._free:
            self._free -= 1
        else:
            self._waiters.append(turn := asyncio.get_running_loop().create_future())
            try:
                with queued():
                    await turn
            except asyncio.CancelledError:
                if not turn.cancelled():  # its turn came just before the cancellation
                    self._release()
                raise
        slot = contextlib.ExitStack()
        slot.callback(self._release)
        return slot

    def _release(self) -> None:
        self._oldest_next = not self._oldest_next
        while self._waiters:
            if not (turn := self._waiters.popleft() if self._oldest_next else self._waiters.pop()).cancelled():
                turn.set_result(None)
                return
        self._free += 1


class Worker:
    """A child process that runs `worker_main.py`, and the thread that talks to it, since Windows cannot poll a pipe."""

    def __init__(self, *preload: str) -> None:
        try:
            self.process = subprocess.Popen(
                [_python(), "-P", os.path.join(os.path.dirname(__file__), "worker_main.py"), *preload],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={name: value for name, value in os.environ.items() if _NEEDED_VARIABLE.fullmatch(name)},
                process_group=0,  # Ctrl-C is for the parent to handle
            )
        except (FileNotFoundError, PermissionError) as error:
            raise NoWorkers(str(error)) from None
        except OSError as error:  # no file descriptor, memory or process is left for now
            raise FetchError(f"No worker process could be started: {error}.", "unreadable", retryable=True) from None
        self._input = io.BufferedWriter(cast(io.FileIO, self.process.stdin))
        self._output = io.BufferedReader(cast(io.FileIO, self.process.stdout))
        self._jobs: queue.SimpleQueue[tuple[_Job, Future[_Ending]] | None] = queue.SimpleQueue()
        #: The `step` that its job is on, and the id of a `child` process that the job has started.
        self.reports: dict[str, int | None] = {}
        self.has_started = self.is_slow = self.has_low_priority = False
        self.memory = self.unmeasured_jobs = 0
        _workers.add(self)
        threading.Thread(target=self._serve, name="websearch-worker", daemon=True).start()

    def submit(self, job: _Job) -> Future[_Ending]:
        self.reports.clear()
        self.unmeasured_jobs += 1
        self._jobs.put((job, reply := Future[_Ending]()))
        return reply

    def _serve(self) -> None:
        with contextlib.suppress(OSError):  # its first job finds out that it has ended
            self._send([os.path.abspath(folder) for folder in sys.path])
        while submitted := self._next_job():
            job, reply = submitted
            try:
                reply.set_result(self._exchange(*job))
            except Exception as error:  # such as an argument that cannot be pickled
                reply.set_exception(error)
            del submitted, job, reply  # or an idle worker would keep its last page in memory
        self.process.wait()
        self.disown()

    def _next_job(self) -> tuple[_Job, Future[_Ending]] | None:
        """None once the worker has been killed, which it is after `_IDLE_SECONDS` with no job."""
        with contextlib.suppress(queue.Empty):
            return self._jobs.get(timeout=_IDLE_SECONDS)
        with contextlib.suppress(ValueError):  # it has just been taken for a job
            _idle.remove(self)
            self.kill()
        return self._jobs.get()

    def _exchange(self, function: Callable[..., Any], args: tuple[Any, ...], max_memory: int) -> _Ending:
        call = pickle.dumps((function, args))
        try:
            self._send((call, max_memory))
            while True:
                kind, value = pickle.load(self._output)
                self.has_started = True
                if isinstance(value, bytes):  # the job's end; any other message is a report
                    return kind, pickle.loads(value)
                self.reports[kind] = value
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                if -self.process.wait(1) in (signal.SIGTERM, getattr(signal, "SIGKILL", None)):
                    return "killed", None
            return "failed", "The worker process ended without a reply."

    def _send(self, message: object) -> None:
        pickle.dump(message, self._input)
        self._input.flush()

    def measure(self) -> float:
        """Note the resident bytes in `memory`, and return the processor seconds. Its job's child process counts."""
        import psutil  # slow to import, and a quick job never needs it

        with contextlib.suppress(psutil.Error, OSError):
            family = [psutil.Process(pid) for pid in (self.process.pid, self.reports.get("child")) if pid]
            if sys.platform == "win32":  # a virtual environment's Python is a launcher, with the real one as its child
                family += family[0].children()
            self.memory = sum(each.memory_info().rss for each in family)
            return sum(sum(each.cpu_times()[:2]) for each in family)
        return 0

    def is_reusable(self) -> bool:
        if self.unmeasured_jobs >= _JOBS_PER_MEASURE:
            self.unmeasured_jobs = 0
            self.measure()
        return self.memory < _MAX_IDLE_MEMORY and not self.has_low_priority

    def lower_priority(self) -> None:
        if sys.platform != "win32":
            self.has_low_priority = True  # for good, since only root may raise it again
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PGRP, self.process.pid, os.nice(0) + 10)

    def kill(self) -> None:
        """Its thread then waits for the process to end, and closes the pipes."""
        _workers.discard(self)
        if (child := self.reports.get("child")) and self.process.poll() is None:
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGTERM)
        self.process.kill()
        self._jobs.put(None)

    def disown(self) -> None:
        """Close our pipes. The raw files take no lock, which another thread may have held at a fork."""
        self.process.poll()  # in a forked child, this learns that there is nothing to wait for
        self._input.raw.close()
        self._output.raw.close()


def _python() -> str:
    """The interpreter to start. That of a frozen or embedding program, such as uWSGI, would start the program again."""
    if getattr(sys, "frozen", False):
        raise NoWorkers("a frozen program has no Python to start")
    spawn = sys.modules.get("multiprocessing.spawn")  # `set_executable` would have imported it
    path = os.fsdecode((spawn.get_executable() if spawn else sys.executable) or "")
    if path == (sys.executable or "") and not re.search("(?i)python|pypy", os.path.basename(path)):
        raise NoWorkers("sys.executable is not Python; name one with multiprocessing.set_executable")
    return path


_quick_slots = LoopLocal(lambda: _Slots(CORES + 1))
_preempted_slots = LoopLocal(lambda: asyncio.Semaphore(CORES))
_thread_slots = LoopLocal(lambda: _Slots(3))  # they share the interpreter's lock with the loop, so more would slow it
_workers: set[Worker] = set()
_idle: list[Worker] = []


def _take_worker() -> Worker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.kill()
        return worker
    return Worker()


@atexit.register
def _end_workers() -> None:
    for worker in tuple(_workers):
        worker.kill()
        worker.process.wait()


def _forget_workers() -> None:
    """After a fork, the workers still belong to the parent."""
    while _workers:
        _workers.pop().disown()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_workers)
