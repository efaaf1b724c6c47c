"""Pages that need JavaScript, beside crawl4ai on the same Chromium.

If crawl4ai has an environment of its own, give that one's interpreter in CRAWL4AI_PYTHON.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from apps import REACT, TEXT, VUE, shell, site
from programs import free_port, running
from websearch_core import WebFetch
from websearch_core.testing.loopback import LoopbackServer

PAGES = {"React": REACT, "Vue": VUE, "Timer": shell("await sleep(200); show()")}
ROUNDS = 5
PEER = {
    "crawl4ai, default": {},
    "crawl4ai, `networkidle`": {"wait_until": "networkidle"},
    "crawl4ai, told which words to wait for": {"wait_for": "js:() => document.body.innerText.includes('oxidising')"},
}


def timed(read, url):
    """The seconds that each reading takes, straight after the last, and whether it holds the text."""
    read(url)
    readings = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        is_right = TEXT in read(url)
        readings.append((time.perf_counter() - start, is_right))
    return readings


@contextlib.contextmanager
def crawl4ai():
    """Gives a function that reads a URL with some options. The browser can reach loopback alone."""
    port, script = free_port(), Path(__file__).with_name("crawl4ai_peer.py")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        browser = [
            *("chromium", "--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
            *(f"--user-data-dir={home}/profile", f"--remote-debugging-port={port}"),
        ]
        variables = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "CRAWL4_AI_BASE_DIRECTORY": home}
        variables["CRAWL4AI_NO_CLOUD_NOTICE"] = "1"
        command = [os.environ.get("CRAWL4AI_PYTHON", sys.executable), "-P", script, f"http://127.0.0.1:{port}"]
        with (
            running(browser, port, stderr=subprocess.DEVNULL),
            subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
        ):

            def read(url, options):
                print(json.dumps([url, options]), file=peer.stdin, flush=True)
                return json.loads(peer.stdout.readline())

            yield read


def row(name, read, url):
    readings = [timed(read, f"{url}/{page}") for page in PAGES]
    cells = [
        f"{median(seconds for seconds, _ in each) * 1000:.0f} ms, {sum(right for _, right in each)} of {ROUNDS} right"
        for each in readings
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    pages = WebFetch(render=shutil.which("chromium"), allow_networks="127.0.0.1/32", cache=False)
    with LoopbackServer(site({f"/{name}": html for name, html in PAGES.items()})) as server:
        start = time.perf_counter()
        pages.fetch(f"{server.url}/React")
        print(f"The first page, which starts the browser: {time.perf_counter() - start:.1f} s\n")
        print(f"| Reader | {' | '.join(PAGES)} |\n{'| --- ' * (len(PAGES) + 1)}|")
        row("`render=True`", lambda url: pages.fetch(url).content, server.url)
        with crawl4ai() as read:
            for name, options in PEER.items():
                row(name, lambda url, options=options: read(url, options), server.url)


if __name__ == "__main__":
    main()
