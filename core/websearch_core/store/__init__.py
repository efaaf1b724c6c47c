"""Where the search cache, the pauses and the rate limits are kept: in memory, or in Redis for a fleet of workers."""

from .memory import MemoryStore, Store

__all__ = ["MemoryStore", "Store"]
