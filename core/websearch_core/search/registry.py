"""Which engines an instance has, and in what order a query meets them."""

import copy
import functools
import importlib.metadata
import logging
import re
import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from ..providers import BUILT_IN, Provider
from ..text.typed import items, suggestion, variable, word
from ..text.writing import script_language

log = logging.getLogger("websearch_core")
ENTRY_POINTS = "websearch_tools.engines"


def is_chinese(query: str, language: str | None) -> bool:
    if language:
        return language.startswith("zh")
    return script_language(query) == "zh"


@functools.lru_cache(1)
def _plugins(_search_path: tuple[str, ...]) -> list[type[Provider]]:
    found = []
    for point in importlib.metadata.entry_points(group=ENTRY_POINTS):
        try:
            found.append(point.load())
        except ImportError as error:
            log.warning("The engine plug-in %s could not be loaded: %s", point.name, error)
    return found


def engine_classes() -> list[type[Provider]]:
    return [*BUILT_IN, *_plugins(tuple(sys.path))]


def _chosen(engine: Provider) -> bool:
    """Whether the environment asks for this engine."""
    if engine.keyless or engine.named_only or (engine.closed and engine.at_vendor):
        return False
    return engine.configured or not engine.problem


class Registry:
    """The engines that a client knows by name, and those of them that make up its chain."""

    def __init__(
        self, providers: Iterable[Provider] | None, priority: str | Sequence[str] | None, keyless: bool | None
    ) -> None:
        self._keyless = keyless
        if providers is None:
            self.engines = {cls.name: cls() for cls in engine_classes()}
            first = [engine for engine in self.engines.values() if _chosen(engine)]
            priority = variable("WEBSEARCH_PRIORITY") if priority is None else priority
        else:
            first = _named_apart([providers] if isinstance(providers, Provider) else providers)
            self.engines = {cls.name: cls() for cls in BUILT_IN if cls.keyless or cls.collection} | {
                engine.name: engine for engine in first
            }
        self._given = set() if providers is None else {engine.name for engine in first}
        names = [
            name for item in items(priority) for name in ([word(item)] if word(item) in self.engines else item.split())
        ]
        self._ordered = bool(names) or providers is not None
        if names:
            first = list(dict.fromkeys(self.get(word(name)) for name in names))
        spare = keyless if keyless is not None else not (first or self._ordered)
        self._first = first
        self._spare = [engine for engine in self.engines.values() if spare and engine.keyless and engine not in first]

    def get(self, name: str) -> Provider:
        if name not in self.engines:
            raise ValueError(
                f"Unknown engine {name[:40]!r}.{suggestion(name, self.engines)} Engines: {', '.join(self.engines)}"
            )
        return self.engines[name]

    def problem(self, engine: Provider) -> str:
        """Why the engine cannot be used even by name, or empty."""
        if engine.keyless and self._keyless is False and engine.name not in self._given:
            return "keyless engines are turned off"
        closed = engine.problem and engine.closed and engine.at_vendor
        return engine.explain("retired") if closed else engine.problem

    def tiers(self, chinese: bool) -> list[list[Provider]]:
        """The auto chain: the user's engines, then the keyless ones. Nothing moves an engine out of its tier."""

        def route(engines: list[Provider]) -> list[Provider]:
            return sorted(engines, key=lambda engine: not engine.chinese) if chinese else engines

        return [self._first if self._ordered else route(self._first), route(self._spare)]

    def chain(self, chinese: bool = False) -> list[Provider]:
        """The engines of the auto chain that can be used."""
        return [engine for tier in self.tiers(chinese) for engine in tier if not self.problem(engine)]

    def why_out(self, engine: Provider) -> str:
        """Why the engine is not in the auto chain, or empty if it is."""
        if engine in self.chain():
            return ""
        if engine.closed and engine.at_vendor and engine not in self._first:
            return f"closed by its vendor; for a gateway set {engine.url_variable}"
        if problem := self.problem(engine):
            return problem
        if engine.keyless:
            return "keyless, and other engines are chosen; name it, or set WEBSEARCH_KEYLESS=1"
        if engine.named_only and not self._ordered:
            return "used only when named; put it in WEBSEARCH_PRIORITY"
        return "not in the priority list"


def _named_apart(providers: Iterable[Provider]) -> list[Provider]:
    """A second engine of one kind is renamed, as in `searxng_2`."""
    engines, counts = [], Counter[str]()
    for engine in providers:
        if not isinstance(engine, Provider):
            raise TypeError("providers takes engine instances, such as Tavily(api_key=...); for names use priority=")
        if not re.fullmatch(r"[a-z0-9_]+", engine.name) or engine.name in ("auto", "all"):
            raise ValueError(
                f"An engine's name is lower-case letters, digits and _, and not auto or all: {engine.name!r}"
            )
        counts[engine.name] += 1
        if (count := counts[engine.name]) > 1:
            engine = copy.copy(engine)
            engine.name, engine.label = f"{engine.name}_{count}", f"{engine.label} {count}"
        engines.append(engine)
    return engines
