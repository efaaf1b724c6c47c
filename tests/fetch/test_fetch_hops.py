"""Redirects and their like: each hop is checked, and nothing follows one that should not."""

from urllib.parse import quote

import pytest
from fetching import failure, local, redirect, site, text

from websearch_core.testing.loopback import Response


def test_every_hop_is_checked(serve):
    second = serve(text("secret"))
    first = serve(redirect(second.url), redirect(f"http://127.0.0.2:{second.port}/"), redirect("file:///etc/hostname"))
    assert failure(first.url, local(allow=[f"{first.url}/*"])).reason == "refused"
    assert [failure(first.url).reason for _ in range(2)] == ["refused"] * 2
    assert not second.requests


def test_at_most_ten_redirects(serve):
    server = serve(lambda request: redirect(f"/{int(request.path[1:]) - 1}") if request.path != "/0" else text("end"))
    assert local().fetch(f"{server.url}/10").url == f"{server.url}/0"
    assert "more than 10" in str(failure(f"{server.url}/11"))


def test_credentials_and_cookies_stay_with_their_origin(serve):
    other = serve(text("end"))
    home = serve(redirect("/next", **{"set-cookie": "id=7"}), redirect(other.url))
    page = local().fetch(home.url.replace("//", "//me:hunter2@"))
    assert (home.requests[1].headers["cookie"], home.requests[1].headers["authorization"][:5]) == ("id=7", "Basic")
    assert (other.requests[0].headers["cookie"], other.requests[0].headers["authorization"]) == (None, None)
    assert "hunter2" not in repr(page)


def test_a_cookie_lasts_for_one_download(serve):
    server, pages = serve(text("a", **{"set-cookie": "id=7"})), local()
    for path in "ab":
        pages.fetch(f"{server.url}/{path}")
    assert [request.headers["cookie"] for request in server.requests] == [None, None]


def test_a_cookie_need_not_be_ascii(serve):
    server = serve(redirect("/next", **{"set-cookie": "city=Zürich; Path=/"}), text("end"))
    assert local().fetch(server.url).content == "end"
    assert server.requests[1].headers["cookie"] == "city=Zürich"


def stub(to, **headers):
    return Response(f'<meta http-equiv="refresh" content="0; url={to}"><p>Redirecting...</p>', headers=headers)


def test_a_meta_refresh_is_a_hop(serve):
    server = serve(site({"/": stub("/v2/", **{"set-cookie": "id=7"}), "/v2/": text("The manual")}))
    page = local().fetch(server.url)
    assert (page.url, page.content) == (f"{server.url}/v2/", "The manual")
    assert server.requests[1].headers["cookie"] == "id=7"


def test_a_meta_refresh_is_guarded_and_counted(serve):
    second = serve(text("secret"))
    first = serve(stub(second.url))
    assert failure(first.url, local(allow=f"{first.url}/*")).reason == "refused"
    assert not second.requests
    endless = serve(lambda request: stub(f"{request.path}x"))
    assert "more than 10" in str(failure(endless.url))
    assert len(endless.requests) == 11


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_raw_location_goes_back_in_its_own_bytes(serve, encoding):
    server = serve(redirect("/潮汐 表.html".encode(encoding).decode("latin-1")), text("end"))
    assert local().fetch(server.url).content == "end"
    assert server.requests[1].path == quote("/潮汐 表.html", encoding=encoding)
