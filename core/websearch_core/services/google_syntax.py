"""Google's own URL fields, which the services that relay its result pages pass on."""

from typing import Any

from .messages import Reply
from .query import Query


def google_language(query: Query) -> str | None:
    return ("zh-tw" if query.traditional else "zh-cn") if query.lang == "zh" else query.lang


def google_period(query: Query) -> str | None:
    """The value of `tbs`. A custom range includes both of its days, and either may be left out."""
    if not query.has_dates:
        return query.time_range and f"qdr:{query.time_range[0]}"
    ends = {"cd_min": query.first_day, "cd_max": query.until}
    return ",".join(["cdr:1", *(f"{end}:{day.month}/{day.day}/{day.year}" for end, day in ends.items() if day)])


def may_go_on(reply: Reply, link: str) -> bool:
    """A short page need not be the last one, so only page links without a next `link` show the end."""
    return not reply.get("pagination") or bool(reply.get(f"pagination.{link}"))


def google_fields(query: Query) -> dict[str, Any]:
    return {
        "q": query.with_sites,
        "hl": google_language(query),
        "gl": query.region,
        "tbs": google_period(query),
        "tbm": query.topic and "nws",
        "safe": query.safe_search and ("active" if query.safe else "off"),
        "start": query.page * 10 or None,
    }
