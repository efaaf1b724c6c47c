"""`WebSearch`, the entry point for searching."""

import asyncio
import copy
import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from ..fetch.client import WebFetch
from ..net.tape import Tape
from ..providers import Provider
from ..runtime import loop
from ..store import Store
from ..store.names import digest
from ..text import globs
from ..text.typed import Flag, given, suggestion, unquote, validate, variable
from . import events
from .chain import Chain
from .content import add_content
from .policy import QueryGlobs
from .registry import Registry
from .request import Options, SearchRequest
from .results import SearchError, SearchResponse
from .state import State, check_store

CACHE_SECONDS = 300.0
_OPTIONS = frozenset(Options.model_fields)


class _Switches(BaseModel):
    keyless: Flag | None = None
    cache: Flag = True
    hedge: Flag = True


class WebSearch:
    """Searches the web through a chain of engines. One instance serves any number of threads and event loops."""

    def __init__(
        self,
        providers: Iterable[Provider] | None = None,
        *,
        priority: str | Sequence[str] | None = None,
        keyless: bool | None = None,
        cache: bool = True,
        hedge: bool = True,
        store: str | Store | None = None,
        fetch: WebFetch | None = None,
        allow: globs.Patterns = None,
        deny: globs.Patterns = None,
        **defaults: Any,
    ) -> None:
        """
        Args:
            providers: The engines, in order. By default, those that the environment configures.
            priority: The names of the engines in the auto chain, in order.
            keyless: True adds the keyless engines after the others, and False turns them off.
            cache: Whether to keep good answers for five minutes.
            hedge: Whether to ask the next engine as well when one is much slower than usual.
            store: A Redis address, to share the cache, the pauses and the rate limits between processes.
            fetch: The reader behind `include_content`.
            allow: Globs; if there are any, a query must match one.
            deny: Globs that a query must not match.
            **defaults: A default for any argument of `search`.
        """
        switches = given({"keyless": keyless, "cache": cache, "hedge": hedge})
        self._switches = validate(_Switches, _over_environment(_Switches, switches, "keyless"))
        self.roster = Registry(providers, priority, self._switches.keyless)
        self._fetch, self._has_own_fetch = fetch or WebFetch(), fetch is not None
        self._globs = QueryGlobs(globs.patterns(allow), globs.patterns(deny))
        _refuse_unknown(defaults)
        self._defaults = _over_environment(Options, given(defaults), "engine", "max_results", "timeout")
        self.defaults = validate(Options, self._defaults)
        self._check_engine(self.defaults.engine)
        store = variable("WEBSEARCH_STORE") if store is None else unquote(store) if isinstance(store, str) else store
        engines = [[engine.identity for engine in tier] for tier in self.roster.tiers(chinese=False)]
        namespace = digest(engines, self._globs, self._fetch.identity)
        self._state = loop.LoopLocal(functools.partial(State, check_store(store), namespace))

    def __repr__(self) -> str:
        return f"WebSearch(chain={[engine.name for engine in self.roster.chain()]})"

    def list_engines(self) -> dict[str, bool]:
        """Every engine, and whether it is set up. A keyless one counts only while it is in the chain."""
        chain = self.roster.chain()
        return {
            name: engine in chain or not (engine.keyless or self.roster.problem(engine))
            for name, engine in self.roster.engines.items()
        }

    def search(
        self, query: str, *, on_event: loop.Listener | None = None, tool_call_id: str | None = None, **options: Any
    ) -> SearchResponse:
        """Search, and return the first answer that has results.

        Args:
            query: What to search for. `site:` and `-site:` work on every engine.
            on_event: Called on this thread with a dict for each step.
            tool_call_id: Passed to the engines that ask for it.
            **options: `engine` ("auto", "all" or a name), `fallback`, `max_results` (1 to 20), `timeout` (seconds for
                the whole call), `time_range` ("day", "week", "month" or "year"), `include_domains`,
                `exclude_domains`, `language`, `region`, `topic` ("general" or "news"), `safe_search` ("off",
                "moderate" or "strict") and `include_content`. With a named engine, other keywords go to it as they are.

        Raises:
            ValueError: An argument is wrong.
            SearchError: No engine answered.
        """
        return loop.run(self.job(query, options, tool_call_id), on_event)

    async def asearch(
        self, query: str, *, on_event: loop.Listener | None = None, tool_call_id: str | None = None, **options: Any
    ) -> SearchResponse:
        """Like `search`. `on_event` may be async."""
        return await loop.arun(self.job(query, options, tool_call_id), on_event)

    def job(self, query: str, options: dict[str, Any], tool_call_id: str | None) -> loop.Job[SearchResponse]:
        """Check the arguments now, and return the work for the loop. For the library's own use."""
        return functools.partial(self._search, self._request(query, options), tool_call_id)

    def beside(self, fetch: WebFetch) -> "WebSearch":
        """This client as offered next to `fetch_url`, whose policy `include_content` obeys unless it has its own."""
        if self._has_own_fetch:
            return self
        twin = copy.copy(self)  # it shares the cache and all that is learned
        twin._fetch = fetch
        return twin

    def check_options(self, options: dict[str, Any]) -> None:
        """For objects that keep search arguments, so that a wrong one is refused when they are made."""
        self._check_engine(validate(Options, given({name: options[name] for name in _OPTIONS & set(options)})).engine)
        _refuse_unknown(options)

    def _check_engine(self, name: str) -> None:
        if name not in ("auto", "all"):
            self.roster.get(name)

    def _request(self, query: str, options: dict[str, Any]) -> SearchRequest:
        extra = {name: value for name, value in options.items() if name not in _OPTIONS}
        known = given({name: value for name, value in options.items() if name in _OPTIONS})
        request = validate(SearchRequest, {**self._defaults, **known, "query": query, "extra": extra})
        self._check_engine(request.engine)
        if request.engine in ("auto", "all"):
            _refuse_unknown(extra)
        self._globs.check(request)
        return request

    async def _search(self, request: SearchRequest, tool_call_id: str | None, emit: loop.Emit) -> SearchResponse:
        clock, key = asyncio.get_running_loop().time, self._key(request)
        deadline = clock() + request.timeout

        def try_alone(error: Exception) -> bool:
            timed_out = isinstance(error, SearchError) and any(a.outcome == "timeout" for a in error.attempts)
            return timed_out and deadline - clock() > request.timeout / 4

        job = functools.partial(self._answer, request, tool_call_id, key, deadline)
        try:
            found = await self._state.get().flights.share((key, request.timeout), job, emit, try_alone)
        except SearchError as error:
            emit(events.failed(error))
            own = copy.copy(error)  # other callers may share the error
            own.attempts = list(error.attempts)
            raise own from None
        emit(events.answered(found))
        return found.copy()

    def _key(self, request: SearchRequest) -> str:
        """Covers everything that changes the answer and is not in the namespace."""
        named = self.roster.engines.get(request.engine)
        return digest(
            {**vars(request), "timeout": None},
            named and named.identity,
            request.include_content and self._fetch.identity,
        )

    async def _answer(
        self, request: SearchRequest, tool_call_id: str | None, key: str, deadline: float, emit: loop.Emit
    ) -> SearchResponse:
        state, live = self._state.get(), Tape.current is None
        cache = self._switches.cache and live
        if cache and (found := await state.cached(key)):
            return found
        chain = Chain(request, state if live else state.without_memory(), deadline, self._switches.hedge and live, emit)
        found = await chain.run(self.roster, tool_call_id)
        if request.include_content and found:
            found = replace(found, results=await add_content(found, request.keywords, self._fetch, deadline))
        if cache and chain.whole and not any(result.content_error for result in found):
            await state.cache(key, found, CACHE_SECONDS)
        return found


def _over_environment(model: type[BaseModel], arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    found = given({name: variable(f"WEBSEARCH_{name.upper()}") for name in names if name not in arguments})
    try:
        validate(model, found)
    except ValueError as error:
        raise ValueError(f"WEBSEARCH_{str(error).partition(':')[0].upper()} is not valid: {error}") from None
    return found | arguments


def _refuse_unknown(keywords: Iterable[str]) -> None:
    for name in keywords:
        if name not in _OPTIONS:
            hint = suggestion(name, _OPTIONS) or (
                f" The search arguments are {', '.join(Options.model_fields)}. "
                "A key or an engine's own field goes to its provider, as in Tavily(api_key=..., params=...)."
            )
            raise ValueError(f"Unknown keyword {name!r}.{hint}")


def registry_of(web: WebSearch) -> Registry:
    """A client's engines, for the tools and the doctor."""
    return web.roster


def with_fetch(web: WebSearch, fetch: WebFetch) -> WebSearch:
    """The client as offered next to `fetch_url`, whose policy `include_content` obeys unless it has its own."""
    return web.beside(fetch)
