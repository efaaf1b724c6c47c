"""The list of formats."""

from ..errors import FetchError
from .archives import Gzip, Mail, Zip
from .document import Download, Format
from .feeds import Feed
from .images import ImageFile
from .office import Office
from .pdf import Pdf
from .text import Notebook, Text
from .webpage import WebPage


def format_of(download: Download) -> Format:
    """Raises `FetchError` if no format accepts the download."""
    for candidate in FORMATS:
        if candidate.accepts(download):
            return candidate
    raise FetchError(
        f"The page is binary data ({download.media_type or 'no valid type given'}, {len(download.body):,} bytes). "
        "Only HTML, PDF, office files, archives, images and text can be read.",
        "unreadable",
    )


#: The first that accepts a download reads it.
FORMATS = [Pdf(), ImageFile(), Office(), Gzip(), Zip(), Mail(), Feed(), Notebook(), WebPage(), Text()]
