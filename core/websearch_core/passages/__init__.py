"""Splitting a text into passages, ranking them for a query, and laying them out."""
