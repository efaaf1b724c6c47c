"""The old home of these names, until their last users have moved."""

from .failure import Failure, Outcome
from .hit import Hit
from .messages import Call, Reply
from .query import DAYS, Query

__all__ = ["DAYS", "Call", "Failure", "Hit", "Outcome", "Query", "Reply"]
