"""Checking UTF-8, 64 bytes a step."""

import numpy as np

from sentrank.jit.compiler import Bytes, inline, kernel
from sentrank.jit.simd import AHEAD, BLOCK, ONE, bytes_within, masks_of, prefetch
from sentrank.kernels.arrays import Strings
from sentrank.kernels.characters import CONTINUATION_BYTES

_NOT_ASCII = ((0x80, 0xFF),)
_LEADS = (((0xC2, 0xF4),), ((0xE0, 0xF4),), ((0xF0, 0xF4),))  # Of at least 2, 3 and 4 bytes.
# After each of these leads, some second bytes spell an overlong form, a surrogate or no code point.
_NARROW_LEADS = (((0xE0, 0xE0),), ((0xED, 0xED),), ((0xF0, 0xF0),), ((0xF4, 0xF4),))
_BARRED_SECONDS = (((0x80, 0x9F),), ((0xA0, 0xBF),), ((0x80, 0x8F),), ((0x90, 0xBF),))
_TWO, _THREE, _LAST = np.uint64(2), np.uint64(3), np.uint64(BLOCK - 1)


@kernel(usual=0.3)
def are_utf8(strings: Strings) -> bool:
    """Whether each string is valid by itself."""
    data, offsets = strings
    owed, string = np.uint64(0), 0  # A mask of the bytes that must continue the block before.
    for at in range(0, len(data), BLOCK):
        prefetch(data, at + AHEAD)
        if not (bytes_within(data, at, _NOT_ASCII) | owed):
            continue
        is_sound, owed = _check_block(data, at, owed)
        if not is_sound:
            return False
        while offsets[string] < min(at + BLOCK, len(data)):
            if offsets[string] >= at and data[offsets[string]] & 0xC0 == 0x80:
                return False
            string += 1
    return not owed


@inline
def _check_block(data: Bytes, at: int, owed: np.uint64) -> tuple[bool, np.uint64]:
    high, continuing = masks_of(data, at, (_NOT_ASCII, CONTINUATION_BYTES))
    two, three, four = masks_of(data, at, _LEADS)
    faults = (high ^ (continuing | two)) | (
        continuing ^ (owed | two << ONE | three << _TWO | four << _THREE)
    )
    leads, seconds = masks_of(data, at, _NARROW_LEADS), masks_of(data, at + 1, _BARRED_SECONDS)
    for case in range(len(leads)):
        faults |= leads[case] & seconds[case]
    return not faults, two >> _LAST | three >> (_LAST - ONE) | four >> (_LAST - _TWO)
