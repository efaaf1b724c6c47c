from collections.abc import Iterator
from urllib.parse import quote

from ..services import ALL_FILTERS, Call, Failure, Hit, Query, Reply, Wire
from ..services.sending import fields
from .google import GoogleRelay, google_fields


class Scrapeless(GoogleRelay):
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
