"""Finds the folder of real captures, pages and questions, which is other people's data and not in this repository."""

import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ.get("WEBSEARCH_CORPUS") or "no-corpus").resolve()
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="WEBSEARCH_CORPUS does not name the corpus folder")
