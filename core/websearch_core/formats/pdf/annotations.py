"""What was typed into a page's form fields, and the comments on it. Neither is in the text layer."""

import ctypes
from collections.abc import Callable, Iterator

import pypdfium2
from pypdfium2 import raw

from ...text.clean import one_line

# The `Contents` of other kinds, such as links, describe them to a screen reader.
_COMMENTS = {
    raw.FPDF_ANNOT_TEXT,
    raw.FPDF_ANNOT_FREETEXT,
    raw.FPDF_ANNOT_HIGHLIGHT,
    raw.FPDF_ANNOT_UNDERLINE,
    raw.FPDF_ANNOT_SQUIGGLY,
    raw.FPDF_ANNOT_STRIKEOUT,
    raw.FPDF_ANNOT_CARET,
}
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)


def read_annotations(page: pypdfium2.PdfPage) -> Iterator[str]:
    """One line for each, such as `Form field Surname: Okafor`."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind != raw.FPDF_ANNOT_LINK and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
            if kind in _COMMENTS and (words := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")):
                yield f"Comment: {words}"
            elif kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
                yield from _filled_in(page.formenv, annotation)
        raw.FPDFPage_CloseAnnot(annotation)


def _filled_in(*field: object) -> Iterator[str]:
    if raw.FPDFAnnot_GetFormFieldType(*field) in _BOXES and not raw.FPDFAnnot_IsChecked(*field):
        return
    if value := _string(raw.FPDFAnnot_GetFormFieldValue, *field):
        label = _string(raw.FPDFAnnot_GetFormFieldAlternateName, *field)
        yield f"Form field {label or _string(raw.FPDFAnnot_GetFormFieldName, *field)}: {value}"


def _string(get: Callable[..., int], *arguments: object) -> str:
    """PDFium is asked once for the size, and again for the text."""
    buffer = ctypes.create_string_buffer(get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return one_line(buffer.raw[:-2].decode("utf-16-le", "replace"))
