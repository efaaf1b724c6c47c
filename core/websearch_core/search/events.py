"""Progress events."""

from ..providers import Provider
from ..runtime.loop import Event
from .results import SearchError, SearchResponse


def searching(query: str, engine: Provider) -> Event:
    return {"type": "searching", "query": query, "provider": engine.name, "message": f"Searching {engine.label}"}


def moving_on(query: str, engine: Provider, after: str, outcome: str) -> Event:
    kind, message = "retry" if after == engine.name else "fallback", f"{after}: {outcome}; trying {engine.label}"
    return searching(query, engine) | {"type": kind, "after": after, "outcome": outcome, "message": message}


def answered(found: SearchResponse) -> Event:
    chain, count = found.providers_tried, f"{len(found)} result{'s' * (len(found) != 1)}"
    return {
        "type": "answered",
        "query": found.query,
        "provider": found.provider,
        "providers_tried": chain,
        "count": len(found),
        "cached": found.cached,
        "message": f"{found.provider_label} answered with {count} ({' → '.join(chain)})",
    }


def failed(error: SearchError) -> Event:
    return {
        "type": "failed",
        "query": error.query,
        "providers_tried": error.providers_tried,
        "message": "No engine answered",
    }
