"""A PDF's headings, lists, code, reading order and running lines, and reading it in ranges."""

import pickle
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfs import cells, draw_pdf, text
from websearch_core.formats import Download, read
from websearch_core.formats.document import Options
from websearch_core.formats.pdf import Pdf, assemble, read_pages, survey

LINES = [
    "The sea rises twice a day, because the moon pulls on the water of",
    "the whole earth, and harbours publish tables that give the time and",
    "height of each tide.",
]
PROSE, PARAGRAPH = "\n".join(LINES), " ".join(LINES)


def markdown(*drawn, **options):
    return read(draw_pdf(["".join(drawn)], **options), "", "").text.removeprefix("<!-- page 1 -->\n\n")


def test_headings_by_size_weight_and_number():
    found = markdown(
        text(40, 100, "Tides", "bold", 20),
        text(40, 130, PROSE),
        text(40, 190, "Spring tides", "bold"),
        text(40, 210, PROSE),
        text(40, 270, "2.1 Neap tides", "italic"),
        text(40, 290, PROSE),
    )
    assert found.split("\n\n") == ["# Tides", PARAGRAPH, "## Spring tides", PARAGRAPH, "## 2.1 Neap tides", PARAGRAPH]


@pytest.mark.parametrize("line", ["Figure 2: Heights at Dover", "Never swim alone when the tide is going out."])
def test_a_bold_caption_or_sentence_is_no_heading(line):
    assert markdown(text(40, 100, line, "bold"), text(40, 120, PROSE)) == f"{line}\n\n{PARAGRAPH}"


def test_bookmarks_become_headings_whatever_they_look_like():
    drawn = text(40, 100, f"2 Springs\n{PROSE}") + text(40, 300, PROSE)
    found = markdown(drawn, bookmarks=[("Springs", 1, 88), ("Neaps", 1, 280)])
    assert found.split("\n\n") == ["# 2 Springs", PARAGRAPH, "# Neaps", PARAGRAPH]


def test_lists_keep_their_items_and_depth():
    found = markdown(
        text(40, 100, f"• {LINES[0]}"),
        text(46, 112, "the earth"),
        text(60, 124, "• Inner"),
        text(40, 136, "• Outer"),
        text(40, 200, "1. Look at the tide table before you leave the house.\n2. Go."),
    )
    assert found == (
        f"- {LINES[0]} the earth\n  - Inner\n- Outer\n\n1. Look at the tide table before you leave the house.\n2. Go."
    )


def test_code_keeps_its_lines_and_indentation():
    found = markdown(text(40, 100, PROSE), text(40, 160, "# Rises\nif moon:", "mono"), text(64, 184, "rise()", "mono"))
    assert found == f"{PARAGRAPH}\n\n```\n# Rises\nif moon:\n    rise()\n```"


def test_a_line_of_code_inside_a_sentence_stays_code_and_has_straight_quotes():
    drawn = text(40, 100, "Add the line"), text(60, 116, "FLAGS = -g -O2 -D NAME=’tide’ -fbounds", "mono")
    found = markdown(*drawn, text(40, 132, "when you run the check."))
    assert found == "Add the line\n\n```\nFLAGS = -g -O2 -D NAME='tide' -fbounds\n```\n\nwhen you run the check."


@pytest.mark.parametrize("title", ["Tables For The Harbour", "Choosing The Moon m", "THE WATER OF"])
def test_the_words_of_a_heading_stay_apart(title):
    assert markdown(text(40, 100, title, "bold"), text(40, 120, PROSE)).startswith(f"# {title}\n")


def test_a_contents_page_keeps_each_number_by_its_entry():
    entries = [("Tides", "1"), ("Spring tides", "7"), ("Neap tides", "12"), ("Index", "30")]
    found = markdown(text(40, 100, "\n".join(f"{title} {'. ' * 40}{page}" for title, page in entries)))
    assert found.split("\n") == [f"{title} … {page}" for title, page in entries]


def test_columns_are_read_in_order_whatever_order_they_are_drawn_in():
    def column(x, name):
        return text(x, 140, "\n".join(f"{name} column, line {number}, runs on to the edge and" for number in range(9)))

    found = markdown(text(300, 770, "Folio"), column(320, "right"), column(40, "left"), text(40, 100, "Title", size=20))
    assert [block.split()[0] for block in found.split("\n\n")] == ["#", "left", "right", "Folio"]


def test_the_parts_and_items_of_a_filing_are_headings_and_its_cover_names_it():
    cover = text(200, 90, "FORM 10-K", "bold", 14) + text(200, 120, "For the fiscal year ended May 31, 2021")
    cover += text(200, 150, "Tide Power Inc.\n(Exact name of registrant as specified in its charter)")
    contents = text(40, 300, "Item 7. Discussion 12\nItem 8. Statements 20")
    body = text(40, 100, "PART II\nItem 7. Discussion") + text(40, 140, PROSE)
    document = read(draw_pdf([cover + contents, body], "/Title (0000012927-23-000007)"), "", "")
    assert document.title == "Tide Power Inc., FORM 10-K, May 31, 2021"
    assert document.text.endswith(f"# PART II\n\n## Item 7. Discussion\n\n{PARAGRAPH}")
    assert document.text.count("# Item") == 1


def report(first_line, last_line=lambda number: ""):
    return draw_pdf(
        [
            text(40, 40, f"Chapter {1 + number // 3}: {'ABC'[number // 3]}" + " " * 9 + str(number + 11))
            + text(40, 90, first_line(number))
            + text(40, 120, PROSE)
            + text(40, 730, last_line(number), size=8)
            + text(250, 770, "Harbour Office, in confidence")
            for number in range(8)
        ]
    )


def test_running_lines_go_with_a_note_unless_the_whole_page_is_wanted():
    download = Download("", "", report(lambda number: ""))
    document = Pdf().convert(download, Options())
    assert document.text == "\n\n".join(f"<!-- page {number} -->\n\n{PARAGRAPH}" for number in range(1, 9))
    assert "whole_page" in document.notes[0]
    whole = Pdf().convert(download, Options(whole_page=True))
    assert (whole.text.count("Harbour Office"), whole.text.count("Chapter"), whole.notes) == (8, 8, ())


def test_footnotes_and_first_lines_that_repeat_by_chance_stay():
    body = report(lambda n: "Examples" if n % 3 == 0 else f"Topic {'abcdefgh'[n]}", lambda n: f"{n + 1} See {n}0 more.")
    found = read(body, "", "").text
    assert (found.count("Examples"), found.count("0 more."), found.count("Harbour Office")) == (3, 8, 0)


def long_report():
    """Pages of prose and tables, with running lines, bookmarks, and a table that goes on over three pages."""
    ships = [[f"Ship {name}", "1.5", "2.5"] for name in "ABC"]
    bodies = [text(40, 120, f"Part {name}", "bold", 14) + text(40, 150, PROSE) for name in "ABCDEFGHI"]
    bodies[3:3] = [cells([["Name", "Beam", "Draught"], *ships]), cells(ships), cells(ships)]
    pages = [text(40, 40, "Harbour Office") + body + text(300, 770, str(at)) for at, body in enumerate(bodies, 1)]
    return draw_pdf(pages, bookmarks=[("Part B", 2, 100), ("Part G", 10, 100)])


@settings(max_examples=15)
@given(st.sets(st.integers(2, 12)))
def test_pages_are_the_same_however_the_ranges_are_cut_and_offsets_never_move(cuts):
    body, options = long_report(), Options()
    found = pickle.loads(pickle.dumps(survey(body, options)))
    whole = Pdf().convert(Download("", "", body), options)
    assert (whole.text.count("| Name | Beam |"), "Harbour Office" in whole.text, whole.pages) == (3, False, 12)
    pages = []
    for start, end in pairwise([1, *sorted(cuts), 13]):
        pages += pickle.loads(pickle.dumps(read_pages(body, found, range(start, end), options)))
        so_far = assemble(found, pages, Options())
        assert (whole.text.startswith(so_far.text), so_far.complete) == (True, end == 13)
    assert so_far == whole


def test_with_no_time_left_one_page_is_read():
    body = long_report()
    assert [page.number for page in read_pages(body, survey(body, Options()), range(4, 9), Options(deadline=0))] == [4]
