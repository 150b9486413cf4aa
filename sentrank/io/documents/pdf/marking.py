"""Writing highlights into a copy of a PDF file."""

import ctypes
import io
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from typing import Any

import numpy as np

from sentrank.errors import InputError
from sentrank.io.documents.pdf.glyphs import Glyphs, glyphs_of
from sentrank.io.documents.pdf.lines import ADDED, PAGE_SHIFT, Text, upright
from sentrank.io.documents.pdf.pdfium import library, opened

AUTHOR = "sentrank"
_YELLOW = (255, 225, 105, 255)


def highlighted(content: bytes, passages: Iterable[Text]) -> bytes:
    """Each passage becomes one annotation on each page that it touches."""
    by_page: dict[int, list[tuple[np.ndarray, str]]] = defaultdict(list)
    for passage in passages:
        pages, indices = np.divmod(passage.sources[passage.sources != ADDED], 1 << PAGE_SHIFT)
        for number in np.unique(pages).tolist():
            by_page[number].append((indices[pages == number], passage.string))
    copy = io.BytesIO()
    with opened(content) as document:
        for number, own in by_page.items():
            with closing(document[number - 1]) as page:
                glyphs = glyphs_of(page.get_textpage())
                for indices, text in own:
                    _annotate(page, _quadrilaterals(glyphs, indices), text)
        document.save(copy)
    return copy.getvalue()


def _quadrilaterals(glyphs: Glyphs, indices: np.ndarray) -> np.ndarray:
    """For each line, its upper left, upper right, lower left and lower right corner."""
    is_marked = np.isin(glyphs.number, indices)
    is_marked[1:] |= is_marked[:-1] & (glyphs.code[1:] == ord("-")) & ~glyphs.spaced[1:]
    places = np.flatnonzero(is_marked)
    own = glyphs.take(places)
    left, right, base = upright(own.box, own.origin, own.angle)
    gap = np.maximum(left - np.roll(right, 1), np.roll(left, 1) - right)
    opens = np.abs(np.diff(base, prepend=np.inf)) > 0.7 * np.maximum(own.size, np.roll(own.size, 1))
    opens |= (np.diff(places, prepend=0) > 3) | (gap > 3 * own.size)
    starts = np.flatnonzero(opens)
    left, right = np.minimum.reduceat(left, starts), np.maximum.reduceat(right, starts)
    top = np.minimum.reduceat(base - 0.85 * own.size, starts)
    bottom = np.maximum.reduceat(base + 0.25 * own.size, starts)
    along, down = np.array([left, right, left, right]), np.array([top, top, bottom, bottom])
    cos, sin = np.cos(np.radians(own.angle[starts])), np.sin(np.radians(own.angle[starts]))
    return np.stack([(along * cos + down * sin).T, (along * sin - down * cos).T], axis=2)


def _annotate(page: Any, quadrilaterals: np.ndarray, text: str) -> None:
    raw = library().raw
    annotation = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_HIGHLIGHT)
    if not annotation:
        raise InputError("it is damaged: a page takes no annotation")
    try:
        raw.FPDFAnnot_SetColor(annotation, raw.FPDFANNOT_COLORTYPE_Color, *_YELLOW)
        raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_PRINT)
        for corners in quadrilaterals:
            raw.FPDFAnnot_AppendAttachmentPoints(annotation, raw.FS_QUADPOINTSF(*corners.flat))
        (left, bottom), (right, top) = quadrilaterals.min((0, 1)), quadrilaterals.max((0, 1))
        raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(left, top, right, bottom))
        for key, value in ((b"T", AUTHOR), (b"Contents", text)):
            units = ctypes.create_string_buffer((value + "\0").encode("utf-16-le"))
            raw.FPDFAnnot_SetStringValue(annotation, key, ctypes.cast(units, raw.FPDF_WIDESTRING))
    finally:
        raw.FPDFPage_CloseAnnot(annotation)
