"""The errors that reading a page raises."""

from collections.abc import Sequence
from typing import Any, Literal

from .version import ARTIFACT_VERSION

Reason = Literal["invalid", "refused", "network", "timeout", "status", "too_large", "blocked", "unreadable"]


class FetchError(RuntimeError):
    """A page could not be read.

    Attributes:
        reason: `invalid`, `refused`, `network`, `timeout`, `status`, `too_large`, `blocked` or `unreadable`.
        retryable: Whether trying again can help.
        status: The site's HTTP status, if that was the cause.
        suggestions: For a missing page, the nearest addresses that are known.
    """

    def __init__(
        self,
        message: str,
        reason: Reason = "network",
        retryable: bool = False,
        *,
        status: int | None = None,
        suggestions: Sequence[str] = (),
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.retryable = retryable
        self.status = status
        self.suggestions = tuple(suggestions)

    def to_artifact(self) -> dict[str, Any]:
        fields = {"error": str(self), "reason": self.reason, "retryable": self.retryable}
        if self.suggestions:
            fields["suggestions"] = list(self.suggestions)
        return {"kind": "fetch", "type": "fetch_error", "version": ARTIFACT_VERSION, **fields}


class NeedsJavaScript(FetchError):
    """The page is a shell that only its scripts can fill."""

    def __init__(self, message: str, reason: Reason = "unreadable", retryable: bool = False) -> None:
        super().__init__(message, reason, retryable)
