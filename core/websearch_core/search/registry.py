"""Which engines a client has, and which of them make up its chain."""

import copy
import functools
import importlib.metadata
import itertools
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from ..providers import BUILT_IN, Provider
from ..text.typed import flag, is_unset, items, suggestion, variable, word

log = logging.getLogger("websearch_core")
_NOT_LOADED = "The engine plug-in %s could not be loaded: %s"


@functools.lru_cache(1)
def _plugins(_search_path: tuple[str, ...]) -> list[type[Provider]]:
    found = []
    for point in importlib.metadata.entry_points(group="websearch_tools.engines"):
        try:
            found.append(point.load())
        except ImportError as error:
            log.warning(_NOT_LOADED, point.name, error)
    return found


def engine_classes() -> list[type[Provider]]:
    return [*BUILT_IN, *_plugins(tuple(sys.path))]


def _from_environment() -> Iterator[Provider]:
    """Every engine, with the settings in its variables. A plug-in replaces a built-in engine of the same name."""
    for cls in {cls.name: cls for cls in engine_classes()}.values():
        try:
            yield cls()
        except ImportError as error:  # a plug-in may import what it needs only when it is made
            log.warning(_NOT_LOADED, cls.name, error)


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
        name = "WEBSEARCH_KEYLESS" if is_unset(keyless) else "keyless"
        value = variable(name) if is_unset(keyless) else keyless
        self._keyless = keyless = None if is_unset(value) else flag(name, value)
        if providers is None:
            self._given: dict[str, Provider] = {}
            self.engines = _by_name(_from_environment())
            first = [engine for engine in self.engines.values() if _chosen(engine)]
            priority = variable("WEBSEARCH_PRIORITY") if priority is None else priority
        else:
            self._given = _by_name([providers] if isinstance(providers, Provider) else providers)
            self.engines = {cls.name: cls() for cls in BUILT_IN if cls.keyless or cls.collection} | self._given
            first = list(self._given.values())
        listed = self._listed(priority)
        self._own_tier, self._has_order = listed or first, bool(listed) or providers is not None
        if keyless is None:
            keyless = not (self._own_tier or self._has_order)
        others = (each for each in self.engines.values() if each not in self._own_tier)
        self._keyless_tier = [each for each in others if keyless and each.keyless]

    def _listed(self, priority: str | Sequence[str] | None) -> list[Provider]:
        """A space parts two names, unless it stands for the `_` within one, as in `exa free`."""
        names: list[str] = []
        for item in items(priority):
            names += [item] if word(item) in self.engines else item.split()
        return list(dict.fromkeys(self.get(word(name)) for name in names))

    def get(self, name: str) -> Provider:
        if name not in self.engines:
            hint = f"{suggestion(name, self.engines)} Engines: {', '.join(self.engines)}"
            raise ValueError(f"Unknown engine {name[:40]!r}.{hint}")
        return self.engines[name]

    def named(self, choice: str) -> Provider | None:
        """The one engine that a value of `engine=` names, if it does."""
        return None if choice in ("auto", "all") else self.get(choice)

    def problem(self, engine: Provider) -> str:
        """Why the engine cannot be used even by name, or empty."""
        if engine.keyless and self._keyless is False and engine.name not in self._given:
            return "keyless engines are turned off"
        closed = engine.problem and engine.closed and engine.at_vendor
        return engine.explain("retired") if closed else engine.problem

    def tiers(self, chinese: bool) -> list[list[Provider]]:
        """The auto chain: the user's engines, then the keyless ones. Language reorders only within each of the two."""

        def route(engines: list[Provider]) -> list[Provider]:
            return sorted(engines, key=lambda engine: not engine.chinese) if chinese else engines

        return [self._own_tier if self._has_order else route(self._own_tier), route(self._keyless_tier)]

    def chain(self, chinese: bool = False) -> list[Provider]:
        """The engines of the auto chain that can be used."""
        return [engine for tier in self.tiers(chinese) for engine in tier if not self.problem(engine)]

    def why_out(self, engine: Provider) -> str:
        """Why the engine is not in the auto chain, or empty if it is."""
        if engine in self.chain():
            return ""
        if engine.closed and engine.at_vendor and engine not in self._own_tier:
            return f"closed by its vendor; for a gateway set {engine.url_variable}"
        if problem := self.problem(engine):
            return problem
        if engine.keyless:
            return "keyless, and other engines are chosen; name it, or set WEBSEARCH_KEYLESS=1"
        if engine.named_only and not self._has_order:
            return "used only when named; put it in WEBSEARCH_PRIORITY"
        return "not in the priority list"


def _by_name(given: Iterable[Provider]) -> dict[str, Provider]:
    """A second engine of one kind is renamed, as in `searxng_2`."""
    engines: dict[str, Provider] = {}
    for engine in given:
        if not isinstance(engine, Provider):
            raise TypeError("providers takes engine instances, such as Tavily(api_key=...); for names use priority=")
        if not re.fullmatch(r"[a-z0-9_]+", engine.name) or engine.name in ("auto", "all"):
            raise ValueError(f"An engine's name is lower-case letters, digits and _, not auto or all: {engine.name!r}")
        if engine.name in engines:
            count = next(count for count in itertools.count(2) if f"{engine.name}_{count}" not in engines)
            engine = copy.copy(engine)
            engine.name, engine.label = f"{engine.name}_{count}", f"{engine.label} {count}"
        engines[engine.name] = engine
    return engines
