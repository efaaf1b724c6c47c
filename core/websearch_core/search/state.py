"""What all of a client's searches share."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from ..runtime.loop import SingleFlight
from ..store import Store, within
from .circuit_breaker import CircuitBreaker
from .rate_limits import RateLimiter
from .results import EngineUsage, SearchResponse

#: Why an attempt is made: in its turn, beside a slow one, or to learn whether a paused engine is back.
Role = Literal["search", "hedge", "probe"]


@dataclass
class HedgeBudget:
    """A token bucket that holds hedges to a tenth of the searches, so that they cannot swell an overload."""

    tokens: float = 3.0

    def earn(self) -> None:
        self.tokens = min(self.tokens + 0.1, 20.0)

    def spend(self) -> bool:
        if affordable := self.tokens >= 1:
            self.tokens -= 1
        return affordable


@dataclass(frozen=True)
class SearchState:
    """The cache, pauses and limits. Only `usage` is read off the loop thread, so its entries are replaced whole."""

    store: Store
    breaker: CircuitBreaker
    limiter: RateLimiter
    usage: dict[str, EngineUsage]
    hedges: HedgeBudget = field(default_factory=HedgeBudget)
    single_flight: SingleFlight[SearchResponse] = field(default_factory=SingleFlight)

    def within(self, timeout: float) -> Self:
        """The state as a call with this timeout uses it: a short call waits less for a shared store."""
        if (store := within(self.store, timeout)) is self.store:
            return self
        breaker, limiter = replace(self.breaker, store=store), replace(self.limiter, store=store)
        return replace(self, store=store, breaker=breaker, limiter=limiter)

    def bill(self, engine: str, role: Role, requests: int, credits: float | None) -> None:
        old = self.usage.get(engine) or EngineUsage()
        self.usage[engine] = EngineUsage(
            old.requests + requests,
            old.hedges + requests * (role == "hedge"),
            old.probes + requests * (role == "probe"),
            old.credits if credits is None else (old.credits or 0) + credits,
        )
