"""Turning the ids in a model's answer into numbered sources, and checking them against what the tools returned."""

from .cited import Cited, CitedSource, Problem
from .evidence import flattened
from .markers import with_ids
from .resolve import cite

__all__ = ["Cited", "CitedSource", "Problem", "cite", "flattened", "with_ids"]
