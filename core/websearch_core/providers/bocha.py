from ..services import DATES, DOMAINS, Call, Failure, Provider, Query, Reply
from ..text.typed import number


class Bocha(Provider):
    """Bocha (博查), a Chinese search API."""

    name = "bocha"
    label = "Bocha"
    url = "https://api.bochaai.com"
    path = "/v1/web-search"
    other_hosts = ("api.bocha.cn",)
    key_variables = ("BOCHA_API_KEY",)
    statuses = {403: "quota"}
    filters = DOMAINS | {"time_range", *DATES}
    chinese = True
    usual_seconds = 1.0
    date_fields = ("freshness",)
    request_id_paths = ("log_id",)
    row_paths = ("data.webPages.value", "webPages.value")
    empty_if = ("data", "queryContext")
    hit_paths = {"title": "name", "snippet": "summary snippet", "site_name": "siteName"}
    hit_paths["date"] = "datePublished dateLastCrawled"  # here, unlike at Bing, both hold the time of publication

    def build(self, query: Query) -> Call:
        recent = f"one{query.time_range.title()}" if query.time_range else "noLimit"
        return Call(
            json={
                "query": query.text,
                "count": query.count,
                "freshness": "{}..{}".format(*query.closed_range) if query.has_dates else recent,
                "include": "|".join(query.include_domains) or None,
                "exclude": "|".join(query.exclude_domains) or None,
                "summary": True,
            }
        )

    def failure(self, reply: Reply) -> Failure | None:
        if "api key is missing" in str(reply.get("message")).lower():
            return Failure("auth")
        status = int(number(reply.get("code")) or 200) if reply.status == 200 else reply.status
        return super().failure(Reply(status, reply.headers, b""))
