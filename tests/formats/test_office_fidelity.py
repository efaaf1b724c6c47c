"""What an office file shows to a reader comes out, and nothing that it hides."""

import random
import re
from collections import Counter
from xml.etree import ElementTree

import docx
import openpyxl
import pptx
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.util import Cm

from corpus import CORPUS, needs_corpus
from office_files import (
    SECRET,
    WORD_PIECES,
    add_xml,
    generated_deck,
    generated_word,
    generated_workbook,
    missing,
    run,
    saved,
    unzipped,
    word_file,
    zipped,
)
from websearch_core import FetchError
from websearch_core.formats import read
from websearch_core.formats.office import workbooks


def text_of(document):
    return read(saved(document), "", "").text


def whole(body):
    return read(body, "", "", whole_page=True)


@pytest.mark.parametrize("generate", [generated_word, generated_deck, generated_workbook])
@pytest.mark.parametrize("seed", range(6))
def test_generated_files_give_all_that_they_show_and_nothing_else(generate, seed):
    body, shown = generate(random.Random(seed))
    document, everything = read(body, "", ""), whole(body)
    assert missing(shown, document.text) == []
    assert SECRET not in document.text
    assert any("were left out" in note for note in document.notes)
    assert not any("could not be read" in note for note in document.notes)
    assert SECRET in everything.text
    assert any("would not see" in note for note in everything.notes)


def test_every_kind_of_word_content():
    runs, shown = zip(*WORD_PIECES.values(), strict=True)
    assert text_of(word_file(*runs)).split("\n\n") == list(filter(None, shown))


@needs_corpus
def test_every_character_in_the_xml_of_real_files_comes_out():
    files = [
        path for folder in ("documents/other", "inputs", "inputs/real") for path in (CORPUS / folder).glob("*.???x")
    ]
    assert len(files) > 10
    text_parts = r"word/(document|footnotes)|ppt/slides/slide\d+|xl/(sharedStrings|(drawings|worksheets)/\w+)"
    for path in files:
        text, expected = whole(path.read_bytes()).text, Counter()
        for name, xml in unzipped(path.read_bytes()).items():
            if re.fullmatch(rf"({text_parts})\.xml", name):
                root = ElementTree.fromstring(xml)
                repeats = set(root.findall(".//{*}Fallback//{*}t") + root.findall(".//{*}fld[@type='slidenum']/{*}t"))
                expected.update(
                    "".join("".join(t.text or "" for t in root.findall(".//{*}t") if t not in repeats).split())
                )
        assert not expected - Counter(text), path.name
        assert not any("could not be read" in note for note in read(path.read_bytes(), "", "").notes), path.name


def test_text_in_a_part_that_is_not_understood_gets_a_note():
    document = read(saved(word_file(run("Tides") + f"<w:unknown>{run('lost 42')}</w:unknown>")), "", "")
    assert document.notes == ("6 letters or digits are in parts of the file that could not be read.",)


def test_old_word_art_is_read():
    art = '<w:r><w:pict><shape xmlns="urn:schemas-microsoft-com:vml"><textpath string="Sale"/></shape></w:pict></w:r>'
    assert text_of(word_file(art)) == "Sale"


def test_an_unknown_symbol_leaves_a_mark_and_a_note():
    document = read(saved(word_file(run("a") + '<w:r><w:sym w:font="Odd" w:char="F041"/></w:r>')), "", "")
    assert (document.text, document.notes[0][:6]) == ("a\ufffd", "Each \ufffd")


@pytest.mark.parametrize("start", ["# 1 port", "<script>", "<!-- a", "```"])
def test_prose_stays_prose(start):
    document, book = docx.Document(), openpyxl.Workbook()
    document.add_paragraph(start)
    document.add_paragraph(f"a\n{start}")
    for row in [start], [], ["Port", "Fee"], ["Hull", 5]:
        book.active.append(row)
    assert text_of(document) == f"\\{start}\n\na  \n\\{start}"
    assert f"\n\\{start}\n" in text_of(book)


def test_a_word_table_repeats_a_merged_fee_and_keeps_white_words_on_a_dark_cell():
    document = docx.Document()
    table = document.add_table(3, 2)
    for row, plan in enumerate(["Plan", "A", "B"]):
        table.cell(row, 0).text = plan
    add_xml(table.cell(0, 1), run("Fee", '<w:color w:val="FFFFFF"/>'))
    shading = f'<w:shd {docx.oxml.ns.nsdecls("w")} w:val="clear" w:fill="003366"/>'
    table.cell(0, 1)._tc.get_or_add_tcPr().append(docx.oxml.parse_xml(shading))
    table.cell(1, 1).merge(table.cell(2, 1)).text = "25"
    assert text_of(document) == "| Plan | Fee |\n| --- | --- |\n| A | 25 |\n| B | 25 |"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.html", f"<p>High <b>water</b><span hidden>{SECRET}</span>", "High **water**"),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>High water", "High water"),
        ("a.rtf", r"{\rtf1 High water}", "High water"),
        ("a.docx", saved(word_file(run("High water"))), "High water"),
        ("a.bin", b"\0" * 99, None),
    ],
    ids=lambda each: each if str(each).startswith("a.") else "",
)
def test_an_embedded_part_is_read_in_its_place_or_noted(name, content, expected):
    files = unzipped(saved(word_file(run("Before"), run("After"))))
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/aFChunk"
    relation = f'<Relationship Id="c" Type="{kind}" Target="{name}"/></Relationships>'.encode()
    relations = "word/_rels/document.xml.rels"
    files[relations] = files[relations].replace(b"</Relationships>", relation)
    files["word/document.xml"] = files["word/document.xml"].replace(b"</w:p>", b'</w:p><w:altChunk r:id="c"/>', 1)
    document = read(zipped({**files, f"word/{name}": content}), "", "")
    assert document.text.split("\n\n") == list(filter(None, ["Before", expected, "After"]))
    assert any("embedded" in note for note in document.notes) == (not expected)


def test_clauses_keep_their_numbers():
    document = word_file()
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for level, (start, kind, text) in enumerate([(19, "chineseCounting", "第%1条"), (4, "lowerRoman", "%2.")])
    )
    namespace, numbering = docx.oxml.ns.nsdecls("w"), document.part.numbering_part.element
    numbering.insert(
        0, docx.oxml.parse_xml(f'<w:abstractNum {namespace} w:abstractNumId="90">{levels}</w:abstractNum>')
    )
    numbering.add_num(90).numId = 90
    for level in 0, 1, 0:
        add_xml(document, f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr></w:pPr>{run("a")}')
    assert text_of(document) == "- 第十九条 a\n  - iv. a\n- 第二十条 a"


def test_rtf():
    rtf = (
        r"{\rtf1\ansi\ansicpg936{\fonttbl{\f0\fnil\fcharset134 SimSun;}{\f1\froman\fcharset2 Symbol;}}"
        r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}\f0 \'b3\'b1 10{\super 5} 5 {\f1 m}g "
        r'{\field{\*\fldinst SYMBOL 179 \\f "Symbol"}{\fldrslt}}7 {\v secret}{\cf1 secret}{\fs2 secret}'
        r"{\cf1\highlight2 light} \v secret\v0 end "
        r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}}Yes\par}"
    )
    document = read(rtf.encode(), "", "")
    assert (document.text, len(document.notes)) == ("潮 10^5^ 5 µg ≥7 light end ☒Yes", 1)


def open_document(kind, styles, body):
    names = {name: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" for name in ("office", "style", "text", "table")}
    names["fo"] = "urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
    declared = " ".join(f'xmlns:{name}="{url}"' for name, url in names.items())
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def test_open_document_text():
    looks = ['style:text-position="super 58%"', 'text:display="none"', 'fo:color="#ffffff"', 'fo:font-size="1pt"']
    styles = "".join(
        f'<style:style style:name="T{n}" style:family="text"><style:text-properties {look}/></style:style>'
        for n, look in enumerate(looks)
    )
    spans = "".join(f'<text:span text:style-name="T{n}">{SECRET if n else 5}</text:span>' for n in range(4))
    comment = "<office:annotation><text:p>Check it</text:p></office:annotation>"
    document = read(open_document("text", styles, f"<text:p>10{spans}{comment} m</text:p>"), "", "")
    assert (document.text, [note.split()[0] for note in document.notes]) == ("10^5^ m", ["Hidden,", "Comments"])


def test_an_open_document_cell_whose_format_shows_nothing_is_left_out():
    cell = '<table:table-cell office:value-type="float" office:value="{}"><text:p>{}</text:p></table:table-cell>'.format
    table = f'<table:table table:name="A"><table:table-row>{cell(5, 5)}{cell(777, "")}</table:table-row></table:table>'
    document = read(open_document("spreadsheet", "", table), "", "")
    assert ("5" in document.text, "777" in document.text, document.notes[0][:6]) == (True, False, "Hidden")


def test_an_open_document_sheet_with_repeats_merges_and_a_white_column():
    def cell(text, attributes=""):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    white = '<style:style style:name="w" style:family="table-cell"><style:text-properties fo:color="#ffffff"/>'
    columns = "<table:table-column/>" * 3 + '<table:table-column table:default-cell-style-name="w"/>'
    rows = [
        cell("Port") + cell("In") + cell("Out") + cell(SECRET),
        cell("Hull<text:s/>East", 'table:number-rows-spanned="2"') + cell(1, 'table:number-columns-repeated="2"'),
        "<table:covered-table-cell/><table:table-cell/>" + cell(2),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    sheet = f'<table:table table:name="A">{columns}{body}</table:table>'
    assert read(open_document("spreadsheet", white + "</style:style>", sheet), "", "").text.split("\n")[2:] == [
        *("| Port | In | Out |", "| --- | --- | --- |", "| Hull East | 1 | 1 |", "| Hull East |  | 2 |")
    ]
    repeated = sheet.replace("<table:table-row>", '<table:table-row table:number-rows-repeated="9999999">')
    with pytest.raises(FetchError, match="more cells"):
        read(open_document("spreadsheet", "", repeated), "", "")


def test_white_words_stay_in_an_open_document_sheet_with_conditional_formats():
    white = '<style:style style:name="w" style:family="table-cell"><style:text-properties fo:color="#ffffff"/>'
    condition = '<style:map style:condition="cell-content()!=0" style:apply-style-name="Dark"/></style:style>'
    row = '<table:table-row><table:table-cell table:style-name="w"><text:p>Late</text:p></table:table-cell>'
    sheet = f'<table:table table:name="A">{row}</table:table-row></table:table>'
    assert "Late" in read(open_document("spreadsheet", white + condition, sheet), "", "").text


def test_a_stray_ampersand_does_not_cost_an_open_document_sheet():
    row = "<table:table-row><table:table-cell><text:p>{}</text:p></table:table-cell></table:table-row>".format
    sheet = f'<table:table table:name="A">{row("Fish & chips")}{row("Tea")}</table:table>'
    document = read(open_document("spreadsheet", "", sheet), "", "")
    assert ("Tea" in document.text, document.notes[0][:27]) == (True, "Part of the file is damaged")


def test_open_document_sheets():
    def row(label, attributes=""):
        loss = '<table:table-cell office:value-type="float" office:value="-5"><text:p>5.00</text:p></table:table-cell>'
        cells = [
            f'<table:table-cell office:value-type="string"><text:p>{t}</text:p></table:table-cell>'
            for t in (label, SECRET)
        ]
        return f"<table:table-row {attributes}>{''.join(cells)}{loss}</table:table-row>"

    style = (
        '<style:style style:name="h" style:family="table"><style:table-properties table:display="false"/></style:style>'
    )
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/><table:table-column/>'
    rows = row("Hull") + row(SECRET, 'table:visibility="collapse"')
    tables = (
        f'<table:table table:name="Ports">{columns}{rows}</table:table>'
        f'<table:table table:name="Drafts" table:style-name="h">{row(SECRET)}</table:table>'
    )
    assert read(open_document("spreadsheet", style, tables), "", "").text.split("\n")[::2] == [
        "## Ports",
        "| Hull | -5.00 |",
    ]


@pytest.mark.parametrize("code", [31, 57, 58])
def test_built_in_chinese_dates(code):
    book = openpyxl.Workbook()
    book.active["A1"] = 45355
    book.active["A1"].number_format = "0.00"
    files = unzipped(saved(book))
    files["xl/styles.xml"] = files["xl/styles.xml"].replace(b'numFmtId="2"', b'numFmtId="%d"' % code)
    old, style = xlwt.Workbook(), xlwt.easyxf(num_format_str="mm:ss")
    old.add_sheet("Sheet").write(0, 0, 45355, style)
    patched = re.sub(rb"(?s)(\xe0\x00\x14\x00..)\x2d\x00", lambda found: found[1] + bytes([code, 0]), saved(old))
    assert ["2024-03-04" in read(body, "", "").text for body in (zipped(files), patched)] == [True, True]


def test_a_loss_in_red_keeps_its_sign_in_an_old_excel_file():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet")
    for column, code in enumerate(["0.0;[Red]0.0", "0.0;[Red]-0.0", "0.0;[Red](0.0)", '0.0"元";[Red]0.0"元"']):
        sheet.write(0, column, -5, xlwt.easyxf(num_format_str=code))
    assert "| -5.0 | -5.0 | (5.0) | -5.0元 |" in text_of(book)


@pytest.mark.parametrize("max_cells", [0, 1000], ids=["as stored", "formatted"])
def test_a_sheet_with_merged_headers_and_two_tables(max_cells, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_FORMATTED_CELLS", max_cells)
    book = openpyxl.Workbook()
    sheet, area = book.active, CellRichText("m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    rows = [[], ["Ports"], [], ["Port", 2024], [None, "H1", "H2"], ["Hull", 1, 2], [], ["Leith", 3, 4], [SECRET, 5, 6]]
    for row in [*rows, [], ["Quays"], ["Quay", area], ["North", 7]]:
        sheet.append([None, *row])
    sheet.merge_cells("B4:B5")
    sheet.merge_cells("C4:D4")
    sheet.row_dimensions[9].hidden = True
    sheet["B4"].font, sheet["B4"].fill = Font(color="FFFFFF"), PatternFill("solid", fgColor="003366")
    sheet["B6"].hyperlink = "https://hull.example/"
    assert text_of(book).split("\n\n") == [
        "## Sheet",
        "Ports",
        "| Port | 2024 H1 | 2024 H2 |\n| --- | --- | --- |\n"
        "| [Hull](https://hull.example/) | 1 | 2 |\n| Leith | 3 | 4 |",
        "Quays",
        "| Quay | m^2^ |\n| --- | --- |\n| North | 7 |",
    ]


@pytest.mark.parametrize(
    ("font", "first", "shown"),
    [(Font(vertAlign="superscript"), "1", "^1^"), (Font(name="Wingdings"), "ü", "✓"), (Font(color="FFFFFF"), "a", "")],
)
def test_the_font_of_a_cell_does_not_reach_a_run_that_has_its_own(font, first, shown):
    book = openpyxl.Workbook()
    book.active["A1"] = CellRichText(first, TextBlock(InlineFont(rFont="Arial", color="FF000000"), " Audited"))
    book.active["A1"].font = font
    assert f"{shown} Audited".strip() in re.split(r" ?\| ?|\n", text_of(book))


def test_a_sheet_in_utf_16():
    book = openpyxl.Workbook()
    book.active.append(["潮汐", 0.25])
    book.active["B1"].number_format = "0%"
    files, name = unzipped(saved(book)), "xl/worksheets/sheet1.xml"
    files[name] = f'<?xml version="1.0" encoding="UTF-16"?>{files[name].decode()}'.encode("utf-16")
    assert "| 潮汐 | 25% |" in read(zipped(files), "", "").text


def test_a_large_sheet_leaves_out_its_hidden_rows_and_columns(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_FORMATTED_CELLS", 0)
    book = openpyxl.Workbook()
    for row in [], [None, "Port", SECRET, "Fee"], [None, SECRET, 1, 2], [None, "Hull", 3, 4]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    document = read(saved(book), "", "")
    assert document.text == "## Sheet\n\n| Port | Fee |\n| --- | --- |\n| Hull | 4 |"
    assert document.notes[0].startswith("Hidden rows or columns were left out")


def test_the_text_boxes_of_a_sheet_follow_its_cells():
    book = openpyxl.Workbook()
    book.active["A1"] = "Fee"
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/drawing"
    shape = '<sp><nvSpPr><cNvPr hidden="{}"/></nvSpPr><txBody><p><r><t>{}</t></r></p></txBody></sp>'.format
    tiny = shape(0, SECRET).replace("<r>", '<r><rPr sz="100"/>')
    relation = f'<Relationship Id="d" Type="{kind}" Target="../d.xml"/>'
    extra = {
        "xl/worksheets/_rels/sheet1.xml.rels": f"<Relationships>{relation}</Relationships>",
        "xl/d.xml": f"<wsDr>{shape(0, 'Unaudited')}{shape(1, SECRET)}{tiny}</wsDr>",
    }
    assert read(zipped(unzipped(saved(book)) | extra), "", "").text.endswith("|\n\nUnaudited")


@pytest.mark.parametrize(
    ("places", "order"),
    [
        ([(1, 9), (1, 5), (1, 1)], "cba"),
        ([(1, 1), (1, 5), (12, 1), (12, 5)], "abcd"),
        ([(12, 5), (1, 1.2), (12, 1), (1, 5)], "bcda"),
        ([(1, 9), (12, 1)], "ba"),
    ],
    ids=["upwards", "columns", "shuffled grid", "lowest first"],
)
def test_a_slide_is_read_as_a_reader_goes(places, order):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for name, (x, y) in zip("abcd", places, strict=False):
        shapes.add_textbox(Cm(x), Cm(y), Cm(9), Cm(2)).text = name
    assert "".join(text_of(deck).split("\n\n")[1:]) == order


@pytest.mark.parametrize("behind", [None, "background", "own fill", "shape"])
def test_white_words_on_a_slide_stay_if_anything_dark_is_behind_them(behind):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    under = slide.shapes.add_shape(1, Cm(1 if behind == "shape" else 15), Cm(1), Cm(5), Cm(5))
    box = slide.shapes.add_textbox(Cm(2), Cm(2), Cm(3), Cm(1))
    box.text = "Light"
    box.text_frame.paragraphs[0].runs[0].font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    fill = {"background": slide.background, "own fill": box}.get(behind, under).fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(0, 0, 80)
    assert ("Light" in text_of(deck)) == bool(behind)
