"""Cutting a request to what one engine can do, and saying what was left out."""

from dataclasses import replace
from typing import Any

from ..providers import Provider, Query
from ..services.engine import DATES, PLAIN_FILTERS, Filter
from .request import SearchRequest

# The results to ask for when we will filter some out ourselves. Past ten, some engines charge for each.
_SPARE_COUNT = 10
_FILTERS = (*DATES, *PLAIN_FILTERS)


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


def prepare(engine: Provider, request: SearchRequest, call_id: str | None) -> tuple[Query, list[str]]:
    """The query, and a note for each thing that the engine cannot do as asked."""
    query = Query(
        request.keywords,
        request.max_results,
        sites=request.sites,
        exclude_domains=request.barred,
        include_content=request.include_content and engine.sends_content,
        extra={**engine.params, **(request.extra if engine.name == request.engine else {})},
        tool_call_id=call_id,
        **{name: getattr(request, name) for name in _FILTERS},
    )
    notes, filtered_here = [], False
    for name in _FILTERS:
        if (value := getattr(query, name)) and not engine.honours(name, query):
            cleared: dict[str, Any] = {name: None}
            query = replace(query, **cleared)
            if name in DATES:
                filtered_here = True
                notes.append(f"{engine.label} cannot apply {name}={value}, so only dated results were held to it.")
            elif value != "off":
                notes.append(f"{engine.label} cannot apply {name}={value}, so that filter is not in force.")

    # Domains are enforced on the results in any case, so an exclude list can be held back without loss.
    if request.barred:
        taken = _takes(engine, "exclude_domains", request.barred, query) and not _have_paths(request.barred)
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
        notes.append(
            f"The query was too long for {engine.label} and was shortened to its first {len(query.text)} characters."
        )
    if filtered_here:
        query = replace(query, count=max(query.count, _SPARE_COUNT))
    if engine.max_count and query.count > engine.max_count:
        query = replace(query, count=engine.max_count)
        if request.max_results > engine.max_count:
            notes.append(f"{engine.label} gives at most about {engine.max_count} results.")
    return _escaped(engine, query), notes
