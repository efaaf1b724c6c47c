"""Turns downloaded bytes into text that a model can read. Nothing here does I/O."""

from .convert import extract, is_challenge, read
from .document import Document

__all__ = ["Document", "extract", "is_challenge", "read"]
