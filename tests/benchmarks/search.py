"""Search through each tool, beside a bare request and three peers, when engines are healthy, faulty and loaded."""

import asyncio
import contextlib
import gc
import inspect
import io
import itertools
import multiprocessing
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median
from types import SimpleNamespace

import httpx
from standin import StandIn

from websearch_core import WebSearch
from websearch_core.providers import Brave, Tavily

NUMBERS = itertools.count()
FOLDER = tempfile.TemporaryDirectory()


def ours(framework, is_async):
    def make(first, second):
        web = WebSearch([Tavily("key", base_url=first), Brave("key", base_url=second)])
        if framework == "LangChain":
            from langchain_websearch import WebSearchTool

            tool = WebSearchTool(client=web)
            method = tool.ainvoke if is_async else tool.invoke
            return lambda query: method({"type": "tool_call", "id": "1", "name": tool.name, "args": {"query": query}})
        from llamaindex_websearch import WebSearchTool

        tool = WebSearchTool(client=web)
        return lambda query: (tool.acall if is_async else tool.call)(query=query)

    return make


def langchain_tavily(is_async):
    def make(first, second):
        from langchain_tavily import TavilySearch

        tool = TavilySearch(tavily_api_key="key", api_base_url=first, max_results=5)
        method = tool.ainvoke if is_async else tool.invoke
        return lambda query: method({"type": "tool_call", "id": "1", "name": tool.name, "args": {"query": query}})

    return make


def hub(first, second):
    with contextlib.redirect_stderr(io.StringIO()):  # its loggers keep the stream that they find on import
        from toolregistry_hub.websearch.websearch_brave import BraveSearch
        from toolregistry_hub.websearch.websearch_tavily import TavilySearch
        from toolregistry_hub.websearch.websearch_unified import WebSearch as HubSearch

    web = HubSearch(priority="tavily,brave")
    web._engine_cache = {
        "tavily": TavilySearch("key", rate_limit_delay=0),
        "brave": BraveSearch("key", rate_limit_delay=0),
    }
    web._engine_cache["tavily"].base_url, web._engine_cache["brave"].base_url = first, f"{second}/res/v1"
    return web.search


def plus(first, second):
    """It keeps what it learns in its modules and on disk, so a new client is a new import with a new folder."""
    for name in [name for name in sys.modules if name.startswith("web_search_plus_mcp")]:
        del sys.modules[name]
    os.environ.update(WSP_CACHE_DIR=tempfile.mkdtemp(dir=FOLDER.name), BRAVE_API_KEY="b" * 32, TAVILY_API_KEY="t" * 32)
    from web_search_plus_mcp import providers, search

    def on_loopback(send):
        def sender(url, *args, **kwargs):  # it asks Brave first
            url = url.replace("https://api.search.brave.com", first).replace("https://api.tavily.com", second)
            return send(url, *args, **kwargs)

        return sender

    providers.make_request = on_loopback(providers.make_request)
    providers.make_get_request = on_loopback(providers.make_get_request)
    return lambda query: search.run_search_request(query=query)


def bare(first, second):
    client = httpx.Client()
    return lambda query: client.post(f"{first}/search", json={"query": query}).json()


OURS = {
    f"{name} {face}": ours(name, face == "async") for name in ("LangChain", "LlamaIndex") for face in ("sync", "async")
}
PEERS = {
    "langchain-tavily sync": langchain_tavily(False),
    "langchain-tavily async": langchain_tavily(True),
    "toolregistry-hub": hub,
    "web-search-plus-mcp": plus,
}


class Trial:
    """One client, new, on origins that are new to the process."""

    def __init__(self, standin, name, mode="ok"):
        self.standin, self.is_async = standin, name.endswith(" async")
        self.origins = standin.new_origin(), standin.new_origin()
        addresses = f"{self.origins[0]}/{mode}", f"{self.origins[1]}/{'varied' if mode == 'varied' else 'ok'}"
        self.call = {**OURS, **PEERS, "bare": bare}[name](*addresses)

    def requests(self):
        return sum(map(self.standin.requests_to, self.origins))

    def in_turn(self, queries):
        async def each():
            seconds, answers, cpu = [], [], time.process_time()
            for query in queries:
                start = time.perf_counter()
                answers.append(await answer if inspect.isawaitable(answer := self.call(query)) else answer)
                seconds.append(time.perf_counter() - start)
            self.cpu = (time.process_time() - cpu) / len(queries)
            check(answers)
            return seconds

        return asyncio.run(each())

    def at_once(self, rounds):
        """The seconds that each round of queries takes, as tasks or on as many threads."""

        async def each(threads):
            seconds = []
            for queries in rounds:
                start = time.perf_counter()
                answers = (
                    await asyncio.gather(*map(self.call, queries))
                    if self.is_async
                    else list(threads.map(self.call, queries))
                )
                seconds.append(time.perf_counter() - start)
                check(answers)
            return seconds

        with ThreadPoolExecutor(len(rounds[0])) as threads:
            return asyncio.run(each(threads))


def check(answers):
    assert all("Green tea, part 4" in str(answer) for answer in answers), "a client did not get the results"


def fresh(count):
    return [f"green tea {next(NUMBERS)}" for _ in range(count)]


def healthy(standin, name):
    trial = Trial(standin, name)
    trial.in_turn(fresh(3))
    seconds = median(trial.in_turn(fresh(30)))
    return seconds, trial.cpu, trial.requests() - 33


def faulty(standin, name, mode):
    calls = 3 if (name, mode) == ("toolregistry-hub", "silent") else 20  # it learns nothing, and waits 10 s each time
    queries = [f"{query} stall" if n % 10 == 9 else query for n, query in enumerate(fresh(calls))]
    return fmean(Trial(standin, name, mode).in_turn(queries))


def identical(standin, name):
    trial = Trial(standin, name)
    trial.at_once([fresh(1) * 50])
    return trial.requests()


def varied(standin, name):
    """The mean seconds, and the share of extra requests, when ten callers meet service times that vary."""
    trial = Trial(standin, name, "varied")
    with ThreadPoolExecutor(10) as callers:
        seconds = [each for turns in callers.map(trial.in_turn, [fresh(30) for _ in range(10)]) for each in turns]
    return fmean(seconds), trial.requests() / len(seconds) - 1


EVERYONE = [*PEERS, *OURS]
WITH_FALLBACK = ["toolregistry-hub", "web-search-plus-mcp", *OURS]


def show(case, cells):
    print(f"| {' | '.join([case, *(cells.get(name, '') for name in EVERYONE)])} |", flush=True)


def row(case, figures, unit=1000, digits=0):
    """Each figure with, for ours, how many times better it is than the best peer's."""
    best = min(figures[name] for name in PEERS if name in figures)
    ratios = {name: f" ({best / figures[name]:.2f}x)" for name in OURS if name in figures}
    show(case, {name: f"{figure * unit:.{digits}f}{ratios.get(name, '')}" for name, figure in figures.items()})


def when_healthy(standin):
    steady = {name: healthy(standin, name) for name in ["bare", *EVERYONE]}
    base, base_cpu, _ = steady["bare"]
    times = {name: f"{seconds * 1000:.0f} ({seconds / base - 1:+.1%})" for name, (seconds, _, _) in steady.items()}
    show(f"Healthy, median ms; a bare request takes {base * 1000:.0f}", times)
    show("Extra requests when healthy", {name: str(extra) for name, (_, _, extra) in steady.items()})
    cpu = {name: seconds for name, (_, seconds, _) in steady.items()}
    row(f"Client CPU per call, ms; a bare request takes {base_cpu * 1000:.2f}", cpu, digits=2)


def under_load(standin):
    loaded = {name: fmean(Trial(standin, name).at_once([fresh(200) for _ in range(8)])[2:]) for name in EVERYONE}
    row("200 calls at once, warm, mean ms", loaded)
    row("50 identical calls at once, requests", {name: identical(standin, name) for name in EVERYONE}, unit=1)


def warmed(measure, standin, name, *args):
    Trial(standin, name).in_turn(fresh(1))  # another client pays for the process's imports and certificates
    return measure(standin, name, *args)


def side_by_side(standin, measure, names, *args):
    """For trials that mostly wait: four at a time, each in a process of its own."""
    for name in names:
        Trial(standin, name)  # so that no process imports a framework while others are being timed
    gc.freeze()  # or each process would copy and scan the frameworks' objects in the middle of its trial
    origins = [[standin.new_origin() for _ in range(4)] for _ in names]
    own = [SimpleNamespace(new_origin=each.pop, requests_to=StandIn.requests_to) for each in origins]
    trials = [(measure, each, name, *args) for each, name in zip(own, names, strict=True)]
    with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as processes:
        return dict(zip(names, processes.starmap(warmed, trials, chunksize=1), strict=True))


def under_faults(standin):
    row("One call in ten stalls 5 s, mean ms", side_by_side(standin, faulty, EVERYONE, "stalls"))
    row("First engine gives 503, mean ms", side_by_side(standin, faulty, WITH_FALLBACK, "503"))
    row("First engine silent, mean ms", side_by_side(standin, faulty, WITH_FALLBACK, "silent"))


def when_times_vary(standin):
    figures = side_by_side(standin, varied, ["web-search-plus-mcp", "LangChain sync"])
    row("Service times vary, mean ms", {name: seconds for name, (seconds, _) in figures.items()})
    show("Extra requests when they vary", {name: f"{extra:.1%}" for name, (_, extra) in figures.items()})


def main():
    parts = {"healthy": when_healthy, "load": under_load, "faults": under_faults, "varied": when_times_vary}
    print(f"| Case | {' | '.join(EVERYONE)} |\n{'| --- ' * (len(EVERYONE) + 1)}|")
    with StandIn() as standin:
        for name in sys.argv[1:] or parts:
            parts[name](standin)


if __name__ == "__main__":
    main()
