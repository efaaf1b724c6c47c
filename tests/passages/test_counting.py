"""Exact matches, their count, and paging through them."""

import csv
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reading import FILLER, among, pages, reader_of, typed, windows
from websearch_core import FetchError, Page
from websearch_core.text.markdown import escape, plain_words


@pytest.fixture
def file_of(serve):
    """Like `reader_of`, for a file of any type."""

    def reader(body, media_type):
        site, client = serve(typed(body, media_type)), pages()
        return lambda **arguments: client.fetch(site.url, **arguments)

    return reader


def csv_of(rows, **options):
    csv.writer(written := io.StringIO(), **options).writerows(rows)
    return written.getvalue()


def table_of(rows):
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ('"the OLD  keeper"', "The old\nkeeper slept."),
        ('"the old keeper said"', "[The **old** `keeper`](https://a.example/a_(b)) *said* so."),
        ('"the **old** [keeper](https://a.example/)"', "The old keeper slept."),
        ("“the keeper's lamp”", "The keeper’s lamp is lit."),
        ('"called the lamp Bess"', "He called the lamp “Bess”."),
        ("\"called it 'Bess' once\"", 'He called it "Bess" once.'),
        ("'old keeper'", "The old keeper slept."),
        ('\\"old keeper\\"', "The old keeper slept."),
        ('"max_retries"', "Set max\\_retries to two."),
        ('"f(a,b)"', "Call f(a, b) now."),
        ('"*args"', "It takes `*args` too."),
        ('"C++"', "It is in C++."),
        ('"2019-2020"', "In 2019–2020 it rained."),
        ('"STRASSE ÜBER"', "Die Straße über den Berg."),
        ('"café"', "Le cafe\u0301 ouvre."),
        ('"office api"', "The oﬃce ＡＰＩ is open."),
        ('"МАЯК"', "Это маяк."),
        ('"10 m²"', "It has 10\u00a0m²."),
        ("「建于1931年」", "燈塔建於 **1931** 年。"),
        ('"asyncio 超时"', "用asyncio超时设置。"),
        ('"三十天,逾期"', "期限为三十天，逾期不退。"),
        ('"甲，乙"', "甲,乙两方。"),
        ('"등대"', "등대가 세워졌다."),
        ('"tides.pdf"', "See [the tables](https://charts.example/tides.pdf)."),
        ('"# of boats"', escape("# of boats: 3.")),
        ('"<script> is a tag"', escape("<script> is a tag.")),
        ('"lamp" "keeper"', "The keeper lit\nthe lamp."),
    ],
)
def test_a_phrase_matches_however_it_is_written(query, written):
    page = reader_of(among(written))(find=query)
    assert (page.matches, page.matched, page.next_start) == (1, True, None)
    assert page.content.endswith(f"]\n{written}")


@pytest.mark.parametrize(
    ("query", "written"),
    [
        ('"keep"', "The keeper slept."),
        ('"keepers"', "The keeper slept."),
        ('"the rapist"', "The therapist slept."),
        ('"old keeper"', "The keeper is old."),
        ('"version 3.1"', "New in version 3.11."),
        ('"5"', "It is 3.5 or 5.2 or 5,000."),
        ('"costs $5."', "It costs $5.50."),
        ('"23"', "It is 2*3."),
        ('"retries"', "Set max_retries."),
        ('"C++"', "It is in C."),
        ('"ano"', "Un año."),
        ('"маяк"', "У маяка."),
        ('"k.*r"', "The keeper slept."),
        ('"灯塔"', "灯和塔。"),
        ('"lamp" "keeper"', "The keeper slept.\n\nThe lamp is lit."),
    ],
)
def test_what_is_only_alike_is_not_found(query, written):
    page = reader_of(among(written))(find=query)
    assert (page.matches, page.matched, page.next_start) == (0, False, None)
    assert "Not found" in page.notice
    assert len(page.to_text()) < 2500


@pytest.mark.parametrize("filler", [FILLER, "Tea."])
def test_an_absent_phrase_comes_with_what_is_nearest(filler):
    page = reader_of(among("The keeper is old.", filler))(find='"old keeper" "boats"')
    assert "The keeper is old." in page.content
    assert '0 for "old keeper"' in page.to_text()


def test_a_phrase_is_found_across_a_pdfs_pages():
    page = reader_of(f"<!-- page 1 -->\n\n{FILLER}It was the old\n\n<!-- page 2 -->\n\nkeeper.")(find='"old keeper"')
    assert page.content.endswith("the old\n\n<!-- page 2 -->\n\nkeeper.")


def test_words_beside_a_phrase_rank_its_matches():
    lines = [f"The old keeper saw boat {n}." for n in range(50)]
    lines[40] = "The old keeper painted the lamps."
    page = reader_of("\n\n".join(lines))(find='"old keeper" lamp painting', max_chars=200)
    assert page.matches == 50
    assert page.content.split("\n")[1] == lines[40]


def test_the_model_reads_how_many_it_got_and_how_to_go_on(file_of):
    rows = [("id", "maker"), *((n, "Acme" if n % 3 else "Other") for n in range(198))]
    page = file_of(csv_of(rows), "text/csv")(find="acme", max_chars=400)
    shown = page.content.count("Acme")
    assert f"{shown} of 132 matches" in page.notice
    assert f"the same find and start={page.next_start}." in page.notice
    assert "Other" not in page.content
    assert Page.from_artifact(json.loads(json.dumps(page.to_artifact()))) == page


def test_a_find_counts_the_whole_page_from_any_start():
    read = reader_of(among("The kettle is on.") + "\n\nA kettle is off.")
    assert (read(find='"kettle"', start=20_000).matches, read(find='"kettle"', start=20_000).matches_shown) == (2, 1)
    assert "before start=20000" in reader_of(among("A kettle."))(find='"kettle"', start=20_000).notice
    with pytest.raises(FetchError, match="past the end"):
        read(find="kettle", start=10**7)


SHAPES = {
    "text/csv": lambda items: csv_of([("name", "text"), *items]),
    "application/json": lambda items: json.dumps({"items": [{"name": n, "text": t} for n, t in items]}, indent=1),
    "application/x-ndjson": lambda items: "".join(json.dumps({"name": n, "text": t}) + "\n" for n, t in items),
    "text/plain": lambda items: "".join(f"{name} {text}\n" for name, text in items),
    "text/markdown; shape=table": lambda items: table_of([("name", "text"), *items]),
    "text/markdown; shape=list": lambda items: among("".join(f"- {name} {text}\n" for name, text in items)),
    "text/markdown; shape=prose": lambda items: among("\n\n".join(f"In {name}, {text}." for name, text in items)),
    "text/markdown; shape=mixed": lambda items: among(
        "\n\n".join(f"## Part {name}, {text}\n\nRest." for name, text in items[::3])
        + f"\n\n{table_of([('name', 'text'), *items[1::3]])}\n"
        + "\n\n".join(f"In {name}, {text}." for name, text in items[2::3])
    ),
}
TEXTS = [
    "red kettle",
    "a red kettle in tin",
    "kettle that is red",
    "Red Kettle, red kettle",
    "red pot",
    "redder",
    "tin",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_paging_gives_each_match_exactly_once(serve, shape):
    bodies = []
    site, client = serve(lambda request: typed(bodies[int(request.path[1:])], shape)), pages()

    @settings(max_examples=12, derandomize=True)
    @given(
        texts=st.lists(st.sampled_from(TEXTS), min_size=8, max_size=40),
        query=st.sampled_from(['"red kettle"', '"red kettle" tin', '"kettle" "red"', "red kettle"]),
        budgets=st.lists(st.integers(200, 900), min_size=1, max_size=3),
    )
    def check(texts, query, budgets):
        items = [(f"item{number}x", text) for number, text in enumerate(texts)]
        parts = ["red kettle"] if '"red kettle"' in query else ["red ", "kettle"]
        wanted = [name for name, text in items if all(part in f"{text} ".lower() for part in parts)]
        bodies.append(SHAPES[shape](items))
        start, seen, counted = 0, [], 0
        while start is not None:
            budget = budgets[len(seen) % len(budgets)]
            page = client.fetch(f"{site.url}/{len(bodies) - 1}", start, query, budget)
            assert page.matches == len(wanted)
            assert len(page.content) <= budget
            assert page.next_start is None or page.next_start > start
            # A heading is a match below its label, and only a title above one.
            runs = [run.split("]\n", 1)[-1] for run in re.split(r"\n\n(?=(?:.+\n)*\[start=)", page.content)]
            seen += [name for name in re.findall(r"item\d+x", "".join(runs)) if name in wanted]
            start, counted = page.next_start, counted + page.matches_shown
        assert sorted(seen) == sorted(wanted)
        assert counted == len(wanted)

    check()


def test_paging_follows_a_rerankers_order():
    text = among("\n\n".join(f"The kettle number {n} is on." for n in range(30)))
    read = reader_of(text, reranker=lambda query, passages: [n * ("kettle" in p) for n, p in enumerate(passages)])
    found = windows(read, find="kettle", max_chars=400)
    assert "number 29 " in found[0].content
    assert sorted(map(int, re.findall(r"number (\d+)", "".join(page.content for page in found)))) == list(range(30))


def test_a_match_too_long_for_the_budget_is_shown_around_its_hit(file_of):
    page = file_of(csv_of([("id", "text"), (1, f"{FILLER * 9}A kettle. {FILLER}")]), "text/csv")(
        find="kettle", max_chars=300
    )
    assert re.fullmatch(r"id,text\n\[start=\d+\]\n.*A kettle.*…", page.content)
    assert "too long" in page.notes[0]


PEOPLE = [("Country", "Year", "Population")]
PEOPLE += [
    (country, year, 7) for country in ("Asia (excl. China, India, Japan)", "India") for year in [2015, 2016] * 30
]


@pytest.mark.parametrize("query", ["India 2015", '"India" "2015"', "population of India in 2015"])
@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (csv_of(PEOPLE), "text/csv"),
        (csv_of(PEOPLE, delimiter="\t"), "text/tab-separated-values"),
        (csv_of(PEOPLE, delimiter=";", quoting=csv.QUOTE_ALL), "text/csv"),
        (f"## Sheet\n\n{table_of(PEOPLE)}", "text/markdown"),
        (json.dumps([dict(zip(PEOPLE[0], row, strict=True)) for row in PEOPLE[1:]]), "application/json"),
    ],
    ids=["csv", "tsv", "quoted", "table", "json"],
)
def test_a_whole_cell_outranks_part_of_one(file_of, body, media_type, query):
    page = file_of(body, media_type)(find=query, max_chars=300)
    assert page.matches == 60
    assert "India" in page.content
    assert not re.search("Asia|2016", page.content)


CLAIMS = [("country", "year", "amount", "note")]
CLAIMS += [("Niger", 2020, 5, "C")] * 2 + [("Niger", 2019, 2020, "C#")] * 3
CLAIMS += [("Korea, Rep.", 2020, 2020, 'see "Niger", C')] * 4
CLAIM_RECORDS = [dict(zip(CLAIMS[0], row, strict=True)) for row in CLAIMS[1:]]


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        (csv_of(CLAIMS), "text/csv"),
        (table_of(CLAIMS), "text/markdown"),
        (json.dumps(CLAIM_RECORDS, indent=1), "application/json"),
        ("\n".join(map(json.dumps, CLAIM_RECORDS)), "application/x-ndjson"),
    ],
    ids=["csv", "table", "json", "lines"],
)
def test_a_count_says_which_columns_it_is_of(file_of, body, media_type):
    read, whole = file_of(body, media_type), "Matches as whole cells: "
    assert f'{whole}5 in "country". In 4 more, it is only part of a cell.' in read(find='"Niger"').notes
    assert f'{whole}2 in "note". In 7 more, it is only part of a cell.' in read(find='"C"').notes
    assert f'{whole}7 in "amount"; 6 in "year".' in read(find="2020").notes
    assert f'{whole}3 in "country" and "amount"; 2 in "country" and "year". In 4' in read(find="Niger 2020").to_text()
    assert read(find='"2019"').notes == ()
    assert read(find="year=2019").matches == 3
    assert "Only the quoted words are counted" in read(find='"Niger" 2019').to_text()
    assert "a sample" in read(find="How many claims are from Niger?").to_text()


@pytest.mark.parametrize(("query", "count"), [('"year": 2020', 6), ('"country":"Niger"', 5), ('"year": 5', 0)])
def test_a_key_and_its_value_are_one_phrase_in_json(file_of, query, count):
    assert file_of(json.dumps(CLAIM_RECORDS), "application/json")(find=query).matches == count


def test_a_record_that_holds_a_phrase_several_times_says_so(file_of):
    teams = [{"members": [{"role": "cook"}] * size} for size in (3, 0, 2)]
    page = file_of(json.dumps(teams), "application/json")(find='"cook"')
    assert (page.matches, page.notes) == (2, ("Some matches hold it more than once: 5 times in all.",))


def test_a_sheet_that_is_named_is_the_only_one_counted():
    read = reader_of(f"## North\n\n{table_of(PEOPLE)}\n## South\n\n{table_of(PEOPLE[:4])}")
    assert [read(find=query).matches for query in ("2015", "south 2015", "north population 2015")] == [62, 2, 60]


@pytest.mark.parametrize(
    ("first", "rows"),
    [("7,Oslo,3", 10), ("x,Oslo,3.5", 10), ("city,Oslo,depth", 9), ("name,2010,2020", 9), ("x,3,4", 9)],
)
def test_the_first_line_of_a_csv_with_no_header_is_a_row(file_of, first, rows):
    read = file_of(f"{first}\n" + "y,Oslo,4\n" * 9, "text/csv")
    assert (read().table_rows, read(find='"Oslo"').matches) == ((("", rows),), rows)


def test_only_the_matching_rows_of_a_pages_table_are_shown():
    page = reader_of(among(f"India grew in 2015.\n\n{FILLER}\n\n{table_of(PEOPLE)}"))(find="India 2015")
    assert (page.matches, page.matches_shown) == (61, 61)
    assert "2016" not in page.content


@pytest.mark.parametrize(
    "above",
    [
        "",
        "Ports of the world\n",
        "Ports of the world,,\n,,\n",
        "# Ports, depths, and notes\n# made in 2020\n",
        '"Source","The harbour office",\n\n"Updated","2020-01-01",\n\n',
        "\n\n",
    ],
)
def test_rows_come_whole_under_the_true_header(file_of, above):
    rows = [(f"port{n}", n, f'5" pipe\n{"kettle" if n % 100 == 50 else "second"} line') for n in range(300)]
    read = file_of(above + csv_of([("name", "depth", "remark"), *rows], lineterminator="\n"), "text/csv")
    header, label, found = read(find="kettle").content.split("\n", 2)
    assert (header, label[:7]) == ("name,depth,remark", "[start=")
    assert [row[0] for row in csv.reader(io.StringIO(found))] == ["port50", "port150", "port250"]
    assert read(start=5000).lead_in == "name,depth,remark\n"
    assert "300 rows" in read(max_chars=500).notice


def test_a_stray_quote_joins_no_rows(file_of):
    assert file_of("name,size\n" + 'disk,5" wide\n' * 10, "text/csv")(find='"disk"').matches == 10


def test_a_header_is_not_counted_among_its_rows_and_a_phrase_does_not_run_into_the_next(file_of):
    read = file_of("city,kind\nParis,city\nRome,town\n", "text/csv")
    assert [read(find=query).matches for query in ('"city"', '"city Rome"', '"kind"')] == [1, 0, 1]


def test_a_missing_row_is_said_to_be_missing_beside_the_nearest(file_of):
    page = file_of(csv_of([("id", "maker"), *((n, "Other") for n in range(900)), (7, "Espressif")]), "text/csv")(
        find='"Espresif"'
    )
    assert (page.matches, page.matched) == (0, False)
    assert page.content.endswith("]\n7,Espressif")


CITIES = [{"id": n, "name": "灯塔市" if n == 70 else f"City {n}", "tags": [{"k": "a\nb"}]} for n in range(99)]


@pytest.mark.parametrize("query", ["灯塔", '"燈塔市"', '"name": "灯塔市"'])
@pytest.mark.parametrize(
    ("body", "path"),
    [
        (json.dumps(CITIES), "$[70]\n"),
        (json.dumps({"meta": {"page": 1}, "data": {"cities": CITIES}}, indent=2), "$.data.cities[70]\n"),
        (json.dumps({"cities": CITIES})[:-500], "$.cities[70]\n"),
        ("\n".join(map(json.dumps, CITIES)), ""),
    ],
    ids=["list", "nested", "cut", "lines"],
)
def test_json_gives_whole_records_under_their_path(file_of, body, path, query):
    page = file_of(body, "application/json")(find=query)
    above, record = re.split(r"\[start=\d+\]\n", page.content)
    assert (page.matches, above, json.loads(record)) == (1, path, CITIES[70])
    assert "灯塔市" in record


def test_escapes_in_json_reveal_nothing_invisible(file_of):
    page = file_of(json.dumps([{"a": "caf\u00e9 \u202e\U000e0041"}, {"a": "tea"}]), "application/json")(find='"café"')
    assert page.content.endswith('{"a": "café \\u202e\\udb40\\udc41"}')


@pytest.mark.parametrize(
    ("body", "media_type", "size"),
    [
        (json.dumps({"cities": CITIES}), "application/json", '99 rows in "$.cities"'),
        ("\n".join(map(json.dumps, CITIES)), "application/x-ndjson", "99 rows"),
        (f"## People\n\n{table_of(PEOPLE)}", "text/markdown", '120 rows in "People"'),
    ],
    ids=["json", "lines", "table"],
)
def test_only_a_tables_first_window_gives_its_size(file_of, body, media_type, size):
    first, second, *_ = windows(file_of(body, media_type), max_chars=2000)
    assert size in first.notice
    assert "rows" not in second.notice


@pytest.mark.parametrize("query", ['"People by year"', "people by year", '"Population"'])
@pytest.mark.parametrize("name", ["## People by year", "People by year\n\n(in millions)"])
def test_a_table_that_is_named_comes_with_its_rows(query, name):
    assert reader_of(among(f"{name}\n\n{table_of(PEOPLE)}"))(find=query).content.count("| 7 |") == 120


def test_words_beside_a_tables_name_are_looked_for_in_its_rows():
    mentions = "".join(f"Note {n} to the Census has no India figure.\n\n" for n in range(20))
    page = reader_of(f"{mentions}## Census\n\n{table_of(PEOPLE)}")(find='"Census" India population', max_chars=300)
    assert "| Country | Year | Population |" in page.content


@pytest.mark.parametrize(("asked", "written"), [("1577", "1,577"), ("2,500,000", "2500000")])
def test_a_number_that_is_only_grouped_otherwise_is_pointed_out(asked, written):
    page = reader_of(among(f"It cost $({written})."))(find=f'"{asked}"')
    assert (page.matches, page.notes) == (0, (f'The text writes {asked} as "{written}".',))


def test_a_named_table_that_does_not_fit_says_where_it_goes_on():
    read = reader_of(among(f"## People\n\n{table_of(PEOPLE)}"))
    page = read(find='"People"', max_chars=1000)
    rest = read(start=re.search(r"start=(\d+)", page.notes[0])[1])
    assert page.content.count("| 7 |") + rest.content.count("| 7 |") == 120


@pytest.mark.parametrize("name", ["moor(boat, port)", "mooring", "os.MOOR"])
def test_a_hit_stands_under_its_heading_and_name_however_far_above(name):
    body = f"{FILLER}\n\n" * 30
    page = reader_of(f"## Boats\n\nsail(boat)\n\n{body}## Ports\n\n{name}\n\n{body}New in 3.11.")(find='"new in 3.11"')
    assert re.fullmatch(rf"## Ports\n{re.escape(name)}\n\[start=\d+\]\nNew in 3.11.", page.content)


def test_a_member_stands_under_its_class(file_of):
    member = f'<dl><dt id="os.Boat.mast">mast</dt><dd><p>{FILLER}</p><p>New in 3.11.</p></dd></dl>'
    body = f'<article><h1>os</h1><dl><dt id="os.Boat">class os.Boat</dt><dd><p>{FILLER}</p>{member}</dd></dl></article>'
    assert "class os.Boat\nmast\n[start=" in file_of(body, "text/html")(find='"new in 3.11"').content


@pytest.mark.parametrize(
    "stray", ["---", "[1]", "If *user* is set (not by default), setreuid() is called. (POSIX only)"]
)
def test_a_line_that_names_nothing_is_not_shown_over_a_hit(stray):
    page = reader_of(f"moor(boat)\n\n{FILLER}\n\n{stray}\n\n{FILLER}\n\nNew in 3.11.")(find='"new in 3.11"')
    assert page.content.startswith("moor(boat)\n[start=")


def test_a_remark_after_a_member_or_a_label_stands_under_the_class_alone(file_of):
    member = f'<dl><dt id="os.Boat.mast">mast</dt><dd><p>{FILLER}</p></dd></dl>'
    entry = f"<dd><p>{FILLER}</p><p>Note</p><p>{FILLER}</p>{member}<p>New in 3.11.</p></dd>"
    body = f'<article><h1>os</h1><dl><dt id="os.Boat">class os.Boat</dt>{entry}</dl><p>{FILLER}</p><p>Gone in 4.</p>'
    read = file_of(body, "text/html")
    assert read(find='"new in 3.11"').content.startswith("# os\nclass os.Boat\n[start=")
    assert read(find='"gone in 4"').content.startswith("# os\n[start=")


def test_a_name_with_no_dot_in_its_anchor_is_not_put_under_the_one_before(file_of):
    entries = (f'<dt id="{name}">exception {name}</dt><dd><p>{FILLER}</p></dd>' for name in ("os.Leak", "Wreck"))
    page = file_of(f"<article><h1>os</h1><dl>{''.join(entries)}<dd><p>New in 3.11.</p></dd></dl>", "text/html")
    assert page(find='"new in 3.11"').content.startswith("# os\nexception Wreck\n[start=")


def test_a_line_of_code_stands_under_its_function(file_of):
    code = "class Boat:\n    def sail(self):\n        pass\n\n    def moor(self):\n" + "        wait()\n" * 99
    found = file_of(f"{code}        drop(anchor)\n", "text/x-python")(find='"anchor"').content
    assert re.fullmatch(r"class Boat:\n    def moor\(self\):\n\[start=\d+\]\n        drop\(anchor\)", found)


@pytest.mark.parametrize(("query", "count"), [('"note": ""', 2), ('{"note":""}', 2), ('"tags": []', 1)])
def test_an_empty_value_matches_only_where_it_is_empty(file_of, query, count):
    found = [{"note": "", "tags": [1]}, {"note": "", "tags": [2]}, {"note": 'say ""', "tags": []}, {"note": "x"}]
    assert file_of(json.dumps(found), "application/json")(find=query).matches == count


def test_a_row_comes_with_the_group_row_above_it():
    rows = [("", "North", "South")]
    for year in (2020, 2019):
        rows += [
            (f"Year {year}", "", ""),
            ("Sales", 1, 2),
            ("Research", "", ""),
            ("and design", 1, 2),
            ("Rent", year - 2000, 4),
            ("Tax", 5, 6),
        ]
    shown = re.findall(r"Year \d+|Research|Rent \| \d+", reader_of(among(table_of(rows)))(find='"rent"').content)
    assert shown == ["Year 2020", "Rent | 20", "Year 2019", "Rent | 19"]


def test_a_table_that_runs_over_pages_has_its_header_once():
    table = table_of([("Firm", "City"), ("Acme", "Oslo"), ("Bolt", "Rome"), ("Cog", "Lima")])
    found = reader_of("".join(f"<!-- page {n} -->\n\n{table}\n" for n in (1, 2, 3)))(find='"Rome"').content
    assert found.count("Firm") == 1
    assert re.findall(r"page (\d) -->\n(?:.*\n)*?\| Bolt", found) == ["1", "2", "3"]


def test_quoted_parts_that_are_never_together_are_counted_and_shown_apart():
    page = reader_of(among(f"A kettle.\n\n{FILLER}\n\nA lamp.\n\n{FILLER}\n\nOne kettle."))(find='"kettle" "lamp"')
    assert (page.matches, page.notes) == (0, ('Matches of each quoted part alone: 2 for "kettle", 1 for "lamp".',))
    assert plain_words(page.content).split() == ["A", "kettle.", "A", "lamp.", "One", "kettle."]


@pytest.mark.parametrize("query", ['"前10名股东"', "前10名股东", '"Acme"', '"2020"'])
def test_spaces_and_signs_beside_a_word_do_not_hide_it(query):
    assert reader_of(among("Acme™ 在2020，300 位前 10 名股东。"))(find=query).matches == 1


def test_rows_of_different_rank_stand_under_one_header(file_of):
    found = file_of("id,city\n1,Old Oslo\n2,Rome\n3,Oslo\n", "text/csv")(find='"Oslo"').content
    assert re.fullmatch(r"id,city\n\[start=\d+\]\n3,Oslo\n1,Old Oslo", found)


def test_ranked_passages_are_not_called_matches():
    read = reader_of(among("The kettle is red."))
    assert "best passages" in read(find="red kettle").notice
    assert "Of 1 that hold every word, this shows 1." in read(find="red kettle").notice
    assert "every word" not in read(find="blue kettle").notice


@pytest.mark.parametrize(("rest", "is_cut"), [("stove.", True), ("## Boats", False)])
def test_a_sentence_that_goes_on_over_the_page_is_marked(rest, is_cut):
    text = f"<!-- page 1 -->\n\n{FILLER}\n\nAll day and all night a kettle was on the\n\n<!-- page 2 -->\n\n{rest}"
    assert reader_of(text)(find='"kettle"').content.endswith("on the\n[…]") == is_cut


def test_the_last_row_of_a_table_is_not_the_caption_of_the_next():
    text = among("a | b\n--- | ---\nx | 1\n\n" + table_of([("Firm", "City"), ("Bolt", "Rome")]))
    assert reader_of(text)(find='"Rome"').content.startswith("| Firm")
