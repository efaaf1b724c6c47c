"""Each engine's cassette replays with no server. What it must give is stored in the file, so a live one works too."""

import functools
import socket
from datetime import datetime, timedelta

import pytest
import vcr
import yaml
from asking import NAMES, every_engine, start
from record_cassettes import FOLDER, KINDS, outcome_of, record_stand_in
from standins import KEY, STAND_INS

from websearch_core.services import query
from websearch_core.testing import vcr_config


class Later(datetime):
    @classmethod
    def now(cls, tz=None):
        return super().now(tz) + timedelta(days=500)


def replay(name, path, monkeypatch):
    """The outcomes, once each search has given what it gave when it was recorded."""
    monkeypatch.setattr(query, "datetime", Later)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a replay opened a connection"))
    about = yaml.safe_load(path.read_text(encoding="utf-8"))["about"]
    assert about["recorded_against"]
    provider = KINDS[name]("any-other-key" if KINDS[name].key_variables else None, **about["settings"])
    with vcr.use_cassette(str(path), **vcr_config(record_mode="none")) as cassette:
        given = [outcome_of(provider, step["search"]) for step in about["searches"]]
    assert given == [step["gives"] for step in about["searches"]]
    assert cassette.all_played
    return [each["outcome"] for each in given]


@every_engine
def test_the_cassette_replays_on_a_later_date(monkeypatch, name):
    assert replay(name, FOLDER / f"{name}.yaml", monkeypatch)[0] == "ok"


@every_engine
def test_a_new_recording_is_labelled_holds_no_key_and_replays(tmp_path, monkeypatch, name):
    path = tmp_path / "new.yaml"
    assert record_stand_in(name, path) == "recorded"
    text = path.read_text(encoding="utf-8")
    assert ("not the real service" in text, KEY[-16:] in text) == (True, False)
    assert [outcome == "ok" for outcome in replay(name, path, monkeypatch)] == [True, True, False]


@pytest.mark.parametrize("time_range", [None, "week"])
@pytest.mark.parametrize("name", [name for name in NAMES if "since" not in STAND_INS[name].lacks])
def test_an_open_date_range_replays_later_and_another_range_misses(serve, tmp_path, monkeypatch, name, time_range):
    (service, web), path = start(serve, name), str(tmp_path / "dates.yaml")
    search = functools.partial(web.search, time_range=time_range)
    with vcr.use_cassette(path, **vcr_config(record_mode="all")):
        recorded = search("tea", since="2026-01-01").results
    monkeypatch.setattr(query, "datetime", Later)
    with vcr.use_cassette(path, **vcr_config(record_mode="none")):
        for words, since in (("tea", "2026-02-01"), ("coffee", "2026-01-01")):
            with pytest.raises(vcr.errors.CannotOverwriteExistingCassetteException):
                search(words, since=since)
        assert search("tea", since="2026-01-01").results == recorded
    assert len(service.asked) == 1
