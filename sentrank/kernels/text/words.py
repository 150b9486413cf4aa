"""Finding the words in spans of text."""

import numpy as np

from sentrank.kernels.characters import (
    APOSTROPHE,
    INVISIBLE,
    KATAKANA,
    MARK,
    UNSPACED,
    kind_at,
    skip,
)
from sentrank.kernels.compiler import Bytes, Ids, Ints, inline, kernel
from sentrank.kernels.simd import BLOCK, ONE, bytes_within, count_bits, low_bits, lowest_bit

ASCII_WORD_BYTES = ((ord("0"), ord("9")), (ord("A"), ord("Z")), (ord("a"), ord("z")))
IRREGULAR_BYTES = ((0x80, 0xFF), (ord("'"), ord("'")))
SLACK = 2 * BLOCK  # Spare entries of `bounds`, which a block may overwrite.


@kernel(writes="bounds")
def find_words(data: Bytes, kinds: Bytes, starts: Ints, ends: Ints, bounds: Ids) -> Ints:
    """Write the start and the end of every word to `bounds`; return offsets that group by span.

    `bounds` needs `SLACK` entries, and one for each byte of the spans and for each span.
    """
    offsets = np.zeros(len(starts) + 1, np.int64)
    filled = 0
    for span in range(len(starts)):
        at, end = starts[span], ends[span]
        while at < end:
            at, filled, plain = ascii_words(data, at, end, bounds, filled)
            if not plain:
                at, filled = unicode_words(data, kinds, at, end, bounds, filled)
        offsets[span + 1] = filled // 2
    return offsets


@inline
def ascii_words(data: Bytes, at: int, end: int, bounds: Ids, filled: int) -> tuple[int, int, bool]:
    """Take the words of one block, up to the first that may need more than ASCII's rules."""
    irregular = lowest_bit(bytes_within(data, at, IRREGULAR_BYTES))
    size = min(irregular, end - at, BLOCK - 1)
    letters = bytes_within(data, at, ASCII_WORD_BYTES) & low_bits(size)
    edges = letters ^ (letters << ONE)
    count = count_bits(edges)
    for group in range(filled, filled + count, 8):  # Whole groups cost fewer mispredictions.
        for step in range(8):
            bounds[np.uint64(group + step)] = at + lowest_bit(edges)
            edges &= edges - ONE
    filled += count
    if at + size == end:
        return end, filled, True
    resume = at + size
    if count > 0 and bounds[filled - 1] == resume:  # The last word may go on.
        filled -= 2
        resume = bounds[filled] + 0
    return resume, filled, size != irregular and resume > at


@inline
def unicode_words(
    data: Bytes, kinds: Bytes, at: int, end: int, bounds: Ids, filled: int
) -> tuple[int, int]:
    """Take words one character at a time, until the text looks like ASCII again."""
    while True:
        kind, after = kind_at(data, kinds, at, end)
        if kind == UNSPACED:
            after, filled = character_pairs(data, kinds, at, end, bounds, filled)
        elif kind <= KATAKANA and kind != MARK:
            after = word_end(data, kinds, after, end, kind)
            bounds[filled], bounds[filled + 1] = at, after
            filled += 2
        at = after
        if at + 1 >= end or data[at] | data[at + 1] < 0x80:
            return at, filled


@inline
def word_end(data: Bytes, kinds: Bytes, at: int, end: int, first_kind: int) -> int:
    """Where a word ends. A run of hiragana, or of katakana, is a word of its own."""
    while True:
        kind, after = kind_at(data, kinds, at, end)
        if kind == INVISIBLE or (kind == APOSTROPHE and first_kind < MARK):
            kind, after = kind_at(data, kinds, after, end)
        if not (kind <= MARK if first_kind < MARK else kind in (first_kind, MARK)):
            return at
        at = after


@inline
def character_pairs(
    data: Bytes, kinds: Bytes, at: int, end: int, bounds: Ids, filled: int
) -> tuple[int, int]:
    """Take each pair of neighbours in a run of unspaced letters, or a letter that is alone."""
    first_filled = filled
    second = skip(data, kinds, kind_at(data, kinds, at, end)[1], end, MARK, MARK)
    while True:
        kind, after = kind_at(data, kinds, second, end)
        if kind != UNSPACED:
            break
        after = skip(data, kinds, after, end, MARK, MARK)
        bounds[filled], bounds[filled + 1] = at, after
        at, second, filled = second, after, filled + 2
    if filled == first_filled:
        bounds[filled], bounds[filled + 1] = at, second
        filled += 2
    return second, filled
