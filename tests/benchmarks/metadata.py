"""Dates and authors on the labelled pages, beside trafilatura: python tests/benchmarks/metadata.py [tuning]

The rules were written on the pages with even numbers. The table is for the odd ones, unless `tuning` is given.
"""

import gzip
import json
import os
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import trafilatura

from websearch_core.formats.html.metadata import Declarations
from websearch_core.formats.html.parsing import parse

FOLDER = Path(os.environ.get("WEBSEARCH_CORPUS", "../shared")) / "pages" / "more"


def labelled_pages(parity):
    for name, truth in json.loads((FOLDER / "truth.json").read_bytes()).items():
        if int(name[-1]) % 2 == parity and (truth["date"] or truth["author"]):
            yield truth, gzip.decompress((FOLDER / f"{name}.html.gz").read_bytes()).decode(errors="replace")


def ours(html, url):
    return SimpleNamespace(**Declarations(parse(html)).fields(url))


def same_date(found, label):
    return found == label[:10]


def same_author(found, label):
    """Most of the words of each are in the other, so a title or a second spelling does no harm."""
    found, label = (set(re.findall(r"\w+", text.casefold())) - {"and"} for text in (found, label))
    return 2 * len(found & label) >= max(len(found), len(label))


def main():
    pages = list(labelled_pages(parity=0 if "tuning" in sys.argv else 1))
    print("| Reader | Field | Labelled | Right | Wrong | None | CPU a page, with parsing |\n" + "| --- " * 7 + "|")
    for reader, read in {"websearch-tools": ours, "trafilatura": trafilatura.extract_metadata}.items():
        began = time.process_time()
        answers = [(truth, read(html, truth["url"])) for truth, html in pages]
        cost = (time.process_time() - began) / len(pages) * 1000
        for field, same in {"date": same_date, "author": same_author}.items():
            pairs = [(getattr(answer, field), truth[field]) for truth, answer in answers if truth[field]]
            right = sum(bool(found) and same(found, label) for found, label in pairs)
            none = sum(not found for found, _ in pairs)
            shares = " | ".join(f"{count / len(pairs):.0%}" for count in (right, len(pairs) - right - none, none))
            print(f"| {reader} | {field} | {len(pairs)} | {shares} | {cost:.1f} ms |")


if __name__ == "__main__":
    main()
