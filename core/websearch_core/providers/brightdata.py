import re
from typing import Any
from urllib.parse import urlencode

from ..services import Call, Failure, Query, Reply
from ..services.sending import fields
from ..text.typed import number, unquote, variable
from .google import GoogleRelay, google_fields

_BLOCKS = ("captcha", "verifying", "expect_body", "expect_element", "no_ready_cookies")
_BARRED = Failure("rejected", "this query is barred after a recent failure; reword it, or use another engine")
_CODES = {
    **dict.fromkeys(_BLOCKS, Failure("blocked", retry_after=15)),
    "unexpected_q": Failure("rejected", "Google answered a different query; reword it, or use another engine"),
    "failed_query_rejected": _BARRED,
    "repeat_query_rejected": _BARRED,
    "client_10100": Failure("quota"),
    "client_10020": Failure("auth", "the account is suspended; check its status with the vendor"),
}


class BrightData(GoogleRelay):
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
    hit_paths = GoogleRelay.hit_paths | {"snippet": "description"}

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
        if code in _CODES:
            return _CODES[code]
        if status == 429 or code in ("sr_rate_limit", "bucket_rate_limit", "client_10110"):
            period = number(header("x-brd-rate-limit-period-ms"))
            return Failure("rate_limited", retry_after=period / 1000 if period else None)
        if status in (400, 422) and re.search(r"(?i)zone.{0,100}not found", reply.text[:300]):
            return Failure("misconfigured", "the zone does not exist in this account; check BRIGHTDATA_ZONE")
        failure = super().failure(Reply(status, reply.headers, b""))
        return failure or (Failure("unavailable") if code or header("x-brd-error") or header("x-brd-err-msg") else None)
