"""Stand-ins for the engines that search one collection: Wikipedia and arXiv."""

import re
from html import escape
from urllib.parse import quote

from websearch_core.testing.loopback import Response

from .service import UPSELL, Asked, StandIn, day_range, digits, failures, page, require

_ATOM = {"Content-Type": "application/atom+xml"}


class Wikipedia(StandIn):
    name = "wikipedia"
    method, paths, auth = "GET", ("/w/api.php",), None
    # Its language is its host's name, which a stand-in on loopback does not have.
    lacks = "time_range since until include_domains exclude_domains language region topic safe_search"
    has_links = False
    rules = {
        "!action": "query",
        "!list": "search",
        "!format": "json",
        "!srsearch": ".{1,300}",
        "srlimit": digits(1, 500),
        "srprop": r"(snippet|timestamp|sectiontitle|\|)+",
        "srenablerewrites": "1",
    }
    failures = failures(
        lambda code=None: {"error": {"code": code, "info": UPSELL}} if code else f"Respect our robot policy. {UPSELL}",
        no_contact=("blocked", 403),
        rate=("rate_limited", 429, {"Retry-After": "11"}),
        bad_request=("rejected", 200, "cirrussearch-query-too-long"),
        busy=("unavailable", 200, "cirrussearch-too-busy-error"),
        rate_200=("rate_limited", 200, "ratelimited"),
    )
    site = "Wikipedia"

    def __init__(self):
        super().__init__()
        self.index = [page(n, url=f"https://en.wikipedia.org/wiki/{quote(f'Tea_&_茶_{n}')}") for n in range(40)]

    def read(self, fields, request):
        return Asked(fields["srsearch"], int(fields.get("srlimit", 10)))

    def row(self, page, asked):
        snippet = f'<span class="searchmatch">{escape(page["snippet"])}</span>'
        return {"ns": 0, "title": page["title"], "snippet": snippet, "timestamp": f"{page['date']}T03:04:05Z"}

    def wrap(self, rows, asked):
        return {"batchcomplete": "", "query": {"searchinfo": {"totalhits": len(rows)}, "search": rows}}


def feed(*entries, total=None):
    count = f"<os:totalResults>{len(entries) if total is None else total}</os:totalResults>"
    spaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:os="http://a9.com/-/spec/opensearch/1.1/"'
    return f"<?xml version='1.0' encoding='UTF-8'?><feed {spaces}><title>Query</title>{count}{''.join(entries)}</feed>"


_ERROR = feed(f"<entry><id>https://arxiv.org/api/errors#q</id><title>Error</title><summary>{UPSELL}</summary></entry>")


class Arxiv(StandIn):
    name = "arxiv"
    method, paths, auth = "GET", ("/api/query",), None
    lacks = "include_domains exclude_domains language region topic safe_search"
    rules = {"!search_query": ".+", "max_results": digits(1, 2000), "sortBy": "relevance", "sortOrder": "descending"}
    failures = failures(
        lambda text: text,
        bad_request=("rejected", 400, _ERROR, _ATOM),
        bad_request_200=("rejected", 200, _ERROR, _ATOM),
        rate=("rate_limited", 429, f"Rate exceeded. {UPSELL}"),
        missing_page=("unavailable", 200, feed(total=120), _ATOM),
        cut_short=("bad_reply", 200, feed("<entry></entry>")[:-4], _ATOM),
    )
    site = "arXiv"

    @classmethod
    def provider(cls, base_url, **options):
        return super().provider(base_url, **{"rate_limit": 1000, **options})

    def read(self, fields, request):
        dated = re.fullmatch(r"\((.*)\) AND submittedDate:\[(\d{8})0000 TO (\d{8})2359\]", fields["search_query"])
        text, *days = dated.groups() if dated else (fields["search_query"], None, None)
        bare = re.sub(r'"[^"]*"', "x", text)
        require('"' not in bare and bare.count("(") == bare.count(")"), "an open quote or bracket")
        require(set(re.findall(r"(\w*):", bare)) <= {"ti", "au", "abs", "cat", "all"}, "an unknown field")
        require(not re.search(r"^(AND|OR)\b|\b(AND|OR)( AND\b| OR\b|$)", bare), "an operator with nothing to join")
        return Asked(text, int(fields.get("max_results", 10)), **day_range(*days, "%Y%m%d"))

    def row(self, page, asked):
        return (
            f"<entry><id>http://arxiv.org/abs/1</id><title>{escape(page['title'])}</title>"
            '<link href="https://arxiv.org/pdf/1" rel="related" title="pdf"/>'
            f'<link href="{escape(page["url"])}" rel="alternate"/><summary>{escape(page["snippet"])}</summary>'
            f"<updated>2026-12-01T00:00:00Z</updated><published>{page['date']}T15:05:19Z</published></entry>"
        )

    def wrap(self, rows, asked):
        return Response(feed(*rows), headers=_ATOM)
