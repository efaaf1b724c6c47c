"""How an attempt on a service can end."""

from typing import Literal

Outcome = Literal[
    "ok",
    "empty",
    "auth",
    "quota",
    "rate_limited",
    "blocked",
    "rejected",
    "unavailable",
    "unreachable",
    "bad_reply",
    "misconfigured",
    "timeout",
    "retired",
    "skipped",
    "cancelled",
]


class Failure(Exception):
    """A service did not answer. `detail` is in our own words, never the vendor's, since a model will read it."""

    def __init__(
        self, outcome: Outcome, detail: str = "", retry_after: float | None = None, permanent: bool = False
    ) -> None:
        """`retry_after` is the server's advice, in seconds. A `permanent` failure is not retried within the call."""
        super().__init__(outcome, detail)
        self.outcome, self.detail, self.retry_after, self.permanent = outcome, detail, retry_after, permanent
