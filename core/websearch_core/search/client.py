"""`WebSearch`, and the steps of a search: the arguments, the plan, keys, the cache, the scheduler, and page content."""

import contextlib
import copy
import functools
import json
import os
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..runtime import loop
from ..runtime.context import CallContext, both
from ..runtime.telemetry import span
from ..services import Provider
from ..store import CountingStore, MemoryStore, Store, check_store, open_store
from ..store.base import digest, entry
from ..text import globs
from ..text.typed import flag, given, is_unset, lifetime, suggestion, validate, variable
from ..version import ARTIFACT_VERSION
from . import CACHE_SECONDS
from .answer import answer, answered_event, failed_event
from .circuit_breaker import CircuitBreaker
from .plan import PreparedQuery, make_plan
from .rate_limits import Keys, RateLimiter, keys_for
from .registry import Registry
from .request import SearchOptions, SearchRequest
from .results import EngineUsage, SearchError, SearchResponse
from .scheduler import Scheduler
from .state import SearchState

if TYPE_CHECKING:
    from ..fetch.client import WebFetch
    from ..fetch.pipeline import Pipeline
    from ..passages.rerank import Reranker

_OPTIONS = frozenset(SearchOptions.model_fields)


class WebSearch:
    """Searches the web through a chain of engines. One instance serves any number of threads and event loops.

    Args:
        providers: The engines, in order. By default, those that the environment configures.
        priority: The names of the engines in the chain, in order. By default `WEBSEARCH_PRIORITY`.
        keyless: True adds the keyless engines after yours; False turns them off. By default `WEBSEARCH_KEYLESS`.
        cache: The seconds to keep good answers for. True is five minutes, and False turns it off.
        hedge: Whether to ask the next engine as well when one is much slower than usual.
        store: A file, a Redis address or a `Store` for the cache, pauses and limits. By default `WEBSEARCH_STORE`.
        fetch: The client that reads pages for `include_content`. By default one from the environment.
        reranker: Scores passages for `include_content`. By default that of `fetch`.
        on_event: Hears the events of every call.
        allow: Globs; if there are any, a query must match one.
        deny: Globs that a query, its domains and a named engine's own fields must not match.
        **defaults: For any option of `search`. `WEBSEARCH_ENGINE`, `WEBSEARCH_MAX_RESULTS` and `WEBSEARCH_TIMEOUT` too.
    """

    _reads_pages = True

    def __init__(
        self,
        providers: Iterable[Provider] | None = None,
        *,
        priority: str | Sequence[str] | None = None,
        keyless: bool | None = None,
        cache: bool | float = True,
        hedge: bool = True,
        store: str | os.PathLike[str] | Store | None = None,
        fetch: "WebFetch | None" = None,
        reranker: "Reranker | None" = None,
        on_event: loop.Listener | None = None,
        allow: globs.Patterns = None,
        deny: globs.Patterns = None,
        **defaults: Any,
    ) -> None:
        self._registry = registry = Registry(providers, priority, keyless)
        store = check_store(store)
        cannot_count = isinstance(store, Store) and not isinstance(store, CountingStore)
        if cannot_count and any(engine.daily_limit for engine in registry.engines.values()):
            raise TypeError("daily_limit needs a store with a count(name, seconds) method")
        if reranker is not None and not callable(reranker):
            raise TypeError("reranker takes a function from a query and passages to scores")
        self._cache_seconds, self._hedge = lifetime(cache, CACHE_SECONDS), is_unset(hedge) or flag("hedge", hedge)
        self._on_event, self._globs = on_event, (globs.patterns(allow), globs.patterns(deny))
        self._has_own_fetch = fetch is not None
        if self._reads_pages:
            self._pages = _pipeline(fetch, store)
        # Rerankers cannot be compared, so each has a random id, and no other client shares what it has ranked.
        self._reranker, self._reranker_id = reranker, uuid.uuid4().hex
        self._usage: dict[str, EngineUsage] = {}
        engines = [[engine.identity for engine in tier] for tier in registry.tiers(chinese=False)]
        namespace = digest(engines, self._globs, fetch and self._pages.identity)
        self._state = loop.LoopLocal(functools.partial(open_state, store, namespace, self._usage))
        self._defaults = _with_variables(given(defaults))
        self.check_options(defaults | self._defaults)
        self.defaults = validate(SearchOptions, self._defaults)

    def __repr__(self) -> str:
        return f"WebSearch(chain={[engine.name for engine in self._registry.chain()]})"

    def list_engines(self) -> dict[str, bool]:
        """Every engine, and whether it is set up. One that you must opt in to counts only while it is in the chain."""
        registry = self._registry
        return {
            name: engine in registry.chain() or not (engine.keyless or engine.named_only or registry.problem(engine))
            for name, engine in registry.engines.items()
        }

    def usage(self) -> dict[str, EngineUsage]:
        """The requests and credits that this client has spent, for each engine that it has asked."""
        return dict(self._usage)

    def search(
        self, query: str, *, on_event: loop.Listener | None = None, tool_call_id: str | None = None, **options: Any
    ) -> SearchResponse:
        """Search, and return the first answer that has results.

        Args:
            query: Up to 5,000 characters. `site:` and `-site:` work on every engine.
            on_event: Called on this thread with a dict for each step.
            tool_call_id: Passed to the engines that ask for it.
            **options: Those below. With a named engine, other keywords go to it as they are.

        Keyword Args:
            engine (str): `auto` (the default), `all` to merge every engine's results, or an engine's name.
            fallback (bool): After a named engine, try the rest of the chain.
            max_results (int): 5 by default, and clamped to 1-20.
            timeout (float): Seconds for the whole call; 20 by default, and at most 3,600.
            time_range (str): `day`, `week`, `month` or `year`.
            since (date | str): The first day wanted, such as `2026-01-31`, `2026-01` or `2026`.
            until (date | str): The last day wanted. A result with no known date stays.
            include_domains (list[str]): Only these hosts and their subdomains, up to 100. A path is ignored.
            exclude_domains (list[str]): Not these hosts or their subdomains, up to 100.
            language (str): A code such as `zh-TW`.
            region (str): A country code such as `us`.
            topic (str): `general` or `news`.
            safe_search (str): `off`, `moderate` or `strict`.
            include_content (bool): Add each page's passages for the query.
            content_chars (int): The characters that those passages may take in all.

        Raises:
            ValueError: An argument is wrong.
            SearchError: No engine answered.
        """
        job = functools.partial(self._search, self._request(query, options), tool_call_id)
        return loop.run(job, both(self._on_event, on_event))

    async def asearch(
        self, query: str, *, on_event: loop.Listener | None = None, tool_call_id: str | None = None, **options: Any
    ) -> SearchResponse:
        """Like `search`. `on_event` may be async."""
        job = functools.partial(self._search, self._request(query, options), tool_call_id)
        return await loop.arun(job, both(self._on_event, on_event))

    # For objects that keep search arguments, so that a wrong one is refused when they are made.
    def check_options(self, options: dict[str, Any]) -> None:
        known = given({name: value for name, value in options.items() if name in _OPTIONS})
        self._registry.named(validate(SearchOptions, known).engine)
        _refuse_unknown(options)

    def _request(self, query: str, options: dict[str, Any]) -> SearchRequest:
        extra = {name: value for name, value in options.items() if name not in _OPTIONS}
        known = given({name: value for name, value in options.items() if name in _OPTIONS})
        request = validate(SearchRequest, {**self._defaults, **known, "query": query, "extra": extra})
        if not self._registry.named(request.engine):
            _refuse_unknown(extra)
        if any(self._globs):
            request.check_globs(*self._globs)
        return request

    # The rest runs on the library's loop.

    async def _search(self, request: SearchRequest, call_id: str | None, emit: loop.Emit) -> SearchResponse:
        context = CallContext.start(request.timeout, call_id, emit)
        plan = make_plan(request, self._registry, call_id)
        with span("search", {"query": request.query}, tool_call_id=call_id) as traced:
            try:
                async with keys_for([each.engine for each in plan if not each.refusal], context) as keys:
                    found = await self._search_shared(request, plan, keys, context)
            except SearchError as error:
                emit(failed_event(error))
                own = copy.copy(error)  # other callers may share the error, as they do the response
                own.attempts = list(error.attempts)
                raise own from None
            outcome = "ok" if found else "empty"
            traced.update(engine=found.provider, outcome=outcome, cached=found.cached, results=len(found))
        emit(answered_event(found))
        return found.copy()

    async def _search_shared(
        self, request: SearchRequest, plan: list[PreparedQuery], keys: Keys, context: CallContext
    ) -> SearchResponse:
        """Identical searches of one tenant share the cache, and the work while they are under way together."""
        state, seconds = self._state_for(context), self._cache_seconds
        # Text that was read with credentials may be one user's own.
        is_private = keys.tenant is None or (request.include_content and self._pages.has_credentials)
        key = entry("search", state.breaker.namespace, self._cache_key(request, keys))

        async def work(emit: loop.Emit) -> SearchResponse:
            if seconds and not is_private and (found := await _cached(state.store, key)):
                return found
            shared = replace(context, emit=emit)
            found, may_cache = answer(request, await Scheduler(request, keys, shared, state, self._hedge).run(plan))
            if request.include_content and found:
                from .content import with_content  # a plain search need not import the ranking code

                reranker = self._reranker or self._pages.reranker
                found, may_cache_content = await with_content(found, request, reranker, self._pages, shared)
                may_cache &= may_cache_content
            if seconds and may_cache and not is_private:
                await state.store.set(key, json.dumps(found.to_artifact()).encode(), seconds)
            return found

        def try_alone(error: Exception) -> bool:
            timed_out = isinstance(error, SearchError) and any(a.outcome == "timeout" for a in error.attempts)
            return timed_out and context.time_left > request.timeout / 4

        if is_private:
            return await work(context.emit)
        return await state.single_flight.share((key, request.timeout), work, context.emit, try_alone)

    def _state_for(self, context: CallContext) -> SearchState:
        if state := context.environment.shared(self._state):
            return state.within(context.time_left)
        # Under a cassette a call has no cache or pauses, but what it sends still counts toward limits and usage.
        own, store = self._state.get(), MemoryStore()
        return SearchState(store, CircuitBreaker(store, own.breaker.namespace), own.limiter, own.usage)

    def _cache_key(self, request: SearchRequest, keys: Keys) -> str:
        """Covers everything that changes the answer and is not in the store's namespace."""
        named = self._registry.named(request.engine)
        reading = None
        if request.include_content:
            reading = self._pages.identity, self._reranker_id if self._reranker or self._pages.reranker else None
        asked = {**vars(request), "timeout": None}
        return digest(asked, named and named.identity, reading, keys.tenant, self._cache_seconds)


class PlainSearch(WebSearch):
    """For a command that reads no page, and so starts sooner without importing the code for that."""

    _reads_pages = False


def _pipeline(fetch: "WebFetch | None", store: str | Store | None) -> "Pipeline":
    from ..fetch.client import WebFetch, pipeline_of

    return pipeline_of(fetch or WebFetch(store=store or "memory"))


def _with_variables(defaults: dict[str, Any]) -> dict[str, Any]:
    for name in ("engine", "max_results", "timeout"):
        if name not in defaults and not is_unset(value := variable(f"WEBSEARCH_{name.upper()}")):
            try:
                validate(SearchOptions, {name: value})
            except ValueError as error:
                raise ValueError(f"WEBSEARCH_{name.upper()} is not valid: {error}") from None
            defaults[name] = value
    return defaults


def _refuse_unknown(keywords: Iterable[str]) -> None:
    for name in keywords:
        if name not in _OPTIONS:
            hint = suggestion(name, _OPTIONS) or (
                f" The search arguments are {', '.join(SearchOptions.model_fields)}. "
                "A key or a field of an engine's own goes to that engine, as in Tavily(api_key=..., params=...)."
            )
            raise ValueError(f"Unknown keyword {name!r}.{hint}")


def open_state(setting: str | Store | None, namespace: str, usage: dict[str, EngineUsage]) -> SearchState:
    store = open_store(setting)
    return SearchState(store, CircuitBreaker(store, namespace), RateLimiter(store), usage)


async def _cached(store: Store, key: str) -> SearchResponse | None:
    [stored] = await store.get([key])
    with contextlib.suppress(ValueError, RecursionError):  # an unreadable entry is a miss
        artifact = json.loads(stored) if stored else None
        if isinstance(artifact, dict) and artifact.get("version") == ARTIFACT_VERSION:
            return replace(SearchResponse.from_artifact(artifact), cached=True)
    return None


def registry_of(web: WebSearch) -> Registry:
    """A client's engines, for the tools and the doctor."""
    return web._registry


def with_fetch(web: WebSearch, fetch: "WebFetch") -> WebSearch:
    """The client as offered next to `fetch_url`, whose policy `include_content` obeys unless it has its own."""
    return web if web._has_own_fetch else _twin(web, _pages=_pipeline(fetch, None))


def with_reranker(web: WebSearch, reranker: "Reranker") -> WebSearch:
    return _twin(web, _reranker=reranker)


def _twin(web: WebSearch, **changes: Any) -> WebSearch:
    """A copy that shares the cache, the circuit breaker and the rate limits."""
    twin = copy.copy(web)
    vars(twin).update(changes, _reranker_id=uuid.uuid4().hex)
    return twin
