"""Which engines a search goes to, in what order, and what each is asked. Nothing here waits or changes anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..providers import Failure, Provider, Query
from .health import EngineStatus
from .prepare import prepare
from .registry import Registry, is_chinese
from .request import SearchRequest

Tiers = Sequence[Sequence[Provider]]


@dataclass(frozen=True)
class PreparedQuery:
    """A search as one engine will be asked it."""

    engine: Provider
    request: SearchRequest
    query: Query
    status: EngineStatus
    #: One for each thing that the engine cannot do as asked.
    notes: tuple[str, ...] = ()
    #: Why the engine cannot be asked at all.
    refusal: Failure | None = None


def candidates(request: SearchRequest, registry: Registry) -> Tiers:
    """The engines that this search may go to, in groups. `plan` reorders engines only within a group."""
    tiers = registry.tiers(is_chinese(request.query, request.language))
    if request.engine == "all":
        return tiers
    if request.engine != "auto":
        named = registry.get(request.engine)
        others = [[engine for engine in tier if engine is not named] for tier in tiers]
        tiers = [[named], *(others if request.fallback else [])]
    chain = [engine for tier in tiers for engine in tier]
    # An engine that searches one collection is no fallback for one that searches the web.
    web = next((place for place, engine in enumerate(chain) if not engine.collection), len(chain))
    return [[engine for engine in tier if not engine.collection or engine in chain[:web]] for tier in tiers]


def plan(
    request: SearchRequest, tiers: Tiers, statuses: Mapping[str, EngineStatus], call_id: str | None
) -> list[PreparedQuery]:
    """Within a tier, the engines that can do more of what was asked go first."""

    def prepared(engine: Provider) -> PreparedQuery:
        status = statuses[engine.name]
        query, notes = prepare(engine, request, call_id)
        refusal = None
        if status.problem:
            refusal = Failure("misconfigured", f"not usable: {status.problem}")
        elif not query.text and not (engine.operators and query.sites):
            refusal = Failure("rejected", "it needs keywords; add some words to the site: filter")
        return PreparedQuery(engine, request, query, status, tuple(notes), refusal)

    def rank(each: PreparedQuery) -> tuple[bool, int]:
        return not each.engine.collection, len(each.notes)

    return [each for tier in tiers for each in sorted(map(prepared, tier), key=rank)]
