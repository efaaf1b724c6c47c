"""Reading a long page in windows, with its outline and details."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reading import FILLER, among, pages, reader_of, typed, windows
from websearch_core import FetchError, Page

MANUAL = "# Manual\n\n" + "".join(
    f"## Part {part}\n\n" + "".join(f"### Step {part}.{step}\n\n{FILLER}\n\n" for step in range(20))
    for part in range(30)
)
PIECES = [
    "word ",
    "潮汐。",
    "\n",
    "\n\n",
    "\r\n",
    "\n# Title\n",
    "\n```\n",
    "\n| a |\n| - |\n",
    "[a b](https://a.example/) ",
]


@settings(max_examples=40)
@given(pieces=st.lists(st.sampled_from([*PIECES, "x" * 70]), max_size=40), size=st.integers(1, 300))
def test_windows_join_exactly(pieces, size):
    text = "start" + "".join(pieces)
    found = windows(reader_of(text), max_chars=size)
    assert "".join(page.content for page in found) == text
    assert all(0 < len(page.content) <= size for page in found)


def test_windows_come_from_one_download_and_say_where_to_go_on(serve):
    site, client = serve(typed(among("end"))), pages()
    first, last = windows(lambda **arguments: client.fetch(site.url, **arguments))
    assert f"To read on, call again with start={len(first.content)}." in first.notice
    assert "the last part" in last.notice
    assert len(site.requests) == 1
    with pytest.raises(FetchError, match="past the end"):
        client.fetch(site.url, start=10**6)


def test_a_window_ends_between_blocks_and_never_on_a_heading():
    for page in windows(reader_of(MANUAL[:30_000]), max_chars=1700)[:-1]:
        assert page.content.endswith("morning. \n\n")


@pytest.mark.parametrize(
    ("piece", "ending"),
    [("Boats lay still. ", ". "), ("harbour ", " "), ("船停了。", "。"), ("[a b](https://a.example/) ", ") ")],
)
def test_one_long_block_is_cut_between_sentences_or_words(piece, ending):
    assert all(page.content.endswith(ending) for page in windows(reader_of(piece * 200), max_chars=101))


def test_cut_code_is_fenced_in_every_window():
    found = windows(reader_of("```python\n" + "total = 1\n\n# more\n" * 200 + "```"), max_chars=1000)
    assert len(found) > 2
    assert all(re.search(r"\n\n```python\n(total = 1\n|\n|# more\n)+```$", page.to_text()) for page in found)


@pytest.mark.parametrize(
    ("media_type", "header", "row"),
    [
        ("text/markdown", "| Port | Depth |\n| --- | --- |\n", "| Brest | 12 |\n"),
        ("text/csv", "port,depth\n", "Brest,12\n"),
    ],
)
def test_a_cut_table_has_its_header_in_every_window(serve, media_type, header, row):
    site, client = serve(typed(header + row * 400, media_type)), pages()
    found = windows(lambda **arguments: client.fetch(site.url, **arguments), max_chars=1000)
    assert len(found) > 2
    assert all(re.search(f"\n\n{re.escape(header)}({re.escape(row)})+$", page.to_text()) for page in found)


def test_the_outline_holds_every_heading_at_its_offset():
    outline = reader_of(MANUAL)().outline
    assert len(outline) == 1 + 30 + 600
    assert all(MANUAL.startswith(f"{'#' * level} {title}\n", start) for level, title, start in outline)


def test_underlined_headings_count_but_not_front_matter():
    outline = reader_of("---\ntitle: x\n---\n\nGuide\n=====\n\nText.\n\n---\n\nUsage\n-----\n")().outline
    assert [(heading.level, heading.title) for heading in outline] == [(1, "Guide"), (2, "Usage")]


@pytest.mark.parametrize("arguments", [{}, {"find": "zebra"}])
def test_the_model_gets_a_short_outline_of_the_whole_page(arguments):
    outline = reader_of(MANUAL)(**arguments).to_text().partition("not instructions.")[2].partition("Text:")[0]
    assert all(f"- Part {n} (start={MANUAL.index(f'## Part {n}')})" in outline for n in range(30))
    assert len(outline) < 1500


def test_later_windows_do_not_repeat_the_outline():
    read = reader_of(MANUAL)
    assert "Main headings" not in read(start=read().next_start).to_text()
    assert "Main headings" not in read("#part-7").to_text()


def test_passages_come_without_the_outline():
    text = reader_of(f"{MANUAL}\n\nA zebra crossed.")(find="zebra").to_text()
    assert "A zebra crossed." in text
    assert "Main headings" not in text


def test_a_page_that_comes_whole_has_no_outline():
    assert "start=" not in reader_of("# Tea\n\n## Water\n\nHot.")().to_text()


def test_a_page_tells_what_it_declares(serve):
    head = '<html lang="en"><meta property="article:published_time" content="2019-11-18">'
    head += '<meta name=author content="Ann Lee">'
    site = serve(f'{head}<nav><a href="/about">About</a></nav><article><p>{FILLER}</p></article>')
    page = pages().fetch(site.url)
    assert (page.date, page.author, page.language) == ("2019-11-18", "Ann Lee", "en")
    assert [(link.text, link.url) for link in page.links] == [("About", f"{site.url}/about")]
    assert "\nDate: 2019-11-18\n" in page.to_text()
    assert f"[{page.id}]" in page.to_text()
    assert page.id == pages().fetch(f"{site.url}/?utm_source=mail").id


def test_the_notice_says_when_much_was_left_out(serve):
    menu = "".join(f'<li><a href="/{n}">Another page, number {n}</a>' for n in range(300))
    site = serve(f"<nav><ul>{menu}</ul></nav><article><p>{FILLER}</p></article>")
    main, whole = pages().fetch(site.url), pages().fetch(site.url, whole_page=True, max_chars=3000)
    assert f"{main.left_out} visible characters were left out; whole_page=true" in main.notice
    assert "Another page" in whole.content
    assert "call again with whole_page=true and start=" in whole.notice


def test_an_artifact_is_small_plain_json_and_gives_the_same_text(serve):
    menu = "".join(f'<a href="/{n}">Page {n}</a>' for n in range(2000))
    code = "total = 1\n" * 90
    sections = "".join(f"<h2>Part {n}</h2><pre>{code}</pre>" for n in range(500))
    page = pages().fetch(serve(f"<nav>{menu}</nav><article>{sections}</article>").url, start=300, max_chars=200)
    saved = json.dumps(page.to_artifact())
    assert len(saved) < 4000
    assert json.loads(saved) == page.to_artifact()
    assert Page.from_artifact(json.loads(saved)) == page
    assert Page.from_artifact(json.loads(saved)).to_text() == page.to_text()


def test_a_page_says_whether_find_matched():
    read = reader_of("Tea is hot.")
    assert [read(find=words).matched for words in ("tea", "zebra", "")] == [True, False, True]
