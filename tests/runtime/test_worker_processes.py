"""Reading runs where it can be stopped. Each test runs a real program, and looks at its child processes."""

import gzip
import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest

from pdfs import endless_pdf, make_pdf, text
from programs import wait_until
from websearch_core.testing.loopback import Response

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and fork")
PREAMBLE = """
import asyncio, os, pathlib, sys, threading, time, psutil
from websearch_core import FetchError, WebFetch

pages = WebFetch(allow_networks="127.0.0.1/32", cache=False, timeout=120)
site = sys.argv[1]

def read(path, **options):
    try:
        return pages.fetch(site + path, **options).content.split()[-1]
    except FetchError as error:
        return error.reason

def workers():
    return psutil.Process().children()

def wait_for_work():
    while not any(worker.memory_info().rss > 100e6 for worker in workers()):
        time.sleep(0.01)
"""


@pytest.fixture
def start(serve, tmp_path):
    """Starts a script, which has no `__main__` guard."""
    unclosed = "".join(f"<b id={number}>" for number in range(400)) + "<p>x" * 2_400_000
    pages = {
        "/sound": lambda: make_pdf(["Tides"]),
        "/endless": endless_pdf,
        "/one-endless-page": lambda: endless_pdf([text(40, 99, "Ebb")], [text(40, 99, "Flood")]),
        "/two-endless-pages": lambda: endless_pdf(["/form0 Do"]),
        "/hello": lambda: "<p>hello</p>",
        "/large": lambda: "<title>Large</title>" + "<p>Some words of a long page.</p>" * 30_000 + "<p>The very end",
        "/unclosed": lambda: Response(
            gzip.compress(unclosed.encode(), 1), headers={"content-type": "text/html", "content-encoding": "gzip"}
        ),
    }
    site, programs = serve(lambda request: pages[request.path]()), []

    def start(script, **options):
        (path := tmp_path / "program.py").write_text(PREAMBLE + textwrap.dedent(script))
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        programs.append(
            subprocess.Popen([sys.executable, "-W", "error::ResourceWarning", path, site.url], **pipes, **options)
        )
        return programs[-1]

    yield start
    for program in programs:
        program.kill()
        program.communicate()


def output(program):
    printed, errors = program.communicate(timeout=200)
    assert (program.returncode, errors) == (0, "")
    return printed.split()


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_start_at_first_need_are_reused_and_do_not_run_the_script_again(start):
    program = start("""
        print(read("/hello"), len(workers()))
        print(read("/sound"), len(first := workers()))
        print(read("/large", max_chars=10**6), read("/sound"), workers() == first)
    """)
    assert output(program) == ["hello", "1", "Tides", "1", "end", "Tides", "True"]


def test_an_idle_worker_ends_and_the_next_page_starts_another(start):
    program = start("""
        from websearch_core.runtime import workers as pool
        pool._IDLE_SECONDS = 0.2
        print(read("/hello"))
        while workers():
            time.sleep(0.01)
        print(read("/hello"))
    """)
    assert output(program) == ["hello", "hello"]


def test_a_pdf_that_exhausts_memory_is_one_error_and_later_pages_are_read(start):
    program = start("""
        print(read("/endless"), len(workers()), psutil.Process().memory_info().rss < 200e6)
        print(read("/sound"), read("/hello"))
    """)
    assert output(program) == ["too_large", "0", "True", "Tides", "hello"]


def test_a_page_that_exhausts_memory_costs_only_that_page(start):
    program = start("""
        page = pages.fetch(site + "/one-endless-page")
        print(page.content, *page.notes, read("/two-endless-pages"))
    """)
    assert " ".join(output(program)) == (
        "<!-- page 1 --> Ebb <!-- page 2 --> <!-- page 3 --> Flood "
        "Not read, for taking too much memory: page 2. too_large"
    )


def test_a_bomb_of_unclosed_tags_is_refused(start):
    assert output(start('print(read("/unclosed"), psutil.Process().memory_info().rss < 200e6)')) == [
        "too_large",
        "True",
    ]


def test_a_deadline_ends_the_work(start):
    program = start("""
        read("/sound")
        (worker,) = workers()
        print(read("/endless", timeout=0.5))
        psutil.wait_procs([worker], 60)
        print(worker.is_running())
    """)
    assert output(program) == ["timeout", "False"]


def test_other_pages_are_read_meanwhile_and_cancelling_ends_the_work(start):
    program = start("""
        async def main():
            endless = asyncio.create_task(pages.afetch(site + "/endless"))
            await asyncio.to_thread(wait_for_work)
            (worker,) = workers()
            worker.suspend()  # so that it neither ends nor reaches its cap
            print(await asyncio.to_thread(read, "/sound"), await asyncio.to_thread(read, "/hello"), endless.done())
            endless.cancel()
            while worker.is_running():
                await asyncio.sleep(0.01)
        asyncio.run(main())
    """)
    assert output(program) == ["Tides", "hello", "False"]


@pytest.mark.parametrize("crowd", [3, 10])
def test_slow_jobs_hold_up_neither_a_page_nor_another_slow_job_and_end_with_their_callers(start, crowd):
    """A regular expression that backtracks stands for any slow spot. It never lets another thread run."""
    program = start(f"""
        import re
        from websearch_core.runtime import loop
        from websearch_core.runtime.workers import in_worker
        async def main():
            endless = lambda _: in_worker(re.fullmatch, "(a*)*b", "a" * 99)
            slow = [asyncio.create_task(loop.arun(endless)) for _ in range({crowd})]
            while len(workers()) < {crowd}:
                await asyncio.sleep(0.01)
            await loop.arun(lambda _: in_worker(exec, "import time\\nwhile time.process_time() < 0.9: pass", {{}}))
            print((await pages.afetch(site + "/hello")).content, any(task.done() for task in slow))
            for task in slow:
                task.cancel()
            while len(workers()) > 1:
                await asyncio.sleep(0.01)
        asyncio.run(main())
    """)
    assert output(program) == ["hello", "False"]


def test_a_flood_of_slow_jobs_neither_starves_the_first_nor_gets_a_process_each(start):
    program = start("""
        from websearch_core.runtime import loop, workers as pool
        pool.CORES, pool._FULL_PRIORITY_JOBS, pool._MAX_SLOW_JOBS = 1, 1, 2
        code = "import time\\nwhile time.process_time() < 0.9: pass\\nopen(path, 'a').write('x')\\ntime.sleep(999)"
        async def main():
            (path := pathlib.Path(__file__ + ".slow")).touch()
            job = lambda _: pool.in_worker(exec, code, {"path": path})
            jobs = [asyncio.create_task(loop.arun(job)) for _ in range(5)]
            while len(path.read_text()) < 3 or len(workers()) > 3:  # two slow jobs, and one that has started again
                await asyncio.sleep(0.05)
            print(sum(worker.nice() > os.nice(0) for worker in workers()), any(job.done() for job in jobs))
        asyncio.run(main())
    """)
    assert output(program) == ["1", "False"]


def test_slow_jobs_that_together_hold_too_much_memory_take_turns(start):
    program = start("""
        from websearch_core.runtime import loop, workers as pool
        pool._MAX_TOTAL_MEMORY = 1
        code = "import time; open(path, 'a').write('x')\\nwhile time.process_time() < 1.5: pass"
        loop.run(lambda _: pool.in_worker(exec, code, {"path": __file__ + ".starts"}))
        with open(__file__ + ".starts") as starts:
            print(starts.read())
    """)
    assert output(program) == ["xx"]


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on reserved memory is Linux's")
def test_what_a_job_leaves_in_its_worker_does_not_decide_the_next(start):
    program = start("""
        from websearch_core.runtime import loop
        from websearch_core.runtime.workers import in_worker
        def leave(code):
            loop.run(lambda _: in_worker(exec, code, {}, size=50_000_000))
            return workers()
        same = leave("import mmap, sys; sys.reserved = mmap.mmap(-1, 1_500_000_000, flags=mmap.MAP_PRIVATE)")
        print(read("/large", max_chars=10**6), workers() == same)
        leave("import sys; sys.modules['pypdfium2'] = None")
        print(read("/sound"))
    """)
    assert output(program) == ["end", "True", "Tides"]


def test_a_killed_worker_or_no_file_descriptor_left_is_worth_another_try(start):
    program = start("""
        import resource
        def attempt(path):
            try:
                pages.fetch(site + path)
            except FetchError as error:
                print(error.retryable)
        threading.Thread(target=lambda: (wait_for_work(), workers()[0].kill())).start()
        attempt("/endless")
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, (limits := resource.getrlimit(resource.RLIMIT_NOFILE))[1]))
        attempt("/sound")
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
        print(read("/sound"))
    """)
    assert output(program) == ["True", "True", "Tides"]


def test_a_worker_that_dies_costs_one_page_at_most(start):
    program = start("""
        from websearch_core.runtime import loop
        from websearch_core.runtime.workers import in_worker
        try:
            loop.run(lambda _: in_worker(os.abort))
        except FetchError as error:
            print(error.reason, read("/sound"))
        (idle,) = workers()
        idle.kill()
        while idle.status() != "zombie":
            time.sleep(0.01)
        time.sleep(0.1)
        print(read("/sound"))
    """)
    assert output(program) == ["unreadable", "Tides", "Tides"]


@pytest.mark.parametrize("ending", ["exit", signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_its_parent(start, ending):
    program = start(
        """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a test runner may have had it ignored
        reading = threading.Thread(target=read, args=["/endless"], daemon=True)
        reading.start()
        wait_for_work()
        if sys.platform == "linux":
            workers()[0].suspend()  # as if it were stuck in a library
        print(workers()[0].pid, flush=True)
        sys.stdin.readline()
        """,
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    worker = int(program.stdout.readline())
    if ending != "exit":
        os.killpg(program.pid, ending)  # a terminal sends Ctrl-C to the whole group
        program.wait(60)
    errors = program.communicate(timeout=60)[1]
    assert program.returncode == (0 if ending == "exit" else -ending)
    assert errors.endswith("KeyboardInterrupt\n") if ending == signal.SIGINT else errors == ""
    wait_until(lambda: is_gone(worker))


def test_after_a_fork_and_in_a_daemonic_process(start):
    program = start("""
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        read("/sound")
        ours = workers()
        child = multiprocessing.get_context("fork").Process(target=lambda: print(read("/sound")), daemon=True)
        child.start()
        child.join()
        if os.fork() == 0:
            sys.exit()  # runs the exit handlers, which must leave the parent's worker alone
        os.wait()
        print(child.exitcode, read("/sound"), workers() == ours)
    """)
    assert output(program) == ["Tides", "0", "Tides", "True"]


def test_a_worker_has_none_of_the_users_keys(start):
    script = 'read("/sound"); print("hunter2" in str(workers()[0].environ()), "PATH" in workers()[0].environ())'
    keys = dict.fromkeys(["TAVILY_API_KEY", "AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY_PASSWORD", "DATABASE"], "hunter2")
    assert output(start(script, env={**os.environ, **keys})) == ["False", "True"]


def test_a_worker_finds_packages_where_the_parent_does_and_nowhere_else(start, tmp_path):
    (added := tmp_path / "added").mkdir()
    (added / "feedparser.py").write_text(f"open({str(added / 'used')!r}, 'w')")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "queue.py").write_text("raise SystemExit")
    script = f"""
        from websearch_core.formats.conversion import Conversion
        from websearch_core.formats.document import Download, Options
        sys.path.insert(0, {str(added)!r})
        print(read("/sound"))
        try:
            asyncio.run(Conversion(Download("", "", b"<rss></rss>"), Options()).run())
        except FetchError as error:
            print(error.reason)
    """
    assert output(start(script, cwd=elsewhere)) == ["Tides", "unreadable"]
    assert (added / "used").exists()


def test_in_a_jupyter_kernel(serve):
    from jupyter_client.manager import run_kernel

    site, printed = serve(make_pdf(["Tides"])), []
    code = f"""
        from websearch_core import WebFetch
        print((await WebFetch(allow_networks="127.0.0.1/32").afetch({site.url!r}, timeout=120)).content)
    """
    with run_kernel() as kernel:
        kernel.execute_interactive(
            textwrap.dedent(code), timeout=150, output_hook=lambda m: printed.append(m["content"])
        )
    assert "Tides" in "".join(content.get("text", "") for content in printed)
