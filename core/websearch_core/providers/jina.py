import re
from collections.abc import Iterator

from ..services import Call, Failure, Filter, Hit, Provider, Query, Reply
from ..text.typed import dig, number
from .google import google_language

# It takes only Google's codes, some of which are older than today's standard.
_OLD_CODES = {"he": "iw", "nb": "no", "fil": "tl", "jv": "jw"}
_LANGUAGES = """
ach af ak am ar az be bem bg bh bn br bs ca chr ckb co crs cs cy da de ee el en eo es et eu fa fi fo fr fy ga gaa gd gl
gn gu ha haw hi hr ht hu hy ia id ig is it iw ja jw ka kg kk km kn ko kri ku ky la lg ln lo loz lt lua lv mfe mg mi mk
ml mn mo mr ms mt ne nl nn no nso ny nyn oc om or pa pcm pl ps pt qu rm rn ro ru rw sd sh si sk sl sn so sq sr st su sv
sw ta te tg th ti tk tl tn to tr tt tum tw ug uk ur uz vi wo xh yi yo zh-cn zh-tw zu
"""


def _language(query: Query) -> str | None:
    code = google_language(query)
    return code and _OLD_CODES.get(code, code)


def page_fault(page: object) -> str:
    """Why the text that Jina sent with status 200 is not the page, or empty if it is."""
    warning = str(dig(page, "warning")).lower()
    warned = re.search(r"returned error (\d{3})", warning)
    if (status := number(warned[1] if warned else dig(page, "httpStatus")) or 200) >= 400:
        return f"the site answered it with HTTP {status:.0f}"
    if "captcha" in warning:
        return "the site showed it a CAPTCHA"
    return "the page had not finished loading" if "not yet fully loaded" in warning else ""


def _found_nothing(reply: Reply) -> bool:
    """It reports an empty answer as an error."""
    return str(reply.get("message") or reply.body[:40].decode(errors="replace")).startswith("No search results")


class Jina(Provider):
    """Jina's search API."""

    name = "jina"
    label = "Jina"
    url = "https://s.jina.ai"
    path = "/"
    key_variables = ("JINA_API_KEY",)
    named_only = True
    filters = frozenset({"include_domains", "language", "region", "topic"})
    max_domains = 10  # each becomes an operator in Google's query
    sends_content = True
    usual_seconds = 2.5
    credits_paths = ("meta.usage.tokens",)
    options = {"location": str}

    def honours(self, name: Filter, query: Query) -> bool:
        return _language(query) in _LANGUAGES.split() if name == "language" else super().honours(name, query)

    def build(self, query: Query) -> Call:
        return Call(
            params={
                "q": query.text,
                "count": query.count,
                "site": query.include_domains,
                "hl": _language(query),
                "gl": query.region,
                "type": query.topic,
            },
            # Unless told not to, it reads and bills every result's page.
            headers={"X-Retain-Images": "none"} if query.include_content else {"X-Respond-With": "no-content"},
        )

    def parse(self, reply: Reply) -> Iterator[Hit]:
        for row in [] if _found_nothing(reply) else reply.rows("data"):
            hit = Hit.of(row, snippet="description", date="date publishedTime", site_name="source", content="content")
            if page_fault(row):
                hit.content = None
            yield hit

    def failure(self, reply: Reply) -> Failure | None:
        return None if _found_nothing(reply) else super().failure(reply)
