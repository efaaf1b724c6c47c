"""Each thread's searches and fetches go to its own cassette."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import vcr
from recordings import record
from scripted_agents import ChatServer, run_agent, wrapper_of

from interpreters import python
from websearch_core import WebSearch

# In a process of its own, since vcrpy before 10 leaves its patches behind when cassettes close out of order.
PROGRAM = """
import threading, httpx, vcr
from concurrent.futures import ThreadPoolExecutor
from websearch_core import WebSearch
from websearch_core.testing import Sandbox, vcr_config

settings = vcr_config()

def run_both(web):
    first_open, both_open, first_closed = threading.Event(), threading.Barrier(2), threading.Event()

    def first():
        with vcr.use_cassette("green.yaml", **settings) as cassette:
            first_open.set()
            both_open.wait(60)
            found = web.search("green tea")
        first_closed.set()
        return found[0].title, len(cassette), cassette.play_count

    def second():
        first_open.wait(60)
        with vcr.use_cassette("black.yaml", **settings) as cassette:
            both_open.wait(60)
            web.search("milk")
            first_closed.wait(60)
            found = web.search("black tea")
        return found[0].title, len(cassette), cassette.play_count

    with ThreadPoolExecutor(2) as pool:
        print([job.result() for job in [pool.submit(first), pool.submit(second)]])

with Sandbox() as sandbox:
    web = WebSearch([sandbox.engine()])
    run_both(web)
    run_both(web)
    print(len(sandbox.requests), web.search("asyncio")[0].title, httpx.get(sandbox.url).status_code)
"""


def test_two_threads_record_and_replay_and_leave_the_live_web_working(tmp_path):
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "[('How to brew green tea', 1, 0), ('Black tea: water, time and milk', 2, 0)]",
        "[('How to brew green tea', 1, 1), ('Black tea: water, time and milk', 2, 2)]",
        "3 Timeouts in Python asyncio 404",
    ], done.stderr


@pytest.mark.skipif(int(vcr.__version__.partition(".")[0]) < 10, reason="vcrpy itself mixes up the models' requests")
@pytest.mark.parametrize("agent", ["langchain-openai", "llamaindex-openai"])
def test_two_agents_at_once_record_and_replay(agent, sandbox, tmp_path):
    tools, both_open = [wrapper_of(agent).WebSearchTool(client=WebSearch([sandbox.engine()]))], threading.Barrier(2)

    def ask(query, model):
        def run():
            both_open.wait(60)
            return run_agent(agent, model.url, tools, query)

        return record(tmp_path / f"{query}.yaml", run)

    queries = ["milk", "asyncio"]
    models = [ChatServer([[("web_search", {"query": query})], query]) for query in queries]
    with ThreadPoolExecutor(2) as pool:
        recorded = list(pool.map(ask, queries, models))
        for model in models:
            model.close()
        assert list(pool.map(ask, queries, models)) == recorded
    assert [answer for answer, _ in recorded] == queries
    assert len(sandbox.requests) == 2


def test_nothing_stays_patched_after_a_cassette(tmp_path):
    assert (
        python(f"""
        import gc, vcr.cassette
        from websearch_core.runtime.context import Environment
        from websearch_core.testing import vcr_config
        context = vcr.cassette.CassetteContextDecorator
        live = Environment.current(), context.__enter__, context.__exit__
        for _ in range(2):
            with vcr.use_cassette({str(tmp_path / "c.yaml")!r}, **vcr_config()):
                print(Environment.current() is live[0])
            gc.collect()
            print((Environment.current(), context.__enter__, context.__exit__) == live)
    """)
        == ["False", "True"] * 2
    )
