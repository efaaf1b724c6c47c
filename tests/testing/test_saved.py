"""What users stored with a release must open in every later one. Never regenerate the files in saved/; add new ones."""

import json
from pathlib import Path

import pytest
import vcr

from websearch_core import FetchError, KimiReader, Page, SearchError, SearchResponse, WebFetch, WebSearch, render_card
from websearch_core.providers import SearXNG
from websearch_core.testing import vcr_config

SAVED = Path(__file__).parents[1] / "saved"
ARTIFACTS = json.loads((SAVED / "v1-artifacts.json").read_bytes())
SANDBOX = "http://127.0.0.1:28765"


def scenario():
    """Recorded against the sandbox, whose replies SearXNG's adapter can read."""
    engines = [SearXNG(base_url=url) for url in ("http://127.0.0.1:9", f"{SANDBOX}/silent", f"{SANDBOX}/healthy")]
    pages = WebFetch(allow_networks="127.0.0.1")
    web = WebSearch(engines, fetch=pages, timeout=2, max_results=1)
    with pytest.raises(SearchError) as search_error:
        web.search("tea", engine="searxng_2")
    with pytest.raises(FetchError) as fetch_error:
        WebFetch(fetchers=[KimiReader("dummy", base_url=SANDBOX)]).fetch("inside.example")
    found, page = web.search("绿茶", include_content=True), pages.fetch(f"{SANDBOX}/pages/green-tea", max_chars=200)
    return [each.to_artifact() for each in (found, page, search_error.value, fetch_error.value)]


def test_a_version_1_cassette_replays():
    with vcr.use_cassette(SAVED / "v1-cassette.yaml", **vcr_config(record_mode="none")) as cassette:
        found, page, search_error, fetch_error = scenario()
        assert cassette.all_played
    assert [attempt["outcome"] for attempt in found["attempts"]] == ["unreachable", "timeout", "ok"]
    assert "龙井" in found["results"][0]["content"]
    assert "80 °C" in page["content"]
    assert (search_error["attempts"][0]["outcome"], fetch_error["reason"]) == ("timeout", "refused")


def contains(new, old):
    """Whether all of a JSON value is in another, which may have gained fields."""
    if isinstance(old, dict):
        return all(name in new and contains(new[name], value) for name, value in old.items())
    return len(new) == len(old) and all(map(contains, new, old)) if isinstance(old, list) else new == old


def test_version_1_artifacts_open_whole():
    found, page, *_ = ARTIFACTS
    assert contains(SearchResponse.from_artifact(found).to_artifact(), found)
    assert contains(Page.from_artifact(page).to_artifact(), page)
    for artifact, text in zip(ARTIFACTS, ["绿茶怎么泡", "green tea", "timeout", "private address"], strict=True):
        assert text in render_card(artifact)
