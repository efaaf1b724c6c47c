"""What the tests of fetching and crawling share."""

import threading
import time

import pytest

from replies import status
from websearch_core import FetchError, WebFetch
from websearch_core.testing.loopback import Response

FILLER = "".join(f"Line {n} is about nothing much at all, and it is here to fill the page.\n\n" for n in range(350))
LONG = f"{FILLER}The kettle is hidden under the stairs.\n\n{FILLER[:5000]}"


def local(**options):
    return WebFetch(allow_networks=["127.0.0.1/32"], **options)


def text(body, **headers):
    return Response(body, headers={"content-type": "text/plain; charset=utf-8", **headers})


def redirect(to, **headers):
    return Response(status=302, headers={"location": to, **headers})


def failure(url, pages=None, **options):
    with pytest.raises(FetchError) as error:
        (pages or local()).fetch(url, **options)
    return error.value


def html(title, *links, head="", words=None):
    """A page with enough text of its own to be an article."""
    words = words or " ".join(f"This is sentence {n} of the page called {title}." for n in range(8))
    anchors = "".join(f'<li><a href="{link}">link {n}</a>' for n, link in enumerate(links))
    return f"<html><head><title>{title}</title>{head}</head><body><nav><ul>{anchors}</ul></nav><p>{words}</p></body>"


def site(pages):
    """Answers from a dict by path, where a value may be a function of the request. Anything else is a 404."""

    def respond(request):
        page = pages.get(request.path, status(404))
        return page(request) if callable(page) else page

    return respond


def paths(server):
    return [request.path for request in server.requests]


class Crowd:
    """Wraps a way to respond, holds each request a moment, and counts the most that were under way at once."""

    def __init__(self, respond, seconds=0.03):
        self._respond, self._seconds, self._lock = respond, seconds, threading.Lock()
        self._now = self.most = 0

    def __call__(self, request):
        with self._lock:
            self._now += 1
            self.most = max(self.most, self._now)
        time.sleep(self._seconds)
        with self._lock:
            self._now -= 1
        return self._respond(request)
