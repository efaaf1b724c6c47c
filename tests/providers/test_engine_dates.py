"""The dates on results, and the dates that a search asks for."""

from datetime import UTC, datetime, timedelta

import pytest
from asking import NAMES, answering, client, every_engine, start
from standins import STAND_INS

from websearch_core.testing.loopback import Response

NOW = "Tue, 10 Nov 2026 18:00:00 GMT"  # already the 11th in Beijing


@pytest.mark.parametrize(
    ("written", "date"),
    [
        *(
            (written, "2024-06-04")
            for written in (
                *("2024-06-04", "2024-06-04T23:55:04.000Z", "2024-06-04T00:00:00.0000000", "2024-06-04 18:02:00"),
                *("2024-06-04T01:17:00+08:00", "Tue, 04 Jun 2024 17:00:00 GMT", "Jun 4, 2024", "June 4, 2024"),
                *("4 June 2024", "2024年6月4日", "2024/6/4", 1717500000),
            )
        ),
        *[("39 minutes ago", "2026-11-10"), ("an hour ago", "2026-11-10"), ("20 hours ago", "2026-11-09")],
        *[("1 day ago", "2026-11-09"), ("2 weeks ago", "2026-10-27"), ("Yesterday", "2026-11-09")],
        *[("4小时前", "2026-11-10"), ("刚刚", "2026-11-11"), ("昨天 08:00", "2026-11-10"), ("前天15:25", "2026-11-09")],
        *[("3天前", "2026-11-08"), ("1个月前", "2026-10-12"), ("11月2日", "2026-11-02"), ("12月25日", "2025-12-25")],
        *((written, "") for written in ("N/A", "", "2024-02-31", "0001-01-01T00:00:00", "soon", True, 12, ["2024"])),
    ],
)
def test_dates(serve, written, date):
    reply = Response({"organic": [{"link": "https://a.example/", "date": written}]}, headers={"Date": NOW})
    assert client(answering(serve, "serper", reply)).search("tea", max_results=1)[0].date == date


@pytest.mark.parametrize(
    ("snippet", "date", "rest"),
    [
        ("Aug 19, 2024 · Steep", "2024-08-19", "Steep"),
        ("6 days ago — Steep", "2026-11-04", "Steep"),
        ("2024年12月4日 — 泡茶", "2024-12-04", "泡茶"),
        ("Today - a good day for tea", "", "Today - a good day for tea"),
        ("May 5, 1821 was the day — he died", "", "May 5, 1821 was the day — he died"),
    ],
)
def test_a_date_is_taken_off_the_start_of_a_snippet(serve, snippet, date, rest):
    reply = Response({"results": [{"url": "https://a.example/", "content": snippet}]}, headers={"Date": NOW})
    found = client(answering(serve, "searxng", reply)).search("tea", max_results=1)
    assert (found[0].date, found[0].snippet) == (date, rest)


@pytest.mark.parametrize(("name", "field"), [("bing", "datePublished"), ("brave", "page_age")])
def test_a_crawl_time_is_not_a_date(serve, name, field):
    service, web = start(serve, name)
    service.spoil = lambda rows: [row | {field: None} for row in rows]
    assert web.search("tea")[0].date == ""


def test_a_wild_clock_on_the_server_costs_only_the_date(serve):
    rows = {"organic": [{"link": "https://a.example/", "date": "今天"}]}
    reply = Response(rows, headers={"Date": "Fri, 31 Dec 9999 23:00:00 GMT"})
    assert client(answering(serve, "serper", reply)).search("tea", max_results=1)[0].date == ""


@every_engine
@pytest.mark.parametrize(
    "asked",
    [{"since": "2026-01-05", "until": "2026-06-30"}, {"since": "2026-03-14"}, {"until": "2026-03-14"}],
    ids=["both", "since", "until"],
)
def test_since_and_until_reach_the_engine_as_the_same_days_or_leave_a_note(serve, name, asked):
    service, web = start(serve, name)
    found = web.search("tea", **asked)
    assert (len(found), service.refusals) == (5, [])
    today = datetime.now(UTC).date()
    for end, is_open in (("since", lambda day: day.year <= 1970), ("until", lambda day: day >= today)):
        understood = getattr(service.asked[0], end)
        sent = end in asked and end not in service.lacks
        assert str(understood) == asked[end] if sent else understood is None or is_open(understood)
        assert any(f"{end}=" in note for note in found.notes) == (end in asked and not sent)


@pytest.mark.parametrize("name", [name for name in NAMES if "date" in STAND_INS[name].shows])
def test_a_range_of_one_day_gives_that_day_alone(serve, name):
    service, web = start(serve, name)
    assert len(web.search("tea", since="2026-03-14", until="2026-03-14")) == 5
    assert [len(web.search("tea", since=day, until=day)) for day in ("2026-03-13", "2026-03-15")] == [0, 0]
    assert service.refusals == []


@every_engine
@pytest.mark.parametrize("asked", [{"until": "1950-01-01"}, {"since": "2999-01-01"}, {"until": "9999-12-31"}])
def test_far_dates_make_a_sound_request(serve, name, asked):
    service, web = start(serve, name)
    web.search("tea", **asked)
    assert (bool(service.asked), service.refusals) == (True, [])


@pytest.mark.parametrize("name", [name for name in NAMES if "since" not in STAND_INS[name].lacks])
def test_with_both_since_and_a_time_range_the_later_start_holds(serve, name):
    service, web = start(serve, name)
    today = datetime.now(UTC).date()
    for since, days in ((today - timedelta(days=300), 7), (today - timedelta(days=3), 3)):
        web.search("tea", since=since, time_range="week")
        assert (today - service.asked[-1].since).days == days
