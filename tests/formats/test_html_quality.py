"""Extraction on real pages: the saved ones, and whichever manuals are installed."""

import pytest

from benchmarks import extraction, manuals, saved_pages
from corpus import needs_corpus
from websearch_core import extract


@needs_corpus
def test_quality_on_saved_pages():
    pages, scorer = saved_pages.load(), saved_pages.scorer()
    outputs = {name: extraction.ours(page) for name, page in pages.items()}
    scores = scorer["score_all"](pages, outputs)
    assert scores["overall"][1].f1 >= 0.88
    assert scores["article-zh"][1].f1 >= 0.95
    found, wanted = scorer["score_snippets"](pages, outputs)
    assert found == wanted
    kept, total = map(sum, zip(*(extraction.intact(pages, outputs, tag) for tag in ("pre", "table")), strict=True))
    assert kept >= 0.9 * total


@pytest.mark.parametrize("manual", manuals.TUNING[:3], ids=lambda manual: manual.package)
def test_a_manual_loses_nothing(manual):
    pages = list(manuals.check(manual, extract, 15))
    if not pages:
        pytest.skip(f"{manual.package} is not installed")
    assert [(page.path.name, page.lost) for page in pages if page.lost or not page.lean] == []
