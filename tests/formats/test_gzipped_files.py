"""Files that are themselves gzipped."""

import gzip

import pytest

from pdfs import make_pdf
from websearch_core import FetchError
from websearch_core.formats import Download, convert, read


def test_text_of_several_members_is_read_whole():
    body = gzip.compress("港口,高潮\n".encode()) + gzip.compress(b"Dover,6.7\n")
    document = read(body, "application/gzip", "https://docs.example/tides.csv.gz?v=1")
    assert (document.text, document.syntax) == ("港口,高潮\nDover,6.7\n", "csv")


async def test_a_gzipped_pdf():
    document = await convert(Download("", "application/x-gzip", gzip.compress(make_pdf(["Tides"]))))
    assert document.text == "<!-- page 1 -->\n\nTides"


@pytest.mark.parametrize(
    ("body", "reason", "says"),
    [
        (gzip.compress(b"a" * 1001), "too_large", "more than 1,000 bytes"),
        (gzip.compress(b"Tides")[:-9], "unreadable", "incomplete"),
        (gzip.compress(gzip.compress(b"Tides")), "unreadable", "holds another"),
        (gzip.compress(b"\0" * 500), "unreadable", "binary"),
    ],
    ids=["large", "cut", "nested", "binary"],
)
async def test_refusals(body, reason, says):
    with pytest.raises(FetchError, match=says) as caught:
        await convert(Download("", "", body), max_bytes=1000)
    assert caught.value.reason == reason
