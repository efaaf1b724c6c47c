"""When an engine counts as slow, and whether asking another as well can be afforded."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from ..providers import Provider

_FLOOR_SECONDS = 0.4
_CROWD_SECONDS = 0.003  # added for each other request under way, since they all share one event loop
# The budget: each search earns a part of a hedge, and each hedge spends a whole one.
_SHARE, _START, _MOST_SAVED = 0.1, 3.0, 20.0


@dataclass
class _Timing:
    """A moving mean and deviation, as TCP keeps for round trips. Early samples weigh more."""

    mean: float
    deviation: float
    samples: int = 0
    #: How often in a row the engine was too slow to be waited for.
    losses: int = 0

    def add(self, seconds: float) -> None:
        self.samples, self.losses = self.samples + 1, 0
        # The first sample includes the time to connect, so the second replaces it.
        weight = 1 / min(max(self.samples - 1, 1), 20)
        gap = abs(seconds - self.mean) if self.samples > 1 else seconds / 2
        self.deviation += (gap - self.deviation) * weight
        self.mean += (seconds - self.mean) * weight


class Hedger:
    """Learns each engine's usual time, and keeps the budget for hedges."""

    def __init__(self) -> None:
        self._timings: dict[str, _Timing] = {}
        self._saved = _START
        self._under_way = 0

    def _timing(self, engine: Provider) -> _Timing:
        if engine.name not in self._timings:
            self._timings[engine.name] = _Timing(engine.usual_seconds, engine.usual_seconds / 4)
        return self._timings[engine.name]

    def learn(self, engine: Provider, seconds: float) -> None:
        self._timing(engine).add(seconds)

    def lost(self, engine: Provider) -> None:
        self._timing(engine).losses += 1

    @contextlib.contextmanager
    def request(self) -> Iterator[None]:
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def knows(self, engine: Provider) -> bool:
        return self._timing(engine).samples > 0

    def delay(self, engine: Provider) -> float:
        """How long one request may take before it is well past the engine's usual time."""
        timing = self._timing(engine)
        usual = max(1.5 * timing.mean, timing.mean + 5 * timing.deviation)
        if not timing.samples:  # the usual time is still a guess, so each lost hedge halves the wait
            usual /= 1 << min(timing.losses, 2)
        return max(usual, _FLOOR_SECONDS) + _CROWD_SECONDS * max(self._under_way - 1, 0)

    def earn(self) -> None:
        self._saved = min(self._saved + _SHARE, _MOST_SAVED)

    def spend(self) -> bool:
        if affordable := self._saved >= 1:
            self._saved -= 1
        return affordable
