"""What engines and hosted readers share: keys, addresses, sending and failures."""

from .engine import ALL_FILTERS, DATES, DOMAINS, Filter, Provider
from .messages import Call, Failure, Reply
from .query import Hit, Query
from .sending import Wire

__all__ = ["ALL_FILTERS", "DATES", "DOMAINS", "Call", "Failure", "Filter", "Hit", "Provider", "Query", "Reply", "Wire"]
