"""`FakeEngine` and `Sandbox`."""

import pytest

from replies import fake, outcomes, rows
from websearch_core import WebSearch
from websearch_core.testing import FakeEngine


def test_a_fake_engine_can_have_rows_for_each_query():
    web = WebSearch([FakeEngine({"tea": rows("a", "b"), "coffee": rows("c")})])
    assert [len(web.search(query)) for query in ("tea", "coffee", "cocoa")] == [2, 1, 0]


def test_a_misspelt_failure_is_refused(sandbox):
    with pytest.raises(ValueError, match="rate_limited"):
        WebSearch([fake("a", fail="ratelimit"), fake("b")]).search("tea")
    with pytest.raises(ValueError, match="rate_limited"):
        sandbox.engine(fault="ratelimit")


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        *((name, name) for name in ("rate_limited", "unavailable", "blocked", "auth", "quota", "empty")),
        ("junk", "bad_reply"),
        ("slow", "timeout"),
        ("silent", "timeout"),
    ],
)
def test_each_fault_of_the_sandbox_can_be_set_and_cleared(sandbox, fault, outcome):
    engine = sandbox.engine("a", fault=fault)
    assert outcomes(WebSearch([engine, fake("b")]).search("green tea")) == [("a", outcome), ("b", "ok")]
    sandbox.set_fault("a", None)
    assert WebSearch([engine]).search("green tea")[0].title == "How to brew green tea"
