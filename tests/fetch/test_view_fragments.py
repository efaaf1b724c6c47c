"""Opening a page where its URL's fragment points."""

import pytest

from pdfs import make_pdf
from reading import FILLER, among, pages, reader_of, typed
from websearch_core.testing.loopback import Response

TEXT = among(
    "## Time-outs & retries\n\nFirst, the tide is high.\n\n## 安装\n\n灯塔建于**1931**年。\n\n"
    "## Usage\n\nOne.\n\n## Usage\n\n"
    "Later, the tide is high, says [the **old** keeper](https://a.example/a_(b)) of the light-house."
)


@pytest.mark.parametrize(
    ("fragment", "opening"),
    [
        ("#time-outs--retries", "## Time-outs"),
        ("#Time-Outs_Retries", "## Time-outs"),
        ("#安装", "## 安装"),
        ("#%E5%AE%89%E8%A3%85", "## 安装"),
        ("#usage", "## Usage\n\nOne"),
        ("#usage-1", "## Usage\n\nLater"),
        ("#:~:text=THE%20TIDE%20is", "First"),
        ("#:~:text=the tide is", "First"),
        ("#:~:text=Later%2C-,the%20tide", "Later"),
        ("#:~:text=is%20high,-says", "Later"),
        ("#:~:text=says%20the,house", "Later"),
        ("#:~:text=old%20keeper%20of%20the%20light%2Dhouse", "Later"),
        ("#:~:text=建于1931年", "灯塔"),
        ("#:~:text=zebra&text=Later", "Later"),
        ("#usage:~:text=zebra", "## Usage\n\nOne"),
    ],
)
def test_a_fragment_opens_at_its_target(fragment, opening):
    page = reader_of(TEXT)(fragment)
    assert page.content.startswith(opening)
    assert TEXT[page.start :].startswith(page.content)


def test_ids_open_from_one_download(serve):
    body = among('<p id="Tides.high">High water.</p><p>Low <a name="low"></a>water.</p>', f"<p>{FILLER}</p>")
    site, client = serve(f"<article>{body}</article>"), pages()
    assert client.fetch(f"{site.url}/#Tides.high").content.startswith("High water.")
    assert client.fetch(f"{site.url}/#low").content.startswith("Low water.")
    assert len(site.requests) == 1


@pytest.mark.parametrize("fragment", ["#zebra", "#:~:text=zebra", "#page=3", "#L2", "#:~:text=", "#%ff", "#usage-7"])
def test_an_unknown_fragment_gets_a_note(fragment):
    page = reader_of(TEXT)(fragment)
    assert page.start == 0
    assert "was not found" in page.notes[0]


@pytest.mark.parametrize("fragment", ["#", "#top"])
def test_the_top_needs_no_note(fragment):
    assert not reader_of(TEXT)(fragment).notes


def test_start_and_find_go_before_the_fragment():
    read = reader_of(TEXT)
    assert read("#usage", start=100).start == 100
    assert "First, the tide" in read("#usage", find="first").content


@pytest.mark.parametrize("fragment", ["page=3", "PAGE=03&zoom=100"])
def test_a_pdf_opens_at_a_page(serve, fragment):
    pdf = make_pdf([f"The {name} lay still." for name in ("boats", "ships", "rafts", "canoes")])
    page = pages().fetch(f"{serve(Response(pdf, headers={'content-type': 'application/pdf'})).url}/#{fragment}")
    assert page.content.startswith("<!-- page 3 -->")
    assert "ships" not in page.content


def test_a_window_from_inside_a_pdfs_page_names_it():
    page = reader_of(f"<!-- page 7 -->\n\n{FILLER}")(start=100)
    assert page.to_text().endswith(f"<!-- page 7 -->\n{page.content}")


@pytest.mark.parametrize(
    ("fragment", "line"), [("L10", 10), ("L10-L20", 10), ("L10-20", 10), ("L7C3-L9C5", 7), ("L99", 1)]
)
def test_a_file_opens_at_a_line(serve, fragment, line):
    site = serve(typed("".join(f"line {n}\r\n" for n in range(1, 50)), "text/plain"))
    assert pages().fetch(f"{site.url}/#{fragment}").content.startswith(f"line {line}\r\n")


BOOK = "".join(
    f"<!-- page {n} -->\n\n## 1.{n} Tide {'x' * n}\n\n{FILLER * 4}\n\n### Low\n\n{FILLER * 4}\n\n" for n in range(1, 13)
)


@pytest.mark.parametrize(
    ("fragment", "first", "following"),
    [
        *((each, "<!-- page 3 -->", "<!-- page 4 -->") for each in ("#page=3", "#p3", "#p.3", "#Page 3")),
        *((each, "<!-- page 3 -->", "<!-- page 5 -->") for each in ("#page=3-4", "#pages=3–4")),
        *((each, "## 1.3 ", "## 1.4 ") for each in ("#1.3", "#section-1.3", "#Tide xxx", "#old#tide-xxx")),
        ("#1.1", "## 1.1 ", "## 1.2 "),
        ("#text=tide xxx", "## 1.3 ", "## 1.4 "),
        (f"#start={BOOK.index('## 1.3 ')}", "## 1.3 ", "## 1.4 "),
    ],
)
def test_the_window_ends_with_the_section_or_the_pages_that_were_named(fragment, first, following):
    page = reader_of(BOOK)(fragment)
    assert (page.start, page.next_start) == (BOOK.index(first), BOOK.index(following))
    assert page.content == BOOK[page.start : page.next_start]


def test_only_a_nearly_empty_section_comes_with_the_next_and_a_short_rest_is_not_held_back():
    text = "".join(f"## Part {n}\n\n{FILLER if n else 'See below.'}\n\n" for n in range(30))
    assert reader_of(text)("#part-2").next_start == text.index("## Part 3")
    assert reader_of(text)("#part-0").next_start == text.index("## Part 2")
    assert reader_of(text)("#part-25").next_start is None


def test_a_page_past_the_end_is_told_the_last():
    assert "The last page is 12." in reader_of(BOOK)("#page=99").notes[0]


def test_a_small_window_stops_at_its_sections_end_or_says_where_that_is():
    text = f"# Top\n\n## Lamp\n\n{'The lamp is lit. ' * 60}\n\n## Bell\n\n{'The bell rings. ' * 600}"
    end = text.index("## Bell")
    assert reader_of(text)("#lamp", max_chars=2000).next_start == end
    assert f"That part ends at character {end}." in reader_of(text)("#lamp", max_chars=500).notes


def test_the_title_of_a_boxed_note_ends_no_section(serve):
    box = '<div class="note"><h3 class="title">Note</h3><p>Mind the oil.</p></div>'
    html = f"<main><h3>Lamp</h3><p>{FILLER}</p>{box}<p>Trim the wick.</p><h3>Bell</h3>{f'<p>{FILLER}</p>' * 30}</main>"
    page = pages().fetch(serve(typed(html, "text/html")).url + "#lamp")
    assert page.content.endswith("Note\n\nMind the oil.\n\nTrim the wick.\n\n")
    assert [heading.title for heading in page.outline] == ["Lamp", "Bell"]
