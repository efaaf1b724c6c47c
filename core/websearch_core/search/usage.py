"""What a client has spent on each engine."""

from dataclasses import dataclass
from typing import Literal

from ..services.meter import Meter

#: Why an attempt was made: in its turn, beside a slow one, or to learn whether a paused engine is back.
Role = Literal["search", "hedge", "probe"]


@dataclass(frozen=True)
class EngineUsage:
    """One engine's totals. `hedges` and `probes` say how many of the `requests` were sent for those reasons."""

    requests: int = 0
    hedges: int = 0
    probes: int = 0
    credits: float | None = None  # None until the vendor reports any


class Totals(dict[str, EngineUsage]):
    """Usage by engine name. Entries are replaced whole, so that any thread can read them."""

    def add(self, engine: str, role: Role, meter: Meter) -> None:
        if meter.requests:
            old = self.get(engine, EngineUsage())
            self[engine] = EngineUsage(
                old.requests + meter.requests,
                old.hedges + meter.requests * (role == "hedge"),
                old.probes + meter.requests * (role == "probe"),
                old.credits if meter.credits is None else (old.credits or 0) + meter.credits,
            )
