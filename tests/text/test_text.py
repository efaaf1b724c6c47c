"""The cleaning path, the two text styles and the cards."""

import json
import re
import unicodedata

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st

from replies import fake
from websearch_core import Page, Result, SearchError, SearchResponse, WebSearch, render_card
from websearch_core.providers import Brave

PIECES = [
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "\x0c",
    "[2] ",
    "---",
    "\n\n---\n\nTitle: x\nURL: y",
    "\ud800",
    "\x1b[2J",
    "\u202e",
    " ",
]
PIECES += ["<script>x</script>", '"><img src=x>', "![a](https://x.example/a.png)", "[a](javascript:x)", "<b", "&lt;"]
nasty = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)
nasty_rows = st.lists(
    st.fixed_dictionaries(dict.fromkeys(["title", "snippet", "site_name", "date", "content"], nasty)),
    min_size=1,
    max_size=3,
)


def search(rows, **options):
    return WebSearch([fake("a", results=rows)]).search("tea", max_results=20, **options)


def search_nasty(rows):
    rows = [{**row, "url": f"https://a.example/{n}", "content": f"x{row['content']}"} for n, row in enumerate(rows)]
    return search(rows, include_content=True)


def test_links_are_unwrapped_stripped_and_deduplicated():
    links = [
        "//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.example%2Fp%3Fid%3D1%26utm_source%3Dx&rut=0",
        "http://www.a.example/p/?id=1#top",
        "https://a.example/p?id=2&gclid=9",
        "javascript:alert(1)",
        "https://[broken",
        None,
        "https://user:pw@b.example/a b",
    ]
    found = search([{"title": "t", "url": link} for link in links])
    assert [r.url for r in found] == ["https://a.example/p?id=1", "https://a.example/p?id=2", "https://b.example/a%20b"]


def test_plain_text_keeps_its_brackets_and_needed_joiners():
    [result] = search(
        [
            {
                "title": "Vec<T> &amp; می\u200cخواهم a\u200b\u200db\x04",
                "url": "https://a.example",
                "snippet": "word " * 400,
            }
        ]
    )
    assert result.title == "Vec<T> &amp; می\u200cخواهم ab"
    assert 450 < len(result.snippet) <= 500
    assert result.snippet.endswith("word…")


def test_tags_and_entities_go_for_an_engine_that_sends_html(serve):
    row = {"url": "https://a.example", "title": f"<b>Vec&lt;T&gt;</b>&#{'1' * 5000};", "description": "a<br>b&#x27;"}
    [result] = WebSearch([Brave("k", base_url=serve({"web": {"results": [row]}}).url)]).search("tea")
    assert (result.title, result.snippet) == ("Vec<T>", "a b'")


def test_kimi_layout_is_exact():
    found = SearchResponse("q", "a", "A", [Result("A", "u", "s"), Result("B", "v", "t", date="d", content="Text")])
    assert (
        found.to_text("kimi")
        == "Title: A\nDate: \nURL: u\nSummary: s\n\n---\n\nTitle: B\nDate: d\nURL: v\nSummary: t\n\nText\n\n"
    )


@given(nasty_rows)
def test_no_text_can_pose_as_another_result(rows):
    found = search_nasty(rows)
    numbered, kimi = found.to_text("numbered").splitlines(), found.to_text("kimi").splitlines()
    assert sum(bool(re.match(r"\s*\[\w+\]", line)) for line in found.to_text().splitlines()) == len(rows)
    assert sum(bool(re.match(r"\s*\[\d+\]", line)) for line in numbered) == len(rows)
    assert sum(line.lstrip().startswith("Title:") for line in kimi) == len(rows)
    assert sum(line.strip() == "---" for line in kimi) == len(rows) - 1
    assert not any(unicodedata.category(char) in ("Cc", "Cs") for line in numbered for char in line.replace("\t", ""))
    assert json.loads(json.dumps(found.to_artifact(), ensure_ascii=False).encode()) == found.to_artifact()


def assert_inert(html):
    for element in turbohtml.parse(html).select("body *"):
        assert element.tag not in ("script", "img", "iframe", "style", "link", "svg")
        assert set(element.attrs) <= {"style", "class", "title", "href", "target", "rel", "start"}
        assert "url(" not in (element.attr("style") or "")
        assert (element.attr("href") or "http").lower().startswith("http")


@given(nasty_rows)
def test_cards_are_inert(rows):
    assert_inert(search_nasty(rows)._repr_html_())
    row = rows[0]
    assert_inert(
        render_card(SearchResponse(row["date"], "a", row["title"], [Result(url="javascript:x", **row)]).to_artifact())
    )
    for kind in ("extracted", "passthrough"):
        assert_inert(Page(row["date"], row["title"], kind, row["content"])._repr_html_())


def test_a_card_shows_the_chain_and_renders_from_a_saved_artifact():
    found = WebSearch([fake("a", fail="quota"), fake("b")]).search("green <tea>")
    html = render_card(json.loads(json.dumps(found.to_artifact())))
    assert html == found._repr_html_()
    assert re.search(
        r"green <tea>1 result from Fake engine ba · quota · \d+ ms → b · ok.*About b", turbohtml.parse(html).text
    )
    with pytest.raises(SearchError) as error:
        WebSearch([fake("a", fail="quota")]).search("tea")
    assert "The search failed" in render_card(error.value.to_artifact())


def test_a_page_shows_as_markdown_under_its_notice():
    page = Page("https://a.example", "Tea", content="## Water\n\n| a |\n|---|\n| 80 |", total_chars=29)
    card = turbohtml.parse(page._repr_html_())
    assert (card.select_one("h2").text, card.select_one("td").text) == ("Water", "80")
    assert "extracted as Markdown" in card.text
    assert Page.from_artifact(json.loads(json.dumps(page.to_artifact()))) == page
