"""Searching: the request, the chain of engines, and what is learned about them."""

CACHE_SECONDS = 300.0  # long enough for one agent's run, and short enough for news
