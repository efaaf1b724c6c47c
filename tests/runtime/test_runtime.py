"""One loop under both faces: threads, event loops, forks, connections and exit."""

import asyncio
import copy
import pickle
import ssl
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from programs import wait_until
from replies import KEY, SILENCE, answer, fake
from websearch_core import SearchError, WebSearch
from websearch_core.net import pool
from websearch_core.providers import Tavily
from websearch_core.testing.loopback import Response


def python(code):
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", textwrap.dedent(code)],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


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


def test_idle_connections_are_closed(serve, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.05)
    server = serve(answer("a"))
    assert WebSearch([Tavily(KEY, base_url=server.url)]).search("tea")
    wait_until(lambda: not server._server.connections)


def test_a_connection_that_the_server_dropped_is_replaced_unnoticed(serve):
    def hang_up(_):
        raise ConnectionResetError

    web = WebSearch([Tavily(KEY, base_url=serve(answer("a"), hang_up, answer("b")).url), fake("other")])
    assert [web.search(query).providers_tried for query in ("one", "two")] == [["tavily"]] * 2


def test_certificate_variables_are_honoured(serve, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    web = WebSearch([Tavily(KEY, base_url=serve(answer("a"), tls=context).url)])
    with pytest.raises(SearchError, match=r"certificate was not accepted.*SSL_CERT_FILE"):
        web.search("tea")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    with pytest.raises(SearchError, match="could not be read"):
        web.search("tea")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    assert web.search("tea")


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


@pytest.mark.skipif(sys.platform == "win32", reason="no limit on open files")
def test_connections_stay_within_half_the_limit_on_open_files(serve):
    first, second = serve(answer("a")), serve(answer("b"))
    assert python(f"""
        import asyncio, resource
        from websearch_core import WebSearch
        from websearch_core.providers import Tavily
        resource.setrlimit(resource.RLIMIT_NOFILE, (60, 60))
        async def burst(url):
            web = WebSearch([Tavily("k", base_url=url)])
            return sum(len(found.attempts) for found in await asyncio.gather(*map(web.asearch, map(str, range(200)))))
        print(asyncio.run(burst("{first.url}")), asyncio.run(burst("{second.url}")))
    """) == ["200", "200"]
    assert len({request.connection for request in first.requests}) <= 30
