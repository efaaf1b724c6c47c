"""One loop under both faces: threads, event loops, forks, gevent and exit."""

import asyncio
import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from interpreters import python
from programs import wait_until
from replies import KEY, SILENCE, answer
from websearch_core import WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing.loopback import Response


def test_every_kind_of_caller_shares_one_connection(serve):
    server = serve(answer("a"))
    web = WebSearch([Tavily(KEY, base_url=server.url)], cache=False)

    async def blocking_call_in_a_running_loop():
        return web.search("tea")

    assert web.search("tea")
    assert asyncio.run(web.asearch("tea"))
    assert asyncio.run(web.asearch("tea"))
    assert asyncio.run(blocking_call_in_a_running_loop())
    assert copy.deepcopy(web).search("tea")
    assert pickle.loads(pickle.dumps(web)).search("tea")
    assert len(server.requests) == 6
    assert len({request.connection for request in server.requests}) == 1


def test_many_threads_get_their_own_answers_and_events(serve):
    web = WebSearch([Tavily(KEY, base_url=serve(lambda request: answer(request.json["query"])).url)])

    def search(number):
        threads = set()
        found = web.search(f"q{number}", on_event=lambda _: threads.add(threading.current_thread()))
        assert threads == {threading.current_thread()}
        return found[0].site_name

    with ThreadPoolExecutor(20) as threads:
        assert list(threads.map(search, range(100))) == [f"q{number}.example" for number in range(100)]


async def test_cancelling_the_caller_closes_the_request(serve):
    hung_up = threading.Event()

    def drip():
        try:
            while not server.closed.wait(0.02):
                yield b" "
        finally:
            hung_up.set()

    server = serve(lambda _: Response(drip()))
    task = asyncio.create_task(WebSearch([Tavily(KEY, base_url=server.url)]).asearch("tea", timeout=600))
    await asyncio.to_thread(wait_until, lambda: server.requests)
    task.cancel()
    assert await asyncio.to_thread(hung_up.wait, 30)


@pytest.mark.skipif(sys.platform == "win32", reason="no fork")
def test_parent_and_child_both_work_after_a_fork(serve):
    server = serve(answer("a"))
    assert python(f"""
        import os, sys
        from websearch_core import WebSearch
        from websearch_core.providers import Tavily
        web = WebSearch([Tavily("k", base_url="{server.url}")], cache=False)
        web.search("before")
        if os.fork() == 0:
            print(len(web.search("child")))
            sys.exit()
        os.wait()
        print(len(web.search("parent")))
    """) == ["1", "1"]
    before, child, parent = (request.connection for request in server.requests)
    assert before == parent != child


def test_the_interpreter_exits_while_a_lookup_and_a_request_hang(serve):
    assert python(f"""
        import socket, threading, time
        from websearch_core import WebSearch, SearchError
        from websearch_core.providers import Tavily
        silent = WebSearch([Tavily("k", base_url="{serve(SILENCE).url}")])
        threading.Thread(target=lambda: silent.search("tea", timeout=600), daemon=True).start()
        time.sleep(0.3)
        socket.getaddrinfo = lambda *args: time.sleep(600)
        try:
            WebSearch([Tavily("k", base_url="http://stuck.example")]).search("tea", timeout=0.3)
        except SearchError as error:
            print(error.attempts[0].outcome)
    """) == ["timeout"]


def test_importing_starts_nothing_and_loads_no_framework():
    assert python("""
        import sys, threading, websearch_core, websearch_core.tools, websearch_core.testing, websearch_core.cli
        heavy = {"langchain_core", "llama_index", "fastapi", "mcp", "redis", "vcr"}
        print(threading.active_count(), *heavy & set(sys.modules))
    """) == ["1"]


@pytest.mark.parametrize("first", ["web.search('a')", "asyncio.run(web.asearch('a'))"])
def test_under_gevent_the_program_can_still_run_its_own_loop(serve, first):
    server = serve(answer("a"))
    assert python(f"""
        from gevent import monkey; monkey.patch_all()
        import asyncio, gevent
        from websearch_core import WebSearch
        from websearch_core.providers import Tavily
        web = WebSearch([Tavily("k", base_url="{server.url}")], cache=False)
        print(len({first}))
        print(asyncio.run(asyncio.sleep(0.01, "slept")), len(asyncio.run(web.asearch("b"))))
        print(sum(len(job.get()) for job in [gevent.spawn(web.search, str(n)) for n in range(20)]))
    """) == ["1", "slept", "1", "20"]
