"""`cite`: ids become numbers, and what no tool returned is reported."""

import itertools
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from websearch_core import Page, Result, SearchResponse, render_card
from websearch_core.text.urls import source_id
from websearch_core.tools.citations import cite

TEA = Result("Tea", "https://tea.example/green", "Brew at 80 °C. See https://tea.example/more.", date="2026-01-02")
POTS = Page("https://pots.example/", "Pots", content="Clay holds heat. [Glaze](https://pots.example/glaze_(kiln))")
SHOWN = [SearchResponse("tea", "a", "A", [TEA]), POTS]
A, B, NEVER = TEA.id, POTS.id, Page("https://never.example/").id


def problems(cited):
    return [(problem.kind, problem.text) for problem in cited.problems]


def test_sources_are_numbered_in_order_of_use():
    cited = cite(f"Clay [{B}]. Warm [{A}]. Clay again [{B}].", SHOWN)
    assert cited.text == (
        "Clay [1]. Warm [2]. Clay again [1].\n\n---\n\n"
        "1. [Pots](https://pots.example/)\n2. [Tea](https://tea.example/green), 2026-01-02"
    )
    assert [(s.number, s.id, s.url, s.title, s.date) for s in cited.sources] == [
        (1, B, POTS.url, "Pots", ""),
        (2, A, TEA.url, "Tea", "2026-01-02"),
    ]
    assert cited.problems == []


@pytest.mark.parametrize(
    "written",
    [
        *("[{a}, {b}]", "[{a}][{b}]", "[{a};{b}]", "[ {a} {b} ]", "[{a} and {b}]", "[{a}, {b}, {a}]", "({a}, {b})"),
        *("【{a}】【{b}】", "【{a}，{b}】", "［{a}、{b}］", "（来源：{a}，{b}）", "【{a}†L3-L9】【{b}†source】"),
        *("[^{a}][^{b}]", "[[{a}]][[{b}]]", "[Source: {a}][id:{b}]", r"\[{a}\]\[{b}\]", "[{upper}][{b}]"),
        *("[{a}](https://tea.example/green)[{b}]", "[[{a}], [{b}]]", "[{a}/{b}]"),
    ],
)
def test_the_ways_that_models_write_citations(written):
    cited = cite(f"Tea{written.format(a=A, b=B, upper=A.upper())}.", SHOWN)
    assert (cited.answer.replace("[[1], [2]]", "[1][2]"), cited.problems) == ("Tea[1][2].", [])


def test_words_beside_an_id_are_kept():
    cited = cite(f"One [{A}, p. 12]. Two (as {B} has it). Three [{A}](2026).\n[{B}]: https://pots.example/", SHOWN)
    assert cited.answer == "One [1] (p. 12). Two (as [2] has it). Three [1] (2026).\n[2] https://pots.example/"


@pytest.mark.parametrize(
    "text",
    [
        f"`[{A}]` and ``a ` [{NEVER}] https://x.example``",
        f'```python\nrow[{A}] = "not in any source at all" # https://x.example [1]\n```',
        f"- item\n\n  ~~~\n  [{A}]\n  ~~~",
        f"Code:\n\n    rows[{A}]\n",
        f"```\nnever closed [{A}]",
        "a[1], [0, 1], [2026], [x], [ ], [sic], [update], [sha256], [RFC9110], rows[index2], (1), [see below]",
        "A footnote[7](#note), and another [8](#note).",
    ],
)
def test_code_and_other_brackets_are_left_alone(text):
    cited = cite(text, SHOWN)
    assert (cited.text, cited.sources, cited.problems) == (text, [], [])


def test_an_id_that_no_tool_returned_is_reported_and_kept():
    cited = cite(f"One [{NEVER}]. Two [{A}, abc123]. Three【{NEVER}】.", SHOWN)
    assert cited.answer == f"One [{NEVER}]. Two [1][abc123]. Three【{NEVER}】."
    assert problems(cited) == [("unknown_source", NEVER), ("unknown_source", "abc123")]


def test_a_number_of_the_models_own_cannot_pass_for_ours():
    cited = cite(f"One [1]. Two [{A}].", SHOWN)
    assert (cited.answer, problems(cited)) == ("One [1?]. Two [1].", [("unknown_source", "1")])


def test_a_url_that_no_tool_showed_is_reported():
    shown = "https://tea.example/more, <http://www.tea.example/green/#top> ([it](https://pots.example/glaze_(kiln)))."
    assert cite(f"{shown} 见https://tea.example/more了解。 https://tea.example/more[{A}]", SHOWN).problems == []
    made_up = ["https://tea.example/black", "https://tea.example/green?utm_source=secret", "https://x.example/a.png"]
    cited = cite("See {}. Or [this]({}). ![]({})".format(*made_up), SHOWN)
    assert problems(cited) == [("unseen_url", url) for url in made_up]
    assert cite(made_up[0], [*SHOWN, None, {"rows": 3}, f"Another tool says {made_up[0]}"]).problems == []


def test_a_url_that_a_notice_repeated_was_not_shown():
    page = Page(POTS.url, find="https://made.example/up", total_chars=9, notes=("https://made.example/up",))
    assert problems(cite("https://made.example/up", [page])) == [("unseen_url", "https://made.example/up")]


def test_artifacts_of_the_first_release():
    artifacts = json.loads((Path(__file__).parents[1] / "saved/v1-artifacts.json").read_bytes())
    page = Page(artifacts[1]["url"])
    cited = cite(f'“水温以八十度左右为宜” [1], or "about 80 °C" [{page.id}]. More [2].', artifacts)
    assert [source.title for source in cited.sources] == ["绿茶怎么泡", "How to brew green tea"]
    assert problems(cited) == [("unknown_source", "2")]


def test_a_number_that_two_searches_used_names_nothing():
    other = SearchResponse("pots", "a", "A", [Result("Pots", POTS.url)])
    numbered = [found.to_artifact() | {"style": "numbered"} for found in (SHOWN[0], other)]
    assert [source.url for source in cite("Warm [1].", numbered[:1]).sources] == [TEA.url]
    assert problems(cite("Warm [1].", numbered)) == [("unknown_source", "1")]


def test_web_text_stays_text_in_the_list_and_the_card():
    page = Page("https://a.example/x_(y", "<img src=x> ](https://b.example) *a*", content="text")
    cited = cite(f"<script>1</script> ![](https://c.example/a.png) [{page.id}]", [page])
    listed = MarkdownIt().render(cited.text.rpartition("---")[2])
    assert '<a href="https://a.example/x_%28y">&lt;img src=x&gt; ](https://b.example) *a*</a>' in listed
    card = cited._repr_html_()
    assert card == render_card(json.loads(json.dumps(cited.to_artifact())))
    assert "No tool showed https://c.example/a.png" in card
    assert "<img" not in card
    assert "<script" not in card


PIECES = [
    *"[]【】()\"“”'`>\n .,…\\^:a1茶",
    A,
    B,
    NEVER,
    "```",
    "https://",
    "https://tea.example/green",
    "Clay holds heat",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_answer_keeps_its_words(answer):
    cited = cite(answer, SHOWN)
    assert cited.answer.count("holds heat") == answer.count("holds heat") or "](https://" in answer
    assert [source.number for source in cited.sources] == list(range(1, len(cited.sources) + 1))
    assert all(f"[{source.number}]" in cited.answer for source in cited.sources)


def test_urls_in_chinese():
    page = Page("https://zh.example/wiki/茶（植物）", content="见https://zh.example/help了解。")
    assert cite(f"{page.url} 和 https://zh.example/help。", [page]).problems == []
    assert problems(cite("见 https://zh.example/wiki/咖啡。", [page])) == [
        ("unseen_url", "https://zh.example/wiki/咖啡")
    ]


@pytest.mark.parametrize(
    ("written", "numbered"),
    [
        ("[{a}, Table 13.2]", "[1] (Table 13.2)"),
        ("[{a} §2.1]", "[1] (§2.1)"),
        ("【{a}，第2.7节】", "[1] (第2.7节)"),
        ("[{a}#page=3]", "[1] (page 3)"),
        ("[{a}, start=9003]", "[1]"),
        ("[id={a}]", "[1]"),
        ("[p. 12, {a}]", "[1] (p. 12)"),
        ("[Table 3, {a}]", "[1] (Table 3)"),
        ("[{a}, 2023/24]", "[1] (2023/24)"),
        ("[{a}, Pots and 3 python3 tips]", "[1] (Pots and 3 python3 tips)"),
        ("[{a}, p. 6; {b}, p. 2]", "[1] (p. 6) [2] (p. 2)"),
        ("[{a}, Brewing times; {b}]", "[1] (Brewing times) [2]"),
    ],
)
def test_a_place_stays_with_its_id(written, numbered):
    cited = cite(f"Tea {written.format(a=A, b=B)}.", SHOWN)
    assert (cited.answer, cited.problems) == (f"Tea {numbered}.", [])


@pytest.mark.parametrize("written", [f"[{NEVER}, Section 3]", f"[{A}, Brewing; {NEVER}, Pots]"])
def test_a_place_does_not_hide_an_unknown_id(written):
    assert problems(cite(f"Tea {written}.", SHOWN)) == [("unknown_source", NEVER)]


@pytest.mark.parametrize(("page", "fragment"), [(4, "#page=4"), (9, "")])
def test_a_named_page_is_linked_if_the_tools_showed_it(page, fragment):
    pdf = Page("https://tea.example/a.pdf", content="<!-- page 3 -->\n\nGreen.\n\n<!-- page 4 -->\n\nBlack.", pages=9)
    cited = cite(f"Black [{pdf.id}, p. {page}].", [pdf])
    assert cited.sources[0].link == pdf.url + fragment
    assert problems(cited) == [("unseen_page", f"{pdf.id}, p. 9")] * (not fragment)


@pytest.mark.parametrize("saved_by_0_2", [False, True])
def test_only_our_own_page_marks_count(saved_by_0_2):
    def cited_pages(page):
        artifact = {name: value for name, value in page.to_artifact().items() if not (saved_by_0_2 and name == "pages")}
        return cite(f'"Green tea" [{page.id}]', [artifact]).sources[0].pages

    assert cited_pages(Page(POTS.url, content="```html\n<!-- page 7 -->\n```\n\nGreen tea")) == ()
    assert cited_pages(Page(POTS.url, kind="passthrough", content="<!-- page 7 -->\nGreen tea")) == ()
    assert cited_pages(Page(POTS.url, content="Green tea", start=90, lead_in="<!-- page 7 -->\n", pages=9)) == (7,)


def test_two_addresses_with_one_id_stay_two_sources():
    seen = {}
    urls = (f"https://{site}.example/{number}" for number in itertools.count() for site in "ab")
    twin = next(url for url in urls if seen.setdefault(source_id(url), url) != url)
    first, second = Page(seen[source_id(twin)], content="Tea is good."), Page(twin, content="Tea is bad.")
    cited = cite(f'"Tea is bad" [{first.id}]. "Tea is bad" ({first.url})', [first, second])
    assert (cited.sources, problems(cited)) == ([], [("ambiguous_source", first.id), ("quote_not_found", "Tea is bad")])
    assert problems(cite(twin, [first])) == [("unseen_url", twin)]


def test_a_redirect_takes_along_no_other_address_with_the_same_id():
    seen = {}
    urls = (f"https://a.example/{number}" for number in itertools.count())
    twin = next(url for url in urls if seen.setdefault(source_id(url), url) != url)
    other, landing = Page(seen[source_id(twin)], content="Tea is good."), Page("https://a.example/new", content="No.")
    redirected = landing.to_artifact() | {"requested_id": source_id(twin), "requested_url": twin}
    assert problems(cite(f'"Tea is good" [{landing.id}]', [other, redirected])) == [("quote_not_found", "Tea is good")]


def test_a_definition_cannot_choose_the_spelling_of_a_shown_address():
    respelled = POTS.url.replace("//", "//WWW.")
    assert cite(f'[a`]: {respelled} "`"', SHOWN).answer == f'[a`]\\: {respelled} "`"'


def test_a_number_that_links_to_a_source_cites_it():
    assert cite(f"Clay [7]({POTS.url}).", SHOWN).answer == "Clay [1]."


def test_short_links_that_the_model_copies_are_written_out():
    far, near = f"https://kilns.example/{'long-' * 20}", "https://pots.example/a/glaze"
    page = Page("https://pots.example/a/b", content=f"{'Clay. ' * 30}[Kiln]({far}) [Glaze]({near})")
    code, relative = re.findall(r"\]\((.*?)\)", page.to_text())
    assert (code[:4], relative) == ("#to=", "glaze")
    cited = cite(f"[K]({code}), {page.url}{code}, [G]({relative}), `[G]({relative})`, {page.url}#to=aaaaa", [page])
    assert cited.answer == f"[K]({far}), {far}, [G]({near}), `[G](glaze)`, {page.url}#to=aaaaa"
    assert problems(cited) == [("unseen_url", f"{page.url}#to=aaaaa")]


@pytest.mark.parametrize("written", ['"{}" [{}]', "> {} [{}]", "> {}\n\n— [{}]"])
def test_a_link_to_another_source_is_part_of_the_quoted_words(written):
    words = f"Warm the [clay pot]({POTS.url}) before brewing."
    page = Page("https://tea.example/warm", content=words)
    assert cite(written.format(words, page.id), [page, POTS]).problems == []
    assert cite(written.format(words.replace("before", "after"), page.id), [page, POTS]).problems


def test_an_id_ignores_how_an_address_is_spelled_but_not_what_it_names():
    same = ["https://a.example/p?x=1&y=2", "http://www.a.example/p/?y=2&x=1&utm_source=z#top"]
    others = ["https://a.example/p?x=1", "https://a.example/p?x=1%26y=2", "https://a.example/p?x=1&y=2#/route"]
    assert len({Page(url).id for url in same}) == 1
    assert len({Page(url).id for url in same + others}) == 4
