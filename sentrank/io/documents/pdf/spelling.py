"""From glyphs as they are drawn to characters as they are written."""

import unicodedata

import numpy as np

from sentrank.io.documents.pdf.glyphs import Glyphs

_ACCENTS = dict(
    zip(
        map(ord, "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"),
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


_ALEFS = (0x622, 0x623, 0x625, 0x627)


def is_right_to_left(codes: np.ndarray) -> np.ndarray:
    is_digit = ((codes >= 0x660) & (codes <= 0x66C)) | ((codes >= 0x6F0) & (codes <= 0x6F9))
    is_shaped = ((codes >= 0xFB1D) & (codes <= 0xFDFF)) | ((codes >= 0xFE70) & (codes <= 0xFEFC))
    return ((codes >= 0x590) & (codes <= 0x8FF) & ~is_digit) | is_shaped


def with_accents(glyphs: Glyphs) -> Glyphs:
    """Put an accent that is drawn on its own, as TeX does, on the letter that it stands over."""
    codes, spaced, loose = glyphs.code, glyphs.spaced, np.zeros(len(glyphs.code), bool)
    for at in np.flatnonzero(np.isin(codes, [*_ACCENTS])).tolist():
        middle = (glyphs.box[at, 0] + glyphs.box[at, 2]) / 2
        for base in (at + 1, at - 1):
            if 0 <= base < len(codes) and glyphs.box[base, 0] < middle < glyphs.box[base, 2]:
                letter = chr(codes[base]).replace("ı", "i")
                composed = unicodedata.normalize("NFC", letter + _ACCENTS[codes[at]])
                if len(composed) == 1:
                    codes[base], loose[at] = ord(composed), True
                    spaced[max(at, base)] = False
                    if base < at < len(codes) - 1:
                        gap = glyphs.box[at + 1, 0] - glyphs.box[base, 2]
                        spaced[at + 1] = gap > 0.15 * glyphs.size[base]
                    break
    return glyphs.without(loose)


def in_logical_order(glyphs: Glyphs, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The order of reading one line that has Arabic or Hebrew in it.

    PDFium turns such text round letter by letter, even within a ligature, and does not always
    turn the order of its words. The places on the page are a safer guide.
    """
    backward = is_right_to_left(glyphs.code)
    forward = np.array([chr(code).isalnum() for code in glyphs.code.tolist()]) & ~backward
    middle = np.round((left + right) / 2, 2)
    is_mark = np.array([unicodedata.category(chr(code)) == "Mn" for code in glyphs.code.tolist()])
    if len(bases := np.sort(middle[~is_mark])) and is_mark.any():  # A vowel follows its letter.
        middle[is_mark] = (
            bases[np.searchsorted((bases[1:] + bases[:-1]) / 2, middle[is_mark])] - 1e-3
        )
    is_alef = np.isin(glyphs.code, _ALEFS)  # In the ligature lam-alef, it is read second.
    order = np.lexsort((~is_alef, middle))
    places, is_letter = np.arange(len(order)), (forward | backward)[order]
    before = np.maximum.accumulate(np.where(is_letter, places, 0))
    after = np.minimum.accumulate(np.where(is_letter, places, places[-1])[::-1])[::-1]
    is_mostly_backward = backward.sum() >= forward.sum()
    against = (forward if is_mostly_backward else backward)[order]
    against = against[before] & against[after]  # Punctuation goes with the letters around it.
    for start, stop in np.flatnonzero(np.diff(against, prepend=0, append=0)).reshape(-1, 2):
        order[start:stop] = order[start:stop][::-1].copy()
    return order[::-1] if is_mostly_backward else order


def turn_brackets(glyphs: Glyphs, is_reordered: np.ndarray) -> None:
    """Some programs store a bracket as it looks, and some as it is read. Its spaces tell which."""
    before, after = glyphs.spaced, np.append(glyphs.spaced[1:], True)
    for pair in ("()", "[]", "{}"):
        opening, closing = map(ord, pair)
        own = is_reordered & ((glyphs.code == opening) | (glyphs.code == closing))
        is_turned = np.where(glyphs.code == closing, before & ~after, after & ~before) & own
        if is_turned.any():
            glyphs.code[own] = opening + closing - glyphs.code[own]
