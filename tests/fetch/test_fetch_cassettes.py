"""Requests that only improve a page are optional, so a cassette that lacks them still replays."""

import pytest
import vcr
import yaml
from fetching import failure, html, local, site, text

from websearch_core.testing import vcr_config
from websearch_core.testing.loopback import Response


@pytest.fixture
def cassette(tmp_path):
    def use(mode, keep=None):
        path = tmp_path / "cassette.yaml"
        if keep:
            saved = yaml.safe_load(path.read_text())
            path.write_text(yaml.safe_dump(saved | {"interactions": saved["interactions"][keep]}))
        return vcr.use_cassette(path, **vcr_config(record_mode=mode))

    return use


def test_a_refresh_replays_with_and_without_its_hop(serve, cassette):
    server = serve('<meta http-equiv="refresh" content="0; url=/v2/"><p>Redirecting...</p>', text("New"))
    for mode, keep, wanted in [("once", None, "New"), ("none", None, "New"), ("none", slice(1), "Redirecting...")]:
        with cassette(mode, keep):
            assert local().fetch(server.url).content == wanted
    assert len(server.requests) == 2


def test_a_retry_replays_with_and_without_its_second_request(serve, cassette):
    server = serve(Response(status=429, headers={"retry-after": "0"}), text("Here"))
    for mode in ("once", "none"):
        with cassette(mode):
            assert local().fetch(server.url).content == "Here"
    with cassette("none", slice(1)):
        assert "429" in str(failure(server.url))
    assert len(server.requests) == 2


def test_a_blob_replays_without_its_raw_file(serve, cassette):
    server = serve(site({"/o/r/-/blob/main/a.py": html("The page")}))
    with cassette("once"):
        local().fetch(f"{server.url}/o/r/-/blob/main/a.py")
    with cassette("none", slice(1, None)):
        page = local().fetch(f"{server.url}/o/r/-/blob/main/a.py")
    assert (page.title, page.notes) == ("The page", ())
