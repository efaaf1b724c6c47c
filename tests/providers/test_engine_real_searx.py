"""`searxng` against a real searx server, whose only engine is an offline SQLite table."""

import contextlib
import os
import sqlite3
from pathlib import Path

import pytest
import yaml
from asking import client, urls
from standins import page

from programs import free_port, need, running
from websearch_core.providers import SearXNG

EXAMPLE_SETTINGS = Path("/usr/share/doc/searx/examples/settings.yml")
PAGES = [page(number) for number in range(25)]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    need("searx-run")
    folder, port = tmp_path_factory.mktemp("searx"), free_port()
    with contextlib.closing(sqlite3.connect(folder / "pages.db")) as database, database:
        database.execute("create table pages (title, url)")
        database.executemany("insert into pages values (:title, :url)", PAGES)
    settings = yaml.safe_load(EXAMPLE_SETTINGS.read_text())
    settings["server"] |= {"port": port, "secret_key": "only-for-this-test"}
    settings["engines"] = [
        {
            "name": "pages",
            "engine": "sqlite",
            "shortcut": "pg",
            "categories": "general",
            "database": str(folder / "pages.db"),
            # Each snippet is the text that the engine was given, after searx has taken its commands out.
            "query_str": "select title, url, :query as content from pages where :query like '%tea%'",
            "result_template": "default.html",
        }
    ]
    (folder / "settings.yml").write_text(yaml.safe_dump(settings))
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "SEARX_SETTINGS_PATH": str(folder / "settings.yml")}
    with running(["searx-run"], port, env=environment):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def web(address):
    return client(SearXNG(base_url=address))


def test_results(web):
    found = web.search("green tea 绿茶", language="zh-CN", safe_search="strict")
    assert [(r.title, r.url, r.snippet) for r in found] == [(p["title"], p["url"], "green tea 绿茶") for p in PAGES[:5]]


def test_twenty_results_from_pages_of_ten(web):
    assert urls(web.search("tea", max_results=20)) == [each["url"] for each in PAGES[:20]]


def test_no_results(web):
    assert [attempt.outcome for attempt in web.search("coffee").attempts] == ["empty"]


def test_domains_are_enforced_though_its_engine_ignores_them(web):
    assert urls(web.search("tea", include_domains=["shop.example"])) == [each["url"] for each in PAGES[3:20:4]]


@pytest.mark.parametrize("word", ["!!g", "!pg", "?pg", ":fr", "<3"])
def test_command_words_reach_its_engine_as_text(web, word):
    assert word in web.search(f"{word} tea")[0].snippet
