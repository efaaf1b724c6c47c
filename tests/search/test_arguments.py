"""A search's arguments, as people and models write them."""

import datetime

import pytest

from replies import answer, fake, rows, status, tavily
from websearch_core import QueryRefused, WebSearch
from websearch_core.providers import SearXNG
from websearch_core.testing import FakeEngine


def test_extra_keywords_go_to_the_named_engine_alone(serve):
    first, second = serve(status(400)), serve(answer("a"))
    web = WebSearch([SearXNG(base_url=second.url), tavily(first)])
    web.search("tea", engine="tavily", fallback=True, search_depth="advanced")
    assert first.requests[0].json["search_depth"] == "advanced"
    assert "search_depth" not in second.requests[0].query


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (" \u200b ", {}, "blank"),
        (None, {}, "blank"),
        ("x" * 5001, {}, "limit of 5000"),
        (["a", "b"], {}, "one piece of text"),
        ("tea", {"engine": "bravo"}, "Unknown engine 'bravo'"),
        ("tea", {"max_result": 3}, "Did you mean 'max_results'"),
        ("tea", {"max_results": "many"}, "max_results"),
        ("tea", {"timeout": 0}, "timeout"),
        ("tea", {"timeout": 3601}, "3600"),
        ("tea", {"exclude_domains": [f"d{n}.example" for n in range(101)]}, "at most 100"),
        ("tea", {"time_range": "decade"}, "'day', 'week', 'month' or 'year'"),
        ("tea", {"language": "Klingon"}, "language code"),
        ("tea", {"region": "Atlantis"}, "country code"),
        ("tea", {"include_domains": ["not a domain"]}, "not a domain"),
        ("tea", {"include_domains": ["Wikipedia"]}, "write it like python.org"),
        ("site:b.example tea", {"include_domains": "a.example"}, "outside the domains"),
    ],
)
def test_a_bad_argument_is_named(query, options, message):
    with pytest.raises(ValueError, match=message):
        WebSearch([fake("a")]).search(query, **options)


def test_arguments_as_typed_mean_the_same_as_clean_ones():
    engine = fake("a")
    web = WebSearch([engine])
    web.search("tea", max_results=3, time_range="week", include_domains=["a.example"], language="zh-tw", region="gb")
    typed = {"max_results": '"3"', "time_range": " Past Week", "include_domains": '["https://WWW.A.example/"]'}
    found = web.search(
        " tea\n", **typed, language="zh_TW", region="UK", topic="null", engine="AUTO", exclude_domains=None
    )
    assert found.cached
    assert len(engine.queries) == 1


@pytest.mark.parametrize(("asked", "got"), [(0, 1), (-4, 1), (7, 7), (500, 20)])
def test_max_results_is_clamped(asked, got):
    assert (
        len(WebSearch([fake("a", results=rows(*map("s{}".format, range(30))))]).search("tea", max_results=asked)) == got
    )


def test_defaults_come_from_the_constructor_and_then_the_environment(monkeypatch):
    monkeypatch.setenv("WEBSEARCH_MAX_RESULTS", " '2' ")
    monkeypatch.setenv("WEBSEARCH_ENGINE", "B")
    monkeypatch.setenv("WEBSEARCH_TIMEOUT", "")
    engines = [fake("a"), fake("b", results=rows("x", "y", "z"))]
    assert len(WebSearch(engines).search("tea")) == 2
    assert len(WebSearch(engines, max_results=1).search("tea")) == 1
    assert len(WebSearch(engines, max_results=1).search("tea", max_results=3)) == 3
    monkeypatch.setenv("WEBSEARCH_TIMEOUT", "soon")
    with pytest.raises(ValueError, match="WEBSEARCH_TIMEOUT"):
        WebSearch(engines)


@pytest.mark.parametrize(
    ("query", "domains"),
    [("tea", "a.example b.example"), ("tea AND site:a.example | site:b.example", None)],
)
def test_several_domains_as_typed(query, domains):
    engine = fake("a")
    WebSearch([engine]).search(query, include_domains=domains)
    assert (engine.queries[0].text, engine.queries[0].sites) == ("tea", ("a.example", "b.example"))


def test_query_globs():
    engine = fake("a")
    web = WebSearch([engine], allow="*tea*", deny=["*project x*", "*corp.example*"])
    assert web.search("green TEA")
    for query, options in [("coffee", {}), ("tea ＰＲＯＪＥＣＴ  x", {}), ("tea", {"include_domains": "corp.example"})]:
        with pytest.raises(QueryRefused):
            web.search(query, **options)
    with pytest.raises(QueryRefused):
        web.search("tea", engine="a", objective="All about Project X")
    assert len(engine.queries) == 1


@pytest.mark.parametrize("deny", ['["*coffee*", "*project x*"]', " ['*project x*',] "])
def test_a_list_of_globs_written_as_text_denies_what_the_list_does(deny):
    web = WebSearch([fake("a")], deny=deny)
    assert web.search("tea")
    with pytest.raises(QueryRefused):
        web.search("Project X plans")


def test_prose_with_the_word_site_is_not_a_filter():
    engine = fake("a")
    web = WebSearch([engine])
    assert web.search("construction site: safety rules")
    assert web.search("rules site: a.example")
    assert [(query.text, query.sites) for query in engine.queries] == [
        ("construction site: safety rules", ()),
        ("rules", ("a.example",)),
    ]


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        (" '2024-03-05' ", "2024-03-05", "2024-03-05"),
        ("2024/3/5", "2024-03-05", "2024-03-05"),
        ("20240305", "2024-03-05", "2024-03-05"),
        ("2024年3月5日", "2024-03-05", "2024-03-05"),
        ("2024-03-05T10:00:00Z", "2024-03-05", "2024-03-05"),
        (datetime.datetime(2024, 3, 5, 10), "2024-03-05", "2024-03-05"),
        (datetime.date(2024, 3, 5), "2024-03-05", "2024-03-05"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        (2024, "2024-01-01", "2024-12-31"),
    ],
)
def test_dates_as_typed(typed, first, last):
    engine = fake("a")
    WebSearch([engine]).search("tea", since=typed, until=typed)
    assert (str(engine.queries[0].since), str(engine.queries[0].until)) == (first, last)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "01/02/2026"}, "write it like 2026-01-31"),
        ({"until": "2026-02-30"}, "not a date"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "is after until"),
        ({"time_range": "week", "until": "2020-01-01"}, "leave out time_range"),
        ({"content_chars": 0}, "content_chars"),
    ],
)
def test_dates_that_cannot_hold_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        WebSearch([fake("a")]).search("tea", **options)


def test_both_dates_are_inclusive_even_on_an_engine_that_cannot_apply_them():
    class Dateless(FakeEngine):
        filters = frozenset()

    days = ["2025-12-31", "2026-01-01", "", "2026-06-30", "2026-07-01"]
    engine = Dateless([{"title": "Tea", "url": f"https://a.example/{day}", "date": day} for day in days])
    found = WebSearch([engine]).search("tea", since="2026-01-01", until="2026-06-30")
    assert [result.date for result in found] == days[1:4]
    assert "cannot apply since=2026-01-01" in found.to_text()
