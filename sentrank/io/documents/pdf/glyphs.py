"""The characters of a page, each with its place and its type."""

import ctypes
import re
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sentrank.io.documents.pdf.pdfium import address, finite, function, outputs, results

BOLD, ITALIC, FIXED, MATH, _PICTURES = 1, 2, 4, 8, 16
_NAMES = {
    BOLD: r"(?i:bold|black|heavy|demi(?!l)|-medi(?!um))|^(CM|SF|EC)(SS)?B|[-.]B[dI]?(It|Cn)?$",
    ITALIC: r"(?i:ital|obli)|^(CM|SF|EC)(BX)?(TI|SL)|[-.](Bd|B)?It?$",
    FIXED: r"(?i:mono(?!type)|courier|consol|menlo|typewriter|code(?!c))|^(CM|SF|EC|t1?x)(TT|tt)"
    r"|NimbusMon",
    MATH: r"(?i:math|symbol|MT-?Extra)"
    r"|^(CM(MI|SY|EX|BSY)|MS[AB]M|EU[FS]M|MT(MI|SY|EX)|r?[tp]x(mi|sy|ex))",
    _PICTURES: r"(?i:dingbat|wingding|webding)",
}
_FORCE_BOLD, _ITALIC = 1 << 18, 1 << 6  # Flags of a font descriptor.
_FILL_AND_STROKE = 2  # The way of drawing that makes a bold type from a regular one.
_SPACE, _UNSEEN = 1, 2
_CLASSES = np.zeros(0x10001, np.uint8)  # The last stands for all higher code points.
_CLASSES[np.r_[:0x20, 0x7F:0xA0, 0x200B, 0xD800:0xE000, 0xFEFF, 0xFFFF]] = _UNSEEN
_CLASSES[np.r_[0x09, 0x20, 0xA0, 0x2000:0x200B, 0x2028, 0x2029, 0x202F, 0x3000]] = _SPACE
# The bitmap fonts of TeX do not say what their characters are, but their codes are well known.
_TEX = dict(
    zip(
        b"\x0b\x0c\x0e\x0f\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f",
        map(ord, "ﬀﬁﬃﬄ“”–—ﬀﬁﬂﬃﬄ"),
        strict=True,
    )
)
_STRIDE = 8


class Glyphs(NamedTuple):
    """Arrays with an item for each character but white space, in the order of drawing."""

    number: np.ndarray  # Its index in PDFium's text of the page.
    code: np.ndarray
    spaced: np.ndarray  # Whether a space stands before it.
    box: np.ndarray  # Left, bottom, right and top, in the page's own coordinates.
    origin: np.ndarray  # A point on its baseline.
    angle: np.ndarray  # The direction of writing, in whole degrees.
    size: np.ndarray
    style: np.ndarray  # The sum of `BOLD` and the like.
    drawn_by: np.ndarray  # The address of its text object.

    def take(self, which: np.ndarray) -> "Glyphs":
        return Glyphs(*(each.take(which, axis=0) for each in self))

    def without(self, unwanted: np.ndarray) -> "Glyphs":
        """A space before a character that goes is passed on to the next that stays."""
        if not unwanted.any():
            return self
        spaced = np.diff(np.cumsum(self.spaced)[~unwanted], prepend=0) > 0
        return self.take(np.flatnonzero(~unwanted))._replace(spaced=spaced)

    @property
    def centre(self) -> np.ndarray:
        return (self.box[:, :2] + self.box[:, 2:]) / 2


def glyphs_of(text_page: Any) -> Glyphs:
    page = address(text_page.raw)
    codes = _codes(page, text_page.count_chars())
    classes = _CLASSES[np.minimum(codes, 0x10000)]
    index = np.flatnonzero(classes == 0)
    spaced = np.diff(np.cumsum(classes == _SPACE)[index], prepend=0) > 0
    box, drawn_by = _boxes(page, index.tolist()), _text_objects(page, index)

    # The characters of one text object share the rest, so it is asked for once.
    opens = np.diff(drawn_by, prepend=-1) != 0
    run, firsts, objects = np.cumsum(opens) - 1, index[opens].tolist(), drawn_by[opens].tolist()
    matrix = outputs("FPDFText_GetMatrix", page, firsts, dtype=np.float32, width=6, struct=True)
    a, b, c, d = matrix[:, :4].T
    size = finite(results("FPDFText_GetFontSize", page, firsts, dtype=float))
    angle = np.round(np.degrees(np.arctan2(b * np.sign(size), a * np.sign(size)))).astype(int) % 360
    size = np.abs(size * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    origin = outputs("FPDFText_GetCharOrigin", page, firsts, dtype=float, width=2)
    font = results("FPDFTextObj_GetFont", objects)
    styles = {each: _style(each) for each in set(font.tolist())}
    style = np.array([*map(styles.get, font.tolist())], int)
    style[results("FPDFTextObj_GetTextRenderMode", objects) == _FILL_AND_STROKE] |= BOLD
    sizes = _true_sizes(size[run], font[run], box, angle[run])
    codes = np.where((style[run] & _PICTURES > 0) & (codes[index] < 0x100), ord("•"), codes[index])
    glyphs = Glyphs(index, codes, spaced, box, origin[run], angle[run], sizes, style[run], drawn_by)
    # Some fonts call their ordinary hyphen a soft one. A real one takes no room.
    is_soft = codes == 0xAD
    codes[is_soft] = ord("-")
    return glyphs.without(is_soft & (box[:, 2] - box[:, 0] < 0.05 * sizes))


def _codes(page: int, count: int) -> np.ndarray:
    """PDFium's own text is quicker to get, but it may leave characters out."""
    units = np.zeros(2 * count + 1, np.uint16)
    if function("FPDFText_GetText")(page, 0, count, units.ctypes.data) == count + 1:
        codes = units[:count].astype(np.int64)
    else:
        codes = results("FPDFText_GetUnicode", page, range(count))
    codes[(codes == 0x02) | (codes == 0xFFFE)] = ord("-")  # Marks for a hyphen that ends a line.
    codes[(codes >= 0x80) & (codes < 0xA0) | (codes == 0xF0B7)] = ord("•")  # Of a symbol font.
    for at in np.flatnonzero((codes > 0x0A) & (codes < 0x20) & (codes != 0x0D)).tolist():
        is_in_word = any(chr(code).isalnum() for code in codes[max(0, at - 1) : at + 2] & 0xFFFF)
        codes[at] = _TEX.get(codes[at], 0) * is_in_word
    pairs = np.flatnonzero((codes[:-1] >> 10 == 0x36) & (codes[1:] >> 10 == 0x37))  # Of UTF-16.
    codes[pairs] = 0x10000 + ((codes[pairs] & 0x3FF) << 10) + (codes[pairs + 1] & 0x3FF)
    return np.where(codes > 0x10FFFF, 0xFFFD, codes)


def _text_objects(page: int, index: np.ndarray) -> np.ndarray:
    """Characters between two of one object are of that object too, so few need to be asked."""
    sampled = results("FPDFText_GetTextObject", page, index[::_STRIDE].tolist())
    objects = np.repeat(sampled, _STRIDE)[: len(index)]
    is_mixed = np.repeat(np.diff(sampled, append=-1) != 0, _STRIDE)[: len(index)]
    is_mixed[::_STRIDE] = False
    objects[is_mixed] = results("FPDFText_GetTextObject", page, index[is_mixed].tolist())
    return objects


def _boxes(page: int, indices: list[int]) -> np.ndarray:
    box = outputs("FPDFText_GetLooseCharBox", page, indices, dtype=np.float32, width=4, struct=True)
    corner, opposite = np.hsplit(box, 2)
    return np.hstack([np.minimum(corner, opposite), np.maximum(corner, opposite)])


def _true_sizes(
    size: np.ndarray, font: np.ndarray, box: np.ndarray, angle: np.ndarray
) -> np.ndarray:
    """A Type 3 font has a scale of its own, which shows only in the height of its letters."""
    height = np.where(angle % 180 == 90, box[:, 2] - box[:, 0], box[:, 3] - box[:, 1])
    for own in np.unique(font[(size < 2) & (height > 2.5 * size)]):
        ratios = height[font == own] / np.maximum(size[font == own], 1e-9)
        size[font == own] *= np.percentile(ratios, 90) / 0.7
    return np.maximum(size, 0.01)


def _style(font: int) -> int:
    name = ctypes.create_string_buffer(256)
    function("FPDFFont_GetBaseFontName")(font, ctypes.addressof(name), len(name))
    flags = max(function("FPDFFont_GetFlags")(font), 0)
    return (
        _named_style(name.value) | BOLD * bool(flags & _FORCE_BOLD) | ITALIC * bool(flags & _ITALIC)
    )


@lru_cache(1024)
def _named_style(name: bytes) -> int:
    family = name.decode("latin-1").rpartition("+")[2]
    return sum(style for style, pattern in _NAMES.items() if re.search(pattern, family))
