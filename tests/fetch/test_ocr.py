"""Scans and images, read by the real Tesseract."""

import contextlib
import io
import shutil
import sys
import time

import psutil
import pypdfium2
import pytest
from fetching import failure, local
from PIL import Image

import pdfs
from websearch_core.testing.loopback import Response

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")
ROWS = [("Region", "Orders", "Revenue"), ("North", "120", "4,310"), ("South", "75", "2,980"), ("West", "310", "9,145")]
SENTENCE = "The harbour was dredged in the spring, and larger ships now call there."


def small(*pages):
    """Small pages are quick to read."""
    return pdfs.draw_pdf(pages, page_fields="/CropBox [0 492 420 792]")


def fake_tesseract(folder, monkeypatch, script):
    program = folder / "tesseract"
    program.write_text(f'#!/bin/sh\n[ "$1" = --list-langs ] && printf "List\\neng\\n" && exit\n{script}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:/usr/bin:/bin")


def test_a_turned_scan_gives_its_prose_and_its_table(serve):
    drawn = (
        pdfs.box(38, 107, 158, 179, "0.8 0.8 0.8")
        + pdfs.text(40, 60, SENTENCE)
        + pdfs.cells(ROWS, top=120)
        + pdfs.grid((38, 158, 278, 380), range(107, 180, 18))
    )
    site = serve(Response(pdfs.scanned(small(drawn), 1.5)))
    page = local(ocr=" ENG ").fetch(site.url, timeout=100)
    assert SENTENCE.rstrip(".") in page.content
    assert all(f"| {' | '.join(row)} |" in page.content for row in ROWS)
    assert page.notes == ("Read by OCR, so words and numbers may be wrong: page 1.",)


def test_only_pages_without_text_are_read_by_ocr(serve):
    mixed = pypdfium2.PdfDocument(small(pdfs.text(40, 60, "Typed in."), pdfs.SCAN))
    mixed.import_pages(pypdfium2.PdfDocument(pdfs.scanned(small(pdfs.text(40, 60, SENTENCE)))))
    mixed.save(file := io.BytesIO())
    [page] = local(ocr="eng").fetch_many(serve(Response(file.getvalue())).url, timeout=100)
    assert page.content == f"<!-- page 1 -->\n\nTyped in.\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\n{SENTENCE}"
    assert [note.rpartition(": ")[2] for note in page.notes] == ["page 3.", "page 2."]


@pytest.mark.parametrize("ground", ["", pdfs.box(0, 0, 612, 792, "0.1 0.1 0.3") + "1 g "], ids=["light", "dark"])
def test_an_image_gives_its_text(serve, ground):
    drawn = pypdfium2.PdfDocument(small(ground + pdfs.text(20, 60, SENTENCE))).get_page(0).render(1.5).to_pil()
    drawn.save(file := io.BytesIO(), "png")
    [page] = local(ocr=True).fetch_many(serve(Response(file.getvalue())).url, timeout=100)
    assert page.content == SENTENCE
    assert "OCR" in page.notes[0]


def test_an_image_too_small_for_text_is_still_a_picture(serve):
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "gif")
    assert local(ocr="eng").fetch(serve(Response(file.getvalue())).url).images


def test_a_late_page_waits_for_no_other_and_shows_no_offset(serve, tmp_path, monkeypatch):
    fake_tesseract(tmp_path, monkeypatch, f'echo >> {tmp_path}/runs; exec {shutil.which("tesseract")} "$@"')
    site = serve(
        Response(pdfs.scanned(small(*(pdfs.text(40, 60, f"Ship {n} left the harbour.") for n in range(2, 6)))))
    )
    pages = local(ocr=True)
    late = pages.fetch(site.url + "#page=3", timeout=100)
    assert late.content == "<!-- page 3 -->\n\nShip 4 left the harbour."
    assert late.notice == "Only page 3 of 4, extracted as Markdown. To read on, end the URL with #page=4."
    assert (late.next_start, late.outline, (tmp_path / "runs").read_text()) == (None, (), "\n")
    assert "the last is 4" in str(failure(site.url + "#page=9", pages))
    whole = pages.fetch(site.url, timeout=100)
    assert whole.complete
    assert late.content in whole.content
    assert (len(site.requests), (tmp_path / "runs").read_text()) == (1, "\n" * 4)


def test_the_deadline_ends_tesseract_and_the_next_call_goes_on(serve, tmp_path, monkeypatch):
    script = f'[ -e {tmp_path}/pid ] && exec {shutil.which("tesseract")} "$@"\necho $$ > {tmp_path}/pid; exec sleep 100'
    fake_tesseract(tmp_path, monkeypatch, script)
    pages, site = local(ocr=True), serve(Response(pdfs.scanned(small(pdfs.text(40, 60, SENTENCE)))))
    for timeout in (1.5, 5, 20):  # a busy machine needs longer to get that far
        if not (tmp_path / "pid").exists():
            assert failure(site.url, pages, timeout=timeout).reason == "timeout"
    with contextlib.suppress(psutil.NoSuchProcess):
        process, limit = psutil.Process(int((tmp_path / "pid").read_text())), time.monotonic() + 20
        while process.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < limit
            time.sleep(0.02)
    assert SENTENCE in pages.fetch(site.url, timeout=100).content
    assert len(site.requests) == 1


def test_a_crash_of_tesseract_costs_only_its_page(serve, tmp_path, monkeypatch):
    fake_tesseract(tmp_path, monkeypatch, "kill -SEGV $$")
    page = local(ocr=True).fetch(serve(Response(small(pdfs.SCAN, pdfs.text(40, 60, SENTENCE)))).url, timeout=100)
    assert page.content.endswith(SENTENCE)
    assert page.notes == ("Not read, for being a picture on which Tesseract failed: page 1.",)
    assert "Tesseract failed" in str(failure(serve(Response(small(pdfs.SCAN))).url, local(ocr=True), timeout=100))


def test_the_memory_cap_counts_tesseract(serve, tmp_path, monkeypatch):
    greedy = "import time; held = b'1' * 500_000_000; time.sleep(100)"
    fake_tesseract(tmp_path, monkeypatch, f'exec {sys.executable} -c "{greedy}"')
    assert failure(serve(Response(small(pdfs.SCAN))).url, local(ocr=True), timeout=60).reason == "too_large"


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    fake_tesseract(tmp_path, monkeypatch, "")
    with pytest.raises(ValueError, match="apt install tesseract-ocr-chi-sim"):
        local(ocr="eng+chi_sim")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    with pytest.raises(ValueError, match="Tesseract on the PATH"):
        local(ocr=True)
    assert local(ocr="false")
