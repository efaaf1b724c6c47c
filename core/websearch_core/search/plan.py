"""Which engines a search goes to, in what order, and what each is asked. These functions are pure."""

from dataclasses import replace
from typing import Any, NamedTuple

from ..services import DATES, Failure, Filter, Provider, Query
from ..text.scripts import script_language
from .registry import Registry
from .request import SearchRequest

# The results to ask for when we will filter some out ourselves. Past ten, some engines charge for each.
_OVERFETCH_COUNT = 10
_FILTERS: tuple[Filter, ...] = (*DATES, "time_range", "language", "region", "topic", "safe_search")


class PreparedQuery(NamedTuple):
    """A search as one engine will be asked it."""

    engine: Provider
    request: SearchRequest
    query: Query
    #: One for each thing that the engine cannot do as asked.
    notes: list[str]
    #: Why the engine cannot be asked at all.
    refusal: Failure | None


def make_plan(request: SearchRequest, registry: Registry, call_id: str | None) -> list[PreparedQuery]:
    """Within a tier, the engines that can do more of what was asked go first."""

    def prepare(engine: Provider) -> PreparedQuery:
        query, notes = _prepare(engine, request, call_id)
        refusal = None
        if problem := registry.problem(engine):
            refusal = Failure("misconfigured", f"not usable: {problem}")
        elif not query.text and not (engine.operators and query.sites):
            refusal = Failure("rejected", "it needs keywords; add some words to the site: filter")
        return PreparedQuery(engine, request, query, notes, refusal)

    def rank(each: PreparedQuery) -> tuple[bool, int]:
        return not each.engine.collection, len(each.notes)

    return [each for tier in _tiers(request, registry) for each in sorted(map(prepare, tier), key=rank)]


def _tiers(request: SearchRequest, registry: Registry) -> list[list[Provider]]:
    tiers = registry.tiers(chinese=(request.language or script_language(request.query) or "").startswith("zh"))
    if request.engine == "all":
        return tiers
    if named := registry.named(request.engine):
        others = [[engine for engine in tier if engine is not named] for tier in tiers]
        tiers = [[named], *(others if request.fallback else [])]
    chain = [engine for tier in tiers for engine in tier]
    # An engine that searches one collection is no fallback for one that searches the web.
    web = next((place for place, engine in enumerate(chain) if not engine.collection), len(chain))
    return [[engine for engine in tier if not engine.collection or engine in chain[:web]] for tier in tiers]


def _prepare(engine: Provider, request: SearchRequest, call_id: str | None) -> tuple[Query, list[str]]:
    filters: dict[Any, Any] = {name: value for name in _FILTERS if (value := getattr(request, name))}
    query = Query(
        request.keywords,
        request.max_results,
        sites=request.sites,
        exclude_domains=request.excluded,
        include_content=request.include_content and engine.sends_content,
        extra={**engine.params, **(request.extra if engine.name == request.engine else {})},
        tool_call_id=call_id,
        **filters,
    )
    notes, filtered_here = [], False
    for name, value in filters.items():
        if not engine.honours(name, query):
            cleared: dict[str, Any] = {name: None}
            query = replace(query, **cleared)
            if name in DATES:
                filtered_here = True
                notes.append(f"{engine.label} cannot apply {name}={value}, so only dated results were held to it.")
            elif value != "off":
                notes.append(f"{engine.label} cannot apply {name}={value}, so that filter is not in force.")

    # Domains are enforced on the results in any case, so an exclude list can be held back without loss.
    if request.excluded:
        taken = _takes(engine, "exclude_domains", request.excluded, query) and not _have_paths(request.excluded)
        if not taken or (engine.operators and not _fits(engine, query)):
            query, filtered_here = replace(query, exclude_domains=()), True
    if request.sites:
        room = _fits(engine, replace(query, text=query.text[: engine.max_chars // 8]))
        if not (room and _takes(engine, "include_domains", request.sites, query)):
            query, filtered_here = replace(query, sites=()), True
            notes.append(f"{engine.label} cannot search within these domains, so its results were filtered afterwards.")
        elif _have_paths(request.sites) and not engine.operators:  # its field takes only the hosts
            filtered_here = True

    if not _fits(engine, query):
        query = _shorten(engine, query)
        kept = f"its first {len(query.text)} characters"
        notes.append(f"The query was too long for {engine.label} and was shortened to {kept}.")
    if filtered_here:
        query = replace(query, count=max(query.count, _OVERFETCH_COUNT))
    if engine.max_count and query.count > engine.max_count:
        query = replace(query, count=engine.max_count)
        if request.max_results > engine.max_count:
            notes.append(f"{engine.label} gives at most about {engine.max_count} results.")
    return _escaped(engine, query), notes


def _escaped(engine: Provider, query: Query) -> Query:
    return query if (text := engine.escape(query.text)) == query.text else replace(query, text=text)


def _fits(engine: Provider, query: Query) -> bool:
    query = _escaped(engine, query)
    text = query.with_sites if engine.operators else query.text
    size = len(text) + (sum(not char.isascii() for char in text) if engine.wide_chars else 0)
    return size <= engine.max_chars and (engine.max_words is None or len(text.split()) <= engine.max_words)


def _takes(engine: Provider, name: Filter, sites: tuple[str, ...], query: Query) -> bool:
    return engine.honours(name, query) and len(sites) <= engine.max_domains


def _have_paths(sites: tuple[str, ...]) -> bool:
    return any("/" in site for site in sites)


def _shorten(engine: Provider, query: Query) -> Query:
    low, high = 1, len(query.text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _fits(engine, replace(query, text=query.text[:middle])) else (low, middle - 1)
    space = query.text.rfind(" ", low // 2, low + 1)
    return replace(query, text=query.text[: space if space > 0 else low])
