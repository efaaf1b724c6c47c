"""The address and URL policy. A stand-in for the last step before a socket opens shows what would be connected to."""

import ipaddress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from websearch_core import FetchError, WebFetch

PUBLIC = "93.184.216.34"


@pytest.fixture(autouse=True)
def dialled(monkeypatch):
    """No connection is opened in this file."""
    addresses = []

    async def start_connection(answers, **_):
        addresses.extend(answer[4][0] for answer in answers)
        raise ConnectionRefusedError

    monkeypatch.setattr("aiohappyeyeballs.start_connection", start_connection)
    return addresses


def failure(url, **policy):
    with pytest.raises(FetchError) as error:
        WebFetch(**policy).fetch(url)
    return error.value


NOT_PUBLIC = """
0.0.0.0 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 169.254.169.254 168.63.129.16 172.16.0.1 192.0.0.192 192.0.2.1
192.88.99.1 192.168.1.1 198.18.0.9 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
::ffff:10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 5f00::1
fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_alone_or_among_answers(address, dns, dialled):
    dns["site.example"] = [PUBLIC, address]
    assert failure("http://site.example/").reason == "refused"
    assert failure(f"http://[{address}]/" if ":" in address else f"http://{address}/").reason == "refused"
    assert not dialled


@pytest.mark.parametrize(
    "url",
    [
        *(
            f"http://{host}/"
            for host in (
                "2130706433",
                "0x7f.1",
                "127.1",
                "0177.0.0.1",
                "127.0.0.1.",
                "0",
                "127。0。0。1",
                "%31%32%37.0.0.1",
            )
        ),
        *(
            "http://LocalHost./",
            "http://a.localhost/",
            "http://site.example@127.0.0.1/",
            "http://[::1%25lo]/",
            "localhost:8000",
        ),
        *(
            "file:///etc/hostname",
            "ftp://site.example/",
            "data:text/html,x",
            "javascript:x",
            "http://",
            "http://a:99999/",
            "",
        ),
    ],
)
def test_no_spelling_gets_through(url, dialled):
    assert failure(url).reason in ("refused", "invalid")
    assert not dialled


@given(st.ip_addresses())
def test_whatever_is_connected_to_is_global(dns, dialled, address):
    dns["site.example"] = [str(address)]
    failure("http://site.example/")
    assert all(ipaddress.ip_address(each).is_global for each in dialled)


@given(st.text(max_size=20) | st.text("htp:/.[]@%#?\\01x-ß。 ", max_size=20).map("http://{}".format))
def test_any_text_gives_a_fetch_error(text):
    assert str(failure(text)).encode()


def test_the_checked_answer_is_the_one_connected_to(dns, dialled):
    answers = iter([[PUBLIC, "2606:2800::1"], ["127.0.0.1"]])
    dns["rebind.example"] = lambda: next(answers)
    assert failure("http://rebind.example/").reason == "network"
    assert dialled == [PUBLIC, "2606:2800::1"]


def test_allow_networks_admits_the_named_range_alone(dns, dialled):
    policy = {"allow_networks": ["10.1.0.0/16", "64:ff9b::/96"]}
    for host, reason in [
        ("10.1.2.3", "network"),
        ("10.2.0.1", "refused"),
        ("[64:ff9b::a02:1]", "refused"),
        (f"[64:ff9b::{PUBLIC}]", "network"),
    ]:
        assert failure(f"http://{host}/", **policy).reason == reason
    with pytest.raises(ValueError, match="allow_networks takes ranges"):
        WebFetch(allow_networks=["intranet"])


def test_a_fake_ip_resolver_is_named_with_its_setting(dns):
    dns["docs.example"] = ["198.18.0.9"]
    assert 'allow_networks=["198.18.0.0/15"]' in str(failure("docs.example"))
    assert failure("docs.example", allow_networks=["198.18.0.0/15"]).reason == "network"


@pytest.mark.parametrize(
    ("policy", "passes", "refused"),
    [
        (
            {"allow": "https://docs.example/*"},
            ["docs.example", "HTTPS://Docs.Example.:443/a?b"],
            [
                "http://docs.example/",
                "docs.example.evil.example",
                "docs.example:8443",
                "https://docs.example@evil.example/",
            ],
        ),
        (
            {"allow": ["*.docs.example"]},
            ["a.docs.example/x"],
            ["evil.example/.docs.example", "evil.example?.docs.example"],
        ),
        ({"allow": ["https://a.example/pub/*"]}, ["a.example/pub/x"], ["a.example/pub/../x", "a.example/pub/%2e%2e/x"]),
        (
            {"deny": ["https://a.example/admin*", "*.pdf"]},
            ["a.example/x"],
            ["http://A.example.:81//%61dmin", "b.example/c.PDF?d"],
        ),
        ({"deny": ["*.例子.中国", "*.bücher.example"]}, ["a.example"], ["www.例子.中国", "www.xn--bcher-kva.example"]),
        ({"deny": ["a.example/my%20docs/*"]}, ["a.example/my"], ["a.example/my%20docs/a", "a.example/my docs/a"]),
        ({"deny": ["*/admin/*"]}, ["a.example/x"], ["a.example/admin/..%2fx", "a.example/admin;a/x"]),
        ({"allow": ["a.example/pub/*"]}, ["a.example/pub/x;y"], ["a.example/no/..%2fpub/x", "a.example/pub/..;/x"]),
        ({"deny": ["http://*"]}, ["a.example"], ["http://a.example"]),
    ],
)
def test_globs(policy, passes, refused):
    assert [failure(url, **policy).reason for url in passes] == ["network"] * len(passes)
    assert [failure(url, **policy).reason for url in refused] == ["refused"] * len(refused)
