"""What the manual promises to the author of an engine."""

import sys

import pytest
from asking import client, error_of

from replies import rows
from websearch_core import WebSearch
from websearch_core.providers import Call, Hit, Provider
from websearch_core.testing.loopback import Response


class Wiki(Provider):
    name = "wiki"
    filters = frozenset({"since", "until"})

    def build(self, query):
        return Call(params={"count": query.count, "page": query.page, "from": query.since_date, "to": query.until_date})

    def parse(self, reply):
        return map(Hit.of, reply.rows("pages"))


def wiki(server, **attributes):
    return client(type("Wiki", (Wiki,), attributes)(base_url=server.url))


def test_both_days_arrive_as_text_and_none_is_left_out(serve):
    server = serve({"pages": rows("a")})
    wiki(server).search("tea", until="2026-02")
    assert server.requests[0].query == {"count": "5", "page": "0", "to": "2026-02-28"}


def test_an_engine_is_never_asked_for_more_than_its_max_count(serve):
    server = serve({"pages": rows("a")})
    web = wiki(server, max_count=3)
    assert web.search("tea", max_results=8).notes == ["wiki gives at most about 3 results."]
    assert web.search("tea", max_results=2, exclude_domains="b.example").notes == []
    assert [request.query["count"] for request in server.requests] == ["3", "3"]


def test_paging_stops_after_four_pages(serve):
    server = serve(lambda request: {"pages": rows(f"page{request.query['page']}")})
    assert len(wiki(server, page_size=1).search("tea", max_results=20)) == len(server.requests) == 4


def test_the_usual_header_gives_the_request_id(serve):
    server = serve(Response({"pages": rows("a")}, headers={"X-Request-Id": "req-9"}))
    assert wiki(server).search("tea").attempts[0].request_id == "req-9"


def test_statuses_and_advice_name_and_explain_a_failure(serve):
    web = wiki(serve(Response("", 418)), statuses={418: "quota"}, advice={"quota": "ask the librarian"})
    assert "wiki (quota): HTTP 418: ask the librarian" in str(error_of(web))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a plug-in whose class has this body."""

    def install(body):
        source = f"from websearch_core.providers import Provider\nclass Engine(Provider):\n    {body}\n"
        (tmp_path / "plugged.py").write_text(source)
        (folder := tmp_path / "plugged-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: plugged\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text("[websearch_tools.engines]\nplugged = plugged:Engine\n")
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    sys.modules.pop("plugged", None)


def test_a_plug_in_that_lacks_a_package_when_it_is_made_is_logged_and_left_out(install, caplog):
    install("name = 'lazy'\n    def __init__(self): import not_installed")
    assert "lazy" not in WebSearch().list_engines()
    assert "The engine plug-in lazy could not be loaded" in caplog.text


def test_a_plug_in_with_a_name_that_no_call_could_give_is_refused(install):
    install("name = 'My Wiki'")
    with pytest.raises(ValueError, match="lower-case"):
        WebSearch()
