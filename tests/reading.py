"""Short ways to read a text as a page, for tests of what the model gets."""

from websearch_core import Page, WebFetch
from websearch_core.testing.loopback import Response

FILLER = "The harbour was quiet, and the boats lay still until morning. " * 8


def among(answer, filler=FILLER, between="\n\n"):
    return between.join([filler] * 30 + [answer] + [filler] * 30)


def typed(body, media_type="text/markdown"):
    return Response(body, headers={"content-type": f"{media_type}; charset=utf-8"})


def pages(**options):
    return WebFetch(allow_networks="127.0.0.1", **options)


class Given:
    """A reader that answers every URL with one Markdown text. One that starts with a page mark is a PDF's."""

    def __init__(self, text):
        self.text = text

    async def fetch(self, url):
        return Page(url, content=self.text, pages=self.text.count("<!-- page") * self.text.startswith("<!-- page"))


def reader_of(text, **options):
    """A function that reads `text` as an extracted page, given a fragment or the arguments of `fetch`."""
    client = pages(fetchers=[Given(text)], **options)
    return lambda fragment="", **arguments: client.fetch(f"http://127.0.0.1/guide/page{fragment}", **arguments)


def windows(read, **arguments):
    found = [read(**arguments)]
    while found[-1].next_start is not None:
        found.append(read(start=found[-1].next_start, **arguments))
    return found
