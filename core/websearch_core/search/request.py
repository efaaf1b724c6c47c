"""A search's arguments, checked and put in one spelling."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from ..services import Query
from ..services.query import COUNTRIES, DAYS
from ..text.clean import one_line
from ..text.globs import matches
from ..text.typed import Flag, Seconds, Whole, days, is_unset, items, word
from ..text.urls import parse_site, within
from .results import QueryRefused

MAX_RESULTS = 20
MAX_QUERY_CHARS = 5000
MAX_DOMAINS = 100
_SITE = re.compile(r"""(?i)(?<![^\s(])(?:(?:OR|AND|\|)\s+)?(-|NOT\s+)?site[:：]( ?)["']?([^\s()"',，]+)["',，]?""")
_NEUTRAL = ("any", "all", "auto", "anytime", "any_time", "default")
_PERIODS = {"d": "day", "w": "week", "m": "month", "y": "year", "today": "day"}
_SAFETY = {"true": "strict", "on": "strict", "false": "off"}
_LANGUAGES = {"english": "en", "chinese": "zh", "中文": "zh", "japanese": "ja", "german": "de", "french": "fr"}
_REGIONS = {name.replace(" ", "_"): code for code, name in COUNTRIES.items()} | {"uk": "gb", "usa": "us", "中国": "cn"}


def _choice(**spellings: str | None) -> BeforeValidator:
    def read(value: object) -> str | None:
        text = re.sub(r"^(?:past|last|this)_", "", word(value))
        return None if is_unset(value) or text in _NEUTRAL else spellings.get(text, text)

    return BeforeValidator(read)


def _domains(value: object) -> list[str]:
    """Spaces part domains too, unless that would turn a name such as `New York Times` into several."""
    domains = []
    for item in items(value):
        parts = item.split()
        domains += parts if all("." in part for part in parts) else [item]
    if len(domains) > MAX_DOMAINS:
        raise ValueError(f"at most {MAX_DOMAINS} domains are allowed")
    return list(dict.fromkeys("".join(parse_site(domain)) for domain in domains))


def _language(code: str | None) -> str | None:
    if code and not (match := re.fullmatch(r"([a-z]{2,3}(?:_[a-z0-9]{2,4})?)(?:_[a-z]{2})?", code)):
        raise ValueError("use a language code such as en or zh-TW")
    return code and match and match[1].replace("_", "-")


def _region(code: str | None) -> str | None:
    if code and not re.fullmatch(r"[a-z]{2}", code):
        raise ValueError("use a two-letter country code such as us or cn")
    return code


def _query(query: object) -> str:
    if query is not None and not isinstance(query, str | int | float):
        raise ValueError("must be one piece of text")
    if len(text := str(query)) > MAX_QUERY_CHARS:
        raise ValueError(f"is longer than the limit of {MAX_QUERY_CHARS} characters")
    if query is None or not (text := one_line(text)).strip("\"' "):
        raise ValueError("is blank; give some words to search for")
    return text


class SearchOptions(BaseModel):
    """Everything about a search but its query."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    engine: Annotated[str, BeforeValidator(word)] = "auto"
    fallback: Flag = False
    max_results: Annotated[Whole, AfterValidator(lambda count: min(max(count, 1), MAX_RESULTS))] = 5
    timeout: Seconds = 20.0
    time_range: Annotated[Literal["day", "week", "month", "year"] | None, _choice(**_PERIODS)] = None
    since: Annotated[date | None, BeforeValidator(lambda value: days(value)[0])] = None
    until: Annotated[date | None, BeforeValidator(lambda value: days(value)[1])] = None
    include_domains: Annotated[tuple[str, ...], BeforeValidator(_domains)] = ()
    exclude_domains: Annotated[tuple[str, ...], BeforeValidator(_domains)] = ()
    language: Annotated[str | None, _choice(**_LANGUAGES), AfterValidator(_language)] = None
    region: Annotated[str | None, _choice(**_REGIONS), AfterValidator(_region)] = None
    topic: Annotated[Literal["news"] | None, _choice(general=None, web=None)] = None
    safe_search: Annotated[Literal["off", "moderate", "strict"] | None, _choice(**_SAFETY)] = None
    include_content: Flag = False
    content_chars: Annotated[Whole, Field(gt=0)] | None = None

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        if self.time_range and self.until and (date.today() - self.until).days > DAYS[self.time_range]:
            raise ValueError(f"until ({self.until}) is before the past {self.time_range}; leave out time_range")
        return self


class SearchRequest(SearchOptions):
    """`site:` operators in the query become domain filters, so that they mean the same on every engine."""

    query: Annotated[str, BeforeValidator(_query)]
    extra: Mapping[str, Any] = {}
    #: The query without its operators, the places that results must lie in, and those that they must not.
    keywords: str = ""
    sites: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _move_operators(self) -> Self:
        named: list[str] = []
        excluded = [domain.partition("/")[0] for domain in self.exclude_domains]

        def take(operator: re.Match[str]) -> str:
            if operator[2] and "." not in operator[3]:  # prose, as in "construction site: safety rules"
                return operator[0]
            try:
                (excluded if operator[1] else named).append("".join(parse_site(operator[3])))
            except ValueError:
                return operator[0]
            return ""

        keywords = _SITE.sub(take, self.query)
        if keywords != self.query:
            keywords = " ".join(re.sub(r"(?<!\S)\(\s*\)", "", keywords).split())
        allowed = [domain.partition("/")[0] for domain in self.include_domains]
        sites = named or allowed
        if named and allowed:  # an operator can narrow include_domains, but never widen it
            sites = [site for site in named if within(site, allowed)]
            sites += [site for site in allowed if within(site, named)]
            if not sites:
                raise ValueError(f"site:{named[0]} is outside the domains that may be searched: {', '.join(allowed)}")
        if sites and all(within(site, excluded) for site in sites):
            raise ValueError(f"{sites[0]} is asked for, but it is also excluded")
        unique = {"sites": tuple(dict.fromkeys(sites)), "excluded": tuple(dict.fromkeys(excluded))}
        self.__dict__.update(unique, keywords=keywords)  # the model is frozen
        return self

    @property
    def notes(self) -> list[str]:
        paths = [domain for domain in self.include_domains + self.exclude_domains if "/" in domain]
        return [f"Domain filters cover whole sites, so the path in {paths[0]} was not applied."] if paths else []

    def check_globs(self, allow: tuple[str, ...], deny: tuple[str, ...]) -> None:
        """Domain filters and a named engine's own fields leave with the query, so the deny list covers them too."""
        sent = Query(self.keywords, sites=self.sites, exclude_domains=self.excluded).with_sites
        texts = (self.query, self.keywords, sent, *map(str, self.extra.values()))
        is_denied = any(matches(text, glob) for glob in deny for text in texts)
        if is_denied or (allow and not any(matches(self.query, glob) for glob in allow)):
            raise QueryRefused("This application does not allow that query. Trying it again will not help.", self.query)
