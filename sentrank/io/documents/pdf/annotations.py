"""What readers have highlighted, underlined or struck out."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sentrank.io.documents.pdf.glyphs import Glyphs
from sentrank.io.documents.pdf.objects import inside
from sentrank.io.documents.pdf.pdfium import address, function, outputs

HIGHLIGHT, _UNDERLINE, _SQUIGGLY, _STRIKE_OUT = 9, 10, 11, 12
_HIDDEN = 2  # A flag of an annotation.


class Annotation(NamedTuple):
    covered: np.ndarray  # Places in the page's `Glyphs`.
    author: str | None
    strikes_out: bool


def annotations_of(page: Any, glyphs: Glyphs) -> Iterator[Annotation]:
    handle = address(page.raw)
    for number in range(function("FPDFPage_GetAnnotCount")(handle)):
        annotation = function("FPDFPage_GetAnnot")(handle, number)
        try:
            kind = function("FPDFAnnot_GetSubtype")(annotation)
            is_shown = not function("FPDFAnnot_GetFlags")(annotation) & _HIDDEN
            if kind in (HIGHLIGHT, _UNDERLINE, _SQUIGGLY, _STRIKE_OUT) and is_shown:
                covered, centres = np.zeros(len(glyphs.code), bool), glyphs.centre
                for box in _boxes(annotation):
                    covered |= inside(centres, box[None])[:, 0]
                yield Annotation(np.flatnonzero(covered), _author(annotation), kind == _STRIKE_OUT)
        finally:
            function("FPDFPage_CloseAnnot")(annotation)


def _boxes(annotation: int) -> np.ndarray:
    """One for each marked line. Programs do not agree on the order of the corners."""
    lines = range(function("FPDFAnnot_CountAttachmentPoints")(annotation))
    if lines:
        name = "FPDFAnnot_GetAttachmentPoints"
        corners = outputs(name, annotation, lines, dtype="f4", width=8, struct=True)
    else:
        corners = outputs("FPDFAnnot_GetRect", [annotation], dtype="f4", width=4, struct=True)
    corners = corners.reshape(len(corners), -1, 2)
    return np.hstack([corners.min(1), corners.max(1)])


def _author(annotation: int) -> str | None:
    read, key = function("FPDFAnnot_GetStringValue"), ctypes.create_string_buffer(b"T")
    name = ctypes.create_string_buffer(read(annotation, ctypes.addressof(key), 0, 0))
    read(annotation, ctypes.addressof(key), ctypes.addressof(name), len(name))
    return name.raw.decode("utf-16-le", "replace").strip("\0 ") or None
