"""Extraction quality and speed on saved pages and on Debian's manuals, beside trafilatura, and the cost of large pages.

Run: WEBSEARCH_CORPUS=<folder> python tests/benchmarks/extraction.py
"""

import re
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import turbohtml

from websearch_core import FetchError, extract
from websearch_core.formats import Download
from websearch_core.formats.html import read_html

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks import manuals
from benchmarks.saved_pages import Pages, halves, load, scorer

Extractor = Callable[[dict[str, Any]], str]

PAGES_OF_A_MANUAL = 100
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
    "nested tables": ("", "<table><tr><td>x"),
}


def ours(page: dict[str, Any]) -> str:
    """Do all that a fetch does with a page's bytes: links, anchors and metadata too."""
    try:
        return read_html(Download(page["url"], page["content_type"], page["body"]).text(), page["url"]).text
    except FetchError:
        return ""


def theirs(page: dict[str, Any], **options: bool) -> str:
    import trafilatura

    return trafilatura.extract(page["body"], url=page["url"], output_format="markdown", **options) or ""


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


def _take_turns(pages: Pages, *extractors: Extractor) -> tuple[list[float], list[dict[str, str]]]:
    """Run the extractors in turn on each page, so that a busy machine slows them alike."""
    seconds, outputs = [0.0] * len(extractors), [{} for _ in extractors]
    for name, page in pages.items():
        for at, extractor in enumerate(extractors):
            start = time.process_time()
            outputs[at][name] = extractor(page)
            seconds[at] += time.process_time() - start
    return seconds, outputs


def _speed(sets: dict[str, Pages]) -> Iterator[str]:
    yield "| CPU ms a page | Set | websearch-tools | trafilatura | Ratio |\n| --- | --- | --- | --- | --- |"
    jobs = {
        "Text": (lambda page: extract(page["body"], page["url"]), theirs),
        "Text, links and metadata": (ours, partial(theirs, with_metadata=True, include_links=True)),
    }
    for job, extractors in jobs.items():
        for title, pages in sets.items():
            mine, other = (1000 * seconds / len(pages) for seconds in _take_turns(pages, *extractors)[0])
            yield f"| {job} | {title} | {mine:.1f} | {other:.1f} | {other / mine:.1f}x |"
    yield ""


def _quality(title: str, pages: Pages, groups: dict[str, Pages]) -> Iterator[str]:
    """Score the given groups, and then each type of page in the last of them."""
    seconds, outputs = _take_turns(pages, ours, theirs)
    *_, last = groups.values()
    for kind in sorted({page["type"] for page in last.values() if "text" in page}):
        groups[f"  {kind}"] = {name: page for name, page in last.items() if page["type"] == kind}
    yield f"| {title} | Pages | websearch-tools | trafilatura |\n| --- | --- | --- | --- |"
    score, labelled = scorer()["score_page"], [name for name, page in pages.items() if "text" in page]
    scores = [{name: score(pages[name]["text"], output[name]) for name in labelled} for output in outputs]
    for label, group in groups.items():
        names = [name for name in labelled if name in group]
        f1 = (sum(each[name].f1 for name in names) / len(names) for each in scores)
        yield f"| F1, {label.strip()} | {len(names)} | " + " | ".join(f"{value:.3f}" for value in f1) + " |"
    lost = (sum(score.recall < 0.5 for score in each.values()) for each in scores)
    yield f"| Pages that lose over half their text | {len(labelled)} | " + " | ".join(map(str, lost)) + " |"
    for label, counts in {
        "Legacy-encoding snippets": [scorer()["score_snippets"](pages, output) for output in outputs],
        "Code blocks intact": [intact(pages, output, "pre") for output in outputs],
        "Tables intact": [intact(pages, output, "table") for output in outputs],
    }.items():
        if counts[0][1]:
            yield f"| {label} | | " + " | ".join(f"{kept}/{total}" for kept, total in counts) + " |"
    ratio = f"{seconds[0]:.2f} ({seconds[1] / seconds[0]:.1f}x) | {seconds[1]:.2f}"
    yield f"| CPU seconds: our links and metadata too, against its text alone | {len(pages)} | {ratio} |\n"


def _manuals(title: str, chosen: list[manuals.Manual]) -> Iterator[str]:
    yield f"| {title} | Generator | Pages | Nothing lost | And at most 10% more | Size |"
    yield "| --- | --- | --- | --- | --- | --- |"
    rows = [
        (manual.package, manual.generator, list(manuals.check(manual, extract, PAGES_OF_A_MANUAL))) for manual in chosen
    ]
    rows.append(("All", "", [page for row in rows for page in row[2]]))
    for package, generator, pages in rows:
        if not pages:
            yield f"| {package} | {generator} | not installed | | | |"
            continue
        complete = [page for page in pages if not page.lost]
        shares = (len(complete) / len(pages), sum(page.lean for page in complete) / len(pages))
        size = sum(page.got for page in pages) / sum(page.wanted for page in pages)
        yield f"| {package} | {generator} | {len(pages)} | {shares[0]:.1%} | {shares[1]:.1%} | {size:.1%} |"
    yield ""


def _sizes() -> Iterator[str]:
    yield "| Page made of | CPU seconds, 30,000 tags | 2 MB |\n| --- | --- | --- |"
    for name, (opening, piece) in SHAPES.items():
        seconds = []
        for count in (30_000 // piece.count("<"), 2_000_000 // len(piece)):
            start = time.process_time()
            read_html(opening + piece * count, "https://docs.example/a/b")
            seconds.append(time.process_time() - start)
        yield f"| {name} | {seconds[0]:.2f} | {seconds[1]:.2f} |"


def main() -> None:
    first, more = load(), load("more")
    theirs(next(iter(first.values())))  # so that its import is not timed
    tuning, reporting = halves(more)
    for table in (
        _quality("WCXB", more, {"all": more, "tuning half": tuning, "reporting half": reporting}),
        _quality("Mixed set", first, {"reporting half": halves(first)[1], "all": first}),
        _speed({"WCXB, every fifth": dict(list(more.items())[::5]), "Mixed": first}),
        _manuals("Manual, tuned on", manuals.TUNING),
        _manuals("Manual, not tuned on", manuals.UNSEEN),
        _sizes(),
    ):
        print(*table, sep="\n", flush=True)


if __name__ == "__main__":
    main()
