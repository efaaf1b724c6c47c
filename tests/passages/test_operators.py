"""OR, the minus sign, and codes in capitals, in a `find`."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reading import FILLER, among, pages, reader_of, typed
from websearch_core import FetchError

FIRMS = """id,name,address
r1,Acme,"No. 5 Mill Road Wuxi CN"
r2,Bolt,"NO.7 Quay Road Wuxi CN"
r3,Cog,Kaigata 1 Bergen NO 5015
r4,Dyn,Via Roma 2 Milan IT 20121
r5,Elk,Storgata 9 Oslo NO 0155
r6,Fix it,Mill Lane Leeds GB
"""


@pytest.fixture
def firms(serve):
    site, client = serve(typed(FIRMS, "text/csv")), pages()
    return lambda find, **arguments: client.fetch(site.url, find=find, **arguments)


def ids(page):
    return re.findall(r"\br(\d+)\b", page.content)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ('"Oslo" OR "Bergen"', "35"),
        ('"Oslo" or "Bergen" or "Atlantis"', "35"),
        ("“Oslo”或“Bergen”", "35"),
        ('"Mill" "Wuxi" OR "Leeds"', "16"),
        ('"Wuxi" -"Quay"', "1"),
        ('-"Quay" "Wuxi"', "1"),
        ('"Wuxi" NOT "Quay"', "1"),
        ('"Wuxi" AND NOT "Quay"', "1"),
        ("'Wuxi' -'Quay'", "1"),
        ('Wuxi -"Quay"', "1"),
        ('"no" -"CN" -"Oslo"', "3"),
        ('"no" -"CN" OR "Oslo"', "3"),
        ('"Wuxi"-"Quay"', "1"),
        ("“Wuxi” － “Quay”", "1"),
        ('"no" -("CN" OR "Oslo")', "3"),
        ('"Wuxi" dock-"Quay"', "2"),  # a hyphen is no minus sign
    ],
)
def test_operators_work_as_in_a_search_box(firms, query, rows):
    page = firms(query)
    assert (ids(page), page.matches) == (list(rows), len(rows))


def test_what_a_minus_sign_leaves_out_is_counted(firms):
    page = firms('"Wuxi" -"CN"')
    assert (page.content, page.matches) == ("", 0)
    assert "Left out by the minus sign: 2 of 2 matches." in page.notes
    assert "2 of 2 matches. Only 1 of them would be, if codes had" in firms('"Wuxi" -"NO"').to_text()


@pytest.mark.parametrize("query", ['Wuxi Atlantis -"Quay"', '"Wuxi" "Oslo" -"Quay"', '"address" -"Quay"'])
def test_an_excluded_row_is_in_no_sample_and_no_table(firms, query):
    assert "2" in ids(firms(query.removesuffix(' -"Quay"')))
    assert ids(firms(query))
    assert "2" not in ids(firms(query))


def test_a_question_is_still_ranked_and_loses_only_the_excluded_passages():
    read = reader_of(among(f"Apples are sweet.\n\n{FILLER}\n\n{FILLER}\n\n{FILLER}\n\nDurian is sweet."))
    assert read(find='which taste sweet -"zzz"').content == read(find="which taste sweet").content
    page = read(find='which taste sweet -"durian"')
    assert page.ranked
    assert "Apples" in page.content
    assert "Durian" not in page.content


@pytest.mark.parametrize("query", ["Oslo OR Bergen", '"Oslo" OR Bergen', '("Oslo" "Elk") OR ("Bergen" "Cog")'])
def test_an_or_that_cannot_be_applied_is_explained(firms, query):
    assert "OR was taken for a word" in firms(query).to_text()


def test_a_minus_sign_alone_is_refused_with_the_cause(firms):
    with pytest.raises(FetchError, match="Add what to look for"):
        firms('-"CN"')


def test_absent_alternatives_are_not_said_to_be_apart(firms):
    assert "Not found: " in firms('"Atlantis" OR "Lemuria"').to_text()


def test_an_option_of_a_command_excludes_nothing():
    assert reader_of(among("Run git log -p to see patches."))(find='"git log" -p').matches == 1


@pytest.mark.parametrize("query", ['"NO"', "NO", '" NO "', "address NO", '"NO" OR "Oslo"'])
def test_a_code_in_capitals_comes_before_the_word_that_it_spells(firms, query):
    page = firms(query)
    assert (ids(page), page.matches) == (list("3521"), 4)
    assert "The 3 that match with codes in capitals come first, led by the 2 where no punctuation" in page.to_text()


def test_a_code_is_told_from_a_word_in_prose():
    page = reader_of(among("Those who came sat.\n\nIt was the WHO, they said."))(find='"WHO"')
    assert page.matches == 2
    assert page.content.index("WHO") < page.content.index("who")


@pytest.mark.parametrize("query", ['"no"', '"CN"', '"WUXI"'])
def test_case_gets_no_note_where_it_tells_no_matches_apart(firms, query):
    page = firms(query)
    assert ids(page) == sorted(ids(page)) != []
    assert "capitals" not in page.to_text()


def test_parts_that_are_never_together_show_each_row_once(firms):
    page = firms('"Mill" "Wuxi" "Oslo"')
    assert sorted(ids(page)) == list("1256")
    assert "To name a column" not in page.to_text()
    assert "To name a column" in firms('"address" "Oslo"').to_text()


WORDS = st.sampled_from(["US", "us", "IT", "it", "tea"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=30), WORDS, WORDS, WORDS)
def test_paging_gives_each_match_of_any_such_query_once(rows, one, other, unwanted):
    read = reader_of(
        "| id | words |\n| --- | --- |\n" + "".join(f"| r{n} | {' '.join(row)} |\n" for n, row in enumerate(rows))
    )
    held = [{word.lower() for word in row} for row in rows]
    wanted = [n for n, row in enumerate(held) if row & {one.lower(), other.lower()} and unwanted.lower() not in row]
    seen, start = [], 0
    while start is not None:
        page = read(find=f'"{one}" OR "{other}" -"{unwanted}"', start=start, max_chars=200)
        seen, start = seen + ids(page) * page.matched, page.next_start
        assert page.matches == len(wanted)
    assert sorted(map(int, seen)) == wanted
