"""Finding the texts of discourse units in their documents."""

import unicodedata
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sentrank.buffers import lists_of, number_array, owners, present, strings_of
from sentrank.errors import excerpt
from sentrank.jit.compiler import Ints
from sentrank.kernels.arrays import Strings
from sentrank.kernels.discourse.alignment import NOWHERE, Letters, align
from sentrank.schema import UNIT

_TYPOGRAPHY = dict.fromkeys("'`‘’‚“”„«»", '"') | dict.fromkeys("‐‑‒–—−", "-")
_INVISIBLE = "\xad\u200b\ufeff"
_IGNORED = 2**32 - 1
_CONTEXT = 12  # Characters shown before the place where two texts part.


class _Side:
    """Strings as letters, with the way back from a letter to its code point."""

    def __init__(self, strings: Strings) -> None:
        self.text = strings.data.tobytes().decode()
        codes = np.frombuffer(self.text.encode("utf-32-le"), np.uint32)
        continuations = np.flatnonzero(strings.data & 0xC0 == 0x80)
        self.offsets = strings.offsets - np.searchsorted(continuations, strings.offsets)
        folded = np.zeros(int(codes.max(initial=0)) + 1, np.uint32)
        folded[codes] = 1
        used = np.flatnonzero(folded)
        folded[used] = [_fold(chr(code)) for code in used.tolist()]
        codes = folded[codes]
        kept = np.append(codes != _IGNORED, True)
        self.positions = np.flatnonzero(kept)
        self.letters = Letters(codes[kept[:-1]], np.searchsorted(self.positions, self.offsets))

    def quote(self, letter: int, first: int, last: int) -> str:
        """The words around a letter, in the strings from `first` up to `last`."""
        bounds = self.offsets[first : last + 1]
        at = min(self.positions[letter], bounds[-1])
        bounds = np.unique(bounds.clip(at - _CONTEXT, at + 10 * _CONTEXT))
        pieces = (self.text[start:end] for start, end in pairwise(bounds))
        words = " ".join(" ".join(pieces).split())
        return excerpt(words) + (" and ends" if at == self.offsets[last] else "")


def locate_units(text: pa.Array, units: pa.Array) -> tuple[pa.Array, dict[int, str]]:
    """Turn lists of units' texts into the `units` column, and say which rows have another text."""
    offsets, items = lists_of(units)
    document, structure = _Side(strings_of(text)), _Side(strings_of(items))
    found = align(document.letters, structure.letters, offsets)
    reasons = {}
    for row in np.flatnonzero((found.text_partings != NOWHERE) & (np.diff(offsets) > 0)).tolist():
        letter = found.text_partings[row]
        at = min(document.positions[letter], document.offsets[row + 1]) - document.offsets[row]
        reasons[row] = (
            f"the structure's text is not the document's: they part at character {at:,}, where "
            f"the document has {document.quote(letter, row, row + 1)} and the structure has "
            f"{structure.quote(found.unit_partings[row], offsets[row], offsets[row + 1])}"
        )
    origins = document.offsets[owners(offsets)]
    lacking = found.starts == NOWHERE
    starts: Ints = document.positions[found.starts] - origins
    ends: Ints = document.positions[np.maximum(found.ends, 1) - 1] + 1 - origins
    spans = pa.StructArray.from_arrays(
        [pa.array(starts, mask=lacking), pa.array(ends, mask=lacking)], fields=list(UNIT)
    )
    absent = pa.array(~present(units))
    return pa.ListArray.from_arrays(number_array(offsets), spans, mask=absent), reasons


def _fold(character: str) -> int:
    """What a character is compared as: case, accents and the shapes of quotes aside."""
    if character.isspace() or character in _INVISIBLE:
        return _IGNORED
    return ord(unicodedata.normalize("NFD", _TYPOGRAPHY.get(character, character).lower())[0])
