"""How well a phrase starts or ends at each word. Spellings and endings stand in for a tagger."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentrank.jit.compiler import Bytes, Ids, Keys, inline, kernel, signed
from sentrank.jit.simd import all_bits_if
from sentrank.kernels.phrases.tokens import Tokens, packed

BEFORE, FIRST, LAST, AFTER = range(4)  # The roles of a word to a phrase.
LONGEST_SPELLING, ENDING = 7, 3  # Bytes. A longer word is known by its ending alone.
SLOT_BITS = 16  # Enough that a mixer under which a thousand keys do not collide is soon found.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_IS_ENDING = np.uint64(1 << 63)


class Spellings(NamedTuple):
    """A hash table in which no two keys share a slot. Entry 0 stands for all that it lacks."""

    keys: Keys  # For each entry.
    slots: NDArray[np.uint16]
    mixer: int


@kernel()
def spelling_table(data: Bytes, starts: Ids, ends: Ids) -> Spellings:
    """Entries count from 1. One that starts with a hyphen is an ending."""
    keys, slots = np.zeros(len(starts) + 1, np.uint64), np.zeros(1 << SLOT_BITS, np.uint16)
    for entry in range(len(starts)):
        is_ending = data[starts[entry]] == 0x2D
        key = packed(data, signed(starts[entry]) + is_ending, signed(ends[entry]))
        keys[entry + 1] = key | _IS_ENDING if is_ending else key
    mixer, entry = _MIXER, 1
    while entry < len(keys):
        slot = slot_of(keys[entry], signed(mixer))
        if slots[slot] and keys[slots[slot]] != keys[entry]:
            for earlier in range(1, entry):
                slots[slot_of(keys[earlier], signed(mixer))] = 0
            mixer, entry = mixer * _MIXER, 1
        else:
            slots[slot], entry = entry, entry + 1
    return Spellings(keys, slots, signed(mixer))


@kernel(writes="entries")
def fill_entries(data: Bytes, tokens: Tokens, table: Spellings, entries: Ids) -> None:
    """For each word, the entry of its spelling, or else that of its ending."""
    for word in range(len(entries)):
        start, end = signed(tokens.starts[word]), signed(tokens.ends[word])
        whole = entry_of(table, packed(data, start, end)) * (end - start <= LONGEST_SPELLING)
        last = max(end - ENDING, 0)
        ending = entry_of(table, packed(data, last, last + ENDING) | _IS_ENDING)
        entries[word] = whole + ending * ((whole == 0) & (end - start > ENDING))


@inline
def entry_of(table: Spellings, key: np.uint64) -> int:
    entry = signed(table.slots[slot_of(key, table.mixer)])
    return entry & all_bits_if(table.keys[entry] == key)


@inline
def slot_of(key: np.uint64, mixer: int) -> int:
    return signed(key * np.uint64(mixer) >> np.uint64(64 - SLOT_BITS))
