"""Finding the words in spans of text."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, inline, signed, step
from sentrank.jit.simd import (
    AHEAD,
    BLOCK,
    ONE,
    bytes_within,
    count_bits,
    low_bits,
    lowest_bit,
    masks_of,
    prefetch,
    write_places,
)
from sentrank.kernels.characters import (
    APOSTROPHE,
    CARRIAGE_RETURN,
    CONTINUATION_BYTES,
    HYPHEN,
    INVISIBLE,
    KATAKANA,
    LINE_BREAK,
    LINE_FEED,
    LOWER,
    MARK,
    SPACE,
    UNSPACED,
    kind_at,
    kind_before,
    skip,
)

ASCII_WORD_BYTES = ((ord("0"), ord("9")), (ord("A"), ord("Z")), (ord("a"), ord("z")))
HIGH_BYTES, APOSTROPHE_BYTES = ((0x80, 0xFF),), ((ord("'"), ord("'")),)
# Every character that starts with one of these is a letter with case, but for × and ÷.
LETTER_LEADS = ((0xC3, 0xC5), (0xD0, 0xD1))
LATIN_1_LEAD, ARITHMETIC_ENDS = ((0xC3, 0xC3),), ((0x97, 0x97), (0xB7, 0xB7))
HYPHEN_BYTES, LINE_END_BYTES = ((HYPHEN, HYPHEN),), ((LINE_FEED, CARRIAGE_RETURN),)
_CLASSES = (ASCII_WORD_BYTES, HIGH_BYTES, APOSTROPHE_BYTES, HYPHEN_BYTES, LINE_END_BYTES)
HAN_LEADS, FIRST_HAN_LEAD = ((0xE5, 0xE9),), ((0xE4, 0xE4),)  # U+4E00 to U+9FFF
FIRST_HAN_SECONDS = ((0xB8, 0xBF),)
_THIRDS = np.uint64(sum(1 << bit for bit in range(0, BLOCK, 3)))
_PAIR_BOUNDS = (3 * np.arange(20)[:, None] + [0, 6]).astype(np.uint32).ravel()
STEP = BLOCK - 1  # The last byte of a block only tells what follows.
_STEP_BITS = np.uint64(2**STEP - 1)
_USUAL_EDGES = 32
_LONGEST_GAP = 32
SLACK = 2 * BLOCK  # Spare entries of `bounds`, which a block may overwrite.


@inline
def find_words(data: Bytes, kinds: Bytes, at: int, end: int, bounds: Ids, filled: int) -> int:
    """Write the start and the end of each word of a span to `bounds`, and return how full it is.

    `bounds` needs an entry for each byte of the span, one more, and `SLACK`.
    """
    while at < end:
        at, filled, plain = plain_words(data, at, end, bounds, filled, True)
        if not plain:
            at, filled = unicode_words(data, kinds, at, end, bounds, filled)
    return filled


@inline
def plain_words(
    data: Bytes, at: int, end: int, bounds: Ids, filled: int, joins_apostrophes: bool
) -> tuple[int, int, bool]:
    """Take words up to the first that may need more than a mask of letters, if there is one.

    The steps are of one size, so that no block has to wait for what the one before it holds.
    """
    in_word = np.uint64(0)
    while True:
        prefetch(data, at + AHEAD)
        letters, others, apostrophes, hyphens, line_ends = masks_of(data, at, _CLASSES)
        if others != 0:
            signs = bytes_within(data, at, LATIN_1_LEAD)
            signs &= bytes_within(data, at + 1, ARITHMETIC_ENDS)
            leads = bytes_within(data, at, LETTER_LEADS) & ~signs
            letters |= leads | leads << ONE | in_word & bytes_within(data, at, CONTINUATION_BYTES)
            others &= ~letters
        inside = low_bits(end - at)
        letters &= inside
        if joins_apostrophes:
            letters |= apostrophes & (letters << ONE | in_word) & letters >> ONE
            others |= apostrophes & others >> ONE | hyphens & line_ends >> ONE
        edges, others = letters ^ (letters << ONE | in_word), others & inside & _STEP_BITS
        if others != 0:
            break
        is_last = end - at <= STEP
        edges = edges if is_last else edges & _STEP_BITS
        write_places(bounds, filled, edges, at, _USUAL_EDGES)
        filled += count_bits(edges)
        if is_last:
            return end, filled, True
        at, in_word = at + STEP, letters >> np.uint64(STEP - 1) & ONE
    size = lowest_bit(others)
    edges &= low_bits(size)
    write_places(bounds, filled, edges, at, _USUAL_EDGES)
    filled += count_bits(edges)
    if filled & 1:  # A word has begun, and may go on.
        return signed(bounds[filled - 1]), filled - 1, False
    return at + size, filled, False


@step
def unicode_words(
    data: Bytes, kinds: Bytes, at: int, end: int, bounds: Ids, filled: int
) -> tuple[int, int]:
    """Take words one character at a time, until the text looks plain again."""
    while True:
        kind, after = kind_at(data, kinds, at, end)
        if kind == UNSPACED:
            after, filled = character_pairs(data, kinds, at, end, bounds, filled)
        elif kind <= KATAKANA and kind != MARK:
            after = word_end(data, kinds, after, end, kind)
            while after_hyphenation(data, kinds, after, end) > after:
                after = word_end(
                    data, kinds, after_hyphenation(data, kinds, after, end), end, LOWER
                )
            bounds[filled], bounds[filled + 1] = at, after
            filled += 2
        at = after
        if at + 1 >= end or data[at] | data[at + 1] < 0x80 or is_letter_lead(data[at + 1]):
            return at, filled


@inline
def after_hyphenation(data: Bytes, kinds: Bytes, at: int, end: int) -> int:
    """Where a word that ends at a byte goes on in the next line, or that byte."""
    if at + 2 >= end or data[at] != HYPHEN or not LINE_FEED <= data[at + 1] <= CARRIAGE_RETURN:
        return at
    rest = skip(data, kinds, at + 1, min(end, at + _LONGEST_GAP), SPACE, LINE_BREAK)
    is_broken = kind_before(data, kinds, at, 0)[0] == LOWER == kind_at(data, kinds, rest, end)[0]
    return rest if is_broken else at


@inline
def is_letter_lead(byte: int) -> bool:
    return 0xC3 <= byte <= 0xC5 or 0xD0 <= byte <= 0xD1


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
def count_han(data: Bytes, at: int, end: int) -> int:
    """How many of the common Chinese characters follow one another, within a block."""
    others, first = masks_of(data, at, (HAN_LEADS, FIRST_HAN_LEAD))
    leads = (others | first & bytes_within(data, at + 1, FIRST_HAN_SECONDS)) & low_bits(end - at)
    return lowest_bit(~leads & _THIRDS | ONE << np.uint64(BLOCK - 1)) // 3


@inline
def character_pairs(
    data: Bytes, kinds: Bytes, at: int, end: int, bounds: Ids, filled: int
) -> tuple[int, int]:
    """Take each pair of neighbours in a run of unspaced letters, or a letter that is alone."""
    first_filled = filled
    count = count_han(data, at, end)
    for entry in range(len(_PAIR_BOUNDS)):
        bounds[filled + entry] = at + _PAIR_BOUNDS[entry]
    if count > 1 and kind_at(data, kinds, at + 3 * count, end)[0] > UNSPACED:
        return at + 3 * count, filled + 2 * (count - 1)
    pairs = max(count - 2, 0)  # The last of them may have a mark after it.
    at, filled = at + 3 * pairs, filled + 2 * pairs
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
