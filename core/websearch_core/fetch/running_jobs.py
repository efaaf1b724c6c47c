"""The few jobs that a loader or a crawl has under way."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(eq=False)
class _Entry(Generic[Job, Result]):
    job: Job
    task: "asyncio.Task[Result] | None" = None


class RunningJobs(Generic[Job, Result]):
    """Runs jobs side by side until their results are taken. Those that `stop` ends start again at the next `take`."""

    def __init__(self, run: Callable[[Job], Coroutine[Any, Any, Result]]) -> None:
        self._run = run
        self._entries: list[_Entry[Job, Result]] = []

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Job]:
        return (entry.job for entry in self._entries)

    def add(self, job: Job) -> None:
        self._entries.append(_Entry(job))

    async def take(self, in_order: bool) -> tuple[Job, Result]:
        """The oldest job and its result, or else whichever ends first."""
        tasks = {self._task(entry): entry for entry in self._entries}
        wanted = list(tasks)[:1] if in_order else list(tasks)
        if not any(task.done() for task in wanted):
            await asyncio.wait(wanted, return_when=asyncio.FIRST_COMPLETED)
        task = next(task for task in wanted if task.done())
        self._entries.remove(tasks[task])
        return tasks[task].job, task.result()

    def _task(self, entry: _Entry[Job, Result]) -> "asyncio.Task[Result]":
        if entry.task is None:
            entry.task = asyncio.create_task(self._run(entry.job))
            entry.task.add_done_callback(lambda task: task.cancelled() or task.exception())  # it may never be taken
        return entry.task

    def stop(self) -> None:
        for entry in self._entries:
            if entry.task and entry.task.cancel():
                entry.task = None
