"""Turns downloaded bytes into text that a model can read. Nothing here does I/O."""

from websearch_core.fetch.reading.document import Document
from websearch_core.fetch.reading.formats import extract, is_challenge, read

__all__ = ["Document", "extract", "is_challenge", "read"]
