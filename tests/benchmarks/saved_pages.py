"""The saved web pages, their reference texts and their scorer."""

import gzip
import json
import runpy
from functools import cache
from typing import Any

from corpus import CORPUS

Pages = dict[str, dict[str, Any]]


@cache
def scorer() -> dict[str, Any]:
    return runpy.run_path(str(CORPUS / "pages" / "score.py"), run_name="score")


@cache
def load(folder: str = "") -> Pages:
    """Return the mixed set of 147 pages, or with "more" the 776 further pages of WCXB."""
    path = CORPUS / "pages" / folder
    return {
        name: {"content_type": "text/html; charset=utf-8", **page}
        | {"body": gzip.decompress((path / f"{name}.html.gz").read_bytes())}
        for name, page in json.loads((path / "truth.json").read_bytes()).items()
    }


def halves(pages: Pages) -> tuple[Pages, Pages]:
    """Deal the pages, sorted by type and name, into the half to tune on and the half to report."""
    ordered = sorted(pages.items(), key=lambda item: (item[1]["type"], item[0]))
    return dict(ordered[::2]), dict(ordered[1::2])
