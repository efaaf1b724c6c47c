"""A filter, a count and a query mean the same on every engine."""

import pytest
from asking import NAMES, client, error_of, every_engine, every_linking_engine, start, urls
from standins import STAND_INS, page

FILTERS = [
    *(("time_range", period, period) for period in ("day", "week", "month", "year")),
    ("language", "de", "de"),
    ("region", "DE", "de"),
    ("topic", "news", "news"),
    ("safe_search", "strict", "true"),
]
READS_OPERATORS = [
    *("baidu", "bing", "brave", "brightdata", "duckduckgo", "google"),
    *("parallel_free", "scrapeless", "searxng", "serpapi", "serper"),
]


def hosts(found):
    return {url.split("/")[2] for url in urls(found)}


@every_engine
def test_a_filter_reaches_the_engine_or_leaves_a_note(serve, name):
    service, web = start(serve, name)
    for option, value, understood in FILTERS:
        beside = {"language": "de"} if (name, option) == ("searxng", "region") else {}
        found = web.search("tea", **{option: value}, **beside)
        assert (len(found), service.refusals) == (5, [])
        if option in service.lacks:
            assert [option in note and note in found.to_text() for note in found.notes] == [True]
        else:
            assert (str(getattr(service.asked[-1], option)).lower(), found.notes) == (understood, [])


@every_engine
def test_no_value_of_a_filter_gets_the_request_refused(serve, name):
    service, web = start(serve, name)
    everything = {"time_range": "year", "topic": "news", "safe_search": "moderate", "region": "uk", "language": "en-GB"}
    domains = {"include_domains": ["docs.example"], "exclude_domains": ["blog.docs.example"]}
    for options in (
        *({"language": code} for code in ("zh", "zh-TW", "zh-Hant", "ja", "pt", "no", "sw")),
        *({"region": code} for code in ("cn", "aq")),
        {"safe_search": "off"},
        everything | domains,
        {"include_domains": ["docs.example", *(f"site{number}.example" for number in range(99))]},
        {"exclude_domains": [f"site{number}.example" for number in range(100)]},
    ):
        assert web.search("tea", **options) or (not service.has_links and "include_domains" in options), options
    assert service.refusals == []


@pytest.mark.parametrize(
    ("name", "options", "understood"),
    [
        ("brave", {"language": "zh"}, {"language": "zh-hans"}),
        ("brave", {"language": "zh-HK"}, {"language": "zh-hant"}),
        ("brave", {"language": "ja"}, {"language": "jp"}),
        ("google", {"language": "zh-TW"}, {"language": "zh-TW"}),
        ("searxng", {"language": "zh-Hans"}, {"language": "zh", "region": "CN"}),
        ("duckduckgo", {"region": "gb"}, {"region": "uk"}),
        ("tavily", {"region": "uk"}, {"region": "gb"}),
    ],
)
def test_codes_are_spelled_the_engines_way(serve, name, options, understood):
    service, web = start(serve, name)
    assert web.search("tea", **options).notes == []
    assert {field: getattr(service.asked[0], field) for field in understood} == understood


@pytest.mark.parametrize(
    ("name", "options", "dropped"),
    [
        ("brave", {"language": "sw"}, "language=sw"),
        ("brave", {"region": "aq"}, "region=aq"),
        ("tavily", {"region": "hk"}, "region=hk"),
        ("tavily", {"region": "de", "topic": "news"}, "region=de"),
        ("searxng", {"region": "de"}, "region=de"),
        ("firecrawl", {"topic": "news", "time_range": "week"}, "time_range=week"),
        ("perplexity", {"language": "yue"}, "language=yue"),
        ("duckduckgo", {"region": "aq", "language": "de"}, "region=aq"),
        ("duckduckgo", {"region": "fr", "language": "de"}, "language=de"),
    ],
)
def test_a_value_that_the_engine_lacks_leaves_a_note(serve, name, options, dropped):
    assert [dropped in note for note in start(serve, name)[1].search("tea", **options).notes] == [True]


def test_the_chain_prefers_an_engine_that_has_the_filter(serve):
    services = [start(serve, name)[0] for name in ("kimi_code", "brave")]
    web = client(*(service.provider(service.server.url) for service in services))
    assert [web.search("tea", **options).provider for options in ({}, {"time_range": "week"})] == ["kimi_code", "brave"]


@every_linking_engine
@pytest.mark.parametrize("deaf", [False, True])
def test_domains_are_sent_and_enforced(serve, name, deaf):
    service, web = start(serve, name)
    service.deaf = deaf
    found = web.search("tea", include_domains=["https://www.Docs.example/"])
    assert hosts(found) == {"docs.example", "blog.docs.example"}
    sent = "include_domains" not in service.lacks
    assert (list(service.asked[-1].include_domains), bool(found.notes)) == (["docs.example"] * sent, not sent)

    assert hosts(web.search("tea", exclude_domains=["*.docs.example"])) == {"notdocs.example", "shop.example"}
    assert list(service.asked[-1].exclude_domains) == ["docs.example"] * ("exclude_domains" not in service.lacks)

    assert hosts(web.search("tea -site:blog.docs.example", include_domains=["docs.example"])) == {"docs.example"}
    assert {asked.text for asked in service.asked} == {"tea"}


@every_linking_engine
def test_site_in_the_query_is_a_domain_filter(serve, name):
    service, web = start(serve, name)
    assert hosts(web.search("site:shop.example install")) == {"shop.example"}
    assert service.asked[0].text == "install"
    assert list(service.asked[0].include_domains) == ["shop.example"] * ("include_domains" not in service.lacks)
    assert urls(web.search("site:docs.example/tea/8 install", max_results=1)) == ["https://docs.example/tea/8"]
    if name in READS_OPERATORS:
        assert hosts(web.search("site:shop.example")) == {"shop.example"}
    else:
        assert "needs keywords" in str(error_of(web, "site:shop.example"))


@every_linking_engine
@pytest.mark.parametrize("words", ["tea " * 120, "绿茶" * 2400], ids=["english", "chinese"])
def test_a_long_query_is_shortened_openly_with_its_site_kept(serve, name, words):
    service, web = start(serve, name)
    found = web.search(f"{words} site:shop.example", max_results=1)
    asked = service.asked[0]
    assert (hosts(found), service.refusals) == ({"shop.example"}, [])
    assert words.startswith(asked.text)
    assert any("shortened" in note for note in found.notes) == (asked.text != words.strip())
    assert bool(asked.include_domains) == ("include_domains" not in service.lacks)


def test_a_long_query_goes_to_an_engine_that_takes_it_whole(serve):
    services = [start(serve, name)[0] for name in ("brave", "tavily")]
    web = client(*(service.provider(service.server.url) for service in services))
    assert [web.search(query).provider for query in ("tea " * 120, "tea")] == ["tavily", "brave"]


@every_engine
def test_command_words_are_searched_as_text(serve, name):
    service, web = start(serve, name)
    assert web.search("!!g css !important :fr <3 category:people")
    asked = service.asked[0]
    assert asked.text.translate(str.maketrans("", "", "\"' ")) == "!!gcss!important:fr<3category:people"
    assert (asked.topic, service.refusals) == (None, [])


@pytest.mark.parametrize("name", ["duckduckgo", "searxng", "exa_free"])
def test_quoting_command_words_does_not_pass_the_length_limit(serve, name):
    service, web = start(serve, name)
    assert web.search("!a " * 155)
    assert service.refusals == []


@every_engine
def test_twenty_results_take_only_the_pages_that_are_needed(serve, name):
    service, web = start(serve, name)
    found = web.search("tea", max_results=20, time_range=None if "time_range" in service.lacks else "week")
    most = 10 if name == "parallel_free" else 20  # it has neither a count nor pages
    assert urls(found) == [each["url"] for each in service.index[:most]]
    assert (len(service.asked), service.refusals) == (service.pages, [])
    assert len({(asked.text, asked.time_range) for asked in service.asked}) == 1
    assert bool(found.notes) == (most < 20)


@every_engine
def test_paging_stops_at_the_end_of_the_results(serve, name):
    service, web = start(serve, name)
    service.index = service.index[:3]
    for _ in range(3):
        found = web.search("tea")
        assert (len(found), found.notes) == (3, [])
    assert len(service.asked) == (3 if service.shows_end else 6)


def test_brave_pages_when_a_page_falls_short(serve):
    service, web = start(serve, "brave")
    service.spoil = lambda rows: rows[:17]
    assert len(web.search("tea", max_results=20)) == 20
    assert [asked.skip for asked in service.asked] == [0, 20]


def test_duckduckgo_asks_for_no_second_page_in_chinese(serve):
    service, web = start(serve, "duckduckgo")
    assert (len(web.search("茶", region="cn", max_results=20)), len(service.server.requests)) == (10, 1)


@pytest.mark.parametrize("name", [name for name in NAMES if STAND_INS[name].pages > 1])
def test_a_failed_later_page_keeps_the_first(serve, name):
    service = STAND_INS[name]()
    server = serve(service, service.failures["outage"][1])
    found = client(service.provider(server.url)).search("tea", max_results=20)
    assert found[0].url == page(0)["url"]
    assert ["later page" in note for note in found.notes] == [True]


def test_an_engines_own_fields_reach_it(serve):
    service, web = start(serve, "parallel", params={"advanced_settings": {"location": "fr"}})
    web.search("tea", engine="parallel", mode="advanced", max_results=3)
    assert [(asked.region, asked.count, asked.dear) for asked in service.asked] == [("fr", 3, True)]
