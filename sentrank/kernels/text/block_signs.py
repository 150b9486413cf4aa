"""A quick look at line starts and colons. It shows that most plain texts have no blocks, and
that many wrap nowhere."""

import numpy as np

from sentrank.jit.compiler import Bytes, inline, kernel, step
from sentrank.jit.simd import (
    AHEAD,
    BLOCK,
    ONE,
    bit_at,
    bytes_within,
    count_bits,
    low_bits,
    lowest_bit,
    masks_of,
    prefetch,
)
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import (
    BLANK,
    CAPITAL_A,
    CAPITAL_Z,
    COLON,
    DOT,
    DOUBLE_QUOTE,
    HASH,
    HYPHEN,
    LINE_BREAK,
    LINE_FEED,
    LOWER,
    NINE,
    RIGHT_PARENTHESIS,
    SMALL_BYTES,
    SPACE,
    STAR,
    ZERO,
    is_small,
    kind_at,
    skip,
)
from sentrank.kernels.text.lines import FEED_BYTES
from sentrank.kernels.text.markup import BACKTICK, PIPE, PLUS, TAB, TILDE
from sentrank.kernels.text.records import is_opener
from sentrank.kernels.text.speakers import LONGEST_LABEL

MARKUP, LABELS, SMALL_STARTS = 1, 2, 4  # What a text may have. JSON counts as markup.
BLOCKS = MARKUP | LABELS
FEWEST_SMALL_STARTS = 3  # Lines that start with a small letter.
ENOUGH_POINTS = 2  # A line that starts like a heading, a fence or a row has them; an item has one.
_WIDE_COLON = tuple("：".encode())
_COLON_BYTES = ((COLON, COLON), (_WIDE_COLON[2], _WIDE_COLON[2]))
_WIDE_CLASSES = tuple(((byte, byte),) for byte in _WIDE_COLON[1:])
_CLASSES = (FEED_BYTES, ((COLON, COLON),), ((0x80, 0xFF),))
_START_CLASSES = (
    ((BLANK, BLANK), (TAB, TAB)),
    SMALL_BYTES,
    ((CAPITAL_A, CAPITAL_Z), (DOUBLE_QUOTE, DOUBLE_QUOTE)),
)


@kernel(usual=0.7)
def block_signs(text: Strings, kinds: Bytes) -> tuple[Bytes, int]:
    """For each document, those that it has, and then those that any has."""
    signs, anywhere = np.zeros(len(text.offsets) - 1, np.uint8), 0
    for document in range(len(signs)):
        end = text.offsets[document + 1]
        start = skip(text.data, kinds, text.offsets[document], end, SPACE, LINE_BREAK)
        if start < end:
            signs[document] = signs_of(text.data, kinds, start, end) | MARKUP * is_opener(
                text.data[start]
            )
            anywhere |= signs[document]
    return signs, anywhere


@inline
def signs_of(data: Bytes, kinds: Bytes, start: int, end: int) -> int:
    points, labels, small_starts, carry = 0, 0, 0, ONE
    for at in range(start, end, BLOCK):
        prefetch(data, at + AHEAD)
        feeds, colons, high = masks_of(data, at, _CLASSES)
        if high:
            seconds, thirds = masks_of(data, at, _WIDE_CLASSES)
            colons |= thirds & (seconds << ONE | ONE)
        if not feeds | colons | carry:
            continue
        indents, smalls, openers = masks_of(data, at, _START_CLASSES)
        total = (feeds << ONE | carry) + indents  # Each carry runs on to the end of its indent.
        carry = feeds >> np.uint64(BLOCK - 1) | np.uint64(total < indents)
        inside = low_bits(end - at)
        small_starts += count_bits(total & smalls & inside)
        firsts = total & ~(indents | smalls | openers | feeds)
        places = (firsts | colons) & inside
        while places:
            bit, places = lowest_bit(places), places & places - ONE
            if bit_at(firsts, bit):
                points += line_points(data, at + bit, end)
                small_starts += kind_at(data, kinds, at + bit, end)[0] == LOWER
            else:
                labels += ends_label(data, start, at + bit)
        if points >= ENOUGH_POINTS and labels >= 2:
            return BLOCKS | SMALL_STARTS
    signs = MARKUP * (points >= ENOUGH_POINTS) + LABELS * (labels >= 2)
    return signs + SMALL_STARTS * (small_starts >= FEWEST_SMALL_STARTS)


@step
def ends_label(data: Bytes, start: int, colon: int) -> bool:
    """Whether a colon comes early in its line, and after no small word unless that stands alone."""
    if data[colon] != COLON and (colon < start + 2 or data[colon - 1] != _WIDE_COLON[1]):
        return False
    limit, at = max(start, colon - LONGEST_LABEL), colon
    while at > limit and is_small(data[at - 1]):
        at -= 1
    if start + 1 < at < colon and data[at - 1] == BLANK and is_small(data[at - 2]):
        return False
    while at > limit and data[at - 1] != LINE_FEED:
        at -= 1
    return at == start or data[at - 1] == LINE_FEED


@inline
def may_have_label(data: Bytes, start: int, end: int) -> bool:
    colons = bytes_within(data, start, _COLON_BYTES) & low_bits(end - start)
    return colons != 0 or (
        end - start > BLOCK
        and bytes_within(data, start + BLOCK, _COLON_BYTES) & low_bits(end - start - BLOCK) != 0
    )


@step
def line_points(data: Bytes, at: int, end: int) -> int:
    if at + 2 >= end:
        return 0
    first, second = data[at], data[at + 1]
    if first in (HASH, PIPE) or (first in (BACKTICK, TILDE) and data[at + 2] == first):
        return ENOUGH_POINTS
    if first in (HYPHEN, COLON) and second == HYPHEN:  # Under the header of a table.
        while at + 1 < end and data[at] in (HYPHEN, COLON, BLANK, PLUS):
            at += 1
        return ENOUGH_POINTS * (data[at] == PIPE)
    if ZERO <= first <= NINE:
        return data[at + 1 + (ZERO <= second <= NINE)] in (DOT, RIGHT_PARENTHESIS)
    if first == 0xE2:  # A bullet, unless it is a dash or a quotation mark.
        return not (second == 0x80 and data[at + 2] < 0xA0)
    return (first in (HYPHEN, STAR, PLUS) and second <= BLANK) or first in (0xC2, 0xEF)
