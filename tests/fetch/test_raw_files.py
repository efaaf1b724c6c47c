"""GitHub and GitLab `blob` addresses."""

import pytest
from fetching import failure, html, local, paths, redirect, site, text

CODE = "".join(f"line_{n} = {n}\n" for n in range(1, 40))


@pytest.fixture
def forge(serve, dns):
    dns["github.com"] = dns["raw.githubusercontent.com"] = dns["git.example"] = ["127.0.0.1"]
    files = {"/o/r/main/src/a%20b.py": text(CODE), "/group/sub/r/-/raw/v1/a.py": text(CODE)}
    return serve(site({**files, "/o/r/blob/main/src": html("A folder")}))


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("github.com:{}/o/r/blob/main/src/a%20b.py?plain=1", "raw.githubusercontent.com"),
        ("git.example:{}/group/sub/r/-/blob/v1/a.py?ref_type=tags", "git.example"),
    ],
)
def test_a_blob_gives_the_raw_file_at_its_line(forge, address, host):
    url, pages = f"http://{address.format(forge.port)}", local()
    page = pages.fetch(url)
    assert (page.content, page.kind, page.url) == (CODE, "passthrough", url)
    assert pages.fetch(f"{url}#L10-L12").content.startswith("line_10 =")
    assert [request.headers["host"] for request in forge.requests] == [f"{host}:{forge.port}"]


@pytest.mark.parametrize(
    "policy", [{"deny": "github.com"}, {"deny": "*.githubusercontent.com"}, {"allow": "github.com:*"}]
)
def test_the_policy_covers_both_addresses(forge, policy):
    assert failure(f"http://github.com:{forge.port}/o/r/blob/main/src/a%20b.py", local(**policy)).reason == "refused"
    assert not forge.requests


def test_githubs_headers_stay_off_the_raw_host(forge):
    local(headers={"github.com": {"X-Who": "ann"}}).fetch(
        f"http://me:pw@github.com:{forge.port}/o/r/blob/main/src/a b.py"
    )
    assert (forge.requests[0].headers["x-who"], forge.requests[0].headers["authorization"]) == (None, None)


def test_with_no_raw_file_the_page_itself_is_read(forge):
    page = local().fetch(f"http://github.com:{forge.port}/o/r/blob/main/src")
    assert (page.title, "404" in page.notes[0]) == ("A folder", True)


def test_other_sites_blob_paths_are_left_alone(forge):
    local().fetch(f"{forge.url}/o/r/blob/main/src")
    assert paths(forge) == ["/o/r/blob/main/src"]


def test_a_sign_in_page_is_not_passed_off_as_the_file(serve):
    server = serve(lambda request: html("Sign in") if request.path == "/users/sign_in" else redirect("/users/sign_in"))
    assert local().fetch(f"{server.url}/o/r/-/blob/main/a.py").url == f"{server.url}/users/sign_in"
