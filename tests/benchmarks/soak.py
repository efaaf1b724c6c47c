"""Many calls from threads and tasks, with random faults and cancellations. Fails if one is lost or anything grows."""

import asyncio
import gc
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
from standin import StandIn

from websearch_core import WebSearch
from websearch_core.providers import Brave, SearXNG, Tavily
from websearch_core.runtime import loop

WORKERS, ROUNDS = 20, 10
CALLS_PER_CLIENT = 100  # a new client has forgotten every pause, so the faulty engines keep being met


def main(calls=20_000):
    outcomes, samples, process = [], [], psutil.Process()

    def client():
        faulty = [Tavily("a,b", base_url=f"{standin.direct}/chaos"), SearXNG(base_url=f"{standin.direct}/chaos")]
        return WebSearch([*faulty, Brave("key", base_url=f"{standin.direct}/now")], timeout=6)

    def note(found):
        assert len(found) == 5
        outcomes.extend(attempt.outcome for attempt in found.attempts if not found.cached)

    async def task(web, chance):
        try:
            async with asyncio.timeout(chance.random() / 50 if chance.random() < 0.2 else None):
                note(await web.asearch(f"q{chance.randrange(500)}"))
        except TimeoutError:
            outcomes.append("caller left")

    async def tasks(clients, seed):
        chance, room = random.Random(seed), asyncio.Semaphore(WORKERS)

        async def one(web):
            async with room:
                await task(web, chance)

        await asyncio.gather(*map(one, clients))

    async def count_tasks(_):
        return len(asyncio.all_tasks()) - 1

    start = time.perf_counter()
    with StandIn() as standin, ThreadPoolExecutor(WORKERS) as threads:
        lasting = client()
        for seed in range(ROUNDS):
            half = calls // ROUNDS // 2
            brief = [client() for _ in range(half // CALLS_PER_CLIENT + 1)]
            clients = [lasting if n % 2 else brief[n // CALLS_PER_CLIENT] for n in range(half)]
            blocking = threads.map(lambda web, n: note(web.search(f"q{n % 500}")), clients, range(seed * half, calls))
            asyncio.run(tasks(clients, seed))
            list(blocking)
            gc.collect()
            samples.append((process.memory_info().rss / 2**20, loop.run(count_tasks), len(process.net_connections())))
    print(f"{calls} calls in {time.perf_counter() - start:.0f} s, none failed. Attempts: {dict(Counter(outcomes))}\n")
    print("| After | Memory, MB | Tasks | Sockets |\n| --- | --- | --- | --- |")
    for number in (2, ROUNDS // 2, ROUNDS):
        print("| {} calls | {:.0f} | {} | {} |".format(number * calls // ROUNDS, *samples[number - 1]))
    assert samples[-1][0] < samples[ROUNDS // 2 - 1][0] + 15, "memory grew"
    assert max(sample[1] for sample in samples) < 10, "tasks were left behind"
    assert max(sample[2] for sample in samples) <= 4 * WORKERS, "sockets were left open"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
