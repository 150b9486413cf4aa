"""Counting sentences by their hashes. The hashes are stored in files, so they must never change."""

from typing import NamedTuple

import numpy as np

from sentrank.jit.compiler import Bools, Bytes, Ints, Keys, inline, kernel, signed

_BLANK = 32  # Bytes up to this are white space or controls.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.uint64(1)


class Counters(NamedTuple):
    """An open-addressed table whose size is a power of two. A slot with the hash 0 is free."""

    hashes: Keys
    counts: Ints  # Of the documents that hold the sentence.
    contexts: Keys  # One of 64 bits for each of those, which is the same for copies.


@inline
def mixed(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(32))) * _MIXER
    return value ^ (value >> np.uint64(29))


@inline
def slot_for(hashes: Keys, key: np.uint64) -> int:
    """The slot that holds a key, or the free one where it belongs."""
    mask = len(hashes) - 1
    slot = signed(key >> _ONE) & mask
    while hashes[slot] != 0 and hashes[slot] != key:
        slot = (slot + 1) & mask
    return slot


@kernel(writes="packed")
def span_hashes(data: Bytes, starts: Ints, ends: Ints, packed: Keys) -> Keys:
    """White space does not count, as the same sentence is wrapped in many ways. No hash is 0.

    The other bytes go to `packed`, which has a word to spare, and are hashed eight at a time.
    """
    hashes, letters = np.empty(len(starts), np.uint64), packed.view(np.uint8)
    for span in range(len(starts)):
        size = 0
        for at in range(starts[span], ends[span]):
            byte = data[at]
            letters[size] = byte
            size += byte > _BLANK
        packed[size >> 3] &= (_ONE << np.uint64(8 * (size & 7))) - _ONE
        state = _MIXER
        for word in range((size >> 3) + 1):
            state = mixed(state ^ packed[word])
        hashes[span] = mixed(state) | _ONE
    return hashes


@kernel(writes="seen")
def first_in_document(hashes: Keys, offsets: Ints, seen: Keys) -> Bools:
    """Which sentences repeat no earlier one of their document. `seen` is an empty table."""
    is_first = np.empty(len(hashes), np.bool_)
    for document in range(len(offsets) - 1):
        for sentence in range(offsets[document], offsets[document + 1]):
            key = mixed(hashes[sentence] + np.uint64(document) * _MIXER) | _ONE
            slot = slot_for(seen, key)
            is_first[sentence], seen[slot] = seen[slot] == 0, key
    return is_first


@kernel(writes="table")
def count_in(table: Counters, new: Counters, start: int, room: int) -> tuple[int, int]:
    """Add `new` from `start` on, until `room` free slots are taken. Gives both as they are then."""
    for item in range(start, len(new.hashes)):
        slot = slot_for(table.hashes, new.hashes[item])
        if table.hashes[slot] == 0:
            if room == 0:
                return item, room
            table.hashes[slot], room = new.hashes[item], room - 1
        table.counts[slot] += new.counts[item]
        table.contexts[slot] |= new.contexts[item]
    return len(new.hashes), room


@kernel()
def slots_of(table: Keys, hashes: Keys) -> Ints:
    slots = np.empty(len(hashes), np.int64)
    for item in range(len(hashes)):
        slots[item] = slot_for(table, hashes[item])
    return slots
