"""`cite`: the numbers in a cited sentence are looked for in its sources."""

import pytest

from websearch_core import Page, cite

TABLE = (
    "(In millions)\n\n| Item | 2018 | Margin |\n| --- | --- | --- |\n| Plant | $(1,577) | 34.6% |\n| Tea | 820 | 12.1 |"
)
OTHER = Page("https://pots.example/", content="A pot holds 450 ml.")


def unmatched(answer, shown):
    page = Page("https://tea.example/", content=shown)
    cited = cite(answer.format(a=page.id, b=OTHER.id), [page, OTHER])
    assert cited.problems == []
    return cited.unmatched_numbers


@pytest.mark.parametrize(
    ("shown", "true", "false"),
    [
        (TABLE, "1577", "1578"),
        (TABLE, "1,577 million", "1,577 billion"),
        (TABLE, "1.58 billion", "1.57 billion"),
        (TABLE, "1.6bn", "1.5bn"),
        (TABLE, "1,577,000,000", "1,577,000"),
        (TABLE, "15.77亿", "15.77万"),
        (TABLE, "35%", "34%"),
        (TABLE, "12.1 percent", "12.7 percent"),
        (TABLE, "2018", "2019"),
        (f"{TABLE}\n\nAs of June 30, 2018. See Note 9.", "820 million", "30 million"),
        ("| | Sales | Cups | Share (%) |\n| - | - | - | - |\n| Tea | 82 | 5 | 12 |", "12%", "82%"),
        ("(In millions)\nTea $ 1,577 $ (820)\nPots 44 51", "820 million", "82 million"),
        ("Dollars in millions\n\nSales rose by $1,577 in June 2018.", "1.58 billion", "2.02 billion"),
        ("(In millions)\n\n| Tea | 82^1^ |", "82 million", "83 million"),
        (
            "In millions:\n\n| | 2020 |\n| --- | --- |\n| Yen (in billions) | 29.7 |\n| Pounds | 192.0 |",
            "192.0 million",
            "192.0 thousand",
        ),
        ("| | 2020 £m |\n| - | - |\n| Tea | 82 |", "82 million", "82 billion"),
        ("营收1亿2000万元。", "1.2亿", "2000万"),
        ("It sold 120,000,000 cups.", "一亿两千万", "1亿3000万"),
        ("It has twenty-five cups.", "25", "20"),
        ("It has three hundred cups.", "300", "3"),
        ("Picked on Mar. 5.", "3", "4"),
        ("It is worth US$1.2T.", "1.2 trillion", "1.2 billion"),
        ("| Tea | 5,390 |", "5.39 million", "53.9 million"),
        ("单位：万元\n\n| 营业收入 | 123,456.78 |", "12.35亿", "1.235亿"),
        ("营业收入为3.2万亿元。", "3.2 trillion", "3.2 billion"),
        ("It sold 30 million cups.", "三千万", "三百万"),
        ("水温以八十度为宜，占百分之三十五。", "80", "90"),
        ("占百分之三十五。", "35%", "53%"),
        ("Es kostet 1.577,50 Euro.", "1,577.5", "1,577.6"),
        ("Il coûte 12 345 euros.", "12,345", "12,354"),
        ("Steep it for two minutes.", "2", "3"),
        ("It rose by 5 to 10 million.", "5 million", "6 million"),
        ("country,year,people\nIndia,2015,1310", "1310", "1301"),
        ("name,cups,pots\nTea,12,345", "345", "346"),
        ("India,2015,1310152403,66.8", "1.31 billion", "1.32 billion"),
        ("New in version 3.11.2.", "3.11.2", "3.11.3"),
        ("价格为１２８元。", "128", "182"),
        ("It has 36 cups.", "36", "36%"),
    ],
)
def test_a_number_passes_however_it_is_written_and_a_changed_one_is_listed(shown, true, false):
    assert unmatched(f"It is {true} or {false} [{{a}}].", shown) == [false]


def test_words_that_loosen_a_number():
    assert unmatched("About 1,580, over 1.5 billion, 1,600, 800多 [{a}]. Exactly 1,580 [{a}].", TABLE) == ["1,580"]


@pytest.mark.parametrize(
    ("answer", "listed"),
    [
        ("It holds 450 ml [{b}]. Tea was 820 [{a}]. That makes 1,270.", []),
        ("It holds 450 ml [{a}]. Tea was 820 [{b}].", ["450", "820"]),
        ("It holds 450 ml, and tea was 820 [{a}][{b}].", []),
        ("It holds 451 ml. [{b}] Tea was 820. [{a}]", ["451"]),
        ("容量为451毫升。【{b}】茶为820。【{a}】", ["451"]),
        ("| Pot | 451 | [{b}] |\n| Tea | 820 | [{a}] |", ["451"]),
        ("It holds 451 ml ([Pots](https://pots.example/)).", ["451"]),
        ("7. In Q3, `steep(99)` heats H2O, 一些 and 十分 [{a}, Table 13].", []),
    ],
)
def test_only_a_sentences_own_sources_count(answer, listed):
    assert unmatched(answer, TABLE) == listed


def test_a_count_that_the_tool_gave_is_shown_but_not_the_size_of_its_excerpt():
    page = Page(OTHER.url, content="| Tea |", find="Tea", matches=132, matches_shown=38, table_rows=(("", 900),))
    cited = cite(f"There are 132 of 900, or 38 [{page.id}].", [page])
    assert cited.unmatched_numbers == ["38"]
    assert "do not show: 38" in cited._repr_html_()


def test_a_copied_sentence_must_have_the_number_that_stood_in_it():
    shown = "Sales of green tea in the north rose by 4% over the year. Sales of pots rose by 7%."
    assert unmatched("Sales of green tea in the north rose by 7% over the year [{a}].", shown) == ["7%"]
    assert unmatched("Sales of green tea in the north rose by 4% over the year, and pots by 7% [{a}].", shown) == []
