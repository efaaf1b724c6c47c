"""Fits the weights that score a page's lines, on the tuning halves of the saved pages, and rewrites them in place.

Run: WEBSEARCH_CORPUS=<folder> python tests/benchmarks/fit_weights.py
"""

import re
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from websearch_core.formats.html import scoring, tidy
from websearch_core.formats.html.blocks import measure
from websearch_core.formats.html.content import clear_menus, drop_beside_main, find_landmarks, read_profile
from websearch_core.formats.html.parsing import open_body, parse

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks import saved_pages

MODULE = Path(scoring.__file__)
TERM = re.compile(r"(?m)(?<=^ {12})-?\d+\.\d+(?=(?: \* )?(.*))")
# With every weight at 1, the terms are the features themselves.
UNWEIGHTED = vars(scoring).copy()
exec(TERM.sub("1", MODULE.read_text()), UNWEIGHTED)
# These labels can only count for a line, and the others only against it.
FOR = {"<heading>", "<p>", "<blockquote>", "body", "description", "grid", "product"}
SHRINKAGE = 0.04
LOG_LOSS_SHARE = 0.2
# The Chinese pages are few, and matter as much.
CHINESE_PAGE = 3


class Sample(NamedTuple):
    """One page: for each line its features, its words and how many of them the reference has."""

    features: list[tuple[float, ...]]
    words: list[int]
    wanted: list[float]
    reference_words: int
    weight: float


def sample_of(page) -> Sample | None:
    parsed = parse(page["body"].decode(errors="replace"))
    profile = read_profile(parsed, page["url"])._replace(manual=False)
    body = open_body(parsed)
    clear_menus(body)
    tidy(body)
    drop_beside_main(body)
    layout = measure(body)
    if not (landmarks := find_landmarks(layout, profile)):
        return None
    contexts, terms = dict(UNWEIGHTED["context_terms"](landmarks)), UNWEIGHTED["line_terms"](landmarks)
    features = [contexts[line.context] + own for line, own in zip(layout.lines, terms, strict=True)]
    tokenize = saved_pages.scorer()["tokenize"]
    reference, lines = tokenize(page["text"]), [tokenize(line.line) for line in layout.lines]
    chinese = page["type"].endswith("-zh")
    wanted = _wanted_words(lines, reference, 6 if chinese else 3)
    return Sample(features, list(map(len, lines)), wanted, len(reference), CHINESE_PAGE if chinese else 1)


def _wanted_words(lines: list[list[str]], reference: list[str], run: int) -> list[float]:
    """Find the lines whose runs of words are in the reference. Each word of the reference is given out once."""
    runs = {tuple(reference[at : at + size]) for size in range(1, run + 1) for at in range(len(reference))}
    found = np.zeros(len(lines))
    for number, words in enumerate(lines):
        starts = [at for at in range(max(len(words) - run, 0) + 1) if tuple(words[at : at + run]) in runs]
        found[number] = min(len({at + step for at in starts for step in range(run)}) / max(len(words), 1), 1)
    sizes = np.array([min(len(words), 20) for words in lines])
    nearby = np.convolve(found * sizes, np.ones(7))[3:-3] / (1 + np.convolve(sizes, np.ones(7))[3:-3])
    left, wanted = Counter(reference), [0.0] * len(lines)
    # Of two equal lines, the one among other wanted lines is the one that the reference means.
    for number in np.argsort(-np.round(found * np.minimum(sizes, 6) / 3 + 2 * nearby), kind="stable"):
        if found[number] >= 0.4:
            taken = Counter({word: min(count, left[word]) for word, count in Counter(lines[number]).items()})
            wanted[number] = taken.total()
            if taken.total() > len(lines[number]) / 2:
                left.subtract(taken)
    return wanted


def fit(samples: list[Sample]) -> list[float]:
    """Maximise the pages' expected F1, steadied by log loss and by shrinking the weights, with Adam."""
    rows = np.array([line for sample in samples for line in sample.features], np.float32)
    page = np.concatenate([np.full(len(sample.words), at) for at, sample in enumerate(samples)])
    words, wanted = np.concatenate([s.words for s in samples]), np.concatenate([s.wanted for s in samples])
    reference, weight = np.array([s.reference_words for s in samples]), np.array([s.weight for s in samples])
    scale = (reference + 0.3 * np.bincount(page, words))[page]
    mean = np.average(rows, 0, words / scale).astype(np.float32)
    mean[0] = 0  # the first term is the constant
    rows -= mean
    labels = [re.fullmatch(r'\("([^"]*)" in labels\),', feature) for feature in TERM.findall(MODULE.read_text())]
    lowest = np.array([0 if label and label[1] in FOR else -np.inf for label in labels])
    highest = np.array([0 if label and label[1] not in FOR else np.inf for label in labels])
    fitted, speed, spread, steps = np.zeros(len(labels)), 0.0, 0.0, 300
    for step in range(1, steps + 1):
        chance = 1 / (1 + np.exp(-np.clip(rows @ fitted.astype(np.float32), -30, 30)))
        total = np.bincount(page, chance * words) + reference
        f1 = 2 * np.bincount(page, chance * wanted) / total
        slope = (f1[page] * words - 2 * wanted) / total[page] * chance * (1 - chance)
        slope += LOG_LOSS_SHARE * (chance * words - wanted) / scale
        gradient = (slope * weight[page]).astype(np.float32) @ rows + SHRINKAGE * fitted
        speed, spread = 0.9 * speed + 0.1 * gradient, 0.99 * spread + 0.01 * gradient**2
        move = speed / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8)
        fitted = np.clip(fitted - 0.15 * (1 - step / steps) * move, lowest, highest)
    fitted[0] -= mean @ fitted
    return list(fitted)


def main() -> None:
    pages = saved_pages.halves(saved_pages.load("more"))[0] | saved_pages.halves(saved_pages.load())[0]
    samples = [sample for page in pages.values() if "text" in page and (sample := sample_of(page))]
    weights = iter(fit(samples))
    MODULE.write_text(TERM.sub(lambda _: f"{next(weights):.2f}", MODULE.read_text()))
    print(f"Fitted on {len(samples)} pages.")


if __name__ == "__main__":
    main()
