"""Crawls PostgreSQL's manual on loopback beside two peers, and then ten copies of it.

The peers run in the Python that PEERS_PYTHON names, which needs crawl4ai and langchain-community. Each is stopped
after 15 seconds and rated on the pages that it has been sent by then; with --full it runs to its end.
"""

import asyncio
import contextlib
import functools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")
ROUND_TRIP, UNDER_WAY, PEER_SECONDS = 0.06, 4, 15


class Site:
    """Serves copies of the manual. A new connection costs one round trip, and each request another."""

    def __init__(self, round_trip, copies=1):
        self.round_trip, self.files = round_trip, {path.name: path.read_bytes() for path in MANUAL.glob("*.html")}
        self.home = "".join(f'<p><a href="{n}/index.html">Copy {n}</a>' for n in range(copies)).encode()
        self.sent, self.first, self.last, self.now, self.most = set(), 0, 0, 0, 0
        self.started = asyncio.Event()

    async def serve(self, reader, writer):
        with contextlib.suppress(EOFError, ConnectionError, asyncio.CancelledError), contextlib.closing(writer):
            await asyncio.sleep(self.round_trip)
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                self.first, self.now = self.first or time.perf_counter(), self.now + 1
                self.most = max(self.most, self.now)
                self.started.set()
                await asyncio.sleep(self.round_trip)
                body = self.home if path == "/" else self.files.get(path.rpartition("/")[2] or "index.html", b"")
                head = f"HTTP/1.1 {200 if body else 404} X\r\ncontent-type: text/html\r\ncontent-length: {len(body)}"
                writer.write(f"{head}\r\n\r\n".encode() + body)
                self.now, self.last = self.now - 1, time.perf_counter()
                self.sent.update([path] if body else [])


def ours(url):
    from websearch_core import WebFetch

    crawl = WebFetch(allow_networks="127.0.0.1/32").crawl(url, max_pages=20_000, concurrency=UNDER_WAY)
    return sum(1 for _ in crawl)


def recursive_url_loader(url):
    """Its async form, which gives raw HTML. It has no setting for requests under way, so its connector is capped."""
    import aiohttp
    from langchain_community.document_loaders import RecursiveUrlLoader

    aiohttp.TCPConnector = functools.partial(aiohttp.TCPConnector, limit=UNDER_WAY)
    folder = url.removesuffix("index.html")
    return len(RecursiveUrlLoader(url, base_url=folder, max_depth=100, use_async=True, timeout=600).load())


def crawl4ai(url):
    """Its HTTP crawler, with its delay between requests turned off."""
    from crawl4ai import AsyncWebCrawler, BFSDeepCrawlStrategy, CrawlerRunConfig
    from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy

    async def run():
        strategy = BFSDeepCrawlStrategy(max_depth=100, include_external=False)
        options = {"semaphore_count": UNDER_WAY, "mean_delay": 0, "max_range": 0, "stream": True, "verbose": False}
        async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
            results = await crawler.arun(url, CrawlerRunConfig(deep_crawl_strategy=strategy, **options))
            return sum([result.success async for result in results])

    return asyncio.run(run())


async def measure(crawler, site, start, seconds=None):
    """Runs a crawler in a process of its own, and prints its row. Time runs from its first request."""
    python = sys.executable if crawler is ours else os.environ.get("PEERS_PYTHON", sys.executable)
    server = await asyncio.start_server(site.serve, "127.0.0.1", 0)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}{start}"
    with tempfile.TemporaryDirectory() as home:
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        environment |= {"CRAWL4_AI_BASE_DIRECTORY": home, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        process = await asyncio.create_subprocess_exec(
            python,
            "-P",
            __file__,
            crawler.__name__,
            url,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        ended = asyncio.create_task(process.communicate())
        await asyncio.wait([ended, asyncio.create_task(site.started.wait())], return_when=asyncio.FIRST_COMPLETED)
        if not (await asyncio.wait([ended], timeout=seconds))[0]:
            process.kill()
        output, took = (await ended)[0], time.perf_counter() - site.first
    server.close()
    if not site.sent:
        return print(f"| {crawler.__name__} | not installed; set PEERS_PYTHON |")
    row = json.loads(output.splitlines()[-1]) if process.returncode == 0 else None
    pages, took = (row["pages"], row["ended"] - site.first) if row else (len(site.sent), took)
    cost = f"{1000 * row['cpu'] / pages:.1f} | {row['megabytes']:.0f}" if row else "- | -"
    count = pages if row else f"{pages} when stopped"
    print(f"| {crawler.__name__} | {count} | {took:.1f} | {pages / took:.1f} | {site.most} | {cost} |", flush=True)
    return None


async def main():
    head = (
        "| Crawler | Pages | Seconds | Pages a second | Most under way | CPU ms a page | Peak MB |\n"
        + "| --- " * 7
        + "|"
    )
    print(
        f"A {ROUND_TRIP * 1000:.0f} ms round trip. The limit is {UNDER_WAY / ROUND_TRIP:.1f} pages a second.\n\n{head}"
    )
    await measure(ours, Site(ROUND_TRIP), "/0/index.html")
    for peer in (recursive_url_loader, crawl4ai):
        await measure(peer, Site(ROUND_TRIP), "/0/index.html", None if "--full" in sys.argv else PEER_SECONDS)
    print(f"\nOne copy and ten, with no delay.\n\n{head}")
    for copies in (1, 10):
        await measure(ours, Site(0, copies), "/")


def report(crawler, url):
    pages, ended = globals()[crawler](url), time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"pages": pages, "ended": ended, "cpu": time.process_time(), "megabytes": peak}))


if __name__ == "__main__":
    report(*sys.argv[1:]) if len(sys.argv) == 3 else asyncio.run(main())
