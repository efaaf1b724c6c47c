"""A PDF's tables, and what must not be taken for one."""

import random
import sys

import pytest

from corpus import CORPUS
from pdfs import box, cells, draw_pdf, grid, rule, text
from websearch_core.formats import read

YEARS = [["(Millions)", "2021", "2020"], ["Cash", "1,944", "1,786"], ["Loans", "(410)", "334"], ["Total", "1,534", "2"]]


def markdown(*pages, **options):
    return read(draw_pdf(pages, **options), "", "").text.removeprefix("<!-- page 1 -->\n\n")


def rows(written):
    lines = [line for line in written.splitlines() if line.startswith("|") and not line.startswith("| ---")]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def test_a_table_keeps_its_empty_cells_and_its_pipes():
    table = [["Port", "High", "Low"], ["Dover", "6.7", "0.8"], ["Hull", "", "1.1"], ["Leith", "5.5", "a|b"]]
    assert markdown(cells(table)).splitlines() == [
        "| Port | High | Low |",
        "| --- | --- | --- |",
        "| Dover | 6.7 | 0.8 |",
        "| Hull |  | 1.1 |",
        "| Leith | 5.5 | a\\|b |",
    ]


def test_a_small_table_of_words():
    table = [["Name", "Value"], ["Speed", "Fast"], ["Mass", "Light"]]
    assert rows(markdown(cells(table))) == table


def test_signs_stay_with_their_numbers():
    table = [["", "", "2021", "", "2020"], ["Cash", "$", "1,944", "$", "(1,786"], ["Rate", "", "4.1", "", "3.3"]]
    drawn = cells(table, (40, 200, 240, 270, 310)) + text(346, 218, ")") + text(262, 236, "%")
    assert rows(markdown(drawn)) == [["", "2021", "2020"], ["Cash", "$1,944", "$(1,786)"], ["Rate", "4.1%", "3.3"]]


def test_sub_headings_and_long_labels_keep_the_table_whole():
    long = "Adjustments that bring net income to the cash that operations gave:"
    table = [YEARS[0], ["Operating", "", ""], YEARS[1], [long, "", ""], *YEARS[2:]]
    assert rows(markdown(cells(table))) == table


def test_wrapped_labels_are_joined_whichever_line_has_the_numbers():
    lines = [
        YEARS[0],
        ["Loans from banks and"],
        ["other lenders", "1", "2"],
        ["Cash in hand or", "3", "4"],
        ["at call"],
    ]
    assert rows(markdown(cells(lines, leading=12)))[1:] == [
        ["Loans from banks and other lenders", "1", "2"],
        ["Cash in hand or at call", "3", "4"],
    ]


@pytest.mark.parametrize("rules", ["", rule(155, 186, 270, 186) + rule(315, 186, 430, 186)])
def test_a_heading_over_several_columns_is_given_to_each(rules):
    table = [["", "Sales", "Share", "Sales", "Share"], ["North", "1,200", "12.5", "1,300", "13.5"]]
    table.append(["South", "2,200", "22.5", "2,300", "23.5"])
    drawn = text(202, 182, "2021") + text(362, 182, "2020") + rules + cells(table, (40, 160, 240, 320, 400))
    assert rows(markdown(drawn)) == [["", "2021 Sales", "2021 Share", "2020 Sales", "2020 Share"], *table[1:]]


def test_an_unruled_heading_reaches_the_last_column_of_its_group():
    table = [["", *["Cost", "Tax", "Fee", "Sum"] * 2], *([name, *["10.5"] * 8] for name in ("North", "South"))]
    years = text(117, 182, "Three Months to June 30, 2022") + text(297, 182, "Three Months to June 30, 2023")
    header = rows(markdown(years + cells(table, (40, *range(120, 436, 45)))))[0]
    assert [name.split()[-2] for name in header[1:]] == ["2022"] * 4 + ["2023"] * 4


def test_one_row_under_a_header_that_wraps_in_some_columns():
    table = [["Votes for", "Votes for"], ["1 year", "2 years", "Blank", "Void"], ["6,076", "43", "352", "194"]]
    assert rows(markdown(cells(table, leading=12))) == [
        ["Votes for 1 year", "Votes for 2 years", "Blank", "Void"],
        table[2],
    ]


def test_a_heading_over_a_wide_line_of_units_is_not_taken_for_a_wrapped_one():
    head = (
        text(190, 176, "2017 vs. 2016")
        + text(350, 176, "2016 vs. 2015")
        + text(170, 188, "(in thousands of pounds, except for percentages)")
    )
    body = cells([[name, *["1,200,000", "12.5%"] * 2] for name in ("North", "South")], (40, 160, 255, 320, 415))
    assert [name[:13] for name in rows(markdown(head + body))[0][1:3]] == ["2017 vs. 2016"] * 2


def test_the_first_line_of_a_label_does_not_join_the_row_above():
    table = [YEARS[0], *[YEARS[1]] * 4, ["Purchases of ships", "1", "2"]]
    wrapped = cells([["Sales of ships and"], ["other assets", "3", "4"]], top=302, leading=11)
    assert [row[0] for row in rows(markdown(cells(table) + wrapped))[-2:]] == [
        "Purchases of ships",
        "Sales of ships and other assets",
    ]


def test_a_wrapped_heading_stays_in_its_column_though_it_comes_again_in_each_group():
    table = [["", "", "Net", "", "", "Net"], ["", "Cost", "sales", "Tax", "Cost", "sales", "Tax"]]
    table += [[name, *["1.5", "2.5", "3.5"] * 2] for name in ("North", "South")]
    years = text(200, 188, "2021") + text(380, 188, "2020") + rule(138, 190, 290, 190) + rule(318, 190, 470, 190)
    found = rows(markdown(years + cells(table, (40, *range(140, 441, 60)), leading=12)))
    assert found[0][1:4] == ["2021 Cost", "2021 Net sales", "2021 Tax"]


TITLES = {
    "three lines": text(40, 150, "Tide Power Inc.\nBalance Sheet\nAt May 31", "bold"),
    "a stray space": text(40, 150, "Tide Power Inc.\nBalance Shee t\nAt May 31", "bold"),
    "centred": text(135, 173, "Tide Power Inc.", "bold") + text(138, 185, "Balance Sheet", "bold"),
    "ruled off": cells([["Balance Sheet", "Tide Power"]], (40, 250), 170, font="bold")
    + rule(38, 174, 320, 174) + rule(38, 188, 320, 188),
}  # fmt: skip


@pytest.mark.parametrize("title", TITLES.values(), ids=TITLES)
def test_the_title_of_a_statement_is_a_heading_and_no_part_of_its_header(title):
    found = markdown(title + cells(YEARS, (40, 220, 280)))
    assert (found[0], "Balance Sheet" in found.splitlines()[0], rows(found)) == ("#", True, YEARS)


def test_the_lines_of_a_title_do_not_run_together():
    found = markdown(TITLES["a stray space"] + cells(YEARS))
    assert found.startswith("# Tide Power Inc. Balance Sheet, At May 31\n")


def test_a_description_stays_in_its_own_row():
    table = [["Name", "Size", "Use"], ["ebb", "1.5", "a tool that tells when the sea will next go out"]]
    table += [["flood", "2.5", "a tool that tells when it will come in"], ["slack", "3.5", "a clock"]]
    assert rows(markdown(cells(table, leading=13) + grid((35, 150, 270, 560), range(190, 243, 13)))) == table


def test_tables_that_follow_each_other_keep_their_own_headers():
    second = [["", "2019", "2018"], *YEARS[1:]]
    assert rows(found := markdown(cells(YEARS) + cells(second, top=280))) == YEARS + second
    assert found.count("| --- | --- | --- |") == 2


def test_rules_around_several_rows_still_give_a_row_each():
    assert rows(markdown(cells(YEARS) + grid((35, 150, 270, 350), (187, 205, 260)))) == YEARS


def test_a_grid_parts_cells_however_close_and_joins_their_lines():
    lines = [["Port", "Notes"], ["Dover", "Busy"], ["West", "Deep"], ["Hull", "Quiet"]]
    drawn = cells(lines, (40, 70), leading=14) + grid((38, 68.5, 150), (190, 203, 231, 246))
    assert rows(markdown(drawn)) == [["Port", "Notes"], ["Dover West", "Busy Deep"], ["Hull", "Quiet"]]


@pytest.mark.parametrize("y", [218, 227, 236])
def test_a_cell_that_is_merged_down_is_repeated(y):
    table = [["Sea", "Port", "Depth"], ["", "Hull", "11"], ["", "Leith", "12"], ["Irish", "Cork", "13"]]
    drawn = cells(table) + text(40, y, "North") + grid((35, 150, 270, 350), (187, 205, 241, 260))
    assert [row[0] for row in rows(markdown(drawn + rule(150, 223, 350, 223)))] == ["Sea", "North", "North", "Irish"]


def test_shading_parts_rows_of_wrapped_text():
    lines = [
        ["Port", "Notes"],
        ["Dover", "Busy"],
        ["West", "Deep"],
        ["Hull", "Quiet"],
        ["Leith", "Cold"],
        ["Ayr", "Wet"],
    ]
    shading = box(35, 203, 300, 231, "0.9 0.9 1") + box(35, 245, 300, 259, "0.9 0.9 1")
    assert rows(markdown(shading + cells(lines, leading=14)))[1:3] == [["Dover West", "Busy Deep"], ["Hull", "Quiet"]]


def test_a_chinese_grid_that_holds_two_tables():
    table = [["项目", "本期", "上期"], ["收入", "10.5", "9.5"], ["利润", "1.5", "0.5"]]
    table += [["", "期末", "期初"], ["资产", "30.5", "29.5"], ["负债", "3.5", "2.5"]]
    found = markdown(cells(table, font="chinese") + grid((35, 150, 270, 350), range(187, 300, 18)))
    assert (rows(found), found.count("| --- | --- | --- |")) == (table, 2)


def test_a_turned_heading_stays_over_its_column():
    turned = "".join(
        f"BT /plain 10 Tf 0 1 -1 0 {x} 590 Tm ({name}) Tj ET " for x, name in [(165, "High"), (205, "Low")]
    )
    drawn = text(40, 190, "Port") + turned + cells([["Hull", "7", "1"], ["Ayr", "3", "2"]], (40, 160, 200), top=218)
    assert rows(markdown(drawn + grid((35, 150, 185, 220), (170, 205, 223, 241))))[0] == ["Port", "High", "Low"]


def test_a_table_that_goes_on_over_pages_has_its_header_on_each():
    more = [[[f"{name}{page}", "1.5", "2.5"] for name in ("Ship", "Boat", "Raft")] for page in (2, 3)]
    found = markdown(cells(YEARS), *map(cells, more), cells(more[0], (40, 220, 480)))
    assert rows(found) == [*YEARS, YEARS[0], *more[0], YEARS[0], *more[1], ["", "", ""], *more[0]]


def test_a_header_that_every_page_repeats_is_no_running_header():
    pages = [cells([YEARS[0], *([f"{row[0]} {page}", *row[1:]] for row in YEARS[1:])], top=50) for page in "ABCD"]
    assert rows(markdown(*pages)).count(YEARS[0]) == 4


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("matrix", ["1 0 0 1 0 0", "0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -300 700"])
def test_a_page_reads_the_same_however_it_is_turned(matrix, rotate):
    drawn = (
        text(40, 300, "First line.\nSecond line.") + cells(YEARS, top=340) + grid((35, 150, 270, 350), (327, 345, 400))
    )
    assert markdown(f"q {matrix} cm {drawn} Q", page_fields=f"/Rotate {rotate}") == markdown(drawn)


@pytest.mark.parametrize("matrix", ["0.87 0.5 -0.5 0.87 120 530", "1 0 0 1 100 550"])
def test_a_watermark_stays_out_of_the_cells(matrix):
    found = markdown(f"q 0.8 g BT /plain 60 Tf {matrix} Tm (COPY) Tj ET Q " + cells(YEARS))
    assert (rows(found), found.splitlines()[-1]) == (YEARS, "COPY")


def test_a_page_that_is_drawn_twice_is_read_once():
    once = text(40, 100, "All in all, 120 ships call.") + cells(YEARS)
    assert markdown(f"{once} q 1 0 0 1 0.3 0.3 cm {once} Q") == markdown(once)


def test_prose_around_a_table_stays_prose():
    lines = ["The sea rises twice a day, because the moon pulls on the water of", "the whole earth, as these show."]
    prose = "\n".join(lines)
    found = markdown(text(40, 170, prose) + cells(YEARS) + text(40, 268, prose))
    assert (rows(found), found.count(" ".join(lines))) == (YEARS, 2)


def test_rows_that_make_no_table_keep_a_line_each():
    drawn = cells([["Signed by the master", "Ada Okafor"]], (40, 300)) + cells(
        [["Seen by the pilot", "Bo Lin"]], (40, 380), 212
    )
    assert markdown(drawn).splitlines() == ["Signed by the master Ada Okafor", "Seen by the pilot Bo Lin"]


def column(name):
    return [f"{name} column runs on through line {word} and" for word in ("one", "two", "six", "ten", "end")]


def test_columns_of_prose_that_are_drawn_line_by_line_are_read_one_after_the_other():
    found = markdown(cells(zip(column("left"), column("right"), strict=True), (40, 300), leading=12))
    assert found.split("\n\n") == [" ".join(column("left")), " ".join(column("right"))]


def test_a_table_in_one_column_leaves_the_other_alone():
    found = markdown(cells(YEARS, (40, 140, 200), leading=12) + text(300, 200, "\n".join(column("right"))))
    assert (rows(found), found.splitlines()[-1]) == (YEARS, " ".join(column("right")))


def test_a_table_above_two_columns_is_not_cut_at_their_gutter():
    columns = text(40, 290, "\n".join(column("left"))) + text(300, 290, "\n".join(column("right")))
    assert rows(markdown(cells(YEARS, (40, 300, 400)) + columns)) == YEARS


NO_TABLES = {
    "justified": "12 Tw " + text(40, 200, "\n".join(f"tide {verb} and then" for verb in ("came", "come", "cane"))),
    "sentences side by side": cells([[f"The bank has {n} moorings for small boats."] * 2 for n in "ABCD"], (40, 300)),
    "bullets": cells([["•", "Check the tide"], ["•", "Check the wind"], ["•", "Tell a friend"]], (40, 60)),
    "two lists": cells([["•", f"Check the {what}"] * 2 for what in ("tide", "wind", "fuel")], (40, 60, 300, 320)),
    "numbered list": cells([["1.", "Check the tide"], ["2.", "Check the wind"], ["3.", "Tell a friend"]], (40, 70)),
    "footnotes": cells([["11", "See the almanac"], ["12", "As above"], ["13", "Ask the pilot"]], (40, 90)),
    "contents": cells([["Tides", "1"], ["Springs", "7"], ["Neaps", "12"], ["Surges", "19"], ["End", "30"]], (40, 400)),
    "formulas": cells([["area", "=", "w h"], ["mass", "=", "d v"], ["work", "=", "f s"]], (200, 240, 265)),
    "chart": cells([["4.5", "Dover"], ["3.0", "Leith"], ["1.5", "Cork"], ["0", "Hull"]], (40, 300)),
    "scattered": "".join(cells([["Ebb", "Flow", "Lee"]], (40 + n, 200 + n, 360 + n), 200 + n) for n in (0, 14, 28, 42)),
    "index": cells([[f"{name} {'. ' * 20}", page] for name, page in [("Ebb", "31"), ("Lee", "7"), ("Neap", "12")]]),
    "terms": cells([["y", "a string."], ["x", "a vector.", "It is"], ["", "of any size"], ["z", "a sum"]],
        (40, 90, 160), leading=12),
    "bars": cells([["", "34", "41"], ["Ships", "40"], ["", "", "", "", "", "17", "22"], ["", "20", *[""] * 7, "9"],
        ["", "2"], ["", "0"], ["", *(f"Day {n}" for n in range(9))]], range(40, 600, 55)),
    "axis": cells([["1.5", "Dover"], ["y 0.0", "Leith"], ["-1.5", "Cork"], ["-3.0", "Hull"]], (40, 300)),
    "code": cells([["x = 1", "# ebb"], ["y = 2", "# flood"], ["z = 3", "# slack"]], font="mono"),
    "framed prose": text(40, 200, "\n".join(column("left"))) + text(300, 200, "\n".join(column("right")))
    + grid((35, 290, 560), (187, 260)),
}  # fmt: skip


@pytest.mark.parametrize("drawn", NO_TABLES.values(), ids=NO_TABLES)
def test_what_only_lines_up_is_no_table(drawn):
    assert "|" not in markdown(drawn)


@pytest.mark.parametrize("seed", range(25))
def test_any_table_of_amounts_comes_out_cell_for_cell(seed):
    choose = random.Random(seed)
    width, height, leading = choose.randint(3, 6), choose.randint(3, 12), choose.randint(13, 22)
    forms = ["{:,}", "({:,})", "${:,}", "{}.5%", "—"]
    table = [["Item", *(str(2024 - year) for year in range(width - 1))]]
    for number in range(height):
        amounts = [choose.choice(forms).format(choose.randint(3000, 99999)) for _ in range(width - 1)]
        amounts[choose.randrange(width - 1)] *= number == 0 or choose.random() < 0.7
        table.append([f"{choose.choice(['Net sales', 'Tax', 'Cost of goods'])} {'ABCDEFGHIJKL'[number]}", *amounts])
    xs = [40, *range(160, 160 + 70 * (width - 1), 70)]
    ys = [200 - leading + 4 + leading * number for number in range(height + 2)]
    rules = choose.choice(["", grid([x - 4 for x in (*xs, xs[-1] + 70)], ys), "".join(rule(36, y, 560, y) for y in ys)])
    assert rows(markdown(cells(table, xs, leading=leading) + rules)) == table


def calls(body):
    count = 0

    def tally(*_):
        nonlocal count
        count += 1

    sys.setprofile(tally)
    try:
        read(body, "", "")
    finally:
        sys.setprofile(None)
    return count


GROWING = {
    "rows": lambda n: cells([YEARS[1]] * n, top=20, leading=12),
    "ruled rows": lambda n: (
        cells([YEARS[1]] * n, top=20, leading=12) + grid((35, 150, 270, 350), range(11, 12 * n + 20, 12))
    ),
    "small tables": lambda n: "".join(cells(YEARS[:3], top=20 + 100 * at) for at in range(n // 3)),
    "two columns": lambda n: cells([(column("left")[0], column("right")[0])] * n, (40, 300), 20, 12),
    "one line": lambda n: text(10, 20, "1 " * 5 * n, size=2),
}


@pytest.mark.parametrize("draw", GROWING.values(), ids=GROWING)
def test_work_grows_in_step_with_the_page(draw):
    small, large = (calls(draw_pdf([draw(n)], page_fields="/MediaBox [0 -14000 14000 792]")) for n in (120, 360))
    assert large < 4 * small


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("real/nics.pdf", "| Guam | 0 | 100 | 55 | 12 | 3 |"),
        ("real/nics-rotated.pdf", "| Guam | 0 | 100 | 55 | 12 | 3 |"),
        ("real/timetable.pdf", "| Lawrence | 7:31a | 9:24a |"),
        ("real/two-column-paper.pdf", "| Training | Retriever | Top-20 NQ | Top-20 TriviaQA |"),
        ("real/chinese-report.pdf", "| 股东名称 | 股东性质 | 持股比例 | 持股数量 |"),
        ("real/chinese-report.pdf", "| 分保费用 |  |  |\n| 税金及附加 | 323,498.25 | 312,207.91 |"),
        ("real/two-column-paper.pdf", "| Top-20 SQuAD | Top-100 NQ |"),
        ("real/warn-report.pdf", "<!-- page 15 -->\n\n| Notice Date | Effective |"),
    ],
)
def test_real_tables(name, row):
    if not (path := CORPUS / "inputs" / name).exists():
        pytest.skip("WEBSEARCH_CORPUS is not set")
    assert row in read(path.read_bytes(), "", "").text
