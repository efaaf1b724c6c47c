"""What it costs to read an engine's result page: `python tests/benchmarks/engines.py`.

Real pages from the corpus are served on loopback. Each figure is the median of nine searches.
"""

import gzip
import os
import statistics
import time
from pathlib import Path

from websearch_core import WebSearch
from websearch_core.providers import Baidu, DuckDuckGo
from websearch_core.testing.loopback import LoopbackServer, Response

PAGES = Path(os.environ.get("WEBSEARCH_CORPUS", "../shared"), "captures", "serp")


def cpu_ms(engine, page):
    """The first search, which may import the parser, and the median of the next nine."""
    with LoopbackServer(lambda _: Response(page, headers={"Content-Type": "text/html; charset=utf-8"})) as server:
        web, times = WebSearch([engine(base_url=server.url)], cache=False), []
        for _ in range(10):
            started = time.process_time()
            assert web.search("tea", max_results=3)
            times.append((time.process_time() - started) * 1000)
    return times[0], statistics.median(times[1:])


def main():
    baidu = gzip.decompress((PAGES / "baidu/desktop_2026_www_index.html.gz").read_bytes())
    cases = {
        "DuckDuckGo": (DuckDuckGo, (PAGES / "duckduckgo/html_uddg_with_ad.html").read_bytes()),
        "DuckDuckGo lite": (DuckDuckGo, (PAGES / "duckduckgo/lite_with_ad.html").read_bytes()),
        "Baidu": (Baidu, baidu),
        "Baidu, ten times over": (Baidu, baidu * 10),
    }
    print("| Page | Size | CPU, first search | CPU, later searches |\n| --- | --- | --- | --- |")
    for name, (engine, page) in cases.items():
        first, later = cpu_ms(engine, page)
        print(f"| {name} | {len(page) / 1000:.0f} kB | {first:.0f} ms | {later:.1f} ms |")


if __name__ == "__main__":
    main()
