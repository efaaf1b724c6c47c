"""Chooses the function that reads an office file, and names the cause if that fails."""

import gc

import anydoc
from python_calamine import PasswordError

from ...errors import FetchError
from ..document import NEEDS_PASSWORD, Document, Options
from . import doc, docx, epub, opendocument, ppt, pptx, rtf, workbooks
from .package import DAMAGE, Package

_READ_BY_KIND = {
    "docx": docx.read,
    "rtf": rtf.read,
    "pptx": pptx.read,
    "xlsx": workbooks.read,  # anydoc's name for XLS and XLSB too
    "ods": opendocument.read_sheets,
    "odt": opendocument.read,
    "odp": opendocument.read,
    "epub": epub.read,
    "doc": doc.read,
    "ppt": ppt.read,
}


def read_office_file(body: bytes, options: Options, is_rtf: bool) -> Document:
    collects_garbage = gc.isenabled()
    gc.disable()  # scanning a million cells for cycles, again and again, would take half of a large workbook's time
    try:
        package = Package(body, options)
        kind = "rtf" if is_rtf else anydoc.format_from_bytes(body)
        return package.finish(_READ_BY_KIND[kind or ""](package))
    except DAMAGE as error:
        if isinstance(error, anydoc.ResourceLimitError) or "Cell limit" in str(error):  # calamine has no type for it
            raise FetchError("The file holds more cells, parts or nesting than can be read.", "too_large") from None
        is_locked = "EncryptedPackage".encode("utf-16-le") in body
        if is_locked or isinstance(error, anydoc.EncryptedError | PasswordError):
            raise FetchError(NEEDS_PASSWORD, "unreadable") from None
        raise FetchError("The office file is damaged, or of a kind that cannot be read.", "unreadable") from None
    finally:
        if collects_garbage:
            gc.enable()
