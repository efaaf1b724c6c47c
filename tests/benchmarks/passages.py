"""How many answers survive passage selection, and how long it takes on a very large text.

Run: WEBSEARCH_CORPUS=<folder> python tests/benchmarks/passages.py
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from websearch_core.passages.select import select

sys.path.insert(0, str(Path(__file__).parents[1]))
from corpus import CORPUS

LANGUAGES = ("en", "zh")


def questions(language: str) -> Iterator[tuple[str, str, str]]:
    """Yield a page of eight articles, a question, and its answer with 15 characters of its paragraph on each side."""
    articles = json.loads((CORPUS / "questions" / f"xquad.{language}.json").read_bytes())["data"]
    for first in range(0, len(articles), 8):
        paragraphs = [paragraph for article in articles[first : first + 8] for paragraph in article["paragraphs"]]
        page = "\n\n".join(paragraph["context"] for paragraph in paragraphs)
        for paragraph in paragraphs:
            for question in paragraph["qas"]:
                answer = question["answers"][0]
                start, end = answer["answer_start"], answer["answer_start"] + len(answer["text"])
                yield page, question["question"], paragraph["context"][max(start - 15, 0) : end + 15].strip()


def kept(language: str, choose: Callable[[str, str, int], str] = select, parts: int = 10) -> float:
    found = [answer in choose(page, question, len(page) // parts) for page, question, answer in questions(language)]
    return sum(found) / len(found)


def _seconds(language: str) -> float:
    page, question, _ = next(questions(language))
    text = page * (10_000_000 // len(page.encode()))
    start = time.process_time()
    select(text, question, 20_000)
    return time.process_time() - start


def main() -> None:
    print("| Language | Questions | Kept in a tenth | In a twentieth | By cutting at a tenth | CPU seconds, 10 MB |")
    print("| --- | --- | --- | --- | --- | --- |")
    for language in LANGUAGES:
        shares = kept(language), kept(language, parts=20), kept(language, lambda page, _, budget: page[:budget])
        cells = " | ".join(f"{share:.1%}" for share in shares)
        print(f"| {language} | {len(list(questions(language)))} | {cells} | {_seconds(language):.2f} |")


if __name__ == "__main__":
    main()
