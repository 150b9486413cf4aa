"""Finding the rows of CSV that may be a header, by a glance at their first cell."""

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ints, inline, kernel

BLANK, TOO_LONG = 0, -1
_MASK = (1 << 48) - 1

# Each byte in lower case; 0 for quotes, for what people vary in a name, and for a byte-order mark.
_FOLDED = np.frombuffer(bytes(range(256)).lower(), np.uint8).copy()
_FOLDED[list(b'"-_ \t\r\n\xef\xbb\xbf')] = 0


@kernel()
def cell_hashes(data: Bytes, delimiter: int) -> Ints:
    """A hash for each stretch between two delimiters."""
    hashes = np.empty(len(data) + 1, np.int64)
    count = at = 0
    while at < len(data):
        hashes[count], at = _hashed(data, at, len(data), delimiter, len(data))
        count += 1
    return hashes[:count]


@kernel()
def naming_records(
    data: Bytes, starts: Ints, ends: Ints, delimiter: int, hashes: Ints, longest: int
) -> Bools:
    """Which records have one of the sorted hashes in their first cell that is not blank."""
    found = np.empty(len(starts), np.bool_)
    for row in range(len(starts)):
        value, at = BLANK, starts[row]
        while value == BLANK and at < ends[row]:
            value, at = _hashed(data, at, ends[row], delimiter, longest)
        found[row] = _is_among(value, hashes)
    return found


@inline
def _hashed(data: Bytes, start: int, end: int, delimiter: int, longest: int) -> tuple[int, int]:
    value, at = BLANK, start
    while at < end and data[at] != delimiter:
        if at - start >= longest:
            return TOO_LONG, end
        if _FOLDED[data[at]]:
            value = (257 * value + _FOLDED[data[at]]) & _MASK
        at += 1
    return value, at + 1


@inline
def _is_among(value: int, hashes: Ints) -> bool:
    low, high = 0, len(hashes)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if hashes[middle] < value else (low, middle)
    return low < len(hashes) and hashes[low] == value
