"""What only one of the web APIs does."""

import pytest
from asking import answering, client, error_of, start, urls, with_spare
from standins import KEY, STAND_INS

from websearch_core.providers import (
    Firecrawl,
)
from websearch_core.runtime.clock import Clock
from websearch_core.search.client import registry_of
from websearch_core.testing.loopback import Response
from websearch_core.tools.catalogue import EngineTool


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_kimi_code_asks_for_a_token_before_each_request(serve, kind):
    tokens = iter([KEY, "expired-token-1"])

    async def later():
        return next(tokens)

    service, web = start(serve, "kimi_code", api_key=later if kind == "async" else lambda: next(tokens))
    assert web.search("tea")
    assert "sign in again" in str(error_of(web))
    assert service.server.requests[1].headers["Authorization"] == "Bearer expired-token-1"


@pytest.mark.parametrize("source", [lambda: None, lambda: int("secret-in-a-message")])
def test_kimi_code_without_a_token_sends_nothing(serve, source):
    service, web = start(serve, "kimi_code", api_key=source)
    error = error_of(web)
    assert (error.outcome, "secret" in str(error), service.server.requests) == ("auth", False, [])


def test_kimi_code_gets_an_honest_name_and_the_call_id(serve):
    service, web = start(serve, "kimi_code")
    web.search("tea", tool_call_id="call_7\r\n")
    web.search("tea")
    headers = [request.headers for request in service.server.requests]
    assert [each["X-Msh-Tool-Call-Id"] for each in headers] == ["call_7", None]
    assert headers[0]["User-Agent"].startswith("websearch-tools/")
    assert "X-Msh-Platform" not in headers[0]


def test_scrapeless_is_polled_until_its_task_is_done(serve, monkeypatch):
    waits = []

    async def sleep(clock, seconds):
        waits.append(seconds)

    monkeypatch.setattr(Clock, "sleep", sleep)
    service, web = start(serve, "scrapeless")
    service.waits = 2
    assert len(web.search("tea")) == 5
    assert ([request.method for request in service.server.requests], waits) == (["POST", "GET", "GET"], [1, 1])


def test_a_scrapeless_task_that_never_ends_is_a_timeout(serve):
    service, web = start(serve, "scrapeless")
    service.waits = 1000
    assert error_of(web, timeout=0.3).outcome == "timeout"


def test_exa_page_text_cannot_end_its_hit(serve):
    service, web = start(serve, "exa_free")
    service.index[0] |= {"title": "N/A", "snippet": "front matter\n\n---\n\ntitle: Not a hit\n\n---\n\nTitle: Nor this"}
    found = web.search("tea", max_results=2)
    assert urls(found) == [each["url"] for each in service.index[:2]]
    assert (found[0].title, found[0].snippet[-8:]) == ("docs.example", "Nor this")


@pytest.mark.parametrize("name", ["exa_free", "baidu_mcp"])
@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n\n  "])
def test_a_line_break_in_a_title_does_not_merge_two_hits(serve, name, gap):
    service, web = start(serve, name)
    service.index[1]["title"] = f"Green{gap}tea{gap}at home"
    found = web.search("tea", max_results=3)
    assert [(r.url, r.snippet) for r in found] == [(p["url"], p["snippet"]) for p in service.index[:3]]
    assert found[1].title == "Green tea at home"


def test_a_line_break_in_an_exa_author_does_not_lose_the_snippet(serve):
    service, web = start(serve, "exa_free")
    service.spoil = lambda rows: [row.replace("Author: N/A", "Author: Ann Lee,\n\nBo Chen") for row in rows]
    assert [(r.snippet, r.date) for r in web.search("tea")] == [(p["snippet"], p["date"]) for p in service.index[:5]]


def test_exa_lite_is_offered_and_auto_stays_the_default(serve):
    service, web = start(serve, "exa")
    tool = EngineTool(web, registry_of(web).get("exa"))
    assert tool.json_schema["properties"]["type"]["enum"] == ["any", "auto", "lite", "deep"]
    tool.call({"query": "tea"})
    tool.call({"query": "tea", "type": "lite"})
    assert [request.json["type"] for request in service.server.requests] == ["auto", "lite"]


@pytest.mark.parametrize("name", ["baidu_api", "bocha", "kimi"])
def test_a_word_for_no_site_name_gives_the_host(serve, name):
    service, web = start(serve, name)
    service.index[0]["site"] = "无"
    assert web.search("tea")[0].site_name == "docs.example"


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("firecrawl", {"metadata": {"statusCode": 404}}),
        ("jina", {"warning": "Target URL returned error 403"}),
        ("jina", {"warning": "This page maybe requiring CAPTCHA"}),
    ],
)
def test_a_sites_error_page_is_not_taken_for_its_text(serve, name, marks):
    service, web = start(serve, name)
    service.spoil = lambda rows: [row | marks for row in rows]
    [result] = web.search("tea", include_content=True, max_results=1)
    assert (result.content, bool(result.content_error)) == ("", True)


def test_firecrawl_works_without_a_key_until_its_cap(serve):
    service = STAND_INS["firecrawl"]()
    server = serve(service.serve, service.failures["rate"][1])
    web = client(Firecrawl(base_url=server.url))
    assert (len(web.search("tea")), server.requests[0].headers["Authorization"]) == (5, None)
    assert "FIRECRAWL_API_KEY" in str(error_of(web))


def test_perplexity_takes_the_users_own_budget_in_place_of_ours(serve):
    service, web = start(serve, "perplexity", params={"max_tokens_per_page": 256})
    assert (len(web.search("tea")), service.refusals) == (5, [])


@pytest.mark.parametrize(
    ("language", "sent"), [("he", "iw"), ("nb-NO", "no"), ("fil", "tl"), ("jv", "jw"), ("de-AT", "de"), ("my", None)]
)
def test_jina_gets_only_language_codes_that_it_knows(serve, language, sent):
    service, web = start(serve, "jina")
    found = web.search("tea", language=language)
    assert service.server.requests[0].query.get("hl") == sent
    assert ("cannot apply language" in str(found.notes)) == (sent is None)


def test_arxivs_406_is_load_and_not_a_wrong_address(serve):
    assert with_spare(answering(serve, "arxiv", Response(status=406))).attempts[0].outcome == "rate_limited"
