"""From a search's attempt log to its response or its error, and the events that announce them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..runtime.loop import Event
from ..services.messages import Outcome
from ..text.urls import canonical
from .attempt import EngineAttempt
from .request import SearchRequest
from .results import Attempt, Result, SearchError, SearchResponse, spell_seconds

#: Failures that time alone can cure.
_TRANSIENT: frozenset[Outcome] = frozenset({"rate_limited", "unavailable", "unreachable", "timeout", "bad_reply"})
_RRF_K = 60  # the usual constant: it keeps one engine's first place from outweighing agreement
_NO_ENGINE = (
    "No search engine is available, so trying again will not help. "
    "The developer can set a key such as TAVILY_API_KEY, set SEARXNG_URL, or allow the keyless engines."
)


def answer(request: SearchRequest, log: Sequence[EngineAttempt]) -> tuple[SearchResponse, bool]:
    """The response, and whether it is complete and so fit for the cache. Raises `SearchError` if there is none."""
    winners = [attempt for attempt in log if attempt.results][: None if request.engine == "all" else 1]
    answers = winners or [attempt for attempt in log if attempt.outcome == "empty"][:1]
    if not answers:
        raise _error(request.query, log)
    attempts, notes = _summaries(log), [*request.notes, *(note for attempt in answers for note in attempt.notes)]
    if not winners and (failed := dict.fromkeys(each.provider for each in attempts if each.outcome != "empty")):
        notes.append(f"{', '.join(failed)} did not answer, so results may exist.")
    name, results = answers[0].engine.name, answers[0].results
    if request.engine == "all" and winners:
        name, results = "all", _fuse(attempt.results for attempt in winners)[: request.max_results]
    label = " + ".join(attempt.engine.label for attempt in answers)
    is_complete = bool(winners) and not any(attempt.failure for attempt in winners)
    return SearchResponse(request.query, name, label, results, attempts, notes), is_complete


def _summaries(log: Sequence[EngineAttempt]) -> list[Attempt]:
    """An engine that was asked after all no longer counts as skipped."""
    last = {attempt.engine.name: attempt for attempt in log}
    return [each.summary for each in log if each.outcome != "skipped" or each is last[each.engine.name]]


def _error(query: str, log: Sequence[EngineAttempt]) -> SearchError:
    """It names every attempt, and judges by each engine's last failure whether and when to try again."""
    if not log:
        return SearchError(_NO_ENGINE, query)
    failures = {attempt.engine.name: attempt.failure for attempt in log if attempt.failure}.values()
    # Our own rate limit is the one failure whose outcome is `skipped`.
    kinds: set[Outcome] = {"rate_limited" if each.outcome == "skipped" else each.outcome for each in failures}
    retryable = not kinds.isdisjoint(_TRANSIENT)
    waits = [each.retry_after for each in failures if each.retry_after is not None or each.outcome in _TRANSIENT]
    wait = None if None in waits else min(filter(None, waits), default=None)
    if retryable:
        advice = f"Trying again in {spell_seconds(wait)} may help." if wait else "Trying again later may help."
    elif "rejected" in kinds:
        advice = "Trying again will help only with a changed query."
    else:
        advice = f"Trying again will not help{f' for {spell_seconds(wait)}' if wait else ''}."
    attempts = _summaries(log)
    lines = (f"- {line}" + f" ({count} tries)" * (count > 1) for line, count in Counter(map(str, attempts)).items())
    message = "\n".join(["No search engine answered.", *lines, advice])
    return SearchError(message, query, attempts, retryable, wait, kinds.pop() if len(kinds) == 1 else None)


def _fuse(rankings: Iterable[Sequence[Result]]) -> list[Result]:
    """Reciprocal rank fusion of several engines' results."""
    pages: defaultdict[str, list[tuple[int, Result]]] = defaultdict(list)
    for ranking in rankings:
        for rank, result in enumerate(ranking, 1):
            pages[canonical(result.url)].append((rank, result))
    merged = []
    for places in sorted(pages.values(), key=lambda places: -sum(1 / (_RRF_K + rank) for rank, _ in places)):
        copies = [result for _, result in sorted(places, key=lambda place: place[0])]
        filled = {
            name: next(filter(None, (getattr(c, name) for c in copies)), "") for name in ("snippet", "date", "content")
        }
        merged.append(replace(copies[0], **filled))
    return merged


def answered_event(found: SearchResponse) -> Event:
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


def failed_event(error: SearchError) -> Event:
    chain = error.providers_tried
    return {"type": "failed", "query": error.query, "providers_tried": chain, "message": "No engine answered"}
