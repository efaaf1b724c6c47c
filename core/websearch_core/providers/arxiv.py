import re
from collections.abc import Iterator

from ..services import DATES, Call, Failure, Hit, Provider, Query, Reply
from ..text.typed import number

_NAMES = {"": "http://www.w3.org/2005/Atom", "search": "http://a9.com/-/spec/opensearch/1.1/"}
_FIELD = re.compile(r'(?<![^\s(])(?:ti|au|abs|co|jr|cat|rn|id|all):[\w"(]')
_TERM = re.compile(r'"[^"]+"|[^\s"]+')
_OPERATORS = ("AND", "OR", "ANDNOT")


def _is_own_syntax(text: str) -> bool:
    """Whether it is a well-formed query in arXiv's own language, such as `au:hinton AND ti:capsules`."""
    return bool(_FIELD.search(text)) and text.count('"') % 2 == 0 and text.count("(") == text.count(")")


def _with_days(query: Query) -> str:
    if not (query.first_day or query.until):
        return query.text
    first, last = query.closed_range
    return f"({query.text}) AND submittedDate:[{first:%Y%m%d}0000 TO {last:%Y%m%d}2359]"


class Arxiv(Provider):
    """arXiv's API, which searches papers and answers with an Atom feed."""

    name = "arxiv"
    label = "arXiv"
    about = "abstracts of research papers in science and computing; use English keywords"
    url = "https://export.arxiv.org"
    path = "/api/query"
    named_only = True
    collection = True
    statuses = {406: "rate_limited"}  # how it sheds load
    advice = {"rate_limited": "it is busy, and turns requests away; use another engine meanwhile"}
    filters = frozenset({"time_range", *DATES})
    max_chars = 1000
    default_rate_limit = 1 / 3
    usual_seconds = 2.0

    def escape(self, text: str) -> str:
        # Quote each word that would break the query: one with punctuation, or an operator with nothing to join.
        if _is_own_syntax(text):
            return text
        terms = _TERM.findall(text)
        for at, term in enumerate(terms):
            dangles = term in _OPERATORS and (at in (0, len(terms) - 1) or terms[at - 1] in _OPERATORS)
            if dangles or not (term.isalnum() or term.startswith('"')):
                terms[at] = '"{}"'.format(term.replace("\\", " "))
        return " ".join(terms)

    def build(self, query: Query) -> Call:
        return Call(
            params={
                "search_query": _with_days(query),
                "max_results": query.count,
                "sortBy": "relevance",
                "sortOrder": "descending",
            },
            headers={"Accept": "application/atom+xml"},
        )

    def steady_values(self, query: Query) -> dict[str, str]:
        # The days travel inside the query, so its words must stay part of what a cassette matches.
        if not (query.first_day or query.until):
            return {}
        return {"search_query": f"{query.text} <{query.period_name}>"}

    def parse(self, reply: Reply) -> Iterator[Hit]:
        from xml.etree import ElementTree  # no other engine needs it

        try:
            feed = ElementTree.fromstring(reply.body)
        except (ElementTree.ParseError, LookupError, ValueError):  # the last two, for an unknown encoding
            raise Failure("bad_reply") from None
        if feed.tag != f"{{{_NAMES['']}}}feed":
            raise Failure("bad_reply")
        entries = feed.findall("entry", _NAMES)
        if not entries and number(feed.findtext("search:totalResults", "0", _NAMES)):
            raise Failure("unavailable")  # it has matches, but at times sends none of them
        for entry in entries:
            name, title, summary, date = (
                entry.findtext(field, "", _NAMES) for field in ("id", "title", "summary", "published")
            )
            if "arxiv.org/api/errors" in name:
                raise Failure("rejected")
            link = entry.find("link[@rel='alternate']", _NAMES)
            yield Hit(title, name if link is None else link.get("href"), summary, date, self.label)
