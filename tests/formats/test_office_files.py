"""Word, Excel, PowerPoint and EPUB files, written by the usual libraries."""

import cProfile
import datetime
import io
import json
import pstats
import sys
import zipfile

import anydoc
import docx
import openpyxl
import pptx
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from corpus import CORPUS, needs_corpus
from office_files import run, saved, unzipped, word_file, zipped
from websearch_core import FetchError, WebFetch
from websearch_core.formats import Download, read
from websearch_core.formats.conversion import Conversion
from websearch_core.formats.document import Options


def letter():
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = "潮汐", "Ada"
    document.add_heading("Tides", 1)
    document.add_paragraph("High\u200b water", "List Bullet")
    return saved(document)


def test_word(serve):
    page = WebFetch(allow_networks="127.0.0.1/32").fetch(serve(letter()).url)
    assert (page.content, page.title, page.author, page.kind) == ("# Tides\n\n- High water", "潮汐", "Ada", "extracted")


def test_a_sheet_has_its_name_and_shows_its_numbers_as_excel_does():
    book = openpyxl.Workbook()
    book.active.title = "Dover"
    for row in ["Day", "Share", "Code"], [], [datetime.date(2024, 1, 2), 0.153, 501]:
        book.active.append(row)
    book.active["B3"].number_format, book.active["C3"].number_format = "0.0%", "00000"
    assert read(saved(book), "", "").text == (
        "## Dover\n\n| Day | Share | Code |\n| --- | --- | --- |\n| 2024-01-02 | 15.3% | 00501 |"
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (45355.54514, "yyyy-mm-dd hh:mm", "2024-03-04 13:05:00"),
        (45355.5, "mm-dd-yy", "2024-03-04"),
        (0.54513888, "h:mm", "13:05:00"),
        (1.25, "[h]:mm", "30:00:00"),
        (1.25, "h:mm", "06:00:00"),
        (-0.0625, "h:mm", "-1:30:00"),
        (65.5 / 86400, "mm:ss.0", "00:01:05.500"),
        (0, "yyyy-mm-dd", "0"),
        (-3, "yyyy-mm-dd", "-3"),
        (2958465.999999, "yyyy-mm-dd hh:mm", "9999-12-31 23:59:59"),
        (0.0000001, "General", "0.0000001"),
        (True, "0.0", "TRUE"),
        ("a<b", '@" kg"', "a<b kg"),
        ("secret", "0;-0;0;", ""),
        (0, "0;-0;;@", ""),
    ],
)
def test_a_value_in_its_format(value, code, shown):
    book = openpyxl.Workbook()
    for row in ["Port", "Value"], ["Hull", value]:
        book.active.append(row)
    book.active["B2"].number_format = code
    assert read(saved(book), "", "").text.endswith(f"| Hull | {shown} |")


@pytest.mark.parametrize("code", ["h:mm", 'h" h "mm'])
def test_a_time_keeps_its_sign_where_numbers_come_as_stored(code):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Sheet")
    for column, (days, style) in enumerate([(-0.0625, code), (0.0625, code), (-0.25, "0%")]):
        new.active.cell(1, column + 1, days).number_format = style
        sheet.write(0, column, days, xlwt.easyxf(num_format_str=style))
    for book in new, old:
        assert "| -1:30:00 | 01:30:00 | -0.25 |" in read(saved(book), "", "", whole_page=True).text


def test_what_a_workbook_hides_is_noted_and_can_be_had():
    book = openpyxl.Workbook()
    for row in ["Port"], ["Dover"], ["Hull"]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.create_sheet("Drafts").append(["Leith"])
    book["Drafts"].sheet_state = "hidden"
    shown, whole = [read(saved(book), "", "", whole_page) for whole_page in (False, True)]
    assert [port in shown.text for port in ("Dover", "Hull", "Leith")] == [True, False, False]
    assert [note.split()[1] for note in shown.notes] == ["sheets", "rows"]
    assert all(port in whole.text for port in ("Dover", "Hull", "## Drafts", "Leith"))


@pytest.mark.parametrize("hidden", [None, "row", "col"])
def test_hidden_cells_of_an_old_excel_file_get_a_note_too(hidden):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Ports")
    for row, cells in enumerate([("Port", "Fee", "a | b"), ("Dover", 1.5, " "), ("Hull", "---", "|")]):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
    sheet.write_merge(3, 4, 0, 2, "All tidal")
    if hidden:
        getattr(sheet, hidden)(1).hidden = True
    document = read(saved(book), "", "")
    assert ("1.5" in document.text, ["Hidden rows" in note for note in document.notes]) == (
        (False, [True]) if hidden else (True, [])
    )


def test_errors_are_shown_and_formulas_without_results_get_a_note():
    book = openpyxl.Workbook()
    book.active.append(["Fee", "#DIV/0!", "=1+1"])
    for whole_page in False, True:
        document = read(saved(book), "", "", whole_page)
        assert "#DIV/0!" in document.text
        assert "without their results" in document.notes[0]


def test_an_array_formula_without_its_result_gets_a_note_too():
    book = openpyxl.Workbook()
    book.active.append(["Fee", openpyxl.worksheet.formula.ArrayFormula("B1", "=SUM(C1:C2*2)")])
    assert "without their results" in read(saved(book), "", "").notes[0]


def test_comments_headers_and_footers_are_left_out_with_a_note_unless_the_whole_page_is_asked_for():
    letter, book = docx.Document(), openpyxl.Workbook()
    letter.add_comment(letter.add_paragraph("High water").runs, "Check the datum")
    letter.sections[0].footer.paragraphs[0].text = "港务局"
    book.active["A1"] = "Fee"
    book.active["A1"].comment = openpyxl.comments.Comment("Before tax", "Ada")
    for file, asides in (letter, ["Check the datum", "港务局"]), (book, ["Before tax"]):
        shown, whole = [read(saved(file), "", "", whole_page) for whole_page in (False, True)]
        assert ["whole_page keeps them" in note for note in shown.notes] == [True] * len(asides)
        assert all(aside in whole.text and aside not in shown.text for aside in asides)


async def test_a_large_sheet_is_read_whole_within_the_memory_cap():
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Readings")
    sheet.append(list("abcdefghij"))
    for number in range(10_100):
        sheet.append([number, "a|b", 0.25, *range(7)])
    document = await Conversion(Download("", "", saved(book)), Options()).run()
    assert document.text.splitlines()[4].startswith("| 0 | a\\|b | 0.25 | 0 |")
    assert document.text.endswith("| 10099 | a\\|b | 0.25 | 0 | 1 | 2 | 3 | 4 | 5 | 6 |")
    assert "as stored" in document.notes[0]


async def test_rich_text_does_not_take_a_large_sheet_past_the_memory_cap():
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText("m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    files, name = unzipped(saved(book)), "xl/worksheets/sheet1.xml"
    row = b"<row>" + b'<c s="0" t="n"><v>7</v></c>' * 10 + b"</row>"
    files[name] = files[name].replace(b"</sheetData>", row * 70_000 + b"</sheetData>")
    assert "m^2^" in (await Conversion(Download("", "", zipped(files)), Options()).run()).text


def test_a_cell_in_the_far_corner_of_a_sheet_is_not_called_damage():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    with pytest.raises(FetchError, match="more cells"):
        read(saved(book), "", "")


def test_each_slide_is_under_a_heading():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = "Tides"
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 99, 99).text = "No title here"
    deck.slides.add_slide(deck.slide_layouts[6])
    document = read(saved(deck), "", "")
    assert document.text == "## Tides\n\n## Slide 2\n\nNo title here\n\n## Slide 3"
    assert document.text[document.anchors["slide=2"] :].startswith("## Slide 2")


def test_a_slide_that_starts_with_a_hash_still_gets_a_heading():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 99, 99).text = "#1 port"
    assert read(saved(deck), "", "").text == "## Slide 1\n\n#1 port"


def test_a_damaged_slide_costs_only_that_slide():
    deck = pptx.Presentation()
    for title in "Springs", "Neaps":
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    with zipfile.ZipFile(io.BytesIO(saved(deck))) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != "ppt/slides/slide1.xml"}
    document = read(zipped(files), "", "")
    assert (document.text, document.notes) == ("## Slide 1\n\n## Neaps", ("Not read, for being damaged: slides 1.",))


def test_a_deck_is_converted_once_however_many_slides_it_has(monkeypatch):
    deck, calls, parse = pptx.Presentation(), [], anydoc.to_document
    for number in range(30):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = f"Tide {number}"
    monkeypatch.setattr(anydoc, "to_document", lambda *file: calls.append(file) or parse(*file))
    assert read(saved(deck), "", "").text == "\n\n".join(f"## Tide {number}" for number in range(30))
    assert len(calls) == 1


@pytest.mark.parametrize("fragment", ["slide=2", "Slide 2", "slide-2"])
def test_a_deck_opens_at_a_slide_and_its_comments_get_a_note(serve, fragment):
    deck = pptx.Presentation()
    for title in "Springs", "Neaps":
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    with zipfile.ZipFile(file := io.BytesIO(saved(deck)), "a") as archive:
        archive.writestr("ppt/comments/comment1.xml", "<cmLst><cm><text>Check the datum</text></cm></cmLst>")
    url, pages = f"{serve(file.getvalue()).url}/#{fragment}", WebFetch(allow_networks="127.0.0.1/32")
    assert (pages.fetch(url).content, pages.fetch(url).notes[0][:22]) == ("## Neaps", "Comments were left out")
    assert pages.fetch(url, whole_page=True).content == "## Neaps\n\n## Comments\n\n- Check the datum"


def test_each_chapter_is_under_a_heading_and_can_be_opened(serve):
    chapters = {
        "a": "<h1>Springs</h1><p>High. <a href='b.xhtml#low'>On</a></p>",
        "b": "<p id='x'/>Ebb.<p id='low'>Low.</p>",
        "c": "<link rel='stylesheet' href='a.css'/><p>Slack.<b class='off'>secret</b><img src='a.png' alt='Map'/></p>",
    }
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in chapters)
    spine = "".join(f'<itemref idref="{name}"/>' for name in [*chapters, "a"])
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{}</body></html>'.format
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
        '<rootfile full-path="text/book.opf"/></rootfiles></container>',
        "text/book.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata><dc:title>Tides</dc:title><dc:language>en</dc:language></metadata><manifest>{items}"
        f'<item id="n" href="nav.xhtml" properties="nav"/></manifest><spine>{spine}</spine></package>',
        "text/a.css": ".off { display: none }",
        "text/nav.xhtml": page('<nav><a href="b.xhtml#top">Neaps</a></nav>'),
        **{f"text/{name}.xhtml": page(body) for name, body in chapters.items()},
    }
    url, pages = serve(zipped(book)).url + "/a.epub", WebFetch(allow_networks="127.0.0.1/32")
    page = pages.fetch(url)
    assert page.content.split("\n\n") == [
        *("# Tides", "# Springs", "High. On"),
        *("## Neaps", "Ebb.", "Low.", "## Section 3", "Slack.[image: Map]"),
    ]
    assert (page.title, page.language) == ("Tides", "en")
    assert pages.fetch(f"{url}#section=2").content.startswith("## Neaps")


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(FetchError, match=r"websearch-tools\[office\]"):
        read(letter(), "", "")


def test_an_archive_that_unpacks_past_the_cap_is_refused(serve):
    site = serve(zipped({"word/document.xml": b" " * 2_000_000}))
    with pytest.raises(FetchError, match="unpacks to more than 1,000,000 bytes") as caught:
        WebFetch(allow_networks="127.0.0.1/32", max_bytes=1_000_000).fetch(site.url)
    assert caught.value.reason == "too_large"


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (letter()[:5000], "damaged"),
        (zipped({"word/document.xml": "<"}), "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (zipped({"META-INF/manifest.xml": "<encryption-data/>", "content.xml": "?"}), "password"),
    ],
    ids=["cut", "broken", "encrypted", "encrypted OpenDocument"],
)
def test_a_file_that_cannot_be_read_says_why(body, says):
    with pytest.raises(FetchError, match=says):
        read(body, "", "")


@needs_corpus
def test_an_old_excel_file():
    files = json.loads((CORPUS / "documents/index.json").read_text("utf-8"))["files"]
    (entry,) = (entry for entry in files if entry["format"] == "xls")
    found = read((CORPUS / "documents" / entry["file"]).read_bytes(), "application/vnd.ms-excel", "").text
    assert found.startswith("## Sheet1")
    assert all(expected in found for expected in entry["expected"])


def with_part(document, name, before, repeated):
    files = unzipped(saved(document))
    return lambda n: zipped(files | {name: files[name].replace(before, repeated * n + before, 1)})


def slide():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    return deck


SHAPE = (
    b'<p:sp><p:spPr><a:xfrm><a:off x="1" y="1"/><a:ext cx="9" cy="9"/></a:xfrm><a:solidFill/></p:spPr>'
    b"<p:txBody><a:p><a:r><a:t>a</a:t></a:r></a:p></p:txBody></p:sp>"
)
ROWS = b'<row><c t="inlineStr"><is><t>a</t></is></c></row><row hidden="1"><c><v>1</v></c></row><row/>'
GROWING = {
    "runs": lambda: with_part(word_file(""), "word/document.xml", b"</w:body>", b"<w:p>%s</w:p>" % run("a").encode()),
    "shapes": lambda: with_part(slide(), "ppt/slides/slide1.xml", b"</p:spTree>", SHAPE),
    "rows": lambda: with_part(openpyxl.Workbook(), "xl/worksheets/sheet1.xml", b"</sheetData>", ROWS),
    "rtf": lambda: lambda n: b"{\\rtf1 " + b"{\\super a}\\f1\\x" * n + b"}",
}


@pytest.mark.parametrize("maker", GROWING.values(), ids=GROWING)
def test_work_grows_in_step_with_the_file(maker):
    def calls(body):
        with cProfile.Profile() as profile:
            assert "a" in read(body, "", "").text
        return pstats.Stats(profile).total_calls

    make = maker()
    calls(make(1))  # imports
    assert calls(make(1200)) < 4.5 * calls(make(300))
