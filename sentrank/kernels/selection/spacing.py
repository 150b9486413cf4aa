"""The first step of tidying, which is all that most sentences need."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ints, inline, kernel
from sentrank.jit.simd import BLOCK, ONE, copy_bytes, low_bits, lowest_bit, masks_of
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import (
    BLANK,
    CARRIAGE_RETURN,
    DOT,
    DOUBLE_QUOTE,
    EXCLAMATION_MARK,
    HYPHEN,
    NINE,
    QUESTION_MARK,
    ZERO,
    is_small,
)

TAB, BRACKET = b"\t["
_NOTE_ENDS = tuple(mark.encode()[-1] for mark in ",–⁰¹²³⁴⁵⁶⁷⁸⁹")
# With the leads of the soft hyphen, and of all white space beyond ASCII.
_CLASSES = (
    ((BLANK, BLANK),),
    ((TAB, CARRIAGE_RETURN), (BRACKET, BRACKET), (0xC2, 0xC2), (0xE1, 0xE3)),
)


class Spaced(NamedTuple):
    texts: Strings
    is_done: Bools  # If not, it may need more, and is left as it was.
    has_stop: Bools  # Whether it plainly ends in one.


@kernel()
def single_spaced(data: Bytes, starts: Ints, ends: Ints) -> Spaced:
    """Make one space of each run of ASCII white space, in spans that need nothing else."""
    size = 0
    for span in range(len(starts)):
        size += ends[span] - starts[span]
    text, bounds = np.empty(size, np.uint8), np.empty(len(starts) + 1, np.int64)
    is_done, has_stop = np.empty(len(starts), np.bool_), np.empty(len(starts), np.bool_)
    bounds[0] = 0
    for span in range(len(starts)):
        start, end, at = starts[span], ends[span], bounds[span]
        last = data[end - 1 - (data[end - 1] == DOUBLE_QUOTE)] + 0 if end - start > 1 else 0
        has_stop[span] = last in (DOT, QUESTION_MARK, EXCLAMATION_MARK)
        may_end_in_note = ZERO <= last <= NINE or last in _NOTE_ENDS
        stop = -1 if may_end_in_note else copy_spaced(data, start, end, text, at)
        is_done[span] = stop >= 0
        if stop < 0:
            copy_bytes(text, at, data, start, end - start)
        bounds[span + 1] = stop if stop >= 0 else at + end - start
    return Spaced(Strings(text[: bounds[-1]], bounds), is_done, has_stop)


@inline
def copy_spaced(data: Bytes, start: int, end: int, text: Bytes, at: int) -> int:
    """Where the copy ends, or -1 if there may be a note mark, a broken word or an odd space."""
    first = start
    while start < end:
        blanks, others = masks_of(data, start, _CLASSES)
        blanks &= blanks << ONE | np.uint64(start > first and text[at - 1] == BLANK)
        size = min(lowest_bit(others | blanks | ~low_bits(BLOCK - 1)), end - start)
        copy_bytes(text, at, data, start, size)
        start, at = start + size, at + size
        if start == end:
            break
        byte = data[start]
        if byte == BLANK or TAB <= byte <= CARRIAGE_RETURN:
            is_after_hyphen = start > first + 1 and data[start - 1] == HYPHEN
            if is_after_hyphen and byte != BLANK and may_be_small(data[start - 2]):
                return -1
            if start == first or text[at - 1] != BLANK:
                text[at], at = BLANK, at + 1
        elif byte == BRACKET or is_odd(data, start):
            return -1
        else:
            text[at], at = byte, at + 1
        start += 1
    return at


@inline
def may_be_small(byte: int) -> bool:
    return is_small(byte) or byte >= 0x80


@inline
def is_odd(data: Bytes, at: int) -> bool:
    """Whether a character may be a soft hyphen or white space, as dashes and quotes are not."""
    lead = data[at]
    if lead == 0xC2:
        return data[at + 1] in (0x85, 0xA0, 0xAD)
    if lead == 0xE2 and data[at + 1] == 0x80:
        return not 0x8B <= data[at + 2] <= 0xA7
    if lead == 0xE3:
        return data[at + 1] == data[at + 2] == 0x80
    return (lead == 0xE2 and data[at + 1] == 0x81) or (lead == 0xE1 and data[at + 1] == 0x9A)
