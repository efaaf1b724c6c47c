"""From a search's attempt log to its response, or to its error."""

import math
from collections.abc import Sequence

from ..services.failure import Outcome
from .attempt import AttemptResult
from .fusion import fuse
from .request import SearchRequest
from .results import Attempt, SearchError, SearchResponse

NO_ENGINE = (
    "No search engine is available, so trying again will not help. "
    "The developer can set a key such as TAVILY_API_KEY, set SEARXNG_URL, or allow the keyless engines."
)


def answer(request: SearchRequest, log: Sequence[AttemptResult]) -> tuple[SearchResponse, bool]:
    """The response, and whether it is complete and so fit for the cache. Raises `SearchError` if there is none."""
    attempts, notes = _attempts(log), []
    winners = [result for result in log if result.results][: None if request.engine == "all" else 1]
    answers = winners or [result for result in log if result.attempt.outcome == "empty"][:1]
    if not answers:
        raise SearchError.after(request.query, attempts, _causes(log)) if log else SearchError(NO_ENGINE, request.query)
    if not winners and (failed := dict.fromkeys(each.provider for each in attempts if each.outcome != "empty")):
        notes.append(f"{', '.join(failed)} did not answer, so results may exist.")
    fused = request.engine == "all" and bool(winners)
    found = SearchResponse(
        request.query,
        "all" if fused else answers[0].attempt.provider,
        " + ".join(result.label for result in answers),
        fuse(result.results for result in answers)[: request.max_results] if fused else list(answers[0].results),
        attempts,
        [*request.notes, *(note for result in answers for note in result.notes), *notes],
    )
    return found, bool(winners) and all(result.complete for result in winners)


def _attempts(log: Sequence[AttemptResult]) -> list[Attempt]:
    """An engine that was asked after all no longer counts as skipped."""
    last = {result.attempt.provider: result.attempt for result in log}
    attempts = (result.attempt for result in log)
    return [attempt for attempt in attempts if attempt.outcome != "skipped" or attempt is last[attempt.provider]]


def _causes(log: Sequence[AttemptResult]) -> dict[Outcome, float | None]:
    """The kinds of failure that engines ended with, each with the soonest time to come back, if that is known."""
    causes: dict[Outcome, float | None] = {}
    for failure in {result.attempt.provider: result.failure for result in log if result.failure}.values():
        outcome = "rate_limited" if failure.outcome == "skipped" else failure.outcome
        known = causes.get(outcome, math.inf)
        causes[outcome] = None if known is None or failure.retry_after is None else min(known, failure.retry_after)
    return causes
