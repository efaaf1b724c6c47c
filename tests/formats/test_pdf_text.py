"""A PDF's words, pages and notes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfs import SCAN, draw_pdf, make_pdf, rule, text
from websearch_core import FetchError, WebFetch
from websearch_core.formats import read
from websearch_core.text.markdown import pdf_pages

FULL = "Harbours publish tables that give the time and height of each"


def read_pdf(body):
    return read(body, "application/pdf", "https://docs.example/a.pdf")


def words(*drawn):
    return read_pdf(draw_pdf(["".join(drawn)])).text.removeprefix("<!-- page 1 -->\n\n")


def test_each_page_has_a_marker_and_an_anchor():
    document = read_pdf(make_pdf(["Tides", "", "The end"], title="潮汐"))
    assert document.text == "<!-- page 1 -->\n\nTides\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\nThe end"
    assert document.text[document.anchors["page=3"] :] == "<!-- page 3 -->\n\nThe end"
    assert (document.title, document.notes) == ("潮汐", ("Blank, or too damaged to show anything: page 2.",))


def test_a_fetch_opens_at_the_page_in_the_fragment(serve):
    site = serve(make_pdf([f"This is sheet {number}." for number in range(1, 21)]))
    page = WebFetch(allow_networks="127.0.0.1/32").fetch(f"{site.url}/a.pdf#page=12")
    assert page.content.startswith("<!-- page 12 -->\n\nThis is sheet 12.")


def test_author_date_and_links():
    link = "/Annots [<< /Subtype /Link /Rect [38 688 90 702] /A << /S /URI /URI (https://tides.example/a) >> >>]"
    info = "/Author (Ada) /CreationDate (D:20240229101500Z)"
    document = read_pdf(draw_pdf([text(40, 100, "Tide tables")], info, page_fields=link))
    assert (document.author, document.date) == ("Ada", "2024-02-29")
    assert document.text.endswith("[Tide tables](https://tides.example/a)")
    assert document.links == (("Tide tables", "https://tides.example/a"),)


def test_the_day_on_which_a_browser_printed_a_page_is_not_its_date():
    info = "/Creator (wkhtmltopdf 0.12.5) /CreationDate (D:20240229101500Z)"
    assert read_pdf(draw_pdf([text(40, 100, "Tide tables")], info)).date == ""


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        ("The light-\nhouse is white.", "The lighthouse is white."),
        ("For left-\nor right-handed use.", "For left- or right-handed use."),
        ("An Anglo-\nSaxon word.", "An Anglo-Saxon word."),
        ("A high-water mark, and one more high-\nwater mark.", "A high-water mark, and one more high-water mark."),
        ("The state-of-the-\nart gauge.", "The state-of-the-art gauge."),
        ("During COVID-\n19 it closed.", "During COVID-19 it closed."),
        ("See https://tides.example/spring-\ntides for more.", "See https://tides.example/spring-tides for more."),
        ("It’s “high”—and 1–2 m.", "It’s “high”—and 1–2 m."),
    ],
)
def test_lines_are_joined_as_the_words_require(lines, joined):
    assert words(text(40, 100, lines)) == joined


@pytest.mark.parametrize("codes", ["\x1b\x1c\x1d\x1e", "\x0b\x0c\x0d\x0e"])
def test_the_ligatures_of_tex_are_spelled_out(codes):
    ff, fi, fl, ffi = codes
    drawn = text(40, 100, f"The e{ff}ect {fi}ts the {fl}ow of coe{ffi}cients, o{ff} and on.", "bitmap")
    assert words(drawn) == "The effect fits the flow of coefficients, off and on."


def test_a_character_with_no_meaning_is_marked_and_noted():
    document = read_pdf(draw_pdf([text(40, 100, "Let \x0c be small", "bitmap")]))
    assert document.text.endswith("Let \ufffd be small")
    assert "page 1" in document.notes[0]


@pytest.mark.parametrize(
    ("parts", "written"),
    [
        (("About 10", 4, "4", " litres"), "About 10^4^ litres"),
        (("Up to 2", 4, "n", ", or so"), "Up to 2^n^, or so"),
        (("Some H", -2, "2", "O here"), "Some H~2~O here"),
    ],
)
def test_raised_and_lowered_letters_are_marked_as_in_html(parts, written):
    drawn = "BT /plain 10 Tf 40 700 Td ({}) Tj /plain 7 Tf {} Ts ({}) Tj /plain 10 Tf 0 Ts ({}) Tj ET"
    assert words(drawn.format(*parts)) == written


@pytest.mark.parametrize(("y", "written"), [(97, "It is ~~never~~ refundable"), (101.5, "It is never refundable")])
def test_a_rule_through_a_word_strikes_it_out_and_one_under_it_does_not(y, written):
    assert words(text(40, 100, "It is never refundable"), rule(58, y, 84, y)) == written


def test_boxes_to_tick_are_no_bullets():
    lines = ["是否需要调整以前年度的数据", "□ 是 √ 否", "■ 适用 □ 不适用"]
    assert words(*(text(40, 100 + 30 * at, line, "chinese") for at, line in enumerate(lines))).split("\n\n") == lines


@pytest.mark.parametrize("step", [1, -1])
def test_arabic_is_spelled_in_order_whichever_way_it_is_drawn(step):
    sentence = "مرحبا بكم في الميناء"
    placed = [(300 - 5 * at, letter) for at, letter in enumerate(sentence) if letter != " "][::step]
    drawn = "".join(f"BT /arabic 10 Tf {x} 700 Td <{ord(letter) - 0x600:02x}> Tj ET " for x, letter in placed)
    assert words(drawn) == sentence


def test_chinese_that_runs_down_the_page_is_read_from_the_right():
    columns = ["海水每天涨落两次这是因为", "月球的引力作用于整个地球"]
    drawn = (text(300 - 14 * at, 100, "\n".join(column), "chinese", leading=10) for at, column in enumerate(columns))
    assert words(*drawn) == "".join(columns)


@pytest.mark.parametrize("line_width", [1, 0])
def test_a_lone_character_is_read_whether_or_not_this_machine_has_its_font(line_width):
    drawn = text(40, 100, "是否审计", "chinese") + text(80, 100, "：", "chinese") + text(90, 100, "否", "chinese")
    assert words(f"{line_width} w\n{drawn}") == "是否审计：否"


def test_chinese_gets_no_stray_spaces_and_keeps_its_own():
    line = "海水每天涨落两次，这是因为月球和太阳的引力作用于整个"
    glyphs = " -400 ".join(f"<{character.encode('utf-16-be').hex()}>" for character in line)
    spread = f"BT /chinese 10 Tf 40 692 Td [{glyphs}] TJ ET\n"
    found = words(spread, text(40, 116, "地球的水体。", "chinese"), text(40, 200, "作者：张三 李四", "chinese"))
    assert found == f"{line}地球的水体。\n\n作者：张三 李四"


@pytest.mark.parametrize("line", ["# Not a heading", "```", "<!-- page 7 -->", "---"])
def test_text_cannot_pass_for_our_markup(line):
    assert words(text(40, 100, line)) == f"\\{line}"


@pytest.mark.parametrize("font", ["plain", "bold", "mono"])
def test_no_text_can_pass_for_a_page_mark(font):
    document = read_pdf(draw_pdf([text(40, 100, "<!-- page 7 -->", font) + text(40, 130, f"{FULL}\n{FULL}.")]))
    assert "<!-- page 7 -->" in document.text
    assert [number for number, _ in pdf_pages(document.text)] == [1]


def test_a_scanned_or_damaged_page_costs_only_that_page():
    stamped = SCAN + "\n" + text(40, 700, "Copy")
    document = read_pdf(draw_pdf([text(40, 100, "First"), SCAN, stamped, None, text(40, 100, "Last")]))
    assert "First" in document.text
    assert document.text.endswith("<!-- page 5 -->\n\nLast")
    scanned, damaged = document.notes
    assert "OCR: pages 2-3." in scanned
    assert "damaged: page 4." in damaged


def test_a_page_whose_content_is_corrupt_gets_a_note():
    body = make_pdf(["First", "Lost", "Last"]).replace(b"Lost".hex().encode() + b"> Tj", b"\0" * 12)
    assert "page 2" in read_pdf(body).notes[0]


_LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >> /ID [<00> <00>] /Root" % (
    b"1" * 64,
    b"2" * 64,
)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (draw_pdf([SCAN, SCAN]), "scanned"),
        (draw_pdf([None]), "damaged"),
        (draw_pdf([text(40, 40, "Harbour Office") + text(40, 770, "In confidence")] * 2), "whole_page gives it"),
        (make_pdf(["Tides"])[:80], "damaged"),
        (make_pdf(["Tides"]).replace(b"<< /Type /Pages", b"<<//Type /Pages"), "damaged"),
        (b"not a PDF", "damaged"),
        (make_pdf(["Tides"]).replace(b"/Root", _LOCK), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pdf_that_cannot_be_read_says_why(body, says):
    with pytest.raises(FetchError, match=says) as caught:
        read_pdf(body)
    assert caught.value.reason == "unreadable"


_WORD = st.text("abcdefghé", min_size=2, max_size=8)
_DRAWN = st.tuples(
    st.integers(0, 10),
    st.integers(0, 30),
    _WORD,
    st.sampled_from(["plain", "bold", "mono"]),
    st.sampled_from([8, 10, 14]),
)


@settings(max_examples=60)
@given(st.lists(_DRAWN, min_size=1, max_size=60, unique_by=lambda drawn: drawn[:2]))
def test_however_a_page_is_laid_out_every_letter_is_kept_once(drawn):
    found = words(*(text(20 + 50 * x, 100 + 18 * y, word, font, size) for x, y, word, font, size in drawn))
    assert sorted(filter(str.isalpha, found)) == sorted("".join(word for _, _, word, _, _ in drawn))


@settings(max_examples=60)
@given(st.data())
def test_a_corrupted_file_gives_a_document_or_a_fetch_error(data):
    body = bytearray(draw_pdf([text(40, 100, f"{FULL}\ntide.")] * 2, bookmarks=[("Tides", 2, 90)]))
    for place in data.draw(st.lists(st.integers(9, len(body) - 1), max_size=40)):
        body[place] = data.draw(st.sampled_from(b"0 9-</(\xff"))
    try:
        assert read_pdf(bytes(body)).text.startswith("<!-- page 1 -->")
    except FetchError as error:
        assert error.reason == "unreadable"  # noqa: PT017


def test_a_form_has_each_value_beside_its_label_and_comments_follow_the_page():
    ticked = "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 5 0 R >> >>"
    fields = [
        "/Rect [100 688 200 702] /FT /Tx /T (f1) /V <feff738b>",
        "/Rect [210 688 300 702] /FT /Tx /T (Empty)",
        "/Rect [310 688 400 702] /FT /Tx /T (Hidden) /V (unseen) /F 2",
        f"/Rect [40 660 50 670] /T (Check Box12) {ticked}",
        f"/Rect [140 660 150 670] /T (Check Box13) {ticked.replace('/V /Yes /AS /Yes', '/V /Off /AS /Off')}",
        "/Rect [40 300 200 314] /FT /Tx /T (f2) /TU (Berth) /V (B7)",
    ]
    annotations = [f"<< /Subtype /Widget {field} >>" for field in fields]
    annotations.append("<< /Subtype /FreeText /Rect [50 150 200 190] /Contents (Paid\\n# in May) >>")
    listed = " ".join(f"{9 + number} 0 R" for number in range(len(annotations)))
    form = {"page_fields": f"/Annots [{listed}]", "catalog": f"/AcroForm << /Fields [{listed}] >>"}
    labels = text(40, 100, "Surname") + text(54, 130, "Owner") + text(154, 130, "Tenant")
    assert read_pdf(draw_pdf([labels], more=annotations, **form)).text.split("\n\n")[1:] == [
        "Surname 王",
        "☑ Owner ☐ Tenant",
        "Berth: B7",
        "- Comment: Paid # in May",
    ]


def test_a_file_with_no_title_takes_its_largest_heading():
    page = text(40, 60, "Tide Tables", "bold", 24) + text(40, 120, f"{FULL}\n{FULL}\n{FULL}.")
    assert [read_pdf(draw_pdf([page], info)).title for info in ("", "/Title (Own)")] == ["Tide Tables", "Own"]


def test_a_name_that_is_split_after_an_underscore_is_joined():
    assert words(text(40, 99, f"{FULL} high_\nwater mark.")) == f"{FULL} high_water mark."


@pytest.mark.parametrize(
    ("labels", "notes"),
    [("0 << /S /r >> 2 << /S /D >>", ("The page printed as 1 is page 3 here, and so on.",)), ("0 << /S /D >>", ())],
)
def test_a_note_says_when_the_printed_page_numbers_differ(labels, notes):
    pages = [text(40, 300, word) for word in ("Cover", "Preface", "Ebb", "Flood", "Slack")]
    assert read_pdf(draw_pdf(pages, catalog=f"/PageLabels << /Nums [{labels}] >>")).notes == notes


def test_a_pdf_with_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr("websearch_core.formats.pdf.MAX_CHARACTERS", 8)
    with pytest.raises(FetchError, match="more than 8 characters") as caught:
        read_pdf(make_pdf(["Flood", "Slack"]))
    assert caught.value.reason == "too_large"
