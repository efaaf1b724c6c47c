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
LATE = {"Late": shell("await sleep(1500); show()")}
ROUNDS = 3
#: Seconds between two pages: as when a model thinks between its calls, and as in a loader.
PAUSES = {"A second apart": 1, "Back to back": 0}
PEER = {
    "crawl4ai, default": {},
    "crawl4ai, `networkidle`": {"wait_until": "networkidle"},
    "crawl4ai, told which words to wait for": {"wait_for": "js:() => document.body.innerText.includes('oxidising')"},
}


def cell(read, url, pause):
    """The median time for a page, and how many readings hold its text."""
    seconds, right = [], 0
    for page in [*PAGES] * ROUNDS:
        time.sleep(pause)
        start = time.perf_counter()
        right += TEXT in read(f"{url}/{page}")
        seconds.append(time.perf_counter() - start)
    return f"{median(seconds) * 1000:.0f} ms, {right} of {len(seconds)} right"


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
    read(f"{url}/React")
    cells = [cell(read, url, pause) for pause in PAUSES.values()]
    print(f"| {name} | {' | '.join(cells)} | {'read' if TEXT in read(f'{url}/Late') else 'missed'} |", flush=True)


def main():
    pages = WebFetch(render=shutil.which("chromium"), allow_networks="127.0.0.1/32", cache=False)
    with LoopbackServer(site({f"/{name}": html for name, html in (PAGES | LATE).items()})) as server:
        start = time.perf_counter()
        pages.fetch(f"{server.url}/React")
        print(f"The first page, which starts the browser: {time.perf_counter() - start:.1f} s\n")
        print(f"| Reader | {' | '.join(PAUSES)} | Text after 1.5 s |\n{'| --- ' * (len(PAUSES) + 2)}|")
        row("`render=True`", lambda url: pages.fetch(url).content, server.url)
        with crawl4ai() as read:
            for name, options in PEER.items():
                row(name, lambda url, options=options: read(url, options), server.url)


if __name__ == "__main__":
    main()
