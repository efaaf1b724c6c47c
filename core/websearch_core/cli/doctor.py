"""`websearch doctor`: a report, free of secrets, on how the environment is read."""

import asyncio
import difflib
import functools
import os
import platform
import re
from collections.abc import Iterator

from ..fetch.hosted import READERS, KimiCodeReader
from ..formats.images import NEEDS_PILLOW, has_pillow
from ..formats.ocr import NEEDS_TESSERACT, tesseract_languages
from ..net.proxies import CA_FILE_VARIABLES, CA_FOLDER_VARIABLE, PROXY_VARIABLES
from ..providers import Provider
from ..runtime import loop
from ..runtime.context import CallContext
from ..search.attempt import EngineAttempt
from ..search.circuit_breaker import EngineStatus
from ..search.client import WebSearch, open_state, registry_of
from ..search.plan import make_plan
from ..search.rate_limits import keys_for
from ..search.registry import engine_classes
from ..search.request import SearchRequest
from ..search.results import Attempt
from ..services.service import Service
from ..store import backend_at, shared_backend
from ..text.typed import variable
from ..version import __version__
from .options import chosen_store
from .terminal import say

_SETTINGS = ("PRIORITY", "KEYLESS", "ENGINE", "MAX_RESULTS", "TIMEOUT", "STORE", "TOKEN", "CONTACT", "TRACE_CONTENT")
_READER_SETTINGS = ("BROWSER", "GITHUB_TOKEN", "GITHUB_URL", "STACKEXCHANGE_URL", "WAYBACK_URL")
_CERTIFICATES = (*CA_FILE_VARIABLES, CA_FOLDER_VARIABLE)
# Variables of other products that look like settings.
_NOT_OURS = ("SERP_API_KEY", "JINA_API_BASE", "PERPLEXITY_API_BASE", "FIRECRAWL_API_URL", "MOONSHOT_API_BASE")
_CONTACT_SET = "Contact: set, and sent to sites in the User-Agent."
_NO_CONTACT = (
    "Contact: none. Wikipedia and some other sites refuse clients that name none. "
    "Set WEBSEARCH_CONTACT to an e-mail address or a URL, which sites will see in the User-Agent."
)


def _known_variables() -> list[str]:
    names = [f"WEBSEARCH_{setting}" for setting in _SETTINGS + _READER_SETTINGS] + ["STACKEXCHANGE_API_KEY"]
    services: list[type[Service]] = [*engine_classes(), *READERS.values(), KimiCodeReader]
    for service in services:
        names += [*service.key_variables, *service.url_variables, *service.other_variables]
        settings = ("URL", "RATE_LIMIT", "DAILY_LIMIT") if issubclass(service, Provider) else ("URL",)
        names += [f"WEBSEARCH_{service.name.upper()}_{setting}" for setting in settings]
    return list(dict.fromkeys(names))


def misspelt_variables() -> Iterator[str]:
    known = _known_variables()
    for name in sorted(set(os.environ) - {*known, *_NOT_OURS, "WEBSEARCH_CORPUS"}):  # the last is for our tests
        upper = name.upper()
        # Most variables end in _API_KEY, so the vendor's name has to be close as well.
        vendor = re.split("[_-]", upper.replace("WEB_SEARCH", "WEBSEARCH"))[0]
        near = [ours for ours in known if difflib.SequenceMatcher(None, vendor, ours.split("_")[0]).ratio() >= 0.8]
        if close := difflib.get_close_matches(upper, near, n=1, cutoff=0.88 if upper.startswith("WEB") else 0.8):
            if not variable(close[0]):
                yield f"{name} is not read. Did you mean {close[0]}?"
        elif upper.startswith("WEBSEARCH_"):
            yield f"{name} is not read: there is no such setting."


def engine_lines(web: WebSearch) -> Iterator[str]:
    registry = registry_of(web)
    for name, engine in registry.engines.items():
        why = registry.why_out(engine)
        keys = len(engine.keys) if any(engine.keys) else 0
        without_key = "keyless" if engine.keyless else "named" if engine.named_only else "address set"
        reason = f"{keys} key{'s' * (keys > 1)} set" if keys else without_key
        yield f"{name:<14} {'out' if why else 'in':<4} {why or reason}"


async def _try_engines(web: WebSearch, emit: loop.Emit) -> list[Attempt]:
    """One attempt on each: no retry, and nothing read from or written to a shared store."""
    registry, timeout = registry_of(web), web.defaults.timeout

    async def ask(engine: Provider) -> Attempt:
        query, context = "绿茶" if engine.chinese else "green tea", CallContext.start(timeout, None, emit)
        request = SearchRequest(query=query, engine=engine.name, max_results=1, timeout=timeout)
        [prepared] = make_plan(request, registry, None)
        async with keys_for([engine], context) as keys:
            attempt = EngineAttempt(prepared, EngineStatus(keys.slots[engine.name]), context, open_state(None, "", {}))
            await attempt.run("search", has_fallback=False)
        return attempt.summary

    names = [name for name, usable in web.list_engines().items() if usable or name == web.defaults.engine]
    return await asyncio.gather(*(ask(engine) for engine in map(registry.get, names) if not registry.problem(engine)))


def report(live: bool) -> bool:
    """Whether all is well."""
    say(f"websearch-tools {__version__}, Python {platform.python_version()}, {platform.system()}")
    present = filter(variable, (*_known_variables(), *PROXY_VARIABLES, *_CERTIFICATES))
    say(f"Variables that are set (values not shown): {', '.join(present) or 'none'}")
    say(_CONTACT_SET if variable("WEBSEARCH_CONTACT") else _NO_CONTACT)
    say("Pictures: Pillow is installed." if has_pillow() else NEEDS_PILLOW)
    languages = tesseract_languages()
    say(NEEDS_TESSERACT if languages is None else f"OCR: Tesseract reads {', '.join(languages) or 'no language'}.")
    problems = list(misspelt_variables())
    try:
        web = WebSearch()
    except (ValueError, ImportError) as error:
        problems.append(str(error))
    else:
        problems += [*_setting_problems(web), *_report_store(), *_report_engines(web, live)]
    say("\nProblems:\n" + "\n".join(f"- {problem}" for problem in problems) if problems else "\nNo problems found.")
    return not problems


def _setting_problems(web: WebSearch) -> Iterator[str]:
    registry = registry_of(web)
    if (pinned := registry.engines.get(web.defaults.engine)) and (problem := registry.problem(pinned)):
        yield f"WEBSEARCH_ENGINE names {pinned.name}, which is not usable: {problem}"
    for name in _CERTIFICATES:
        if (paths := variable(name)) and not any(map(os.path.exists, paths.split(os.pathsep))):
            yield f"{name} names a path that does not exist."


def _report_store() -> list[str]:
    if (address := chosen_store()) == "memory":
        say("Store: memory.")
        return []
    say(f"Store: {getattr(backend_at(address), 'path', 'Redis')}")

    async def check(_: loop.Emit) -> str:
        return await shared_backend(address).problem()

    problem = loop.run(check)
    return [f"{problem}; check WEBSEARCH_STORE. Meanwhile, calls use memory."] if problem else []


def _report_engines(web: WebSearch, live: bool) -> list[str]:
    registry = registry_of(web)
    say("")
    for language, chinese in (("an English", False), ("a Chinese", True)):
        chain = " → ".join(engine.name for engine in registry.chain(chinese))
        say(f"Chain for {language} query: {chain or 'empty'}")
    if web.defaults.engine != "auto":
        say(f"WEBSEARCH_ENGINE replaces the chain with: {web.defaults.engine}")
    say("\n" + "\n".join(engine_lines(web)))
    chosen = [engine for tier in registry.tiers(chinese=False) for engine in tier]
    problems = [f"{engine.name}: {problem}" for engine in chosen if (problem := registry.problem(engine))]
    if not registry.chain():
        return [*problems, "No engine is usable."]
    if live:
        say("\nOne query to each usable engine:")
        for attempt in loop.run(functools.partial(_try_engines, web)):
            say(f"{attempt.provider:<14} {attempt.outcome:<13} {attempt.seconds:5.2f} s  {attempt.detail}".rstrip())
            problems += [] if attempt.outcome in ("ok", "empty") else [str(attempt)]
    return problems
