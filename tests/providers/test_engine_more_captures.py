"""The second set of real replies in the corpus. Those of the page readers are tested with the readers."""

import html
import json
import re

import pytest
from asking import answering, client, with_spare

from corpus import CORPUS, needs_corpus
from websearch_core.testing.loopback import Response

pytestmark = needs_corpus
CAPTURES = CORPUS / "captures-more"
# Each capture's rows, its request id, and the date and site name of its first result.
RESULTS = {
    "baidu_api/references_abridged.json": ("references", "request_id", "", "baike.baidu.com"),
    "bocha/web_abridged.json": ("data.webPages.value", "log_id", "2021-07-10", "道客巴巴"),
    "firecrawl/search.sanitised.json": ("data.web", "id", "", "docs.firecrawl.dev"),
    "parallel/search_v1.json": ("results", "search_id", "", "pypi.python.org"),
    "serpapi/google_light.json": ("organic_results", "search_metadata.id", "", "en.wikipedia.org"),
}
OUTCOMES = {
    "arxiv/empty.json": "empty",
    "arxiv/error_400.json": "rejected",
    "baidu_api/error_429_free_quota.json": "quota",
}
PAPERS = "arxiv/ten_results.json"


def load(file, path=""):
    value = json.loads((CAPTURES / file).read_text(encoding="utf-8"))
    for step in filter(None, path.split(".")):
        value = value[step]
    return value


def engine_for(serve, file):
    name, capture = file.partition("/")[0], load(file)
    if name == "arxiv":
        return answering(serve, name, Response(capture["body"], capture["status_code"]))
    return answering(serve, name, Response(capture, 429 if "429" in file else 200))


def test_every_search_capture_is_covered():
    files = {
        str(path.relative_to(CAPTURES)) for path in CAPTURES.glob("*/*") if not path.name.startswith(("read", "scrape"))
    }
    assert files == {*RESULTS, *OUTCOMES, PAPERS}


@pytest.mark.parametrize("file", RESULTS)
def test_results(serve, file):
    path, request_id, date, site = RESULTS[file]
    rows = [row for row in load(file, path) if isinstance(row, dict)]
    found = client(engine_for(serve, file)).search("tea", max_results=len(rows))
    assert [(r.url, r.title) for r in found] == [
        (row.get("url") or row["link"], row.get("title") or row["name"]) for row in rows
    ]
    assert all(len(result.snippet) > 20 for result in found)
    assert (found[0].date, found[0].site_name, found.attempts[0].request_id) == (date, site, load(file, request_id))


def test_a_date_without_leading_zeros(serve):
    assert client(engine_for(serve, "baidu_api/references_abridged.json")).search("tea")[1].date == "2026-04-03"


@pytest.mark.parametrize(("file", "credits"), [("firecrawl/search.sanitised.json", 2), ("parallel/search_v1.json", 1)])
def test_credits(serve, file, credits):
    assert client(engine_for(serve, file)).search("tea").attempts[0].credits == credits


@pytest.mark.parametrize(("file", "outcome"), OUTCOMES.items())
def test_outcomes(serve, file, outcome):
    assert with_spare(engine_for(serve, file)).attempts[0].outcome == outcome


def test_papers(serve):
    entries = re.findall(r"<id>http://(\S+)</id>\s*<title>(.*?)<.*?<published>(.{10})", load(PAPERS, "body"), re.DOTALL)
    found = client(engine_for(serve, PAPERS)).search("testing", max_results=10)
    assert len(entries) == 10
    assert [(r.url, r.title, r.date) for r in found] == [
        (f"https://{url}", html.unescape(title), date) for url, title, date in entries
    ]
    assert all(len(result.snippet) > 100 for result in found)
