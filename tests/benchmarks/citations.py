"""The CPU time of `cite` and of the `known_urls_only` check, and how often each is wrong on real pages."""

import gzip
import os
import random
import re
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urljoin

from markdown_it import MarkdownIt

from websearch_core import FetchError, Page, extract
from websearch_core.tools.citations import cite
from websearch_core.tools.known_urls import Turn, known_spelling, tool_turn

WORDS = [f"{a}{b}{c}" for a in ("tea", "pot", "cup", "leaf") for b in "abcdefghij" for c in ("ing", "ed", "s", "ly")]


def page(number):
    """A window of 20,000 characters with 60 links."""
    pick = random.Random(number)
    lines = [f"{' '.join(pick.choices(WORDS, k=40))} [more](https://docs.example/{number}/{n}).\n" for n in range(60)]
    return Page(f"https://docs.example/{number}", "Tea", content="\n".join(lines)[:20_000])


def milliseconds(work):
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def row(count):
    pages = [page(number) for number in range(count)]
    artifacts = [each.to_artifact() for each in pages]
    answer = " ".join(f'It says "{" ".join(each.content.split()[-30:-22])}" [{each.id}].' for each in pages)
    wanted = f"https://docs.example/{count - 1}/7"

    def check():
        known_spelling(wanted, [Turn("user", "Tea?"), *(tool_turn("", artifact) for artifact in artifacts)])

    assert len(cite(answer, artifacts).sources) == count
    print(f"| {count} | {milliseconds(lambda: cite(answer, artifacts)):.0f} | {milliseconds(check):.0f} |")


def sentences(blocks):
    """As a reader sees them, without Markdown."""
    for block in blocks:
        text = "".join(
            part.content or " " * part.type.endswith("break") for part in block.children if part.type != "image"
        )
        yield from (
            each
            for each in re.split(r"(?<=[.!?]) |(?<=。)", text)
            if 40 < len(each) < 300 and "“" not in each and "”" not in each
        )


def is_reported(quotation, page):
    return any(problem.kind == "quote_not_found" for problem in cite(f"“{quotation}” [{page.id}]", [page]).problems)


def is_admitted(link, page):
    try:
        return bool(known_spelling(urljoin(page.url, link), [tool_turn("", page.to_artifact())]))
    except FetchError:
        return False


def trials(path):
    """For three sentences and three links of a page: the kind of trial, what was tried, and whether it went right."""
    pick, url = random.Random(path.name), "https://site.example/a/page"
    page = Page(url, content=extract(gzip.decompress(path.read_bytes()), url)[:20_000])
    blocks = [
        block for block in MarkdownIt().enable("table").parse(page.to_text().partition("\n\n")[2]) if block.children
    ]
    said = list(sentences(blocks))
    for sentence in pick.sample(said, min(3, len(said))):
        yield "A true quotation passes", sentence, not is_reported(sentence, page)
        middle = len(sentence) // 2
        changed = f"{sentence[:middle]} never {sentence[middle:]}"
        yield "One with a word put in is reported", changed, is_reported(changed, page)
    links = [part.attrs["href"] for block in blocks for part in block.children if part.type == "link_open"]
    links = [link for link in links if urljoin(url, link).startswith("http")]
    for link in pick.sample(links, min(3, len(links))):
        yield "A link as the model sees it is admitted", link, is_admitted(link, page)


def main():
    print("| Pages read, each quoted once | cite, ms | known_urls_only, ms a fetch |\n| --- | --- | --- |")
    for count in (5, 50):
        row(count)
    paths = sorted(Path(os.environ.get("WEBSEARCH_CORPUS", "no-corpus")).glob("pages/more/*.html.gz"))[1::2]
    counts = Counter((kind, right) for path in paths for kind, _, right in trials(path))
    print(f"\n| On {len(paths)} real pages | Right | Of |\n| --- | --- | --- |")
    for kind in dict.fromkeys(kind for kind, _ in counts):
        print(f"| {kind} | {counts[kind, True]} | {counts[kind, True] + counts[kind, False]} |")


if __name__ == "__main__":
    main()
