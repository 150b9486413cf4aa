"""A hash table that numbers distinct strings in the order of their first appearance."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bytes, Ids, Ints, Keys, inline, kernel, signed
from sentrank.jit.simd import ONE, copy_bytes, load_eight, low_bits, lowest_bit, same_bytes

SHORT = 15  # Up to this many bytes, a string and its length fit in its key.
GROUP = 64  # The bits of a mask.

_LONG_MARK = np.uint64(0xFF << 56)
_LONG_LENGTH = np.uint64(SHORT + 1 << 56)
_BYTE_MASKS = np.array([2 ** (8 * min(size, 8)) - 1 for size in range(SHORT + 1)] + [0], np.uint64)
_REST_MASKS = np.array(
    [2 ** (8 * max(size - 8, 0)) - 1 for size in range(SHORT + 1)] + [0], np.uint64
)


class Table(NamedTuple):
    """String 0 is the empty string. It has no slot, so a slot that holds 0 is free."""

    slots: Ids  # String numbers, by linear probing; the length is a power of two.
    keys: Keys  # Two for each string that there is room for.
    data: Bytes
    offsets: Ints  # Groups `data` by string.
    multipliers: Keys  # Two odd random numbers: no text can be made to collide on purpose.


@kernel(writes="table numbers", usual=0.7)
def intern(
    table: Table, size: int, data: Bytes, bounds: Ids, first: int, numbers: Ids, insert: bool
) -> tuple[int, int]:
    """Number the strings from `first` on, whose starts and ends alternate in `bounds`.

    A new string is added, or gets 0 unless `insert`. Returns how many strings are done, which is
    not all if the table filled up, and the table's new size.
    """
    keys = np.empty(2 * GROUP, np.uint64)
    for group in range(first, len(numbers), GROUP):
        own = numbers[group : group + GROUP]
        misses = try_home_slots(table, data, bounds[2 * group :], own, keys, insert)
        while misses:
            string = group + lowest_bit(misses)
            misses &= misses - ONE
            start = signed(bounds[2 * string])
            length = bounds[2 * string + 1] - start
            low, high = key_of(data, start, length, table.multipliers[0])
            slot = probe(table, low, high, data, start, length)
            if table.slots[slot] == 0 and insert and length > 0:
                used = table.offsets[size]
                if 2 * size == len(table.keys) or used + length > len(table.data):
                    return string, size
                copy_bytes(table.data, used, data, start, length)
                table.offsets[size + 1], table.slots[slot] = used + length, size
                table.keys[2 * size], table.keys[2 * size + 1] = low, high
                size += 1
            numbers[string] = table.slots[slot]
    return len(numbers), size


@inline
def try_home_slots(
    table: Table, data: Bytes, bounds: Ids, numbers: Ids, keys: Keys, insert: bool
) -> np.uint64:
    """Number the short strings that are in their first slot, and return a mask of the others.

    That is nearly every word. In short loops with no branch, their cache misses overlap.
    Unless strings are to be inserted, a short one whose first slot is free is done too.
    """
    for index in range(len(numbers)):
        start = signed(bounds[2 * index])
        low, high = short_key(data, start, min(bounds[2 * index + 1] - start, SHORT + 1))
        keys[2 * index], keys[2 * index + 1] = low, high
        numbers[index] = home_slot(table, low, high)
    for index in range(len(numbers)):
        numbers[index] = table.slots[numbers[index]]
    misses = np.uint64(0)
    for index in range(len(numbers)):
        at = 2 * numbers[index]
        difference = table.keys[at] ^ keys[2 * index] | table.keys[at + 1] ^ keys[2 * index + 1]
        is_open = insert | (at != 0) | (keys[2 * index + 1] >= _LONG_LENGTH)
        misses |= np.uint64((difference != 0) & is_open) << np.uint64(index)
    return misses


@inline
def probe(
    table: Table, low: np.uint64, high: np.uint64, data: Bytes, start: int, length: int
) -> np.uint64:
    """The slot that holds a string, or the free one where it belongs."""
    slot = home_slot(table, low, high)
    while True:
        number = table.slots[slot]
        if number == 0:
            return slot
        if table.keys[2 * number] == low and table.keys[2 * number + 1] == high:  # noqa: SIM102
            if length <= SHORT or same_bytes(
                table.data, table.offsets[number], data, start, length
            ):
                return slot
        slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)


@kernel(writes="table", usual=0.1)
def fill_slots(table: Table, size: int) -> None:
    """Give the strings their places in new, empty slots."""
    for number in range(1, size):
        slot = home_slot(table, table.keys[2 * number], table.keys[2 * number + 1])
        while table.slots[slot] != 0:
            slot = (slot + np.uint64(1)) & np.uint64(len(table.slots) - 1)
        table.slots[slot] = number


@inline
def key_of(data: Bytes, start: int, length: int, mixer: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A short string itself, or a hash of a long one; the length goes in the second half."""
    if length <= SHORT:
        return short_key(data, start, length)
    digest = size = np.uint64(length)
    for step in range(0, length, 8):
        digest = (digest ^ load_eight(data, start + step) & low_bits(8 * (length - step))) * mixer
        digest ^= digest >> np.uint64(29)
    return digest, _LONG_MARK | size


@inline
def short_key(data: Bytes, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """A short string as two numbers. The length `SHORT + 1` gives a key that no string has."""
    size = np.uint64(length)
    rest = load_eight(data, start + 8) & _REST_MASKS[size]
    return load_eight(data, start) & _BYTE_MASKS[size], rest | size << np.uint64(56)


@inline
def home_slot(table: Table, low: np.uint64, high: np.uint64) -> np.uint64:
    """Multiply, and scale the top half of the product to the number of slots."""
    mixed = (low ^ low >> np.uint64(29)) * table.multipliers[0] + high * table.multipliers[1]
    return (mixed >> np.uint64(32)) * np.uint64(len(table.slots)) >> np.uint64(32)


@kernel(writes="numbers")
def renumber(numbers: Ids, new_numbers: Ids) -> None:
    """Replace each number by its entry in `new_numbers`."""
    for index in range(len(numbers)):
        numbers[index] = new_numbers[numbers[index]]
