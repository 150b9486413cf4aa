"""Which characters a reader of the page does not see, or sees struck out."""

from typing import Any

import numpy as np

from sentrank.io.documents.pdf.glyphs import Glyphs
from sentrank.io.documents.pdf.objects import MOST_SHAPES, PATH, TEXT, Objects, inside
from sentrank.io.documents.pdf.pdfium import finite, outputs, results

_UNPAINTED = (3, 7)  # Ways of drawing text that leave no ink.
_SMALLEST_TYPE = 1.5  # Points.
_LEAST_CONTRAST = 12  # Of 255.
_MOST_PIXELS = 1600  # Along the longer side of a rendered page.


def hidden(page: Any, glyphs: Glyphs, objects: Objects) -> np.ndarray:
    centres = glyphs.centre
    unseen = ~inside(centres, finite([page.get_bbox()]))[:, 0]
    unseen |= glyphs.size < _SMALLEST_TYPE
    texts, first, text = np.unique(glyphs.drawn_by, return_index=True, return_inverse=True)
    colours = _colours(texts)
    modes = results("FPDFTextObj_GetTextRenderMode", texts.tolist())
    unpainted = np.isin(modes, _UNPAINTED) | ((colours[:, 3] == 0) & (modes == 0))
    # Over a scan, the unpainted text is what OCR has read.
    if unpainted[text].mean() > 0.5 and (objects.type != TEXT).any():
        return unseen
    unseen |= unpainted[text]
    is_doubtful = _may_be_hidden(objects, texts, centres[first], colours)[text]
    if len(doubtful := np.flatnonzero(is_doubtful & ~unseen)):
        unseen[doubtful] = _leave_no_trace(page, glyphs.take(doubtful))
    return unseen | _struck_out(objects, glyphs, centres[:, 0])


def _colours(objects: np.ndarray) -> np.ndarray:
    """Red, green, blue and opacity."""
    return outputs("FPDFPageObj_GetFillColor", objects.tolist(), dtype="u4", width=4).astype(int)


def _may_be_hidden(
    objects: Objects, texts: np.ndarray, places: np.ndarray, colours: np.ndarray
) -> np.ndarray:
    """The text objects that have the colour of their ground, or a box drawn over them."""
    extent = objects.extent.min(1)
    shapes = np.sort(np.argsort(-extent)[: min(MOST_SHAPES, int((extent > 4).sum()))])
    fill = outputs("FPDFPath_GetDrawMode", objects.address[shapes].tolist(), dtype="i4", width=2)
    shapes = shapes[(fill[:, 0] > 0) | (objects.type[shapes] != PATH)]
    by_address = np.argsort(objects.address)
    turn = by_address[np.searchsorted(objects.address[by_address], texts) % len(by_address)]
    holds, is_later = inside(places, objects.box[shapes]), shapes > turn[:, None]
    grounds = np.vstack([[255] * 4, _colours(objects.address[shapes])])
    grounds[1:][objects.type[shapes] != PATH] = -255  # An image has no one colour.
    ground = ((holds & ~is_later) * np.arange(1, len(shapes) + 1)).max(1, initial=0)
    blends_in = np.abs(grounds[ground] - colours)[:, :3].max(1) < _LEAST_CONTRAST
    corners = results("FPDFPath_CountSegments", objects.address[shapes].tolist())
    is_covered = (holds & is_later & (grounds[1:, 3] == 255) & (corners <= 6)).any(1)
    return blends_in | is_covered | (colours[:, 3] < _LEAST_CONTRAST)


def _leave_no_trace(page: Any, glyphs: Glyphs) -> np.ndarray:
    """Only the rendered page tells for sure: a word is hidden if its place is of one colour."""
    bounds = finite(page.get_bbox())
    scale = min(1.0, _MOST_PIXELS / max(*(bounds[2:] - bounds[:2]), 1))
    spare = np.r_[glyphs.box[:, :2].min(0) - bounds[:2], bounds[2:] - glyphs.box[:, 2:].max(0)]
    crop = np.maximum(np.floor(spare * scale) - 2, 0) / scale
    left, top = bounds[0] + crop[0], bounds[3] - crop[3]
    upright = -page.get_rotation() % 360
    bitmap = page.render(scale, upright, crop.tolist(), may_draw_forms=False, draw_annots=False)
    pixels = bitmap.to_numpy()[:, :, :3].copy()
    bitmap.close()
    opens = glyphs.spaced | (np.diff(glyphs.drawn_by, prepend=-1) != 0)
    starts = np.flatnonzero(opens)
    low = np.minimum.reduceat(glyphs.box[:, :2], starts)
    high = np.maximum.reduceat(glyphs.box[:, 2:], starts)
    is_flat = np.zeros(len(starts), bool)
    inset = (high - low) * 0.15  # The edges may touch a neighbour, or the end of a cover.
    for word, (x0, y0, x1, y1) in enumerate(np.hstack([low + inset, high - inset]).tolist()):
        rows = slice(max(0, int((top - y1) * scale)), int((top - y0) * scale) + 1)
        columns = slice(max(0, int((x0 - left) * scale)), int((x1 - left) * scale) + 1)
        patch = pixels[rows, columns].reshape(-1, 3)
        is_flat[word] = len(patch) > 3 and np.ptp(patch, axis=0).max() < _LEAST_CONTRAST
    return is_flat[np.cumsum(opens) - 1]


def _struck_out(objects: Objects, glyphs: Glyphs, x: np.ndarray) -> np.ndarray:
    """A thin line runs through the middle of these characters, and ends where they do."""
    width, height = objects.extent.T
    rules = objects.box[(objects.type == PATH) & (height < 2.5) & (width > 6)][:MOST_SHAPES]
    struck = np.zeros(len(x), bool)
    low, high = (glyphs.origin[:, 1] + share * glyphs.size for share in (0.18, 0.42))
    for left, bottom, right, top in rules.tolist():
        y = (bottom + top) / 2
        own = np.flatnonzero((low < y) & (y < high) & (left < x) & (x < right))
        if len(own) > 1 and not glyphs.angle[own].any():
            overhang = max(glyphs.box[own, 0].min() - left, right - glyphs.box[own, 2].max())
            struck[own] |= overhang < 0.6 * glyphs.size[own[0]]
    return struck
