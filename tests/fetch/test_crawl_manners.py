"""What a crawl asks of a site: robots.txt, its pace, and the policy on every hop."""

import time

import pytest
from fetching import Crowd, html, local, paths, redirect, site, text

from replies import status
from websearch_core import FetchError
from websearch_core.testing.loopback import Response


def flat(count, robots=""):
    pages = {f"/{n}": html(str(n)) for n in range(count)}
    return site({**pages, "/": html("home", *pages), "/robots.txt": text(robots)})


def test_robots_txt_rules_out_links_and_redirects(serve):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\n"
    rules += "User-agent: websearch-tools\nDisallow: /no/\nAllow: /no/but\nDisallow: /*.pdf$"
    pages = {"/": html("home", "no/a", "no/but", "x.pdf", "hop"), "/no/but": html("but"), "/hop": redirect("/no/b")}
    server = serve(site({**pages, "/robots.txt": text(rules)}))
    crawl = local(allow=f"{server.url}/*").crawl(server.url, sitemaps=False)
    assert [page.title for page in crawl] == ["home", "but"]
    assert sorted(paths(server)) == ["/", "/hop", "/no/but", "/robots.txt"]
    assert (list(crawl.skipped.values()), crawl.failures) == (["robots.txt disallows it"] * 3, {})
    with pytest.raises(FetchError, match=r"robots\.txt disallows"):
        list(local(user_agent="Mine/1.0").crawl(server.url))


def test_robots_txt_is_obeyed_when_allow_names_only_a_folder(serve):
    server = serve(site({"/robots.txt": text("User-agent: *\nDisallow: /d/a"), "/d/": html("home", "a")}))
    crawl = local(allow=f"{server.url}/d/*").crawl(f"{server.url}/d/")
    assert (len(list(crawl)), crawl.failures) == (1, {})
    assert paths(server) == ["/robots.txt", "/d/", "/d/sitemap.xml"]


def test_a_site_whose_robots_txt_is_down_is_not_crawled(serve):
    server = serve(status(500))
    with pytest.raises(FetchError, match=r"500.*robots\.txt"):
        list(local().crawl(server.url))
    assert paths(server) == ["/robots.txt"]


def test_the_crawl_delay_is_kept_and_costs_no_page(serve):
    times, respond = [], flat(8, "User-agent: *\nCrawl-delay: 0.25")
    server = serve(lambda request: times.append(time.monotonic()) or respond(request))
    assert len(list(local().crawl(server.url, sitemaps=False, timeout=1.5))) == 9
    assert times[-1] - times[0] >= 9 * 0.25


@pytest.mark.parametrize("rule", ["Crawl-delay: 600", "Request-rate: 1/10m"])
def test_a_wait_of_over_two_minutes_is_noted_and_its_pages_fail_unrequested(serve, rule):
    server = serve(flat(2, f"User-agent: mine\n{rule}"))
    crawl = local(user_agent="Mine/1.0").crawl(server.url, sitemaps=False)
    assert (len(list(crawl)), paths(server)) == (1, ["/robots.txt", "/"])
    assert [error.retryable for error in crawl.failures.values()] == [True, True]
    assert "600 s between requests" in crawl.notes[0]


def test_only_the_first_512_kb_of_robots_txt_count(serve):
    rules = f"User-agent: *\n#{'x' * 511 * 1024}\nDisallow: /0\n#{'x' * 1024}\nDisallow: /1"
    assert [page.title for page in local().crawl(serve(flat(2, rules)).url)] == ["home", "1"]


def test_a_few_requests_are_under_way(serve):
    crowd = Crowd(flat(20), 0.1)
    assert len(list(local().crawl(serve(crowd).url))) == 21
    assert 2 <= crowd.most <= 4


def test_it_slows_to_what_a_site_allows(serve):
    served, respond = [0.0], flat(15)

    def limited(request):
        if (now := time.monotonic()) - served[-1] < 0.03:
            return Response(status=429, headers={"retry-after": "0"})
        served.append(now)
        return respond(request)

    server = serve(limited)
    crawl = local().crawl(server.url)
    assert (len(list(crawl)), crawl.failures) == (16, {})
    assert len(server.requests) < 2 * len(served)


def test_no_hop_leaves_the_scope_or_the_policy(serve):
    other = serve(text("secret"))
    pages = {"/d/": html("home", "away", "hop", "admin", other.url), "/d/away": redirect(other.url)}
    server = serve(site({**pages, "/d/hop": redirect("/d/admin"), "/robots.txt": text(f"Sitemap: {other.url}/s.xml")}))
    crawl = local(deny="*/admin").crawl(f"{server.url}/d/")
    assert [page.title for page in crawl] == ["home"]
    assert [error.reason for error in crawl.failures.values()] == ["refused"] * 2
    assert sorted(crawl.skipped) == sorted([f"{server.url}/d/away", f"{other.url}/s.xml"])
    assert (other.requests, "/d/admin" in paths(server)) == ([], False)


def test_a_start_that_has_moved_is_followed_under_its_new_rules(serve):
    new = serve(flat(2, "User-agent: *\nDisallow: /1"))
    crawl = local().crawl(serve(site({"/": redirect(new.url + "/")})).url.replace("//", "//me:pw@"))
    assert [page.title for page in crawl] == ["home", "0"]
    assert new.url in crawl.notes[0]
    assert {request.headers["authorization"] for request in new.requests} == {None}


def test_the_starts_credentials_serve_the_whole_site(serve):
    respond = flat(2)
    server = serve(lambda request: respond(request) if request.headers["authorization"] else status(401))
    pages = list(local().crawl(server.url.replace("//", "//me:hunter2@")))
    assert (len(pages), "hunter2" in repr(pages)) == (3, False)
