"""Turning the ids in a model's answer into numbered sources, and checking them against what the tools returned."""

from .evidence import record_of, with_ids
from .resolve import Answer, Cited, CitedSource, Problem, Remarks, as_prose, cite
from .stream import AnswerStream

__all__ = [
    "Answer",
    "AnswerStream",
    "Cited",
    "CitedSource",
    "Problem",
    "Remarks",
    "as_prose",
    "cite",
    "record_of",
    "with_ids",
]
