"""Runs crawl4ai for browser.py: a line of JSON with a URL and options comes in, and one with the Markdown goes out."""

import asyncio
import contextlib
import json
import sys

from crawl4ai import AsyncWebCrawler, BrowserConfig, CacheMode, CrawlerRunConfig


async def main(answers):
    async with AsyncWebCrawler(config=BrowserConfig(cdp_url=sys.argv[1], verbose=False)) as crawler:
        while line := await asyncio.to_thread(sys.stdin.readline):
            url, options = json.loads(line)
            result = await crawler.arun(url, CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False, **options))
            print(json.dumps(str(result.markdown or "")), file=answers, flush=True)


if __name__ == "__main__":
    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        asyncio.run(main(answers))
