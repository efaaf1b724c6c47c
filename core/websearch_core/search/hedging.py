"""When an engine counts as slow, and whether asking another as well can be afforded."""

from dataclasses import dataclass

from ..providers import Provider

FLOOR_SECONDS = 0.75
_SHARE = 0.1  # of searches
_START, _MOST_SAVED = 3.0, 20.0


@dataclass
class _Timing:
    """A moving mean and deviation, as TCP keeps for round trips. Early samples weigh more."""

    mean: float
    deviation: float
    samples: int = 0

    def add(self, seconds: float) -> None:
        self.samples += 1
        weight = max(1 / self.samples, 1 / 8)
        self.deviation += (
            (abs(seconds - self.mean) - self.deviation) * weight if self.samples > 1 else seconds / 4 - self.deviation
        )
        self.mean += (seconds - self.mean) * weight


class Hedger:
    """Learns each engine's usual time, and keeps the budget for hedges."""

    def __init__(self) -> None:
        self._timings: dict[str, _Timing] = {}
        self._saved = _START

    def _timing(self, engine: Provider) -> _Timing:
        if engine.name not in self._timings:
            self._timings[engine.name] = _Timing(engine.usual_seconds, engine.usual_seconds / 3)
        return self._timings[engine.name]

    def learn(self, engine: Provider, seconds: float) -> None:
        self._timing(engine).add(seconds)

    def knows(self, engine: Provider) -> bool:
        return self._timing(engine).samples > 0

    def delay(self, engine: Provider) -> float:
        """How long one request may take before it is well past the engine's usual time."""
        timing = self._timing(engine)
        return max(FLOOR_SECONDS, 2 * timing.mean, timing.mean + 4 * timing.deviation)

    def earn(self) -> None:
        self._saved = min(self._saved + _SHARE, _MOST_SAVED)

    def spend(self) -> bool:
        if affordable := self._saved >= 1:
            self._saved -= 1
        return affordable
