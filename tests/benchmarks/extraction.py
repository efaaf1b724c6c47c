"""Extraction quality and speed on the saved pages, beside trafilatura, and the cost of very large pages.

Run: WEBSEARCH_CORPUS=<folder> python tests/benchmarks/extraction.py
"""

import gzip
import json
import re
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import turbohtml

from websearch_core.errors import FetchError
from websearch_core.formats import read

sys.path.insert(0, str(Path(__file__).parents[1]))
from corpus import CORPUS

Pages = dict[str, dict[str, Any]]

# An opening, and a piece to repeat.
SHAPES = {
    "article": ("", "<h2>Tides</h2><p>" + "The sea rises twice a day, and <a href='/moon'>falls</a> twice. " * 8),
    "one table": ("<table>", "<tr><td>1<td>2<td>3"),
    "merged cells": ("<table>", "<tr><td colspan=2>1<td rowspan=2>2"),
    "tiny elements": ("", "<p>x"),
    "links": ("", "<a href='../a'>x</a> "),
    "code blocks": ("", "<pre>x</pre>"),
    "hidden elements": ("", "<p hidden>x"),
    "nested blocks": ("", "<div>x"),
    "links under 600 levels": ("<div>" * 600, "<a href='a'>Tide tables</a> "),
    "nested tables": ("", "<table><tr><td>x"),
}


@cache
def scorer() -> dict[str, Any]:
    return runpy.run_path(str(CORPUS / "pages" / "score.py"), run_name="score")


@cache
def load() -> Pages:
    truth = json.loads((CORPUS / "pages" / "truth.json").read_bytes())
    return {
        name: {"content_type": "text/html; charset=utf-8", **page}
        | {"body": gzip.decompress((CORPUS / "pages" / f"{name}.html.gz").read_bytes())}
        for name, page in truth.items()
    }


def halves(pages: Pages) -> tuple[Pages, Pages]:
    """Deal the pages, sorted by type and name, into the half to tune on and the half to check on."""
    ordered = sorted(pages.items(), key=lambda item: (item[1]["type"], item[0]))
    return dict(ordered[::2]), dict(ordered[1::2])


def ours(page: dict[str, Any]) -> str:
    try:
        return read(page["body"], page["content_type"], page["url"]).text
    except FetchError:
        return ""


def theirs(page: dict[str, Any]) -> str:
    import trafilatura

    return trafilatura.extract(page["body"], url=page["url"], output_format="markdown") or ""


def intact(pages: Pages, outputs: dict[str, str], tag: str) -> tuple[int, int]:
    """Count the `pre` or `table` elements of documentation pages that came out whole, and those that should have.

    One should when it has two lines or rows and nine tenths of its words are in the reference text. Code is whole when
    its lines follow each other in a fence with their indentation, and a table when each row is a line of a pipe table.
    Line numbers are not part of the code.
    """
    tokenize, found = scorer()["tokenize"], []
    for name, page in pages.items():
        if page["type"] != "documentation":
            continue
        reference, output = set(tokenize(page["text"])), outputs[name]
        fences = [_lines(code, margin) for margin, _, code in _FENCED.findall(output)]
        rows = ["".join(tokenize(scorer()["strip_markdown"](row))) for row in re.findall(r"(?m)^[ >]*\|.*", output)]
        for element in turbohtml.parse(page["body"].decode(errors="replace")).select(f"{tag}:not(:has(pre, table))"):
            for line_break in element.select("br"):
                line_break.replace_with(turbohtml.Text("\n"))
            words = tokenize(" ".join(element.strings) if tag == "table" else element.text)
            parts = [row.text for row in element.select("tr")] if tag == "table" else element.text.strip().splitlines()
            if len(parts) < 2 or not words or sum(word in reference for word in words) < 0.9 * len(words):
                continue
            if tag == "table":
                found.append(all(any("".join(tokenize(part)) in row for row in rows) for part in parts))
            else:
                if all(line.startswith(str(number)) for number, line in enumerate(parts, 1)):
                    element.text = "\n".join(line.removeprefix(str(number)) for number, line in enumerate(parts, 1))
                found.append(any(_lines(element.text) in fence for fence in fences))
    return sum(found), len(found)


_FENCED = re.compile(r"^([ >]*)(`{3,})[^`\n]*\n(.*?)^[ >]*\2$", re.MULTILINE | re.DOTALL)


def _lines(code: str, margin: str = "") -> str:
    return "\n".join(filter(None, (line[len(margin) :].rstrip() for line in code.splitlines())))


def _run(extractor: Callable[[dict[str, Any]], str], pages: Pages) -> tuple[float, dict[str, str]]:
    start = time.process_time()
    outputs = {name: extractor(page) for name, page in pages.items()}
    return time.process_time() - start, outputs


def _quality(pages: Pages) -> Iterator[str]:
    rounds = [(_run(ours, pages), _run(theirs, pages)) for _ in range(2)]
    seconds, outputs = zip(*map(min, zip(*rounds, strict=True)), strict=True)
    score = scorer()["score_all"]
    groups = {"all": pages} | dict(zip(("tuning half", "checking half"), halves(pages), strict=True))
    for kind in sorted({page["type"] for page in pages.values() if "text" in page}):
        groups[kind] = {name: page for name, page in pages.items() if page["type"] == kind}
    yield "| Measure | Pages | websearch-tools | trafilatura |\n| --- | --- | --- | --- |"
    for label, group in groups.items():
        (count, mine), (_, other) = (score(group, output)["overall"] for output in outputs)
        yield f"| F1, {label} | {count} | {mine.f1:.3f} | {other.f1:.3f} |"
    for label, counts in {
        "Legacy-encoding snippets": [scorer()["score_snippets"](pages, output) for output in outputs],
        "Code blocks intact": [intact(pages, output, "pre") for output in outputs],
        "Tables intact": [intact(pages, output, "table") for output in outputs],
    }.items():
        yield f"| {label} | | " + " | ".join(f"{kept}/{total}" for kept, total in counts) + " |"
    yield f"| CPU seconds | {len(pages)} | {seconds[0]:.2f} ({seconds[1] / seconds[0]:.1f}x) | {seconds[1]:.2f} |"


def _cost(opening: str, piece: str, size: int) -> tuple[float, float]:
    """Return the CPU time of reading a page on a thread, and the most that passed while this thread could not run."""
    body = (opening + piece * (size // len(piece))).encode()
    ticks = [time.process_time()]
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read, body, "text/html", "https://docs.example/a/b")
        while not reading.done():
            ticks.append(time.process_time())
            time.sleep(0.001)
        reading.result()
    ticks.append(time.process_time())
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def _sizes() -> Iterator[str]:
    yield "| Page made of | CPU seconds, 5 MB | Longest hold of the GIL, 10 MB |\n| --- | --- | --- |"
    for name, shape in SHAPES.items():
        yield f"| {name} | {_cost(*shape, 5_000_000)[0]:.2f} | {_cost(*shape, 10_000_000)[1] * 1000:.0f} ms |"


def main() -> None:
    print(*_quality(load()), "", *_sizes(), sep="\n")


if __name__ == "__main__":
    main()
