"""Reads scans with the Tesseract program. Its words and ruling lines are then laid out as those of a text layer are."""

import ctypes
import io
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from statistics import median
from subprocess import PIPE
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from ..errors import FetchError
from ..runtime.steps import child, step
from ..text.clean import one_line
from ..text.scripts import HAN
from ..text.typed import flag, items
from .document import Options
from .images import NEEDS_PILLOW, has_pillow, render_page
from .pdf.headings import mark_headings
from .pdf.layout import find_blocks
from .pdf.lines import UNSPACED, Font, Word, find_lines
from .pdf.model import UNKNOWN, Notice, PageText, Rule, Ruling, Survey
from .pdf.writing import write_page

if TYPE_CHECKING:
    from PIL.Image import Image

NEEDS_TESSERACT = "OCR needs Tesseract on the PATH: apt install tesseract-ocr, or brew install tesseract."
#: The most pixels on a side, and to a point (300 dpi).
IMAGE_SIDE, _MAX_SCALE = 3500, 300 / 72
_MIN_SIDE = 20  # pixels; Tesseract fails on less
_MIN_RULE = 30  # points; the stroke of a letter is shorter
# Sparse text (11), since Tesseract's own layout drops page numbers, labels and cells that stand alone.
# A local threshold (2, Sauvola's), since one for the whole page turns shaded cells black.
_SETTINGS = ("--psm", "11", "--dpi", "300", "-c", "thresholding_method=2", "-c", "tessedit_create_hocr=1")
_CHINESE_WORD = re.compile(f"(?:(?!一)[{HAN}]){{2}}")
_UNSPACED = re.compile(f"[{UNSPACED}]")


def tesseract_languages() -> list[str] | None:
    """Those that are installed, or None if the program is not."""
    try:
        listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    return [name for name in listing.splitlines()[1:] if name != "osd"]


def tesseract_command(setting: object) -> tuple[str, ...]:
    """The command for an `ocr=` setting, or nothing if that is off. A `ValueError` says what to install."""
    try:
        if not flag("ocr", setting):
            return ()
        asked = []
    except ValueError:
        asked = [name for item in items(setting) for name in re.findall(r"[^+\s]+", item)]
    if not has_pillow():
        raise ValueError(NEEDS_PILLOW)
    if (installed := tesseract_languages()) is None:
        raise ValueError(NEEDS_TESSERACT)
    known = {name.lower(): name for name in installed}
    names = [name.lower().replace("-", "_") for name in asked] or [*{"chi_sim"} & known.keys(), "eng"]
    if missing := next((name[:40] for name in names if name not in known), None):
        raise ValueError(
            f"ocr: Tesseract has no language {missing!r}, only {', '.join(installed) or 'none'}. If that is its code "
            f"for one, install it: apt install tesseract-ocr-{missing.replace('_', '-')}."
        )
    folder = ("--tessdata-dir", os.environ["TESSDATA_PREFIX"]) if os.environ.get("TESSDATA_PREFIX") else ()
    return (shutil.which("tesseract") or "", "stdin", "stdout", *folder, "-l", "+".join(known[name] for name in names))


def read_scan(body: bytes, survey: Survey, page: PageText, options: Options) -> PageText:
    """Read a page again, by OCR. What its text layer gave stands if OCR finds no more."""
    if page.number in options.oversized:
        return replace(page, notices=frozenset([Notice.OVERSIZED]))
    notice = Notice.NO_MORE_BY_OCR
    try:
        with step(page.number):
            image, scale = render_page(body, page.number, IMAGE_SIDE, _MAX_SCALE)
            read = _read(image, scale, page.number, Survey(survey.pages, bookmarks=survey.bookmarks), options)
        if len(read.text) > len(page.text.replace(UNKNOWN, "")):
            return replace(read, notices=frozenset([Notice.OCR, Notice.FIGURE]), links=page.links)
    except FetchError:
        notice = Notice.OCR_FAILED
    return replace(page, notices=page.notices - {Notice.SCANNED} | {notice})


def read_image(image: "Image", options: Options) -> str:
    """The letters of a screenshot are too small for Tesseract, so it is enlarged."""
    zoom = min(0.85 * IMAGE_SIDE / (image.width * image.height) ** 0.5, 3, 30_000 / max(image.size))
    image = image.convert("L").resize((int(image.width * zoom) or 1, int(image.height * zoom) or 1))
    return _read(image, _MAX_SCALE, 1, Survey(1), options).text


def _read(image: "Image", scale: float, number: int, survey: Survey, options: Options) -> PageText:
    image = image.convert("L")
    if _paper(image) < 128:  # the threshold finds only dark ink on light paper
        image = image.point(lambda shade: 255 - shade)
    image = _straightened(image)
    ruling = _take_ruling(image, scale)
    words = _words(_recognise(image, options.ocr), scale) if min(image.size) >= _MIN_SIDE else []
    # With Chinese among the languages, a 7 in English text may become 了 and a dash 一. Real Chinese comes in runs.
    text, others = "".join(word.text for word in words), re.sub(r"\+chi_\w+|chi_\w+\+", "", options.ocr[-1])
    if others != options.ocr[-1] and _UNSPACED.search(text) and not _CHINESE_WORD.search(text):
        words = _words(_recognise(image, (*options.ocr[:-1], others)), scale)
    height = image.height / scale
    blocks = mark_headings(find_blocks(find_lines(words), ruling, height, number, survey)[0], height, number, survey)
    return write_page(number, blocks, survey)


def _paper(image: "Image") -> int:
    return max(range(256), key=image.histogram().__getitem__)


def _straightened(image: "Image") -> "Image":
    """Turn a scan by the angle at which its rows of pixels differ most, which is when lines of text are level."""
    from PIL.Image import Resampling

    small = image.reduce(max(image.size) // 800 + 1)
    paper = _paper(small)

    def contrast(angle: float) -> tuple[int, float]:
        rows = small.rotate(angle, Resampling.BILINEAR, fillcolor=paper).resize((1, small.height), Resampling.BOX)
        return sum((a - b) ** 2 for a, b in pairwise(rows.tobytes())), -abs(angle)

    rough = max((half / 2 for half in range(-10, 11)), key=contrast)  # a scanner's feed is off by 5° at most
    angle = max((rough + tenth / 10 for tenth in range(-3, 4)), key=contrast)
    return image.rotate(angle, Resampling.BICUBIC, expand=True, fillcolor=paper) if angle else image


def _take_ruling(image: "Image", scale: float) -> Ruling:
    """Find the long, thin lines, and erase them, since Tesseract reads a cell's border as `|`, `{` or `1`."""
    from PIL.Image import Transpose

    from .pdf.graphics import merge_rules  # it loads PDFium, which only a worker should

    paper, long_run = _paper(image), re.compile(b"\1" * int(_MIN_RULE * _MAX_SCALE) + b"\1*")
    ink, ruling = image.point(lambda shade: abs(shade - paper) > 60), Ruling([], [], [])
    for rules, view in ((ruling.horizontal, ink), (ruling.vertical, ink.transpose(Transpose.TRANSPOSE))):
        pixels, width = view.tobytes(), view.width
        for row in range(8, view.height - 8):
            for a, b in (run.span() for run in long_run.finditer(pixels, row * width, (row + 1) * width)):
                if all(2 * pixels.count(1, a + side, b + side) < b - a for side in (-8 * width, 8 * width)):
                    a, b = a - row * width, b - row * width
                    rules.append(Rule(row / scale, a / scale, b / scale))
                    image.paste(paper, (a, row - 1, b, row + 2) if view is ink else (row - 1, a, row + 2, b))
    return Ruling(merge_rules(ruling.horizontal), merge_rules(ruling.vertical), [])


def _recognise(image: "Image", command: tuple[str, ...]) -> bytes:
    """Return hOCR. Tesseract inherits the worker's limits and ends with it, which is how the deadline stops it."""
    image.save(pixels := io.BytesIO(), "ppm")
    prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
    end_with_worker = prctl and (lambda: prctl(1, signal.SIGKILL))  # 1 is PR_SET_PDEATHSIG
    arguments, env = [*command, *_SETTINGS], os.environ | {"OMP_THREAD_LIMIT": "1"}
    try:
        process = subprocess.Popen(arguments, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, preexec_fn=end_with_worker)
    except OSError as error:
        raise FetchError(f"Tesseract could not be started: {error.strerror}.", "unreadable") from None
    with child(process.pid):
        hocr = process.communicate(pixels.getvalue())[0]
    if process.returncode:
        raise FetchError(f"Tesseract failed on the picture, with exit code {process.returncode}.", "unreadable")
    return hocr


def _words(hocr: bytes, scale: float) -> list[Word]:
    def numbers(element: ElementTree.Element, name: str, unit: float = scale) -> list[float]:
        found = re.search(rf"\b{name} ([^;]+)", element.get("title", ""))
        return [float(number) / unit for number in found[1].split()] if found else [0, 0]

    lines, words = ElementTree.fromstring(hocr).findall(".//*[@class='ocrx_word']/.."), list[Word]()
    usual = median([numbers(line, "x_size")[0] for line in lines for _ in line] or [0])
    for line in lines:
        left, _, right, bottom = numbers(line, "bbox")
        slope, offset = numbers(line, "baseline", 1)
        size = numbers(line, "x_size")[0]
        # Sizes are estimates, and the layout would take a small difference for a change of font.
        font = Font(max(1.08 * (usual if 0.75 * usual < size < 1.25 * usual else size), 1))
        y, before = bottom + offset / scale + slope * (right - left) / 2, ""
        for word in line:
            if text := one_line("".join(word.itertext())):
                left, _, right, _ = numbers(word, "bbox")
                words.append(Word(text, left, right, y, font, len(words), not _UNSPACED.search(before[-1:] + text[0])))
                before = text
    return words
