"""Times each way of reading through each interface, on a small and a large input from Debian's manuals.

Caches are off, and every answer is checked. A cell is the best of two calls, or one whole run of the command.
It needs python3.11-doc, postgresql-doc-15, r-doc-pdf, ieee-data, Tesseract and the `test` extra.
"""

import contextlib
import csv
import io
import json
import logging
import mimetypes
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import docx
import httpx
import lxml.html
import openpyxl
import pypdfium2

import langchain_websearch
import llamaindex_websearch
from websearch_core import WebFetch, WebSearch
from websearch_core.providers import Tavily
from websearch_core.testing.loopback import LoopbackServer, Response

sys.path.insert(0, str(Path(__file__).parents[1]))
from programs import free_port, running
from replies import KEY

FOLDERS = {
    "python": Path("/usr/share/doc/python3.11/html/library"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
    "r": Path("/usr/share/R/doc/manual"),
    "ieee": Path("/usr/share/ieee-data"),
}
#: The pages that the stand-in engine finds for each query.
RESULTS = {
    "insertion point": ["bisect", "heapq", "copy"],
    "symbolic link": ["os", "stdtypes", "multiprocessing"],
}
COMMAND = [sys.executable, "-m", "websearch_core"]
LOOPBACK = "127.0.0.1/32"


class Job(NamedTuple):
    """A row of the table: an interface's method, its arguments, and words that the answer must hold."""

    name: str
    method: str
    arguments: tuple
    words: str


def jobs(site):
    small, large, postgresql = f"{site}/python/bisect.html", f"{site}/python/os.html", f"{site}/postgresql/index.html"
    return [
        Job("HTML, 47 kB", "fetch", (small,), "maintaining a list in sorted order"),
        Job("HTML, 755 kB", "fetch", (large,), "portable way of using operating system"),
        Job("`find`, 47 kB", "fetch", (small, "letter grade for an exam score"), "letter grade"),
        Job("`find`, 755 kB", "fetch", (large, "random bytes for cryptographic use"), "urandom"),
        Job("Fragment, 755 kB", "fetch", (f"{large}#os.getrandom",), "GRND_RANDOM"),
        Job("PDF, 309 kB", "fetch", (f"{site}/r/R-data.pdf",), "Import/Export"),
        Job("PDF, 1 MB", "fetch", (f"{site}/r/R-exts.pdf",), "Writing R Extensions"),
        Job("Word, from 47 kB", "fetch", (f"{site}/bisect.docx",), "maintaining a list in sorted order"),
        Job("Word, from 755 kB", "fetch", (f"{site}/os.docx",), "portable way of using operating system"),
        Job("Exact `find`, 0.4 MB of CSV", "fetch", (f"{site}/ieee/iab.csv", '"Siemens"'), "Siemens"),
        Job("Exact `find`, 3 MB of CSV", "fetch", (f"{site}/ieee/oui.csv", '"Nokia"'), "Nokia"),
        Job("The same, in a ZIP", "fetch", (f"{site}/oui.zip#/oui.csv", '"Nokia"'), "Nokia"),
        Job("The same, as a workbook", "fetch", (f"{site}/oui.xlsx", '"Nokia"'), "Nokia"),
        Job("Picture of a page, 309 kB PDF", "picture", (f"{site}/r/R-data.pdf#page=9",), "image/"),
        Job("Picture of a page, 6 MB PDF", "picture", (f"{site}/r/fullrefman.pdf#page=900",), "image/"),
        Job("`include_content`, three small pages", "search", ("insertion point",), "maintain sorted order"),
        Job("`include_content`, three large pages", "search", ("symbolic link",), "symlink"),
        Job("Crawl, 10 pages", "crawl", (postgresql, 10), "PostgreSQL Global Development Group"),
        Job("Crawl, 100 pages", "crawl", (postgresql, 100), "PostgreSQL Global Development Group"),
    ]


def word_file(page):
    """Debian's manuals come with no office file, so this makes one from a page's headings and paragraphs."""
    document, file = docx.Document(), io.BytesIO()
    for element in lxml.html.parse(page).xpath("//section//*[self::h1 or self::h2 or self::dt or self::p]"):
        text = " ".join(element.text_content().split())
        document.add_heading(text) if element.tag in ("h1", "h2") else document.add_paragraph(text)
    document.save(file)
    return file.getvalue()


def data_files():
    """The IEEE's registry in an archive and as a workbook, and a page of a manual as a scan."""
    archive, sheet, scan, book = io.BytesIO(), io.BytesIO(), io.BytesIO(), openpyxl.Workbook()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.write(FOLDERS["ieee"] / "oui.csv", "oui.csv")
    for row in csv.reader((FOLDERS["ieee"] / "oui.csv").read_text("utf-8").splitlines()):
        book.active.append(row)
    book.save(sheet)
    pypdfium2.PdfDocument(FOLDERS["r"] / "R-data.pdf")[6].render(200 / 72).to_pil().save(scan, "PNG")
    return {"/oui.zip": archive.getvalue(), "/oui.xlsx": sheet.getvalue(), "/scan.png": scan.getvalue()}


def manuals():
    """A server for the manuals, which is also the search engine."""
    made = {f"/{name}.docx": word_file(FOLDERS["python"] / f"{name}.html") for name in ("bisect", "os")}
    made |= data_files()

    def respond(request):
        if request.body:
            pages = RESULTS[request.json["query"]]
            rows = [{"title": name, "url": f"{server.url}/python/{name}.html", "content": name} for name in pages]
            return Response(json.dumps({"results": rows}), headers={"content-type": "application/json"})
        folder, _, name = request.path[1:].partition("/")
        file = FOLDERS[folder] / name if folder in FOLDERS else None
        body = file.read_bytes() if file and file.is_file() else made.get(request.path, b"")
        return Response(body, 200 if body else 404, {"content-type": mimetypes.guess_type(request.path)[0] or ""})

    server = LoopbackServer(respond)
    return server


class Python:
    def __init__(self, web, pages):
        self.web, self.pages = web, pages

    def fetch(self, url, find=""):
        return self.pages.fetch(url, find=find).content

    def picture(self, url):
        return self.pages.fetch(url, image=True).images[0].media_type

    def search(self, query):
        return " ".join(result.content for result in self.web.search(query, include_content=True))

    def crawl(self, url, count):
        return [page.content for page in self.pages.crawl(url, max_pages=count)]


class LangChain:
    def __init__(self, web, pages):
        self.pages, self.fetch_tool = pages, langchain_websearch.FetchURLTool(client=pages)
        self.picture_tool = langchain_websearch.FetchURLTool(client=pages, images=True)
        self.search_tool = langchain_websearch.WebSearchTool(client=web, include_content=True)

    def fetch(self, url, find=""):
        return self.call(self.fetch_tool, url=url, find=find)

    def picture(self, url):
        return self.call(self.picture_tool, url=url, image=True)[-1]["mime_type"]

    def search(self, query):
        return self.call(self.search_tool, query=query)

    def crawl(self, url, count):
        loader = langchain_websearch.WebPageLoader(url, client=self.pages, crawl=True, max_pages=count)
        return [document.page_content for document in loader.load()]

    @staticmethod
    def call(tool, **arguments):
        return tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}).content


class LlamaIndex:
    def __init__(self, web, pages):
        self.pages, self.fetch_tool = pages, llamaindex_websearch.FetchURLTool(client=pages)
        self.picture_tool = llamaindex_websearch.FetchURLTool(client=pages, images=True)
        self.search_tool = llamaindex_websearch.WebSearchTool(client=web, include_content=True)

    def fetch(self, url, find=""):
        return self.fetch_tool.call(url=url, find=find).content

    def picture(self, url):
        return self.picture_tool.call(url=url, image=True).blocks[-1].image_mimetype

    def search(self, query):
        return self.search_tool.call(query=query).content

    def crawl(self, url, count):
        reader = llamaindex_websearch.WebPageReader(self.pages, crawl=True, max_pages=count)
        return [document.text for document in reader.load_data(url)]


class Command:
    def __init__(self, environment, options):
        self.environment, self.options = environment, options

    def fetch(self, url, find=""):
        return self.run("fetch", url, "--find", find)

    def picture(self, url):
        with tempfile.TemporaryDirectory() as folder:
            self.run("fetch", url, "--image", f"{folder}/page.png")
            return mimetypes.guess_type(next(Path(folder).iterdir()))[0]

    def search(self, query):
        return self.run("search", query, "--include-content")

    def crawl(self, url, count):
        return [json.loads(line)["content"] for line in self.run("crawl", url, "-n", str(count)).splitlines()]

    def run(self, *arguments):
        command = [*COMMAND, *arguments, *self.options]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=True).stdout


class Server:
    crawl = None

    def __init__(self, client):
        self.client = client

    def fetch(self, url, find=""):
        return self.post("fetch/fetch_content", url=url, find=find)["content"]

    def picture(self, url):
        return self.post("fetch/fetch_content", url=url, image=True)["images"][0]["media_type"]

    def search(self, query):
        results = self.post("websearch/search", query=query, include_content=True)["results"]
        return " ".join(result["content"] for result in results)

    def post(self, route, **body):
        return self.client.post(f"/tools/web/{route}", json=body).raise_for_status().json()


@contextlib.contextmanager
def interfaces(site, ocr):
    pages = WebFetch(allow_networks=LOOPBACK, cache=False, ocr=ocr)
    web = WebSearch([Tavily(KEY, base_url=site)], fetch=pages, cache=False)
    environment = os.environ | {"WEBSEARCH_PRIORITY": "tavily", "TAVILY_API_KEY": KEY, "WEBSEARCH_TAVILY_URL": site}
    options = ["--allow-network", LOOPBACK, "--store", "memory", "--page-cache", "0", *(["--ocr", ocr] if ocr else [])]
    serve = [*COMMAND, "serve", "--port", port := free_port(), "--search-cache", "0", "--images", *options]
    with (
        running(serve, port, env=environment, stderr=subprocess.DEVNULL),
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client,
    ):
        in_process = [kind(web, pages) for kind in (Python, LangChain, LlamaIndex)]
        yield [*in_process, Server(client), Command(environment, options)]


def milliseconds(interface, job):
    start = time.perf_counter()
    answer = getattr(interface, job.method)(*job.arguments)
    took = time.perf_counter() - start
    if job.method == "crawl":
        assert len(set(answer)) == job.arguments[1], (interface, job, len(answer))
        answer = " ".join(answer)
    assert job.words in answer, (interface, job, answer[:1000])
    return 1000 * took


def cell(interface, job):
    if not getattr(interface, job.method):
        return ""
    calls = 1 if isinstance(interface, Command) else 2
    return f"{min(milliseconds(interface, job) for _ in range(calls)):,.0f}"


def main():
    for name in [name for name in os.environ if name.startswith("WEBSEARCH_") or name.lower().endswith("_proxy")]:
        del os.environ[name]
    logging.getLogger("websearch_core").setLevel(logging.ERROR)  # each crawl warns that it ended at its limit
    print("| Milliseconds | Python | LangChain | LlamaIndex | Server | Command |\n" + "| --- " * 6 + "|")
    with manuals() as site:
        scan = Job("OCR of a page", "fetch", (f"{site.url}/scan.png",), "statistical")
        for ocr, rows in (None, jobs(site.url)), ("eng", [scan]):
            with interfaces(site.url, ocr) as columns:
                for job in rows:
                    print(f"| {job.name} | {' | '.join(cell(interface, job) for interface in columns)} |", flush=True)


if __name__ == "__main__":
    main()
