"""Sharing state through a real redis-server."""

import contextlib
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from programs import free_port, running, wait_until
from replies import KEY, answer, fake, outcomes, status
from websearch_core import WebFetch, WebSearch
from websearch_core.providers import Tavily


class Server(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        self.process = self.enter_context(
            running(["redis-server", "--port", self.port, "--bind", "127.0.0.1", "--save", ""], self.port)
        )

    def entries(self):
        with redis.Redis(port=self.port, host="127.0.0.1") as client:
            return {name.decode(): client.get(name) for name in client.scan_iter()}


@pytest.fixture
def store():
    with Server() as server:
        server.start()
        yield server


def test_workers_share_the_cache_and_learn_of_an_outage_once(store, serve, monkeypatch):
    monkeypatch.setenv("WEBSEARCH_STORE", f" {store.url} ")
    spent = serve(status(432))
    one, two = (WebSearch([Tavily(KEY, base_url=spent.url), fake("b")]) for _ in range(2))
    assert not one.search("tea").cached
    assert two.search("tea").cached
    assert outcomes(two.search("coffee")) == [("tavily", "skipped"), ("b", "ok")]
    assert len(spent.requests) == 1
    entries = store.entries()
    assert all(name.startswith("websearch:v1:") and json.loads(value) for name, value in entries.items())
    assert KEY not in repr(entries)


def test_other_engines_or_policies_never_read_the_same_entries(store, serve):
    url = serve(answer("a")).url
    variants = [
        {"providers": [Tavily(KEY, base_url=url)]},
        {"providers": [Tavily(KEY, base_url=f"{url}/other")]},
        {"providers": [Tavily(KEY, base_url=url, params={"search_depth": "advanced"})]},
        {"providers": [Tavily(KEY, base_url=url), fake("b")]},
        {"providers": [Tavily(KEY, base_url=url)], "deny": "*secret*"},
        {"providers": [Tavily(KEY, base_url=url)], "fetch": WebFetch(allow_networks="10.0.0.0/8")},
        {"providers": [Tavily(KEY, base_url=url)], "cache": 60},
    ]
    assert not any(WebSearch(store=store.url, **variant).search("tea").cached for variant in variants)
    assert all(WebSearch(store=store.url, **variant).search("tea").cached for variant in variants)


@pytest.mark.parametrize("junk", [b"\x80\x04junk", b"[]", b'{"version": 1}', b'{"version": 2, "query": "tea"}'])
def test_an_unreadable_entry_is_a_miss(store, junk):
    web = WebSearch([fake("a", fail="quota"), fake("b")], store=store.url)
    web.search("tea")
    with redis.Redis(port=store.port, host="127.0.0.1") as client:
        client.mset(dict.fromkeys(store.entries(), junk))
    found = web.search("tea")
    assert (found.cached, outcomes(found)) == (False, [("a", "quota"), ("b", "ok")])


WORKER = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from websearch_core import WebSearch
from websearch_core.providers import Tavily
web = WebSearch([Tavily("k", base_url=sys.argv[1], rate_limit=10)], store=sys.argv[2])
WebSearch([Tavily("k", base_url=sys.argv[3])]).search("the first request of a process is slow to leave")
print(flush=True)
input()
with ThreadPoolExecutor(3) as threads:
    assert all(threads.map(web.search, [f"{os.getpid()} {n}" for n in range(10)]))
"""


def test_four_processes_stay_within_ten_requests_a_second(store, serve):
    arrivals = []

    def limited(_):
        arrivals.append(now := time.monotonic())
        return status(429, retry_after=1) if sum(now - at < 1 for at in arrivals) > 10 else answer("a")

    command = [sys.executable, "-c", WORKER, serve(limited).url, store.url, serve(answer("a")).url]
    with contextlib.ExitStack() as stack:
        workers = [
            stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            for _ in range(4)
        ]
        for worker in workers:
            worker.stdout.readline()
        for worker in workers:
            worker.stdin.write(b"\n")
            worker.stdin.flush()
        assert [worker.wait(60) for worker in workers] == [0] * 4
    assert len(arrivals) == 40  # none was refused and sent again


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_losing_redis_mid_run_loses_no_search_and_it_recovers(store, blow):
    engine = fake("a", delay=0.01)
    engine.rate_limit = 1000
    web = WebSearch([engine], store=store.url)

    def search(number):
        if number == 100:
            store.process.send_signal(blow)
        return web.search(f"q{number}")

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(search, range(300)))
    assert web.search("q299").cached  # from local state
    store.close()
    store.start()
    wait_until(lambda: web.search(f"at {time.time()}") and store.entries())


def test_a_silent_redis_leaves_a_short_search_its_time(store):
    store.process.send_signal(signal.SIGSTOP)
    assert WebSearch([fake("a", delay=0.01)], store=store.url).search("tea", timeout=0.5)


def test_tenants_stay_apart_across_workers(store, serve):
    server = serve(lambda request: status(401) if "bad" in request.headers["authorization"] else answer("a"))

    def worker(key):
        return WebSearch([Tavily(lambda: key, base_url=server.url), fake("b")], store=store.url)

    assert worker("good").search("tea").provider == "tavily"
    assert outcomes(worker("bad").search("tea")) == [("tavily", "auth"), ("b", "ok")]
    assert outcomes(worker("bad").search("coffee")) == [("tavily", "skipped"), ("b", "ok")]
    assert outcomes(worker("good").search("coffee")) == [("tavily", "ok")]
    assert worker("good").search("tea").cached


def test_the_daily_limit_holds_for_the_fleet_and_when_redis_goes_down(store, serve):
    server = serve(answer("a"))
    engines = [Tavily(KEY, base_url=server.url, daily_limit=5), fake("b")]
    workers = [WebSearch(engines, store=store.url, cache=False) for _ in range(3)]
    assert [web.search("tea").provider for web in workers * 3] == ["tavily"] * 5 + ["b"] * 4
    store.close()
    assert [web.search("tea").provider for web in workers] == ["b"] * 3


def test_a_redis_that_refuses_writes_counts_as_down(store, serve):
    with redis.Redis(port=store.port, host="127.0.0.1") as client:
        client.config_set("min-replicas-to-write", 1)
    spent = serve(status(432))
    web, end = WebSearch([Tavily(KEY, base_url=spent.url), fake("b")], store=store.url), time.monotonic() + 2.5
    web.search("tea")
    while time.monotonic() < end:  # past two checks of Redis
        assert web.search("tea").cached
        web.search(f"at {time.time()}")
        time.sleep(0.05)
    assert len(spent.requests) == 1


@pytest.mark.parametrize(
    "url", ["rediz://:hunter2@localhost", "redis://:hunter2/x@localhost", "redis://:hunter2@localhost?tea=1"]
)
def test_a_bad_address_is_refused_without_echo(url):
    with pytest.raises(ValueError, match="address") as error:
        WebSearch(store=url)
    assert "hunter2" not in str(error.value)
