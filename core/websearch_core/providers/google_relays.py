"""The services that pass on Google's result pages."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, urlencode

import httpx

from ..services import ALL_FILTERS, Call, Failure, Hit, Provider, Query, Reply, Wire
from ..services.sending import fields
from ..text.typed import number, unquote, variable
from .google import google_fields

_SERPAPI_EMPTY = "hasn't returned any results"
_BLOCKS = ("captcha", "verifying", "expect_body", "expect_element", "no_ready_cookies")
_BARRED = Failure("rejected", "this query is barred after a recent failure; reword it, or use another engine")
_BRIGHT_DATA_CODES = {
    **dict.fromkeys(_BLOCKS, Failure("blocked", retry_after=15)),
    "unexpected_q": Failure("rejected", "Google answered a different query; reword it, or use another engine"),
    "failed_query_rejected": _BARRED,
    "repeat_query_rejected": _BARRED,
    "client_10100": Failure("quota"),
    "client_10020": Failure("auth", "the account is suspended; check its status with the vendor"),
}


class _Relay(Provider):
    """What they have in common."""

    filters = ALL_FILTERS
    operators = True
    page_size = 10
    dated_snippets = True
    date_fields: tuple[str, ...] = ("tbs",)
    hit_paths = {"url": "link", "snippet": "snippet", "date": "date", "site_name": "source"}

    def next_page(self, reply: Reply) -> bool:
        """A short page need not be the last one, so only page links without a next one show the end."""
        return not reply.get("pagination") or bool(reply.get("pagination.next", "pagination.next_page_start"))


class Serper(_Relay):
    """Serper, which relays Google's results."""

    name = "serper"
    label = "Serper"
    url = "https://google.serper.dev"
    path = "/search"
    key_variables = ("SERPER_API_KEY",)
    auth = ("X-API-KEY", "{}")
    filters = ALL_FILTERS - {"safe_search"}
    usual_seconds = 1.2
    credits_paths = ("credits",)
    options = {"location": str, "autocorrect": bool}
    dated_snippets = False
    row_paths = ("organic", "news")
    error_paths = ("message",)  # there is no error code
    error_words = {
        "not enough credits": Failure("quota"),
        "pattern not allowed": Failure(
            "rejected", "this account takes no quotes, operators or domain filters; use plain words"
        ),
    }

    def build(self, query: Query) -> Call:
        google = google_fields(query)
        body = {name: google[name] for name in ("q", "hl", "gl", "tbs")}
        return Call(path="/news" if query.topic else None, json={**body, "num": 10, "page": query.page + 1})


class SerpApi(_Relay):
    """SerpApi, which relays Google's results. It is not the same company as Serper."""

    name = "serpapi"
    label = "SerpApi"
    url = "https://serpapi.com"
    path = "/search"
    key_variables = ("SERPAPI_API_KEY", "SERPAPI_KEY")
    auth = ("?api_key", "{}")
    usual_seconds = 2.5
    request_id_paths = ("search_metadata.id",)
    options = {"location": str, "google_domain": str}
    row_paths = ("organic_results", "news_results")
    empty_if = ("search_information",)
    hit_paths = _Relay.hit_paths | {"date": "iso_date date", "site_name": "source.name source"}
    error_paths = ("error",)  # there is no error code
    error_words = {"run out of searches": Failure("quota"), "are exhausted": Failure("quota")}

    def endpoint(self, path: str | None) -> httpx.URL:
        if self.address.path.endswith("/search.json"):  # the same endpoint, by the name in the vendor's examples
            return self.address.copy_with(userinfo=b"")
        return super().endpoint(path)

    def build(self, query: Query) -> Call:
        return Call(params={"engine": "google", **google_fields(query)})

    def parse(self, reply: Reply) -> Iterable[Hit]:
        return () if _SERPAPI_EMPTY in str(reply.get("error")) else super().parse(reply)

    def next_page(self, reply: Reply) -> bool:
        return bool(reply.get("serpapi_pagination.next"))

    def failure(self, reply: Reply) -> Failure | None:
        said = str(reply.get("error") or "")
        return super().failure(reply) or (Failure("unavailable") if said and _SERPAPI_EMPTY not in said else None)


class Scrapeless(_Relay):
    """Scrapeless, which relays Google's results, at once or as a task to poll."""

    name = "scrapeless"
    label = "Scrapeless"
    url = "https://api.scrapeless.com"
    path = "/api/v1/scraper/request"
    key_variables = ("SCRAPELESS_API_KEY", "SCRAPELESS_KEY")
    auth = ("x-api-token", "{}")
    filters = ALL_FILTERS - {"topic"}  # it accepts a news search, but the form of that reply is not known
    usual_seconds = 3.0
    request_id_paths = ("taskId", "traceId")
    options = {"location": str, "google_domain": str}

    def build(self, query: Query) -> Call:
        task = {"actor": "scraper.google.search", "input": fields(google_fields(query), query.extra)}
        return Call(json=task, has_extra=True)

    async def exchange(self, query: Query, wire: Wire) -> Reply:
        reply = await wire.send(self.build(query))
        task = reply.get("taskId")
        while reply.status == 201 and isinstance(task, str):  # the attempt's deadline bounds the wait
            path = f"/api/v1/scraper/result/{quote(task[:200], safe='', errors='replace')}"
            reply = await wire.send(Call(path=path, has_extra=True), wait=1)
        return reply

    def parse(self, reply: Reply) -> Iterator[Hit]:
        for row in reply.rows("organic_results", empty_if=("search_information", "metadata")):
            hit = Hit.of(row, **self.hit_paths)
            hit.site_name = hit.site_name.partition("·")[0] if isinstance(hit.site_name, str) else None
            yield hit

    def failure(self, reply: Reply) -> Failure | None:
        if reply.get("organic_results", "search_information", "metadata", "taskId"):
            return super().failure(reply)
        message = str(reply.get("message", "error", "msg")).lower()  # its statuses are not documented
        if "insufficient" in message:
            return Failure("quota")
        if "invalid access token" in message:
            return Failure("auth")
        if reply.get("code") == 20500 or (reply.status == 200 and reply.get("code")):
            return Failure("unavailable")
        if reply.status == 500:  # the vendor advises waiting a minute
            return Failure("unavailable", retry_after=60)
        return super().failure(reply)


class BrightData(_Relay):
    """Bright Data's SERP API, which relays Google's results.

    Args:
        zone: The name of a SERP zone in the account. By default `BRIGHTDATA_ZONE`.
    """

    name = "brightdata"
    label = "Bright Data"
    url = "https://api.brightdata.com"
    path = "/request"
    key_variables = ("BRIGHTDATA_API_KEY", "BRIGHTDATA_API_TOKEN", "BRIGHT_DATA_API_KEY")
    other_variables = ("BRIGHTDATA_ZONE", "BRIGHTDATA_SERP_ZONE")
    usual_seconds = 5.0
    request_id_paths = ("input.request_id",)
    row_paths = ("organic", "news")
    empty_if = ("general",)
    hit_paths = _Relay.hit_paths | {"snippet": "description"}

    def __init__(self, *args: Any, zone: str | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.zone = unquote(zone or "") or variable(*self.other_variables)

    @property
    def problem(self) -> str:
        return super().problem or ("" if self.zone else "set BRIGHTDATA_ZONE to the name of a SERP zone")

    def build(self, query: Query) -> Call:
        return Call(json={"zone": self.zone, "url": self._google_url(query), "format": "raw"}, has_extra=True)

    def _google_url(self, query: Query, **replaced: str) -> str:
        google = google_fields(query) | replaced
        google |= {"hl": google["hl"] or "en", "gl": google["gl"] or "us", "brd_json": 1}  # without them, a CAPTCHA
        return f"https://www.google.com/search?{urlencode(fields(google, query.extra))}"

    def steady_values(self, query: Query) -> dict[str, str]:
        # With a date, `time_range` becomes a day inside the URL, all else of which a cassette must still match.
        if not (query.time_range and query.has_dates):
            return {}
        return {"url": self._google_url(query, tbs=f"<{query.period_name}>")}

    def failure(self, reply: Reply) -> Failure | None:
        header = reply.headers.get  # most failures come with HTTP 200, and are named only in headers
        code = header("x-brd-error-code") or header("x-brd-err-code")
        status = int(number(header("x-brd-status-code")) or reply.status)
        if code in _BRIGHT_DATA_CODES:
            return _BRIGHT_DATA_CODES[code]
        if status == 429 or code in ("sr_rate_limit", "bucket_rate_limit", "client_10110"):
            period = number(header("x-brd-rate-limit-period-ms"))
            return Failure("rate_limited", retry_after=period / 1000 if period else None)
        if status in (400, 422) and re.search(r"(?i)zone.{0,100}not found", reply.text[:300]):
            return Failure("misconfigured", "the zone does not exist in this account; check BRIGHTDATA_ZONE")
        failure = super().failure(Reply(status, reply.headers, b""))
        return failure or (Failure("unavailable") if code or header("x-brd-error") or header("x-brd-err-msg") else None)
