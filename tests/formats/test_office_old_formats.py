"""DOC, PPT, XLS, XLSB and OpenDocument files keep what they show, and lose what they hide."""

import io
import random
import re
import shutil
import subprocess
from struct import pack

import docx
import pptx
import pytest
import xlwt
from olefile import OleFileIO
from pptx.dml.color import RGBColor
from pptx.util import Cm

from office_files import (
    SECRET,
    WORD_PIECES,
    add_xml,
    generated_deck,
    generated_workbook,
    missing,
    run,
    saved,
    word_file,
    zipped,
)
from websearch_core.formats import read
from websearch_core.formats.office import workbooks

WHITE = '<w:color w:val="FFFFFF"/>'


@pytest.fixture(scope="module")
def resaved(tmp_path_factory):
    """A function that has LibreOffice save files in another format."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    folder = tmp_path_factory.mktemp("libreoffice")

    def convert(source, target, *bodies):
        paths = [folder / f"{number}.{source}" for number in range(len(bodies))]
        for path, body in zip(paths, bodies, strict=True):
            path.write_bytes(body)
        command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
        subprocess.run([*command, "--convert-to", target, *paths], cwd=folder, check=True, capture_output=True)
        return [path.with_suffix(f".{target}").read_bytes() for path in paths]

    return convert


def test_doc(resaved):
    kinds = [
        "inserted",
        "white on black",
        "shown again",
        "hidden",
        "hidden by style",
        "white",
        "black on black",
        "tiny",
    ]
    hiding = word_file(*(WORD_PIECES[kind][0] for kind in kinds), run("潮汐", "<w:i/>"))
    shaded = word_file(run("slanted", "<w:i/>"))
    cell = shaded.add_table(1, 1).cell(0, 0)
    add_xml(cell, run("light", WHITE))
    shading = f'<w:shd {docx.oxml.ns.nsdecls("w")} w:val="clear" w:fill="003366"/>'
    cell._tc.get_or_add_tcPr().append(docx.oxml.parse_xml(shading))
    dark = word_file(run("light", WHITE))
    dark.element.insert(0, docx.oxml.parse_xml(f'<w:background {docx.oxml.ns.nsdecls("w")} w:color="003366"/>'))
    dark.settings.element.insert(0, docx.oxml.parse_xml(f"<w:displayBackgroundShape {docx.oxml.ns.nsdecls('w')}/>"))
    hiding, shaded, dark = resaved("docx", "doc", saved(hiding), saved(shaded), saved(dark))
    assert read(dark, "", "").text == "light"
    assert read(hiding, "", "").text.split() == ["new", "light", "back", "潮汐"]
    assert "left out" in read(hiding, "", "").notes[-1]
    assert read(hiding, "", "", whole_page=True).text.count(SECRET) == 6
    assert read(shaded, "", "").text.split() == ["*slanted*", "light"]


def light_words(behind):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    fill = {"slide": slide.background, "master": deck.slide_master.background}.get(behind)
    if behind == "line":
        fill = slide.shapes.add_connector(1, Cm(0), Cm(2.5), Cm(9), Cm(2.5)).line
        fill.width = Cm(2)
    fill = (fill or slide.shapes.add_shape(1, Cm(1), Cm(1), Cm(5), Cm(5))).fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(0, 0, 80)
    box = slide.shapes.add_textbox(Cm(2), Cm(2), Cm(3), Cm(1))
    box.text = "Light"
    box.text_frame.paragraphs[0].runs[0].font.color.rgb = RGBColor(255, 255, 255)
    hidden = deck.slides.add_slide(deck.slide_layouts[5])
    hidden.shapes.title.text = hidden.notes_slide.notes_text_frame.text = SECRET
    hidden._element.set("show", "0")
    return saved(deck)


def test_ppt(resaved):
    deck, shown = generated_deck(random.Random(3))
    old, *dark = resaved("pptx", "ppt", deck, *map(light_words, ["slide", "master", "shape", "line"]))
    assert sorted(read(old, "", "").text.split("\n\n")) == sorted(text.replace("^", "") for text in shown)
    assert SECRET in read(old, "", "", whole_page=True).text
    assert [read(body, "", "").text for body in dark] == ["Light"] * 4
    # The record that gives a shape its id becomes one about the slide show, which is too short.
    damaged = read(dark[0].replace(b"\x0a\xf0\x08\0\0\0", b"\xf9\x03\x08\0\0\0"), "", "")
    assert ("Light" in damaged.text, damaged.notes[-1][:16]) == (True, "Any hidden words")


def test_a_hidden_slide_with_a_wrong_length_does_not_hide_the_next(resaved):
    deck = pptx.Presentation()
    for title in SECRET, "Tides":
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    deck.slides[0]._element.set("show", "0")
    [body] = resaved("pptx", "ppt", saved(deck))
    damaged = re.sub(rb"(?s)(\x0f\x00\xee\x03.).", lambda start: start[1] + b"\x4f", body, count=1)
    assert "Tides" in read(damaged, "", "").text


def test_white_words_on_a_thick_line_stay_and_a_shape_beside_the_slide_goes(resaved):
    deck = pptx.Presentation(io.BytesIO(light_words("line")))
    deck.slides[0].shapes.add_textbox(Cm(40), Cm(2), Cm(3), Cm(1)).text = SECRET
    for body in saved(deck), *resaved("pptx", "odp", saved(deck)):
        assert re.findall(f"Light|{SECRET}", read(body, "", "").text) == ["Light"]


def test_a_doc_file_with_damaged_formatting_keeps_its_words_and_says_what_was_not_checked(resaved):
    [body] = resaved("docx", "doc", saved(word_file(run("Tides"), run(SECRET, "<w:vanish/>"))))
    main = OleFileIO(io.BytesIO(body)).openstream("WordDocument").read()
    header = main[:0xFE]  # up to the length of the list of formatting pages, which is made odd
    document = read(body.replace(main[:0xFF], header + bytes([main[0xFE] + 1])), "", "")
    assert (document.text.split(), document.notes[-1][:16]) == (["Tides", SECRET], "Any hidden words")


@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_workbooks(resaved, kind, monkeypatch):
    book, shown = generated_workbook(random.Random(1))
    [body] = resaved("xlsx", kind, book)
    assert missing([row for row in shown if "http" not in row and "2024" not in row], read(body, "", "").text) == []
    assert SECRET not in read(body, "", "").text
    monkeypatch.setattr(workbooks, "MAX_FORMATTED_CELLS", 0)
    assert SECRET not in read(body, "", "").text


@pytest.mark.parametrize("max_cells", [0, 1000], ids=["as stored", "formatted"])
def test_an_xls_file_loses_white_tiny_and_hidden_cells(max_cells, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_FORMATTED_CELLS", max_cells)
    book = xlwt.Workbook()
    sheet, drafts = book.add_sheet("港口"), book.add_sheet("Drafts")
    sheet.write(0, 0, "Port", xlwt.easyxf("font: colour white; pattern: pattern solid, fore_colour dark_blue"))
    sheet.write(0, 1, SECRET, xlwt.easyxf("font: colour white"))
    sheet.write(1, 0, "Hull")
    for column in 1, 2:  # neighbouring numbers share a record
        sheet.write(1, column, 777, xlwt.easyxf("font: height 20"))
    sheet.write(2, 0, SECRET)
    drafts.write(0, 0, SECRET)
    sheet.row(2).hidden, drafts.visibility = True, 1
    assert [word for word in read(saved(book), "", "").text.split() if word.isalnum()] == ["港口", "Port", "Hull"]


def test_an_xls_file_keeps_rich_text_in_a_white_cell_and_the_sign_of_a_time():
    book, white = xlwt.Workbook(), xlwt.easyxf("font: colour white")
    sheet = book.add_sheet("Sheet")
    for row in range(40):  # long texts, narrow and wide, run on from one record into the next
        sheet.write(row, 0, f"{SECRET}{row}" + "x潮"[row % 2] * 997 * (row % 11), white)
        sheet.write_rich_text(row, 1, [("shown", xlwt.Font()), (f"{row}é" * row, xlwt.Font())], white)
    for column, days in enumerate([-0.0625, -0.25, -1 / 3, -1]):
        sheet.write(40, column, days, xlwt.easyxf(num_format_str="h:mm"))
    text = read(saved(book), "", "").text
    assert (text.count("shown"), text.count(SECRET)) == (40, 0)
    assert text.endswith("| -1:30:00 | -6:00:00 | -8:00:00 | -24:00:00 |")


def test_an_xlsb_file_keeps_the_sign_of_a_loss_and_loses_a_hidden_row():
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    def row(index, number, is_hidden):
        return record(0, pack("<IIH3BI", index, 0, 300, 0, is_hidden << 4, 0, 0)) + record(
            5, pack("<IId", 0, 0, number)
        )

    def relations(kind, target):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
        return (
            f'<Relationships xmlns="{namespace}"><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>'
        )

    entry, rows = record(156, pack("<2I", 0, 1) + text("a") + text("Fees")), row(0, -5, False) + row(1, 777, True)
    formats = record(615, pack("<I", 1)) + record(44, pack("<H", 164) + text("0.0;[Red]0.0"))
    files = {
        "_rels/.rels": relations("officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": relations("worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(131) + record(143) + entry + record(144) + record(132),
        "xl/styles.bin": formats + record(617, pack("<I", 1)) + record(47, pack("<2H12x", 0, 164)) + record(618),
        "xl/worksheets/sheet1.bin": record(148, pack("<4I", 0, 1, 0, 0))
        + record(145)
        + rows
        + record(146)
        + record(130),
    }
    assert re.findall(r"-?[\w.]+", read(zipped(files), "", "").text) == ["Fees", "-5.0"]
    assert "777" in read(zipped(files), "", "", whole_page=True).text
