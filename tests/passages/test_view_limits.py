"""Whatever a page holds, its views take time in proportion to its size, and end by the deadline."""

import asyncio
import gc
import random
import time
import tracemalloc
from dataclasses import replace

import pytest

from reading import FILLER, among, pages, reader_of, typed
from websearch_core import FetchError, Page
from websearch_core.fetch import view
from websearch_core.passages import rerank
from websearch_core.passages.find import find
from websearch_core.passages.structure import DocumentText
from websearch_core.passages.window import window

PIECES = [
    "# a\n",
    "a\n\n",
    "a(b)\n\n",
    "a\n",
    "```\n",
    "| a |\n",
    "|-|\n",
    "a |\n-|\n\n",
    "[",
    "![[a](",
    "](/a",
    "\\[",
    "`",
    "*",
]
PIECES += [
    "[a](/b)",
    '"',
    ",",
    "a ",
    "a_",
    "1.",
    " ",
    "\n",
    "\n ",
    "- ",
    "> ",
    "<!--",
    "<!-- page 1 -->\n",
    "===\n",
    "潮",
]
PIECES += ["Table 1\n", '{"a":', "[{", "\\u4e00", "a.", "?", "(", ":", "#", "\t"]


def work(text, syntax):
    """The processor time of a window, of each kind of find, and of what the caller then does."""
    start = time.process_time()
    for query in ('"a"', "a", '"a b" c', "what is a zebra"):
        find(DocumentText(text, syntax, pages=1), query, 0, 2000, None)
    window(DocumentText(text, syntax), 0, ":~:text=zebra&a", len(text) // 2, True)
    page = Page("https://a.example/", content=text, total_chars=len(text))
    page.to_text(), page.to_artifact()
    return time.process_time() - start


@pytest.mark.parametrize("seed", range(12))
def test_work_grows_in_proportion_to_the_text(seed):
    chance = random.Random(seed)
    syntax = chance.choice(["markdown", "markdown", "csv", "plain"])
    units = ["".join(chance.choices(PIECES, k=chance.randint(1, 3))) for _ in range(2)]
    small, large = ("".join(unit * (size // len(unit)) for unit in units) for size in (2500, 20_000))
    assert any(work(large, syntax) < 8 * 2.5 * work(small, syntax) for _ in range(3)), units


def test_a_find_frees_its_copies_at_once_so_that_its_worker_is_kept():
    text = DocumentText("id,city\n" + "7,Oslo\n8,Rome\n" * 20_000, "csv")
    find(text, '"Rome"', 0, 500, None)
    gc.disable()
    tracemalloc.start()
    try:
        find(text, '"Rome"', 0, 500, None)
        assert tracemalloc.get_traced_memory()[0] < len(text.text)
    finally:
        tracemalloc.stop()
        gc.enable()


def test_an_outline_that_is_capped_says_so():
    page = reader_of("# a\n" * 150_000)()
    assert 1000 < len(page.outline) <= 20_000
    assert f"only {len(page.outline)} headings" in page.to_text()
    assert len(page.to_artifact()["outline"]) < 100


def test_no_heading_is_made_up_for_text_past_the_last_one_scanned():
    assert reader_of("# a\n" * 150_000 + "# b\n\nA kettle.")(find='"kettle"').content == "[start=600005]\nA kettle."


@pytest.fixture
def hops(monkeypatch):
    """The jobs that views have sent to a worker."""
    jobs, in_worker = [], view.in_worker

    async def counted(job, *arguments, size):
        jobs.append(job)
        return await in_worker(job, *arguments, size=size)

    for module in (view, rerank):
        monkeypatch.setattr(module, "in_worker", counted)
    return jobs


@pytest.mark.parametrize("arguments", [{}, {"fragment": "#a"}, {"find": "kettle"}, {"find": '"zebra"'}])
def test_a_view_takes_one_hop(hops, arguments):
    reader_of(among("A kettle."))(**arguments)
    assert len(hops) == 1


@pytest.mark.parametrize("arguments", [{}, {"find": '"kettle"'}])
def test_a_view_that_runs_out_of_time_gives_the_text_in_order(serve, monkeypatch, arguments):
    site, client = serve(typed(among("A kettle."))), pages()
    client.fetch(site.url)
    monkeypatch.setattr(view, "GRACE_SECONDS", 0)
    for module in (view, rerank):
        monkeypatch.setattr(module, "in_worker", lambda *arguments, size: asyncio.Future())
    page = client.fetch(site.url, max_chars=100, timeout=0.05, **arguments)
    assert (page.content, page.next_start, page.matches) == (FILLER[:100], 100, None)
    assert "no time left" in page.notes[0]


def test_a_document_that_arrives_at_its_deadline_still_gets_its_view(serve, monkeypatch):
    site, client = serve(typed(among("## A kettle"))), pages()
    client.fetch(site.url)
    monkeypatch.setattr(view, "GRACE_SECONDS", 60)
    assert client.fetch(site.url, timeout=1e-4).outline[0].title == "A kettle"


class Partial:
    """A reader whose each call reads one more page of a PDF, or that has only the start of another file."""

    def __init__(self, pages):
        self.pages, self.calls = pages, 0

    def fetch(self, url):
        self.calls += 1
        text = "".join(f"<!-- page {n + 1} -->\n\nKettle {n}. {FILLER}\n\n" for n in range(min(self.calls, 3)))
        page = Page(url, content=text, pages=self.pages, complete=self.calls >= 3)
        return page if self.pages else replace(page, complete=False)


@pytest.mark.parametrize("find", ["", "kettle", '"kettle"'])
def test_a_pdf_that_was_read_in_part_is_read_on(find):
    client = pages(fetchers=[Partial(3)], cache=False)
    found = [client.fetch("http://127.0.0.1/a.pdf", find=find)]
    while found[-1].next_start is not None:
        found.append(client.fetch("http://127.0.0.1/a.pdf", found[-1].next_start, find))
    assert [page.complete for page in found] == [False, False, True]
    assert [page.content.count("Kettle") for page in found] == [1, 1, 1]
    assert found[0].next_start == found[0].total_chars
    assert found[0].to_artifact()["complete"] is False


def test_a_start_past_what_has_been_read_of_a_pdf_is_no_error():
    page = pages(fetchers=[Partial(3)]).fetch("http://127.0.0.1/a.pdf", 9000)
    assert (page.content, page.next_start) == ("", 9000)
    with pytest.raises(FetchError, match="past the end"):
        pages(fetchers=[Partial(0)]).fetch("http://127.0.0.1/a.txt", 9000)


@pytest.mark.parametrize("count", [0, 3])
@pytest.mark.parametrize("arguments", [{}, {"start": 100}, {"find": "kettle"}, {"find": '"zebra"'}, {"find": "zebra"}])
def test_part_of_a_page_is_never_called_the_whole(count, arguments):
    notice = pages(fetchers=[Partial(count)]).fetch("http://127.0.0.1/a", **arguments).notice
    assert "Only part of the page was read" in notice
    assert ": all " not in notice
    assert "last part" not in notice


def test_page_marks_count_only_in_a_pdf():
    read = reader_of(f"Write this:\n\n<!-- page 7 -->\n\n{among('A kettle.')}")
    assert "page 7" not in read(start=5000).to_text() + read(find='"kettle"').content
    assert "was not found" in read("#page=7").notes[0]
