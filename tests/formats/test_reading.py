"""Telling formats apart: text, PDF, binary data, bot checks and pages that need JavaScript."""

import gzip
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdfs import make_pdf
from websearch_core.errors import FetchError
from websearch_core.formats import Document, is_challenge, read

URL = "https://docs.example/page"
PROSE = "<p>The sea rises twice a day, and falls twice, because the moon pulls on the water of the whole earth.</p>"
SOURCE = "def f(x):\r\n\treturn x < 1 and '<b>é</b>'  \n\n"


def failure(body: bytes, content_type: str = "text/html") -> FetchError:
    with pytest.raises(FetchError) as caught:
        read(body, content_type, URL)
    return caught.value


@pytest.mark.parametrize(
    "content_type",
    ["text/plain", "Text/Markdown; charset=UTF-8", "application/json", "application/octet-stream", "video/mp2t", ""],
)
def test_text_comes_back_verbatim(content_type: str) -> None:
    assert read(SOURCE.encode(), content_type, URL).text == SOURCE


@pytest.mark.parametrize("content_type", ["text/plain", "text/markdown", "application/xml"])
def test_markup_that_is_served_as_text_stays_source(content_type: str) -> None:
    assert read(b"<html><p>Hi</p></html>", content_type, URL).text == "<html><p>Hi</p></html>"


@pytest.mark.parametrize("content_type", ["", "application/octet-stream", "application/xhtml+xml", "application/pdf"])
def test_html_is_known_by_its_start(content_type: str) -> None:
    body = b"\n<!-- built --><!DOCTYPE html><title> Tide\n tables </title><p>High at noon."
    assert read(body, content_type, URL) == Document("Tide tables", "extracted", "High at noon.")


def test_json_that_is_served_as_html_stays_verbatim() -> None:
    body = '{\n  "html": "<b>a &amp; b</b>"\n}'
    assert read(body.encode(), "text/html", URL) == Document("", "passthrough", body, "plain")


@pytest.mark.parametrize("content_type", ["text/html", "application/pdf", "image/png", ""])
def test_an_empty_body_is_empty_text(content_type: str) -> None:
    assert read(b"", content_type, URL).text == ""


@pytest.mark.parametrize(
    ("body", "content_type", "text"),
    [
        ('<meta charset="gbk"><p>绿茶</p>'.encode("gbk"), "text/html", "绿茶"),
        ("<p>绿茶</p>".encode("gbk"), "text/html; charset=gb2312", "绿茶"),
        ("<p>これは日本語のページです。</p>".encode("cp932"), "text/html", "これは日本語のページです。"),
        ("<p>绿茶</p>".encode("utf-16"), "text/html", "绿茶"),
        ("green tea".encode("utf-16-le"), "text/plain; charset=UTF-16LE", "green tea"),
        ("thé".encode(), "text/plain; charset=nonsense", "thé"),
    ],
)
def test_encodings(body: bytes, content_type: str, text: str) -> None:
    assert read(body, content_type, URL).text == text


@pytest.mark.parametrize("content_type", ["image/png", "application/octet-stream", "text/html", "text/plain", ""])
@pytest.mark.parametrize("body", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", gzip.compress(random.Random(0).randbytes(5000))])
def test_binary_data_is_refused(body: bytes, content_type: str) -> None:
    error = failure(body, content_type)
    assert error.reason == "unreadable"
    assert "binary" in str(error)


@pytest.mark.parametrize("content_type", ["application/pdf", "application/octet-stream", "text/html", ""])
def test_pdf(content_type: str) -> None:
    body = make_pdf(["Tides (1)\nMarée haute", "", "The end"], title="潮汐")
    assert "Marée haute" in read(body, content_type, URL).text


def test_a_word_that_a_pdf_breaks_across_lines_is_joined() -> None:
    assert read(make_pdf(["The light-\nhouse is white."]), "", URL).text.endswith("The lighthouse is white.")


_LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%b> /U <%b> >> /ID [<00> <00>] /Root" % (
    b"1" * 64,
    b"2" * 64,
)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (make_pdf(["", ""]), "scanned"),
        (make_pdf(["Tides"])[:80], "damaged"),
        (b"not a PDF", "damaged"),
        (make_pdf(["Tides"]).replace(b"/Root", _LOCK), "password"),
    ],
)
def test_a_pdf_that_cannot_be_read_says_why(body: bytes, says: str) -> None:
    error = failure(body, "application/pdf")
    assert error.reason == "unreadable"
    assert says in str(error)


@pytest.mark.parametrize(
    "html",
    [
        '<title>Just a moment...</title><noscript><span id="challenge-error-text">Enable JavaScript</span></noscript>',
        '<p>Please wait</p><script src="https://ct.captcha-delivery.com/c.js"></script>',
        '<h1>Are you human?</h1><form><div class="g-recaptcha"></div></form>',
    ],
)
def test_a_bot_check_is_blocked(html: str) -> None:
    assert is_challenge(html.encode(), "text/html")
    assert failure(html.encode()).reason == "blocked"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><p>A CAPTCHA verifies you are human. See <code>#challenge-form</code>.",
        PROSE * 20 + '<form><div class="g-recaptcha"></div></form>',
        '<h1>Write to us</h1><form><textarea></textarea><div class="cf-turnstile"></div></form>',
        "<h1>403 Forbidden</h1>",
    ],
)
def test_other_pages_are_no_bot_check(html: str) -> None:
    assert not is_challenge(html.encode(), "text/html")
    assert read(html.encode(), "text/html", URL).text


def test_only_html_is_a_bot_check() -> None:
    assert not is_challenge(b'<div id="challenge-form"></div>', "text/plain")


@pytest.mark.parametrize(
    "html",
    [
        '<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>',
        '<nav><a href="/">Home</a></nav><div id="app">Loading…</div><script src="app.js"></script>',
        "<p>This site requires JavaScript.</p><script>start()</script>",
    ],
)
def test_a_page_that_needs_javascript_says_so(html: str) -> None:
    error = failure(html.encode())
    assert error.reason == "unreadable"
    assert "JavaScript" in str(error)


@pytest.mark.parametrize("text", ["All systems are up.", "Loading docks open at six."])
def test_a_short_page_with_a_script_is_read(text: str) -> None:
    assert read(f"<p>{text}</p><script>count()</script>".encode(), "text/html", URL).text == text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    start=st.sampled_from([b"", b"%PDF-1.4\n", b"<html>", b"\xff\xfe"]),
    body=st.binary(),
    content_type=st.sampled_from(["text/html", "application/pdf"]) | st.text(),
    url=st.sampled_from([URL, "http://[", "https://例え.jp/"]) | st.text(),
)
def test_any_input_gives_a_document_or_a_fetch_error(start: bytes, body: bytes, content_type: str, url: str) -> None:
    is_challenge(start + body, content_type)
    with suppress(FetchError):
        read(start + body, content_type, url)
