"""Pictures for a model that can see: image files, and the pages of a PDF. Pillow is loaded only in a worker."""

import importlib.util
import io
import math
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from ..errors import FetchError
from .document import Document, Download, Format, Options, Picture

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURES = 4  # in one call
MAX_PIXELS = 40_000_000
#: Anthropic scales a longer side down to this, and the other vendors take at least as much.
MAX_SIDE = 1568
#: Well under each vendor's limit, since a conversation sends all of its pictures again with every request.
MAX_PICTURE_BYTES = 1_000_000
NEEDS_PILLOW = "Pictures and OCR need Pillow: pip install 'websearch-tools[images]'."
# Pillow has many more decoders, and some of them start other programs.
_DECODERS = ("PNG", "JPEG", "GIF", "WEBP", "TIFF", "BMP", "AVIF")
_SIGNATURE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0{4}|....ftypavi[fs]", re.DOTALL
)


def has_pillow() -> bool:
    return importlib.util.find_spec("PIL") is not None


class ImageFile(Format):
    """An image. Its text is what OCR reads in it, if that is on."""

    name = "image"

    def accepts(self, download: Download) -> bool:
        return bool(_SIGNATURE.match(download.head))

    def convert(self, download: Download, options: Options) -> Document:
        text, notes = "", []
        if options.ocr:
            from .ocr import IMAGE_SIDE, read_image

            if text := read_image(_decode(download.body, IMAGE_SIDE), options):
                notes.append("The text was read from the picture by OCR, so words and numbers may be wrong.")
        if not text and options.pictures == "none":
            advice = "OCR found no text in it" if options.ocr else "The developer can set ocr=True to read its text"
            raise FetchError(f"The page is a picture. {advice}; images=True shows it to a model.", "unreadable")
        with _opened(download.body) as image:
            if getattr(image, "is_animated", False):
                notes.append("The file has more frames or pages than this first one.")
        return Document("", "extracted", text, notes=tuple(notes), is_image=True, is_textless=not text)


def image_pictures(body: bytes, options: Options) -> list[Picture]:
    """One picture, or a few strips of an image that is too long to stay legible in one, such as a screenshot."""
    image = _decode(body, MAX_SIDE)
    length, breadth = max(image.size), min(image.size)
    count = min(math.ceil(length / max(2 * breadth, MAX_SIDE)), MAX_PICTURES)
    overlap = length // count // 50  # so that a line of text on a cut is whole in one strip
    spans = [(max(n * length // count - overlap, 0), (n + 1) * length // count) for n in range(count)]
    boxes = [(0, a, breadth, b) if length == image.height else (a, 0, b, breadth) for a, b in spans]
    return [_encode(image.crop(box), None, lossless=not body.startswith(b"\xff\xd8")) for box in boxes]


def page_pictures(body: bytes, numbers: range, options: Options) -> list[Picture]:
    return [_encode(render_page(body, number, MAX_SIDE)[0], number, lossless=False) for number in numbers]


def render_page(body: bytes, number: int, side: int, max_scale: float = math.inf) -> tuple["Image", float]:
    """A PDF's page with at most `side` pixels on its longer side, and the pixels to a point."""
    from pypdfium2 import PdfiumError

    from .pdf.file import open_pdf

    with closing(open_pdf(body)) as pdf:
        try:
            pdf.init_forms()
            page = pdf[number - 1]
            scale = min((side - 0.5) / max(*page.get_size(), 1), max_scale)
            return page.render(scale).to_pil().convert("RGB"), scale
        except (PdfiumError, ValueError):
            raise FetchError(f"Page {number} is damaged, so it cannot be drawn.", "unreadable") from None


@contextmanager
def _opened(body: bytes) -> Iterator["Image"]:
    if not has_pillow():
        raise FetchError(f"The page is a picture. {NEEDS_PILLOW}", "unreadable")
    from PIL import Image

    Image.init()
    try:
        yield Image.open(io.BytesIO(body), formats=[name for name in _DECODERS if name in Image.OPEN])
    except Image.DecompressionBombError:
        raise FetchError(f"The image has more than {MAX_PIXELS:,} pixels, the limit.", "too_large") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise FetchError("The image is damaged or incomplete, so it cannot be read.", "unreadable") from None


def _decode(body: bytes, side: int) -> "Image":
    """The image upright and opaque. A large JPEG is decoded at a fraction of its size, down to `side`."""
    with _opened(body) as image:
        from PIL import Image, ImageOps, ImageStat

        image.draft(None, (side, side))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):  # 16 bits, which a conversion would clip
            image = image.convert("I").point(lambda value: value * (1 / 256))
        if not image.has_transparency_data:
            return image.convert("RGB")
        image = image.convert("RGBA")
        darkest = ImageStat.Stat(image.convert("L"), image.getchannel("A")).extrema[0][0]
        ground = Image.new("RGB", image.size, "black" if darkest > 200 else "white")  # white ink is for a dark page
        ground.paste(image, mask=image)
        return ground


def _encode(image: "Image", page: int | None, lossless: bool) -> Picture:
    """As PNG or JPEG, which every vendor takes, in the best quality that fits."""
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    jpegs: list[tuple[str, dict[str, Any]]] = [("jpeg", {"quality": quality}) for quality in (85, 60, 30, 10)]
    for kind, settings in [("png", {})] * lossless + jpegs:
        image.save(buffer := io.BytesIO(), kind, **settings)
        if buffer.tell() <= MAX_PICTURE_BYTES:
            break
    return Picture(buffer.getvalue(), f"image/{kind}", page)
