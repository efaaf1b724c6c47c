"""Chooses the function that reads an office file, and names the cause if that fails."""

import gc
import struct
import zlib
from zipfile import BadZipFile

import anydoc
from lxml.etree import LxmlError
from python_calamine import CalamineError, PasswordError

from ...errors import FetchError
from ..document import NEEDS_PASSWORD, Document, Options
from . import binary, epub, opendocument, rtf, sheets, slides, word
from .package import Package

_KINDS = {
    "docx": word.read,
    "rtf": rtf.read,
    "pptx": slides.read,
    "xlsx": sheets.read,  # anydoc's name for XLS and XLSB too
    "ods": opendocument.read_sheets,
    "odt": opendocument.read,
    "odp": opendocument.read,
    "epub": epub.read,
    "doc": binary.read_doc,
    "ppt": binary.read_ppt,
}
_DAMAGE = (
    *(anydoc.ConvertError, CalamineError, BadZipFile, zlib.error, LxmlError, struct.error),
    *(LookupError, ValueError, OSError, EOFError, NotImplementedError, RecursionError),
)


def read_office_file(body: bytes, options: Options, is_rtf: bool) -> Document:
    collects_garbage = gc.isenabled()
    gc.disable()  # scanning a million cells for cycles, again and again, would take half of a large workbook's time
    try:
        package = Package(body, options)
        kind = "rtf" if is_rtf else anydoc.format_from_bytes(body)
        return package.finish(_KINDS[kind or ""](package))
    except anydoc.ResourceLimitError:
        raise FetchError("The file holds more cells, parts or nesting than can be read.", "too_large") from None
    except _DAMAGE as error:
        is_locked = "EncryptedPackage".encode("utf-16-le") in body
        if is_locked or isinstance(error, anydoc.EncryptedError | PasswordError):
            raise FetchError(NEEDS_PASSWORD, "unreadable") from None
        raise FetchError("The office file is damaged, or of a kind that cannot be read.", "unreadable") from None
    finally:
        if collects_garbage:
            gc.enable()
