"""Real replies from the corpus, served over loopback. What each should give is read from the capture itself."""

import gzip
import html
import json
import re

import pytest
from asking import answering, client, urls, with_spare

from corpus import CORPUS, needs_corpus
from websearch_core import WebFetch
from websearch_core.fetch.hosted import KimiReader
from websearch_core.testing.loopback import Response

pytestmark = needs_corpus
CAPTURES = CORPUS / "captures"
ENGINES = {"google_cse": "google", "exa_mcp": "exa_free", "parallel_mcp": "parallel_free", "baidu_qianfan": "baidu_api"}

# Each capture's list of rows, and the field that holds the date of publication.
JSON_RESULTS = {
    "api/bing/web.json": ("webPages.value", "datePublished"),
    "api/bocha/web_vendor_example.json": ("data.webPages.value", "dateLastCrawled"),
    "api/brave/web.json": ("web.results", "page_age"),
    "api/brave/web_five_results.json": ("web.results", "page_age"),
    "api/brightdata/web_full_json.json": ("organic", None),
    "api/exa/highlights.json": ("results", "publishedDate"),
    "api/exa/text_include_domains.json": ("results", "publishedDate"),
    "api/exa/text_ten_results.json": ("results", "publishedDate"),
    "api/google_cse/web.json": ("items", None),
    "api/scrapeless/web.json": ("organic_results", None),
    "api/searxng/web_some_engines_down.json": ("results", None),
    "api/serper/web_answer_box.json": ("organic", None),
    "api/tavily/basic.json": ("results", "published_date"),
    "api/tavily/include_domains.json": ("results", "published_date"),
    "api/tavily/raw_content.json": ("results", "published_date"),
    "serp/baidu_qianfan/web_search.doc-example.json": ("references", "date"),
    "serp/kimi/search_pro.doc-example.json": ("search_results", "date"),
    "serp/parallel_mcp/search_abridged.json": ("result.structuredContent.results", "publish_date"),
}
FAILURES = {
    "api/bing/error_410_retired.json": "retired",
    "api/bocha/error_403_no_balance.json": "quota",
    "api/brave/error_422_bad_key.json": "auth",
    "api/brave/error_422_validation.json": "rejected",
    "api/brave/error_429_rate.json": "rate_limited",
    "api/exa/error_402_no_credits.json": "quota",
    "api/google_cse/error_403_no_access.json": "retired",
    "api/google_cse/error_429_daily_quota.json": "quota",
    "api/parallel/error_401_bad_key.json": "auth",
    "api/parallel/error_402_no_credit.json": "quota",
    "api/serper/error_400_no_credits.json": "quota",
    "api/serper/error_403_bad_key.json": "auth",
    "api/serper/error_403_no_key.json": "auth",
    "api/tavily/error_400_query_too_long.json": "rejected",
    "api/tavily/error_401_bad_key.json": "auth",
    "serp/baidu_qianfan/bad_key_401.doc-example.json": "auth",
    "serp/exa_mcp/bad_key_200.sse": "auth",
    "serp/exa_mcp/rate_limited_200.sse": "rate_limited",
    "serp/exa_mcp/rate_limited_429.json": "quota",
    "serp/parallel_mcp/rate_limited_200.json": "rate_limited",
}
PAGES = sorted(str(path.relative_to(CAPTURES)) for path in CAPTURES.glob("serp/*/*.html*"))
EXA_TEXT, KIMI_PAGE = "serp/exa_mcp/search.sse", "serp/kimi/fetch.doc-example.json"


def labels_of(page):
    return re.sub(r"\.html.*", ".expected.json", page)


def reply_in(file):
    data = (CAPTURES / file).read_bytes()
    if file.startswith("api/"):
        capture = json.loads(data)
        return Response(capture["body"], capture["status"], capture["headers"])
    if ".html" in file:
        return Response(gzip.decompress(data) if file.endswith(".gz") else data)
    if file.endswith(".sse"):
        return Response(data, headers={"Content-Type": "text/event-stream"})
    status = int(match[1]) if (match := re.search(r"_(\d{3})\.", file)) else 200
    return Response(json.loads(data), status, {"Retry-After": "44016"} if status == 429 else {})


def engine_for(serve, file):
    folder = file.split("/")[1]
    return answering(serve, ENGINES.get(folder, folder), reply_in(file))


def results_of(serve, file, **options):
    return client(engine_for(serve, file)).search("tea", **{"max_results": 20, **options})


def test_every_capture_is_covered():
    files = {str(path.relative_to(CAPTURES)) for path in CAPTURES.rglob("*") if path.is_file() and path.suffix != ".md"}
    assert files == {*JSON_RESULTS, *FAILURES, *PAGES, *map(labels_of, PAGES), EXA_TEXT, KIMI_PAGE}


@pytest.mark.parametrize("file", JSON_RESULTS)
def test_json_results(serve, file):
    (path, date), rows = JSON_RESULTS[file], reply_in(file).body
    for step in path.split("."):
        rows = rows[step]
    found = results_of(serve, file)
    assert len(found) == len(rows)
    for result, row in zip(found, rows, strict=True):
        assert result.url == re.sub(r"[?&](?:srsltid|utm_\w+)=[^&]*", "", row.get("url") or row["link"])
        assert result.title == " ".join(html.unescape(row.get("title") or row["name"]).split())
        assert bool(result.snippet) == any(
            map(row.get, ("snippet", "description", "content", "highlights", "text", "excerpts"))
        )
        assert not re.search(
            r"</?(?:strong|b|em)>|&#\w+;|&quot;|[\x00-\x1f]|^\w{3} \d+, \d{4} [·—.]|Read more$", result.snippet
        )
        assert result.site_name
        assert not date or result.date == (row.get(date) or "")[:10]


@pytest.mark.parametrize("file", ["api/google_cse/web.json", "api/searxng/web_some_engines_down.json"])
def test_dates_that_open_a_snippet(serve, file):
    body = reply_in(file).body
    snippets = [row.get("snippet") or row["content"] for row in body.get("items") or body["results"]]
    pairs = zip(results_of(serve, file), snippets, strict=True)
    years = [(result.date[:4], lead[1]) for result, text in pairs if (lead := re.match(r"\w{3} \d+, (\d{4})", text))]
    assert years
    assert [pair for pair in years if pair[0] != pair[1]] == []


@pytest.mark.parametrize("file", ["api/tavily/raw_content.json", "api/exa/text_ten_results.json"])
def test_page_text_in_a_reply_is_used(serve, file):
    assert [bool(result.content) for result in results_of(serve, file, include_content=True, max_results=3)] == [
        True
    ] * 3


@pytest.mark.parametrize(("file", "outcome"), FAILURES.items())
def test_failures(serve, file, outcome):
    attempt = with_spare(engine_for(serve, file)).attempts[0]
    assert attempt.outcome == outcome
    assert not re.search(r"(?i)https?:|dashboard|sign up|top up|your own", attempt.detail)


@pytest.mark.parametrize("file", PAGES)
def test_result_pages(serve, file):
    labels = json.loads((CAPTURES / labels_of(file)).read_text())
    if labels["outcome"] == "blocked":
        assert with_spare(engine_for(serve, file)).attempts[0].outcome == "blocked"
        return
    cards = {card["url"] for card in labels.get("optional_cards", [])}
    found = results_of(serve, file)
    assert [{"title": result.title, "url": result.url} for result in found if result.url not in cards] == labels[
        "results"
    ]
    assert [result.url for result in found if len(result.snippet) < 15] == []


@pytest.mark.parametrize(
    "file", ["duckduckgo/html_uddg_with_ad", "duckduckgo/lite_with_ad", "baidu/desktop_2025_with_ads"]
)
def test_result_pages_give_their_dates(serve, file):
    assert any(result.date.startswith("202") for result in results_of(serve, f"serp/{file}.html"))


def test_exa_text(serve):
    hits = re.findall(r"URL: (\S+?)\\nPublished: (\d{4}-\d\d-\d\d)?", (CAPTURES / EXA_TEXT).read_text())
    found = results_of(serve, EXA_TEXT)
    assert list(zip(urls(found), (result.date for result in found), strict=True)) == hits
    assert [bool(result.snippet) for result in found] == [True] * 3


def test_kimi_page(serve):
    reply = reply_in(KIMI_PAGE)
    server = serve(reply)
    reader = KimiReader("some-key", base_url=server.url)
    page = WebFetch(fetchers=[reader], allow_networks=["127.0.0.1/32"]).fetch(f"{server.url}/page")
    assert (page.title, page.content) == (reply.body["title"], reply.body["markdown"])
