from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from ..services import Call, Failure, Filter, Hit, Provider, Query, Reply
from ..text.clean import strip_html
from ..text.scripts import script_language
from ..text.typed import unquote, variable
from ..version import USER_AGENT

_EDITIONS = {"nb": "no", "yue": "zh-yue"}  # those not named by their language's code
_BUSY = ("maxlag", "readonly", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_NAME_A_CONTACT = "it refuses clients that name no contact; set WEBSEARCH_CONTACT or contact= to an e-mail address"


class Wikipedia(Provider):
    """Wikipedia's search, in the edition of the query's language.

    Args:
        contact: An e-mail address or a URL, which Wikimedia asks of every program. By default `WEBSEARCH_CONTACT`.
    """

    name = "wikipedia"
    label = "Wikipedia"
    about = "encyclopedia articles, for facts and background on a topic"
    url = "https://wikipedia.org"
    path = "/w/api.php"
    named_only = True
    collection = True
    filters = frozenset({"language"})
    max_chars = 300
    usual_seconds = 0.6
    error_paths = ("error.code",)  # sent with HTTP 200
    error_words = {"ratelimited": Failure("rate_limited"), **dict.fromkeys(_BUSY, Failure("unavailable"))}

    def __init__(self, *args: Any, contact: str | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._contact = unquote(contact or "") or variable("WEBSEARCH_CONTACT")

    @property
    def _has_editions(self) -> bool:
        """Whether the address is Wikipedia's own. A gateway leads to one edition, whatever the language."""
        return self._address is not None and f".{self._address.host}".endswith(".wikipedia.org")

    def honours(self, name: Filter, query: Query) -> bool:
        return super().honours(name, query) and self._has_editions

    def build(self, query: Query) -> Call:
        url = self.endpoint(None)
        if self._has_editions:
            given = url.host.removesuffix("wikipedia.org").removeprefix("www.").partition(".")[0]
            language = query.lang or given or script_language(query.text) or "en"
            url = url.copy_with(scheme="https", host=f"{_EDITIONS.get(language, language)}.wikipedia.org")
        params = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srsearch": query.text,
            "srlimit": query.count,
            "srprop": "snippet|timestamp",
            "srenablerewrites": 1,
        }
        agent = f"{USER_AGENT} ({self._contact})" if self._contact else None
        return Call(url=url, params=params, headers={"User-Agent": agent})

    def parse(self, reply: Reply) -> Iterator[Hit]:
        host = reply.call.url.host if reply.call.url and self._has_editions else "en.wikipedia.org"
        for row in reply.rows("query.search", empty_if=("query", "batchcomplete")):
            hit = Hit.of(row, snippet="snippet", date="timestamp")
            hit.snippet = strip_html(hit.snippet) if isinstance(hit.snippet, str) else ""
            if isinstance(hit.title, str) and hit.title:
                name = quote(hit.title.replace(" ", "_"), safe="/:,()!*;@$", errors="replace")
                hit.url, hit.site_name = f"https://{host}/wiki/{name}", self.label
            if not hit.snippet.startswith("#REDIRECT"):
                yield hit

    def failure(self, reply: Reply) -> Failure | None:
        if reply.status == 403 and not self._contact:
            return Failure("blocked", _NAME_A_CONTACT)
        if reply.status == 429 and not self._contact:
            return Failure("rate_limited", "too many requests; set WEBSEARCH_CONTACT to be allowed more")
        if "incubator.wikimedia.org" in reply.headers.get("location", ""):
            return Failure("rejected", "there is no Wikipedia in this language; use another")
        return super().failure(reply) or (Failure("rejected") if reply.get("error.code") else None)
