"""Tables and prose in PDFs, on the companies and documents that the rules were not tuned on.

Run: WEBSEARCH_CORPUS=<folder> python tests/benchmarks/pdf_tables.py [--tuning] [--peer]

`--tuning` scores the other files. `--peer` adds pymupdf4llm, which is AGPL and no dependency: install it yourself.
It takes most of a second a page, so it reads the tables but not the whole reports.
"""

import importlib
import json
import re
import runpy
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import pypdfium2

from websearch_core.formats import read

sys.path.insert(0, str(Path(__file__).parents[1]))
from corpus import CORPUS

FOLDER = CORPUS / "tables"
HELD_OUT = ("ADOBE", "AMD", "BLOCK", "CVSHEALTH", "KRAFTHEINZ", "MGMRESORTS", "VERIZON")
SCORER = runpy.run_path(str(FOLDER / "score.py"))
letters, numbers, tables = SCORER["letters"], SCORER["numbers"], SCORER["tables"]


def ours(path):
    return read(path.read_bytes(), "", "").text


def pymupdf4llm(path):
    return importlib.import_module("pymupdf4llm").to_markdown(str(path), use_ocr=False)  # ours runs none


def placed_words(path):
    """The text, left, right and height above the page's foot of each word, straight from PDFium."""
    layer = pypdfium2.PdfDocument(path)[0].get_textpage()
    text = "".join(chr(pypdfium2.raw.FPDFText_GetUnicode(layer, index)) for index in range(layer.count_chars()))
    for word in re.finditer(r"[^\s$]+", text):
        first, last = layer.get_charbox(word.start(), loose=True), layer.get_charbox(word.end() - 1, loose=True)
        yield word[0], first[0], last[2], first[1]


def printed_headings(row, words):
    """For each line that prints the row's numbers, the nearest word or year above each of them."""
    headings = [word for word in words if re.fullmatch(r"(19|20)\d\d\W*|.*[A-Za-z][a-z]{2}.*|[A-Z]{4,}", word[0])]
    for first in (word for word in words if numbers(word[0])[:1] == row["numbers"][:1]):
        level = [word for word in words if abs(word[3] - first[3]) < 2 and word[1] >= first[1] and numbers(word[0])]
        level.sort(key=lambda word: word[1])
        if [numbers(word[0])[0] for word in level] == row["numbers"]:
            # A number's column starts after the number before it, since headings are centred and numbers are not.
            starts = [max(before[2] + 8, word[1] - 60) for before, word in pairwise([("", 0, 0), *level])]
            above = [
                [h for h in headings if h[3] > y + 3 and h[1] < right and h[2] > min(start, left)]
                for start, (_, left, right, y) in zip(starts, level, strict=True)
            ]
            yield [min(some, key=lambda h: (round(h[3]), -h[2]))[0] if some else "" for some in above]


def under_own_heading(rows, path, markdown, units_in_corner=False):
    """Of the numbers in rows that are found on the page, whether each column's header has the word printed above.

    With `units_in_corner`, a remark such as "(in millions)" in the header's first cell counts for every column.
    """

    def names(header):
        unit = "".join(re.findall(r"\(.*?\)", header[0])) if units_in_corner else ""
        return [name.strip() and name + unit for name in header[1:]]

    words = list(placed_words(path))
    written = [
        [
            (numbers(cell)[0], letters(name))
            for name, cell in zip(names(table[0]), row[1:], strict=False)
            if numbers(cell)
        ]
        for table in tables(markdown)
        for row in table[1:]
    ]
    for row in rows:
        if printed := list(printed_headings(row, words)):
            candidates = [cells for cells in written if [number for number, _ in cells] == row["numbers"]]
            verdicts = [
                [bool(name) and letters(word) in name for word, (_, name) in zip(above, cells, strict=True)]
                for above in printed
                for cells in candidates
            ]
            yield from max(verdicts, key=sum, default=[False] * len(row["numbers"]))


def parted_lines(path, markdown):
    """For each two long lines of the text layer that a sentence runs through, whether the output parts them."""
    pages = re.split(r"(?m)^<!-- page \d+ -->$", re.sub(r"\]\(<?http[^)]*\)", "", markdown))[1:]
    for page, written in zip(pypdfium2.PdfDocument(path), pages, strict=True):
        found = "|".join(map(letters, re.split(r"[\n|]", written)))
        for above, below in pairwise(page.get_textpage().get_text_range().splitlines()):
            is_prose = all(len(line) > 70 and not re.search(r"\d\W*\s\W*\d+\W*$", line) for line in (above, below))
            if is_prose and above.rstrip()[-1:].isalpha() and re.match("[a-z]{2}", below):
                clause = re.split("[.;:]", below)[0]  # PDFium may run the next item of a list on after it
                yield letters(above)[-25:] + letters(clause)[:25] not in found


def score_tables(convert, is_wanted, documents):
    index = json.loads((FOLDER / "index.json").read_text("utf-8"))
    filings = {FOLDER / f"filings/{name}.pdf": rows for name, rows in index["filings"].items() if is_wanted(name)}
    icdar = {FOLDER / f"icdar/{name}.pdf": grids for name, grids in sorted(index["icdar"].items())[documents]}
    began = time.process_time()
    texts = {path: convert(path) for path in [*filings, *icdar]}
    cost = (time.process_time() - began) / sum(len(pypdfium2.PdfDocument(path)) for path in texts)
    right = sum(SCORER["right_rows"](rows, texts[path]) for path, rows in filings.items())
    count = sum(map(len, filings.values()))
    headed, with_units = (
        [good for path, rows in filings.items() for good in under_own_heading(rows, path, texts[path], in_corner)]
        for in_corner in (False, True)
    )
    f1 = fmean(SCORER["adjacency_f1"](grids, texts[path]) for path, grids in icdar.items())
    print(f"{convert.__name__}: rows of filings {right / count:.3f} of {count}")
    print(f"  numbers under their own heading {fmean(headed):.3f} of {len(headed)}")
    print(f"  the same, if a unit in the header's corner counts for every column {fmean(with_units):.3f}")
    print(f"  ICDAR 2013 F1 {f1:.3f} over {len(icdar)} documents\n  CPU ms a page of these {cost * 1000:.1f}")


def score_reports(is_wanted):
    paths = [path for path in sorted((CORPUS / "reports").glob("*.pdf")) if is_wanted(path.name)]
    began = time.process_time()
    texts = list(map(ours, paths))
    spent, pages = time.process_time() - began, sum(len(pypdfium2.PdfDocument(path)) for path in paths)
    parted = [bad for path, text in zip(paths, texts, strict=True) for bad in parted_lines(path, text)]
    print(f"{len(paths)} whole reports, {pages} pages: CPU ms a page {spent / pages * 1000:.1f}")
    print(f"  neighbouring lines of prose parted or scrambled {fmean(parted):.2%} of {len(parted)}")


if __name__ == "__main__":
    tuning = "--tuning" in sys.argv

    def is_wanted(name):
        return name.startswith(HELD_OUT) != tuning

    for reader in [ours, pymupdf4llm] if "--peer" in sys.argv else [ours]:
        score_tables(reader, is_wanted, slice(0 if tuning else 1, None, 2))
    score_reports(is_wanted)
