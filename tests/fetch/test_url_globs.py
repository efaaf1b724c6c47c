"""`allow` and `deny` as people write them. No name resolves, so a URL that passes fails as `network`."""

import pytest
from fetching import failure

from websearch_core import WebFetch


@pytest.mark.parametrize(
    ("policy", "passes", "refused"),
    [
        ({"deny": "a.example"}, ["nota.example", "a.example.org"], ["a.example", "www.a.example/x", "b.c.a.example"]),
        ({"deny": "www.a.example"}, ["docs.a.example"], ["a.example/x", "www.a.example"]),
        ({"deny": ' ".A.example" '}, ["b.example"], ["a.example", "www.a.example"]),
        (
            {"deny": "https://a.example/"},
            ["b.example/page"],
            ["a.example", "a.example/page", "http://www.a.example/?q"],
        ),
        (
            {"deny": "a.example/in"},
            ["a.example/index", "a.example"],
            ["a.example/in", "a.example/in/x", "a.example/in?q"],
        ),
        ({"deny": "a.example,b.example"}, ["c.example"], ["a.example", "b.example"]),
        ({"deny": ["a.example b.example，c.example;"]}, ["d.example"], ["a.example", "b.example", "c.example"]),
        (
            {"deny": "a.example/x,https://b.example/, */in/*"},
            ["a.example"],
            ["a.example/x", "b.example/y", "c.example/in/"],
        ),
        ({"deny": "a.example/x,y.html"}, ["a.example/z"], ["a.example/x,y.html"]),
        ({"allow": "a.example, b.example"}, ["a.example/x", "b.example"], ["c.example", "www.a.example"]),
        ({"allow": "a.example/x,*"}, ["a.example/x,y"], ["b.example", "a.example/x"]),
        ({"allow": "https://a.example/"}, ["a.example"], ["a.example/x", "http://a.example/"]),
        ({"allow": "a.example/in"}, ["a.example/in"], ["a.example/in/x", "a.example", "www.a.example/in"]),
        ({"allow": "A.example/v?/*"}, ["a.example/V1/x"], ["a.example/v10/x", "www.a.example/v1/x"]),
        ({"deny": "a.example/docs/*"}, ["a.example/x"], ["a.example/docs/x", "b.a.example:8443/docs/x"]),
        ({"deny": '["*/in/*","a.example"]'}, ["b.example"], ["a.example", "b.example/in/x"]),
        ({"deny": "[a.example, b.example]"}, ["c.example"], ["a.example", "b.example"]),
        ({"allow": "['a.example/x,y']"}, ["a.example/x,y"], ["a.example/x"]),
        ({"allow": ","}, [], ["a.example"]),
    ],
)
def test_globs_mean_what_their_writer_meant(policy, passes, refused):
    pages = WebFetch(**policy)
    assert [failure(url, pages).reason for url in passes] == ["network"] * len(passes)
    assert [failure(url, pages).reason for url in refused] == ["refused"] * len(refused)
