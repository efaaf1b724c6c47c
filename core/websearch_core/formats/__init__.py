"""Turns downloaded bytes into text that a model can read. No format uses the network or the disk."""

from .base import MAX_BYTES
from .conversion import convert, extract, is_challenge, read
from .document import Document, Download

__all__ = ["MAX_BYTES", "Document", "Download", "convert", "extract", "is_challenge", "read"]
