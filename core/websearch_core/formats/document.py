"""What a format is, what it is given, and what it gives back."""

import base64
import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Literal, NamedTuple, Self

from w3lib.encoding import html_to_unicode

from ..errors import FetchError

_ITEM_OVERHEAD_BYTES, _BASE_BYTES = 80, 3000
_MEDIA_TYPE = re.compile(
    r"\s*((?:application|audio|binary|font|image|message|model|multipart|text|video)/[a-z0-9][\w.+-]{0,79})\s*(?:[;,]|$)",
    re.IGNORECASE | re.ASCII,
)
_COUNTRY_DOMAIN = re.compile(r"\w+://[^/?#]*\.(?:[a-z]{2}|xn--[\w-]+)(?:[:/?#]|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Download:
    """A body as the server sent it, with its `Content-Encoding` undone."""

    url: str  # after redirects, without credentials
    content_type: str  # the raw header
    body: bytes

    @property
    def media_type(self) -> str:
        """Such as `text/html`. Empty unless the header starts with a valid one, so that it is safe to show."""
        match = _MEDIA_TYPE.match(self.content_type)
        return match[1].lower() if match else ""

    @property
    def head(self) -> bytes:
        """Enough of the body to tell its format."""
        return self.body[:2048]

    def text(self, country: str = "com") -> str:
        """The body, decoded as a browser would. `country` hints at an unnamed encoding, if the address has none."""
        url = self.url if _COUNTRY_DOMAIN.match(self.url) else f"https://example.{country}/"
        return html_to_unicode(self.content_type, self.body, url=url)[1]


class Link(NamedTuple):
    """A link on a page.

    Attributes:
        text: Its words.
        url: Its absolute address.
    """

    text: str
    url: str


@dataclass(frozen=True)
class Picture:
    """An image or a page of a PDF, in a form that every vendor's models accept.

    Attributes:
        data: The image's bytes.
        media_type: `image/png` or `image/jpeg`.
        page: Its page in a PDF, from 1, or None.
    """

    data: bytes = field(repr=False)
    media_type: str
    page: int | None = None

    @property
    def base64(self) -> str:
        """`data` in Base64."""
        return base64.b64encode(self.data).decode()


@dataclass(frozen=True)
class Document:
    """A page's text: as the server sent it (`passthrough`), or taken out of another format (`extracted`)."""

    title: str
    kind: Literal["passthrough", "extracted"]
    text: str
    #: How the text is written, which decides what counts as a heading or a row.
    syntax: Literal["markdown", "csv", "plain"] = "markdown"
    #: The offset in `text` that each fragment leads to, such as an element's id, without its `#`.
    anchors: Mapping[str, int] = field(default_factory=dict)
    #: Every http(s) link on the whole page, menus too.
    links: tuple[Link, ...] = ()
    #: What the page declares about itself, or empty. The date is YYYY-MM-DD.
    date: str = ""
    author: str = ""
    language: str = ""
    canonical: str = ""
    #: What the page asks of crawlers in `<meta name="robots">` or `X-Robots-Tag`: `noindex`, `nofollow` or both.
    robots: frozenset[str] = frozenset()
    #: The addresses in `links` that the page links to only with `rel="nofollow"`.
    nofollow: frozenset[str] = frozenset()
    #: The paths of an archive's files. `Options.member` opens one.
    members: tuple[str, ...] = ()
    #: The target of a client-side redirect (a meta refresh or a script), or empty.
    refresh: str = ""
    #: How many visible characters extraction left out, when that is much of the page; otherwise 0.
    left_out: int = 0
    #: What was skipped, changed or not understood, in sentences for a model.
    notes: tuple[str, ...] = ()
    #: How many pages the file has, if `text` has a mark of ours before each. If 0, a mark in it is mere text.
    pages: int = 0
    #: False when a part is missing, as when time ran out before the end. A note says so.
    complete: bool = True
    #: The pages that have a figure, or that are scans.
    figures: tuple[int, ...] = ()
    is_image: bool = False
    #: Whether it has only pictures to give. For a caller that takes none, the format raises an error instead.
    is_textless: bool = False

    @cached_property
    def size(self) -> int:
        """About how many bytes of memory it holds."""
        many = (*chain.from_iterable(self.links), *self.anchors, *self.nofollow, *self.members, *self.notes)
        few = (self.text, self.title, self.author, self.date, self.language, self.canonical, self.refresh)
        return sum(map(sys.getsizeof, (*few, *many))) + _ITEM_OVERHEAD_BYTES * len(many) + _BASE_BYTES

    def has_pictures(self, wanted: "Pictures") -> bool:
        return (self.is_image and wanted != "none") or (self.pages > 0 and wanted == "pages")

    def rewritten(self, change: Callable[[str], str]) -> Self:
        """Apply `change` to the text, and keep the anchors true."""
        if (whole := change(self.text)) == self.text or not self.anchors:
            return replace(self, text=whole)
        moved = {0: 0}
        for start, end in pairwise(sorted({0, len(self.text), *self.anchors.values()})):
            moved[end] = moved[start] + len(change(self.text[start:end]))
        return replace(
            self, text=whole, anchors={name: min(moved[at], len(whole)) for name, at in self.anchors.items()}
        )


def joined(parts: Mapping[str, str], notes: tuple[str, ...] = ()) -> Document:
    """One document of pages, slides or chapters. The key of each is the anchor that leads to it."""
    starts = accumulate((len(part) + 2 for part in parts.values()), initial=0)
    anchors = dict(zip(parts, starts, strict=False))
    return Document("", "extracted", "\n\n".join(parts.values()), anchors=anchors, notes=notes)


#: The most that a document may hold, as downloaded or unpacked, unless the user sets another limit.
MAX_BYTES = 50 * 1024 * 1024
#: Which pictures a caller takes: none, those of image files, or those of a PDF's pages too.
Pictures = Literal["none", "images", "pages"]


@dataclass(frozen=True)
class Options:
    """What the caller asks of one conversion."""

    whole_page: bool = False
    #: The most that an archive may unpack to.
    max_bytes: int = MAX_BYTES
    #: The path of the file to read in an archive. Without one, the archive's files are listed.
    member: str = ""
    #: When the caller stops waiting, by `time.monotonic()`. A long PDF gives what it has just before then.
    deadline: float = math.inf
    #: The pages that took too much memory in an earlier run, and are to be left out.
    oversized: frozenset[int] = frozenset()
    pictures: Pictures = "none"
    #: Tesseract's command, if OCR is on.
    ocr: tuple[str, ...] = ()


class Format(ABC):
    """One kind of file. To add one, subclass this in a new file, and put it in `registry.FORMATS`."""

    name: str

    @abstractmethod
    def accepts(self, download: Download) -> bool:
        """Tell from the header and the first bytes. Trust the bytes more, since servers mislabel."""

    @abstractmethod
    def convert(self, download: Download, options: Options) -> Document | Download:
        """Return text that is free of invisible characters, or a file that was unpacked. Raises `FetchError`."""

    def is_bounded(self, download: Download) -> bool:
        """Whether `convert` is sure to be quick and small, so that a thread will do where no worker can start."""
        return False


NEEDS_PASSWORD = "The file is encrypted and needs a password, so it cannot be read."


def unpacks_past(max_bytes: int) -> FetchError:
    return FetchError(f"The file unpacks to more than {max_bytes:,} bytes, the limit that max_bytes sets.", "too_large")
