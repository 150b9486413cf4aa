"""Writing strings as JSON."""

import numpy as np

from sentrank.jit.compiler import Bytes, Ints, inline, kernel
from sentrank.jit.simd import BLOCK, bytes_within, copy_bytes, lowest_bit
from sentrank.kernels.arrays import Strings

QUOTE, BACKSLASH = b'"\\'
LONGEST_ESCAPE = 6
SPARE_BYTES = BLOCK + LONGEST_ESCAPE + 1  # The most that one step writes.
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_UNICODE = ord("u")

# For each byte that may start an escape, the letter after the backslash. Beside what JSON
# requires, we escape what acts on a terminal and what some readers take for a line end.
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[[*range(0x20), 0x7F, 0xC2, 0xE2]] = _UNICODE
_ESCAPED_BYTES = ((0, 0x1F), *((byte, byte) for byte in (QUOTE, BACKSLASH, 0x7F, 0xC2, 0xE2)))
_ESCAPES[list(b'"\\\b\f\n\r\t')] = list(b'"\\bfnrt')


@kernel(writes="target", usual=0.4)
def quote_json(strings: Strings, target: Bytes) -> Ints:
    """Write the strings to `target` and return their offsets, or none if it may be too short."""
    data, bounds = strings.data, strings.offsets
    offsets = np.zeros(len(bounds), np.int64)
    out = 0
    for index in range(len(bounds) - 1):
        at, end = bounds[index], bounds[index + 1]
        if out + SPARE_BYTES > len(target):
            return offsets[:0]
        target[out] = QUOTE
        out += 1
        while at < end:
            if out + SPARE_BYTES > len(target):
                return offsets[:0]
            plain = min(lowest_bit(bytes_within(data, at, _ESCAPED_BYTES)), end - at)
            copy_bytes(target, out, data, at, plain)
            at, out = at + plain, out + plain
            if plain < BLOCK and at < end:
                at, out = _escape(data, at, target, out)
        target[out] = QUOTE
        offsets[index + 1] = out = out + 1
    return offsets


@inline
def _escape(data: Bytes, at: int, target: Bytes, out: int) -> tuple[int, int]:
    code, length = int(data[at]), 1
    if code == 0xC2 and data[at + 1] < 0xA0:  # C1 controls.
        code, length = int(data[at + 1]), 2
    elif code == 0xE2 and data[at + 1] == 0x80 and 0xA8 <= data[at + 2] <= 0xAE:
        code, length = 0x2000 | data[at + 2] & 0x3F, 3  # Separators and bidirectional overrides.
    elif code >= 0x80:
        target[out] = code
        return at + 1, out + 1
    target[out], target[out + 1] = BACKSLASH, _ESCAPES[data[at]]
    if target[out + 1] != _UNICODE:
        return at + 1, out + 2
    for digit in range(4):
        target[out + 2 + digit] = _HEX[code >> 12 - 4 * digit & 15]
    return at + length, out + LONGEST_ESCAPE
