"""Lets a job in a worker process say which step it is on, so that it can be run again without one that is too large."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: In a worker process, one of these tells the parent. None stands for the time between steps.
listeners: list[Callable[[int | None], None]] = []


@contextmanager
def step(number: int) -> Iterator[None]:
    """A part of the job that could be left out. One that raises is never reported as ended."""
    for listener in listeners:
        listener(number)
    yield
    for listener in listeners:
        listener(None)
