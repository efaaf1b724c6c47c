"""The caps on a download's size."""

import gzip
import re
import tracemalloc

import pytest
from fetching import failure, local, text

from pdfs import make_pdf
from websearch_core.testing.loopback import Response


def test_the_size_cap_holds_declared_streamed_and_packed(serve):
    bomb, megabyte = gzip.compress(bytes(200 * 2**20), 1), b"a" * 2**20
    server = serve(
        text(iter([]), **{"content-length": str(2**30)}),
        text(megabyte for _ in range(500)),
        text(bomb, **{"content-encoding": "gzip"}),
    )
    tracemalloc.start()
    reasons = [failure(server.url).reason for _ in range(3)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reasons == ["too_large"] * 3
    assert peak < 60 * 2**20
    assert local().fetch(serve(text(gzip.compress(b"tea"), **{"content-encoding": "gzip"})).url).content == "tea"


def large_pdf(megabytes):
    """A small PDF with padding before its end."""
    body, mark, end = make_pdf(["Green tea"]).rpartition(b"startxref")
    return body + b"%" + b"x" * megabytes * 2**20 + b"\n" + mark + end


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html"])
def test_a_document_may_pass_the_cap_for_text(serve, content_type):
    assert (
        "Green tea" in local().fetch(serve(Response(large_pdf(12), headers={"content-type": content_type})).url).content
    )


def test_text_may_not_pass_it_under_a_documents_type(serve):
    error = failure(serve(Response(b"a" * 11 * 2**20, headers={"content-type": "application/pdf"})).url)
    assert (error.reason, "10 MB" in str(error)) == ("too_large", True)


def test_the_cap_for_documents_is_a_setting(serve):
    server = serve(Response(large_pdf(2)), Response(iter([]), headers={"content-length": str(51 * 2**20)}))
    assert re.search("1 MB.*max_bytes", str(failure(server.url, local(max_bytes=2**20))))
    assert re.search("50 MB.*max_bytes", str(failure(server.url)))
