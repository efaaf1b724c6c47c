"""Searching: the request, the chain of engines, and what is learned about them."""
