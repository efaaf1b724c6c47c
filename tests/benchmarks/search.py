"""Search through each tool, beside a bare request and two peers, when engines are healthy, faulty and loaded."""

import asyncio
import contextlib
import inspect
import io
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean, median

import httpx
from standin import StandIn

from websearch_core import WebSearch
from websearch_core.providers import Brave, Tavily

NUMBERS = itertools.count()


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
}


class Trial:
    """One client, new, on origins that are new to the process."""

    def __init__(self, standin, name, mode="ok"):
        self.standin, self.is_async = standin, name.endswith(" async")
        self.origins = standin.new_origin(), standin.new_origin()
        self.call = {**OURS, **PEERS, "bare": bare}[name](f"{self.origins[0]}/{mode}", f"{self.origins[1]}/ok")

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
    queries = [f"{query} stall" if n % 10 == 9 else query for n, query in enumerate(fresh(20))]
    return fmean(Trial(standin, name, mode).in_turn(queries))


def identical(standin, name):
    trial = Trial(standin, name)
    trial.at_once([fresh(1) * 50])
    return trial.requests()


def row(case, figures, target, unit=1000, digits=0):
    """Each figure with, for ours, how many times better it is than the best peer's."""
    best = min(figures[name] for name in PEERS if name in figures)
    peers = [f"{figures[name] * unit:.{digits}f}" if name in figures else "no fallback" for name in PEERS]
    mine = [f"{figures[name] * unit:.{digits}f} ({best / figures[name]:.1f}x)" for name in OURS]
    print(f"| {' | '.join([case, *peers, *mine, target])} |", flush=True)


def main():
    everyone, with_fallback = [*PEERS, *OURS], ["toolregistry-hub", *OURS]
    print(f"| Case | {' | '.join(everyone)} | Target |\n{'| --- ' * (len(everyone) + 2)}|")
    with StandIn() as standin, ThreadPoolExecutor() as aside:
        steady = {name: healthy(standin, name) for name in ["bare", *everyone]}
        base = steady["bare"][0]
        cells = [f"{steady[name][0] * 1000:.0f} ({steady[name][0] / base - 1:+.1%})" for name in everyone]
        print(f"| Healthy, median ms; a bare request takes {base * 1000:.0f} | {' | '.join(cells)} | +3% |")
        print(f"| Extra requests when healthy | {' | '.join(str(steady[name][2]) for name in everyone)} | 0 |")
        cpu = {name: steady[name][1] for name in everyone}
        row(f"Client CPU per call, ms; a bare request takes {steady['bare'][1] * 1000:.2f}", cpu, "8x", digits=2)
        blocking = min(cpu[name] for name in PEERS if not name.endswith(" async"))
        ratios = " | ".join(f"{blocking / cpu[name]:.1f}x" for name in OURS)
        print(f"| The same, beside the best sync peer | | | | {ratios} | 8x |")
        loaded = {name: fmean(Trial(standin, name).at_once([fresh(200) for _ in range(8)])[2:]) for name in everyone}
        row("200 calls at once, warm, mean ms", loaded, "2x")
        row("50 identical calls at once, requests", {name: identical(standin, name) for name in everyone}, "1", unit=1)
        hub_on_silence = aside.submit(faulty, standin, "toolregistry-hub", "silent")  # it only waits, for minutes
        row("One call in ten stalls 5 s, mean ms", {name: faulty(standin, name, "stalls") for name in everyone}, "2x")
        row("First engine gives 503, mean ms", {name: faulty(standin, name, "503") for name in with_fallback}, "2x")
        silent = {name: faulty(standin, name, "silent") for name in OURS}
        row("First engine silent, mean ms", {**silent, "toolregistry-hub": hub_on_silence.result()}, "15x")


if __name__ == "__main__":
    main()
