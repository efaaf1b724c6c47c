"""The store in a file: its addresses, its cap, and all that can go wrong with it."""

import contextlib
import logging
import os
import pickle
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest
from stores import File

from interpreters import python
from programs import wait_until
from replies import KEY, answer, fake
from websearch_core import WebFetch, WebSearch
from websearch_core.providers import Tavily
from websearch_core.runtime import loop
from websearch_core.store import check_store, open_store

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions, limits and signals")


@pytest.fixture
def file(tmp_path):
    return File(tmp_path / "web.db")


def run(setting, use):
    async def job(_):
        return await use(open_store(check_store(setting)))

    return loop.run(job)


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    ("setting", "path"),
    [
        *((text, "web.db") for text in ("sqlite:///web.db", ' "SQLite:///web.db" ', "web.db", "./web.db", "~/web.db")),
        ("sqlite:///{}/a%20b/茶.db?max_bytes=2_000_000", "a b/茶.db"),
        ("cache/web", "cache/web"),
        (Path("odd?%41#name"), "odd?%41#name"),
    ],
)
def test_each_spelling_names_one_file_wherever_the_process_goes(tmp_path, monkeypatch, setting, path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    if isinstance(setting, str):
        monkeypatch.setenv("WEBSEARCH_STORE", setting.format(tmp_path))
    web = WebSearch([fake("a")], store=None if isinstance(setting, str) else setting)
    monkeypatch.chdir(tmp_path.parent)
    assert [pickle.loads(pickle.dumps(web)).search("tea").cached for _ in range(2)] == [False, True]
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [tmp_path / path]


@pytest.mark.parametrize(
    "setting",
    [
        *("localhost:6379", "localhost:6379/0", "localhost", ":hunter2@cache.db", "sqlite://web.db", "sqlite:///"),
        *("sqlite:///web.db?max_bytes=10", "sqlite:///web.db?max_bytes=1GB", "sqlite:///web.db?mode=ro"),
    ],
)
def test_what_is_no_file_is_refused(setting):
    with pytest.raises(ValueError, match="sqlite:///") as error:
        WebFetch(store=setting)
    assert "hunter2" not in str(error.value)


@posix_only
def test_only_its_owner_can_read_it_and_it_holds_no_key(tmp_path, serve):
    path, engine = (
        tmp_path / "new" / "web.db",
        Tavily(KEY, base_url=serve(answer("a")).url, daily_limit=9, rate_limit=9),
    )
    assert WebSearch([engine], store=path).search("tea")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert (b"About a" in path.read_bytes(), b"0123456789" in path.read_bytes()) == (True, False)


def test_it_stays_within_its_cap_and_drops_what_was_used_longest_ago(file):
    chance = random.Random(1)

    async def fill(store):
        await store.count("daily", 60)
        await store.set("favourite", b"1", 60)
        for number in range(150):
            if number % 5 == 0:
                file.sql("UPDATE entries SET used = used - 7200")
                await store.get(["favourite"])
            await store.set(f"page {number}", chance.randbytes(chance.choice([100, 3000, 90_000])), 60)
            assert file.path.stat().st_size <= 1_000_000
        await store.set("too large", bytes(600_000), 60)

    run(f"{file.url}?max_bytes=1000000", fill)
    assert {"favourite", "page 149", "page 0", "too large"} & file.entries().keys() == {"favourite", "page 149"}
    assert file.sql("SELECT name, total FROM limits") == [("daily", 1)]


def another_programs_database(path):
    File(path).sql("CREATE TABLE entries (name TEXT)")


def a_later_release(path):
    WebSearch([fake("a")], store=path).search("milk")
    File(path).sql("PRAGMA user_version = 2")


@pytest.mark.parametrize("make", [another_programs_database, a_later_release, lambda path: path.write_text("Notes")])
def test_a_file_that_is_not_ours_is_left_alone_with_one_warning(file, caplog, serve, make):
    make(file.path)
    before, web = file.path.read_bytes(), WebSearch([fake("a")], store=file.path)
    assert [web.search("tea").cached for _ in range(2)] == [False, True]
    assert WebFetch(allow_networks="127.0.0.1", store=file.path).fetch(serve("<p>Tea.</p>").url).content == "Tea."
    assert (file.path.read_bytes(), len(warnings(caplog))) == (before, 1)


@pytest.mark.parametrize("place", [".", "notes.txt/web.db"])
def test_a_place_that_cannot_hold_the_file_costs_no_call(tmp_path, caplog, place):
    (tmp_path / "notes.txt").touch()
    assert WebSearch([fake("a")], store=tmp_path / place).search("tea")
    assert len(warnings(caplog)) == 1


@pytest.mark.parametrize("spoil", [lambda data: data[:100] + b"\xff" * len(data), lambda data: data[:5000]])
def test_a_damaged_file_is_made_anew(file, caplog, monkeypatch, spoil):
    monkeypatch.setattr("websearch_core.store.base._RECHECK_SECONDS", 0.02)
    web = WebSearch([fake("a")], store=file.path)
    web.search("tea")
    file.path.write_bytes(spoil(file.path.read_bytes()))
    wait_until(lambda: web.search("milk") and WebSearch([fake("a")], store=file.path).search("coffee").cached)
    assert (file.sql("PRAGMA integrity_check"), len(warnings(caplog))) == ([("ok",)], 1)


def test_a_locked_file_leaves_a_short_search_its_time(file):
    web = WebSearch([fake("a")], store=file.path)
    web.search("tea")
    with contextlib.closing(sqlite3.connect(file.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert web.search("milk", timeout=1)


@posix_only
@pytest.mark.parametrize(
    "fault",
    [
        "resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))",
        "os.chmod(path, 0o400); os.getuid() or os.setuid(65534)",  # root could still write
    ],
    ids=["full", "read-only"],
)
def test_a_full_or_read_only_disk_costs_no_call(file, fault):
    assert python(f"""
        import logging, os, resource
        from websearch_core import WebSearch
        from websearch_core.testing import FakeEngine
        path, said = {str(file.path)!r}, []
        logging.getLogger("websearch_core").addFilter(said.append)
        rows = [{{"title": "Tea", "url": "https://a.example/", "snippet": "Hot. " * 99}}]
        web = WebSearch([FakeEngine(rows)], store=path)
        web.search("tea")
        assert web.search("tea").cached  # a hit imports modules, which another user may be unable to read
        {fault}
        print(sum(len(web.search(str(n))) for n in range(100)), web.search("99").cached, len(said))
    """) == ["100", "True", "1"]
    assert file.sql("PRAGMA integrity_check") == [("ok",)]


def test_a_file_that_is_deleted_while_in_use_is_made_anew(file, caplog):
    web = WebSearch([fake("a")], store=file.path)
    web.search("tea")
    file.path.unlink()
    assert [web.search("tea").cached for _ in range(2)] == [False, True]
    assert (len(file.entries()), warnings(caplog)) == (1, [])


def test_a_thread_that_outlives_the_main_one_still_stores(file):
    python(f"""
        import threading
        from websearch_core import WebSearch
        from websearch_core.testing import FakeEngine
        web = WebSearch([FakeEngine([{{"title": "Tea", "url": "https://a.example/"}}])], store={str(file.path)!r})
        web.search("tea")
        threading.Thread(target=lambda: (threading.main_thread().join(), web.search("milk"))).start()
    """)
    assert len(file.entries()) == 2


WRITER = """
import asyncio, os, sys
from pathlib import Path
from websearch_core.store.sqlite import SqliteBackend
file = SqliteBackend(Path(sys.argv[1]), 4_000_000)
for _ in range(7):
    if not os.fork():
        break
async def write():
    for number in range(int(sys.argv[2])):
        await file.set(f"{os.getpid()} {number}", b"tea" * 30_000, 60)
        assert await file.get([f"{os.getpid()} {number}"]) in ([None], [b"tea" * 30_000])
        await file.count("total", 60)
try:
    asyncio.run(write())
finally:
    while True:
        try:
            os.wait()
        except ChildProcessError:
            break
"""


@posix_only
def test_eight_processes_that_start_together_lose_no_count(file):
    done = subprocess.run([sys.executable, "-c", WRITER, file.path, "10"], capture_output=True, text=True)
    assert (done.stderr, file.sql("SELECT total FROM limits")) == ("", [(80,)])


@posix_only
def test_writers_that_are_killed_leave_a_sound_file(file, caplog):
    with subprocess.Popen([sys.executable, "-c", WRITER, file.path, "999999"], start_new_session=True) as writers:
        try:
            wait_until(lambda: file.path.exists() and file.path.stat().st_size > 1_000_000)
            end = time.monotonic() + 30
            while not Path(f"{file.path}-journal").exists() and time.monotonic() < end:
                pass
        finally:
            os.killpg(writers.pid, 9)
    assert [WebSearch([fake("a")], store=file.path).search("tea").cached for _ in range(2)] == [False, True]
    assert (file.sql("PRAGMA integrity_check"), warnings(caplog)) == ([("ok",)], [])


def test_a_file_of_version_1_still_opens(file, caplog):
    shutil.copy(Path(__file__).parents[1] / "saved" / "v1-store.db", file.path)

    async def read(store):
        return await store.get(["websearch:v1:search:sample"]), await store.count("websearch:v1:daily:sample", 60)

    assert (run(file.path, read), warnings(caplog)) == (([b'{"query": "tea"}'], 3), [])
