"""The one exception that reading a page raises."""

from typing import Any, Literal

from ..version import ARTIFACT_VERSION

Reason = Literal["invalid", "refused", "network", "timeout", "status", "too_large", "blocked", "unreadable"]


class FetchError(RuntimeError):
    """A page could not be read. `reason` gives the kind, and `retryable` whether trying again can help."""

    def __init__(self, message: str, reason: Reason = "network", retryable: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.retryable = retryable

    def to_artifact(self) -> dict[str, Any]:
        fields = {"error": str(self), "reason": self.reason, "retryable": self.retryable}
        return {"kind": "fetch", "type": "fetch_error", "version": ARTIFACT_VERSION, **fields}
